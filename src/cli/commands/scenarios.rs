//! `wfcheck ask` and `wfcheck test`.

use std::path::{Path, PathBuf};

use crate::api::{Answers, Error, Input, Options, Specification};
use crate::cli::checking::SearchArgs;
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::{Status, inputs};

/// Say what the rules require and forbid after a scenario
///
/// The exit status is 1 if the rules can no longer be obeyed.
#[derive(clap::Args)]
pub(in crate::cli) struct Ask {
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

impl Ask {
    pub(super) fn run(self) -> Status {
        let inline = (!self.after.is_empty()).then(|| Input::new("--after", self.after.join("\n")));
        self.options.run(Specification::ask, &self.spec, self.scenario.as_slice(), inline, false)
    }
}

/// Check what scenarios say must, must not and may happen
///
/// The exit status is 1 if an expectation fails or a scenario is impossible.
#[derive(clap::Args)]
pub(in crate::cli) struct Test {
    /// The file of rules
    spec: PathBuf,

    /// A file of scenarios, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// List the parts of the rules that no scenario exercises
    #[arg(long)]
    coverage: bool,

    #[command(flatten)]
    options: ScenarioArgs,
}

impl Test {
    pub(super) fn run(self) -> Status {
        self.options.run(Specification::test, &self.spec, &self.files, None, self.coverage)
    }
}

#[derive(clap::Args)]
struct ScenarioArgs {
    #[command(flatten)]
    reading: inputs::ReadingArgs,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

type Job = fn(&Specification, &[Input], &Options) -> Result<Answers, Error>;

impl ScenarioArgs {
    /// `inline` is a scenario that is in no file.
    fn run(
        &self,
        job: Job,
        rules: &Path,
        paths: &[PathBuf],
        inline: Option<Input>,
        lists_coverage: bool,
    ) -> Status {
        let paths = paths.iter().map(PathBuf::as_path);
        if paths.clone().chain([rules]).filter(|path| inputs::is_stdin(path)).count() > 1 {
            return fail("only one of the files can be standard input");
        }
        self.output.run(|| {
            let rules = Specification::read(&self.reading.read(rules))?;
            let scenarios = Vec::from_iter(paths.map(inputs::read).chain(inline));
            let style = self.output.style().coverage(lists_coverage);
            Ok(self.output.emit_in(&job(&rules, &scenarios, &self.search.options())?, &style))
        })
    }
}
