//! Reads a log in CSV, JSON Lines or JSON, and hands on one second at a time.

mod clock;
mod columns;
mod json;
mod line;
mod literal;
mod second;
mod states;
mod table;
mod text;
mod times;
mod values;

use std::collections::BTreeSet;
use std::io::{self, BufRead, Read};

pub(crate) use clock::Clock;
#[cfg(feature = "cli")]
pub(crate) use line::LONGEST_LINE;
pub(crate) use line::{Line, LineReader};
pub(super) use second::{Row, Second};
use states::States;
pub use times::TimeUnit;

use super::decimal::Decimal;
use crate::sleec::spec::Spec;
use crate::sleec::trace::{Time, Trace};

/// How a log is to be read.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// The columns and events to pass over.
    pub ignored: Vec<String>,
    /// Whether nothing happens after the log.
    pub is_complete: bool,
    /// The column for each of whose values the rules are followed separately.
    pub per: Option<String>,
    pub time_unit: Option<TimeUnit>,
}

/// Why a log cannot be replayed. Its strings are not escaped.
#[derive(Debug)]
pub(crate) struct LogError {
    pub line: u64,
    pub message: String,
    pub help: String,
}

impl LogError {
    pub(super) fn new(line: u64, message: impl Into<String>, help: impl Into<String>) -> Self {
        LogError { line, message: message.into(), help: help.into() }
    }

    fn unreadable(line: u64, error: impl std::fmt::Display) -> Self {
        let help = "a log is a text file in CSV, JSON Lines or JSON";
        LogError::new(line, format!("cannot read the log: {error}"), help)
    }
}

/// What is wrong with a value, and what to do about it.
type Complaint = (String, String);

/// Quotes a piece of a log for a message, and cuts it short if it is long.
pub(super) fn quote(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("`{start}{}`", if start.len() < text.len() { "…" } else { "" })
}

pub(super) type Sink<'k> = &'k mut dyn FnMut(&Second) -> Result<(), LogError>;

/// The log as a whole.
#[derive(Default)]
pub(crate) struct Outline {
    pub rows: u64,
    pub states: u64,
    pub start: Time,
    pub end: Time,
    pub last_line: u64,
    /// Whether nothing happens after it, as in a `trace` of ours.
    pub is_complete: bool,
    pub clock: Clock,
    /// The column that holds the keys.
    pub per: Option<String>,
    /// How plain numbers were read as times, if that is not plain.
    pub time_note: Option<String>,
    /// The first line whose time has a fraction of a second.
    pub first_fraction: Option<u64>,
    /// The first line with a number such as `1.500`, whose point might group thousands.
    pub first_point: Option<u64>,
    /// The first line at which a JSON array dropped a value by leaving its measure out.
    pub first_reset: Option<u64>,
    /// The first line that replaced a value given for the same time.
    pub first_overwritten: Option<u64>,
    /// The states of the file, by their places, for which the log gives values.
    pub given_states: BTreeSet<usize>,
}

pub(super) fn read(
    spec: &Spec,
    log: impl Read,
    settings: &Settings,
    sink: Sink,
) -> Result<Outline, LogError> {
    let unreadable = |error: io::Error| LogError::unreadable(1, error);
    let row_length = text::RowLength::default();
    let mut text = text::open(log, &row_length).map_err(unreadable)?;
    let mut states = States::new(spec, settings, &row_length, sink);
    let mut line = 1;
    let first = loop {
        match text.fill_buf().map_err(unreadable)?.first().copied() {
            Some(blank @ (b'\n' | b' ')) => line += u64::from(blank == b'\n'),
            other => break other,
        }
        text.consume(1);
    };
    // A title above a table may start with a bracket too.
    let second =
        text.fill_buf().map_err(unreadable)?.iter().skip(1).find(|it| !it.is_ascii_whitespace());
    let is_title = second.is_some_and(|it| it.is_ascii_alphanumeric() || !it.is_ascii())
        && first == Some(b'[');
    match first {
        Some(b'[' | b'{') if !is_title => json::read(text, line, &mut states)?,
        Some(_) => table::read(text, line, &mut states)?,
        None => {}
    }
    states.finish()
}

/// Hands on a trace as a complete log with one row for each state.
pub(super) fn read_trace(spec: &Spec, trace: &Trace, sink: Sink) -> Result<Outline, LogError> {
    let mut second = Second::new(spec.measures.len());
    for (state, line) in trace.states.iter().zip(1..) {
        second.restart(state.time);
        second.start_row(0, "", line);
        second.make_whole();
        state.events.iter().for_each(|&event| second.add(event));
        for &(measure, value) in &state.measures {
            second.set(measure, Decimal::of(&spec[measure].kind, value));
        }
        sink(&second)?;
    }
    Ok(Outline { end: trace.end(), is_complete: true, ..Outline::default() })
}
