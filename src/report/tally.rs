//! The counts behind the summary line and the exit status.

use std::collections::BTreeMap;

use super::FileReport;
use crate::analysis::checks::{Basis, Check, Findings, Verdict};
use crate::base::wording::count;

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
    /// The rules whose situational `ok` rules out only clashes.
    pub only_clashes: usize,
    pub game: GameTally,
}

/// The verdicts on realizability.
#[derive(Debug, Default)]
pub(crate) struct GameTally {
    /// Whether nothing else was asked for.
    pub is_alone: bool,
    pub rules: usize,
    /// Numbers of files.
    pub realizable: usize,
    pub unrealizable: usize,
    pub undecided: usize,
    pub cores: usize,
    pub may_have_more: bool,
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
        if file.findings.is_game_alone {
            self.add_cores(&file.findings);
        } else {
            self.allowed +=
                file.findings.conflicts.iter().filter(|it| it.allowed.is_some()).count();
        }
        if let Some(game) = file.findings.realizability.as_ref().filter(|_| file.is_checked()) {
            self.game.rules += file.valid_spec().rules.len();
            self.game.cores += game.cores.len();
            self.game.may_have_more |= game.more_cores;
            match game.verdict {
                Verdict::Ok => self.game.realizable += 1,
                Verdict::Issue => self.game.unrealizable += 1,
                Verdict::Unknown(_) => self.game.undecided += 1,
            }
        }
        for finding in &file.findings.results {
            *self.asked.entry(finding.subject.check).or_default() += 1;
            match finding.verdict {
                Verdict::Issue if finding.is_open() => self.has_issue = true,
                Verdict::Issue => {
                    self.allowed += usize::from(finding.subject.check != Check::Situational)
                }
                Verdict::Unknown(_) => self.unknowns += 1,
                Verdict::Ok => {
                    self.only_clashes += usize::from(finding.basis == Some(Basis::Clashes))
                }
            }
        }
    }

    /// Where realizability alone was asked for, it decides the outcome.
    fn add_cores(&mut self, findings: &Findings) {
        self.game.is_alone = true;
        self.has_issue |= findings.open_cores().next().is_some();
        self.allowed += findings.cores().filter(|(_, it)| it.allowed.is_some()).count();
        // If every known core is accepted, one that was not found may still be an issue.
        let is_open = findings.realizability.as_ref().is_some_and(|it| it.more_cores);
        self.unknowns += usize::from(is_open && findings.open_cores().next().is_none());
    }

    /// Whether the system can always obey, and how far the search for conflicts went, in sentences.
    pub fn assurances(&self) -> Vec<String> {
        let GameTally { is_alone, realizable, unrealizable, undecided, cores, .. } = self.game;
        let place = |files| match self.checked_files + self.unchecked_files {
            1 => String::new(),
            _ => format!(" in {}", count(files, "file")),
        };
        let mut sentences = Vec::new();
        if realizable > 0 {
            sentences.push(format!("The system can always obey{}.", place(realizable)));
        }
        if unrealizable > 0 {
            let more = if self.game.may_have_more { ", and maybe more" } else { "" };
            let cores = format!(" ({}{more})", count(cores, "core"));
            let cores = if is_alone { &cores } else { "" };
            sentences.push(format!("The system cannot always obey{}{cores}.", place(unrealizable)));
        }
        if undecided > 0 {
            let next = if is_alone { "" } else { "; `wfcheck realizability` tries harder" };
            let place = place(undecided);
            sentences
                .push(format!("Whether the system can always obey was not decided{place}{next}."));
        }
        if self.only_clashes > 0 {
            sentences.push(format!(
                "For {}, only clashes are ruled out: the search for other conflicts was cut short.",
                count(self.only_clashes, "rule")
            ));
        }
        sentences
    }
}
