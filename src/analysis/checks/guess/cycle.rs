//! Guessing on a cycle, such as a reminder that sets off the next. Once two rounds are alike, the guess
//! skips ahead to the next time at which something can change.

use super::{Guess, Manner};
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::EventId;
use crate::sleec::trace::{LONGEST_ROUND, Skip, Time, Window};

/// So many rounds before a change are written out.
const ROUNDS_KEPT: Time = 3;

impl Guess<'_> {
    /// On a cycle, cancels a demand that starts at `start`, or else meets it at its deadline. Says
    /// whether it did. Nowhere else does a guess count on an `until` event.
    pub(super) fn puts_off(&mut self, duty: &Obligation, start: Time, window: Window) -> bool {
        let event = duty.event.id;
        let comes_again = || self.times_of(event).next().is_some_and(|first| first <= start);
        if !self.is_patient() || !comes_again() || self.first_in(event, window).is_some() {
            return false;
        }
        let meanwhile = Window { from: start.into(), ..window };
        let deadline = window.to.filter(|&it| duty.limit.opens_late() && window.contains(it));
        duty.until().is_some_and(|it| self.bring_about(it.id, meanwhile).is_some())
            || deadline
                .is_some_and(|from| self.bring_about(event, Window { from, ..window }).is_some())
    }

    /// Puts the earliest occurrence first in the queue, and skips the rounds that it would start. It
    /// fails if nothing will ever end them.
    pub(super) fn look_for_a_round(&mut self) -> Option<()> {
        self.waiting.make_contiguous().sort_by_key(|it| it.1);
        let Some(&(event, now)) = self.waiting.front() else { return Some(()) };
        let period = (self.times_before(event, now).take(LONGEST_ROUND))
            .filter_map(|it| now.checked_sub(it))
            .find(|&it| self.repeats_with(it, now) == Some(true));
        let Some(period) = period else { return Some(()) };
        let rounds = self.next_change(period, now)?.checked_sub(now)? / period - ROUNDS_KEPT;
        let has_one_period = self.skips.iter().all(|it| it.period == period);
        if rounds > 0 && has_one_period && self.manner == (Manner::Patient { may_skip: true }) {
            self.skip(Skip { from: now, period, rounds });
        }
        Some(())
    }

    /// Whether the two rounds before `now` are alike, and the next has begun in the same way.
    fn repeats_with(&self, period: Time, now: Time) -> Option<bool> {
        let start = now.checked_sub(period.checked_mul(2)?)?;
        let free_from = self.skips.last().map_or(self.earliest.saturating_add(1), |it| it.end());
        let round = |from: Time| {
            let states = self.states.range(from..from + period).map(|it| &it.1.state);
            states.map(move |it| (it.time - from, &it.events, &it.measures))
        };
        let came_before = |(&time, partial): (&Time, &super::PartialState)| {
            let mut events = partial.state.events.iter();
            events.all(|&it| self.occurrences.contains(&(it, time - period)))
                && self.states.contains_key(&(time - period))
        };
        let mut next = self.states.range(now..now.checked_add(period)?);
        Some(start >= free_from && round(start).eq(round(now - period)) && next.all(came_before))
    }

    /// The first time after `now` at which a state, a deadline or the edge of a window lies, leaving
    /// aside what each round brings anew.
    fn next_change(&self, period: Time, now: Time) -> Option<Time> {
        let (step, long_ago) = (i128::from(period), i128::from(now - 2 * period));
        let is_renewed = |&(event, from, to): &(EventId, i128, i128)| {
            let has =
                |shift| self.banned.contains(&(event, from + shift, to.saturating_add(shift)));
            has(step) || has(-step)
        };
        let bans = self.banned.iter().filter(|it| !is_renewed(it)).flat_map(|it| [it.1, it.2]);
        let lasting = self.lasting.iter().filter(|it| it.0.from < long_ago).flat_map(|it| it.0.to);
        let slower = self.renewals.iter().filter(|it| it.period > period);
        let deadlines = slower.map(|it| it.from.saturating_add(it.period));
        let edges = bans.chain(lasting).filter_map(|it| Time::try_from(it).ok());
        let state = self.states.range(now + period..).next().map(|it| *it.0);
        edges.chain(deadlines).chain(state).filter(|&it| it >= now - period).min()
    }

    /// Moves the round that has begun to the end of a skip.
    fn skip(&mut self, skip: Skip) {
        let (begun, delay) = (skip.from..skip.from + skip.period, skip.end() - skip.from);
        let times = Vec::from_iter(self.states.range(begun.clone()).map(|it| *it.0));
        for time in times {
            let Some(mut partial) = self.states.remove(&time) else { continue };
            partial.state.time += delay;
            for &event in &partial.state.events {
                self.occurrences.remove(&(event, time));
                self.occurrences.insert((event, time + delay));
            }
            self.states.insert(time + delay, partial);
        }
        let waiting = self.waiting.iter_mut().map(|it| &mut it.1).filter(|it| begun.contains(it));
        let faster = self.renewals.iter_mut().filter(|it| it.period <= skip.period);
        waiting.chain(faster.map(|it| &mut it.from)).for_each(|time| *time += delay);
        // What the last written round forbids, the last skipped one does too.
        let (last_round, delay) = (i128::from(skip.from - skip.period), i128::from(delay));
        let bans = self.banned.iter().filter(|it| (last_round..skip.from.into()).contains(&it.1));
        let bans = Vec::from_iter(bans.map(|it| (it.0, it.1 + delay, it.2.saturating_add(delay))));
        self.banned.extend(bans);
        self.skips.push(skip);
    }
}
