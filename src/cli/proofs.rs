//! `--proofs`: a file for each refutation.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::output::{complain, fail};
use super::{Status, atomic};
use crate::api::{Findings, Options, Proof};
use crate::base::escape::visible;

pub(super) fn write_all(folder: &Path, findings: &Findings, options: &Options) -> Status {
    if let Err(error) = fs::create_dir_all(folder) {
        let folder = folder.display();
        return fail(&format!("cannot make the folder `{folder}` for the proofs: {error}"));
    }
    for (path, missing) in findings.unfinished_proofs() {
        let which = format!("{missing} of the proofs for {}", visible(path));
        complain(&format!("warning: {which} were not finished; a longer --timeout may help\n"));
    }
    let write = |proof: &Proof| {
        let (path, bytes) = (folder.join(&proof.name), proof.text.as_bytes());
        // Replacing a file makes some file systems wait for the disk.
        if fs::read(&path).is_ok_and(|old| old == bytes) {
            return None;
        }
        let error = atomic::write(&path, bytes).err()?;
        Some(format!("cannot write `{}`: {error}", path.display()))
    };
    let failure = match findings.proofs(options) {
        Ok(proofs) => proofs.par_iter().find_map_first(write),
        Err(error) => Some(error.to_string()),
    };
    failure.map_or(Status::Clean, |message| fail(&message))
}
