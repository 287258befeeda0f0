//! Whether the system can always obey, whatever the environment does, and if not, which rules it
//! cannot. `docs/realizability.md` defines the game.

mod advice;
mod cores;
mod play;

use itertools::Itertools;
use rayon::prelude::*;

use super::automaton::Work;
use super::engine::Engine;
use super::findings::{Conflict, Core, Realizability, Verdict};
use super::question::Scope;
use super::relevance::{Question, Relevance};
use super::settings::{Allowance, CROWD};
use crate::base::unknown::Undecided;
use crate::sleec::spec::{Moment, RuleId};
use cores::MOST_CORES;
pub(crate) use play::play_against;

/// Of a larger part, only the rules of each conflict are tried.
pub(super) const LARGEST_PART: usize = 200;

impl Engine<'_> {
    /// Also marks each conflict as forced or avoidable, where that is decided.
    pub(super) fn realizability(
        &self,
        conflicts: &mut [Conflict],
        escapable: &[Vec<RuleId>],
        allowance: Allowance,
    ) -> Realizability {
        let relevance = &Relevance::new(self, Question::Game);
        let has_run = self.has_run();
        let all = (0..self.spec.rules.len()).map(RuleId::new).filter(|_| has_run != Ok(false));
        let parts = relevance.parts(&all.collect_vec());
        let is_within =
            |rules: &[RuleId], all: &[RuleId]| rules.iter().all(|it| all.binary_search(it).is_ok());
        let mut searches = Vec::new();
        let mut open: Vec<(&[RuleId], Undecided)> = Vec::new();
        for part in &parts {
            let own =
                conflicts.iter().map(|it| &it.cause.rules[..]).filter(|it| is_within(it, part));
            match has_run {
                Err(why) => open.push((part, why)),
                Ok(_) if part.len() <= LARGEST_PART => {
                    searches.push((&part[..], own.collect_vec()))
                }
                Ok(_) => {
                    open.push((part, Undecided::Bound));
                    searches.extend(own.take(2 * MOST_CORES).map(|rules| (rules, Vec::new())));
                }
            }
        }
        let each = allowance.for_a_part.min(allowance.for_a_file / searches.len().max(1));
        let results = searches.par_iter().map(|(rules, likely)| {
            let is_crowded = rules.len() > CROWD && !likely.is_empty();
            let most = if is_crowded { each.min(allowance.for_a_crowded_part) } else { each };
            let (work, mut found) = (Work::new(most, self.budget()), Vec::new());
            (cores::find(self, rules, likely, relevance, &work, &mut found), found)
        });
        let mut cores: Vec<Core> = Vec::new();
        for ((rules, _), (outcome, found)) in searches.iter().zip(results.collect::<Vec<_>>()) {
            open.extend(outcome.err().map(|why| (*rules, why)));
            cores.extend(found);
        }
        // No other finding tells of these, so they are played alone where their part is too much work.
        let is_hidden =
            |set: &&Vec<RuleId>| has_run == Ok(true) && open.iter().any(|it| is_within(set, it.0));
        let hidden = escapable.iter().filter(is_hidden).unique().take(MOST_CORES).collect_vec();
        cores.par_extend(hidden.par_iter().flat_map_iter(|rules| {
            let (work, mut found) =
                (Work::new(Allowance::BRIEF.for_a_part, self.budget()), Vec::new());
            _ = cores::find(self, rules, &[], relevance, &work, &mut found);
            found
        }));
        cores.sort_by(|a, b| a.rules.cmp(&b.rules));
        cores.dedup_by(|a, b| a.rules == b.rules);
        let marks = conflicts.iter().map(|Conflict { cause, .. }| {
            let is_forced =
                cores.iter().any(|it| !it.may_be_smaller && is_within(&cause.rules, &it.rules));
            (is_forced || open.iter().all(|it| !is_within(&cause.rules, it.0))).then_some(is_forced)
        });
        let (marks, why) = (marks.collect_vec(), open.first().map(|it| it.1));
        let undecided = open.iter().flat_map(|it| it.0).copied().sorted().dedup().collect();
        let verdict = if cores.is_empty() {
            why.map_or(Verdict::Ok, Verdict::Unknown)
        } else {
            Verdict::Issue
        };
        let more_cores = why.is_some() || cores.len() > MOST_CORES;
        cores.truncate(MOST_CORES);
        let each =
            allowance.for_a_part.min(allowance.for_a_file / (cores.len() + conflicts.len()).max(1));
        cores.par_iter_mut().for_each(|core| {
            core.play =
                play::tell(self, &core.rules, relevance, &Work::new(each, self.budget())).ok();
        });
        conflicts.par_iter_mut().zip(marks).for_each(|(conflict, mark)| {
            conflict.is_forced = mark;
            if mark == Some(false) {
                let work = Work::new(each, self.budget());
                conflict.advice = advice::find(self, conflict, relevance, &work).ok().flatten();
            }
        });
        Realizability { verdict, sides: self.sides().clone(), cores, more_cores, undecided }
    }

    /// The cores of those parts of some rules that are wanted, and whether they are surely all.
    pub(super) fn cores_of_parts(
        &self,
        among: Option<&[RuleId]>,
        is_wanted: impl Fn(&[RuleId]) -> bool,
        allowance: Allowance,
    ) -> (Vec<Core>, bool) {
        if let has_run @ (Ok(false) | Err(_)) = self.has_run() {
            return (Vec::new(), has_run.is_ok());
        }
        let relevance = &Relevance::new(self, Question::Game);
        let all = self.spec.rule_ids().collect_vec();
        let (mut found, mut are_all) = (Vec::new(), true);
        for part in relevance.parts(among.unwrap_or(&all)).iter().filter(|it| is_wanted(it)) {
            let (work, mut cores) = (Work::new(allowance.for_a_part, self.budget()), Vec::new());
            are_all &= part.len() <= LARGEST_PART
                && cores::find(self, part, &[], relevance, &work, &mut cores).is_ok();
            found.extend(cores);
        }
        (found, are_all)
    }

    /// Where the relations allow no first state, there is no run to lose.
    fn has_run(&self) -> Result<bool, Undecided> {
        match self.spec.relations.is_empty() {
            true => Ok(true),
            false => self.reach(&Moment::default(), Scope::Rules(&[])).map(|it| it.is_some()),
        }
    }
}
