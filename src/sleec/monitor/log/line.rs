//! One line that a running system sends to the monitor.

use std::cell::Cell;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;

use super::columns::{self, Columns, Field};
use super::json::{Counted, scalar};
use super::literal::{Exact, LastNumber};
use super::text::trim;
use super::times::Times;
use super::values::{self, Names, Notation};
use super::{Clock, Complaint, LogError, Settings, TimeUnit, quote};
use crate::base::encoding::decode_piece;
use crate::sleec::monitor::decimal::Decimal;
use crate::sleec::spec::{EventId, MeasureId, Spec};
use crate::sleec::trace::Time;

pub(crate) const LONGEST_LINE: usize = 1 << 20;

/// It leaves room to add any deadline that the look-ahead can hold.
const LATEST: Time = 1 << 62;

const SHAPES: &str = r#"a line looks like {"time": 0, "events": ["Fall"], "measures": {"risk": "low"}} or {"time": 0, "may": ["Move"]}"#;

#[derive(Default)]
pub(crate) struct Line {
    pub time: Time,
    /// How many units of the line's own time make a second.
    pub units_per_second: i64,
    /// `None` for a line that counts for all.
    pub key: Option<String>,
    /// Whether it asks if its events may be done, and records nothing.
    pub is_question: bool,
    pub events: Vec<EventId>,
    pub values: Vec<(MeasureId, Decimal)>,
}

pub(crate) struct LineReader<'s> {
    spec: &'s Spec,
    columns: Columns<'s>,
    events: Names<'s>,
    levels: Vec<Names<'s>>,
    unit: Option<TimeUnit>,
}

/// Reads the entries of an object in their order, also those with one name.
struct Entries<'n>(&'n LastNumber);

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key()? {
            entries.push((key, map.next_value_seed(Exact(self.0))?));
        }
        Ok(entries)
    }
}

fn entries(bytes: &[u8]) -> Result<Vec<(String, Value)>, Complaint> {
    if bytes.len() > LONGEST_LINE {
        return Err((
            "the line is longer than 1 MiB".into(),
            "end each object with a line feed".into(),
        ));
    } else if bytes.contains(&0) {
        return Err(("the line is in UTF-16, or is not text".into(), "send UTF-8".into()));
    }
    let (text, line, number) = (decode_piece(bytes), &Cell::new(0), &LastNumber::default());
    let text = Counted { text: trim(&text).as_bytes(), line, number };
    let mut parser = serde_json::Deserializer::from_reader(text);
    let read = parser.deserialize_map(Entries(number)).and_then(|it| parser.end().map(|()| it));
    read.map_err(|error| {
        let message = error.to_string().replace(" at line 1 column ", " at column ");
        (format!("bad JSON: {message}"), SHAPES.into())
    })
}

fn complaint(error: LogError) -> Complaint {
    (error.message, error.help)
}

fn needs_one(what: &str) -> Complaint {
    (format!("the line needs one {what}"), SHAPES.into())
}

impl<'s> LineReader<'s> {
    pub fn new(spec: &'s Spec, settings: &Settings) -> Self {
        LineReader {
            spec,
            columns: Columns::new(spec, settings),
            events: Names::new(spec.events.iter().map(|it| it.item.name.as_str())),
            levels: spec.measures.iter().map(Names::of_levels).collect(),
            unit: settings.time_unit,
        }
    }

    /// The error says what is wrong, and what to do about it.
    pub fn read(&self, bytes: &[u8]) -> Result<Line, String> {
        entries(bytes)
            .and_then(|it| self.line(&it))
            .map_err(|(what, help)| format!("{what}; {help}"))
    }

    fn line(&self, entries: &[(String, Value)]) -> Result<Line, Complaint> {
        let (mut line, mut cells) = (Line::default(), Vec::new());
        for (name, value) in entries {
            match value {
                _ if name.eq_ignore_ascii_case("may") => {
                    line.is_question = true;
                    self.add_events(value, &mut line)?;
                }
                Value::Object(measures) if name.eq_ignore_ascii_case("measures") => {
                    cells.extend(measures.iter().map(|it| (self.columns.measure(it.0, 0), it.1)));
                }
                Value::Null if name == "measures" => {}
                _ => cells.push((self.columns.field(trim(name), 0), value)),
            }
        }
        let (mut times, mut keys) = (Vec::new(), 0);
        for (field, value) in cells {
            match field.map_err(complaint)? {
                Field::Ignored | Field::State(_) => {}
                Field::Events | Field::Measure(_) if line.is_question => {
                    let help =
                        "send what happened first, and then ask with `may` and the same time";
                    return Err(("a line with `may` records nothing".into(), help.into()));
                }
                Field::Events => self.add_events(value, &mut line)?,
                Field::Measure(measure) => self.add_value(measure, value, &mut line)?,
                Field::Key(measure) => {
                    let key = scalar(value, 0).map_err(complaint)?;
                    (line.key, keys) = ((!key.is_empty()).then(|| key.into_owned()), keys + 1);
                    measure.iter().try_for_each(|&it| self.add_value(it, value, &mut line))?;
                }
                Field::Time(unit) => times.push((value, self.unit.or(unit))),
                Field::Date => return Err(needs_one("`time`, which may hold a date")),
            }
        }
        let [(time, unit)] = times[..] else { return Err(needs_one("`time`")) };
        (line.time, line.units_per_second) = read_time(&scalar(time, 0).map_err(complaint)?, unit)?;
        if keys > 1 { Err(needs_one("value for --per")) } else { Ok(line) }
    }

    fn add_events(&self, value: &Value, line: &mut Line) -> Result<(), Complaint> {
        for name in value.as_array().map_or(std::slice::from_ref(value), |it| it) {
            let name = scalar(name, 0).map_err(complaint)?;
            if !name.is_empty() && !self.columns.is_ignored(&name) {
                line.events.push(columns::event(&name, &self.events)?);
            }
        }
        Ok(())
    }

    fn add_value(&self, id: MeasureId, value: &Value, line: &mut Line) -> Result<(), Complaint> {
        let text = scalar(value, 0).map_err(complaint)?;
        if !text.is_empty() {
            let number = || Notation::default().number(&text, 0);
            let value = values::value(&text, &self.spec[id], &self.levels[id.index()], number)?;
            line.values.push((id, value));
        }
        Ok(())
    }
}

/// The second, and how many units make one. A line stands alone, so no unit is guessed.
fn read_time(text: &str, unit: Option<TimeUnit>) -> Result<(Time, i64), Complaint> {
    let reading = Times::new(unit).read(text, 0, true)?;
    if unit.is_none() && reading.clock != Clock::Seconds && text.parse::<f64>().is_ok() {
        let message = format!("{} does not look like a time in seconds", quote(text));
        return Err((message, "give its unit with --time-unit".into()));
    }
    if !(0..=LATEST).contains(&reading.time) {
        let message = format!("the time {} is out of range", quote(text));
        return Err((message, "times run from 0, or from 1970, for 2^62 seconds".into()));
    }
    Ok((reading.time, 10_i64.pow(unit.map_or(0, |it| it.describe().0))))
}
