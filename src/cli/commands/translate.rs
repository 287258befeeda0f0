//! `wfcheck translate`.

use std::path::PathBuf;

use crate::analysis::translate;
use crate::base::workers;
use crate::cli::inputs::load_file;
use crate::cli::output::{complain_of, print};
use crate::cli::status::Status;

/// Print a specification in FOL*, for `wfcheck solve`
///
/// Rules and relations become formulas. Concerns, purposes, and each rule's firing and breaking
/// become goals.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A .sleec file, or - for standard input
    spec: PathBuf,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        workers::run_alone(|| {
            let file = load_file(&self.spec);
            match (file.spec(), &file.loaded) {
                (Some(spec), _) => print(&translate::to_text(spec), false),
                (None, Some(loaded)) => {
                    complain_of(&loaded.diagnostics, Some((&file.path, &loaded.source)))
                }
                (None, None) => complain_of(&file.request_errors, None),
            }
        })
    }
}
