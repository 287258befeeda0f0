//! `wfcheck redundancy`.

use crate::analysis::checks::Check;
use crate::cli::checking::CheckArgs;
use crate::cli::selection::Selection;
use crate::cli::status::Status;

/// Find rules that follow from the others
///
/// A rule is redundant if it cannot be broken while the other rules are obeyed. Either it can go,
/// or it does not say what was meant.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Check only the rule of this name; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.common.run(&Selection::named(&[Check::Redundancy], &self.rules))
    }
}
