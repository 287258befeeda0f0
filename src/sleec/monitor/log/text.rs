//! A stream of bytes as text: UTF-16 becomes UTF-8, and every line ends in LF.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

const LONGEST_ROW: usize = 16 << 20;

/// Counts the bytes since the last row, so that an unclosed quote cannot fill the memory.
#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub fn renew(&self) {
        self.0.set(0);
    }
}

pub(super) fn open(mut log: impl Read, budget: &Budget) -> io::Result<impl BufRead> {
    let mut start = Vec::new();
    log.by_ref().take(4).read_to_end(&mut start)?;
    let encoding = match start[..] {
        [b'P', b'K', 3, 4] | [0xD0, 0xCF, 0x11, 0xE0] => {
            return Err(io::Error::other("it is a workbook or an archive; save the sheet as CSV"));
        }
        [0x1F, 0x8B, ..] => return Err(io::Error::other("it is compressed; unpack it first")),
        [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
        _ => None,
    };
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(log));
    Ok(BufReader::with_capacity(1 << 16, Lines { inner: decoded, last: b'\n', budget }))
}

/// A stream cannot be read twice to learn its encoding, so each cell is judged alone.
pub(super) fn decode(cell: &[u8]) -> Cow<'_, str> {
    str::from_utf8(cell)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(cell).0, Cow::from)
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|it: char| {
        it.is_whitespace() || matches!(it, '\u{200B}' | '\u{FEFF}' | '\u{1A}')
    })
}

struct Lines<'b, R> {
    inner: R,
    last: u8,
    budget: &'b Budget,
}

impl<R: Read> Read for Lines<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 && !buffer.is_empty() {
            let count = self.inner.read(buffer)?;
            if count == 0 {
                let is_ended = matches!(std::mem::replace(&mut self.last, b'\n'), b'\n' | b'\r');
                buffer[0] = b'\n';
                return Ok(usize::from(!is_ended));
            }
            for place in 0..count {
                let byte = buffer[place];
                if !(byte == b'\n' && self.last == b'\r') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.last = byte;
            }
        }
        self.budget.0.set(self.budget.0.get() + kept);
        if self.budget.0.get() > LONGEST_ROW {
            return Err(io::Error::other("a row is longer than 16 MiB; is a quote left open?"));
        }
        Ok(kept)
    }
}
