//! Guessing for `every`. The event is repeated as late as it may be, for as long as the trace lasts.

use super::{Guess, Renewal};
use crate::sleec::spec::EventId;
use crate::sleec::trace::{Time, Window};

impl Guess<'_> {
    /// Starts an `every` with this first period.
    pub(super) fn recur(&mut self, event: EventId, window: Window) -> Option<()> {
        let period = Time::try_from(window.to? - window.from).ok().filter(|&it| it > 0)?;
        self.renewals.push(Renewal { event, from: window.from.try_into().ok()?, period });
        Some(())
    }

    /// Meets the first deadline that the trace has reached. Says whether there was one.
    pub(super) fn renew(&mut self) -> Option<bool> {
        let end = self.states.keys().next_back().copied().unwrap_or(0);
        let deadlines = self.renewals.iter().map(|it| it.from.saturating_add(it.period));
        let Some((_, place)) = deadlines.zip(0..).min().filter(|it| it.0 <= end) else {
            return Some(false);
        };
        let Renewal { event, from, period } = self.renewals[place];
        let window =
            Window { from: i128::from(from) + 1, to: Some(i128::from(from) + i128::from(period)) };
        self.renewals[place].from = match self.first_in(event, window) {
            Some(time) => time,
            None => self.add(event, from + period).map(|()| from + period)?,
        };
        Some(true)
    }
}
