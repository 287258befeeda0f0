//! `--stats`: where the time went.

use std::time::Duration;

use crate::api::{Check, Findings};

/// The time on the clock for each stage of a run.
pub(super) struct Stages {
    pub reading: Duration,
    pub checking: Duration,
    pub reporting: Duration,
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub(super) fn render(stages: &Stages, findings: &Findings) -> String {
    let total = findings.figures().stats;
    let row = |name: &str, time| format!("{name:<20}{:>10.1} ms\n", milliseconds(time));
    let mut text = row("reading", stages.reading) + &row("checking", stages.checking);
    for check in Check::ALL.iter().copied().map(Some).chain([None]) {
        text += &row(&format!("  {}", check.map_or("warnings", Check::name)), total.time(check));
    }
    let counts = total.counts;
    text + &row("reporting", stages.reporting)
        + &format!(
            "The times within checking are summed over all threads.\n{} queries: {} settled by a \
             guess, {} by a search, with {} solver calls ({} to Z3).\n",
            counts.guesses + counts.searches,
            counts.guesses,
            counts.searches,
            counts.solver_calls,
            counts.z3_calls
        )
}
