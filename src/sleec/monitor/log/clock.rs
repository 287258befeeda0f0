//! Dates and times of day as a log writes them.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{Complaint, quote};
use crate::sleec::monitor::decimal::{FRACTION_PLACES, Fraction};
use crate::sleec::trace::Time;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Clock {
    #[default]
    Seconds,
    /// Parts of a second since 1970, which are shown as dates in UTC.
    Epoch,
    /// Dates with no offset, counted as if in UTC.
    Local,
    Zoned(Offset),
}

impl Clock {
    pub fn show(self, time: i128) -> String {
        let stamp = i64::try_from(time).ok().and_then(|time| Timestamp::from_second(time).ok());
        match (self, stamp) {
            (Clock::Epoch, Some(stamp)) => stamp.to_string(),
            (Clock::Local, Some(stamp)) => Offset::UTC.to_datetime(stamp).to_string(),
            (Clock::Zoned(offset), Some(stamp)) => stamp.display_with_offset(offset).to_string(),
            _ => format!("{time} s"),
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Clock::Seconds => "a number of seconds",
            Clock::Epoch => "a number counted from 1970",
            Clock::Local => "a date without an offset",
            Clock::Zoned(_) => "a date with an offset",
        }
    }
}

pub(super) struct Reading {
    pub time: Time,
    pub fraction: Fraction,
    pub clock: Clock,
}

pub(super) fn unreadable(text: &str, help: &str) -> Complaint {
    (format!("cannot read {} as a time", quote(text)), help.to_owned())
}

/// Reads a time that is no plain number. `advice` says why it is none.
pub(super) fn read(text: &str, advice: &str) -> Result<Reading, Complaint> {
    let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if let Some(time) = stopwatch(whole)
        && let Some(fraction) = fraction(decimals)
    {
        return Ok(Reading { time, fraction, clock: Clock::Seconds });
    }
    date(text).ok_or_else(|| unreadable(text, help(text, advice)))
}

/// Reads the cell of a date column that has no time column beside it.
pub(super) fn day(text: &str) -> Result<Reading, Complaint> {
    date(text).or_else(|| compact(text)).ok_or_else(|| unreadable(text, help(text, NO_DATE)))
}

const NO_DATE: &str = "a date column needs dates such as 2025-03-01, and no numbers of days";

/// Reads the cells of a date column and a time column as one time.
pub(super) fn join(day: &str, time: &str) -> Result<Reading, Complaint> {
    // A spreadsheet may add midnight to a date.
    let day = ["T00:00:00", " 00:00:00"].iter().find_map(|it| day.strip_suffix(it)).unwrap_or(day);
    let is_digits = time.len() == 6 && time.bytes().all(|byte| byte.is_ascii_digit());
    let joined = format!("{day} {time}");
    if let Some(reading) = date(&joined).filter(|_| time.contains(':') || is_digits) {
        return Ok(reading);
    }
    self::day(day)?;
    // The time column may repeat the date.
    date(time).filter(|_| time.starts_with(day)).ok_or_else(|| {
        let message = format!("cannot join the date {} and the time {}", quote(day), quote(time));
        (message, "write a date such as 2025-03-01 and a time of day such as 09:30:00".to_owned())
    })
}

/// A date from 1970 to 2099 in digits alone, down to the day, hour, minute, second or a part of it.
pub(super) fn compact(text: &str) -> Option<Reading> {
    let (digits, decimals) = match text.split_once(['.', ',']) {
        Some((digits, decimals)) if digits.len() == 14 => (digits, decimals),
        None if text.len() == 17 => text.split_at_checked(14)?,
        None if matches!(text.len(), 8 | 10 | 12 | 14) => (text, ""),
        _ => return None,
    };
    let (day, time) = digits.split_at_checked(8).filter(|_| ("1970".."2100").contains(&digits))?;
    let reading = date(&format!("{day}T{time:0<6}"))?;
    Some(Reading { fraction: fraction(decimals)?, ..reading })
}

fn fraction(decimals: &str) -> Option<Fraction> {
    let places = FRACTION_PLACES as usize;
    let is_digits = decimals.bytes().all(|byte| byte.is_ascii_digit());
    format!("{decimals:0<places$.places$}").parse().ok().filter(|_| is_digits)
}

/// What to do about a text that is no date. `advice` is for one that is nearly a number.
fn help<'a>(text: &str, advice: &'a str) -> &'a str {
    let is_year_first = text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok());
    let marks = text.matches(['/', '-', '.']).count();
    match marks {
        2.. if !is_year_first => {
            "dates in this form differ by country; write the year first, as in \
                 2025-03-01T09:30:00"
        }
        0 | 1 if !text.contains(':') && text.starts_with(char::is_numeric) => advice,
        _ => "write seconds, h:mm:ss, or a real date such as 2025-03-01T09:30:00",
    }
}

/// `h:mm:ss`. With two parts, it could be hours or minutes that come first.
fn stopwatch(text: &str) -> Option<Time> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let sixtieths = |part: &str| part.parse::<u8>().ok().filter(|&it| it < 60).map(Time::from);
    let hours = Time::from(hours.parse::<u32>().ok()?);
    Some(hours * 3600 + sixtieths(minutes)? * 60 + sixtieths(seconds)?)
}

fn date(text: &str) -> Option<Reading> {
    let tidied;
    let pieces = match Pieces::parse(text) {
        Ok(pieces) => pieces,
        Err(_) => {
            tidied = tidy(text);
            Pieces::parse(&tidied).ok()?
        }
    };
    let offset = pieces.to_numeric_offset();
    if offset.is_none() && pieces.time_zone_annotation().is_some() {
        return None;
    }
    let time = pieces.time().unwrap_or_default();
    let whole = pieces.date().at(time.hour(), time.minute(), time.second(), 0);
    Some(Reading {
        time: offset.unwrap_or(Offset::UTC).to_timestamp(whole).ok()?.as_second(),
        clock: offset.map_or(Clock::Local, Clock::Zoned),
        fraction: Fraction::from(time.subsec_nanosecond().unsigned_abs()) * 1_000_000_000,
    })
}

/// Makes ISO 8601 of `2025/3/1 9:30:00 PM UTC` and the like.
fn tidy(text: &str) -> String {
    let mut words = text.split_whitespace().peekable();
    let parts = words.next().unwrap_or_default().splitn(3, ['/', '-', '.']);
    let date = parts.map(|part| format!("{part:0>2}")).join("-");
    let Some(time) = words.next() else { return date };
    let (hour, rest) = time.split_at(time.find(':').unwrap_or(time.len()));
    let mut hour = format!("{hour:0>2}");
    if let Ok(number @ 1..=12) = hour.parse::<u8>()
        && let Some(half) = words.next_if(|it| matches!(*it, "AM" | "PM" | "am" | "pm"))
    {
        hour = format!("{:02}", number % 12 + if half.starts_with(['P', 'p']) { 12 } else { 0 });
    }
    let zone: String = words.map(|it| if matches!(it, "UTC" | "GMT") { "Z" } else { it }).collect();
    format!("{date}T{hour}{rest}{zone}")
}
