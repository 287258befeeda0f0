//! The value of a `decimal` measure, in the library and in JSON.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::sleec::spec::FixedPoint;

/// Below this size, a number with six places has at most 15 digits, all of which an `f64` keeps.
const LARGEST_FLOAT: f64 = 1e9;

/// A multiple of 0.000001, held exactly and shown with the fewest digits.
///
/// It serialises as a number. From 1,000,000,000 on it is a string of its digits, because readers
/// of JSON would round it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    millionths: i64,
}

impl Decimal {
    /// So many millionths: 37,500,000 of them are 37.5.
    pub fn from_millionths(millionths: i64) -> Self {
        Decimal { millionths }
    }

    /// Its value times 1,000,000.
    pub fn millionths(self) -> i64 {
        self.millionths
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        FixedPoint::from_millionths(self.millionths).fmt(formatter)
    }
}

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digits = self.to_string();
        match digits.parse::<f64>() {
            Ok(number) if number.abs() < LARGEST_FLOAT => serializer.serialize_f64(number),
            _ => serializer.serialize_str(&digits),
        }
    }
}

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Number(f64),
            Digits(String),
        }
        let digits = match Written::deserialize(deserializer)? {
            Written::Number(number) if number.abs() < LARGEST_FLOAT => number.to_string(),
            Written::Number(_) => {
                return Err(D::Error::custom("write so large a decimal as a string"));
            }
            Written::Digits(digits) => digits,
        };
        let millionths = FixedPoint::parse(&digits).and_then(FixedPoint::as_millionths);
        let error = || D::Error::custom("a decimal has at most six places");
        millionths.map(Decimal::from_millionths).ok_or_else(error)
    }
}
