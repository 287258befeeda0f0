//! States and traces. A state is `Copy`, because the enumeration makes millions of them.

use std::ops::{BitAnd, BitOr, RangeInclusive, Sub};

use itertools::Itertools;

use super::ast::{Event, Sort, Spec};

pub const MAX_MEASURES: usize = 3;

/// The millionths in a whole.
pub const MILLION: i64 = 1_000_000;

/// A value for each measure: 0 or 1 for a boolean, the position for a level, and millionths for a
/// decimal.
pub type Valuation = [i64; MAX_MEASURES];

pub type Trace = Vec<State>;

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub time: i64,
    pub events: Events,
    pub measures: Valuation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Events(u32);

impl Events {
    pub const NONE: Events = Events(0);

    /// Every set of the first `count` events.
    pub fn subsets(count: usize) -> impl Iterator<Item = Events> {
        (0..1 << count).map(Events)
    }

    pub fn has(self, event: Event) -> bool {
        self.0 & (1 << event) != 0
    }

    pub fn with(self, event: Event) -> Events {
        Events(self.0 | (1 << event))
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn overlaps(self, other: Events) -> bool {
        self.0 & other.0 != 0
    }

    pub fn includes(self, other: Events) -> bool {
        self.0 & other.0 == other.0
    }
}

impl FromIterator<Event> for Events {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Events {
        events.into_iter().fold(Events::default(), Events::with)
    }
}

impl BitAnd for Events {
    type Output = Events;

    fn bitand(self, other: Events) -> Events {
        Events(self.0 & other.0)
    }
}

impl BitOr for Events {
    type Output = Events;

    fn bitor(self, other: Events) -> Events {
        Events(self.0 | other.0)
    }
}

impl Sub for Events {
    type Output = Events;

    fn sub(self, other: Events) -> Events {
        Events(self.0 & !other.0)
    }
}

impl Sort {
    /// The values of the sort. Numbers lie in `numbers`, and decimals go up by a quarter.
    pub fn values(self, numbers: RangeInclusive<i64>) -> Vec<i64> {
        match self {
            Sort::Boolean => vec![0, 1],
            Sort::Numeric => numbers.collect(),
            Sort::Decimal => {
                (4 * numbers.start()..=4 * numbers.end()).map(|it| it * MILLION / 4).collect()
            }
            Sort::Scale { levels } => (0..levels).collect(),
        }
    }
}

impl Spec {
    /// Every valuation whose numeric measures lie in `numbers`.
    pub fn valuations(&self, numbers: RangeInclusive<i64>) -> Vec<Valuation> {
        let mut valuations = vec![Valuation::default()];
        for (measure, sort) in self.measures.iter().enumerate() {
            let set = |(mut valuation, value): (Valuation, i64)| {
                valuation[measure] = value;
                valuation
            };
            let values = sort.values(numbers.clone());
            valuations = valuations.into_iter().cartesian_product(values).map(set).collect();
        }
        valuations
    }

    /// Every state at time 0 that has one of `valuations`.
    pub fn states(&self, valuations: Vec<Valuation>) -> Vec<State> {
        Events::subsets(self.events)
            .cartesian_product(valuations)
            .map(|(events, measures)| State { time: 0, events, measures })
            .collect()
    }
}
