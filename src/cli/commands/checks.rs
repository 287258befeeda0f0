//! `wfcheck check`, the four commands that run a part of it, and `wfcheck realizability`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use crate::api::{Check, Findings, Options};
use crate::cli::checking::{SearchArgs, positive};
use crate::cli::inputs::{InputArgs, with_scenarios_beside};
use crate::cli::output::{OutputArgs, complain};
use crate::cli::stats::{self, Stages};
use crate::cli::{Status, progress, proofs, signals, watch};

/// Run all five checks
///
/// Looks for vacuous and situational conflicts, redundant rules, purposes that the rules block, and
/// concerns that they allow.
#[derive(clap::Args)]
pub(in crate::cli) struct All {
    #[command(flatten)]
    common: CheckArgs,
}

impl All {
    pub(super) fn run(self) -> Status {
        self.common.run(Check::ALL, &[])
    }
}

/// Find rules that cannot be obeyed together
///
/// A rule is in a vacuous conflict if it can never fire without some rule being broken. Rules are
/// in a situational conflict if things can come to a point at which one of them must be broken.
#[derive(clap::Args)]
pub(in crate::cli) struct Conflicts {
    /// Check only the rule of this name; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    /// Look for one kind of conflict only
    #[arg(long, value_enum)]
    kind: Option<Kind>,

    #[command(flatten)]
    common: CheckArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Vacuous,
    Situational,
}

impl Conflicts {
    pub(super) fn run(self) -> Status {
        let checks: &[Check] = match self.kind {
            None => &[Check::Vacuous, Check::Situational],
            Some(Kind::Vacuous) => &[Check::Vacuous],
            Some(Kind::Situational) => &[Check::Situational],
        };
        self.common.run(checks, &self.rules)
    }
}

/// Find rules that follow from the others
///
/// A rule is redundant if it cannot be broken while the other rules are obeyed. Either it can go,
/// or it does not say what was meant.
#[derive(clap::Args)]
pub(in crate::cli) struct Redundancy {
    /// Check only the rule of this name; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Redundancy {
    pub(super) fn run(self) -> Status {
        self.common.run(&[Check::Redundancy], &self.rules)
    }
}

/// Find purposes that the rules block
///
/// A purpose is something that the system must be able to do. It is blocked if it cannot happen
/// while every rule is obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Restrictiveness {
    /// Check only the purpose of this name; may be repeated
    #[arg(long = "purpose", value_name = "NAME")]
    purposes: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Restrictiveness {
    pub(super) fn run(self) -> Status {
        self.common.run(&[Check::Restrictiveness], &self.purposes)
    }
}

/// Find concerns that the rules allow
///
/// A concern is something that must not happen. It is raised, with an example, if it can happen
/// while every rule is obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Insufficiency {
    /// Check only the concern of this name; may be repeated
    #[arg(long = "concern", value_name = "NAME")]
    concerns: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Insufficiency {
    pub(super) fn run(self) -> Status {
        self.common.run(&[Check::Insufficiency], &self.concerns)
    }
}

/// Find rules that the environment can force the system to break
///
/// The checks ask whether some run obeys the rules, and so count on people and sensors to help. This
/// asks whether the system can obey whatever they do. It says who controls what, how the environment
/// wins against each core of rules, and how the system keeps out of each conflict that it can avoid.
#[derive(clap::Args)]
pub(in crate::cli) struct Realizability {
    #[command(flatten)]
    common: CheckArgs,
}

impl Realizability {
    pub(super) fn run(self) -> Status {
        self.common.run_job(&|read, options| read.play(options))
    }
}

/// The stage of a job that follows the reading of the files.
type Job<'j> = &'j (dyn Fn(Findings, &Options) -> Findings + Sync);

#[derive(clap::Args)]
struct CheckArgs {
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

impl CheckArgs {
    fn run(&self, checks: &[Check], names: &[String]) -> Status {
        self.run_job(&|read, options| read.check(names, &options.clone().checks(checks)))
    }

    fn run_job(&self, job: Job) -> Status {
        let once = || self.run_once(job);
        if self.watch { watch::repeat(&self.inputs, once) } else { once() }
    }

    fn run_once(&self, job: Job) -> Status {
        let options = self.search.options().cancel_token(signals::CANCEL.clone());
        let options = &options.witnesses(self.witnesses).examples(self.examples.get());
        // One pool serves all stages.
        options.in_pool(|| {
            let mut clock = Instant::now();
            let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();
            let mut inputs = self.inputs.read();
            if self.output.shows_patches() {
                inputs = inputs.into_iter().map(with_scenarios_beside).collect();
            }
            let read = Findings::read(&inputs, options);
            let reading = lap();
            let findings = signals::cancellable(|| {
                let mut findings = progress::showing(options, |options| job(read, options));
                if self.output.shows_patches() {
                    progress::showing(options, |options| findings.find_patches(options));
                }
                findings
            });
            if signals::is_interrupted() {
                self.output.emit_unfinished(&findings);
                signals::end_if_interrupted();
            }
            if signals::CANCEL.is_cancelled() {
                return Status::Unknown;
            }
            let checking = lap();
            let written = self.proofs.as_ref().map(|it| proofs::write_all(it, &findings, options));
            let status = written.unwrap_or(Status::Clean).max(self.output.emit(&findings, &inputs));
            if self.stats {
                complain(&stats::render(
                    &Stages { reading, checking, reporting: lap() },
                    &findings,
                ));
            }
            if !self.watch {
                // The process is about to end, and freeing it all would take one thread a while.
                std::mem::forget(findings);
            }
            status
        })
    }
}
