//! One thing that the rules ask after a scenario.

use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{Condition, EventId, MeasureId, RelationId, RuleId};

/// An instant that is known to lie between two others, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub earliest: i128,
    pub latest: i128,
}

impl Interval {
    pub(super) fn at(time: impl Into<i128>) -> Self {
        let time = time.into();
        Interval { earliest: time, latest: time }
    }

    pub(super) fn later(self, by: i128) -> Self {
        Interval {
            earliest: self.earliest.saturating_add(by),
            latest: self.latest.saturating_add(by),
        }
    }

    /// The later of two instants.
    pub(super) fn max(self, other: Self) -> Self {
        Interval {
            earliest: self.earliest.max(other.earliest),
            latest: self.latest.max(other.latest),
        }
    }

    pub fn exact(self) -> Option<i128> {
        (self.earliest == self.latest).then_some(self.earliest)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Proviso<'s> {
    /// A condition that the scenario leaves open has this truth at that time.
    Holds(&'s Condition, bool, Interval),
    /// Of several ways to obey a rule, the one with this event is taken.
    Chosen(EventId),
    /// An event that the scenario leaves out has not happened since then.
    NotYet(EventId, Interval),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Required,
    Forbidden,
    /// Left out of the scenario, and due or needed before its end.
    TakenAsDone,
    /// Not met, and excused by a higher rule.
    GaveWay,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// A rule, and the time at which it fired.
    Firing(RuleId, Interval),
    Guard(RuleId),
    Relation(RelationId),
}

#[derive(Clone)]
pub(crate) struct Entry<'s> {
    pub stage: Stage,
    pub event: EventId,
    pub reason: Reason,
    /// `None` for a guard or a relation.
    pub duty: Option<&'s Obligation>,
    pub start: Interval,
    /// When its window opens and closes. `None` for no end, or for a limit that is not known.
    pub opens: Interval,
    pub closes: Option<Interval>,
    pub provisos: Vec<Proviso<'s>>,
    /// The other ways of an `else`.
    pub alternatives: Vec<&'s Node>,
    /// The measures that are not given, and that its provisos or its limit read.
    pub unknowns: Vec<MeasureId>,
    pub has_unknown_limit: bool,
    /// Whether it is taken as done although it is not due yet, as it can no longer be done.
    pub is_out_of_time: bool,
    /// The higher rules that stand or stood in its way. Unless that is sure, any of them may.
    pub in_the_way: Vec<RuleId>,
    pub is_surely_blocked: bool,
    /// When its firing gave way: for an entry of that stage, and for what follows `if overridden`.
    pub gave_way: Option<Interval>,
}

impl Entry<'_> {
    /// Whether a measured limit makes its window end before it starts.
    pub fn is_empty(&self) -> bool {
        self.closes.is_some_and(|closes| closes.latest < self.opens.latest) && !self.is_out_of_time
    }
}
