//! One version of an open file, and its places as the protocol counts them: in UTF-16 code units.

use lsp_types::{Location, Position, Range, TextEdit, Url, WorkspaceEdit};

use super::symbols::Symbols;
use crate::base::source::{Source, Span};
use crate::sleec::spec::{Loaded, load_text};

pub(super) struct Document {
    pub uri: Url,
    pub version: i32,
    pub loaded: Loaded,
    pub symbols: Symbols,
    /// The end of each character outside ASCII, and how many more bytes than units lie before it.
    surplus: Vec<(u32, u32)>,
}

impl Document {
    pub fn new(uri: Url, version: i32, text: &str) -> Self {
        // The reader takes this mark off and guesses no encoding, so its text is the editor's.
        let loaded = load_text(format!("\u{FEFF}{text}")).linted();
        let wide = loaded.source.text().char_indices().filter(|(_, c)| !c.is_ascii());
        let surplus = wide.scan(0, |sum, (at, c)| {
            *sum += (c.len_utf8() - c.len_utf16()) as u32;
            Some(((at + c.len_utf8()) as u32, *sum))
        });
        Document { uri, version, surplus: surplus.collect(), symbols: Symbols::of(&loaded), loaded }
    }

    pub fn source(&self) -> &Source {
        &self.loaded.source
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.source().text().len())
    }

    fn units_before(&self, offset: u32) -> u32 {
        let earlier = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - earlier.last().map_or(0, |&(_, sum)| sum)
    }

    fn position(&self, offset: u32) -> Position {
        let line = self.source().line_of(offset);
        let start = self.source().line_span(line).start;
        Position::new(line as u32 - 1, self.units_before(offset) - self.units_before(start))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn offset(&self, position: Position) -> u32 {
        offset(self.source(), position)
    }

    pub fn edit(&self, changes: impl IntoIterator<Item = (Span, String)>) -> WorkspaceEdit {
        let edits = changes.into_iter().map(|(span, text)| TextEdit::new(self.range(span), text));
        WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into())
    }
}

/// A position past the end of its line, or of the text, stands for that end.
pub(super) fn offset(source: &Source, position: Position) -> u32 {
    let end = source.text().len() as u32;
    if position.line as usize >= source.line_of(end) {
        return end;
    }
    let line = source.line_span(position.line as usize + 1);
    let mut units = 0;
    let at = source.slice(line).char_indices().find(|(_, c)| {
        units += c.len_utf16() as u32;
        units > position.character
    });
    at.map_or(line.end, |(at, _)| line.start + at as u32)
}
