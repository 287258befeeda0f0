//! Warnings about a whole specification that need no solver.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Actor, Spec};
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::{Source, Span};
use crate::base::workers;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::syntax::mentions::Place;
use crate::sleec::syntax::tree::{ItemKind, MeasureType, Tree};
use crate::sleec::syntax::words::{BlockKind, normalise};

pub(super) fn lint(tree: &Tree, spec: &Spec) -> Vec<Diagnostic> {
    let (unused, others) = workers::both(
        || unused_definitions(tree, &spec.source),
        || [similar_names(tree, &spec.source), environment_demands(spec)].concat(),
    );
    unused.into_iter().chain(others).collect()
}

fn environment_demands(spec: &Spec) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for rule in &spec.rules {
        let demands = rule.norm.response().into_iter().flat_map(|it| out_of_reach(it, spec));
        warnings.extend(demands.map(|duty| {
            let event = &spec[duty.event.id].item;
            let message = format!(
                "{} demands {}, which only the environment can bring about",
                rule.item.name,
                quote(&event.name)
            );
            Diagnostic::new(Code::EnvironmentDemand, duty.head, message)
                .with_related(event.span, "declared here")
                .with_help("say with `otherwise` what the system is to do if it does not happen")
        }));
    }
    warnings
}

fn unused_definitions(tree: &Tree, source: &Source) -> Vec<Diagnostic> {
    let name = |span| normalise(source.slice(span));
    let mentions = tree.items().flat_map(|(_, item)| item.mentions());
    let used: FxHashSet<_> = mentions.map(|mention| (mention.place, name(mention.span))).collect();
    let unused = tree.items().filter_map(|(_, item)| {
        let (noun, place, span) = match item.kind {
            ItemKind::Event { name, .. } => ("event", Place::Event, name),
            ItemKind::Measure { name, .. } => ("measure", Place::Value, name),
            ItemKind::Constant { name, .. } => ("constant", Place::Value, name),
            _ => return None,
        };
        (!used.contains(&(place, name(span)))).then(|| {
            let message = format!("the {noun} {} is never used", quote(source.slice(span)));
            Diagnostic::new(Code::UnusedDefinition, span, message)
                .with_help("a rule about it may be missing; if not, remove it")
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

/// The demands for an event of the environment that leave the system no other way to obey.
fn out_of_reach<'r>(response: &'r Node, spec: &Spec) -> Vec<&'r Obligation> {
    match response {
        Node::One(Obligation { fallback: Some(fallback), .. }) => out_of_reach(fallback, spec),
        Node::One(duty) => {
            let is_foreign = spec[duty.event.id].actor == Some(Actor::Environment);
            Vec::from_iter((is_foreign && duty.is_demand()).then_some(duty))
        }
        Node::AnyOf(ways) => {
            let each: Vec<_> = ways.iter().map(|way| out_of_reach(way, spec)).collect();
            if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
        }
        Node::Defeasible { default, defeaters } => {
            let others = defeaters.iter().flat_map(|defeater| &defeater.response);
            [&**default].into_iter().chain(others).flat_map(|it| out_of_reach(it, spec)).collect()
        }
    }
}
