//! Files whose names, scales or types differ.

use serde_json::{Value, json};

use crate::common::each;
use crate::{diff, file, rules, run};

fn with_scale(levels: &str, condition: &str) -> String {
    let definitions = format!("event A event B measure risk: scale({levels})");
    file(&definitions, &format!("R when A and {condition} then B"), "")
}

fn first_value<'j>(json: &'j Value, measure: &str) -> &'j Value {
    &json["differences"][0]["trace"][0]["measures"][measure]
}

#[test]
fn a_level_may_be_gained_anywhere() {
    for (levels, told) in [
        (
            "new, lo, hi",
            "below lo. The old file is read as it is written, so at new, \"risk is above lo\" is false.",
        ),
        (
            "lo, new, hi",
            "between lo and hi. The old file is read as it is written, so at new, \"risk is above lo\" is true.",
        ),
        (
            "lo, hi, new",
            "above hi. The old file is read as it is written, so at new, \"risk is above lo\" is true.",
        ),
    ] {
        let (status, json) =
            diff(&with_scale("lo, hi", "risk > lo"), &with_scale(levels, "risk > lo"));
        assert_eq!(status, 0, "{levels}");
        assert_eq!(
            each(&json["adaptations"], "message"),
            [format!("risk has the new level new, {told}")]
        );
    }
}

#[test]
fn rules_that_agreed_on_the_old_levels_can_differ_at_the_new_one() {
    let old = with_scale("lo, hi", "risk > lo");
    let (status, json) = diff(&old, &with_scale("lo, mid, hi", "hi = risk"));
    assert_eq!((status, each(&json["differences"], "side")), (1, vec!["old"]));
    assert_eq!(first_value(&json, "risk"), "mid");
}

#[test]
fn a_constant_keeps_the_level_that_it_stood_for() {
    let with = |levels: &str| {
        let definitions = format!("event A event B constant K = 1 measure risk: scale({levels})");
        file(&definitions, "R when A and risk >= K then B", "")
    };
    let (_, json) = diff(&with("lo, hi"), &with("lo, mid, hi"));
    assert_eq!(each(&json["differences"], "side"), ["new"]);
    assert_eq!(first_value(&json, "risk"), "mid");
}

#[test]
fn two_scales_that_are_compared_must_grow_alike() {
    let with = |x: &str, y: &str| {
        let definitions = format!("event A event B measure x: scale({x}) measure y: scale({y})");
        file(&definitions, "R when A and x > y then B", "")
    };
    let old = with("a, b", "c, d");
    assert_eq!(run(&old, &with("a, m, b", "c, n, d"), "").status, 0);
    assert_eq!(run(&old, &with("a, b, m", "c, d"), "").status, 0);
    let apart = run(&old, &with("a, m, b", "c, d"), "");
    assert!(apart.status == 2 && apart.stdout.contains("have not grown alike"), "{apart:?}");
}

#[test]
fn whole_numbers_may_become_decimals() {
    let with = |kind: &str, condition: &str| {
        let rule = format!("R when A and {condition} then B");
        file(&format!("event A event B measure t: {kind}"), &rule, "")
    };
    let (status, json) = diff(&with("numeric", "t > 37"), &with("decimal", "t > 37"));
    assert_eq!((status, each(&json["adaptations"], "kind")), (0, vec!["decimal"]));
    for new in [with("decimal", "t >= 38"), with("numeric", "t > 37.5")] {
        let (_, json) = diff(&with("NUMERIC", "t > 37"), &new);
        assert_eq!(each(&json["differences"], "side"), ["old"]);
        let value = first_value(&json, "t").as_f64().unwrap();
        assert!(37.0 < value && value < 38.0, "{value}");
    }
    assert_eq!(run(&with("decimal", "t > 37"), &with("numeric", "t > 37"), "").status, 2);
}

#[test]
fn every_sort_of_name_can_be_renamed() {
    let old = "def_start event Fall event Call measure risk: scale(low, high) constant K = 5 def_end
        rule_start R when Fall and risk = high then Call within K seconds Twin when Fall then Fall rule_end
        concern_start Late when Fall then not Call within 1 seconds concern_end";
    let names = [
        ("Fall", "Fell"),
        ("risk", "danger"),
        ("high", "top"),
        ("K ", "Limit "),
        ("Twin", "Idle"),
        ("Late", "Slow"),
    ];
    let new = names.iter().fold(old.to_owned(), |text, (old, new)| text.replace(old, new));
    let flags = names.map(|(old, new)| format!("--renamed {}={new}", old.trim())).join(" ");
    let run = run(old, &new, &format!("--format json {flags}"));
    let json = run.json();
    assert_eq!((run.status, &json["findings"]), (0, &json!({"went": [], "came": []})));
    assert_eq!(
        each(&json["adaptations"], "name"),
        ["Fell", "danger", "top", "Limit", "Idle", "Slow"]
    );
    assert_eq!(json["implied"], json!([]));
}

#[test]
fn two_names_can_be_swapped() {
    let (old, new) = (rules("R when A then B"), rules("R when B then A"));
    assert_eq!(run(&old, &new, "").status, 1);
    assert_eq!(run(&old, &new, "--renamed A=B --renamed B=A").status, 0);
}

#[test]
fn a_level_is_renamed_only_where_the_new_scale_has_it() {
    let with = |name: &str| {
        let definitions = format!("event A measure x: scale({name}, hi) measure y: scale(lo, top)");
        file(&definitions, &format!("R never A when x = {name} and y = lo"), "")
    };
    assert_eq!(run(&with("lo"), &with("mild"), "").status, 2);
    assert_eq!(run(&with("lo"), &with("mild"), "--renamed lo=mild").status, 0);
}

#[test]
fn a_renaming_that_does_not_fit_is_an_error() {
    let old = file("event Fall event B measure x: scale(lo, hi)", "R when Fall then B", "");
    let new = file("event Fell event B measure x: scale(lo, hi)", "R when Fell then B", "");
    for (flags, message) in [
        ("Fal=Fell", "the old file has nothing named `Fal`; did you mean `Fall`?"),
        ("Fall=Smoke", "the new file has nothing named `Smoke`"),
        ("Fall=x", "the first is an event, and the second is a measure"),
        ("Fall=B", "the old file declares both"),
        ("Fall=Fell --renamed B=Fell", "`Fall` is renamed to that too"),
        ("Fall=Fell --renamed Fall=B", "it is also renamed to `Fell`"),
        ("lo=hi", "no measure has the second level in place of the first"),
        ("Fall", "write one old name and its new one"),
        ("=Fell", "write one old name and its new one"),
    ] {
        let run = run(&old, &new, &format!("--renamed {flags}"));
        assert!(
            run.status == 2 && run.stdout.is_empty() && run.stderr.contains(message),
            "{run:?}"
        );
    }
}

#[test]
fn a_request_can_rename_and_ask_for_the_page() {
    let [old, new] =
        ["A", "B"].map(|it| file(&format!("event {it}"), &format!("R never {it}"), ""));
    let request = json!({
        "version": 1, "job": "diff", "format": "html", "options": {"renamed": [["A", "B"]]},
        "old": {"name": "old.sleec", "text": old}, "new": {"name": "new.sleec", "text": new},
    });
    let response = wfcheck::call(&request.to_string(), &wfcheck::Options::default());
    let response: Value = serde_json::from_str(&response).unwrap();
    assert_eq!(response["outcome"], "clean");
    assert_eq!(response["output"], run(&old, &new, "--renamed A=B --format html").stdout);
}
