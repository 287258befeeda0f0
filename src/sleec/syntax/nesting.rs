//! Measures how deeply an item nests, from its tokens alone and before anything recurses on it.

use super::tokens::{Bracket, Token, TokenKind};
use super::words::{Reserved, Word};
use crate::base::source::Span;
use crate::base::workers::MAX_NESTING;

#[derive(Debug, Default)]
pub(super) struct Nesting {
    current: Frame,
    enclosing: Vec<Frame>,
    /// The token at which the item went over the limit.
    pub exceeded_at: Option<Span>,
}

/// The levels inside one pair of brackets, or outside all of them.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    tokens: usize,
    /// Each `otherwise` and `else` since the last defeater.
    branches: usize,
    /// The `not`s and the signs that apply to the operand being read.
    nots: usize,
    signs: usize,
    /// The height of the chain of `and`s and `or`s so far. A switch between them puts all that
    /// went before one level down.
    chain: usize,
    connective: Option<Reserved>,
    /// The next `and` only joins a trigger's event to its condition.
    in_trigger: bool,
    height: usize,
}

impl Nesting {
    pub fn is_inside_brackets(&self) -> bool {
        !self.enclosing.is_empty()
    }

    /// Takes the next token. `after_operand` tells whether the one before could end an operand.
    pub fn feed(&mut self, token: Token, after_operand: bool) {
        if self.exceeded_at.is_some() {
            return;
        }
        let frame = &mut self.current;
        frame.tokens += 1;
        match token.kind {
            TokenKind::Open(_) => self.enclosing.push(std::mem::take(frame)),
            TokenKind::Close(bracket) => {
                if let Some(outer) = self.enclosing.pop() {
                    let inner = std::mem::replace(frame, outer);
                    let is_braced_name = bracket == Bracket::Curly && inner.tokens == 2;
                    frame.operand(if is_braced_name { 0 } else { inner.height + 1 });
                }
            }
            TokenKind::Symbol('-') if !after_operand => frame.signs += 1,
            TokenKind::Word(Word::Reserved(word)) => frame.keyword(word),
            TokenKind::Word(Word::While) if after_operand => frame.keyword(Reserved::Unless),
            TokenKind::Word(Word::Exists) if self.enclosing.is_empty() && frame.tokens <= 4 => {
                frame.in_trigger = true;
            }
            TokenKind::Word(_) | TokenKind::Number => frame.operand(0),
            _ => {}
        }
        // The innermost bracket may yet prove to be that of a `{measure}`, which is no level.
        let frame = &self.current;
        let brackets = self.enclosing.len().saturating_sub(usize::from(frame.tokens <= 1));
        if brackets + frame.height.max(frame.nots + frame.signs) > MAX_NESTING {
            self.exceeded_at = Some(token.span);
        }
    }
}

impl Frame {
    fn operand(&mut self, height: usize) {
        self.chain = self.chain.max(self.nots + self.signs + height);
        self.signs = 0;
        self.height = self.height.max(self.branches + self.chain);
    }

    fn keyword(&mut self, word: Reserved) {
        match word {
            Reserved::Not => self.nots += 1,
            Reserved::True | Reserved::False => self.operand(0),
            Reserved::And if self.in_trigger => self.in_trigger = false,
            Reserved::And | Reserved::Or => {
                self.chain += usize::from(self.connective.is_some_and(|last| last != word));
                (self.connective, self.nots) = (Some(word), 0);
            }
            Reserved::Otherwise | Reserved::Else => self.start_clause(self.branches + 1),
            Reserved::Within => self.start_clause(self.branches),
            Reserved::When | Reserved::Then | Reserved::Unless => {
                self.start_clause(0);
                self.in_trigger = word == Reserved::When;
            }
        }
    }

    fn start_clause(&mut self, branches: usize) {
        let height = self.height.max(branches);
        *self = Frame { tokens: self.tokens, branches, height, ..Frame::default() };
    }
}
