//! `wfcheck completions`.

use clap::CommandFactory;

use crate::cli::Status;
use crate::cli::output::print;

/// Print a script that completes wfcheck's commands in a shell
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    shell: clap_complete::Shell,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let (mut command, mut script) = (crate::cli::Arguments::command(), Vec::new());
        clap_complete::generate(self.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
        print(&String::from_utf8_lossy(&script))
    }
}
