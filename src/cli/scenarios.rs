//! What `ask` and `test` share: their options, and the run itself.

use std::path::{Path, PathBuf};

use clap::Args;

use super::checking::SearchArgs;
use super::inputs::{self, Input};
use super::output::{PlainOutputArgs, fail};
use super::status::Status;
use crate::analysis::checks::{Verdict, scenarios};
use crate::base::workers;
use crate::report::{ScriptReport, json, text};
use crate::sleec::scenario::{self, Needs};

#[derive(Args)]
pub(super) struct ScenarioArgs {
    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl ScenarioArgs {
    /// `inline` is the text of a scenario that is in no file.
    pub fn run(
        &self,
        rules: &Path,
        paths: &[PathBuf],
        inline: Option<String>,
        needs: Needs,
    ) -> Status {
        let all = paths.iter().map(PathBuf::as_path).chain([rules]);
        if all.filter(|path| inputs::is_stdin(path)).count() > 1 {
            return fail("only one of the files can be standard input");
        }
        workers::run(self.search.jobs, || {
            let file = inputs::load_file(rules);
            let Some(spec) = file.spec() else {
                return self.output.emit_errors(&[file]);
            };
            let texts =
                paths.iter().map(|it| (it.to_string_lossy().into_owned(), Input::file(it).read()));
            let texts =
                texts.chain(inline.map(|text| ("--after".to_owned(), Ok(text.into_bytes()))));
            let scripts: Vec<_> = texts
                .map(|(path, bytes)| (path, bytes.map(|it| scenario::read(&it, spec, needs))))
                .collect();
            let decide =
                if needs == Needs::Expectations { scenarios::test } else { scenarios::ask };
            let reports = scripts.iter().map(|(path, script)| {
                let answers = script
                    .iter()
                    .flat_map(|it| decide(spec, &it.scenarios, &self.search.settings()));
                ScriptReport { path, script, answers: answers.collect() }
            });
            let reports: Vec<_> = reports.collect();
            let written = self.output.emit_either(
                || json::scenarios::render(spec, &reports),
                |layout| text::scenarios::render(spec, &reports, layout),
            );
            reports.iter().map(status).fold(written, Status::max)
        })
    }
}

fn status(report: &ScriptReport) -> Status {
    let statuses =
        report.answers.iter().flat_map(|it| it.verdicts()).map(|verdict| match verdict {
            Verdict::Ok => Status::Clean,
            Verdict::Issue => Status::Issue,
            Verdict::Unknown(_) => Status::Unknown,
        });
    statuses.fold(
        if report.errors().is_empty() { Status::Clean } else { Status::BadInput },
        Status::max,
    )
}
