//! Linting and checking several files for one report.

use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::input::Scenarios;
use super::selection::Selection;
use super::{Error, Format, Input, Options, Outcome, Render, Style, render};
use crate::analysis::checks::{self, Allowance, Settings};
use crate::analysis::explain::Detail;
use crate::base::workers;
use crate::report::json::CheckedFile;
use crate::report::{FileReport, Tally, github, html, json, sarif, text};

/// Reports the errors of each file, and the warnings that need no solver.
pub fn lint(inputs: &[Input], options: &Options) -> Result<Findings, Error> {
    options.unless_cancelled(|| {
        let detail = Detail { every_warning: true, ..Detail::default() };
        Ok(Findings { detail, ..Findings::read(inputs, options) })
    })
}

/// Checks the files in parallel. A file with errors is reported, and the others are still checked.
/// If the job is cancelled, whatever is undecided by then is unknown.
pub fn check(inputs: &[Input], options: &Options) -> Findings {
    check_named(inputs, &[] as &[&str], options)
}

/// Like [`check`], for only the rules, concerns and purposes with these names, or for all of them
/// if there is no name. A name that no file has is reported as an error.
pub fn check_named(inputs: &[Input], names: &[impl AsRef<str>], options: &Options) -> Findings {
    let names = Vec::from_iter(names.iter().map(|name| name.as_ref().to_owned()));
    options.in_pool(|| Findings::read(inputs, options).check(&names, options))
}

/// Decides for each file whether the system can always obey, whatever the environment does. Each set
/// of rules that it cannot obey is an issue. Errors and cancelling are as for [`check`].
pub fn realizability(inputs: &[Input], options: &Options) -> Findings {
    options.in_pool(|| Findings::read(inputs, options).play(options))
}

/// What [`lint`], [`check`] or [`realizability`] found in some files. It has every [`Format`].
pub struct Findings {
    pub(super) files: Vec<FileReport>,
    /// For each file, the scenarios that its patches have to keep.
    pub(super) scenarios: Vec<Vec<Scenarios>>,
    detail: Detail,
    /// Whether all five checks were run on every item.
    pub(super) is_complete: bool,
    /// The number of threads that the files were checked with, for later work on the results.
    jobs: Option<NonZeroUsize>,
}

impl Findings {
    /// The errors, warnings and verdicts of each file, in the order of the inputs.
    pub fn files(&self) -> Vec<CheckedFile> {
        self.with_threads(|| workers::map(&self.files, CheckedFile::new))
    }

    pub(super) fn of(files: Vec<FileReport>) -> Self {
        Findings {
            files,
            scenarios: Vec::new(),
            detail: Detail::default(),
            is_complete: false,
            jobs: None,
        }
    }

    /// The first stage of every job on several files.
    pub(crate) fn read(inputs: &[Input], options: &Options) -> Self {
        let scenarios = inputs.iter().map(|it| it.scenarios.clone()).collect();
        Findings { scenarios, ..Findings::of(options.map(inputs, Input::load)) }
    }

    /// The second stage of [`check_named`].
    pub(crate) fn check(mut self, names: &[String], options: &Options) -> Self {
        let selection = Selection::new(&options.checks, names);
        selection.report_missing_names(&mut self.files);
        // Whoever asks for a concern by name wants to know what prevents it.
        self.detail.prevented_concerns = !names.is_empty();
        let settings = Settings { warnings: selection.is_everything(), ..options.settings };
        let mut checked = self.decide(&selection, &settings, options);
        let warn = |file: &mut FileReport| file.warn_of_tk_reading(&settings, options.control());
        options.in_pool(|| checked.files.par_iter_mut().for_each(warn));
        checked
    }

    /// The second stage of [`realizability`].
    pub(crate) fn play(mut self, options: &Options) -> Self {
        let rules = self.files.iter().filter_map(FileReport::spec).map(|spec| spec.rules.len());
        options.with_control(rules.sum(), |control| {
            self.files.par_iter_mut().with_max_len(1).for_each(|file| {
                if let Some(spec) = file.spec() {
                    file.findings = checks::play_alone(spec, &options.settings, control);
                }
            });
        });
        Findings { jobs: options.jobs, ..self }
    }

    /// Runs all five checks, for a job that builds on their verdicts. The warnings come with the game,
    /// because they say which of its cores are findings of their own.
    pub(super) fn check_all(self, game: Option<Allowance>, options: &Options) -> Self {
        let settings = Settings { game, warnings: game.is_some(), ..options.settings };
        self.decide(&Selection::new(checks::Check::ALL, &[]), &settings, options)
    }

    fn decide(mut self, selection: &Selection, settings: &Settings, options: &Options) -> Self {
        let subjects = |file: &FileReport| file.spec().map(|spec| selection.subjects(spec));
        let subjects = Vec::from_iter(self.files.iter().map(|it| subjects(it).unwrap_or_default()));
        options.with_control(subjects.iter().map(Vec::len).sum(), |control| {
            let files = self.files.par_iter_mut().zip(&subjects).with_max_len(1);
            files.for_each(|(file, subjects)| {
                if let Some(spec) = file.spec() {
                    file.findings = checks::run(spec, subjects, settings, control);
                }
            });
        });
        Findings { is_complete: selection.is_everything(), jobs: options.jobs, ..self }
    }

    /// Fails unless every file is free of errors.
    pub(super) fn without_errors(self) -> Result<Self, Error> {
        let is_valid = self.files.iter().all(|file| file.spec().is_some());
        if is_valid { Ok(self) } else { Err(Error::in_files(self.files)) }
    }

    /// Does `work` on a pool if there are verdicts to share out, and otherwise on one thread.
    pub(super) fn with_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.files.iter().all(|file| !file.is_checked()) {
            true => workers::run_alone(work),
            false => workers::in_pool(self.jobs, work),
        }
    }

    /// The first part of text output, which the command line sends to standard error.
    pub(crate) fn request_errors(&self, style: &Style) -> String {
        text::render_request_errors(&self.files, &style.layout())
    }

    /// All of the output but the [`request_errors`](Self::request_errors) of text.
    pub(crate) fn results(&self, format: Format, style: &Style) -> String {
        // Programs place each conflict at its own rules.
        let every_conflict = matches!(format, Format::Sarif | Format::Github);
        let everything = Detail { prevented_concerns: true, every_warning: true, every_conflict };
        let usual = Detail { every_conflict, ..self.detail };
        let (files, detail) = (&self.files, if style.verbose { everything } else { usual });
        self.with_threads(|| match format {
            Format::Text => text::render(files, detail, &style.layout()),
            Format::Html => html::render(files, detail),
            Format::Json => json::render(files),
            Format::Sarif => sarif::render(files, detail),
            Format::Github => github::render(files, detail),
        })
    }
}

impl Render for Findings {
    fn outcome(&self) -> Outcome {
        match Tally::of(&self.files) {
            Tally { errors: 1.., .. } => Outcome::BadInput,
            Tally { has_issue: true, .. } => Outcome::Issue,
            Tally { unknowns: 1.., .. } => Outcome::Unknown,
            _ => Outcome::Clean,
        }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let errors = (format == Format::Text).then(|| self.request_errors(style));
        Some(errors.unwrap_or_default() + &self.results(format, style))
    }
}

render::debug_as_outcome!(Findings);

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analysis::checks::{Finding, Subject, Verdict};
    use crate::base::unknown::Undecided;
    use crate::logic::notation::FolAnswer;

    /// No input is known to cause such a fault, so the verdict is put in by hand. No unit test runs
    /// the checks, which keeps them out of the test binary and saves minutes of compiling.
    #[test]
    fn json_tells_an_internal_fault_from_a_solver_that_gave_up() {
        let rules = "def_start event A event B def_end rule_start R when A then B rule_end";
        let mut findings = Findings::read(&[Input::new("rules", rules)], &Options::default());
        let subject = Subject { check: checks::Check::Vacuous, index: 0 };
        for (why, mark) in [(Undecided::Internal, Some(&json!(true))), (Undecided::Solver, None)] {
            findings.files[0].findings.results =
                vec![Finding::bare(subject, Verdict::Unknown(why))];
            let checked = json!(findings.files()[0].report.results[0]);
            for unknown in [checked, json!(FolAnswer::unknown(why, None))] {
                assert_eq!(unknown["reason"], "solver");
                assert_eq!(unknown.get("internal_fault"), mark);
            }
        }
    }
}
