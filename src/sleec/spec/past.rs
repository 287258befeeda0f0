//! The conditions that read more of a trace than the measures of one state.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Comparison, Condition, Duration, EventRef, Item};

/// The largest constant with which a count is compared.
pub(crate) const MOST_COUNTED: i64 = 100;

#[derive(Clone, Debug)]
pub(crate) enum Past {
    Fluent(Arc<Fluent>),
    /// `E happened …`.
    Happened(Box<LookBack>),
    /// `count of E …` on the left of a comparison with a constant.
    Count(Box<LookBack>, Comparison, i64),
    /// `c becomes true`: it holds here, and there is no state before or it did not hold in that one.
    Rises(Box<Condition>),
}

/// `state name: from … until …`. The code says *fluent*, because a trace has states too.
#[derive(Clone, Debug)]
pub(crate) struct Fluent {
    pub item: Item,
    pub from: Vec<EventRef>,
    pub until: Vec<EventRef>,
    pub is_initially_true: bool,
}

/// The occurrences of an event strictly before a state.
#[derive(Clone, Debug)]
pub(crate) struct LookBack {
    pub event: EventRef,
    /// `in the last …`, read in that state. With `None`, all the past counts.
    pub within: Option<Duration>,
}

impl Past {
    /// For `happened` and `count of`, what is counted and how it is compared.
    pub fn as_count(&self) -> Option<(&LookBack, Comparison, i64)> {
        match self {
            Past::Happened(counted) => Some((counted, Comparison::AtLeast, 1)),
            Past::Count(counted, comparison, constant) => Some((counted, *comparison, *constant)),
            Past::Fluent(_) | Past::Rises(_) => None,
        }
    }
}

impl Comparison {
    /// Says `count ⋈ constant` as: the count lies in this range, or with `false`, outside it.
    pub fn counts(self, constant: i64) -> (RangeInclusive<i64>, bool) {
        match self {
            Comparison::AtLeast => (constant..=i64::MAX, true),
            Comparison::Less => (constant..=i64::MAX, false),
            Comparison::Greater => (constant + 1..=i64::MAX, true),
            Comparison::AtMost => (constant + 1..=i64::MAX, false),
            Comparison::Equal => (constant..=constant, true),
            Comparison::Unequal => (constant..=constant, false),
        }
    }
}
