//! Comments that accept a finding: `// wfcheck: allow(situational with R9) the reason`.

use itertools::Itertools;

use super::{attribution, reading_named_in};
use crate::base::diagnostic::{Code, Diagnostic, Severity, quote};
use crate::base::source::{Source, Span};
use crate::base::suggest::nearest;
use crate::sleec::syntax::tree::{Comment, Tree};
use crate::sleec::syntax::words::normalise;

pub(super) const MARKER: &str = "wfcheck:";
const CHECKS: [&str; 5] =
    ["vacuous", "situational", "redundancy", "restrictiveness", "insufficiency"];

#[derive(Clone, Debug)]
pub(crate) struct Allow {
    /// From the marker to the closing bracket.
    pub span: Span,
    /// The item that it stands on or above.
    pub item: Span,
    /// The name of a check, or the code of a warning.
    pub kind: &'static str,
    /// The names of the other rules of a conflict, sorted.
    pub with: Vec<String>,
    pub reason: String,
}

fn kinds() -> impl Iterator<Item = &'static str> {
    let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning);
    let warnings = warnings
        .filter(|code| !matches!(code, Code::InvalidAllow | Code::UnusedAllow | Code::TkReading));
    CHECKS.into_iter().chain(warnings.map(|code| code.as_str()))
}

/// Whether a comment can accept a finding or a warning with this code.
#[cfg(feature = "workbench")]
pub(crate) fn can_be_allowed(code: &str) -> bool {
    kinds().any(|it| it == code)
}

/// For a comment that is meant for wfcheck, its text from the marker on, and after the marker.
pub(super) fn directive(comment: &str) -> Option<(&str, &str)> {
    let body = comment.trim_start_matches(|c: char| c == '/' || c == '*' || c.is_whitespace());
    let (start, rest) = body.split_at_checked(MARKER.len())?;
    start.eq_ignore_ascii_case(MARKER).then_some((body, rest))
}

fn names_rules(kind: &str) -> bool {
    CHECKS[..2].contains(&kind) || kind == Code::Unrealizable.as_str()
}

/// The allows of a file in the order of their items, and a warning for each that cannot be read.
pub(crate) fn read(tree: &Tree, source: &Source) -> (Vec<Allow>, Vec<Diagnostic>) {
    let (mut allows, mut warnings) = (Vec::new(), Vec::new());
    let items = tree.items().map(|(_, item)| item.span).collect_vec();
    for comment in &tree.comments {
        let text = source.slice(comment.span);
        let is_other = |rest| reading_named_in(text).is_some() || attribution::is_meant(rest);
        let Some((body, rest)) = directive(text).filter(|&(_, rest)| !is_other(rest)) else {
            continue;
        };
        let start = comment.span.end as usize - body.len();
        let span = Span::new(start, start + body.find(')').map_or(body.len(), |end| end + 1));
        let item = item_of(comment, &items, |&it| it, source).copied();
        match item.ok_or_else(no_item).and_then(|item| parse(rest, span, item)) {
            Ok(read) => allows.extend(read),
            Err((message, help)) => {
                warnings.push(Diagnostic::new(Code::InvalidAllow, span, message).with_help(help));
            }
        }
    }
    allows.sort_by_key(|allow: &Allow| allow.item);
    (allows, warnings)
}

/// What is wrong, and how to mend it.
type Fault = (String, String);

pub(super) fn no_item() -> Fault {
    let help = "put it above the item, or at the end of one of its lines";
    ("this comment belongs to no item".to_owned(), help.to_owned())
}

/// The item that holds a comment or ends on its line, or else the next one.
pub(super) fn item_of<'i, T>(
    comment: &Comment,
    items: &'i [T],
    span: fn(&T) -> Span,
    source: &Source,
) -> Option<&'i T> {
    let next = items.partition_point(|item| span(item).start < comment.span.start);
    let is_on = |item: &&T| source.line_of(span(item).end) >= source.line_of(comment.span.start);
    items[..next].last().filter(is_on).or(items.get(next))
}

fn parse(text: &str, span: Span, item: Span) -> Result<Vec<Allow>, Fault> {
    let malformed = || {
        let mut help = "write `// wfcheck: allow(redundancy) the reason`".to_owned();
        if !text.trim_start().to_lowercase().starts_with("al") {
            help += ", or `source` or `owner` and a text";
        }
        ("this comment is for wfcheck, but cannot be read".to_owned(), help)
    };
    let (word, rest) = text.split_once('(').ok_or_else(malformed)?;
    let (list, reason) = rest.split_once(')').ok_or_else(malformed)?;
    if !word.trim().eq_ignore_ascii_case("allow") {
        return Err(malformed());
    }
    let reason = reason.trim_end_matches("*/").split_whitespace().join(" ");
    let reason = reason.trim_start_matches([':', '-', ',', ' ']);
    let mut allows: Vec<Allow> = Vec::new();
    let mut takes_names = false;
    for word in list.split(|c: char| c == ',' || c.is_whitespace()).filter(|it| !it.is_empty()) {
        let lower = word.to_lowercase();
        match (kinds().find(|kind| *kind == lower), allows.last_mut()) {
            (Some(kind), _) => {
                allows.push(Allow { span, item, kind, with: Vec::new(), reason: reason.into() });
                takes_names = false;
            }
            (None, Some(last)) if lower == "with" && names_rules(last.kind) => {
                takes_names = true;
            }
            (None, Some(_)) if lower == "with" => {
                let message = "only a conflict or a core names other rules".to_owned();
                return Err((message, "leave out `with` and the names".to_owned()));
            }
            (None, Some(_)) if lower == "and" => {}
            (None, Some(last)) if takes_names => last.with.push(normalise(word).into_owned()),
            (None, _) => {
                let help = match nearest(&lower, kinds()) {
                    Some(kind) => format!("did you mean `{kind}`?"),
                    None => "`wfcheck explain` lists the kinds".to_owned(),
                };
                return Err((format!("{} is no kind of finding", quote(word)), help));
            }
        }
    }
    allows.iter_mut().for_each(|allow| allow.with.sort_unstable());
    if allows.is_empty() { Err(malformed()) } else { Ok(allows) }
}

impl Allow {
    pub fn unused(&self, help: impl Into<String>) -> Diagnostic {
        let message = format!("this `allow({})` matches no finding", self.kind);
        Diagnostic::new(Code::UnusedAllow, self.span, message).with_help(help)
    }
}

/// The allows of the item that holds an offset, each with its place among all.
pub(crate) fn allows_at(allows: &[Allow], offset: u32) -> impl Iterator<Item = (usize, &Allow)> {
    let first = allows.partition_point(|allow| allow.item.end <= offset);
    (first..).zip(&allows[first..]).take_while(move |(_, allow)| allow.item.start <= offset)
}

/// Marks the warnings that are allowed, and adds one for each allow that matches none although
/// warnings of its kind were `sought`.
pub(crate) fn accept_warnings(
    allows: &[Allow],
    warnings: &mut Vec<Diagnostic>,
    sought: impl Fn(&Allow, Code) -> bool,
) {
    let mut is_used = vec![false; allows.len()];
    for warning in warnings.iter_mut() {
        for (place, allow) in allows_at(allows, warning.span.start) {
            if allow.kind == warning.code.as_str() {
                (is_used[place], warning.allowed) = (true, Some(allow.reason.clone()));
            }
        }
    }
    for (allow, is_used) in allows.iter().zip(is_used) {
        let code = Code::ALL.iter().find(|code| code.as_str() == allow.kind);
        if !is_used && code.is_some_and(|&code| sought(allow, code)) {
            warnings.push(allow.unused("remove it"));
        }
    }
}
