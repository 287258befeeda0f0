//! `wfcheck fix`.

use std::io;
use std::path::{Path, PathBuf};

use crate::api::internal::{STANDARD_INPUT, Walkthrough, to_json};
use crate::api::{self, Check, Error, Input, Options};
use crate::cli::checking::SearchArgs;
use crate::cli::inputs::{self, InputArgs};
use crate::cli::output::{PlainOutputArgs, complain, fail, print, receipt, rewrite};
use crate::cli::{Status, progress};

/// Offer verified patches for each finding
///
/// A patch is shown only if the patched file reads cleanly, the finding is gone, nothing new is wrong,
/// and the scenarios that passed still pass. The patch that gives up the least comes first. Nothing is
/// written unless asked.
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

    /// Break no scenario of these files that passes now [default: X.scenarios beside X.sleec]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    keep: Vec<PathBuf>,

    /// Keep no scenarios
    #[arg(long, conflicts_with = "keep")]
    no_keep: bool,

    /// Neither edit the rule or group of this name, nor let it give way; may be repeated
    #[arg(long, value_name = "NAME")]
    protect: Vec<String>,

    /// Offer only what LEGOS-SLEEC reads
    #[arg(long)]
    portable: bool,

    /// Mend only the findings about the rule of this name; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    /// Mend only the concern of this name; may be repeated
    #[arg(long = "concern", value_name = "NAME")]
    concerns: Vec<String>,

    /// Mend only the purpose of this name; may be repeated
    #[arg(long = "purpose", value_name = "NAME")]
    purposes: Vec<String>,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(mut self) -> Status {
        // In `--keep ward.scenarios ward.sleec`, the option takes both.
        self.inputs.paths.extend(self.keep.extract_if(.., |it| inputs::is_sleec(it)));
        let options = (self.search.options().protect(&self.protect).portable(self.portable))
            .repairing(&[Check::Vacuous, Check::Situational, Check::Redundancy], &self.rules)
            .repairing(&[Check::Insufficiency], &self.concerns)
            .repairing(&[Check::Restrictiveness], &self.purposes);
        options.in_pool(|| self.output.run(|| self.fix(&options)))
    }

    /// `named` are the files of `--keep`.
    fn with_scenarios(&self, rules: Input, named: &[Input]) -> Input {
        match self.no_keep || !named.is_empty() {
            true => named.iter().cloned().fold(rules, Input::keep),
            false => inputs::with_scenarios_beside(rules),
        }
    }

    fn fix(&self, options: &Options) -> Result<Status, Error> {
        let from_stdin =
            self.keep.iter().chain(&self.inputs.paths).filter(|it| inputs::is_stdin(it));
        if from_stdin.count() > usize::from(!self.interactive)
            && self.keep.iter().any(|it| inputs::is_stdin(it))
        {
            return Ok(fail(
                "standard input is needed for something else; name the file of scenarios",
            ));
        }
        let named = Vec::from_iter(self.keep.iter().map(|it| inputs::read(it)));
        let inputs = self.inputs.read().into_iter().map(|it| self.with_scenarios(it, &named));
        let inputs = Vec::from_iter(inputs);
        if inputs.len() > 1 && !named.is_empty() {
            return Ok(fail("`--keep` goes with one file of rules; name just that one"));
        }
        let writes = self.interactive || self.apply.is_some();
        if writes && inputs.iter().any(|input| input.name == STANDARD_INPUT) {
            return Ok(fail("standard input cannot be patched; name a file"));
        } else if self.interactive {
            let files = progress::showing(options, |it| Walkthrough::of_each(&inputs, it))?;
            let statuses =
                files.into_iter().map(|it| self.output.run(|| self.ask_about(it, &named, options)));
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

    fn ask_about(
        &self,
        mut file: Walkthrough,
        named: &[Input],
        options: &Options,
    ) -> Result<Status, Error> {
        self.output.print(&file.preface(&self.output.style()));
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
                        file.reload(self.with_scenarios(self.inputs.reading.read(path), named), it)
                    })?;
                }
            }
        }
        Ok(file.outcome(options))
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
