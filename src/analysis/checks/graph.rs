//! The rule graph: which events can set off which others, and through what.

use itertools::Itertools;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use crate::sleec::spec::{EventId, MeasureId, RelationId, RelationKind, RuleId, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Link {
    Rule(RuleId),
    Relation(RelationId),
}

impl Link {
    pub fn rule(self) -> Option<RuleId> {
        if let Link::Rule(rule) = self { Some(rule) } else { None }
    }

    /// Every event that it names.
    pub fn events(self, spec: &Spec) -> Vec<EventId> {
        match self {
            Link::Rule(id) => {
                let named = spec[id].norm.obligations().into_iter().flat_map(|it| it.events());
                [spec[id].trigger.event].into_iter().chain(named).map(|it| it.id).collect()
            }
            Link::Relation(id) => spec[id].kind.events(),
        }
    }

    pub fn measures(self, spec: &Spec) -> Vec<MeasureId> {
        let mut read = Vec::new();
        match self {
            Link::Rule(id) => spec[id].add_measures(&mut read),
            Link::Relation(id) => spec[id].kind.add_measures(&mut read),
        }
        read
    }
}

/// The part of a specification that a query needs. All that is left out is satisfied if the other
/// events stay absent and the other measures keep their resting values.
#[derive(Default)]
pub(super) struct Slice {
    pub events: Vec<EventId>,
    /// Sorted.
    pub measures: Vec<MeasureId>,
    pub rules: Vec<RuleId>,
    pub relations: Vec<RelationId>,
}

pub(crate) struct RuleGraph {
    /// A node for each event, with the rules and relations that it brings into play, and an edge
    /// to each event that one of those may need.
    graph: DiGraph<Vec<Link>, Link>,
    /// Each `causation` with its event.
    causations: Vec<(RelationId, EventId)>,
    /// For each measure, the invariants that read it.
    invariants: Vec<Vec<RelationId>>,
    /// The invariants that read no measure.
    closed_invariants: Vec<RelationId>,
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
            for duty in rule.norm.obligations() {
                if duty.is_demand() || duty.fallback.is_some() {
                    graph.add_edge(trigger, node(duty.event.id), link);
                }
                duty.until().map(|until| graph.add_edge(trigger, node(until.id), link));
            }
        }
        let (mut causations, mut closed_invariants) = (Vec::new(), Vec::new());
        let mut invariants = vec![Vec::new(); spec.measures.len()];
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
                RelationKind::Causation(event, _) => causations.push((id, event.id)),
                RelationKind::Invariant(condition) => {
                    let read = condition.measures();
                    closed_invariants.extend(read.is_empty().then_some(id));
                    read.into_iter().unique().for_each(|it| invariants[it.index()].push(id));
                }
                _ => {}
            }
        }
        RuleGraph { graph, causations, invariants, closed_invariants }
    }

    /// The rules, and then the relations, that an event brings into play.
    pub(super) fn links_on(&self, event: EventId) -> &[Link] {
        &self.graph[node(event)]
    }

    pub(super) fn causations(&self) -> &[(RelationId, EventId)] {
        &self.causations
    }

    pub(super) fn invariants_on(&self, measure: MeasureId) -> &[RelationId] {
        &self.invariants[measure.index()]
    }

    /// Adds the invariants that bear on what the slice, or a goal with these measures, reads. With
    /// `None`, adds all.
    pub(super) fn add_invariants(
        &self,
        spec: &Spec,
        slice: &mut Slice,
        read: Option<Vec<MeasureId>>,
        counts: impl Fn(Link) -> bool,
    ) {
        let mut waiting = read.unwrap_or_else(|| spec.measure_ids().collect());
        slice.rules.iter().for_each(|&rule| spec[rule].add_measures(&mut waiting));
        slice.relations.iter().for_each(|&id| spec[id].kind.add_measures(&mut waiting));
        let mut seen = FxHashSet::default();
        while let Some(measure) = waiting.pop() {
            if seen.insert(measure) {
                for &id in
                    self.invariants_on(measure).iter().filter(|&&it| counts(Link::Relation(it)))
                {
                    slice.relations.push(id);
                    spec[id].kind.add_measures(&mut waiting);
                }
            }
        }
        let closed = self.closed_invariants.iter().filter(|&&it| counts(Link::Relation(it)));
        slice.relations.extend(closed);
        slice.relations.sort_unstable();
        slice.relations.dedup();
        slice.measures = seen.into_iter().sorted().collect();
    }

    /// The slice of all that these events can set off through the links that count, without the
    /// invariants. `None` if it would have more than `most` links.
    pub(super) fn slice(
        &self,
        seeds: &[EventId],
        counts: impl Fn(Link) -> bool,
        most: usize,
    ) -> Option<Slice> {
        let mut slice = Slice::default();
        let mut seen = FxHashSet::default();
        slice.events.extend(seeds.iter().filter(|&&event| seen.insert(event)));
        if self.causations.len() > most {
            return None;
        }
        for &(relation, caused) in
            self.causations.iter().filter(|(id, _)| counts(Link::Relation(*id)))
        {
            slice.relations.push(relation);
            slice.events.extend(seen.insert(caused).then_some(caused));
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
        Some(slice)
    }
}

impl Slice {
    pub fn whole(spec: &Spec, counts: impl Fn(Link) -> bool) -> Slice {
        Slice {
            events: spec.event_ids().collect(),
            measures: spec.measure_ids().collect(),
            rules: spec.rule_ids().filter(|&rule| counts(Link::Rule(rule))).collect(),
            relations: spec.relation_ids().filter(|&id| counts(Link::Relation(id))).collect(),
        }
    }
}
