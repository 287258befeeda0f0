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
    /// For `every`, the seconds for which an occurrence renews it. Its `due` is `None` from a missed
    /// deadline to the next occurrence.
    pub period: i128,
    /// Each part needs one of its ways met. A fact has a part for each response. A rule has just one,
    /// until it gives way.
    pub part: usize,
    pub is_fallback: bool,
    pub stance: Stance,
}

/// How a way stands to priorities. A part *gives way* once none of its ways is `Yielding` any more,
/// provided that each failure so far has been excused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stance {
    /// Its part cannot give way.
    Firm,
    /// It has not failed, and may be excused if it does.
    Yielding,
    /// A prohibition or an `every` that has been excused. It can no longer be met, and each further
    /// failure has to be excused too.
    Excused,
    /// The same, in a part of its own, after its firing has given way. It is met if it lasts out.
    Tolerant,
    /// A demand with no deadline that can still be met, but for which giving way does not wait.
    Spare,
    /// An `every` whose deadline has passed with no state. It is met only if no state follows.
    Overdue,
    /// Of a higher rule, and followed only to know what that has in force.
    Watched,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Open,
    /// The event of a demand has happened, or the window of a prohibition has passed without its own.
    Met,
    /// Its `until` event has happened.
    Cancelled,
    Failed,
}

/// Which of several firings that are the same but for a delay can be the first to break their rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeps {
    Oldest,
    Newest,
    All,
}

impl Keeps {
    pub fn of(ways: &[Way]) -> Self {
        let timed = || ways.iter().filter(|way| way.times().next().is_some());
        let is_plain_demand = |it: &Way, stance| {
            it.duty.is_demand() && it.duty.fallback.is_none() && it.stance == stance
        };
        match timed().all(|way| way.opens.is_none()) {
            true if timed().all(|way| !way.duty.is_demand()) => Keeps::Newest,
            true if timed().all(|way| is_plain_demand(way, Stance::Firm)) => Keeps::Oldest,
            true if timed().all(|way| is_plain_demand(way, Stance::Watched)) => Keeps::Newest,
            _ => Keeps::All,
        }
    }
}

impl<'s> Way<'s> {
    /// An obligation that starts at `now`, before that state has been read.
    pub(super) fn new(duty: &'s Obligation, window: Window, now: Time) -> Self {
        let opens = Some(if window.contains(window.from) { window.from } else { NEVER });
        let due = window.to.map(|to| to.max(now.into()));
        let way =
            Way { duty, opens, due, period: 0, part: 0, is_fallback: false, stance: Stance::Firm };
        match due.filter(|_| duty.is_recurring()) {
            Some(due) => Way { opens: None, period: due - i128::from(now), ..way },
            None => way,
        }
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
        if occurs && self.duty.is_recurring() {
            self.due = Some(now.saturating_add(self.period));
        }
        let (is_due, is_empty) =
            (self.due.is_some_and(|due| due <= now), self.opens == Some(NEVER));
        match self.duty.kind {
            Kind::DemandUntil(end) | Kind::ProhibitionUntil(end) | Kind::Recurring(Some(end))
                if ends(end.id) =>
            {
                Status::Cancelled
            }
            Kind::Demand | Kind::DemandUntil(_) if occurs => Status::Met,
            Kind::Demand | Kind::DemandUntil(_) | Kind::Recurring(_) if is_due && !may_come => {
                Status::Failed
            }
            Kind::Demand | Kind::DemandUntil(_) | Kind::Recurring(_) => Status::Open,
            Kind::Prohibition | Kind::ProhibitionUntil(_) if occurs => Status::Failed,
            Kind::Prohibition | Kind::ProhibitionUntil(_) if is_due || is_empty => Status::Met,
            Kind::Prohibition | Kind::ProhibitionUntil(_) => Status::Open,
        }
    }

    /// Whether it is a demand with no deadline. If that is never met, it failed at its start.
    pub fn is_endless_demand(self) -> bool {
        self.due.is_none() && self.duty.is_demand() && !self.duty.is_recurring()
    }

    /// Whether it is a demand with no deadline that would give way if it were barred.
    pub fn may_be_barred(self) -> bool {
        self.stance == Stance::Yielding && self.is_endless_demand()
    }

    /// Whether it meets its part if the trace ends here.
    pub fn can_end(self) -> bool {
        (!self.duty.is_demand() || self.duty.is_recurring()) && self.stance != Stance::Excused
    }

    /// What is left of it after a failure at `now` that does not end it.
    pub(super) fn after_failure(self, now: i128) -> Option<Self> {
        match self.duty.is_recurring() {
            true => Some(Way { due: None, ..self }),
            false => {
                (!self.duty.is_demand() && self.due.is_none_or(|due| now < due)).then_some(self)
            }
        }
    }

    /// The instants at which its window is still to open and to close.
    pub fn times(&self) -> impl Iterator<Item = i128> + use<> {
        [self.opens, self.due].into_iter().flatten().filter(|&time| time != NEVER)
    }

    pub fn delayed(self, seconds: i128) -> Self {
        let later = |time: i128| if time == NEVER { time } else { time.saturating_add(seconds) };
        Way { opens: self.opens.map(later), due: self.due.map(later), ..self }
    }
}
