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
pub(crate) const DECLARE_DECIMAL: &str = "if the measure can have fractions, declare it `decimal`";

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
                let power = self.degree(left).max(self.degree(right));
                let (left, right) = (self.scaled(left, power)?, self.scaled(right, power)?);
                ConditionKind::Compare(left.number, *comparison, right.number)
            }
            other => other.clone(),
        };
        Some(Condition { kind, span: condition.span })
    }

    /// The most numeric measures that are multiplied together.
    fn degree(&self, number: &Number) -> u32 {
        match number {
            Number::Constant(_) | Number::Decimal(_) => 0,
            Number::Measure(measure) => self.has_numeric(&[*measure]).into(),
            Number::Sum(terms) => terms.iter().map(|it| self.degree(it)).max().unwrap_or(0),
            Number::Product(factors) => factors.iter().map(|it| self.degree(it)).sum(),
            Number::Abs(inner) => self.degree(inner),
        }
    }

    /// The number times `PARTS` to a power that is at least its degree. Each numeric measure takes
    /// up one.
    fn scaled(&self, number: &Number, power: u32) -> Option<Bounded> {
        let own = self.degree(number);
        let inner = match number {
            Number::Constant(value) => Bounded::constant(*value),
            Number::Decimal(value) => Bounded::constant(value.units),
            Number::Measure(measure) => Bounded::measure(*measure),
            Number::Sum(terms) => {
                Bounded::sum(terms.iter().map(|it| self.scaled(it, own)).collect::<Option<_>>()?)?
            }
            Number::Product(factors) => Bounded::product(
                factors.iter().map(|it| self.scaled(it, self.degree(it))).collect::<Option<_>>()?,
            )?,
            Number::Abs(inner) => self.scaled(inner, own)?.abs(),
        };
        inner.times(PARTS.checked_pow(power - own)?)
    }
}
