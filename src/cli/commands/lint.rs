//! `wfcheck lint`.

use crate::analysis::explain::Detail;
use crate::base::workers;
use crate::cli::inputs::InputArgs;
use crate::cli::output::OutputArgs;
use crate::cli::status::Status;

/// Report errors, and the warnings that need no solver
///
/// The exit status is 2 if there is an error, and otherwise 0.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let detail = Detail { every_warning: true, ..Detail::default() };
        workers::run(None, || self.output.emit(&self.inputs.load(), detail))
    }
}
