//! A cursor in the text, which turns what it passes into pieces.

use std::borrow::Cow;

use super::dialect::{Construct, Dialect, Target};
use super::layout::{Gap, Piece};
use crate::base::source::{Source, Span};
use crate::sleec::spec::reading_named_in;
use crate::sleec::syntax::tokens::{Token, TokenKind, code_tokens, is_line_end, is_space, tokens};
use crate::sleec::syntax::words::{modern_spelling, normalise};

/// The keywords that are not all in lower case.
const CAMEL_CASE: [&str; 3] = ["mutualExclusive", "happenBefore", "isContradictoryWith"];

pub(super) struct Printer<'a> {
    pub source: &'a Source,
    pub target: Target<'a>,
    pub pieces: Vec<Piece<'a>>,
    /// All the text before this offset has been dealt with.
    cursor: u32,
    /// The gap to put before the next piece of code.
    gap: Gap,
    depth: usize,
    /// The next piece of code starts a clause, whose further lines are indented more.
    starts_clause: bool,
    /// The last piece is a comment that ends its line.
    line_is_over: bool,
}

impl<'a> Printer<'a> {
    pub fn new(source: &'a Source, target: Target<'a>) -> Self {
        Printer {
            source,
            target,
            pieces: Vec::new(),
            cursor: 0,
            gap: Gap::Space,
            depth: 0,
            starts_clause: false,
            line_is_over: false,
        }
    }

    pub fn converts(&self) -> bool {
        self.target.dialect.is_some()
    }

    pub fn is(&self, dialect: Dialect) -> bool {
        self.target.dialect == Some(dialect)
    }

    /// In a conversion, refuses a construct that both tools lack, and passes over what is in it.
    pub fn refuses(&mut self, construct: Construct, span: Span) -> bool {
        if self.converts() {
            self.target.needs(construct, span);
            self.copy_to(span.end);
        }
        self.converts()
    }

    /// The next piece of code starts a line. Comments above it are indented as it is.
    pub fn new_line(&mut self, depth: usize) {
        (self.gap, self.depth, self.starts_clause) = (Gap::Line, depth, true);
    }

    pub fn may_wrap(&mut self) {
        self.gap = self.gap.max(Gap::Wrap);
    }

    pub fn no_space(&mut self) {
        self.gap = Gap::None;
    }

    /// Writes code at the cursor, which stays where it is.
    pub fn insert(&mut self, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        let gap = match &*text {
            _ if self.line_is_over => Gap::Line,
            ")" | "]" | "}" | "," | ":" => Gap::None,
            _ if self.pieces.last().is_some_and(|last| last.is_comment) => self.gap.max(Gap::Space),
            _ => self.gap,
        };
        self.gap = if matches!(&*text, "(" | "[" | "{") { Gap::None } else { Gap::Space };
        self.pieces.push(Piece { gap, depth: self.depth, text, is_comment: false });
        self.depth += if self.starts_clause { 2 } else { 0 };
        (self.starts_clause, self.line_is_over) = (false, false);
    }

    /// Copies up to `span`, and writes `text` in its place.
    pub fn replace(&mut self, span: Span, text: impl Into<Cow<'a, str>>) {
        self.copy_to(span.start);
        self.insert(text);
        self.cursor = span.end;
    }

    pub fn verbatim(&mut self, span: Span) {
        self.replace(span, self.source.slice(span));
    }

    pub fn name(&mut self, span: Span) {
        let name = self.source.slice(span);
        self.replace(span, if self.converts() { normalise(name) } else { name.into() });
    }

    /// Copies keywords, punctuation and comments. Names must not be among them.
    pub fn copy_to(&mut self, end: u32) {
        while let Some(token) = self.next_before(end) {
            let rest = &self.source.text()[token.span.start as usize..];
            let written = self.source.slice(token.span);
            let text = match token.kind {
                TokenKind::Comment => {
                    self.comment(token.span);
                    continue;
                }
                TokenKind::Word(_) => self.keyword(written),
                _ if rest.starts_with(":=") || rest.starts_with("->") => {
                    self.insert(&rest[..2]);
                    self.cursor = token.span.start + 2;
                    continue;
                }
                _ => written.into(),
            };
            self.insert(text);
            self.cursor = token.span.end;
        }
    }

    /// Drops the code up to `end`, but not the comments.
    pub fn drop_to(&mut self, end: u32) {
        while let Some(token) = self.next_before(end) {
            match token.kind {
                TokenKind::Comment => self.comment(token.span),
                _ => self.cursor = token.span.end,
            }
        }
    }

    /// Copies the comments that follow on the cursor's line.
    pub fn rest_of_line(&mut self) {
        while let Some(token) = self.next_before(self.source.text().len() as u32)
            && token.kind == TokenKind::Comment
            && self.gap_before(token.span.start) == Gap::Space
        {
            self.comment(token.span);
        }
    }

    /// The kind of space that the original text has between the cursor and `offset`.
    pub fn gap_before(&self, offset: u32) -> Gap {
        let space = self.source.slice(Span { start: self.cursor, end: offset });
        match space.matches(is_line_end).count() - space.matches("\r\n").count() {
            0 => Gap::Space,
            1 => Gap::Line,
            _ => Gap::BlankLine,
        }
    }

    /// The words and symbols after `one` and before `other`.
    pub fn code_between(&self, one: Span, other: Span) -> impl Iterator<Item = Token> + use<'a> {
        code_tokens(self.source.text(), Span { start: one.end, end: other.start })
    }

    /// Takes the pieces so far.
    pub fn take(&mut self) -> Vec<Piece<'a>> {
        self.line_is_over = false;
        std::mem::take(&mut self.pieces)
    }

    fn next_before(&self, end: u32) -> Option<Token> {
        let span = Span { start: self.cursor, end };
        (self.cursor < end).then(|| tokens(self.source.text(), span).next()).flatten()
    }

    fn keyword(&self, written: &str) -> Cow<'a, str> {
        let modern = modern_spelling(written).filter(|_| self.converts());
        let known = modern.or(CAMEL_CASE.into_iter().find(|it| it.eq_ignore_ascii_case(written)));
        known.map_or_else(|| written.to_ascii_lowercase().into(), Cow::Borrowed)
    }

    fn comment(&mut self, span: Span) {
        let written = self.source.slice(span);
        let gap = self.gap_before(span.start);
        let gap = if self.is_between_items() { gap } else { gap.min(Gap::Line) };
        self.cursor = span.end;
        if let Some(dialect) = self.target.dialect.filter(|_| reading_named_in(written).is_some()) {
            self.push_comment(gap, dialect.reading().comment().into(), true);
        } else if written.starts_with("//") {
            self.push_comment(gap, written.trim_end().into(), true);
        } else if self.is(Dialect::Legos) {
            // Each line becomes a comment of its own, and all of them stay in one run.
            let inside = written[2..written.len() - 2].trim().replace("\r\n", "\n");
            for (index, line) in inside.split(is_line_end).enumerate() {
                let text = format!("// {}", line.trim()).trim_end().to_owned();
                self.push_comment(if index == 0 { gap } else { Gap::Line }, text.into(), true);
            }
        } else {
            let mut after = self.source.text()[span.end as usize..].chars();
            let ends_line = after.find(|&c| is_line_end(c) || !is_space(c)).is_none_or(is_line_end);
            self.push_comment(gap, written.into(), ends_line);
        }
    }

    fn is_between_items(&self) -> bool {
        self.starts_clause && self.depth <= 1
    }

    pub fn push_comment(&mut self, gap: Gap, text: Cow<'a, str>, ends_line: bool) {
        let gap = if self.line_is_over { gap.max(Gap::Line) } else { gap };
        self.pieces.push(Piece { gap, depth: self.depth, text, is_comment: true });
        self.line_is_over = ends_line;
    }
}
