//! The file as a whole: its blocks, and the comments and blank lines between their items.

use super::dialect::{Dialect, Target};
use super::layout::{Gap, Piece, lay_out, line_end_of};
use super::printer::Printer;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::sleec::spec::{Loaded, Reading, Spec, reading_named_in};
use crate::sleec::syntax::tree::{Block, Comment};
use crate::sleec::syntax::words::BlockKind;

/// A printed block. Each part includes the comments above it and those at the end of its line.
struct PrintedBlock<'a> {
    kind: BlockKind,
    start: Vec<Piece<'a>>,
    items: Vec<Piece<'a>>,
    end: Vec<Piece<'a>>,
}

pub(super) fn print(
    loaded: &Loaded,
    spec: &Spec,
    dialect: Option<Dialect>,
) -> Result<String, Vec<Diagnostic>> {
    let Loaded { source, tree, .. } = loaded;
    let mut printer = Printer::new(source, Target::new(dialect, source, tree, spec));
    let mut blocks: Vec<_> = tree.blocks.iter().map(|block| printer.block(block)).collect();
    printer.new_line(0);
    printer.copy_to(source.text().len() as u32);
    let last_comments = printer.take();
    printer.target.finish()?;

    let header = blocks.first_mut().map(take_header).unwrap_or_default();
    if dialect.is_some() {
        merge(&mut blocks);
    }
    let parts = blocks.into_iter().flat_map(|block| [block.start, block.items, block.end]);
    let pieces: Vec<_> = header.into_iter().chain(parts.flatten()).chain(last_comments).collect();
    let line_end = line_end_of(source.text());
    let text = lay_out(&pieces, line_end);
    // The result says how it is to be read, unless it and the file both have the default reading.
    let names_reading = |it: &Comment| reading_named_in(source.slice(it.span)).is_some();
    if let Some(reading) = dialect.map(Dialect::reading)
        && [reading, spec.reading()].contains(&Reading::Tk)
        && !tree.comments.iter().any(names_reading)
    {
        return Ok([reading.comment(), String::new(), text].join(line_end));
    }
    Ok(text)
}

/// The comments that a blank line sets apart from the first block stay first, wherever it goes.
fn take_header<'a>(first: &mut PrintedBlock<'a>) -> Vec<Piece<'a>> {
    let last_blank = first.start.iter().rposition(|piece| piece.gap == Gap::BlankLine);
    first.start.drain(..last_blank.unwrap_or(0)).collect()
}

/// Leaves one block of each kind that has items, in the order that both tools require.
fn merge(blocks: &mut [PrintedBlock]) {
    fn drop_word(part: &mut Vec<Piece>) {
        part.retain(|piece| piece.is_comment);
        part.iter_mut().for_each(|comment| comment.gap = comment.gap.max(Gap::Line));
        set_first_gap(part, Gap::BlankLine);
    }
    blocks.sort_by_key(|block| block.kind as usize);
    for same_kind in blocks.chunk_by_mut(|one, other| one.kind == other.kind) {
        let is_empty = same_kind.iter().all(|block| block.items.is_empty());
        let last = same_kind.len() - 1;
        for (index, block) in same_kind.iter_mut().enumerate() {
            if is_empty || index > 0 {
                drop_word(&mut block.start);
                set_first_gap(&mut block.items, Gap::BlankLine);
            }
            if is_empty || index < last {
                drop_word(&mut block.end);
            }
        }
    }
}

fn set_first_gap(part: &mut [Piece], gap: Gap) {
    if let Some(first) = part.first_mut() {
        first.gap = gap;
    }
}

impl<'a> Printer<'a> {
    fn block(&mut self, block: &Block) -> PrintedBlock<'a> {
        let words = block.start.zip(block.end);
        let (start_word, end_word) = words.expect("a file without errors has whole blocks");
        let mut start = self.line(0, start_word, |it| it.copy_to(start_word.end));
        set_first_gap(&mut start, Gap::BlankLine);

        let mut items = Vec::new();
        let mut follows_unneeded = false;
        for item in &block.items {
            let is_unneeded = self.target.unneeded.contains(&item.span);
            let print = if is_unneeded { Self::comment_out } else { Self::item };
            let mut pieces = self.line(1, item.span, |it| print(it, item));
            if follows_unneeded {
                // That comment must not pass for the description of this item.
                set_first_gap(&mut pieces, Gap::BlankLine);
            }
            follows_unneeded = is_unneeded;
            items.extend(pieces);
        }
        set_first_gap(&mut items, Gap::Line);

        let shares_line = !items.is_empty() && self.gap_before(end_word.start) == Gap::Space;
        let mut end = self.line(1, end_word, |it| it.copy_to(end_word.end));
        let word = end.iter().position(|piece| !piece.is_comment).expect("it has been copied");
        (end[word].gap, end[word].depth) = (Gap::Line, 0);
        if shares_line && !items.last().is_some_and(|last| last.is_comment) {
            // The comment at the end of the line is the item's.
            items.extend(end.drain(word + 1..));
        }
        PrintedBlock { kind: block.kind, start, items, end }
    }

    /// Prints `span` on a new line, and returns its pieces with the comments that belong to it.
    fn line(&mut self, depth: usize, span: Span, print: impl FnOnce(&mut Self)) -> Vec<Piece<'a>> {
        self.new_line(depth);
        self.copy_to(span.start);
        let (gap, comments) = (self.gap_before(span.start), self.pieces.len());
        let follows_comment = self.pieces.last().is_some_and(|last| last.text.starts_with("/*"));
        print(self);
        self.rest_of_line();
        let mut pieces = self.take();
        pieces[comments].gap = if follows_comment { gap } else { gap.max(Gap::Line) };
        pieces[0].gap = pieces[0].gap.max(Gap::Line);
        pieces
    }
}
