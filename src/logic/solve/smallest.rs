//! A solution of the smallest volume, or the certainty that there is none within the bound.

use std::sync::Mutex;

use super::cap::{Cap, volume};
use super::problem::Solver;
use super::search::{Outcome, Search};
use super::{Answer, Query, Refutation, solve};
use crate::base::budget::{Budget, Stop};
use crate::logic::fol::{ClassId, Structure};

/// The search may pass through candidates of this size, even if the bound on a solution is lower.
const ROOM_TO_SEARCH: usize = 200;
/// The share of the time that the search of any size gets, before the one that goes up from 0.
const FIRST_SHARE: f64 = 0.6;
/// For making a solution smaller.
const WORK_A_SECOND: f64 = 1e6;

pub(crate) enum Smallest<L> {
    Solution {
        structure: Structure,
        /// Set if a limit was reached before the solution was shown to be the best.
        may_be_smaller: bool,
    },
    /// There is no solution of any size.
    Refuted(Refutation<L>),
    /// With `Stop::Bound`, every volume up to the bound has been ruled out.
    Unknown { stop: Stop, none_up_to: Option<usize> },
}

/// What the searches have shown so far. It is kept across a hand-over to Z3 and after a time-out.
#[derive(Default)]
struct Progress {
    best: Option<Structure>,
    /// Every volume below this one has been ruled out.
    floor: usize,
}

/// The volume is the number of present objects of the `counted` classes, and the budget's bound is
/// on that. Among solutions of the smallest volume, it prefers fewer objects of the `tie_break`
/// classes. A solution or a refutation is found within the time limit, and a smaller one on the side.
pub(crate) fn smallest<L: Copy + Send + Sync>(
    query: &Query<L>,
    [counted, tie_break]: [&[ClassId]; 2],
    budget: &Budget,
) -> Smallest<L> {
    let bound = budget.limits.bound;
    let room = bound.saturating_mul(2).max(ROOM_TO_SEARCH);
    let best = match solve(query, &budget.part(room, FIRST_SHARE)) {
        Ok(Answer::Refuted(refutation)) => return Smallest::Refuted(refutation),
        Ok(Answer::Solution(structure)) => {
            Some(structure).filter(|it| volume(it, counted) <= bound)
        }
        Err(_) => None,
    };
    let budget = match best {
        Some(_) => budget.aside(usize::MAX, WORK_A_SECOND),
        None => budget.part(usize::MAX, 1.0),
    };
    let progress = Mutex::new(Progress { best, floor: 0 });
    let outcome = query.with_search(&budget, |mut search, solver, is_from_z3| {
        let mut progress = progress.lock().expect("nothing panics while it holds the lock");
        let core = progress.narrow(&mut search, solver, counted, bound)?;
        if progress.best.is_some() {
            progress.break_tie(&mut search, solver, tie_break)?;
        }
        Ok(core.map(|core| query.refutation(core, search, is_from_z3)))
    });
    let Progress { best, floor } = progress.into_inner().expect("nothing has panicked");
    match (outcome, best) {
        (Ok(Some(refutation)), None) => Smallest::Refuted(refutation),
        (outcome, Some(structure)) => {
            let is_cut_short = outcome.is_err() || floor < volume(&structure, counted);
            Smallest::Solution { may_be_smaller: is_cut_short, structure }
        }
        (outcome, None) => Smallest::Unknown {
            stop: outcome.err().unwrap_or(Stop::Bound),
            none_up_to: floor.checked_sub(1),
        },
    }
}

impl Progress {
    /// Raises the cap by half until there is a solution, and then lowers it until there is none.
    /// Gives the core of a refutation that does not need the cap.
    fn narrow(
        &mut self,
        search: &mut Search,
        solver: &mut dyn Solver,
        counted: &[ClassId],
        bound: usize,
    ) -> Result<Option<Vec<usize>>, Stop> {
        search
            .caps
            .push(Cap::new(counted, self.best.as_ref().map_or(bound, |it| volume(it, counted))));
        loop {
            let most = match self.best.as_ref().map(|best| volume(best, counted)) {
                Some(best) if best <= self.floor => {
                    search.caps[0].most = best;
                    return Ok(None);
                }
                Some(best) => best - 1,
                None if self.floor > bound => return Ok(None),
                None => self.floor.saturating_add(self.floor / 2).min(bound),
            };
            search.caps[0].most = most;
            match search.run(solver)? {
                Outcome::Solution(structure) => self.best = Some(structure),
                Outcome::TooSmall => self.floor = most + 1,
                Outcome::Refuted(core) => return Ok(Some(core)),
            }
        }
    }

    fn break_tie(
        &mut self,
        search: &mut Search,
        solver: &mut dyn Solver,
        classes: &[ClassId],
    ) -> Result<(), Stop> {
        let fewer = |best: &Option<Structure>| volume(best.as_ref()?, classes).checked_sub(1);
        search.caps.push(Cap::new(classes, fewer(&self.best).unwrap_or(0)));
        while let Some(most) = fewer(&self.best) {
            search.caps[1].most = most;
            let Outcome::Solution(structure) = search.run(solver)? else { break };
            self.best = Some(structure);
        }
        Ok(())
    }
}
