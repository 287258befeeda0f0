//! The counts and times behind `--stats` and `wfcheck bench`.

use std::collections::BTreeMap;

use crate::analysis::checks::{self, Check, Stats, Verdict};
use crate::api::{Findings, Options};
use crate::report::FileReport;

/// Sums over the files of a report.
#[derive(Default)]
pub(crate) struct Figures {
    pub rules: usize,
    pub concerns: usize,
    pub purposes: usize,
    pub relations: usize,
    /// A situational conflict counts once.
    pub issues: BTreeMap<Check, usize>,
    pub unknown: usize,
    pub stats: Stats,
}

impl Findings {
    pub(crate) fn figures(&self) -> Figures {
        let issues = Check::ALL.iter().map(|&check| (check, 0)).collect();
        let mut sum = Figures { issues, ..Figures::default() };
        for file in &self.files {
            let Some(spec) = file.spec() else { continue };
            sum.rules += spec.rules.len();
            sum.concerns += spec.concerns.len();
            sum.purposes += spec.purposes.len();
            sum.relations += spec.relations.len();
            sum.stats += file.findings.stats;
            *sum.issues.entry(Check::Situational).or_default() += file.findings.conflicts.len();
            for finding in &file.findings.results {
                match (finding.verdict, finding.subject.check) {
                    (Verdict::Unknown(_), _) => sum.unknown += 1,
                    (Verdict::Ok, _) | (_, Check::Situational) => {}
                    (Verdict::Issue, check) => *sum.issues.entry(check).or_default() += 1,
                }
            }
        }
        sum
    }

    /// Runs one check again on the current pool and keeps nothing, so that it can be timed alone.
    pub(crate) fn repeat(&self, check: Check, options: &Options) -> impl Sized + use<> {
        Vec::from_iter(self.files.iter().filter_map(FileReport::spec).map(|spec| {
            let subjects = Vec::from_iter(check.subjects(spec));
            checks::run(spec, &subjects, &options.settings, options.control())
        }))
    }
}
