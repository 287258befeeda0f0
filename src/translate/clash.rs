//! The formula for a situation in which one firing of a rule has every way out closed.
//!
//! A way is closed by what has already happened, or by **binding** duties of other firings: those
//! whose own alternatives have all failed. A demand is closed if each instant left in its window is
//! blocked: by a binding prohibition, by a rival event in the last state, or by a binding demand
//! for a rival that has only that instant left. A prohibition is closed if a binding demand has to
//! be met within it. Each of these is sufficient for there being no continuation, and the caller
//! confirms that.

use itertools::Itertools;

use super::clause::Role;
use super::response::Branching;
use super::writer::{Window, Writer};
use crate::fol::{Formula, Origin, Term};
use crate::spec::{
    ConditionKind, Defeater, Duty, DutyKind, EventId, Limit, Number, Response, RuleId, Spec, Ties,
    Trigger,
};

/// When a response starts.
#[derive(Clone, Copy)]
enum Start<'t> {
    /// At a state of the situation.
    Past(&'t Term),
    /// At this instant after the situation, with any measures.
    Future(&'t Term),
    /// At this instant after the situation or any later one.
    Unknown(&'t Term),
}

/// Picks out the duties of one kind on some events.
#[derive(Clone, Copy)]
struct Wanted<'e>(DutyKind, &'e [EventId]);

impl Wanted<'_> {
    fn matches(self, duty: &Duty) -> bool {
        duty.kind == self.0 && self.1.contains(&duty.event.id)
    }
}

pub(super) struct ClashWriter<'c> {
    pub writer: &'c Writer<'c>,
    pub spec: &'c Spec,
    pub ties: &'c Ties<'c>,
    /// The rules whose duties may close a way, each where the solution uses it. With none, only
    /// what has already happened counts.
    pub rules: &'c [RuleId],
}

impl ClashWriter<'_> {
    pub fn doomed(&self, rule: RuleId) -> Formula {
        let rule = &self.spec[rule];
        self.writer
            .some_firing(&rule.trigger, |time| self.closed(&rule.response, Start::Past(time)))
    }

    fn now(&self) -> Term {
        self.writer.vocabulary.now()
    }

    /// The response has failed, whatever any other rule says.
    fn failed(&self, response: &Response, start: &Term) -> Formula {
        ClashWriter { rules: &[], ..*self }.closed(response, Start::Past(start))
    }

    /// No continuation meets the response.
    fn closed(&self, response: &Response, start: Start) -> Formula {
        let inner = |part: &Response| self.closed(part, start);
        match (response, start) {
            (Response::Duty(duty), _) if duty.kind == DutyKind::Demand => {
                self.demand_closed(duty, start)
            }
            (Response::Duty(duty), _) => self.prohibition_closed(duty, start),
            (Response::Choice(ways), _) => Formula::all(ways.iter().map(inner)),
            (Response::Defeasible { default, defeaters }, Start::Past(time)) => {
                self.writer.branches(Some(default), defeaters, time, Branching::Cases, &inner)
            }
            (Response::Defeasible { default, defeaters }, _) => {
                let branches = possible_branches(default, defeaters);
                Formula::all(branches.map(|branch| branch.map_or(Formula::FALSE, inner)))
            }
        }
    }

    fn demand_closed(&self, duty: &Duty, start: Start) -> Formula {
        let writer = self.writer;
        let (time, window, is_exact) = match start {
            Start::Past(time) => (time, writer.window(&duty.limit, time), true),
            Start::Future(time) if !duty.limit.is_measured() => {
                (time, writer.window(&duty.limit, time), true)
            }
            Start::Future(time) | Start::Unknown(time) => {
                (time, Window::onwards(time, Origin::NONE), false)
            }
        };
        let unmet = !writer.settled(duty, time, &window);
        // An `until` event that the system can bring about is one more way out.
        let not_cancellable = self.own_until(duty).map(|until| {
            let rest = self.rest_of(&Window { from: vec![time.clone()], ..window.clone() });
            let instant = Window { to: Some(time.clone()), ..Window::onwards(time, Origin::NONE) };
            let at_start =
                duty.limit.is_measured().then(|| self.covered(until, &self.rest_of(&instant)));
            Formula::all([self.covered(until, &rest)].into_iter().chain(at_start))
        });
        let blocked = self.covered(duty.event.id, &self.rest_of(&window));
        let blocked = Formula::all([blocked].into_iter().chain(not_cancellable));
        if blocked == Formula::FALSE {
            return blocked;
        }
        let fallback_closed = duty.fallback.as_deref().map(|fallback| match (start, &window.to) {
            (Start::Past(_), Some(deadline)) if matches!(duty.limit, Limit::Within { .. }) => {
                let missed = Formula::all([
                    !writer.is_pending(duty, time),
                    !writer.at_deadline(duty, time, |_| Formula::TRUE),
                ]);
                let ahead = Formula::all([
                    self.now().less(deadline.clone(), Origin::NONE),
                    self.closed(fallback, Start::Future(deadline)),
                ]);
                let reached =
                    writer.at_deadline(duty, time, |at| self.closed(fallback, Start::Past(at)));
                Formula::any([reached, ahead, missed])
            }
            (Start::Past(_), _) => self.closed(fallback, start),
            _ if !is_exact => self.closed(fallback, Start::Unknown(time)),
            (_, deadline) => {
                self.closed(fallback, Start::Future(deadline.as_ref().unwrap_or(time)))
            }
        });
        Formula::all([unmet, blocked].into_iter().chain(fallback_closed))
    }

    fn prohibition_closed(&self, duty: &Duty, start: Start) -> Formula {
        let writer = self.writer;
        let time = match start {
            Start::Past(time) => time,
            Start::Future(time) if !duty.limit.is_measured() && duty.fallback.is_none() => time,
            _ => return Formula::FALSE,
        };
        let window = writer.window(&duty.limit, time);
        let breached = writer.settled(duty, time, &window);
        let forced =
            |window| Formula::all([self.lasts(duty, time), self.forced(duty.event.id, window)]);
        let Some(fallback) = duty.fallback.as_deref() else {
            return Formula::any([breached, forced(&window)]);
        };
        let now = self.now();
        let only_now = Window { to: Some(now.clone()), ..Window::onwards(&now, Origin::NONE) };
        let forced_now = Formula::all([!breached, window.contains(&now), forced(&only_now)]);
        writer.some_state(|hand_over| {
            let is_hand_over = |time: &Term| time.clone().equal(hand_over.clone(), Origin::NONE);
            let takes_over = Formula::any([
                writer.at_first_breach(duty, time, is_hand_over),
                Formula::all([forced_now, is_hand_over(&now)]),
            ]);
            Formula::all([takes_over, self.closed(fallback, Start::Past(hand_over))])
        })
    }

    /// The duty's `until` event, if a continuation may count on it.
    fn own_until(&self, duty: &Duty) -> Option<EventId> {
        duty.until.map(|until| until.id).filter(|&until| self.ties.is_demanded(until))
    }

    /// No `until` event has ended the duty, and none that a continuation may count on can.
    fn lasts(&self, duty: &Duty, start: &Term) -> Formula {
        match self.own_until(duty) {
            Some(_) => Formula::FALSE,
            None => !self.writer.ends(duty, start, None),
        }
    }

    /// What is left of a window.
    fn rest_of(&self, window: &Window) -> Window {
        let mut rest = Window { is_instant: false, ..window.clone() };
        rest.from.push(self.now());
        rest
    }

    /// A binding demand brings the event about within the window.
    fn forced(&self, event: EventId, window: &Window) -> Formula {
        let demands = self.ties.brought_by(event);
        self.some_binding(Wanted(DutyKind::Demand, &demands), &|due| {
            encloses(window, &self.rest_of(due))
        })
    }

    /// The event is blocked at every instant of a window that lies at or after the last state.
    fn covered(&self, event: EventId, window: &Window) -> Formula {
        let is_empty =
            window.to.iter().map(|to| window.opens_from(&(to.clone() + Term::Constant(1))));
        if self.rules.is_empty() {
            return Formula::any(is_empty);
        }
        let (brought, rivals) = (self.ties.brings(event), self.ties.rivals(event));
        let wanted = [Wanted(DutyKind::Prohibition, &brought), Wanted(DutyKind::Demand, &rivals)];
        let duties = self.rules.iter().flat_map(|&rule| self.spec[rule].response.duties());
        let blockers = duties.filter(|duty| wanted.iter().any(|w| w.matches(duty))).collect_vec();
        if rivals.is_empty() && !blockers.iter().any(|duty| duty.limit.opens_late()) {
            // Every prohibition has begun by now, so the longest covers all that any does.
            let by_one = self.some_binding(wanted[0], &|forbidden| encloses(forbidden, window));
            return Formula::any([by_one].into_iter().chain(is_empty));
        }
        // The first instant that is not blocked is the window's first, or follows a blocker's last.
        let blocked = |time: &Term| window.contains(time).implies(self.blocked_at(time, wanted));
        let mut lengths = vec![&Number::Constant(0)];
        for duty in blockers {
            if let Limit::Within { to, .. } = &duty.limit
                && !lengths.contains(&&to.seconds)
            {
                lengths.push(&to.seconds);
            }
        }
        let after_blockers_from = |start: &Term| {
            let past = |length: &&Number| {
                start.clone() + self.writer.number(length, start) + Term::Constant(1)
            };
            Formula::all(lengths.iter().map(|length| blocked(&past(length))))
        };
        // The last instant, and those after the latest blockers, are implied but end searches sooner.
        let never_again =
            || self.some_binding(wanted[0], &|forbidden| Formula::Constant(forbidden.to.is_none()));
        let at_the_end = window.to.as_ref().map_or_else(never_again, blocked);
        let at_ends = Formula::all([at_the_end].into_iter().chain(window.from.iter().map(blocked)));
        Formula::all([
            at_ends,
            after_blockers_from(&self.now()),
            self.writer.every_state(after_blockers_from),
        ])
    }

    fn blocked_at(&self, time: &Term, [prohibitions, demands]: [Wanted; 2]) -> Formula {
        let rival_now =
            demands.1.iter().map(|&rival| self.writer.happens(rival, time, Origin::NONE));
        let instant = Window { to: Some(time.clone()), ..Window::onwards(time, Origin::NONE) };
        Formula::any([
            self.some_binding(prohibitions, &|forbidden| forbidden.contains(time)),
            self.some_binding(demands, &|due| encloses(&instant, &self.rest_of(due))),
            Formula::any(rival_now),
        ])
    }

    /// Some firing of a rule in use has a binding duty of the wanted kind, with such a window.
    fn some_binding(&self, wanted: Wanted, such: &dyn Fn(&Window) -> Formula) -> Formula {
        let has_wanted =
            |id: &&RuleId| self.spec[**id].response.duties().into_iter().any(|d| wanted.matches(d));
        Formula::any(self.rules.iter().filter(has_wanted).map(|&id| {
            let rule = &self.spec[id];
            if rule.is_guard {
                return Formula::all([self.writer.uses(id), self.guards(&rule.trigger, such)]);
            }
            let binds = |time: &Term| self.binding(&rule.response, time, wanted, such);
            Formula::all([self.writer.uses(id), self.writer.some_firing(&rule.trigger, binds)])
        }))
    }

    /// A guard forbids its event in the last state if its condition holds there. Later states may
    /// have any measures, so only a guard with no condition reaches them.
    fn guards(&self, guard: &Trigger, such: &dyn Fn(&Window) -> Formula) -> Formula {
        let now = self.now();
        let is_sure = guard
            .condition
            .as_ref()
            .is_none_or(|it| matches!(it.kind, ConditionKind::Constant(true)));
        let window =
            Window { to: (!is_sure).then(|| now.clone()), ..Window::onwards(&now, Origin::NONE) };
        Formula::all([self.writer.trigger_condition(guard, &now), such(&window)])
    }

    fn binding(
        &self,
        response: &Response,
        start: &Term,
        wanted: Wanted,
        such: &dyn Fn(&Window) -> Formula,
    ) -> Formula {
        let inner = |part: &Response| self.binding(part, start, wanted, such);
        match response {
            Response::Duty(duty) => self.duty_binding(duty, start, wanted, such),
            Response::Defeasible { default, defeaters } => {
                self.writer.branches(Some(default), defeaters, start, Branching::Cases, &inner)
            }
            Response::Choice(ways) => Formula::any(ways.iter().enumerate().map(|(place, way)| {
                let others = ways[..place].iter().chain(&ways[place + 1..]);
                Formula::all(
                    [inner(way)].into_iter().chain(others.map(|other| self.failed(other, start))),
                )
            })),
        }
    }

    fn duty_binding(
        &self,
        duty: &Duty,
        start: &Term,
        wanted: Wanted,
        such: &dyn Fn(&Window) -> Formula,
    ) -> Formula {
        let writer = self.writer;
        let window = writer.window(&duty.limit, start);
        let unmet = || !writer.settled(duty, start, &window);
        let itself = || match wanted.matches(duty) {
            true => Formula::all([such(&window), self.lasts(duty, start)]),
            false => Formula::FALSE,
        };
        match (duty.kind, duty.fallback.as_deref()) {
            (DutyKind::Prohibition, None) => itself(),
            (DutyKind::Demand, None) => Formula::all([itself(), unmet()]),
            (DutyKind::Prohibition, Some(fallback)) => {
                writer.at_first_breach(duty, start, |at| self.binding(fallback, at, wanted, such))
            }
            (DutyKind::Demand, Some(fallback)) => {
                let no_time_left = ClashWriter { rules: &[], ..*self }
                    .covered(duty.event.id, &self.rest_of(&window));
                let past_cancelling = self.own_until(duty).map(|_| !writer.is_pending(duty, start));
                let no_time_left = Formula::all([no_time_left].into_iter().chain(past_cancelling));
                let one_way_left = writer.at_deadline(duty, start, |at| {
                    let only_itself = std::iter::once(itself())
                        .chain(std::iter::once_with(|| self.failed(fallback, at)));
                    let only_fallback =
                        Formula::all([no_time_left, self.binding(fallback, at, wanted, such)]);
                    Formula::any([only_fallback, Formula::all(only_itself)])
                });
                Formula::all([one_way_left, unmet()])
            }
        }
    }

    /// Each of these events is in the last state only if it fires a rule in use, or is brought by
    /// one that does, or is caused.
    pub fn last_state(&self, events: &[EventId]) -> Formula {
        let (writer, now) = (self.writer, self.now());
        let rules_on =
            self.rules.iter().copied().into_group_map_by(|&id| self.spec[id].trigger.event.id);
        Formula::all(events.iter().map(|&event| {
            let bringers = self.ties.brought_by(event);
            let firings =
                bringers.iter().flat_map(|bringer| rules_on.get(bringer)).flatten().map(|&id| {
                    let trigger = &self.spec[id].trigger;
                    let happens = writer.happens(trigger.event.id, &now, Origin::NONE);
                    Formula::all([
                        writer.uses(id),
                        happens,
                        writer.trigger_condition(trigger, &now),
                    ])
                });
            let reasons = Formula::any(firings.chain([writer.is_caused(event, &now, self.ties)]));
            writer.happens(event, &now, Origin::NONE).implies(reasons)
        }))
    }

    /// The last state's measures allow every event that the rules demand.
    pub fn demands_are_possible(&self) -> Formula {
        let duties = self.rules.iter().flat_map(|&rule| self.spec[rule].response.duties());
        let demanded = duties.filter(|duty| duty.kind == DutyKind::Demand);
        let conditions = demanded.flat_map(|duty| self.ties.preconditions(duty.event.id));
        Formula::all(conditions.map(|c| self.writer.condition(c, &self.now(), Role::Condition)))
    }
}

impl Writer<'_> {
    pub fn uses(&self, rule: RuleId) -> Formula {
        Formula::Present(self.vocabulary.use_of(rule), Origin::NONE)
    }

    pub fn is_caused(&self, event: EventId, time: &Term, ties: &Ties) -> Formula {
        Formula::any(
            ties.causes(event).into_iter().map(|c| self.condition(c, time, Role::Condition)),
        )
    }
}

/// One window holds both ends of another.
fn encloses(outer: &Window, inner: &Window) -> Formula {
    let ends_in_time = match (&inner.to, &outer.to) {
        (_, None) => Formula::TRUE,
        (None, Some(_)) => Formula::FALSE,
        (Some(inner), Some(outer)) => inner.clone().at_most(outer.clone(), Origin::NONE),
    };
    Formula::all(outer.from.iter().map(|from| inner.opens_from(from)).chain([ends_in_time]))
}

/// The responses that defeaters can choose, with `None` for one that asks nothing.
fn possible_branches<'r>(
    default: &'r Response,
    defeaters: &'r [Defeater],
) -> impl Iterator<Item = Option<&'r Response>> {
    let is = |defeater: &Defeater, value| matches!(defeater.condition.kind, ConditionKind::Constant(v) if v == value);
    let last_sure = defeaters.iter().rposition(|defeater| is(defeater, true));
    let possible =
        defeaters[last_sure.unwrap_or(0)..].iter().filter(move |defeater| !is(defeater, false));
    possible
        .map(|defeater| defeater.response.as_ref())
        .chain(last_sure.is_none().then_some(Some(default)))
}
