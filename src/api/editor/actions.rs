//! Code actions: the replacements that errors suggest, definitions for undeclared names, and repairs.

use serde::Serialize;

use super::diagnostics::Analysis;
use super::document::{Document, Edit};
use super::symbols::Kind;
use crate::api::{Input, Options};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::syntax::mentions::Place;
use crate::sleec::syntax::tokens::{TokenKind, is_space};
use crate::sleec::syntax::words::{BlockKind, Reserved, Word};

#[derive(Serialize)]
pub(crate) struct Action {
    pub title: String,
    pub edits: Vec<Edit>,
    /// The error or warning that it fixes. The repair of a finding has none.
    pub fixes: Option<Target>,
    pub is_preferred: bool,
}

#[derive(Serialize)]
pub(crate) struct Target {
    pub code: &'static str,
    pub span: Span,
}

/// The actions for what `span` touches. Repairs need an analysis in which the checks have run,
/// and keep the `scenarios`.
pub(crate) fn actions(
    document: &Document,
    analysis: Option<&Analysis>,
    span: Span,
    scenarios: Option<Input>,
    options: &Options,
) -> Vec<Action> {
    let all: Vec<_> = match analysis {
        Some(analysis) => analysis.report.diagnostics().collect(),
        None => document.loaded.diagnostics.iter().collect(),
    };
    let is_here = |it: &&Diagnostic| it.span.start <= span.end && span.start <= it.span.end;
    let here = all.into_iter().filter(is_here).filter(|it| it.allowed.is_none());
    let fixes =
        here.flat_map(|it| replacement(document, it).into_iter().chain(definitions(document, it)));
    let patches = analysis.map(|it| it.patches(span, scenarios, options)).unwrap_or_default();
    let repairs = patches.into_iter().map(|patch| Action {
        title: visible(&patch.summary),
        edits: patch.edits.into_iter().map(|it| Edit { span: it.span, text: it.text }).collect(),
        fixes: None,
        is_preferred: false,
    });
    fixes.chain(repairs).collect()
}

fn fix(diagnostic: &Diagnostic, title: &str, (span, text): (Span, String)) -> Action {
    let fixes = Some(Target { code: diagnostic.code.as_str(), span: diagnostic.span });
    Action { title: visible(title), edits: vec![Edit { span, text }], fixes, is_preferred: false }
}

fn replacement(document: &Document, diagnostic: &Diagnostic) -> Option<Action> {
    let (span, text) = diagnostic.replacement.as_ref()?;
    let title = match (document.source().slice(*span), text.trim()) {
        ("", new) => format!("Insert {}", quote(new)),
        (old, "") => format!("Remove {}", quote(old)),
        (old, new) => format!("Change {} to {}", quote(old), quote(new)),
    };
    let change = (*span, text.replace('\n', document.source().line_end()));
    Some(Action { is_preferred: true, ..fix(diagnostic, &title, change) })
}

/// Each way to define an undeclared name that suits its place.
fn definitions(document: &Document, diagnostic: &Diagnostic) -> Vec<Action> {
    // A file with no definitions is offered the whole block instead.
    let has_definitions = || document.symbols.all.iter().any(|it| it.kind != Kind::Statement);
    if diagnostic.code != Code::UndeclaredName || !has_definitions() {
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
    let scale = other.and_then(|other| symbols.levels(symbols.find(Kind::Measure, other)?).last());
    if let (Place::Value, Some(top)) = (mention.place, scale) {
        let end = symbols.all[top].span.end;
        let title = format!("Add {} as the highest level of the scale", quote(name));
        return vec![fix(diagnostic, &title, (Span { start: end, end }, format!(", {name}")))];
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
    let define = |line: &String| {
        fix(
            diagnostic,
            &format!("Define {}", quote(line)),
            insertion(document, BlockKind::Definitions, line),
        )
    };
    lines.iter().map(define).collect()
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

/// Puts an item after the last one of its kind, or in a new block.
pub(crate) fn insertion(document: &Document, kind: BlockKind, item: &str) -> (Span, String) {
    let (source, newline) = (document.source(), document.source().line_end());
    let mut blocks = document.loaded.tree.blocks.iter();
    let block = blocks.rfind(|it| it.kind == kind && it.end.is_some());
    let Some((block, end)) = block.and_then(|block| Some((block, block.end?))) else {
        let item = item.replace('\n', "\n    ");
        let block = format!("{}\n    {item}\n{}\n", kind.start_word(), kind.end_word());
        let end = document.whole().end;
        return match kind {
            BlockKind::Definitions => (Span::default(), (block + "\n").replace('\n', newline)),
            _ => (Span { start: end, end }, format!("\n{block}").replace('\n', newline)),
        };
    };
    let indentation = |span: Span| {
        let start = source.line_span(source.line_of(span.start)).start;
        Some(source.slice(Span { start, end: span.start })).filter(|it| it.chars().all(is_space))
    };
    let Some(margin) = indentation(end) else {
        return (Span { end: end.start, ..end }, format!("{item} "));
    };
    let indent = block.items.last().and_then(|item| indentation(item.span)).unwrap_or("    ");
    let start = end.start - margin.len() as u32;
    (Span { start, end: start }, item.lines().map(|it| format!("{indent}{it}{newline}")).collect())
}
