//! Decides whether FOL* formulas have a finite solution. It knows nothing of SLEEC.

mod budget;
mod candidate;
mod cdcl;
mod certify;
mod difference;
mod domain;
mod grounding;
mod linear;
mod problem;
mod record;
mod search;
mod smt;
mod theory;

pub(crate) use budget::{Budget, Counts, Effort, Limits, Stop};
pub(crate) use certify::{Certified, Uncertified};
pub(crate) use theory::{Input, Theory};

use crate::fol::{Signature, Structure};
use cdcl::{Cdcl, Stamina};
use problem::Solver;
use record::Record;
use search::{Search, Task, Verdict};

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
    /// Whether Z3 vouches for it. If not, it is not to be believed until it is certified.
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
    let labels = &query.theory.labels;
    let goals =
        query.goals.iter().enumerate().map(|(place, goal)| (labels.len() + place, goal.formula));
    let task = Task {
        signature: query.signature,
        axioms: &query.theory.axioms,
        goals: goals.collect(),
        is_left_out: &|input| (query.is_left_out)(labels[input]),
    };
    let label = |input: usize| match labels.get(input) {
        Some(&label) => label,
        None => query.goals[input - labels.len()].label,
    };
    let search_with = |solver: &mut dyn Solver, is_from_z3| {
        let mut search = Search::new(&task, budget);
        let verdict = search.run(solver);
        budget.effort.count_solver_calls(search.solver_calls);
        Ok(match verdict? {
            Verdict::Solution(structure) => Answer::Solution(structure),
            Verdict::Refuted(core) => Answer::Refuted(Refutation {
                core: core.into_iter().map(|input| (input, label(input))).collect(),
                record: search.grounding.into(),
                is_from_z3,
            }),
        })
    };
    budget.effort.count_search();
    if budget.limits.shortcuts {
        match search_with(
            &mut Cdcl::new(budget, Stamina::HandOverAfter(CONFLICTS_BEFORE_Z3)),
            false,
        ) {
            Err(Stop::HandOver) => {}
            answer => return answer,
        }
    }
    smt::with_z3(budget, |z3| search_with(z3, true))
}
