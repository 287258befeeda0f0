//! Each property of the compliance case studies has the verdict of its folder.

mod common;

use std::path::Path;

use common::{Folder, Run, each, project};

/// Worked out by following the requirements back from the violation.
const VOLUMES: [(&str, usize); 9] = [
    ("airworthy-at-departure", 17),
    ("medical-at-briefing", 4),
    ("no-structuring", 7),
    ("refunded-once", 8),
    ("three-a-day", 9),
    ("erased-in-3-weeks", 5),
    ("unread-after-request", 7),
    ("approver-still-employed", 6),
    ("paid-once", 7),
];

fn run(folder: &Folder, command: &str, study: &Path, property: &Path, more: &[&str]) -> Run {
    let mut command = folder.command(command);
    command.arg(study.join("signature.sig")).args(more).arg("--property").arg(property);
    Run::of(command.arg("--requirements").arg(study.join("requirements")))
}

#[test]
fn properties_hold_with_a_proof_or_have_a_smallest_counterexample() {
    let mut violated = Vec::new();
    for field in ["health-records", "purchasing", "banking", "aviation"] {
        let study = project().join("case-studies/compliance").join(field);
        let properties =
            |verdict| study.join(verdict).read_dir().unwrap().map(|it| it.unwrap().path());
        for property in properties("holds") {
            let folder = Folder::with(&[]);
            let answer =
                run(&folder, "comply --format json --proofs . --sig", &study, &property, &[]);
            assert_eq!(
                (answer.status, answer.json()["vacuous"].is_null()),
                (0, true),
                "{answer:?}"
            );
            assert!(each(&answer.json()["because"], "name").len() > 1, "{answer:?}");
            assert_eq!(run(&folder, "verify", &study, &property, &["."]).status, 0);
        }
        for property in properties("violated") {
            let answer =
                run(&Folder::with(&[]), "comply --format json --sig", &study, &property, &[]);
            let json = answer.json();
            assert_eq!((answer.status, &json["may_be_smaller"]), (1, &false.into()), "{answer:?}");
            let name = json["property"].as_str().unwrap().to_owned();
            violated.push((name, json["volume"].as_u64().unwrap() as usize));
        }
    }
    let mut expected = VOLUMES.map(|(name, volume)| (name.to_owned(), volume));
    expected.sort();
    violated.sort();
    assert_eq!(violated, expected);
}
