//! The rows of one second. They are handed on together, because a deadline takes in all of them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::sleec::monitor::decimal::{Decimal, Fraction};
use crate::sleec::spec::{EventId, MeasureId};
use crate::sleec::trace::Time;

/// One row, or several neighbours with the same time and key.
pub(in crate::sleec::monitor) struct Row {
    pub fraction: Fraction,
    pub line: u64,
    /// Whether a measure that it leaves out is false, 0 or its first level.
    is_whole: bool,
    key: Range<usize>,
    events: Range<usize>,
    values: Range<usize>,
}

impl Row {
    /// Whether it gives nothing but its time.
    pub fn is_blank(&self) -> bool {
        self.events.is_empty() && self.values.is_empty() && !self.is_whole
    }
}

#[derive(Default)]
pub(in crate::sleec::monitor) struct Second {
    pub time: Time,
    /// Whether the log ends here, and the run may go on.
    pub is_last: bool,
    pub rows: Vec<Row>,
    /// The parts of all rows, one after the other.
    keys: String,
    events: Vec<EventId>,
    values: Vec<(MeasureId, Decimal)>,
    /// For each measure, where in `values` it was last put.
    places: Vec<usize>,
}

impl Second {
    pub(super) fn new(measures: usize) -> Self {
        Second { places: vec![0; measures], ..Second::default() }
    }

    /// It is empty for a row that counts for all.
    pub fn key(&self, row: &Row) -> &str {
        &self.keys[row.key.clone()]
    }

    pub fn events(&self, row: &Row) -> &[EventId] {
        &self.events[row.events.clone()]
    }

    fn values(&self, row: &Row) -> &[(MeasureId, Decimal)] {
        &self.values[row.values.clone()]
    }

    /// Calls `set` with each value that these rows give, in their order.
    pub fn apply<'r>(
        &self,
        mut rows: impl Iterator<Item = &'r Row> + Clone,
        mut set: impl FnMut(MeasureId, Decimal),
    ) {
        let mut state = None;
        while let Some(row) = rows.next() {
            let mut together = rows.clone().take_while(|it| it.fraction == row.fraction);
            if state.replace(row.fraction) != Some(row.fraction)
                && (row.is_whole || together.any(|it| it.is_whole))
            {
                (0..self.places.len()).for_each(|it| set(MeasureId::new(it), Decimal::default()));
            }
            self.values(row).iter().for_each(|&(measure, value)| set(measure, value));
        }
    }

    /// The line of the first of these rows that gives a measure another value than an earlier one.
    pub fn first_overwritten<'r>(&self, mut rows: impl Iterator<Item = &'r Row>) -> Option<u64> {
        let mut given = FxHashMap::default();
        let mut differs = |&(id, value): &(_, _)| *given.entry(id).or_insert(value) != value;
        rows.find(|row| self.values(row).iter().any(&mut differs)).map(|row| row.line)
    }

    pub(super) fn restart(&mut self, time: Time) {
        self.time = time;
        self.rows.clear();
        self.keys.clear();
        self.events.clear();
        self.values.clear();
    }

    /// Starts a row, or goes on with the last if it has this time and key.
    pub(super) fn start_row(&mut self, fraction: Fraction, key: &str, line: u64) {
        if !self.rows.last().is_some_and(|row| row.fraction == fraction && self.key(row) == key) {
            let (start, events, values) = (self.keys.len(), self.events.len(), self.values.len());
            self.keys.push_str(key);
            let (key, events, values) = (start..self.keys.len(), events..events, values..values);
            self.rows.push(Row { fraction, line, is_whole: false, key, events, values });
        }
    }

    pub(super) fn make_whole(&mut self) {
        if let Some(row) = self.rows.last_mut() {
            row.is_whole = true;
        }
    }

    pub(super) fn add(&mut self, event: EventId) {
        if let Some(row) = self.rows.last_mut()
            && !self.events[row.events.clone()].contains(&event)
        {
            self.events.push(event);
            row.events.end += 1;
        }
    }

    /// Returns true if this replaces another value in the row.
    pub(super) fn set(&mut self, measure: MeasureId, value: Decimal) -> bool {
        let Some(row) = self.rows.last_mut() else { return false };
        let place = &mut self.places[measure.index()];
        if row.values.contains(place) && self.values[*place].0 == measure {
            return std::mem::replace(&mut self.values[*place].1, value) != value;
        }
        *place = self.values.len();
        self.values.push((measure, value));
        row.values.end += 1;
        false
    }
}
