//! Finds the conflicts whose situations can be guessed, which spares them the search for a clash.

use itertools::Itertools;
use rayon::prelude::*;

use super::confirm::Confirmation;
use super::engine::Engine;
use super::findings::Conflict;
use super::firings::{Firing, likely_clashes};
use super::subject::Check;
use crate::sleec::spec::RuleId;

impl Engine<'_> {
    /// Each search is a root with the rules among which to look. Only sets that are open are tried.
    pub(super) fn guess_conflicts(
        &self,
        searches: Vec<(RuleId, &[RuleId])>,
        is_open: impl Fn(&[RuleId]) -> bool,
    ) -> Vec<Conflict> {
        let ties = &self.formulas.translation.ties;
        let clashes = searches
            .into_par_iter()
            .flat_map_iter(|(root, rules)| likely_clashes(self.spec, ties, root, rules));
        let rules_of =
            |it: &Vec<Firing>| it.iter().map(|it| it.rule).sorted().dedup().collect_vec();
        let by_rules = clashes.collect::<Vec<_>>().into_iter().into_group_map_by(rules_of);
        let open = by_rules.into_iter().filter(|it| is_open(&it.0));
        let open = open.sorted_by(|a, b| a.0.cmp(&b.0)).collect_vec();
        let confirmed = open.par_iter().filter_map(|(rules, clashes)| {
            let find = || clashes.iter().find_map(|it| self.guess_conflict(rules, it));
            self.stopwatches.time(Some(Check::Situational), find)
        });
        confirmed.collect()
    }

    fn guess_conflict(&self, rules: &[RuleId], firings: &[Firing]) -> Option<Conflict> {
        self.budget().check().ok()?;
        let situation = self.with_guesser(|guesser| {
            guesser.situations(firings, self.settings.bound).find(|it| self.is_situation(it))
        })?;
        self.effort.count_guess();
        match self.confirm_conflict(situation, rules, &[]).ok()? {
            Confirmation::Conflict(it) if it.cause.rules == rules => Some(it),
            _ => None,
        }
    }
}
