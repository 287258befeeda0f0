//! One state of a log, as the rules read it.

use std::cell::Cell;

use crate::sleec::obligation::{Obligation, Reading};
use crate::sleec::spec::{Condition, EventId, MeasureId, Number, Trigger};
use crate::sleec::trace::{Reader, State, Time, Window};

/// A state that was recorded, or inserted between two that were.
pub(super) struct Instant<'i> {
    pub state: &'i State,
    /// `None` for an inserted state.
    pub line: Option<u64>,
    /// Sorted: the measures that have had no value so far.
    unset: &'i [MeasureId],
    is_last: bool,
    reader: &'i Reader,
    missing: Cell<Option<MeasureId>>,
}

impl<'i> Instant<'i> {
    pub fn new(
        state: &'i State,
        line: Option<u64>,
        unset: &'i [MeasureId],
        is_last: bool,
        reader: &'i Reader,
    ) -> Self {
        Instant { state, line, unset, is_last, reader, missing: Cell::new(None) }
    }

    /// A measure without a value that was read since the last call.
    pub fn missing(&self) -> Option<MeasureId> {
        self.missing.take()
    }

    fn need(&self, add_measures: impl FnOnce(&mut Vec<MeasureId>)) {
        if !self.unset.is_empty() {
            let mut read = Vec::new();
            add_measures(&mut read);
            let unset = read.into_iter().find(|it| self.unset.binary_search(it).is_ok());
            self.missing.set(self.missing.get().or(unset));
        }
    }

    pub fn fires(&self, trigger: &Trigger) -> bool {
        self.state.has(trigger.event.id) && trigger.condition.iter().all(|it| self.holds(it))
    }

    pub fn after(&self, seconds: &Number) -> i128 {
        self.need(|read| seconds.add_measures(read));
        self.reader.after(seconds, self.state)
    }
}

impl Reading for Instant<'_> {
    fn time(&self) -> Time {
        self.state.time
    }

    fn happens(&self, event: EventId) -> bool {
        self.state.has(event)
    }

    fn holds(&self, condition: &Condition) -> bool {
        self.need(|read| condition.add_measures(read));
        self.reader.holds(condition, self.state)
    }

    fn window(&self, duty: &Obligation) -> Window {
        self.need(|read| duty.limit.add_measures(read));
        self.reader.window(&duty.limit, self.state)
    }

    fn is_open(&self) -> bool {
        self.is_last
    }
}
