//! Comparing two versions of the rules.

use self_cell::self_cell;

use super::{Error, Findings, Format, Input, Options, Outcome, Render, Style, render};
use crate::analysis::compare::{self, Change, Comparison, Refusal, Versions};
use crate::base::workers;
use crate::report::{html, json, text};

/// Compares two versions of the rules by the traces that they allow, and by their findings.
/// [`Options::renamed`] says which names have changed.
pub fn diff(old: &Input, new: &Input, options: &Options) -> Result<Diff, Error> {
    let compare = || {
        let files: [_; 2] = workers::both(|| old.load(), || new.load()).into();
        let (read, versions) = align(Findings::of(files.into()).without_errors()?, options)?;
        let contents = [old, new].map(|it| it.bytes.clone().unwrap_or_default());
        let files = Files { checked: read.check_all(None, options), versions, contents };
        Ok(Diff(Compared::new(files, |Files { checked, versions, .. }| {
            let sides = [0, 1].map(|side| &checked.files[side]);
            let findings = sides.map(|file| (file.valid_spec(), &file.findings));
            let comparison = Comparison::of(versions, &options.settings, options.control());
            (comparison, compare::changes(findings, &versions.renaming))
        })))
    };
    options.unless_cancelled(|| options.in_pool(compare))
}

/// Brings two files that have no errors to one vocabulary.
fn align(mut read: Findings, options: &Options) -> Result<(Findings, Versions), Error> {
    let loaded = |side: usize| read.files[side].loaded.as_ref().expect("the file has no errors");
    let files = [0, 1].map(|side| (loaded(side), read.files[side].valid_spec()));
    match Versions::of(files, &options.renamed) {
        Ok(versions) => Ok((read, versions)),
        Err(Refusal::Renaming(message)) => Err(Error::request(message)),
        Err(Refusal::Mismatches(errors)) => {
            if let Some(new) = &mut read.files[1].loaded {
                (new.diagnostics, new.spec) = (errors, None);
            }
            Err(Error::in_files(read.files))
        }
    }
}

/// What [`diff`] found. Its outcome is clean if the two versions are equivalent, and an issue if
/// they are not. It also has [`Format::Html`], a page on which to sign the new version.
pub struct Diff(Compared);

struct Files {
    checked: Findings,
    versions: Versions,
    /// As they were given, so that a page can identify them.
    contents: [Vec<u8>; 2],
}

type Differences<'s> = (Comparison<'s>, Vec<Change<'s>>);

self_cell!(
    struct Compared {
        owner: Files,
        #[covariant]
        dependent: Differences,
    }
);

impl Render for Diff {
    fn outcome(&self) -> Outcome {
        match self.0.borrow_dependent().0.outcome() {
            compare::Outcome::Equivalent => Outcome::Clean,
            compare::Outcome::Different => Outcome::Issue,
            compare::Outcome::Unknown => Outcome::Unknown,
        }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let Files { checked, contents, .. } = self.0.borrow_owner();
        let (comparison, changes) = self.0.borrow_dependent();
        if format == Format::Html {
            let files = [0, 1].map(|side| (&checked.files[side], &contents[side][..]));
            return Some(checked.with_threads(|| html::diff::render(files, comparison, changes)));
        }
        let paths = [0, 1].map(|side| checked.files[side].path.as_str());
        render::text_or_json(
            format,
            style,
            |layout| text::diff::render(paths, comparison, changes, layout),
            || json::diff::render(paths, comparison, changes),
        )
    }
}

render::debug_as_outcome!(Diff);
