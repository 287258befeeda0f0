//! `wfcheck lsp`.

use std::io::{self, BufReader};

use crate::cli::Status;
use crate::cli::checking::LimitArgs;
use crate::cli::output::fail;
use crate::lsp::{Ending, serve};

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        match serve(BufReader::new(io::stdin()), io::stdout(), self.limits.options()) {
            Ok(Ending::AfterShutdown) => Status::Clean,
            // The protocol asks for status 1.
            Ok(Ending::Abrupt) => Status::Issue,
            Err(error) => fail(&format!("the language server cannot go on: {error}")),
        }
    }
}
