//! Errors, warnings and findings, each at its place in the text.

use serde::Serialize;

use super::document::Document;
use crate::analysis::explain::{Detail, Diagnosis, English, Kind, Mark};
use crate::api::{Error, Findings, Options, Outcome, Render};
use crate::base::diagnostic::{Code, clip};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::report::{FileReport, text};

/// What is known to be wrong with a document.
pub(crate) struct Analysis {
    pub(super) report: FileReport,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub(crate) struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub related: Vec<Related>,
    /// Whether it is about an unused definition, which editors show faded.
    pub is_unused: bool,
}

#[derive(Serialize)]
pub(crate) struct Related {
    pub span: Span,
    pub message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
    Information,
}

impl Analysis {
    /// The errors and warnings that take no solver to find.
    pub fn lint(document: &Document) -> Self {
        Analysis::of(document, document.unchecked())
    }

    /// The same with the findings of all five checks. It fails only if it is cancelled.
    pub fn check(document: &Document, options: &Options) -> Result<Self, Error> {
        if document.loaded.spec.is_none() {
            return Ok(Analysis::lint(document));
        }
        options.in_pool(|| {
            let report = document.checked(options);
            options.unless_cancelled(|| Ok(Analysis::of(document, report)))
        })
    }

    pub fn outcome(self) -> Outcome {
        Findings::of(vec![self.report]).outcome()
    }

    /// Whether the text is free of errors, so that the checks can run.
    #[cfg(feature = "cli")]
    pub fn can_check(&self) -> bool {
        self.report.spec().is_some()
    }

    fn of(document: &Document, report: FileReport) -> Self {
        let diagnoses = report.diagnoses(Detail {
            every_warning: true,
            every_conflict: true,
            ..Detail::default()
        });
        let english = report.spec().map(English::new);
        let diagnostics = diagnoses.iter().map(|it| convert(document, english.as_ref(), it));
        Analysis { diagnostics: diagnostics.collect(), report }
    }
}

fn convert(document: &Document, english: Option<&English>, diagnosis: &Diagnosis) -> Diagnostic {
    let span = diagnosis.main_mark().map(|mark| mark.span).unwrap_or_default();
    let related = |mark: &Mark| {
        let quoted = || clip(document.source().slice(mark.context));
        let mut message = mark.label.clone().unwrap_or_else(quoted);
        message
            .extend(english.and_then(|it| it.relation_at(mark.span)).map(|it| format!(": {it}")));
        Related { span: mark.span, message: visible(&message) }
    };
    Diagnostic {
        span,
        severity: match diagnosis.kind {
            Kind::Error | Kind::Issue => Severity::Error,
            Kind::Warning | Kind::Unknown => Severity::Warning,
            Kind::Ok | Kind::Note => Severity::Information,
        },
        code: diagnosis.code,
        message: text::plain(diagnosis),
        related: diagnosis.marks.iter().filter(|mark| mark.span != span).map(related).collect(),
        is_unused: diagnosis.code == Code::UnusedDefinition.as_str(),
    }
}
