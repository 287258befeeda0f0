//! `wfcheck solve`.

use std::path::PathBuf;

use crate::analysis::checks::Control;
use crate::base::budget::{Budget, Effort};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::base::workers;
use crate::cli::checking::LimitArgs;
use crate::cli::output::PlainOutputArgs;
use crate::cli::policies::read_file;
use crate::cli::status::Status;
use crate::logic::notation::{self, FolAnswer};
use crate::report::{FileReport, solution};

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
        workers::run_alone(|| {
            self.solve().unwrap_or_else(|failure| self.output.emit_errors(&[*failure]))
        })
    }

    fn solve(&self) -> Result<Status, Box<FileReport>> {
        let problem = read_file(&self.file, notation::read)?;
        let (effort, goals) =
            (Effort::default(), Vec::from_iter(self.goal.iter().map(String::as_str)));
        let budget =
            Budget::start(self.limits.settings().limits(), Control::default().cancelled, &effort);
        let answer = problem.decide(&goals, &budget).map_err(|unknown| {
            let error = Diagnostic::new(Code::UnknownName, Span::default(), unknown.to_string());
            FileReport::of(self.file.to_string_lossy().into_owned(), Err(error))
        })?;
        let printed =
            self.output.emit_either(|| solution::to_json(&answer), |_| solution::text(&answer));
        Ok(printed.max(match answer {
            FolAnswer::Sat { .. } => Status::Clean,
            FolAnswer::Unsat { .. } => Status::Issue,
            FolAnswer::Unknown { .. } => Status::Unknown,
        }))
    }
}
