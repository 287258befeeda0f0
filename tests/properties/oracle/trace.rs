//! States and traces. A state is `Copy`, because the enumeration makes millions of them.

use super::ast::Event;

pub const MAX_MEASURES: usize = 3;

/// A value for each measure: 0 or 1 for a boolean, the position for a level.
pub type Valuation = [i64; MAX_MEASURES];

pub type Trace = Vec<State>;

#[derive(Clone, Copy, Debug)]
pub struct State {
    pub time: i64,
    pub events: Events,
    pub measures: Valuation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(u32);

impl Events {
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

    pub fn includes(self, other: Events) -> bool {
        self.0 & other.0 == other.0
    }
}

impl FromIterator<Event> for Events {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Events {
        events.into_iter().fold(Events::default(), Events::with)
    }
}
