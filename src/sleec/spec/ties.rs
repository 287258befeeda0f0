//! Which events come together, or never do, by `witness`, `equal`, `mutualExclusive` and `causation`.

use std::sync::OnceLock;

use itertools::Itertools;
use petgraph::Direction;
use petgraph::graphmap::{DiGraphMap, UnGraphMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Actor, Condition, EventId, RelationKind, RuleId, Spec};
use crate::sleec::obligation::Obligation;

pub(crate) struct Ties<'s> {
    witnesses: DiGraphMap<EventId, (), FxBuildHasher>,
    exclusions: UnGraphMap<EventId, (), FxBuildHasher>,
    causes: FxHashMap<EventId, Vec<&'s Condition>>,
    preconditions: FxHashMap<EventId, Vec<&'s Condition>>,
    spec: &'s Spec,
    demanded: OnceLock<FxHashSet<EventId>>,
    heeds_actors: bool,
}

impl<'s> Ties<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let mut ties = Ties {
            witnesses: DiGraphMap::default(),
            exclusions: UnGraphMap::default(),
            causes: FxHashMap::default(),
            preconditions: FxHashMap::default(),
            spec,
            demanded: OnceLock::new(),
            heeds_actors: true,
        };
        for relation in &spec.relations {
            match &relation.kind {
                RelationKind::Witness(a, b) => ties.witnesses.extend([(a.id, b.id)]),
                RelationKind::Equal(a, b) => ties.witnesses.extend([(a.id, b.id), (b.id, a.id)]),
                RelationKind::MutualExclusive(a, b) => ties.exclusions.extend([(a.id, b.id)]),
                RelationKind::Causation(event, condition) => {
                    ties.causes.entry(event.id).or_default().push(condition);
                }
                RelationKind::Includes(event, condition) => {
                    ties.preconditions.entry(event.id).or_default().push(condition);
                }
                _ => {}
            }
        }
        ties
    }

    /// Ties by which a continuation may count on any event that a rule demands, whoever's it is.
    pub fn ignoring_actors(spec: &'s Spec) -> Self {
        Ties { heeds_actors: false, ..Ties::new(spec) }
    }

    /// The event, and all that happen whenever it does.
    pub fn brings(&self, event: EventId) -> Vec<EventId> {
        self.reach([event], Direction::Outgoing)
    }

    /// The event, and all events that cannot happen without it.
    pub fn brought_by(&self, event: EventId) -> Vec<EventId> {
        self.reach([event], Direction::Incoming)
    }

    /// The events that cannot share a state with this one.
    pub fn rivals(&self, event: EventId) -> Vec<EventId> {
        if self.exclusions.node_count() == 0 {
            return Vec::new();
        }
        let excluded = self.brings(event).into_iter().flat_map(|e| self.exclusions.neighbors(e));
        self.reach(excluded, Direction::Incoming)
    }

    /// These events, and all that happen whenever one of them does.
    pub fn all_brought(&self, events: impl IntoIterator<Item = EventId>) -> Vec<EventId> {
        self.reach(events, Direction::Outgoing)
    }

    /// These events, and all that bring one of them.
    pub fn all_bringing(&self, events: impl IntoIterator<Item = EventId>) -> Vec<EventId> {
        self.reach(events, Direction::Incoming)
    }

    /// Whether a continuation may count on an `until` event: some rule demands it, or one that brings
    /// it, and it is not declared to be the environment's.
    pub fn can_count_on(&self, event: EventId) -> bool {
        let is_foreign = self.heeds_actors && self.spec[event].actor == Some(Actor::Environment);
        !is_foreign && self.is_demanded(event)
    }

    fn is_demanded(&self, event: EventId) -> bool {
        let all = || {
            let demands = self.spec.rules.iter().flat_map(|rule| rule.norm.demands());
            self.reach(demands.map(|duty| duty.event.id), Direction::Outgoing).into_iter().collect()
        };
        self.demanded.get_or_init(all).contains(&event)
    }

    /// The duty's `until` event, if a continuation may count on it.
    pub fn own_until(&self, duty: &Obligation) -> Option<EventId> {
        duty.until().map(|until| until.id).filter(|&until| self.can_count_on(until))
    }

    /// Whether a rule, or one that it may give way to, has an `until` on which the system cannot count.
    pub fn waits_on_others(&self, rule: RuleId) -> bool {
        let rules = [rule].into_iter().chain(self.spec.superiors(rule));
        let duties = rules.flat_map(|it| self.spec[it].norm.obligations());
        duties.flat_map(|it| it.until()).any(|it| !self.can_count_on(it.id))
    }

    /// The conditions that make the event happen, by a `causation` of it or of an event that brings
    /// it.
    pub fn causes(&self, event: EventId) -> Vec<&'s Condition> {
        gather(&self.causes, self.brought_by(event))
    }

    /// The conditions that hold whenever the event happens, by `includes` and `forbid`.
    pub fn preconditions(&self, event: EventId) -> Vec<&'s Condition> {
        gather(&self.preconditions, self.brings(event))
    }

    fn reach(&self, from: impl IntoIterator<Item = EventId>, direction: Direction) -> Vec<EventId> {
        let mut reached = from.into_iter().sorted().dedup().collect_vec();
        if self.witnesses.node_count() == 0 {
            return reached;
        }
        let mut seen: FxHashSet<_> = reached.iter().copied().collect();
        let mut next = 0;
        while let Some(&event) = reached.get(next) {
            reached.extend(
                self.witnesses.neighbors_directed(event, direction).filter(|&e| seen.insert(e)),
            );
            next += 1;
        }
        reached
    }
}

fn gather<'s>(
    table: &FxHashMap<EventId, Vec<&'s Condition>>,
    events: Vec<EventId>,
) -> Vec<&'s Condition> {
    events.iter().flat_map(|event| table.get(event)).flatten().copied().collect()
}
