//! The shape of a file: its outline, what folds, and the colour of each word.

use itertools::Itertools;
use serde::Serialize;

use super::document::Document;
use super::symbols::Kind;
use crate::base::diagnostic::clip;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::tree::{Block, Item, ItemKind};
use crate::sleec::syntax::words::Word;

#[derive(Serialize)]
pub(crate) struct Entry {
    pub name: String,
    pub kind: Kind,
    pub span: Span,
    /// The part to select when the entry is chosen, such as a rule's name.
    pub selection: Span,
    pub children: Vec<Entry>,
}

#[derive(Serialize)]
pub(crate) struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

#[derive(PartialEq, Serialize)]
pub(crate) struct Highlight {
    pub span: Span,
    pub kind: Kind,
    pub is_definition: bool,
}

fn extent(block: &Block) -> Option<Span> {
    let items = block.items.iter().map(|item| item.span);
    block.start.into_iter().chain(items).chain(block.end).reduce(Span::to)
}

/// The blocks, each with its items as children.
pub(crate) fn outline(document: &Document) -> Vec<Entry> {
    let of_item = |item: &Item| {
        let kind = match item.kind {
            ItemKind::Event { .. } => Kind::Event,
            ItemKind::Measure { .. } | ItemKind::Fluent(_) => Kind::Measure,
            ItemKind::Constant { .. } => Kind::Constant,
            ItemKind::Rule(_) | ItemKind::Behaviour(_) | ItemKind::Group { .. } => Kind::Statement,
            ItemKind::Relation(_) | ItemKind::Priority(_) => Kind::Relation,
            ItemKind::Unread => return None,
        };
        let selection = item.name().unwrap_or(item.span);
        let name = visible(&clip(document.source().slice(selection)));
        Some(Entry { name, kind, span: item.span, selection, children: Vec::new() })
    };
    let blocks = document.loaded.tree.blocks.iter().filter_map(|block| {
        let (name, span) = (format!("{}s", block.kind.item_noun()), extent(block)?);
        let children = block.items.iter().filter_map(of_item).collect();
        let selection = block.start.unwrap_or(span);
        Some(Entry { name, kind: Kind::Block, span, selection, children })
    });
    blocks.collect()
}

/// The blocks, items and runs of comments that have more than one line.
pub(crate) fn folds(document: &Document) -> Vec<Fold> {
    let (tree, source) = (&document.loaded.tree, document.source());
    let code = tree.blocks.iter().filter_map(extent).chain(tree.items().map(|(_, it)| it.span));
    let comments = tree.comments.iter().filter(|it| it.starts_line).map(|it| it.span);
    let comments = comments.coalesce(|above, below| {
        let is_next = source.line_of(below.start) <= source.line_of(above.end) + 1;
        if is_next { Ok(above.to(below)) } else { Err((above, below)) }
    });
    let comments = comments.map(|span| Fold { span, is_comment: true });
    let folds = code.map(|span| Fold { span, is_comment: false }).chain(comments);
    let folds = folds.filter(|it| source.line_of(it.span.start) < source.line_of(it.span.end));
    folds.sorted_by_key(|it| source.line_of(it.span.start)).collect()
}

pub(crate) fn highlights(document: &Document) -> Vec<Highlight> {
    let (source, symbols) = (document.source(), &document.symbols);
    let read = document.loaded.tree.items().map(|(_, item)| item);
    let read =
        read.filter(|it| !matches!(it.kind, ItemKind::Unread)).map(|it| it.span).collect_vec();
    let is_read = |span: Span| {
        let started = read.partition_point(|item| item.start <= span.start);
        read[..started].last().is_some_and(|item| item.contains(span))
    };
    let coloured = tokens(source.text(), document.whole()).filter_map(|token| {
        if let Some(name) = symbols.at(token.span.start).filter(|it| it.span.contains(token.span)) {
            let symbol = &symbols.all[name.symbol?];
            let is_definition = symbol.span == name.span;
            return Some(Highlight { span: name.span, kind: symbol.kind, is_definition });
        }
        let kind = match token.kind {
            TokenKind::Comment | TokenKind::UnclosedComment => Kind::Comment,
            TokenKind::Number => Kind::Number,
            // In an item that parsed, every word but a name is a keyword.
            TokenKind::Word(Word::Name) if !is_read(token.span) => return None,
            TokenKind::Word(_) => Kind::Keyword,
            _ => return None,
        };
        Some(Highlight { span: token.span, kind, is_definition: false })
    });
    coloured.dedup().collect()
}
