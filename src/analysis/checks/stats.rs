//! Where the time of a run went.

use std::ops::AddAssign;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::subject::Check;
use crate::base::budget::Counts;
use crate::base::clock;

/// One for each check, and a last for the warnings.
const SLOTS: usize = Check::ALL.len() + 1;

fn slot(check: Option<Check>) -> usize {
    check.map_or(SLOTS - 1, |check| check as usize)
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stats {
    pub counts: Counts,
    times: [Duration; SLOTS],
}

impl Stats {
    /// Summed over all threads. `None` stands for the warnings.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn time(&self, check: Option<Check>) -> Duration {
        self.times[slot(check)]
    }
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Stats) {
        self.counts += other.counts;
        self.times.iter_mut().zip(other.times).for_each(|(sum, time)| *sum += time);
    }
}

/// Nanoseconds, added to from any thread.
#[derive(Default)]
pub(crate) struct Stopwatches([AtomicU64; SLOTS]);

impl Stopwatches {
    pub(super) fn time<T>(&self, check: Option<Check>, work: impl FnOnce() -> T) -> T {
        let now = clock::current();
        let (start, result) = (now(), work());
        let elapsed = now().saturating_sub(start);
        self.0[slot(check)].fetch_add(elapsed.as_nanos() as u64, Ordering::Relaxed);
        result
    }

    pub(super) fn read(&self, counts: Counts) -> Stats {
        let times = self.0.each_ref().map(|it| Duration::from_nanos(it.load(Ordering::Relaxed)));
        Stats { counts, times }
    }
}
