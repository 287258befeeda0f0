//! Every job through `wfcheck::call`, which must agree with the command line.

mod common;

use common::Folder;
use serde_json::{Value, json};
use wfcheck::{CancelToken, Options};

const RULES: &str = "def_start event Smoke event Call def_end
rule_start
  R1 when Smoke then Call within 5 minutes
  R2 when Smoke then Call within 9 minutes
rule_end
";

const FILES: [(&str, &str); 10] = [
    ("a.sleec", RULES),
    ("b.sleec", "def_start event Smoke def_end rule_start R1 when Smoke then Smoke rule_end"),
    ("door.sleec", include_str!("game/locked-door.sleec")),
    ("bad.sleec", "def_start event def_end"),
    ("s.scenarios", "scenario Fire\nat 0: Smoke\nmust Call within 1 minute\n"),
    ("run.csv", "time,event\n0,Smoke\n360,Call\n"),
    ("p.fol", "class A[time]\ngoal some: A[1]\n"),
    ("s.sig", "p(x:int)\nq(x:int)\n"),
    ("one.mfotl", "ALWAYS FORALL x. p(x) IMPLIES q(x)"),
    ("two.mfotl", "ALWAYS FORALL x. p(x) IMPLIES ONCE q(x)"),
];

fn file(name: &str) -> Value {
    json!({"name": name, "text": FILES.iter().find(|it| it.0 == name).unwrap().1})
}

fn call_with(mut request: Value, options: &Options) -> Value {
    request["version"] = json!(1);
    serde_json::from_str(&wfcheck::call(&request.to_string(), options)).unwrap()
}

fn call(request: Value) -> Value {
    call_with(request, &Options::default())
}

fn comply(requirement: &str, property: &str) -> Value {
    json!({"job": "comply", "signature": file("s.sig"), "requirements": [file(requirement)], "property": file(property)})
}

/// A command, its request and its outcome, for the commands that have both text and JSON.
fn jobs() -> Vec<(&'static str, Value, &'static str)> {
    let (a, b, scenarios) = (file("a.sleec"), file("b.sleec"), [file("s.scenarios")]);
    let named = json!({"job": "check", "files": [a], "names": ["R1"], "options": {"checks": ["redundancy"]}});
    vec![
        ("check a.sleec b.sleec", json!({"job": "check", "files": [a, b]}), "issue"),
        ("redundancy a.sleec --rule R1", named, "clean"),
        ("lint bad.sleec", json!({"job": "lint", "files": [file("bad.sleec")]}), "bad-input"),
        ("fix a.sleec", json!({"job": "fix", "files": [a]}), "issue"),
        ("diff a.sleec b.sleec", json!({"job": "diff", "old": a, "new": b}), "issue"),
        (
            "diff a.sleec bad.sleec",
            json!({"job": "diff", "old": a, "new": file("bad.sleec")}),
            "bad-input",
        ),
        (
            "realizability door.sleec",
            json!({"job": "realizability", "files": [file("door.sleec")]}),
            "issue",
        ),
        (
            "ask a.sleec s.scenarios",
            json!({"job": "ask", "rules": a, "scenarios": scenarios}),
            "clean",
        ),
        (
            "test a.sleec s.scenarios",
            json!({"job": "test", "rules": a, "scenarios": scenarios}),
            "issue",
        ),
        (
            "replay a.sleec run.csv",
            json!({"job": "replay", "rules": a, "log": file("run.csv")}),
            "issue",
        ),
        (
            "solve p.fol --goal some",
            json!({"job": "solve", "file": file("p.fol"), "goals": ["some"]}),
            "clean",
        ),
        (
            "comply --sig s.sig --requirements two.mfotl --property one.mfotl",
            comply("two.mfotl", "one.mfotl"),
            "issue",
        ),
    ]
}

#[test]
fn jobs_give_what_the_command_line_prints() {
    let folder = Folder::with(&FILES);
    for (command, mut request, outcome) in jobs() {
        let has_all = ["check", "realizability", "lint"].iter().any(|it| command.starts_with(it));
        for format in &["json", "text", "html", "sarif", "github"][..if has_all { 5 } else { 2 }] {
            request["format"] = json!(format);
            let printed = folder.run(&format!("{command} --format {format}")).stdout;
            let expected = match *format {
                "json" => serde_json::from_str(&printed).unwrap(),
                _ => json!(printed),
            };
            let response = call(request.clone());
            assert_eq!(response["output"], expected, "{command} as {format}");
            assert_eq!(response["outcome"], outcome, "{command}: {response}");
        }
    }
    let translate = json!({"job": "translate", "rules": file("a.sleec")});
    assert_eq!(call(translate)["output"]["text"], folder.run("translate a.sleec").stdout);
    assert_eq!(call(json!({"job": "explain"}))["output"]["text"], folder.run("explain").stdout);
}

#[test]
fn rewritten_files_are_those_that_the_command_line_writes() {
    let fixes = call(json!({"job": "fix", "files": [file("a.sleec")]}));
    let id = fixes["output"]["fixes"][0]["patches"][0]["id"].as_str().unwrap();
    let apply = json!({"job": "apply", "files": [file("a.sleec")], "id": id});
    let format = json!({"job": "format", "file": file("a.sleec"), "dialect": "tk"});
    for (command, request) in [(&*format!("fix --apply {id}"), apply), ("fmt --dialect tk", format)]
    {
        let (folder, output) = (Folder::with(&FILES), &call(request)["output"]);
        folder.run(&format!("{command} a.sleec"));
        assert_eq!(output["text"], std::fs::read_to_string(folder.path().join("a.sleec")).unwrap());
        assert_eq!(output["changed"], true);
    }
}

#[test]
fn proofs_verify_against_their_own_input_only() {
    let proofs =
        &call(json!({"job": "check", "files": [file("a.sleec")], "proofs": true}))["proofs"];
    for (rules, verdict) in [("a.sleec", "valid"), ("b.sleec", "invalid")] {
        let response = call(json!({"job": "verify", "rules": file(rules), "proofs": proofs}));
        assert_eq!(response["output"]["proofs"][0]["verdict"], verdict, "{response}");
    }
    let mut request = comply("one.mfotl", "two.mfotl");
    request["proofs"] = call(request.clone())["proofs"].clone();
    request["job"] = json!("verify-compliance");
    assert_eq!(call(request)["output"]["proofs"][0]["verdict"], "valid");
}

#[test]
fn a_cancelled_job_is_unknown() {
    let token = CancelToken::new();
    token.cancel();
    let options = Options::default().cancel_token(token);
    for (command, request, _) in jobs() {
        assert_eq!(call_with(request, &options)["outcome"], "unknown", "{command}");
    }
}

#[test]
fn a_bad_request_is_told_what_is_wrong() {
    let a = file("a.sleec");
    for (request, words) in [
        (json!({"job": "chek"}), "unknown variant `chek`"),
        (json!({"job": "lint", "files": [a], "flies": 1}), "unknown field `flies`"),
        (json!({"job": "lint", "files": []}), "is empty"),
        (json!({"job": "lint", "files": [{"name": "a"}]}), "either `text` or `base64`"),
        (json!({"job": "explain", "options": {"bond": 1}}), "unknown field `bond`"),
        (json!({"job": "explain", "options": {"timeout": -1}}), "in `timeout`"),
        (json!({"job": "explain", "format": "sarif"}), "only the formats"),
    ] {
        let error = &call(request)["error"];
        assert_eq!(error["kind"], "request");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
    assert!(wfcheck::call("[", &Options::default()).contains("not a JSON object"));
    assert!(wfcheck::call(r#"{"version": 2}"#, &Options::default()).contains("needs"));
}
