//! Verified patches for the findings at the cursor.

use itertools::Itertools;

use super::diagnostics::Analysis;
use crate::analysis::repair::{self, Brief, Patch, Problem};
use crate::api::input::Scenarios;
use crate::api::{Input, Options};
use crate::base::source::Span;

const MOST_PROBLEMS: usize = 4;

impl Analysis {
    /// The first few problems of the items that `span` touches.
    fn problems_at(&self, span: Span) -> Vec<Problem> {
        let Some(spec) = self.report.spec() else { return Vec::new() };
        let is_here = |problem: &Problem| {
            problem
                .items(spec)
                .iter()
                .any(|it| it.span.start <= span.end && span.start <= it.span.end)
        };
        Problem::all(&self.report.findings)
            .into_iter()
            .filter(is_here)
            .take(MOST_PROBLEMS)
            .collect()
    }

    /// Whether the actions for this span take a search.
    #[cfg(feature = "cli")]
    pub fn has_repairs_at(&self, span: Span) -> bool {
        !self.problems_at(span).is_empty()
    }

    /// The patches for the findings at `span` that break none of the `scenarios` which pass now.
    pub(super) fn patches(
        &self,
        span: Span,
        scenarios: Option<Input>,
        options: &Options,
    ) -> Vec<Patch> {
        let problems = self.problems_at(span);
        if problems.is_empty() {
            return Vec::new();
        }
        let fixes = options.in_pool(|| {
            let spec = self.report.valid_spec();
            let scenarios = scenarios.map(|input| Scenarios { input, is_implied: true });
            let kept = Vec::from_iter(scenarios.map(|it| it.kept(spec, options)));
            let protected = options.protected_in(spec);
            let brief = options.brief(&self.report, &protected, options.control());
            repair::affordable_fixes(Brief { kept: &kept, ..brief }, problems)
        });
        fixes.into_iter().flat_map(|fix| fix.patches).unique_by(|patch| patch.id.clone()).collect()
    }
}
