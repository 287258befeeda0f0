//! When a response is met, broken, or not broken so far.
//!
//! Broken is not the negation of met: where a fallback finds no state, a response is neither.

use super::clause::Role;
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::spec::{Behaviour, Defeater, Duty, DutyKind, Limit, Response, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Met,
    /// Met, if demands that are due now or later count as met.
    MetSoFar,
    Broken,
}

/// How a formula is to read a choice between branches. Both say the same; the search does best
/// with the first for what always holds, and with the second for what is to be found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branching {
    /// If a branch is taken, its formula holds; a defeater that asks nothing is satisfied.
    Implications,
    /// Some branch is taken and its formula holds; a defeater that asks nothing gives false.
    Cases,
}

pub(super) fn origin_of(duty: &Duty) -> Origin {
    match duty.kind {
        DutyKind::Demand => Role::Demand.at(duty.head),
        DutyKind::Prohibition => Role::Prohibition.at(duty.head),
    }
}

impl Writer<'_> {
    pub fn shown(&self, behaviour: &Behaviour) -> Formula {
        Formula::all(behaviour.facts.iter().map(|fact| {
            self.some_firing(&fact.trigger, |time| {
                Formula::all(fact.responses.iter().map(|r| self.response(r, time, Status::Met)))
            })
        }))
    }

    pub fn response(&self, response: &Response, start: &Term, status: Status) -> Formula {
        let inner = |part: &Response| self.response(part, start, status);
        match (response, status) {
            (Response::Duty(duty), _) => self.duty(duty, start, status),
            (Response::Choice(ways), Status::Broken) => Formula::all(ways.iter().map(inner)),
            (Response::Choice(ways), _) => Formula::any(ways.iter().map(inner)),
            (Response::Defeasible { default, defeaters }, _) => {
                let branching = if status == Status::Broken {
                    Branching::Cases
                } else {
                    Branching::Implications
                };
                self.branches(Some(default), defeaters, start, branching, &inner)
            }
        }
    }

    /// The formula of the branch that the defeaters choose: that of the last one that holds.
    ///
    /// Without a default, one of them is known to hold. Halving keeps the formula shallow and
    /// nearly linear in size, however many defeaters there are.
    pub fn branches(
        &self,
        default: Option<&Response>,
        defeaters: &[Defeater],
        start: &Term,
        branching: Branching,
        formula_of: &dyn Fn(&Response) -> Formula,
    ) -> Formula {
        match (default, defeaters) {
            (Some(default), []) => return formula_of(default),
            (None, [only]) => {
                let nothing_asked = Formula::Constant(branching == Branching::Implications);
                return only.response.as_ref().map_or(nothing_asked, formula_of);
            }
            _ => {}
        }
        let (earlier, later) = defeaters.split_at(defeaters.len() / 2);
        let later_holds =
            Formula::any(later.iter().map(|d| self.condition(&d.condition, start, Role::Defeater)));
        let earlier = self.branches(default, earlier, start, branching, formula_of);
        let later = self.branches(None, later, start, branching, formula_of);
        let none_holds = !later_holds.clone();
        match branching {
            Branching::Implications => Formula::all([
                Formula::any([later_holds, earlier]),
                Formula::any([none_holds, later]),
            ]),
            Branching::Cases => Formula::any([
                Formula::all([none_holds, earlier]),
                Formula::all([later_holds, later]),
            ]),
        }
    }

    fn duty(&self, duty: &Duty, start: &Term, status: Status) -> Formula {
        let window = self.window(&duty.limit, start);
        let occurs = || self.settled(duty, start, &window);
        let fallback = duty
            .fallback
            .as_deref()
            .map(|fallback| move |hand_over: &Term| self.response(fallback, hand_over, status));
        match (duty.kind, status) {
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

    /// A demand is met or cancelled within its window; a prohibition is breached there.
    pub fn settled(&self, duty: &Duty, start: &Term, window: &Window) -> Formula {
        let (event, origin) = (duty.event.id, origin_of(duty));
        if duty.until.is_none() {
            return self.occurs(event, origin, window);
        }
        if duty.kind == DutyKind::Prohibition {
            return self.sometime(event, origin, |time| {
                Formula::all([window.contains(time), !self.ends(duty, start, Some(time))])
            });
        }
        // A measured deadline may lie before the start, which is then when the demand fails.
        let at_start = duty.limit.is_measured().then(|| self.ends(duty, start, Some(start)));
        let ways = [self.occurs(event, origin, window), self.ends(duty, start, window.to.as_ref())];
        Formula::any(ways.into_iter().chain(at_start))
    }

    /// The duty's `until` event happens from its start up to an instant, and counts.
    pub fn ends(&self, duty: &Duty, start: &Term, by: Option<&Term>) -> Formula {
        let Some(until) = duty.until else { return Formula::FALSE };
        let origin = Role::Until.at(until.span);
        let last = self.unaided.and_then(|unaided| unaided.last_that_counts(until.id));
        let last = last.map(|last| Term::Constant(last.into()));
        self.sometime(until.id, origin, |time| {
            let in_time =
                by.into_iter().chain(&last).map(|it| time.clone().at_most(it.clone(), origin));
            Formula::all([start.clone().at_most(time.clone(), origin)].into_iter().chain(in_time))
        })
    }

    /// A guard is obeyed, or else broken.
    pub fn guard(&self, guard: &Rule, is_obeyed: bool) -> Formula {
        let (event, origin) = (guard.trigger.event.id, origin_of(guard.response.duties()[0]));
        let applies = |time: &Term| self.trigger_condition(&guard.trigger, time);
        match is_obeyed {
            true => self.whenever(event, origin, |time| !applies(time)),
            false => self.sometime(event, origin, applies),
        }
    }

    /// A demand is due now or later.
    pub fn is_pending(&self, duty: &Duty, start: &Term) -> Formula {
        let window = self.window(&duty.limit, start);
        let Some(deadline) = window.to else { return Formula::TRUE };
        let candidates =
            [deadline].into_iter().chain(duty.limit.is_measured().then(|| start.clone()));
        Formula::any(candidates.map(|due| self.vocabulary.now().at_most(due, window.origin)))
    }

    /// There is a state at the instant at which a demand fails, and a formula holds from there.
    pub fn at_deadline(
        &self,
        duty: &Duty,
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
        duty: &Duty,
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
