//! Guessing for demands that come back. The event is repeated as late as it may be: for `every` as
//! long as the trace lasts, and on a cycle until the demand can be cancelled.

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

    /// Cancels a demand that started at `start`, or else meets it at its deadline.
    pub(super) fn wait_for(
        &mut self,
        until: EventId,
        event: EventId,
        start: Time,
        window: Window,
    ) -> Option<()> {
        if self.bring_about(until, Window { from: start.into(), ..window }).is_some() {
            return Some(());
        }
        self.waits += 1;
        self.bring_about(event, Window { from: window.to?, ..window }).map(drop)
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
