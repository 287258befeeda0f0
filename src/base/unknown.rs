//! Why a verdict is unknown.

use serde::Serialize;

use super::budget::Stop;

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Undecided {
    Bound,
    Timeout,
    /// The whole run reached its time limit. JSON reports it as a time-out.
    MaxTime,
    /// The caller cancelled the run. JSON reports it as a time-out.
    Cancelled,
    Solver,
    /// The problem needs Z3, and this build lacks it. JSON reports it as the solver's.
    NoZ3,
    /// The search's answer failed its independent check: a fault in this program. JSON reports it
    /// as the solver's, and sets `internal_fault`.
    Internal,
}

impl Undecided {
    pub fn is_internal(self) -> bool {
        self == Undecided::Internal
    }

    /// Whether the run ended, so that this says nothing about the question itself.
    pub fn is_end_of_run(self) -> bool {
        matches!(self, Undecided::MaxTime | Undecided::Cancelled)
    }
}

impl From<Stop> for Undecided {
    fn from(stop: Stop) -> Undecided {
        match stop {
            Stop::Bound => Undecided::Bound,
            Stop::Timeout => Undecided::Timeout,
            Stop::MaxTime => Undecided::MaxTime,
            Stop::Cancelled => Undecided::Cancelled,
            Stop::Solver | Stop::HandOver => Undecided::Solver,
            Stop::NoZ3 => Undecided::NoZ3,
        }
    }
}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reason {
    /// Only a trace larger than the bound could settle it.
    Bound,
    /// The time limit struck, or the run was cancelled.
    Timeout,
    /// The solver gave up, or its answer could not be confirmed.
    Solver,
}

impl Reason {
    pub(crate) fn of(why: Undecided) -> Self {
        match why {
            Undecided::Bound => Reason::Bound,
            Undecided::Timeout | Undecided::MaxTime | Undecided::Cancelled => Reason::Timeout,
            Undecided::Solver | Undecided::NoZ3 | Undecided::Internal => Reason::Solver,
        }
    }
}
