//! The output formats. Each turns the same [`FileReport`]s into a string.

pub(crate) mod escape;
pub(crate) mod json;
mod tally;
pub(crate) mod text;

pub(crate) use tally::Tally;

use crate::checks::Findings;
use crate::diagnostic::Diagnostic;
use crate::explain::{Detail, Diagnosis, Explainer};
use crate::spec::{Loaded, Spec};

/// The path that stands for standard input.
pub(crate) const STANDARD_INPUT: &str = "-";

/// All that a run learnt of one file.
pub(crate) struct FileReport {
    /// As the user gave it.
    pub path: String,
    /// Errors in the request and not in the text: a path that cannot be read, a name that the file
    /// lacks.
    pub request_errors: Vec<Diagnostic>,
    /// `None` if the path could not be read.
    pub loaded: Option<Loaded>,
    pub findings: Findings,
}

impl FileReport {
    pub fn of(path: String, loaded: Result<Loaded, Diagnostic>) -> Self {
        let (loaded, request_errors) = match loaded {
            Ok(loaded) => (Some(loaded), Vec::new()),
            Err(error) => (None, vec![error]),
        };
        FileReport { path, request_errors, loaded, findings: Findings::default() }
    }

    pub fn spec(&self) -> Option<&Spec> {
        self.loaded.as_ref()?.spec.as_ref()
    }

    /// The errors and warnings about its text: the reader's, and then the solver's.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.loaded.iter().flat_map(|loaded| &loaded.diagnostics).chain(&self.findings.warnings)
    }

    /// All that there is to tell a person of its text, in order.
    pub fn diagnoses(&self, detail: Detail) -> Vec<Diagnosis> {
        let findings = self.spec().map(|it| Explainer::new(it).diagnoses(&self.findings, detail));
        self.diagnostics().map(Diagnosis::from).chain(findings.into_iter().flatten()).collect()
    }
}
