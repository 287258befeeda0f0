//! What a specification says of one trace.

use std::iter::once;
use std::ops::BitOr;

use super::ast::*;
use super::moment::Moment;
use super::parts::Parts;
use super::priority::Higher;
use super::trace::{Events, State};

/// The upper end of a window that has none.
pub const FOREVER: i64 = i64::MAX;

/// Ordered so that a choice between two responses is the greater of their outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Broken,
    /// A fallback is needed, and the trace has no state at its hand-over.
    Neither,
    Met,
}

/// Instants, both ends included. It is empty if it ends before it starts.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub from: i64,
    pub to: i64,
}

impl Window {
    pub fn contains(self, time: i64) -> bool {
        self.from <= time && time <= self.to
    }

    /// When a demand with this window, started at `start`, is due.
    pub fn due(self, start: i64) -> i64 {
        self.to.max(start)
    }

    /// When the fallback of such a demand starts.
    pub fn hand_over(self, start: i64) -> i64 {
        if self.to == FOREVER { start } else { self.due(start) }
    }

    pub fn first_occurrence(self, event: Event, trace: &[State]) -> Option<&State> {
        self.states(trace).find(|state| state.events.has(event))
    }

    fn occurrences(self, event: Event, trace: &[State]) -> impl Iterator<Item = i64> {
        self.states(trace).filter(move |state| state.events.has(event)).map(|state| state.time)
    }

    fn states(self, trace: &[State]) -> impl Iterator<Item = &State> {
        let onwards = &trace[trace.partition_point(|state| state.time < self.from)..];
        onwards.iter().take_while(move |state| state.time <= self.to)
    }
}

/// The trace up to and with its state at `time`, if it has one there.
pub fn up_to(trace: &[State], time: i64) -> Option<&[State]> {
    Some(&trace[..=trace.binary_search_by_key(&time, |state| state.time).ok()?])
}

impl Spec {
    /// `events` and those that one `witness` or `equal` ties to them.
    pub fn brought(&self, events: Events) -> Events {
        self.relations.iter().fold(events, |set, relation| match *relation {
            Relation::Witness(a, b) if events.has(a) => set.with(b),
            Relation::Equal(a, b) if events.has(a) || events.has(b) => set.with(a).with(b),
            _ => set,
        })
    }

    /// `events` and all that `witness` and `equal` tie to them.
    pub fn implied(&self, events: Events) -> Events {
        let more = self.brought(events);
        if more == events { events } else { self.implied(more) }
    }

    pub fn declared(&self, side: Side) -> Events {
        self.sides.iter().filter(|it| it.1 == side).map(|it| it.0).collect()
    }

    /// The `until` events that a continuation may count on: those that a rule demands and all that
    /// they bring with them, unless they are declared the environment's.
    pub fn reliable(&self) -> Events {
        let simples = Parts::of(self, self.rule_items()).simples;
        let demanded = simples.iter().filter(|it| !it.forbidden).map(|it| it.event).collect();
        self.implied(demanded) - self.declared(Side::Environment)
    }

    /// The events of `last` that fire one of `rules`, given which triggers fire there. Those that
    /// start or end a state count for a `becomes true` that reads it.
    pub fn firing_events(
        &self,
        rules: &[usize],
        last: &State,
        fires: impl Fn(&Trigger) -> bool,
    ) -> Events {
        let rules = rules.iter().map(|&rule| &self.rules[rule]);
        let triggers = rules.filter(|rule| !rule.is_guard()).map(|rule| &rule.trigger);
        let events = |trigger: &Trigger| match (trigger.event, &trigger.condition) {
            (None, Some(condition)) => self.switches(condition),
            (event, _) => event.into_iter().collect(),
        };
        triggers.filter(|it| fires(it)).map(events).fold(Events::NONE, Events::bitor) & last.events
    }

    /// The `from` and `until` events of the states that a condition reads.
    fn switches(&self, condition: &Condition) -> Events {
        match *condition {
            Condition::Fluent(fluent) => {
                let Fluent { from, until, .. } = &self.fluents[fluent];
                from.iter().chain(until).copied().collect()
            }
            _ => condition.operands().map(|it| self.switches(it)).fold(Events::NONE, Events::bitor),
        }
    }

    /// The third condition on a situational conflict: the last state holds only events that fire
    /// `rules`, and what relations bring with them.
    pub fn only_fires(&self, rules: &[usize], situation: &[State]) -> bool {
        let firing = self.firing_events(rules, situation.state(), |it| self.fires(it, situation));
        self.with_caused(firing, |it| self.holds(it, situation)).includes(situation.state().events)
    }

    /// Whether that condition may hold of `last` after some past.
    pub fn may_only_fire(&self, rules: &[usize], last: &State) -> bool {
        let firing = self.firing_events(rules, last, |it| self.may_fire(it, last));
        self.with_caused(firing, |it| self.may_hold(it, last)).includes(last.events)
    }

    fn with_caused(&self, events: Events, holds: impl Fn(&Condition) -> bool) -> Events {
        self.implied(self.relations.iter().fold(events, |set, relation| match relation {
            Relation::Causation(event, p) if holds(p) => set.with(*event),
            _ => set,
        }))
    }
}

/// Which occurrences of an `until` event a continuation may count on.
#[derive(Clone, Copy)]
pub struct Reliance {
    /// These count wherever they happen.
    pub reliable: Events,
    /// The last state of the situation. Other events count only in it and before it.
    pub last: State,
}

impl Reliance {
    fn counts(self, event: Event, time: i64) -> bool {
        self.reliable.has(event)
            || time < self.last.time
            || (time == self.last.time && self.last.events.has(event))
    }
}

/// A trace read against a specification.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub spec: &'a Spec,
    pub trace: &'a [State],
    /// Demands due at this time or later count as met.
    pending_from: Option<i64>,
    /// Whether that holds of demands with no deadline too.
    is_patient: bool,
    /// Set if the trace continues a situation.
    reliance: Option<Reliance>,
}

impl<'a> Reading<'a> {
    /// Nothing more will happen.
    pub fn complete(spec: &'a Spec, trace: &'a [State]) -> Self {
        Reading { spec, trace, pending_from: None, is_patient: true, reliance: None }
    }

    /// The last state is still open, as in a situation.
    pub fn open(spec: &'a Spec, trace: &'a [State]) -> Self {
        Reading {
            pending_from: trace.last().map(|last| last.time),
            ..Reading::complete(spec, trace)
        }
    }

    /// The last state is closed, but others may follow it.
    pub fn so_far(spec: &'a Spec, trace: &'a [State]) -> Self {
        Reading { pending_from: Some(trace.state().time + 1), ..Reading::complete(spec, trace) }
    }

    /// The reading of a beginning of the trace, as if nothing came after it.
    pub fn cut_at(self, trace: &'a [State]) -> Self {
        let pending_from = self.pending_from.filter(|&now| now <= trace.state().time);
        Reading { trace, pending_from, is_patient: false, ..self }
    }

    pub fn relying_on(self, reliance: Option<Reliance>) -> Self {
        Reading { reliance, ..self }
    }

    /// Whether the `until` event happens from `from` to `to`, both included.
    pub fn is_ended(self, simple: &Simple, from: i64, to: i64) -> bool {
        let Some(until) = simple.until else { return false };
        Window { from, to }.states(self.trace).any(|state| {
            state.events.has(until) && self.reliance.is_none_or(|it| it.counts(until, state.time))
        })
    }

    /// Whether nothing is broken yet, and the relations hold.
    pub fn is_sound(self, rules: &[usize]) -> bool {
        !self.trace.is_empty() && self.obeys(rules) && self.satisfies_relations()
    }

    /// The outcome with no priorities of a response that starts in the last state of `start`.
    pub fn outcome(self, response: &Response, start: &[State]) -> Outcome {
        let Some(simple) = self.spec.decisive(response, start) else { return Outcome::Met };
        let first = match (self.failure(simple, start.state()), &simple.otherwise) {
            (None, _) => return Outcome::Met,
            (Some(_), None) => Outcome::Broken,
            (Some(time), Some(fallback)) => up_to(self.trace, time)
                .map_or(Outcome::Neither, |hand_over| self.outcome(fallback, hand_over)),
        };
        simple.alternative.as_ref().map_or(first, |other| first.max(self.outcome(other, start)))
    }

    /// The instant at which the demand or prohibition itself fails, if it does.
    pub fn failure(self, simple: &Simple, start: &State) -> Option<i64> {
        if simple.forbidden {
            return self.breaches(simple, start).next();
        }
        if let Limit::Every(period) = &simple.limit {
            return self.missed_deadlines(simple, period, start).next();
        }
        let window = self.spec.window(simple, start);
        let due = window.due(start.time);
        let is_met = window.first_occurrence(simple.event, self.trace).is_some()
            || self.is_ended(simple, start.time, due)
            || self.is_pending(due);
        (!is_met).then(|| window.hand_over(start.time))
    }

    fn is_pending(self, due: i64) -> bool {
        self.pending_from.is_some_and(|now| due >= now) && (due < FOREVER || self.is_patient)
    }

    /// The times of the occurrences that a prohibition forbids.
    pub fn breaches(self, simple: &Simple, start: &State) -> impl Iterator<Item = i64> {
        let times = self.spec.window(simple, start).occurrences(simple.event, self.trace);
        times.filter(move |&time| !self.is_ended(simple, start.time, time))
    }

    /// The periods of an `every`: one from its start, and one from each later occurrence.
    pub fn periods(
        self,
        event: Event,
        period: &Duration,
        start: &State,
    ) -> impl Iterator<Item = Window> {
        let length = self.spec.seconds(period, start).max(0);
        let later = Window { from: start.time + 1, to: FOREVER }.occurrences(event, self.trace);
        once(start.time).chain(later).map(move |time| Window { from: time + 1, to: time + length })
    }

    pub fn missed_deadlines(
        self,
        simple: &Simple,
        period: &Duration,
        start: &State,
    ) -> impl Iterator<Item = i64> {
        let is_missed = move |period: &Window| {
            period.first_occurrence(simple.event, self.trace).is_none()
                && !self.is_ended(simple, start.time, period.to)
                && period.to <= self.trace.state().time
                && !self.is_pending(period.to)
        };
        self.periods(simple.event, period, start).filter(is_missed).map(|period| period.to)
    }

    /// The trace up to each state that fires the trigger.
    pub fn firings(self, trigger: &'a Trigger) -> impl Iterator<Item = &'a [State]> {
        let starts = (0..self.trace.len()).map(move |last| &self.trace[..=last]);
        starts.filter(move |&start| self.spec.fires(trigger, start))
    }

    /// The outcome of a firing with no priorities.
    pub fn plain_outcome(self, rule: &Rule, start: &[State]) -> Outcome {
        rule.response.as_ref().map_or(Outcome::Broken, |it| self.outcome(it, start))
    }

    /// The outcome of each firing of the rule.
    pub fn outcomes(self, index: usize) -> impl Iterator<Item = Outcome> {
        let (rule, mut higher) = (&self.spec.rules[index], None);
        self.firings(&rule.trigger).map(move |start| match self.plain_outcome(rule, start) {
            Outcome::Broken if !self.spec.priorities.is_empty() => {
                higher.get_or_insert_with(|| Higher::of(self, index)).judge(rule, start).outcome
            }
            outcome => outcome,
        })
    }

    pub fn fires(self, rule: usize) -> bool {
        self.firings(&self.spec.rules[rule].trigger).next().is_some()
    }

    pub fn obeys(self, rules: &[usize]) -> bool {
        rules.iter().all(|&rule| self.outcomes(rule).all(|outcome| outcome == Outcome::Met))
    }

    pub fn breaks(self, rule: usize) -> bool {
        self.outcomes(rule).any(|outcome| outcome == Outcome::Broken)
    }

    pub fn shows(self, fact: &'a Fact) -> bool {
        let met_from =
            |start| fact.responses.iter().all(|it| self.outcome(it, start) == Outcome::Met);
        self.firings(&fact.trigger).any(met_from)
            && fact.meanwhile.as_ref().is_none_or(|other| self.shows(other))
    }

    pub fn satisfies_relations(self) -> bool {
        self.spec.all_relations().all(|relation| self.satisfies(relation))
    }

    pub fn satisfies(self, relation: &Relation) -> bool {
        let Reading { spec, trace, .. } = self;
        let onwards = |first: usize| (first..trace.len()).map(|last| &trace[..=last]);
        onwards(0).enumerate().all(|(index, now)| match relation {
            &Relation::HappenBefore(a, b) => {
                !now.state().events.has(b) || trace[..index].iter().any(|it| it.events.has(a))
            }
            Relation::Until(start, p, end) => {
                let goes_on = |it: &&[State]| end.as_ref().is_none_or(|end| !spec.fires(end, *it));
                !spec.fires(start, now)
                    || onwards(index).take_while(goes_on).all(|it| spec.holds(p, it))
            }
            Relation::For(start, p, duration) => {
                let end = now.state().time + spec.seconds(duration, now.state());
                !spec.fires(start, now)
                    || onwards(index)
                        .take_while(|it| it.state().time < end)
                        .all(|it| spec.holds(p, it))
            }
            _ => spec.allows(relation, now),
        })
    }
}

/// What each of the four checks on whole traces looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Obey all rules and fire this one.
    Fire(usize),
    /// Obey the other rules and break this one.
    Break(usize),
    /// Obey all rules and show this concern.
    Concern(usize),
    /// Obey all rules and show this purpose.
    Purpose(usize),
}

impl Goal {
    pub fn subject(self) -> Item {
        match self {
            Goal::Fire(i) | Goal::Break(i) => Item::Rule(i),
            Goal::Concern(i) => Item::Concern(i),
            Goal::Purpose(i) => Item::Purpose(i),
        }
    }

    pub fn rules_to_obey(self, spec: &Spec) -> Vec<usize> {
        match self {
            Goal::Break(rule) => without(&spec.all_rules(), rule),
            _ => spec.all_rules(),
        }
    }

    pub fn reached_by(self, spec: &Spec, trace: &[State]) -> bool {
        let reading = Reading::complete(spec, trace);
        let subject = match self {
            Goal::Fire(rule) => reading.fires(rule),
            Goal::Break(rule) => reading.breaks(rule),
            Goal::Concern(concern) => reading.shows(&spec.concerns[concern]),
            Goal::Purpose(purpose) => reading.shows(&spec.purposes[purpose]),
        };
        subject && reading.obeys(&self.rules_to_obey(spec)) && reading.satisfies_relations()
    }
}

/// Whether `trace`, with its last state open, satisfies the relations and has broken none of
/// `rules` yet. With all the rules, that makes it a situation.
pub fn unbroken(spec: &Spec, rules: &[usize], trace: &[State]) -> bool {
    Reading::open(spec, trace).is_sound(rules)
}
