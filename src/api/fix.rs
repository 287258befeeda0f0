//! Finding verified patches, and applying one.

use rayon::prelude::*;

use super::{Error, Findings, Format, Input, Options, Outcome, Render, Rewrite, Style, render};
use crate::analysis::checks::Settings;
use crate::analysis::repair::{self, Patch, Problem};
use crate::report::{FileReport, fixes};
use crate::sleec::spec::Spec;

/// Runs all five checks, and looks for verified patches for each finding.
pub fn fix(inputs: &[Input], options: &Options) -> Result<Fixes, Error> {
    options.in_pool(|| Findings::read(inputs, options).fix(options))
}

/// Applies a patch that [`fix`] offers for these files, none of which may have errors. If you still
/// have the [`Fixes`], their [`apply`](Fixes::apply) saves searching again.
pub fn apply(inputs: &[Input], id: &str, options: &Options) -> Result<Rewrite, Error> {
    options.in_pool(|| Findings::read(inputs, options).without_errors()?.fix(options)?.apply(id))
}

/// The patches that [`fix`] offers. Its outcome is that of the checks.
pub struct Fixes(Findings);

impl Findings {
    /// Adds patches to the [HTML page](Format::Html), for as many findings as is affordable. It
    /// adds none unless all five checks were run on every item, nor if it is cancelled.
    pub fn find_patches(&mut self, options: &Options) {
        if self.is_complete {
            // The page shows the warnings too, so none of its patches may add one.
            let settings = Settings { warnings: true, ..options.settings };
            self.search_patches(repair::affordable, &settings, options);
        }
    }

    /// The second stage of [`fix`].
    fn fix(self, options: &Options) -> Result<Fixes, Error> {
        options.unless_cancelled(|| {
            let mut findings = self.check_all(options);
            findings.search_patches(|_| usize::MAX, &options.settings, options);
            Ok(Fixes(findings))
        })
    }

    /// Looks for patches for the first `most` problems of each file.
    fn search_patches(&mut self, most: fn(&Spec) -> usize, settings: &Settings, options: &Options) {
        let problems = Vec::from_iter(self.files.iter().map(|file| {
            let problems = Problem::all(&file.findings).into_iter();
            Vec::from_iter(problems.take(file.spec().map_or(0, most)))
        }));
        options.with_control(problems.iter().map(Vec::len).sum(), |control| {
            self.files.par_iter_mut().zip(problems).with_max_len(1).for_each(|(file, problems)| {
                if let Some(spec) = file.spec().filter(|_| !problems.is_empty()) {
                    let found = repair::fixes(spec, &file.findings, problems, settings, control);
                    // A search that was cut short cannot say why a finding has no patch.
                    file.fixes = if options.cancel.is_cancelled() { Vec::new() } else { found };
                }
            });
        });
    }
}

impl Fixes {
    /// The id of each patch, in the order of the output. An id depends on the whole text of the
    /// file, so a patch cannot be applied to another text.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.files.iter().flat_map(patches).map(|patch| patch.id.as_str())
    }

    /// The file that has the patch with this id, with the patch applied.
    pub fn apply(&self, id: &str) -> Result<Rewrite, Error> {
        let mut matching = (self.0.files.iter())
            .filter_map(|file| Some((file, patches(file).find(|patch| patch.id == id)?)));
        match (matching.next(), matching.next()) {
            (Some((file, patch)), None) => patched(file, patch),
            (Some(_), Some(_)) => {
                Err(Error::request(format!("several files have a patch `{id}`; name one of them")))
            }
            (None, _) => Err(Error::request(format!(
                "there is no patch `{id}`. If the file has changed since it was listed, run `wfcheck fix` again"
            ))),
        }
    }
}

fn patches(file: &FileReport) -> impl Iterator<Item = &Patch> {
    file.fixes.iter().flat_map(|fix| &fix.patches)
}

pub(super) fn patched(file: &FileReport, patch: &Patch) -> Result<Rewrite, Error> {
    let loaded = file.loaded.as_ref().expect("a file that has a patch has been read");
    Rewrite::of(&file.path, loaded, patch.applied_to(loaded.source.text()), patch.summary.clone())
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
