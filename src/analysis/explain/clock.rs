//! Lengths of time as people say them.

use itertools::Itertools;

use crate::base::wording::count;

const UNITS: [(i128, &str, &str); 4] =
    [(86_400, "day", "d"), (3600, "hour", "h"), (60, "minute", "min"), (1, "second", "s")];

/// Splits a time into units, and leaves out those whose count is 0.
fn parts(mut seconds: i128) -> Vec<(i128, &'static str, &'static str)> {
    let mut parts = Vec::new();
    for (size, word, symbol) in UNITS {
        if seconds / size != 0 || (size == 1 && parts.is_empty()) {
            parts.push((seconds / size, word, symbol));
        }
        seconds %= size;
    }
    parts
}

/// Such as `1 h 5 min`.
pub(crate) fn short(seconds: impl Into<i128>) -> String {
    let parts = parts(seconds.into());
    parts.iter().map(|(number, _, symbol)| format!("{number} {symbol}")).join(" ")
}

/// Such as `1 hour 5 minutes`.
pub(crate) fn spoken(seconds: impl Into<i128>) -> String {
    parts(seconds.into()).iter().map(|&(number, word, _)| count(number, word)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_leave_out_the_units_that_are_zero() {
        let times = [0, 59, 300, 3601, 90_061].map(short);
        assert_eq!(times, ["0 s", "59 s", "5 min", "1 h 1 s", "1 d 1 h 1 min 1 s"]);
        assert_eq!([0, 60, 7320].map(spoken), ["0 seconds", "1 minute", "2 hours 2 minutes"]);
    }
}
