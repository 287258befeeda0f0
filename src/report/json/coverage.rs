//! The points of the rules, whether they are covered, and the tests that `cover` wrote for them.

use std::ops::Not;

use serde::Serialize;

use super::{CausePart, ItemRef, Reason};

/// Something in a rule that a run can exercise. `docs/coverage.md` says what that takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// The rule that it belongs to.
    pub rule: ItemRef,
    /// Its kind and its number among those of that kind, such as `part-2`. No other point of the
    /// rule has the same.
    pub id: String,
    /// What it is.
    pub kind: PointKind,
    /// The line of its clause, counted from 1.
    pub line: usize,
    /// What a run has to do, in words that may change.
    pub description: String,
    /// Whether the log or the scenarios exercised it. In a suite, whether it has a scenario and a log
    /// that obeys the rules.
    pub covered: bool,
}

/// The kinds of [`Point`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PointKind {
    /// The rule fires, or the condition of a guard holds.
    Fires,
    /// One part of a condition decides it, by being true or by being false.
    Part,
    /// A defeater decides.
    Defeater,
    /// The event of a duty comes in the first second of a late window, or in the one before.
    Opens,
    /// The event of a duty comes in the last second of its window, or in the one after.
    Closes,
    /// An `until` event ends a duty.
    Until,
    /// One way of an `else` is met.
    Way,
    /// An `otherwise` takes over.
    Fallback,
    /// The rule gives way to a higher one.
    Priority,
}

impl PointKind {
    /// Its name in JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            PointKind::Fires => "fires",
            PointKind::Part => "part",
            PointKind::Defeater => "defeater",
            PointKind::Opens => "opens",
            PointKind::Closes => "closes",
            PointKind::Until => "until",
            PointKind::Way => "way",
            PointKind::Fallback => "fallback",
            PointKind::Priority => "priority",
        }
    }
}

/// A point with its three tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PointTests {
    /// What they exercise.
    #[serde(flatten)]
    pub point: Point,
    /// A scenario that passes.
    pub scenario: TestCase,
    /// A log that obeys all rules.
    pub obeys: TestCase,
    /// A log that breaks the point's rule and no other.
    pub breaks: TestCase,
}

/// One test of a point, or why there is none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
#[non_exhaustive]
pub enum TestCase {
    /// It is in the suite.
    #[non_exhaustive]
    Written {
        /// The name of its file.
        file: String,
    },
    /// It was proved that there is none.
    #[non_exhaustive]
    Impossible {
        /// A minimal cause. It is empty if the text of the point's rule is cause enough.
        because: Vec<CausePart>,
        /// Whether a limit struck before the cause was shown to be minimal.
        #[serde(skip_serializing_if = "Not::not")]
        may_be_smaller: bool,
        /// The same in words.
        message: String,
    },
    /// None was found, but there may be one.
    #[non_exhaustive]
    Unknown {
        /// Why the search ended.
        reason: Reason,
        /// Whether an answer failed its own check, which is a fault in wfcheck.
        #[serde(skip_serializing_if = "Not::not")]
        internal_fault: bool,
        /// The same in words.
        message: String,
    },
}

/// The field `coverage` of a document.
#[derive(Serialize)]
pub(crate) struct Coverage<'c, P> {
    pub total: usize,
    pub covered: usize,
    pub points: &'c [P],
}

impl<'c> From<&'c [Point]> for Coverage<'c, Point> {
    fn from(points: &'c [Point]) -> Self {
        Coverage {
            total: points.len(),
            covered: points.iter().filter(|it| it.covered).count(),
            points,
        }
    }
}
