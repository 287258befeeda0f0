//! States, counts and `becomes true` in plain English.

use itertools::Itertools;

use super::English;
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, EventId, EventRef, Fluent, LookBack, Past,
};

impl English<'_> {
    /// "The state consented is true from Give until Withdraw or Expire. It is false at the start."
    pub fn fluent(&self, fluent: &Fluent) -> String {
        let any = |events: &[EventRef]| events.iter().map(|it| self.event(it.id)).join(" or ");
        let (name, from) = (&fluent.item.name, any(&fluent.from));
        let end = match fluent.until.is_empty() {
            true => "on".to_owned(),
            false => format!("until {}", any(&fluent.until)),
        };
        let start = fluent.is_initially_true;
        format!("The state {name} is true from {from} {end}. It is {start} at the start.")
    }

    /// Says that a condition on the past has this truth.
    pub(super) fn past(&self, past: &Past, truth: bool) -> String {
        match past {
            Past::Fluent(fluent) => format!("{} is {truth}", fluent.item.name),
            Past::Happened(counted) => {
                let not = if truth { "" } else { "not " };
                format!("{} has {not}happened {}", self.event(counted.event.id), self.when(counted))
            }
            Past::Count(counted, comparison, constant) => {
                let bound = match (comparison, truth) {
                    (Comparison::Less, true) | (Comparison::AtLeast, false) => "less than",
                    (Comparison::AtMost, true) | (Comparison::Greater, false) => "at most",
                    (Comparison::Equal, true) | (Comparison::Unequal, false) => "exactly",
                    (Comparison::Unequal, true) | (Comparison::Equal, false) => "other than",
                    (Comparison::AtLeast, true) | (Comparison::Less, false) => "at least",
                    (Comparison::Greater, true) | (Comparison::AtMost, false) => "more than",
                };
                let (event, when) = (self.event(counted.event.id), self.when(counted));
                format!("{event} has happened {bound} {} {when}", times(*constant))
            }
            Past::Rises(inner) if truth => self.rise(inner, true),
            Past::Rises(inner) => {
                format!("it is not the moment at which {}", self.rise(inner, true))
            }
        }
    }

    fn when(&self, counted: &LookBack) -> String {
        match &counted.within {
            Some(length) => format!("in the last {}", self.period(length)),
            None => "before".to_owned(),
        }
    }

    /// Says that a condition takes on this truth.
    fn rise(&self, condition: &Condition, truth: bool) -> String {
        match &condition.kind {
            ConditionKind::Not(inner) => self.rise(inner, !truth),
            ConditionKind::Constant(value) if *value == truth => "the run starts".to_owned(),
            ConditionKind::Measure(id) => format!("{} becomes {truth}", self.spec[*id].item.name),
            ConditionKind::Past(Past::Fluent(it)) => format!("{} becomes {truth}", it.item.name),
            _ => format!("it becomes true that {}", self.signed(condition, truth, false)),
        }
    }

    /// "allows at most 3 Remind in any hour", if that is what a guard's condition comes to.
    pub fn cap(&self, event: EventId, condition: &Condition) -> Option<String> {
        let ConditionKind::Past(Past::Count(counted, Comparison::AtLeast, most @ 0..)) =
            &condition.kind
        else {
            return None;
        };
        let when = match &counted.within {
            Some(length) => format!("in any {}", self.period(length)),
            None => "in all".to_owned(),
        };
        (counted.event.id == event)
            .then(|| format!("allows at most {most} {} {when}", self.event(event)))
    }
}

pub(crate) fn happened_so_often(count: i64) -> String {
    match count {
        0 => "has not happened".to_owned(),
        _ => format!("has happened {}", times(count)),
    }
}

fn times(count: i64) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}
