//! JSON Lines, and our own traces. A list of states is never held whole.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, Read};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::columns::Field;
use super::literal::{Exact, LastNumber};
use super::states::{Heading, States};
use super::text::trim;
use super::{LogError, quote};

const SHAPE: &str =
    r#"a row looks like {"time": 0, "events": ["Fall"], "measures": {"risk": "low"}}"#;

const A_TIME: &str = "`time`, or a `trace`";

pub(super) fn read(text: impl BufRead, first: u64, states: &mut States) -> Result<(), LogError> {
    let (line, number) = (Cell::new(first), &LastNumber::default());
    let mut parser = serde_json::Deserializer::from_reader(Counted { text, line: &line, number });
    let mut rows = Rows { states, line: &line, number, is_in_trace: false, error: None };
    while parser.end().is_err() {
        if let Err(error) = (&mut rows).deserialize(&mut parser) {
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
            let line =
                (first + error.line() as u64).saturating_sub(1 + u64::from(error.column() == 0));
            let line = if error.is_io() { rows.line.get() } else { line.max(first) };
            let ours = rows.error.take();
            return Err(ours.unwrap_or(LogError::new(line, format!("bad JSON: {message}"), SHAPE)));
        }
    }
    Ok(())
}

/// Counts lines as they are read. The parser takes a byte at a time, so this is its position.
pub(super) struct Counted<'l, R> {
    pub text: R,
    pub line: &'l Cell<u64>,
    pub number: &'l LastNumber,
}

impl<R: BufRead> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(&byte), Some(place)) = (self.text.fill_buf()?.first(), buffer.first_mut()) else {
            return Ok(0);
        };
        *place = byte;
        self.text.consume(1);
        self.number.see(byte);
        self.line.set(self.line.get() + u64::from(byte == b'\n'));
        Ok(1)
    }
}

struct Rows<'r, 'a, 'k> {
    states: &'r mut States<'a, 'k>,
    line: &'r Cell<u64>,
    number: &'r LastNumber,
    is_in_trace: bool,
    /// Why the parser was stopped, if it was not for the syntax.
    error: Option<LogError>,
}

impl Rows<'_, '_, '_> {
    fn row(&mut self, entries: &[(String, Value)], line: u64) -> Result<(), LogError> {
        if entries
            .iter()
            .any(|(key, value)| value.is_array() && matches!(&**key, "files" | "results"))
        {
            let help = "pick one result or conflict, as with jq '.files[0].conflicts[0]'";
            return Err(LogError::new(line, "this is a whole report, not one trace", help));
        }
        let mut cells = Vec::new();
        for (key, value) in entries {
            match value {
                Value::Object(measures) if key.eq_ignore_ascii_case("measures") => {
                    for (name, value) in measures {
                        cells.push((self.states.columns.measure(name, line), value));
                    }
                }
                Value::Null if key == "measures" => {}
                _ => cells.push((self.states.columns.field(trim(key), line), value)),
            }
        }
        let (mut time, mut date, mut key, mut unit) = (None, None, None, None);
        let needs_one = |what| LogError::new(line, format!("this object needs one {what}"), SHAPE);
        for (field, value) in cells.iter().filter_map(|it| Some((*it.0.as_ref().ok()?, it.1))) {
            let (slot, what) = match field {
                Field::Time(_) => (&mut time, A_TIME),
                Field::Date => (&mut date, "`date`"),
                Field::Key(_) => (&mut key, "value for --per"),
                _ => continue,
            };
            unit = unit.or(field.unit());
            if slot.replace(scalar(value, line)?).is_some() {
                return Err(needs_one(what));
            }
        }
        let (time, date, key) = (time.as_deref(), date.as_deref(), key.as_deref());
        time.or(date).ok_or_else(|| needs_one(A_TIME))?;
        self.states.row(&Heading { date, time, unit, key }, line)?;
        for (field, value) in cells {
            match (field?, value) {
                (Field::Ignored | Field::Time(_), _) => {}
                (Field::Events, Value::Array(events)) => {
                    for event in events {
                        self.states.put(Field::Events, &scalar(event, line)?)?;
                    }
                }
                (field, value) => self.states.put(field, &scalar(value, line)?)?,
            }
        }
        if self.is_in_trace {
            self.states.reset_measures();
        }
        Ok(())
    }
}

pub(super) fn scalar(value: &Value, line: u64) -> Result<Cow<'_, str>, LogError> {
    match value {
        Value::Null => Ok("".into()),
        Value::String(text) => Ok(trim(text).into()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string().into()),
        _ => {
            let message = format!("{} is not one value", quote(&value.to_string()));
            Err(LogError::new(line, message, SHAPE))
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Rows<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Rows<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a state or a list of states")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut states: A) -> Result<(), A::Error> {
        let was_in_trace = std::mem::replace(&mut self.is_in_trace, true);
        while states.next_element_seed(&mut *self)?.is_some() {}
        self.is_in_trace = was_in_trace;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (line, mut entries, mut holds_trace) = (self.line.get(), Vec::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            // A log of `wfcheck cover` has a trace even if a measure has that name.
            let is_of_a_suite = matches!(&entries[..], [_, (name, Value::Object(_)), (_, Value::Array(_))] if name == "point");
            if matches!(&*key, "trace" | "situation")
                && (is_of_a_suite || !self.states.columns.is_measure(&key))
            {
                self.states.is_ours = true;
                if key == "trace" {
                    self.states.complete();
                }
                map.next_value_seed(&mut *self)?;
                holds_trace = true;
            } else {
                entries.push((key, map.next_value_seed(Exact(self.number))?));
            }
        }
        if !holds_trace && let Err(error) = self.row(&entries, line) {
            self.error = Some(error);
            return Err(de::Error::custom("stopped"));
        }
        Ok(())
    }
}
