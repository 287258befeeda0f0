//! `wfcheck replay`.

use std::path::PathBuf;

use crate::api::{Options, Specification, TimeUnit};
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::{Status, inputs};

/// Check a recorded run against the rules
///
/// Says which rules were broken, when and why, which demands were still pending when the log ended,
/// which concerns occurred, which relations the log contradicts, and which rules never fired.
///
/// Exits 1 if a rule was broken, 2 if a file cannot be read, and otherwise 0.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The rules
    spec: PathBuf,

    /// The run, in CSV, JSON Lines or JSON; `-` is standard input
    log: PathBuf,

    #[command(flatten)]
    lines: LogArgs,

    /// Take it that nothing happens after the log, so that a pending demand is broken
    #[arg(long)]
    complete: bool,

    /// List the parts of the rules that the run never exercised
    #[arg(long)]
    coverage: bool,

    #[command(flatten)]
    reading: inputs::ReadingArgs,

    #[command(flatten)]
    output: PlainOutputArgs,
}

// How a log, or the lines of a running system, are read.
#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// Follow the rules separately for each value in this column; a row with none counts for all
    #[arg(long, value_name = "COLUMN")]
    per: Option<String>,

    /// The unit of times that are plain numbers
    ///
    /// Without it they are seconds, unless they can only be a smaller unit counted from 1970.
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<Unit>,

    /// Pass over this column or event of the log; may be repeated
    ///
    /// This is for what has no bearing on the rules, such as remarks. Passing over a column that
    /// tells people or records apart, a part of the time, or one of the rules' events or measures
    /// under another name can hide a violation.
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
}

impl LogArgs {
    pub fn options(&self) -> Options {
        let options = self.per.iter().fold(Options::default().ignore(&self.ignore), Options::per);
        self.time_unit.into_iter().map(Into::into).fold(options, Options::time_unit)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    S,
    Ms,
    Us,
    Ns,
}

impl From<Unit> for TimeUnit {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::S => TimeUnit::Seconds,
            Unit::Ms => TimeUnit::Milliseconds,
            Unit::Us => TimeUnit::Microseconds,
            Unit::Ns => TimeUnit::Nanoseconds,
        }
    }
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if inputs::is_stdin(&self.spec) && inputs::is_stdin(&self.log) {
            return fail("only one of the rules and the log can come from standard input");
        }
        let options = self.lines.options().complete(self.complete);
        self.output.run(|| {
            let rules = Specification::read(&self.reading.read(&self.spec))?;
            let name = self.log.to_string_lossy();
            let style = self.output.style().coverage(self.coverage);
            Ok(match inputs::open(&self.log) {
                Ok(log) => self.output.emit_in(&rules.replay_log(&name, log, &options)?, &style),
                Err(error) => fail(&format!("cannot read `{name}`: {error}")),
            })
        })
    }
}
