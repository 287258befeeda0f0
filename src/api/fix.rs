//! Finding verified patches, and applying one.

use itertools::Itertools;
use rayon::prelude::*;

use super::selection::{Selection, missing_name};
use super::{
    Check, Error, Findings, Format, Input, Options, Outcome, Render, Rewrite, Style, render,
};
use crate::analysis::checks::{Allowance, Control};
use crate::analysis::repair::{self, Brief, Fix, Patch, Problem};
use crate::report::{FileReport, fixes};
use crate::sleec::spec::{RuleId, Spec};
use crate::sleec::syntax::words::normalise;

/// Runs all five checks and the game, and looks for verified patches for each finding.
pub fn fix(inputs: &[Input], options: &Options) -> Result<Fixes, Error> {
    options.in_pool(|| {
        options.unless_cancelled(|| {
            let mut findings = Findings::read(inputs, options).before_repairs(options)?;
            findings.search_patches(repair::fixes, options);
            Ok(Fixes::of(findings, options))
        })
    })
}

/// Like [`fix`], for only the findings about the rules, concerns and purposes with these names, or
/// for all if there is no name. A name that no file has is an error.
pub fn fix_named(
    inputs: &[Input],
    names: &[impl AsRef<str>],
    options: &Options,
) -> Result<Fixes, Error> {
    let names = Vec::from_iter(names.iter().map(|name| name.as_ref().to_owned()));
    fix(inputs, &options.clone().repairing(Check::ALL, &names))
}

/// Applies a patch that [`fix`] offers for these files and options. None of the files may have errors.
/// It verifies only that patch.
pub fn apply(inputs: &[Input], id: &str, options: &Options) -> Result<Rewrite, Error> {
    let find = |findings: &Findings| {
        let found = findings.files.iter().filter_map(|file| {
            let protected = options.protected_in(file.valid_spec());
            let brief = options.brief(file, &protected, options.control());
            let refusal = |why| Error::request(format!("patch `{id}` is ruled out: {why}"));
            let patch = repair::find(brief, &options.problems(file), id)?;
            Some(patch.map_err(refusal).and_then(|patch| patched(file, &patch)))
        });
        found.collect_vec()
    };
    options.in_pool(|| {
        options.unless_cancelled(|| {
            let findings =
                Findings::read(inputs, options).without_errors()?.before_repairs(options)?;
            let mut games = findings.files.iter().flat_map(|it| &it.findings.realizability);
            let mut found = find(&findings);
            // A report may have offered it for a core that takes more work to find.
            if found.is_empty() && games.any(|it| !it.undecided.is_empty()) {
                found = find(&findings.check_all(Some(Allowance::BESIDE_THE_CHECKS), options));
            }
            the_only(id, found)
        })
    })
}

fn the_only(id: &str, found: Vec<Result<Rewrite, Error>>) -> Result<Rewrite, Error> {
    found.into_iter().exactly_one().unwrap_or_else(|mut found| {
        Err(Error::request(match found.next() {
            Some(_) => format!("several files have a patch `{id}`; name one of them"),
            None => format!(
                "there is no patch `{id}`. Give the options with which it was listed; if the file \
                 has changed since, run `wfcheck fix` again"
            ),
        }))
    })
}

/// The patches that [`fix`] offers. Its outcome is that of the checks, on the items that were named.
pub struct Fixes(Findings);

impl Options {
    /// The rules of a file that are protected, by their own names or by those of their groups.
    pub(super) fn protected_in(&self, spec: &Spec) -> Vec<RuleId> {
        let is_named = |name: &str| self.protected.iter().any(|it| normalise(it) == name);
        let groups = spec.groups.iter().filter(|it| is_named(&it.item.name));
        let rules = spec.rule_ids().filter(|&it| is_named(&spec[it].item.name));
        rules.chain(groups.flat_map(|it| &it.rules).copied()).collect()
    }

    pub(super) fn brief<'b>(
        &'b self,
        file: &'b FileReport,
        protected: &'b [RuleId],
        control: Control<'b>,
    ) -> Brief<'b> {
        Brief {
            loaded: file.loaded.as_ref().expect("a file that has findings has been read"),
            findings: &file.findings,
            kept: &file.kept,
            protected,
            is_portable: self.is_portable,
            settings: &self.settings,
            control,
        }
    }

    fn selections(&self) -> Vec<Selection<'_>> {
        self.to_repair.iter().map(|(checks, names)| Selection::new(checks, names)).collect()
    }

    /// The problems of a file that are to be repaired.
    pub(super) fn problems(&self, file: &FileReport) -> Vec<Problem> {
        let (Some(spec), selections) = (file.spec(), self.selections()) else { return Vec::new() };
        let is_named = |problem: &Problem| {
            let mut pairs = selections.iter().cartesian_product(problem.items(spec));
            selections.is_empty() || pairs.any(|(it, item)| it.has(problem.check(), item))
        };
        Problem::all(&file.findings).into_iter().filter(is_named).collect()
    }
}

impl Findings {
    /// Adds patches to the [HTML page](Format::Html), with a fixed amount of work. The page says which
    /// findings that left out. It adds none unless all five checks were run on every item, nor if it
    /// is cancelled.
    pub fn find_patches(&mut self, options: &Options) {
        if self.is_complete {
            options.in_pool(|| self.read_scenarios(options));
            self.search_patches(repair::affordable_fixes, options);
        }
    }

    /// All that comes before the search for patches. It fails if a name is missing, or if scenarios
    /// that were asked for have errors.
    pub(super) fn before_repairs(mut self, options: &Options) -> Result<Self, Error> {
        let errors =
            |files: &[FileReport]| files.iter().map(|it| it.request_errors.len()).sum::<usize>();
        let known = errors(&self.files);
        options.selections().iter().for_each(|it| it.report_missing_names(&mut self.files));
        self.report_missing_protected(options);
        if errors(&self.files) > known {
            return Err(Error::in_files(self.files));
        }
        let mut checked = self.check_all(Some(Allowance::BEFORE_REPAIRS), options);
        match checked.read_scenarios(options) {
            faulty if faulty.is_empty() => Ok(checked),
            faulty => Err(Error::in_files(faulty)),
        }
    }

    fn report_missing_protected(&mut self, options: &Options) {
        let specs: Option<Vec<_>> = self.files.iter().map(FileReport::spec).collect();
        let Some(specs) = specs else { return };
        let items = specs.iter().flat_map(|spec| {
            spec.rules.iter().map(|it| &it.item).chain(spec.groups.iter().map(|it| &it.item))
        });
        let known = items.map(|it| it.name.as_str()).unique().collect_vec();
        let missing = options.protected.iter().filter(|it| !known.contains(&&*normalise(it)));
        let errors = missing.map(|it| missing_name(it, "rule", &known, &self.files)).collect_vec();
        self.files.iter_mut().take(1).for_each(|it| it.request_errors.extend(errors.clone()));
    }

    /// Finds which of each file's scenarios pass. Gives the errors of those that were asked for.
    fn read_scenarios(&mut self, options: &Options) -> Vec<FileReport> {
        let mut faulty = Vec::new();
        for (file, scenarios) in self.files.iter_mut().zip(&self.scenarios) {
            let Some(spec) = file.spec() else { continue };
            let kept = scenarios.iter().map(|it| it.kept(spec, options)).collect_vec();
            let asked_for = scenarios.iter().zip(&kept).filter(|it| !it.0.is_implied);
            let with_errors = asked_for.filter(|it| !it.1.script.errors.is_empty());
            faulty.extend(with_errors.map(|(scenarios, kept)| {
                let (input, script) = (&scenarios.input, &kept.script);
                *match &input.bytes {
                    Ok(_) => {
                        input.with_errors(script.source.text().to_owned(), script.errors.clone())
                    }
                    Err(error) => input.refuse((**error).clone()),
                }
            }));
            file.kept = kept;
        }
        faulty
    }

    fn search_patches(&mut self, search: fn(Brief, Vec<Problem>) -> Vec<Fix>, options: &Options) {
        let problems = Vec::from_iter(self.files.iter().map(|file| options.problems(file)));
        options.with_control(problems.iter().map(Vec::len).sum(), |control| {
            self.files.par_iter_mut().zip(problems).with_max_len(1).for_each(|(file, problems)| {
                if let Some(spec) = file.spec().filter(|_| !problems.is_empty()) {
                    let found =
                        search(options.brief(file, &options.protected_in(spec), control), problems);
                    // A search that was cut short cannot say why a finding has no patch.
                    file.fixes = if options.cancel.is_cancelled() { Vec::new() } else { found };
                }
            });
        });
    }

    /// Drops the verdicts on the items that were not named.
    pub(super) fn narrow(&mut self, options: &Options) {
        let selections = options.selections();
        for FileReport { loaded, findings, .. } in
            self.files.iter_mut().filter(|_| !selections.is_empty())
        {
            let Some(spec) = loaded.as_ref().and_then(|it| it.spec.as_ref()) else { continue };
            findings.results.retain(|finding| {
                selections
                    .iter()
                    .any(|it| it.has(finding.subject.check, finding.subject.item(spec)))
            });
        }
    }
}

impl Fixes {
    fn of(mut findings: Findings, options: &Options) -> Self {
        findings.narrow(options);
        Fixes(findings)
    }

    /// The id of each patch, in the order of the output. An id depends on the whole text of the
    /// file, so a patch cannot be applied to another text.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.files.iter().flat_map(patches).map(|patch| patch.id.as_str())
    }

    /// The file that has the patch with this id, with the patch applied.
    pub fn apply(&self, id: &str) -> Result<Rewrite, Error> {
        let found = (self.0.files.iter())
            .filter_map(|file| Some(patched(file, patches(file).find(|patch| patch.id == id)?)));
        the_only(id, found.collect())
    }
}

fn patches(file: &FileReport) -> impl Iterator<Item = &Patch> {
    file.fixes.iter().flat_map(|fix| &fix.patches)
}

pub(super) fn patched(file: &FileReport, patch: &Patch) -> Result<Rewrite, Error> {
    let loaded = file.loaded.as_ref().expect("a file that has a patch has been read");
    let summary = [patch.summary.clone()].into_iter().chain(file.kept.iter().map(fixes::keeping));
    Rewrite::of(
        &file.path,
        loaded,
        patch.applied_to(loaded.source.text()),
        summary.format(" ").to_string(),
    )
}

impl Render for Fixes {
    fn outcome(&self) -> Outcome {
        self.0.outcome()
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let files = &self.0.files;
        render::text_or_json(format, style, |it| fixes::render(files, it), || fixes::to_json(files))
    }
}

render::debug_as_outcome!(Fixes);
