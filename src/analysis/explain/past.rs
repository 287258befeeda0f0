//! The value of a state or a count at one instant of a trace, in words.

use super::Explainer;
use super::clock::spoken;
use super::english::{happened_so_often, without_one};
use crate::sleec::spec::{Condition, ConditionKind, Past};
use crate::sleec::trace::{Reader, State};

/// What a condition read of the past.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PastValue {
    /// For a timeline: "consented = true", "3 Remind in the last hour".
    pub entry: String,
    /// For a sentence: "consented is true", "Remind has happened 3 times in the last hour".
    pub clause: String,
}

impl Explainer<'_> {
    /// `None` unless the condition is a state, `happened` or a count.
    pub(super) fn past_value(
        &self,
        atom: &Condition,
        state: &State,
        reader: &Reader,
    ) -> Option<PastValue> {
        let ConditionKind::Past(past) = &atom.kind else { return None };
        if let Past::Fluent(fluent) = past {
            let (name, value) = (&fluent.item.name, reader.holds(atom, state));
            let (entry, clause) = (format!("{name} = {value}"), format!("{name} is {value}"));
            return Some(PastValue { entry, clause });
        }
        let (counted, ..) = past.as_count()?;
        let (event, count) = (self.english.event(counted.event.id), reader.count(counted, state));
        let when = match counted.within.as_ref().map(|it| reader.number(&it.seconds, state)) {
            Some(seconds) => format!("in the last {}", without_one(spoken(seconds.max(0)))),
            None => "before".to_owned(),
        };
        let number = if count == 0 { "no".to_owned() } else { count.to_string() };
        Some(PastValue {
            entry: format!("{number} {event} {when}"),
            clause: format!("{event} {} {when}", happened_so_often(count)),
        })
    }
}
