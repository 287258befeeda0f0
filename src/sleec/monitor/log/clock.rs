//! Times as a log writes them.

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{Complaint, quote, values};
use crate::sleec::trace::Time;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Clock {
    #[default]
    Seconds,
    /// Dates with no offset, counted as if in UTC.
    Local,
    Zoned(Offset),
}

impl Clock {
    pub fn show(self, time: i128) -> String {
        let stamp = i64::try_from(time).ok().and_then(|time| Timestamp::from_second(time).ok());
        match (self, stamp) {
            (Clock::Local, Some(stamp)) => Offset::UTC.to_datetime(stamp).to_string(),
            (Clock::Zoned(offset), Some(stamp)) => stamp.display_with_offset(offset).to_string(),
            _ => format!("{time} s"),
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Clock::Seconds => "a number of seconds",
            Clock::Local => "a date without an offset",
            Clock::Zoned(_) => "a date with an offset",
        }
    }
}

pub(super) struct Reading {
    pub time: Time,
    pub clock: Clock,
    pub is_rounded: bool,
    /// The nanoseconds that were lost.
    pub fraction: u32,
}

pub(super) fn read(text: &str) -> Result<Reading, Complaint> {
    let complaint =
        |help: &str| (format!("cannot read {} as a time", quote(text)), help.to_owned());
    let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let fraction = format!("{decimals:0<9.9}").parse().ok();
    let seconds = |time, is_rounded| {
        Ok(Reading { time, clock: Clock::Seconds, is_rounded, fraction: fraction.unwrap_or(0) })
    };
    let advice = match values::number(text) {
        Ok(_) if text.starts_with(['-', '−']) => {
            return Err(complaint("times start at 0 or later"));
        }
        Ok((time, is_rounded)) => return seconds(time, is_rounded),
        Err(advice) => advice,
    };
    if let Some((time, fraction)) = stopwatch(whole).zip(fraction) {
        return seconds(time, fraction > 0);
    }
    let is_year_first = text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok());
    let marks = text.matches(['/', '-', '.']).count();
    date(text).ok_or_else(|| {
        complaint(match marks {
            2.. if !is_year_first => {
                "dates in this form differ by country; write the year first, as in \
                 2025-03-01T09:30:00"
            }
            0 | 1 if !text.contains(':') && text.starts_with(char::is_numeric) => advice,
            _ => "write whole seconds, h:mm:ss, or a real date such as 2025-03-01T09:30:00",
        })
    })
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
        is_rounded: time.subsec_nanosecond() != 0,
        fraction: time.subsec_nanosecond().unsigned_abs(),
    })
}

/// Makes ISO 8601 of `2025/03/01 9:30:00 UTC` and the like.
fn tidy(text: &str) -> String {
    let mut words = text.split_whitespace();
    let date = words.next().unwrap_or_default().replace('/', "-");
    let Some(time) = words.next() else { return date };
    let zero = if time.find(':') == Some(1) { "0" } else { "" };
    let zone: String = words.map(|it| if matches!(it, "UTC" | "GMT") { "Z" } else { it }).collect();
    format!("{date}T{zero}{time}{zone}")
}
