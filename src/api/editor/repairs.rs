//! Verified patches for the findings at the cursor.

use std::time::Duration;

use itertools::Itertools;

use crate::analysis::checks::Settings;
use crate::analysis::repair::{self, Patch, Problem};
use crate::api::Options;
use crate::base::source::Span;
use crate::report::FileReport;

/// The editor waits for the answer, so a patch that takes long to verify is dropped.
const TIMEOUT: Duration = Duration::from_millis(500);
const MOST_PROBLEMS: usize = 4;

/// The patches for the findings of the items that `span` touches.
pub(super) fn patches(report: &FileReport, span: Span, options: &Options) -> Vec<Patch> {
    let Some(spec) = report.spec() else { return Vec::new() };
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
    let fixes = options
        .in_pool(|| repair::fixes(spec, &report.findings, problems, &settings, options.control()));
    fixes.into_iter().flat_map(|fix| fix.patches).unique_by(|patch| patch.id.clone()).collect()
}
