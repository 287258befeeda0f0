//! Conditions as they would read if numeric measures could hold fractions.
//!
//! Each numeric measure is counted in small parts of its unit, which are whole numbers again. With
//! ten parts, `celsius > 37` would become `celsius > 370`.

use super::arithmetic::Bounded;
use super::{Condition, ConditionKind, MeasureId, MeasureKind, Number, Spec};

/// The parts in one unit. Every number up to 16 divides it, so that `3 * x = 1` has a solution too.
const PARTS: i64 = 720_720;

/// What to say of something that fractions would allow.
pub(crate) const ONLY_WHOLE: &str = "only because `numeric` means whole numbers";
pub(crate) const SMALLER_UNIT: &str = "if the measure can have fractions, count it in a smaller \
                                       unit, such as tenths: `> 375` for more than 37.5";

impl Spec {
    pub fn has_numeric(&self, measures: &[MeasureId]) -> bool {
        measures.iter().any(|&measure| self[measure].kind == MeasureKind::Numeric)
    }

    /// The condition on measures that are counted in parts. `None` if its numbers grow too large.
    pub fn in_parts(&self, condition: &Condition) -> Option<Condition> {
        let each =
            |all: &[Condition]| all.iter().map(|it| self.in_parts(it)).collect::<Option<_>>();
        let boxed = |inner: &Condition| self.in_parts(inner).map(Box::new);
        let kind = match &condition.kind {
            ConditionKind::Not(inner) => ConditionKind::Not(boxed(inner)?),
            ConditionKind::All(all) => ConditionKind::All(each(all)?),
            ConditionKind::Any(all) => ConditionKind::Any(each(all)?),
            ConditionKind::Same(left, right) => ConditionKind::Same(boxed(left)?, boxed(right)?),
            ConditionKind::Compare(left, comparison, right)
                if self.has_numeric(&condition.measures()) =>
            {
                let power = degree(left).max(degree(right));
                let (left, right) = (scaled(left, power)?, scaled(right, power)?);
                ConditionKind::Compare(left.number, *comparison, right.number)
            }
            other => other.clone(),
        };
        Some(Condition { kind, span: condition.span })
    }
}

/// The most measures that are multiplied together.
fn degree(number: &Number) -> u32 {
    match number {
        Number::Constant(_) => 0,
        Number::Measure(_) => 1,
        Number::Sum(terms) => terms.iter().map(degree).max().unwrap_or(0),
        Number::Product(factors) => factors.iter().map(degree).sum(),
    }
}

/// The number times `PARTS` to a power that is at least its degree. Each measure takes up one.
fn scaled(number: &Number, power: u32) -> Option<Bounded> {
    let own = degree(number);
    let inner = match number {
        Number::Constant(value) => Bounded::constant(*value),
        Number::Measure(measure) => Bounded::measure(*measure),
        Number::Sum(terms) => {
            Bounded::sum(terms.iter().map(|it| scaled(it, own)).collect::<Option<_>>()?)?
        }
        Number::Product(factors) => Bounded::product(
            factors.iter().map(|it| scaled(it, degree(it))).collect::<Option<_>>()?,
        )?,
    };
    inner.times(PARTS.checked_pow(power - own)?)
}
