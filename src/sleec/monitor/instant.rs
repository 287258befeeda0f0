//! One state of a log, as the rules read it.

use std::cell::{Cell, RefCell};

use super::coverage::{self, Touch};
use super::decimal::{Decimal, FRACTION_PLACES, Fraction};
use super::force::{Force, Obstacles};
use super::past::{History, NO_HISTORY, Recall, Truth};
use super::summary::Ground;
use crate::sleec::obligation::{Node, Obligation, Observation, Status, Way};
use crate::sleec::spec::{
    Condition, ConditionKind, Defeater, EventId, EventRef, Limit, LookBack, MeasureId, Number,
    Obstacle, Past, Trigger,
};
use crate::sleec::trace::{State, Time, Window};

/// The value of each measure, once it has had one.
pub(crate) type Values = Vec<Option<Decimal>>;

/// What is known in advance of a second that has several states.
pub(super) struct Outlook {
    /// Sorted: the events of the second, each with the last time at which it happens.
    pub events: Vec<(EventId, Fraction)>,
    /// The time of the last state, and the values and the history there.
    pub fraction: Fraction,
    pub values: Values,
    pub history: History,
}

impl Outlook {
    fn last_time_of(&self, event: EventId) -> Option<Fraction> {
        let place = self.events.binary_search_by_key(&event, |&(event, _)| event).ok()?;
        Some(self.events[place].1)
    }
}

/// What came to light while a state was read.
#[derive(Default)]
pub(super) struct Findings {
    /// These two say why what was read cannot be trusted.
    missing: Cell<Option<MeasureId>>,
    pub overflowed: Cell<bool>,
    /// The duties with which a firing gave way.
    pub gave_way: RefCell<Vec<Ground>>,
    /// A duty that failed, and that a higher rule may or may not excuse.
    pub doubt: Cell<Option<Ground>>,
    /// What a firing has done that counts for coverage. `None` if nobody asks.
    pub touches: Option<RefCell<Vec<Touch>>>,
}

impl Findings {
    pub fn with_touches() -> Self {
        Findings { touches: Some(RefCell::default()), ..Findings::default() }
    }
}

/// What a rule needs in order to give way.
#[derive(Clone, Copy)]
pub(super) struct Priorities<'i> {
    pub obstacles: &'i Obstacles<'i>,
    pub force: &'i Force<'i>,
    /// Whether it can take the whole run to know when the rule's `if overridden` starts.
    pub turns_on_the_future: bool,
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
    /// Whether it lies after the last row of a complete log.
    pub is_after_the_end: bool,
    pub outlook: Option<&'i Outlook>,
    pub recall: &'i Recall<'i>,
    pub history: &'i History,
    pub priorities: Option<Priorities<'i>>,
    pub findings: &'i Findings,
}

impl<'i> Instant<'i> {
    /// It still has to be given its history.
    pub fn inserted(
        state: &'i State,
        values: &'i [Option<Decimal>],
        recall: &'i Recall<'i>,
        findings: &'i Findings,
    ) -> Self {
        Instant {
            state,
            fraction: 0,
            values,
            line: None,
            is_last: false,
            is_after_the_end: false,
            outlook: None,
            recall,
            history: &NO_HISTORY,
            priorities: None,
            findings,
        }
    }

    /// A measure without a value that was read since the last call.
    pub fn missing(&self) -> Option<MeasureId> {
        self.findings.missing.take()
    }

    pub fn fires(&self, trigger: &Trigger) -> bool {
        trigger.event.is_none_or(|event| self.state.has(event.id))
            && trigger.condition.iter().all(|it| self.holds(it))
    }

    /// For `c becomes true`, a measure for want of which c cannot be read yet.
    pub fn awaited_by(&self, trigger: &Trigger) -> Option<MeasureId> {
        match self.history.rise(self.recall, trigger.rising()?) {
            [_, Truth::Lacks(measure)] => Some(measure),
            [_, Truth::Known(_)] => None,
        }
    }

    pub fn truth(&self, condition: &Condition) -> Truth {
        let holds = self.holds(condition);
        self.missing().map_or(Truth::Known(holds), Truth::Lacks)
    }

    /// The truth of a condition, if its measures have values. Asking leaves no trace in the findings.
    pub fn peek(&self, condition: &Condition) -> Option<bool> {
        let findings = &Findings::default();
        let holds = Instant { findings, ..*self }.holds(condition);
        (findings.missing.get().is_none() && !findings.overflowed.get()).then_some(holds)
    }

    /// How many whole seconds a look-back reaches, unless it takes in all the past.
    pub fn length(&self, counted: &LookBack) -> Option<i128> {
        counted.within.as_ref().map(|it| self.number(&it.seconds).floor())
    }

    fn recalls(&self, past: &Past) -> bool {
        let count = |counted| {
            let since =
                self.length(counted).map(|it| i128::from(self.state.time).saturating_sub(it));
            self.history.count(self.recall, counted, since)
        };
        match past {
            Past::Fluent(fluent) => self.history.is_true(self.recall, fluent),
            Past::Happened(counted) => count(counted) > 0,
            Past::Count(counted, comparison, limit) => {
                comparison.accepts(count(counted).cmp(limit))
            }
            Past::Rises(condition) => match self.history.rise(self.recall, condition) {
                [Truth::Known(false), Truth::Known(true)] => true,
                [_, Truth::Lacks(measure)] | [Truth::Lacks(measure), Truth::Known(true)] => {
                    self.note_missing(measure);
                    false
                }
                _ => false,
            },
        }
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
            self.findings.overflowed.set(true);
            T::default()
        })
    }

    fn note_missing(&self, measure: MeasureId) {
        self.findings.missing.set(self.findings.missing.get().or(Some(measure)));
    }

    fn value(&self, measure: MeasureId) -> Decimal {
        self.values[measure.index()].unwrap_or_else(|| {
            self.note_missing(measure);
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

    pub fn ends_its_second(&self) -> bool {
        self.outlook.is_none_or(|outlook| self.fraction >= outlook.fraction)
    }

    /// Whether the event happens in a later state of this second.
    pub fn is_ahead(&self, event: EventId) -> bool {
        self.outlook.and_then(|it| it.last_time_of(event)).is_some_and(|time| time > self.fraction)
    }

    /// Whether this row or a later one of its second settles a demand with no deadline.
    pub fn will_settle(&self, duty: &Obligation) -> bool {
        let last_time = |event: EventRef| self.outlook?.last_time_of(event.id);
        duty.events().filter_map(last_time).any(|time| time >= self.fraction)
    }

    /// The state in which a demand fails that is lost here. `empty` is one with no events. The demand
    /// lasts to the end of the second, so conditions are read there.
    pub fn hand_over(&self, empty: &'i State) -> Self {
        let at_the_end =
            |it: &'i Outlook| Instant { values: &it.values, history: &it.history, ..*self };
        Instant { state: empty, ..self.outlook.map_or(*self, at_the_end) }
    }

    /// Why a duty that fails here is excused, if it is.
    fn excuse(&self, duty: &Obligation) -> Option<Ground> {
        let Priorities { obstacles, force, turns_on_the_future } = self.priorities?;
        let has_no_deadline = duty.is_demand() && duty.is_endless();
        let is_too_early =
            || turns_on_the_future && duty.if_overridden.is_some() || self.will_settle(duty);
        if has_no_deadline && is_too_early() {
            return None;
        }
        // A forbidden occurrence has to meet a demand for that event itself. An event that brings it
        // may come at any time in the second.
        let excuses = |it: &&Obstacle| match !duty.is_demand() && it.event == duty.event.id {
            true => force.is_met_in(obstacles, it, self),
            false => self.is_in_the_way(it, has_no_deadline),
        };
        let blocker = duty.obstacles.iter().find(excuses).map(|it| it.rule);
        if let (None, false, Some(rule)) = (blocker, has_no_deadline, force.doubt(obstacles, duty))
        {
            self.findings.doubt.set(Some(Ground::in_doubt(duty, rule)));
        }
        blocker.map(|rule| Ground::new(duty, rule))
    }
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
            ConditionKind::Past(past) => self.recalls(past),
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
            Limit::Every { .. } if self.is_after_the_end => return Window { from: now, to: None },
            Limit::Every { period, .. } => (now, self.after(&period.seconds).max(now)),
            Limit::Now => (now, now),
            Limit::Eventually(_) => return Window { from: now, to: None },
            Limit::Within { from, to, .. } => (
                from.as_ref().map_or(now, |from| self.after(&from.seconds).max(now)),
                self.deadline(&to.seconds),
            ),
        };
        if self.ends_its_second() {
            return Window { from, to: Some(to) };
        }
        // An empty window has to stay empty while its deadline is held.
        let from = if to < from { i128::MAX } else { from };
        Window { from, to: Some(self.checked(to.max(now).checked_add(1))) }
    }

    fn is_in_the_way(&self, obstacle: &Obstacle, for_good: bool) -> bool {
        self.priorities
            .is_some_and(|it| it.force.is_in_the_way(it.obstacles, obstacle, for_good, self))
    }

    fn is_blocked(&self, duty: &Obligation) -> bool {
        self.excuse(duty).is_some()
    }

    fn gave_way(&self, duty: &Obligation) {
        self.findings.gave_way.borrow_mut().extend(self.excuse(duty));
        if let Some(touches) = &self.findings.touches {
            let higher = duty.obstacles.iter().filter(|it| self.is_in_the_way(it, false));
            touches.borrow_mut().extend(higher.map(|it| Touch::GaveWay(it.rule)));
        }
    }

    fn has_read(&self, way: &Way, status: Status) {
        if let Some(touches) = &self.findings.touches {
            // A deadline that is held has been moved by a second.
            let due = way.due.map(|due| due - i128::from(!self.ends_its_second()));
            coverage::touch_way(
                &Way { due, ..*way },
                status,
                self.state,
                &mut touches.borrow_mut(),
            );
        }
    }

    fn consults(&self, defeaters: &[Defeater<Node>]) {
        if let Some(touches) = &self.findings.touches {
            coverage::touch_defeaters(defeaters, &|it| self.peek(it), &mut touches.borrow_mut());
        }
    }

    fn is_open(&self) -> bool {
        self.is_last
    }
}
