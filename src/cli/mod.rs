//! The command line. It reads and writes files and prints, and leaves every job to [`crate::api`].

mod atomic;
mod chat;
mod checking;
mod commands;
mod help;
mod inputs;
mod output;
mod progress;
mod proofs;
mod signals;
mod stats;
mod watch;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser};

/// The exit status of a command is the outcome of its job.
type Status = crate::api::Outcome;

const HELP_WIDTH: usize = 100;

const AFTER_HELP: &str = "\
Examples:
  wfcheck check rules.sleec
  wfcheck conflicts --rule R3
  wfcheck insufficiency --concern c1
  wfcheck check --format json policies/

Exit status:
  0  no issue
  1  at least one issue
  2  bad input or usage
  3  no issue found, but some verdict is unknown";

/// Finds what is wrong with a set of SLEEC rules: conflicts, redundant rules, purposes that they
/// block and concerns that they allow
#[derive(Parser)]
#[command(name = "wfcheck", version, after_help = AFTER_HELP, max_term_width = HELP_WIDTH)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// The whole of the `wfcheck` binary. It is no part of the library's interface.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    // Laying out the grouped help takes time, so only a run that will print help or fail does it.
    let arguments = Arguments::try_parse()
        .or_else(|_| Arguments::from_arg_matches(&help::grouped().get_matches()))
        .unwrap_or_else(|error| error.exit());
    arguments.command.run().exit_status().into()
}
