//! `wfcheck lint`.

use crate::api::{self, Options};
use crate::cli::Status;
use crate::cli::inputs::InputArgs;
use crate::cli::output::{OutputArgs, complain_of};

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
        let options = Options::default();
        options.in_pool(|| {
            let inputs = self.inputs.read();
            match api::lint(&inputs, &options) {
                Ok(findings) => self.output.emit(&findings, &inputs),
                Err(error) => complain_of(&error),
            }
        })
    }
}
