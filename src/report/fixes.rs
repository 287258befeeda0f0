//! Patches as text and as JSON.

use serde::Serialize;
use similar::group_diff_ops;
use similar::udiff::UnifiedHunkHeader;

use super::json::{self, ItemRef};
use super::{FileReport, Tally, text::Layout};
use crate::analysis::explain::{English, headline};
use crate::analysis::repair::{self, Fix, Kept, Patch, Problem, diff_lines};
use crate::base::escape::{stand_in, visible};
use crate::base::source::Source;
use crate::base::wording::{count, list};
use crate::sleec::spec::Spec;

/// The patch as the hunks of a unified diff, harmless to print, each line with its sign.
fn diff(spec: &Spec, patch: &Patch) -> Vec<String> {
    let after = Source::new(patch.applied_to(spec.source.text()));
    let (old, new, mut lines) = (repair::lines(&spec.source), repair::lines(&after), Vec::new());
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
    let names = |joint| list(fix.problem.items(spec).into_iter().map(|it| english.name(it)), joint);
    match fix.problem {
        Problem::Core(_) => {
            format!("the environment can force the system to break {}", names("or"))
        }
        _ => headline(fix.problem.check(), &names("and")),
    }
}

pub(super) const CHOICE: &str =
    "Which rule wins is for people to choose: the first two patches are the two ways round.";

/// Says which scenarios of a file no patch breaks.
pub(crate) fn keeping(kept: &Kept) -> String {
    let (passing, all, path) = (kept.scenarios().count(), kept.script.scenarios.len(), &kept.path);
    let sentence = match (passing, all) {
        (0, _) => format!("No scenario in {path} passes now, so none is kept."),
        _ if passing == all => format!("Keeping the {} in {path}.", count(all, "scenario")),
        _ => {
            format!("Keeping {passing} of the {all} scenarios in {path}: the rest do not pass now.")
        }
    };
    match kept.script.errors.first() {
        Some(error) => format!(
            "{sentence} A scenario with an error is passed over, as on line {}: {}.",
            kept.script.source.line_of(error.span.start),
            error.message
        ),
        None => sentence,
    }
}

/// The lines that stand before the findings of a file.
pub(crate) fn preface(file: &FileReport, layout: &Layout) -> String {
    file.kept.iter().map(|it| layout.closing_line(&keeping(it)) + "\n").collect()
}

/// What stood in the way of all patches, or else of those that the user ruled out.
pub(crate) fn obstacles(fix: &Fix) -> Option<String> {
    match (&fix.patches[..], &fix.ruled_out[..]) {
        ([], _) => Some(format!("No patch was verified: {}.", fix.obstacles.join("; or "))),
        (_, []) => None,
        (_, reasons) => Some(format!("Other patches were ruled out: {}.", reasons.join("; "))),
    }
}

/// One finding with its patches, numbered from 1.
pub(crate) fn text(path: &str, spec: &Spec, fix: &Fix, layout: &Layout) -> String {
    let (line, kind) =
        (fix.problem.items(spec).first().map_or(1, |it| it.line), fix.problem.kind());
    let mut text = layout.closing_line(&format!("{path}:{line}: [{kind}] {}", title(spec, fix)));
    text.extend(fix.is_choice.then(|| layout.paragraph(CHOICE)));
    for (number, patch) in (1..).zip(&fix.patches) {
        // The option and its id stay on one line.
        let told = layout.paragraph(&format!("{number}. {} (--apply={})", patch.summary, patch.id));
        text += &told.replace("(--apply=", "(--apply ");
        text.extend(diff(spec, patch).iter().map(|line| layout.diff_line(line)));
    }
    text.extend(obstacles(fix).map(|it| layout.paragraph(&visible(&it))));
    text + "\n"
}

/// Every file's findings with their patches, or its errors, and then the summary line.
pub(crate) fn render(files: &[FileReport], layout: &Layout) -> String {
    let mut all = String::new();
    for file in files {
        if let Some(spec) = file.spec() {
            all += &preface(file, layout);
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kept: Vec<WireKept<'d>>,
    /// The errors of the files that could not be checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<WireError<'d>>,
}

#[derive(Serialize)]
struct WireKept<'d> {
    /// That of the rules.
    path: &'d str,
    scenarios: &'d str,
    passing: usize,
    message: String,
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
    check: &'static str,
    items: Vec<ItemRef>,
    patches: Vec<WirePatch<'d>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    obstacles: &'d [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ruled_out: &'d [String],
    choice: bool,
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
    let mut document =
        Document { version: 1, fixes: Vec::new(), kept: Vec::new(), errors: Vec::new() };
    for file in files {
        let errors =
            json::Diagnostic::of_file(file).filter(|it| it.severity == json::Severity::Error);
        document.errors.extend(errors.map(|diagnostic| WireError { path: &file.path, diagnostic }));
        let (Some(loaded), Some(spec)) = (&file.loaded, file.spec()) else { continue };
        document.kept.extend(file.kept.iter().map(|it| WireKept {
            path: &file.path,
            scenarios: &it.path,
            passing: it.scenarios().count(),
            message: keeping(it),
        }));
        let in_file = |offset: u32| loaded.encoding.length(&spec.source.text()[..offset as usize]);
        document.fixes.extend(file.fixes.iter().map(|fix| WireFix {
            path: &file.path,
            check: fix.problem.kind(),
            items: fix.problem.items(spec).into_iter().map(ItemRef::new).collect(),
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
            ruled_out: &fix.ruled_out,
            choice: fix.is_choice,
        }));
    }
    json::to_string(&document)
}
