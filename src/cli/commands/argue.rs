//! `wfcheck argue`, and the options that `wfcheck argue-eval` shares with it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::api::internal::{Method, Questions, Strategy};
use crate::base::workers;
use crate::cli::chat::ChatArgs;
use crate::cli::checking::positive;
use crate::cli::output::PlainOutputArgs;
use crate::cli::{Status, inputs};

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
    reading: inputs::ReadingArgs,

    #[command(flatten)]
    pub chat: ChatArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let argue = || {
            let design = inputs::read(&self.design);
            let asked =
                self.asking.questions(&self.requirements).argue(&design, &self.asking.chat)?;
            Ok(asked.map_or_else(|status| status, |it| self.output.emit(&it)))
        };
        workers::run(None, || self.output.run(argue))
    }
}

impl Asking {
    pub fn questions(&self, requirements: &Path) -> Questions {
        Questions {
            requirements: self.reading.read(requirements),
            are_rules: inputs::is_sleec(requirements),
            examples: self.examples.as_deref().map(inputs::read),
            method: Method {
                strategy: self.strategy,
                votes: self.votes.into(),
                pairs: self.pairs.get(),
            },
        }
    }
}
