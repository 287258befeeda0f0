//! Whether a trace obeys a rule, breaks it or shows a behaviour.
//!
//! This reads responses as they are written and never their obligations, so that it checks those.

use super::values::{Reader, Window};
use super::{State, Time, Trace, Unaided};
use crate::sleec::spec::{
    Behaviour, Duty, DutyKind, EventId, Fact, RelationId, Response, RuleId, Spec, Trigger,
};

/// What became of a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Broken,
    /// A fallback takes over at an instant at which the trace has no state.
    Neither,
    Met,
}

/// How to read the end of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// Nothing more happens.
    Closed,
    /// A situation: demands due at the last state or later are pending, and count as met.
    Open,
}

/// A specification, indexed so that a replay takes time for the trace and not for the whole file.
pub(crate) struct Replayer<'s> {
    spec: &'s Spec,
    rules_on: Vec<Vec<RuleId>>,
    relations_on: Vec<Vec<RelationId>>,
    /// The relations that any state can break, whatever its events.
    state_relations: Vec<RelationId>,
}

impl<'s> Replayer<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let mut rules_on = vec![Vec::new(); spec.events.len()];
        for (index, rule) in spec.rules.iter().enumerate() {
            rules_on[rule.trigger.event.id.index()].push(RuleId::new(index));
        }
        let mut relations_on = vec![Vec::new(); spec.events.len()];
        let mut state_relations = Vec::new();
        for (index, relation) in spec.relations.iter().enumerate() {
            let events = relation.kind.activating_events();
            if events.is_empty() {
                state_relations.push(RelationId::new(index));
            }
            for event in events {
                relations_on[event.index()].push(RelationId::new(index));
            }
        }
        Replayer { spec, rules_on, relations_on, state_relations }
    }

    pub fn replay<'t>(&'t self, trace: &'t Trace, ending: Ending) -> Replay<'t> {
        let mut occurrences: Vec<_> = (trace.states.iter().enumerate())
            .flat_map(|(place, state)| state.events.iter().map(move |&event| (event, place)))
            .collect();
        occurrences.sort_unstable();
        Replay {
            spec: self.spec,
            index: self,
            trace,
            ending,
            occurrences,
            reader: Reader::default(),
            unaided: None,
        }
    }
}

/// One trace under a specification.
pub(crate) struct Replay<'t> {
    pub spec: &'t Spec,
    pub trace: &'t Trace,
    pub reader: Reader,
    pub ending: Ending,
    index: &'t Replayer<'t>,
    /// Each event with the place of a state that has it, sorted.
    occurrences: Vec<(EventId, usize)>,
    unaided: Option<Unaided<'t>>,
}

impl<'t> Replay<'t> {
    /// Reads the trace as a continuation of a situation, if there is one.
    pub fn continuing(self, unaided: Option<Unaided<'t>>) -> Self {
        Replay { unaided, ..self }
    }

    /// When the `until` event of a duty first comes, if it does and counts.
    fn ended(&self, duty: &Duty, start: &State) -> Option<i128> {
        let until = duty.until?.id;
        let time = self.states_with(until, start.time.into()).next()?.time;
        let last = self.unaided.and_then(|unaided| unaided.last_that_counts(until));
        last.is_none_or(|last| time <= last).then_some(time.into())
    }

    /// The states that have an event, from an instant on.
    pub fn states_with(&self, event: EventId, from: i128) -> impl Iterator<Item = &'t State> {
        let states = &self.trace.states;
        let first = (self.occurrences)
            .partition_point(|&(other, place)| (other, states[place].time.into()) < (event, from));
        (self.occurrences[first..].iter())
            .take_while(move |&&(other, _)| other == event)
            .map(move |&(_, place)| &states[place])
    }

    pub fn first_in(&self, event: EventId, window: Window) -> Option<Time> {
        let first = self.states_with(event, window.from).next();
        first.map(|state| state.time).filter(|&time| window.contains(time.into()))
    }

    pub fn firings(&self, trigger: &Trigger) -> impl Iterator<Item = &'t State> {
        self.states_with(trigger.event.id, 0).filter(|state| self.reader.fires(trigger, state))
    }

    fn events(&self) -> impl Iterator<Item = EventId> {
        self.occurrences.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0)
    }

    /// The rules whose trigger event happens. The trace obeys all others.
    pub fn rules_in_play(&self) -> impl Iterator<Item = RuleId> {
        self.events().flat_map(|event| &self.index.rules_on[event.index()]).copied()
    }

    /// The relations that this trace could break.
    pub fn relations_in_play(&self) -> impl Iterator<Item = RelationId> {
        let on_events = self.events().flat_map(|event| &self.index.relations_on[event.index()]);
        on_events.chain(&self.index.state_relations).copied()
    }

    pub fn fires(&self, rule: RuleId) -> bool {
        self.firings(&self.spec[rule].trigger).next().is_some()
    }

    /// The worst outcome among the firings of a rule.
    pub fn outcome_of(&self, rule: RuleId) -> Outcome {
        let rule = &self.spec[rule];
        let outcomes = self.firings(&rule.trigger).map(|state| self.outcome(&rule.response, state));
        outcomes.min().unwrap_or(Outcome::Met)
    }

    pub fn obeys(&self, rule: RuleId) -> bool {
        self.outcome_of(rule) == Outcome::Met
    }

    pub fn shows(&self, behaviour: &Behaviour) -> bool {
        behaviour.facts.iter().all(|fact| self.showings(fact).next().is_some())
    }

    /// The states from which the trace shows a fact.
    pub fn showings(&self, fact: &Fact) -> impl Iterator<Item = &'t State> {
        self.firings(&fact.trigger).filter(|state| {
            fact.responses.iter().all(|response| self.outcome(response, state) == Outcome::Met)
        })
    }

    pub fn outcome(&self, response: &Response, start: &State) -> Outcome {
        match response {
            Response::Duty(duty) => match (self.failure(duty, start), &duty.fallback) {
                (None, _) => Outcome::Met,
                (Some(_), None) => Outcome::Broken,
                (Some(hand_over), Some(fallback)) => (self.trace.state_at(hand_over))
                    .map_or(Outcome::Neither, |state| self.outcome(fallback, state)),
            },
            Response::Choice(ways) => {
                ways.iter().map(|way| self.outcome(way, start)).max().unwrap_or(Outcome::Broken)
            }
            Response::Defeasible { default, defeaters } => {
                let chosen = match self.reader.deciding(defeaters, start) {
                    Some(defeater) => defeater.response.as_ref(),
                    None => Some(&**default),
                };
                chosen.map_or(Outcome::Met, |response| self.outcome(response, start))
            }
        }
    }

    /// The instant at which a demand or prohibition fails, if it does.
    pub fn failure(&self, duty: &Duty, start: &State) -> Option<i128> {
        let window = self.reader.window(&duty.limit, start);
        let (first, ended) = (self.first_in(duty.event.id, window), self.ended(duty, start));
        if duty.kind == DutyKind::Prohibition {
            return first.map(i128::from).filter(|&first| ended.is_none_or(|end| first < end));
        }
        let now = i128::from(start.time);
        let due = window.to.map(|to| to.max(now));
        let pending =
            self.ending == Ending::Open && due.is_none_or(|due| due >= self.trace.end().into());
        let cancelled = ended.is_some_and(|end| due.is_none_or(|due| end <= due));
        (first.is_none() && !pending && !cancelled).then(|| due.unwrap_or(now))
    }
}
