//! The points of the rules that scenarios exercise.

use itertools::Itertools;

use super::Scenario;
use crate::sleec::monitor::coverage::Points;
use crate::sleec::monitor::live::Follower;
use crate::sleec::monitor::{Decimal, Values};
use crate::sleec::spec::{DutyKind, EventId, Spec};
use crate::sleec::trace::{Reader, State, Time};

/// How a run goes on after the steps of a scenario.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sequel {
    /// Nothing happens before this time, and then this event if there is one.
    At(Time, Option<EventId>),
    /// Nothing happens ever again.
    Never,
}

/// Each scenario is played as it is listed, once for each of its sequels.
pub(crate) fn exercised<'s>(
    follower: &Follower,
    scenarios: impl IntoIterator<Item = &'s Scenario>,
) -> Points {
    follower.exercised(scenarios.into_iter().flat_map(|scenario| {
        let sequels = sequels(scenario);
        sequels.map(|it| (run(follower.spec, scenario, it), it == Sequel::Never))
    }))
}

/// The first is that nothing follows. An expectation tries its event at both ends of its window, and
/// one with `not` also tries its absence.
fn sequels(scenario: &Scenario) -> impl Iterator<Item = Sequel> {
    let last = State::at(scenario.end());
    let each = scenario.expectations.iter().flat_map(move |it| {
        let window = Reader::default().window(&it.duty.limit, &last);
        let at = |time: i128, event| Some(Sequel::At(time.try_into().ok()?, event));
        let event = Some(it.duty.event.id);
        let absence = window.to.map_or(Some(Sequel::Never), |to| at(to, None));
        let absence = absence.filter(|_| it.duty.kind == DutyKind::Prohibition);
        [at(window.from, event), window.to.and_then(|to| at(to, event)), absence]
    });
    [Sequel::At(scenario.end(), None)].into_iter().chain(each.flatten()).unique()
}

fn run(spec: &Spec, scenario: &Scenario, sequel: Sequel) -> Vec<(State, Values)> {
    let unknown = vec![None; spec.measures.len()];
    let mut states = Vec::from_iter(scenario.steps.iter().map(|(&time, step)| {
        let mut values = unknown.clone();
        for (&measure, &value) in &step.measures {
            values[measure.index()] = Some(Decimal::of(&spec[measure].kind, value));
        }
        (State { events: step.events.iter().copied().collect(), ..State::at(time) }, values)
    }));
    if let Sequel::At(time, event) = sequel {
        if time > scenario.end() {
            states.push((State::at(time), unknown));
        }
        states.last_mut().into_iter().zip(event).for_each(|(last, event)| last.0.add(event));
    }
    states
}
