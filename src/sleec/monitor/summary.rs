//! What a replay found: counts, and the first few of each kind.

use super::agenda::OpenFiring;
use super::log::Outline;
use crate::sleec::obligation::Failure;
use crate::sleec::trace::Time;

pub(super) const MOST_KEPT: usize = 5;

pub(crate) struct Summary<'s> {
    pub outline: Outline,
    pub rules: Vec<Record<'s>>,
    /// For each concern, one for each of its facts.
    pub concerns: Vec<Vec<Record<'s>>>,
    pub relations: Vec<Contradictions>,
}

/// What became of the firings of a rule or a fact.
#[derive(Default)]
pub(crate) struct Record<'s> {
    pub fired: u64,
    /// How many broke the rule, or showed the fact.
    pub decided: u64,
    pub first_decided: Vec<Decision<'s>>,
    /// How many were pending, or undecided, when the log ended.
    pub open: u64,
    pub first_open: Vec<OpenFiring<'s>>,
    /// Whether `decided` and `open` may miss firings that were merged with others.
    pub is_lower_bound: bool,
}

/// The moment at which some firings broke their rule, or showed their fact.
pub(crate) struct Decision<'s> {
    /// The time and line of the first of the firings that it is about.
    pub fired: (Time, u64),
    pub firings: u64,
    pub time: Time,
    /// `None` if the log has no state at that time.
    pub line: Option<u64>,
    /// `None` for a fact.
    pub failure: Option<Failure<'s>>,
}

/// The states that contradict a relation.
#[derive(Clone, Default)]
pub(crate) struct Contradictions {
    pub count: u64,
    /// Times and lines.
    pub first: Vec<(Time, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Occurred,
    /// Whether it occurs depends on a window that is still open.
    Undecided,
    Absent,
}

impl Standing {
    pub fn of(facts: &[Record]) -> Self {
        if facts.iter().all(|fact| fact.decided > 0) {
            Standing::Occurred
        } else if facts.iter().all(|fact| fact.decided + fact.open > 0) {
            Standing::Undecided
        } else {
            Standing::Absent
        }
    }
}

impl<'s> Record<'s> {
    pub(super) fn add(&mut self, decision: Decision<'s>) {
        self.decided += decision.firings;
        if self.first_decided.len() < MOST_KEPT {
            self.first_decided.push(decision);
        }
    }

    pub(super) fn add_open(&mut self, obligation: OpenFiring<'s>, end: Time) {
        self.open += obligation.firings + obligation.queue.len();
        if i128::from(end) <= obligation.alike_until {
            self.open += obligation.covered;
        } else {
            self.is_lower_bound = true;
        }
        if self.first_open.len() < MOST_KEPT {
            self.first_open.push(obligation);
        }
    }
}
