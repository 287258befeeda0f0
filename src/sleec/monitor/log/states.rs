//! Gathers the rows of each second, whatever their format.

use super::columns::{self, Columns, Field};
use super::text::{RowLength, trim};
use super::times::Times;
use super::values::{self, Names, Notation};
use super::{Clock, Complaint, LogError, Outline, Second, Settings, Sink, TimeUnit, clock, quote};
use crate::sleec::monitor::decimal::{Decimal, Fraction};
use crate::sleec::spec::Spec;

/// The cells that say when a row happened, and for whom. `None` stands for no such column.
#[derive(Default)]
pub(super) struct Heading<'c> {
    pub date: Option<&'c str>,
    pub time: Option<&'c str>,
    /// The unit that the name of the time's column gives.
    pub unit: Option<TimeUnit>,
    pub key: Option<&'c str>,
}

pub(super) struct States<'a, 'k> {
    spec: &'a Spec,
    pub columns: Columns<'a>,
    events: Names<'a>,
    /// For each measure, its levels and how its numbers are written.
    measures: Vec<(Names<'a>, Notation)>,
    /// For each measure, the state that last gave it, if that value was not false, 0 or the first.
    raised_in: Vec<Option<u64>>,
    times: Times,
    row_length: &'a RowLength,
    sink: Sink<'k>,
    second: Second,
    /// Those of the last row.
    fraction: Fraction,
    line: u64,
    has_key_column: bool,
    /// Whether the rows come from a `trace` or `situation`.
    pub is_ours: bool,
    outline: Outline,
}

impl<'a, 'k> States<'a, 'k> {
    pub fn new(
        spec: &'a Spec,
        settings: &Settings,
        row_length: &'a RowLength,
        sink: Sink<'k>,
    ) -> Self {
        let levels = spec.measures.iter().map(Names::of_levels);
        let (is_complete, per) = (settings.is_complete, settings.per.clone());
        States {
            spec,
            columns: Columns::new(spec, settings),
            events: Names::new(spec.events.iter().map(|it| it.item.name.as_str())),
            measures: levels.map(|levels| (levels, Notation::default())).collect(),
            raised_in: vec![None; spec.measures.len()],
            times: Times::new(settings.time_unit),
            row_length,
            sink,
            second: Second::new(spec.measures.len()),
            fraction: 0,
            line: 0,
            has_key_column: false,
            is_ours: false,
            outline: Outline { is_complete, per, ..Outline::default() },
        }
    }

    /// Nothing happens after this log.
    pub fn complete(&mut self) {
        self.outline.is_complete = true;
    }

    /// Semicolons separate cells where a comma starts the decimals, and a point groups thousands.
    pub fn doubt_points(&mut self) {
        let notations = self.measures.iter_mut().map(|(_, notation)| notation);
        notations.chain([&mut self.times.notation]).for_each(|it| it.may_group_by_point = true);
    }

    /// Whether these could be the time and the events of a row.
    pub fn could_be_a_row(&self, time: &str, events: &str) -> bool {
        let mut names = events.split(|it: char| it.is_whitespace() || ",;|+".contains(it));
        let time = trim(time);
        (Times::new(Some(TimeUnit::Seconds)).read(time, 0, false).is_ok()
            || clock::join("2025-03-01", time).is_ok())
            && names.next().is_none_or(|it| it.is_empty() || self.events.find(it).is_some())
    }

    fn error(&self, (message, help): Complaint) -> LogError {
        LogError::new(self.line, message, help)
    }

    /// Starts a row, which ends the second before it if the time has moved on.
    pub fn row(&mut self, heading: &Heading, line: u64) -> Result<(), LogError> {
        self.row_length.reset();
        self.line = line;
        self.has_key_column |= heading.key.is_some();
        let reading = self.time(heading).map_err(|complaint| self.error(complaint))?;
        let is_first = self.outline.rows == 0;
        if is_first {
            (self.outline.start, self.outline.clock) = (reading.time, reading.clock);
        }
        let (clock, last) = (self.outline.clock, (self.second.time, self.fraction));
        let written =
            || quote(&Vec::from_iter(heading.date.into_iter().chain(heading.time)).join(" "));
        if reading.clock.kind() != clock.kind() {
            let (this, first) = (reading.clock.kind(), clock.kind());
            let message = format!("{} is {this}, but the first time is {first}", written());
            return Err(LogError::new(line, message, "write all times in one way"));
        } else if !is_first && (reading.time, reading.fraction) < last {
            let before = match reading.time == last.0 {
                true => "a later time".into(),
                false => clock.show(last.0.into()),
            };
            let message = format!("time goes backwards: {} comes after {before}", written());
            let help = match clock {
                Clock::Local => "sort the rows by time; if the clocks went back, add offsets",
                _ => "sort the rows by time, the earliest first",
            };
            return Err(LogError::new(line, message, help));
        }
        if is_first || reading.time > last.0 {
            if !is_first {
                (self.sink)(&self.second)?;
            }
            self.second.restart(reading.time);
        }
        self.second.start_row(reading.fraction, heading.key.unwrap_or_default(), line);
        self.outline.states += u64::from(is_first || (reading.time, reading.fraction) > last);
        (self.outline.rows, self.fraction) = (self.outline.rows + 1, reading.fraction);
        if reading.fraction > 0 {
            self.outline.first_fraction.get_or_insert(line);
        }
        Ok(())
    }

    fn time(&mut self, heading: &Heading) -> Result<clock::Reading, Complaint> {
        let lacks =
            |what| (format!("this row has no {what}"), format!("give every row its `{what}`"));
        match (heading.date, heading.time) {
            (_, Some("")) | (None, None) => Err(lacks("time")),
            (Some(""), _) => Err(lacks("date")),
            (Some(date), Some(time)) => clock::join(date, time),
            (Some(date), None) => clock::day(date),
            (None, Some(time)) => {
                self.times.unit = self.times.unit.or(heading.unit);
                self.times.read(time, self.line, self.is_ours)
            }
        }
    }

    /// In a trace of ours, a measure that is left out is false, 0 or its first level.
    pub fn reset_measures(&mut self) {
        self.second.make_whole();
        // An array from another source may well mean that such a measure keeps its value.
        if !self.is_ours
            && self.outline.first_reset.is_none()
            && self.raised_in.iter().flatten().any(|&state| state < self.outline.states)
        {
            self.outline.first_reset = Some(self.line);
        }
    }

    pub fn put(&mut self, field: Field, text: &str) -> Result<(), LogError> {
        match field {
            _ if text.is_empty() => Ok(()),
            Field::Time(_) | Field::Date | Field::Key(None) | Field::Ignored => Ok(()),
            Field::State(place) => {
                self.outline.given_states.insert(place);
                Ok(())
            }
            Field::Events => text.split([',', ';', '|', '+', '\n']).try_for_each(|it| self.add(it)),
            Field::Measure(id) | Field::Key(Some(id)) => {
                let (levels, notation) = &mut self.measures[id.index()];
                let number = || notation.number(text, self.line);
                let value = values::value(text, &self.spec[id], levels, number)
                    .map_err(|complaint| self.error(complaint))?;
                let is_raised = value != Decimal::default();
                self.raised_in[id.index()] = is_raised.then_some(self.outline.states);
                if self.second.set(id, value) {
                    self.outline.first_overwritten.get_or_insert(self.line);
                }
                Ok(())
            }
        }
    }

    /// Adds events that spaces separate, or else one whose name is written with spaces.
    fn add(&mut self, text: &str) -> Result<(), LogError> {
        let text = trim(text);
        let is_known = |name| self.events.find(name).is_some() || self.columns.is_ignored(name);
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
        if !name.is_empty() && !self.columns.is_ignored(name) {
            let event = columns::event(name, &self.events).map_err(|it| self.error(it))?;
            self.second.add(event);
        }
        Ok(())
    }

    /// An error if `--per` names a column that the log lacks.
    pub fn check_key_column(&self, is_there: bool, line: u64) -> Result<(), LogError> {
        let Some(name) = self.outline.per.as_ref().filter(|_| !is_there) else { return Ok(()) };
        let help = "give --per a column, other than the time and the events, that the log has";
        Err(LogError::new(line, format!("the log has no column {} of keys", quote(name)), help))
    }

    pub fn finish(mut self) -> Result<Outline, LogError> {
        if self.outline.rows == 0 {
            let help = "a log needs at least one row with a time";
            return Err(LogError::new(1, "the log has no rows", help));
        }
        self.check_key_column(self.has_key_column, 1)?;
        let notations = self.measures.iter().map(|it| &it.1).chain([&self.times.notation]);
        let first_point = notations.filter_map(Notation::first_in_doubt).min();
        let time_note = self.times.finish(self.second.time)?;
        self.second.is_last = !self.outline.is_complete;
        (self.sink)(&self.second)?;
        let (end, last_line) = (self.second.time, self.line);
        Ok(Outline { end, last_line, first_point, time_note, ..self.outline })
    }
}
