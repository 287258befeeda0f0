//! Compares verified patches by the traces that they allow.

use std::cell::Cell;

use itertools::Itertools;

use super::trial::{Trial, Verifier, WORK_FOR_AN_ITEM};
use crate::analysis::compare;

impl Verifier<'_> {
    /// Whether one patched file is shown to allow every trace that another does.
    fn allows_all_of(&self, one: &Trial, other: &Trial, work: &Cell<u64>) -> bool {
        work.set(work.get() + WORK_FOR_AN_ITEM * self.original.rules.len() as u64);
        let changed =
            [one, other].into_iter().flat_map(|it| it.change.rules()).unique().collect_vec();
        compare::allows_all_of(one.spec(), other.spec(), &changed, &self.settings, self.control)
    }

    pub fn say_the_same(&self, one: &Trial, other: &Trial, work: &Cell<u64>) -> bool {
        self.allows_all_of(one, other, work) && self.allows_all_of(other, one, work)
    }

    /// Puts each patch after all that allow strictly less, and otherwise by its draft's cost.
    pub fn rank(&self, mut trials: Vec<Trial>, work: &Cell<u64>) -> Vec<Trial> {
        trials.sort_by_key(|it| it.draft.cost());
        let mut ranked = Vec::new();
        while !trials.is_empty() {
            let allows_more = |one, other| {
                self.allows_all_of(one, other, work) && !self.allows_all_of(other, one, work)
            };
            let is_least = |&place: &usize| {
                (0..trials.len())
                    .all(|other| other == place || !allows_more(&trials[place], &trials[other]))
            };
            let least = (0..trials.len() - 1).find(is_least).unwrap_or(trials.len() - 1);
            ranked.push(trials.remove(least));
        }
        ranked
    }
}
