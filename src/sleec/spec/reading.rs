//! The two meanings that tools give to one text, and the comment that chooses between them:
//! `// wfcheck: reading tk`.
//!
//! A reading is applied as the specification is built, so the rest of the program sees ordinary
//! limits.

use super::allow::directive;
use super::{Duration, Duty, DutyKind, Limit, Number};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::base::source::Source;
use crate::sleec::syntax::tree::Tree;

const KEYWORD: &str = "reading";

/// Whose meaning the time limits of a file have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reading {
    /// That of LEGOS-SLEEC: `then E` demands E at once, and `not E within d` still forbids E when
    /// exactly d has passed.
    #[default]
    Legos,
    /// That of SLEEC-TK: `then E` has no deadline, and `not E within d` allows E again when exactly
    /// d has passed.
    Tk,
}

impl Reading {
    /// Its name on the command line and in a comment.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Reading::Legos => "legos",
            Reading::Tk => "tk",
        }
    }

    /// The comment that chooses it.
    pub(crate) fn comment(self) -> String {
        format!("// wfcheck: {KEYWORD} {}", self.name())
    }

    /// The length to write after `within` so that a duty lasts up to and at its second `last`.
    pub(crate) fn length_to_write(self, kind: DutyKind, last: i64) -> i64 {
        last.saturating_add((self == Reading::Tk && kind == DutyKind::Prohibition).into())
    }

    /// Gives a duty, whose limit is as written, the limit that it has in this reading.
    pub(super) fn apply(self, mut duty: Duty) -> Duty {
        match (self, duty.kind, &mut duty.limit) {
            (Reading::Tk, DutyKind::Demand, Limit::Now) => {
                duty.limit = Limit::Eventually(duty.head);
            }
            (Reading::Tk, DutyKind::Prohibition, Limit::Within { from, to, .. }) => {
                to.seconds = second_before(to, from.as_ref());
            }
            _ => {}
        }
        duty
    }
}

/// The checks rely on a constant window never being empty. The end of an empty one therefore stays
/// a sum, and is treated like a measured end, which may always come before the start.
fn second_before(end: &Duration, start: Option<&Duration>) -> Number {
    let start = start.and_then(|it| it.seconds.as_constant()).unwrap_or(0);
    match &end.seconds {
        &Number::Constant(end) if end > start => Number::Constant(end - 1),
        other => Number::Sum(vec![other.clone(), Number::Constant(-1)]),
    }
}

/// What follows `wfcheck: reading`, if a comment starts so.
pub(crate) fn reading_named_in(comment: &str) -> Option<&str> {
    let (_, text) = directive(comment)?;
    let (word, name) = text.trim_start().split_at_checked(KEYWORD.len())?;
    word.eq_ignore_ascii_case(KEYWORD).then(|| name.trim_end_matches("*/").trim())
}

/// The reading that was `asked` for or that a comment names. It is an error if any two disagree.
pub(super) fn choose(
    asked: Option<Reading>,
    tree: &Tree,
    source: &Source,
    diagnostics: &mut Diagnostics,
) -> Option<Reading> {
    let mut chosen = asked;
    for span in tree.comments.iter().map(|comment| comment.span) {
        let Some(name) = reading_named_in(source.slice(span)) else { continue };
        let known = [Reading::Tk, Reading::Legos];
        let named = known.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        let (message, help) = match (named, chosen) {
            (None, _) => (
                "this comment names no reading that wfcheck knows".to_owned(),
                format!("write just `{}` or `{}`", known[0].comment(), known[1].comment()),
            ),
            (Some(named), Some(other)) if named != other => {
                let who = if asked.is_some() { "was asked for" } else { "is named above" };
                (
                    format!("this comment contradicts the reading `{}`, which {who}", other.name()),
                    "a file has one reading: drop one of the two".to_owned(),
                )
            }
            _ => {
                chosen = named;
                continue;
            }
        };
        diagnostics.push(Diagnostic::new(Code::InvalidReading, span, message).with_help(help));
    }
    chosen
}
