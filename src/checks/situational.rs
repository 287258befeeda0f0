//! The situational check: finds every minimal set of rules that can clash.
//!
//! It asks about single rules, then pairs, then larger sets, so that what one stage finds spares
//! the next all its supersets, and no stage depends on the order in which its own queries finish.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::confirm::Confirmation;
use super::engine::Engine;
use super::opposition::{Opposition, Root};
use super::{Check, Conflict, Doubt, Verdict};
use crate::spec::{EventId, RuleId};
use crate::translate::Clash;

/// A search gives up after so many clashes that are no conflicts and that it cannot rule out.
const MOST_PASSED_OVER: usize = 8;

/// The conflicts found so far, of which none holds another.
#[derive(Default)]
pub(super) struct Conflicts {
    pub found: Vec<Conflict>,
    /// For each rule, the places in `found` of its conflicts.
    of_rule: FxHashMap<RuleId, Vec<usize>>,
    doubts: FxHashMap<RuleId, Doubt>,
}

/// What one search came back with.
#[derive(Default)]
struct Haul {
    conflicts: Vec<Conflict>,
    doubts: Vec<(RuleId, Doubt)>,
}

impl Conflicts {
    pub fn verdict(&self, rule: RuleId) -> Verdict {
        match self.doubts.get(&rule) {
            _ if self.of_rule.contains_key(&rule) => Verdict::Issue,
            Some(&doubt) => Verdict::Unknown(doubt),
            None => Verdict::Ok,
        }
    }

    /// The conflicts all of whose rules are among these, which are sorted.
    fn within<'c>(&'c self, rules: &'c [RuleId]) -> impl Iterator<Item = &'c Vec<RuleId>> {
        rules.iter().flat_map(move |rule| {
            let sets = self
                .of_rule
                .get(rule)
                .into_iter()
                .flatten()
                .map(|&place| &self.found[place].cause.rules);
            sets.filter(move |set| {
                set[0] == *rule && set.iter().all(|r| rules.binary_search(r).is_ok())
            })
        })
    }

    fn take_in(&mut self, hauls: Vec<Haul>) {
        let mut all = std::mem::take(&mut self.found);
        self.of_rule.clear();
        for haul in hauls {
            all.extend(haul.conflicts);
            for (rule, doubt) in haul.doubts {
                self.doubts.entry(rule).or_insert(doubt);
            }
        }
        all.sort_by_key(|conflict| conflict.cause.rules.len());
        for conflict in all {
            if self.within(&conflict.cause.rules).next().is_none() {
                for &rule in &conflict.cause.rules {
                    self.of_rule.entry(rule).or_default().push(self.found.len());
                }
                self.found.push(conflict);
            }
        }
    }
}

impl Engine<'_> {
    pub(super) fn find_conflicts(&self) -> Conflicts {
        let opposition = Opposition::new(self.spec, &self.formulas.translation.ties, self.duties());
        let rules = (0..self.spec.rules.len()).into_par_iter().map(RuleId::new);
        let roots: Vec<Root> = rules.filter_map(|rule| opposition.root(rule)).collect();
        let mut conflicts = Conflicts::default();

        let alone = roots
            .iter()
            .filter(|root| root.may_clash_alone)
            .map(|root| (root.rule, vec![root.rule]));
        self.search_all(alone.collect(), &mut conflicts);

        let pairs = roots.iter().flat_map(|root| {
            root.opponents.iter().map(|&other| (root.rule, with(&[other], root.rule)))
        });
        let pairs = pairs.filter(|(_, pair)| conflicts.within(pair).next().is_none());
        self.search_all(pairs.collect(), &mut conflicts);

        let larger = roots.iter().filter(|root| root.may_need_several).filter_map(|root| {
            let is_open =
                |&other: &RuleId| conflicts.within(&with(&[other], root.rule)).next().is_none();
            let others = root.opponents.iter().copied().filter(is_open).collect_vec();
            (others.len() > 1).then(|| (root.rule, with(&others, root.rule)))
        });
        self.search_all(larger.collect(), &mut conflicts);
        conflicts
    }

    fn search_all(&self, searches: Vec<(RuleId, Vec<RuleId>)>, conflicts: &mut Conflicts) {
        let hauls = searches.par_iter().map(|(root, rules)| {
            let mut haul = Haul::default();
            let known = conflicts.within(rules).cloned().collect();
            let search = || self.search(*root, rules, known, &mut haul);
            if let Err(doubt) = self.stopwatches.time(Some(Check::Situational), search) {
                haul.doubts.extend(rules.iter().map(|&rule| (rule, doubt)));
            }
            haul
        });
        let hauls = hauls.collect();
        conflicts.take_in(hauls);
    }

    /// Finds the conflicts, among these rules, in which a firing of the root has no way out.
    fn search(
        &self,
        root: RuleId,
        rules: &[RuleId],
        mut known: Vec<Vec<RuleId>>,
        haul: &mut Haul,
    ) -> Result<(), Doubt> {
        let last_events = self.last_events(rules);
        let (mut needed, mut passed_over) = (Vec::new(), Vec::new());
        let budget = self.budget();
        loop {
            budget.check()?;
            let clash = Clash {
                root,
                rules,
                last_events: &last_events,
                needed: &needed,
                known: &known,
                passed_over: &passed_over,
                demands_are_possible: false,
            };
            let Some((situation, used)) = self.find_clash(&clash, &[])? else { return Ok(()) };
            match self.confirm_conflict(situation, &used, &[])? {
                Confirmation::Conflict(conflict) => {
                    let conflict = self.prefer_whole_clash(conflict, &used, clash);
                    // With two rules or fewer, every other set is this one or was asked about before.
                    let is_last = rules.len() <= 2 && conflict.cause.rules.len() == rules.len();
                    known.push(conflict.cause.rules.clone());
                    haul.conflicts.push(conflict);
                    if is_last {
                        return Ok(());
                    }
                }
                Confirmation::Bystanders { enough } => {
                    let before = needed.len();
                    let needless = used.iter().copied().filter(|rule| !enough.contains(rule));
                    needed.extend(needless.cartesian_product(enough.iter().copied()));
                    needed = needed.into_iter().unique().collect();
                    if needed.len() == before {
                        if passed_over.len() == MOST_PASSED_OVER {
                            return Err(Doubt::Bound);
                        }
                        haul.doubts.extend(used.iter().map(|&rule| (rule, Doubt::Bound)));
                        passed_over.push(used);
                    }
                }
            }
        }
    }

    /// The events that these rules can excuse in the last state.
    pub(super) fn last_events(&self, rules: &[RuleId]) -> Vec<EventId> {
        let ties = &self.formulas.translation.ties;
        let events = rules.iter().flat_map(|&rule| ties.brings(self.spec[rule].trigger.event.id));
        events.sorted().dedup().collect()
    }

    /// A situation can happen to have measures under which a demanded event is impossible, and then
    /// shows a smaller conflict that is no clash. Which situation a solver finds should not decide
    /// what is reported, so this looks for one without that accident.
    fn prefer_whole_clash(&self, conflict: Conflict, used: &[RuleId], clash: Clash) -> Conflict {
        if conflict.cause.rules == used || conflict.cause.relations.is_empty() {
            return conflict;
        }
        let retry = self.find_clash(&Clash { demands_are_possible: true, ..clash }, &[]);
        match retry
            .ok()
            .flatten()
            .map(|(situation, used)| self.confirm_conflict(situation, &used, &[]))
        {
            Some(Ok(Confirmation::Conflict(whole))) => whole,
            _ => conflict,
        }
    }
}

fn with(others: &[RuleId], rule: RuleId) -> Vec<RuleId> {
    others.iter().copied().chain([rule]).sorted().collect()
}
