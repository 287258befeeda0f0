//! States, look-backs, `becomes true` and `every` in a log.

use serde_json::{Value, json};

use crate::{both, run, run_with};

const STATES: &str = "state on: from B until C state up: from B until C initially true";

fn report(rules: &str, rows: &str, flags: &str) -> Value {
    let log = format!("time,event,n,who\n{rows}");
    let flags = format!("--format json {}", if flags.is_empty() { "--ignore who" } else { flags });
    run_with(STATES, &format!("rule_start {rules} rule_end"), log, &flags).json()
}

/// The times at which a trigger fires.
fn firings(trigger: &str, rows: &str) -> Vec<i64> {
    let found = report(&format!("R when {trigger} then Café"), rows, "--ignore who --complete");
    let violations = found["rules"][0]["violations"].as_array().expect(trigger);
    violations.iter().map(|it| it["fired"]["time"].as_i64().unwrap()).collect()
}

#[test]
fn conditions_read_the_past() {
    for (condition, rows, fired) in [
        ("on", "0,A\n1,A B\n2,A\n3,A C\n4,A\n5,A B C", &[1, 2][..]),
        ("up", "0,A\n1,A C\n2,A", &[0]),
        ("on", "1.1,A\n1.2,B\n2.1,A\n2.2,C\n2.3,A", &[2]),
        ("B happened", "0,A B\n1,A\n900,A", &[1, 900]),
        ("B happened", "0.1,B\n0.2,A", &[0]),
        ("B happened in the last 5 seconds", "0,B\n5,A\n6,A", &[5]),
        ("B happened in the last n seconds", "0,B,1\n5,A,4\n9,A,9\n10,A,-1", &[9]),
        ("count of A = 2", "0,A\n1,A\n2,A\n3,A\n4,A", &[2]),
        ("count of A in the last 3 seconds >= 2", "0,A\n1,A\n3,A\n5,A\n6,A", &[3, 6]),
        ("1 > count of B in the last 2 seconds", "0,B A\n2,A\n3,A", &[0, 3]),
    ] {
        assert_eq!(firings(&format!("A and {condition}"), rows), fired, "{condition} on {rows}");
    }
}

#[test]
fn a_limit_counts_each_row_of_a_second() {
    let rows = "0.1,A\n0.2,A\n0.3,A\n0.4,A\n60,A\n62,A";
    assert_eq!(report("R at most 2 A within 1 minute", rows, "")["rules"][0]["broken"], 3);
}

#[test]
fn a_condition_becomes_true_at_a_row_or_between_two() {
    for (condition, rows, fired) in [
        ("n < 10", "0,,5\n1,,4\n2,,50\n3,A\n4,,9", &[0, 4][..]),
        ("n < 10", "0,,50\n1.1,,5\n1.2,,50\n2,", &[1]),
        ("n < 10", "0,A\n1,,50\n2,,5", &[2]),
        ("on", "0,\n3,B\n4,B\n5,C\n6,B", &[3, 6]),
        ("B happened", "0,\n3,B\n9,", &[4]),
        ("B happened", "0,\n3.5,B\n3.8,\n9,", &[4]),
        ("not (B happened in the last 5 seconds)", "0,B\n4,B\n99,", &[0, 10]),
        ("not (B happened in the last 5 seconds)", "0,B\n5,", &[0]),
        ("count of B in the last 5 seconds = 1", "0,B\n2,B\n99,", &[1, 6]),
        ("not (B happened in the last n seconds)", "0,B,50\n9,,20\n99,", &[0, 21]),
    ] {
        assert_eq!(
            firings(&format!("{condition} becomes true"), rows),
            fired,
            "{condition}: {rows}"
        );
    }
    let rule = "rule_start R when B happened becomes true then C rule_end";
    let told = run(rule, "time,event\n0,B\n9,", "").stdout;
    assert!(told.contains("(between two rows)"), "{told}");
}

#[test]
fn a_measure_with_no_value_makes_nothing_become_true() {
    let rule = "rule_start R when n < 10 becomes true then B rule_end";
    let unread = run(rule, "time,event,n\n0,A,\n9,A,", "");
    assert!(unread.status == 0 && unread.stdout.contains("`n` had no value"), "{unread:?}");
    let late = run(rule, "time,event,n\n0,A,\n9,A,5", "");
    assert!(late.status == 2 && late.stderr.contains("log:3: R needs `n` before"), "{late:?}");
}

#[test]
fn concerns_and_relations_see_a_condition_become_true() {
    let blocks = "rule_start R when C then C rule_end
        concern_start K when n > 3 becomes true then not B within 2 seconds concern_end
        relation_start when A happened becomes true then p for 5 seconds relation_end";
    for (rows, status, contradicted) in
        [("0,A,0,no\n5,,4,\n9,", "occurred", 1), ("0,A,0,no\n6,,4,\n7,B\n8,,5\n20,", "absent", 0)]
    {
        let found = run(blocks, format!("time,event,n,p\n{rows}"), "--format json").json();
        assert_eq!(found["concerns"][0]["status"], status, "{rows}");
        assert_eq!(found["relations"][0]["contradicted"], contradicted, "{rows}");
    }
}

#[test]
fn values_for_a_state_are_ignored_with_a_note() {
    let rule = "rule_start R never A when on rule_end";
    for log in ["time,event,On\n0,A,yes", r#"{"time":0,"event":"A","measures":{"on":true}}"#] {
        let run = run_with(STATES, rule, log, "");
        assert!(run.status == 0 && run.stdout.contains("`on` were ignored"), "{run:?}");
    }
}

#[test]
fn each_occurrence_renews_an_every() {
    for (response, rows, broken, pending) in [
        ("B every 5 seconds", "0,A\n5,B\n10,B\n15,", 0, 1),
        ("B every 5 seconds", "0,A B\n5,B\n11,B", 1, 0),
        ("B every 5 seconds", "0.5,A\n5.1,\n5.9,B\n10.2,\n10.7,B\n12,", 0, 1),
        ("B every 5 seconds", "0.5,A\n0.7,\n6.1,B\n6.2,", 1, 0),
        ("B every 5 seconds until C", "0,A\n4,B\n9,C\n99,", 0, 0),
        ("B every 5 seconds otherwise C", "0,A\n4,B\n9.1,C\n9.2,\n99,", 0, 0),
        ("B every 5 seconds else C within 20 seconds", "0,A\n15,C\n99,", 0, 0),
    ] {
        let (rule, _) = both(response, rows);
        assert_eq!([&rule["broken"], &rule["pending"]], [broken, pending], "{response} on {rows}");
    }
    let measured = report("R when A then B every n seconds", "0,A,9\n1,A,3\n4,B\n10,B\n11,", "");
    assert_eq!([&measured["rules"][0]["broken"], &measured["rules"][0]["pending"]], [1, 1]);
}

#[test]
fn an_every_asks_nothing_after_a_complete_log() {
    for (response, rows, broken) in [
        ("B every 5 seconds", "0,A\n4,", 0),
        ("B every 5 seconds", "0,A\n5,", 1),
        ("C within 9 seconds otherwise B every 5 seconds", "0,A\n4,", 0),
    ] {
        let found = report(&format!("R when A then {response}"), rows, "--ignore who --complete");
        assert_eq!(found["rules"][0]["broken"], broken, "{response} on {rows}");
    }
}

#[test]
fn each_key_has_its_own_past() {
    for (rule, rows, broken_for) in [
        ("never A when not on", "0,B,,a\n1,A,,a\n1,A,,b", json!(["b"])),
        ("never A when not on", "0,B,,\n1,C,,a\n2,A,,a\n3,A,,b", json!(["a"])),
        ("at most 1 A within 5 seconds", "0,A,,a\n1,A,,b\n5,A,,a\n7,A,,b", json!(["a"])),
        ("when n > 3 becomes true then B", "0,,5,a\n0,B,,a\n1,,0,b\n2,,9,\n9,,,", json!(["b"])),
        (
            "when (A happened) and not (A happened in the last 5 seconds) becomes true then B",
            "0,A,,a\n0,A,,b\n1,A,,c\n6,B,,b\n7,,,",
            json!(["a"]),
        ),
    ] {
        let found = report(&format!("R {rule}"), rows, "--per who");
        assert_eq!(found["rules"][0]["broken_for"], broken_for, "{rule} on {rows}: {found}");
    }
}
