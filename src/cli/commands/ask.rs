//! `wfcheck ask`.

use std::path::PathBuf;

use crate::cli::scenarios::ScenarioArgs;
use crate::cli::status::Status;
use crate::sleec::scenario::Needs;

/// Say what the rules require and forbid after a scenario
///
/// The exit status is 1 if the rules can no longer be obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The file of rules
    spec: PathBuf,

    /// A file with the scenario, or - for standard input
    #[arg(required_unless_present = "after", conflicts_with = "after")]
    scenario: Option<PathBuf>,

    /// The scenario itself, such as "at 0: Fall, risk = high; at 5 min: Call"; may be repeated
    #[arg(long, value_name = "LINES")]
    after: Vec<String>,

    #[command(flatten)]
    options: ScenarioArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let inline = (!self.after.is_empty()).then(|| self.after.join("\n"));
        self.options.run(&self.spec, self.scenario.as_slice(), inline, Needs::Steps)
    }
}
