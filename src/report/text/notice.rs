//! One thing to tell the reader, before it is laid out. Its strings are not yet escaped.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) struct Notice {
    pub kind: Kind,
    pub code: &'static str,
    pub title: String,
    pub marks: Vec<Mark>,
    pub footers: Vec<Footer>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Error,
    Warning,
    Issue,
    Unknown,
    Ok,
}

/// A place in the file to point at.
pub(super) struct Mark {
    /// What is underlined.
    pub span: Span,
    /// What is shown round it, such as the whole rule. It holds `span`.
    pub context: Span,
    pub label: Option<String>,
    /// The fault is here; other marks bear on it.
    pub is_primary: bool,
}

/// A remark under the excerpts. It may have several lines.
pub(super) enum Footer {
    Note(String),
    Help(String),
}

impl From<&Diagnostic> for Notice {
    fn from(diagnostic: &Diagnostic) -> Self {
        let mark = |span, label, is_primary| Mark { span, context: span, label, is_primary };
        let has_place = diagnostic.span != Span::default() || diagnostic.label.is_some();
        let primary = has_place.then(|| mark(diagnostic.span, diagnostic.label.clone(), true));
        let related =
            diagnostic.related.iter().map(|(span, label)| mark(*span, Some(label.clone()), false));
        Notice {
            kind: if diagnostic.is_error() { Kind::Error } else { Kind::Warning },
            code: diagnostic.code.as_str(),
            title: diagnostic.message.clone(),
            marks: primary.into_iter().chain(related).collect(),
            footers: diagnostic.help.iter().cloned().map(Footer::Help).collect(),
        }
    }
}
