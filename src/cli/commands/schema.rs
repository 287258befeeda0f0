//! `wfcheck schema`.

use crate::cli::Status;
use crate::cli::output::print;

/// Print the JSON Schema of the check commands' `--format json`
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {}

impl Arguments {
    pub(super) fn run(self) -> Status {
        print(include_str!("../../../docs/report.schema.json"))
    }
}
