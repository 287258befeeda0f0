//! `wfcheck cover`, and the coverage that `replay` and `test` report.

#[path = "../common/mod.rs"]
mod common;
mod mutants;
mod random;

use std::fs;

use common::{Folder, each, project, with_definitions};
use itertools::Itertools;
use serde_json::{Value, json};
use wfcheck::{
    CausePart, Format, Input, Options, Outcome, Point, PointKind, Render, Specification, Style,
    Suite, TestCase,
};

const EVERY_CONSTRUCT: &str = "
def_start
  event A event B event C event D event E event F event G event H event I event J event K event L
  event M event N
  measure p: boolean measure q: boolean measure n: numeric measure x: decimal
  measure risk: scale(low, mid, high)
  state on: from M until N
def_end
rule_start
  R1 when A and (p or n > 5) then B within [10 seconds, 1 minute] otherwise C within 30 seconds
       unless risk >= mid then not B within 2 minutes unless q and x < 1.1250
  R2 when D then E within 1 minute else F within 2 minutes
  R3 when G then not H until I
  R4 when J then H within 5 minutes if overridden then K within 1 minute
  R3 overrides R4
  R5 never L when on and count of L in the last 1 hour >= 2
  R6 when n < -3 becomes true then K within n * n seconds until I
  R7 when M then K every 1 day until N
rule_end";

fn file<'s>(suite: &'s Suite, name: &str) -> &'s str {
    &suite.files().iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no {name}")).text
}

/// The suite for some rules, once `replay` and `test` have said of each file what it claims.
fn verified(rules: &Specification, text: &str) -> Suite {
    let options = Options::default();
    let suite = rules.cover(&options).unwrap();
    let scripts = suite.files().iter().filter(|it| it.name.ends_with(".scenarios"));
    let scripts = scripts.map(|it| Input::new(&it.name, it.text.as_str())).collect_vec();
    let answers = rules.test(&scripts, &options).unwrap();
    let report = answers.render(Format::Text, &Style::default()).unwrap();
    assert_eq!(answers.outcome(), Outcome::Clean, "{text}\n{report}");
    let tested = answers.coverage().unwrap();
    for (place, tests) in suite.points().iter().enumerate() {
        assert!(tested[place].covered || !tests.point.covered, "{text}\n{tests:#?}");
        for (case, broken) in
            [(&tests.obeys, vec![]), (&tests.breaks, vec![&*tests.point.rule.name])]
        {
            let is_a_fault = matches!(case, TestCase::Unknown { internal_fault: true, .. });
            assert!(!is_a_fault, "{text}\n{tests:#?}");
            let TestCase::Written { file: name, .. } = case else { continue };
            let log = file(&suite, name);
            let replay = rules.replay_log(name, log.as_bytes(), &options).unwrap();
            assert_eq!(replay.broken().collect_vec(), broken, "{text}\n{log}");
            assert!(replay.coverage()[place].covered, "{text}\n{log}");
        }
    }
    suite
}

fn suite_of(text: &str) -> Suite {
    verified(&Specification::parse(text).unwrap(), text)
}

fn label(point: &Point) -> String {
    format!("{} {}", point.rule.name, point.id)
}

fn covered(points: &[Point]) -> String {
    points.iter().filter(|it| it.covered).map(label).join(", ")
}

fn rules(text: &str) -> String {
    with_definitions(&format!("rule_start\n{text}\nrule_end"))
}

#[test]
fn every_construct_is_covered() {
    let suite = suite_of(EVERY_CONSTRUCT);
    assert_eq!((suite.outcome(), suite.points().len()), (Outcome::Clean, 40));
    assert!(suite.points().iter().all(|it| it.point.covered));
    assert!(suite.points().iter().all(|it| matches!(it.breaks, TestCase::Written { .. })));
    assert_eq!(suite.points().iter().map(|it| it.point.kind).unique().count(), 9);
    for (name, lines) in [
        ("R1", "at 0: A, not p, not q, n = 6, x = 0, risk = low\n"),
        ("R1", "at 0: A, not p, not q, n = 5, x = 0, risk = low\n"),
        ("R1", " x = 1.1250, "),
        ("R1", " x = 1.124999, "),
        ("R1", "must C within [1 min, 1 min 30 s] until B\n"),
        ("R1", "must not B within 2 min\n  may B within [2 min 1 s, 2 min 1 s]\n"),
        ("R2", "must F within 2 min until E\n"),
        ("R3", "must not H until I\n"),
        ("R4", "must H within 5 min until G\n"),
        ("R4", "must K within [5 min, 6 min] until H\n"),
        ("R5", "must not L immediately\n"),
        ("R7", "must K within [1 s, 1 d] until N\n"),
    ] {
        let script = file(&suite, &format!("{name}.scenarios"));
        assert!(script.contains(lines), "{lines} in\n{script}");
    }
    let rules = Specification::parse(EVERY_CONSTRUCT).unwrap();
    assert_eq!(rules.cover(&Options::default().jobs(1)).unwrap().files(), suite.files());
}

#[test]
fn a_log_has_the_event_just_inside_or_just_outside_of_a_window() {
    let suite = suite_of(&rules(
        "R when A then B within [3 seconds, 9 seconds]\nS when C then not B within [3 seconds, 9 seconds]",
    ));
    let times_of_b = |name: &str| {
        let log: Value = serde_json::from_str(file(&suite, &format!("{name}.json"))).unwrap();
        let states = log["trace"].as_array().unwrap().iter();
        let with_b = states.filter(|it| it["events"].as_array().unwrap().contains(&json!("B")));
        with_b.map(|it| it["time"].to_string()).join(" ")
    };
    let names = ["opens-1.obeys", "opens-1.breaks", "closes-1.obeys", "closes-1.breaks"];
    assert_eq!(names.map(|it| times_of_b(&format!("R.{it}"))), ["3", "2", "9", "10"]);
    assert_eq!(names.map(|it| times_of_b(&format!("S.{it}"))), ["2", "3", "10", "9"]);
}

#[test]
fn what_cannot_be_covered_has_its_cause() {
    let suite = suite_of(&with_definitions(
        "rule_start
           Soon when A then B within 2 seconds
           Late when A then B within 9 seconds
           Wish when C and p then D
           Dead when E then F unless q and not q
           Way when A then B within 5 seconds else D within 9 seconds
         rule_end relation_start forbid C {p} relation_end",
    ));
    assert_eq!(suite.outcome(), Outcome::Clean);
    let cause = |case: &TestCase| {
        let TestCase::Impossible { because, .. } = case else { return None };
        Some(
            because
                .iter()
                .map(|it| if let CausePart::Rule(it) = it { &*it.name } else { "relation" })
                .join("+"),
        )
    };
    let lacks = |case: fn(&wfcheck::PointTests) -> &TestCase| {
        let all = suite.points().iter();
        all.filter_map(|it| Some(format!("{}: {}", label(&it.point), cause(case(it))?)))
            .collect_vec()
    };
    let uncovered = [
        "Late closes-1: Soon",
        "Wish fires: relation",
        "Dead defeater-1: ",
        "Dead part-1: ",
        "Dead part-4: ",
        "Way closes-1: Soon",
        "Way closes-2: Soon",
    ];
    assert_eq!(lacks(|it| &it.obeys), uncovered);
    assert!(lacks(|it| &it.breaks).contains(&"Late fires: Soon".to_owned()));
    let text = suite.render(Format::Text, &Style::default()).unwrap();
    let told = "Cannot be covered:\n- Late, line 5: `B` is tried as its window closes\n  No trace does this and keeps to Soon.\n";
    assert!(text.starts_with(told), "{text}");
}

#[test]
fn a_search_that_is_cut_short_is_unknown_and_not_impossible() {
    let folder = Folder::with_rules(&rules("R when A then B within 5 seconds"));
    let run = folder.run("cover rules.sleec -o out --bound 1 --format json");
    assert_eq!(run.status, 3, "{run:?}");
    let obeys = &run.json()["coverage"]["points"][0]["obeys"];
    assert_eq!((&obeys["status"], &obeys["reason"]), (&json!("unknown"), &json!("bound")));
}

#[test]
fn names_that_could_clash_or_be_misread_are_safe() {
    let suite = suite_of(
        "def_start event must event may event scenario measure trace: boolean def_end
         rule_start
           con when must and trace /* a; b # \"c */ and not (may happened) then may
           Con when must then scenario unless /* d; */ trace // e
             then not scenario
           ς when must then may  σ when may then scenario eventually  σ never may when trace = false
         rule_end",
    );
    let scripts = suite.files().iter().filter_map(|it| it.name.strip_suffix(".scenarios"));
    assert_eq!(scripts.collect_vec(), ["con-2", "Con-3", "ς", "σ-2", "σ-3"]);
}

#[test]
fn nothing_is_written_over_without_force() {
    let folder = Folder::with_rules(&rules("R when A then B\nS when C then D"));
    let names = || {
        let entries = fs::read_dir(folder.path().join("out")).unwrap();
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).sorted().join(" ")
    };
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    folder.write("out/S.scenarios", "mine");
    let run = folder.run("cover rules.sleec --output out");
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("S.scenarios` is there already"), "{run:?}");
    assert_eq!((&*names(), &*read("out/S.scenarios")), ("S.scenarios", "mine"));

    let run = folder.run("cover rules.sleec --output out --force --format json");
    assert_eq!((run.status, &*run.stderr, run.stdout), (0, "", read("out/index.json")));
    assert_eq!(folder.run("test rules.sleec out/R.scenarios out/S.scenarios").status, 0);
    assert_eq!(folder.run("replay rules.sleec out/S.fires.obeys.json").status, 0);
    assert_eq!(folder.run("replay rules.sleec out/S.fires.breaks.json").status, 1);
    assert_eq!(folder.run("cover rules.sleec --output out").status, 2);

    folder.write("rules.sleec", rules("R when A then B"));
    folder.write("out/own.scenarios", "at 0: A; must B");
    let run = folder.run("cover rules.sleec --output out --force");
    let stale = "earlier suite: S.fires.breaks.json, S.fires.obeys.json and S.scenarios\n";
    assert!(run.status == 0 && run.stderr.ends_with(stale), "{run:?}");
}

#[test]
fn bad_input_is_refused_and_leaves_no_file() {
    let many = (0..10_001).map(|it| format!("R{it} when A then B within 1 second")).join("\n");
    let good = rules("R when A then B");
    let folder =
        Folder::with(&[("bad", "rule_start"), ("many", &rules(&many)), ("index.json", &good)]);
    for (arguments, message) in [
        ("bad -o out", "error"),
        ("many -o out", "20002 points to cover, and the limit is 20000"),
        ("index.json -o bad --force", "is not a folder"),
        ("index.json -o . --force", "holds the rules"),
    ] {
        let run = folder.run(&format!("cover {arguments}"));
        assert!(run.status == 2 && (run.stdout.clone() + &run.stderr).contains(message), "{run:?}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}

#[test]
fn a_log_exercises_only_what_it_decides() {
    let window = "R when A then B within [3 seconds, 9 seconds] otherwise C within 1 second";
    let defeaters = "R when A and (p or q) then B unless p then C unless risk = high";
    let ranked = "H when C then not B until D\nR when A then B within 5 seconds\nH overrides R";
    for (text, rows, expected) in [
        (window, "0,A\n5,B", "R fires"),
        (window, "0,A\n2,B\n5,B", "R fires, R opens-1"),
        (window, "0,A\n1,B\n9,B", "R fires, R closes-1"),
        (window, "0,A\n9.2,\n9.7,B", "R fires, R closes-1"),
        (window, "0,A\n10,B", "R fires, R closes-1, R fallback-1"),
        (window, "0,A\n11,B C", "R fires, R fallback-1, R closes-2"),
        (window, "0,A\n5,B\n9,B", "R fires"),
        (defeaters, "0,B,1,1,low", ""),
        (defeaters, "0,A,0,0,low", "R part-2, R part-4"),
        (defeaters, "0,A,1,1,high", "R fires, R defeater-2"),
        (defeaters, "0,A,0,1,low", "R fires, R part-3, R part-5, R part-6"),
        ("R when A then B within 5 seconds else C", "0,A\n1,B\n2,C", "R fires, R way-1"),
        ("R never A when p", "0,,0", ""),
        ("R never A when p", "0,,1\n1,A,0", "R fires, R part-1"),
        (ranked, "0,A C\n9,D", "H fires, H until-1, R fires, R priority-1"),
        (ranked, "0,D\n1,A C\n2,B", "H fires, R fires"),
    ] {
        let text = rules(text);
        let measures =
            ["p", "q", "risk"].iter().filter(|it| text.contains(&format!("measure {it}")));
        let log = format!("{}\n{rows}\n", ["time", "event"].iter().chain(measures).join(","));
        let rules = Specification::parse(&text).unwrap();
        let replay = rules.replay_log("log", log.as_bytes(), &Options::default()).unwrap();
        assert_eq!(covered(&replay.coverage()), expected, "{text}{log}");
    }
}

#[test]
fn one_key_does_not_exercise_the_window_of_another() {
    let rules =
        Specification::parse(&rules("R when A then not B within [3 seconds, 9 seconds]")).unwrap();
    for (key, expected) in [("ann", "R fires, R opens-1, R closes-1"), ("bob", "R fires")] {
        let log = format!("time,event,who\n0,A,ann\n2,B,{key}\n2,B,cy\n10,B,{key}\n");
        let replay =
            rules.replay_log("log", log.as_bytes(), &Options::default().per("who")).unwrap();
        assert_eq!(covered(&replay.coverage()), expected);
    }
}

#[test]
fn a_scenario_exercises_its_steps_and_the_ends_of_its_expectations() {
    let text = "R when A and p then B within 9 seconds otherwise C\nS when D then not D";
    let rules = Specification::parse(&rules(text)).unwrap();
    for (scenario, expected) in [
        ("A, p; may B within 5 s", "R fires"),
        ("A, p; may B within 9 s", "R fires, R closes-1"),
        ("A, p; may not B within 20 s", "R fires, R fallback-1"),
        ("A, not p; may not B within 9 s", "R part-1"),
        ("A; may B within 9 s", ""),
        ("A, p, D; may B", ""),
    ] {
        let scripts = [Input::new("s", scenario)];
        let answers = rules.test(&scripts, &Options::default()).unwrap();
        assert_eq!(covered(&answers.coverage().unwrap()), expected, "{scenario}");
        assert_eq!(rules.ask(&scripts, &Options::default()).unwrap().coverage(), None);
    }
}

#[test]
fn replay_and_test_tell_the_same_coverage() {
    let folder = Folder::with_rules(&rules("R when A then B within 9 seconds\nS when C then D"));
    folder.write("run.csv", "time,event\n0,A\n9,B\n");
    folder.write("s", "at 0: A; must B within 9 s");
    for command in ["replay rules.sleec run.csv", "test rules.sleec s"] {
        let [plain, listed, json] =
            ["", "--coverage", "--format json"].map(|it| folder.run(&format!("{command} {it}")));
        assert!(plain.stdout.contains("2 of 3 points exercised (--coverage lists the others)\n"));
        let list = "Never exercised:\n- S, line 5: it fires\n\n2 of 3 points exercised\n";
        assert!(listed.stdout.contains(list), "{listed:?}");
        let coverage = &json.json()["coverage"];
        assert_eq!((&coverage["total"], &coverage["covered"]), (&json!(3), &json!(2)));
        assert_eq!(each(&coverage["points"], "id"), ["fires", "closes-1", "fires"]);
        let missed = json!({
            "rule": {"name": "S", "line": 5}, "id": "fires", "kind": "fires", "line": 5,
            "description": "it fires", "covered": false,
        });
        assert_eq!(coverage["points"][2], missed);
    }
}

#[test]
fn the_facade_gives_the_index_and_the_files() {
    let text = rules("R when A then B");
    let request = json!({"version": 1, "job": "cover", "rules": {"name": "r", "text": text}});
    let reply = wfcheck::call(&request.to_string(), &Options::default());
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let names = ["R.fires.obeys.json", "R.fires.breaks.json", "R.scenarios", "index.json"];
    assert_eq!(each(&reply["files"], "name"), names);
    assert_eq!(reply["output"]["coverage"]["covered"], 1);
    assert_eq!(suite_of(&text).points()[0].point.kind, PointKind::Fires);
}

#[test]
fn a_stored_suite_still_shows_what_its_index_says() {
    let read = |name: &str| fs::read(project().join("tests/stored/suite-v1").join(name)).unwrap();
    let (rules, options) =
        (Specification::from_bytes(&read("rules.sleec")).unwrap(), Options::default());
    let index: Value = serde_json::from_slice(&read("index.json")).unwrap();
    let mut opened = 0;
    for point in index["coverage"]["points"].as_array().unwrap() {
        let own = format!(
            "{} {}",
            point["rule"]["name"].as_str().unwrap(),
            point["id"].as_str().unwrap()
        );
        for (case, outcome) in
            [("scenario", Outcome::Clean), ("obeys", Outcome::Clean), ("breaks", Outcome::Issue)]
        {
            let Some(name) = point[case]["file"].as_str() else { continue };
            let (found, points) = if case == "scenario" {
                let answers = rules.test(&[Input::new(name, read(name))], &options).unwrap();
                (answers.outcome(), answers.coverage().unwrap())
            } else {
                let replay = rules.replay_log(name, &read(name)[..], &options).unwrap();
                (replay.outcome(), replay.coverage())
            };
            assert_eq!((found, covered(&points).contains(&own)), (outcome, true), "{name}");
            opened += 1;
        }
    }
    assert_eq!(opened, 13);
}
