//! `wfcheck ask` and `wfcheck test`, on the real binary.

#[path = "scenarios/additions.rs"]
mod additions;
mod common;

use common::{Folder, Run, each, project, wfcheck, with_definitions};
use serde_json::{Value, json};

fn folder(rules: &str, relations: &str) -> Folder {
    let relations = if relations.is_empty() {
        String::new()
    } else {
        format!("relation_start {relations} relation_end")
    };
    // The purpose has every name defined, whichever of them the rules use.
    let names =
        "purpose_start x exists A and p and q and risk = low while B while C while D purpose_end";
    Folder::with_rules(&with_definitions(&format!(
        "rule_start {rules} rule_end {names} {relations}"
    )))
}

fn ask(folder: &Folder, lines: &str) -> Value {
    let run = Run::of(folder.command("ask rules.sleec --format json --after").arg(lines));
    run.files()[0]["scenarios"][0].clone()
}

#[test]
fn expectations_get_the_same_verdicts_by_both_routes() {
    let (ban, chain) = (
        "R1 when A then not B until C",
        "R1 when A then B within 1 min R2 when B then not C eventually",
    );
    let circle =
        "R1 when A and p then B R2 when B then C R3 when C then B R4 when B then D eventually";
    let cases = [
        (ban, "", "A; after 1 h; must not B", true),
        (ban, "", "A; must not B for 1 min", false),
        (ban, "", "A; must not B until C", true),
        (ban, "", "A; at 5 min: C; may B", true),
        (ban, "", "A; at 5 min: C; must not B", false),
        (ban, "", "A; may B", false),
        (ban, "", "at 1 h: D; must not B", false),
        (ban, "", "A; at 1 s: B; may D", false),
        (chain, "", "A; must B within 1 min", true),
        (chain, "", "A; must B within 59 s", false),
        (chain, "", "A; at 2 min; must not C", true),
        (chain, "", "A; at 30 s; may C", true),
        (chain, "", "A; at 30 s; must B within 30 s", false),
        ("R1 when A then B", "", "A; must B within 1 min", true),
        ("R1 never B when p", "", "p; must not B", true),
        ("R1 never B when p", "", "A; must not B", false),
        ("R1 when A then B within 9 s until C", "", "A; must B within 9 s", false),
        ("R1 when A then B within 9 s until C", "", "A; must B within 9 s until C", true),
        (
            "R1 when A then B within 9 s otherwise C within 5 s R2 never B",
            "",
            "A; at 9 s; must C within 5 s",
            true,
        ),
        (
            "R1 when A then B within 9 s otherwise C R2 when C then not D eventually",
            "",
            "A; at 1 s: B; at 1 min; may D",
            true,
        ),
        // Events that only call for one another have not happened.
        (
            &format!("{ban} R2 when A and p then C"),
            "equal C D",
            "A, not p; at 1 min; must not B",
            true,
        ),
        (circle, "", "A, not p; at 1 min; may not D eventually", true),
        (
            "R1 when A then not D until B R2 when A and p then B R3 when B then C R4 when C then B",
            "",
            "A, not p; at 1 min; must not D",
            true,
        ),
        (ban, "witness D C", "A; at 1 s: D; may B", true),
        (ban, "happenBefore C D", "A; at 9 s: D; may B", true),
        (ban, "happenBefore C D", "C; at 1 s: A; at 9 s: D; must not B", true),
        (ban, "causation C p", "A; at 9 s: p; may B", true),
    ];
    for (rules, relations, scenario, passes) in cases {
        let folder = folder(rules, relations);
        folder.write("s", scenario);
        for route in ["", "--no-shortcuts"] {
            let run = folder.run(&format!("test rules.sleec s {route}"));
            assert_eq!(run.status, i32::from(!passes), "{rules}: {scenario}\n{run:?}");
        }
    }
}

#[test]
fn failures_show_a_trace_or_a_cause() {
    let folder = folder("R1 when A and p then B within 5 min\nR2 when C then not B until D", "");
    folder.write("s", "scenario Late\nat 1 min: A, p\nmust B within 1 min\nscenario Banned\nC\nmay B\nscenario Broken\nC; after 1 s: B\nmay A\n");
    insta::assert_snapshot!(folder.run("test rules.sleec s").stdout);
    let scenarios = &folder.run("test rules.sleec s --format json").files()[0]["scenarios"];
    assert_eq!(each(scenarios, "verdict"), ["issue"; 3]);
    assert_eq!(scenarios[0]["expectations"][0]["trace"][0]["time"], 60);
    assert_eq!(each(&scenarios[1]["expectations"][0]["because"], "name"), ["R2"]);
    assert_eq!(each(&scenarios[2]["possible"]["because"], "name"), ["R2"]);
    assert_eq!(folder.run("test rules.sleec s --timeout 0").status, 3);
}

#[test]
fn ask_follows_what_is_taken_as_done() {
    let folder = folder(
        "R1 when A then B within 1 min R2 when B then C within 10 min R3 never D when p",
        "",
    );
    let answer = ask(&folder, "AT 0: A // first\nafter 5 MIN: {risk} = high and q = true");
    assert_eq!(each(&answer["taken_as_done"], "event"), ["B"]);
    assert_eq!(answer["required"][0]["to"], json!({"earliest": 600, "latest": 660}));
    assert_eq!(answer["forbidden"][0]["depends_on"], json!(["p"]));
    let answer = ask(&folder, "A; at 10 s: B; at 20 s: C, not p");
    assert!(["required", "forbidden", "taken_as_done"].iter().all(|it| answer[it] == json!([])));
}

#[test]
fn ask_uses_relations_and_fallbacks() {
    let folder = folder(
        "R1 when A and p then B within 5 s otherwise C within 1 min R2 never B",
        "includes A p",
    );
    let answer = ask(&folder, "A; at 10 s");
    assert_eq!(each(&answer["required"], "event"), ["C"]);
    assert_eq!(answer["required"][0]["to"]["latest"], 65);
    assert_eq!(answer["required"][0]["conditional"], false);
    assert_eq!(answer["taken_as_done"], json!([]));
}

#[test]
fn ask_says_whether_the_rules_can_be_obeyed() {
    let folder = folder("R1 when A then not B until C R2 when D then B within 1 min", "");
    assert_eq!(ask(&folder, "A, D")["counts_on"], json!(["C"]));
    assert_eq!(each(&ask(&folder, "A, D; at 1 min")["possible"]["because"], "name"), ["R1", "R2"]);
    let status = |options: &str| folder.run(&format!("ask rules.sleec {options}")).status;
    assert_eq!(
        ["--after A", "--after A,B", "--after A --timeout 0", "absent", ""].map(status),
        [0, 1, 3, 2, 2]
    );
}

#[test]
fn errors_have_a_line_and_a_cure() {
    let folder = folder("R1 when A then B", "");
    let cases = [
        ("A\nrisc = low", 2, "did you mean `risk`?"),
        ("risk = hihg", 1, "did you mean `risk = high`?"),
        ("A\nmsut B", 2, "did you mean `must`?"),
        ("A\nmust B withn 5 min", 2, "did you mean `within`?"),
        ("at 5: A", 1, "`5 min`"),
        ("at 5 min: A\nat 1 min: B", 2, "in order"),
        ("p, not p", 1, "later time"),
        ("not A", 1, "leave it out"),
        ("A\nmay B\nC", 3, "move this line up"),
        ("version 2", 1, "newer"),
        ("at 99999999999999999 weeks: A", 1, "smaller number"),
        ("scenario X\nA", 1, "`must`"),
        ("// nothing", 1, "say what happens"),
        ("é\u{1b}[2J /* \"", 1, "a line is one of these"),
    ];
    for (text, line, cure) in cases {
        folder.write("s", text);
        let run = folder.run("test rules.sleec s --format json");
        let error = &run.files()[0]["diagnostics"][0];
        assert_eq!((run.status, &error["line"]), (2, &json!(line)), "{text}");
        assert!(error["help"].as_str().unwrap().contains(cure), "{text}: {error}");
        let run = folder.run("test rules.sleec s");
        assert!(run.status == 2 && !run.stdout.contains('\u{1b}'), "{run:?}");
    }
}

#[test]
fn the_case_study_meets_its_scenarios() {
    let run = |arguments: &[&str]| {
        Run::of(wfcheck().current_dir(project().join("case-studies")).args(arguments))
    };
    let rules = "medication-robot-corrected.sleec";
    let tested = run(&["test", rules, "medication-robot-corrected.scenarios"]);
    let summary = "25 of 81 points exercised (--coverage lists the others)\n8 scenarios: 8 passed, 0 failed\n";
    assert_eq!((tested.status, &*tested.stdout), (0, summary));
    let lines = "at 0: PatientRefuses, urgency = important; at 10 min: DoseDue";
    insta::assert_snapshot!(run(&["ask", rules, "--after", lines]).stdout);
}

#[test]
fn ask_holds_what_is_in_force_against_what_is_taken_as_done() {
    let timed = "R1 when A then B within 5 min";
    let table = [
        (
            "R2 when C then not B within 10 min",
            "A; at 2 min: C",
            "taken_as_done",
            "B between 0 s and 1 min 59 s",
        ),
        (
            "R2 when C then not B within 20 min otherwise D within 30 min",
            "C; at 1 min: A; at 10 min:",
            "required",
            "D by some time between 31 min and 36 min",
        ),
        (
            "R2 when C then not D until B",
            "A; at 2 min: C; at 10 min:",
            "forbidden",
            "if B has not happened since 2 min",
        ),
        (
            "otherwise C within 5 min R2 when B then not D eventually",
            "A; at 6 min: C",
            "forbidden",
            "if B was the way taken",
        ),
        (
            "R2 when A then C eventually otherwise D",
            "A; at 9 min:",
            "required",
            "counted from its start at 0 s",
        ),
    ];
    for (rest, lines, list, words) in table {
        let answer = ask(&folder(&format!("{timed} {rest}"), ""), lines);
        assert!(each(&answer[list], "message").concat().contains(words), "{rest}: {answer}");
    }
    let too_late = ask(&folder(&format!("{timed} {}", table[0].0), ""), table[0].1);
    assert_eq!(too_late["required"], json!([]));
    assert!(
        too_late["possible"]["message"]
            .as_str()
            .unwrap()
            .ends_with("only if B has been done already.")
    );
    let met =
        ask(&folder(&format!("{timed} R2 when C then B within 20 min"), ""), "A, C; at 10 min:");
    assert_eq!(met["required"], json!([]));
}

#[test]
fn an_empty_window_is_never_taken_as_done() {
    let rules = "def_start event A event B measure n: numeric def_end
        rule_start R when A then B within n minutes rule_end";
    let answer = ask(&Folder::with_rules(rules), "A, n = -1");
    assert_eq!((&answer["taken_as_done"], &answer["verdict"]), (&json!([]), &json!("issue")));
    assert!(each(&answer["required"], "message")[0].contains("ends before it starts"));
}
