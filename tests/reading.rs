//! SLEEC-TK's reading of a file: the option, the comment, and the warning that points to them.

mod common;

use common::{Folder, Run, each, shared, with_definitions};
use serde_json::{Value, json};

const COMMENT: &str = "// wfcheck: reading tk\n";

/// A conflict unless `then B` has no deadline.
const AT_ONCE: &str = "R1 when A then B\nR2 when C then not B within 5 minutes";

fn rules(rules: &str) -> String {
    with_definitions(&format!("rule_start\n{rules}\nrule_end"))
}

fn run(text: &str, command: &str) -> Run {
    Folder::with_rules(text).run(command)
}

fn codes(text: &str) -> Vec<String> {
    let file = &run(text, "check --format json").files()[0];
    each(&file["diagnostics"], "code").into_iter().map(str::to_owned).collect()
}

#[test]
fn each_limit_means_what_it_would_in_sleec_tk() {
    for (in_tk, in_legos) in [
        ("B", "B eventually"),
        ("B within 5 s otherwise C", "B within 5 s otherwise C eventually"),
        ("not B within 5 minutes", "not B within 299 seconds"),
        ("not B within 1 seconds", "not B"),
        ("not B", "not B"),
        ("not B within 0 seconds", "B unless true"),
        ("not B within [2 s, 2 s] otherwise C", "B unless true"),
        ("not B within n seconds", "not B within n - 1 seconds"),
    ] {
        let file = |response| {
            let definitions = "event A event B event C measure n: numeric";
            format!("def_start {definitions} def_end rule_start R when A then {response} rule_end")
        };
        let tk = format!("{COMMENT}{}", file(in_tk));
        let folder = Folder::with(&[("tk.sleec", &tk), ("legos.sleec", &file(in_legos))]);
        let run = folder.run("diff tk.sleec legos.sleec");
        assert_eq!(run.status, 0, "{in_tk}: {run:?}");
    }
    let text = rules("R when A then not B within 5 minutes");
    let folder = Folder::with(&[("tk.sleec", &format!("{COMMENT}{text}")), ("legos.sleec", &text)]);
    assert_eq!(folder.run("diff tk.sleec legos.sleec").status, 1);
    assert_eq!(folder.run("diff --reading tk tk.sleec legos.sleec").status, 0);
}

#[test]
fn an_empty_prohibition_forbids_nothing() {
    let text = rules("R1 when A then B within 0 seconds\nR2 when A then not B within 0 seconds");
    for flags in ["", "--no-shortcuts"] {
        let folder = Folder::with_rules(&text);
        let run = folder.run(&format!("check --reading tk --format json --proofs proofs {flags}"));
        let verdicts = ["ok", "ok", "ok", "ok", "ok", "issue"];
        assert_eq!(each(&run.files()[0]["results"], "verdict"), verdicts);
        assert_eq!(folder.run("verify --reading tk rules.sleec proofs").status, 0);
        assert_eq!(folder.run("verify rules.sleec proofs").status, 1);
    }
}

#[test]
fn the_option_and_the_comment_reach_every_command() {
    let text = rules(AT_ONCE);
    let [plain, commented] = ["//\n", COMMENT].map(|header| {
        Folder::with(&[
            ("rules.sleec", &format!("{header}{text}")),
            ("run.csv", "time,event\n0,C\n1,A\n300,B\n"),
            ("may.scenarios", "scenario Late\nat 0: A, C\nmust not B within 299 seconds\n"),
        ])
    });
    for command in [
        "check",
        "conflicts",
        // A patch's id depends on the text, and the two texts differ.
        "fix --protect R1 --protect R2",
        "replay rules.sleec run.csv",
        "ask rules.sleec may.scenarios",
        "test rules.sleec may.scenarios",
        "translate rules.sleec",
    ] {
        let with_option = plain.run(&format!("{command} --reading tk"));
        assert_eq!(with_option.status, 0, "{command}: {with_option:?}");
        assert_eq!(with_option, commented.run(command), "{command}");
        assert_ne!(with_option, plain.run(command), "{command}");
    }
    for command in [
        "redundancy",
        "restrictiveness",
        "insufficiency",
        "lint",
        "fmt",
        "bench --runs 1",
        "verify rules.sleec none.proof",
        "relations import rules.sleec none.json",
        "argue run.csv --requirements rules.sleec",
    ] {
        let run = commented.run(&format!("{command} --reading legos"));
        assert_eq!(run.status, 2, "{command}");
        let said = run.stdout + &run.stderr;
        assert!(said.contains("contradicts") || command.starts_with("bench"), "{command}: {said}");
    }
}

#[test]
fn a_file_of_a_request_may_have_a_reading() {
    let conflicts = |reading: Value| {
        let file = json!({"name": "a.sleec", "text": rules(AT_ONCE), "reading": reading});
        let request = json!({"version": 1, "job": "check", "files": [file]});
        let response = wfcheck::call(&request.to_string(), &wfcheck::Options::default());
        let response: Value = serde_json::from_str(&response).unwrap();
        response["output"]["files"][0]["conflicts"].as_array().unwrap().len()
    };
    assert_eq!([Value::Null, json!("legos"), json!("tk")].map(conflicts), [1, 1, 0]);
}

#[test]
fn a_comment_that_names_no_reading_or_a_second_one_is_an_error() {
    let text = rules("R when A then B");
    for comment in
        ["reading", "reading fdr", "reading: tk", "reading tk\n// wfcheck: reading legos"]
    {
        assert_eq!(codes(&format!("// wfcheck: {comment}\n{text}")), ["invalid-reading"]);
    }
    assert_eq!(codes(&format!("{text}/* WFCHECK: Reading TK */")), [""; 0]);
}

#[test]
fn a_finding_that_would_go_away_is_named_only_where_the_file_may_be_for_sleec_tk() {
    let text = rules(AT_ONCE);
    assert_eq!(codes(&text), ["tk-reading"]);
    for format in ["text", "json", "html", "sarif"] {
        let run = run(&text, &format!("check --format {format}"));
        assert_eq!(run.status, 1);
        assert!(run.stdout.contains("the conflict of R1 and R2 would go away"), "{format}");
    }
    for silent in [
        format!("// wfcheck: reading legos\n{text}"),
        rules(&AT_ONCE.replace("when C", "when C and {p}")),
        rules(&AT_ONCE.replace("minutes", "min")),
        rules(&AT_ONCE.replace("then B", "then B within 1 minutes")),
    ] {
        assert_eq!(run(&silent, "check").status, 1);
        assert_eq!(codes(&silent), [""; 0], "{silent}");
    }
}

#[test]
fn patches_and_their_english_follow_the_reading() {
    let text = rules("R1 when A then B within 2 minutes\nR2 when A then not B within 5 minutes");
    let checked = run(&text, "check --reading tk").stdout;
    let words = checked.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("R2 forbids B for 4 minutes 59 seconds"), "{checked}");
    let fixes = run(&text, "fix --reading tk --portable").stdout;
    assert!(fixes.contains("R1 when A then B within 5 minutes"), "{fixes}");
    assert!(fixes.contains("R2 when A then not B within 2 minutes"), "{fixes}");

    let page = run(&text, "check --reading tk --format html").stdout;
    assert!(page.contains("wfcheck fix --reading tk rules.sleec --apply"));

    let concern = "concern_start c1 when A then not B within 5 minutes concern_end";
    let fixes = run(&with_definitions(concern), "fix --reading tk").stdout;
    assert!(fixes.contains("when A then B within 299 seconds"), "{fixes}");
}

#[test]
fn the_valid_example_of_sleec_tk_has_no_conflict_in_its_reading() {
    let Some(folder) = shared("public/sleec-tk") else { return };
    let text = std::fs::read_to_string(folder.join("firefighter-valid.sleec")).unwrap();
    assert_eq!(run(&text, "conflicts --reading tk").status, 0);
    assert!(codes(&text).contains(&"tk-reading".to_owned()));
}
