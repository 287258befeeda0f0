//! One state of a log, as the rules read it.
//!
//! Obligations count whole seconds, but a second of a log may hold several states. In each but the
//! last of them, deadlines are *held*: they are shown to the obligations as one second later, so
//! that a window stays open for the rest of its last second. A demand that the rest of the second
//! will not meet fails at once, which lets its fallback see all that the demand saw of that second.

use std::cell::Cell;

use super::decimal::{Decimal, FRACTION_PLACES, Fraction};
use crate::sleec::obligation::{Obligation, Observation, Progress, Way};
use crate::sleec::spec::{Condition, ConditionKind, EventId, Limit, MeasureId, Number, Trigger};
use crate::sleec::trace::{State, Time, Window};

/// The value of each measure, once it has had one.
pub(super) type Values = Vec<Option<Decimal>>;

/// What is known in advance of a second that has several states.
pub(super) struct Outlook {
    /// Sorted: the events of the second, each with the last time at which it happens.
    pub events: Vec<(EventId, Fraction)>,
    /// The time of the last state, and the values there.
    pub fraction: Fraction,
    pub values: Values,
}

impl Outlook {
    fn last_time_of(&self, event: EventId) -> Option<Fraction> {
        let place = self.events.binary_search_by_key(&event, |&(event, _)| event).ok()?;
        Some(self.events[place].1)
    }
}

/// Why what was read cannot be trusted.
#[derive(Default)]
pub(super) struct Faults {
    missing: Cell<Option<MeasureId>>,
    pub overflowed: Cell<bool>,
}

/// A state that was recorded, or inserted between two that were.
#[derive(Clone, Copy)]
pub(super) struct Instant<'i> {
    /// Its second and its events.
    pub state: &'i State,
    pub fraction: Fraction,
    pub values: &'i [Option<Decimal>],
    /// `None` for an inserted state.
    pub line: Option<u64>,
    /// Whether the log ends in this second, and the run may go on.
    pub is_last: bool,
    pub outlook: Option<&'i Outlook>,
    pub faults: &'i Faults,
}

impl<'i> Instant<'i> {
    pub fn inserted(state: &'i State, values: &'i [Option<Decimal>], faults: &'i Faults) -> Self {
        Instant { state, fraction: 0, values, line: None, is_last: false, outlook: None, faults }
    }

    /// A measure without a value that was read since the last call.
    pub fn missing(&self) -> Option<MeasureId> {
        self.faults.missing.take()
    }

    pub fn fires(&self, trigger: &Trigger) -> bool {
        self.state.has(trigger.todo_event().id) && trigger.condition.iter().all(|it| self.holds(it))
    }

    /// Whether the event happens in any state of this second.
    pub fn is_near(&self, event: EventId) -> bool {
        self.outlook.map_or_else(|| self.state.has(event), |it| it.last_time_of(event).is_some())
    }

    /// The first whole second that lies at least a duration after this one.
    pub fn after(&self, seconds: &Number) -> i128 {
        self.checked(self.number(seconds).ceiling().checked_add(self.state.time.into()))
    }

    /// The second in which a duration from this state ends.
    fn deadline(&self, seconds: &Number) -> i128 {
        let mut seconds = self.number(seconds);
        if seconds.places() > 0 && seconds.floor() >= 0 {
            let fraction = Decimal::new(self.fraction.into(), FRACTION_PLACES);
            seconds = self.checked(seconds.checked_add(fraction));
        }
        self.checked(seconds.floor().checked_add(self.state.time.into()))
    }

    fn checked<T: Default>(&self, value: Option<T>) -> T {
        value.unwrap_or_else(|| {
            self.faults.overflowed.set(true);
            T::default()
        })
    }

    fn value(&self, measure: MeasureId) -> Decimal {
        self.values[measure.index()].unwrap_or_else(|| {
            self.faults.missing.set(self.faults.missing.get().or(Some(measure)));
            Decimal::default()
        })
    }

    fn number(&self, number: &Number) -> Decimal {
        let value = |part| self.number(part);
        self.checked(match number {
            Number::Constant(constant) => Some((*constant).into()),
            // A log's values are exact, so both they and the constants keep their points.
            Number::Decimal(it) => Some(Decimal::new(it.units.into(), it.places)),
            Number::Abs(inner) => value(inner).checked_abs(),
            Number::Measure(measure) => Some(self.value(*measure)),
            Number::Sum(parts) => parts.iter().map(value).try_fold(0.into(), Decimal::checked_add),
            Number::Product(parts) => {
                parts.iter().map(value).try_fold(1.into(), Decimal::checked_mul)
            }
        })
    }

    /// The outlook, if a later state shares this second.
    fn rest_of_second(&self) -> Option<&'i Outlook> {
        self.outlook.filter(|outlook| self.fraction < outlook.fraction)
    }

    /// What this state makes of a firing that is open.
    pub fn follow<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        match self.rest_of_second() {
            None => self.advance(ways),
            Some(_) => self.conclude(self.advance(&moved(ways, |_| 1))),
        }
    }

    /// Makes the deadlines true again after a start or an advance in this state, and hands over
    /// from each demand that can no longer be met.
    pub fn conclude<'s>(&self, progress: Progress<'s>) -> Progress<'s> {
        let (Some(rest), Progress::Open(held)) = (self.rest_of_second(), &progress) else {
            return progress;
        };
        let ways = moved(held, |_| -1);
        let comes = |event| rest.last_time_of(event).is_some_and(|time| time > self.fraction);
        let is_lost = |way: &Way| {
            let is_due = way.duty.is_demand() && way.due == Some(self.state.time.into());
            let will_be_met = way.opens.is_none() && comes(way.duty.event.id);
            is_due && !will_be_met && !way.duty.until().is_some_and(|until| comes(until.id))
        };
        if self.is_last || !ways.iter().any(is_lost) {
            return Progress::Open(ways);
        }
        // The demand lasts to the end of the second, so its fallback reads the values there.
        let state = State::at(self.state.time);
        let hand_over = Instant { state: &state, values: &rest.values, ..*self };
        match hand_over.advance(&moved(&ways, |way| i128::from(!is_lost(way)))) {
            Progress::Open(held) => self.conclude(self.advance(&held)),
            settled => settled,
        }
    }
}

/// The same ways, with their deadlines later by so many seconds.
fn moved<'s>(ways: &[Way<'s>], seconds: impl Fn(&Way) -> i128) -> Vec<Way<'s>> {
    let due = |way: &Way| way.due.map(|due| due.saturating_add(seconds(way)));
    ways.iter().map(|way| Way { due: due(way), ..*way }).collect()
}

impl Observation for Instant<'_> {
    fn time(&self) -> Time {
        self.state.time
    }

    fn happens(&self, event: EventId) -> bool {
        self.state.has(event)
    }

    /// It reads every part, so that a measure with no value is found wherever it stands.
    fn holds(&self, condition: &Condition) -> bool {
        let true_ones = |parts: &[Condition]| parts.iter().filter(|it| self.holds(it)).count();
        match &condition.kind {
            ConditionKind::Past(_) => todo!("TODO"),
            ConditionKind::Constant(value) => *value,
            ConditionKind::Measure(measure) => self.value(*measure) != Decimal::default(),
            ConditionKind::Not(inner) => !self.holds(inner),
            ConditionKind::All(parts) => true_ones(parts) == parts.len(),
            ConditionKind::Any(parts) => true_ones(parts) > 0,
            ConditionKind::Same(left, right) => self.holds(left) == self.holds(right),
            ConditionKind::Compare(left, comparison, right) => {
                comparison.accepts(self.number(left).compare(self.number(right)))
            }
        }
    }

    fn window(&self, duty: &Obligation) -> Window {
        let now = i128::from(self.state.time);
        let (from, to) = match &duty.limit {
            Limit::Every { .. } => todo!("TODO"),
            Limit::Now => (now, now),
            Limit::Eventually(_) => return Window { from: now, to: None },
            Limit::Within { from, to, .. } => (
                from.as_ref().map_or(now, |from| self.after(&from.seconds).max(now)),
                self.deadline(&to.seconds),
            ),
        };
        if self.rest_of_second().is_none() {
            return Window { from, to: Some(to) };
        }
        // An empty window has to stay empty while its deadline is held.
        let from = if to < from { i128::MAX } else { from };
        Window { from, to: Some(self.checked(to.max(now).checked_add(1))) }
    }

    fn is_in_the_way(&self, _: &crate::sleec::spec::Obstacle, _: bool) -> bool {
        todo!("TODO")
    }

    fn is_open(&self) -> bool {
        self.is_last
    }
}
