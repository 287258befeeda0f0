//! `wfcheck verify`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;

use crate::analysis::certificate::Notary;
use crate::base::escape::visible;
use crate::base::workers;
use crate::cli::output::{OutputArgs, fail, print};
use crate::cli::status::Status;
use crate::cli::{inputs, policies};
use crate::logic::proof::{Checked, Document, Invalid};

const LARGEST_PROOF: u64 = 256 << 20;

/// For each lemma that needs Z3.
const LEMMA_TIMEOUT: Duration = Duration::from_secs(10);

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
    #[arg(long, value_name = "FILE")]
    property: Option<PathBuf>,

    /// For a proof of `wfcheck comply`: its requirements
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "property")]
    requirements: Vec<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        workers::run(None, || {
            if let Some(property) = &self.property {
                return match policies::read(&self.spec, &self.requirements, property) {
                    Ok(question) => {
                        verify_all(&self.proofs, |it| question.verify(it, LEMMA_TIMEOUT))
                    }
                    Err(failures) => OutputArgs::default().emit(&failures, Default::default()),
                };
            }
            if inputs::has_extension(&self.spec, "sig") {
                return fail(
                    "a signature needs the --property and --requirements of `wfcheck comply`",
                );
            }
            let file = inputs::load_file(&self.spec);
            let Some(spec) = file.spec() else {
                return OutputArgs::default().emit(&[file], Default::default());
            };
            let notary = Notary::new(spec);
            verify_all(&self.proofs, |document| notary.verify(document, LEMMA_TIMEOUT))
        })
    }
}

fn verify_all(
    paths: &[PathBuf],
    verify: impl Fn(&Document) -> Result<Checked, Invalid> + Sync,
) -> Status {
    let paths = paths
        .iter()
        .flat_map(|path| in_folder(path).unwrap_or_else(|| vec![path.clone()]))
        .collect_vec();
    let judge = |path: &PathBuf| {
        let checked = read(path)
            .and_then(|text| Ok(verify(&Document::parse(&text).map_err(|why| why.to_string())?)));
        let (status, line) = describe(&path.to_string_lossy(), checked);
        (status, visible(&line) + "\n")
    };
    let (statuses, mut text): (Vec<_>, String) = paths.par_iter().map(judge).unzip();
    let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
    let (valid, invalid, unreadable) =
        (count(Status::Clean), count(Status::Issue), count(Status::BadInput));
    text += &format!("{valid} valid, {invalid} invalid, {unreadable} unreadable\n");
    statuses.into_iter().fold(print(&text, false), Status::max)
}

fn describe(path: &str, checked: Result<Result<Checked, Invalid>, String>) -> (Status, String) {
    match checked {
        Ok(Ok(Checked { steps, solver_lemmas: 0 })) => {
            (Status::Clean, format!("{path}: valid ({steps} steps, no solver)"))
        }
        Ok(Ok(Checked { steps, solver_lemmas })) => (
            Status::Clean,
            format!("{path}: valid ({steps} steps; Z3 checked the arithmetic of {solver_lemmas})"),
        ),
        Ok(Err(Invalid { step, line, reason })) => {
            let place = step.map_or_else(|| "its claim".to_owned(), |step| format!("step {step}"));
            (Status::Issue, format!("{path}:{line}: invalid at {place}: {reason}"))
        }
        Err(why) => (Status::BadInput, format!("{path}: cannot be read as a proof: {why}")),
    }
}

/// `None` unless this is a folder with proofs in it.
fn in_folder(path: &Path) -> Option<Vec<PathBuf>> {
    let paths = path.read_dir().ok()?.flatten().map(|entry| entry.path());
    let is_proof = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "proof") && path.is_file()
    };
    Some(paths.filter(is_proof).sorted().collect_vec()).filter(|proofs| !proofs.is_empty())
}

fn read(path: &Path) -> Result<String, String> {
    if path.is_dir() {
        return Err("it is a folder with no .proof file".to_owned());
    }
    let mut bytes = Vec::new();
    let file =
        File::open(path).and_then(|file| file.take(LARGEST_PROOF + 1).read_to_end(&mut bytes));
    if file.map_err(|error| error.to_string())? as u64 > LARGEST_PROOF {
        return Err(format!("it is larger than {} MiB", LARGEST_PROOF >> 20));
    }
    String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text".to_owned())
}
