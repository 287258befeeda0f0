//! Guessing for `every`: the event is repeated as late as it may be, for as long as the trace lasts.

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

    /// Meets one deadline that the trace has reached. Says whether there was one.
    pub(super) fn renew(&mut self) -> Option<bool> {
        let end = self.states.keys().next_back().copied().unwrap_or(0);
        let Some(place) =
            self.renewals.iter().position(|it| it.from.saturating_add(it.period) <= end)
        else {
            return Some(false);
        };
        let Renewal { event, from, period } = self.renewals[place];
        let window =
            Window { from: i128::from(from) + 1, to: Some(i128::from(from) + i128::from(period)) };
        self.renewals[place].from = match self.first_in(event, window) {
            Some(time) => time,
            None => self.put(event, from + period).map(|()| from + period)?,
        };
        Some(true)
    }
}
