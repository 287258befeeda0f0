//! Helpers for pest's parse trees and errors, shared by the readers of all our grammars.

use pest::RuleType;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;

/// The children of one kind.
pub(crate) fn parts<'t, R: RuleType>(
    node: &Pair<'t, R>,
    rule: R,
) -> impl Iterator<Item = Pair<'t, R>> + use<'t, R> {
    node.clone().into_inner().filter(move |part| part.as_rule() == rule)
}

/// The furthest place that a grammar reached, and what it would have taken there.
#[derive(Debug)]
pub(crate) struct Failure<R> {
    pub offset: usize,
    /// Empty if the parser gave up for want of stack.
    pub expected: Vec<R>,
}

impl<R> From<Error<R>> for Failure<R> {
    fn from(error: Error<R>) -> Self {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let expected = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        Failure { offset, expected }
    }
}

impl<R> Failure<R> {
    /// The word at that place. It is empty at a symbol, and at the end.
    pub fn word<'t>(&self, text: &'t str) -> &'t str {
        let rest = &text[self.offset..];
        rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
    }

    /// Says what stands at that place instead of `wanted`, which may be empty.
    pub fn instead_of(&self, wanted: &str, text: &str) -> Diagnostic {
        let (rest, end) = (&text[self.offset..], text.trim_end().len());
        let length = self.word(text).len().max(rest.chars().next().map_or(0, char::len_utf8));
        let (span, found) = match length {
            0 => (Span::new(end, end), "the end of the file".to_owned()),
            _ => (Span::new(self.offset, self.offset + length), quote(&rest[..length])),
        };
        let wanted = if wanted.is_empty() { "something else" } else { wanted };
        Diagnostic::new(Code::Syntax, span, format!("expected {wanted}, but found {found}"))
    }
}
