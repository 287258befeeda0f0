//! Patches beside priorities, the past, repetition, decimals, sources and owners.

use crate::common::Folder;
use crate::{fixes, patched, utf8};

const DEFINITIONS: &str = "def_start event A event B event C event D event E event F \
    measure p: boolean measure t: decimal state s: from E until F def_end";

/// For each patch of the first finding of a check, the rule block as it leaves it.
fn rules_after(check: &str, rules: &str, rest: &str) -> Vec<String> {
    let text = format!("{DEFINITIONS}\nrule_start\n{rules}\nrule_end\n{rest}");
    let all = fixes(&Folder::with_rules(&text));
    let fix =
        all.iter().find(|it| it["check"] == check).unwrap_or_else(|| panic!("{rules}: {all:?}"));
    let patches = fix["patches"].as_array().unwrap().iter().map(|patch| {
        let after = String::from_utf8(patched(text.as_bytes(), patch, utf8)).unwrap();
        after.split_once("rule_start\n").unwrap().1.split_once("\nrule_end").unwrap().0.to_owned()
    });
    patches.collect()
}

/// Asserts that some patch makes just this replacement.
#[track_caller]
fn assert_patch(check: &str, rules: &str, rest: &str, [old, new]: [&str; 2]) {
    let found = rules_after(check, rules, rest);
    assert!(rules.contains(old) && found.contains(&rules.replace(old, new)), "{rules}: {found:#?}");
}

#[test]
fn an_exception_can_name_any_condition() {
    for (condition, written) in [
        ("s", "s"),
        ("t > 37.5", "t > 37.5"),
        ("abs(t) > 0.25", "abs(t) > 0.25"),
        ("p and C happened", "p and C happened"),
        (
            "p and 2 <= count of C in the last /* long */ 1 hour",
            "p and count of C in the last 1 hour >= 2",
        ),
    ] {
        let rules = format!("R1 when A then B\nR2 when A and {condition} then not B");
        assert_patch("vacuous", &rules, "", ["then B", &format!("then B unless {written}")]);
    }
}

#[test]
fn a_rising_trigger_gives_its_condition() {
    let rules = "R1 when A then not B\nR2 when p becomes true then B";
    let purpose = "purpose_start g when p becomes true then B while A purpose_end";
    assert_patch("restrictiveness", rules, purpose, ["not B", "not B unless p"]);
}

#[test]
fn a_defeater_stays_on_its_side_of_if_overridden() {
    let ranked =
        "H never B when t > 1\nH overrides R1\nR1 when A then B /* why */ if overridden then C";
    let purpose =
        |event| format!("purpose_start g when A and p and t <= 1 then not {event} purpose_end");
    assert_patch(
        "restrictiveness",
        ranked,
        &purpose("B"),
        ["then B", "then B unless p and t <= 1"],
    );
    let later = purpose("C").replace("<=", ">");
    assert_patch("restrictiveness", ranked, &later, ["then C", "then C unless p and t > 1"]);
}

#[test]
fn a_quota_with_an_exception_becomes_a_guard() {
    let rules = "R1 at most 1 B within 9 seconds";
    let purpose = "purpose_start g exists B and p and B happened in the last 5 seconds purpose_end";
    let guard = "never B when count of B in the last 9 seconds >= 1 \
        and not (p and B happened in the last 5 seconds)";
    assert_patch("restrictiveness", rules, purpose, ["at most 1 B within 9 seconds", guard]);
}

#[test]
fn a_limit_is_replaced_or_kept_whole() {
    let purpose = "purpose_start g when A then not B within 5 seconds purpose_end";
    assert_patch(
        "restrictiveness",
        "R1 when A then B immediately",
        purpose,
        ["immediately", "within 6 seconds"],
    );
    let repeated = "R1 when A then B every 5 seconds\nR2 when C then not B within 9 seconds";
    let found = rules_after("situational", repeated, "");
    assert!(
        !found.is_empty() && found.iter().all(|it| it.contains("B every 5 seconds")),
        "{found:#?}"
    );
}

#[test]
fn a_concern_on_a_rising_condition_gets_such_a_rule() {
    let concern =
        "concern_start c when t > 37.5 becomes true then not B within 1 minutes concern_end";
    let rule = "then D\nPrevent_c when t > 37.5 becomes true then B within 1 minutes";
    assert_patch("insufficiency", "R1 when C then D", concern, ["then D", rule]);
}

#[test]
fn a_removed_rule_takes_its_sources_and_owners_along() {
    let rules = "R1 when A then B\n// Why.\n// wfcheck: source Act 1\n/* wfcheck: owner Nurse */\n\
        R2 when A // wfcheck: source Act 2\n  then B within 5 seconds // wfcheck: owner Doctor\n\
        // wfcheck: source Act 3\nR3 when C then D";
    let expected = "R1 when A then B\n// Why.\n// wfcheck: source Act 3\nR3 when C then D";
    assert_eq!(rules_after("redundancy", rules, ""), [expected]);
}

#[test]
fn a_removed_rule_leaves_its_groups_and_priorities() {
    let rest = "R1 when A then B\nH never D when p\nL when C then D\n";
    for (before, after) in [
        ("group g: Spare, H\ng overrides L", "group g: H\ng overrides L"),
        ("H overrides L, Spare", "H overrides L"),
        (
            "// wfcheck: owner Board\ngroup g: Spare\nH, g overrides L\ng overrides R1",
            "H overrides L",
        ),
    ] {
        let rules = format!("Spare when A then B within 5 seconds\n{rest}{before}");
        assert_eq!(rules_after("redundancy", &rules, ""), [format!("{rest}{after}")]);
    }
}

#[test]
fn a_priority_that_ran_through_a_removed_rule_is_kept() {
    let rest = "H never D when p\nL when C then D\n";
    let rules = format!("Idle when A and false then B\n{rest}H overrides Idle\nIdle overrides L");
    assert_eq!(rules_after("vacuous", &rules, ""), [format!("{rest}H overrides L")]);
}
