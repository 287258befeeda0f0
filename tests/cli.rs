//! The command line: its commands, path rules, exit statuses and formats.

mod common;

use std::process::Stdio;

use common::{Folder, Run, each};
use insta_cmd::assert_cmd_snapshot;
use serde_json::json;

const EVERY_ISSUE: &str = include_str!("common/every-issue.sleec");
const CLEAN: &str = "def_start event A event B def_end rule_start Only when A then B rule_end";
const MISTYPED: &str =
    "def_start\n event Fall\ndef_end\nrule_start\n R1 when Fal then Fall\nrule_end";
/// Its shortest traces have several states, so a bound of 1 settles nothing.
const CHAIN: &str = "def_start event A event B event C def_end rule_start
    R1 when A then B within [1 second, 2 seconds]
    R2 when B then C within [1 second, 2 seconds]
    rule_end";

fn paths(run: &Run) -> Vec<String> {
    each(&run.json()["files"], "path").into_iter().map(|path| path.replace('\\', "/")).collect()
}

/// Each result as `check name verdict`.
fn results(run: &Run) -> Vec<String> {
    let results =
        run.files().into_iter().flat_map(|file| file["results"].as_array().unwrap().clone());
    let words = |it: serde_json::Value| format!("{} {} {}", it["check"], it["name"], it["verdict"]);
    results.map(|result| words(result).replace('"', "")).collect()
}

#[test]
fn text_shows_each_kind_of_issue() {
    assert_cmd_snapshot!(Folder::with_rules(EVERY_ISSUE).command("check"));
}

#[test]
fn text_shows_witnesses_on_request() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    assert_cmd_snapshot!(folder.command("restrictiveness --purpose p2 --witnesses"));
}

#[test]
fn text_shows_errors_and_goes_on_to_other_files() {
    let folder = Folder::with(&[("a.sleec", MISTYPED), ("b.sleec", CLEAN)]);
    assert_cmd_snapshot!(folder.command("check a.sleec missing.sleec b.sleec"));
}

#[test]
fn text_says_what_to_do_about_an_unknown() {
    let folder = Folder::with_rules(CHAIN);
    assert_cmd_snapshot!(folder.command("conflicts --kind vacuous --rule R1 --bound 1"));
}

#[test]
fn help_lists_commands_and_options() {
    let folder = Folder::with(&[]);
    insta::assert_snapshot!("help", folder.run("--help").stdout);
    insta::assert_snapshot!("help_of_conflicts", folder.run("conflicts -h").stdout);
}

#[test]
fn each_command_runs_its_own_checks_on_the_named_items() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    let table: [(&str, i32, &[&str]); 7] = [
        ("conflicts --rule R1", 1, &["vacuous R1 ok", "situational R1 issue"]),
        ("conflicts --rule R1 --kind vacuous", 0, &["vacuous R1 ok"]),
        ("conflicts --rule R5 --kind situational", 0, &["situational R5 ok"]),
        (
            "redundancy --rule R3 --rule R1 --rule R3",
            1,
            &["redundancy R1 ok", "redundancy R3 issue"],
        ),
        ("restrictiveness", 1, &["restrictiveness p1 issue", "restrictiveness p2 ok"]),
        ("insufficiency --concern c1", 1, &["insufficiency c1 issue"]),
        ("insufficiency --concern c2", 0, &["insufficiency c2 ok"]),
    ];
    for (arguments, status, expected) in table {
        let run = folder.run(&format!("{arguments} --format json"));
        assert_eq!(results(&run), expected, "{arguments}");
        assert_eq!((run.status, folder.run(arguments).status), (status, status), "{arguments}");
    }
}

#[test]
fn a_name_selects_every_item_that_has_it() {
    let folder = Folder::with_rules(&EVERY_ISSUE.replace("R3", "R1"));
    let run = folder.run("redundancy --rule R1 --format json");
    assert_eq!(results(&run), ["redundancy R1 ok", "redundancy R1 issue"]);
    assert!(folder.run("redundancy --rule R1").stdout.contains("R1 (line 16) is redundant"));
}

#[test]
fn a_name_must_be_in_at_least_one_file() {
    let folder = Folder::with(&[("a.sleec", EVERY_ISSUE), ("b.sleec", CLEAN)]);
    let run = folder.run("redundancy . --rule Only --format json");
    assert_eq!((run.status, results(&run)), (0, vec!["redundancy Only ok".to_owned()]));

    let run = folder.run("redundancy . --rule Onyl");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("did you mean `Only`?"), "{run:?}");
    let run = folder.run("insufficiency a.sleec --concern R1 --format json");
    assert_eq!(
        (run.status, each(&run.files()[0]["diagnostics"], "code")),
        (2, vec!["unknown-name"])
    );
}

#[test]
fn with_no_path_it_takes_rules_sleec_or_the_only_file() {
    let chosen = |files| paths(&Folder::with(files).run("check --format json"));
    assert_eq!(chosen(&[("a.sleec", CLEAN), ("rules.sleec", CLEAN)]), ["rules.sleec"]);
    assert_eq!(chosen(&[("a.sleec", CLEAN), ("b.txt", ""), ("sub/c.sleec", CLEAN)]), ["a.sleec"]);

    let run = Folder::with(&[("b.sleec", CLEAN), ("a.sleec", CLEAN)]).run("check");
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains("a.sleec") && run.stderr.contains("b.sleec"), "{run:?}");
    for arguments in ["check --format json", "check . --format json"] {
        let run = Folder::with(&[]).run(arguments);
        assert_eq!(
            (run.status, each(&run.files()[0]["diagnostics"], "code")),
            (2, vec!["no-input"])
        );
    }
}

#[test]
fn folders_are_searched_in_order_and_each_path_is_read_once() {
    let files = ["in/z.sleec", "in/m/b.sleec", "in/a.sleec", "in/notes.txt", "first.txt"];
    let folder = Folder::with(&files.map(|path| (path, CLEAN)));
    let run = folder.run("check first.txt in in/a.sleec --format json");
    assert_eq!(paths(&run), ["first.txt", "in/a.sleec", "in/m/b.sleec", "in/z.sleec"]);
    assert_eq!(run.status, 0);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_round_a_loop() {
    let folder = Folder::with(&[("in/a.sleec", CLEAN), ("out/b.sleec", CLEAN)]);
    let link = |to, from| std::os::unix::fs::symlink(to, folder.path().join(from)).unwrap();
    link(".", "in/loop");
    link("itself", "in/itself");
    link("../out", "in/more");
    link("../out", "in/same");
    let run = folder.run("check in --format json");
    assert_eq!(paths(&run), ["in/a.sleec", "in/more/b.sleec"]);
    assert_eq!(run.status, 0);

    link("gone", "in/broken.sleec");
    let run = folder.run("check in --format json");
    assert_eq!(each(&run.files()[1]["diagnostics"], "code"), ["unreadable-path"]);
}

#[test]
fn a_dash_reads_standard_input_once() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    let piped = Run::with_input(&mut folder.command("check - -"), EVERY_ISSUE);
    assert_eq!(piped.stdout, folder.run("check").stdout.replace("rules.sleec", "<stdin>"));
}

#[test]
fn a_file_over_the_size_limit_is_refused() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path().join("rules.sleec")).unwrap().set_len(33 << 20).unwrap();
    let run = folder.run("check --format json");
    assert_eq!(
        (run.status, each(&run.files()[0]["diagnostics"], "code")),
        (2, vec!["limit-exceeded"])
    );
}

#[test]
fn bad_input_wins_over_an_issue_and_an_issue_over_an_unknown() {
    let warned =
        CLEAN.replace("rule_end", "Only when B then not A within [1 second, 2 seconds] rule_end");
    let issue = CLEAN.replace("then B", "then A");
    let files = [("warned", &*warned), ("chain", CHAIN), ("issue", &issue), ("bad", MISTYPED)];
    let folder = Folder::with(&files);
    assert!(
        folder
            .run("check warned")
            .stdout
            .ends_with("no issues. The system can always obey. 1 warning.\n")
    );
    for (arguments, status) in [
        ("check warned", 0),
        ("check chain", 0),
        ("check chain --timeout 1e300", 0),
        ("check chain --bound 1", 3),
        ("check chain issue --bound 1", 1),
        ("check issue bad", 2),
        ("check issue missing", 2),
    ] {
        assert_eq!(folder.run(arguments).status, status, "{arguments}");
    }
}

#[test]
fn bad_usage_is_refused() {
    let folder = Folder::with_rules(CLEAN);
    let options =
        ["--jobs 0", "--bound -1", "--timeout -1", "--timeout nan", "--format xml", "--rule R1"];
    for arguments in
        options.map(|option| format!("check {option}")).into_iter().chain([String::new()])
    {
        let run = folder.run(&arguments);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments}");
        assert!(!run.stderr.is_empty(), "{arguments}");
    }
}

#[test]
fn json_has_the_documented_shape() {
    let folder = Folder::with(&[("rules.sleec", EVERY_ISSUE), ("bad.sleec", MISTYPED)]);
    let run = folder.run("check rules.sleec bad.sleec --format json");
    assert_eq!((run.status, run.stderr.as_str(), &run.json()["version"]), (2, "", &json!(1)));
    let [good, bad] = &run.files()[..] else { panic!("{run:?}") };
    let results = good["results"].as_array().unwrap();
    assert_eq!(results.len(), 3 * 5 + 2 + 2);
    assert_eq!(
        results[0],
        json!({"check": "vacuous", "name": "R1", "line": 13, "verdict": "ok", "basis": "replay"})
    );
    assert_eq!(results[3]["because"], json!([{"kind": "relation", "line": 29}]));
    assert_eq!(results[12]["because"], json!([{"kind": "rule", "name": "R1", "line": 13}]));
    let trace = json!([{"time": 0, "events": ["Fall"], "measures": {"risk": "high"}}]);
    assert_eq!(results[17]["trace"], trace);
    let rules = json!([{"name": "R1", "line": 13}, {"name": "R2", "line": 14}]);
    assert_eq!(
        (&good["conflicts"][0]["rules"], &good["conflicts"][0]["relations"]),
        (&rules, &json!([]))
    );

    let error = &bad["diagnostics"][0];
    assert_eq!((&error["severity"], &error["code"]), (&json!("error"), &json!("undeclared-name")));
    assert_eq!((&error["line"], &error["column"]), (&json!(5), &json!(10)));
    assert_eq!((&bad["results"], &bad["conflicts"]), (&json!([]), &json!([])));
}

#[test]
fn the_library_gives_the_same_json() {
    let file = &Folder::with_rules(EVERY_ISSUE).run("check --witnesses --format json").files()[0];
    let options = wfcheck::Options::default().witnesses(true);
    let report = wfcheck::Specification::parse(EVERY_ISSUE).unwrap().check(&options);
    let fields = ["results", "conflicts", "realizability"].map(|it| (it, file[it].clone()));
    assert_eq!(json!(report), serde_json::Value::from_iter(fields));
}

#[test]
fn output_is_the_same_for_any_number_of_jobs() {
    let folder =
        Folder::with(&[("a.sleec", EVERY_ISSUE), ("b.sleec", MISTYPED), ("c.sleec", CHAIN)]);
    for format in ["text", "json"] {
        let run =
            |jobs| folder.run(&format!("check . --witnesses --format {format} --jobs {jobs}"));
        let alone = run(1);
        for jobs in [2, 7, 1_000_000] {
            assert_eq!(run(jobs), alone, "{jobs} jobs");
        }
    }
}

#[test]
fn verdicts_are_the_same_without_shortcuts() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    let plain = folder.run("check --no-shortcuts --format json");
    assert_eq!(results(&plain), results(&folder.run("check --format json")));
}

#[test]
fn colour_is_used_only_on_request_when_piped() {
    let folder = Folder::with_rules(EVERY_ISSUE);
    let is_coloured = |arguments| folder.run(arguments).stdout.contains('\x1b');
    assert!(is_coloured("check --color always"));
    assert!(!is_coloured("check") && !is_coloured("check --color never"));
    assert!(!is_coloured("check --color always --format json"));
}

#[cfg(unix)]
#[test]
fn no_control_character_from_a_file_or_a_path_is_printed() {
    const ODD: &str = "\x1b[2J\x07\x7f\u{9b}\u{202e}\u{2066}\u{200f}";
    let (path, missing) = (format!("a{ODD}.sleec"), format!("missing{ODD}"));
    let commented = EVERY_ISSUE.replace("5 minutes", &format!("5 minutes // {ODD}"));
    let mistyped = MISTYPED.replace("Fal ", &format!("Fal{ODD} "));
    let folder = Folder::with(&[(&path, &commented), ("b.sleec", &mistyped)]);
    for format in ["text", "json"] {
        let run = Run::of(folder.command(&format!("check . --format {format}")).arg(&missing));
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(printed.contains("R1") && printed.contains("missing"), "{run:?}");
        assert!(!printed.contains(|it| !"[2J".contains(it) && ODD.contains(it)), "{run:?}");
    }
    assert_eq!(paths(&folder.run("check . --format json"))[0], format!("./{path}"));
}

#[test]
fn a_very_long_line_is_cut_round_the_place() {
    let padding = format!("/* {} */", "é".repeat(50_000));
    let folder =
        Folder::with_rules(&MISTYPED.replace("Fal ", &format!("{padding} Fal {padding} ")));
    assert_cmd_snapshot!(folder.command("check"));
}

#[test]
fn line_ends_make_no_difference_to_the_text() {
    let with = |end| Folder::with_rules(&EVERY_ISSUE.replace('\n', end)).run("check");
    assert_eq!(with("\r\n"), with("\n"));
    assert_eq!(with("\r"), with("\n"));
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_usual_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::with_rules(EVERY_ISSUE);
    let output = folder.command("check").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_cannot_be_written_are_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Folder::with_rules(CLEAN).command("check").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the results"));
}
