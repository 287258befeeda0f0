//! `wfcheck restrictiveness`.

use crate::analysis::checks::Check;
use crate::cli::checking::CheckArgs;
use crate::cli::selection::Selection;
use crate::cli::status::Status;

/// Find purposes that the rules block
///
/// A purpose is something that the system must be able to do. It is blocked if it cannot happen
/// while every rule is obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Check only the purpose of this name; may be repeated
    #[arg(long = "purpose", value_name = "NAME")]
    purposes: Vec<String>,

    #[command(flatten)]
    common: CheckArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.common.run(&Selection::named(&[Check::Restrictiveness], &self.purposes))
    }
}
