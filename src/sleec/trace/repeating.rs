//! Traces in which a round of states comes so often that most rounds are not written down.
//!
//! Two firings that lie one round apart fare alike, unless one of their windows opens or closes near
//! a written state. So a replay needs only a few rounds, if it can look any instant up.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Replayer, State, Time, Trace};
use crate::sleec::obligation::Node;
use crate::sleec::spec::{EventId, Spec};

/// The most states of a round that is looked for.
pub(crate) const LONGEST_ROUND: usize = 12;

/// A replay takes so many rounds on either side of one that matters, and one more for each fallback.
const MARGIN: Time = 3;

/// With more rounds than this to replay, there is little to gain.
const MOST_SAMPLES: usize = 20_000;

/// Rounds that are left out. Each is a copy of the `period` seconds before `from`, which are written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skip {
    pub from: Time,
    pub period: Time,
    pub rounds: Time,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Repeating {
    pub written: Trace,
    /// In order, all with one period, and with no written state in any of them.
    pub skips: Vec<Skip>,
}

impl Skip {
    /// The first instant after it.
    pub fn end(self) -> Time {
        self.from + self.rounds * self.period
    }

    pub(super) fn contains(self, time: i128) -> bool {
        (self.from.into()..self.end().into()).contains(&time)
    }

    fn original(self, trace: &Trace) -> &[State] {
        let place = |time| trace.states.partition_point(|it| it.time < time);
        &trace.states[place(self.from - self.period)..place(self.from)]
    }

    /// The states of one of its rounds, counted from 0.
    fn round(self, round: Time, trace: &Trace) -> impl Iterator<Item = State> {
        let delay = (round + 1) * self.period;
        self.original(trace).iter().map(move |it| State { time: it.time + delay, ..it.clone() })
    }

    pub(super) fn state_at(self, time: i128, trace: &Trace) -> Option<State> {
        let time = self.contains(time).then_some(time as Time)?;
        self.round((time - self.from) / self.period, trace).find(|it| it.time == time)
    }

    /// When the event first comes in it, from an instant on.
    pub(super) fn first_from(self, event: EventId, from: i128, trace: &Trace) -> Option<Time> {
        let from = from.clamp(self.from.into(), self.end().into()) as Time;
        let times = self.original(trace).iter().filter(|it| it.has(event));
        let next = times.map(|it| from + (it.time - from).rem_euclid(self.period));
        next.min().filter(|&it| it < self.end())
    }
}

impl Repeating {
    /// The whole trace, unless more than `most` of its states are not written.
    pub fn unrolled(&self, most: usize) -> Option<Trace> {
        let size = |it: &Skip| it.rounds as u128 * it.original(&self.written).len() as u128;
        let fits = self.skips.iter().map(size).sum::<u128>() <= most as u128;
        fits.then(|| self.with(self.skips.iter().map(|it| 0..it.rounds)))
    }

    /// The written states, and enough rounds to stand for the rest in a replay that knows the skips.
    /// `None` if a rule that fires in the rounds has a measured limit.
    pub fn sample(&self, spec: &Spec, replayer: &Replayer) -> Option<Trace> {
        let bounds = self.skips.iter().flat_map(|it| [it.from, it.end()]);
        let landmarks = self.written.states.iter().map(|it| it.time).chain(bounds).collect_vec();
        let rounds = |skip: &Skip| {
            let events = skip.original(&self.written).iter().flat_map(|it| &it.events).unique();
            let (mut reaches, mut fallbacks) = (BTreeSet::from([0]), 0);
            for &rule in events.flat_map(|&it| replayer.rules_on(it)) {
                let Some(response) = spec[rule].norm.response() else { continue };
                fallbacks = fallbacks.max(add_reaches(response, &[0], &mut reaches)?);
            }
            let (margin, mut rounds) = (MARGIN + fallbacks, BTreeSet::new());
            for (&landmark, reach) in landmarks.iter().cartesian_product(&reaches) {
                let round = (landmark - skip.from).saturating_sub(*reach).div_euclid(skip.period);
                let first = round.saturating_sub(margin).max(0);
                rounds.extend(first..skip.rounds.min(round.saturating_add(margin + 1)));
                (rounds.len() <= MOST_SAMPLES).then_some(())?;
            }
            Some(rounds.into_iter())
        };
        Some(self.with(self.skips.iter().map(rounds).collect::<Option<Vec<_>>>()?))
    }

    /// The written states, with these rounds of each skip.
    fn with(&self, rounds: impl IntoIterator<Item = impl Iterator<Item = Time>>) -> Trace {
        let added = self.skips.iter().zip(rounds).flat_map(|(skip, rounds)| {
            rounds.flat_map(move |round| skip.round(round, &self.written))
        });
        let written = self.written.states.iter().cloned();
        Trace { states: written.merge_by(added, |a, b| a.time < b.time).collect() }
    }
}

/// Adds how long after its firing each window of a response may open or close, if the response starts
/// after one of these delays. Gives the most fallbacks in a row.
fn add_reaches(response: &Node, delays: &[Time], reaches: &mut BTreeSet<Time>) -> Option<Time> {
    let parts: Vec<&Node> = match response {
        Node::AnyOf(ways) => ways.iter().collect(),
        Node::Defeasible { default, defeaters } => {
            defeaters.iter().flat_map(|it| &it.response).chain([&**default]).collect()
        }
        Node::One(duty) => {
            let lengths = duty.limit.durations().map(|it| it.seconds.as_constant());
            let lengths = lengths.chain([Some(0)]).collect::<Option<Vec<_>>>()?;
            let ends = delays.iter().cartesian_product(lengths);
            let ends =
                ends.map(|(delay, it)| delay.saturating_add(it.max(0))).unique().collect_vec();
            (ends.len() <= MOST_SAMPLES).then_some(())?;
            reaches.extend(&ends);
            let Some(fallback) = &duty.fallback else { return Some(0) };
            return Some(1 + add_reaches(fallback, &ends, reaches)?);
        }
    };
    parts.into_iter().try_fold(0, |most, it| Some(most.max(add_reaches(it, delays, reaches)?)))
}
