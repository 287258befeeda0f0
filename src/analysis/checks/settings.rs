//! The settings of a run of the checks.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::budget::Limits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The most objects in a searched trace.
    pub bound: usize,
    /// The time limit for one query.
    pub timeout: Duration,
    /// Keep the trace behind every verdict that a trace settles.
    pub witnesses: bool,
    /// The most traces for one finding.
    pub examples: usize,
    /// Look for impossible relations, constant conditions and dead defeaters.
    pub warnings: bool,
    /// If this is off, every query goes to Z3 with the whole file. No verdict depends on it.
    pub shortcuts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            bound: 2000,
            timeout: Duration::from_secs(10),
            witnesses: false,
            examples: 1,
            warnings: false,
            shortcuts: true,
        }
    }
}

impl Settings {
    pub fn limits(&self) -> Limits {
        Limits { bound: self.bound, timeout: self.timeout, shortcuts: self.shortcuts }
    }
}

/// Lets the caller cancel a run and follow its progress.
#[derive(Clone, Copy)]
pub(crate) struct Control<'c> {
    /// Once set, it must stay set. What is not decided by then is unknown.
    pub cancelled: &'c AtomicBool,
    /// Called from any thread with a number of subjects that have just been decided.
    pub progress: &'c (dyn Fn(usize) + Sync),
}

impl Default for Control<'_> {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Control { cancelled: &NEVER, progress: &|_| {} }
    }
}
