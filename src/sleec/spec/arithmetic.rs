//! Builds numbers with their constants folded, and refuses those that could overflow.
//!
//! Decimals are scaled to integers. A product has the places of all its factors together. The terms
//! of a sum, and the sides of a comparison, get equal places by a factor of one, such as `1.00`. So
//! with a decimal `x` and a numeric `n`, `x > 0.5 * n` is held as `x > 1.00000 * (0.5 * n)`. Without
//! its points, that is the same comparison on the millionths of `x`.

use super::{DECIMAL_PLACES, FixedPoint, MeasureId, Number};

/// A number, and its value with every measure taken as 1 and every sign as plus.
#[derive(Clone, Debug)]
pub(super) struct Bounded {
    pub number: Number,
    magnitude: i64,
    /// As an integer, the number is its true value times 10 to this power.
    pub places: u32,
}

impl Bounded {
    /// `value` is never `i64::MIN`: its magnitude would have been refused.
    pub fn constant(value: impl Into<FixedPoint>) -> Self {
        let value @ FixedPoint { units, places } = value.into();
        let number = if places == 0 { Number::Constant(units) } else { Number::Decimal(value) };
        Bounded { number, magnitude: units.saturating_abs(), places }
    }

    pub fn measure(id: MeasureId) -> Self {
        Bounded { number: Number::Measure(id), magnitude: 1, places: 0 }
    }

    pub fn decimal_measure(id: MeasureId) -> Self {
        Bounded { places: DECIMAL_PLACES, ..Self::measure(id) }
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Self::product(vec![Self::constant(factor), self])
    }

    pub fn abs(self) -> Self {
        match self.number.as_fixed_point() {
            Some(value) => Self::constant(FixedPoint { units: value.units.abs(), ..value }),
            None => Bounded { number: Number::Abs(Box::new(self.number)), ..self },
        }
    }

    /// The same number with so many places, which are at least its own.
    pub fn with_places(self, places: u32) -> Option<Self> {
        if places == self.places {
            return Some(self);
        }
        if let Some(value) = self.number.as_fixed_point() {
            return value.with_places(places).map(Self::constant);
        }
        let one = FixedPoint::from(1).with_places(places - self.places)?;
        let number = Number::Product(vec![Number::Decimal(one), self.number]);
        Some(Bounded { number, magnitude: self.magnitude.checked_mul(one.units)?, places })
    }

    pub fn sum(terms: Vec<Self>) -> Option<Self> {
        let places = terms.iter().map(|term| term.places).max().unwrap_or(0);
        let (mut magnitude, mut units, mut rest) = (0i64, 0, Vec::new());
        for term in terms {
            let term = term.with_places(places)?;
            magnitude = magnitude.checked_add(term.magnitude)?;
            match term.number.as_fixed_point() {
                Some(value) => units += value.units,
                None => rest.push(term.number),
            }
        }
        let constant = FixedPoint { units, places };
        if rest.is_empty() {
            return Some(Self::constant(constant.reduced()));
        }
        rest.extend((units != 0).then(|| Self::constant(constant).number));
        Some(Bounded { number: join(rest, Number::Sum), magnitude, places })
    }

    pub fn product(factors: Vec<Self>) -> Option<Self> {
        // A zero counts as 1, so that every part of the product fits too.
        let magnitude = (factors.iter())
            .try_fold(1i64, |product, factor| product.checked_mul(factor.magnitude.max(1)))?;
        let (mut constant, mut places, mut rest) = (FixedPoint::from(1), 0, Vec::new());
        for factor in factors {
            match factor.number.as_fixed_point() {
                Some(value) => constant = constant.checked_mul(value)?,
                None => {
                    places += factor.places;
                    rest.push(factor.number);
                }
            }
        }
        if rest.is_empty() {
            return Some(Self::constant(constant));
        }
        if constant != 1.into() {
            rest.insert(0, Self::constant(constant).number);
        }
        let places = places + constant.places;
        Some(Bounded { number: join(rest, Number::Product), magnitude, places })
    }

    /// `factor` times a number whose measures are whole, with no fraction left in it. `None` if a
    /// fraction stays, as in `0.5 * n`, or if it grows too large.
    pub fn whole_multiple(number: &Number, factor: FixedPoint) -> Option<Self> {
        match number {
            Number::Constant(_) | Number::Decimal(_) => {
                number.as_fixed_point()?.checked_mul(factor)?.as_whole().map(Self::constant)
            }
            Number::Measure(id) => Self::measure(*id).times(factor.as_whole()?),
            Number::Sum(terms) => Self::sum(
                terms.iter().map(|it| Self::whole_multiple(it, factor)).collect::<Option<_>>()?,
            ),
            Number::Product(parts) => {
                let mut constants = parts.iter().filter_map(Number::as_fixed_point);
                let mut factor = Some(constants.try_fold(factor, FixedPoint::checked_mul)?);
                let others = parts.iter().filter(|it| it.as_fixed_point().is_none());
                let others =
                    others.map(|it| Self::whole_multiple(it, factor.take().unwrap_or(1.into())));
                Self::product(others.collect::<Option<_>>()?)
            }
            Number::Abs(inner) => {
                Self::whole_multiple(inner, 1.into())?.abs().times(factor.as_whole()?)
            }
        }
    }
}

fn join(parts: Vec<Number>, node: fn(Vec<Number>) -> Number) -> Number {
    <[Number; 1]>::try_from(parts).map_or_else(node, |[only]| only)
}

impl Number {
    /// Its true value, if it is a constant.
    pub fn as_fixed_point(&self) -> Option<FixedPoint> {
        match *self {
            Number::Constant(value) => Some(value.into()),
            Number::Decimal(value) => Some(value),
            _ => None,
        }
    }

    /// As it was written: without the factor of one that gave it more places.
    pub fn unscaled(&self) -> &Number {
        match self {
            Number::Product(parts) => match &parts[..] {
                [Number::Decimal(one), inner] if one.as_whole() == Some(1) => inner,
                _ => self,
            },
            _ => self,
        }
    }
}
