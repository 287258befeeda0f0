//! The words, symbols and comments of any text, whether or not it parses.

use super::words::{Reserved, Word};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Nothing but space and comments comes before it on its line.
    pub starts_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word(Word),
    /// Digits, with any letters that follow at once, as in `30s`.
    Number,
    Open(Bracket),
    Close(Bracket),
    /// Any other character, each on its own. Every kind of dash is given as `-`.
    Symbol(char),
    Comment,
    /// A `/*` without its `*/`, and the rest of the text.
    UnclosedComment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bracket {
    Round,
    Curly,
    Square,
}

impl Bracket {
    pub fn closer(self) -> &'static str {
        [")", "}", "]"][self as usize]
    }
}

impl TokenKind {
    /// Whether an operand, and so perhaps an item, can end with this token.
    pub fn ends_operand(self) -> bool {
        match self {
            Self::Word(Word::Reserved(word)) => matches!(word, Reserved::True | Reserved::False),
            Self::Word(Word::Block(_)) => false,
            Self::Word(_) | Self::Number | Self::Close(_) => true,
            _ => false,
        }
    }

    pub fn is(self, word: Reserved) -> bool {
        self == Self::Word(Word::Reserved(word))
    }
}

/// The tokens of a part of `text`, in order.
pub(crate) fn tokens(text: &str, span: Span) -> Tokens<'_> {
    Tokens { text: &text[..span.end as usize], offset: span.start as usize, at_line_start: true }
}

/// The same without the comments.
pub(crate) fn code_tokens(text: &str, span: Span) -> impl Iterator<Item = Token> {
    tokens(text, span).filter(|token| token.kind != TokenKind::Comment)
}

#[derive(Clone, Debug)]
pub(crate) struct Tokens<'t> {
    text: &'t str,
    offset: usize,
    at_line_start: bool,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let first = loop {
            match *self.text.as_bytes().get(self.offset)? {
                b' ' => {
                    self.offset += 1;
                    continue;
                }
                visible @ b'!'..=b'~' => break char::from(visible),
                _ => {}
            }
            let c = self.text[self.offset..].chars().next()?;
            if !is_space(c) {
                break c;
            }
            self.at_line_start |= is_line_end(c);
            self.offset += c.len_utf8();
        };
        let rest = &self.text[self.offset..];
        let (kind, length) = match first {
            '(' => (TokenKind::Open(Bracket::Round), 1),
            '{' => (TokenKind::Open(Bracket::Curly), 1),
            '[' => (TokenKind::Open(Bracket::Square), 1),
            ')' => (TokenKind::Close(Bracket::Round), 1),
            '}' => (TokenKind::Close(Bracket::Curly), 1),
            ']' => (TokenKind::Close(Bracket::Square), 1),
            '/' if rest.starts_with("//") => {
                (TokenKind::Comment, rest.find(is_line_end).unwrap_or(rest.len()))
            }
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(inside) => (TokenKind::Comment, inside + 4),
                None => (TokenKind::UnclosedComment, rest.len()),
            },
            '0'..='9' => (TokenKind::Number, word(rest).len()),
            '\u{2010}'..='\u{2014}' | '\u{2212}' => (TokenKind::Symbol('-'), first.len_utf8()),
            _ if is_name_part(first) => {
                let word = word(rest);
                (TokenKind::Word(Word::of(word)), word.len())
            }
            _ => (TokenKind::Symbol(first), first.len_utf8()),
        };
        let span = Span::new(self.offset, self.offset + length);
        let token = Token { kind, span, starts_line: self.at_line_start };
        self.offset += length;
        self.at_line_start &= kind == TokenKind::Comment;
        Some(token)
    }
}

fn word(text: &str) -> &str {
    let ascii =
        text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return &text[..ascii];
    }
    let end = text.find(|c| !is_name_part(c) && !is_joiner(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(is_joiner)
}

pub(crate) fn is_name_part(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_'
    } else {
        !is_joiner(c) && pest::unicode::XID_CONTINUE(c)
    }
}

pub(super) fn is_joiner(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200C}' | '\u{200D}')
}

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}')
        || matches!(c, '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

pub(crate) fn is_line_end(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{2028}' | '\u{2029}')
}
