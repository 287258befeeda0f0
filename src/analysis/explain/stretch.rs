//! A play as a few stretches of time, however many seconds it has.
//!
//! Each event and each value of a measure is followed on its own, so that one that comes every 11
//! seconds is one stretch, whatever happens in between.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::analysis::checks::{Loss, Play};
use crate::sleec::spec::{EventId, MeasureId};
use crate::sleec::trace::{State, Time};

/// Something has to come so many times before it is told as a pattern.
const FEWEST_REPEATS: usize = 3;

/// The seconds `t` from `first` to `last` for which `(t - first) % every < seconds`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Rhythm {
    pub first: Time,
    /// `None` if it goes on for ever.
    pub last: Option<Time>,
    pub every: Time,
    pub seconds: Time,
}

/// Events and values that come in the same seconds.
pub(crate) struct Stretch {
    pub rhythm: Rhythm,
    pub events: Vec<EventId>,
    pub values: Vec<Setting>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setting {
    pub measure: MeasureId,
    pub value: i64,
    /// Whether the loss can depend on it.
    pub is_relevant: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Event(EventId),
    Value(Setting),
}

/// Some seconds in a row.
#[derive(Clone, Copy, PartialEq)]
struct Burst {
    first: Time,
    seconds: Time,
}

impl Rhythm {
    fn steady(first: Time, last: Option<Time>) -> Self {
        Rhythm { first, last, every: 1, seconds: 1 }
    }

    pub fn is_once(self) -> bool {
        self.last == Some(self.first)
    }
}

/// The last second of a play, or of the first round of one that repeats.
pub(crate) fn last_second(play: &Play) -> Time {
    play.phases.last().map_or(0, |phase| phase.state.time + phase.seconds - 1)
}

/// The stretches in the order in which they start. They have each measure where it `matters`, and
/// wherever it is not at its default.
pub(super) fn stretches(play: &Play, matters: impl Fn(&State) -> Vec<MeasureId>) -> Vec<Stretch> {
    let mut bursts: BTreeMap<Fact, Vec<Burst>> = BTreeMap::new();
    for phase in &play.phases {
        let (state, mut relevant) = (&phase.state, matters(&phase.state));
        relevant.retain(|it| play.measures.contains(it));
        let measures = relevant.iter().copied().chain(state.measures.iter().map(|it| it.0));
        let values = measures.unique().map(|measure| {
            let is_relevant = relevant.contains(&measure);
            Fact::Value(Setting { measure, value: state.value(measure), is_relevant })
        });
        for fact in state.events.iter().copied().map(Fact::Event).chain(values) {
            let own = bursts.entry(fact).or_default();
            match own.last_mut() {
                Some(last) if last.first + last.seconds == state.time => {
                    last.seconds += phase.seconds;
                }
                _ => own.push(Burst { first: state.time, seconds: phase.seconds }),
            }
        }
    }
    let mut stretches = BTreeMap::new();
    for (fact, bursts) in bursts {
        let rhythms = match play.loss {
            Loss::Broken(_) => finite(&bursts),
            Loss::Endless { from, .. } => endless(bursts, from, last_second(play) + 1 - from),
        };
        for rhythm in rhythms {
            let Rhythm { first, last, every, seconds } = rhythm;
            let stretch = stretches
                .entry((first, last.unwrap_or(Time::MAX), every, seconds))
                .or_insert(Stretch { rhythm, events: Vec::new(), values: Vec::new() });
            match fact {
                Fact::Event(event) => stretch.events.push(event),
                Fact::Value(setting) => stretch.values.push(setting),
            }
        }
    }
    stretches.into_values().collect()
}

/// How many of the bursts, from the first on, have one length and come at equal intervals.
fn regular(bursts: &[Burst]) -> (usize, Time) {
    let [first, second, ..] = bursts else { return (bursts.len(), 0) };
    let every = second.first - first.first;
    let follows = |(a, b): &(&Burst, &Burst)| a.seconds == b.seconds && b.first - a.first == every;
    (1 + bursts.iter().tuple_windows().take_while(follows).count(), every)
}

fn finite(mut bursts: &[Burst]) -> Vec<Rhythm> {
    let mut rhythms = Vec::new();
    while let Some(&Burst { first, seconds }) = bursts.first() {
        let (mut count, every) = regular(bursts);
        let end = |burst: Burst| Some(burst.first + burst.seconds - 1);
        if count >= FEWEST_REPEATS {
            rhythms.push(Rhythm { first, last: end(bursts[count - 1]), every, seconds });
        } else if seconds >= FEWEST_REPEATS as Time {
            count = 1;
            rhythms.push(Rhythm::steady(first, end(bursts[0])));
        } else {
            count = 1;
            rhythms.extend((first..first + seconds).map(|it| Rhythm::steady(it, Some(it))));
        }
        bursts = &bursts[count..];
    }
    rhythms
}

/// For a play whose last `period` seconds, which start at `from`, repeat for ever.
fn endless(mut before: Vec<Burst>, from: Time, period: Time) -> Vec<Rhythm> {
    let mut round = before.split_off(before.partition_point(|it| it.first + it.seconds <= from));
    match round[..] {
        [Burst { first, seconds }] if first <= from && first + seconds == from + period => {
            return [finite(&before), vec![Rhythm::steady(first, None)]].concat();
        }
        [Burst { first, seconds }, ..] if first < from => {
            before.push(Burst { first, seconds: from - first });
            round[0] = Burst { first: from, seconds: first + seconds - from };
        }
        _ => {}
    }
    let every = match regular(&round) {
        (count, every) if count == round.len() && every * count as Time == period => {
            round.truncate(1);
            every
        }
        _ => period,
    };
    let mut rhythms = Vec::new();
    for Burst { mut first, seconds } in round.into_iter().rev() {
        while before.pop_if(|it| *it == Burst { first: first - every, seconds }).is_some() {
            first -= every;
        }
        rhythms.push(Rhythm { first, last: None, every, seconds });
    }
    [finite(&before), rhythms].concat()
}
