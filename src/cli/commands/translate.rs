//! `wfcheck translate`.

use std::path::PathBuf;

use crate::api::Specification;
use crate::cli::output::{complain_of, print};
use crate::cli::{Status, inputs};

/// Print a specification in FOL*, for `wfcheck solve`
///
/// Rules and relations become formulas. Concerns, purposes, and each rule's firing and breaking
/// become goals.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A .sleec file, or - for standard input
    spec: PathBuf,

    #[command(flatten)]
    reading: inputs::ReadingArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        match Specification::read(&self.reading.read(&self.spec)) {
            Ok(rules) => print(&rules.to_fol()),
            Err(error) => complain_of(&error),
        }
    }
}
