//! Reads numbers as they are written, and refuses any that could be read in two ways.

use super::fixed_point::{DECIMAL_PLACES, FixedPoint, may_be_thousands};
use super::numbers::overflow;
use crate::base::diagnostic::{Code, Diagnostic, quote};
use crate::base::source::Span;
pub(crate) use crate::sleec::syntax::too_large;

type Reading = Result<i64, Box<Diagnostic>>;

pub(crate) fn whole_number(text: &str, span: Span) -> Reading {
    let (numerator, denominator) = fraction(text, span)?;
    if numerator % denominator != 0 {
        let help = "a `numeric` measure is whole: to give it fractions, declare it `decimal`";
        return Err(invalid(text, span, "is not a whole number", help));
    }
    narrow(numerator / denominator, span)
}

/// A number with no more places than it needs.
pub(super) fn decimal(text: &str, span: Span) -> Result<FixedPoint, Box<Diagnostic>> {
    let (numerator, denominator) = fraction(text, span)?;
    let places = denominator.ilog10();
    if places > DECIMAL_PLACES {
        let problem = format!("has more than {DECIMAL_PLACES} decimal places");
        return Err(invalid(text, span, &problem, "round it, or count in a smaller unit"));
    }
    let units = numerator.try_into().map_err(|_| Box::new(overflow(span, places > 0)))?;
    Ok(FixedPoint { units, places })
}

/// The value that a state holds for a decimal measure.
pub(crate) fn millionths(text: &str, span: Span) -> Reading {
    decimal(text, span)?.as_millionths().ok_or_else(|| Box::new(overflow(span, true)))
}

/// The length of `text` units of `unit` seconds each. It may have a decimal point.
pub(crate) fn seconds(text: &str, unit: i64, span: Span) -> Reading {
    let (numerator, denominator) = fraction(text, span)?;
    let total = numerator.checked_mul(unit.into()).ok_or_else(|| Box::new(too_large(span)))?;
    if total % denominator != 0 {
        let help = "time is counted in whole seconds: round it up or down";
        return Err(invalid(text, span, "does not make a whole number of seconds", help));
    }
    narrow(total / denominator, span)
}

fn fraction(text: &str, span: Span) -> Result<(i128, i128), Box<Diagnostic>> {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    if text.contains(',') || decimals.contains('.') || may_be_thousands(text) {
        let problem = "could mean thousands or a fraction";
        let (thousands, fraction) = match FixedPoint::parse(text) {
            Some(it) => (format!("{whole}{decimals}"), it.in_source()),
            None => ("1500".to_owned(), "1.5".to_owned()),
        };
        let help = format!(
            "write thousands with no mark, as `{thousands}`, and a fraction as `{fraction}`"
        );
        return Err(invalid(text, span, problem, &help));
    }
    let decimals = decimals.trim_end_matches('0');
    let numerator = (whole.bytes().chain(decimals.bytes()))
        .try_fold(0i128, |n, digit| n.checked_mul(10)?.checked_add((digit - b'0').into()));
    let denominator = 10i128.checked_pow(decimals.len() as u32);
    numerator.zip(denominator).ok_or_else(|| Box::new(too_large(span)))
}

fn narrow(number: i128, span: Span) -> Reading {
    number.try_into().map_err(|_| Box::new(too_large(span)))
}

fn invalid(text: &str, span: Span, problem: &str, help: &str) -> Box<Diagnostic> {
    let message = format!("{} {problem}", quote(text));
    Box::new(Diagnostic::new(Code::InvalidNumber, span, message).with_help(help))
}

/// A length of time as a whole number of the largest unit that every dialect has.
pub(crate) fn in_largest_unit(seconds: i64) -> (i64, &'static str) {
    let units = [(86_400, "days"), (3600, "hours"), (60, "minutes")];
    let whole = units.into_iter().find(|(size, _)| seconds % size == 0 && seconds > 0);
    whole.map_or((seconds, "seconds"), |(size, unit)| (seconds / size, unit))
}
