//! What can be read in one state: numbers, conditions, triggers and windows.

use std::cmp::Ordering;

use super::ast::*;
use super::eval::{FOREVER, Window};
use super::trace::{MILLION, State};

/// A state, and what is known of those before it.
pub trait Moment {
    fn state(&self) -> &State;

    fn is_on(&self, spec: &Spec, fluent: usize) -> bool;

    fn count(&self, spec: &Spec, look_back: &LookBack) -> i64;

    /// Whether there is a state before this one, and the condition held in the last such.
    fn held_before(&self, spec: &Spec, condition: &Condition) -> bool;
}

/// The last state of a trace.
impl Moment for [State] {
    fn state(&self) -> &State {
        &self[self.len() - 1]
    }

    fn is_on(&self, spec: &Spec, fluent: usize) -> bool {
        let Fluent { from, until, initially } = &spec.fluents[fluent];
        let has = |state: &State, events: &[Event]| events.iter().any(|&it| state.events.has(it));
        let lasts = |start: usize| !self[start..].iter().any(|state| has(state, until));
        (*initially && lasts(0)) || (0..self.len()).any(|it| has(&self[it], from) && lasts(it))
    }

    fn count(&self, spec: &Spec, LookBack { event, length }: &LookBack) -> i64 {
        let now = self.state();
        let from = length.as_ref().map_or(0, |it| now.time - spec.seconds(it, now));
        let window = Window { from, to: now.time - 1 };
        self.iter().filter(|it| window.contains(it.time) && it.events.has(*event)).count() as i64
    }

    fn held_before(&self, spec: &Spec, condition: &Condition) -> bool {
        self.len() > 1 && spec.holds(condition, &self[..self.len() - 1])
    }
}

/// A state by itself, for conditions that do not read the past.
impl Moment for State {
    fn state(&self) -> &State {
        self
    }

    fn is_on(&self, _: &Spec, fluent: usize) -> bool {
        panic!("s{fluent} reads the past")
    }

    fn count(&self, _: &Spec, look_back: &LookBack) -> i64 {
        panic!("{look_back:?} reads the past")
    }

    fn held_before(&self, _: &Spec, condition: &Condition) -> bool {
        panic!("{condition:?} becoming true reads the past")
    }
}

/// An exact number: a numerator and a positive denominator.
#[derive(Clone, Copy)]
struct Ratio(i128, i128);

impl Ratio {
    fn whole(number: i64) -> Ratio {
        Ratio(number.into(), 1)
    }

    fn millionths(number: i64) -> Ratio {
        Ratio(number.into(), MILLION.into())
    }

    fn plus(self, other: Ratio) -> Ratio {
        Ratio(self.0 * other.1 + other.0 * self.1, self.1 * other.1)
    }

    fn times(self, other: Ratio) -> Ratio {
        Ratio(self.0 * other.0, self.1 * other.1)
    }

    fn negated(self) -> Ratio {
        Ratio(-self.0, self.1)
    }

    fn compare(self, other: Ratio) -> Ordering {
        (self.0 * other.1).cmp(&(other.0 * self.1))
    }
}

impl Comparison {
    fn holds(self, order: Ordering) -> bool {
        match self {
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            Comparison::AtLeast => order.is_ge(),
            Comparison::Greater => order.is_gt(),
        }
    }
}

impl Spec {
    fn value(&self, number: &Number, state: &State) -> Ratio {
        let value = |number| self.value(number, state);
        match number {
            Number::Literal(n) => Ratio::whole(*n),
            Number::Decimal(n) => Ratio::millionths(*n),
            Number::Constant(c) => Ratio::whole(self.constants[*c]),
            Number::Measure(m) if self.measures[*m] == Sort::Decimal => {
                Ratio::millionths(state.measures[*m])
            }
            Number::Measure(m) => Ratio::whole(state.measures[*m]),
            Number::Negate(a) => value(a).negated(),
            Number::Abs(a) => {
                let Ratio(above, below) = value(a);
                Ratio(above.abs(), below)
            }
            Number::Add(a, b) => value(a).plus(value(b)),
            Number::Subtract(a, b) => value(a).plus(value(b).negated()),
            Number::Multiply(a, b) => value(a).times(value(b)),
        }
    }

    /// The value of a number that has no decimal in it.
    pub fn whole(&self, number: &Number, state: &State) -> i64 {
        let Ratio(whole, 1) = self.value(number, state) else { panic!("{number:?} is not whole") };
        whole.try_into().expect("a small number")
    }

    pub fn holds<M: Moment + ?Sized>(&self, condition: &Condition, now: &M) -> bool {
        let (holds, state) = (|condition| self.holds(condition, now), now.state());
        let whole = |number| self.whole(number, state);
        match condition {
            Condition::Truth(truth) => *truth,
            Condition::Flag(m) => state.measures[*m] == 1,
            Condition::Compare(a, op, b) => {
                op.holds(self.value(a, state).compare(self.value(b, state)))
            }
            Condition::MeasureToLevel(m, op, level) => op.holds(state.measures[*m].cmp(level)),
            Condition::LevelToMeasure(level, op, m) => op.holds(level.cmp(&state.measures[*m])),
            Condition::Fluent(fluent) => now.is_on(self, *fluent),
            Condition::Happened(it) => now.count(self, it) > 0,
            Condition::CountToNumber(it, op, n) => op.holds(now.count(self, it).cmp(&whole(n))),
            Condition::NumberToCount(n, op, it) => op.holds(whole(n).cmp(&now.count(self, it))),
            Condition::Not(a) => !holds(a),
            Condition::And(a, b) => holds(a) && holds(b),
            Condition::Or(a, b) => holds(a) || holds(b),
            Condition::Same(a, b) => holds(a) == holds(b),
            Condition::Differ(a, b) => holds(a) != holds(b),
        }
    }

    pub fn fires<M: Moment + ?Sized>(&self, trigger: &Trigger, now: &M) -> bool {
        let condition = trigger.condition.as_ref();
        let is_due = match trigger.event {
            Some(event) => now.state().events.has(event),
            None => !condition.is_some_and(|it| now.held_before(self, it)),
        };
        is_due && condition.is_none_or(|it| self.holds(it, now))
    }

    /// False only if the condition fails in `state` after every past.
    pub fn may_hold(&self, condition: &Condition, state: &State) -> bool {
        condition.reads_the_past() || self.holds(condition, state)
    }

    /// False only if `state` does not fire the trigger after any past.
    pub fn may_fire(&self, trigger: &Trigger, state: &State) -> bool {
        trigger.event.is_none_or(|it| state.events.has(it))
            && trigger.condition.as_ref().is_none_or(|it| self.may_hold(it, state))
    }

    /// False only if an invariant rules out the measures of `state` after every past.
    pub fn may_have(&self, state: &State) -> bool {
        !self
            .all_relations()
            .any(|it| matches!(it, Relation::Invariant(p) if !self.may_hold(p, state)))
    }

    /// Whether a relation that speaks of each state by itself holds in this one.
    pub fn allows<M: Moment + ?Sized>(&self, relation: &Relation, now: &M) -> bool {
        let has = |event: &Event| now.state().events.has(*event);
        let holds = |condition| self.holds(condition, now);
        match relation {
            Relation::Witness(a, b) => !has(a) || has(b),
            Relation::Equal(a, b) => has(a) == has(b),
            Relation::Exclusive(a, b) => !(has(a) && has(b)),
            Relation::Imply(p, q) => !holds(p) || holds(q),
            Relation::Iff(p, q) => holds(p) == holds(q),
            Relation::Invariant(p) => holds(p),
            Relation::NeverBoth(p, q) => !(holds(p) && holds(q)),
            Relation::Opposite(p, q) => holds(p) != holds(q),
            Relation::Includes(event, p) => !has(event) || holds(p),
            Relation::Forbid(event, p) => !has(event) || !holds(p),
            Relation::Causation(event, p) => !holds(p) || has(event),
            Relation::HappenBefore(..) | Relation::Until(..) | Relation::For(..) => {
                panic!("{relation:?} speaks of several states")
            }
        }
    }

    pub fn seconds(&self, duration: &Duration, state: &State) -> i64 {
        const DAY: i64 = 24 * 60 * 60;
        let unit = match duration.unit {
            Unit::Seconds => 1,
            Unit::Minutes => 60,
            Unit::Hours => 60 * 60,
            Unit::Days => DAY,
            Unit::Months => 30 * DAY,
            Unit::Years => 365 * DAY,
        };
        self.whole(&duration.amount, state) * unit
    }

    /// The window of a duty. For `every`, it is the first period.
    pub fn window(&self, simple: &Simple, start: &State) -> Window {
        let after = |duration| start.time + self.seconds(duration, start);
        let (from, to) = match &simple.limit {
            Limit::Now if simple.until.is_some() => (start.time, FOREVER),
            Limit::Now | Limit::Immediately => (start.time, start.time),
            Limit::Within(upper) => (start.time, after(upper)),
            Limit::Between(lower, upper) => (after(lower).max(start.time), after(upper)),
            Limit::Eventually => (start.time, FOREVER),
            Limit::Every(period) => (start.time + 1, after(period).max(start.time)),
        };
        Window { from, to }
    }

    /// What the defeaters leave to be done from `start`, if anything.
    pub fn decisive<'a, M: Moment + ?Sized>(
        &self,
        response: &'a Response,
        start: &M,
    ) -> Option<&'a Simple> {
        match response.defeaters.iter().rfind(|defeater| self.holds(&defeater.condition, start)) {
            Some(defeater) => self.decisive(defeater.response.as_ref()?, start),
            None => Some(&response.base),
        }
    }
}
