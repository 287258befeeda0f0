//! Whether a firing that fails gives way to a higher rule, straight from the definition.

use super::{Outcome, Replay, State};
use crate::sleec::spec::{Duty, DutyKind, Limit, Obstacle, Response, Rule, RuleId};

/// Whether a failure is excused. Of several, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Excuse {
    /// From this instant, by this higher rule.
    At(i128, RuleId),
    /// A guard might excuse it, but the trace has no state in which to read that.
    Unknown,
    None,
}

/// A duty that has been started, with the state in which it was.
type Started<'t> = (&'t Duty, &'t State);

fn has_no_deadline(duty: &Duty) -> bool {
    duty.kind == DutyKind::Demand && matches!(duty.limit, Limit::Eventually(_))
}

impl<'t> Replay<'t> {
    pub fn outcome_of_firing(&self, rule: &Rule, fired: &State) -> Outcome {
        let then = rule.if_overridden.as_ref().map(|it| &it.response);
        self.outcome_giving_way(&rule.response, then, fired)
    }

    fn outcome_giving_way(
        &self,
        response: &Response,
        then: Option<&Response>,
        start: &State,
    ) -> Outcome {
        let plain = self.outcome(response, start);
        if plain != Outcome::Broken {
            return plain;
        }
        match (self.excuse_up_to(response, start, i128::MAX), then) {
            (Excuse::None, _) => Outcome::Broken,
            (Excuse::Unknown, _) => Outcome::Neither,
            (Excuse::At(..), None) => Outcome::Met,
            (Excuse::At(time, _), Some(then)) => (self.trace.state_at(time))
                .map_or(Outcome::Neither, |state| self.outcome_giving_way(then, None, state)),
        }
    }

    /// Whether a duty with no fallback fails and is excused.
    pub fn excuse(&self, duty: &Duty, start: &State) -> Excuse {
        self.excuse_of_duty(duty, start, i128::MAX)
    }

    /// Whether every way fails and is excused, if what happens after an instant cannot undo that.
    fn excuse_up_to(&self, response: &Response, start: &State, last: i128) -> Excuse {
        match response {
            Response::Duty(duty) => self.excuse_of_duty(duty, start, last),
            Response::Choice(ways) => ways
                .iter()
                .map(|way| self.excuse_up_to(way, start, last))
                .max()
                .unwrap_or(Excuse::None),
            Response::Defeasible { .. } => self
                .chosen(response, start)
                .map_or(Excuse::None, |it| self.excuse_up_to(it, start, last)),
        }
    }

    fn excuse_of_duty(&self, duty: &Duty, start: &State, last: i128) -> Excuse {
        let now = i128::from(start.time);
        if duty.fallback.is_none() && duty.obstacles.is_empty() {
            return Excuse::None;
        }
        if has_no_deadline(duty) {
            let done = self.states_with(duty.event.id, now).next().map(|it| it.time.into());
            if done.into_iter().chain(self.ended(duty, start)).any(|time| time <= last) {
                return Excuse::None;
            }
            let barred = duty
                .obstacles
                .iter()
                .filter_map(|it| Some(Excuse::At(self.barred_from(it)?.max(now), it.rule)));
            return match &duty.fallback {
                Some(fallback) => self.excuse_up_to(fallback, start, last),
                None => barred.min().unwrap_or(Excuse::None),
            };
        }
        let failures = self.failures(duty, start);
        let Some(&first) = failures.first() else { return Excuse::None };
        if let Some(fallback) = &duty.fallback {
            let hand_over = self.trace.state_at(first);
            return hand_over.map_or(Excuse::None, |it| self.excuse_up_to(fallback, it, last));
        }
        let later = failures[1..]
            .iter()
            .take_while(|&&time| time <= last)
            .map(|&it| self.blocked(duty, it));
        later
            .filter(|it| !matches!(it, Excuse::At(..)))
            .fold(self.blocked(duty, first), Excuse::max)
    }

    fn blocked(&self, duty: &Duty, time: i128) -> Excuse {
        let excuse = |obstacle: &Obstacle| match self.is_in_the_way(obstacle, time) {
            Some(true) => Excuse::At(time, obstacle.rule),
            None => Excuse::Unknown,
            Some(false) => Excuse::None,
        };
        duty.obstacles.iter().map(excuse).min().unwrap_or(Excuse::None)
    }

    /// Whether the higher rule has such a prohibition or guard in force at an instant, or has such a
    /// demand met then. `None` if that takes a state which the trace lacks.
    pub fn is_in_the_way(&self, obstacle: &Obstacle, time: i128) -> Option<bool> {
        if self.in_force(obstacle).iter().any(|&(duty, start)| self.takes_effect(duty, start, time))
        {
            return Some(true);
        }
        let higher = &self.spec[obstacle.rule];
        match &higher.trigger.condition {
            _ if !higher.is_guard_of(obstacle) => Some(false),
            None => Some(true),
            Some(condition) => self.trace.state_at(time).map(|it| self.reader.holds(condition, it)),
        }
    }

    fn takes_effect(&self, duty: &Duty, start: &State, time: i128) -> bool {
        let window = self.reader.window(&duty.limit, start);
        let is_first_in =
            |window| self.first_in(duty.event.id, window).map(i128::from) == Some(time);
        let has_handed_over =
            duty.fallback.is_some() && self.failure(duty, start).is_some_and(|it| it < time);
        !has_handed_over
            && self.ended(duty, start).is_none_or(|end| time < end)
            && match (duty.kind, &duty.limit) {
                (DutyKind::Prohibition, _) => window.contains(time),
                (DutyKind::Demand, Limit::Every { .. }) => {
                    self.periods(duty, start).any(is_first_in)
                }
                (DutyKind::Demand, _) => is_first_in(window),
            }
    }

    /// The first instant at which such a prohibition or guard starts that never ends.
    pub fn barred_from(&self, obstacle: &Obstacle) -> Option<i128> {
        let higher = &self.spec[obstacle.rule];
        if higher.is_guard_of(obstacle) && higher.trigger.condition.is_none() {
            return Some(i128::MIN);
        }
        let never_ends = |&(duty, start): &Started| {
            matches!(duty.limit, Limit::Eventually(_))
                && self.ended(duty, start).is_none()
                && (duty.fallback.is_none() || self.failure(duty, start).is_none())
        };
        self.in_force(obstacle).into_iter().filter(never_ends).map(|it| it.1.time.into()).min()
    }

    /// The duties that an obstacle stands for and that the trace starts, guards aside.
    fn in_force(&self, obstacle: &Obstacle) -> Vec<Started<'t>> {
        let (higher, mut all) = (&self.spec[obstacle.rule], Vec::new());
        let then =
            higher.if_overridden.as_ref().filter(|_| higher.norm.has_after_giving_way(obstacle));
        for fired in self.firings(&higher.trigger) {
            if !higher.is_guard() {
                self.start(&higher.response, fired, &mut all);
            }
            if let Some(then) = then
                && let Excuse::At(time, _) = self.excuse_up_to(&higher.response, fired, i128::MIN)
                && let Excuse::At(..) = self.excuse_up_to(&higher.response, fired, time)
                && let Some(state) = self.trace.state_at(time)
            {
                self.start(&then.response, state, &mut all);
            }
        }
        all.retain(|(duty, _)| (duty.kind, duty.event.id) == (obstacle.kind, obstacle.event));
        all
    }

    fn start(&self, response: &'t Response, at: &'t State, all: &mut Vec<Started<'t>>) {
        match response {
            Response::Duty(duty) => {
                all.push((duty, at));
                let Some(fallback) = &duty.fallback else { return };
                let hand_over = match has_no_deadline(duty) {
                    true => Some(at),
                    false => self.failure(duty, at).and_then(|time| self.trace.state_at(time)),
                };
                hand_over.into_iter().for_each(|it| self.start(fallback, it, all));
            }
            Response::Choice(ways) => ways.iter().for_each(|way| self.start(way, at, all)),
            Response::Defeasible { .. } => {
                self.chosen(response, at).into_iter().for_each(|it| self.start(it, at, all));
            }
        }
    }
}
