//! Confirms that a clash meets the definition of a situational conflict.

use itertools::Itertools;

use super::engine::{Engine, Reply};
use super::findings::Conflict;
use super::question::{Constraint, Goal, Scope};
use super::shrink::shrink;
use crate::analysis::certificate::Claim;
use crate::analysis::translate::Premise;
use crate::base::unknown::Undecided;
use crate::logic::solve::Refutation;
use crate::sleec::spec::RuleId;
use crate::sleec::trace::{Ending, Trace};

pub(super) enum Confirmation {
    Conflict(Conflict),
    /// It is not a conflict, since the last state needs events that fire no rule of `enough`.
    Bystanders {
        enough: Vec<RuleId>,
    },
    /// The situation has a continuation, by a priority or by an event that changes a state.
    Escapes,
}

impl Engine<'_> {
    /// Finds a conflict among the rules that a clash uses, with a smallest situation.
    pub(super) fn confirm_conflict(
        &self,
        mut situation: Trace,
        used: &[RuleId],
        constraints: &[Constraint],
    ) -> Result<Confirmation, Undecided> {
        let Some(mut refutation) = self.refute_continuations(&situation, used)? else {
            let may_escape = used.iter().any(|&it| self.spec[it].can_be_undone());
            return may_escape.then_some(Confirmation::Escapes).ok_or(Undecided::Internal);
        };
        let mut rules = used.to_vec();
        for &rule in used.iter().rev() {
            let rest = without(&rules, rule);
            if let Some(smaller) = self.refute_continuations(&situation, &rest)? {
                (rules, refutation) = (rest, smaller);
            }
        }
        // Taking events out of the last state leaves the rules minimal, as they can be put back.
        if let Some(pruned) = self.without_bystanders(&situation, &rules) {
            let refuted =
                self.is_situation(&pruned).then(|| self.refute_continuations(&pruned, &rules));
            let Some(refuted) = refuted.transpose()?.flatten() else {
                return Ok(Confirmation::Bystanders { enough: rules });
            };
            (situation, refutation) = (pruned, refuted);
        }
        let budget = self.budget();
        let still_shows = |it: &Trace| {
            budget.check().is_ok()
                && self
                    .replays(it, Ending::Open, |replay| Constraint::all_hold(constraints, replay))
                && self.shows_conflict(it, &rules)
        };
        let smallest = shrink(self.spec, situation.clone(), &still_shows);
        if smallest != situation {
            refutation =
                self.refute_continuations(&smallest, &rules)?.ok_or(Undecided::Internal)?;
        }
        let minimised = self.minimise(Goal::Continue(&smallest), refutation, &rules);
        let claim = Claim::Conflict { rules, situation: smallest.clone() };
        let certificate = self.certificate(claim, &minimised.refutation)?;
        Ok(Confirmation::Conflict(Conflict {
            cause: minimised.cause,
            situation: smallest,
            certificate,
            allowed: None,
            is_forced: None,
            advice: None,
            more_situations: Vec::new(),
        }))
    }

    pub(super) fn refute_continuations(
        &self,
        situation: &Trace,
        rules: &[RuleId],
    ) -> Result<Option<Refutation<Premise>>, Undecided> {
        if rules.is_empty() {
            // A situation satisfies the relations, and so is its own continuation.
            return Ok(None);
        }
        Ok(match self.ask(Goal::Continue(situation), Scope::Rules(rules))? {
            Reply::Trace(_) => None,
            Reply::NoTrace(refutation) => Some(refutation),
        })
    }

    pub(super) fn is_situation(&self, trace: &Trace) -> bool {
        self.replays(trace, Ending::Open, |replay| Scope::ALL.is_obeyed(replay))
    }

    /// The situation without the bystanders of its last state. `None` if it has no bystanders.
    fn without_bystanders(&self, situation: &Trace, rules: &[RuleId]) -> Option<Trace> {
        let replay = self.replayer.replay(situation, Ending::Open);
        let bystanders = replay.bystanders(rules, &self.formulas.translation.ties);
        let mut pruned = (!bystanders.is_empty()).then(|| situation.clone())?;
        pruned.states.last_mut()?.events.retain(|event| !bystanders.contains(event));
        Some(pruned)
    }

    /// Tests the whole definition of a conflict, starting with the parts that need no search.
    fn shows_conflict(&self, situation: &Trace, rules: &[RuleId]) -> bool {
        let could = self.replays(situation, Ending::Open, |replay| {
            rules.iter().all(|&rule| self.spec[rule].is_guard() || replay.fires(rule))
                && Scope::ALL.is_obeyed(replay)
                && replay.bystanders(rules, &self.formulas.translation.ties).is_empty()
        });
        let has_continuation =
            |rules: &[RuleId]| self.refute_continuations(situation, rules).map(|r| r.is_none());
        could
            && has_continuation(rules) == Ok(false)
            && rules.iter().all(|&rule| has_continuation(&without(rules, rule)) == Ok(true))
    }
}

fn without(rules: &[RuleId], rule: RuleId) -> Vec<RuleId> {
    rules.iter().copied().filter(|&other| other != rule).collect_vec()
}
