//! Code actions: the reader's own replacements, definitions for undeclared names, and repairs.

use lsp_types::{CodeAction, CodeActionKind, NumberOrString, Range};

use super::document::Document;
use super::server::OpenFile;
use super::symbols::Sort;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::syntax::mentions::Place;
use crate::sleec::syntax::tokens::{TokenKind, is_space};
use crate::sleec::syntax::words::{BlockKind, Reserved, Word};

struct Fix {
    title: String,
    change: (Span, String),
    is_preferred: bool,
}

pub(super) fn within(
    file: &OpenFile,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Vec<CodeAction> {
    let is_wanted = |kind| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    if only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Vec::new();
    }
    let document = file.document();
    let (start, end) = (document.offset(range.start), document.offset(range.end));
    let all: Vec<_> = match &file.report {
        Some(report) => report.diagnostics().collect(),
        None => document.loaded.diagnostics.iter().collect(),
    };
    let here =
        |it: &&Diagnostic| it.allowed.is_none() && it.span.start <= end && start <= it.span.end;
    let mut actions = Vec::new();
    for diagnostic in all.into_iter().filter(here) {
        let code = Some(NumberOrString::String(diagnostic.code.as_str().to_owned()));
        let shown = file.published.iter().flatten();
        let shown =
            shown.filter(|it| it.code == code && it.range == document.range(diagnostic.span));
        let fixes = replacement(document, diagnostic).into_iter();
        actions.extend(fixes.chain(definitions(document, diagnostic)).map(|fix| CodeAction {
            title: visible(&fix.title),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(shown.clone().cloned().collect()),
            edit: Some(document.edit([fix.change])),
            is_preferred: Some(fix.is_preferred),
            ..CodeAction::default()
        }));
    }
    actions.extend(super::repairs::within(file, Span { start, end }));
    actions
}

fn replacement(document: &Document, diagnostic: &Diagnostic) -> Option<Fix> {
    let (span, text) = diagnostic.replacement.as_ref()?;
    let title = match (document.source().slice(*span), text.trim()) {
        ("", new) => format!("Insert {}", quote(new)),
        (old, "") => format!("Remove {}", quote(old)),
        (old, new) => format!("Change {} to {}", quote(old), quote(new)),
    };
    let change = (*span, text.replace('\n', document.source().line_end()));
    Some(Fix { title, change, is_preferred: true })
}

/// Each way to define an undeclared name that suits its place.
fn definitions(document: &Document, diagnostic: &Diagnostic) -> Vec<Fix> {
    if diagnostic.code != Code::UndeclaredName {
        return Vec::new();
    }
    let (source, symbols, span) = (document.source(), &document.symbols, diagnostic.span);
    let holder = document.loaded.tree.items().find(|(_, item)| item.span.contains(span));
    let Some((block, item)) = holder else { return Vec::new() };
    let Some(mention) = item.mentions().into_iter().find(|it| it.span == span) else {
        return Vec::new();
    };
    let name = source.slice(span);
    let other = symbols.other_side(span).map(|other| source.slice(other));
    let scale = other.and_then(|other| symbols.levels(symbols.find(Sort::Measure, other)?).last());
    if let (Place::Value, Some(top)) = (mention.place, scale) {
        let end = symbols.all[top].span.end;
        let title = format!("Add {} as the highest level of the scale", quote(name));
        let change = (Span { start: end, end }, format!(", {name}"));
        return vec![Fix { title, change, is_preferred: false }];
    }
    let (numeric, constant) = (format!("measure {name}: numeric"), format!("constant {name} = 1"));
    let lines = match mention.place {
        Place::Event => vec![format!("event {name}")],
        Place::Value if block == BlockKind::Definitions => vec![constant],
        Place::Value if other.is_some() || is_in_arithmetic(document, span) => {
            vec![numeric, constant]
        }
        Place::Value => vec![format!("measure {name}: boolean")],
    };
    let fixes = lines.iter().map(|line| Fix {
        title: format!("Define {}", quote(line)),
        change: insertion(document, line),
        is_preferred: false,
    });
    fixes.collect()
}

fn is_in_arithmetic(document: &Document, span: Span) -> bool {
    let tokens = &document.symbols.tokens;
    let at = tokens.partition_point(|token| token.span.start < span.start);
    let is_word = |kind: &TokenKind| !matches!(kind, TokenKind::Open(_) | TokenKind::Close(_));
    let before = tokens[..at].iter().rev().map(|it| it.kind).find(is_word);
    let after = tokens.iter().skip(at + 1).map(|it| it.kind).find(is_word);
    let is_sign = |kind| matches!(kind, TokenKind::Symbol('+' | '-' | '*' | '×' | ','));
    let starts_amount =
        |kind: TokenKind| kind.is(Reserved::Within) || kind == TokenKind::Word(Word::Link);
    before.is_some_and(|it| is_sign(it) || starts_amount(it)) || after.is_some_and(is_sign)
}

/// Puts a definition after the last one, or in a new block.
fn insertion(document: &Document, definition: &str) -> (Span, String) {
    let (source, newline) = (document.source(), document.source().line_end());
    let mut blocks = document.loaded.tree.blocks.iter();
    let block = blocks.rfind(|it| it.kind == BlockKind::Definitions && it.end.is_some());
    let Some((block, end)) = block.and_then(|block| Some((block, block.end?))) else {
        let text = format!("def_start\n    {definition}\ndef_end\n\n");
        return (Span::default(), text.replace('\n', newline));
    };
    let indentation = |span: Span| {
        let start = source.line_span(source.line_of(span.start)).start;
        Some(source.slice(Span { start, end: span.start })).filter(|it| it.chars().all(is_space))
    };
    let Some(margin) = indentation(end) else {
        return (Span { end: end.start, ..end }, format!("{definition} "));
    };
    let indent = block.items.last().and_then(|item| indentation(item.span)).unwrap_or("    ");
    let start = end.start - margin.len() as u32;
    (Span { start, end: start }, format!("{indent}{definition}{newline}"))
}
