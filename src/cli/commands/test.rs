//! `wfcheck test`.

use std::path::PathBuf;

use crate::cli::scenarios::ScenarioArgs;
use crate::cli::status::Status;
use crate::sleec::scenario::Needs;

/// Check what scenarios say must, must not and may happen
///
/// The exit status is 1 if an expectation fails or a scenario is impossible.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The file of rules
    spec: PathBuf,

    /// A file of scenarios, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    options: ScenarioArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.options.run(&self.spec, &self.files, None, Needs::Expectations)
    }
}
