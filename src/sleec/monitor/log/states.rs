//! Gathers the rows of one time into a state, whatever their format.

use super::text::{RowLength, trim};
use super::values::{self, Names, folded};
use super::{Clock, Complaint, Entry, LogError, Outline, Sink, clock, quote};
use crate::sleec::spec::{EventId, MeasureId, MeasureKind, Spec};
use crate::sleec::trace::State;

/// What a column, or a key of an object, holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Field {
    Time,
    Events,
    Measure(MeasureId),
    Ignored,
}

pub(super) struct States<'a, 'k> {
    spec: &'a Spec,
    events: Names<'a>,
    measures: Names<'a>,
    levels: Vec<Names<'a>>,
    ignored: Vec<String>,
    row_length: &'a RowLength,
    sink: Sink<'k>,
    state: State,
    first_line: u64,
    /// The nanoseconds that the last time lost.
    fraction: u32,
    line: u64,
    unset: Vec<MeasureId>,
    /// For each measure, the number of the state that last gave it.
    given_in: Vec<u64>,
    outline: Outline,
}

impl<'a, 'k> States<'a, 'k> {
    pub fn new(
        spec: &'a Spec,
        ignored: &[String],
        row_length: &'a RowLength,
        sink: Sink<'k>,
    ) -> Self {
        let levels = spec.measures.iter().map(|measure| match &measure.kind {
            MeasureKind::Scale(levels) => Names::new(levels.iter().map(String::as_str)),
            _ => Names::new(std::iter::empty()),
        });
        States {
            spec,
            events: Names::new(spec.events.iter().map(|it| it.item.name.as_str())),
            measures: Names::new(spec.measures.iter().map(|it| it.item.name.as_str())),
            levels: levels.collect(),
            ignored: ignored.iter().map(|name| folded(name)).collect(),
            row_length,
            sink,
            state: State::default(),
            first_line: 0,
            fraction: 0,
            line: 0,
            unset: (0..spec.measures.len()).map(MeasureId::new).collect(),
            given_in: vec![0; spec.measures.len()],
            outline: Outline::default(),
        }
    }

    /// Nothing happens after this log.
    pub fn complete(&mut self) {
        self.outline.is_complete = true;
    }

    /// Whether these could be the time and the events of a row.
    pub fn could_be_a_row(&self, time: &str, events: &str) -> bool {
        let mut names = events.split(|it: char| it.is_whitespace() || ",;|+".contains(it));
        clock::read(trim(time)).is_ok()
            && names.next().is_none_or(|it| it.is_empty() || self.events.find(it).is_some())
    }

    fn is_ignored(&self, name: &str) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(&folded(name))
    }

    /// What a column holds. `time` and `event` are reserved, but their other spellings may name
    /// measures.
    pub fn field(&self, name: &str, line: u64) -> Result<Field, LogError> {
        match name {
            _ if self.is_ignored(name) => Ok(Field::Ignored),
            "time" => Ok(Field::Time),
            "event" => Ok(Field::Events),
            _ if self.measures.exactly(name).is_some() => self.measure(name, line),
            _ => match folded(name).as_str() {
                "time" | "timestamp" | "time(s)" | "time(seconds)" => Ok(Field::Time),
                "event" | "events" => Ok(Field::Events),
                _ => self.measure(name, line),
            },
        }
    }

    pub fn measure(&self, name: &str, line: u64) -> Result<Field, LogError> {
        match self.measures.find(name) {
            _ if self.is_ignored(name) => Ok(Field::Ignored),
            Some(place) => Ok(Field::Measure(MeasureId::new(place))),
            None => Err(unknown("measure", name, &self.measures, line)),
        }
    }

    fn error(&self, (message, help): Complaint) -> LogError {
        LogError::new(self.line, message, help)
    }

    /// Starts a row, which ends the state before it if the time has moved on.
    pub fn row(&mut self, time: &str, line: u64) -> Result<(), LogError> {
        self.row_length.reset();
        self.line = line;
        if time.is_empty() {
            return Err(LogError::new(line, "this row has no time", "give every row its `time`"));
        }
        let reading = clock::read(time).map_err(|complaint| self.error(complaint))?;
        let is_first = self.outline.rows == 0;
        if is_first {
            (self.outline.start, self.outline.clock) = (reading.time, reading.clock);
        }
        let clock = self.outline.clock;
        // Spreadsheets count days from 1900, which puts these between 1982 and 2064.
        let may_be_days = clock == Clock::Seconds && (30_000..60_000).contains(&self.outline.start);
        if reading.is_rounded && may_be_days {
            let message = format!("{} could be seconds or a spreadsheet's date", quote(time));
            return Err(LogError::new(line, message, "write whole seconds, or ISO 8601 dates"));
        } else if reading.clock.kind() != clock.kind() {
            let (this, first) = (reading.clock.kind(), clock.kind());
            let message = format!("{} is {this}, but the first time is {first}", quote(time));
            return Err(LogError::new(line, message, "write all times in one way"));
        } else if !is_first && (reading.time, reading.fraction) < (self.state.time, self.fraction) {
            let is_same_second = reading.time == self.state.time;
            let before = if is_same_second {
                "a later time".into()
            } else {
                clock.show(self.state.time.into())
            };
            let message = format!("time goes backwards: {} comes after {before}", quote(time));
            let help = match clock {
                Clock::Local => "sort the rows by time; if the clocks went back, add offsets",
                _ => "sort the rows by time, the earliest first",
            };
            return Err(LogError::new(line, message, help));
        }
        if is_first || reading.time > self.state.time {
            if !is_first {
                self.hand_on(false)?;
            }
            self.state.events.clear();
            (self.state.time, self.first_line) = (reading.time, line);
            self.outline.states += 1;
        }
        (self.outline.rows, self.fraction) = (self.outline.rows + 1, reading.fraction);
        if reading.is_rounded {
            self.outline.first_rounded.get_or_insert(line);
        }
        Ok(())
    }

    /// In a trace of ours, a measure that is left out is false, 0 or its first level.
    pub fn reset_measures(&mut self) {
        self.unset.clear();
        self.state.measures.retain(|(id, _)| self.given_in[id.index()] == self.outline.states);
    }

    pub fn put(&mut self, field: Field, text: &str) -> Result<(), LogError> {
        match field {
            _ if text.is_empty() => Ok(()),
            Field::Time | Field::Ignored => Ok(()),
            Field::Events => text.split([',', ';', '|', '+', '\n']).try_for_each(|it| self.add(it)),
            Field::Measure(id) => {
                let value = values::value(text, &self.spec[id], &self.levels[id.index()])
                    .map_err(|complaint| self.error(complaint))?;
                let given_in =
                    std::mem::replace(&mut self.given_in[id.index()], self.outline.states);
                if given_in == self.outline.states && self.state.value(id) != value {
                    self.outline.first_overwritten.get_or_insert(self.line);
                }
                if let Ok(place) = self.unset.binary_search(&id) {
                    self.unset.remove(place);
                }
                self.state.set(id, value);
                Ok(())
            }
        }
    }

    /// Adds events that spaces separate, or else one whose name is written with spaces.
    fn add(&mut self, text: &str) -> Result<(), LogError> {
        let text = trim(text);
        let is_known = |name: &str| self.events.find(name).is_some() || self.is_ignored(name);
        if text.contains(char::is_whitespace) && text.split_whitespace().all(is_known) {
            if text.split_whitespace().any(|it| self.events.exactly(it).is_none()) && is_known(text)
            {
                return self.add_one(text);
            }
            return text.split_whitespace().try_for_each(|name| self.add_one(name));
        }
        self.add_one(text)
    }

    fn add_one(&mut self, name: &str) -> Result<(), LogError> {
        if !name.is_empty() && !self.is_ignored(name) {
            let place = self.events.find(name);
            let place = place.ok_or_else(|| unknown("event", name, &self.events, self.line))?;
            self.state.add(EventId::new(place));
        }
        Ok(())
    }

    fn hand_on(&mut self, is_last: bool) -> Result<(), LogError> {
        let (state, unset) = (&self.state, &self.unset);
        (self.sink)(Entry { state, line: self.first_line, unset, is_last })
    }

    pub fn finish(mut self) -> Result<Outline, LogError> {
        if self.outline.rows == 0 {
            let help = "a log needs at least one row with a time";
            return Err(LogError::new(1, "the log has no rows", help));
        }
        self.hand_on(!self.outline.is_complete)?;
        Ok(Outline { end: self.state.time, last_line: self.line, ..self.outline })
    }
}

fn unknown(kind: &str, name: &str, names: &Names, line: u64) -> LogError {
    let help = (names.suggestion(name))
        .unwrap_or_else(|| format!("define it, or pass over it with --ignore {}", quote(name)));
    LogError::new(line, format!("the rules define no {kind} {}", quote(name)), help)
}
