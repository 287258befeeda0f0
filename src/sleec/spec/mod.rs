//! A specification with its names resolved and its types checked.

mod allow;
mod arithmetic;
mod duty_index;
mod environment;
mod expression;
mod fractions;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod lint;
mod literal;
mod load;
mod model;
mod reading;
mod resolve;
mod scope;
mod sides;
#[cfg(test)]
mod tests;
mod ties;
mod undefined;
mod walk;

pub(crate) use crate::base::suggest::nearest;
pub(crate) use allow::{Allow, accept_warnings, allows_at, read as read_allows};
pub(crate) use duty_index::DutyIndex;
pub(crate) use fractions::{ONLY_WHOLE, SMALLER_UNIT};
pub(crate) use literal::{in_largest_unit, seconds, too_large, whole_number};
pub(crate) use load::{Loaded, load, load_as, load_text};
pub(crate) use model::*;
pub use reading::Reading;
pub(crate) use reading::reading_named_in;
pub(crate) use resolve::comment_above;
pub(crate) use sides::Sides;
pub(crate) use ties::Ties;
