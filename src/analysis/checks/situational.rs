//! The situational check. It finds every minimal set of rules that can clash, and then has
//! `exhaustive` look for conflicts of any other shape.
//!
//! It asks about single rules, then pairs, then larger sets, and last about sets in which a blocker
//! has alternatives of its own. What one stage finds spares the next all its supersets, and no stage
//! depends on the order in which its own queries finish.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::confirm::Confirmation;
use super::engine::Engine;
use super::exhaustive::{Completion, Focus};
use super::findings::{Basis, Cause, Conflict, Finding, Shield, Verdict};
use super::opposition::{Opposition, Root};
use super::question::{Goal, Scope};
use super::settings::CROWD;
use super::subject::{Check, Subject};
use crate::analysis::translate::Clash;
use crate::base::unknown::Undecided;
use crate::logic::solve::in_batch;
use crate::sleec::spec::{EventId, RuleId};

/// A search gives up after so many clashes that are no conflicts and that it cannot rule out.
const MOST_PASSED_OVER: usize = 8;

/// More small searches than this are run in two waves.
const MOST_AT_ONCE: usize = 256;

/// The conflicts found so far. None has all the rules of another.
#[derive(Default)]
pub(super) struct Conflicts {
    pub found: Vec<Conflict>,
    /// For each rule, the places in `found` of its conflicts.
    of_rule: FxHashMap<RuleId, Vec<usize>>,
    /// The rules for which only clashes are ruled out.
    pub open: FxHashSet<RuleId>,
    /// The sets of rules, each sorted, in which the search for clashes may have missed one.
    doubtful: Vec<Vec<RuleId>>,
    /// The rules of those sets that the complete search did not settle either.
    unseen: FxHashSet<RuleId>,
    undecided: FxHashMap<RuleId, Undecided>,
    pub shields: Vec<Shield>,
    /// The rules of each clash that is no conflict only because an added event would end it.
    pub escapable: Vec<Vec<RuleId>>,
}

/// A search among some rules for conflicts in which a firing of the root has no way out.
struct Search {
    root: RuleId,
    /// The rules to search among, sorted and including the root.
    rules: Vec<RuleId>,
    depth: usize,
}

impl Search {
    fn new(root: &Root, others: &[RuleId]) -> Self {
        Search { root: root.rule, rules: with(others, root.rule), depth: 0 }
    }
}

/// What one search came back with.
#[derive(Default)]
struct SearchResult {
    conflicts: Vec<Conflict>,
    undecided: Vec<(RuleId, Undecided)>,
    doubtful: Vec<Vec<RuleId>>,
    shields: Vec<Shield>,
    escapable: Vec<Vec<RuleId>>,
}

impl Conflicts {
    pub fn finding(&self, subject: Subject) -> Finding {
        let rule = RuleId::new(subject.index);
        let (verdict, basis) = match (self.of_rule.get(&rule), self.undecided.get(&rule)) {
            (Some(places), _) => {
                let is_certified = places.iter().any(|&it| self.found[it].certificate.is_some());
                (Verdict::Issue, Basis::of_refutation(is_certified))
            }
            (None, Some(&why)) => return Finding::bare(subject, Verdict::Unknown(why)),
            (None, None) if self.open.contains(&rule) && self.unseen.contains(&rule) => {
                return Finding::bare(subject, Verdict::Unknown(Undecided::Bound));
            }
            (None, None) if self.open.contains(&rule) => (Verdict::Ok, Basis::Clashes),
            (None, None) => (Verdict::Ok, Basis::Exhaustive),
        };
        Finding { basis: Some(basis), ..Finding::bare(subject, verdict) }
    }

    /// The conflicts all of whose rules are among these, which are sorted.
    fn within<'c>(&'c self, rules: &'c [RuleId]) -> impl Iterator<Item = &'c Vec<RuleId>> {
        rules.iter().flat_map(move |rule| {
            let places = self.of_rule.get(rule).into_iter().flatten();
            let sets = places.map(|&place| &self.found[place].cause.rules);
            sets.filter(move |set| {
                set[0] == *rule && set.iter().all(|r| rules.binary_search(r).is_ok())
            })
        })
    }

    fn is_open(&self, rules: &[RuleId]) -> bool {
        self.within(rules).next().is_none()
    }

    /// Gives the rules that it left open.
    fn take_in(
        &mut self,
        Completion { conflicts, open, shielded }: Completion,
    ) -> FxHashSet<RuleId> {
        self.add(conflicts);
        self.shields.extend(shielded.into_iter().map(|root| Shield { root, rule: None }));
        open.into_iter().collect()
    }

    fn add(&mut self, conflicts: Vec<Conflict>) {
        if !conflicts.is_empty() {
            self.merge(vec![SearchResult { conflicts, ..SearchResult::default() }]);
        }
    }

    fn merge(&mut self, results: Vec<SearchResult>) {
        let mut all = std::mem::take(&mut self.found);
        self.of_rule.clear();
        for result in results {
            all.extend(result.conflicts);
            self.doubtful.extend(result.doubtful);
            self.shields.extend(result.shields);
            self.escapable.extend(result.escapable);
            for (rule, why) in result.undecided {
                self.undecided.entry(rule).or_insert(why);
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

    pub(super) fn find_conflicts(&self, focus: Option<Focus>) -> Conflicts {
        let opposition = self.opposition();
        let rules = (0..self.spec.rules.len()).into_par_iter().map(RuleId::new);
        let roots: Vec<Root> = rules.filter_map(|rule| opposition.root(rule)).collect();
        let mut conflicts = Conflicts::default();
        let doubtful = roots.iter().filter(|it| !it.unseen.is_empty());
        conflicts.doubtful.extend(doubtful.map(|it| with(&it.unseen, it.rule)));
        let search_all = |mut searches: Vec<Search>, conflicts: &mut Conflicts| {
            searches.retain(|it| {
                focus.as_ref().is_none_or(|focus| focus.covers(&[it.root], &it.rules))
            });
            self.search_all(searches, conflicts);
        };
        let known = focus.iter().flat_map(|it| &it.known).map(|rules| Conflict {
            cause: Cause { rules: rules.clone(), ..Cause::default() },
            ..Conflict::default()
        });
        conflicts.add(known.collect());

        let alone =
            roots.iter().filter(|root| root.may_clash_alone).map(|root| Search::new(root, &[]));
        let alone = alone.filter(|it| conflicts.is_open(&it.rules));
        search_all(alone.collect(), &mut conflicts);

        let pairs = roots
            .iter()
            .flat_map(|root| root.opponents.iter().map(|&other| Search::new(root, &[other])));
        let pairs = pairs.filter(|pair| conflicts.is_open(&pair.rules));
        search_all(pairs.collect(), &mut conflicts);

        let larger = roots.iter().filter(|root| root.may_need_several).map(|root| {
            let is_open = |&other: &RuleId| conflicts.is_open(&with(&[other], root.rule));
            (root, root.opponents.iter().copied().filter(is_open).collect_vec())
        });
        let mut larger = larger.collect_vec();
        conflicts.shields.extend(self.thin_out_crowds(&mut larger));
        let larger = larger.into_iter().flat_map(|(root, others)| {
            let teams = opposition.teams(root, others).into_iter().filter(|it| it.len() > 1);
            teams.map(|others| Search::new(root, &others))
        });
        search_all(larger.collect(), &mut conflicts);

        let deeper = roots.par_iter().filter_map(|root| {
            let is_open = |one, other| conflicts.is_open(&with(&[other], one));
            let rules = opposition.with_alternatives(root, is_open)?;
            let depth = opposition.depth(&rules);
            let search = Search { root: root.rule, rules, depth };
            (depth > 0 && is_open(root.rule, root.rule)).then_some(search)
        });
        search_all(deeper.collect(), &mut conflicts);

        let is_settled =
            |it: &Focus| conflicts.found.iter().any(|found| found.cause.rules == it.suspects);
        if focus.as_ref().is_some_and(is_settled) {
            return conflicts;
        }
        let complete = || self.complete(focus.as_ref(), &conflicts.found);
        let completion = self.stopwatches.time(Some(Check::Situational), complete);
        conflicts.open = conflicts.take_in(completion);

        // Where that gave up on a large part, it may still settle the few rules of a doubtful clash.
        let mut doubtful = std::mem::take(&mut conflicts.doubtful);
        doubtful.retain(|set| {
            set.iter().any(|it| conflicts.open.contains(it))
                && focus.as_ref().is_none_or(|focus| focus.covers(set, set))
        });
        if focus.is_some_and(|it| Focus::is_crowded(it.cut_short)) {
            return Conflicts { unseen: doubtful.into_iter().flatten().collect(), ..conflicts };
        }
        let complete =
            || self.complete_sets(doubtful.into_iter().unique().collect(), &conflicts.found);
        let completion = self.stopwatches.time(Some(Check::Situational), complete);
        conflicts.unseen = conflicts.take_in(completion);
        conflicts
    }

    /// A root with a crowd of opponents can be in thousands of conflicts, so those with a vacuous rule
    /// are left out. Gives a shield for each root that lost some.
    fn thin_out_crowds(&self, roots: &mut [(&Root, Vec<RuleId>)]) -> Vec<Shield> {
        let crowds = roots.iter_mut().filter(|it| it.1.len() > CROWD).collect_vec();
        let rules = crowds.iter().flat_map(|(root, others)| with(others, root.rule)).unique();
        let vacuous: FxHashSet<_> =
            rules.collect_vec().into_par_iter().filter(|&it| self.is_vacuous(it)).collect();
        let thinned = crowds.into_iter().filter_map(|(root, others)| {
            let before = others.len();
            others.retain(|it| !vacuous.contains(it) && !vacuous.contains(&root.rule));
            (others.len() < before).then_some(Shield { root: root.rule, rule: None })
        });
        thinned.collect()
    }

    /// A conflict with a vacuous rule need not be reported.
    pub(super) fn is_vacuous(&self, rule: RuleId) -> bool {
        !self.spec[rule].is_guard() && self.is_reachable(Goal::Fire(rule), Scope::ALL) == Ok(false)
    }

    fn search_all(&self, mut searches: Vec<Search>, conflicts: &mut Conflicts) {
        let mut small = searches.extract_if(.., |it| it.rules.len() <= 2).collect_vec();
        if self.settings.may_guess() {
            let plain = small.iter().chain(&searches).filter(|it| it.depth == 0);
            let plain = plain.map(|it| (it.root, &it.rules[..])).collect();
            conflicts.add(self.guess_conflicts(plain, |it| conflicts.is_open(it)));
        }
        // A rule may turn out to be a conflict by itself, which spares all its other searches.
        if small.len() > MOST_AT_ONCE {
            let mut seen = FxHashSet::default();
            let has_new_rule =
                |it: &mut Search| it.rules.iter().filter(|&&it| seen.insert(it)).count() > 0;
            let mut first = small.extract_if(.., has_new_rule).collect_vec();
            first.retain(|it| conflicts.is_open(&it.rules));
            self.search_together(first, conflicts);
        }
        small.retain(|it| conflicts.is_open(&it.rules));
        self.search_together(small, conflicts);
        self.search_together(searches, conflicts);
    }

    fn search_together(&self, searches: Vec<Search>, conflicts: &mut Conflicts) {
        if searches.is_empty() {
            return;
        }
        let results = searches.par_iter().map(|search| {
            let (mut result, rules) = (SearchResult::default(), &search.rules);
            let known = conflicts.within(rules).cloned().collect();
            let run = || in_batch(|| self.search(search, known, &mut result));
            if let Err(why) = self.stopwatches.time(Some(Check::Situational), run) {
                result.undecided.extend(rules.iter().map(|&rule| (rule, why)));
                result.shields.push(Shield { root: search.root, rule: None });
            }
            result
        });
        let results = results.collect();
        conflicts.merge(results);
    }

    fn search(
        &self,
        &Search { root, ref rules, depth }: &Search,
        mut known: Vec<Vec<RuleId>>,
        result: &mut SearchResult,
    ) -> Result<(), Undecided> {
        let last_events = self.last_events(rules);
        let (mut needed, mut passed_over) = (Vec::new(), Vec::new());
        let budget = self.budget();
        loop {
            budget.check()?;
            let plain = Clash::new(root, rules, depth, &last_events);
            let clash =
                Clash { needed: &needed, known: &known, passed_over: &passed_over, ..plain };
            let (situation, used) = match self.clash_or_shields(&clash, &[])? {
                Ok(found) => found,
                Err(rules) => {
                    result
                        .shields
                        .extend(rules.into_iter().map(|it| Shield { root, rule: Some(it) }));
                    return Ok(());
                }
            };
            let confirmation = self.confirm_conflict(situation, &used, &[])?;
            if !matches!(confirmation, Confirmation::Conflict(_)) {
                result.shields.push(Shield { root, rule: None });
            }
            result
                .escapable
                .extend(matches!(confirmation, Confirmation::Escapes).then(|| used.clone()));
            match confirmation {
                Confirmation::Conflict(conflict) => {
                    let conflict = self.prefer_whole_clash(conflict, &used, clash);
                    // With two rules or fewer, every other set is this one or was asked about before.
                    let is_last = rules.len() <= 2 && conflict.cause.rules.len() == rules.len();
                    known.push(conflict.cause.rules.clone());
                    result.conflicts.push(conflict);
                    if is_last {
                        return Ok(());
                    }
                }
                // The complete search has to settle these.
                Confirmation::Escapes
                    if rules.len() <= 2 || passed_over.len() == MOST_PASSED_OVER =>
                {
                    result.doubtful.push(rules.clone());
                    return Ok(());
                }
                Confirmation::Bystanders { .. }
                    if used.iter().any(|&it| self.spec[it].can_be_undone()) =>
                {
                    result.doubtful.push(rules.clone());
                    return Ok(());
                }
                Confirmation::Escapes => {
                    result.doubtful.push(used.clone());
                    passed_over.push(used);
                }
                Confirmation::Bystanders { enough } => {
                    let before = needed.len();
                    let needless = used.iter().copied().filter(|rule| !enough.contains(rule));
                    needed.extend(needless.cartesian_product(enough.iter().copied()));
                    needed = needed.into_iter().unique().collect();
                    if needed.len() == before {
                        if passed_over.len() == MOST_PASSED_OVER {
                            return Err(Undecided::Bound);
                        }
                        result.undecided.extend(used.iter().map(|&rule| (rule, Undecided::Bound)));
                        passed_over.push(used);
                    }
                }
            }
        }
    }

    /// The events that may be in the last state: the triggers of these rules, and what they bring.
    pub(super) fn last_events(&self, rules: &[RuleId]) -> Vec<EventId> {
        let ties = &self.formulas.translation.ties;
        let events =
            rules.iter().flat_map(|&rule| ties.all_brought(self.spec[rule].trigger.causes()));
        events.sorted().dedup().collect()
    }

    /// In the situation that was found, a relation may by chance make a demanded event impossible.
    /// It then shows a smaller conflict than the clash. What is reported should not depend on that
    /// chance, so this looks for a situation in which the demanded events are possible.
    fn prefer_whole_clash(&self, conflict: Conflict, used: &[RuleId], clash: Clash) -> Conflict {
        if conflict.cause.rules == used || conflict.cause.relations.is_empty() {
            return conflict;
        }
        let retry = self.find_clash(&Clash { demands_are_possible: true, ..clash }, &[]);
        let Ok(Some((situation, used))) = retry else { return conflict };
        match self.confirm_conflict(situation, &used, &[]) {
            Ok(Confirmation::Conflict(whole)) => whole,
            _ => conflict,
        }
    }
}

fn with(others: &[RuleId], rule: RuleId) -> Vec<RuleId> {
    others.iter().copied().chain([rule]).sorted().dedup().collect()
}
