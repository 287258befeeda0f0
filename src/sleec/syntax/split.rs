//! Cuts a text into block words and items, without parsing it.

use std::num::IntErrorKind;

use super::nesting::Nesting;
use super::openings::{Ahead, end_of_ranking_opening, is_among};
use super::tokens::{Token, TokenKind, tokens};
use super::tree::Comment;
use super::words::{BlockKind, BlockWord, Reserved, Word, unit_seconds};
use super::{MAX_ITEM_TOKENS, MAX_ITEMS};
use crate::base::source::Span;

/// The most pieces that one item is looked for in. Only a keyword used as a name, or a line break
/// between two names, cuts an item.
pub(super) const MAX_PIECES_IN_ITEM: usize = 8;

/// Words that carry on the item above when they start a line, unless they prove to name an item.
const CARRYING_ON: &[&str] =
    &["if", "immediately", "every", "happened", "in", "of", "becomes", "initially"];

/// A run of tokens that is probably one item or one block word.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub span: Span,
    pub start: Start,
    /// Where it nests more deeply than the limit allows.
    pub too_deep: Option<Span>,
}

/// Why a piece starts where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// It is a block word and nothing more.
    Block(BlockWord),
    /// The item before cannot continue here, so a new one certainly starts.
    Certain,
    /// It starts with the first word of a definition or relation, though that may be a name.
    Keyword,
    /// It starts with a name that is first on its line. This keeps misspelt items apart.
    Line,
}

#[derive(Debug, Default)]
pub(super) struct Split {
    pub pieces: Vec<Piece>,
    pub comments: Vec<Comment>,
    pub unclosed_comment: Option<Span>,
}

/// A limit that stops the reading of a whole file.
#[derive(Debug)]
pub(super) enum OverLimit {
    /// The first token that is too many.
    Items(Span),
    /// The start of an item with too many tokens.
    Length(Span),
    /// The place at which an item first nests too deeply.
    Depth(Span),
    /// A number with too many digits.
    Number(Span),
}

/// A larger file is refused at the first limit that it passes, without a look for other errors.
const LARGEST_READ_WHOLE: usize = 1 << 20;

fn is_too_large(token: Token, text: &str) -> bool {
    let digits = text[token.span.range()].trim_end_matches(|it: char| !it.is_ascii_digit());
    let overflows = digits.parse::<i64>().is_err_and(|it| *it.kind() == IntErrorKind::PosOverflow);
    overflows && !text[..token.span.start as usize].ends_with('.')
}

/// Any more comments are gathered in a second pass, so that a refused file takes little memory.
const EAGER_COMMENTS: usize = 1 << 16;

/// The pieces of `text`, or the limit that it goes over.
pub(super) fn split(text: &str) -> Result<Split, OverLimit> {
    let comment = |token: Token| Comment { span: token.span, starts_line: token.starts_line };
    let mut splitter = Splitter { text, ..Splitter::default() };
    let mut all = tokens(text, Span::new(0, text.len()));
    let mut ungathered = None;
    while let Some(token) = all.next() {
        match token.kind {
            TokenKind::Comment if ungathered.is_some() => {}
            TokenKind::Comment => {
                splitter.split.comments.push(comment(token));
                ungathered = (splitter.split.comments.len() == EAGER_COMMENTS).then(|| all.clone());
            }
            TokenKind::UnclosedComment => splitter.split.unclosed_comment = Some(token.span),
            _ => splitter.feed(token),
        }
        let pieces = splitter.split.pieces.len();
        if splitter.items > MAX_ITEMS || pieces > MAX_ITEMS * MAX_PIECES_IN_ITEM {
            return Err(OverLimit::Items(token.span));
        }
        if text.len() > LARGEST_READ_WHOLE
            && token.kind == TokenKind::Number
            && is_too_large(token, text)
        {
            return Err(OverLimit::Number(token.span));
        }
        if splitter.piece_tokens > MAX_ITEM_TOKENS {
            let Piece { span, too_deep, .. } = splitter.split.pieces[pieces - 1];
            let first = tokens(text, span).next().unwrap_or(token);
            return Err(too_deep.map_or(OverLimit::Length(first.span), OverLimit::Depth));
        }
    }
    let too_deep = splitter.split.pieces.iter().find_map(|piece| piece.too_deep);
    if let Some(span) = too_deep.filter(|_| text.len() > LARGEST_READ_WHOLE) {
        return Err(OverLimit::Depth(span));
    }
    // A file of nothing but comments is refused too.
    if let Some(rest) = ungathered.filter(|_| !splitter.split.pieces.is_empty()) {
        let comments = rest.filter(|token| token.kind == TokenKind::Comment);
        splitter.split.comments.extend(comments.map(comment));
    }
    Ok(splitter.split)
}

#[derive(Debug, Default)]
struct Splitter<'t> {
    text: &'t str,
    split: Split,
    items: usize,
    piece_tokens: usize,
    block: Option<BlockKind>,
    /// The last token of the current piece, or none straight after a block word.
    previous: Option<Token>,
    nesting: Nesting,
    /// What would be the item's name, were the next word `when` or `exists`.
    label: Option<Label>,
    guesses: usize,
    /// In a guard, how many of the next tokens are sure to be its own: the event, and a `when`.
    guard_tokens: usize,
    /// The end of the opening of the last group or priority. No piece starts within it.
    opening_end: u32,
    /// Where the last token started that follows a word such as `within`.
    amount_start: u32,
}

#[derive(Clone, Copy, Debug)]
struct Label {
    first: Token,
    /// The token before it.
    after: Option<Token>,
}

impl Splitter<'_> {
    fn feed(&mut self, token: Token) {
        if let TokenKind::Word(Word::Block(word)) = token.kind {
            return self.block_word(token.span, word, Start::Block(word));
        }
        if let Some(word) = self.misspelt_block_start(token) {
            return self.block_word(token.span, word, Start::Certain);
        }
        self.guard_tokens = self.guard_tokens.saturating_sub(1);
        if self.guard_tokens == 2 || self.guard_tokens == 1 && token.kind.is(Reserved::When) {
            // It goes on with the guard.
        } else if token.span.end <= self.opening_end {
            // It goes on with the group or the priority.
        } else if let Some(label) = self.label.filter(|&label| self.names_item(label, token)) {
            self.start_at_label(label);
            self.guard_tokens = if self.opens_guard(token) { 3 } else { 0 };
        } else if let Some(end) = self.opening_of_ranking(token) {
            self.start_piece(token.span, Start::Certain);
            self.opening_end = end;
        } else if let Some(start) = self.start_at(token) {
            self.start_piece(token.span, start);
        }
        let after_operand = self.previous.is_some_and(|previous| previous.kind.ends_operand());
        self.nesting.feed(token, after_operand);
        self.piece_tokens += 1;
        if let Some(piece) = self.split.pieces.last_mut() {
            piece.span.end = token.span.end;
            piece.too_deep = self.nesting.exceeded_at;
        }
        if token.kind == TokenKind::Number && self.follows(&["within", "every", "last"]) {
            self.amount_start = token.span.start;
        }
        self.label = self.label_with(token).filter(|_| token.span.end > self.opening_end);
        self.previous = Some(token);
    }

    fn block_word(&mut self, span: Span, word: BlockWord, start: Start) {
        self.split.pieces.push(Piece { span, start, too_deep: None });
        self.block = match word {
            BlockWord::Start(kind) => Some(kind),
            BlockWord::End(_) => None,
        };
        (self.previous, self.label, self.guard_tokens) = (None, None, 0);
    }

    /// Items are cut differently in each kind of block, so a misspelt start must count as one.
    fn misspelt_block_start(&mut self, token: Token) -> Option<BlockWord> {
        const MOST_GUESSES: usize = 100;
        if self.block.is_some() || self.previous.is_some() || self.guesses == MOST_GUESSES {
            return None;
        }
        self.guesses += 1;
        BlockWord::guess(&self.text[token.span.range()])
    }

    fn start_piece(&mut self, span: Span, start: Start) {
        self.split.pieces.push(Piece { span, start, too_deep: None });
        self.items += usize::from(start != Start::Line);
        self.nesting = Nesting::default();
        self.piece_tokens = 0;
    }

    fn start_at_label(&mut self, label: Label) {
        let Some(piece) = self.split.pieces.last_mut() else { return };
        match label.after {
            Some(after) if piece.span.start < label.first.span.start => {
                piece.span.end = after.span.end;
                self.start_piece(label.first.span, Start::Certain);
                self.piece_tokens = 1;
            }
            _ => {
                self.items += usize::from(piece.start == Start::Line);
                piece.start = Start::Certain;
            }
        }
    }

    /// Whether `label` is the name of an item that goes on with `token`.
    fn names_item(&self, label: Label, token: Token) -> bool {
        let opens = token.kind.is(Reserved::When)
            || token.kind == TokenKind::Word(Word::Exists)
            || self.opens_guard(token);
        let is_operand = self.previous.is_some_and(|p| p.kind == TokenKind::Symbol('-'));
        if !opens || is_operand || self.block == Some(BlockKind::Relations) {
            return false;
        }
        let in_named_block = self.block.is_some_and(BlockKind::has_named_items);
        match (label.first.kind, label.after) {
            // `eventually` before a nameless rule must not be taken from the rule that it ends.
            (TokenKind::Word(Word::Link | Word::While | Word::Exists), _) => {
                let word = &self.text[label.first.span.range()];
                label.first.starts_line
                    && token.kind.is(Reserved::When)
                    && !word.eq_ignore_ascii_case("eventually")
            }
            (TokenKind::Word(Word::Definition), _) if !in_named_block => false,
            (_, Some(after)) if !label.first.starts_line => {
                after.kind.ends_operand() && !self.is_unit_after(after, label.first)
            }
            _ => true,
        }
    }

    /// `never` and `at most` are keywords only after a rule's name, and names anywhere else.
    fn opens_guard(&self, token: Token) -> bool {
        self.block == Some(BlockKind::Rules)
            && is_among(self.text, token, &["never", "at"])
            && Ahead::from(self.text, token.span.start).opens_guard()
    }

    /// If a group or a priority starts with `token`, the end of the words that show it.
    fn opening_of_ranking(&self, token: Token) -> Option<u32> {
        let is_name = token.kind.ends_operand() && !matches!(token.kind, TokenKind::Close(_));
        let follows_operand = self.previous.is_none_or(|it| it.kind.ends_operand());
        if self.block != Some(BlockKind::Rules) || !is_name || !follows_operand {
            return None;
        }
        let end = end_of_ranking_opening(self.text, token)?;
        // In `… within 5 minutes overrides R2`, the error is that of the rule.
        let ends_rule = |previous| {
            is_among(self.text, token, &["until", "of", "eventually", "immediately", "happened"])
                || self.is_unit_after(previous, token)
        };
        (token.starts_line || !self.previous.is_some_and(ends_rule)).then_some(end)
    }

    /// Whether a piece starts with `token`, and why.
    fn start_at(&self, token: Token) -> Option<Start> {
        let Some(previous) = self.previous else { return Some(Start::Certain) };
        let TokenKind::Word(word) = token.kind else { return None };
        let follows = |word| previous.kind == TokenKind::Word(word);
        let is_second = self.split.pieces.last().is_some_and(|piece| piece.span == previous.span);
        let is_defined_here = is_second && follows(Word::Definition) && !token.starts_line;
        let in_definitions = self.block == Some(BlockKind::Definitions);
        let ends_fluent = in_definitions && previous.kind == TokenKind::Symbol('>');
        let may_start = (previous.kind.ends_operand() || ends_fluent) && !is_defined_here;
        let wants_more = follows(Word::While) || follows(Word::Exists);
        let in_named_block = self.block.is_some_and(BlockKind::has_named_items);
        match word {
            Word::Reserved(Reserved::When) => {
                let in_meanwhile = matches!(previous.kind, TokenKind::Open(_));
                (may_start || token.starts_line && !in_meanwhile).then_some(Start::Certain)
            }
            Word::Definition | Word::Relation if in_named_block => {
                (may_start && token.starts_line && !wants_more).then_some(Start::Keyword)
            }
            Word::Definition | Word::Relation => may_start.then_some(Start::Keyword),
            Word::Name if in_definitions && is_among(self.text, token, &["state", "fluent"]) => {
                may_start.then_some(Start::Keyword)
            }
            Word::Name if may_start && token.starts_line && !wants_more => {
                let goes_on = self.nesting.is_inside_brackets()
                    || self.is_unit(token)
                    || is_among(self.text, token, CARRYING_ON);
                (!goes_on).then_some(Start::Line)
            }
            _ => None,
        }
    }

    /// A label is a name such as `R1`, `R-1` or `2.1a`, with its `:` or `:=`.
    fn label_with(&self, token: Token) -> Option<Label> {
        let touches = self.previous.is_some_and(|previous| previous.span.end == token.span.start);
        let follows = |c| self.previous.is_some_and(|p| p.kind == TokenKind::Symbol(c));
        match token.kind {
            TokenKind::Word(Word::Reserved(_)) => None,
            TokenKind::Word(_) | TokenKind::Number => {
                let continued = self.label.filter(|_| touches && (follows('.') || follows('-')));
                continued.or(Some(Label { first: token, after: self.previous }))
            }
            TokenKind::Symbol('.' | '-') if touches => self.label,
            TokenKind::Symbol(':') => self.label,
            TokenKind::Symbol('=') if follows(':') => self.label,
            _ => None,
        }
    }

    fn follows(&self, words: &[&str]) -> bool {
        self.previous.is_some_and(|previous| is_among(self.text, previous, words))
    }

    /// A rule may be called `month` or `year`, so those are units only after a length's amount.
    fn is_unit_after(&self, amount: Token, token: Token) -> bool {
        let may_be_name = || is_among(self.text, token, &["month", "months", "year", "years"]);
        amount.kind == TokenKind::Number
            && self.is_unit(token)
            && (amount.span.start == self.amount_start || !may_be_name())
    }

    fn is_unit(&self, token: Token) -> bool {
        unit_seconds(&self.text[token.span.range()]).is_some()
    }
}
