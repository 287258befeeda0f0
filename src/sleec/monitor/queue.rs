//! A queue of firings that are the same but for a delay. A series of them at equal intervals is
//! stored as one run.

use std::collections::VecDeque;

use crate::sleec::trace::Time;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Debug)]
pub(super) struct Waiter {
    /// When its first window opens or closes.
    pub alarm: Time,
    /// Its time and line.
    pub fired: (Time, u64),
}

/// `count` waiters, each so many seconds and lines after the one before.
#[derive(Clone)]
struct Run {
    first: Waiter,
    step: (u32, u32),
    count: u32,
}

impl Run {
    fn at(&self, place: u32) -> Option<Waiter> {
        let seconds = Time::from(self.step.0).checked_mul(place.into())?;
        let lines = u64::from(self.step.1) * u64::from(place);
        let Waiter { alarm, fired: (time, line) } = self.first;
        let fired = (time.checked_add(seconds)?, line.checked_add(lines)?);
        Some(Waiter { alarm: alarm.checked_add(seconds)?, fired })
    }

    fn extend(&mut self, next: Waiter) -> Option<()> {
        if self.count == 1 {
            let lines = next.fired.1.checked_sub(self.first.fired.1)?;
            self.step = ((next.alarm - self.first.alarm).try_into().ok()?, lines.try_into().ok()?);
        }
        self.count = self.count.checked_add(1).filter(|_| self.at(self.count) == Some(next))?;
        Some(())
    }
}

/// In the order of their alarms.
#[derive(Clone, Default)]
pub(super) struct Queue(VecDeque<Run>);

impl Queue {
    pub fn len(&self) -> u64 {
        self.0.iter().map(|run| u64::from(run.count)).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = Waiter> {
        self.0.iter().flat_map(|run| (0..run.count).filter_map(|place| run.at(place)))
    }

    /// Each run as its first waiter, the seconds from one to the next, and their number.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = (Waiter, u32, u32)> {
        self.0.iter().map(|run| (run.first, run.step.0, run.count))
    }

    /// The queue with these [runs](Self::runs), if they are in order.
    pub fn of_runs(runs: impl Iterator<Item = (Waiter, u32, u32)>) -> Option<Self> {
        let mut queue = Queue::default();
        for (first, seconds, count) in runs {
            let run = Run { first, step: (seconds, 0), count };
            let is_later = queue.last().is_none_or(|last| last.alarm < first.alarm);
            run.at(count.checked_sub(1)?).filter(|_| is_later && (seconds > 0 || count == 1))?;
            queue.0.push_back(run);
        }
        Some(queue)
    }

    pub fn last(&self) -> Option<Waiter> {
        self.0.back().and_then(|run| run.at(run.count - 1))
    }

    pub fn push(&mut self, waiter: Waiter) {
        if self.0.back_mut().and_then(|run| run.extend(waiter)).is_none() {
            self.0.push_back(Run { first: waiter, step: (0, 0), count: 1 });
        }
    }

    pub fn pop(&mut self) -> Option<Waiter> {
        let run = self.0.pop_front()?;
        if let Some(first) = run.at(1).filter(|_| run.count > 1) {
            self.0.push_front(Run { first, count: run.count - 1, ..run });
        }
        Some(run.first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiters_come_out_as_they_went_in() {
        let waiter = |time: Time| Waiter { alarm: time + 60, fired: (time, time as u64 + 2) };
        let waiters = [0, 2, 4, 6, 7, 20, 21, 22].map(waiter);
        let mut queue = Queue::default();
        waiters.into_iter().for_each(|it| queue.push(it));
        assert_eq!((queue.0.len(), queue.len(), queue.last()), (3, 8, Some(waiter(22))));
        assert!(std::iter::from_fn(|| queue.pop()).eq(waiters));
    }
}
