//! `wfcheck argue-eval`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::argue::Asking;
use crate::analysis::assist::argue::{self, Answers, Labelled, Requirement, Scores};
use crate::base::diagnostic::quote;
use crate::base::workers;
use crate::cli::Status;
use crate::cli::checking::positive;
use crate::cli::output::{PlainOutputArgs, fail};
use crate::report;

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
        workers::run(None, || {
            let answers = match (&self.answers, &self.set, &self.requirements) {
                (Some(path), ..) => self.output.read(path, argue::read_recorded),
                (_, Some(set), Some(requirements)) => self.live(set, requirements),
                _ => Err(fail("give a labelled set and --requirements FILE, or --answers FILE")),
            };
            match answers.map(|it| Scores::of(&it)) {
                Ok(scores) => self.output.emit_either(
                    || report::arguments::scores_json(&scores),
                    |_| report::arguments::scores_text(&scores),
                ),
                Err(status) => status,
            }
        })
    }

    fn live(&self, set: &Path, requirements: &Path) -> Result<Vec<Answers>, Status> {
        let set = self.output.read(set, argue::read_labelled)?;
        let requirements = self.asking.requirements(requirements, &self.output)?;
        let requirements = requirements.into_iter().map(Requirement::facing_labels).collect_vec();
        let mut turns = vec![0; requirements.len()];
        let mut chosen: Vec<(usize, &Requirement, &Labelled)> = Vec::new();
        for scenario in &set {
            let (id, code) = (quote(&scenario.id), &scenario.prop_code);
            let Some(index) = requirements.iter().position(|it| it.key() == code) else {
                let code = quote(code);
                return Err(fail(&format!("no requirement has the code {code} of scenario {id}")));
            };
            turns[index] += 1;
            chosen.push((turns[index], &requirements[index], scenario));
        }
        chosen.sort_by_key(|&(turn, ..)| turn);
        chosen.truncate(self.limit.map_or(usize::MAX, NonZeroUsize::get));
        let arguments = self
            .asking
            .ask(chosen.iter().map(|&(_, requirement, it)| (requirement, it.design())))?;
        Ok(chosen.iter().zip(arguments).map(|((.., it), argument)| it.answered(argument)).collect())
    }
}
