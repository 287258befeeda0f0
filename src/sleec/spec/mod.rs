//! A specification with its names resolved and its types checked.

mod absolute;
mod allow;
mod arithmetic;
mod attribution;
mod calendar;
mod duty_index;
mod environment;
mod expression;
mod fixed_point;
mod fractions;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod lint;
mod literal;
mod load;
mod model;
mod numbers;
mod past;
mod priority;
mod reading;
mod resolve;
mod resolve_past;
mod resolve_priorities;
mod scope;
mod sides;
#[cfg(test)]
mod tests;
mod ties;
mod undefined;
mod walk;

pub(crate) use crate::base::suggest::nearest;
#[cfg(feature = "workbench")]
pub(crate) use allow::can_be_allowed;
pub(crate) use allow::{Allow, accept_warnings, allows_at, read as read_allows};
pub(crate) use attribution::{Attribution, read as read_attributions};
pub(crate) use calendar::CalendarUnits;
pub(crate) use duty_index::DutyIndex;
pub(crate) use fixed_point::{DECIMAL_PLACES, FixedPoint};
pub(crate) use fractions::{DECLARE_DECIMAL, ONLY_WHOLE};
pub(crate) use literal::{in_largest_unit, millionths, seconds, too_large, whole_number};
pub(crate) use load::{Loaded, load, load_as, load_text};
pub(crate) use model::*;
pub(crate) use past::{Fluent, LookBack, MOST_COUNTED, Past};
pub(crate) use priority::{Group, Obstacle, Priority, Ranked, Ranking};
pub use reading::Reading;
pub(crate) use reading::reading_named_in;
pub(crate) use resolve::comment_above;
pub(crate) use sides::Sides;
pub(crate) use ties::Ties;
