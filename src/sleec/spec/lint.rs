//! Warnings about a whole specification that need no solver.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Spec;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::{Source, Span};
use crate::base::workers;
use crate::sleec::syntax::mentions::Place;
use crate::sleec::syntax::tree::{ItemKind, MeasureType, Tree};
use crate::sleec::syntax::words::{BlockKind, normalise};

pub(super) fn lint(tree: &Tree, spec: &Spec) -> Vec<Diagnostic> {
    let (unused, others) = workers::both(
        || unused_definitions(tree, &spec.source),
        || [similar_names(tree, &spec.source), environment_duties(spec)].concat(),
    );
    unused.into_iter().chain(others).collect()
}

fn environment_duties(spec: &Spec) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for rule in &spec.rules {
        warnings.extend(rule.out_of_reach(spec).into_iter().map(|duty| {
            let event = &spec[duty.event.id].item;
            let (rule_name, event_name) = (&rule.item.name, quote(&event.name));
            let (code, message) = match duty.is_demand() {
                true => (
                    Code::EnvironmentDemand,
                    format!("demands {event_name}, which only the environment can bring about"),
                ),
                false => (
                    Code::EnvironmentProhibition,
                    format!(
                        "forbids {event_name}, but the system cannot stop an environment event"
                    ),
                ),
            };
            let help = match duty.is_demand() {
                true => "say with `otherwise` what the system is to do if it does not happen",
                false if rule.is_guard() => {
                    "write a rule for what the system is to do if it happens"
                }
                false => "say with `otherwise` what the system is to do if it happens",
            };
            Diagnostic::new(code, duty.head, format!("{rule_name} {message}"))
                .with_related(event.span, "declared here")
                .with_help(help)
        }));
    }
    warnings
}

fn unused_definitions(tree: &Tree, source: &Source) -> Vec<Diagnostic> {
    let name = |span| normalise(source.slice(span));
    let mentions = tree.items().flat_map(|(_, item)| item.mentions());
    let used: FxHashSet<_> = mentions.map(|mention| (mention.place, name(mention.span))).collect();
    let ranked: FxHashSet<_> =
        tree.items().flat_map(|(_, it)| it.ranked_names()).map(name).collect();
    let mut told = FxHashSet::default();
    let unused = tree.items().filter_map(|(_, item)| {
        let (noun, place, span) = match item.kind {
            ItemKind::Event { name, .. } => ("event", Some(Place::Event), name),
            ItemKind::Measure { name, .. } => ("measure", Some(Place::Value), name),
            ItemKind::Fluent(ref fluent) => ("state", Some(Place::Value), fluent.name),
            ItemKind::Group { name, .. } => ("group", None, name),
            ItemKind::Constant { name, .. } => ("constant", Some(Place::Value), name),
            _ => return None,
        };
        let (is_used, missing) = match place {
            Some(place) => (used.contains(&(place, name(span))), "rule"),
            None => (ranked.contains(&name(span)), "priority"),
        };
        (!is_used && told.insert((noun, name(span)))).then(|| {
            let message = format!("the {noun} {} is never used", quote(source.slice(span)));
            Diagnostic::new(Code::UnusedDefinition, span, message)
                .with_help(format!("a {missing} about it may be missing; if not, remove it"))
        })
    });
    unused.collect()
}

/// A group of names within which two that look alike could be confused.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Block(BlockKind),
    LevelsOf(Span),
}

fn similar_names(tree: &Tree, source: &Source) -> Vec<Diagnostic> {
    let mut names = Vec::new();
    for (block, item) in tree.items() {
        names.extend(item.name().map(|name| (Family::Block(block), name)));
        if let ItemKind::Measure { name, kind: MeasureType::Scale(levels), .. } = &item.kind {
            names.extend(levels.iter().map(|&level| (Family::LevelsOf(*name), level)));
        }
    }
    let mut first_of = FxHashMap::default();
    let similar = names.into_iter().filter_map(|(family, span)| {
        let name = normalise(source.slice(span));
        let first: Span = *first_of.entry((family, name.to_lowercase())).or_insert(span);
        (normalise(source.slice(first)) != name).then(|| {
            let (one, other) = (quote(source.slice(first)), quote(&name));
            let message = format!("{one} and {other} differ only in case");
            Diagnostic::new(Code::SimilarNames, span, message)
                .with_related(first, "the other is here")
                .with_help("they are two different things; if that is meant, rename one")
        })
    });
    similar.collect()
}
