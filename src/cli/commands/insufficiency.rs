//! `wfcheck insufficiency`.

use crate::analysis::checks::Check;
use crate::cli::checking::CheckArgs;
use crate::cli::selection::Selection;
use crate::cli::status::Status;

/// Find concerns that the rules allow
///
/// A concern is something that must not happen. It is raised, with an example, if it can happen
/// while every rule is obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Check only the concern of this name; may be repeated
    #[arg(long = "concern", value_name = "NAME")]
    concerns: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.common.run(&Selection::named(&[Check::Insufficiency], &self.concerns))
    }
}
