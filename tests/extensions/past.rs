//! States, counts, `becomes true` and `every` in the five checks and in the game.

use super::{cores, issues};

/// Whether some trace shows a fact, where no rule applies.
fn can_happen(definitions: &str, fact: &str) -> bool {
    let rest = format!("def_start {definitions} def_end concern_start c {fact} concern_end");
    !issues("", &rest).is_empty()
}

#[test]
fn a_state_lasts_from_its_start_to_before_its_end() {
    let state = "state s: from A until B, C";
    for (fact, is_possible) in [
        ("exists A and s", true),
        ("exists C and s", false),
        ("exists A and not s while not B while not C", false),
        ("exists D and s and not (A happened) while not A", false),
        (
            "exists D and A happened and not s and not (B happened or C happened) while not B while not C",
            false,
        ),
    ] {
        assert_eq!(can_happen(state, fact), is_possible, "{fact}");
    }
    let at_first = "exists A and s and not (B happened) while not B";
    assert!(can_happen("state s: from B until C initially true", at_first));
    assert!(!can_happen("state s: from B until C", at_first));
}

#[test]
fn a_look_back_leaves_out_the_present_and_takes_in_its_first_second() {
    for (fact, is_possible) in [
        ("exists A and not (A happened)", true),
        ("exists A and count of B in the last 3 s = 3", true),
        ("exists A and count of B in the last 3 s > 3", false),
        ("exists A and B happened in the last 0 s", false),
        ("exists A and B happened in the last 1 hour and count of B = 0", false),
    ] {
        assert_eq!(can_happen("", fact), is_possible, "{fact}");
    }
}

#[test]
fn at_most_is_a_guard_on_a_count() {
    let rules = "R1 at most 3 B within 1 hour\nR2 at most 5 B within 30 minutes";
    assert_eq!(issues(rules, ""), ["redundancy R2"]);
    let rules = "R1 when A then B within 5 minutes\nR2 at most 2 B within 1 hour";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec!["R1+R2".into()], vec!["R1+R2".into()]));
    let rules = "R1 when A then B within 5 minutes\nR2 at most 20 B within 1 day\nR2 overrides R1";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec![], vec![]));
}

#[test]
fn becomes_true_fires_at_the_start_of_each_stretch() {
    let concerns = "concern_start
        unnoticed exists A and p and not (B happened) while not B
        again exists A and p while not B
    concern_end";
    assert_eq!(issues("R when p becomes true then B", concerns), ["insufficiency again"]);
    let rules = "R1 when p becomes true then B within 1 minute\nR2 when p becomes true then B within 1 hour";
    assert_eq!(issues(rules, ""), ["redundancy R2"]);
    let rules = "R1 when p becomes true then B\nR2 when A then not B within 1 minute";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec!["R1+R2".into()], vec!["R1+R2".into()]));
}

#[test]
fn time_alone_can_make_a_condition_true() {
    let rules = "R1 when not (A happened in the last 1 hour) becomes true then B\nR2 when C then not B within 2 hours";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec!["R1+R2".into()], vec!["R1+R2".into()]));
}

#[test]
fn a_conflict_that_an_added_event_would_end_is_left_to_the_game() {
    let (rules, state) =
        ("R1 when A then B\nR2 never B when not s", "def_start state s: from C until D def_end");
    assert_eq!((issues(rules, state), cores(rules, state)), (vec![], vec!["R1+R2".into()]));
}

#[test]
fn every_binds_for_as_long_as_the_trace_lasts() {
    let rule = "R when A then B every 1 year until C";
    let concerns = "concern_start
        ends when A then not B eventually while not C eventually
        first when A then not B within 1 year while not C within 1 year while D within [1 year, 2 years]
        second when A then not B within [366 days, 731 days] while not C eventually while D within [731 days, 3 years]
    concern_end";
    assert_eq!(issues(rule, concerns), ["insufficiency ends"]);
    let later = "concern_start
        gap when A then not B within [4 s, 6 s] while not C eventually while D within [6 s, 9 s]
        pause when A then not B within [4 s, 5 s] while not C eventually while D within [6 s, 9 s]
    concern_end";
    assert_eq!(issues("R when A then B every 3 s until C", later), ["insufficiency pause"]);
    assert_eq!(
        issues("R1 when A then B every 30 days\nR2 when A then B every 1 year", ""),
        ["redundancy R2"]
    );
    let rules = "R1 when A then B every 10 minutes\nR2 at most 3 B within 1 hour";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec!["R1+R2".into()], vec!["R1+R2".into()]));
    let rules = "R1 when A then B every 1 day if overridden then E within 1 hour\nR2 when C then not B until D\nR2 overrides R1";
    assert_eq!((issues(rules, ""), cores(rules, "")), (vec![], vec![]));
}
