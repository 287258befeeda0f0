//! The times of one log. A plain number may count seconds or smaller units, spell a date, or be a
//! spreadsheet's days. The first time settles which, and whatever stays in doubt is refused or noted.

use std::ops::Range;

use serde::Deserialize;

use super::clock::{self, Clock, Reading};
use super::values::Notation;
use super::{Complaint, LogError, quote};
use crate::sleec::monitor::decimal::{Decimal, FRACTION_PLACES};
use crate::sleec::trace::Time;

/// The unit of the times that a log writes as plain numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum TimeUnit {
    /// `s`
    #[serde(rename = "s")]
    Seconds,
    /// `ms`
    #[serde(rename = "ms")]
    Milliseconds,
    /// `us`
    #[serde(rename = "us")]
    Microseconds,
    /// `ns`
    #[serde(rename = "ns")]
    Nanoseconds,
}

impl TimeUnit {
    /// How many decimal places of a second it stands for, and its name.
    pub(super) fn describe(self) -> (u32, &'static str) {
        match self {
            TimeUnit::Seconds => (0, "seconds"),
            TimeUnit::Milliseconds => (3, "milliseconds"),
            TimeUnit::Microseconds => (6, "microseconds"),
            TimeUnit::Nanoseconds => (9, "nanoseconds"),
        }
    }

    /// Whether this many of the unit, if it is less than a second, lead from 1970 to this century.
    fn is_since_1970(self, count: i128) -> bool {
        self != TimeUnit::Seconds && CENTURY.contains(&(count / 10_i128.pow(self.describe().0)))
    }
}

/// The years 2000 to 2099, in seconds since 1970.
const CENTURY: Range<i128> = 946_684_800..4_102_444_800;

/// As seconds since 1970, a number from here on lies after the year 2286.
const TOO_LATE: i128 = 10_000_000_000;

/// Spreadsheets count days from 1900, which puts these between 1982 and 2064.
const DAY_NUMBERS: Range<Time> = 30_000..60_000;

const SAY_SECONDS: &str =
    "write dates and times as 2025-03-01T09:30:00; if these are seconds, say so with --time-unit s";

/// What the plain numbers of a log stand for.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Count(TimeUnit),
    /// Such as `20250301093000`.
    Digits,
}

impl Scale {
    /// What a number that is too large for seconds can only be.
    fn of_large(text: &str, whole: i128) -> Option<Scale> {
        let units = [TimeUnit::Milliseconds, TimeUnit::Microseconds, TimeUnit::Nanoseconds];
        let unit = units.into_iter().find(|unit| unit.is_since_1970(whole));
        unit.map(Scale::Count).or_else(|| clock::compact(text).map(|_| Scale::Digits))
    }

    fn name(self) -> &'static str {
        match self {
            Scale::Count(unit) => unit.describe().1,
            Scale::Digits => "the digits of a date and a time",
        }
    }
}

#[derive(Default)]
pub(super) struct Times {
    /// The unit that the user or the name of the column gave. With it, nothing is guessed.
    pub unit: Option<TimeUnit>,
    pub notation: Notation,
    scale: Option<(Scale, Clock)>,
    /// The first time, if it was a plain number that was taken for seconds.
    start: Option<Time>,
    /// Whether some such number, taken for days, is no whole number of seconds.
    misfits_days: bool,
    /// The line and text of one that is, though its decimals do not end, as in `0.39583333`.
    like_days: Option<(u64, String)>,
    has_fractions: bool,
    note: Option<String>,
}

impl Times {
    pub fn new(unit: Option<TimeUnit>) -> Self {
        Times { unit, ..Times::default() }
    }

    /// `is_ours` says that the time comes from a trace of ours, which may leap by any amount.
    pub fn read(&mut self, text: &str, line: u64, is_ours: bool) -> Result<Reading, Complaint> {
        let number = match self.notation.number(text, line) {
            Ok(number) => number,
            Err(advice) => return clock::read(text, advice),
        };
        let whole = number.floor();
        if whole < 0 {
            return Err(clock::unreadable(text, "times start at 0 or later"));
        }
        let (scale, clock) = match self.scale {
            Some(settled) => settled,
            None => self.settle(text, whole, is_ours)?,
        };
        if self.unit.is_none()
            && (whole >= TOO_LATE && !is_ours)
            && let Some(other) = Scale::of_large(text, whole).filter(|&other| other != scale)
        {
            let (this, first) = (other.name(), scale.name());
            let message =
                format!("{} looks like {this}, but the first time is {first}", quote(text));
            return Err((message, "write all times in one way, or give --time-unit".into()));
        }
        let Scale::Count(unit) = scale else {
            let help =
                "the first time is a date in digits, such as 20250301093000, and this is not";
            return clock::compact(text).ok_or_else(|| clock::unreadable(text, help));
        };
        if let Some(start) = self.start.filter(|_| number.places() > 0) {
            if DAY_NUMBERS.contains(&start) {
                let message = format!("{} could be seconds or a spreadsheet's date", quote(text));
                return Err((message, SAY_SECONDS.into()));
            }
            self.compare_with_days(number, text, line);
        }
        let seconds = number.shifted(unit.describe().0);
        Ok(Reading { time: seconds.floor() as Time, fraction: seconds.fraction(), clock })
    }

    /// Decides from the first plain number what all of them stand for.
    fn settle(
        &mut self,
        text: &str,
        whole: i128,
        is_ours: bool,
    ) -> Result<(Scale, Clock), Complaint> {
        let scale = match self.unit {
            Some(unit) => Scale::Count(unit),
            None if is_ours => Scale::of_large(text, whole)
                .filter(|_| whole >= TOO_LATE)
                .unwrap_or(Scale::Count(TimeUnit::Seconds)),
            None if whole >= TOO_LATE => Scale::of_large(text, whole).ok_or_else(|| {
                let message = format!("{} is too large to be a time in seconds", quote(text));
                (message, "give its unit with --time-unit, or write 2025-03-01T09:30:00".to_owned())
            })?,
            None if text.len() == 8 && clock::compact(text).is_some() => {
                let message = format!("{} could be seconds or a date", quote(text));
                return Err((message, SAY_SECONDS.into()));
            }
            None => {
                self.start = Some(whole as Time);
                Scale::Count(TimeUnit::Seconds)
            }
        };
        let clock = match scale {
            Scale::Count(unit) if unit.is_since_1970(whole) => Clock::Epoch,
            Scale::Count(_) => Clock::Seconds,
            Scale::Digits => Clock::Local,
        };
        let read_as = |what: &str| {
            let text = quote(text);
            format!("Times such as {text} were read as {what}. `--time-unit` gives another unit.")
        };
        let is_time_of_day = text.len() == 6 && text.starts_with('0') && whole >= 10_000;
        self.note = match clock {
            _ if self.unit.is_some() => None,
            Clock::Epoch => Some(read_as(&format!("{} since 1970", scale.name()))),
            Clock::Local => Some(read_as(scale.name())),
            _ if clock::compact(text).is_some() => Some(doubt("the digits of a date and an hour")),
            _ if is_time_of_day => Some(doubt("the digits of a time of day")),
            _ => None,
        };
        Ok(*self.scale.insert((scale, clock)))
    }

    /// A spreadsheet writes 09:30:00 as the fraction of a day `0.395833333`.
    fn compare_with_days(&mut self, number: Decimal, text: &str, line: u64) {
        self.has_fractions = true;
        if self.misfits_days {
            return;
        }
        let (one, places) = (10_u128.pow(FRACTION_PLACES), number.places().min(9));
        let exact = u128::from(number.fraction()) * 86_400;
        let seconds = (exact + one / 2) / one;
        let rounding = 86_400 * 10_u128.pow(FRACTION_PLACES - places);
        self.misfits_days = exact.abs_diff(seconds * one) > rounding;
        // A day has 27 × 3,200 seconds, so only multiples of 27 give decimals that end.
        if places >= 7 && !seconds.is_multiple_of(27) && self.like_days.is_none() {
            self.like_days = Some((line, quote(text)));
        }
    }

    /// What the reader should know about the times of a log that ends in the second `end`.
    pub fn finish(self, end: Time) -> Result<Option<String>, LogError> {
        let may_be_days = self.has_fractions && !self.misfits_days;
        Ok(match self.like_days.filter(|_| may_be_days) {
            Some((line, text)) if end == 0 => {
                let message =
                    format!("{text} could be seconds or a spreadsheet's fraction of a day");
                return Err(LogError::new(line, message, SAY_SECONDS));
            }
            Some(_) if self.start < Some(DAY_NUMBERS.end) => Some(doubt("a spreadsheet's days")),
            _ if may_be_days && end == 0 => Some(doubt("a spreadsheet's fractions of a day")),
            _ if self.start.is_some_and(|start| DAY_NUMBERS.contains(&start))
                && DAY_NUMBERS.contains(&end) =>
            {
                Some(doubt("a spreadsheet's day numbers"))
            }
            _ => self.note,
        })
    }
}

fn doubt(other: &str) -> String {
    format!(
        "The times were read as seconds, but they could be {other}. If so, write them as \
         2025-03-01T09:30:00; if not, say so with `--time-unit s`."
    )
}
