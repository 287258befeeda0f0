//! Chooses which drafts to verify, and which of them to offer.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::draft::{Draft, Kind};
use super::edit::{self, Edit};
use super::patch::{Fix, Ids, Patch};
use super::problem::Problem;
use super::propose::{Proposals, Proposer};
use super::trial::{Brief, Obstacle, Trial, Verifier};
use crate::analysis::checks::Check;
use crate::analysis::explain::English;

/// No further drafts are tried once a finding has so many patches, but for a guard and an escalation.
const ENOUGH_PATCHES: usize = 3;
/// The most new problems that one patch goes on to mend.
const MOST_FOLLOW_UPS: usize = 8;

pub(super) struct Repairer<'m> {
    verifier: Verifier<'m>,
    proposer: Proposer<'m>,
    ids: Ids,
}

/// The search for the patches of one problem.
struct Search<'s> {
    verifier: &'s Verifier<'s>,
    problem: &'s Problem,
    work: Cell<u64>,
    limit: u64,
    tried: FxHashSet<Vec<Edit>>,
    found: Vec<Trial>,
    obstacles: Vec<Obstacle>,
}

impl<'m> Repairer<'m> {
    pub fn new(brief: Brief<'m>) -> Self {
        let verifier = Verifier::new(brief);
        let proposer = Proposer::new(verifier.original, brief.findings, brief.is_portable);
        Repairer { verifier, proposer, ids: Ids::new(brief.loaded.source.text()) }
    }

    /// The fix, and the work that it took. It is left out if that reaches the limit.
    pub fn fix(&self, problem: Problem, limit: u64) -> (Fix, u64) {
        let mut search = Search::new(&self.verifier, &problem, limit);
        let ways = if limit > 0 { search.run(self.proposer.proposals(&problem)) } else { 0 };
        (self.verifier.brief.control.progress)(1);
        let is_left_out = search.work.get() >= limit;
        let Search { mut found, obstacles, work, .. } = search;
        let mut fix = Fix { is_left_out, ..Fix::without_patches(problem) };
        if is_left_out {
            return (fix, work.get());
        }
        let rest = found.split_off(ways);
        found.extend(self.verifier.rank(rest, &work));
        let (ruled_out, faults): (Vec<_>, Vec<_>) =
            obstacles.into_iter().unique().partition(|it| matches!(it, Obstacle::RuledOut(_)));
        fix.is_choice = ways == 2;
        fix.patches = found.iter().map(|it| self.patch(it)).collect();
        fix.ruled_out = ruled_out.into_iter().map(Obstacle::into_text).collect();
        fix.obstacles = match (&found[..], fix.ruled_out.len() + faults.len()) {
            ([_, ..], _) => Vec::new(),
            _ if self.proposer.is_first_twin(&fix.problem) && fix.ruled_out.is_empty() => {
                vec!["it is the one to keep of several that overlap; remove the others".into()]
            }
            (_, 0) => {
                vec!["no change to a rule could mend it, and nothing else is ever patched".into()]
            }
            _ => fix
                .ruled_out
                .iter()
                .cloned()
                .chain(faults.into_iter().map(Obstacle::into_text))
                .collect(),
        };
        (fix, work.get())
    }

    pub fn find(&self, problems: &[Problem], id: &str) -> Option<Result<Patch, String>> {
        let (text, mut refusal) = (self.verifier.original.source.text(), None);
        for problem in problems {
            let drafts = self.proposer.proposals(problem).all();
            let drafts =
                drafts.flat_map(|mut it| it.plainer.take().map(|it| *it).into_iter().chain([it]));
            for draft in drafts.filter(|it| id.starts_with(&self.ids.first_half(&it.edits))) {
                let is_it = || self.ids.whole(&draft.edits, &edit::apply(text, &draft.edits)) == id;
                match Search::new(&self.verifier, problem, u64::MAX).verify(&draft) {
                    Ok(trial) if self.patch(&trial).id == id => {
                        return Some(Ok(self.patch(&trial)));
                    }
                    Err(obstacle) if is_it() => _ = refusal.get_or_insert(obstacle.into_text()),
                    _ => {}
                }
            }
        }
        refusal.map(Err)
    }

    fn patch(&self, trial: &Trial) -> Patch {
        let (Trial { draft, .. }, after) = (trial, trial.loaded.source.text());
        let mut summary = draft.summary.clone();
        if !trial.idle.is_empty() {
            let names = English::new(trial.spec()).rule_names(&trial.idle);
            summary += &format!(" That is always so: {names} then asks nothing, and can go.");
        }
        if draft.uses_own_syntax {
            summary += " Only wfcheck reads this syntax.";
        }
        Patch {
            id: self.ids.whole(&draft.edits, after),
            summary,
            edits: edit::between(&self.verifier.original.source, &trial.loaded.source),
            uses_own_syntax: draft.uses_own_syntax,
            #[cfg(feature = "workbench")]
            rule: draft.rule,
        }
    }
}

impl<'s> Search<'s> {
    fn new(verifier: &'s Verifier<'s>, problem: &'s Problem, limit: u64) -> Self {
        let (work, tried, found, obstacles) = Default::default();
        Search { verifier, problem, work, limit, tried, found, obstacles }
    }

    /// Says how many of the first patches found are ways round that keep their place: both, or the
    /// one in which the prohibition stands.
    fn run(
        &mut self,
        Proposals { ways, guards, escalations, others, last_resorts }: Proposals,
    ) -> usize {
        let is_choice = self.first_of(&ways) && {
            let winners = self.found[0].draft.winners.clone();
            self.first_of(ways.iter().filter(|it| it.rule.is_some_and(|it| winners.contains(&it))))
        };
        let one_stands = self.found.iter().any(|it| !it.draft.lifts_a_prohibition);
        let placed = if is_choice { 2 } else { usize::from(one_stands) };
        if self.problem.is_avoidable(self.verifier.brief.findings) {
            self.first_of(&guards);
        }
        self.first_of(&escalations);
        // The other drafts seldom mend a conflict that can arise at any time, and never by less.
        if is_choice && matches!(self.problem, Problem::Conflict(_)) {
            return placed;
        }
        // People choose which rule changes, so each gets one patch before any gets two.
        for wants_new_rule in [true, false] {
            for draft in &others {
                let has_one = self.found.iter().any(|it| it.draft.rule == draft.rule);
                let is_needless = has_one && (wants_new_rule || draft.kind == Kind::Erasure);
                if !is_needless && self.found.len() < ENOUGH_PATCHES {
                    self.first_of([draft]);
                }
            }
        }
        let (delays, drastic): (Vec<_>, Vec<_>) =
            last_resorts.into_iter().partition(|it| it.kind == Kind::Postponement);
        if self.found.iter().all(|it| it.draft.lifts_a_prohibition) {
            let is_last = self.found.is_empty();
            self.first_of(drastic.iter().filter(|it| is_last || !it.lifts_a_prohibition));
        }
        if self.found.is_empty() {
            self.first_of(&delays);
        }
        placed
    }

    fn may_go_on(&self) -> bool {
        self.work.get() < self.limit
            && !self.verifier.control.cancelled.load(Ordering::Relaxed)
            && !self.verifier.settings.is_out_of_time()
    }

    /// Adds the first of some drafts that gives a new patch, and says whether one did.
    fn first_of<'d>(&mut self, drafts: impl IntoIterator<Item = &'d Draft>) -> bool {
        for draft in drafts {
            if !self.may_go_on() || !self.tried.insert(draft.edits.clone()) {
                continue;
            }
            let is_same =
                |one: &Trial, other: &Trial| one.loaded.source.text() == other.loaded.source.text();
            match self.verify(draft) {
                Ok(trial) if self.found.iter().any(|it| is_same(it, &trial)) => {}
                Ok(trial) => {
                    self.tried.insert(trial.draft.edits.clone());
                    self.found.push(trial);
                    return true;
                }
                Err(obstacle) => self.obstacles.push(obstacle),
            }
        }
        false
    }

    fn verify(&self, draft: &Draft) -> Result<Trial, Obstacle> {
        let trial = self.take_step(None, draft)?;
        match self.verifier.obstacle(&trial) {
            None => Ok(trial),
            // A stricter rule may well clash with others, and one of them then has to give way.
            Some(obstacle) if self.problem.check() == Check::Insufficiency => {
                self.settle(trial).map_err(|ruled_out| ruled_out.unwrap_or(obstacle))
            }
            Some(obstacle) => Err(obstacle),
        }
    }

    /// Tries out a draft, or its plainer form if that says the same.
    fn take_step(&self, earlier: Option<&Trial>, draft: &Draft) -> Result<Trial, Obstacle> {
        let try_out = |draft| self.verifier.try_out(earlier, draft, self.problem, &self.work);
        let trial = try_out(draft)?;
        let plainer = draft.plainer.as_deref().and_then(|it| try_out(it).ok()).filter(|it| {
            it.new.len() <= trial.new.len() && self.verifier.say_the_same(it, &trial, &self.work)
        });
        Ok(plainer.unwrap_or(trial))
    }

    /// Mends the problems that a draft has caused, one by one. If that fails, it gives what the user
    /// has put in the way, if anything.
    fn settle(&self, mut trial: Trial) -> Result<Trial, Option<Obstacle>> {
        for _ in 0..MOST_FOLLOW_UPS {
            let Some(next) = trial.new.first() else { break };
            let proposer =
                Proposer::new(trial.spec(), &trial.findings, self.verifier.brief.is_portable);
            let Proposals { ways, others, last_resorts, .. } = proposer.proposals(next);
            let mild = last_resorts.into_iter().filter(|it| it.kind < Kind::NewFallback);
            let steps = ways.into_iter().chain(others).chain(mild).unique_by(|it| it.edits.clone());
            let mut steps = steps.filter(|it| it.kind != Kind::Removal);
            // Cores are looked for only once nothing else is new.
            let was_there = |it: &Problem| matches!(it, Problem::Core(_)) || trial.new.contains(it);
            let mut ruled_out = None;
            let better = steps.find_map(|step| {
                match self.may_go_on().then(|| self.take_step(Some(&trial), &step))? {
                    Ok(it) => {
                        (!it.new.contains(next) && it.new.iter().all(was_there)).then_some(it)
                    }
                    Err(obstacle) => {
                        ruled_out = ruled_out
                            .take()
                            .or(matches!(obstacle, Obstacle::RuledOut(_)).then_some(obstacle));
                        None
                    }
                }
            });
            trial = better.ok_or(ruled_out)?;
        }
        if trial.new.is_empty() { Ok(trial) } else { Err(None) }
    }
}
