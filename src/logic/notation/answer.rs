//! What solving gives. These types are public, and their JSON is that of `wfcheck solve`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::base::diagnostic::quote;
use crate::base::escape::visible;
use crate::base::unknown::{Reason, Undecided};

/// Whether FOL* formulas have a finite solution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
#[non_exhaustive]
pub enum FolAnswer {
    /// There is a solution, and this one has been checked against each formula.
    #[non_exhaustive]
    Sat {
        /// The present objects, in the order of their classes and then of their keys.
        objects: Vec<FolObject>,
        /// Absent objects with a field that is not false, 0 or the start of its range.
        absent: Vec<FolObject>,
        /// Set if a limit was reached before every solution with fewer objects was ruled out.
        may_be_smaller: bool,
    },
    /// There is no solution of any size.
    #[non_exhaustive]
    Unsat {
        /// The names of some formulas and goals that have no solution together, in file order.
        core: Vec<String>,
        /// Set if a limit was reached before each of them was shown to be needed.
        may_be_smaller: bool,
    },
    /// The search ended without an answer.
    #[non_exhaustive]
    Unknown {
        /// Why the search ended.
        reason: Reason,
        /// Set if an answer failed its check, which is a fault in wfcheck.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        internal_fault: bool,
        /// There is no solution of up to so many objects.
        none_up_to: Option<usize>,
    },
}

impl FolAnswer {
    pub(crate) fn unknown(why: Undecided, none_up_to: Option<usize>) -> Self {
        FolAnswer::Unknown {
            reason: Reason::of(why),
            internal_fault: why.is_internal(),
            none_up_to,
        }
    }
}

/// An object of a solution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FolObject {
    /// The name of its class.
    pub class: String,
    /// The values of its keys, in the order of their declaration.
    pub keys: Vec<i128>,
    /// The value of each of its fields.
    pub fields: BTreeMap<String, FolValue>,
}

/// The value of a field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FolValue {
    /// The value of a Boolean field.
    Boolean(bool),
    /// The value of an integer or a ranged field.
    Integer(i128),
}

impl fmt::Display for FolValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FolValue::Boolean(truth) => truth.fmt(formatter),
            FolValue::Integer(number) => number.fmt(formatter),
        }
    }
}

/// A goal was asked for that the text does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownGoal {
    /// The name that was asked for.
    pub name: String,
    /// A goal with a name close to it.
    pub suggestion: Option<String>,
}

impl fmt::Display for UnknownGoal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "there is no goal {}", visible(&quote(&self.name)))?;
        (self.suggestion.iter())
            .try_for_each(|it| write!(formatter, "; did you mean {}?", visible(&quote(it))))
    }
}

impl std::error::Error for UnknownGoal {}
