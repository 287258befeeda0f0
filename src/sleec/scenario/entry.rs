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
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// A rule, and the time of the event that fired it.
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
}

impl Entry<'_> {
    /// Whether a measured limit makes its window end before it starts.
    pub fn is_empty(&self) -> bool {
        self.closes.is_some_and(|closes| closes.latest < self.opens.latest) && !self.is_out_of_time
    }
}
