//! What a column, or a key of a JSON object, holds.

use super::values::{Names, folded};
use super::{Complaint, LogError, Settings, TimeUnit, quote};
use crate::sleec::spec::{EventId, MeasureId, Spec};

/// No error advises `--ignore`. Whatever the rules do not know may be a key, a part of the time, or
/// their own measure or event under another name, and then passing over it hides violations.
const IF_UNRELATED: &str = "`wfcheck replay --help` says what to do with anything else";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Field {
    /// With the unit that its name gives.
    Time(Option<TimeUnit>),
    Date,
    Events,
    Measure(MeasureId),
    /// The column that `--per` names, which may be a measure too.
    Key(Option<MeasureId>),
    /// A state, by its place among those of the file. The events decide it, so its values are not read.
    State(usize),
    Ignored,
}

impl Field {
    pub fn unit(self) -> Option<TimeUnit> {
        if let Field::Time(unit) = self { unit } else { None }
    }
}

pub(super) struct Columns<'a> {
    measures: Names<'a>,
    states: Names<'a>,
    ignored: Vec<String>,
    /// The name of the key's column, folded.
    per: Option<String>,
}

impl<'a> Columns<'a> {
    pub fn new(spec: &'a Spec, settings: &Settings) -> Self {
        Columns {
            measures: Names::new(spec.measures.iter().map(|it| it.item.name.as_str())),
            states: Names::new(spec.fluents.iter().map(|it| it.item.name.as_str())),
            ignored: settings.ignored.iter().map(|name| folded(name)).collect(),
            per: settings.per.as_deref().map(folded),
        }
    }

    pub fn is_ignored(&self, name: &str) -> bool {
        !self.ignored.is_empty() && self.ignored.contains(&folded(name))
    }

    pub fn is_measure(&self, name: &str) -> bool {
        self.is_ignored(name) || self.measures.find(name).or(self.states.find(name)).is_some()
    }

    /// `time` and `event` are reserved, but their other spellings may name measures.
    pub fn field(&self, name: &str, line: u64) -> Result<Field, LogError> {
        match name {
            _ if self.is_ignored(name) => self.measure(name, line),
            "time" => Ok(Field::Time(None)),
            "event" => Ok(Field::Events),
            _ if self.measures.exactly(name).or(self.states.exactly(name)).is_some() => {
                self.measure(name, line)
            }
            _ => match folded(name).as_str() {
                "time" | "timestamp" | "time(s)" | "time(seconds)" => Ok(Field::Time(None)),
                "event" | "events" => Ok(Field::Events),
                other => self
                    .known(name)
                    .or_else(|| part_of_time(other))
                    .ok_or_else(|| self.unknown(name, line)),
            },
        }
    }

    pub fn measure(&self, name: &str, line: u64) -> Result<Field, LogError> {
        self.known(name).ok_or_else(|| self.unknown(name, line))
    }

    fn known(&self, name: &str) -> Option<Field> {
        let measure = self
            .measures
            .find(name)
            .filter(|_| self.states.exactly(name).is_none())
            .map(MeasureId::new);
        match self.is_ignored(name) {
            is_ignored if self.per.as_ref().is_some_and(|per| *per == folded(name)) => {
                Some(Field::Key(measure.filter(|_| !is_ignored)))
            }
            true => Some(Field::Ignored),
            false => {
                measure.map(Field::Measure).or_else(|| self.states.find(name).map(Field::State))
            }
        }
    }

    fn unknown(&self, name: &str, line: u64) -> LogError {
        let help = self.measures.suggestion(name).unwrap_or_else(|| {
            let per = match self.per {
                Some(_) => "if it is the key, name it with --per".to_owned(),
                None => {
                    format!("if it says whom or what a row is about, use --per {}", quote(name))
                }
            };
            format!(
                "{per}; if it holds the date, events or a measure, call it `date`, `event` or as \
                 the rules do; {IF_UNRELATED}"
            )
        });
        LogError::new(line, format!("the rules define no measure {}", quote(name)), help)
    }
}

/// The event that a log means by a name.
pub(super) fn event(name: &str, events: &Names) -> Result<EventId, Complaint> {
    events.find(name).map(EventId::new).ok_or_else(|| {
        let help = events.suggestion(name).unwrap_or_else(|| {
            let known = events.listed();
            format!("if it stands for {known}, write it as the rules do; {IF_UNRELATED}")
        });
        (format!("the rules define no event {}", quote(name)), help)
    })
}

/// The further names of a date or a time, such as `Event date` or `time [ms]`. The name is folded.
fn part_of_time(name: &str) -> Option<Field> {
    let name = name.replace(['(', ')', '[', ']', '/', '@'], "");
    let name = ["event", "log"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(&name);
    if matches!(name, "date" | "day") {
        return Some(Field::Date);
    }
    let unit =
        ["timestamp", "timeofday", "datetime", "time"].iter().find_map(|it| name.strip_prefix(it));
    Some(Field::Time(match unit? {
        "" | "s" | "sec" | "seconds" => None,
        "ms" | "millis" | "milliseconds" => Some(TimeUnit::Milliseconds),
        "us" | "µs" | "μs" | "micros" | "microseconds" => Some(TimeUnit::Microseconds),
        "ns" | "nanos" | "nanoseconds" => Some(TimeUnit::Nanoseconds),
        _ => return None,
    }))
}
