//! The parts of a question: what a trace is to do, what it has to obey, and any extra constraints.

use super::findings::Cause;
use super::graph::Link;
use crate::analysis::translate::{Premise, Translation};
use crate::logic::fol::Formula;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::route::Route;
use crate::sleec::scenario::Inquiry;
use crate::sleec::spec::{
    Behaviour, Condition, Defeater, EventId, Fact, MeasureId, Moment, RuleId, Spec, Trigger,
};
use crate::sleec::trace::{Outcome, Reader, Replay, State, Trace};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal<'g> {
    Fire(RuleId),
    Break(RuleId),
    /// Fail to obey a rule or relation. Unlike `Break`, this includes a trace that has no state at
    /// which a fallback could take over.
    Disobey(Link),
    ShowConcern(usize),
    ShowPurpose(usize),
    Continue(&'g Trace),
    Reach(&'g Moment<'g>),
    Scenario(&'g Inquiry<'g>),
    /// Have a firing of a rule fail where one of these higher rules stands in its way.
    Block(RuleId, &'g [RuleId]),
    Take(&'g Route<'g>),
}

fn mentioned(Fact { trigger, parts, .. }: &Fact) -> impl Iterator<Item = EventId> {
    let asked = parts.iter().flat_map(Node::obligations).flat_map(Obligation::events);
    let defeaters = parts.iter().flat_map(Node::defeaters).map(|it| &it.condition);
    let read = trigger.condition.iter().chain(defeaters).flat_map(Condition::events);
    trigger.event.into_iter().chain(asked).map(|event| event.id).chain(read)
}

impl Moment<'_> {
    pub(super) fn describes(&self, state: &State, reader: &Reader) -> bool {
        self.event.is_none_or(|event| state.has(event))
            && self.conditions.iter().all(|&(it, truth)| reader.holds(it, state) == truth)
    }
}

impl Goal<'_> {
    /// `None` for a continuation, which takes several premises.
    pub fn premise(self) -> Option<Premise> {
        match self {
            Goal::Fire(rule) => Some(Premise::Fires(rule)),
            Goal::Break(rule) => Some(Premise::Breaks(rule)),
            Goal::ShowConcern(index) => Some(Premise::Concern(index)),
            Goal::ShowPurpose(index) => Some(Premise::Purpose(index)),
            Goal::Continue(_) => None,
            Goal::Reach(_)
            | Goal::Scenario(_)
            | Goal::Disobey(_)
            | Goal::Block(..)
            | Goal::Take(_) => Some(Premise::Question),
        }
    }

    /// Every event that the goal names, forbidden ones too.
    pub(super) fn events(self, spec: &Spec) -> Vec<EventId> {
        let of = |behaviour: &Behaviour| behaviour.facts.iter().flat_map(mentioned).collect();
        match self {
            Goal::Fire(rule) => Goal::Reach(&Moment::firing(&spec[rule].trigger)).events(spec),
            Goal::Break(rule) | Goal::Block(rule, _) | Goal::Take(&Route { rule, .. }) => {
                Link::Rule(rule).events(spec)
            }
            Goal::Disobey(link) => link.events(spec),
            Goal::ShowConcern(index) => of(&spec.concerns[index]),
            Goal::ShowPurpose(index) => of(&spec.purposes[index]),
            Goal::Scenario(inquiry) => inquiry.events(spec),
            Goal::Reach(it) => it
                .event
                .into_iter()
                .chain(it.conditions.iter().flat_map(|it| it.0.events()))
                .collect(),
            Goal::Continue(situation) => {
                situation.states.iter().flat_map(|s| &s.events).copied().collect()
            }
        }
    }

    /// The measures that the goal itself reads.
    pub(super) fn measures(self, spec: &Spec) -> Vec<MeasureId> {
        let mut read = Vec::new();
        let mut of = |behaviour: &Behaviour| {
            for fact in &behaviour.facts {
                fact.trigger.add_measures(&mut read);
                fact.parts.iter().for_each(|response| response.add_measures(&mut read));
            }
        };
        match self {
            Goal::Fire(rule)
            | Goal::Break(rule)
            | Goal::Block(rule, _)
            | Goal::Take(&Route { rule, .. }) => {
                return Link::Rule(rule).measures(spec);
            }
            Goal::Disobey(link) => return link.measures(spec),
            Goal::ShowConcern(index) => of(&spec.concerns[index]),
            Goal::ShowPurpose(index) => of(&spec.purposes[index]),
            Goal::Reach(it) => it.conditions.iter().for_each(|it| it.0.add_measures(&mut read)),
            Goal::Scenario(_) => read.extend(spec.measure_ids()),
            Goal::Continue(_) => {}
        }
        read
    }

    /// For a continuation this takes for granted that the trace keeps the situation.
    pub fn is_reached(self, replay: &Replay) -> bool {
        match self {
            Goal::Fire(rule) => replay.fires(rule),
            Goal::Break(rule) => replay.outcome_of(rule) == Outcome::Broken,
            Goal::ShowConcern(index) => replay.shows(&replay.spec.concerns[index]),
            Goal::ShowPurpose(index) => replay.shows(&replay.spec.purposes[index]),
            Goal::Disobey(Link::Rule(rule)) => !replay.obeys(rule),
            Goal::Disobey(Link::Relation(id)) => !replay.satisfies(id),
            Goal::Continue(_) => true,
            Goal::Block(rule, higher) => replay.is_blocked_by(rule, higher),
            Goal::Take(route) => route.is_taken_by(replay),
            Goal::Scenario(inquiry) => inquiry.is_answered_by(replay),
            Goal::Reach(moment) => {
                replay.trace.states.iter().any(|it| moment.describes(it, &replay.reader))
            }
        }
    }
}

/// An extra demand on a trace: that it has a state of some kind, or that it has none.
#[derive(Clone)]
pub(crate) struct Constraint<'s> {
    pub moment: Moment<'s>,
    pub is_wanted: bool,
}

impl Constraint<'_> {
    pub fn all_hold(constraints: &[Constraint], replay: &Replay) -> bool {
        constraints.iter().all(|it| Goal::Reach(&it.moment).is_reached(replay) == it.is_wanted)
    }

    /// Their conjunction in normal form, or `None` if there are none.
    pub fn formula(constraints: &[Constraint], translation: &Translation) -> Option<Formula> {
        let each = constraints.iter().map(|it| (&it.moment, it.is_wanted));
        (!constraints.is_empty()).then(|| translation.moments(each).normal())
    }

    /// Adds the event and the measures from which a slice has to start.
    pub fn add_seeds(&self, spec: &Spec, events: &mut Vec<EventId>, read: &mut Vec<MeasureId>) {
        events.extend(Goal::Reach(&self.moment).events(spec));
        read.extend(Goal::Reach(&self.moment).measures(spec));
    }
}

impl<'s> Moment<'s> {
    pub(super) fn firing(trigger: &'s Trigger) -> Self {
        let conditions = trigger.condition.iter().map(|condition| (condition, true));
        Moment { event: trigger.event_id(), conditions: conditions.collect() }
    }
}

/// The state `start`, in which none of the `later` defeaters holds either.
pub(super) fn overruled_by_none<'s>(start: &Moment<'s>, later: &'s [Defeater<Node>]) -> Moment<'s> {
    /// Looking no further keeps a long chain of defeaters from taking quadratic time.
    const MOST_DEFEATERS: usize = 64;
    let mut moment = start.clone();
    let later = later.iter().take(MOST_DEFEATERS);
    moment.conditions.extend(later.map(|defeater| (&defeater.condition, false)));
    moment
}

/// The rules and relations that a trace has to obey.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope<'s> {
    AllBut(Option<RuleId>),
    /// These rules, which are sorted, and every relation.
    Rules(&'s [RuleId]),
    Only(&'s Cause),
}

impl Scope<'_> {
    pub const ALL: Scope<'static> = Scope::AllBut(None);

    pub fn holds(self, link: Link) -> bool {
        match (self, link) {
            (Scope::AllBut(except), Link::Rule(rule)) => except != Some(rule),
            (Scope::Rules(rules), Link::Rule(rule)) => rules.binary_search(&rule).is_ok(),
            (Scope::Only(cause), Link::Rule(rule)) => cause.rules.binary_search(&rule).is_ok(),
            (Scope::Only(cause), Link::Relation(id)) => cause.relations.binary_search(&id).is_ok(),
            (_, Link::Relation(_)) => true,
        }
    }

    pub fn is_obeyed(self, replay: &Replay) -> bool {
        let mut rules = replay.rules_in_play().filter(|&rule| self.holds(Link::Rule(rule)));
        let mut relations = replay.relations_in_play().filter(|&id| self.holds(Link::Relation(id)));
        rules.all(|rule| replay.obeys(rule)) && relations.all(|id| replay.satisfies(id))
    }
}
