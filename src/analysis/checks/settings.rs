//! The settings of a run of the checks.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::budget::{Limits, Solver};
use crate::base::clock;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The most objects in a searched trace.
    pub bound: usize,
    /// The time limit for one query.
    pub timeout: Duration,
    /// When the whole run has to end, on the clock.
    pub run_ends: Option<Duration>,
    /// Keep the trace behind every verdict that a trace settles.
    pub witnesses: bool,
    /// The most traces for one finding.
    pub examples: usize,
    /// Look for impossible relations, constant conditions and dead defeaters.
    pub warnings: bool,
    /// If this is off, every query goes to Z3 with the whole file. No verdict depends on it.
    pub shortcuts: bool,
    pub solver: Solver,
    /// The work for realizability, which goes with the situational check. `None` leaves it out.
    pub game: Option<Allowance>,
}

/// More rules than this are a crowd, on which repairs and the search for clashes spare their work.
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
            solver: Solver::Auto,
            run_ends: None,
            game: Some(Allowance::BESIDE_THE_CHECKS),
        }
    }
}

impl Settings {
    /// Whether a query may be settled by a guess.
    pub(super) fn may_guess(&self) -> bool {
        self.shortcuts && self.solver == Solver::Auto
    }

    /// How many subjects are decided in turn, so that one trace or one Z3 solver can serve several.
    pub(super) fn batch_size(&self, rules: usize) -> usize {
        (1 + rules / 128).max(if self.solver == Solver::Z3 { 12 } else { 1 })
    }

    pub fn is_out_of_time(&self) -> bool {
        self.run_ends.is_some_and(|it| clock::current()() >= it)
    }

    pub fn limits(&self) -> Limits {
        Limits {
            bound: self.bound,
            timeout: self.timeout,
            run_ends: self.run_ends,
            first_solver: self.shortcuts.then_some(self.solver),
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
