//! Brute force over short traces.
//!
//! Traces grow a state at a time. Every trace of a length is visited while there are at most
//! [`EXHAUSTIVE`] of them, and a seeded sample from there on. A trace that is found is a proof;
//! finding none is only evidence.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::ast::{Limit, Spec};
use super::clash::{Way, obligations};
use super::eval::{FOREVER, Goal, Reading, Reliance};
use super::parts::Parts;
use super::priority::{needs, started_duties};
use super::trace::{Events, State, Trace};

const MOST_STATES_ADDED: usize = 4;
const EXHAUSTIVE: usize = 16_000;
const SAMPLE: usize = 2_000;
const GAPS: RangeInclusive<i64> = 1..=3;
const NUMBERS: RangeInclusive<i64> = -1..=2;

/// A short trace that reaches `goal`.
pub fn reach(spec: &Spec, goal: Goal) -> Option<Trace> {
    find(spec, &goal.rules_to_obey(spec), |trace| goal.reached_by(spec, trace))
}

/// A short trace on which taking `rule` out of the file changes whether another rule is obeyed.
pub fn need(spec: &Spec, rule: usize) -> Option<Trace> {
    spec.overrides_any(rule).then(|| find(spec, &[], needs(spec, rule)))?
}

/// A random trace of up to `most` states, which mostly follow one another at once.
pub fn random(spec: &Spec, most: usize, rng: &mut Rng) -> Trace {
    let (valuations, rarity) = (spec.valuations(0..=3), rng.u8(2..=4));
    let mut trace = Trace::new();
    for _ in 0..rng.usize(1..=most) {
        let time = trace.last().map_or(0, |it| it.time + [1, 1, 1, 1, 2, 3][rng.usize(..6)]);
        let events = (0..spec.events).filter(|_| rng.u8(..rarity) == 0).collect();
        // Priorities read `witness` and `equal`, so most states keep to them.
        let events = if rng.u8(..4) == 0 { events } else { spec.implied(events) };
        trace.push(State { time, events, measures: valuations[rng.usize(..valuations.len())] });
    }
    trace
}

/// The first short trace that `wanted` accepts, of those that have not yet broken `rules` or a
/// relation.
pub fn find(spec: &Spec, rules: &[usize], wanted: impl FnMut(&[State]) -> bool) -> Option<Trace> {
    // Nothing reads the clock itself, so the first state may as well be at 0.
    let starts =
        spec.states(spec.valuations(NUMBERS)).into_iter().map(|state| vec![state]).collect();
    grow(spec, rules, None, starts, wanted)
}

/// A short continuation of `situation` that obeys `rules`, and adds no `until` event that counts
/// but those in `reliable`.
pub fn continuation(
    spec: &Spec,
    rules: &[usize],
    situation: &[State],
    reliable: Events,
) -> Option<Trace> {
    let (last, past) = situation.split_last()?;
    let reliance = Some(Reliance { reliable, last: *last });
    let starts = Events::subsets(spec.events)
        .filter(|events| events.includes(last.events))
        .map(|events| [past, &[State { events, ..*last }]].concat())
        .collect();
    grow(spec, rules, reliance, starts, |trace| {
        Reading::complete(spec, trace).relying_on(reliance).obeys(rules)
    })
}

fn grow(
    spec: &Spec,
    rules: &[usize],
    reliance: Option<Reliance>,
    mut alive: Vec<Trace>,
    mut wanted: impl FnMut(&[State]) -> bool,
) -> Option<Trace> {
    let unbroken = |trace: &[State]| {
        let is_sound = |reading: Reading| reading.relying_on(reliance).is_sound(rules);
        // A higher rule's fallback may excuse the last state once that is closed.
        is_sound(Reading::open(spec, trace))
            || (!spec.priorities.is_empty() && is_sound(Reading::so_far(spec, trace)))
    };
    // What is broken stays broken, so only unbroken traces are worth extending.
    alive.retain(|trace| unbroken(trace));
    if let Some(found) = alive.iter().find(|trace| wanted(trace)) {
        return Some(found.clone());
    }
    let states = spec.states(spec.valuations(NUMBERS));
    let mut rng = Rng::with_seed(0);
    let mut longer = Trace::new();
    for _ in 0..MOST_STATES_ADDED {
        if alive.len() > SAMPLE {
            rng.shuffle(&mut alive);
            alive.truncate(SAMPLE);
        }
        let steps: Vec<(&Trace, i64)> = alive
            .iter()
            .flat_map(|trace| next_times(spec, trace).into_iter().map(move |time| (trace, time)))
            .collect();
        let mut survivors = Vec::new();
        for pick in picks(steps.len() * states.len(), &mut rng) {
            let (trace, time) = steps[pick / states.len()];
            longer.clone_from(trace);
            longer.push(State { time, ..states[pick % states.len()] });
            if unbroken(&longer) {
                if wanted(&longer) {
                    return Some(longer);
                }
                survivors.push(longer.clone());
            }
        }
        alive = survivors;
    }
    None
}

fn picks(count: usize, rng: &mut Rng) -> Vec<usize> {
    if count <= EXHAUSTIVE {
        (0..count).collect()
    } else {
        (0..SAMPLE).map(|_| rng.usize(..count)).collect()
    }
}

/// The next few seconds, and the edges of open windows, which may be days away.
fn next_times(spec: &Spec, trace: &[State]) -> Vec<i64> {
    let now = trace[trace.len() - 1].time;
    let mut times: Vec<i64> = GAPS.map(|gap| now + gap).collect();
    if spec.has_additions {
        times.extend(edges(spec, trace));
    } else {
        for way in obligations(spec, &spec.all_rules(), trace).into_iter().flatten() {
            match way {
                Way::Do(_, window) => times.extend([window.from, window.to]),
                Way::Avoid(_, window) => times.push(window.to.saturating_add(1)),
                Way::Free => {}
            }
        }
    }
    times.retain(|&time| now < time && time < FOREVER);
    times.sort_unstable();
    times.dedup();
    times
}

/// The instants at which a duty that the trace has started opens or closes, or a look-back loses
/// sight of the last state.
fn edges(spec: &Spec, trace: &[State]) -> Vec<i64> {
    let last = &trace[trace.len() - 1];
    let mut times = Vec::new();
    for duty in started_duties(Reading::so_far(spec, trace), &spec.all_rules()) {
        let window = spec.window(duty.simple, duty.start);
        times.extend([window.from, window.to.saturating_add(duty.simple.forbidden.into())]);
        if let Limit::Every(period) = &duty.simple.limit {
            times.push(last.time + spec.seconds(period, duty.start));
        }
    }
    let look_backs = Parts::of(spec, spec.rule_items().chain(spec.relation_items())).look_backs;
    let lengths = look_backs.iter().filter_map(|it| it.0.length.as_ref());
    times.extend(lengths.map(|length| last.time + spec.seconds(length, last) + 1));
    times
}
