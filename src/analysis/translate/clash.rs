//! The formula for a situation in which one firing of a rule has every way out closed.
//!
//! `docs/clash-encoding.md` gives the equations and an example. The functions here have the names
//! that are used there: `closed`, `covered`, `forced` and, in the submodule, `binding`.
//!
//! It knows nothing of priorities, `every`, or states that an added event changes. With those, what it
//! finds need not be a conflict, and `checks::opposition` says where it can miss one.

mod binding;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::clause::Role;
use super::fold::{Fold, Ways};
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{DutyKind, EventId, Limit, Number, RelationKind, RuleId, Spec, Ties};
use binding::Blockers;

/// When a response starts.
#[derive(Clone, Copy)]
enum Start<'t> {
    /// At a state of the situation.
    Past(&'t Term),
    /// At this instant after the situation, with any measures.
    Future(&'t Term),
    /// At any instant from the first to the second, with any measures.
    Unknown(&'t Term, Option<&'t Term>),
}

pub(super) struct ClashWriter<'c> {
    pub writer: &'c Writer<'c>,
    pub spec: &'c Spec,
    pub ties: &'c Ties<'c>,
    /// The rules that may block a way, if the solution marks them as in use. With none, only what
    /// has already happened counts.
    pub rules: &'c [RuleId],
    /// Through how many firings, one after another, those rules may close the alternatives of a
    /// blocker. At 0, only what has already happened closes them.
    pub depth: usize,
    /// The rules whose alternatives an enclosing formula is closing. None is expanded again.
    pub path: &'c [RuleId],
    /// Whether several blockers together may cover one window. This is off when `depth` is above 0,
    /// because the search does not end with both.
    pub may_tile: bool,
}

impl ClashWriter<'_> {
    pub fn doomed(&self, rule: RuleId) -> Formula {
        let (root, rule) = (ClashWriter { path: &[rule], ..*self }, &self.spec[rule]);
        self.writer.some_firing(&rule.trigger, |time| match &rule.norm {
            Norm::Response(response) => root.closed(response, Start::Past(time)),
            Norm::Guard(prohibition) => root.prohibition_closed(prohibition, Start::Past(time)),
        })
    }

    fn now(&self) -> Term {
        self.writer.vocabulary.now()
    }

    /// The writer that closes a blocker's own alternatives, one level further down.
    fn deeper(&self) -> Self {
        match self.depth {
            0 => ClashWriter { rules: &[], ..*self },
            depth => ClashWriter { depth: depth - 1, ..*self },
        }
    }

    /// No continuation meets the response.
    fn closed(&self, response: &Node, start: Start) -> Formula {
        let claim = &|duty: &Obligation| match duty.polarity() {
            _ if duty.is_recurring() => Formula::FALSE,
            DutyKind::Demand => self.demand_closed(duty, start),
            DutyKind::Prohibition => self.prohibition_closed(duty, start),
        };
        let known = if let Start::Past(time) = start { Some(time) } else { None };
        Fold { writer: self.writer, start: known, ways: Ways::All, claim }.over(response)
    }

    fn demand_closed(&self, duty: &Obligation, start: Start) -> Formula {
        let writer = self.writer;
        let (time, window, is_exact) = match start {
            Start::Past(time) => (time, writer.window(&duty.limit, time), true),
            Start::Future(time) if !duty.limit.is_measured() => {
                (time, writer.window(&duty.limit, time), true)
            }
            Start::Unknown(time, Some(latest)) if !duty.limit.is_measured() => {
                let to = writer.window(&duty.limit, latest).to;
                (time, Window { to, ..Window::onwards(time, Origin::NONE) }, false)
            }
            Start::Future(time) | Start::Unknown(time, _) => {
                (time, Window::onwards(time, Origin::NONE), false)
            }
        };
        let unmet = !writer.settled(duty, time, &window);
        // An `until` event that the system can bring about is one more way out.
        let not_cancellable = self.ties.own_until(duty).map(|until| {
            let rest = self.rest_of(&Window { from: vec![time.clone()], ..window.clone() });
            let instant = Window::at(time);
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
            _ if !is_exact => self.closed(fallback, Start::Unknown(time, window.to.as_ref())),
            (_, deadline) => {
                self.closed(fallback, Start::Future(deadline.as_ref().unwrap_or(time)))
            }
        });
        Formula::all([unmet, blocked].into_iter().chain(fallback_closed))
    }

    fn prohibition_closed(&self, duty: &Obligation, start: Start) -> Formula {
        let writer = self.writer;
        let time = match start {
            Start::Past(time) => time,
            Start::Future(time) if !duty.limit.is_measured() && duty.fallback.is_none() => time,
            _ => return Formula::FALSE,
        };
        let window = writer.window(&duty.limit, time);
        let breached = writer.settled(duty, time, &window);
        let forced =
            |window| Formula::all([!writer.ends(duty, time, None), self.forced(duty, window)]);
        let Some(fallback) = duty.fallback.as_deref() else {
            let for_good = match self.ties.own_until(duty) {
                Some(_) => self.at_sure_breach(duty, time, |_| Formula::TRUE),
                None => breached,
            };
            return Formula::any([for_good, forced(&window)]);
        };
        let now = self.now();
        let only_now = Window::at(&now);
        let forced_now = Formula::all([!breached, window.contains(&now), forced(&only_now)]);
        writer.some_state(|hand_over| {
            let is_hand_over = |time: &Term| time.clone().equal(hand_over.clone(), Origin::NONE);
            let takes_over = Formula::any([
                self.at_sure_breach(duty, time, is_hand_over),
                Formula::all([forced_now, is_hand_over(&now)]),
            ]);
            Formula::all([takes_over, self.closed(fallback, Start::Past(hand_over))])
        })
    }

    /// No continuation can end the duty from now up to an instant, or with `None` ever.
    fn stays(&self, duty: &Obligation, up_to: Option<&Term>) -> Formula {
        match self.ties.own_until(duty) {
            None => Formula::TRUE,
            Some(_) if self.depth == 0 => Formula::FALSE,
            Some(until) => {
                let meanwhile = Window::onwards(&self.now(), Origin::NONE);
                self.deeper().covered(until, &Window { to: up_to.cloned(), ..meanwhile })
            }
        }
    }

    /// The prohibition has been breached, `then` holds at its first breach, and it is too late to undo
    /// that breach by adding the `until` event to the same state.
    fn at_sure_breach(
        &self,
        duty: &Obligation,
        start: &Term,
        then: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        self.writer.at_first_breach(duty, start, |at| {
            let is_past = at.clone().less(self.now(), Origin::NONE);
            Formula::all([Formula::any([is_past, self.stays(duty, Some(at))]), then(at)])
        })
    }

    /// What is left of a window.
    fn rest_of(&self, window: &Window) -> Window {
        let mut rest = Window { is_instant: false, ..window.clone() };
        rest.from.push(self.now());
        rest
    }

    /// A binding demand brings a prohibition's event about within the window.
    fn forced(&self, prohibition: &Obligation, window: &Window) -> Formula {
        let demands = self.ties.brought_by(prohibition.event.id);
        let blocks = &|_: &Obligation, due: &Window| {
            let is_within = encloses(window, &self.rest_of(due));
            Formula::all([is_within, self.stays(prohibition, due.to.as_ref())])
        };
        self.some_binding(Blockers {
            prohibitions: &[],
            demands: &demands,
            blocks,
            breach_within: None,
        })
    }

    /// The event is blocked at every instant of a window that lies at or after the last state.
    fn covered(&self, event: EventId, window: &Window) -> Formula {
        let is_empty =
            window.to.iter().map(|to| window.opens_from(&(to.clone() + Term::Constant(1))));
        if self.rules.is_empty() {
            return Formula::any(is_empty);
        }
        let (prohibitions, demands) = (&self.ties.brings(event), &self.ties.rivals(event));
        let blocks = &|duty: &Obligation, its: &Window| self.blocks(duty, its, window);
        let wanted = Blockers { prohibitions, demands, blocks, breach_within: Some(window) };
        let duties = self.rules.iter().flat_map(|&rule| self.spec[rule].norm.obligations());
        let blockers = duties.filter(|duty| wanted.matches(duty)).collect_vec();
        // If every window has opened by now, the longest prohibition covers all that any does, and a
        // rival can block no later instant.
        if self.may_tile && blockers.iter().any(|it| it.limit.opens_late()) {
            return self.tiled(window, wanted, &blockers);
        }
        let by_a_rival = window
            .to
            .iter()
            .map(|last| Formula::all([window.opens_from(last), self.some_happens(demands, last)]));
        Formula::any([self.some_binding(wanted)].into_iter().chain(by_a_rival).chain(is_empty))
    }

    fn some_happens(&self, events: &[EventId], time: &Term) -> Formula {
        Formula::any(events.iter().map(|&event| self.writer.happens(event, time, Origin::NONE)))
    }

    /// A binding duty, with the window `its`, leaves no instant of another window to an event that
    /// it forbids or excludes.
    fn blocks(&self, duty: &Obligation, its: &Window, window: &Window) -> Formula {
        match (duty.polarity(), &window.to) {
            (DutyKind::Prohibition, to) => {
                Formula::all([encloses(its, window), self.stays(duty, to.as_ref())])
            }
            (DutyKind::Demand, Some(to)) => {
                let instant = Window::at(to);
                Formula::all([window.opens_from(to), encloses(&instant, &self.rest_of(its))])
            }
            (DutyKind::Demand, None) => Formula::FALSE,
        }
    }

    /// Each instant of the window is blocked, by one of these duties or by a rival in the last state.
    fn tiled(&self, window: &Window, wanted: Blockers, blockers: &[&Obligation]) -> Formula {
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
        let never_again = || {
            let blocks = &|duty: &Obligation, its: &Window| {
                Formula::all([Formula::Constant(its.to.is_none()), self.stays(duty, None)])
            };
            self.some_binding(Blockers { demands: &[], blocks, ..wanted })
        };
        let at_the_end = window.to.as_ref().map_or_else(never_again, blocked);
        let at_ends = Formula::all([at_the_end].into_iter().chain(window.from.iter().map(blocked)));
        Formula::all([
            at_ends,
            after_blockers_from(&self.now()),
            self.writer.every_state(after_blockers_from),
        ])
    }

    fn blocked_at(&self, time: &Term, wanted: Blockers) -> Formula {
        let instant = Window::at(time);
        let blocks = &|duty: &Obligation, its: &Window| self.blocks(duty, its, &instant);
        Formula::any([
            self.some_binding(Blockers { blocks, ..wanted }),
            self.some_happens(wanted.demands, time),
        ])
    }

    /// Each of these events is in the last state only if it fires a rule in use, or is brought by
    /// one that does, or is caused.
    pub fn last_state(&self, events: &[EventId]) -> Formula {
        let (writer, now) = (self.writer, self.now());
        let rules_on = self
            .rules
            .iter()
            .flat_map(|&id| self.spec[id].trigger.causes().into_iter().map(move |it| (it, id)))
            .into_group_map();
        Formula::all(events.iter().map(|&event| {
            let bringers = self.ties.brought_by(event);
            let firings =
                bringers.iter().flat_map(|bringer| rules_on.get(bringer)).flatten().map(|&id| {
                    let trigger = &self.spec[id].trigger;
                    let happens = Formula::all(
                        trigger.event.map(|it| writer.happens(it.id, &now, Origin::NONE)),
                    );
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

    /// No relation keeps an event that the rules demand out of the last state.
    pub fn demands_are_possible(&self) -> Formula {
        let (writer, now) = (self.writer, self.now());
        let demanded = self.rules.iter().flat_map(|&rule| self.spec[rule].norm.demands());
        let events: FxHashSet<_> = demanded.flat_map(|it| self.ties.brings(it.event.id)).collect();
        let holds = |condition| writer.condition(condition, &now, Role::Condition);
        Formula::all(self.spec.relations.iter().filter_map(|relation| match &relation.kind {
            RelationKind::Includes(event, condition) if events.contains(&event.id) => {
                Some(holds(condition))
            }
            RelationKind::HoldsFor { start, condition, .. }
            | RelationKind::HoldsUntil { start, condition, .. }
                if start.event.is_some_and(|it| events.contains(&it.id)) =>
            {
                Some(writer.trigger_condition(start, &now).implies(holds(condition)))
            }
            RelationKind::HappenBefore(earlier, later) if events.contains(&later.id) => {
                let is_past = |time: &Term| time.clone().less(now.clone(), Origin::NONE);
                Some(writer.sometime(earlier.id, Origin::NONE, is_past))
            }
            _ => None,
        }))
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
