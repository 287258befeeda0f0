//! Scenarios under priorities, the past and repetition.

use serde_json::json;

use super::ask;
use crate::common::{Folder, Run, each};

fn folder(rules: &str) -> Folder {
    Folder::with_rules(&format!(
        "def_start event A event B event C event D event E measure n: numeric measure p: boolean
         state s: from C until D def_end
         rule_start {rules} rule_end
         purpose_start x exists A and p and s and n > 0 while B while E purpose_end"
    ))
}

const YIELDS: &str = "R1 when A then B within 5 min if overridden then E within 1 min
    R2 when C then not B until D R2 overrides R1";
const GUARD_YIELDS: &str =
    "R1 never B when not s if overridden then E within 1 min R2 when A then B R2 overrides R1";
const CAPPED: &str = "R1 at most 2 B within 1 hour";
const RISES: &str = "R1 when n < 10 becomes true then B within 1 min";
const REPEATS: &str = "R1 when A then B every 1 day until D";

#[test]
fn expectations_get_the_same_verdicts_by_both_routes() {
    let state_rises = "R1 when s becomes true then B R2 when B then not A eventually";
    let self_made = "R1 when s becomes true then C R2 when C then E R3 when A then not B until E";
    let hands_over = "R1 when A then B every 1 day otherwise E within 1 h R2 never B";
    let cases = [
        (YIELDS, "A; must B within 5 min until C", true),
        (YIELDS, "A; must B within 5 min", false),
        (YIELDS, "C; A; at 5 min; must E within 1 min", true),
        (YIELDS, "C; A; at 5 min; may B immediately", false),
        (YIELDS, "C; A; at 1 h; may A", true),
        (YIELDS, "A; at 1 h; may not E eventually", true),
        (GUARD_YIELDS, "A; must E within 1 min", true),
        (GUARD_YIELDS, "A; at 1 h; must not B immediately", true),
        (GUARD_YIELDS, "C; A; must E within 1 min", false),
        (CAPPED, "B; at 1 min: B; at 1 h; must not B", true),
        (CAPPED, "B; at 1 min: B; at 1 h 1 s; may B", true),
        (RISES, "n = 10; at 1 s: n = 9; must B within 1 min", true),
        (RISES, "n = 9, B; at 1 s: n = 8; must B within 1 min", false),
        (RISES, "n = 10; at 1 h: n = 9; must B within 1 min", false),
        (RISES, "n = 9; at 1 h; may A", true),
        (state_rises, "C; at 1 h; must not A", true),
        (state_rises, "E; at 1 h; may A", true),
        (self_made, "A; at 1 h; must not B", true),
        (&self_made.replace("when s", "when s and p"), "A; at 1 h; must not B", true),
        ("R1 when not s becomes true then B", "A; must B", true),
        ("R1 when A and C happened in the last 1 h then B", "C; at 1 h: A; must B", true),
        ("R1 when A and C happened in the last 1 h then B", "C; at 61 min: A; must B", false),
        (REPEATS, "A; must B within 1 day until D", true),
        (REPEATS, "A; must B within 23 h until D", false),
        (REPEATS, "A; may not B within 1 day until D", true),
        (REPEATS, "A; at 12 h: B; at 13 h; may B", true),
        (REPEATS, "A; at 60 h; must B within 1 day until D", true),
        (REPEATS, "A; at 1 h: D; must B within 1 day", false),
        ("R1 when A then B every 1 day", "A; may not B within 1 day", false),
        (hands_over, "A; at 1 day; must E within 1 h", true),
        // No trace lasts for two days, and that must not make the expectation pass.
        ("R1 when A then B every 1 day R2 never B", "A; must E within 2 days", false),
    ];
    for (rules, scenario, passes) in cases {
        let folder = folder(rules);
        folder.write("s", scenario);
        for route in ["", "--no-shortcuts"] {
            let run = folder.run(&format!("test rules.sleec s {route}"));
            assert_eq!(run.status, i32::from(!passes), "{rules}: {scenario}\n{run:?}");
            assert!(!run.stdout.contains("[scenario]"), "{rules}: {scenario}\n{run:?}");
        }
    }
}

#[test]
fn ask_tells_each_addition() {
    let cases = [
        (YIELDS, "C; at 1 min: A"),
        (YIELDS, "C; at 1 min: A; at 6 min"),
        (YIELDS, "A; at 1 min: C; at 1 h"),
        (GUARD_YIELDS, "A"),
        (CAPPED, "B; at 1 min: B; at 2 min"),
        (RISES, "n = 10; at 30 s: n = 9"),
        (RISES, "A"),
        ("R1 when s becomes true then B within 1 h", "at 1 min: C; at 2 min"),
        (REPEATS, "A; at 12 h: B; at 13 h"),
        (REPEATS, "A; at 36 h"),
    ];
    let told = cases.map(|(rules, lines)| {
        let run = Run::of(folder(rules).command("ask rules.sleec --after").arg(lines));
        assert_eq!(run.status, 0, "{run:?}");
        format!("{rules}\n> {lines}\n\n{}", run.stdout)
    });
    insta::assert_snapshot!(told.join("\n----\n"));
}

#[test]
fn json_says_when_a_rule_gave_way_and_to_which() {
    let answer = ask(&folder(YIELDS), "C; at 1 min: A; at 6 min");
    let (entry, then) = (&answer["gave_way"][0], json!({"earliest": 360, "latest": 360}));
    assert_eq!((&entry["event"], &entry["source"]["name"]), (&json!("B"), &json!("R1")));
    assert_eq!((each(&entry["in_the_way"], "name"), &entry["gave_way_at"]), (vec!["R2"], &then));
    assert_eq!(each(&answer["required"], "event"), ["E"]);
    assert_eq!(answer["required"][0]["to"]["latest"], 420);

    let pending = ask(&folder(YIELDS), "C; at 1 min: A");
    assert_eq!(each(&pending["required"][0]["in_the_way"], "name"), ["R2"]);
    assert!(pending["gave_way"].is_null());
}

#[test]
fn a_scenario_cannot_set_a_state() {
    for lines in ["s", "not s", "s = true"] {
        let run = Run::of(folder(CAPPED).command("ask rules.sleec --after").arg(lines));
        assert_eq!(run.status, 2);
        assert!(run.stdout.contains("`C` makes it true and `D` makes it false"), "{run:?}");
    }
}

#[test]
fn a_demand_with_no_deadline_gives_way_to_what_nothing_can_end() {
    for (higher, gives_way) in [
        ("when C then not B eventually", true),
        ("never B", true),
        ("when C then not B until D", false),
        ("never B when s", false),
    ] {
        let rules = format!(
            "R1 when A then B eventually if overridden then E within 1 min
             R2 {higher} R2 overrides R1"
        );
        let answer = ask(&folder(&rules), "C; at 5 s: A");
        assert_eq!(answer["gave_way"][0]["gave_way_at"]["latest"] == 5, gives_way, "{higher}");
        assert_eq!(each(&answer["required"], "event"), [if gives_way { "E" } else { "B" }]);
    }
}
