//! Which of the duties in force a conflict's sentence can do without.
//!
//! A rule that has fired several times has the same duty in force several times over, and seldom
//! do all of them clash. Only such repeats are left out, and only where the rest are sure to clash.

use itertools::Itertools;

use super::Explainer;
use super::conflict::ClashingDuty;
use crate::sleec::trace::Time;

impl ClashingDuty<'_> {
    /// The first and last instants of its window from `now` on.
    fn left(&self, now: Time) -> (i128, i128) {
        let window = self.obligation.window;
        (window.from.max(now.into()), window.to.unwrap_or(i128::MAX))
    }

    /// Whether its firing leaves no other way than to meet it.
    fn is_binding(&self) -> bool {
        !self.obligation.has_siblings && self.obligation.duty.fallback.is_none()
    }

    fn repeats(&self, other: &Self) -> bool {
        self.rule == other.rule && self.obligation.duty.id == other.obligation.duty.id
    }

    /// Whether meeting this is sure to meet a repeat of it too.
    fn implies(&self, other: &Self, now: Time) -> bool {
        let is_demand = self.obligation.duty.is_demand();
        let (inner, outer) = if is_demand { (self, other) } else { (other, self) };
        let (inner, outer) = (inner.left(now), outer.left(now));
        self.repeats(other) && self.is_binding() && outer.0 <= inner.0 && inner.1 <= outer.1
    }
}

impl Explainer<'_> {
    pub(super) fn drop_needless(&self, duties: &mut Vec<ClashingDuty>, now: Time) {
        let mut place = 0;
        while place < duties.len() {
            let is_implied =
                |other: usize| other != place && duties[other].implies(&duties[place], now);
            match (0..duties.len()).any(is_implied) {
                true => drop(duties.remove(place)),
                false => place += 1,
            }
        }
        let mut firings = duties.iter().map(|it| (it.rule, it.fired)).unique();
        let Some(needed) = firings.find_map(|firing| {
            let ways = duties.iter().positions(|it| (it.rule, it.fired) == firing);
            let blocked: Option<Vec<_>> = ways.map(|way| self.blocked(way, duties, now)).collect();
            blocked.map(|each| each.concat())
        }) else {
            return;
        };
        let is_kept = |(place, duty): (usize, &ClashingDuty)| {
            needed.contains(&place) || !needed.iter().any(|&it| duties[it].repeats(duty))
        };
        let mut kept = duties.iter().enumerate().map(is_kept).collect_vec().into_iter();
        duties.retain(|_| kept.next() == Some(true));
    }

    /// The place of a demand, and those of the fewest duties that rule out all of its window.
    fn blocked(&self, place: usize, duties: &[ClashingDuty], now: Time) -> Option<Vec<usize>> {
        let demand = duties[place].obligation.duty;
        if !demand.is_demand() || demand.fallback.is_some() {
            return None;
        }
        let (brought, rivals) =
            (self.ties.brings(demand.event.id), self.ties.rivals(demand.event.id));
        let blocks = |other: &ClashingDuty| {
            let (duty, (from, to)) = (other.obligation.duty, other.left(now));
            match duty.is_demand() {
                true => from == to && rivals.contains(&duty.event.id),
                false => brought.contains(&duty.event.id),
            }
        };
        let blockers = duties.iter().positions(|it| it.is_binding() && blocks(it)).collect_vec();
        let (mut free, last) = duties[place].left(now);
        let mut needed = vec![place];
        loop {
            let begun = blockers.iter().copied().filter(|&it| duties[it].left(now).0 <= free);
            let longest = begun.max_by_key(|&it| duties[it].left(now).1)?;
            let end = Some(duties[longest].left(now).1).filter(|&end| end >= free)?;
            needed.push(longest);
            if end >= last {
                return Some(needed);
            }
            free = end + 1;
        }
    }
}
