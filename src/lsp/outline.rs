//! The shape of a file: its outline, what folds, and the colour of each word.

use itertools::Itertools;
use lsp_types::{FoldingRange, FoldingRangeKind, SymbolKind};
use serde_json::{Value, json};

use super::document::Document;
use super::symbols::Sort;
use crate::base::diagnostic::clip;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::syntax::tokens::{TokenKind, tokens};
use crate::sleec::syntax::tree::{Block, Item, ItemKind};
use crate::sleec::syntax::words::Word;

fn extent(block: &Block) -> Option<Span> {
    let items = block.items.iter().map(|item| item.span);
    block.start.into_iter().chain(items).chain(block.end).reduce(Span::to)
}

pub(super) fn symbols(document: &Document, is_nested: bool) -> Value {
    let entry = |name: &str, kind: SymbolKind, whole: Span, head: Span| match is_nested {
        true => json!({
            "name": name,
            "kind": kind,
            "range": document.range(whole),
            "selectionRange": document.range(head),
        }),
        false => json!({"name": name, "kind": kind, "location": document.location(whole)}),
    };
    let of_item = |item: &Item| {
        let kind = match item.kind {
            ItemKind::Event { .. } => SymbolKind::EVENT,
            ItemKind::Measure { .. } => SymbolKind::VARIABLE,
            ItemKind::Constant { .. } => SymbolKind::CONSTANT,
            ItemKind::Rule(_) | ItemKind::Behaviour(_) => SymbolKind::FUNCTION,
            ItemKind::Relation(_) => SymbolKind::OPERATOR,
            ItemKind::Unread => return None,
        };
        let head = item.name().unwrap_or(item.span);
        Some(entry(&visible(&clip(document.source().slice(head))), kind, item.span, head))
    };
    let tree = &document.loaded.tree;
    if !is_nested {
        return tree.items().filter_map(|(_, item)| of_item(item)).collect();
    }
    let blocks = tree.blocks.iter().filter_map(|block| {
        let (name, whole) = (format!("{}s", block.kind.item_noun()), extent(block)?);
        let mut entry = entry(&name, SymbolKind::NAMESPACE, whole, block.start.unwrap_or(whole));
        entry["children"] = block.items.iter().filter_map(of_item).collect();
        Some(entry)
    });
    blocks.collect()
}

pub(super) fn folds(document: &Document) -> Vec<FoldingRange> {
    let (tree, source) = (&document.loaded.tree, document.source());
    let code = tree.blocks.iter().filter_map(extent).chain(tree.items().map(|(_, it)| it.span));
    let comments = tree.comments.iter().filter(|it| it.starts_line).map(|it| it.span);
    let comments = comments.coalesce(|above, below| {
        let is_next = source.line_of(below.start) <= source.line_of(above.end) + 1;
        if is_next { Ok(above.to(below)) } else { Err((above, below)) }
    });
    let comments = comments.map(|span| (span, Some(FoldingRangeKind::Comment)));
    let folds = code.map(|span| (span, None)).chain(comments).map(|(span, kind)| {
        let range = document.range(span);
        let (start_line, end_line) = (range.start.line, range.end.line);
        FoldingRange { start_line, end_line, kind, ..FoldingRange::default() }
    });
    folds.filter(|it| it.start_line < it.end_line).sorted_by_key(|it| it.start_line).collect()
}

/// The first five are in the order of [`Sort`].
pub(super) const TOKEN_TYPES: [&str; 8] =
    ["event", "variable", "macro", "enumMember", "function", "keyword", "number", "comment"];
const KEYWORD: u32 = Sort::Statement as u32 + 1;
const NUMBER: u32 = KEYWORD + 1;
const COMMENT: u32 = NUMBER + 1;

/// Five numbers a token, each place counted from the token before.
pub(super) fn semantic_tokens(document: &Document) -> Vec<u32> {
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
            return Some((name.span, symbol.sort as u32, symbol.span == name.span));
        }
        let kind = match token.kind {
            TokenKind::Comment | TokenKind::UnclosedComment => COMMENT,
            TokenKind::Number => NUMBER,
            // In an item that parsed, every word but a name is a keyword.
            TokenKind::Word(Word::Name) if !is_read(token.span) => return None,
            TokenKind::Word(_) => KEYWORD,
            _ => return None,
        };
        Some((token.span, kind, false))
    });
    let (mut data, mut last) = (Vec::new(), lsp_types::Position::default());
    for (span, kind, is_definition) in coloured.dedup() {
        // Not every editor takes a token of several lines.
        for line in source.line_of(span.start)..=source.line_of(span.end) {
            let line = source.line_span(line);
            let part = Span { start: span.start.max(line.start), end: span.end.min(line.end) };
            if part.start < part.end {
                let lsp_types::Range { start, end } = document.range(part);
                let from = if start.line == last.line { last.character } else { 0 };
                let (down, length) = (start.line - last.line, end.character - start.character);
                data.extend([down, start.character - from, length, kind, is_definition.into()]);
                last = start;
            }
        }
    }
    data
}
