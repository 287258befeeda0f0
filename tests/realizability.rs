//! `wfcheck realizability`, what `check` makes of the game, and conflicts that are not clashes.

mod common;

use std::fs;
use std::path::Path;

use common::{Folder, Run, each, project, sleec_files, with_definitions};
use itertools::Itertools;
use serde_json::{Value, json};
use wfcheck::{Specification, State};

/// A file under `tests`.
fn case(name: &str) -> String {
    fs::read_to_string(project().join(format!("tests/{name}.sleec"))).unwrap()
}

fn run(text: &str, arguments: &str) -> Run {
    Folder::with_rules(text).run(arguments)
}

fn file(text: &str, command: &str) -> Value {
    run(text, &format!("{command} --format json")).files().remove(0)
}

/// The text with its lines run together, since sentences are wrapped.
fn prose(text: &str, arguments: &str) -> String {
    run(text, arguments).stdout.split_whitespace().join(" ")
}

/// Cores or conflicts, as in `R1+R2 R3`, or `-` for none.
fn sets(list: &Value) -> String {
    let mut sets = list.as_array().unwrap().iter().map(|it| each(&it["rules"], "name").join("+"));
    Some(sets.join(" ")).filter(|it| !it.is_empty()).unwrap_or("-".to_owned())
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|it| assert!(text.contains(it), "no `{it}` in: {text}"));
}

/// The states of a core's timeline, up to and at a time.
fn expand(timeline: &Value, end: i64) -> Vec<State> {
    let state = |time: i64| {
        let mut state = State::at(time);
        for stretch in timeline.as_array().unwrap() {
            let [first, every, seconds] =
                ["time", "every", "seconds"].map(|it| stretch[it].as_i64().unwrap());
            let last = stretch["last"].as_i64().unwrap_or(end);
            if (first..=last).contains(&time) && (time - first) % every < seconds {
                let part: State = serde_json::from_value(stretch.clone()).unwrap();
                state.events.extend(part.events);
                state.measures.extend(part.measures);
            }
        }
        state
    };
    (0..=end).map(state).collect()
}

/// The timeline must break the rule that it names in its last second, and no rule of the core before.
fn assert_replays(text: &str, core: &Value) {
    let spec = Specification::parse(text).unwrap();
    let broken = |end: i64, is_closed: bool| {
        let states = expand(&core["timeline"], end);
        let replay = if is_closed { spec.replay(&states) } else { spec.replay_situation(&states) };
        let names = replay.unwrap().broken.into_iter().map(|it| it.name);
        names.filter(|it| each(&core["rules"], "name").contains(&it.as_str())).collect_vec()
    };
    match core["broken"]["time"].as_i64() {
        Some(time) => {
            let rule = core["broken"]["rule"]["name"].as_str().unwrap().to_owned();
            assert!(broken(time, true).contains(&rule), "{text}{core:#}");
            assert!(time == 0 || broken(time - 1, false).is_empty(), "{text}{core:#}");
        }
        None => {
            assert!(broken(1000, false).is_empty(), "{text}{core:#}");
            let (unmet, waiting) = (broken(1000, true), each(&core["waiting"], "name"));
            assert!(unmet.iter().any(|it| waiting.contains(&it.as_str())), "{text}{core:#}");
        }
    }
}

#[track_caller]
fn assert_cores(text: &str, expected: &str) {
    let run = run(text, "realizability --format json");
    let game = &run.files()[0]["realizability"];
    assert_eq!(sets(&game["cores"]), expected, "{text}");
    let (verdict, status) = if expected == "-" { ("ok", 0) } else { ("issue", 1) };
    assert_eq!((&game["verdict"], run.status), (&json!(verdict), status), "{text}");
    assert_eq!(game["more_cores"], false, "{text}");
    game["cores"].as_array().unwrap().iter().for_each(|core| assert_replays(text, core));
}

#[test]
fn each_case_has_its_cores_and_says_why() {
    let table: [(&str, &str, &[&str]); 10] = [
        ("silent-user", "R1+R2", &["UserSaysOk does not come", "UserSaysOk always comes in time"]),
        ("consent-never-given", "R1", &["GiveConsent does not come", "only happens after"]),
        ("consent-withdrawn", "R1+R3", &["GiveConsent does not come"]),
        ("locked-door", "R1", &["doorLocked is true for 1 minute", "1 minute otherwise …`"]),
        ("late-is-never", "R1+R2", &["consent is false for ever", "is never met"]),
        ("forbids-the-user", "-", &["The system can always obey."]),
        (
            "fall-every-second",
            "R1+R2",
            &["Fall happens in every second for 5 minutes", "Fall in each of 301 seconds in a row"],
        ),
        ("ill-timed-update", "-", &["refrain from StartUpdate", "Remind is still due within"]),
        ("look-ahead", "-", &["refrain from Mop"]),
        ("yearly-review", "-", &["The system can always obey."]),
    ];
    for (name, cores, phrases) in table {
        let text = case(&format!("game/{name}"));
        assert_cores(&text, cores);
        let told = prose(&text, "realizability");
        assert_says(&told, phrases);
        assert_eq!(told.contains("narrow:"), name == "fall-every-second", "{told}");
        assert_eq!(sets(&file(&text, "check")["realizability"]["cores"]), cores, "{name}");
    }
}

#[test]
fn generated_files_have_the_cores_that_another_solver_found() {
    let folder = project().join("tests/game/generated");
    let table = fs::read_to_string(folder.join("cores.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split_once('\t').unwrap()).collect_vec();
    assert_eq!(rows.len(), sleec_files(&folder).len());
    for (name, cores) in rows {
        assert_cores(&fs::read_to_string(folder.join(Path::new(name))).unwrap(), cores);
    }
}

#[test]
fn a_timeline_has_a_row_for_a_pattern_and_not_for_each_second() {
    let text = case("game/fall-every-second").replace("not Call", "not Call within 10 seconds");
    assert_cores(&text, "R1+R2");
    // A Fall closes 11 seconds. The environment may leave itself some slack.
    let period = |text: &str| {
        let timeline = &file(text, "realizability")["realizability"]["cores"][0]["timeline"];
        let stretches = timeline.as_array().unwrap();
        assert!(stretches.len() <= 3, "{timeline:#}");
        let every = stretches.iter().filter_map(|it| it["every"].as_i64()).max().unwrap();
        assert!((2..=11).contains(&every), "{timeline:#}");
        every
    };
    let row = format!("Fall, every {} seconds for 4 minutes", period(&text));
    assert_says(&prose(&text, "realizability"), &[&row, "this win is narrow"]);

    let endless = text.replace("within 5 minutes", "eventually");
    assert_cores(&endless, "R1+R2");
    assert_says(
        &prose(&endless, "realizability"),
        &[&format!("every {} seconds for ever", period(&endless))],
    );

    let year = case("game/fall-every-second").replace("5 minutes", "365 days");
    let core = &file(&year, "realizability")["realizability"]["cores"][0];
    assert_eq!(core["timeline"].as_array().unwrap().len(), 2, "{core:#}");
    assert_eq!(core["broken"]["time"], 365 * 86_400);
}

#[test]
fn it_says_who_controls_what_and_what_was_inferred() {
    let text = "def_start event A event B event C event D as environment measure p: boolean def_end
        rule_start R1 when A and p then B  R2 when D then B within 1 s rule_end
        relation_start witness B C relation_end";
    let game = &file(text, "realizability")["realizability"];
    let sides = ["environment", "system", "inferred"].map(|it| game[it].clone());
    assert_eq!(sides, [json!(["A", "D"]), json!(["B", "C"]), json!(["A", "B", "C"])]);
    let phrases = [
        "The environment's events, as declared: D.",
        "The environment's events, inferred: A.",
        "The environment's measures: p.",
        "The system's events, inferred: B, C.",
    ];
    assert_says(&prose(text, "realizability"), &phrases);
}

#[test]
fn check_marks_each_conflict_and_shows_the_forced_ones_first() {
    let text = "def_start event A event B event C as system event D event E event F def_end
      rule_start
        R1 when A then B within 1 hour  R2 when C then not B within 1 minute
        R3 when D then E                R4 when F then not E
      rule_end";
    let conflicts = &file(text, "check")["conflicts"];
    assert_eq!([&conflicts[0]["forced"], &conflicts[1]["forced"]], [false, true]);
    assert_says(conflicts[0]["advice"].as_str().unwrap(), &["refrain from C"]);
    for format in ["text", "html", "sarif", "github"] {
        let told = prose(text, &format!("check --format {format}"));
        let [forced, avoidable] = ["(forced)", "(avoidable)"].map(|it| told.find(it).unwrap());
        assert!(forced < avoidable && !told.contains("unrealizable]"), "{told}");
    }
}

#[test]
fn a_conflict_that_holds_a_smaller_core_is_not_said_to_be_escapable() {
    let text = "def_start event A event B as environment event C def_end
      rule_start R1 when A then B within 5 s  R2 when C then not B within 9 s rule_end";
    let text = text.replace("event C", "event C as system");
    let file = file(&text, "check");
    assert_eq!(
        (sets(&file["realizability"]["cores"]), sets(&file["conflicts"])),
        ("R1".into(), "R1+R2".into())
    );
    let told = prose(&text, "check");
    assert_says(&told, &["break R1, even without the rest"]);
    assert!(!told.contains("can obey these rules"), "{told}");
    assert!(!prose(&text, "realizability").contains("can avoid"));
}

#[test]
fn a_core_that_nothing_explains_is_a_warning() {
    let text = case("game/silent-user");
    let checked = run(&text, "check --format json");
    assert_eq!(each(&checked.files()[0]["diagnostics"], "code"), ["unrealizable"]);
    assert_eq!(checked.status, 0);
    let told = prose(&text, "check");
    assert_eq!(told.matches("warning[unrealizable]").count(), 1, "{told}");
    assert_says(&told, &["no issues. The system cannot always obey. 1 warning."]);
    for format in ["html", "sarif", "github"] {
        assert_says(
            &prose(&text, &format!("check --format {format}")),
            &["UserSaysOk does not come", "R1 is broken"],
        );
    }
    let request =
        json!({"version": 1, "job": "editor", "text": text, "query": {"feature": "check"}});
    let response = wfcheck::call(&request.to_string(), &wfcheck::Options::default());
    let shown = &serde_json::from_str::<Value>(&response).unwrap()["output"]["result"];
    assert_eq!(
        (each(shown, "code"), each(shown, "severity")),
        (vec!["unrealizable"], vec!["warning"])
    );
}

#[test]
fn a_comment_accepts_a_core() {
    let with = |name: &str, rule: &str, allow: &str| {
        case(name).replace(rule, &format!("// wfcheck: allow({allow}) signed\n{rule}"))
    };
    let silent = with("game/silent-user", "R1", "unrealizable");
    assert_eq!(
        run(&silent, "check").stdout,
        "Checked 2 rules: no issues. The system cannot always obey. Comments allow 1 finding.\n"
    );
    let core = &file(&silent, "realizability")["realizability"]["cores"][0];
    assert_eq!((&core["allowed"], &core["allow_reason"]), (&json!(true), &json!("signed")));
    for (allow, status, codes) in [
        ("unrealizable", 0, &[][..]),
        ("unrealizable with R1", 0, &[]),
        ("unrealizable with R9", 1, &["unused-allow"]),
        ("situational with R1", 1, &[]),
    ] {
        let run = run(&with("game/fall-every-second", "R2", allow), "realizability --format json");
        assert_eq!(
            (run.status, each(&run.files()[0]["diagnostics"], "code")),
            (status, codes.to_vec())
        );
    }
    let needless = with("game/look-ahead", "R1", "unrealizable");
    assert_eq!(each(&file(&needless, "check")["diagnostics"], "code"), ["unused-allow"]);
    assert_eq!(file(&needless, "redundancy")["diagnostics"], json!([]));
}

#[test]
fn an_endless_run_is_promised_only_where_the_game_shows_one() {
    let promise = "An endless run can obey every rule";
    let review = case("game/yearly-review");
    assert_says(&prose(&review, "check"), &[promise, "The system can always obey."]);
    // The system wins these by never doing A, which says nothing of a run that has it.
    let again = "R1 when A then A within [2 s, 2 s]";
    let rules = |rules: &str| with_definitions(&format!("rule_start {rules} rule_end"));
    assert_says(&prose(&rules(again), "check"), &[promise]);
    let doomed = format!("{again} R2 when A then not A within [4 s, 4 s]");
    let told = prose(&rules(&doomed), "check");
    assert!(told.contains("The system can always obey.") && !told.contains(promise), "{told}");
}

#[test]
fn an_unknown_verdict_says_why() {
    let text = case("game/locked-door");
    let run = run(&text, "realizability --timeout 0");
    assert_eq!(run.status, 3);
    assert_says(&run.stdout, &["undecided[unknown]", "ran out of time", "was not decided"]);
    let game = &file(&text, "realizability --timeout 0")["realizability"];
    assert_eq!((&game["verdict"], &game["reason"]), (&json!("unknown"), &json!("timeout")));
    assert_says(&prose(&text, "check --timeout 0"), &["always obey was not decided"]);
}

#[test]
fn the_summary_says_where_only_clashes_are_ruled_out() {
    // These affect one another, and are too many for the complete search. None is a clash.
    let bans = (1..=70).map(|it| format!("S{it} when C then not B within {it} s")).join(" ");
    let text = with_definitions(&format!("rule_start R when A then B eventually {bans} rule_end"));
    let results = &file(&text, "conflicts --kind situational")["results"];
    assert_eq!(each(results, "basis"), ["clashes"; 71]);
    let told = prose(&text, "conflicts --kind situational");
    assert_says(&told, &["For 71 rules, only clashes are ruled out"]);
}

#[test]
fn other_files_are_played_beside_one_with_an_error() {
    let (lost, won) = (case("game/locked-door"), case("game/look-ahead"));
    let folder = Folder::with(&[("a.sleec", &lost), ("b.sleec", "def_start"), ("c.sleec", &won)]);
    let run = folder.run("realizability .");
    assert_eq!(run.status, 2);
    assert_says(
        &run.stdout,
        &["can always obey in 1 file.", "cannot always obey in 1 file (1 core)."],
    );
    assert_eq!(folder.run("realizability . --jobs 1"), run);
    assert!(
        folder.run("realizability b.sleec --format json").files()[0]["realizability"].is_null()
    );
}

#[test]
fn a_conflict_that_is_no_clash_is_told_with_its_chain() {
    let table: [(&str, &str, &[&str]); 7] = [
        (
            "response-forbids-its-trigger",
            "R1+R2",
            &[
                "If Visit happens while night is true and emergency is true",
                "R1 requires LockDoor, which sets off R2, which forbids Visit, which has just happened",
            ],
        ),
        (
            "demand-fires-its-prohibition",
            "R1+R2",
            &[
                "R1 requires B within",
                "R1 requires B, which sets off R2, which forbids C, which comes with B",
            ],
        ),
        (
            "case-split",
            "R1+R2+R3+R4",
            &[
                "P, Q, S and T happen together",
                "doing nothing breaks R1",
                "doing A and B breaks R4",
            ],
        ),
        (
            "needs-an-earlier-event",
            "R1",
            &["for 5 minutes", "ShareRecord, which needs an earlier GiveConsent"],
        ),
        (
            "guard-held-by-relation",
            "R1+R2",
            &["R2 forbids it", "once C happens, p is true for ever"],
        ),
        ("until-by-the-environment", "R1+R3", &["GiveConsent, but it is the environment's"]),
        ("last-way-out-never-ends", "R1+R2", &["Ask, which sets off R1 again, and so on for ever"]),
    ];
    for (name, rules, phrases) in table {
        let conflicts = &file(&case(&format!("conflicts/{name}")), "check")["conflicts"];
        assert_eq!(sets(conflicts), rules, "{name}");
        assert_says(conflicts[0]["message"].as_str().unwrap(), phrases);
    }
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let page = fs::read_to_string(project().join("docs/realizability.md")).unwrap();
    let blocks = |kind| page.split(kind).skip(1).map(|it| it.split("```").next().unwrap());
    let examples = blocks("```sleec\n").zip_eq(blocks("```console\n$ wfcheck realizability\n"));
    let compared =
        examples.map(|(rules, told)| assert_eq!(run(rules, "realizability").stdout, told));
    assert_eq!(compared.count(), 2);
}
