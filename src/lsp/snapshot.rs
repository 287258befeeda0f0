//! One version of an open file, and its positions in UTF-16 code units, as the protocol has them.

use std::cell::OnceCell;
use std::sync::Arc;

use lsp_types::{Position, Range};
use serde_json::{Value, json};

use crate::api::CancelToken;
use crate::api::editor::{Analysis, Document};
use crate::base::source::{Source, Span};

/// A URI as the editor wrote it. `lsp_types::Url` would normalise it, and the editor would then not
/// know its own file. So the protocol's types that hold one are not used.
pub(super) type Uri = String;

/// An edit replaces the whole of this, so nothing in it can be stale.
pub(super) struct OpenFile {
    uri: Uri,
    version: i32,
    pub text: String,
    /// It is parsed when first needed, so that a burst of edits is parsed once.
    pub parsed: OnceCell<Arc<Snapshot>>,
    /// What the editor has been told of this version.
    pub published: Option<Arc<Analysis>>,
    pub cancel: CancelToken,
}

impl OpenFile {
    pub fn new(uri: Uri, version: i32, text: String) -> Self {
        let (parsed, cancel) = Default::default();
        OpenFile { uri, version, text, parsed, published: None, cancel }
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        let parse = || Arc::new(Snapshot::new(self.uri.clone(), self.version, &self.text));
        self.parsed.get_or_init(parse)
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// The part of an open file that is shared with the thread that checks it.
pub(super) struct Snapshot {
    pub uri: Uri,
    pub version: i32,
    pub document: Document,
    /// The end of each character outside ASCII, and how many more bytes than units lie before it.
    surplus: Vec<(u32, u32)>,
}

impl Snapshot {
    fn new(uri: Uri, version: i32, text: &str) -> Self {
        let document = Document::new(text);
        let wide = document.source().text().char_indices().filter(|(_, c)| !c.is_ascii());
        let surplus = wide.scan(0, |sum, (at, c)| {
            *sum += (c.len_utf8() - c.len_utf16()) as u32;
            Some(((at + c.len_utf8()) as u32, *sum))
        });
        Snapshot { uri, version, surplus: surplus.collect(), document }
    }

    fn units_before(&self, offset: u32) -> u32 {
        let earlier = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - earlier.last().map_or(0, |&(_, sum)| sum)
    }

    fn position(&self, offset: u32) -> Position {
        let line = self.document.source().line_of(offset);
        let start = self.document.source().line_span(line).start;
        Position::new(line as u32 - 1, self.units_before(offset) - self.units_before(start))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Value {
        json!({"uri": self.uri, "range": self.range(span)})
    }

    pub fn offset(&self, position: Position) -> u32 {
        offset(self.document.source(), position)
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
