//! The counts behind the summary line and the exit status.

use std::collections::BTreeMap;

use super::FileReport;
use crate::analysis::checks::{Check, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
    pub has_issue: bool,
    /// Issues and warnings that a comment allows. A situational conflict counts once.
    pub allowed: usize,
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
        for diagnostic in file.request_errors.iter().chain(file.diagnostics()) {
            match diagnostic.allowed {
                Some(_) => self.allowed += 1,
                None if diagnostic.is_error() => self.errors += 1,
                None => self.warnings += 1,
            }
        }
        match file.spec() {
            Some(_) => self.checked_files += 1,
            None => self.unchecked_files += 1,
        }
        self.allowed += file.findings.conflicts.iter().filter(|it| it.allowed.is_some()).count();
        for finding in &file.findings.results {
            *self.asked.entry(finding.subject.check).or_default() += 1;
            match finding.verdict {
                Verdict::Issue if finding.is_open() => self.has_issue = true,
                Verdict::Issue => {
                    self.allowed += usize::from(finding.subject.check != Check::Situational)
                }
                Verdict::Unknown(_) => self.unknowns += 1,
                Verdict::Ok => {}
            }
        }
    }
}
