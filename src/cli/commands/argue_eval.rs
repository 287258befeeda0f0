//! `wfcheck argue-eval`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::argue::Asking;
use crate::api::Error;
use crate::api::internal::Evaluation;
use crate::base::workers;
use crate::cli::checking::positive;
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::{Status, inputs};

/// Measure a model's satisfaction arguments against a labelled set
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Labelled scenarios, in JSON, to put to the model
    #[arg(required_unless_present = "answers", requires = "requirements")]
    set: Option<PathBuf>,

    /// The requirements that the set's codes refer to
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,

    /// Score these recorded answers, with no model
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "set", "requirements", "limit", "strategy", "votes", "examples", "pairs", "endpoint",
        "model", "dry_run", "transcript",
    ])]
    answers: Option<PathBuf>,

    /// Ask about only this many scenarios, taken from each requirement in turn
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<NonZeroUsize>,

    #[command(flatten)]
    asking: Asking,

    #[command(flatten)]
    output: PlainOutputArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        workers::run(None, || self.output.run(|| self.evaluate()))
    }

    fn evaluate(&self) -> Result<Status, Error> {
        let asked = match (&self.answers, &self.set, &self.requirements) {
            (Some(path), ..) => Ok(Evaluation::of_recorded(&inputs::read(path))?),
            (_, Some(set), Some(requirements)) => {
                let (set, limit) =
                    (inputs::read(set), self.limit.map_or(usize::MAX, NonZeroUsize::get));
                self.asking.questions(requirements).evaluate(&set, limit, &self.asking.chat)?
            }
            _ => Err(fail("give a labelled set and --requirements FILE, or --answers FILE")),
        };
        Ok(asked.map_or_else(|status| status, |it| self.output.emit(&it)))
    }
}
