//! Patches as text and as JSON.

use itertools::Itertools;
use serde::Serialize;
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffableStr, group_diff_ops};

use super::json::{self, ItemRef};
use super::{FileReport, Tally, text::Layout};
use crate::analysis::checks::Check;
use crate::analysis::explain::{English, headline};
use crate::analysis::repair::{Fix, Patch, diff_lines};
use crate::base::escape::{stand_in, visible};
use crate::base::wording::{count, list};
use crate::sleec::spec::Spec;

/// The patch as the hunks of a unified diff, harmless to print, each line with its sign.
fn diff(spec: &Spec, patch: &Patch) -> Vec<String> {
    let (before, after) = (spec.source.text(), patch.applied_to(spec.source.text()));
    let (old, new, mut lines) = (before.tokenize_lines(), after.tokenize_lines(), Vec::new());
    for hunk in group_diff_ops(diff_lines(&old, &new), 1).iter().filter(|hunk| !hunk.is_empty()) {
        lines.push(UnifiedHunkHeader::new(hunk).to_string());
        lines.extend(hunk.iter().flat_map(|run| run.iter_changes(&old, &new)).map(|change| {
            let line = change.value().trim_end_matches(['\n', '\r']);
            format!("{}{}", change.tag(), line.chars().map(stand_in).collect::<String>())
        }));
    }
    lines
}

fn title(spec: &Spec, fix: &Fix) -> String {
    let english = English::new(spec);
    let names = list(fix.items(spec).into_iter().map(|item| english.name(item)), "and");
    headline(fix.check(), &names)
}

/// One finding with its patches, numbered from 1.
pub(crate) fn text(path: &str, spec: &Spec, fix: &Fix, layout: &Layout) -> String {
    let line = fix.items(spec).first().map_or(1, |item| item.line);
    let check = fix.check().name();
    let mut text = layout.closing_line(&format!("{path}:{line}: [{check}] {}", title(spec, fix)));
    for (number, patch) in (1..).zip(&fix.patches) {
        text += &layout.paragraph(&format!("{number}. {} (--apply {})", patch.summary, patch.id));
        text.extend(diff(spec, patch).iter().map(|line| layout.diff_line(line)));
    }
    if fix.patches.is_empty() {
        let obstacles = visible(&fix.obstacles.iter().join("; or "));
        text += &layout.paragraph(&format!("No patch was verified: {obstacles}."));
    }
    text + "\n"
}

/// Every file's findings with their patches, or its errors, and then the summary line.
pub(crate) fn render(files: &[FileReport], layout: &Layout) -> String {
    let mut all = String::new();
    for file in files {
        if let Some(spec) = file.spec() {
            all.extend(file.fixes.iter().map(|fix| text(&file.path, spec, fix, layout)));
        } else {
            let errors = file.all_told(Default::default());
            all.extend(errors.iter().map(|it| layout.diagnosis(it, file.origin())));
        }
    }
    all + &layout.closing_line(&summary(files.iter().flat_map(|it| &it.fixes), &Tally::of(files)))
}

fn summary<'f>(fixes: impl Iterator<Item = &'f Fix>, tally: &Tally) -> String {
    let (mended, open): (Vec<_>, Vec<_>) = fixes.partition(|fix| !fix.patches.is_empty());
    match mended.len() + open.len() {
        0 if tally.errors > 0 => "Mend the errors first.".to_owned(),
        0 if tally.unknowns > 0 => {
            "There is nothing to fix, but some verdict is unknown.".to_owned()
        }
        0 => "There is nothing to fix.".to_owned(),
        all => format!(
            "{} of {} can be patched. Nothing was written.",
            mended.len(),
            count(all, "finding")
        ),
    }
}

#[derive(Serialize)]
struct Document<'d> {
    version: u32,
    fixes: Vec<WireFix<'d>>,
    /// The errors of the files that could not be checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<WireError<'d>>,
}

#[derive(Serialize)]
struct WireError<'d> {
    path: &'d str,
    #[serde(flatten)]
    diagnostic: json::Diagnostic,
}

#[derive(Serialize)]
struct WireFix<'d> {
    path: &'d str,
    check: Check,
    items: Vec<ItemRef>,
    patches: Vec<WirePatch<'d>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    obstacles: &'d [String],
}

#[derive(Serialize)]
struct WirePatch<'d> {
    id: &'d str,
    summary: &'d str,
    wfcheck_only: bool,
    edits: Vec<WireEdit<'d>>,
}

#[derive(Serialize)]
struct WireEdit<'d> {
    start: usize,
    end: usize,
    text: &'d str,
}

pub(crate) fn to_json(files: &[FileReport]) -> String {
    let mut document = Document { version: 1, fixes: Vec::new(), errors: Vec::new() };
    for file in files {
        let errors =
            json::Diagnostic::of_file(file).filter(|it| it.severity == json::Severity::Error);
        document.errors.extend(errors.map(|diagnostic| WireError { path: &file.path, diagnostic }));
        let (Some(loaded), Some(spec)) = (&file.loaded, file.spec()) else { continue };
        let in_file = |offset: u32| loaded.encoding.length(&spec.source.text()[..offset as usize]);
        document.fixes.extend(file.fixes.iter().map(|fix| WireFix {
            path: &file.path,
            check: fix.check(),
            items: fix.items(spec).into_iter().map(ItemRef::new).collect(),
            patches: Vec::from_iter(fix.patches.iter().map(|patch| WirePatch {
                id: &patch.id,
                summary: &patch.summary,
                wfcheck_only: patch.uses_own_syntax,
                edits: Vec::from_iter(patch.edits.iter().map(|edit| WireEdit {
                    start: in_file(edit.span.start),
                    end: in_file(edit.span.end),
                    text: &edit.text,
                })),
            })),
            obstacles: &fix.obstacles,
        }));
    }
    json::to_string(&document)
}
