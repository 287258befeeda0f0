//! `wfcheck explain`.

use crate::api;
use crate::cli::Status;
use crate::cli::output::{complain_of, print};

/// Say what a kind of finding means, why it matters and how to mend it
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The code in brackets, such as `situational` [default: list them]
    code: Option<String>,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        api::explain(self.code.as_deref())
            .map_or_else(|error| complain_of(&error), |text| print(&text))
    }
}
