//! Parses a file within its limits, and spells names so that they parse.

use itertools::Itertools;
use pest::Parser;
use pest::iterators::{Pair, Pairs};
use unicode_normalization::UnicodeNormalization;

use super::VERSION;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::pairs::Failure;
pub(super) use crate::base::pairs::parts;
use crate::base::source::Span;
use crate::base::suggest::nearest;
use crate::logic::fol::Int;

/// Room for the translation of deeply nested SLEEC, which takes several levels for each of its own.
pub(super) const MOST_NESTING: usize = 2_000;
const MOST_TOKENS: usize = 4_000_000;
const MOST_DIGITS: usize = 24;

const KEYWORDS: [&str; 14] = [
    "class", "formula", "goal", "without", "exists", "forall", "implies", "or", "and", "not",
    "true", "false", "boolean", "integer",
];

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/fol.pest"]
struct Grammar;

pub(super) type Node<'t> = Pair<'t, Rule>;
pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

pub(super) fn span(node: &Node) -> Span {
    // A rule that ends in an optional part takes in the blanks and comments after it.
    let last = std::iter::successors(Some(node.clone()), |it| it.clone().into_inner().next_back());
    Span::new(node.as_span().start(), last.last().map_or(0, |it| it.as_span().end()))
}

/// The first child of a kind that the grammar demands.
pub(super) fn part<'t>(node: &Node<'t>, rule: Rule) -> Node<'t> {
    parts(node, rule).next().expect("the grammar demands it")
}

pub(super) fn name(node: &Node) -> String {
    node.as_str().trim_matches('"').nfc().collect()
}

/// A name as a file has to write it: in quotes, unless it is a plain word.
pub(crate) fn spelled(name: &str) -> String {
    match Grammar::parse(Rule::word, name) {
        Ok(word) if word.as_str() == name => name.to_owned(),
        _ => format!("\"{name}\""),
    }
}

pub(super) fn number(node: &Node) -> Read<Int> {
    let is_short = node.as_str().trim_start_matches(['-', '0']).len() <= MOST_DIGITS;
    node.as_str().parse().ok().filter(|_| is_short).ok_or_else(|| {
        let message = format!("this number has more than the limit of {MOST_DIGITS} digits");
        Diagnostic::new(Code::InvalidNumber, span(node), message).into()
    })
}

pub(super) fn too_deep(span: Span) -> Box<Diagnostic> {
    let message = format!("this has more than the limit of {MOST_NESTING} levels of nesting");
    Diagnostic::new(Code::LimitExceeded, span, message).into()
}

pub(super) fn parse(text: &str) -> Read<Pairs<'_, Rule>> {
    // The version comes first, since a later one may have another grammar.
    if let Some(header) = Grammar::parse(Rule::opening, text).into_iter().flatten().next() {
        let version = part(&header, Rule::number);
        if version.as_str() != VERSION {
            let message = format!("version {} of FOL* is not supported", quote(version.as_str()));
            let error = Diagnostic::new(Code::Unsupported, span(&version), message);
            return Err(error.with_help(format!("this wfcheck reads version {VERSION}")).into());
        }
    }
    check_limits(text)?;
    Grammar::parse(Rule::file, text).map_err(|error| explain(&error.into(), text).into())
}

/// Checks the limits on nesting and length first, so that the parser's stack and memory are
/// bounded.
fn check_limits(text: &str) -> Read<()> {
    let (mut at, mut depth, mut tokens) = (0, 0_usize, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let here = Span::new(at, at + first.len_utf8());
        let up_to = |end: Option<usize>| end.unwrap_or(rest.len());
        at += match first {
            '/' if rest.starts_with("//") => up_to(rest.find(['\n', '\r'])),
            '/' if rest.starts_with("/*") => {
                let unclosed =
                    || Diagnostic::new(Code::UnclosedComment, here, "this comment has no `*/`");
                rest[2..].find("*/").ok_or_else(unclosed)? + 4
            }
            '"' => up_to(rest[1..].find('"').map(|end| end + 2)),
            _ if first.is_alphanumeric() => up_to(rest.find(|it: char| !it.is_alphanumeric())),
            _ => first.len_utf8(),
        };
        match first {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens += usize::from(!first.is_whitespace());
        if depth > MOST_NESTING {
            return Err(too_deep(here));
        } else if tokens > MOST_TOKENS {
            let message =
                format!("this file has more than the limit of {MOST_TOKENS} words and symbols");
            return Err(Diagnostic::new(Code::LimitExceeded, here, message).into());
        }
    }
    Ok(())
}

fn explain(failure: &Failure<Rule>, text: &str) -> Diagnostic {
    let rules = &failure.expected;
    let wanted = rules.iter().filter_map(|rule| {
        Some(match rule {
            Rule::EOI | Rule::kw_class => "`class`, `formula` or `goal`",
            Rule::expression | Rule::truth => "a formula or a value",
            Rule::and => "an operator",
            Rule::name | Rule::field => "a name",
            Rule::sort => "`boolean`, `integer` or a range such as `0..9`",
            Rule::limit => "a number",
            Rule::kw_fol => "`fol 1`",
            Rule::open_key => "`[`",
            Rule::close_key => "`]`",
            Rule::close_fields => "`}`",
            Rule::close => "`)`",
            Rule::comma => "a comma",
            Rule::colon => "a colon",
            Rule::dots => "`..`",
            Rule::dot if !rules.contains(&Rule::and) => "a full stop",
            _ => return None,
        })
    });
    let error = failure.instead_of(&wanted.unique().join(", or "), text);
    let word = failure.word(text);
    // A misspelt quantifier is taken for a name, and the error falls on its variable.
    let before = text[..failure.offset].trim_end();
    let previous = before.rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
    match (nearest(word, KEYWORDS), nearest(previous, ["exists", "forall"])) {
        _ if word == "def_start" => {
            error.with_help("this is SLEEC: `wfcheck translate` turns it into FOL*")
        }
        (Some(keyword), _) if keyword != word => error.suggesting(keyword),
        (Some(_), _) if rules.contains(&Rule::name) => {
            error.with_help(format!("to use a keyword as a name, write `\"{word}\"`"))
        }
        (_, Some(keyword)) if keyword != previous => {
            let span = Span::new(before.len() - previous.len(), before.len());
            Diagnostic { span, message: format!("{} is no quantifier", quote(previous)), ..error }
                .suggesting(keyword)
        }
        _ => error,
    }
}
