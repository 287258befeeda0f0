//! The rule graph: which events can set off which others, and through what.

use itertools::Itertools;
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use crate::sleec::spec::{
    Condition, EventId, MeasureId, Past, RelationId, RelationKind, Rule, RuleId, Spec,
};
use crate::sleec::trace::{State, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Link {
    Rule(RuleId),
    Relation(RelationId),
}

impl Link {
    pub fn rule(self) -> Option<RuleId> {
        if let Link::Rule(rule) = self { Some(rule) } else { None }
    }

    /// Every event on which it depends whether a trace obeys it.
    pub fn events(self, spec: &Spec) -> Vec<EventId> {
        let mut events = match self {
            Link::Rule(id) => named_by(&spec[id]),
            Link::Relation(id) => spec[id].kind.events(),
        };
        events.extend(self.read_events(spec));
        events
    }

    /// Those of them that it reads through the past, or through the rules that it may give way to.
    pub fn read_events(self, spec: &Spec) -> Vec<EventId> {
        match self {
            Link::Rule(id) => {
                let mut events = Vec::new();
                spec[id].pasts().into_iter().for_each(|it| events.extend(it.events()));
                for higher in spec.superiors(id) {
                    events.extend(named_by(&spec[higher]));
                    events.extend(spec[higher].pasts().into_iter().flat_map(Past::events));
                }
                events
            }
            Link::Relation(id) => {
                spec[id].kind.conditions().into_iter().flat_map(Condition::events).collect()
            }
        }
    }

    pub fn measures(self, spec: &Spec) -> Vec<MeasureId> {
        let mut read = Vec::new();
        self.add_measures(spec, &mut read);
        read
    }

    fn add_measures(self, spec: &Spec, read: &mut Vec<MeasureId>) {
        match self {
            Link::Rule(id) => {
                [id].into_iter()
                    .chain(spec.superiors(id))
                    .for_each(|it| spec[it].add_measures(read));
            }
            Link::Relation(id) => spec[id].kind.add_measures(read),
        }
    }
}

/// The events and measures on which it depends whether a trace obeys some rules and relations.
#[derive(Default)]
pub(super) struct Footprint {
    events: FxHashSet<EventId>,
    measures: FxHashSet<MeasureId>,
}

impl Footprint {
    pub fn of(spec: &Spec, links: impl Iterator<Item = Link>) -> Self {
        let mut footprint = Footprint::default();
        for link in links {
            footprint.events.extend(link.events(spec));
            footprint.measures.extend(link.measures(spec));
        }
        footprint
    }

    /// The last state and those with one of its events, with nothing else in them, timed from the last.
    pub fn of_situation(&self, situation: &Trace) -> Trace {
        let seen = situation.states.iter().map(|state| State {
            time: state.time - situation.end(),
            events: state.events.iter().copied().filter(|it| self.events.contains(it)).collect(),
            measures: state
                .measures
                .iter()
                .copied()
                .filter(|it| self.measures.contains(&it.0))
                .collect(),
        });
        Trace { states: seen.filter(|it| it.time == 0 || !it.events.is_empty()).collect() }
    }
}

fn named_by(rule: &Rule) -> Vec<EventId> {
    let mut events = Vec::with_capacity(4);
    events.extend(rule.trigger.event_id());
    for duty in rule.norm.obligations() {
        events.push(duty.event.id);
        events.extend(duty.until().map(|it| it.id));
    }
    events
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
    /// What any state brings into play, each with the events that it may need: `causation`,
    /// `becomes true`, and invariants that read the past.
    ever_present: Vec<(Link, Vec<EventId>)>,
    /// For each measure, the other invariants that read it.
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
        let mut ever_present = Vec::new();
        for (index, rule) in spec.rules.iter().enumerate() {
            let link = Link::Rule(RuleId::new(index));
            let Some(trigger) = rule.trigger.event_id().map(node) else {
                ever_present.push((link, link.events(spec)));
                continue;
            };
            graph[trigger].push(link);
            for event in link.read_events(spec) {
                graph.add_edge(trigger, node(event), link);
            }
            // A forbidden event with a fallback is one more way to meet the rule.
            for duty in rule.norm.obligations() {
                if duty.is_demand() || duty.fallback.is_some() || duty.may_be_excused {
                    graph.add_edge(trigger, node(duty.event.id), link);
                }
                duty.until().map(|until| graph.add_edge(trigger, node(until.id), link));
            }
        }
        let mut closed_invariants = Vec::new();
        let mut invariants = vec![Vec::new(); spec.measures.len()];
        for (index, relation) in spec.relations.iter().enumerate() {
            let id = RelationId::new(index);
            let link = Link::Relation(id);
            let (activating, read) = (relation.kind.activating_events(), link.read_events(spec));
            activating.iter().for_each(|&e| graph[node(e)].push(link));
            let mut needs =
                |from: EventId, to: EventId| _ = graph.add_edge(node(from), node(to), link);
            activating.iter().cartesian_product(&read).for_each(|(&from, &to)| needs(from, to));
            match &relation.kind {
                RelationKind::Witness(a, b) | RelationKind::HappenBefore(b, a) => needs(a.id, b.id),
                RelationKind::Equal(a, b) => {
                    needs(a.id, b.id);
                    needs(b.id, a.id);
                }
                RelationKind::Invariant(condition) if read.is_empty() => {
                    let read = condition.measures();
                    closed_invariants.extend(read.is_empty().then_some(id));
                    read.into_iter().unique().for_each(|it| invariants[it.index()].push(id));
                }
                _ if activating.is_empty() => ever_present.push((link, link.events(spec))),
                RelationKind::HoldsUntil { end: Some(end), .. } => {
                    end.event.iter().for_each(|end| needs(activating[0], end.id));
                }
                _ => {}
            }
        }
        RuleGraph { graph, ever_present, invariants, closed_invariants }
    }

    /// The rules, and then the relations, that an event brings into play.
    pub(super) fn links_on(&self, event: EventId) -> &[Link] {
        &self.graph[node(event)]
    }

    /// The rules, and then the relations, that any state brings into play.
    pub(super) fn ever_present(&self) -> impl Iterator<Item = Link> {
        self.ever_present.iter().map(|it| it.0)
    }

    pub(super) fn invariants_on(&self, measure: MeasureId) -> &[RelationId] {
        &self.invariants[measure.index()]
    }

    /// The events whose slice holds one of these, these too. `None` if every slice does.
    pub(super) fn leading_to(&self, mut waiting: Vec<EventId>) -> Option<FxHashSet<EventId>> {
        let mut found = FxHashSet::default();
        while let Some(event) = waiting.pop() {
            if found.insert(event) {
                let earlier = self.graph.neighbors_directed(node(event), Direction::Incoming);
                waiting.extend(earlier.map(|it| EventId::new(it.index())));
            }
        }
        let mut always_needed = self.ever_present.iter().flat_map(|it| &it.1);
        (!always_needed.any(|it| found.contains(it))).then_some(found)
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
        slice.rules.iter().for_each(|&rule| Link::Rule(rule).add_measures(spec, &mut waiting));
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
        if self.ever_present.len() > most {
            return None;
        }
        for (link, needed) in self.ever_present.iter().filter(|it| counts(it.0)) {
            slice.add(*link);
            slice.events.extend(needed.iter().filter(|&&event| seen.insert(event)));
        }
        let mut next = 0;
        while let Some(&event) = slice.events.get(next) {
            next += 1;
            if slice.rules.len() + slice.relations.len() + self.graph[node(event)].len() > most {
                return None;
            }
            for &link in self.graph[node(event)].iter().filter(|&&link| counts(link)) {
                slice.add(link);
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
    fn add(&mut self, link: Link) {
        match link {
            Link::Rule(rule) => self.rules.push(rule),
            Link::Relation(relation) => self.relations.push(relation),
        }
    }

    pub fn whole(spec: &Spec, counts: impl Fn(Link) -> bool) -> Slice {
        Slice {
            events: spec.event_ids().collect(),
            measures: spec.measure_ids().collect(),
            rules: spec.rule_ids().filter(|&rule| counts(Link::Rule(rule))).collect(),
            relations: spec.relation_ids().filter(|&id| counts(Link::Relation(id))).collect(),
        }
    }
}
