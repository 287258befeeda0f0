//! The command line. It alone reads files, prints, and chooses an exit status.

mod atomic;
mod chat;
mod checking;
mod commands;
mod inputs;
mod output;
mod policies;
mod progress;
mod proofs;
mod scenarios;
mod selection;
mod stats;
mod status;
mod watch;

use std::process::ExitCode;

use clap::Parser;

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
#[command(name = "wfcheck", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// The whole of the `wfcheck` binary. It is no part of the library's interface.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    Arguments::parse().command.run().into()
}
