//! The output formats. Each turns the same [`FileReport`]s into a string.

#[cfg(feature = "cli")]
pub(crate) mod arguments;
pub(crate) mod compliance;
pub(crate) mod coverage;
pub(crate) mod fixes;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod manual;
pub(crate) mod monitor;
#[cfg(feature = "cli")]
pub(crate) mod relations;
pub(crate) mod replay;
pub(crate) mod sarif;
mod scenarios;
pub(crate) mod solution;
pub(crate) mod suite;
mod tally;
pub(crate) mod text;

pub(crate) use scenarios::ScriptReport;
pub(crate) use tally::Tally;

use crate::analysis::checks::{self, Control, Core, Findings, Settings};
use crate::analysis::explain::{self, Detail, Diagnosis, Explainer, Kind};
use crate::analysis::repair::{Fix, Kept, Problem};
use crate::base::diagnostic::Diagnostic;
use crate::base::escape::visible;
use crate::base::source::{Position, Source, Span};
use crate::sleec::spec::{Loaded, Spec};

/// The path that stands for standard input.
pub(crate) const STANDARD_INPUT: &str = "-";

/// A path as text output shows it.
pub(crate) fn display_name(path: &str) -> String {
    if path == STANDARD_INPUT { "<stdin>".to_owned() } else { visible(path) }
}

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
    /// Empty unless repairs were asked for.
    pub fixes: Vec<Fix>,
    /// The scenarios that those keep.
    pub kept: Vec<Kept>,
}

impl FileReport {
    pub fn of(path: String, loaded: Result<Loaded, Diagnostic>) -> Self {
        let (loaded, request_errors) = match loaded {
            Ok(loaded) => (Some(loaded), Vec::new()),
            Err(error) => (None, vec![error]),
        };
        FileReport {
            path,
            request_errors,
            loaded,
            findings: Findings::default(),
            fixes: Vec::new(),
            kept: Vec::new(),
        }
    }

    pub fn spec(&self) -> Option<&Spec> {
        self.loaded.as_ref()?.spec.as_ref()
    }

    /// The specification of a file that is known to have no errors.
    pub fn valid_spec(&self) -> &Spec {
        self.spec().expect("the file has no errors")
    }

    /// Adds a warning if some of its findings would go away in SLEEC-TK's reading.
    pub fn warn_of_tk_reading(&mut self, settings: &Settings, control: Control) {
        let Some(loaded) = &self.loaded else { return };
        let warning = checks::warn_of_tk_reading(loaded, &self.findings, settings, control);
        self.findings.warnings.extend(warning);
    }

    /// Whether a search was run on it.
    pub fn is_checked(&self) -> bool {
        !self.findings.results.is_empty() || self.findings.is_game_alone
    }

    /// Its path and its text, if it could be read.
    pub fn origin(&self) -> Option<(&str, &Source)> {
        Some((&self.path, &self.loaded.as_ref()?.source))
    }

    /// The errors and warnings about its text. The solver's warnings that may be the root cause of
    /// all other findings come first, then the reader's diagnostics, then the solver's other ones.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let solved =
            |is_root| self.findings.warnings.iter().filter(move |it| it.code.is_root() == is_root);
        let read = self.loaded.iter().flat_map(|loaded| &loaded.diagnostics);
        solved(true).chain(read).chain(solved(false))
    }

    /// The errors in the request, which have no place, and then its diagnoses.
    pub fn all_told(&self, detail: Detail) -> Vec<Diagnosis> {
        self.request_errors.iter().map(Diagnosis::from).chain(self.diagnoses(detail)).collect()
    }

    /// The first finding that a diagnosis tells of, if it is one that patches can mend.
    pub fn problem(&self, diagnosis: &Diagnosis) -> Option<Problem> {
        let (findings, spec) = (&self.findings, self.spec()?);
        if diagnosis.is_core() {
            let headline = |core: &Core| core.headline(|it| spec[it].item.name.clone());
            let core = findings.open_cores().find(|it| headline(it) == diagnosis.title);
            return core.map(|it| Problem::Core(it.rules.clone()));
        }
        let conflict = diagnosis
            .conflict
            .map(|it| Problem::Conflict(findings.conflicts[it].cause.rules.clone()));
        let issue = diagnosis.subjects.first().copied().map(Problem::Issue);
        conflict.or(issue).filter(|_| diagnosis.kind == Kind::Issue)
    }

    /// Where a span starts, and the place just after it.
    pub fn place(&self, span: Span) -> Option<[Position; 2]> {
        let source = &self.loaded.as_ref()?.source;
        Some([span.start, span.end].map(|offset| source.position(offset)))
    }

    /// All that there is to tell a person of its text, in order.
    pub fn diagnoses(&self, detail: Detail) -> Vec<Diagnosis> {
        let Some(loaded) = &self.loaded else { return Vec::new() };
        let mut told = explain::diagnostics(self.diagnostics(), &loaded.source, detail);
        if let Some(spec) = self.spec().filter(|_| self.is_checked()) {
            let explainer = Explainer::new(spec);
            let mut found = explainer.diagnoses(&self.findings, detail);
            found.iter_mut().for_each(|it| explainer.attribute(it));
            told.extend(found);
        }
        told
    }
}
