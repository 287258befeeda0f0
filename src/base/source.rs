//! The text of a file, and places in it.

use std::ops::Range;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The size limit on files keeps every offset within 32 bits.
    pub fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that holds both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// A line and a column in Unicode scalar values, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

/// Decoded text with its line ends (LF, CRLF or CR) as they were written.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    text: String,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(text: String) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = ends.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let later_lines = ends.map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        Source { text, line_starts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line end for new lines.
    pub fn line_end(&self) -> &'static str {
        ["\r\n", "\n", "\r"].into_iter().find(|end| self.text.contains(end)).unwrap_or("\n")
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub fn line_starts(&self) -> &[u32] {
        &self.line_starts
    }

    pub fn line_of(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The span of a line, without its line end.
    pub fn line_span(&self, line: usize) -> Span {
        let start = self.line_starts[line - 1] as usize;
        let next = self.line_starts.get(line).map_or(self.text.len(), |&next| next as usize);
        Span::new(start, start + self.text[start..next].trim_end_matches(['\n', '\r']).len())
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_of(offset);
        let before = &self.text[self.line_starts[line - 1] as usize..offset as usize];
        Position { line, column: before.chars().count() + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let source = Source::new("a\r\nb\rc\né!".to_owned());
        assert_eq!(source.position(9), Position { line: 4, column: 2 });
        let lines = [1, 2, 3, 4].map(|line| source.slice(source.line_span(line)));
        assert_eq!(lines, ["a", "b", "c", "é!"]);
    }
}
