//! Opens a log as a stream in which every line ends in LF, and no row is too long.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};

use crate::base::encoding::decode_stream;

const LONGEST_ROW: usize = 16 << 20;

/// Counts the bytes since the last row, so that an unclosed quote cannot fill the memory.
#[derive(Default)]
pub(super) struct RowLength(Cell<usize>);

impl RowLength {
    pub fn reset(&self) {
        self.0.set(0);
    }
}

pub(super) fn open(mut log: impl Read, row_length: &RowLength) -> io::Result<impl BufRead> {
    let mut start = Vec::new();
    log.by_ref().take(4).read_to_end(&mut start)?;
    let fault = match start[..] {
        [b'P', b'K', 3, 4] | [0xD0, 0xCF, 0x11, 0xE0] => {
            "it is a workbook or an archive; save the sheet as CSV"
        }
        [0x1F, 0x8B, ..] => "it is compressed; unpack it first",
        _ => {
            let lines = Lines { inner: decode_stream(start, log), last: b'\n', row_length };
            return Ok(BufReader::with_capacity(1 << 16, lines));
        }
    };
    Err(io::Error::other(fault))
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|it: char| {
        it.is_whitespace() || matches!(it, '\u{200B}' | '\u{FEFF}' | '\u{1A}')
    })
}

struct Lines<'b, R> {
    inner: R,
    last: u8,
    row_length: &'b RowLength,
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
        self.row_length.0.set(self.row_length.0.get() + kept);
        if self.row_length.0.get() > LONGEST_ROW {
            return Err(io::Error::other("a row is longer than 16 MiB; is a quote left open?"));
        }
        Ok(kept)
    }
}
