//! `wfcheck solve`.

use std::path::PathBuf;

use crate::api;
use crate::cli::checking::LimitArgs;
use crate::cli::output::PlainOutputArgs;
use crate::cli::{Status, inputs};

/// Decide whether FOL* formulas have a finite solution
///
/// Exits 0 with a smallest solution, 1 with a minimal set of formulas that has none, and 3 if the
/// answer is unknown.
#[derive(clap::Args)]
#[command(mut_arg("bound", |it| it.help("The most objects in a solution")))]
#[command(mut_arg("verbose", |it| it.hide(true)))]
pub(in crate::cli) struct Arguments {
    /// A .fol file, or - for standard input
    file: PathBuf,

    /// Add this goal of the file to its formulas; may be repeated
    #[arg(long, value_name = "NAME")]
    goal: Vec<String>,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let answer = api::solve(&inputs::read(&self.file), &self.goal, &self.limits.options());
        self.output.run(|| Ok(self.output.emit(&answer?)))
    }
}
