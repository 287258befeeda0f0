//! The value of a condition, a number or a window in one state of a trace.

use std::cell::Cell;

use super::State;
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, Defeater, EventRef, Limit, LookBack, Number, Past,
    Trigger,
};

/// The instants from `from` to `to`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub from: i128,
    /// `None` for a window with no end. It may lie before `from`, which leaves the window empty.
    pub to: Option<i128>,
}

impl Window {
    pub fn contains(self, time: i128) -> bool {
        self.from <= time && self.to.is_none_or(|to| time <= to)
    }
}

impl Comparison {
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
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

/// Reads states. A product of large measures can overflow; that is remembered, and whatever was
/// read is then not to be trusted.
#[derive(Default)]
pub(crate) struct Reader<'t> {
    /// The states of the trace. By default there are none, so any state is read as a first one.
    states: &'t [State],
    /// Whether states are missing from them. Reading the past then counts like an overflow.
    pub(super) is_partial: bool,
    overflowed: Cell<bool>,
}

impl<'t> Reader<'t> {
    pub fn of(states: &'t [State]) -> Self {
        Reader { states, ..Reader::default() }
    }

    pub fn overflowed(&self) -> bool {
        self.overflowed.get()
    }

    /// Notes that what is being read depends on every state.
    pub(super) fn needs_all_states(&self) {
        self.overflowed.set(self.overflowed() || self.is_partial);
    }

    fn checked(&self, value: Option<i128>) -> i128 {
        self.overflowed.set(self.overflowed() || value.is_none());
        value.unwrap_or(0)
    }

    pub fn number(&self, number: &Number, state: &State) -> i128 {
        let value = |part| self.number(part, state);
        self.checked(match number {
            Number::Constant(constant) => Some((*constant).into()),
            Number::Decimal(constant) => Some(constant.units.into()),
            Number::Abs(inner) => value(inner).checked_abs(),
            Number::Measure(measure) => Some(state.value(*measure).into()),
            Number::Sum(parts) => parts.iter().map(value).try_fold(0, i128::checked_add),
            Number::Product(parts) => parts.iter().map(value).try_fold(1, i128::checked_mul),
        })
    }

    pub fn holds(&self, condition: &Condition, state: &State) -> bool {
        match &condition.kind {
            ConditionKind::Constant(value) => *value,
            ConditionKind::Measure(measure) => state.value(*measure) != 0,
            ConditionKind::Not(inner) => !self.holds(inner, state),
            ConditionKind::All(parts) => parts.iter().all(|part| self.holds(part, state)),
            ConditionKind::Any(parts) => parts.iter().any(|part| self.holds(part, state)),
            ConditionKind::Same(left, right) => self.holds(left, state) == self.holds(right, state),
            ConditionKind::Compare(left, comparison, right) => {
                comparison.accepts(self.number(left, state).cmp(&self.number(right, state)))
            }
            ConditionKind::Past(Past::Fluent(fluent)) => {
                let has =
                    |state: &State, events: &[EventRef]| events.iter().any(|it| state.has(it.id));
                let mut newest_first = [state].into_iter().chain(self.before(state));
                let change =
                    newest_first.find(|it| has(it, &fluent.from) || has(it, &fluent.until));
                change.map_or(fluent.is_initially_true, |it| !has(it, &fluent.until))
            }
            ConditionKind::Past(Past::Happened(counted)) => self.count(counted, state) > 0,
            ConditionKind::Past(Past::Count(counted, comparison, constant)) => {
                comparison.accepts(self.count(counted, state).cmp(constant))
            }
            ConditionKind::Past(Past::Rises(inner)) => {
                self.holds(inner, state) && !self.held_before(inner, state)
            }
        }
    }

    /// Whether there is a state before this one, and a condition holds in the last of those.
    pub fn held_before(&self, condition: &Condition, state: &State) -> bool {
        self.before(state).next().is_some_and(|it| self.holds(condition, it))
    }

    /// The states before this one, the newest first.
    fn before(&self, state: &State) -> impl Iterator<Item = &'t State> + use<'t> {
        self.needs_all_states();
        self.states[..self.states.partition_point(|it| it.time < state.time)].iter().rev()
    }

    pub fn count(&self, counted: &LookBack, state: &State) -> i64 {
        let length = counted.within.as_ref().map(|it| self.number(&it.seconds, state));
        let is_recent = |it: &&State| {
            length.is_none_or(|length| i128::from(state.time) - i128::from(it.time) <= length)
        };
        self.before(state).take_while(is_recent).filter(|it| it.has(counted.event.id)).count()
            as i64
    }

    pub fn fires(&self, trigger: &Trigger, state: &State) -> bool {
        trigger.event.is_none_or(|event| state.has(event.id))
            && trigger.condition.as_ref().is_none_or(|condition| self.holds(condition, state))
    }

    /// The defeater that decides in this state.
    pub fn deciding<'d, R>(&self, all: &'d [Defeater<R>], at: &State) -> Option<&'d Defeater<R>> {
        all.iter().rev().find(|defeater| self.holds(&defeater.condition, at))
    }

    /// The instant that lies a duration after this state.
    pub fn after(&self, seconds: &Number, state: &State) -> i128 {
        self.checked(self.number(seconds, state).checked_add(state.time.into()))
    }

    /// The window of a response that starts in this state. For `every` it is the first period, from now.
    pub fn window(&self, limit: &Limit, state: &State) -> Window {
        let now = i128::from(state.time);
        match limit {
            Limit::Now => Window { from: now, to: Some(now) },
            Limit::Eventually(_) => Window { from: now, to: None },
            Limit::Every { period, .. } => {
                Window { from: now, to: Some(self.after(&period.seconds, state)) }
            }
            Limit::Within { from, to, .. } => Window {
                from: from.as_ref().map_or(now, |from| self.after(&from.seconds, state).max(now)),
                to: Some(self.after(&to.seconds, state)),
            },
        }
    }
}
