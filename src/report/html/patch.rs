//! A patch as the page shows it: the rules and lines that it changes, and the command to write it.

use std::ops::Range;

use itertools::Itertools;
use similar::{DiffOp, DiffTag};

use crate::analysis::repair::{Patch, diff_lines, lines, read_patched};
use crate::base::escape::is_hazard;
use crate::base::source::Span;
use crate::base::wording::list;
use crate::report::STANDARD_INPUT;
use crate::sleec::spec::{Loaded, Reading, Spec};

pub(super) struct ShownPatch {
    pub summary: String,
    pub changes: Vec<Change>,
    pub command: String,
}

/// A run of lines that a patch removes, adds or replaces.
pub(super) struct Change {
    /// The names of the rules that it changes. Empty if it changes only comments or definitions.
    pub rules: String,
    /// The first line that it removes, or else the line after which it adds.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl ShownPatch {
    pub fn new(path: &str, loaded: &Loaded, spec: &Spec, patch: &Patch) -> Self {
        let Loaded { source, spec: patched, .. } = read_patched(loaded, &patch.edits);
        let before = spec.source.text();
        let (old, new) = (lines(&spec.source), lines(&source));
        let change = |run: &DiffOp| {
            let (gone, come) = (span_of(&old, run.old_range()), span_of(&new, run.new_range()));
            let rules = patched.iter().flat_map(|patched| {
                changed_rules(spec, gone, patched).chain(changed_rules(patched, come, spec))
            });
            let start = gone.range().start.saturating_sub(usize::from(gone.range().is_empty()));
            Change {
                rules: list(rules.unique(), "and"),
                // The full text, to which this links, leaves out blank lines at the end.
                line: spec.source.line_of(start.min(before.trim_end().len()) as u32),
                removed: without_line_ends(&old[run.old_range()]),
                added: without_line_ends(&new[run.new_range()]),
            }
        };
        let runs = diff_lines(&old, &new);
        ShownPatch {
            summary: patch.summary.clone(),
            changes: runs.iter().filter(|it| it.tag() != DiffTag::Equal).map(change).collect(),
            command: format!("{} --apply {}", fix_command(path, spec), patch.id),
        }
    }
}

/// `wfcheck fix` with the path, quoted for a POSIX shell. `FILE` stands for standard input, and for
/// a path that the page cannot show as it is.
pub(super) fn fix_command(path: &str, spec: &Spec) -> String {
    let is_shown = path != STANDARD_INPUT && !path.contains(|it| is_hazard(it) || it == '\u{fffd}');
    // A path that starts with a dash would be read as an option.
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    let quoted = shlex::try_quote(&path).ok().filter(|_| is_shown);
    let reading = if spec.reading() == Reading::Tk { " --reading tk" } else { "" };
    format!("wfcheck fix{reading} {}", quoted.as_deref().unwrap_or("FILE"))
}

fn span_of(lines: &[&str], range: Range<usize>) -> Span {
    let offset = |line: usize| lines[..line].iter().map(|it| it.len()).sum::<usize>();
    Span::new(offset(range.start), offset(range.end))
}

/// The names of the rules that reach into a span, and that the other version does not have as
/// they are.
fn changed_rules<'s>(spec: &'s Spec, span: Span, other: &'s Spec) -> impl Iterator<Item = &'s str> {
    let items = spec.rules.iter().map(|rule| &rule.item);
    let items = items.filter(move |it| it.span.start < span.end && span.start < it.span.end);
    let is_kept = |text| other.rules.iter().any(|it| other.source.slice(it.item.span) == text);
    items.filter(move |it| !is_kept(spec.source.slice(it.span))).map(|it| it.name.as_str())
}

fn without_line_ends(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|line| line.trim_end_matches(['\n', '\r']).to_owned()).collect()
}
