//! `wfcheck replay`.

use std::path::PathBuf;

use crate::api::{Options, Specification};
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

    /// Pass over this column or event of the log; may be repeated
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,

    /// Take it that nothing happens after the log, so that a pending demand is broken
    #[arg(long)]
    complete: bool,

    #[command(flatten)]
    output: PlainOutputArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if inputs::is_stdin(&self.spec) && inputs::is_stdin(&self.log) {
            return fail("only one of the rules and the log can come from standard input");
        }
        let options = Options::default().ignore(&self.ignore).complete(self.complete);
        self.output.run(|| {
            let rules = Specification::read(&inputs::read(&self.spec))?;
            let name = self.log.to_string_lossy();
            Ok(match inputs::open(&self.log) {
                Ok(log) => self.output.emit(&rules.replay_log(&name, log, &options)?),
                Err(error) => fail(&format!("cannot read `{name}`: {error}")),
            })
        })
    }
}
