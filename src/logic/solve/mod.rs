//! Decides whether FOL* formulas have a finite solution. It knows nothing of SLEEC.

mod candidate;
mod cap;
mod cdcl;
mod certify;
mod derivation;
mod difference;
mod domain;
mod elimination;
mod grounding;
mod linear;
mod minimal;
mod omega;
mod problem;
mod record;
mod search;
mod smallest;
#[cfg_attr(not(feature = "z3"), path = "no_smt.rs")]
mod smt;
mod theory;
mod totals;

pub(crate) use certify::Certified;
pub(crate) use minimal::minimal_core;
pub(crate) use smallest::{Smallest, smallest};
pub(crate) use smt::in_batch;
pub(crate) use theory::{Input, Theory};

use typed_arena::Arena;

use crate::base::budget::{self, Budget, Stop};
use crate::logic::fol::{Signature, Structure};
use cdcl::{Cdcl, Mode};
use problem::Solver;
use record::Record;
use search::{Outcome, Search, Task};

/// A query that needs more conflicts than this is hard enough to be worth a Z3 context.
const CONFLICTS_BEFORE_Z3: usize = 3000;

pub(crate) struct Query<'f, L> {
    pub signature: &'f Signature,
    /// The search starts from these alone.
    pub goals: Vec<Input<'f, L>>,
    pub theory: &'f Theory<'f, L>,
    /// Says which inputs of the theory do not count.
    pub is_left_out: &'f (dyn Fn(L) -> bool + Sync),
}

pub(crate) enum Answer<L> {
    Solution(Structure),
    /// There is no solution of any size.
    Refuted(Refutation<L>),
}

pub(crate) struct Refutation<L> {
    core: Vec<(usize, L)>,
    record: Record,
    /// Whether Z3 found it. One from the built-in solver counts only once it has been certified.
    pub is_from_z3: bool,
}

impl<L: Copy> Refutation<L> {
    /// Inputs that have no solution on their own. Some may be needless.
    pub fn core(&self) -> impl Iterator<Item = L> {
        self.core.iter().map(|&(_, label)| label)
    }
}

pub(crate) fn solve<L: Copy + Send + Sync>(
    query: &Query<L>,
    budget: &Budget,
) -> Result<Answer<L>, Stop> {
    let attempt = |comparing_rounds| {
        query.with_search(budget, |mut search, solver, is_from_z3| {
            search.comparing_rounds = comparing_rounds;
            Ok(Some(match search.run(solver) {
                Ok(Outcome::Solution(structure)) => Answer::Solution(structure),
                Ok(Outcome::Refuted(core)) => {
                    Answer::Refuted(query.refutation(core, search, is_from_z3))
                }
                Ok(Outcome::TooSmall) => unreachable!("this search has no cap"),
                Err(_) if search.has_compared_in_vain() => return Ok(None),
                Err(stop) => return Err(stop),
            }))
        })
    };
    attempt(Some(0))?.map_or_else(|| attempt(None)?.ok_or(Stop::Bound), Ok)
}

impl<L: Copy + Send + Sync> Query<'_, L> {
    /// Runs `work` with the first solver, and again on a Z3 context of its own if that solver hands
    /// over. The last argument of `work` is true for Z3.
    fn with_search<T: Send + Sync>(
        &self,
        budget: &Budget,
        work: impl Fn(Search, &mut dyn Solver, bool) -> Result<T, Stop> + Send + Sync,
    ) -> Result<T, Stop> {
        let labels = &self.theory.labels;
        let goals = (labels.len()..).zip(self.goals.iter().map(|goal| goal.formula));
        let task = Task {
            signature: self.signature,
            axioms: &self.theory.axioms,
            goals: goals.collect(),
            is_left_out: &|input| (self.is_left_out)(labels[input]),
        };
        budget.effort.count_search();
        let by_z3 = |z3: &mut smt::Z3| work(Search::new(&task, budget, &Arena::new()), z3, true);
        let first = budget.limits.first_solver.map(|solver| match solver {
            budget::Solver::Auto => {
                let solver = &mut Cdcl::new(budget, Mode::HandOverAfter(CONFLICTS_BEFORE_Z3));
                work(Search::new(&task, budget, &Arena::new()), solver, false)
            }
            budget::Solver::Z3 => smt::with_shared_z3(budget, by_z3),
        });
        match first {
            None | Some(Err(Stop::HandOver)) => smt::with_z3(budget, by_z3),
            Some(answer) => answer,
        }
    }

    fn refutation(&self, core: Vec<usize>, search: Search, is_from_z3: bool) -> Refutation<L> {
        let labels = &self.theory.labels;
        let label = |input: usize| match labels.get(input) {
            Some(&label) => label,
            None => self.goals[input - labels.len()].label,
        };
        let core = core.into_iter().map(|input| (input, label(input))).collect();
        Refutation { core, record: search.grounding.into(), is_from_z3 }
    }
}
