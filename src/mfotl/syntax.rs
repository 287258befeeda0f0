//! Parses a file, and gives its operators their precedence.

use std::sync::LazyLock;

use itertools::Itertools;
use pest::Parser;
use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};

use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::base::pairs::Failure;
pub(super) use crate::base::pairs::parts;
use crate::base::source::Span;
use crate::base::workers::MAX_NESTING;

/// The most words, numbers and brackets in one file. It bounds the depth of every later stage.
const MOST_TOKENS: usize = 20_000;

pub(super) const FLOATS: (&str, &str) = ("floats are", "count in a smaller unit, such as cents");
const RECORDS: (&str, &str) = ("records are", "give each field an argument of its own");

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/mfotl.pest"]
struct Grammar;

pub(super) type Node<'t> = Pair<'t, Rule>;

pub(super) fn span(node: &Node) -> Span {
    let start = node.as_span().start();
    Span::new(start, start + node.as_str().trim_end().len())
}

pub(super) enum Tree<'t> {
    Operand(Node<'t>),
    Prefix(Node<'t>, Box<Tree<'t>>),
    /// Two or more operands. Only `AND` and `OR` have more than two.
    Infix(Node<'t>, Vec<Tree<'t>>),
}

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let temporal = [Rule::next, Rule::once, Rule::eventually, Rule::past_always, Rule::always];
    PrattParser::new()
        .op(Op::prefix(Rule::define) | Op::prefix(Rule::aggregation))
        .op(Op::infix(Rule::since, Assoc::Right) | Op::infix(Rule::until, Assoc::Right))
        .op(temporal.into_iter().fold(Op::prefix(Rule::previous), |all, it| all | Op::prefix(it)))
        .op(Op::prefix(Rule::exists) | Op::prefix(Rule::forall))
        .op(Op::infix(Rule::equiv, Assoc::Left))
        .op(Op::infix(Rule::implies, Assoc::Right) | Op::infix(Rule::iff, Assoc::Right))
        .op(Op::infix(Rule::or, Assoc::Left))
        .op(Op::infix(Rule::and, Assoc::Left))
        .op(Op::prefix(Rule::not))
});

pub(super) fn tree<'t>(formula: &Node<'t>) -> Tree<'t> {
    let nodes =
        formula.clone().into_inner().filter(|it| !matches!(it.as_rule(), Rule::open | Rule::close));
    PRECEDENCE
        .map_primary(|node| {
            if node.as_rule() == Rule::formula { tree(&node) } else { Tree::Operand(node) }
        })
        .map_prefix(|operator, operand| Tree::Prefix(operator, Box::new(operand)))
        .map_infix(|left, operator, right| match (left, operator.as_rule()) {
            (Tree::Infix(first, mut operands), rule @ (Rule::and | Rule::or))
                if first.as_rule() == rule =>
            {
                operands.push(right);
                Tree::Infix(first, operands)
            }
            (left, _) => Tree::Infix(operator, vec![left, right]),
        })
        .parse(nodes)
}

pub(super) fn parse(start: Rule, text: &str) -> Result<Pairs<'_, Rule>, Vec<Diagnostic>> {
    let errors = survey(text);
    if !errors.is_empty() {
        return Err(errors);
    }
    Grammar::parse(start, text).map_err(|error| vec![explain(&error.into(), text)])
}

/// Checks the limits, and finds the features of MonPoly that are not supported.
fn survey(text: &str) -> Vec<Diagnostic> {
    const MOST_BYTES: usize = 1 << 20;
    let over = |span, limit: &str| {
        let message = format!("this file has more than the limit of {limit}");
        vec![Diagnostic::new(Code::LimitExceeded, span, message)]
    };
    if text.len() > MOST_BYTES {
        return over(Span::default(), "1 MiB");
    }
    let (mut errors, mut depth) = (Vec::new(), 0_usize);
    for (count, token) in Grammar::parse(Rule::survey, text).into_iter().flatten().enumerate() {
        match token.as_str() {
            "(" | "[" | "LET" => depth += 1,
            ")" | "]" | "IN" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return over(span(&token), &format!("{MAX_NESTING} levels of nesting"));
        } else if count > MOST_TOKENS {
            return over(span(&token), &format!("{MOST_TOKENS} words and brackets"));
        }
        let (what, help) = match token.as_rule() {
            Rule::unclosed => {
                let (what, length) =
                    if token.as_str().starts_with('"') { ("string", 1) } else { ("comment", 2) };
                let start = token.as_span().start();
                let message = format!("this {what} is never closed");
                let place = Span::new(start, start + length);
                errors.push(Diagnostic::new(Code::Syntax, place, message));
                continue;
            }
            Rule::float if matches!(token.as_str(), "AVG" | "MED") => (
                "`AVG` and `MED` give floats, which are",
                "compare a `SUM` with a multiple of a `CNT`",
            ),
            Rule::float => FLOATS,
            Rule::regular => {
                ("regular expressions are", "use `SINCE` and `UNTIL`, and `=` on strings")
            }
            Rule::record => RECORDS,
            Rule::slashes => ("comments with `//` are", "start a comment with `#`"),
            Rule::letpast => {
                ("`LETPAST` is", "use `SINCE`, or let the system log the fact as an event")
            }
            Rule::other_feature => {
                ("this feature of MonPoly is", "let the system log the fact as an event")
            }
            _ => continue,
        };
        errors.push(unsupported((what, help), span(&token)));
    }
    errors.truncate(MAX_ERRORS);
    errors
}

pub(super) fn unsupported((what, help): (&str, &str), place: Span) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, place, format!("{what} not supported")).with_help(help)
}

fn explain(failure: &Failure<Rule>, text: &str) -> Diagnostic {
    let (before, rest) = text.split_at(failure.offset);
    let is_field = rest.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
    if is_field && before.ends_with(char::is_alphanumeric) {
        return unsupported(RECORDS, Span::new(failure.offset, failure.offset + 1));
    }
    let wanted = failure.expected.iter().filter_map(|rule| {
        Some(match rule {
            Rule::formula | Rule::truth => "a formula",
            Rule::and => "an operator such as `AND`",
            Rule::term | Rule::factor | Rule::product | Rule::number => "a value",
            Rule::order => "a comparison",
            Rule::name | Rule::argument | Rule::declaration => "a name",
            Rule::duration => "a time such as `30d`",
            Rule::open => "`(`",
            Rule::close | Rule::upper_bracket => "a closing bracket",
            Rule::comma => "a comma",
            Rule::dot => "a full stop",
            Rule::kw_in => "`IN`",
            _ => return None,
        })
    });
    let error = failure.instead_of(&wanted.unique().take(3).join(" or "), text);
    let word = failure.word(text);
    let capitals = word.to_uppercase();
    match Grammar::parse(Rule::keyword, &capitals) {
        Ok(_) if capitals != word => error.suggesting(&capitals),
        _ => error,
    }
}
