//! The one error for a file that has no definitions at all, with a block of them to paste.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Source, Span};
use crate::sleec::syntax::mentions::{Mention, Place, Usage};
use crate::sleec::syntax::tree::{ItemKind, Tree};
use crate::sleec::syntax::words::{BlockKind, normalise};

/// The error and every mention that it covers, if the file uses names and defines none.
pub(super) fn no_definitions(tree: &Tree, source: &Source) -> Option<(Diagnostic, Vec<Mention>)> {
    let may_define = tree.items().any(|(block, item)| match item.kind {
        ItemKind::Event { .. } | ItemKind::Measure { .. } | ItemKind::Constant { .. } => true,
        ItemKind::Fluent(_) => true,
        _ => block == BlockKind::Definitions,
    });
    if may_define {
        return None;
    }
    let mentions = tree.items().flat_map(|(_, item)| item.mentions()).collect_vec();
    let first = mentions.first()?.span;
    let lines = definitions(&mentions, source).into_iter().map(|line| format!("    {line}\n"));
    let block = format!("def_start\n{}def_end", lines.format(""));
    let advice = match mentions.iter().all(|it| it.place == Place::Event) {
        true => "",
        false => ", and check its guesses at types, levels (the lowest first) and values",
    };
    let error = Diagnostic::new(Code::UndeclaredName, first, "the file has no definitions")
        .with_help(format!("paste this block at the top{advice}:\n{block}"))
        .with_replacement(Span::default(), format!("{block}\n\n"));
    Some((error, mentions))
}

/// A definition for each name, going by how it is used. Events come first.
fn definitions(mentions: &[Mention], source: &Source) -> Vec<String> {
    let name = |span| normalise(source.slice(span));
    // A name in capitals is taken for a constant, and so never for a level.
    let is_constant = |name: &str| name.len() > 1 && name == name.to_uppercase();
    let mut usages: FxHashMap<Cow<str>, Usage> = FxHashMap::default();
    for mention in mentions.iter().filter(|it| it.place == Place::Value) {
        let known = usages.entry(name(mention.span)).or_insert(mention.usage);
        if matches!(known, Usage::Compared | Usage::LevelOf(_)) {
            *known = mention.usage;
        }
    }
    let mut levels: FxHashMap<Cow<str>, Vec<Cow<str>>> = FxHashMap::default();
    for mention in mentions {
        if let Usage::LevelOf(measure) = mention.usage
            && usages[&name(measure)] == Usage::Compared
            && matches!(usages[&name(mention.span)], Usage::LevelOf(_))
            && !is_constant(&name(mention.span))
        {
            levels.entry(name(measure)).or_default().push(name(mention.span));
        }
    }
    let names = mentions.iter().map(|it| (it.place, name(it.span))).unique();
    let names = names.sorted_by_key(|(place, _)| *place == Place::Value);
    let lines = names.filter_map(|(place, own)| {
        if place == Place::Event {
            return Some(format!("event {own}"));
        }
        Some(match (usages[&own], levels.get(&own)) {
            (_, Some(levels)) => {
                format!("measure {own}: scale({})", levels.iter().unique().join(", "))
            }
            (Usage::Alone, _) => format!("measure {own}: boolean"),
            _ if is_constant(&own) => format!("constant {own} = 1"),
            (Usage::LevelOf(measure), _) if levels.contains_key(&name(measure)) => return None,
            _ => format!("measure {own}: numeric"),
        })
    });
    lines.collect()
}
