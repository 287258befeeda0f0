//! `wfcheck diff`.

use std::path::PathBuf;

use crate::api;
use crate::cli::checking::SearchArgs;
use crate::cli::inputs::{ReadingArgs, is_stdin};
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::{Status, progress};

/// Compare two versions of the rules by what they allow
///
/// Shows each rule or relation of one file that does not follow from the other, with a timeline that
/// one allows and the other rules out, and the findings that came or went. The exit status is 0 if
/// the files are equivalent, 1 if they are not, and 3 if that is unknown.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The earlier file, or - for standard input
    old: PathBuf,

    /// The later file, or - for standard input
    new: PathBuf,

    #[command(flatten)]
    reading: ReadingArgs,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if is_stdin(&self.old) && is_stdin(&self.new) {
            return fail("only one of the two files can be standard input");
        }
        let (old, new) = (self.reading.read(&self.old), self.reading.read(&self.new));
        let diff = progress::showing(&self.search.options(), |it| api::diff(&old, &new, it));
        self.output.run(|| Ok(self.output.emit(&diff?)))
    }
}
