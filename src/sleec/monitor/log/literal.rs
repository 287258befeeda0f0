//! JSON values whose numbers keep every digit. The parser itself rounds decimals to binary.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The last run of bytes that could be a number. The parser reads just one byte beyond a number
/// before it hands that on, so this is then its text.
#[derive(Default)]
pub(super) struct LastNumber {
    text: RefCell<String>,
    is_running: Cell<bool>,
}

impl LastNumber {
    pub fn see(&self, byte: u8) {
        let belongs = matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let was_running = self.is_running.replace(belongs);
        if belongs {
            let mut text = self.text.borrow_mut();
            if !was_running {
                text.clear();
            }
            text.push(byte.into());
        }
    }

    /// The number with no exponent. It never has three decimals, which could pass for thousands.
    fn plain(&self) -> String {
        let text = self.text.borrow();
        let mut plain = without_exponent(&text).unwrap_or_else(|| text.clone());
        if plain.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) {
            plain.push('0');
        }
        plain
    }
}

fn without_exponent(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let (sign, size) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let (whole, decimals) = size.split_once('.').unwrap_or((size, ""));
    let exponent = exponent.parse::<i16>().ok()?;
    let zeros = "0".repeat(exponent.unsigned_abs().into());
    let (digits, point) = match exponent {
        0.. => (format!("{whole}{decimals}{zeros}"), whole.len() + zeros.len()),
        _ => (format!("{zeros}{whole}{decimals}"), whole.len()),
    };
    Some(format!("{sign}{}.{}", &digits[..point], &digits[point..]))
}

/// Reads a value, and gives each number that is no integer as a string.
#[derive(Clone, Copy)]
pub(super) struct Exact<'n>(pub &'n LastNumber);

impl<'de> DeserializeSeed<'de> for Exact<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Exact<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, _: f64) -> Result<Value, E> {
        Ok(self.0.plain().into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = map.next_key()? {
            object.insert(key, map.next_value_seed(self)?);
        }
        Ok(object.into())
    }
}
