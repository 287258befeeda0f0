//! The openings of items that are told by words which may be names anywhere else.
//!
//! Each look goes a few tokens ahead, far enough to rule out every text in which the word is a name.

use std::iter::Peekable;

use super::tokens::{Token, TokenKind, Tokens, tokens};
use super::words::{Reserved, Word};
use crate::base::source::Span;

/// Whether `token` is one of `words`, in any case.
pub(super) fn is_among(text: &str, token: Token, words: &[&str]) -> bool {
    let spelling = &text.as_bytes()[token.span.range()];
    words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(spelling))
}

/// If a group or a priority starts with the name `first`, the end of the words that show it.
pub(super) fn end_of_ranking_opening(text: &str, first: Token) -> Option<u32> {
    let ahead = || Ahead::from(text, first.span.start);
    let group = is_among(text, first, &["group"]).then(|| ahead().group()).flatten();
    // This is asked of most names, so the next character rules out nearly all of them.
    let next = text.as_bytes()[first.span.end as usize..].trim_ascii_start().first();
    let is_ruled_out = next.is_some_and(|it| it.is_ascii_graphic() && !b"oO,.-/".contains(it));
    group.or_else(|| (!is_ruled_out).then(|| ahead().priority()).flatten())
}

fn is_name(token: Token) -> bool {
    matches!(token.kind, TokenKind::Word(word) if !matches!(word, Word::Reserved(_) | Word::Block(_)))
}

/// The tokens from some place on, without the comments.
#[derive(Clone)]
pub(super) struct Ahead<'t> {
    text: &'t str,
    tokens: Peekable<Tokens<'t>>,
    /// The end of the last token that was taken.
    end: u32,
}

impl<'t> Ahead<'t> {
    pub fn from(text: &'t str, start: u32) -> Self {
        let tokens = tokens(text, Span::new(start as usize, text.len())).peekable();
        Ahead { text, tokens, end: start }
    }

    /// `never` and an event, or `at most` and the start of an amount.
    pub fn opens_guard(mut self) -> bool {
        if self.word("never") {
            return self.take(is_name);
        }
        let starts_amount = |it: Token| {
            matches!(it.kind, TokenKind::Number | TokenKind::Open(_) | TokenKind::Symbol('-'))
                || is_name(it)
        };
        self.word("at") && self.word("most") && self.take(starts_amount)
    }

    /// `state name:` or `fluent name <`.
    pub fn opens_state(mut self) -> bool {
        (self.word("state") || self.word("fluent"))
            && self.take(is_name)
            && (self.symbol(':') || self.symbol('<'))
    }

    /// The end of `group name:`, unless that is an event called `group` and the next rule's name.
    fn group(mut self) -> Option<u32> {
        let is_group = self.word("group") && self.item_name() && self.symbol(':');
        (is_group && !self.clone().symbol('=') && !self.is_rule_body()).then_some(self.end)
    }

    /// The end of `names overrides name`, unless the last name is that of the next rule.
    fn priority(mut self) -> Option<u32> {
        let start = self.clone();
        while self.item_name() {
            if self.word("overrides") {
                // After these two words, `overrides` may be an event.
                let may_be_event = start.clone().word("never") || start.clone().word("until");
                let may_name_rule = may_be_event || self.clone().take(|it| it.starts_line);
                let is_priority = !self.is_rule_body() && self.item_name();
                return (is_priority && !(may_name_rule && self.is_rule_body()))
                    .then_some(self.end);
            }
            if !self.symbol(',') {
                break;
            }
        }
        None
    }

    /// Whether what comes next is what follows the name of a rule.
    fn is_rule_body(&self) -> bool {
        let is_mark = |it: Token| it.kind.is(Reserved::When) || it.kind == TokenKind::Symbol(':');
        self.clone().take(is_mark) || self.clone().opens_guard()
    }

    /// Takes a name such as `R1`, `R-1` or `2.1a`.
    fn item_name(&mut self) -> bool {
        while self.take(|it| is_name(it) || it.kind == TokenKind::Number) {
            let end = self.end;
            let joins =
                |it: Token| it.span.start == end && matches!(it.kind, TokenKind::Symbol('.' | '-'));
            if !self.take(joins) {
                return true;
            }
        }
        false
    }

    fn word(&mut self, word: &str) -> bool {
        let text = self.text;
        self.take(|it| is_among(text, it, &[word]))
    }

    fn symbol(&mut self, symbol: char) -> bool {
        self.take(|it| it.kind == TokenKind::Symbol(symbol))
    }

    fn take(&mut self, fits: impl FnOnce(Token) -> bool) -> bool {
        while self.tokens.next_if(|it| it.kind == TokenKind::Comment).is_some() {}
        let taken = self.tokens.next_if(|&it| fits(it));
        taken.inspect(|it| self.end = it.span.end).is_some()
    }
}
