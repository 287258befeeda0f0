//! What one state does to one obligation.

use super::{Kind, Obligation};
use crate::sleec::spec::EventId;
use crate::sleec::trace::{Time, Window};

/// When an empty window opens.
const NEVER: i128 = i128::MAX;

/// An obligation in force. What is left of a response is a choice among such ways of meeting it.
#[derive(Clone, Copy)]
pub(crate) struct Way<'s> {
    pub duty: &'s Obligation,
    /// `None` once the window is open.
    pub opens: Option<i128>,
    /// `None` for a window with no end.
    pub due: Option<i128>,
    /// Which response of a fact it serves. Each needs one of its ways met; a rule has just one.
    pub part: usize,
    pub is_fallback: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    /// The event of a demand has happened, or the window of a prohibition has passed without its own.
    Met,
    /// Its `until` event has happened.
    Cancelled,
    Failed,
}

impl<'s> Way<'s> {
    /// An obligation that starts at `now`, before that state has been read.
    pub(super) fn new(duty: &'s Obligation, window: Window, now: Time) -> Self {
        let opens = Some(if window.contains(window.from) { window.from } else { NEVER });
        let due = window.to.map(|to| to.max(now.into()));
        Way { duty, opens, due, part: 0, is_fallback: false }
    }

    /// Reads the state at `now`. States in which none of the obligation's events happens may be left
    /// out, except the one at `due`. If more events `may_come` in this state, a demand cannot fail yet.
    pub(super) fn step(
        &mut self,
        now: i128,
        happens: impl Fn(EventId) -> bool,
        ends: impl Fn(EventId) -> bool,
        may_come: bool,
    ) -> Status {
        self.opens = self.opens.filter(|&opens| opens > now);
        let occurs = self.opens.is_none() && happens(self.duty.event.id);
        let (is_due, is_empty) =
            (self.due.is_some_and(|due| due <= now), self.opens == Some(NEVER));
        match self.duty.kind {
            Kind::DemandUntil(end) | Kind::ProhibitionUntil(end) if ends(end.id) => {
                Status::Cancelled
            }
            Kind::Demand | Kind::DemandUntil(_) if occurs => Status::Met,
            Kind::Demand | Kind::DemandUntil(_) if is_due && !may_come => Status::Failed,
            Kind::Demand | Kind::DemandUntil(_) => Status::Open,
            Kind::Prohibition | Kind::ProhibitionUntil(_) if occurs => Status::Failed,
            Kind::Prohibition | Kind::ProhibitionUntil(_) if is_due || is_empty => Status::Met,
            Kind::Prohibition | Kind::ProhibitionUntil(_) => Status::Open,
        }
    }

    /// Whether it is a demand with no deadline. If that is never met, it failed at its start.
    pub(super) fn is_endless_demand(self) -> bool {
        self.due.is_none() && self.duty.is_demand()
    }

    pub fn delayed(self, seconds: i128) -> Self {
        let later = |time: i128| if time == NEVER { time } else { time.saturating_add(seconds) };
        Way { opens: self.opens.map(later), due: self.due.map(later), ..self }
    }
}
