//! What the text and the JSON say of each kind of finding.

#[path = "diagnoses/additions.rs"]
mod additions;
mod common;

use common::{Folder, Run, each, with_definitions};
use serde_json::{Value, json};

fn run(blocks: &str, arguments: &str) -> Run {
    Folder::with_rules(&with_definitions(blocks)).run(arguments)
}

/// The text with its lines run together, since sentences are wrapped.
fn prose(blocks: &str, arguments: &str) -> String {
    run(blocks, arguments).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn first_result(blocks: &str, command: &str) -> Value {
    run(blocks, &format!("{command} --format json")).files()[0]["results"][0].clone()
}

const TIMED_CLASH: &str = "rule_start
  // The fire service asked for this.
  R21 when A then C within 5 minutes unless {q}
  // The ethics board: no call against the patient's will.
  R3 when B and (not {p} or {risk} = high) then not C
rule_end";

const VACUOUS: &str = "rule_start
  R1 when A then B within 2 minutes
  R2 when A then not B within 5 minutes
  R3 when A and {p} then C
rule_end
purpose_start p1 exists A purpose_end";

const SIDE_EFFECTS: &str = "rule_start
  R1 when A then B within 5 minutes
  R2 when A then D
  R3 when D and not {q} then E within 1 hour
rule_end
concern_start c1 when A and {p} then not B within 2 minutes concern_end";

const PREVENTED: &str = "rule_start R1 when A then B within 1 minute rule_end
concern_start c1 when A then not B within 2 minutes concern_end";

#[test]
fn each_kind_of_finding_has_its_snapshot() {
    let endless = "rule_start
  R1 when A then B within [1 second, 2 seconds]
  R2 when B then A within [1 second, 2 seconds]
rule_end";
    let equivalent = "rule_start
  R1 when A and {risk} = high then B
  R2 when A and {risk} > low then B
rule_end";
    let assumed = "rule_start R1 when A then B rule_end
concern_start c1 exists A and not {p} concern_end
relation_start includes A {p} relation_end";
    for (name, blocks, arguments) in [
        ("timed_clash", TIMED_CLASH, "check"),
        ("vacuous", VACUOUS, "check"),
        ("endless", endless, "check"),
        ("equivalent", equivalent, "check"),
        ("raised", SIDE_EFFECTS, "insufficiency"),
        ("raised_verbose", SIDE_EFFECTS, "insufficiency --verbose"),
        ("prevented", PREVENTED, "insufficiency --concern c1"),
        ("assumed_away", assumed, "check"),
    ] {
        insta::assert_snapshot!(name, run(blocks, arguments).stdout);
    }
}

#[test]
fn involved_holds_just_the_clauses_of_the_proof() {
    let file = &run(TIMED_CLASH, "conflicts --format json").files()[0];
    let involved = &file["conflicts"][0]["involved"];
    assert_eq!(each(involved, "text"), ["A", "C", "within 5 minutes", "{q}", "B", "{p}", "not C"]);
    let deadline = json!({
        "name": "R21", "role": "deadline", "label": "in this time", "text": "within 5 minutes",
        "line": 5, "column": 21, "end_line": 5, "end_column": 37,
    });
    assert_eq!(involved[2], deadline);
}

#[test]
fn only_the_text_folds_findings() {
    let text = run(VACUOUS, "check").stdout;
    assert_eq!(text.matches("issue[").count(), 1, "{text}");
    let file = &run(VACUOUS, "check --format json").files()[0];
    let results = file["results"].as_array().unwrap().iter();
    let issues = results.filter(|it| it["verdict"] == "issue").map(|it| it["check"].clone());
    let count = |check: &str| issues.clone().filter(|it| it == check).count();
    assert_eq!(["vacuous", "redundancy", "restrictiveness"].map(count), [3, 1, 1]);
}

#[test]
fn rules_that_rest_on_one_another_are_not_all_to_be_deleted() {
    let text = prose(
        "rule_start R1 when A then B  R2 when A then C  R3 when B then C  R4 when C then B rule_end",
        "redundancy",
    );
    assert!(text.contains("R1 and R2 say the same") && text.contains("R3 and R4"), "{text}");
    assert!(text.contains("do not delete both"), "{text}");
}

#[test]
fn only_a_clash_across_time_has_the_note_on_defeaters() {
    assert!(prose(TIMED_CLASH, "conflicts").contains("read only when its own rule fires"));
    let at_once = TIMED_CLASH.replace(" within 5 minutes", "");
    assert!(!prose(&at_once, "conflicts").contains("read only when its own rule fires"));
}

#[test]
fn a_prevented_concern_is_told_only_on_request() {
    assert!(!prose(PREVENTED, "check").contains("prevent"));
    assert!(prose(PREVENTED, "check --verbose").contains("the rules prevent concern c1"));
    assert_eq!(each(&first_result(PREVENTED, "insufficiency")["because"], "name"), ["R1"]);
}

#[test]
fn relations_that_suffice_are_the_cause_even_beside_a_rule() {
    let both = "rule_start R1 when A then B rule_end
        concern_start c1 when A then not B concern_end relation_start witness A B relation_end";
    let file = &run(both, "insufficiency --format json").files()[0];
    assert_eq!(each(&file["diagnostics"], "code"), ["assumed-away"]);
    assert_eq!(each(&file["results"][0]["because"], "kind"), ["relation"]);
}

#[test]
fn each_near_miss_names_its_gap() {
    let absent = "when A then not B within 2 minutes";
    let present = "when A then B within [3 minutes, 4 minutes]";
    let table = [
        (
            "when A then B within 5 minutes",
            absent,
            "deadline",
            "5 minutes where the concern allows 2",
        ),
        ("when A then B eventually", absent, "deadline", "allows any delay"),
        ("when A then B unless {p}", absent, "defeater", "its defeater applies: p is true"),
        ("when A then C unless {p} then B", absent, "defeater", "only if p is true"),
        ("when A then B otherwise C", absent, "alternative", "failing that only requires C"),
        ("when A then C otherwise B", absent, "alternative", "only as a fallback"),
        ("when A then B else C", absent, "alternative", "one of several options"),
        ("when A and {p} then B", absent, "condition", "only if p is true"),
        ("when C then B", absent, "trigger", "only when C happens"),
        ("when A then C", absent, "no-rule", "no rule demands or forbids B"),
        ("when A then not B within 1 minute", present, "deadline", "only for 1 minute"),
        ("when A and {p} then not A", "exists A", "condition", "forbids A, but only if p is true"),
    ];
    for (rule, concern, gap, words) in table {
        let blocks = format!("rule_start R {rule} rule_end concern_start c {concern} concern_end");
        let best = &first_result(&blocks, "insufficiency")["near_misses"][0];
        assert_eq!(best["gap"], gap, "{rule}");
        assert_eq!(best["name"].as_str(), (gap != "no-rule").then_some("R"), "{rule}");
        assert!(best["message"].as_str().unwrap().contains(words), "{rule}: {best}");
    }
}

#[test]
fn at_most_three_near_misses_come_best_first() {
    let blocks = "rule_start
        Far when C then B   Cond when A and {q} then B
        Excused when A then B unless {p}   Slow when A then B within 1 hour
      rule_end concern_start c when A then not B within 1 minute concern_end";
    let misses = &first_result(blocks, "insufficiency")["near_misses"];
    assert_eq!(each(misses, "name"), ["Slow", "Excused", "Cond"]);
}

#[test]
fn a_finding_tells_all_that_it_rests_on() {
    let fallback = "R1 when A then B within 5 s otherwise {C unless p} R2 when D then not B R3 when D then not C";
    let table = [
        (fallback, "", "D happens while p is false"),
        (fallback, "", "R2 forbids B and R3 forbids C"),
        (
            "R1 when A then B within 5 s otherwise C within 5 s R2 when D then not C within 9 s",
            "",
            "(since B was missed)",
        ),
        (
            "R1 when A then B within [5 s, 5 s] R2 when A then not B within 9 s",
            "",
            "exactly 5 seconds later",
        ),
        ("R1 when A then B unless p", "c when A then not B", "at 0 s A with p = true"),
        ("R1 never A when p R2 when A and p then not A", "", "mend R2 first"),
        (
            "",
            "c exists A while B else C while D",
            "(B happens at once or else C happens at once) and D",
        ),
    ];
    for (rules, concerns, words) in table {
        let text = prose(
            &format!("rule_start {rules} rule_end concern_start {concerns} concern_end"),
            "check",
        );
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn examples_show_how_they_differ_and_are_not_padded() {
    let choice = "rule_start R when A then B else C rule_end concern_start c exists A concern_end";
    let text = prose(choice, "insufficiency --examples 2");
    assert!(
        text.contains("A, B (required by R)") && text.contains("A, C (required by R)"),
        "{text}"
    );
    let timed = "rule_start R1 when A then B within 5 min unless p then B within 4 min R2 when C then not B rule_end";
    let conflict = &run(timed, "conflicts --examples 5 --format json").files()[0]["conflicts"][0];
    let [_, other] = &conflict["examples"].as_array().unwrap()[..] else { panic!("{conflict}") };
    assert_eq!((other.as_array().unwrap().len(), &other[1]["time"]), (2, &240.into()), "{other}");
}

#[test]
fn a_cause_further_up_a_chain_of_rules_is_named() {
    let last = "Last when B then C within 10 minutes";
    for (first, names, words) in [
        (
            "R when A then B within 2 minutes unless p then D",
            ["R", "Last"],
            "R demands B, on which Last depends, but its defeater applies: p is true",
        ),
        ("R when A and p then E  Next when E then B", ["R", "Last"], "but only if p is true"),
        ("R when A then B else D  Loop when C then B", ["R", "Last"], "one of several options"),
        (
            "R when A then B within 20 minutes",
            ["Last", "R"],
            "20 minutes where the concern leaves 5",
        ),
    ] {
        let blocks = format!(
            "rule_start {first} {last} rule_end
             concern_start c when A then not C within 15 minutes concern_end"
        );
        let misses = &first_result(&blocks, "insufficiency")["near_misses"];
        assert_eq!(each(misses, "name"), names, "{first}");
        let text = prose(&blocks, "insufficiency");
        assert!(text.contains(words), "{text}");
        assert_eq!(text.contains("A with p = true"), first.contains("unless p"), "{text}");
    }
}

#[test]
fn a_conflict_names_only_the_firings_that_clash() {
    for (rules, relation, sentence) in [
        (
            "R1 when A then not B within 1 s  R2 when A then B within [2 s, 2 s]",
            "",
            "A happens, R2 (from the first A) requires B exactly 1 second later and R1 (from the \
             second A) forbids it for the next 1 second.",
        ),
        (
            "R1 when A then C within [1 s, 1 s]  R2 when A then B within [2 s, 2 s]",
            "mutualExclusive B C",
            "A happens, R1 (from the second A) requires C exactly 1 second later and R2 (from the \
             first A) requires B exactly 1 second later.",
        ),
    ] {
        let blocks = format!("rule_start {rules} rule_end relation_start {relation} relation_end");
        let text = prose(&blocks, "conflicts");
        assert!(text.contains(sentence), "{text}");
    }
}
