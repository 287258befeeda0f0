//! The counts behind the summary line and the exit status.

use std::collections::BTreeMap;

use super::FileReport;
use crate::checks::{Check, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
    /// A situational conflict counts once, however many rules it has. No count is 0.
    pub issues: BTreeMap<Check, usize>,
    pub unknowns: usize,
    /// How many subjects each check was asked of.
    pub asked: BTreeMap<Check, usize>,
    pub checked_files: usize,
    pub unchecked_files: usize,
}

impl Tally {
    pub fn of(files: &[FileReport]) -> Self {
        let mut tally = Tally::default();
        files.iter().for_each(|file| tally.add(file));
        tally
    }

    fn add(&mut self, file: &FileReport) {
        let in_text = file.loaded.iter().flat_map(|loaded| &loaded.diagnostics);
        for diagnostic in file.request_errors.iter().chain(in_text) {
            *(if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings }) += 1;
        }
        match file.spec() {
            Some(_) => self.checked_files += 1,
            None => self.unchecked_files += 1,
        }
        for finding in &file.findings.results {
            let check = finding.subject.check;
            *self.asked.entry(check).or_default() += 1;
            match finding.verdict {
                Verdict::Issue if check != Check::Situational => {
                    *self.issues.entry(check).or_default() += 1;
                }
                Verdict::Unknown(_) => self.unknowns += 1,
                Verdict::Issue | Verdict::Ok => {}
            }
        }
        if !file.findings.conflicts.is_empty() {
            *self.issues.entry(Check::Situational).or_default() += file.findings.conflicts.len();
        }
    }
}
