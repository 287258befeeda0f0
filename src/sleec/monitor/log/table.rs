//! CSV, as spreadsheets save it.

use std::io::{BufRead, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};
use rustc_hash::FxHashSet;

use super::states::{Field, States};
use super::text::trim;
use super::{LogError, quote};
use crate::base::encoding::decode_piece;

/// How many lines of titles may stand above the header.
const MOST_TITLES: u64 = 20;

struct Header {
    separator: u8,
    /// `None` for a column with no name.
    fields: Vec<Option<Field>>,
    time: usize,
    events: usize,
    line: u64,
}

impl Header {
    /// Whether a later line of a cell reads as a row of its own.
    fn finds_rows_in(&self, cell: &str, states: &States) -> bool {
        cell.lines().skip(1).any(|line| {
            let cells: Vec<_> = line.split(char::from(self.separator)).collect();
            let both = cells.get(self.time).zip(cells.get(self.events));
            both.is_some_and(|(time, events)| states.could_be_a_row(time, events))
        })
    }
}

pub(super) fn read(mut text: impl BufRead, line: u64, states: &mut States) -> Result<(), LogError> {
    let header = header(&mut text, line, states)?;
    let (mut rows, mut row) = (reader(text, header.separator), ByteRecord::new());
    let mut line = header.line;
    while rows.read_byte_record(&mut row).map_err(|it| LogError::unreadable(line + 1, it))? {
        // The reader's own position for a row lies before any blank lines above it.
        let breaks = row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        line = (header.line + rows.position().line() - 1 - breaks).max(line + 1);
        if breaks > 0 && row.iter().any(|cell| header.finds_rows_in(&decode_piece(cell), states)) {
            let message = "a quote on this line is not closed, and swallows the rows below";
            let help = r#"close it; a quote within a cell is written twice, as in "5"" nail""#;
            return Err(LogError::new(line, message, help));
        }
        let time = decode_piece(row.get(header.time).unwrap_or_default());
        if trim(&time).is_empty() && row.iter().all(|cell| trim(&decode_piece(cell)).is_empty()) {
            continue;
        }
        states.row(trim(&time), line)?;
        for (place, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            match (header.fields.get(place).copied().flatten(), trim(&decode_piece(cell))) {
                (Some(field), cell) => states.put(field, cell)?,
                (None, "") => {}
                (None, cell) => {
                    let message = format!("{} is in a column with no name", quote(cell));
                    let help = "name or remove the column, or quote a cell that holds a separator";
                    return Err(LogError::new(line, message, help));
                }
            }
        }
    }
    Ok(())
}

fn reader<R: Read>(text: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

/// The first line that some separator splits into a time column, an event column and maybe more.
fn header(text: &mut impl BufRead, first: u64, states: &States) -> Result<Header, LogError> {
    let mut separators = vec![b',', b';', b'\t', b'|'];
    for line in first..=first + MOST_TITLES {
        let mut bytes = Vec::new();
        text.read_until(b'\n', &mut bytes).map_err(|it| LogError::unreadable(line, it))?;
        if let Some(&[separator, ..]) =
            bytes.strip_prefix(b"\"").unwrap_or(&bytes).strip_prefix(b"sep=")
        {
            separators.insert(0, separator);
            continue;
        }
        for &separator in &separators {
            let row = reader(&bytes[..], separator).into_byte_records().flatten().next();
            let names: Vec<_> =
                row.iter().flatten().map(|it| trim(&decode_piece(it)).to_owned()).collect();
            let place = |wanted| {
                names.iter().position(|name| states.field(name, line).is_ok_and(|it| it == wanted))
            };
            if let (Some(time), Some(events)) = (place(Field::Time), place(Field::Events)) {
                let fields = fields(&names, line, states)?;
                return Ok(Header { separator, fields, time, events, line });
            }
        }
    }
    let help = "start with a row such as `time,event`, followed by the names of the measures";
    Err(LogError::new(first, "found no header with a `time` and an `event` column", help))
}

fn fields(names: &[String], line: u64, states: &States) -> Result<Vec<Option<Field>>, LogError> {
    let mut seen = FxHashSet::default();
    let field = |name: &String| {
        if name.is_empty() {
            return Ok(None);
        }
        let field = states.field(name, line)?;
        if matches!(field, Field::Time | Field::Measure(_)) && !seen.insert(field) {
            let message = format!("the column {} repeats an earlier one", quote(name));
            return Err(LogError::new(line, message, "remove one of the two"));
        }
        Ok(Some(field))
    };
    names.iter().map(field).collect()
}
