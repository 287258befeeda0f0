//! Confirms that a clash meets the definition of a situational conflict.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::findings::Conflict;
use super::graph::{Footprint, Link};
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
        // The quick way is to trust the refutation wherever a change leaves alone all that it uses.
        let core = refutation.core().filter_map(|it| match it {
            Premise::Relation(id) => Some(Link::Relation(id)),
            _ => None,
        });
        let used = Footprint::of(self.spec, rules.iter().copied().map(Link::Rule).chain(core));
        let mut smallest = situation.clone();
        for trusted in [Some(&used), None] {
            let shrunk = self.shrink_situation(&situation, &rules, constraints, trusted);
            if shrunk == situation {
                break;
            }
            if let Some(again) = self.refute_continuations(&shrunk, &rules)? {
                (smallest, refutation) = (shrunk, again);
                break;
            }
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
        self.refute(Goal::Continue(situation), Scope::Rules(rules))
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

    /// Tests the parts of the definition of a conflict that need no search.
    fn could_show_conflict(
        &self,
        situation: &Trace,
        rules: &[RuleId],
        constraints: &[Constraint],
    ) -> bool {
        self.replays(situation, Ending::Open, |replay| {
            rules.iter().all(|&rule| self.spec[rule].is_guard() || replay.fires(rule))
                && Constraint::all_hold(constraints, replay)
                && Scope::ALL.is_obeyed(replay)
                && replay.bystanders(rules, &self.formulas.translation.ties).is_empty()
        })
    }

    /// With a footprint, it takes situations that agree on that to be doomed alike, which can be wrong.
    fn shrink_situation(
        &self,
        situation: &Trace,
        rules: &[RuleId],
        constraints: &[Constraint],
        trusted: Option<&Footprint>,
    ) -> Trace {
        let budget = self.budget();
        let seen =
            |it: &Trace| trusted.map_or_else(|| it.clone(), |footprint| footprint.of_situation(it));
        let known = RefCell::new(FxHashMap::from_iter([(seen(situation), true)]));
        shrink(self.spec, situation.clone(), &|it| {
            let has_continuation =
                |rules: &[RuleId]| self.refute_continuations(it, rules).map(|r| r.is_none());
            let is_doomed = || has_continuation(rules) == Ok(false);
            budget.check().is_ok()
                && self.could_show_conflict(it, rules, constraints)
                && *known.borrow_mut().entry(seen(it)).or_insert_with(is_doomed)
                && rules.iter().all(|&rule| has_continuation(&without(rules, rule)) == Ok(true))
        })
    }
}

fn without(rules: &[RuleId], rule: RuleId) -> Vec<RuleId> {
    rules.iter().copied().filter(|&other| other != rule).collect_vec()
}
