//! Traces, and replaying a specification on them directly, with no logic and no solver.

mod priority;
mod relations;
mod repeating;
mod replay;
mod values;

pub(crate) use priority::Excuse;
pub(crate) use repeating::{LONGEST_ROUND, Repeating, Skip};
pub(crate) use replay::{Ending, Outcome, Replay, Replayer};
pub(crate) use values::{Reader, Window};

use crate::sleec::spec::{EventId, MeasureId, Ties};

/// Whole seconds.
pub(crate) type Time = i64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub time: Time,
    /// Sorted, each once.
    pub events: Vec<EventId>,
    /// Sorted. A measure that is left out is 0: false, zero or its first level.
    pub measures: Vec<(MeasureId, i64)>,
}

impl State {
    pub fn at(time: Time) -> Self {
        State { time, ..State::default() }
    }

    pub fn has(&self, event: EventId) -> bool {
        self.events.binary_search(&event).is_ok()
    }

    pub fn add(&mut self, event: EventId) {
        if let Err(place) = self.events.binary_search(&event) {
            self.events.insert(place, event);
        }
    }

    pub fn value(&self, measure: MeasureId) -> i64 {
        self.place_of(measure).map_or(0, |place| self.measures[place].1)
    }

    pub fn set(&mut self, measure: MeasureId, value: i64) {
        match (self.place_of(measure), value) {
            (Ok(place), 0) => drop(self.measures.remove(place)),
            (Ok(place), _) => self.measures[place].1 = value,
            (Err(_), 0) => {}
            (Err(place), _) => self.measures.insert(place, (measure, value)),
        }
    }

    fn place_of(&self, measure: MeasureId) -> Result<usize, usize> {
        self.measures.binary_search_by_key(&measure, |&(id, _)| id)
    }
}

/// States at strictly increasing times, from 0 or later.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    pub states: Vec<State>,
}

impl Trace {
    pub fn state_at(&self, time: i128) -> Option<&State> {
        let place = self.states.binary_search_by_key(&time, |state| state.time.into());
        place.ok().map(|place| &self.states[place])
    }

    pub fn end(&self) -> Time {
        self.states.last().map_or(0, |state| state.time)
    }

    /// How many states and occurrences of events it has.
    pub fn volume(&self) -> usize {
        self.states.iter().map(|state| 1 + state.events.len()).sum()
    }

    pub fn is_well_ordered(&self) -> bool {
        self.states.first().is_none_or(|state| state.time >= 0)
            && self.states.is_sorted_by(|earlier, later| earlier.time < later.time)
    }

    /// Whether this keeps all of a situation, and adds only events to its last state and states
    /// after it.
    pub fn continues(&self, situation: &Trace) -> bool {
        let keeps = |(old, new): (&State, &State)| {
            let events_kept = if old.time == situation.end() {
                old.events.iter().all(|&event| new.has(event))
            } else {
                old.events == new.events
            };
            old.time == new.time && events_kept && old.measures == new.measures
        };
        self.states.len() >= situation.states.len()
            && situation.states.iter().zip(&self.states).all(keeps)
    }
}

/// Reads a trace as a continuation of a situation, in which a new `until` event counts only if some
/// rule demands it.
#[derive(Clone, Copy)]
pub(crate) struct Unaided<'u> {
    pub situation: &'u Trace,
    pub ties: &'u Ties<'u>,
}

impl Unaided<'_> {
    /// The time after which this `until` event ends nothing, if there is one.
    pub fn last_that_counts(self, event: EventId) -> Option<Time> {
        let last = self.situation.states.iter().rfind(|state| state.has(event));
        (!self.ties.can_count_on(event)).then(|| last.map_or(-1, |state| state.time))
    }
}
