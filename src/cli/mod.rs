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

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{FromArgMatches, Parser};

/// The exit status of a command is the outcome of its job.
type Status = crate::api::Outcome;

/// The file that starts this command again.
static PROGRAM: OnceLock<io::Result<PathBuf>> = OnceLock::new();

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

/// The whole of the `wfcheck` command, which gives its exit status or ends the process with it.
/// `program` is the binary or script that was started, and `words` begin with its name. This is no
/// part of the library's interface.
#[doc(hidden)]
pub fn run_command_line(program: io::Result<PathBuf>, words: Vec<OsString>) -> u8 {
    PROGRAM.get_or_init(|| program);
    // Laying out the grouped help takes time, so only a run that will print help or fail does it.
    let arguments = Arguments::try_parse_from(&words)
        .or_else(|_| Arguments::from_arg_matches(&help::grouped().get_matches_from(&words)))
        .unwrap_or_else(|error| error.exit());
    arguments.command.run().exit_status()
}
