//! `wfcheck man`.

use std::path::PathBuf;

use clap::CommandFactory;

use crate::cli::Status;
use crate::cli::output::{fail, print};

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The folder for all the pages, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let (command, mut page) = (crate::cli::Arguments::command(), Vec::new());
        let written = match &self.folder {
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(command, folder)),
            None => clap_mangen::Man::new(command).render(&mut page),
        };
        match written {
            Ok(()) => print(&String::from_utf8_lossy(&page)),
            Err(error) => fail(&format!("cannot write the man pages: {error}")),
        }
    }
}
