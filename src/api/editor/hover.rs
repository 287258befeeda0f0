//! A definition with its comment, or any other item in plain English.

use itertools::Itertools;
use serde::Serialize;

use super::document::Document;
use super::symbols::{Kind, Symbol};
use crate::analysis::explain::English;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::base::wording::list;
use crate::sleec::spec::{
    Attribution, Group, Ranking, RelationId, comment_above, read_attributions,
};

#[derive(Serialize)]
pub(crate) struct Hover {
    pub span: Span,
    pub text: String,
}

pub(crate) fn hover(document: &Document, offset: u32) -> Option<Hover> {
    let defined = document.symbols.at(offset).and_then(|name| {
        let symbol = &document.symbols.all[name.symbol?];
        let text = match symbol.kind {
            Kind::Statement if name.span == symbol.span => return None,
            Kind::Statement => in_english(document, symbol.span.start)?.1,
            _ => definition(document, symbol),
        };
        Some((name.span, text))
    });
    let (span, text) = defined.or_else(|| in_english(document, offset))?;
    Some(Hover { span, text: text.lines().map(visible).join("\n") })
}

fn definition(document: &Document, symbol: &Symbol) -> String {
    let written = document.source().slice(symbol.item).lines().map(str::trim).join("\n");
    let meaning = document.loaded.spec.as_ref().and_then(|spec| {
        let state = spec.fluents.iter().find(|it| it.item.span == symbol.item)?;
        Some(English::new(spec).fluent(state))
    });
    with_comments(document, symbol.item, [written].into_iter().chain(meaning).join("\n\n"))
}

pub(crate) fn in_english(document: &Document, offset: u32) -> Option<(Span, String)> {
    let spec = document.loaded.spec.as_ref()?;
    let english = English::new(spec);
    let holds = |span: Span| (span.start..=span.end).contains(&offset);
    let ranking = Ranking::new(&spec.priorities);
    let rule = spec.rule_ids().find(|&id| holds(spec[id].item.span)).map(|id| {
        let ranks = [("overrides", ranking.below(id)), ("is overridden by", ranking.above(id))];
        let ranks = ranks.iter().filter(|(_, rules)| !rules.is_empty());
        let ranks = ranks.map(|(verb, rules)| format!(" It {verb} {}.", english.rule_names(rules)));
        (spec[id].item.span, english.rule(id) + &ranks.collect::<String>())
    });
    let group = spec.groups.iter().find(|it| holds(it.item.span)).map(|Group { item, rules }| {
        (item.span, format!("The group {} stands for {}.", item.name, english.rule_names(rules)))
    });
    let priority = spec.priorities.iter().position(|it| holds(it.span)).map(|index| {
        let [higher, lower] = ranking
            .sides(index)
            .map(|rules| list(rules.into_iter().map(|rule| english.rule_name(rule)), "or"));
        let text = format!("Where {higher} stands in the way of {lower}, the latter gives way.");
        (spec.priorities[index].span, text)
    });
    let behaviours = [(&spec.concerns, "prevent"), (&spec.purposes, "allow")];
    let behaviour = behaviours.into_iter().find_map(|(all, verb)| {
        let it = all.iter().find(|it| holds(it.item.span))?;
        Some((it.item.span, format!("The rules should {verb} this: {}.", english.behaviour(it))))
    });
    let relation = spec.relations.iter().position(|it| holds(it.span)).map(|index| {
        (spec.relations[index].span, english.given(&[RelationId::new(index)]).trim().to_owned())
    });
    let (span, text) = rule.or(group).or(priority).or(behaviour).or(relation)?;
    Some((span, with_comments(document, span, text)))
}

/// Adds the comments above an item, one that follows it on its line, and its owners and sources.
fn with_comments(document: &Document, item: Span, text: String) -> String {
    let (source, comments) = (document.source(), &document.loaded.tree.comments);
    let next = comments.iter().map(|it| it.span).find(|span| span.start >= item.end);
    let beside = next.filter(|next| {
        source.slice(Span { start: item.end, end: next.start }).chars().all(|c| " \t".contains(c))
    });
    let spans = comment_above(source, comments, item).into_iter().chain(beside);
    let all = read_attributions(&document.loaded.tree, source).0;
    let Attribution { owners, sources, markers, .. } = Attribution::of(&all, item);
    let lines = spans.flat_map(|span| {
        let numbered = (source.line_of(span.start)..).zip(source.slice(span).lines());
        numbered.filter(|&(line, _)| markers.iter().all(|it| source.line_of(it.start) != line))
    });
    let lines = lines.map(|(_, text)| text);
    let words = lines.map(|line| line.trim().trim_start_matches(['/', '*']).trim_end_matches("*/"));
    let owners = owners.iter().map(|it| format!("Owner: {it}"));
    let origin = owners.chain(sources.iter().map(|it| format!("Source: {it}"))).join("\n");
    let parts = [text, words.map(str::trim).join("\n"), origin];
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).join("\n\n")
}
