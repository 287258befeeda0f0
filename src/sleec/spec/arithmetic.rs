//! Builds numbers with their constants folded, and refuses those that could overflow.

use super::Number;

/// A number, and its value with every measure taken as 1 and every sign as plus.
#[derive(Clone, Debug)]
pub(super) struct Bounded {
    pub number: Number,
    magnitude: i64,
}

impl Bounded {
    /// `value` is never `i64::MIN`: its magnitude would have been refused.
    pub fn constant(value: i64) -> Self {
        Bounded { number: Number::Constant(value), magnitude: value.saturating_abs() }
    }

    pub fn measure(id: super::MeasureId) -> Self {
        Bounded { number: Number::Measure(id), magnitude: 1 }
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Self::product(vec![Self::constant(factor), self])
    }

    pub fn sum(terms: Vec<Self>) -> Option<Self> {
        let magnitude = terms.iter().try_fold(0i64, |sum, term| sum.checked_add(term.magnitude))?;
        let (mut constant, mut rest) = (0, Vec::new());
        for term in terms {
            match term.number {
                Number::Constant(value) => constant += value,
                other => rest.push(other),
            }
        }
        if rest.is_empty() {
            return Some(Self::constant(constant));
        }
        rest.extend((constant != 0).then_some(Number::Constant(constant)));
        Some(Bounded { number: join(rest, Number::Sum), magnitude })
    }

    pub fn product(factors: Vec<Self>) -> Option<Self> {
        // A zero counts as 1, so that every part of the product fits too.
        let magnitude = (factors.iter())
            .try_fold(1i64, |product, factor| product.checked_mul(factor.magnitude.max(1)))?;
        let (mut constant, mut rest) = (1, Vec::new());
        for factor in factors {
            match factor.number {
                Number::Constant(value) => constant *= value,
                other => rest.push(other),
            }
        }
        if rest.is_empty() {
            return Some(Self::constant(constant));
        }
        if constant != 1 {
            rest.insert(0, Number::Constant(constant));
        }
        Some(Bounded { number: join(rest, Number::Product), magnitude })
    }
}

fn join(parts: Vec<Number>, node: fn(Vec<Number>) -> Number) -> Number {
    <[Number; 1]>::try_from(parts).map_or_else(node, |[only]| only)
}
