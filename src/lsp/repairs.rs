//! Verified patches as code actions.

use std::time::Duration;

use itertools::Itertools;
use lsp_types::{CodeAction, CodeActionKind};

use super::server::OpenFile;
use crate::analysis::checks::{Control, Settings};
use crate::analysis::repair::{self, Patch, Problem};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::base::workers;

/// The editor waits for the answer, so a draft with a hard query is given up on soon.
const TIMEOUT: Duration = Duration::from_millis(500);
const MOST_PROBLEMS: usize = 4;

/// For the findings of the items that a span touches.
pub(super) fn within(file: &OpenFile, span: Span) -> Vec<CodeAction> {
    let Some((report, spec)) = file.report.as_ref().and_then(|it| Some((it, it.spec()?))) else {
        return Vec::new();
    };
    let is_here = |problem: &Problem| {
        problem
            .items(spec)
            .iter()
            .any(|item| item.span.start <= span.end && span.start <= item.span.end)
    };
    let problems = Problem::all(&report.findings).into_iter().filter(is_here);
    let problems =
        problems.take(MOST_PROBLEMS.min(repair::affordable(spec) / MOST_PROBLEMS)).collect_vec();
    if problems.is_empty() {
        return Vec::new();
    }
    let settings = Settings { timeout: TIMEOUT, ..Settings::default() };
    let fixes = workers::run(None, || {
        repair::fixes(spec, &report.findings, problems, &settings, Control::default())
    });
    let action = |patch: &Patch| CodeAction {
        title: visible(&patch.summary),
        kind: Some(CodeActionKind::QUICKFIX),
        edit: Some(file.document().edit(patch.edits.iter().map(|it| (it.span, it.text.clone())))),
        ..CodeAction::default()
    };
    fixes.iter().flat_map(|fix| &fix.patches).unique_by(|patch| &patch.id).map(action).collect()
}
