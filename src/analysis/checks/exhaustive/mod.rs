//! The search for situational conflicts of every shape. `docs/automaton.md` has the argument.
//!
//! Every conflict holds a *seed*. The search decides the seeds, and then the sets that hold a seed
//! whose trouble may lie further ahead, the smallest first.

mod doom;
mod seeds;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::automaton::Work;
use super::engine::Engine;
use super::findings::Conflict;
use super::relevance::{Question, Relevance};
use super::settings::CROWD;
use crate::base::unknown::Undecided;
use crate::sleec::spec::RuleId;
use doom::Decision;
use seeds::Set;

/// The work for one set of rules, for one part, and for all parts of a file together.
const WORK_FOR_A_SET: usize = 1_000_000;
const WORK_FOR_A_PART: usize = 8_000_000;
const WORK_FOR_A_FILE: usize = 16_000_000;
/// That for a few rules, where the rest of their part is left out.
const WORK_FOR_A_FEW: usize = 100_000;

/// What it counts as to see whether a set is worth deciding.
const WORK_FOR_A_LOOK: usize = 1000;

#[derive(Default)]
pub(super) struct Completion {
    /// Conflicts that hold none that was known.
    pub conflicts: Vec<Conflict>,
    /// The rules that may belong to a conflict that was not found.
    pub open: Vec<RuleId>,
    /// The rules that only others may keep out of a conflict.
    pub shielded: Vec<RuleId>,
}

impl Completion {
    fn with(mut self, other: Completion) -> Self {
        self.conflicts.extend(other.conflicts);
        self.open.extend(other.open);
        self.shielded.extend(other.shielded);
        self
    }
}

/// Narrows the situational check to the conflicts that a change may have brought. Its lists are sorted.
pub(super) struct Focus<'f> {
    /// The rules that have changed, and the suspects.
    pub changed: &'f [RuleId],
    /// The rules that a changed rule may have kept out of a conflict before.
    pub unshielded: &'f [RuleId],
    /// The conflicts that are still there, so that no set that holds one is looked at.
    pub known: Vec<Vec<RuleId>>,
    /// In a part with one of these rules, the complete search covers only the suspects.
    pub cut_short: &'f [RuleId],
    pub suspects: &'f [RuleId],
}

impl Focus<'_> {
    /// Whether so many rules were cut short that it would take too long to settle each set by itself.
    /// Their conflicts are then taken to remain, and their doubtful clashes are unknown.
    pub fn is_crowded(cut_short: &[RuleId]) -> bool {
        cut_short.len() > CROWD
    }

    /// Whether the answer for these rules may have changed, where it rested on shields of these roots.
    pub fn covers(&self, roots: &[RuleId], rules: &[RuleId]) -> bool {
        holds_any(rules, self.changed) || holds_any(roots, self.unshielded)
    }
}

fn holds_any(set: &[RuleId], sorted: &[RuleId]) -> bool {
    set.iter().any(|rule| sorted.binary_search(rule).is_ok())
}

/// Why a set is looked at.
#[derive(Clone, Copy, Default)]
struct Suspicion {
    /// Some last state may leave it no answer.
    is_stuck: bool,
    /// What is pending of it may leave no answer to any second.
    is_late: bool,
    /// It holds a late seed whose doom can be reached, if only by breaking other rules.
    holds_late: bool,
    /// It holds a rule that may keep a trace from ever ending.
    holds_endless: bool,
}

fn rules_of(set: Set, part: &[RuleId]) -> Vec<RuleId> {
    part.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, &it)| it).collect()
}

fn set_of(rules: &[RuleId], part: &[RuleId]) -> Option<Set> {
    rules.iter().map(|rule| part.binary_search(rule).ok().map(|bit| 1 << bit)).sum()
}

impl Engine<'_> {
    /// `known` are the conflicts that have been found so far.
    pub(super) fn complete(&self, focus: Option<&Focus>, known: &[Conflict]) -> Completion {
        let relevance = &Relevance::new(self, Question::Conflicts);
        let (parts, left_out) = self.parts_to_complete(focus, relevance);
        self.complete_each(&parts, known, relevance)
            .fold(Completion { open: left_out, ..Completion::default() }, Completion::with)
    }

    /// Searches each of some small sets of rules by itself. A set in which it fails stays open whole.
    pub(super) fn complete_sets(&self, sets: Vec<Vec<RuleId>>, known: &[Conflict]) -> Completion {
        if sets.is_empty() {
            return Completion::default();
        }
        let allowance = WORK_FOR_A_FEW.min(WORK_FOR_A_FILE / sets.len());
        let sets = sets.into_iter().map(|it| (it, allowance)).collect_vec();
        let each = self.complete_each(&sets, known, &Relevance::new(self, Question::Conflicts));
        let confined = each.zip(&sets).map(|(it, (set, _))| match it.open.is_empty() {
            true => it,
            false => Completion { open: set.clone(), ..it },
        });
        confined.fold(Completion::default(), Completion::with)
    }

    fn complete_each(
        &self,
        parts: &[(Vec<RuleId>, usize)],
        known: &[Conflict],
        relevance: &Relevance,
    ) -> impl Iterator<Item = Completion> + use<> {
        let each = parts.par_iter().map(|(part, allowance)| {
            let mut completion = Completion::default();
            if self.complete_part(part, known, relevance, *allowance, &mut completion).is_err() {
                completion.open.extend(part);
            }
            completion
        });
        each.collect::<Vec<_>>().into_iter()
    }

    /// The parts to search, each with its work, and the rules that stay open without a search.
    fn parts_to_complete(
        &self,
        focus: Option<&Focus>,
        relevance: &Relevance,
    ) -> (Vec<(Vec<RuleId>, usize)>, Vec<RuleId>) {
        let all = || {
            let parts = relevance.parts(&self.spec.rule_ids().collect_vec());
            let allowance = WORK_FOR_A_PART.min(WORK_FOR_A_FILE / parts.len().max(1));
            parts.into_iter().map(|it| (it, allowance)).collect_vec()
        };
        let Some(focus) = focus else { return (all(), Vec::new()) };
        let wanted = focus.changed.iter().chain(focus.unshielded).copied().sorted().collect_vec();
        let (mut parts, mut left_out) = (Vec::new(), focus.cut_short.to_vec());
        if !wanted.iter().all(|&it| holds_any(&[it], focus.cut_short)) {
            parts = all();
            parts.retain(|it| holds_any(&it.0, &wanted));
            let hopeless = parts.extract_if(.., |it| holds_any(&it.0, focus.cut_short));
            left_out.extend(hopeless.flat_map(|it| it.0));
        }
        if left_out.iter().any(|it| focus.suspects.contains(it)) {
            parts.push((focus.suspects.to_vec(), WORK_FOR_A_FEW));
        }
        (parts, left_out)
    }

    fn complete_part(
        &self,
        part: &[RuleId],
        known: &[Conflict],
        relevance: &Relevance,
        allowance: usize,
        found: &mut Completion,
    ) -> Result<(), Undecided> {
        (part.len() <= Set::BITS as usize).then_some(()).ok_or(Undecided::Bound)?;
        let (vacuous, rules): (Vec<_>, Vec<_>) = part.iter().partition(|&&it| self.is_vacuous(it));
        found.shielded.extend(vacuous);
        let search = |part: Vec<RuleId>| {
            let known = known.iter().filter_map(|it| set_of(&it.cause.rules, &part)).collect();
            self.search_sets(&part, known, relevance, allowance, found)
        };
        relevance.parts(&rules).into_iter().map(search).collect_vec().into_iter().collect()
    }

    fn search_sets(
        &self,
        part: &[RuleId],
        mut known: Vec<Set>,
        relevance: &Relevance,
        mut allowance: usize,
        found: &mut Completion,
    ) -> Result<(), Undecided> {
        let work = Work::new(allowance.min(WORK_FOR_A_SET), self.budget());
        let endless = relevance.may_not_end(part);
        let seeds = seeds::find(self, part, &known, !endless.is_empty(), relevance, &work)?;
        let waits = |rule: &RuleId| self.spec[*rule].norm.demands().any(|it| it.is_endless());
        let may_go_on = |set: Set| {
            rules_of(set, part).iter().any(waits) || seeds.restless.iter().any(|it| it & !set == 0)
        };
        let mut by_size: BTreeMap<u32, BTreeMap<Set, Suspicion>> = BTreeMap::new();
        let mut suspect = |set: Set, why: fn(&mut Suspicion)| {
            why(by_size.entry(set.count_ones()).or_default().entry(set).or_default());
        };
        seeds.stuck.into_iter().for_each(|set| suspect(set, |it| it.is_stuck = true));
        seeds.late.into_iter().for_each(|set| suspect(set, |it| it.is_late = true));
        let is_suspect = endless.iter().any(waits) || !seeds.restless.is_empty();
        let endless = endless.iter().filter(|_| is_suspect).filter_map(|&it| set_of(&[it], part));
        endless.for_each(|set| suspect(set, |it| it.holds_endless = true));
        let mut outcome = seeds.is_exact.then_some(()).ok_or(Undecided::Solver);
        while let Some((size, sets)) = by_size.pop_first() {
            let is_open = |set: Set| known.iter().all(|it| it & !set != 0);
            let sets = sets.into_iter().filter(|it| is_open(it.0)).collect_vec();
            allowance =
                allowance.checked_sub(sets.len() * WORK_FOR_A_LOOK).ok_or(Undecided::Bound)?;
            let is_worth_it = |&&(set, why): &&(Set, Suspicion)| {
                let rules = rules_of(set, part);
                // A set with a harmless rule, or in two parts, is not minimal.
                why.is_stuck
                    || why.is_late
                    || (why.holds_late
                        || may_go_on(set) && !relevance.may_not_end(&rules).is_empty())
                        && relevance.parts(&rules) == [rules]
            };
            let worthy = sets.iter().filter(is_worth_it).map(|it| it.0).collect_vec();
            let each = WORK_FOR_A_SET.min(allowance / worthy.len().max(1));
            let decisions = worthy.par_iter().map(|&set| {
                let work = Work::new(each, self.budget());
                (
                    doom::decide(self, &rules_of(set, part), relevance, &work),
                    work.spent(),
                    work.check(),
                )
            });
            let mut doomed = Vec::new();
            for (set, (decision, spent, within_limit)) in
                worthy.iter().zip(decisions.collect::<Vec<_>>())
            {
                allowance = allowance.saturating_sub(spent);
                // The sets that hold one which was too much work would be more work still.
                known.extend(within_limit.is_err().then_some(*set));
                match decision {
                    Ok(Decision::Conflict(conflict)) => {
                        known.extend(set_of(&conflict.cause.rules, part));
                        found.conflicts.push(*conflict);
                    }
                    Ok(Decision::None { is_doomed_alone, is_shielded }) => {
                        // Any rule at all that needs a later state could complete such a conflict.
                        if is_shielded
                            && rules_of(*set, part)
                                .iter()
                                .any(|&it| self.spec[it].asks_as_time_passes())
                        {
                            found.open = self.spec.rule_ids().collect();
                        }
                        if is_doomed_alone || is_shielded {
                            found.shielded.extend(rules_of(*set, part));
                        }
                        doomed.extend(is_doomed_alone.then_some(*set))
                    }
                    Err(why) => outcome = Err(why),
                }
            }
            for (set, why) in sets {
                let holds_late = why.holds_late || why.is_late && doomed.contains(&set);
                let others = (0..part.len()).filter(|bit| set >> bit & 1 == 0);
                for bit in others.filter(|_| holds_late || why.holds_endless) {
                    let larger =
                        by_size.entry(size + 1).or_default().entry(set | 1 << bit).or_default();
                    larger.holds_late |= holds_late;
                    larger.holds_endless |= why.holds_endless;
                }
            }
        }
        outcome
    }
}
