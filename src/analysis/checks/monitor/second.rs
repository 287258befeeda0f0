//! The present second, and what the system can add to it.

use crate::sleec::monitor::live::{Follower, Manner, Outcome, Run};
use crate::sleec::monitor::{Decimal, Values};
use crate::sleec::spec::{EventId, MeasureId};
use crate::sleec::trace::State;

/// A second as far as it has been told.
pub(super) struct Second<'a> {
    /// All that came before it.
    pub past: Run<'a>,
    /// Its time and its events.
    pub state: State,
    pub values: Values,
    /// The environment's measures whose value is only a stand-in.
    pub unset: Vec<MeasureId>,
}

/// One thing that the system can do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Act {
    Do(EventId),
    /// With the value as a state of a trace holds it.
    Set(MeasureId, i64),
}

/// A second with some acts added, and read to its end.
pub(super) struct Trial<'a> {
    pub state: State,
    pub values: Values,
    /// The run with this second in it.
    pub run: Run<'a>,
    pub outcome: Outcome,
}

impl<'a> Second<'a> {
    pub fn with(&self, acts: &[Act], follower: &Follower<'a>) -> Trial<'a> {
        let (mut state, mut values) = (self.state.clone(), self.values.clone());
        for &act in acts {
            match act {
                Act::Do(event) => state.add(event),
                Act::Set(measure, value) => {
                    values[measure.index()] =
                        Some(Decimal::of(&follower.spec[measure].kind, value));
                }
            }
        }
        let mut run = self.past.clone();
        let outcome = follower.read(&mut run, &state, &values, Manner::Closed);
        Trial { state, values, run, outcome }
    }
}
