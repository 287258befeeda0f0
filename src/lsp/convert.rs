//! The answers of `api::editor` in the protocol's types.

use lsp_types::{
    CodeActionKind, CompletionItem, CompletionItemKind, DiagnosticSeverity, DiagnosticTag,
    FoldingRange, FoldingRangeKind, InsertTextFormat, NumberOrString, Position, Range, SymbolKind,
    TextEdit,
};
use serde_json::{Value, json};

use super::snapshot::Snapshot;
use crate::api::editor::{self, Action, Completion, Diagnostic, Edit, Entry, Kind, Severity};
use crate::base::source::Span;

pub(super) const TOKEN_TYPES: [(Kind, &str); 8] = [
    (Kind::Event, "event"),
    (Kind::Measure, "variable"),
    (Kind::Constant, "macro"),
    (Kind::Level, "enumMember"),
    (Kind::Statement, "function"),
    (Kind::Keyword, "keyword"),
    (Kind::Number, "number"),
    (Kind::Comment, "comment"),
];

impl Snapshot {
    pub fn text_edits(&self, edits: Vec<Edit>) -> Vec<TextEdit> {
        edits.into_iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text)).collect()
    }

    pub fn workspace_edit(&self, edits: Vec<Edit>) -> Value {
        json!({"changes": {&self.uri: self.text_edits(edits)}})
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> Value {
        let related = (diagnostic.related.iter())
            .map(|it| json!({"location": self.location(it.span), "message": it.message}));
        let mut converted = json!(lsp_types::Diagnostic {
            range: self.range(diagnostic.span),
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Information => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(diagnostic.code.to_owned())),
            source: Some(env!("CARGO_PKG_NAME").to_owned()),
            message: diagnostic.message.clone(),
            tags: diagnostic.is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        });
        converted["relatedInformation"] = related.collect();
        converted
    }

    pub fn code_action(&self, action: Action, published: &[Diagnostic]) -> Value {
        let edit = self.workspace_edit(action.edits);
        let mut converted =
            json!({"title": action.title, "kind": CodeActionKind::QUICKFIX, "edit": edit});
        if let Some(fixed) = action.fixes {
            let same = published.iter().filter(|it| (it.code, it.span) == (fixed.code, fixed.span));
            converted["diagnostics"] = same.map(|it| self.diagnostic(it)).collect();
            converted["isPreferred"] = action.is_preferred.into();
        }
        converted
    }

    pub fn symbol(&self, entry: &Entry, is_nested: bool) -> Value {
        let kind = match entry.kind {
            Kind::Event => SymbolKind::EVENT,
            Kind::Constant => SymbolKind::CONSTANT,
            Kind::Statement => SymbolKind::FUNCTION,
            Kind::Relation => SymbolKind::OPERATOR,
            Kind::Block => SymbolKind::NAMESPACE,
            _ => SymbolKind::VARIABLE,
        };
        let mut symbol = json!({"name": entry.name, "kind": kind});
        if is_nested {
            symbol["range"] = json!(self.range(entry.span));
            symbol["selectionRange"] = json!(self.range(entry.selection));
        } else {
            symbol["location"] = self.location(entry.span);
        }
        if entry.kind == Kind::Block {
            symbol["children"] = entry.children.iter().map(|it| self.symbol(it, true)).collect();
        }
        symbol
    }

    pub fn folding_ranges(&self) -> Vec<FoldingRange> {
        let ranges = editor::folds(&self.document).into_iter().map(|fold| {
            let Range { start, end } = self.range(fold.span);
            let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
            FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
        });
        ranges.collect()
    }

    /// The protocol has five numbers for each token, and counts its place from the token before.
    pub fn semantic_tokens(&self) -> Vec<u32> {
        let (source, mut data, mut last) = (self.document.source(), vec![], Position::default());
        for it in editor::highlights(&self.document) {
            let Some(kind) = TOKEN_TYPES.iter().position(|(kind, _)| *kind == it.kind) else {
                continue;
            };
            let (span, kind, modifiers) = (it.span, kind as u32, it.is_definition.into());
            // Not every editor accepts a token of several lines.
            for line in source.line_of(span.start)..=source.line_of(span.end) {
                let line = source.line_span(line);
                let part = Span { start: span.start.max(line.start), end: span.end.min(line.end) };
                if part.start < part.end {
                    let Range { start, end } = self.range(part);
                    let from = if start.line == last.line { last.character } else { 0 };
                    let (down, length) = (start.line - last.line, end.character - start.character);
                    data.extend([down, start.character - from, length, kind, modifiers]);
                    last = start;
                }
            }
        }
        data
    }
}

pub(super) fn completion(rank: usize, item: Completion, has_snippets: bool) -> CompletionItem {
    let (text, format) = match has_snippets {
        true => (item.snippet, InsertTextFormat::SNIPPET),
        false => (item.text, InsertTextFormat::PLAIN_TEXT),
    };
    CompletionItem {
        label: item.label,
        kind: Some(match item.kind {
            Kind::Event => CompletionItemKind::EVENT,
            Kind::Constant => CompletionItemKind::CONSTANT,
            Kind::Level => CompletionItemKind::ENUM_MEMBER,
            Kind::Keyword => CompletionItemKind::KEYWORD,
            Kind::Snippet => CompletionItemKind::SNIPPET,
            _ => CompletionItemKind::VARIABLE,
        }),
        detail: item.detail,
        // Editors would otherwise sort by label, and a scale's levels have an order.
        sort_text: Some(format!("{rank:06}")),
        insert_text_format: text.is_some().then_some(format),
        insert_text: text,
        ..CompletionItem::default()
    }
}
