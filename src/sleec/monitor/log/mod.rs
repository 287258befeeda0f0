//! Reads a log in CSV, JSON Lines or JSON, and hands on one state at a time.

mod clock;
mod json;
mod states;
mod table;
mod text;
mod values;

use std::io::{self, BufRead, Read};

pub(crate) use clock::Clock;
use states::States;

use crate::sleec::spec::{MeasureId, Spec};
use crate::sleec::trace::{State, Time};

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
fn quote(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("`{start}{}`", if start.len() < text.len() { "…" } else { "" })
}

/// All the rows of one time.
pub(super) struct Entry<'e> {
    pub state: &'e State,
    /// That of the first row.
    pub line: u64,
    /// Sorted: the measures that have had no value so far.
    pub unset: &'e [MeasureId],
    pub is_last: bool,
}

type Sink<'k> = &'k mut dyn FnMut(Entry) -> Result<(), LogError>;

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
    /// The first line whose time lost a fraction of a second.
    pub first_rounded: Option<u64>,
    /// The first line that replaced a value given for the same second.
    pub first_overwritten: Option<u64>,
}

pub(super) fn read(
    spec: &Spec,
    log: impl Read,
    ignored: &[String],
    is_complete: bool,
    sink: Sink,
) -> Result<Outline, LogError> {
    let unreadable = |error: io::Error| LogError::unreadable(1, error);
    let row_length = text::RowLength::default();
    let mut text = text::open(log, &row_length).map_err(unreadable)?;
    let mut states = States::new(spec, ignored, &row_length, sink);
    if is_complete {
        states.complete();
    }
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
