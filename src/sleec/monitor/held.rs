//! What a state does to obligations when its second may hold several states.
//!
//! Obligations count whole seconds. In each but the last state of a second, deadlines are *held*:
//! they are shown to the obligations as one second later, so that a window stays open for the rest of
//! its last second. A demand that the rest of the second will not meet is *lost*, and fails at once,
//! which lets what takes over see all that the demand saw of that second.

use std::borrow::Cow;

use super::instant::Instant;
use crate::sleec::obligation::{InForce, Norm, Observation, Progress, Stance, Way};
use crate::sleec::spec::Obstacle;
use crate::sleec::trace::State;

impl Instant<'_> {
    /// What is left of a rule that fires here, with its deadlines held. A guard forbids only the
    /// occurrence that fires it, and so is not held.
    pub fn fire<'s>(&self, norm: &'s Norm) -> Progress<'s> {
        match (self.start_rule(norm), norm) {
            (Progress::Open(mut ways), Norm::Guard(guard)) => {
                ways.retain(|way| way.duty.id != guard.id);
                if ways.is_empty() { Progress::Met } else { Progress::Open(ways) }
            }
            (progress, _) => progress,
        }
    }

    /// What this state makes of a firing that is open.
    pub fn follow<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        self.conclude(self.advance(&self.shown(ways)))
    }

    /// Makes the deadlines true again after a start or an advance in this state, and hands over
    /// from each demand that can no longer be met.
    pub fn conclude<'s>(&self, progress: Progress<'s>) -> Progress<'s> {
        let (false, Progress::Open(held)) = (self.ends_its_second(), &progress) else {
            return progress;
        };
        let ways = moved(held, |_| -1);
        let Some(failing) = self.with_lost_ones_due(&ways) else { return Progress::Open(ways) };
        match self.hand_over(&State::at(self.state.time)).advance(&failing) {
            Progress::Open(held) => self.conclude(self.advance(&held)),
            settled => settled,
        }
    }

    /// The same for a higher rule: what is left of one of its firings, or with `None` a new one.
    pub fn watch<'s>(
        &self,
        obstacle: Obstacle,
        norm: &'s Norm,
        ways: Option<&[Way<'s>]>,
    ) -> InForce<'s> {
        let mut found = InForce::new(obstacle);
        match ways {
            None => found.fire(self, norm),
            Some(ways) => self.advance_watched(&mut found, &self.shown(ways)),
        }
        if self.ends_its_second() {
            return found;
        }
        let mut left = Vec::new();
        while let Some(held) = found.left.pop() {
            let ways = moved(&held, |_| -1);
            let Some(failing) = self.with_lost_ones_due(&ways) else {
                left.push(ways);
                continue;
            };
            let mut handed = InForce::new(obstacle);
            handed.advance(&self.hand_over(&State::at(self.state.time)), &failing);
            handed.left.iter().for_each(|held| self.advance_watched(&mut found, held));
        }
        found.left = left;
        found
    }

    /// A period of an `every` begins after the second in which it started or was renewed, so no
    /// occurrence in that second meets it.
    fn advance_watched<'s>(&self, found: &mut InForce<'s>, ways: &[Way<'s>]) {
        let earlier = found.in_the_way.len();
        found.advance(self, ways);
        if let [way] = ways
            && way.duty.is_recurring()
            && way.due == way.period.checked_add(self.state.time.into())
            && found.in_the_way.get(earlier).is_some_and(|it| it.id == way.duty.id)
        {
            found.in_the_way.remove(earlier);
        }
    }

    /// The ways as the obligations are shown them in this state.
    fn shown<'w, 's>(&self, ways: &'w [Way<'s>]) -> Cow<'w, [Way<'s>]> {
        if self.is_after_the_end {
            // An `every` asks nothing after the last state.
            let due = |way: &Way| way.due.filter(|_| !way.duty.is_recurring());
            return ways.iter().map(|way| Way { due: due(way), ..*way }).collect();
        }
        if self.ends_its_second() { ways.into() } else { moved(ways, |_| 1).into() }
    }

    /// If any of the ways is lost, all of them, with only the deadlines of the others held.
    fn with_lost_ones_due<'s>(&self, ways: &[Way<'s>]) -> Option<Vec<Way<'s>>> {
        // A firing that this second will meet must not give way first.
        let will_be_met = |way: &Way| way.stance == Stance::Spare && self.will_settle(way.duty);
        (!self.is_last && ways.iter().any(|way| self.is_lost(way)) && !ways.iter().any(will_be_met))
            .then(|| moved(ways, |way| i128::from(!self.is_lost(way))))
    }

    fn is_lost(&self, way: &Way) -> bool {
        let is_due = way.duty.is_demand() && way.due == Some(self.state.time.into());
        // No occurrence meets an `every` whose period is 0, and each makes it due anew. So it fails
        // early only that one time at which something can take over.
        let is_hopeless = way.duty.is_recurring() && way.period == 0;
        let can_wait = is_hopeless
            && way.duty.fallback.is_none()
            && !matches!(way.stance, Stance::Firm | Stance::Yielding);
        let will_be_met =
            || !is_hopeless && way.opens.is_none() && self.is_ahead(way.duty.event.id);
        is_due
            && !can_wait
            && !will_be_met()
            && !way.duty.until().is_some_and(|until| self.is_ahead(until.id))
    }
}

/// The same ways, with their deadlines later by so many seconds.
fn moved<'s>(ways: &[Way<'s>], seconds: impl Fn(&Way) -> i128) -> Vec<Way<'s>> {
    let move_one = |way: &Way<'s>| {
        let seconds = seconds(way);
        let period = way.period.saturating_add(if way.duty.is_recurring() { seconds } else { 0 });
        Way { due: way.due.map(|due| due.saturating_add(seconds)), period, ..*way }
    };
    ways.iter().map(move_one).collect()
}
