//! `wfcheck fix`.

use std::io;
use std::path::Path;

use crate::api::internal::{STANDARD_INPUT, Walkthrough, to_json};
use crate::api::{self, Error, Options};
use crate::cli::checking::SearchArgs;
use crate::cli::inputs::InputArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail, print, receipt, rewrite};
use crate::cli::{Status, progress};

/// Offer verified patches for each finding
///
/// A patch is shown only if the patched file reads cleanly, the finding is gone, and there is no new
/// conflict, raised concern, blocked purpose or unknown verdict. Nothing is written unless asked.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,

    /// Write the patch with this id to its file
    #[arg(long, value_name = "ID")]
    apply: Option<String>,

    /// Go through the findings, and ask which patch to write
    #[arg(long, short, conflicts_with_all = ["apply", "format"])]
    interactive: bool,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        let options = self.search.options();
        options.in_pool(|| self.output.run(|| self.fix(&options)))
    }

    fn fix(&self, options: &Options) -> Result<Status, Error> {
        let inputs = self.inputs.read();
        let writes = self.interactive || self.apply.is_some();
        if writes && inputs.iter().any(|input| input.name == STANDARD_INPUT) {
            return Ok(fail("standard input cannot be patched; name a file"));
        } else if self.interactive {
            let files = progress::showing(options, |it| Walkthrough::of_each(&inputs, it))?;
            let statuses =
                files.into_iter().map(|it| self.output.run(|| self.ask_about(it, options)));
            return Ok(statuses.fold(Status::Clean, Status::max));
        }
        let Some(id) = &self.apply else {
            return Ok(self.output.emit(&progress::showing(options, |it| api::fix(&inputs, it))?));
        };
        let patched = progress::showing(options, |it| api::apply(&inputs, id, it))?;
        let applied =
            serde_json::json!({"version": 1, "applied": {"path": patched.name(), "id": id}});
        Ok(match rewrite(Path::new(patched.name()), &patched) {
            Ok(()) if self.output.is_json() => print(&to_json(&applied)),
            Ok(()) => print(&receipt(&patched)),
            Err(status) => status,
        })
    }

    fn ask_about(&self, mut file: Walkthrough, options: &Options) -> Result<Status, Error> {
        while let Some(mut offer) = file.offer(options, &self.output.style()) {
            self.output.print(&offer.text);
            match choose(offer.patches.len()) {
                Choice::Quit => return Ok(Status::Issue),
                Choice::Skip => file.skip(&offer),
                Choice::Patch(index) => {
                    let patched = offer.patches.swap_remove(index)?;
                    let path = Path::new(patched.name());
                    if let Err(status) = rewrite(path, &patched) {
                        return Ok(status);
                    }
                    print(&receipt(&patched));
                    progress::showing(options, |it| {
                        file.reload(self.inputs.reading.read(path), it)
                    })?;
                }
            }
        }
        Ok(file.outcome())
    }
}

enum Choice {
    Patch(usize),
    Skip,
    Quit,
}

fn choose(patches: usize) -> Choice {
    if patches == 0 {
        return Choice::Skip;
    }
    loop {
        complain("Write which patch? Its number, s to skip, or q to quit: ");
        let mut line = String::new();
        if io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
            return Choice::Quit;
        }
        match (line.trim().parse::<usize>(), line.trim().to_lowercase().as_str()) {
            (Ok(number), _) if (1..=patches).contains(&number) => return Choice::Patch(number - 1),
            (_, "s" | "skip") => return Choice::Skip,
            (_, "q" | "quit") => return Choice::Quit,
            _ => {}
        }
    }
}
