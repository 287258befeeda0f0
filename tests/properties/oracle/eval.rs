//! What a specification says of one trace.

use super::ast::*;
use super::parts::Parts;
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

    fn states(self, trace: &[State]) -> impl Iterator<Item = &State> {
        let onwards = &trace[trace.partition_point(|state| state.time < self.from)..];
        onwards.iter().take_while(move |state| state.time <= self.to)
    }
}

pub fn state_at(trace: &[State], time: i64) -> Option<&State> {
    Window { from: time, to: time }.states(trace).next()
}

impl Comparison {
    fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Comparison::Less => left < right,
            Comparison::AtMost => left <= right,
            Comparison::Equal => left == right,
            Comparison::Unequal => left != right,
            Comparison::AtLeast => left >= right,
            Comparison::Greater => left > right,
        }
    }
}

/// What can be read in one state.
impl Spec {
    pub fn value(&self, number: &Number, state: &State) -> i64 {
        let value = |number| self.value(number, state);
        match number {
            Number::Literal(n) => *n,
            Number::Constant(c) => self.constants[*c],
            Number::Measure(m) => state.measures[*m],
            Number::Negate(a) => -value(a),
            Number::Add(a, b) => value(a) + value(b),
            Number::Subtract(a, b) => value(a) - value(b),
            Number::Multiply(a, b) => value(a) * value(b),
        }
    }

    pub fn holds(&self, condition: &Condition, state: &State) -> bool {
        let holds = |condition| self.holds(condition, state);
        match condition {
            Condition::Truth(truth) => *truth,
            Condition::Flag(m) => state.measures[*m] == 1,
            Condition::Compare(a, op, b) => op.holds(self.value(a, state), self.value(b, state)),
            Condition::MeasureToLevel(m, op, level) => op.holds(state.measures[*m], *level),
            Condition::LevelToMeasure(level, op, m) => op.holds(*level, state.measures[*m]),
            Condition::Not(a) => !holds(a),
            Condition::And(a, b) => holds(a) && holds(b),
            Condition::Or(a, b) => holds(a) || holds(b),
            Condition::Same(a, b) => holds(a) == holds(b),
            Condition::Differ(a, b) => holds(a) != holds(b),
        }
    }

    pub fn fires(&self, trigger: &Trigger, state: &State) -> bool {
        state.events.has(trigger.event)
            && trigger.condition.as_ref().is_none_or(|condition| self.holds(condition, state))
    }

    pub fn seconds(&self, duration: &Duration, state: &State) -> i64 {
        let unit = match duration.unit {
            Unit::Seconds => 1,
            Unit::Minutes => 60,
            Unit::Hours => 60 * 60,
            Unit::Days => 24 * 60 * 60,
        };
        self.value(&duration.amount, state) * unit
    }

    pub fn window(&self, simple: &Simple, start: &State) -> Window {
        let after = |duration| start.time + self.seconds(duration, start);
        let (from, to) = match &simple.limit {
            Limit::Now if simple.until.is_some() => (start.time, FOREVER),
            Limit::Now => (start.time, start.time),
            Limit::Within(upper) => (start.time, after(upper)),
            Limit::Between(lower, upper) => (after(lower).max(start.time), after(upper)),
            Limit::Eventually => (start.time, FOREVER),
        };
        Window { from, to }
    }

    /// What the defeaters leave to be done from `start`, if anything.
    pub fn decisive<'a>(&self, response: &'a Response, start: &State) -> Option<&'a Simple> {
        match response.defeaters.iter().rfind(|defeater| self.holds(&defeater.condition, start)) {
            Some(defeater) => self.decisive(defeater.response.as_ref()?, start),
            None => Some(&response.base),
        }
    }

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

    /// The events of `state` that fire one of `rules`.
    pub fn firing_events(&self, rules: &[usize], state: &State) -> Events {
        let rules = rules.iter().map(|&rule| &self.rules[rule]);
        let triggers = rules.filter(|rule| !rule.is_guard()).map(|rule| &rule.trigger);
        triggers.filter(|trigger| self.fires(trigger, state)).map(|trigger| trigger.event).collect()
    }

    /// The third condition on a situational conflict: `state` holds only events that fire `rules`,
    /// and what relations bring with them.
    pub fn only_fires(&self, rules: &[usize], state: &State) -> bool {
        let firing = self.firing_events(rules, state);
        let caused = self.relations.iter().fold(firing, |set, relation| match relation {
            Relation::Causation(event, p) if self.holds(p, state) => set.with(*event),
            _ => set,
        });
        self.implied(caused).includes(state.events)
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
    spec: &'a Spec,
    trace: &'a [State],
    /// Demands due at this time or later count as met.
    pending_from: Option<i64>,
    /// Set if the trace continues a situation.
    reliance: Option<Reliance>,
}

impl<'a> Reading<'a> {
    /// Nothing more will happen.
    pub fn complete(spec: &'a Spec, trace: &'a [State]) -> Self {
        Reading { spec, trace, pending_from: None, reliance: None }
    }

    /// The last state is still open, as in a situation.
    pub fn open(spec: &'a Spec, trace: &'a [State]) -> Self {
        Reading { spec, trace, pending_from: trace.last().map(|last| last.time), reliance: None }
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

    pub fn outcome(self, response: &Response, start: &State) -> Outcome {
        let Some(simple) = self.spec.decisive(response, start) else { return Outcome::Met };
        let first = match (self.failure(simple, start), &simple.otherwise) {
            (None, _) => return Outcome::Met,
            (Some(_), None) => Outcome::Broken,
            (Some(time), Some(fallback)) => state_at(self.trace, time)
                .map_or(Outcome::Neither, |hand_over| self.outcome(fallback, hand_over)),
        };
        simple.alternative.as_ref().map_or(first, |other| first.max(self.outcome(other, start)))
    }

    /// The instant at which the demand or prohibition itself fails, if it does.
    fn failure(self, simple: &Simple, start: &State) -> Option<i64> {
        let window = self.spec.window(simple, start);
        let occurrence = window.first_occurrence(simple.event, self.trace);
        if simple.forbidden {
            let time = occurrence?.time;
            return (!self.is_ended(simple, start.time, time)).then_some(time);
        }
        if self.is_ended(simple, start.time, window.due(start.time)) {
            return None;
        }
        let pending = self.pending_from.is_some_and(|now| window.due(start.time) >= now);
        (occurrence.is_none() && !pending).then(|| window.hand_over(start.time))
    }

    pub fn firings(self, trigger: &'a Trigger) -> impl Iterator<Item = &'a State> {
        self.trace.iter().filter(move |state| self.spec.fires(trigger, state))
    }

    fn outcomes(self, rule: usize) -> impl Iterator<Item = Outcome> {
        let rule = &self.spec.rules[rule];
        self.firings(&rule.trigger).map(move |state| match &rule.response {
            Some(response) => self.outcome(response, state),
            None => Outcome::Broken,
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
            |state| fact.responses.iter().all(|it| self.outcome(it, state) == Outcome::Met);
        self.firings(&fact.trigger).any(met_from)
            && fact.meanwhile.as_ref().is_none_or(|other| self.shows(other))
    }

    pub fn satisfies_relations(self) -> bool {
        self.spec.relations.iter().all(|relation| {
            (0..self.trace.len())
                .all(|index| self.spec.relation_holds_at(relation, self.trace, index))
        })
    }
}

impl Spec {
    pub fn relation_holds_at(&self, relation: &Relation, trace: &[State], index: usize) -> bool {
        let (earlier, onwards) = trace.split_at(index);
        let state = &onwards[0];
        let has = |event: &Event| state.events.has(*event);
        let holds = |condition| self.holds(condition, state);
        match relation {
            Relation::Witness(a, b) => !has(a) || has(b),
            Relation::Equal(a, b) => has(a) == has(b),
            Relation::Exclusive(a, b) => !(has(a) && has(b)),
            Relation::HappenBefore(a, b) => !has(b) || earlier.iter().any(|s| s.events.has(*a)),
            Relation::Imply(p, q) => !holds(p) || holds(q),
            Relation::Iff(p, q) => holds(p) == holds(q),
            Relation::Invariant(p) => holds(p),
            Relation::NeverBoth(p, q) => !(holds(p) && holds(q)),
            Relation::Opposite(p, q) => holds(p) != holds(q),
            Relation::Includes(event, p) => !has(event) || holds(p),
            Relation::Forbid(event, p) => !has(event) || !holds(p),
            Relation::Causation(event, p) => !holds(p) || has(event),
            Relation::Until(start, p, end) => {
                let ends = |s| end.as_ref().is_some_and(|end| self.fires(end, s));
                !self.fires(start, state)
                    || onwards.iter().take_while(|&s| !ends(s)).all(|s| self.holds(p, s))
            }
            Relation::For(start, p, duration) => {
                let end = state.time + self.seconds(duration, state);
                !self.fires(start, state)
                    || onwards.iter().take_while(|s| s.time < end).all(|s| self.holds(p, s))
            }
        }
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
