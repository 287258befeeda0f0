//! `wfcheck init`.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::base::escape::visible;
use crate::cli::Status;
use crate::cli::atomic;
use crate::cli::inputs::DEFAULT_FILE;
use crate::cli::output::{fail, print};

const FIRST_RULES: &str = include_str!("first-rules.sleec");

/// Write a commented first rules.sleec, never over an existing one
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The file to write, or the folder to write it in
    #[arg(default_value = DEFAULT_FILE)]
    path: PathBuf,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let path = if self.path.is_dir() { self.path.join(DEFAULT_FILE) } else { self.path };
        let name = visible(&path.to_string_lossy());
        match atomic::create(&path, FIRST_RULES.as_bytes()) {
            Ok(()) => print(&format!("Wrote {name}. Edit it, then run `wfcheck check`.\n")),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                fail(&format!("`{name}` is already there, and has been left as it is"))
            }
            Err(error) => fail(&format!("cannot write `{name}`: {error}")),
        }
    }
}
