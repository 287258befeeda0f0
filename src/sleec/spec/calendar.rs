//! Where a file uses months and years, which have a fixed length here and none in a calendar.

use std::ops::BitOr;

use super::Spec;
use crate::base::source::Span;

/// Which of the two units something uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CalendarUnits {
    months: bool,
    years: bool,
}

impl CalendarUnits {
    /// For a unit of time as it is written.
    pub fn of(unit: &str) -> Self {
        let is =
            |stem: &str| unit.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem));
        CalendarUnits { months: is("month"), years: is("year") }
    }

    /// The sentence for a finding that turns on them, with a space before it, or nothing.
    pub fn note(self) -> &'static str {
        match (self.months, self.years) {
            (false, false) => "",
            (true, false) => " This counts a month as 30 days.",
            (false, true) => " This counts a year as 365 days.",
            (true, true) => " This counts a month as 30 days and a year as 365 days.",
        }
    }
}

impl BitOr for CalendarUnits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        CalendarUnits { months: self.months || other.months, years: self.years || other.years }
    }
}

impl Spec {
    /// The units of the durations that overlap any of these places.
    pub fn calendar_units(&self, places: impl IntoIterator<Item = Span>) -> CalendarUnits {
        let all = &self.calendar_durations;
        let overlapping = places.into_iter().flat_map(|place| {
            let first = all.partition_point(|(span, _)| span.end <= place.start);
            all[first..].iter().take_while(move |(span, _)| span.start < place.end)
        });
        overlapping.fold(CalendarUnits::default(), |units, &(_, more)| units | more)
    }
}
