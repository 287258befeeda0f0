//! CSV, as spreadsheets save it.

use std::io::{BufRead, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};
use rustc_hash::FxHashSet;

use super::columns::Field;
use super::states::{Heading, States};
use super::text::trim;
use super::{LogError, TimeUnit, quote};
use crate::base::encoding::decode_piece;

/// How many lines of titles may stand above the header.
const MOST_TITLES: u64 = 20;

struct Header {
    separator: u8,
    /// `None` for a column with no name.
    fields: Vec<Option<Field>>,
    /// At least one of these two is there.
    time: Option<usize>,
    date: Option<usize>,
    unit: Option<TimeUnit>,
    key: Option<usize>,
    events: usize,
    line: u64,
}

impl Header {
    /// Whether a later line of a cell reads as a row of its own.
    fn finds_rows_in(&self, cell: &str, states: &States) -> bool {
        cell.lines().skip(1).any(|line| {
            let cells: Vec<_> = line.split(char::from(self.separator)).collect();
            let both =
                self.time.or(self.date).and_then(|it| cells.get(it)).zip(cells.get(self.events));
            both.is_some_and(|(time, events)| states.could_be_a_row(time, events))
        })
    }
}

pub(super) fn read(mut text: impl BufRead, line: u64, states: &mut States) -> Result<(), LogError> {
    let header = header(&mut text, line, states)?;
    states.check_key_column(header.key.is_some(), header.line)?;
    if header.separator == b';' {
        states.doubt_points();
    }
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
        let cell = |place: Option<usize>| Some(decode_piece(row.get(place?).unwrap_or_default()));
        let (date, time, key) = (cell(header.date), cell(header.time), cell(header.key));
        let [date, time, key] = [&date, &time, &key].map(|cell| cell.as_deref().map(trim));
        if time.or(date) == Some("") && row.iter().all(|it| trim(&decode_piece(it)).is_empty()) {
            continue;
        }
        states.row(&Heading { date, time, unit: header.unit, key }, line)?;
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
            let known = Vec::from_iter(names.iter().map(|it| states.columns.field(it, line).ok()));
            let place =
                |wanted: fn(&Field) -> bool| known.iter().position(|it| it.iter().any(wanted));
            let (time, date) =
                (place(|it| matches!(it, Field::Time(_))), place(|it| *it == Field::Date));
            if let (Some(_), Some(events)) = (time.or(date), place(|it| *it == Field::Events)) {
                let fields = fields(&names, line, states)?;
                let unit = fields.iter().flatten().find_map(|field| field.unit());
                let key = place(|it| matches!(it, Field::Key(_)));
                return Ok(Header { separator, fields, time, date, unit, key, events, line });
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
        let field = states.columns.field(name, line)?;
        let kind = if let Field::Time(_) = field { Field::Time(None) } else { field };
        if !matches!(field, Field::Events | Field::Ignored) && !seen.insert(kind) {
            let message = format!("the column {} repeats an earlier one", quote(name));
            return Err(LogError::new(line, message, "remove one of the two"));
        }
        Ok(Some(field))
    };
    names.iter().map(field).collect()
}
