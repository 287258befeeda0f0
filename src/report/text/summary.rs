//! The last line of text output.

use itertools::Itertools;

use crate::analysis::checks::Check;
use crate::analysis::explain::Diagnosis;
use crate::base::wording::count;
use crate::report::Tally;

/// It counts the issues as they were told, with those of one cause folded together.
pub(super) fn of<'d>(tally: &Tally, told: impl Iterator<Item = &'d Diagnosis>) -> String {
    let issues = told.flat_map(|diagnosis| &diagnosis.issues).copied().sorted().collect_vec();
    let mut sentences = Vec::new();
    if !tally.asked.is_empty() {
        sentences.push(format!("Checked {}: {}.", scope(tally), outcome(tally, &issues)));
    } else if tally.game.is_alone {
        sentences.push(format!("Checked {}.", count(tally.game.rules, "rule")));
    } else if tally.checked_files > 0 {
        sentences.push(format!("Read {}.", count(tally.checked_files, "file")));
    }
    sentences.extend(tally.assurances());
    if tally.unchecked_files > 0 {
        sentences.push(format!("{} could not be checked.", count(tally.unchecked_files, "file")));
    }
    let diagnostics = counts([(tally.errors, "error"), (tally.warnings, "warning")]);
    if !diagnostics.is_empty() {
        sentences.push(format!("{diagnostics}."));
    }
    if tally.allowed > 0 {
        sentences.push(format!("Comments allow {}.", count(tally.allowed, "finding")));
    }
    sentences.join(" ")
}

fn scope(tally: &Tally) -> String {
    let asked = |check| tally.asked.get(&check).copied().unwrap_or(0);
    let rules = asked(Check::Vacuous).max(asked(Check::Situational)).max(asked(Check::Redundancy));
    let (concerns, purposes) = (asked(Check::Insufficiency), asked(Check::Restrictiveness));
    let subjects = counts([(rules, "rule"), (concerns, "concern"), (purposes, "purpose")]);
    match tally.checked_files + tally.unchecked_files {
        1 => subjects,
        _ => format!("{subjects} in {}", count(tally.checked_files, "file")),
    }
}

fn outcome(tally: &Tally, issues: &[Check]) -> String {
    let kinds = counts(issues.iter().dedup_with_count().map(|(n, &check)| (n, issue_noun(check))));
    let unknowns = count(tally.unknowns, "unknown verdict");
    match (issues.len(), tally.unknowns) {
        (0, 0) => "no issues".to_owned(),
        (0, _) => format!("no issue found, but {unknowns}"),
        (issues, 0) => format!("{} ({kinds})", count(issues, "issue")),
        (issues, _) => format!("{} ({kinds}) and {unknowns}", count(issues, "issue")),
    }
}

fn issue_noun(check: Check) -> &'static str {
    match check {
        Check::Vacuous => "vacuous conflict",
        Check::Situational => "situational conflict",
        Check::Redundancy => "redundant rule",
        Check::Restrictiveness => "blocked purpose",
        Check::Insufficiency => "raised concern",
    }
}

fn counts(entries: impl IntoIterator<Item = (usize, &'static str)>) -> String {
    let present = entries.into_iter().filter(|&(number, _)| number > 0);
    present.map(|(number, noun)| count(number, noun)).join(", ")
}
