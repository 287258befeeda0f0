//! The project's own case studies have the issues that their README describes, and no others.

mod common;

use std::fs;

use common::{Run, each, project, wfcheck};
use wfcheck::{CausePart, Check, Options, Report, Specification, Verdict};

fn check(name: &str) -> Report {
    let path = project().join(format!("case-studies/{name}.sleec"));
    let spec = Specification::from_bytes(&fs::read(path).unwrap()).unwrap();
    assert_eq!(spec.warnings(), []);
    let report = spec.check(&Options::default());
    assert!(report.results.iter().all(|result| result.verdict != Verdict::Unknown), "{name}");
    report
}

/// Each issue as its check, then its subject and cause, or the members of its conflict.
fn issues(report: &Report) -> Vec<String> {
    let words = |parts: &[CausePart]| -> String {
        let word = |part: &CausePart| match part {
            CausePart::Rule(rule) => format!(" {}", rule.name),
            _ => " relation".to_owned(),
        };
        parts.iter().map(word).collect()
    };
    let conflicts = report.conflicts.iter().map(|conflict| {
        let rules: Vec<_> = conflict.rules.iter().cloned().map(CausePart::Rule).collect();
        format!("situational{}{}", words(&rules), words(&conflict.relations))
    });
    let others = report.issues().filter(|issue| issue.check != Check::Situational).map(|issue| {
        let cause = issue.because.as_deref().map(|cause| format!(" because{}", words(cause)));
        format!("{} {}{}", issue.check.name(), issue.name, cause.unwrap_or_default())
    });
    conflicts.chain(others).collect()
}

fn assert_study(name: &str, expected: &[&str]) {
    assert_eq!(issues(&check(name)), expected);
    assert_eq!(issues(&check(&format!("{name}-corrected"))), [""; 0]);
}

#[test]
fn medication_robot() {
    let expected = [
        "situational R4 R7",
        "situational R5 R6",
        "situational R19 R21",
        "vacuous R19 because R21",
        "vacuous R21 because R19",
        "redundancy R14 because R12",
        "insufficiency c1",
    ];
    assert_study("medication-robot", &expected);
}

#[test]
fn home_care_robot() {
    let expected = [
        "situational M1 M2",
        "situational M1 M3",
        "situational E3 W6",
        "situational W6 W7",
        "redundancy D8 because D7",
        "restrictiveness p1 because H5",
        "insufficiency c4",
    ];
    assert_study("home-care-robot", &expected);
    let command = |arguments: &str| {
        Run::of(wfcheck().current_dir(project().join("case-studies")).args(arguments.split(' ')))
    };

    let draft = command("check home-care-robot.sleec --format json").files().remove(0);
    assert_eq!(
        each(&draft["diagnostics"], "code"),
        ["idle-priority", "unrealizable", "unrealizable"]
    );

    let corrected = command("check home-care-robot-corrected.sleec --format json");
    let file = &corrected.files()[0];
    assert_eq!((corrected.status, each(&file["diagnostics"], "code")), (0, vec![]));
    assert_eq!(file["realizability"]["verdict"], "ok");
    assert!(!each(&file["results"], "basis").contains(&"clashes"));
    assert_eq!(
        command("test home-care-robot-corrected.sleec home-care-robot-corrected.scenarios").status,
        0
    );
}

#[test]
fn exam_proctor() {
    let expected = [
        "situational R14 R15",
        "situational R19 R20",
        "redundancy R12 because R11",
        "restrictiveness p1 because R9",
    ];
    assert_study("exam-proctor", &expected);
}

#[test]
fn farm_drone() {
    let expected = [
        "situational R11 R12 relation",
        "situational R12 R13",
        "situational R14 R17",
        "situational R16 R17",
        "vacuous R17 because R16",
        "redundancy R20 because R16 R19",
        "insufficiency c1",
    ];
    assert_study("farm-drone", &expected);
}
