//! Asks a model for relations, a part of the file at a time, and reads its replies.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Candidate;
use crate::analysis::assist::{Message, Prompt, Reply, fill};
use crate::base::source::Span;
use crate::sleec::spec::Loaded;
use crate::sleec::syntax::tree::ItemKind;
use crate::sleec::syntax::words::{BlockKind, Reserved, Word, normalise};

const PROMPT: &str = include_str!("../../../../prompts/relations.md");
/// It follows a part that defines a state.
const ABOUT_STATES: &str = include_str!("../../../../prompts/relations-states.md");
/// A part is closed once it has so many bytes of the file.
const PART_BYTES: usize = 6000;
const MOST_BYTES_OF_AN_ITEM: usize = PART_BYTES;

/// Each part has some items in a row, the definitions that they use, and the comments of both.
pub(crate) fn prompts(loaded: &Loaded) -> Vec<Prompt> {
    let (source, items) = (&loaded.source, loaded.tree.items().collect_vec());
    // An item's text runs from the end of the item before to the end of its own last line.
    let ends = items.iter().enumerate().map(|(place, (_, item))| {
        let line_end = source.line_span(source.line_of(item.span.end)).end;
        let is_last_on_line =
            items.get(place + 1).is_none_or(|(_, next)| next.span.start > line_end);
        if is_last_on_line { line_end } else { item.span.end }
    });
    let spans = [0].into_iter().chain(ends).tuple_windows().map(|(start, end)| Span { start, end });
    let texts = spans.map(|span| excerpt(source.slice(span))).collect_vec();
    let is_definition = |place: &usize| items[*place].0 == BlockKind::Definitions;
    let name = |span| normalise(source.slice(span));
    let defined: FxHashMap<_, _> = (0..items.len())
        .filter(is_definition)
        .filter_map(|it| Some((name(items[it].1.name()?), it)))
        .collect();
    let used_by = |place: usize| {
        let mentions = items[place].1.mentions().into_iter();
        mentions.filter_map(|it| defined.get(&name(it.span)).copied())
    };
    let is_state = |place: &usize| matches!(items[*place].1.kind, ItemKind::Fluent(_));
    let (mut parts, mut asked) = (vec![BTreeSet::new()], BTreeSet::new());
    let (definitions, others): (Vec<_>, Vec<_>) = (0..items.len()).partition(is_definition);
    for place in others.into_iter().chain(definitions) {
        let says_nothing_alone = matches!(
            items[place].1.kind,
            ItemKind::Constant { .. } | ItemKind::Group { .. } | ItemKind::Priority(_)
        );
        if asked.contains(&place) || says_nothing_alone {
            continue;
        }
        if parts[parts.len() - 1].iter().map(|&it: &usize| texts[it].len()).sum::<usize>()
            > PART_BYTES
        {
            parts.push(BTreeSet::new());
        }
        let of_states = used_by(place).filter(is_state).flat_map(used_by);
        for place in used_by(place).chain(of_states).chain([place]) {
            asked.insert(place);
            parts.last_mut().into_iter().for_each(|part| _ = part.insert(place));
        }
    }
    let prompt = |part: &BTreeSet<usize>| {
        let mut text = part.iter().map(|&place| &texts[place]).join("\n");
        if part.iter().any(is_state) {
            text += &format!("\n\n{}", ABOUT_STATES.trim_end());
        }
        let content = fill(PROMPT, &[("specification", &text)]);
        Prompt { messages: vec![Message { role: "user", content }], trial: 0 }
    };
    parts.iter().filter(|part| !part.is_empty()).map(prompt).collect()
}

/// An item's text without blank lines and block words. Of a long one, only the end is kept.
fn excerpt(text: &str) -> String {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let text = lines
        .filter(|line| !line.is_empty() && !matches!(Word::of(line), Word::Block(_)))
        .join("\n");
    let start =
        (text.len().saturating_sub(MOST_BYTES_OF_AN_ITEM)..).find(|&it| text.is_char_boundary(it));
    text[start.unwrap_or(0)..].to_owned()
}

/// The lines of a reply that start like a relation. The last line of a cut-off reply may be half of
/// one, and is left out.
pub(crate) fn candidates(reply: &Reply) -> Vec<Candidate> {
    let text = reply.conclusion();
    let whole = if reply.is_cut_off { text.rsplit_once('\n').map_or("", |it| it.0) } else { text };
    let candidate = |line: &str| {
        let line =
            line.trim_start_matches(|it: char| !it.is_alphabetic()).replace(['`', '\u{0}'], "");
        let (text, reason) = line.split_once("//").unwrap_or((&line, ""));
        let first = text.split(|it: char| it.is_whitespace() || it == '(').next()?;
        let is_relation =
            matches!(Word::of(first), Word::Relation | Word::Reserved(Reserved::When));
        (is_relation || first == "measure").then(|| Candidate::new(text, reason))
    };
    whole.lines().filter_map(candidate).collect()
}
