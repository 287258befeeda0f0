//! Cuts out of a file just the text that a diagnosis shows, at a cost that depends on that alone.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::analysis::explain::Mark;
use crate::base::escape::stand_in;
use crate::base::source::Source;

/// The most lines shown for one mark.
const MOST_LINES: usize = 24;
/// A line of more bytes than this is cut down to the surroundings of its marks.
const LONG_LINE: usize = 400;
const KEPT_BEFORE: usize = 40;
const KEPT_AFTER: usize = 100;

/// Consecutive lines, made harmless, with LF between them.
pub(super) struct Excerpt<'m> {
    pub first_line: usize,
    pub text: String,
    /// The marks that start here, each with its range in `text`.
    pub marks: Vec<(&'m Mark, Range<usize>)>,
    /// Whether something is left out, so that a column in `text` is not the file's.
    pub is_cut: bool,
}

/// The excerpts that show these marks, in file order.
pub(super) fn excerpts<'m>(source: &Source, marks: &'m [Mark]) -> Vec<Excerpt<'m>> {
    let mut lines = BTreeSet::new();
    for mark in marks {
        let first = source.line_of(mark.context.start);
        let last = source.line_of(mark.context.end.saturating_sub(1)).max(first);
        lines.extend((first..=last).take(MOST_LINES));
        lines.insert(source.line_of(mark.span.start));
    }
    let lines = Vec::from_iter(lines);
    lines.chunk_by(|line, next| line + 1 == *next).map(|run| excerpt(source, run, marks)).collect()
}

fn excerpt<'m>(source: &Source, lines: &[usize], marks: &'m [Mark]) -> Excerpt<'m> {
    let mut clipping = Clipping::default();
    let mut end = 0;
    for &line in lines {
        if line != lines[0] {
            clipping.text.push('\n');
        }
        let whole = source.line_span(line).range();
        let mut at = whole.start;
        for kept in kept_parts(source.text(), whole.clone(), marks) {
            if kept.start > at {
                clipping.leave_out(at);
            }
            clipping.append(source.text(), kept.start.max(at)..kept.end.max(at));
            at = at.max(kept.end);
        }
        if at < whole.end {
            clipping.leave_out(at);
        }
        clipping.places.push((whole.end, clipping.text.len()));
        end = whole.end;
    }
    let marks: Vec<_> = (marks.iter())
        .filter(|mark| lines.binary_search(&source.line_of(mark.span.start)).is_ok())
        .map(|mark| (mark, clipping.place_of(mark.span.start)..clipping.place_of(mark.span.end)))
        .collect();
    let goes_on = |mark: &Mark| {
        source.line_of(mark.context.end.saturating_sub(1)) > source.line_of(end as u32)
    };
    if marks.iter().any(|(mark, _)| goes_on(mark)) {
        clipping.text.push_str(" …");
    }
    // The renderer shows a last line that is empty only if it is ended.
    if clipping.text.is_empty() || clipping.text.ends_with('\n') {
        clipping.text.push(' ');
    }
    Excerpt { first_line: lines[0], text: clipping.text, marks, is_cut: clipping.is_cut }
}

/// The parts of a line to show, sorted by their starts. They may overlap.
fn kept_parts(text: &str, line: Range<usize>, marks: &[Mark]) -> Vec<Range<usize>> {
    if line.len() <= LONG_LINE {
        return vec![line];
    }
    let mut anchors: Vec<_> = (marks.iter())
        .flat_map(|mark| [mark.span.start as usize, mark.span.end as usize])
        .filter(|anchor| (line.start..=line.end).contains(anchor))
        .collect();
    if anchors.is_empty() {
        anchors.push(line.start);
    }
    anchors.sort_unstable();
    let width = |characters: &mut dyn Iterator<Item = char>, count| -> usize {
        characters.take(count).map(char::len_utf8).sum()
    };
    let round = |anchor: usize| {
        let before = width(&mut text[line.start..anchor].chars().rev(), KEPT_BEFORE);
        anchor - before..anchor + width(&mut text[anchor..line.end].chars(), KEPT_AFTER)
    };
    anchors.into_iter().map(round).collect()
}

/// Text that remembers where in the file each of its characters came from.
#[derive(Default)]
struct Clipping {
    text: String,
    /// An offset in the file and the one in `text`, sorted.
    places: Vec<(usize, usize)>,
    is_cut: bool,
}

impl Clipping {
    fn append(&mut self, file: &str, part: Range<usize>) {
        for (offset, character) in file[part.clone()].char_indices() {
            self.places.push((part.start + offset, self.text.len()));
            self.text.push(stand_in(character));
        }
    }

    fn leave_out(&mut self, from: usize) {
        self.places.push((from, self.text.len()));
        self.text.push('…');
        self.is_cut = true;
    }

    fn place_of(&self, offset: u32) -> usize {
        let after = self.places.partition_point(|&(in_file, _)| in_file <= offset as usize);
        self.places[after.saturating_sub(1)].1
    }
}
