//! The options that limit a search.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;

use crate::api::{Options, Solver};

/// The options of any command that searches for traces.
#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct SearchArgs {
    /// The number of threads; the output does not depend on it [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = positive, allow_negative_numbers = true)]
    jobs: Option<NonZeroUsize>,

    /// The time limit for the whole run; what is undecided by then is unknown
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    max_time: Option<f64>,

    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct LimitArgs {
    /// The most objects (states and occurrences of events) in a searched trace
    #[arg(long, value_name = "N", default_value_t = Options::default().settings.bound)]
    #[arg(allow_negative_numbers = true)]
    bound: usize,

    /// The time limit for one query
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    #[arg(default_value_t = Options::default().settings.timeout.as_secs_f64())]
    timeout: f64,

    /// Who decides the queries [default: auto]
    #[arg(long, value_enum)]
    solver: Option<Solver>,

    /// Send every query whole to the solver: a slower, second route to the same verdicts
    #[arg(long)]
    no_shortcuts: bool,
}

impl SearchArgs {
    /// The run's time counts from this call.
    pub fn options(&self) -> Options {
        let options = self.limits.options().jobs(self.jobs.map_or(0, NonZeroUsize::get));
        self.max_time.map(duration).into_iter().fold(options, Options::ending_in)
    }
}

impl LimitArgs {
    /// The same options, for another process.
    pub fn arguments(&self) -> Vec<String> {
        let mut words =
            vec![format!("--bound={}", self.bound), format!("--timeout={}", self.timeout)];
        words.extend(self.no_shortcuts.then(|| "--no-shortcuts".to_owned()));
        words.extend((self.solver == Some(Solver::Z3)).then(|| "--solver=z3".to_owned()));
        words
    }

    /// Whether it is left to wfcheck who decides the queries.
    pub fn has_default_route(&self) -> bool {
        self.solver.is_none() && !self.no_shortcuts
    }

    pub fn options(&self) -> Options {
        let options = Options::default().bound(self.bound).timeout(duration(self.timeout));
        options.shortcuts(!self.no_shortcuts).solver(self.solver.unwrap_or_default())
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

pub(super) fn positive(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}

pub(super) fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("give a number of seconds, such as 30 or 0.5")
}
