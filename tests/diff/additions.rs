//! Priorities, the past and repetition.

use serde_json::{Value, json};

use crate::common::each;
use crate::{DEFINITIONS, diff, file, rules, run};

/// Each difference as its side, its rule and the kinds of its causes.
fn differences(json: &Value) -> Vec<String> {
    let entries = json["differences"].as_array().unwrap().iter().map(|it| {
        let causes = it.get("causes").map(|all| each(all, "kind")).unwrap_or_default();
        let name = it["item"]["name"].as_str().unwrap_or("relation");
        format!("{} {name} {}", it["side"].as_str().unwrap(), causes.join(" ")).trim().to_owned()
    });
    entries.collect()
}

const OPPOSED: &str = "High when C then not B within 9 seconds\nLow when A then B\n";

#[test]
fn a_priority_alone_is_a_difference() {
    let (plain, ranked) = (rules(OPPOSED), rules(&format!("{OPPOSED} High overrides Low")));
    let (status, json) = diff(&plain, &ranked);
    assert_eq!((status, differences(&json)), (1, vec!["old Low priority".to_owned()]));
    assert_eq!(each(&json["priorities"], "message"), ["High now overrides Low."]);
    assert_eq!(differences(&diff(&ranked, &plain).1), ["new Low priority"]);
    let text = run(&plain, &ranked, "").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("only in the new file, by `High overrides Low` on its line 4"), "{text}");
}

#[test]
fn a_group_alone_is_a_difference() {
    let with = |members| {
        rules(&format!("{OPPOSED} Other never A when p group g: {members} g overrides Low"))
    };
    let (_, json) = diff(&with("Other"), &with("Other, High"));
    assert_eq!(differences(&json), ["old Low priority"]);
    let told = "g was the group of Other, and is now the group of High and Other.";
    assert_eq!(each(&json["definitions"], "message"), [told]);
}

#[test]
fn a_priority_that_changes_nothing_is_still_listed() {
    let both = "R when A then B S when A then C";
    let (status, json) = diff(&rules(both), &rules(&format!("{both} R overrides S")));
    assert_eq!((status, each(&json["priorities"], "side")), (0, vec!["new"]));
}

#[test]
fn a_rule_gives_way_to_its_own_version_of_a_higher_rule() {
    let old = rules(&format!("{OPPOSED} High overrides Low"));
    let (_, json) = diff(&old, &old.replace("9 seconds", "5 seconds"));
    assert_eq!(differences(&json), ["old High", "new Low higher-rule"]);
    // The order of the rules and of the events is other, and the meaning is not.
    let turned = "High overrides Low Low when A then B High when C then not B within 9 seconds";
    let (status, json) = diff(&old, &file("event C event B event A", turned, ""));
    assert_eq!((status, &json["implied"], json.get("priorities")), (0, &json!([]), None));
}

#[test]
fn a_guard_stands_in_the_way_where_a_rule_on_its_event_does_not() {
    let with = |high| rules(&format!("High {high}\nLow when A then B\nHigh overrides Low"));
    let (_, json) = diff(&with("never B"), &with("when B then not B"));
    assert_eq!(differences(&json), ["new Low higher-rule"]);
}

#[test]
fn a_relation_can_change_what_a_rule_gives_way_to() {
    let ranked = "High never C\nLow when A then B\nHigh overrides Low";
    let (_, json) = diff(&rules(ranked), &file(DEFINITIONS, ranked, "witness B C"));
    assert_eq!(differences(&json), ["old Low relation", "new relation"]);
}

#[test]
fn what_follows_if_overridden_counts() {
    let with = |then| rules(&format!("High never B\nLow when A then B {then}\nHigh overrides Low"));
    let (_, json) = diff(&with(""), &with("if overridden then C"));
    assert_eq!(differences(&json), ["new Low"]);
}

#[test]
fn a_missing_state_at_which_to_give_way_is_a_difference() {
    let new = "High never B when true\nLow when A then B within 5 seconds\nHigh overrides Low";
    let (status, json) = diff(&rules("High never B"), &rules(new));
    assert_eq!((status, &json["differences"][0]["lacks_hand_over"]), (1, &json!(true)));
}

fn with_state(definition: &str) -> String {
    file(&format!("event A event B event C event D {definition}"), "R never D when not s", "")
}

#[test]
fn a_state_is_read_by_its_own_definition() {
    let old = with_state("state s: from A until B");
    for (new, expected) in [
        ("state s: from A until B, C", "new R state"),
        ("state s: from A, C until B", "old R state"),
        ("state s: from A until B initially true", "old R state"),
    ] {
        let (_, json) = diff(&old, &with_state(new));
        assert_eq!(differences(&json), [expected], "{new}");
        assert_eq!(each(&json["definitions"], "name"), ["s"]);
    }
    let (status, json) = diff(&old, &with_state("fluent s <{A}, {B}>"));
    assert_eq!((status, json.get("definitions")), (0, None));
    let renamed = run(
        &old,
        &old.replace(" s", " t").replace(" ttart", " start").replace(" ttate", " state"),
        "--renamed s=t --format json",
    );
    assert_eq!((renamed.status, renamed.json().get("definitions")), (0, None));
}

#[test]
fn a_state_can_replace_a_measure() {
    let (measure, state) =
        (with_state("measure s: boolean"), with_state("state s: from A until B"));
    let (_, json) = diff(&measure, &state);
    assert_eq!(
        each(&json["differences"], "message"),
        ["the definition of s of the new file rules out what the old file allowed"]
    );
    assert_eq!(differences(&diff(&state, &measure).1), ["old relation"]);
}

#[test]
fn the_other_additions_are_compared_by_meaning() {
    for (old, new, expected) in [
        (
            "at most 2 A within 9 seconds",
            "never A when count of A in the last 9 seconds > 1",
            &[][..],
        ),
        ("at most 2 A within 9 seconds", "at most 3 A within 9 seconds", &["old R"]),
        ("never B when A happened", "never B when A happened in the last 5 seconds", &["old R"]),
        ("never B when A happened", "never B when C happened", &["old R", "new R"]),
        ("when A then B immediately", "when A then B", &[]),
        ("when A then B every 5 seconds", "when A then B every 5 seconds until C", &["old R"]),
        ("when n < 10 becomes true then B", "when n <= 9 becomes true then B", &[]),
        ("when p becomes true then B", "when not p becomes true then B", &["old R", "new R"]),
        ("never A when abs(n) > 2", "never A when n > 2", &["old R"]),
    ] {
        // The new file declares its names in another order, so that every id has to be mapped.
        let turned = "measure n: numeric measure p: boolean event C event B event A";
        let (status, json) =
            diff(&rules(&format!("R {old}")), &file(turned, &format!("R {new}"), ""));
        assert_eq!(differences(&json), expected, "{old} / {new}");
        assert_eq!(status, i32::from(!expected.is_empty()), "{old} / {new}");
    }
}
