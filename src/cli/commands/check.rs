//! `wfcheck check`.

use crate::analysis::checks::Check;
use crate::cli::checking::CheckArgs;
use crate::cli::selection::Selection;
use crate::cli::status::Status;

/// Run all five checks
///
/// Looks for vacuous and situational conflicts, redundant rules, purposes that the rules block, and
/// concerns that they allow.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    common: CheckArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.common.run(&Selection::all(Check::ALL))
    }
}
