//! Which events and measures of a trace a finding depends on.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Explainer;
use super::clauses::clauses_in;
use super::past::PastValue;
use super::priority::GivingWay;
use crate::analysis::checks::{Certificate, Conflict, Link, Subject};
use crate::sleec::obligation::{Course, Instance, Standing};
use crate::sleec::scenario::Scenario;
use crate::sleec::spec::{
    Condition, ConditionKind, EventId, MeasureId, Past, RelationKind, RuleId, Trigger,
};
use crate::sleec::trace::{Ending, Reader, Replay, State, Time, Trace};

#[derive(Default)]
pub(crate) struct Relevance {
    pub(super) events: BTreeSet<EventId>,
    read_at: BTreeSet<(Time, MeasureId)>,
    /// The states and counts that are read, and when.
    pasts: Vec<(Time, Condition)>,
    /// The states in which a condition becomes true, and those just before them.
    pub(super) changes: BTreeSet<Time>,
}

impl Explainer<'_> {
    pub fn relevance_to_subject(&self, subject: Subject, trace: &Trace) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let mut relevance = Relevance::default();
        if let Some(rule) = subject.rule() {
            let trigger = &self.spec[rule].trigger;
            replay.courses(rule).for_each(|course| relevance.add(trigger, &course, &replay, None));
        }
        for fact in subject.behaviour(self.spec).iter().flat_map(|behaviour| &behaviour.facts) {
            for state in replay.showings(fact).take(1) {
                relevance.add(&fact.trigger, &replay.course(&fact.parts, state), &replay, None);
            }
        }
        relevance.add_overriders(&replay);
        relevance
    }

    /// What a changed item reads, and what the other rules on the same trigger event read.
    pub fn relevance_to_difference(&self, item: Link, trace: &Trace) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let (mut relevance, mut read) = (Relevance::default(), Vec::new());
        match item {
            Link::Rule(item) => {
                let event = self.spec[item].trigger.event_id();
                let is_alike =
                    |it: RuleId| event.is_some_and(|event| self.spec[it].trigger.is_on(event));
                let rules =
                    replay.rules_in_play().filter(|&it: &RuleId| it == item || is_alike(it));
                rules.for_each(|rule| relevance.add_rule(rule, &replay));
            }
            Link::Relation(id) => {
                relevance.events.extend(self.spec[id].kind.events());
                self.spec[id].kind.add_measures(&mut read);
                trace.states.iter().for_each(|it| relevance.add_pasts(&self.spec[id].kind, it));
            }
        }
        trace.states.iter().for_each(|state| relevance.read(read.clone(), state));
        relevance.add_overriders(&replay);
        relevance
    }

    pub fn relevance_to_conflict(&self, conflict: &Conflict, situation: &Trace) -> Relevance {
        let replay = self.replayer.replay(situation, Ending::Open);
        let certificate =
            conflict.certificate.as_deref().filter(|_| *situation == conflict.situation);
        let mut relevance = Relevance::default();
        for &rule in &conflict.cause.rules {
            let trigger = &self.spec[rule].trigger;
            let mut courses: Vec<_> = replay.courses(rule).collect();
            while let Some(course) = courses.pop() {
                relevance.add(trigger, &course, &replay, certificate);
                let fallback = |it| fallback_by_now(it, course.fired, &replay);
                courses.extend(course.obligations.iter().filter_map(fallback));
            }
            // A guard, or a rule that a response may yet set off, reads the last state.
            if let Some((condition, last)) = trigger.condition.as_ref().zip(situation.states.last())
                && (self.spec[rule].is_guard()
                    || !replay.fires(rule) && replay.reader.holds(condition, last))
            {
                relevance.add_condition(condition, last, certificate);
            }
        }
        for &relation in &conflict.cause.relations {
            relevance.add_relation(&replay, &self.spec[relation].kind);
        }
        relevance.add_overriders(&replay);
        relevance
    }
}

/// What would follow if a pending demand were given up, where that starts within the situation.
fn fallback_by_now<'t>(
    obligation: &Instance<'t>,
    fired: &'t State,
    replay: &Replay<'t>,
) -> Option<Course<'t>> {
    let Instance { duty, start, window, standing, .. } = *obligation;
    let is_pending = standing == Standing::Open && duty.is_demand();
    let fallback = duty.fallback.as_deref().filter(|_| is_pending)?;
    let hand_over = window.to.map_or(Some(start), |due| replay.trace.state_at(due))?;
    Some(Course { fired, ..replay.course([fallback], hand_over) })
}

impl Relevance {
    /// Adds what a rule reads wherever its trigger event happens, whether or not it fires.
    fn add_rule(&mut self, rule: RuleId, replay: &Replay) {
        let trigger = &replay.spec[rule].trigger;
        replay.courses(rule).for_each(|course| self.add(trigger, &course, replay, None));
        for state in trigger.event.iter().flat_map(|it| replay.states_with(it.id, 0)) {
            trigger.condition.iter().for_each(|it| self.add_condition(it, state, None));
        }
    }

    /// Adds what keeps a rule from asking anything here: a condition that fails, or a defeater.
    pub(super) fn add_excuses(&mut self, rule: RuleId, replay: &Replay) {
        let trigger = &replay.spec[rule].trigger;
        let occasions = replay.occasions(trigger);
        for state in occasions.filter(|_| trigger.event.is_some() || !replay.fires(rule)) {
            let failing = trigger.condition.iter().filter(|it| !replay.reader.holds(it, state));
            failing.for_each(|condition| self.add_condition(condition, state, None));
        }
        self.add_defeaters(rule, replay);
        if replay.spec[rule].norm.may_give_way() {
            let excused = replay.courses(rule).filter(|it| it.gave_way.is_some());
            excused.for_each(|course| self.add(trigger, &course, replay, None));
            self.add_overriders(replay);
        }
    }

    /// Whether a rule gives way on an event that matters.
    pub(super) fn holds(&self, giving_way: &GivingWay) -> bool {
        giving_way.events.iter().any(|it| self.events.contains(it))
    }

    /// Where a rule gives way on an event that matters, adds both it and what stood in its way.
    fn add_overriders(&mut self, replay: &Replay) {
        for it in GivingWay::all(replay).iter().filter(|it| self.holds(it)).collect_vec() {
            for &rule in [&it.rule].into_iter().chain(&it.to) {
                let trigger = &replay.spec[rule].trigger;
                replay.courses(rule).for_each(|course| self.add(trigger, &course, replay, None));
                let guarded = trigger.condition.as_ref().filter(|_| replay.spec[rule].is_guard());
                if let Some((condition, state)) = guarded.zip(replay.trace.state_at(it.time)) {
                    self.add_condition(condition, state, None);
                }
            }
        }
    }

    fn add_defeaters(&mut self, rule: RuleId, replay: &Replay) {
        for ruling in replay.courses(rule).flat_map(|course| course.rulings) {
            if let Some(deciding) = ruling.deciding {
                self.add_condition(&deciding.condition, ruling.at, None);
            }
        }
    }

    /// Adds the events and defeaters that make this example differ from the others of its finding.
    pub(super) fn tell_apart(&mut self, replay: &Replay, all: &[&Trace]) {
        let has = |trace: &Trace, event| trace.states.iter().any(|state| state.has(event));
        if all.len() > 1 {
            let events = replay.trace.states.iter().flat_map(|state| &state.events);
            self.events.extend(events.filter(|&&it| !all.iter().all(|other| has(other, it))));
            replay.rules_in_play().for_each(|rule| self.add_defeaters(rule, replay));
        }
    }

    /// The measures that the finding reads in this state, in the order of their definitions.
    pub(super) fn read_in(&self, state: &State) -> impl Iterator<Item = MeasureId> {
        let from = self.read_at.range((state.time, MeasureId::new(0))..);
        from.take_while(|(time, _)| *time == state.time).map(|&(_, measure)| measure)
    }

    /// The measures that the finding reads, and all others that differ from their default.
    pub fn whole(&self, state: &State) -> BTreeSet<MeasureId> {
        self.read_in(state).chain(state.measures.iter().map(|&(measure, _)| measure)).collect()
    }

    fn add(
        &mut self,
        trigger: &Trigger,
        course: &Course,
        replay: &Replay,
        certificate: Option<&Certificate>,
    ) {
        self.events.extend(trigger.event_id());
        if let Some(condition) = trigger.rising() {
            let so_far = replay.trace.states.iter().take_while(|it| it.time <= course.fired.time);
            for state in so_far.tail(2) {
                self.changes.insert(state.time);
                self.add_condition(condition, state, None);
            }
        }
        trigger.condition.iter().for_each(|it| self.add_condition(it, course.fired, certificate));
        for ruling in &course.rulings {
            // Defeaters before the one that decides are overruled, whatever they say.
            let deciding = ruling.deciding.map_or(0, |defeater| defeater.span.start);
            for defeater in ruling.defeaters.iter().filter(|it| it.span.start >= deciding) {
                self.add_condition(&defeater.condition, ruling.at, certificate);
            }
        }
        for obligation in &course.obligations {
            self.events.extend(obligation.duty.events().map(|it| it.id));
            let mut read = Vec::new();
            obligation.duty.limit.add_measures(&mut read);
            self.read(read, obligation.start);
        }
    }

    /// With a proof, only the atoms that it uses count.
    fn add_condition(
        &mut self,
        condition: &Condition,
        state: &State,
        certificate: Option<&Certificate>,
    ) {
        let mut read = Vec::new();
        for atom in condition.atoms() {
            if certificate.is_none() || !clauses_in(certificate, atom.span).is_empty() {
                atom.add_measures(&mut read);
                self.add_past(atom, state);
            }
        }
        self.read(read, state);
    }

    fn add_past(&mut self, atom: &Condition, state: &State) {
        match &atom.kind {
            ConditionKind::Past(Past::Rises(inner)) => {
                inner.atoms().into_iter().for_each(|it| self.add_past(it, state));
            }
            ConditionKind::Past(past) => {
                self.events.extend(past.events());
                self.pasts.push((state.time, atom.clone()));
            }
            _ => {}
        }
    }

    fn add_pasts(&mut self, relation: &RelationKind, state: &State) {
        let atoms = relation.conditions().into_iter().flat_map(Condition::atoms);
        atoms.for_each(|it| self.add_past(it, state));
    }

    fn add_relation(&mut self, replay: &Replay, relation: &RelationKind) {
        self.events.extend(relation.activating_events());
        let mut read = Vec::new();
        relation.add_measures(&mut read);
        if let Some(last) = replay.trace.states.last() {
            self.read(read, last);
            self.add_pasts(relation, last);
        }
    }

    fn read(&mut self, measures: Vec<MeasureId>, state: &State) {
        self.read_at.extend(measures.into_iter().map(|measure| (state.time, measure)));
    }
}

impl Explainer<'_> {
    /// What a scenario gives, the event of an expectation, and what the rules that fire read.
    pub fn relevance_to_scenario(
        &self,
        scenario: &Scenario,
        expected: EventId,
        trace: &Trace,
    ) -> Relevance {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let mut relevance = Relevance::default();
        replay.rules_in_play().for_each(|rule| relevance.add_rule(rule, &replay));
        relevance.events.insert(expected);
        for (&time, step) in &scenario.steps {
            relevance.events.extend(&step.events);
            relevance.read_at.extend(step.measures.keys().map(|&measure| (time, measure)));
        }
        relevance.add_overriders(&replay);
        relevance
    }

    /// The states and counts that a finding reads in one state of a trace.
    pub(super) fn past_values(
        &self,
        relevance: &Relevance,
        state: &State,
        trace: &Trace,
    ) -> Vec<PastValue> {
        let reader = Reader::of(&trace.states);
        let read = relevance.pasts.iter().filter(|(time, _)| *time == state.time);
        read.filter_map(|(_, atom)| self.past_value(atom, state, &reader)).unique().collect()
    }
}
