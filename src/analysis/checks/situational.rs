//! The situational check: finds every minimal set of rules that can clash.
//!
//! It asks about single rules, then pairs, then larger sets, and last about sets in which a blocker
//! has alternatives of its own. What one stage finds spares the next all its supersets, and no stage
//! depends on the order in which its own queries finish.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::confirm::Confirmation;
use super::engine::Engine;
use super::opposition::{Opposition, Root};
use super::{Check, Conflict, Verdict};
use crate::analysis::translate::Clash;
use crate::base::unknown::Doubt;
use crate::sleec::spec::{EventId, RuleId};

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

/// A search among some rules for conflicts in which a firing of the root has no way out.
struct Hunt {
    root: RuleId,
    /// Sorted, with the root.
    rules: Vec<RuleId>,
    depth: usize,
}

impl Hunt {
    fn new(root: &Root, others: &[RuleId]) -> Self {
        Hunt { root: root.rule, rules: with(others, root.rule), depth: 0 }
    }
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

    fn is_open(&self, rules: &[RuleId]) -> bool {
        self.within(rules).next().is_none()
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
            if self.is_open(&conflict.cause.rules) {
                for &rule in &conflict.cause.rules {
                    self.of_rule.entry(rule).or_default().push(self.found.len());
                }
                self.found.push(conflict);
            }
        }
    }
}

impl Engine<'_> {
    pub(super) fn opposition(&self) -> Opposition<'_> {
        Opposition::new(self.spec, &self.formulas.translation.ties, self.duties())
    }

    pub(super) fn find_conflicts(&self) -> Conflicts {
        let opposition = self.opposition();
        let rules = (0..self.spec.rules.len()).into_par_iter().map(RuleId::new);
        let roots: Vec<Root> = rules.filter_map(|rule| opposition.root(rule)).collect();
        let mut conflicts = Conflicts::default();

        let alone =
            roots.iter().filter(|root| root.may_clash_alone).map(|root| Hunt::new(root, &[]));
        self.search_all(alone.collect(), &mut conflicts);

        let pairs = roots
            .iter()
            .flat_map(|root| root.opponents.iter().map(|&other| Hunt::new(root, &[other])));
        let pairs = pairs.filter(|pair| conflicts.is_open(&pair.rules));
        self.search_all(pairs.collect(), &mut conflicts);

        let larger = roots.iter().filter(|root| root.may_need_several).filter_map(|root| {
            let is_open = |&other: &RuleId| conflicts.is_open(&with(&[other], root.rule));
            let others = root.opponents.iter().copied().filter(is_open).collect_vec();
            (others.len() > 1).then(|| Hunt::new(root, &others))
        });
        self.search_all(larger.collect(), &mut conflicts);

        let deeper = roots.par_iter().filter_map(|root| {
            let is_open = |one, other| conflicts.is_open(&with(&[other], one));
            let rules = opposition.with_alternatives(root, is_open)?;
            let depth = opposition.depth(&rules);
            (depth > 0 && is_open(root.rule, root.rule)).then_some(Hunt {
                root: root.rule,
                rules,
                depth,
            })
        });
        self.search_all(deeper.collect(), &mut conflicts);
        conflicts
    }

    fn search_all(&self, searches: Vec<Hunt>, conflicts: &mut Conflicts) {
        let hauls = searches.par_iter().map(|hunt| {
            let (mut haul, rules) = (Haul::default(), &hunt.rules);
            let known = conflicts.within(rules).cloned().collect();
            let search = || self.search(hunt, known, &mut haul);
            if let Err(doubt) = self.stopwatches.time(Some(Check::Situational), search) {
                haul.doubts.extend(rules.iter().map(|&rule| (rule, doubt)));
            }
            haul
        });
        let hauls = hauls.collect();
        conflicts.take_in(hauls);
    }

    fn search(
        &self,
        &Hunt { root, ref rules, depth }: &Hunt,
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
                depth,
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

    /// A situation can happen to be one in which a relation makes a demanded event impossible, and
    /// then shows a smaller conflict that is no clash. Which situation a solver finds should not
    /// decide what is reported, so this looks for one without that accident.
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
    others.iter().copied().chain([rule]).sorted().dedup().collect()
}
