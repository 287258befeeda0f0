//! Reading FOL*, and solving it.

use std::str::FromStr;

use super::{Error, Format, Input, Options, Outcome, ReadError, Render, Style, render};
use crate::base::budget::{Budget, Effort};
use crate::base::diagnostic::{self, Code};
use crate::base::encoding;
use crate::base::source::{Source, Span};
use crate::base::workers;
use crate::logic::notation::{self, FolAnswer, Problem, UnknownGoal};
use crate::report::json::Diagnostic;
use crate::report::solution;

/// Classes, formulas and goals in FOL*, first-order logic over finite sets of objects.
///
/// [`Specification::to_fol`](crate::Specification::to_fol) gives the text of one for SLEEC rules.
///
/// ```
/// use wfcheck::{FolAnswer, FolProblem, Options};
///
/// let problem = FolProblem::parse(
///     "class Request[time]
///      class Reply[time]
///      formula answered: forall r: Request. Reply[r.time + 5]
///      goal asked: Request[10]
///      goal silent: forall r: Reply. false",
/// )?;
///
/// let answer = problem.solve(&["asked"], &Options::default())?;
/// let FolAnswer::Sat { objects, .. } = answer else { panic!("{answer:?}") };
/// assert_eq!((objects[1].class.as_str(), objects[1].keys[0]), ("Reply", 15));
///
/// let answer = problem.solve(&["asked", "silent"], &Options::default())?;
/// let FolAnswer::Unsat { core, .. } = answer else { panic!("{answer:?}") };
/// assert_eq!(core, ["answered", "asked", "silent"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct FolProblem(Problem);

impl FolProblem {
    /// Reads the text of a `.fol` file.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let failure = |errors: Vec<_>, text| ReadError {
            diagnostics: Diagnostic::all(&errors, &Source::new(text)),
        };
        let (text, _) = encoding::decode(text.as_bytes())
            .map_err(|error| failure(vec![*error], String::new()))?;
        workers::run_alone(|| notation::read(&text))
            .map(FolProblem)
            .map_err(|errors| failure(errors, text))
    }

    /// The names of the goals, in file order.
    pub fn goals(&self) -> impl Iterator<Item = &str> {
        self.0.goals()
    }

    /// Decides the formulas together with these goals. Of the options, the bound, the time limit,
    /// the shortcuts and the cancel token apply.
    pub fn solve(&self, goals: &[&str], options: &Options) -> Result<FolAnswer, UnknownGoal> {
        workers::run_alone(|| {
            let effort = Effort::default();
            self.0.decide(
                goals,
                &Budget::start(options.settings.limits(), &options.cancel.0, &effort),
            )
        })
    }
}

impl FromStr for FolProblem {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::parse(text)
    }
}

/// Reads and solves a file, with an error that can be rendered.
pub(crate) fn solve(
    input: &Input,
    goals: &[String],
    options: &Options,
) -> Result<FolAnswer, Error> {
    let goals = Vec::from_iter(goals.iter().map(String::as_str));
    workers::run_alone(|| {
        FolProblem(input.parse(notation::read)?).solve(&goals, options).map_err(|unknown| {
            let error = diagnostic::Diagnostic::new(
                Code::UnknownName,
                Span::default(),
                unknown.to_string(),
            );
            input.refuse(error).into()
        })
    })
}

/// A solution is clean, and a refutation is an issue.
impl Render for FolAnswer {
    fn outcome(&self) -> Outcome {
        match self {
            FolAnswer::Sat { .. } => Outcome::Clean,
            FolAnswer::Unsat { .. } => Outcome::Issue,
            FolAnswer::Unknown { .. } => Outcome::Unknown,
        }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        render::text_or_json(format, style, |_| solution::text(self), || solution::to_json(self))
    }
}
