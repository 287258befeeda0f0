//! Exact decimal numbers, as a log writes them.

use std::cmp::Ordering;

use crate::sleec::spec::{DECIMAL_PLACES, MeasureKind};

/// `units` divided by 10 to the power of `places`. It has no more places than it needs, so equal
/// numbers have equal fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Decimal {
    units: i128,
    places: u32,
}

/// A part of a second, with [`FRACTION_PLACES`] decimal places.
pub(super) type Fraction = u64;

pub(super) const FRACTION_PLACES: u32 = 18;

fn places_of(kind: &MeasureKind) -> u32 {
    if *kind == MeasureKind::Decimal { DECIMAL_PLACES } else { 0 }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Decimal { units: whole.into(), places: 0 }
    }
}

impl Decimal {
    pub fn new(mut units: i128, mut places: u32) -> Self {
        while places > 0 && units % 10 == 0 {
            (units, places) = (units / 10, places - 1);
        }
        Decimal { units, places }
    }

    /// The value that a state of a trace holds as this whole number.
    pub fn of(kind: &MeasureKind, value: i64) -> Self {
        Decimal::new(value.into(), places_of(kind))
    }

    /// The nearest value below it that a state of a trace can hold.
    pub fn in_a_state(self, kind: &MeasureKind) -> i64 {
        let scaled = self.checked_mul(Decimal::new(10_i128.pow(places_of(kind)), 0));
        scaled.unwrap_or(self).floor().clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// Its digits and the place of its point, such as `375e-1`.
    pub fn spelt(self) -> String {
        format!("{}e-{}", self.units, self.places)
    }

    pub fn from_spelt(text: &str) -> Option<Self> {
        let (units, places) = text.split_once("e-")?;
        Some(Decimal::new(units.parse().ok()?, places.parse::<u16>().ok()?.into()))
    }

    pub fn places(self) -> u32 {
        self.places
    }

    /// Moves the point to the left.
    pub fn shifted(self, places: u32) -> Self {
        Decimal::new(self.units, self.places + places)
    }

    /// Its units if it is written with this many places, which are at least its own.
    fn units_with(self, places: u32) -> Option<i128> {
        if places == self.places || self.units == 0 {
            return Some(self.units);
        }
        self.units.checked_mul(10_i128.checked_pow(places - self.places)?)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        Some(Decimal::new(self.units_with(places)?.checked_add(other.units_with(places)?)?, places))
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let places = self.places.checked_add(other.places)?;
        Some(Decimal::new(self.units.checked_mul(other.units)?, places))
    }

    pub fn checked_abs(self) -> Option<Self> {
        Some(Decimal { units: self.units.checked_abs()?, ..self })
    }

    pub fn floor(self) -> i128 {
        match 10_i128.checked_pow(self.places) {
            Some(1) => self.units,
            Some(one) => self.units.div_euclid(one),
            None => -i128::from(self.units < 0),
        }
    }

    pub fn ceiling(self) -> i128 {
        self.floor() + i128::from(self.places > 0)
    }

    /// What follows the point in a number that is not negative.
    pub fn fraction(self) -> Fraction {
        if self.places == 0 {
            return 0;
        }
        let rest = 10_i128.checked_pow(self.places).map_or(self.units, |one| self.units % one);
        let units = match FRACTION_PLACES.checked_sub(self.places) {
            Some(missing) => rest * 10_i128.pow(missing),
            None => Decimal { units: rest, places: self.places - FRACTION_PLACES }.floor(),
        };
        units as Fraction
    }

    pub fn compare(self, other: Self) -> Ordering {
        let places = self.places.max(other.places);
        // A number that does not fit with the other's places is the further from zero.
        match (self.units_with(places), other.units_with(places)) {
            (Some(left), Some(right)) => left.cmp(&right),
            (None, _) => self.units.cmp(&0),
            (_, None) => 0.cmp(&other.units),
        }
    }
}
