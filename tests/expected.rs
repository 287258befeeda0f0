//! Every `X.sleec` that has an `X.expected.tsv` beside it gets those verdicts, and no unknown, at
//! the default settings.
//!
//! A table has the columns `check`, `subject`, `line` and `verdict`. It has a row for every subject
//! of the four checks on whole traces, and a `situational` row for each clash, with the names and
//! lines of its rules joined by `+`.
//!
//! Other people's specifications cannot be kept here. They are read from the folder that
//! `WFCHECK_SHARED` names, by default `../shared`, if it is there.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use common::{project, shared, sleec_files};
use itertools::Itertools;
use serde_json::Value;
use wfcheck::{Options, Specification};

const TABLE_EXTENSION: &str = "expected.tsv";

/// Whether a situational conflict that is not in the table is a fault. The tables list clashes, and
/// the semantics allows conflicts of other shapes too.
#[derive(Clone, Copy, PartialEq)]
enum OtherConflicts {
    Allowed,
    Forbidden,
    /// Just these, each as the names and lines of its rules.
    Only(&'static [&'static [&'static str]]),
}

#[test]
fn corners_of_the_semantics() {
    check_folder(&project().join("tests/semantics"), OtherConflicts::Forbidden);
}

#[test]
fn reserve_case_studies() {
    // In SafeSCAD, R7 and R17 each demand the event on which R4 forbids what R3 demands.
    let by_a_chain: &[&[&str]] = &[&["R3:65", "R4:69", "R7:76"], &["R3:65", "R4:69", "R17:108"]];
    check_shared("reserve", OtherConflicts::Only(by_a_chain));
}

#[test]
fn public_rule_sets() {
    check_shared("public", OtherConflicts::Allowed);
}

#[test]
fn shared_corners_of_the_semantics() {
    check_shared("cases/semantics", OtherConflicts::Allowed);
}

fn check_shared(name: &str, others: OtherConflicts) {
    shared(name).into_iter().for_each(|folder| check_folder(&folder, others));
}

fn check_folder(folder: &Path, others: OtherConflicts) {
    let with_table = |source: PathBuf| (source.with_extension(TABLE_EXTENSION), source);
    let files = sleec_files(folder)
        .into_iter()
        .map(with_table)
        .filter(|(table, _)| table.exists())
        .collect_vec();
    assert!(!files.is_empty(), "{} has no .{TABLE_EXTENSION} file", folder.display());
    let mut faults = Vec::new();
    for (table, source) in files {
        let in_file = |fault| format!("{}: {fault}", source.display());
        faults.extend(compare(&source, &table, others).into_iter().map(in_file));
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// The rules of a situational conflict, each as `name:line`.
type Conflict = BTreeSet<String>;

/// Verdicts, each as `check name:line verdict`, and conflicts.
#[derive(Default)]
struct Findings {
    verdicts: BTreeSet<String>,
    conflicts: Vec<Conflict>,
}

fn compare(source: &Path, table: &Path, others: OtherConflicts) -> Vec<String> {
    let expected = read_table(&fs::read_to_string(table).unwrap());
    let found = match Specification::parse(&fs::read_to_string(source).unwrap()) {
        Ok(spec) => read_report(&serde_json::to_value(spec.check(&Options::default())).unwrap()),
        Err(error) => return vec![format!("rejected: {error:?}")],
    };
    let missing = expected.verdicts.difference(&found.verdicts).map(|it| format!("expected {it}"));
    let extra = found.verdicts.difference(&expected.verdicts).map(|it| format!("found {it}"));
    let mut faults = missing.chain(extra).collect_vec();
    for clash in &expected.conflicts {
        if !found.conflicts.iter().any(|conflict| conflict.is_subset(clash)) {
            faults.push(format!("expected the conflict {clash:?}, or a subset of it"));
        }
    }
    for conflict in &found.conflicts {
        let is_allowed = match others {
            OtherConflicts::Allowed => true,
            OtherConflicts::Forbidden => false,
            OtherConflicts::Only(all) => all.iter().any(|it| it.iter().sorted().eq(conflict)),
        };
        if !is_allowed && !expected.conflicts.contains(conflict) {
            faults.push(format!("found the conflict {conflict:?}"));
        }
    }
    faults
}

fn read_table(table: &str) -> Findings {
    let mut findings = Findings::default();
    for row in table.lines().skip(1) {
        let (check, subject, line, verdict) =
            row.split('\t').collect_tuple().unwrap_or_else(|| panic!("not four columns: {row}"));
        if check == "situational" {
            let rules = subject.split('+').zip_eq(line.split('+'));
            findings.conflicts.push(rules.map(|(name, line)| format!("{name}:{line}")).collect());
        } else {
            findings.verdicts.insert(format!("{check} {subject}:{line} {verdict}"));
        }
    }
    findings
}

fn read_report(report: &Value) -> Findings {
    let text = |json: &Value| json.as_str().unwrap().to_owned();
    let item = |json: &Value| format!("{}:{}", text(&json["name"]), json["line"]);
    let list = |json: &Value| json.as_array().unwrap().clone();
    // A table has no row for a rule's situational verdict, so only an unknown one is a difference.
    let verdicts = list(&report["results"])
        .iter()
        .filter(|result| result["check"] != "situational" || result["verdict"] == "unknown")
        .map(|it| format!("{} {} {}", text(&it["check"]), item(it), text(&it["verdict"])))
        .collect();
    let rules = |conflict: &Value| list(&conflict["rules"]).iter().map(item).collect();
    Findings { verdicts, conflicts: list(&report["conflicts"]).iter().map(rules).collect() }
}
