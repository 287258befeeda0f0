//! A report as the protocol's diagnostics.

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
};

use super::document::Document;
use crate::analysis::explain::{Detail, Diagnosis, Kind, Mark};
use crate::base::diagnostic::{Code, clip};
use crate::base::escape::visible;
use crate::report::{FileReport, text};

pub(super) fn of(document: &Document, report: &FileReport) -> Vec<Diagnostic> {
    let told = report.diagnoses(Detail { every_warning: true, ..Detail::default() });
    told.iter().map(|diagnosis| convert(document, diagnosis)).collect()
}

fn convert(document: &Document, diagnosis: &Diagnosis) -> Diagnostic {
    let span = diagnosis.main_mark().map(|mark| mark.span).unwrap_or_default();
    let related = |mark: &Mark| {
        let quoted = || clip(document.source().slice(mark.context));
        let message = visible(&mark.label.clone().unwrap_or_else(quoted));
        DiagnosticRelatedInformation { location: document.location(mark.span), message }
    };
    let others = diagnosis.marks.iter().filter(|mark| mark.span != span);
    let is_unused = diagnosis.code == Code::UnusedDefinition.as_str();
    Diagnostic {
        range: document.range(span),
        severity: Some(match diagnosis.kind {
            Kind::Error | Kind::Issue => DiagnosticSeverity::ERROR,
            Kind::Warning | Kind::Unknown => DiagnosticSeverity::WARNING,
            Kind::Ok => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(diagnosis.code.to_owned())),
        source: Some(env!("CARGO_PKG_NAME").to_owned()),
        message: text::plain(diagnosis),
        related_information: Some(others.map(related).collect()),
        tags: is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}
