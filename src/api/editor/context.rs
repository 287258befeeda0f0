//! What can come next at the cursor. An unfinished item seldom parses, so this reads its tokens.

use super::document::Document;
use super::symbols::{Kind, across_comparison};
use crate::sleec::syntax::tokens::{Bracket, Token, TokenKind};
use crate::sleec::syntax::words::{BlockKind, BlockWord, Reserved, Word, unit_seconds};

#[derive(Clone, Copy)]
pub(super) enum Next {
    Words(&'static [&'static str]),
    Names(Kind),
    /// Rules and groups.
    Ranked,
    /// Numeric measures and constants.
    Numbers,
    /// The levels of this measure.
    Levels(usize),
    Units,
    Item(BlockKind),
    Block,
}

use Next::{Names, Words};

const OPERAND: [Next; 4] = [
    Names(Kind::Measure),
    Names(Kind::Constant),
    Words(&["not", "true", "false", "abs", "count of"]),
    EVENT,
];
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

    fn is_event(&self, token: &Token) -> bool {
        self.document.symbols.find(Kind::Event, self.text(token)).is_some()
    }

    /// The last words and symbols, as [`Self::keyword`] gives them. Missing ones are empty.
    fn last_keywords<const N: usize>(&self, tokens: &[Token]) -> [String; N] {
        std::array::from_fn(|place| {
            let at = (tokens.len() + place).checked_sub(N);
            at.map(|at| self.keyword(&tokens[at])).unwrap_or_default()
        })
    }

    /// `tokens` follow the word `state` or `fluent`.
    fn in_state(&self, tokens: &[Token]) -> Vec<Next> {
        let has = |word: &str| tokens.iter().any(|it| self.keyword(it) == word);
        let [last] = self.last_keywords(tokens);
        match &*last {
            _ if tokens.len() < 2 => Vec::new(),
            ":" => vec![Words(&["from"])],
            "from" | "until" | "," | "{" => vec![EVENT],
            "initially" => vec![Words(&["true", "false"])],
            _ if has("initially") => vec![Next::Item(self.block)],
            _ if has("until") || has(">") => vec![Words(&["initially"]), Next::Item(self.block)],
            _ if has("<") => Vec::new(),
            _ => vec![Words(&["until", "initially"]), Next::Item(self.block)],
        }
    }

    fn in_definitions(&self, tokens: &[Token]) -> Vec<Next> {
        let opens = |it: &Token| {
            ["event", "measure", "constant", "state", "fluent"].contains(&&*self.keyword(it))
        };
        if let Some(at) = tokens.iter().rposition(opens)
            && tokens[at].kind != TokenKind::Word(Word::Definition)
        {
            return self.in_state(&tokens[at + 1..]);
        }
        match self.last_keywords::<2>(tokens).each_ref().map(String::as_str) {
            [.., "event" | "measure" | "constant" | "scale" | "(" | "{" | ","] => Vec::new(),
            [.., ":"] => vec![Words(&["boolean", "numeric", "decimal", "scale"])],
            [.., "as"] => vec![Words(&["system", "environment"])],
            [.., "=" | ">"] => vec![Names(Kind::Constant)],
            ["event", _] | [.., "boolean" | "numeric" | "decimal" | ")" | "}"] => {
                vec![Next::Item(self.block), Words(&["as"])]
            }
            _ => vec![Next::Item(self.block)],
        }
    }

    fn in_statements(&self, tokens: &[Token]) -> Vec<Next> {
        let item = Next::Item(self.block);
        let (is_rule, is_relation) =
            (self.block == BlockKind::Rules, !self.block.has_named_items());
        let opening = Words(if is_rule {
            &["when", "never", "at most", "overrides"]
        } else {
            &["when", "exists"]
        });
        let clause = tokens.iter().rposition(|token| self.starts_clause(token));
        if is_rule && let Some(next) = self.in_list(tokens, clause) {
            return next;
        }
        let Some(at) = clause else {
            return vec![if tokens.is_empty() || is_relation { item } else { opening }];
        };
        let (word, rest) = (self.keyword(&tokens[at]), &tokens[at + 1..]);
        if !is_relation && self.ends_in_item_name(rest) {
            return vec![opening];
        }
        let back = |steps: usize| at.checked_sub(steps).map(|at| self.keyword(&tokens[at]));
        let condition = |rest: &[Token], then: &[Next]| match self.operand(rest) {
            Some(operand) => operand,
            None => match self.last_keywords::<2>(rest).each_ref().map(String::as_str) {
                [_, "happened"] | ["of", _] => {
                    [&[Words(&["in the last", "and", "or"])], then].concat()
                }
                _ => [&[Words(&["and", "or"])], then].concat(),
            },
        };
        let trigger = |then: &[Next]| match rest {
            [] => vec![EVENT, Names(Kind::Measure), Words(&["not", "abs", "count of"])],
            [only] if self.is_event(only) => {
                [&[Words(&["and"])], then, &[Words(&["happened"])]].concat()
            }
            [first, second, ..] if self.is_event(first) && second.kind.is(Reserved::And) => {
                condition(rest, then)
            }
            // A file that is being written may not have defined its event yet.
            [first, ..] if !self.may_start_condition(first) => match rest {
                [_] => [&[Words(&["and"])], then].concat(),
                _ => condition(rest, then),
            },
            _ => condition(rest, &[Words(&["becomes true"])]),
        };
        let overridden = Words(if is_rule { &["if overridden then"] } else { &[] });
        let earlier =
            tokens[..at].iter().rfind(|it| self.starts_clause(it)).map(|it| self.keyword(it));
        let continuations = match self.block {
            _ if earlier.as_deref() == Some("most") => overridden,
            BlockKind::Rules => {
                Words(&["unless", "otherwise", "else", "until", "if overridden then"])
            }
            BlockKind::Relations => Words(&[]),
            _ => Words(&["unless", "otherwise", "else", "until", "while", "meanwhile"]),
        };
        let is_bracket = |token: &Token| matches!(token.kind, TokenKind::Open(_));
        match word.as_str() {
            "when" if back(2).as_deref() == Some("never") => condition(rest, &[overridden, item]),
            "when" | "exists" if is_rule || is_relation => trigger(&[Words(&["then"])]),
            "when" | "exists" => trigger(&[Words(&["then", "while", "meanwhile"]), item]),
            "becomes" if rest.is_empty() => vec![Words(&["true"])],
            "becomes" if earlier.as_deref() == Some("until") => vec![item],
            "becomes" if is_rule || is_relation => vec![Words(&["then"])],
            "becomes" => vec![Words(&["then", "while", "meanwhile"]), item],
            "meanwhile" => vec![opening],
            "until" if is_relation => trigger(&[item]),
            "never" | "until" if rest.is_empty() => vec![EVENT],
            "never" => vec![Words(&["when"]), overridden, item],
            "at" => vec![Words(&["most"])],
            "most" => match rest.last() {
                Some(last) if self.is_event(last) => vec![Words(&["within"])],
                Some(last) if last.kind.ends_operand() => vec![EVENT],
                _ => vec![Next::Numbers],
            },
            "if" => vec![Words(if rest.is_empty() { &["overridden then"] } else { &["then"] })],
            "group" | "overrides" => match rest.last() {
                None if word == "overrides" => vec![Next::Ranked],
                Some(last) if last.kind == TokenKind::Symbol(':') => vec![Next::Ranked],
                _ if word == "group" && rest.len() < 2 => Vec::new(),
                _ => vec![item],
            },
            "then" if is_relation => condition(rest, &[Words(&["until", "for"]), item]),
            "then" | "while" | "otherwise" | "else" => match rest.last() {
                _ if rest.iter().all(is_bracket) => vec![EVENT, Words(&["not"])],
                Some(last) if last.kind.is(Reserved::Not) => vec![EVENT],
                _ => vec![
                    Words(&["within", "eventually", "immediately", "every"]),
                    continuations,
                    item,
                ],
            },
            "until" | "eventually" | "immediately" => vec![continuations, item],
            "unless" => condition(rest, &[Words(&["then", "unless"]), overridden, item]),
            "within" | "for" | "every" => match rest.last() {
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

    /// What comes next in a list of rules and groups, if the tokens end in one. `clause` is where
    /// the last clause starts. The only other comma in a rule block is that of a window.
    fn in_list(&self, tokens: &[Token], clause: Option<usize>) -> Option<Vec<Next>> {
        let start = clause.map_or(0, |at| at + 1);
        let comma = tokens[start..].iter().rposition(|it| it.kind == TokenKind::Symbol(','))?;
        let (before, after) = tokens.split_at(start + comma);
        let square = before[start..].iter().rfind(|it| ["[", "]"].contains(&self.text(it)));
        let is_window = square.is_some_and(|it| self.text(it) == "[");
        let is_higher_side = before[start..].iter().any(|it| it.starts_line) || clause.is_none();
        match after {
            _ if is_window => None,
            [_] => Some(vec![Next::Ranked]),
            _ => is_higher_side.then(|| vec![Words(&["overrides"]), Next::Item(self.block)]),
        }
    }

    fn may_start_condition(&self, token: &Token) -> bool {
        let word = self.keyword(token);
        token.kind != TokenKind::Word(Word::Name) || ["", "abs", "count"].contains(&&*word)
    }

    /// What has to come next in `happened`, `count of` or `in the last`, if anything does.
    fn in_look_back(&self, condition: &[Token]) -> Option<Next> {
        let last = condition.last()?;
        let start = condition.iter().rposition(|it| self.keyword(it) == "last");
        let is_open =
            start.is_some_and(|at| !condition[at..].iter().any(|it| self.ends_duration(it)));
        Some(match self.last_keywords::<2>(condition).each_ref().map(String::as_str) {
            [_, "count"] => Words(&["of"]),
            ["count", "of"] => EVENT,
            [_, "in"] => Words(&["the last"]),
            ["in", "the"] => Words(&["last"]),
            ["the", "last"] => Next::Numbers,
            _ if is_open && last.kind.ends_operand() => Next::Units,
            _ if is_open => Next::Numbers,
            [before, _] if before != "of" && self.is_event(last) => Words(&["happened"]),
            _ => return None,
        })
    }

    fn starts_clause(&self, token: &Token) -> bool {
        let word = self.keyword(token);
        let in_relation = token.kind == TokenKind::Word(Word::Relation) && !word.is_empty()
            || ["measure", "imply", "iff", "opposite", "negate", "invariant", "for"]
                .contains(&&*word);
        match &*word {
            "when" | "then" | "until" | "becomes" => true,
            "at" | "most" | "if" | "group" | "overrides" => self.block == BlockKind::Rules,
            _ if self.block == BlockKind::Relations => in_relation,
            "exists" | "never" | "while" | "meanwhile" | "unless" => true,
            word => ["otherwise", "else", "within", "eventually", "immediately", "every"]
                .contains(&word),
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
        if let Some(next) = self.in_look_back(condition) {
            return Some(vec![next]);
        }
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
