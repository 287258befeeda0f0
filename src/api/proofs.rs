//! The proofs behind the verdicts of a check, each with a name for its file.

use std::path::Path;

use serde::Serialize;

use super::{Error, ErrorKind, Findings, Options};
use crate::analysis::certificate::Certifier;
use crate::analysis::checks::Certificate;
use crate::base::file_names::FileNames;
use crate::base::workers;
use crate::report::{FileReport, STANDARD_INPUT};

/// A proof in the format of `docs/proofs.md`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// A name for its file. It is safe on any file system, and no other proof of the job has it.
    pub name: String,
    /// The contents of that file.
    pub text: String,
}

impl Findings {
    /// A proof for each verdict that rests on a refutation, less the
    /// [unfinished](Self::unfinished_proofs) ones.
    pub fn proofs(&self, options: &Options) -> Result<Vec<Proof>, Error> {
        let mut stems = FileNames::default();
        let files = self.files.iter().map(|file| match Path::new(&file.path).file_stem() {
            Some(stem) if file.path != STANDARD_INPUT => {
                (file, stems.unique(&stem.to_string_lossy()))
            }
            _ => (file, stems.unique("stdin")),
        });
        let files = Vec::from_iter(files);
        let write = || workers::map(&files, |(file, stem)| proofs_of(file, stem, options));
        options.unless_cancelled(|| self.with_threads(write).into_iter().flatten().collect())
    }

    /// The name of each file for which some proofs could not be finished in time, and how many.
    pub fn unfinished_proofs(&self) -> impl Iterator<Item = (&str, usize)> {
        let missing = |file| refutations(file).filter(Option::is_none).count();
        self.files.iter().map(move |it| (it.path.as_str(), missing(it))).filter(|it| it.1 > 0)
    }
}

/// The certificate of each verdict that rests on a refutation.
fn refutations(file: &FileReport) -> impl Iterator<Item = Option<&Certificate>> {
    let results = file.findings.results.iter().filter(|finding| finding.cause.is_some());
    let conflicts = file.findings.conflicts.iter().map(|conflict| &conflict.certificate);
    results.map(|finding| &finding.certificate).chain(conflicts).map(Option::as_deref)
}

fn proofs_of(file: &FileReport, stem: &str, options: &Options) -> Vec<Result<Proof, Error>> {
    let Some(spec) = file.spec() else { return Vec::new() };
    let (certifier, mut names) = (Certifier::new(spec), FileNames::default());
    let named = Vec::from_iter(refutations(file).flatten().map(|certificate| {
        (
            format!("{stem}.{}.proof", names.unique(&certifier.title(&certificate.claim))),
            certificate,
        )
    }));
    workers::map(&named, |(name, certificate)| {
        options.unless_cancelled(|| match certifier.write(&certificate.claim, &certificate.proof) {
            Ok(text) => Ok(Proof { name: name.clone(), text }),
            Err(flaw) => {
                Err(Error::new(ErrorKind::Internal, format!("cannot write `{name}`: {flaw}")))
            }
        })
    })
}
