//! `wfcheck diff`.

#[path = "diff/additions.rs"]
mod additions;
mod common;
#[path = "diff/matching.rs"]
mod matching;
#[path = "diff/page.rs"]
mod page;

use common::{Folder, Run, each};
use serde_json::{Value, json};

const DEFINITIONS: &str = "event A event B event C measure p: boolean measure n: numeric";

fn file(definitions: &str, rules: &str, relations: &str) -> String {
    let relations = match relations {
        "" => String::new(),
        _ => format!("relation_start {relations} relation_end"),
    };
    format!("def_start {definitions} def_end\nrule_start {rules} rule_end\n{relations}\n")
}

fn rules(rules: &str) -> String {
    file(DEFINITIONS, rules, "")
}

fn run(old: &str, new: &str, flags: &str) -> Run {
    Folder::with(&[("old.sleec", old), ("new.sleec", new)])
        .run(&format!("diff old.sleec new.sleec {flags}"))
}

fn diff(old: &str, new: &str) -> (i32, Value) {
    let run = run(old, new, "--format json");
    (run.status, run.json())
}

#[test]
fn a_rule_split_in_two_is_no_difference() {
    let new = "S when A and p then B within 60 seconds T when A and not p then B within 1 minutes";
    let reordered = "measure n: numeric measure p: boolean event Unused event B event A";
    let (status, json) =
        diff(&rules("R when A then B within 1 minutes"), &file(reordered, new, ""));
    assert_eq!((status, &json["verdict"]), (0, &json!("equivalent")));
    assert_eq!(each(&json["implied"][0]["because"], "name"), ["S", "T"]);
}

#[test]
fn a_longer_deadline_allows_the_first_late_second() {
    let [old, new] = [5, 9].map(|it| rules(&format!("R when A then B within {it} seconds")));
    let (status, json) = diff(&old, &new);
    assert_eq!((status, each(&json["differences"], "side")), (1, vec!["old"]));
    assert_eq!(json["differences"][0]["trace"][1]["time"], 6);
    assert!(run(&old, &new, "").stdout.ends_with("the new one is more permissive.\n"));
    assert!(run(&new, &old, "").stdout.ends_with("the new one is stricter.\n"));
}

#[test]
fn a_declaration_of_one_side_is_free_on_the_other() {
    let new = file("measure q: boolean event B event A", "R when A then B unless q", "");
    let (_, json) = diff(&rules("R when A then B"), &new);
    let expected = json!([{"time": 0, "events": ["A"], "measures": {"q": true}}]);
    assert_eq!(json["differences"][0]["trace"], expected);
}

#[test]
fn a_missing_hand_over_is_a_difference() {
    let new = rules("R when A then B within 5 seconds otherwise {C unless true}");
    let (status, json) = diff(&rules("R when A then A"), &new);
    assert_eq!((status, &json["differences"][0]["lacks_hand_over"]), (1, &json!(true)));
}

#[test]
fn relations_are_compared_by_meaning() {
    let with = |relations| file(DEFINITIONS, "R when C then A", relations);
    assert_eq!(diff(&with("equal A B"), &with("witness B A witness A B")).0, 0);
    assert_eq!(diff(&with("witness A B"), &rules("R when C then A S when A then B")).0, 0);
    let (status, json) = diff(&with("measure invariant n > 3"), &with("measure invariant n < 2"));
    assert_eq!((status, each(&json["differences"], "side")), (1, vec!["old", "new"]));
    assert_eq!(json["differences"][0]["item"]["line"], 3);
}

#[test]
fn a_changed_type_is_an_error_at_its_place() {
    let with = |it: &str| file(&format!("event A\n{it}"), "R when A then A", "");
    for new in
        ["measure x: numeric", "event x", "measure x: scale(lo, mid)", "measure x: scale(hi, lo)"]
    {
        let run = run(&with("measure x: scale(lo, hi)"), &with(new), "");
        assert_eq!(run.status, 2, "{new}");
        assert!(
            run.stdout.contains("new.sleec:2:") && run.stdout.contains("of the old file"),
            "{run:?}"
        );
    }
    assert_eq!(run("nonsense", &with(""), "").status, 2);
    assert_eq!(Folder::with(&[]).run("diff - -").status, 2);
}

#[test]
fn findings_are_matched_by_name_whatever_the_jobs() {
    let both = "R when A then B within 5 seconds\nS when A then B within 9 seconds";
    let old = rules(&format!("{both}\nT when C then not B within 9 seconds"));
    let new = rules(&format!("\n\n{both}\nU when C then C"));
    let (_, json) = diff(&old, &new);
    assert_eq!(each(&json["findings"]["came"][0]["items"], "name"), ["U"]);
    assert_eq!(each(&json["findings"]["came"], "check"), ["redundancy"]);
    assert!(each(&json["findings"]["went"], "check").contains(&"situational"));
    assert_eq!(run(&old, &new, "-v --jobs 1"), run(&old, &new, "-v --jobs 4"));
}

#[test]
fn a_search_cut_short_is_unknown() {
    let run =
        run(&rules("R when A then B"), &rules("R when A then C"), "--timeout 0 --format json");
    assert_eq!((run.status, each(&run.json()["undecided"], "reason")), (3, vec!["timeout"; 2]));
}
