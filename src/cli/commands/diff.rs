//! `wfcheck diff`.

use std::path::PathBuf;

use itertools::Itertools;

use crate::api;
use crate::cli::checking::SearchArgs;
use crate::cli::inputs::{ReadingArgs, is_stdin};
use crate::cli::output::{PageOutputArgs, fail};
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

    /// Say that a name has changed, as often as needed
    ///
    /// It may be that of an event, measure, level, state, constant, rule, group, concern or purpose.
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming)]
    renamed: Vec<(String, String)>,

    #[command(flatten)]
    reading: ReadingArgs,

    #[command(flatten)]
    output: PageOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if is_stdin(&self.old) && is_stdin(&self.new) {
            return fail("only one of the two files can be standard input");
        }
        let (old, new) = (self.reading.read(&self.old), self.reading.read(&self.new));
        let options =
            self.renamed.iter().fold(self.search.options(), |it, (old, new)| it.renamed(old, new));
        let diff = progress::showing(&options, |it| api::diff(&old, &new, it));
        self.output.emit(diff, [self.old.as_path(), &self.new])
    }
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    match text.split('=').map(str::trim).collect_tuple() {
        Some((old, new)) if !old.is_empty() && !new.is_empty() => Ok((old.into(), new.into())),
        _ => Err("write one old name and its new one, such as `Fall=UserFell`"),
    }
}
