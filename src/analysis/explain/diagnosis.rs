//! One finding, error or warning as the reader will see it, before it is laid out.

use super::Timeline;
use crate::analysis::checks::{Check, Subject};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::sleec::spec::RuleId;

#[derive(Default)]
pub(crate) struct Diagnosis {
    pub kind: Kind,
    pub code: &'static str,
    /// A few words, without a full stop.
    pub title: String,
    /// What is wrong, in a sentence or two. Empty for an error or a warning.
    pub story: String,
    pub marks: Vec<Mark>,
    pub timeline: Option<Timeline>,
    /// Further examples.
    pub more_timelines: Vec<Timeline>,
    pub remarks: Vec<Remark>,
    /// The issues that it reports, with one entry for each that has to be mended.
    pub issues: Vec<Check>,
    /// The subjects of the `Findings::results` that it tells of.
    pub subjects: Vec<Subject>,
    /// For a situational conflict, its place in `Findings::conflicts`.
    pub conflict: Option<usize>,
    /// The rules that take part, or that nearly prevent a concern. In file order.
    pub rules: Vec<RuleId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Error,
    Warning,
    Issue,
    Unknown,
    Ok,
    /// What the reader needs to know to judge the rest.
    Note,
}

/// A place in the file to point at.
pub(crate) struct Mark {
    /// What is underlined.
    pub span: Span,
    /// What is shown round it, such as the whole rule and its comment. It holds `span`.
    pub context: Span,
    pub label: Option<String>,
    /// Whether the fault is here. The other marks show related places.
    pub is_primary: bool,
}

/// A note or a piece of advice, which may have several lines.
pub(crate) enum Remark {
    Note(String),
    Help(String),
}

impl Diagnosis {
    pub fn new(kind: Kind, code: &'static str, title: String, story: String) -> Self {
        Diagnosis { kind, code, title, story, ..Diagnosis::default() }
    }

    pub(super) fn add_rules(&mut self, rules: impl IntoIterator<Item = RuleId>) {
        self.rules.extend(rules);
        self.rules.sort_unstable();
        self.rules.dedup();
    }

    pub(super) fn issue(check: Check, title: String, story: String) -> Self {
        Diagnosis { issues: vec![check], ..Diagnosis::new(Kind::Issue, check.name(), title, story) }
    }

    /// Whether it tells of a core, as an issue or as a warning.
    pub fn is_core(&self) -> bool {
        self.code == Code::Unrealizable.as_str()
    }

    /// The mark at which to report it, where only one can be given.
    pub fn main_mark(&self) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.is_primary).or(self.marks.first())
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.remarks.push(Remark::Note(text.into()));
    }

    pub fn help(&mut self, text: impl Into<String>) {
        self.remarks.push(Remark::Help(text.into()));
    }
}

impl From<&Diagnostic> for Diagnosis {
    fn from(diagnostic: &Diagnostic) -> Self {
        let mark = |span, label, is_primary| Mark { span, context: span, label, is_primary };
        let has_place = diagnostic.span != Span::default() || diagnostic.label.is_some();
        let primary = has_place.then(|| mark(diagnostic.span, diagnostic.label.clone(), true));
        let related =
            diagnostic.related.iter().map(|(span, label)| mark(*span, Some(label.clone()), false));
        let kind = if diagnostic.is_error() { Kind::Error } else { Kind::Warning };
        let (code, title) = (diagnostic.code.as_str(), diagnostic.message.clone());
        Diagnosis {
            marks: primary.into_iter().chain(related).collect(),
            remarks: diagnostic.help.iter().cloned().map(Remark::Help).collect(),
            ..Diagnosis::new(kind, code, title, String::new())
        }
    }
}
