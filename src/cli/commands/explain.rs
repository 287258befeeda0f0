//! `wfcheck explain`.

use itertools::Itertools;

use crate::base::suggest::nearest;
use crate::cli::output::{fail, print};
use crate::cli::status::Status;
use crate::report::manual;

/// Say what a kind of finding means, why it matters and how to mend it
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The code in brackets, such as `situational` [default: list them]
    code: Option<String>,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let Some(code) = self.code.map(|code| code.to_lowercase()) else {
            let width = manual::entries().map(|entry| entry.code.len()).max().unwrap_or(0);
            let lines = manual::entries()
                .map(|entry| format!("{:width$}  {}\n", entry.code, entry.summary));
            return print(&lines.format("").to_string(), false);
        };
        match manual::entries().find(|entry| entry.code == code) {
            Some(entry) => print(&entry.plain_text(), false),
            None => {
                let guess = nearest(&code, manual::entries().map(|entry| entry.code));
                let hint = guess.map_or_else(
                    || "`wfcheck explain` lists them".to_owned(),
                    |code| format!("did you mean `{code}`?"),
                );
                fail(&format!("there is no code `{code}`; {hint}"))
            }
        }
    }
}
