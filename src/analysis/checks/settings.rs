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
    /// The work for realizability, which goes with the situational check. `None` leaves it out.
    pub game: Option<Allowance>,
}

/// Repairs spare their work on a part with more rules than this.
pub(super) const CROWD: usize = 24;

/// An amount of work for the game, for each part of a file and for all together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub(super) for_a_part: usize,
    /// For a [crowd](CROWD) in which there is a conflict.
    pub(super) for_a_crowded_part: usize,
    pub(super) for_a_file: usize,
}

impl Allowance {
    pub const BESIDE_THE_CHECKS: Self = Allowance::of(2_000_000, 4_000_000);
    pub const ALONE: Self = Allowance::of(60_000_000, 240_000_000);
    /// The cores of a crowded part can wait until its conflicts have been mended.
    pub const BEFORE_REPAIRS: Self =
        Allowance { for_a_crowded_part: Self::BRIEF.for_a_part, ..Self::BESIDE_THE_CHECKS };
    pub const BRIEF: Self = Allowance::of(200_000, 400_000);

    const fn of(for_a_part: usize, for_a_file: usize) -> Self {
        Allowance { for_a_part, for_a_crowded_part: for_a_part, for_a_file }
    }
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
            game: Some(Allowance::BESIDE_THE_CHECKS),
        }
    }
}

impl Settings {
    pub fn limits(&self) -> Limits {
        Limits {
            bound: self.bound,
            timeout: self.timeout,
            shortcuts: self.shortcuts,
            counts_clauses: false,
        }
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
