//! The rule graph: which events can set off which others, and through what.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use crate::spec::{DutyKind, EventId, RelationId, RelationKind, RuleId, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Rule(RuleId),
    Relation(RelationId),
}

/// What a query needs. Every other event can stay absent, which satisfies all that is left out.
#[derive(Default)]
pub(super) struct Slice {
    pub events: Vec<EventId>,
    pub rules: Vec<RuleId>,
    pub relations: Vec<RelationId>,
}

pub(crate) struct RuleGraph {
    /// A node for each event, with the rules and relations that it brings into play, and an edge
    /// to each event that one of those may need.
    graph: DiGraph<Vec<Link>, Link>,
    /// The relations that speak of every state, each with the event that it causes, if any.
    on_states: Vec<(RelationId, Option<EventId>)>,
}

fn node(event: EventId) -> NodeIndex {
    NodeIndex::new(event.index())
}

impl RuleGraph {
    pub fn new(spec: &Spec) -> Self {
        let mut graph = DiGraph::with_capacity(spec.events.len(), spec.rules.len());
        for _ in &spec.events {
            graph.add_node(Vec::new());
        }
        for (index, rule) in spec.rules.iter().enumerate() {
            let (trigger, link) = (node(rule.trigger.event.id), Link::Rule(RuleId::new(index)));
            graph[trigger].push(link);
            // A forbidden event with a fallback is one more way to meet the rule.
            for duty in rule.response.duties() {
                if duty.kind == DutyKind::Demand || duty.fallback.is_some() {
                    graph.add_edge(trigger, node(duty.event.id), link);
                }
            }
        }
        let mut on_states = Vec::new();
        for (index, relation) in spec.relations.iter().enumerate() {
            let id = RelationId::new(index);
            let link = Link::Relation(id);
            relation.kind.activating_events().into_iter().for_each(|e| graph[node(e)].push(link));
            let mut needs =
                |from: EventId, to: EventId| _ = graph.add_edge(node(from), node(to), link);
            match &relation.kind {
                RelationKind::Witness(a, b) | RelationKind::HappenBefore(b, a) => needs(a.id, b.id),
                RelationKind::Equal(a, b) => {
                    needs(a.id, b.id);
                    needs(b.id, a.id);
                }
                RelationKind::HoldsUntil { start, end: Some(end), .. } => {
                    needs(start.event.id, end.event.id)
                }
                RelationKind::Causation(event, _) => on_states.push((id, Some(event.id))),
                RelationKind::Invariant(_) => on_states.push((id, None)),
                _ => {}
            }
        }
        RuleGraph { graph, on_states }
    }

    /// All that these events can set off through the links that count. `None` once that takes
    /// more than `most` links.
    pub(super) fn slice(
        &self,
        seeds: &[EventId],
        counts: impl Fn(Link) -> bool,
        most: usize,
    ) -> Option<Slice> {
        let mut slice = Slice::default();
        let mut seen = FxHashSet::default();
        slice.events.extend(seeds.iter().filter(|&&event| seen.insert(event)));
        if self.on_states.len() > most {
            return None;
        }
        for &(relation, caused) in
            self.on_states.iter().filter(|(id, _)| counts(Link::Relation(*id)))
        {
            slice.relations.push(relation);
            slice.events.extend(caused.filter(|&event| seen.insert(event)));
        }
        let mut next = 0;
        while let Some(&event) = slice.events.get(next) {
            next += 1;
            if slice.rules.len() + slice.relations.len() + self.graph[node(event)].len() > most {
                return None;
            }
            for &link in self.graph[node(event)].iter().filter(|&&link| counts(link)) {
                match link {
                    Link::Rule(rule) => slice.rules.push(rule),
                    Link::Relation(relation) => slice.relations.push(relation),
                }
            }
            let edges = self.graph.edges(node(event)).filter(|edge| counts(*edge.weight()));
            let reached = edges.map(|edge| EventId::new(edge.target().index()));
            slice.events.extend(reached.filter(|&event| seen.insert(event)));
        }
        slice.rules.sort_unstable();
        slice.relations.sort_unstable();
        slice.relations.dedup();
        Some(slice)
    }
}

impl Slice {
    pub fn whole(spec: &Spec, counts: impl Fn(Link) -> bool) -> Slice {
        let rules = (0..spec.rules.len()).map(RuleId::new);
        let relations = (0..spec.relations.len()).map(RelationId::new);
        Slice {
            events: (0..spec.events.len()).map(EventId::new).collect(),
            rules: rules.filter(|&rule| counts(Link::Rule(rule))).collect(),
            relations: relations.filter(|&relation| counts(Link::Relation(relation))).collect(),
        }
    }
}
