//! What the five check commands share: their options, and the run itself.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use rayon::prelude::*;

use super::inputs::InputArgs;
use super::output::{OutputArgs, complain};
use super::selection::Selection;
use super::stats::{self, Stages};
use super::status::Status;
use super::{progress, proofs, watch};
use crate::analysis::checks::{self, Control, Settings};
use crate::analysis::repair::{self, Problem};
use crate::base::workers;
use crate::report::FileReport;
use crate::sleec::spec::Spec;

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    inputs: InputArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Also give the trace behind each verdict that a trace settles
    #[arg(long, help_heading = "Output")]
    witnesses: bool,

    /// Give up to this many traces for a finding, which differ in their events or defeaters
    #[arg(long, value_name = "N", default_value = "1", value_parser = positive)]
    #[arg(help_heading = "Output", allow_negative_numbers = true)]
    examples: NonZeroUsize,

    /// Write a proof into this folder for each verdict that rests on a refutation
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    proofs: Option<PathBuf>,

    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,

    /// Say on standard error where the time went
    #[arg(long, help_heading = "Output")]
    stats: bool,

    #[command(flatten)]
    search: SearchArgs,
}

/// The options of any command that searches for traces.
#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct SearchArgs {
    /// The number of threads; the output does not depend on it [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = positive, allow_negative_numbers = true)]
    pub jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct LimitArgs {
    /// The most objects (states and occurrences of events) in a searched trace
    #[arg(long, value_name = "N", default_value_t = Settings::default().bound)]
    #[arg(allow_negative_numbers = true)]
    bound: usize,

    /// The time limit for one query
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    #[arg(default_value_t = Settings::default().timeout.as_secs_f64())]
    timeout: f64,

    /// Send every query whole to the solver: a slower, second route to the same verdicts
    #[arg(long)]
    no_shortcuts: bool,
}

impl SearchArgs {
    pub fn settings(&self) -> Settings {
        self.limits.settings()
    }
}

impl LimitArgs {
    /// The same options, for another process.
    pub fn arguments(&self) -> Vec<String> {
        let mut words =
            vec![format!("--bound={}", self.bound), format!("--timeout={}", self.timeout)];
        words.extend(self.no_shortcuts.then(|| "--no-shortcuts".to_owned()));
        words
    }

    pub fn settings(&self) -> Settings {
        Settings {
            bound: self.bound,
            timeout: Duration::try_from_secs_f64(self.timeout).unwrap_or(Duration::MAX),
            shortcuts: !self.no_shortcuts,
            ..Settings::default()
        }
    }
}

impl CheckArgs {
    pub fn run(&self, selection: &Selection) -> Status {
        let once = || self.run_once(selection);
        if self.watch { watch::repeat(&self.inputs, once) } else { once() }
    }

    fn run_once(&self, selection: &Selection) -> Status {
        let settings = Settings {
            witnesses: self.witnesses,
            examples: self.examples.get(),
            warnings: selection.is_everything(),
            ..self.search.settings()
        };
        workers::run(self.search.jobs, || {
            let mut clock = Instant::now();
            let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();
            let mut files = self.inputs.load();
            selection.report_missing_names(&mut files);
            let reading = lap();
            check_files(&mut files, selection, &settings);
            if self.output.shows_patches() && selection.is_everything() {
                find_fixes(&mut files, &settings, repair::affordable);
            }
            let checking = lap();
            let written = self
                .proofs
                .as_ref()
                .map_or(Status::Clean, |folder| proofs::write_all(folder, &files));
            let status = written.max(self.output.emit(&files, selection.detail()));
            if self.stats {
                let stages = Stages { reading, checking, reporting: lap() };
                complain(&stats::render(&stages, &files), false);
            }
            if !self.watch {
                // The process is about to end, and freeing it all would take one thread a while.
                std::mem::forget(files);
            }
            status
        })
    }
}

/// Fills in the findings of each file that was read without errors.
pub(super) fn check_files(files: &mut [FileReport], selection: &Selection, settings: &Settings) {
    let subjects: Vec<_> = (files.iter())
        .map(|file| file.spec().map(|spec| selection.subjects(spec)).unwrap_or_default())
        .collect();
    progress::showing(subjects.iter().map(Vec::len).sum(), |progress| {
        let control = Control { progress, ..Control::default() };
        files.par_iter_mut().zip(&subjects).with_max_len(1).for_each(|(file, subjects)| {
            if let Some(spec) = file.spec() {
                file.findings = checks::run(spec, subjects, settings, control);
            }
        });
    });
}

/// Fills in the fixes of files that have been through all five checks, for the `most` problems
/// of each.
pub(super) fn find_fixes(files: &mut [FileReport], settings: &Settings, most: fn(&Spec) -> usize) {
    let problems = |file: &FileReport| -> Vec<_> {
        Problem::all(&file.findings).into_iter().take(file.spec().map_or(0, most)).collect()
    };
    let problems: Vec<_> = files.iter().map(problems).collect();
    progress::showing(problems.iter().map(Vec::len).sum(), |progress| {
        let control = Control { progress, ..Control::default() };
        files.par_iter_mut().zip(problems).with_max_len(1).for_each(|(file, problems)| {
            if let Some(spec) = file.spec().filter(|_| !problems.is_empty()) {
                file.fixes = repair::fixes(spec, &file.findings, problems, settings, control);
            }
        });
    });
}

pub(super) fn positive(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}

pub(super) fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("give a number of seconds, such as 30 or 0.5")
}
