//! What a search may spend, and why it stops without an answer.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use super::clock::{self, Clock};

/// Why a search ended with neither a solution nor a refutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Bound,
    Timeout,
    /// The whole run has reached its time limit.
    MaxTime,
    Cancelled,
    /// Z3 gave up, or a number grew too large.
    Solver,
    /// This solver leaves the problem to a Z3 context of its own. No caller of the search sees this.
    HandOver,
    /// The problem needs Z3, and this build lacks it.
    #[cfg_attr(feature = "z3", expect(dead_code))]
    NoZ3,
}

/// Counts the work of searches, from any thread.
#[derive(Debug, Default)]
pub(crate) struct Effort {
    guesses: AtomicU64,
    searches: AtomicU64,
    solver_calls: AtomicU64,
    z3_calls: AtomicU64,
    steps: AtomicU64,
}

/// A reading of an [`Effort`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// Queries that the caller settled with no search.
    pub guesses: u64,
    /// A query that is handed over to Z3 counts once.
    pub searches: u64,
    /// To either solver.
    pub solver_calls: u64,
    pub z3_calls: u64,
    /// The clauses that went to a solver, and the steps on automata.
    pub steps: u64,
}

impl Counts {
    /// All of it as one number, which unlike a time is the same in every run. Each count is weighted
    /// by about how many steps take as long.
    pub fn work(&self) -> u64 {
        self.steps + 40 * self.guesses + 150 * self.solver_calls + 30_000 * self.z3_calls
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.guesses += other.guesses;
        self.searches += other.searches;
        self.solver_calls += other.solver_calls;
        self.z3_calls += other.z3_calls;
        self.steps += other.steps;
    }
}

impl Effort {
    pub fn counts(&self) -> Counts {
        let read = |count: &AtomicU64| count.load(Ordering::Relaxed);
        Counts {
            guesses: read(&self.guesses),
            searches: read(&self.searches),
            solver_calls: read(&self.solver_calls),
            z3_calls: read(&self.z3_calls),
            steps: read(&self.steps),
        }
    }

    pub fn count_guess(&self) {
        self.guesses.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count_search(&self) {
        self.searches.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count_steps(&self, steps: usize) {
        self.steps.fetch_add(steps as u64, Ordering::Relaxed);
    }

    pub fn count_solver_call(&self) {
        self.solver_calls.fetch_add(1, Ordering::Relaxed);
    }

    #[cfg(feature = "z3")]
    pub fn count_z3_call(&self) {
        self.z3_calls.fetch_add(1, Ordering::Relaxed);
    }
}

/// Who decides the queries of a search. Either gives the same verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Solver {
    /// A guess, then the built-in solver, and Z3 for what is left
    #[default]
    Auto,
    /// Z3 alone, on the part of the file that a query needs
    Z3,
}

/// The limits of each search of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The most objects in a candidate solution.
    pub bound: usize,
    pub timeout: Duration,
    /// When the whole run has to end, on the [`clock`].
    pub run_ends: Option<Duration>,
    /// Who tries before the query gets a Z3 context of its own.
    pub first_solver: Option<Solver>,
    /// Whether each object brings so many clauses that a search on a cycle has to count those too.
    pub counts_clauses: bool,
}

/// The limits of one search, whose clock is running.
pub(crate) struct Budget<'r> {
    pub limits: Limits,
    pub effort: &'r Effort,
    now: Clock,
    deadline: Option<Duration>,
    /// The [work](Counts::work) at which it stops.
    work_ends: Option<u64>,
    cancelled: &'r AtomicBool,
}

impl<'r> Budget<'r> {
    pub fn start(limits: Limits, cancelled: &'r AtomicBool, effort: &'r Effort) -> Self {
        let now = clock::current();
        Budget {
            limits,
            effort,
            now,
            deadline: now().checked_add(limits.timeout),
            work_ends: None,
            cancelled,
        }
    }

    /// The same limits with the clock started anew, and with this bound.
    pub fn again(&self, bound: usize) -> Self {
        Budget::start(Limits { bound, ..self.limits }, self.cancelled, self.effort)
    }

    /// The first part of what time there is, with this bound.
    pub fn part(&self, bound: usize, share: f64) -> Self {
        let time = Duration::try_from_secs_f64(self.limits.timeout.as_secs_f64() * share).ok();
        let own = time.and_then(|it| (self.now)().checked_add(it));
        let deadline = own.into_iter().chain(self.deadline).min();
        Budget { limits: Limits { bound, ..self.limits }, deadline, ..*self }
    }

    /// For a search that the verdict does not wait on. It gets a quarter of the time limit at most, and
    /// mostly ends sooner, after so much work for each second of that limit.
    pub fn aside(&self, bound: usize, work_a_second: f64) -> Self {
        let work = (self.limits.timeout.as_secs_f64() * work_a_second) as u64;
        let work_ends = self.effort.counts().work().checked_add(work);
        Budget { work_ends, ..self.again(bound).part(bound, 0.25) }
    }

    /// Once this fails it fails for good.
    pub fn check(&self) -> Result<(), Stop> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Stop::Cancelled);
        }
        let has_come = |time: Option<Duration>| time.is_some_and(|it| (self.now)() >= it);
        if has_come(self.limits.run_ends) {
            Err(Stop::MaxTime)
        } else if has_come(self.deadline)
            || self.work_ends.is_some_and(|it| self.effort.counts().work() >= it)
        {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
    }
}
