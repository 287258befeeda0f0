//! Parses a file item by item, puts the items in their blocks, and carries on after each error.

use rayon::prelude::*;

use super::explain::explain;
use super::grammar::{self, Failure};
use super::openings::{Ahead, end_of_ranking_opening};
use super::split::{MAX_PIECES_IN_ITEM, OverLimit, Piece, Start, split};
use super::tokens::{TokenKind, code_tokens, is_space};
use super::tree::{Block, Item, ItemKind, Tree};
use super::words::{BlockKind, BlockWord, Reserved, Word};
use super::{MAX_ITEM_TOKENS, MAX_ITEMS, build};
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics, quote};
use crate::base::source::{Source, Span};
use crate::base::workers::{self, MAX_NESTING};

/// The tree of all that parses in `source`. The errors of the rest go to `diagnostics`.
pub(crate) fn parse(source: &Source, diagnostics: &mut Diagnostics) -> Tree {
    let split = match split(source.text()) {
        Ok(split) => split,
        Err(limit) => {
            diagnostics.push(over_the_limit(limit));
            return Tree::default();
        }
    };
    let mut parser = Parser { source, diagnostics, blocks: Vec::new(), is_open: false };
    let mut rest = &split.pieces[..];
    while !rest.is_empty() && !parser.diagnostics.is_full() {
        rest = &rest[parser.read_batch(rest).unwrap_or_else(|| parser.read(rest))..];
    }
    if let Some(comment) = split.unclosed_comment {
        let span = Span { end: comment.start + 2, ..comment };
        let error = Diagnostic::new(Code::UnclosedComment, span, "this comment never ends");
        parser.diagnostics.push(error.with_help("close it with `*/`"));
    } else if split.pieces.is_empty() {
        parser.diagnostics.push(empty_file(!split.comments.is_empty()));
    } else {
        parser.report_missing_end(None);
    }
    Tree { blocks: parser.blocks, comments: split.comments }
}

fn over_the_limit(limit: OverLimit) -> Diagnostic {
    match limit {
        OverLimit::Items(span) => {
            let message = format!("the file has more than {MAX_ITEMS} items, which is the limit");
            Diagnostic::new(Code::LimitExceeded, span, message)
                .with_help("split it into smaller files")
        }
        OverLimit::Length(span) => {
            let message = format!(
                "this item is longer than the limit of {MAX_ITEM_TOKENS} words and symbols"
            );
            Diagnostic::new(Code::LimitExceeded, span, message)
                .with_help("split it into shorter ones")
        }
        OverLimit::Depth(span) => nests_too_deeply("item", span),
        OverLimit::Number(span) => too_large(span),
    }
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    let message = format!("this number can exceed the limit of {}", i64::MAX);
    Diagnostic::new(Code::LimitExceeded, span, message)
        .with_help("use a smaller number; a length of time is counted in seconds")
}

fn nests_too_deeply(noun: &str, span: Span) -> Diagnostic {
    let message = format!("this {noun} nests deeper than the limit of {MAX_NESTING} levels");
    Diagnostic::new(Code::LimitExceeded, span, message).with_help(
        "take out brackets that are not needed: a chain of `and`s or of `or`s needs none",
    )
}

fn empty_file(has_comments: bool) -> Diagnostic {
    const EXAMPLE: &str = "a file of rules starts like this:
def_start
    event Fall
    event CallHelp
def_end
rule_start
    R1 when Fall then CallHelp within 2 minutes
rule_end";
    let message =
        if has_comments { "the file is empty but for comments" } else { "the file is empty" };
    Diagnostic::new(Code::EmptyFile, Span::default(), message).with_help(EXAMPLE)
}

struct Parser<'a> {
    source: &'a Source,
    diagnostics: &'a mut Diagnostics,
    blocks: Vec<Block>,
    /// Whether the last block is still open for more items.
    is_open: bool,
}

impl Parser<'_> {
    /// Does what repeated calls of [`Self::read`] would, but parses ahead on the pool's other
    /// threads. Gives nothing if that would not pay.
    fn read_batch(&mut self, pieces: &[Piece]) -> Option<usize> {
        const BYTES_PER_TASK: usize = 1 << 10;
        const MOST_BYTES: usize = 1 << 18;
        if !workers::has_company() {
            return None;
        }
        let kind = self.started_kind()?;
        let bytes_to = |piece: &Piece| pieces[0].span.to(piece.span).range().len();
        let fits = |piece: &&Piece| {
            !matches!(piece.start, Start::Block(_)) && bytes_to(piece) <= MOST_BYTES
        };
        let batch = &pieces[..pieces.iter().take_while(fits).count()];
        let tasks = bytes_to(batch.last()?) / BYTES_PER_TASK;
        if tasks < 2 {
            return None;
        }
        let alone = batch.par_chunks(1).with_min_len(batch.len() / tasks);
        let mut items: Vec<_> = alone.map(|piece| self.item(kind, piece).ok()).collect();
        let mut taken = 0;
        while taken < items.len() && !self.diagnostics.is_full() {
            // A misspelt block word among the pieces changes how the rest are read.
            taken += match items[taken].take().filter(|_| self.started_kind() == Some(kind)) {
                Some((item, taken)) => {
                    self.add(item, Some(kind));
                    taken
                }
                None => self.read(&pieces[taken..]),
            };
        }
        Some(taken)
    }

    /// Reads a block word or an item, and tells how many pieces it took.
    fn read(&mut self, pieces: &[Piece]) -> usize {
        let piece = pieces[0];
        if let Start::Block(word) = piece.start {
            self.block_word(word, piece.span);
            return 1;
        }
        let block = self.started_kind();
        let kind = block.or_else(|| self.apparent_kind(piece.span));
        let failure = match kind.map(|kind| self.item(kind, pieces)) {
            Some(Ok((item, taken))) => {
                self.add(item, kind);
                return taken;
            }
            Some(Err(failure)) => Some(failure),
            None => None,
        };
        if self.misspelt_block_word(piece.span) {
            return 1;
        }
        if let Some(taken) = block.and_then(|block| self.misplaced_item(block, pieces)) {
            return taken;
        }
        let mut taken = 1;
        if let (Some(kind), Some(failure)) = (kind, failure) {
            taken = self.report_failure(kind, pieces, failure);
        }
        let span = piece.span.to(pieces[taken - 1].span);
        self.add(Item { kind: ItemKind::Unread, span }, kind);
        taken
    }

    /// Parses the first piece, and joins the next to it for as long as it is cut short.
    fn item(&self, kind: BlockKind, pieces: &[Piece]) -> Result<(Item, usize), Failure> {
        let (mut whole, mut first_failure) = (None, None);
        for (index, piece) in pieces.iter().enumerate().take(MAX_PIECES_IN_ITEM) {
            let may_join = index == 0 || matches!(piece.start, Start::Keyword | Start::Line);
            if !may_join || piece.too_deep.is_some() {
                break;
            }
            let span = pieces[0].span.to(piece.span);
            let text = self.source.slice(span);
            match grammar::item(kind, text) {
                Ok(pair) => {
                    let item = Item { kind: build::item(pair, span.start as usize), span };
                    whole = Some((item, index + 1));
                    // `measure imply Give happened` is whole, but may have its second half below.
                    let next = pieces.get(index + 1).filter(|_| kind == BlockKind::Relations);
                    if next.is_none_or(|next| next.start != Start::Line) {
                        break;
                    }
                }
                Err(failure) => {
                    let is_cut_short = failure.offset == text.len();
                    first_failure.get_or_insert(failure);
                    if !is_cut_short {
                        break;
                    }
                }
            }
        }
        whole.ok_or_else(|| first_failure.unwrap_or(Failure { offset: 0, expected: Vec::new() }))
    }

    /// Reports why an item does not parse, and tells how many pieces belong to it.
    fn report_failure(&mut self, kind: BlockKind, pieces: &[Piece], mut failure: Failure) -> usize {
        // Lines that are indented further belong to the item, and get no errors of their own.
        let first = pieces[0].span;
        let indent = self.indent(first);
        let carries_on = |piece: &&Piece| {
            piece.start == Start::Line && indent.is_some() && self.indent(piece.span) > indent
        };
        let taken = 1 + pieces[1..].iter().take_while(carries_on).count();
        let span = first.to(pieces[taken - 1].span);
        let too_deep = pieces[..taken].iter().find_map(|piece| piece.too_deep);
        if taken > 1 && too_deep.is_none() {
            failure = grammar::item(kind, self.source.slice(span)).err().unwrap_or(failure);
        }
        self.diagnostics.push(if too_deep.is_some() || failure.expected.is_empty() {
            nests_too_deeply(kind.item_noun(), too_deep.unwrap_or(first))
        } else {
            explain(self.source.text(), span, kind, &failure)
        });
        taken
    }

    /// The width of the space before a piece, if it is the first thing on its line.
    fn indent(&self, span: Span) -> Option<usize> {
        let line = self.source.line_span(self.source.line_of(span.start));
        let before = self.source.slice(Span { end: span.start, ..line });
        let width = |c| is_space(c).then_some(if c == '\t' { 4 } else { 1 });
        before.chars().rev().map(width).sum()
    }

    /// The kind of block that a piece seems to belong in, going by its first words.
    fn apparent_kind(&self, span: Span) -> Option<BlockKind> {
        let kinds: Vec<_> = code_tokens(self.source.text(), span).take(4).map(|t| t.kind).collect();
        let has = |word| kinds[1..].contains(&TokenKind::Word(word));
        let is_measure = || self.source.slice(span).starts_with(['m', 'M']);
        let text = &self.source.text()[..span.end as usize];
        let ranking = || end_of_ranking_opening(text, code_tokens(text, span).next()?);
        match kinds.first()? {
            TokenKind::Word(Word::Definition)
                if is_measure() && !kinds.contains(&TokenKind::Symbol(':')) =>
            {
                Some(BlockKind::Relations)
            }
            TokenKind::Word(Word::Definition) => Some(BlockKind::Definitions),
            TokenKind::Word(Word::Relation) => Some(BlockKind::Relations),
            _ if has(Word::Reserved(Reserved::When)) => Some(BlockKind::Rules),
            _ if has(Word::Exists) => Some(BlockKind::Concerns),
            _ if Ahead::from(text, span.start).opens_state() => Some(BlockKind::Definitions),
            _ if ranking().is_some() => Some(BlockKind::Rules),
            _ => None,
        }
    }

    /// Reads an item that would be right in another kind of block.
    fn misplaced_item(&mut self, block: BlockKind, pieces: &[Piece]) -> Option<usize> {
        let kind = self.apparent_kind(pieces[0].span).filter(|&kind| kind != block)?;
        let (item, taken) = self.item(kind, pieces).ok()?;
        // After a forgotten `_end` and `_start`, one error does for all that follows.
        let last = self.open_block().and_then(|block| block.items.last());
        if last.is_none_or(|last| self.apparent_kind(last.span) != Some(kind)) {
            let noun =
                if kind == BlockKind::Concerns { "concern or purpose" } else { kind.item_noun() };
            let message = format!("this {noun} stands among the {}s", block.item_noun());
            let error = Diagnostic::new(Code::BlockStructure, item.span, message);
            self.diagnostics.push(error.with_help(where_it_belongs(kind)));
        }
        self.add(item, Some(block));
        Some(taken)
    }

    fn misspelt_block_word(&mut self, span: Span) -> bool {
        let text = self.source.slice(span);
        let is_brief = code_tokens(self.source.text(), span).nth(3).is_none();
        let guess =
            (is_brief && self.apparent_kind(span).is_none()).then(|| BlockWord::guess(text));
        let Some(word) = guess.flatten() else { return false };
        let message = format!("{} does not start or end a block", quote(text));
        let error = Diagnostic::new(Code::BlockStructure, span, message);
        self.diagnostics.push(error.suggesting(word.as_str()));
        self.block_word(word, span);
        true
    }

    /// The kind of the open block, if it has its start word.
    fn started_kind(&self) -> Option<BlockKind> {
        self.open_block().filter(|block| block.start.is_some()).map(|block| block.kind)
    }

    fn open_block(&self) -> Option<&Block> {
        self.blocks.last().filter(|_| self.is_open)
    }

    /// Adds an item to the open block. Items outside any get one without a start word.
    fn add(&mut self, item: Item, kind: Option<BlockKind>) {
        let fits = |block: &Block| block.start.is_some() || kind.is_none_or(|k| k == block.kind);
        if !self.open_block().is_some_and(fits) {
            let (what, help) = match kind {
                Some(kind) => (kind.item_noun(), where_it_belongs(kind)),
                None => ("text", OUTSIDE_HELP.to_owned()),
            };
            let first = code_tokens(self.source.text(), item.span).next();
            let message = format!("this {what} stands outside any block");
            let span = first.map_or(item.span, |token| token.span);
            self.diagnostics
                .push(Diagnostic::new(Code::BlockStructure, span, message).with_help(help));
            self.start_block(kind.unwrap_or(BlockKind::Definitions), None);
        }
        if let Some(block) = self.blocks.last_mut() {
            block.items.push(item);
        }
    }

    fn start_block(&mut self, kind: BlockKind, start: Option<Span>) {
        self.blocks.push(Block { kind, start, end: None, items: Vec::new() });
        self.is_open = true;
    }

    fn block_word(&mut self, word: BlockWord, span: Span) {
        let kind = match word {
            BlockWord::Start(kind) => {
                self.report_missing_end(Some(span));
                return self.start_block(kind, Some(span));
            }
            BlockWord::End(kind) => kind,
        };
        let (start_word, end_word) = (kind.start_word(), kind.end_word());
        match self.open_block() {
            None => {
                let message = format!("`{end_word}` has no `{start_word}` before it");
                let error = Diagnostic::new(Code::BlockStructure, span, message);
                let help = format!("remove it, or start the block with `{start_word}`");
                return self.diagnostics.push(error.with_help(help));
            }
            Some(&Block { kind: open, start: Some(start), .. }) if open != kind => {
                let message = format!("`{end_word}` cannot end a `{}` block", open.start_word());
                let error = Diagnostic::new(Code::BlockStructure, span, message)
                    .with_related(start, "the block starts here");
                self.diagnostics.push(error.suggesting(open.end_word()));
            }
            Some(_) => {}
        }
        if let Some(block) = self.blocks.last_mut() {
            block.end = Some(span);
        }
        self.is_open = false;
    }

    /// Reports a block that is still open at the start of the `next`, or at the end of the file.
    fn report_missing_end(&mut self, next: Option<Span>) {
        let Some(block @ &Block { kind, start: Some(start), .. }) = self.open_block() else {
            return;
        };
        let (start_word, end_word) = (kind.start_word(), kind.end_word());
        let last = block.items.last().map_or(start, |item| item.span);
        let message = format!("`{start_word}` has no `{end_word}`");
        let mut error = Diagnostic::new(Code::BlockStructure, start, message)
            .with_help(format!("add `{end_word}` after the block's last {}", kind.item_noun()))
            .with_replacement(Span { start: last.end, ..last }, format!("\n{end_word}"));
        if let Some(next) = next {
            error = error.with_related(next, "the next block starts here");
        }
        self.diagnostics.push(error);
    }
}

const OUTSIDE_HELP: &str = "a block starts with `def_start`, `rule_start`, `concern_start`, \
                            `purpose_start` or `relation_start`; a comment starts with `//`";

fn where_it_belongs(kind: BlockKind) -> String {
    let between = |kind: BlockKind| {
        let (noun, start, end) = (kind.item_noun(), kind.start_word(), kind.end_word());
        format!("{noun}s go between `{start}` and `{end}`")
    };
    match kind {
        BlockKind::Concerns => format!("{}, and {}", between(kind), between(BlockKind::Purposes)),
        _ => between(kind),
    }
}
