//! Finds the few rules that can matter to a conflict or to the game, and sorts them into parts that
//! cannot affect one another. `docs/automaton.md` has the argument.
//!
//! An event is *needed* if obeying the rules can call for it, and *contested* if doing it can get in
//! the way of a rule or a relation. A rule is harmless if it can be obeyed by doing only uncontested
//! events and leaving out only events that are not needed.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::automaton::may_be_empty;
use super::engine::Engine;
use super::graph::Link;
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{
    Condition, EventId, Limit, MeasureId, RelationId, RelationKind, Rule, RuleId, Spec, Ties,
};

/// Dropping rules can make others harmless. After so many rounds the rest are kept.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Conflicts,
    Game,
    /// The game from wherever a run has come to, whatever the system has chosen so far.
    Monitor,
}

type Events = FxHashSet<EventId>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Event(EventId),
    Measure(MeasureId),
    /// Relations that share events or measures, by the first of them.
    Cluster(usize),
}

pub(super) struct Relevance<'r, 'e> {
    engine: &'r Engine<'e>,
    spec: &'r Spec,
    ties: &'r Ties<'r>,
    question: Question,
    /// For each event, those that a relation can make it need.
    needs: FxHashMap<EventId, Vec<EventId>>,
    /// What the relations alone make needed, and contested.
    needed: Events,
    contested: Events,
    /// The events that a relation can call for in any state.
    spontaneous: Vec<EventId>,
    /// For each rule, the events that it reads through the past or through higher rules.
    reads: Vec<Vec<EventId>>,
    cluster_of: FxHashMap<Shared, usize>,
    /// Each with whether it names anything of the system's.
    clusters: FxHashMap<usize, (Vec<RelationId>, bool)>,
}

/// One round on one set of rules.
struct Round<'r, 'e> {
    relevance: &'r Relevance<'r, 'e>,
    needed: Events,
    contested: Events,
    /// The events that may be in the last state of a situation.
    present: Events,
}

fn shared_by(member: Link, spec: &Spec) -> impl Iterator<Item = Shared> + use<> {
    let events = member.events(spec).into_iter().map(Shared::Event);
    events.chain(member.measures(spec).into_iter().map(Shared::Measure))
}

/// For each of some lists, the first list that a chain of common entries leads to.
fn connect(lists: impl ExactSizeIterator<Item = Vec<Shared>>) -> Vec<usize> {
    let (mut sets, mut first) = (UnionFind::new(lists.len()), FxHashMap::default());
    for (place, list) in lists.enumerate() {
        list.into_iter().for_each(|it| _ = sets.union(place, *first.entry(it).or_insert(place)));
    }
    let mut firsts = FxHashMap::default();
    sets.into_labeling()
        .into_iter()
        .zip(0..)
        .map(|(it, place)| *firsts.entry(it).or_insert(place))
        .collect()
}

impl<'r, 'e> Relevance<'r, 'e> {
    pub fn new(engine: &'r Engine<'e>, question: Question) -> Self {
        let (spec, sides, ties) = (engine.spec, engine.sides(), &engine.formulas.translation.ties);
        let is_game = question != Question::Conflicts;
        let (mut needs, mut needed, mut contested, mut spontaneous) =
            (vec![], vec![], vec![], vec![]);
        for (id, relation) in spec.relation_ids().zip(&spec.relations) {
            let read = Link::Relation(id).read_events(spec);
            needed.extend(&read);
            contested.extend(&read);
            spontaneous.extend(&read);
            match &relation.kind {
                RelationKind::Witness(a, b) => needs.push((a.id, b.id)),
                RelationKind::Equal(a, b) => needs.extend([(a.id, b.id), (b.id, a.id)]),
                RelationKind::MutualExclusive(a, b) => contested.extend([a.id, b.id]),
                RelationKind::HappenBefore(a, b) => {
                    needs.push((b.id, a.id));
                    contested.extend([b.id].into_iter().chain(is_game.then_some(a.id)));
                }
                RelationKind::Invariant(_) => {}
                RelationKind::Includes(event, _) => contested.push(event.id),
                RelationKind::Causation(event, _) => {
                    needed.push(event.id);
                    spontaneous.push(event.id);
                }
                RelationKind::HoldsUntil { start, .. } | RelationKind::HoldsFor { start, .. } => {
                    let start = start.event_id();
                    let end = relation.kind.events().get(usize::from(start.is_some())).copied();
                    needs.extend(start.zip(end));
                    contested.extend(start.into_iter().chain(end.filter(|_| is_game)));
                    // The system may start it to tie the environment's hands, or have to end it.
                    needed.extend(end.into_iter().chain(start.filter(|_| is_game)));
                    spontaneous.extend(end);
                }
            }
        }
        let foreign = (0..spec.events.len())
            .map(EventId::new)
            .filter(|&it| is_game && !sides.system_does(it));
        needed.extend(foreign.clone());
        let relations = (0..spec.relations.len()).map(RelationId::new);
        let lists = relations.clone().map(|it| shared_by(Link::Relation(it), spec).collect_vec());
        let mut relevance = Relevance {
            engine,
            spec,
            ties,
            question,
            needs: needs.into_iter().into_group_map().into_iter().collect(),
            needed: Events::default(),
            contested: ties
                .all_bringing(contested.into_iter().chain(foreign))
                .into_iter()
                .collect(),
            spontaneous,
            reads: spec.rule_ids().map(|it| Link::Rule(it).read_events(spec)).collect(),
            cluster_of: FxHashMap::default(),
            clusters: FxHashMap::default(),
        };
        relevance.needed = relevance.with_needs(needed);
        for (id, first) in relations.zip(connect(lists)) {
            let cluster = relevance.clusters.entry(first).or_default();
            cluster.0.push(id);
            for shared in shared_by(Link::Relation(id), spec) {
                relevance.cluster_of.insert(shared, first);
                cluster.1 |= match shared {
                    Shared::Event(it) => sides.system_does(it),
                    Shared::Measure(it) => sides.system_sets(it),
                    Shared::Cluster(_) => false,
                };
            }
        }
        relevance
    }

    fn with_needs(&self, mut waiting: Vec<EventId>) -> Events {
        let mut all = Events::default();
        while let Some(event) = waiting.pop() {
            if !self.needed.contains(&event) && all.insert(event) {
                waiting.extend(self.needs.get(&event).into_iter().flatten());
            }
        }
        all
    }

    /// These rules and relations with every relation that bears on them, sorted.
    pub fn with_relations(&self, members: impl IntoIterator<Item = Link>) -> Vec<Link> {
        let members = members.into_iter().collect_vec();
        let shared = members.iter().flat_map(|&it| shared_by(it, self.spec));
        let clusters = shared.filter_map(|it| self.cluster_of.get(&it)).unique();
        let relations = clusters.flat_map(|it| &self.clusters[it].0).map(|&it| Link::Relation(it));
        relations.chain(members.iter().copied()).sorted().dedup().collect()
    }

    /// The events that the system may do for the sake of an obligation.
    fn calls_for(&self, duty: &Obligation) -> impl Iterator<Item = EventId> + use<> {
        let counts =
            |&it: &EventId| self.question != Question::Conflicts || self.ties.can_count_on(it);
        let until = duty.until().map(|it| it.id).filter(counts);
        duty.is_demand().then_some(duty.event.id).into_iter().chain(until)
    }

    /// The rules that can matter among these, which are sorted, in parts that are sorted too.
    pub fn parts(&self, rules: &[RuleId]) -> Vec<Vec<RuleId>> {
        let mut rules = rules.to_vec();
        for count in 1.. {
            let duties = rules.iter().flat_map(|&it| self.spec[it].norm.obligations());
            let read = rules.iter().flat_map(|it| &self.reads[it.index()]).copied();
            let needed =
                self.with_needs(duties.flat_map(|it| self.calls_for(it)).chain(read).collect());
            let triggers = rules.iter().flat_map(|&it| self.spec[it].trigger.causes());
            let present =
                self.ties.all_brought(triggers.filter(|_| self.question == Question::Conflicts));
            let present = present.into_iter().collect();
            let mut round =
                Round { relevance: self, needed, contested: Events::default(), present };
            let kept = round.kept(&rules);
            if kept.len() == rules.len() || kept.is_empty() || count == MOST_ROUNDS {
                let firsts = connect(kept.iter().map(|&rule| round.ties_of(rule)));
                let parts = firsts.into_iter().zip(kept).into_group_map();
                return parts.into_values().sorted().collect();
            }
            rules = kept;
        }
        unreachable!("the rounds are counted")
    }

    /// The rules with a step that `delays` on a cycle of events that call for one another.
    fn on_cycles(
        &self,
        rules: &[RuleId],
        steps: impl Fn(RuleId) -> Vec<EventId>,
        delays: impl Fn(RuleId) -> bool,
    ) -> Vec<RuleId> {
        let delaying = rules.iter().copied().filter(|&it| delays(it)).collect_vec();
        if delaying.is_empty() {
            return delaying;
        }
        // `None` stands for a further state, in which a condition may become true or an `every` be due.
        let trigger = |rule: RuleId| self.spec[rule].trigger.event_id();
        let steps = |rule| {
            steps(rule).into_iter().map(Some).chain(delays(rule).then_some(None)).collect_vec()
        };
        let edges = rules
            .iter()
            .flat_map(|&rule| steps(rule).into_iter().map(move |to| (trigger(rule), to)));
        let needs = self
            .needs
            .iter()
            .flat_map(|(&from, to)| to.iter().map(move |&to| (Some(from), Some(to))));
        let demands = rules.iter().flat_map(|&it| self.spec[it].norm.demands());
        let renewals = demands.filter(|it| it.is_recurring()).map(|it| (None, Some(it.event.id)));
        let rises = rules.iter().filter_map(|&it| self.spec[it].trigger.rising());
        let rises = rises.flat_map(Condition::events).map(|it| (Some(it), None));
        let graph: DiGraphMap<_, (), FxBuildHasher> =
            edges.chain(needs).chain(renewals).chain(rises).collect();
        let components = kosaraju_scc(&graph).into_iter().zip(0..);
        let component: FxHashMap<_, usize> = components
            .flat_map(|(events, number)| events.into_iter().map(move |it| (it, number)))
            .collect();
        let returns = |&rule: &RuleId| {
            steps(rule).iter().any(|to| component[to] == component[&trigger(rule)])
        };
        delaying.into_iter().filter(returns).collect()
    }

    /// The rules through which these could be obeyed for ever and yet never be done with: by a demand
    /// with no deadline, or by setting one another off.
    pub fn may_not_end(&self, rules: &[RuleId]) -> Vec<RuleId> {
        let duties = |rule: RuleId| self.spec[rule].norm.obligations().into_iter();
        let takes_time = |rule| duties(rule).any(|it| !matches!(it.limit, Limit::Now));
        let steps = |rule: RuleId| {
            let later = self.spontaneous.iter().copied().filter(|_| takes_time(rule));
            let read = self.reads[rule.index()].iter().copied();
            duties(rule).flat_map(|it| self.calls_for(it)).chain(later).chain(read).collect()
        };
        let is_endless =
            |it: &Obligation| it.is_demand() && matches!(it.limit, Limit::Eventually(_));
        let endless = rules.iter().copied().filter(|&rule| duties(rule).any(is_endless));
        endless.chain(self.on_cycles(rules, steps, takes_time)).collect()
    }
}

impl Round<'_, '_> {
    fn is_needed(&self, event: EventId) -> bool {
        self.needed.contains(&event) || self.relevance.needed.contains(&event)
    }

    fn is_contested(&self, event: EventId) -> bool {
        self.contested.contains(&event) || self.relevance.contested.contains(&event)
    }

    fn can_be_done(&self, demand: &Obligation) -> bool {
        !self.is_contested(demand.event.id) && !may_be_empty(&demand.limit, self.relevance.engine)
    }

    /// Whether doing every uncontested event in every second, and none that is not needed, meets it.
    fn is_won(&self, node: &Node) -> bool {
        match node {
            Node::One(duty) => {
                self.is_won_alone(duty) || duty.fallback.as_ref().is_some_and(|it| self.is_won(it))
            }
            Node::AnyOf(ways) => ways.iter().any(|it| self.is_won(it)),
            Node::Defeasible { default, defeaters } => defeaters
                .iter()
                .flat_map(|it| &it.response)
                .chain([&**default])
                .all(|it| self.is_won(it)),
        }
    }

    fn is_won_alone(&self, duty: &Obligation) -> bool {
        duty.until().is_some_and(|it| !self.is_contested(it.id))
            || if duty.is_demand() {
                self.can_be_done(duty)
            } else {
                !self.is_needed(duty.event.id)
            }
    }

    /// Whether that meets a firing, whichever of its ways is the last that is left.
    fn stays_won(&self, rule: &Rule) -> bool {
        let hands_over =
            |it: &Obligation| it.fallback.is_some() && !(it.is_demand() && it.is_endless());
        rule.norm.obligations().into_iter().all(|it| hands_over(it) || self.is_won_alone(it))
    }

    fn is_harmless(&self, rule: RuleId) -> bool {
        let rule = &self.relevance.spec[rule];
        let may_be_fired = rule.trigger.event.is_none_or(|it| self.is_needed(it.id));
        match (&rule.norm, self.relevance.question) {
            (Norm::Guard(_), Question::Game) => !may_be_fired,
            (Norm::Response(node), Question::Game) => !may_be_fired || self.is_won(node),
            (_, Question::Monitor) => self.stays_won(rule),
            // A situation may have left any one way open, so each has to be harmless.
            (norm, Question::Conflicts) => {
                // An added event can also change what a firing in the last state asks.
                let may_be_fired = may_be_fired || rule.can_be_undone();
                norm.obligations().into_iter().all(|duty| {
                    let event = duty.event.id;
                    // Such a demand needs a state of its own, in which more may happen.
                    let may_cause = (duty.limit.opens_late() || duty.is_recurring())
                        && !self.relevance.spontaneous.is_empty();
                    match duty.is_demand() {
                        true => self.can_be_done(duty) && !may_cause,
                        false => {
                            !(self.is_needed(event)
                                || may_be_fired && self.present.contains(&event))
                        }
                    }
                })
            }
        }
    }

    fn kept(&mut self, rules: &[RuleId]) -> Vec<RuleId> {
        let Relevance { spec, ties, question, .. } = *self.relevance;
        let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &rule in rules {
            let events = spec[rule]
                .norm
                .obligations()
                .into_iter()
                .flat_map(|it| self.relevance.calls_for(it));
            events.for_each(|event| users.entry(event).or_default().push(rule));
        }
        // In the game, rules may set one another off for ever. In a trace they may not.
        let demanded = |rule: RuleId| spec[rule].norm.demands().map(|it| it.event.id).collect();
        let delays = |rule: RuleId| {
            question == Question::Conflicts
                && spec[rule].norm.demands().any(|it| it.limit.opens_late())
        };
        let endless = self.relevance.on_cycles(rules, demanded, delays);
        let (mut kept, mut waiting) = (FxHashSet::default(), rules.to_vec());
        while let Some(rule) = waiting.pop() {
            if !kept.contains(&rule)
                && (endless.binary_search(&rule).is_ok() || !self.is_harmless(rule))
            {
                kept.insert(rule);
                let banned = spec[rule].norm.obligations().into_iter().filter(|it| !it.is_demand());
                let read = self.relevance.reads[rule.index()].iter().copied();
                let events =
                    banned.map(|it| it.event.id).chain(spec[rule].trigger.event_id()).chain(read);
                for event in ties.all_bringing(events.filter(|&it| !self.is_contested(it))) {
                    self.contested.insert(event);
                    waiting.extend(users.remove(&event).into_iter().flatten());
                }
            }
        }
        kept.into_iter().sorted().collect()
    }

    /// All through which a rule can affect another.
    fn ties_of(&self, rule: RuleId) -> Vec<Shared> {
        let Relevance { spec, question, engine, .. } = *self.relevance;
        let (is_game, sides) = (question != Question::Conflicts, engine.sides());
        let has_fallback = spec[rule].norm.obligations().iter().any(|it| it.fallback.is_some());
        let reads_ahead = has_fallback
            || spec[rule].norm.may_give_way()
            || spec[rule].trigger.event.is_none_or(|it| self.is_needed(it.id));
        let ties = shared_by(Link::Rule(rule), spec).flat_map(|shared| {
            let is_chosen = match shared {
                Shared::Event(it) => {
                    self.is_needed(it)
                        && self.is_contested(it)
                        && (!is_game || sides.system_does(it))
                }
                Shared::Measure(it) if is_game => sides.system_sets(it),
                _ => reads_ahead,
            };
            let cluster = self.relevance.cluster_of.get(&shared).copied();
            let cluster = cluster.filter(|it| !is_game || self.relevance.clusters[it].1);
            is_chosen.then_some(shared).into_iter().chain(cluster.map(Shared::Cluster))
        });
        ties.collect()
    }
}
