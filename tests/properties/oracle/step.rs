//! What one second does to a rule and to the relations.
//!
//! `eval` reads a whole trace at once. This reads it second by second, and remembers only what can
//! still matter, so that a specification with short durations has few states.

use super::ast::*;
use super::eval::FOREVER;
use super::parts::Parts;
use super::trace::{Events, State};

#[derive(Clone, Copy, Debug)]
pub struct Second {
    /// A trace may skip a second, and then it has no state there. The state's time is 0.
    pub state: Option<State>,
    /// The events of the state that count where an `until` waits for them.
    pub ends: Events,
    /// Whether this is the last state of a situation, in which pending demands count as met.
    pub is_open: bool,
}

impl Second {
    pub const SKIPPED: Second = Second { state: None, ends: Events::NONE, is_open: false };

    pub fn of(state: State) -> Second {
        Second { state: Some(State { time: 0, ..state }), ends: state.events, is_open: false }
    }

    pub fn events(&self) -> Events {
        self.state.map_or(Events::NONE, |state| state.events)
    }
}

/// A demand or a prohibition, with its window counted from the coming second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duty {
    /// Its position in [`Stepper::simples`].
    simple: usize,
    from: i64,
    to: i64,
}

/// The duties of a firing that is not met yet. Any one of them would meet it.
pub type Firing = Vec<Duty>;

/// Follows one rule.
pub struct Stepper<'a> {
    spec: &'a Spec,
    rule: &'a Rule,
    simples: Vec<&'a Simple>,
}

impl<'a> Stepper<'a> {
    pub fn new(spec: &'a Spec, rule: usize) -> Self {
        let simples = Parts::of(spec, [Item::Rule(rule)]).simples;
        Stepper { spec, rule: &spec.rules[rule], simples }
    }

    /// The firings that are left after `second`, or `None` if one can no longer be met.
    pub fn step(&self, firings: &[Firing], second: &Second) -> Option<Vec<Firing>> {
        let mut after = Vec::new();
        for firing in firings {
            let mut left = Firing::new();
            if !firing.iter().any(|&duty| self.advance(duty, second, &mut left)) {
                after.push(left);
            }
        }
        if second.state.is_some_and(|state| self.spec.fires(&self.rule.trigger, &state)) {
            let mut left = Firing::new();
            if !self.start(self.rule.response.as_ref()?, second, &mut left) {
                after.push(left);
            }
        }
        after.iter_mut().for_each(|firing| firing.sort_unstable());
        after.iter().all(|firing| !firing.is_empty()).then_some(after)
    }

    /// Whether a response that starts in `second` is met at once. If not, its duties join `left`.
    fn start(&self, response: &Response, second: &Second, left: &mut Firing) -> bool {
        // A fallback is met only through a state at its hand-over.
        let Some(state) = &second.state else { return false };
        let Some(simple) = self.spec.decisive(response, state) else { return true };
        let window = self.spec.window(simple, state);
        let index = self.simples.iter().position(|&it| std::ptr::eq(it, simple));
        let duty =
            Duty { simple: index.expect("a part of the rule"), from: window.from, to: window.to };
        // A demand with no deadline that fails does so at its start, so its fallback starts now.
        let fallback = simple.otherwise.iter().filter(|_| self.is_endless_demand(duty));
        self.advance(duty, second, left)
            || fallback.chain(&simple.alternative).any(|other| self.start(other, second, left))
    }

    /// Whether `second` meets the duty. If not, what remains of it joins `left`.
    fn advance(&self, duty: Duty, second: &Second, left: &mut Firing) -> bool {
        let simple = self.simples[duty.simple];
        if simple.until.is_some_and(|until| second.ends.has(until)) {
            return true;
        }
        let occurs = duty.from <= 0 && 0 <= duty.to && second.events().has(simple.event);
        let is_last = duty.to <= 0;
        let (is_met, fails) = match simple.forbidden {
            true => (!occurs && (is_last || second.is_open), occurs),
            false => (occurs || second.is_open, is_last),
        };
        if is_met {
            return true;
        }
        if fails {
            return simple.otherwise.as_ref().is_some_and(|it| self.start(it, second, left));
        }
        let to = if duty.to == FOREVER { FOREVER } else { duty.to - 1 };
        left.push(Duty { from: (duty.from - 1).max(0), to, ..duty });
        false
    }

    fn is_endless_demand(&self, duty: Duty) -> bool {
        duty.to == FOREVER && !self.simples[duty.simple].forbidden
    }

    /// Whether only demands with no deadline are left. Such a firing stays as it is until it is met.
    pub fn is_waiting(&self, firing: &Firing) -> bool {
        firing.iter().all(|&duty| self.is_endless_demand(duty))
    }

    /// Whether the trace may end here: a prohibition that nothing follows is met.
    pub fn may_end(&self, firings: &[Firing]) -> bool {
        firings.iter().all(|firing| firing.iter().any(|duty| self.simples[duty.simple].forbidden))
    }

    /// The firings in order, without those that are met whenever another is.
    pub fn reduced(&self, mut firings: Vec<Firing>) -> Vec<Firing> {
        firings.sort_unstable();
        let implies =
            |a: &Firing, b: &Firing| a.iter().all(|&a| b.iter().any(|&b| self.implies(a, b)));
        let mut kept: Vec<Firing> = Vec::new();
        for firing in firings {
            if !kept.iter().any(|other| implies(other, &firing)) {
                kept.retain(|other| !implies(&firing, other));
                kept.push(firing);
            }
        }
        kept
    }

    fn implies(&self, a: Duty, b: Duty) -> bool {
        let simple = self.simples[a.simple];
        a.simple == b.simple
            && match (simple.forbidden, simple.otherwise.is_some()) {
                (false, false) => a.from >= b.from && a.to <= b.to,
                (true, false) => a.from <= b.from && a.to >= b.to,
                // With a fallback, the two must also fail at the same instant.
                (false, true) => a.from >= b.from && a.to == b.to,
                (true, true) => a.from == b.from && a.to >= b.to,
            }
    }
}

/// A number for each relation: 1 if the earlier event has happened or an `until` span is open, and
/// the seconds that are left of a `for` span.
pub type History = Vec<i64>;

/// The history after `second`, or `None` if that contradicts a relation.
pub fn step_relations(spec: &Spec, history: &[i64], second: &Second) -> Option<History> {
    let step = |(relation, &before): (&Relation, &i64)| {
        let Some(state) = &second.state else {
            let is_timed = matches!(relation, Relation::For(..));
            return Some(if is_timed { (before - 1).max(0) } else { before });
        };
        let (holds, after) = match relation {
            Relation::HappenBefore(a, b) => {
                (before == 1 || !state.events.has(*b), before.max(state.events.has(*a).into()))
            }
            Relation::Until(start, p, end) => {
                let is_ended = end.as_ref().is_some_and(|end| spec.fires(end, state));
                let is_open = (before == 1 || spec.fires(start, state)) && !is_ended;
                (!is_open || spec.holds(p, state), is_open.into())
            }
            Relation::For(start, p, duration) => {
                let new = if spec.fires(start, state) { spec.seconds(duration, state) } else { 0 };
                let left = before.max(new);
                (left == 0 || spec.holds(p, state), (left - 1).max(0))
            }
            _ => (spec.relation_holds_at(relation, &[*state], 0), 0),
        };
        holds.then_some(after)
    };
    spec.relations.iter().zip(history).map(step).collect()
}
