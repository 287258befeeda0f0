//! `wfcheck conflicts`.

use crate::analysis::checks::Check;
use crate::cli::checking::CheckArgs;
use crate::cli::selection::Selection;
use crate::cli::status::Status;

/// Find rules that cannot be obeyed together
///
/// A rule is in a vacuous conflict if it can never fire without some rule being broken. Rules are
/// in a situational conflict if things can come to a point at which one of them must be broken.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Check only the rule of this name; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    /// Look for one kind of conflict only
    #[arg(long, value_enum)]
    kind: Option<Kind>,

    #[command(flatten)]
    common: CheckArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Vacuous,
    Situational,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let checks: &[Check] = match self.kind {
            None => &[Check::Vacuous, Check::Situational],
            Some(Kind::Vacuous) => &[Check::Vacuous],
            Some(Kind::Situational) => &[Check::Situational],
        };
        self.common.run(&Selection::named(checks, &self.rules))
    }
}
