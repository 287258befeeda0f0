//! Whether a trace obeys a rule, breaks it or shows a behaviour.
//!
//! This reads responses as they are written and never their obligations, so that it checks those.

use std::borrow::Cow;

use itertools::Either;

use super::values::{Reader, Window};
use super::{Skip, State, Time, Trace, Unaided};
use crate::sleec::spec::{
    Behaviour, Duty, DutyKind, EventId, Fact, Limit, RelationId, Response, RuleId, Spec, Trigger,
};

/// What became of a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Broken,
    /// A fallback takes over, or a priority has to be read, at an instant at which the trace has no state.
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
    /// The rules that any state can fire, whatever its events.
    state_rules: Vec<RuleId>,
    relations_on: Vec<Vec<RelationId>>,
    /// The relations that any state can break, whatever its events.
    state_relations: Vec<RelationId>,
}

impl<'s> Replayer<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let mut rules_on = vec![Vec::new(); spec.events.len()];
        let mut state_rules = Vec::new();
        for (index, rule) in spec.rules.iter().enumerate() {
            let list =
                rule.trigger.event.map_or(&mut state_rules, |it| &mut rules_on[it.id.index()]);
            list.push(RuleId::new(index));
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
        Replayer { spec, rules_on, state_rules, relations_on, state_relations }
    }

    pub(super) fn rules_on(&self, event: EventId) -> &[RuleId] {
        &self.rules_on[event.index()]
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
            reader: Reader::of(&trace.states),
            unaided: None,
            skips: &[],
        }
    }
}

/// One trace under a specification.
pub(crate) struct Replay<'t> {
    pub spec: &'t Spec,
    pub trace: &'t Trace,
    pub reader: Reader<'t>,
    pub ending: Ending,
    index: &'t Replayer<'t>,
    /// Each event with the place of a state that has it, sorted.
    occurrences: Vec<(EventId, usize)>,
    unaided: Option<Unaided<'t>>,
    /// Rounds of which `trace` has only some.
    skips: &'t [Skip],
}

impl<'t> Replay<'t> {
    /// Reads the trace as a continuation of a situation, if there is one.
    pub fn continuing(self, unaided: Option<Unaided<'t>>) -> Self {
        Replay { unaided, ..self }
    }

    /// Reads the trace as the [sample](super::Repeating::sample) of one with these skips.
    pub fn skipping(mut self, skips: &'t [Skip]) -> Self {
        self.reader.is_partial = !skips.is_empty();
        Replay { skips, ..self }
    }

    /// When the `until` event of a duty first comes, if it does and counts.
    pub fn ended(&self, duty: &Duty, start: &State) -> Option<i128> {
        let until = duty.until?.id;
        let time = self.first_from(until, start.time.into())?;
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
        self.first_from(event, window.from).filter(|&time| window.contains(time.into()))
    }

    fn first_from(&self, event: EventId, from: i128) -> Option<Time> {
        let skipped = self.skips.iter().find_map(|it| it.first_from(event, from, self.trace));
        self.states_with(event, from).next().map(|it| it.time).into_iter().chain(skipped).min()
    }

    fn state_at(&self, time: i128) -> Option<Cow<'t, State>> {
        let skipped = || self.skips.iter().find_map(|it| it.state_at(time, self.trace));
        self.trace.state_at(time).map(Cow::Borrowed).or_else(|| skipped().map(Cow::Owned))
    }

    pub fn firings(&self, trigger: &Trigger) -> impl Iterator<Item = &'t State> {
        self.occasions(trigger).filter(|state| self.reader.fires(trigger, state))
    }

    /// The states in which a trigger's condition is read: those with its event, if it has one.
    pub fn occasions(&self, trigger: &Trigger) -> impl Iterator<Item = &'t State> {
        match trigger.event {
            Some(event) => Either::Left(self.states_with(event.id, 0)),
            None => Either::Right(self.trace.states.iter()),
        }
    }

    fn events(&self) -> impl Iterator<Item = EventId> {
        self.occurrences.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0)
    }

    /// The rules that this trace could fire. It obeys all others.
    pub fn rules_in_play(&self) -> impl Iterator<Item = RuleId> {
        let on_events = self.events().flat_map(|event| &self.index.rules_on[event.index()]);
        on_events.chain(&self.index.state_rules).copied()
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
        if self.reader.is_partial && rule.norm.may_give_way() {
            self.reader.needs_all_states();
        }
        let outcomes = self.firings(&rule.trigger).map(|state| self.outcome_of_firing(rule, state));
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

    /// What becomes of a response if no priority is looked at.
    pub fn outcome(&self, response: &Response, start: &State) -> Outcome {
        match response {
            Response::Duty(duty) => match (self.failure(duty, start), &duty.fallback) {
                (None, _) => Outcome::Met,
                (Some(_), None) => Outcome::Broken,
                (Some(hand_over), Some(fallback)) => (self.state_at(hand_over))
                    .map_or(Outcome::Neither, |state| self.outcome(fallback, &state)),
            },
            Response::Choice(ways) => {
                ways.iter().map(|way| self.outcome(way, start)).max().unwrap_or(Outcome::Broken)
            }
            Response::Defeasible { .. } => {
                self.chosen(response, start).map_or(Outcome::Met, |it| self.outcome(it, start))
            }
        }
    }

    /// What the defeaters of a response choose in a state, or the response itself if it has none.
    pub(super) fn chosen<'r>(&self, response: &'r Response, at: &State) -> Option<&'r Response> {
        let Response::Defeasible { default, defeaters } = response else { return Some(response) };
        self.reader.deciding(defeaters, at).map_or(Some(&**default), |it| it.response.as_ref())
    }

    /// The instant at which a demand or prohibition fails, if it does.
    pub fn failure(&self, duty: &Duty, start: &State) -> Option<i128> {
        if matches!(duty.limit, Limit::Every { .. }) {
            return self.failures(duty, start).first().copied();
        }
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

    /// Every such instant: each forbidden occurrence, and each missed deadline.
    pub fn failures(&self, duty: &Duty, start: &State) -> Vec<i128> {
        let ended = self.ended(duty, start);
        let all: Vec<i128> = match (duty.kind, &duty.limit) {
            (DutyKind::Prohibition, limit) => {
                let window = self.reader.window(limit, start);
                let times = self.states_with(duty.event.id, window.from).map(|it| it.time.into());
                times.take_while(|&time| window.contains(time)).collect()
            }
            (DutyKind::Demand, Limit::Every { .. }) => {
                let last = i128::from(self.trace.end()) - i128::from(self.ending == Ending::Open);
                let missed = self
                    .periods(duty, start)
                    .filter(|&it| self.first_in(duty.event.id, it).is_none());
                missed
                    .filter_map(|it| Some(it.to?.max(it.from - 1)))
                    .filter(|&due| due <= last)
                    .collect()
            }
            (DutyKind::Demand, _) => return Vec::from_iter(self.failure(duty, start)),
        };
        all.into_iter().filter(|&time| ended.is_none_or(|end| time < end)).collect()
    }

    /// The windows of an `every`: one after its start, and one after each later occurrence.
    pub fn periods(&self, duty: &Duty, start: &State) -> impl Iterator<Item = Window> {
        let Window { from: now, to } = self.reader.window(&duty.limit, start);
        let event = duty.event.id;
        // Two rounds of a skip have every gap that it has.
        let next = move |&last: &i128| {
            let is_seen = |it: &&Skip| {
                it.contains(last) && last - now.max(it.from.into()) >= 2 * i128::from(it.period)
            };
            let last_round = self.skips.iter().find(is_seen).map(|it| it.end() - it.period);
            self.first_from(event, (last + 1).max(last_round.unwrap_or(0).into())).map(i128::from)
        };
        let period = move |from: i128| Window {
            from: from + 1,
            to: to.map(|to| to.saturating_add(from - now)),
        };
        std::iter::successors(Some(now), next).map(period)
    }
}
