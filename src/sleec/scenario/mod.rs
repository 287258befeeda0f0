//! Scenarios: what happened, what is expected next, and which traces have them.

mod coverage;
mod entry;
mod inquiry;
mod outlook;
mod read;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use coverage::exercised;
pub(crate) use entry::{Entry, Interval, Proviso, Reason, Stage};
pub(crate) use inquiry::{Inquiry, Probe};
pub(crate) use outlook::Outlook;
pub(crate) use read::{LARGEST_FILE, Needs, Script, read};

use crate::base::source::Span;
use crate::sleec::spec::{CalendarUnits, Duty, EventId, MeasureId};
use crate::sleec::trace::Time;

#[derive(Debug, Default)]
pub(crate) struct Scenario {
    pub name: Option<String>,
    /// Its first line.
    pub span: Span,
    /// What happens at each listed time. There is at least one step.
    pub steps: BTreeMap<Time, Step>,
    pub expectations: Vec<Expectation>,
    /// Those in the times of its steps.
    pub calendar_units: CalendarUnits,
}

/// What a scenario says of one instant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub events: BTreeSet<EventId>,
    pub measures: BTreeMap<MeasureId, i64>,
}

#[derive(Debug)]
pub(crate) struct Expectation {
    /// True for `must`, which is about every trace, and false for `may`.
    pub is_must: bool,
    /// It starts at the scenario's last time. Its spans are places in the scenario's file.
    pub duty: Duty,
    pub calendar_units: CalendarUnits,
    pub span: Span,
}

impl Scenario {
    pub fn end(&self) -> Time {
        self.steps.keys().next_back().copied().unwrap_or(0)
    }

    /// The times at which an event is listed.
    pub fn times_of(&self, event: EventId) -> impl Iterator<Item = Time> {
        self.steps.iter().filter(move |(_, it)| it.events.contains(&event)).map(|(&time, _)| time)
    }
}
