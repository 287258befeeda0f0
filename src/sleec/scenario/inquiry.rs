//! A question about the traces that have a scenario, and its answer on one trace by replay.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expectation, Scenario};
use crate::sleec::obligation::{Instance, Obligation};
use crate::sleec::spec::{
    Condition, Duty, DutyKind, EventId, Obstacle, Past, RelationKind, Rule, Spec, Trigger,
};
use crate::sleec::trace::{Reader, Replay, State, Time, Window};

/// Is there a trace that has the scenario and passes the probe?
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inquiry<'i> {
    pub scenario: &'i Scenario,
    pub probe: Probe<'i>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Probe<'p> {
    Nothing,
    /// A duty that starts at the last time is met, or is broken.
    Duty {
        duty: &'p Duty,
        is_met: bool,
    },
    Occurs(EventId, Window),
    Lacks(EventId, Window),
    /// A condition has this truth at one of the scenario's times.
    Holds(&'p Condition, bool, Time),
    /// None of these events happens after the last time.
    Without(&'p [EventId]),
    /// A higher rule stands in the way at an instant, or does not.
    InTheWay(&'p Obstacle, bool, i128),
    /// There is a state at this instant or later.
    Lasts(i128),
}

type Occurrence = (EventId, Time);

impl Trigger {
    /// For `c becomes true` where `c` reads states alone, their events.
    pub fn state_events(&self) -> Option<Vec<EventId>> {
        let condition = self.rising().filter(|it| it.measures().is_empty())?;
        let reads_only_states = condition.pasts().iter().all(|it| matches!(it, Past::Fluent(_)));
        reads_only_states.then(|| condition.events().unique().collect())
    }

    /// The events of which a firing needs one in its state, unless it fires `at_the_start`. `None` if
    /// measures or time can fire it.
    pub fn callers(&self) -> Option<Vec<EventId>> {
        self.event.map(|it| vec![it.id]).or_else(|| self.state_events())
    }

    /// Whether it fires in a first state that has no events and no values.
    pub fn fires_at_the_start(&self) -> bool {
        Reader::default().fires(self, &State::default())
    }

    fn needs_no_event(&self) -> bool {
        self.callers().is_none() || self.fires_at_the_start()
    }
}

impl<'i> Inquiry<'i> {
    /// A trace that answers it refutes a `must`, and bears out a `may`.
    pub fn about(
        scenario: &'i Scenario,
        Expectation { is_must, duty, .. }: &'i Expectation,
    ) -> Self {
        Inquiry { scenario, probe: Probe::Duty { duty, is_met: !is_must } }
    }

    /// The event that is asked about, which may happen at the last time with nothing calling for
    /// it. Otherwise `may` would fail, and `must not` pass, only because the scenario omits it.
    pub fn tried(&self) -> Option<EventId> {
        let Probe::Duty { duty, is_met } = self.probe else { return None };
        (is_met == (duty.kind == DutyKind::Demand)).then_some(duty.event.id)
    }

    /// An `every` asks nothing of a trace that ends before it is due. So where one can be in force,
    /// a trace shows that an event stays away only if it lasts to the end of the window, given here.
    pub fn horizon(&self, spec: &Spec) -> Option<i128> {
        let Probe::Duty { duty, .. } = self.probe else { return None };
        let length = duty.limit.last_second().filter(|&it| it > 0 && self.tried().is_none())?;
        let repeats = |rule: &Rule| rule.norm.demands().any(Obligation::is_recurring);
        (self.rules(spec).any(repeats))
            .then(|| i128::from(self.scenario.end()) + i128::from(length))
    }

    /// The event that the probe wants to stay away, and the instant from which on.
    pub fn absence(&self) -> Option<(EventId, i128)> {
        match self.probe {
            Probe::Duty { duty, .. } if self.tried().is_none() => {
                let window = Reader::default().window(&duty.limit, &State::at(self.scenario.end()));
                Some((duty.event.id, window.from))
            }
            Probe::Lacks(event, window) => Some((event, window.from)),
            _ => None,
        }
    }

    /// The rules that the scenario can set off.
    pub fn rules<'s>(&self, spec: &'s Spec) -> impl Iterator<Item = &'s Rule> + use<'s> {
        let callable = self.callable(spec);
        spec.rules.iter().filter(move |Rule { trigger, .. }| {
            let mut callers = trigger.callers().into_iter().flatten();
            trigger.needs_no_event() || callers.any(|it| callable.binary_search(&it).is_ok())
        })
    }

    /// The events that a trace may have before the last time, or at it, where none is listed.
    pub fn addable(&self, spec: &Spec) -> Vec<EventId> {
        let callable = self.callable(spec);
        let calls =
            Self::calls(spec).into_iter().filter(|it| callable.binary_search(&it.0).is_ok());
        calls.map(|(_, to)| to).chain(Self::unprompted(spec)).collect()
    }

    /// The events that can be called for with no other event having happened.
    fn unprompted(spec: &Spec) -> impl Iterator<Item = EventId> {
        let caused = spec.relations.iter().filter_map(|relation| match &relation.kind {
            RelationKind::Causation(event, _) => Some(event.id),
            _ => None,
        });
        caused.chain(Self::demanded_unprompted(spec))
    }

    /// The events that rules demand which need no event to fire.
    pub fn demanded_unprompted(spec: &Spec) -> impl Iterator<Item = EventId> {
        let rules = spec.rules.iter().filter(|it| it.trigger.needs_no_event());
        rules.flat_map(|it| it.norm.demands()).map(|it| it.event.id)
    }

    /// The events that a trace may have up to the last time, sorted.
    pub fn callable(&self, spec: &Spec) -> Vec<EventId> {
        let listed = self.scenario.steps.values().flat_map(|step| &step.events).copied();
        let mut waiting = listed.chain(Self::unprompted(spec)).chain(self.tried()).collect_vec();
        let calls = Self::calls(spec).into_iter().into_group_map();
        let mut seen = FxHashSet::default();
        while let Some(event) = waiting.pop() {
            if seen.insert(event) {
                waiting.extend(calls.get(&event).into_iter().flatten());
            }
        }
        seen.into_iter().sorted().collect()
    }

    /// The pairs of events in which the first can call for the second.
    pub fn calls(spec: &Spec) -> Vec<(EventId, EventId)> {
        let mut calls = Vec::new();
        for rule in &spec.rules {
            for caller in rule.trigger.causes() {
                calls.extend(rule.norm.demands().map(|duty| (caller, duty.event.id)));
            }
        }
        for relation in &spec.relations {
            match &relation.kind {
                RelationKind::Witness(a, b) | RelationKind::HappenBefore(b, a) => {
                    calls.push((a.id, b.id))
                }
                RelationKind::Equal(a, b) => calls.extend([(a.id, b.id), (b.id, a.id)]),
                _ => {}
            }
        }
        calls
    }

    /// Every event that a trace may need in order to answer the inquiry.
    pub fn events(&self, spec: &Spec) -> Vec<EventId> {
        let duties = self.rules(spec).flat_map(|rule| rule.norm.obligations());
        let mut named = duties.flat_map(Obligation::events).collect_vec();
        let mut events = self.callable(spec);
        match self.probe {
            Probe::Duty { duty, .. } => named.extend(Obligation::from(duty).events()),
            Probe::Occurs(event, _) | Probe::Lacks(event, _) => events.push(event),
            Probe::Holds(condition, ..) => events.extend(condition.events()),
            Probe::InTheWay(obstacle, ..) => {
                let higher = [obstacle.rule].into_iter().chain(spec.superiors(obstacle.rule));
                for rule in higher.map(|it| &spec[it]) {
                    named.extend(rule.trigger.event);
                    named.extend(rule.norm.obligations().into_iter().flat_map(Obligation::events));
                    events.extend(rule.conditions().flat_map(Condition::events));
                }
            }
            _ => {}
        }
        events.extend(named.iter().map(|it| it.id));
        events
    }

    pub fn is_answered_by(&self, replay: &Replay) -> bool {
        let end = self.scenario.end();
        let state_at = |time: Time| replay.trace.state_at(time.into());
        let has_steps = self.scenario.steps.iter().all(|(&time, step)| {
            state_at(time).is_some_and(|state| {
                step.events.iter().all(|&event| state.has(event))
                    && step.measures.iter().all(|(&measure, &value)| state.value(measure) == value)
            })
        });
        let passes = || match self.probe {
            Probe::Nothing => true,
            Probe::Duty { duty, is_met } => {
                state_at(end).is_some_and(|last| replay.failure(duty, last).is_none() == is_met)
            }
            Probe::Occurs(event, window) => replay.first_in(event, window).is_some(),
            Probe::Lacks(event, window) => replay.first_in(event, window).is_none(),
            Probe::Holds(condition, truth, time) => {
                state_at(time).is_some_and(|state| replay.reader.holds(condition, state) == truth)
            }
            Probe::Without(events) => events
                .iter()
                .all(|&it| replay.states_with(it, i128::from(end) + 1).next().is_none()),
            Probe::InTheWay(obstacle, truth, time) => {
                replay.is_in_the_way(obstacle, time).unwrap_or(false) == truth
            }
            Probe::Lasts(time) => time <= replay.trace.end().into(),
        };
        let lasts = || self.horizon(replay.spec).is_none_or(|it| it <= replay.trace.end().into());
        has_steps && passes() && lasts() && self.has_only_what_is_called_for(replay)
    }

    /// Whether each event up to the last time is listed, or called for by a chain that starts at a
    /// listed or caused event, or at a firing that needs no event.
    /// Events cannot call for one another in a circle.
    fn has_only_what_is_called_for(&self, replay: &Replay) -> bool {
        let end = self.scenario.end();
        let steps = self.scenario.steps.iter();
        let listed = steps.flat_map(|(&time, step)| step.events.iter().map(move |&it| (it, time)));
        let mut waiting = listed.collect_vec();
        let mut calls: FxHashMap<Occurrence, Vec<Occurrence>> = FxHashMap::default();
        let mut call = |from: Occurrence, to: Occurrence| {
            if from.1 <= end {
                calls.entry(from).or_default().push(to);
            }
        };
        for rule in replay.rules_in_play() {
            let trigger = &replay.spec[rule].trigger;
            for course in replay.courses(rule) {
                // A state that an event changes can only set off a rule if that event is called for.
                let eventless = State { events: Vec::new(), ..course.fired.clone() };
                let is_unprompted =
                    trigger.rising().is_some_and(|it| replay.reader.holds(it, &eventless));
                let callers =
                    trigger.causes().into_iter().filter(|&it| course.fired.has(it)).collect_vec();
                for answer in course.obligations.iter().filter_map(|it| self.answer_to(it, replay))
                {
                    waiting.extend(is_unprompted.then_some(answer));
                    callers.iter().for_each(|&caller| call((caller, course.fired.time), answer));
                }
            }
        }
        let times = |event| replay.states_with(event, 0).map(|state| state.time);
        waiting.extend(self.tried().filter(|&it| times(it).contains(&end)).map(|it| (it, end)));
        for relation in &replay.spec.relations {
            let mut brings = |a, b| times(a).for_each(|time| call((a, time), (b, time)));
            match &relation.kind {
                RelationKind::Witness(a, b) => brings(a.id, b.id),
                RelationKind::Equal(a, b) => {
                    brings(a.id, b.id);
                    brings(b.id, a.id);
                }
                RelationKind::HappenBefore(a, b) => {
                    let listed = self.scenario.times_of(a.id).next().unwrap_or(Time::MAX);
                    for (first, later) in
                        times(a.id).take(1).cartesian_product(times(b.id).collect_vec())
                    {
                        if first < later && later <= listed {
                            call((b.id, later), (a.id, first));
                        }
                    }
                }
                RelationKind::Causation(event, condition) => {
                    let states = replay.states_with(event.id, 0);
                    let caused = states.filter(|state| replay.reader.holds(condition, state));
                    waiting.extend(caused.map(|state| (event.id, state.time)));
                }
                _ => {}
            }
        }
        let mut called = FxHashSet::default();
        while let Some(occurrence) = waiting.pop() {
            if called.insert(occurrence) {
                waiting.extend(calls.remove(&occurrence).unwrap_or_default());
            }
        }
        let mut past = replay.trace.states.iter().take_while(|state| state.time <= end);
        past.all(|state| state.events.iter().all(|&event| called.contains(&(event, state.time))))
    }

    /// The one occurrence that a demand calls for, unless a listed one meets it or it is cancelled.
    fn answer_to(&self, obligation: &Instance, replay: &Replay) -> Option<Occurrence> {
        let Instance { duty, start, window, .. } = *obligation;
        let event = duty.event.id;
        let time = replay.first_in(event, window)?;
        let before = Window { from: start.time.into(), to: Some(i128::from(time) - 1) };
        let is_cancelled = duty.until().is_some_and(|it| replay.first_in(it.id, before).is_some());
        let is_listed = self.scenario.times_of(event).any(|time| window.contains(time.into()));
        (duty.is_demand() && !is_cancelled && !is_listed).then_some((event, time))
    }
}
