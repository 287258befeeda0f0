//! Comparing two versions of the rules.

use self_cell::self_cell;

use super::{Error, Findings, Format, Input, Options, Outcome, Render, Style, render};
use crate::analysis::compare::{self, Change, Comparison};
use crate::base::workers;
use crate::report::{json, text};

/// Compares two versions of the rules by the traces that they allow, and by their findings.
pub fn diff(old: &Input, new: &Input, options: &Options) -> Result<Diff, Error> {
    let compare = || {
        let files: [_; 2] = workers::both(|| old.load(), || new.load()).into();
        let mut read = Findings::of(files.into()).without_errors()?;
        let [old, new] = [0, 1].map(|side| read.files[side].valid_spec());
        let errors = compare::mismatches(old, new);
        if let Some(new) = read.files[1].loaded.as_mut().filter(|_| !errors.is_empty()) {
            (new.diagnostics, new.spec) = (errors, None);
        }
        Ok(Diff(Compared::new(read.without_errors()?.check_all(options), |checked| {
            let sides = [0, 1].map(|side| &checked.files[side]);
            let specs = sides.map(|file| file.valid_spec());
            let comparison = Comparison::of(specs, &options.settings, options.control());
            (comparison, compare::changes(sides.map(|file| (file.valid_spec(), &file.findings))))
        })))
    };
    options.unless_cancelled(|| options.in_pool(compare))
}

/// What [`diff`] found. Its outcome is clean if the two versions are equivalent, and an issue if
/// they are not.
pub struct Diff(Compared);

type Differences<'s> = (Comparison<'s>, Vec<Change<'s>>);

self_cell!(
    struct Compared {
        owner: Findings,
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
        let paths = [0, 1].map(|side| self.0.borrow_owner().files[side].path.as_str());
        let (comparison, changes) = self.0.borrow_dependent();
        render::text_or_json(
            format,
            style,
            |layout| text::diff::render(paths, comparison, changes, layout),
            || json::diff::render(paths, comparison, changes),
        )
    }
}

render::debug_as_outcome!(Diff);
