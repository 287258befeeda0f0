//! Decimal numbers, held exactly as whole numbers of tenths, hundredths and so on.

use std::fmt;

/// The decimal places of a `decimal` measure, whose value in a state is a count of millionths.
pub(crate) const DECIMAL_PLACES: u32 = 6;

/// `units` divided by 10 to the power of `places`. It is shown with the fewest digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FixedPoint {
    pub units: i64,
    pub places: u32,
}

impl From<i64> for FixedPoint {
    fn from(whole: i64) -> Self {
        FixedPoint { units: whole, places: 0 }
    }
}

impl FixedPoint {
    pub fn from_millionths(units: i64) -> Self {
        FixedPoint { units, places: DECIMAL_PLACES }
    }

    /// Reads a number in the form in which it is shown.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        whole.parse::<i64>().ok()?;
        let units = format!("{whole}{decimals}").parse().ok()?;
        Some(FixedPoint { units, places: decimals.len().try_into().ok()? }.reduced())
    }

    /// The same number with no more places than it needs.
    pub fn reduced(mut self) -> Self {
        while self.places > 0 && self.units % 10 == 0 {
            self = FixedPoint { units: self.units / 10, places: self.places - 1 };
        }
        self
    }

    /// The same number with exactly so many places, if it fits them.
    pub fn with_places(self, places: u32) -> Option<Self> {
        let own = self.reduced();
        let factor = 10_i64.checked_pow(places.checked_sub(own.places)?)?;
        Some(FixedPoint { units: own.units.checked_mul(factor)?, places })
    }

    pub fn as_whole(self) -> Option<i64> {
        self.with_places(0).map(|it| it.units)
    }

    pub fn as_millionths(self) -> Option<i64> {
        self.with_places(DECIMAL_PLACES).map(|it| it.units)
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let units = self.units.checked_mul(other.units)?;
        Some(FixedPoint { units, places: self.places.checked_add(other.places)? }.reduced())
    }

    /// As a file has to write it: three decimals get a fourth where they could pass for thousands.
    pub fn in_source(self) -> String {
        let text = self.to_string();
        if may_be_thousands(text.trim_start_matches('-')) { text + "0" } else { text }
    }
}

/// Whether these digits have a point that could also separate thousands, as in `1.500`.
pub(super) fn may_be_thousands(digits: &str) -> bool {
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    decimals.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
}

impl fmt::Display for FixedPoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let FixedPoint { units, places } = self.reduced();
        let (places, mut digits) = (places as usize, units.unsigned_abs().to_string());
        if places > 0 {
            digits.insert_str(0, &"0".repeat((places + 1).saturating_sub(digits.len())));
            digits.insert(digits.len() - places, '.');
        }
        formatter.pad_integral(units >= 0, "", &digits)
    }
}
