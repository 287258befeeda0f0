//! `wfcheck verify`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::comply;
use crate::api::verify::LARGEST_PROOF;
use crate::api::{Input, Options, Specification};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::cli::output::{PlainOutputArgs, fail};
use crate::cli::{Status, inputs};

/// Check proofs that `--proofs` wrote
///
/// Checks that each proof starts from the translation of SPEC and of its own claim, and that every
/// step follows. It uses nothing of the search, and no solver unless it says so.
///
/// Exits 0 if all are valid, 1 if any is not, and 2 if a file cannot be read as a proof.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The rules that the proofs are about; with --property, the signature
    spec: PathBuf,

    /// A .proof file, or a folder of them
    #[arg(value_name = "PROOF", required = true)]
    proofs: Vec<PathBuf>,

    /// For a proof of `wfcheck comply`: its property
    #[arg(long, value_name = "FILE", conflicts_with = "reading")]
    property: Option<PathBuf>,

    /// For a proof of `wfcheck comply`: its requirements
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "property")]
    requirements: Vec<PathBuf>,

    #[command(flatten)]
    formulas: comply::FormulaArgs,

    #[command(flatten)]
    reading: inputs::ReadingArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        if self.property.is_none() && inputs::has_extension(&self.spec, "sig") {
            return fail("a signature needs the --property and --requirements of `wfcheck comply`");
        }
        let (output, options) = (PlainOutputArgs::default(), Options::default());
        let proofs = || {
            let paths = self.proofs.iter().flat_map(|it| in_folder(it).unwrap_or(vec![it.clone()]));
            paths.map(|path| read(&path)).collect_vec()
        };
        output.run(|| {
            let verification = match &self.property {
                Some(property) => {
                    comply::read(&self.spec, &self.requirements, property, &self.formulas)?
                        .verify(&proofs(), &options)
                }
                None => {
                    Specification::read(&self.reading.read(&self.spec))?.verify(&proofs(), &options)
                }
            };
            Ok(output.emit(&verification?))
        })
    }
}

/// `None` unless this is a folder with proofs in it.
fn in_folder(path: &Path) -> Option<Vec<PathBuf>> {
    let paths = path.read_dir().ok()?.flatten().map(|entry| entry.path());
    let is_proof = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "proof") && path.is_file()
    };
    Some(paths.filter(is_proof).filter(|it| !inputs::is_side_file(it)).sorted().collect_vec())
        .filter(|proofs| !proofs.is_empty())
}

fn read(path: &Path) -> Input {
    let bytes = match path.is_dir() {
        true => Err(io::Error::other("it is a folder with no .proof file")),
        false => File::open(path).and_then(|file| inputs::read_up_to(LARGEST_PROOF, file)),
    };
    let error = |why: io::Error| {
        Diagnostic::new(Code::UnreadablePath, Span::default(), why.to_string()).into()
    };
    Input { bytes: bytes.map_err(error), ..Input::new(path.to_string_lossy(), []) }
}
