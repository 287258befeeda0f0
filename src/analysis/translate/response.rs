//! When a response is met, broken, or not broken so far.
//!
//! Broken is not the negation of met: where a fallback finds no state, a response is neither.

use super::clause::Role;
use super::fold::{Fold, Ways};
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Kind, Node, Norm, Obligation};
use crate::sleec::spec::{Behaviour, DutyKind, Limit, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Met,
    /// Met, if demands that are due now or later count as met.
    MetSoFar,
    Broken,
}

pub(super) fn origin_of(duty: &Obligation) -> Origin {
    match duty.polarity() {
        DutyKind::Demand => Role::Demand.at(duty.head),
        DutyKind::Prohibition => Role::Prohibition.at(duty.head),
    }
}

impl Writer<'_> {
    pub fn shown(&self, behaviour: &Behaviour) -> Formula {
        Formula::all(behaviour.facts.iter().map(|fact| {
            self.some_firing(&fact.trigger, |time| {
                Formula::all(fact.parts.iter().map(|r| self.response(r, time, Status::Met)))
            })
        }))
    }

    /// Every firing of the rule has this status, or for `Broken`, some firing.
    pub fn rule(&self, Rule { trigger, norm, .. }: &Rule, status: Status) -> Formula {
        let applies = |time: &Term| self.trigger_condition(trigger, time);
        let giving_way = |time: &Term| self.firing_that_may_give_way(norm, time, status);
        match (norm, status) {
            (_, Status::Broken) if norm.may_give_way() => self.some_firing(trigger, giving_way),
            _ if norm.may_give_way() => self.every_firing(trigger, giving_way),
            (Norm::Response(node), Status::Broken) => {
                self.some_firing(trigger, |time| self.response(node, time, status))
            }
            (Norm::Response(node), _) => {
                self.every_firing(trigger, |time| self.response(node, time, status))
            }
            (Norm::Guard(it), Status::Broken) => self.sometime(it.event.id, origin_of(it), applies),
            (Norm::Guard(it), _) => self.whenever(it.event.id, origin_of(it), |at| !applies(at)),
        }
    }

    /// If no priority is looked at.
    pub fn response(&self, node: &Node, start: &Term, status: Status) -> Formula {
        let ways = if status == Status::Broken { Ways::All } else { Ways::OneIfAsked };
        let claim = &|duty: &Obligation| self.duty(duty, start, status);
        Fold { writer: self, start: Some(start), ways, claim }.over(node)
    }

    pub fn duty(&self, duty: &Obligation, start: &Term, status: Status) -> Formula {
        let window = self.window(&duty.limit, start);
        let occurs = || self.settled(duty, start, &window);
        let fallback = duty
            .fallback
            .as_deref()
            .map(|fallback| move |hand_over: &Term| self.response(fallback, hand_over, status));
        match (duty.polarity(), status) {
            (_, Status::Broken) if duty.is_recurring() => {
                fallback.map_or_else(|| !occurs(), |f| self.at_first_miss(duty, start, f))
            }
            _ if duty.is_recurring() => Formula::any(
                [occurs()].into_iter().chain(fallback.map(|f| self.at_first_miss(duty, start, f))),
            ),
            (DutyKind::Demand, Status::Broken) => Formula::all(
                [!occurs()].into_iter().chain(fallback.map(|f| self.at_deadline(duty, start, f))),
            ),
            (DutyKind::Demand, _) => {
                let pending = (status == Status::MetSoFar).then(|| self.is_pending(duty, start));
                let kept = pending.into_iter().chain([occurs()]);
                Formula::any(kept.chain(fallback.map(|f| self.at_deadline(duty, start, f))))
            }
            (DutyKind::Prohibition, Status::Broken) => {
                fallback.map_or_else(occurs, |f| self.at_first_breach(duty, start, f))
            }
            (DutyKind::Prohibition, _) => Formula::any(
                [!occurs()]
                    .into_iter()
                    .chain(fallback.map(|f| self.at_first_breach(duty, start, f))),
            ),
        }
    }

    /// For a demand, that it is met or cancelled in time. For a prohibition, that it is breached.
    pub fn settled(&self, duty: &Obligation, start: &Term, window: &Window) -> Formula {
        let (event, origin) = (duty.event.id, origin_of(duty));
        match duty.kind {
            Kind::Demand | Kind::Prohibition => self.occurs(event, origin, window),
            Kind::Recurring(_) => self.each_miss(duty, start, &|_| Formula::FALSE),
            Kind::ProhibitionUntil(_) => self.sometime(event, origin, |time| {
                Formula::all([window.contains(time), !self.ends(duty, start, Some(time))])
            }),
            Kind::DemandUntil(_) => {
                // A measured deadline may lie before the start, which is then when the demand fails.
                let at_start =
                    duty.limit.is_measured().then(|| self.ends(duty, start, Some(start)));
                let done = self.occurs(event, origin, window);
                let ways = [done, self.ends(duty, start, window.to.as_ref())];
                Formula::any(ways.into_iter().chain(at_start))
            }
        }
    }

    /// The duty's `until` event happens from its start up to an instant, and counts.
    pub fn ends(&self, duty: &Obligation, start: &Term, by: Option<&Term>) -> Formula {
        let Some(until) = duty.until() else { return Formula::FALSE };
        let origin = Role::Until.at(until.span);
        let last = self.unaided.and_then(|unaided| unaided.last_that_counts(until.id));
        let last = last.map(|last| Term::Constant(last.into()));
        self.sometime(until.id, origin, |time| {
            let in_time =
                by.into_iter().chain(&last).map(|it| time.clone().at_most(it.clone(), origin));
            Formula::all([start.clone().at_most(time.clone(), origin)].into_iter().chain(in_time))
        })
    }

    /// A demand is due now or later.
    pub fn is_pending(&self, duty: &Obligation, start: &Term) -> Formula {
        let window = self.window(&duty.limit, start);
        let Some(deadline) = window.to else { return Formula::TRUE };
        let candidates =
            [deadline].into_iter().chain(duty.limit.is_measured().then(|| start.clone()));
        Formula::any(candidates.map(|due| self.vocabulary.now().at_most(due, window.origin)))
    }

    /// A claim holds of the instant at which a demand is due: the end of its window, or `from` if a
    /// measured end lies before that.
    pub fn at_due(
        &self,
        duty: &Obligation,
        from: &Term,
        window: &Window,
        claim: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        let Some(end) = &window.to else { return claim(from) };
        if !duty.limit.is_measured() {
            return claim(end);
        }
        let is_later = from.clone().at_most(end.clone(), window.origin);
        Formula::any([
            Formula::all([is_later.clone(), claim(end)]),
            Formula::all([!is_later, claim(from)]),
        ])
    }

    /// A duty fails, there is a state at its first failure, and a formula holds from there.
    pub fn at_failure(
        &self,
        duty: &Obligation,
        start: &Term,
        then: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        match duty.kind {
            Kind::Recurring(_) => self.at_first_miss(duty, start, then),
            Kind::Prohibition | Kind::ProhibitionUntil(_) => {
                self.at_first_breach(duty, start, then)
            }
            Kind::Demand | Kind::DemandUntil(_) => {
                Formula::all([self.is_missed(duty, start), self.at_deadline(duty, start, then)])
            }
        }
    }

    /// A demand is neither met nor cancelled in time, nor still pending.
    pub fn is_missed(&self, duty: &Obligation, start: &Term) -> Formula {
        let is_over = self.is_open.then(|| !self.is_pending(duty, start));
        let is_unmet = !self.settled(duty, start, &self.window(&duty.limit, start));
        Formula::all([is_unmet].into_iter().chain(is_over))
    }

    /// There is a state at the instant at which a demand fails, and a formula holds from there.
    pub fn at_deadline(
        &self,
        duty: &Obligation,
        start: &Term,
        then: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        let Limit::Within { to, span, .. } = &duty.limit else { return then(start) };
        let (deadline, origin) = (self.after(to, start), Role::Deadline.at(*span));
        if to.seconds.as_constant().is_some() {
            return Formula::all([self.has_state(&deadline, origin), then(&deadline)]);
        }
        self.some_state(|time| {
            let ends = [start, &deadline];
            let not_before = ends.map(|end| end.clone().at_most(time.clone(), origin));
            let not_after = ends.map(|end| time.clone().at_most(end.clone(), origin));
            Formula::all([Formula::all(not_before), Formula::any(not_after), then(time)])
        })
    }

    /// A prohibition is broken, and a formula holds from its first forbidden occurrence.
    pub fn at_first_breach(
        &self,
        duty: &Obligation,
        start: &Term,
        then: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        let (window, event, origin) =
            (self.window(&duty.limit, start), duty.event.id, origin_of(duty));
        if window.is_instant {
            return Formula::all([self.happens(event, start, origin), then(start)]);
        }
        self.sometime(event, origin, |first| {
            let is_first = self.whenever(event, origin, |other| {
                window.contains(other).implies(first.clone().at_most(other.clone(), origin))
            });
            let is_in_force = !self.ends(duty, start, Some(first));
            Formula::all([window.contains(first), is_first, is_in_force, then(first)])
        })
    }
}
