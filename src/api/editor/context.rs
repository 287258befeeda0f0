//! What can come next at the cursor. An unfinished item seldom parses, so this reads its tokens.

use super::document::Document;
use super::symbols::{Kind, across_comparison};
use crate::sleec::syntax::tokens::{Bracket, Token, TokenKind};
use crate::sleec::syntax::words::{BlockKind, BlockWord, Reserved, Word, unit_seconds};

#[derive(Clone, Copy)]
pub(super) enum Next {
    Words(&'static [&'static str]),
    Names(Kind),
    /// Numeric measures and constants.
    Numbers,
    /// The levels of this measure.
    Levels(usize),
    Units,
    Item(BlockKind),
    Block,
}

use Next::{Names, Words};

const OPERAND: [Next; 3] =
    [Names(Kind::Measure), Names(Kind::Constant), Words(&["not", "true", "false"])];
const EVENT: Next = Names(Kind::Event);

pub(super) fn next(document: &Document, before: &[Token]) -> Vec<Next> {
    let edge = before.iter().rposition(|it| matches!(it.kind, TokenKind::Word(Word::Block(_))));
    let Some((TokenKind::Word(Word::Block(BlockWord::Start(block))), tokens)) =
        edge.map(|at| (before[at].kind, &before[at + 1..]))
    else {
        return vec![Next::Block];
    };
    let context = Context { document, block };
    match block {
        BlockKind::Definitions => context.in_definitions(tokens),
        _ => context.in_statements(tokens),
    }
}

struct Context<'d> {
    document: &'d Document,
    block: BlockKind,
}

impl Context<'_> {
    fn text(&self, token: &Token) -> &str {
        self.document.source().slice(token.span)
    }

    /// The token in lower case, or an empty string if the file defines it as a name.
    fn keyword(&self, token: &Token) -> String {
        let kinds = [Kind::Event, Kind::Measure, Kind::Constant, Kind::Level];
        let is_name =
            kinds.iter().any(|&it| self.document.symbols.find(it, self.text(token)).is_some());
        if is_name { String::new() } else { self.text(token).to_ascii_lowercase() }
    }

    fn in_definitions(&self, tokens: &[Token]) -> Vec<Next> {
        let last = tokens[tokens.len().saturating_sub(2)..].iter().map(|it| self.keyword(it));
        let last: Vec<_> = last.collect();
        match last.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [.., "event" | "measure" | "constant" | "scale" | "(" | "{" | ","] => Vec::new(),
            [.., ":"] => vec![Words(&["boolean", "numeric", "scale"])],
            [.., "as"] => vec![Words(&["system", "environment"])],
            [.., "=" | ">"] => vec![Names(Kind::Constant)],
            ["event", _] | [.., "boolean" | "numeric" | ")" | "}"] => {
                vec![Next::Item(self.block), Words(&["as"])]
            }
            _ => vec![Next::Item(self.block)],
        }
    }

    fn in_statements(&self, tokens: &[Token]) -> Vec<Next> {
        let item = Next::Item(self.block);
        let (is_rule, is_relation) =
            (self.block == BlockKind::Rules, !self.block.has_named_items());
        let opening = Words(if is_rule { &["when", "never"] } else { &["when", "exists"] });
        let Some(at) = tokens.iter().rposition(|token| self.starts_clause(token)) else {
            return vec![if tokens.is_empty() || is_relation { item } else { opening }];
        };
        let (word, rest) = (self.keyword(&tokens[at]), &tokens[at + 1..]);
        if !is_relation && self.ends_in_item_name(rest) {
            return vec![opening];
        }
        let back = |steps: usize| at.checked_sub(steps).map(|at| self.keyword(&tokens[at]));
        let condition = |rest: &[Token], then: &[Next]| match self.operand(rest) {
            Some(operand) => operand,
            None => [&[Words(&["and", "or"])], then].concat(),
        };
        let trigger = |then: &[Next]| match rest {
            [] => vec![EVENT],
            [_] => [&[Words(&["and"])], then].concat(),
            _ => condition(rest, then),
        };
        let continuations = match self.block {
            BlockKind::Rules => Words(&["unless", "otherwise", "else", "until"]),
            BlockKind::Relations => Words(&[]),
            _ => Words(&["unless", "otherwise", "else", "until", "while", "meanwhile"]),
        };
        let is_bracket = |token: &Token| matches!(token.kind, TokenKind::Open(_));
        match word.as_str() {
            "when" if back(2).as_deref() == Some("never") => condition(rest, &[item]),
            "when" | "exists" if is_rule || is_relation => trigger(&[Words(&["then"])]),
            "when" | "exists" => trigger(&[Words(&["then", "while", "meanwhile"]), item]),
            "meanwhile" => vec![opening],
            "never" | "until" if rest.is_empty() => vec![EVENT],
            "never" => vec![Words(&["when"]), item],
            "until" if is_relation => trigger(&[item]),
            "then" if is_relation => condition(rest, &[Words(&["until", "for"]), item]),
            "then" | "while" | "otherwise" | "else" => match rest.last() {
                _ if rest.iter().all(is_bracket) => vec![EVENT, Words(&["not"])],
                Some(last) if last.kind.is(Reserved::Not) => vec![EVENT],
                _ => vec![Words(&["within", "eventually"]), continuations, item],
            },
            "until" | "eventually" => vec![continuations, item],
            "unless" => condition(rest, &[Words(&["then", "unless"]), item]),
            "within" | "for" => match rest.last() {
                Some(last) if self.ends_duration(last) => vec![continuations, item],
                Some(last) if last.kind.ends_operand() => vec![Next::Units],
                _ => vec![Next::Numbers],
            },
            "measure" => vec![Words(&["imply", "iff", "mutualExclusive", "opposite", "invariant"])],
            "invariant" => condition(rest, &[item]),
            _ if back(1).as_deref() == Some("measure") => condition(rest, &[OPERAND[0], item]),
            _ if rest.is_empty() => vec![EVENT],
            "includes" | "effect" | "forbid" | "causation" => condition(&rest[1..], &[item]),
            _ => vec![if rest.len() == 1 { EVENT } else { item }],
        }
    }

    fn starts_clause(&self, token: &Token) -> bool {
        let word = self.keyword(token);
        let in_relation = token.kind == TokenKind::Word(Word::Relation) && !word.is_empty()
            || ["measure", "imply", "iff", "opposite", "negate", "invariant", "for"]
                .contains(&&*word);
        match &*word {
            "when" | "then" | "until" => true,
            _ if self.block == BlockKind::Relations => in_relation,
            "exists" | "never" | "while" | "meanwhile" | "unless" => true,
            word => ["otherwise", "else", "within", "eventually"].contains(&word),
        }
    }

    fn ends_duration(&self, token: &Token) -> bool {
        let unit = self.keyword(token);
        token.kind == TokenKind::Close(Bracket::Square)
            || unit_seconds(unit.trim_start_matches(|c: char| c.is_ascii_digit())).is_some()
    }

    /// Whether a whole clause is followed by the name of the next item, on a line of its own.
    fn ends_in_item_name(&self, rest: &[Token]) -> bool {
        let Some(at) = rest.iter().rposition(|token| token.starts_line) else { return false };
        let line = &rest[at..];
        let name = line.iter().take_while(|it| it.kind != TokenKind::Symbol(':'));
        at > 0
            && rest[at - 1].kind.ends_operand()
            && matches!(line[0].kind, TokenKind::Word(Word::Name) | TokenKind::Number)
            && name.clone().zip(name.skip(1)).all(|(a, b)| a.span.end == b.span.start)
    }

    /// The operands that can come next, or `None` if the condition already ends in one.
    fn operand(&self, condition: &[Token]) -> Option<Vec<Next>> {
        let last = condition.last().map(|token| token.kind);
        if last.is_some_and(TokenKind::ends_operand) {
            return None;
        }
        let symbols = &self.document.symbols;
        let other = across_comparison(condition.iter().rev());
        let measure =
            other.and_then(|it| symbols.find(Kind::Measure, self.document.source().slice(it)));
        Some(match (measure, last) {
            (_, Some(TokenKind::Open(Bracket::Curly))) => vec![Names(Kind::Measure)],
            (Some(it), _) if symbols.levels(it).next().is_some() => vec![Next::Levels(it)],
            (Some(it), _) if symbols.all[it].is_qualitative => vec![Words(&["true", "false"])],
            (_, Some(TokenKind::Symbol(_))) => vec![Next::Numbers],
            _ => OPERAND.to_vec(),
        })
    }
}
