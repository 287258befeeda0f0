//! Takes a rule out of a file, with all that would otherwise name it or pass to the next item.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::edit::{self, Edit};
use super::sleec::SleecWriter;
use crate::base::source::{Source, Span};
use crate::base::wording::list;
use crate::sleec::spec::{Priority, Ranked, Ranking, RuleId, Spec};
use crate::sleec::syntax::tokens::is_line_end;
use crate::sleec::syntax::tree::{ItemKind, Tree};
use crate::sleec::syntax::words::normalise;

/// The edits, and a sentence with a space before it for each further change that they make.
pub(super) fn edits(writer: &SleecWriter, rule: RuleId) -> (Vec<Edit>, String) {
    let (spec, item) = (writer.spec, &writer.spec[rule].item);
    if spec.groups.is_empty() && spec.priorities.is_empty() && item.attribution.markers.is_empty() {
        return (writer.remove(&item.name, item.span), String::new());
    }
    // The comments go in a step of their own, because some lie within the items that go next.
    let (before, tree) = (&spec.source, spec.load_changed(spec.source.text()).tree);
    let comments = without_attributions(spec, &tree, &Removal::of(spec, &tree, rule).items);
    let bare = spec.load_changed(&edit::apply(before.text(), &comments));
    let Some(spec) = &bare.spec else { return Default::default() };
    let (writer, removal) = (SleecWriter::new(spec, false), Removal::of(spec, &bare.tree, rule));
    let mut edits = removal.mentions;
    edits.extend(removal.items.iter().flat_map(|(name, span)| writer.remove(name, *span)));
    let mut told = String::new();
    if edits.len() > writer.remove(&item.name, spec[rule].item.span).len() {
        told += " It is taken out of the groups and priorities too.";
    }
    let bridges = bridges(spec, rule);
    if !bridges.is_empty() {
        let other = spec.rule_ids().filter(|&it| it != rule).last();
        let after = |text| other.map(|it| writer.line_after(spec[it].item.span, text));
        edits.extend(bridges.iter().filter_map(|it| after(it)));
        told += &format!(" As before, {}.", list(&bridges, "and"));
    }
    (edit::between(before, &Source::new(edit::apply(spec.source.text(), &edits))), told)
}

struct Removal {
    /// The rule, and each group and priority that is left with an empty list.
    items: Vec<(String, Span)>,
    /// They take names out of the lists that stay.
    mentions: Vec<Edit>,
}

impl Removal {
    fn of(spec: &Spec, tree: &Tree, rule: RuleId) -> Self {
        let (writer, item) = (SleecWriter::new(spec, false), &spec[rule].item);
        let emptied = spec.groups.iter().filter(|it| it.rules == [rule]).map(|it| &it.item);
        // Where rules share a name, it goes on standing for the others.
        let is_alone = spec.rules.iter().filter(|it| it.item.name == item.name).count() == 1;
        let gone = emptied.chain([item]).filter(|_| is_alone);
        let gone: FxHashSet<_> = gone.map(|it| it.name.as_str()).collect();
        let name = |span: Span| normalise(spec.source.slice(span));
        let is_gone = |span: &Span| gone.contains(&*name(*span));
        let mut removal =
            Removal { items: vec![(item.name.clone(), item.span)], mentions: Vec::new() };
        for (_, item) in tree.items() {
            let (label, lists) = match &item.kind {
                ItemKind::Group { name: span, members } => (name(*span).into(), vec![members]),
                ItemKind::Priority(it) => ("priority".to_owned(), vec![&it.higher, &it.lower]),
                _ => continue,
            };
            if lists.iter().any(|names| names.iter().all(is_gone)) {
                removal.items.push((label, item.span));
                continue;
            }
            for names in lists {
                let first_kept = names.iter().take_while(|it| is_gone(it)).count();
                // A name goes with the comma before it, or at the head of the list with the one after.
                let spans =
                    names.iter().enumerate().filter(|it| is_gone(it.1)).map(|(place, it)| {
                        match place < first_kept {
                            true => Span { end: names[place + 1].start, ..*it },
                            false => Span { start: names[place - 1].end, ..*it },
                        }
                    });
                removal.mentions.extend(spans.map(|it| writer.rewrite(it, "")));
            }
        }
        removal
    }
}

/// Takes the sources and owners of some items out of their comments. A comment that says nothing
/// else goes whole.
fn without_attributions(spec: &Spec, tree: &Tree, items: &[(String, Span)]) -> Vec<Edit> {
    let (source, writer) = (&spec.source, SleecWriter::new(spec, false));
    let markers = items.iter().flat_map(|it| &spec.attribution(it.1).markers).collect_vec();
    let edit = |comment: Span| {
        let text = source.slice(comment);
        let inside = if text.starts_with("/*") { &text[..text.len() - 2] } else { text };
        let starts = markers.iter().filter(|it| comment.contains(***it));
        let lines = starts.map(|it| (it.start - comment.start) as usize).map(|start| {
            let length = inside[start..].find(is_line_end).unwrap_or(inside.len() - start);
            Span::new(start, start + length)
        });
        let cuts =
            lines.dedup_by(|a, b| a.end == b.end).map(|it| Edit::replace(it, "")).collect_vec();
        let rest = Some(edit::apply(text, &cuts)).filter(|_| !cuts.is_empty())?;
        if rest.contains(char::is_alphanumeric) {
            return Some(Edit::replace(comment, rest));
        }
        let mut edit = writer.remove_text(comment, String::new());
        if edit.span == comment {
            edit.span.start =
                source.text()[..comment.start as usize].trim_end_matches([' ', '\t']).len() as u32;
        }
        Some(edit)
    };
    tree.comments.iter().filter_map(|it| edit(it.span)).collect()
}

/// A priority for each rule that gives way to others only through the removed one.
fn bridges(spec: &Spec, removed: RuleId) -> Vec<String> {
    let without = |side: &[Ranked]| {
        let kept = |it: &Ranked| it.rules.iter().copied().filter(|&it| it != removed).collect();
        side.iter().map(|it| Ranked { rules: kept(it), span: it.span }).collect()
    };
    let rest = spec.priorities.iter();
    let rest =
        rest.map(|it| Priority { higher: without(&it.higher), lower: without(&it.lower), ..*it });
    let ranking = Ranking::new(&rest.collect_vec());
    let bridge = |lower: RuleId| {
        let above = ranking.above(lower);
        let higher = spec[lower].norm.obstacles().map(|it| it.rule).sorted().dedup();
        let lost = higher.filter(|it| *it != removed && !above.contains(it));
        let names = lost.map(|it| &spec[it].item.name).unique().join(", ");
        (!names.is_empty()).then(|| format!("{names} overrides {}", spec[lower].item.name))
    };
    Ranking::new(&spec.priorities).below(removed).into_iter().filter_map(bridge).collect()
}
