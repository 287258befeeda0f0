//! Which events and measures of a trace a finding depends on.

use std::collections::BTreeSet;

use super::Explainer;
use super::clauses::clauses_in;
use crate::checks::{Conflict, Grounds, Link, Subject};
use crate::scenario::Scenario;
use crate::spec::{Condition, EventId, MeasureId, Response, Trigger};
use crate::trace::{Course, Ending, Replay, State, Time, Trace};

#[derive(Default)]
pub(crate) struct Relevance {
    pub(super) events: BTreeSet<EventId>,
    read_at: BTreeSet<(Time, MeasureId)>,
}

impl Explainer<'_> {
    pub fn relevance_to_subject(&self, subject: Subject, trace: &Trace) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let mut relevance = Relevance::default();
        if let Some(rule) = subject.rule() {
            let trigger = &self.spec[rule].trigger;
            replay.courses(rule).for_each(|course| relevance.add(trigger, &course, None));
        }
        for fact in subject.behaviour(self.spec).iter().flat_map(|behaviour| &behaviour.facts) {
            for state in replay.showings(fact).take(1) {
                relevance.add(&fact.trigger, &replay.course(&fact.responses, state), None);
            }
        }
        relevance
    }

    /// What an item reads, and what the rules on its trigger event read, which let the trace pass.
    pub fn relevance_to_difference(&self, item: Link, trace: &Trace) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let (mut relevance, mut read) = (Relevance::default(), Vec::new());
        match item {
            Link::Rule(item) => {
                let event = self.spec[item].trigger.event.id;
                for rule in
                    replay.rules_in_play().filter(|&it| self.spec[it].trigger.event.id == event)
                {
                    let trigger = &self.spec[rule].trigger;
                    replay.courses(rule).for_each(|course| relevance.add(trigger, &course, None));
                    for state in replay.states_with(event, 0) {
                        trigger
                            .condition
                            .iter()
                            .for_each(|it| relevance.add_condition(it, state, None));
                    }
                }
            }
            Link::Relation(id) => {
                relevance.events.extend(self.spec[id].kind.events());
                self.spec[id].kind.add_measures(&mut read);
            }
        }
        trace.states.iter().for_each(|state| relevance.read(read.clone(), state));
        relevance
    }

    pub fn relevance_to_conflict(&self, conflict: &Conflict, situation: &Trace) -> Relevance {
        let replay = self.replayer.replay(situation, Ending::Open);
        let grounds = conflict.grounds.as_deref().filter(|_| *situation == conflict.situation);
        let mut relevance = Relevance::default();
        for &rule in &conflict.cause.rules {
            let trigger = &self.spec[rule].trigger;
            replay.courses(rule).for_each(|course| relevance.add(trigger, &course, grounds));
            let guarded = trigger.condition.as_ref().filter(|_| self.spec[rule].is_guard);
            if let Some((condition, last)) = guarded.zip(situation.states.last()) {
                relevance.add_condition(condition, last, grounds);
            }
        }
        for &relation in &conflict.cause.relations {
            relevance.add_relation(&replay, &self.spec[relation].kind);
        }
        relevance
    }
}

impl Relevance {
    /// The measures that the finding reads in this state, in the order of their definitions.
    pub(super) fn read_in(&self, state: &State) -> impl Iterator<Item = MeasureId> {
        let from = self.read_at.range((state.time, MeasureId::new(0))..);
        from.take_while(|(time, _)| *time == state.time).map(|&(_, measure)| measure)
    }

    /// Those, and all that differ from their default, so that the trace stays whole.
    pub fn whole(&self, state: &State) -> BTreeSet<MeasureId> {
        self.read_in(state).chain(state.measures.iter().map(|&(measure, _)| measure)).collect()
    }

    fn add(&mut self, trigger: &Trigger, course: &Course, grounds: Option<&Grounds>) {
        self.events.insert(trigger.event.id);
        trigger.condition.iter().for_each(|it| self.add_condition(it, course.fired, grounds));
        for ruling in &course.rulings {
            // Defeaters before the one that decides are overruled, whatever they say.
            let deciding = ruling.deciding.map_or(0, |defeater| defeater.span.start);
            for defeater in ruling.defeaters.iter().filter(|it| it.span.start >= deciding) {
                self.add_condition(&defeater.condition, ruling.at, grounds);
            }
        }
        for obligation in &course.obligations {
            self.events.insert(obligation.duty.event.id);
            self.events.extend(obligation.duty.until.map(|until| until.id));
            let mut read = Vec::new();
            obligation.duty.limit.durations().for_each(|it| it.seconds.add_measures(&mut read));
            self.read(read, obligation.start);
        }
    }

    /// With a proof, only the atoms that it uses count.
    fn add_condition(&mut self, condition: &Condition, state: &State, grounds: Option<&Grounds>) {
        let mut read = Vec::new();
        for atom in condition.atoms() {
            if grounds.is_none() || !clauses_in(grounds, atom.span).is_empty() {
                atom.add_measures(&mut read);
            }
        }
        self.read(read, state);
    }

    fn add_relation(&mut self, replay: &Replay, relation: &crate::spec::RelationKind) {
        self.events.extend(relation.activating_events());
        let mut read = Vec::new();
        relation.add_measures(&mut read);
        replay.trace.states.last().into_iter().for_each(|last| self.read(read.clone(), last));
    }

    fn read(&mut self, measures: Vec<MeasureId>, state: &State) {
        self.read_at.extend(measures.into_iter().map(|measure| (state.time, measure)));
    }
}

impl Explainer<'_> {
    /// What a scenario gives, the events of an expectation, and what the rules that fire read.
    pub fn relevance_to_scenario(
        &self,
        scenario: &Scenario,
        expected: &Response,
        trace: &Trace,
    ) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let mut relevance = Relevance::default();
        for rule in replay.rules_in_play() {
            let trigger = &self.spec[rule].trigger;
            replay.courses(rule).for_each(|course| relevance.add(trigger, &course, None));
            for state in replay.states_with(trigger.event.id, 0) {
                trigger.condition.iter().for_each(|it| relevance.add_condition(it, state, None));
            }
        }
        relevance.events.extend(expected.duties().iter().map(|duty| duty.event.id));
        for (&time, step) in &scenario.steps {
            relevance.events.extend(&step.events);
            relevance.read_at.extend(step.measures.keys().map(|&measure| (time, measure)));
        }
        relevance
    }
}
