//! A definition with its comment, or any other item in plain English.

use itertools::Itertools;
use serde::Serialize;

use super::document::Document;
use super::symbols::{Kind, Symbol};
use crate::analysis::explain::English;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::sleec::spec::{RelationId, RuleId, comment_above};

#[derive(Serialize)]
pub(crate) struct Hover {
    pub span: Span,
    pub text: String,
}

pub(crate) fn hover(document: &Document, offset: u32) -> Option<Hover> {
    let defined = document.symbols.at(offset).and_then(|name| {
        let symbol = &document.symbols.all[name.symbol?];
        (symbol.kind != Kind::Statement).then(|| (name.span, definition(document, symbol)))
    });
    let (span, text) = defined.or_else(|| in_english(document, offset))?;
    Some(Hover { span, text: text.lines().map(visible).join("\n") })
}

fn definition(document: &Document, symbol: &Symbol) -> String {
    let written = document.source().slice(symbol.item).lines().map(str::trim).join("\n");
    with_comments(document, symbol.item, written)
}

fn in_english(document: &Document, offset: u32) -> Option<(Span, String)> {
    let spec = document.loaded.spec.as_ref()?;
    let english = English::new(spec);
    let holds = |span: Span| (span.start..=span.end).contains(&offset);
    let rule = spec.rules.iter().position(|rule| holds(rule.item.span));
    let rule = rule.map(|index| (spec.rules[index].item.span, english.rule(RuleId::new(index))));
    let behaviours = [(&spec.concerns, "prevent"), (&spec.purposes, "allow")];
    let behaviour = behaviours.into_iter().find_map(|(all, verb)| {
        let it = all.iter().find(|it| holds(it.item.span))?;
        Some((it.item.span, format!("The rules should {verb} this: {}.", english.behaviour(it))))
    });
    let relation = spec.relations.iter().position(|it| holds(it.span)).map(|index| {
        (spec.relations[index].span, english.given(&[RelationId::new(index)]).trim().to_owned())
    });
    let (span, text) = rule.or(behaviour).or(relation)?;
    Some((span, with_comments(document, span, text)))
}

/// Adds the comments above an item, and one that follows it on its line.
fn with_comments(document: &Document, item: Span, text: String) -> String {
    let (source, comments) = (document.source(), &document.loaded.tree.comments);
    let next = comments.iter().map(|it| it.span).find(|span| span.start >= item.end);
    let beside = next.filter(|next| {
        source.slice(Span { start: item.end, end: next.start }).chars().all(|c| " \t".contains(c))
    });
    let spans = comment_above(source, comments, item).into_iter().chain(beside);
    let lines = spans.flat_map(|span| source.slice(span).lines());
    let words = lines.map(|line| line.trim().trim_start_matches(['/', '*']).trim_end_matches("*/"));
    format!("{text}\n\n{}", words.map(str::trim).join("\n").trim()).trim_end().to_owned()
}
