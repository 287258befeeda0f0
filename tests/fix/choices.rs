//! Which patches are offered, in which order, and how they read.

use crate::common::{Folder, with_definitions};
use crate::{new_lines, new_lines_with};

fn of_rules(rules: &str) -> Vec<String> {
    new_lines(&format!("rule_start\n{rules}\nrule_end"))
}

#[test]
fn a_conflict_gets_both_ways_round_with_the_prohibition_standing_first() {
    for (rules, expected) in [
        (
            "R1 when A then B within 30 minutes\nR2 when C then not B within 4 hours",
            ["R2 overrides R1", "R1 overrides R2"],
        ),
        (
            "R1 when C then not B within 4 hours\nR2 when A then B within 30 minutes",
            ["R1 overrides R2", "R2 overrides R1"],
        ),
        (
            "R1 when A then B within 10 seconds\nR2 never B when p",
            ["R2 overrides R1", "R1 overrides R2"],
        ),
        ("R1 when A then B\nR2 never B when p", ["R1 when A then B unless p", "R1 overrides R2"]),
    ] {
        assert_eq!(of_rules(rules), expected, "{rules}");
    }
    let folder = Folder::with_rules(&with_definitions(
        "rule_start R1 when A then B R2 when C then not B rule_end",
    ));
    assert!(folder.run("fix").stdout.contains("for people to choose"));
    assert_eq!(folder.run("fix --format json").json()["fixes"][0]["choice"], true);
}

#[test]
fn of_two_demands_the_more_urgent_stands_first() {
    let rules = "rule_start\nR1 when A then B\nR2 when C then D within 5 seconds\nrule_end\n\
        relation_start mutualExclusive B D relation_end";
    assert_eq!(new_lines(rules)[..2], ["R1 overrides R2", "R2 overrides R1"]);
}

#[test]
fn an_escalation_is_the_one_that_the_file_uses() {
    let rules = "rule_start\nR1 when A then B within 5 minutes\nR2 when C then not B within 1 hour\n\
        R3 when D then E otherwise F within 1 minute\nrule_end";
    assert_eq!(
        new_lines(rules)[2],
        "R1 when A then B within 5 minutes if overridden then F within 1 minute / R2 overrides R1"
    );
    assert_eq!(
        new_lines_with(&with_definitions(rules), "--portable"),
        ["R1 when A then B within 5 minutes otherwise F within 1 minute"]
    );
}

#[test]
fn a_prohibition_never_gets_an_end_or_a_way_out_of_the_systems_own() {
    let rules = "def_start event Refuse event Ask as system event Open measure asked: boolean as system def_end
        rule_start\nR1 when Refuse then not Open within 1 hour\nR2 when Ask and asked then Open\nrule_end";
    for options in ["--protect R2", "--protect R2 --portable"] {
        let patches = new_lines_with(rules, options);
        assert!(
            !patches.is_empty() && patches.iter().all(|it| !it.starts_with("R1 when")),
            "{patches:?}"
        );
    }
}

#[test]
fn any_delay_is_allowed_only_if_nothing_else_verifies() {
    let rules = "R1 when A then B within 5 seconds\nR2 when C then not B within 1 minute";
    let text = |more: &str| {
        format!(
            "def_start event A event B event C event Escalate def_end\nrule_start\n{rules}\n{more}\nrule_end"
        )
    };
    let patches = |more| new_lines_with(&text(more), "--portable");
    assert_eq!(patches(""), ["R1 when A then B within 5 seconds otherwise Escalate"]);
    assert_eq!(
        patches("R3 never Escalate"),
        ["R1 when A then B within 5 seconds otherwise B eventually"]
    );
}

#[test]
fn an_avoidable_conflict_also_gets_the_guard_that_avoids_it() {
    let text = |rules| {
        format!(
            "def_start event A as system event B event C measure p: boolean measure q: boolean def_end\nrule_start\n{rules}\nrule_end"
        )
    };
    for (rules, guard) in [
        ("R1 when A and p then B\nR2 when A and q then not B", "Avoid_R1_R2 never A when p and q"),
        (
            "R1 when C then B within 1 hour\nR2 when A then not B within 1 minute",
            "Avoid_R1_R2 when C then not A within 1 hour",
        ),
        ("R1 when C then B within 1 minute\nR2 when A then not B within 1 hour", "R2 never A"),
    ] {
        assert_eq!(new_lines_with(&text(rules), "")[2], guard, "{rules}");
    }
}

#[test]
fn a_core_gets_patches() {
    let text =
        with_definitions("rule_start\nR1 when A then B eventually\nR2 when C then not B\nrule_end");
    let folder = Folder::with_rules(&text);
    let fix = folder.run("fix --format json").json()["fixes"][0].take();
    assert_eq!((&fix["check"], folder.run("realizability").status), (&"realizability".into(), 1));
    assert_eq!(
        folder.run(&format!("fix --apply {}", fix["patches"][0]["id"].as_str().unwrap())).status,
        0
    );
    assert_eq!([folder.run("realizability").status, folder.run("check").status], [0, 0]);
    assert!(new_lines_with(&text, "")[0].contains("if overridden then RetryB"));
}

#[test]
fn no_patch_makes_realizable_rules_unrealizable() {
    // A prohibition that prevents c1 lets C, in every second, put B off for ever.
    let text = with_definitions(
        "rule_start\nR1 when A then B eventually\nrule_end\nconcern_start c1 when C then B concern_end",
    );
    let run = Folder::with_rules(&text).run("fix --protect R1");
    assert!(run.stdout.contains("0 of 1 finding"), "{run:?}");
    assert!(new_lines_with(&text, "").iter().all(|it| it != "Prevent_c1 when C then not B"));
}

#[test]
fn a_patch_that_allows_less_comes_first() {
    let patches = new_lines(
        "rule_start\nR1 when A then B within 10 minutes\nrule_end\n\
        purpose_start g when A and p then not B within 10 minutes purpose_end",
    );
    assert_eq!(patches.len(), 2);
    // The new rule asks for B only where p holds, and so allows more than the shorter deadline.
    let patches = new_lines(
        "rule_start\nR1 when A and q then B within 1 minute\nrule_end\n\
        concern_start c when A and p then not B within 5 minutes concern_end",
    );
    assert!(
        patches[0].starts_with("R1 when A and (q or p)") && patches[1].starts_with("Prevent_c")
    );
    let patches = new_lines(
        "rule_start\nR1 when A then B within 10 minutes\nrule_end\n\
        purpose_start g when A then not B within 10 minutes while B within 11 minutes purpose_end",
    );
    assert_eq!(patches[0], "R1 when A then B within 11 minutes");
}

#[test]
fn a_patch_reads_as_the_file_does() {
    for (rules, first) in [
        (
            "R1 when A and p then B\nR2 when A and p and risk = high then not B",
            "R1 when A and p then B unless risk = high",
        ),
        (
            "R1 when A and ({p} or (not {p})) then B\nR2 when A and ((not {q}) and ({risk} = high)) then not B",
            "R1 when A and ({p} or (not {p})) then B unless ((not {q}) and ({risk} = high))",
        ),
        (
            "R1 when A then B unless p then C\nR2 when A and q then not B",
            "R1 when A then B unless q unless p then C",
        ),
        (
            "R1 when A then B unless p then C\nR2 when A and p and q then not C",
            "R1 when A then B unless p then {C unless q}",
        ),
    ] {
        let text = with_definitions(&format!("rule_start\n{rules}\nrule_end"));
        assert_eq!(new_lines_with(&text, "--rule R1")[0], first, "{rules}");
    }
}

#[test]
fn a_level_and_a_constant_keep_the_names_that_the_file_gives_them() {
    let text =
        "def_start event A event B measure risk: scale(low, high) measure noise: scale(quiet, loud)
        measure n: numeric constant MOST = 3 def_end
        rule_start\nR1 when A and noise = low then B\nrule_end
        concern_start c when A and n > MOST then not B concern_end";
    assert_eq!(new_lines_with(text, "")[0], "R1 when A and (noise = low or n > MOST) then B");
}

#[test]
fn a_rule_that_nothing_can_break_is_said_to_be_so() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start R1 when A then B otherwise not B rule_end",
    ));
    assert!(folder.run("fix").stdout.contains("Nothing can ever break it"));
}
