//! Priorities in the five checks and in the game.

use itertools::Itertools;

use super::common::each;
use super::{cores, folder, issues};

const DOSE: &str = "R1 when A then B within 10 minutes\nR2 when C then not B within 1 hour";

fn warnings(rules: &str) -> Vec<String> {
    let file = folder(rules, "").run("check --format json").files().remove(0);
    each(&file["diagnostics"], "code").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_priority_settles_a_conflict_either_way_round() {
    assert_eq!(issues(DOSE, ""), ["R1+R2"]);
    assert_eq!(cores(DOSE, ""), ["R1+R2"]);
    for priority in ["R2 overrides R1", "R1 overrides R2", "group g: R2\ng overrides R1"] {
        let rules = format!("{DOSE}\n{priority}");
        assert_eq!(issues(&rules, ""), [""; 0], "{priority}");
        assert_eq!(cores(&rules, ""), [""; 0], "{priority}");
    }
}

#[test]
fn a_lower_rule_binds_wherever_the_higher_one_is_not_in_its_way() {
    let rules = format!("{DOSE} if overridden then D within 1 minute\nR1 overrides R2");
    let concerns = "concern_start
        unasked when C then B within 5 minutes while not A within 5 minutes
        twice when C and not (A happened) then B within [1 s, 1 s] while B within [2 s, 2 s]
            while not A within [2 s, 2 s]
        silent when C then B while not D within 1 minute
    concern_end";
    // An earlier A can call for the B, but one demand excuses only one occurrence.
    assert_eq!(issues(&rules, concerns), ["insufficiency unasked"]);

    let rules = format!("{DOSE}\nR2 overrides R1");
    let concerns = "concern_start
        idle when A and not (C happened) then not B within 10 minutes while not C within 10 minutes
        over when A and not (C happened in the last 50 minutes) then not B within 10 minutes
            while not C within 10 minutes
        late when A then not B within 10 minutes while C within [10 minutes, 10 minutes]
    concern_end";
    assert_eq!(issues(&rules, concerns), ["insufficiency late"]);
}

#[test]
fn priorities_are_transitive() {
    let rules = format!("{DOSE}\nR3 when D then E\nR2 overrides R3\nR3 overrides R1");
    assert_eq!(issues(&rules, ""), [""; 0]);
    assert_eq!(warnings(&rules), [""; 0]);
}

#[test]
fn a_fallback_comes_first_and_each_way_out_has_to_be_excused() {
    let never = "G never B\nG overrides R";
    let lazy = "concern_start c when A then not C within 1 hour concern_end";
    for (response, is_raised) in
        [("B otherwise C", false), ("B else C", false), ("C else B", false), ("B", true)]
    {
        let found = issues(&format!("R when A then {response}\n{never}"), lazy);
        assert_eq!(found.contains(&"insufficiency c".to_owned()), is_raised, "{response}");
    }
    let both = "R when A then B within 5 s else C within 9 s if overridden then D
        G never B\nH never C\nG, H overrides R";
    let concerns = "concern_start
        sooner when A then not D within [5 s, 5 s]
        then_not when A then not D within [9 s, 9 s]
    concern_end";
    assert_eq!(issues(both, concerns), ["insufficiency sooner"]);
}

#[test]
fn priorities_reach_through_relations() {
    let rules = "R1 when A then B\nR2 when C then D\nR1 overrides R2";
    assert_eq!(cores(rules, "relation_start mutualExclusive B D relation_end"), [""; 0]);
    for priority in ["R1 overrides R2", "R2 overrides R1"] {
        let rules = format!("R1 when A then B\nR2 never D when p\n{priority}");
        assert_eq!(cores(&rules, "relation_start witness B D relation_end"), [""; 0], "{priority}");
    }
}

#[test]
fn a_demand_with_no_deadline_gives_way_to_a_prohibition_that_never_ends() {
    for ban in ["not B eventually", "not B until D"] {
        let rules = format!("R1 when A then B eventually\nR2 when C then {ban}");
        assert_eq!(cores(&rules, ""), ["R1+R2"], "{ban}");
        let rules = format!("{rules}\nR2 overrides R1");
        assert_eq!((issues(&rules, ""), cores(&rules, "")), (vec![], vec![]), "{ban}");
    }
    let brief = "R1 when A then B eventually\nR2 when C then not B within 1 hour\nR2 overrides R1";
    assert_eq!(cores(brief, ""), ["R1+R2"]);
}

#[test]
fn what_follows_if_overridden_can_conflict_and_can_override() {
    let rules = "R1 when A then B within 1 minute if overridden then D
        R2 when C then not B within 1 hour\nR3 when E then not D within 1 hour\nR2 overrides R1";
    assert_eq!(issues(rules, ""), ["R1+R2+R3"]);
    let rules = format!("{rules}\nR1 overrides R3");
    assert_eq!((issues(&rules, ""), cores(&rules, "")), (vec![], vec![]));
}

#[test]
fn a_rule_that_excuses_another_is_not_redundant() {
    let rules =
        "R1 when A then B\nR2 when C then not B within 1 hour\nR3 when C then not B within 2 hours";
    let redundant = |priority: &str| {
        issues(&format!("{rules}\n{priority}"), "").contains(&"redundancy R2".to_owned())
    };
    assert!(redundant(""));
    assert!(!redundant("R2 overrides R1"));
    assert!(redundant("R2, R3 overrides R1"));
}

#[test]
fn a_priority_in_a_large_part_leaves_no_unknown_and_hides_no_clash() {
    let bans = (0..210).map(|it| format!("S{it} when C and n = {it} then not B\n")).join("");
    let rules = format!("R1 when A then B\nR2 when D then not B\n{bans}R2 overrides R1");
    let run = folder(&rules, "def_start measure n: numeric def_end").run("conflicts --format json");
    let file = run.files().remove(0);
    assert_eq!((run.status, &file["realizability"]["verdict"]), (0, &"issue".into()), "{file}");
}

#[test]
fn advice_names_the_real_cause() {
    let said = |rules| folder(rules, "").run("check").stdout.split_whitespace().join(" ");
    let hands_over = said("R1 when A then B otherwise C\nR2 never B when p\nR2 overrides R1");
    assert!(hands_over.contains("write `if overridden then …` in its place"), "{hands_over}");
    let barred = said(
        "R1 when A then B eventually if overridden then D\nR2 when C then not B eventually\nR2 overrides R1",
    );
    assert!(barred.contains("conflict") && !barred.contains("must do B sooner"), "{barred}");
}

#[test]
fn a_priority_that_never_matters_is_a_warning() {
    for (rules, count) in [
        ("R1 when A then B\nR2 when C then D\nR1 overrides R2", 1),
        ("R1 when A and p then B\nR2 never B when not p\nR2 overrides R1", 1),
        ("R1 when A then B otherwise D\nR2 when C then not B\nR2 overrides R1", 1),
        ("R1 when A then B if overridden then C", 1),
        (
            "R1 when A then A eventually if overridden then not A\nR2 when B then A\nR2 overrides R1",
            1,
        ),
        ("R1 when true becomes true then B every 1 day", 0),
        ("R1 when A and p then B within 1 s\nR2 never B when not p\nR2 overrides R1", 0),
    ] {
        assert_eq!(warnings(rules), vec!["idle-priority"; count], "{rules}");
    }
}
