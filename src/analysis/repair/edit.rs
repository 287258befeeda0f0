//! Changes to a text.

use itertools::Itertools;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};

use crate::base::source::{Source, Span};
use crate::sleec::spec::Loaded;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edit {
    /// An empty span inserts.
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub(super) fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit { span, text: text.into() }
    }

    pub(super) fn insert(offset: u32, text: impl Into<String>) -> Edit {
        Edit::replace(Span { start: offset, end: offset }, text)
    }
}

/// Applies edits, which must not overlap. Insertions at one place keep their order.
pub(super) fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|edit| edit.span);
    let (mut changed, mut done) = (String::with_capacity(text.len() + 100), 0);
    for edit in edits {
        changed += &text[done..edit.span.start as usize];
        changed += &edit.text;
        done = edit.span.end as usize;
    }
    changed + &text[done..]
}

/// Reads a text after some edits, and parses only the items near them. It must have had no errors.
pub(crate) fn read(loaded: &Loaded, edits: &[Edit]) -> Loaded {
    let mut replacements = Vec::from_iter(edits.iter().map(|it| (it.span, it.text.len())));
    replacements.sort_unstable();
    loaded.edited(apply(loaded.source.text(), edits), &replacements)
}

/// Calls Myers' algorithm directly. The crate's shortcuts choose an algorithm at run time, so they
/// compile all of its algorithms, several times each, which slows the build a great deal.
pub(crate) fn diff_lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// The lines of a text, each with its line end.
pub(crate) fn lines(source: &Source) -> Vec<&str> {
    let starts = source.line_starts().iter().map(|&it| it as usize).chain([source.text().len()]);
    let lines = starts.tuple_windows().map(|(start, end)| &source.text()[start..end]);
    lines.filter(|it| !it.is_empty()).collect()
}

/// An edit for each run of changed lines, trimmed to the characters that change.
pub(super) fn between(before: &Source, after: &Source) -> Vec<Edit> {
    let (old, new) = (lines(before), lines(after));
    let (mut edits, mut offset) = (Vec::new(), 0);
    let mut done = 0;
    for operation in diff_lines(&old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal) {
        offset += old[done..operation.old_range().start].iter().map(|it| it.len()).sum::<usize>();
        done = operation.old_range().start;
        let (gone, come) =
            (old[operation.old_range()].concat(), new[operation.new_range()].concat());
        let front = shared(gone.chars(), come.chars());
        let back = shared(gone[front..].chars().rev(), come[front..].chars().rev());
        let span = Span::new(offset + front, offset + gone.len() - back);
        edits.push(Edit::replace(span, &come[front..come.len() - back]));
    }
    edits
}

/// The length in bytes of the longest prefix that two texts share.
fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
