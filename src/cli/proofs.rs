//! `--proofs`: a file for each refutation.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::atomic;
use super::output::{complain, fail};
use super::status::Status;
use crate::analysis::certificate::Notary;
use crate::analysis::checks::{Findings, Grounds};
use crate::base::escape::visible;
use crate::report::{FileReport, STANDARD_INPUT};

/// File systems allow 255 bytes in a name; this leaves room for a number and the extension.
const LONGEST_PART: usize = 100;

/// Hands out names that differ even where a file system ignores case.
#[derive(Default)]
struct FileNames(HashSet<String>);

impl FileNames {
    fn unique(&mut self, wanted: &str) -> String {
        let safe = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
        let mut base = String::new();
        for character in wanted.chars().map(safe) {
            if base.len() < LONGEST_PART {
                base.push(character);
            }
        }
        let numbered = (2..).map(|number| format!("{base}-{number}"));
        let mut candidates = std::iter::once(base.clone()).chain(numbered);
        candidates.find(|name| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

pub(super) fn write_all(folder: &Path, files: &[FileReport]) -> Status {
    if let Err(error) = fs::create_dir_all(folder) {
        return fail(&format!(
            "cannot make the folder `{}` for the proofs: {error}",
            folder.display()
        ));
    }
    let mut names = FileNames::default();
    let stem = |file: &FileReport| match Path::new(&file.path).file_stem() {
        Some(stem) if file.path != STANDARD_INPUT => names.unique(&stem.to_string_lossy()),
        _ => names.unique("stdin"),
    };
    let stems: Vec<_> = files.iter().map(stem).collect();
    for file in files {
        let missing = refutations(&file.findings).filter(Option::is_none).count();
        if missing > 0 {
            let path = visible(&file.path);
            complain(
                &format!(
                    "warning: {missing} of the proofs for {path} were not finished; a longer --timeout may help\n"
                ),
                false,
            );
        }
    }
    let failure = files
        .par_iter()
        .zip(stems)
        .find_map_first(|(file, stem)| write_of_file(folder, file, &stem).err());
    failure.map_or(Status::Clean, |message| fail(&message))
}

/// The grounds of each verdict that rests on a refutation.
fn refutations(findings: &Findings) -> impl Iterator<Item = Option<&Grounds>> {
    let results = findings.results.iter().filter(|finding| finding.cause.is_some());
    let grounds = results
        .map(|finding| &finding.grounds)
        .chain(findings.conflicts.iter().map(|c| &c.grounds));
    grounds.map(Option::as_deref)
}

fn write_of_file(folder: &Path, file: &FileReport, stem: &str) -> Result<(), String> {
    let Some(spec) = file.spec() else { return Ok(()) };
    let (notary, mut names) = (Notary::new(spec), FileNames::default());
    let path_of = |grounds: &Grounds| {
        folder.join(format!("{stem}.{}.proof", names.unique(&notary.title(&grounds.claim))))
    };
    let all: Vec<_> = refutations(&file.findings).flatten().collect();
    let paths: Vec<_> = all.iter().copied().map(path_of).collect();
    let write = |(grounds, path): (&&Grounds, &std::path::PathBuf)| {
        let cannot =
            |why: &dyn std::fmt::Display| format!("cannot write `{}`: {why}", path.display());
        let text = notary.write(&grounds.claim, &grounds.proof).map_err(|flaw| cannot(&flaw))?;
        // Replacing a file makes some file systems wait for the disk.
        if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        atomic::write(path, text.as_bytes()).map_err(|error| cannot(&error))
    };
    all.par_iter().zip(&paths).find_map_first(|pair| write(pair).err()).map_or(Ok(()), Err)
}
