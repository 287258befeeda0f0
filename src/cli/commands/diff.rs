//! `wfcheck diff`.

use std::path::PathBuf;

use crate::analysis::checks::{Check, Control};
use crate::analysis::compare::{self, Comparison, Outcome};
use crate::base::workers;
use crate::cli::checking::{SearchArgs, check_files};
use crate::cli::inputs::{is_stdin, load_file};
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::selection::Selection;
use crate::cli::status::Status;
use crate::report::{FileReport, json, text};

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
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if is_stdin(&self.old) && is_stdin(&self.new) {
            return fail("only one of the two files can be standard input");
        }
        workers::run(self.search.jobs, || {
            let mut files: [FileReport; 2] =
                rayon::join(|| load_file(&self.old), || load_file(&self.new)).into();
            let settings = self.search.settings();
            if let [Some(old), Some(new)] = files.each_ref().map(FileReport::spec) {
                let errors = compare::mismatches(old, new);
                if errors.is_empty() {
                    check_files(&mut files, &Selection::all(Check::ALL), &settings);
                } else if let Some(new) = &mut files[1].loaded {
                    (new.diagnostics, new.spec) = (errors, None);
                }
            }
            let [Some(old), Some(new)] = files.each_ref().map(FileReport::spec) else {
                return self.output.emit_errors(&files);
            };
            let comparison = Comparison::of([old, new], &settings, Control::default());
            let changes = compare::changes([(old, &files[0].findings), (new, &files[1].findings)]);
            let paths = files.each_ref().map(|file| file.path.as_str());
            let written = self.output.emit_either(
                || json::diff::render(paths, &comparison, &changes),
                |layout| text::diff::render(paths, &comparison, &changes, layout),
            );
            written.max(match comparison.outcome() {
                Outcome::Equivalent => Status::Clean,
                Outcome::Different => Status::Issue,
                Outcome::Unknown => Status::Unknown,
            })
        })
    }
}
