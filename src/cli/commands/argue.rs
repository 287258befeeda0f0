//! `wfcheck argue`, and the options that `wfcheck argue-eval` shares with it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::analysis::assist;
use crate::analysis::assist::argue::{self, Argument, Method, Opinion, Requirement, Strategy};
use crate::base::workers;
use crate::cli::Status;
use crate::cli::chat::ChatArgs;
use crate::cli::checking::positive;
use crate::cli::inputs;
use crate::cli::output::{PlainOutputArgs, fail};
use crate::report;

/// Ask a language model whether a design, described in prose, satisfies requirements
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The description of the design, which is sent to the model
    design: PathBuf,

    /// A TOML file of requirements, or a .sleec file
    #[arg(long, value_name = "FILE")]
    requirements: PathBuf,

    #[command(flatten)]
    asking: Asking,

    #[command(flatten)]
    output: PlainOutputArgs,
}

#[derive(clap::Args)]
pub(super) struct Asking {
    /// How to put the question
    #[arg(long, value_enum, default_value_t = Strategy::Requirements)]
    strategy: Strategy,

    /// How often to ask each statement and its inverse
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=99))]
    votes: u8,

    /// For chain of thought, take worked examples from this labelled set first
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,

    /// For chain of thought, the most worked examples of each label
    #[arg(long, value_name = "N", default_value = "2", value_parser = positive)]
    pairs: NonZeroUsize,

    #[command(flatten)]
    chat: ChatArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        workers::run(None, || self.argue().unwrap_or_else(|status| status))
    }

    fn argue(&self) -> Result<Status, Status> {
        let design = self.output.read(&self.design, |text| match text.trim() {
            "" => Err(assist::bad_file("the design is empty")),
            text => Ok(text.to_owned()),
        })?;
        let requirements = self.asking.requirements(&self.requirements, &self.output)?;
        let arguments = self.asking.ask(requirements.iter().map(|it| (it, design.clone())))?;
        let statuses = arguments.iter().map(|it| match it.verdict() {
            Opinion::Satisfied => Status::Clean,
            Opinion::NotSatisfied => Status::Issue,
            Opinion::Inconsistent | Opinion::NoAnswer => Status::Unknown,
        });
        let status = statuses.fold(Status::Clean, Status::max);
        let all = requirements.into_iter().zip(arguments).collect_vec();
        Ok(status.max(self.output.emit_either(
            || report::arguments::to_json(&all),
            |is_verbose| report::arguments::text(&all, is_verbose),
        )))
    }
}

impl Asking {
    /// With their worked examples.
    pub fn requirements(
        &self,
        path: &Path,
        output: &PlainOutputArgs,
    ) -> Result<Vec<Requirement>, Status> {
        let mut all = if inputs::is_sleec(path) {
            argue::from_rules(output.load(path)?.valid_spec())
        } else {
            output.read(path, argue::read_requirements)?
        };
        if all.is_empty() {
            return Err(fail(&format!("`{}` has no rule", path.display())));
        }
        if let Some(path) = &self.examples {
            if self.strategy != Strategy::ChainOfThought {
                return Err(fail("--examples needs --strategy chain-of-thought"));
            }
            let set = output.read(path, argue::read_labelled)?;
            for requirement in &mut all {
                // Its own stay, since a set may have only one label for a requirement.
                let found = set.iter().filter_map(|it| it.example_for(requirement)).collect_vec();
                requirement.examples.splice(..0, found);
            }
        }
        Ok(all)
    }

    /// An argument for each requirement and design, in order.
    pub fn ask<'r>(
        &self,
        questions: impl Iterator<Item = (&'r Requirement, String)>,
    ) -> Result<Vec<Argument>, Status> {
        let method =
            Method { strategy: self.strategy, votes: self.votes.into(), pairs: self.pairs.get() };
        let mut prompts = Vec::new();
        for (requirement, design) in questions {
            prompts.extend(method.prompts(requirement, &design).map_err(|why| fail(&why))?);
        }
        Ok(self.chat.ask_all(&prompts)?.chunks(2 * method.votes).map(Argument::of).collect())
    }
}
