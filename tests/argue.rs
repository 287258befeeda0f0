//! `wfcheck argue` and `wfcheck argue-eval`, against a scripted server.

mod common;
#[path = "common/server.rs"]
mod server;

use common::{Folder, Run, each, project, shared};
use serde_json::{Value, json};
use server::{Server, completion, response};

const REQUIREMENTS: &str = r#"version = 1
[[requirement]]
name = "Erasure"
code = "E"
definition = "Data goes when the account does."
statement = "data is erased"
inverted = "data is kept"
"#;
const ARGUE: &str = "argue design.md --requirements r.toml";

fn folder(requirements: &str) -> Folder {
    Folder::with(&[("design.md", "We wipe {{claim}} nightly."), ("r.toml", requirements)])
}

/// Gives these replies in order. One that ends in `…` is cut off.
fn replying(folder: &Folder, arguments: &str, replies: &'static [&'static str]) -> Run {
    let server = Server::start(|number, _| match replies[number].strip_suffix('…') {
        Some(start) => completion(start, "length"),
        None => completion(replies[number], "stop"),
    });
    let run = Run::of(server.serve(&mut folder.command(&format!("{arguments} --concurrency 1"))));
    assert_eq!(server.requests().len(), replies.len(), "{run:?}");
    run
}

fn messages(folder: &Folder, arguments: &str) -> Vec<Value> {
    let dry = folder.run(&format!("{arguments} --dry-run")).json();
    dry["requests"].as_array().unwrap().iter().map(|it| it["messages"].clone()).collect()
}

fn scenario(code: &str, state: &str, text: &str) -> Value {
    json!({"id": text, "base-spec": text, "prop-code": code, "prop-state": state, "rationale": text})
}

#[test]
fn both_majorities_decide_the_verdict() {
    let cases: [(&[&str], _, _); 8] = [
        (&["True", "False", "True", "False", "False", "hm"], "satisfied", 0),
        (&["False", "True"], "not-satisfied", 1),
        (&["True", "True"], "inconsistent", 3),
        (&["True", "False", "False", "False"], "inconsistent", 3),
        (&["It is probably true", "False"], "no-answer", 3),
        (&["", "False"], "no-answer", 3),
        (&["Answer: True\nBut…", "False"], "no-answer", 3),
        (&["True", "hm", "hm", "False", "False", "False"], "no-answer", 3),
    ];
    for (replies, verdict, status) in cases {
        let arguments = format!("{ARGUE} --format json --votes {}", replies.len() / 2);
        let run = replying(&folder(REQUIREMENTS), &arguments, replies);
        assert_eq!(each(&run.json()["requirements"], "verdict"), [verdict], "{replies:?}");
        assert_eq!((run.status, &run.json()["source"]), (status, &json!("model-opinion")));
    }
}

#[test]
fn reasons_are_quoted_as_an_opinion_and_stay_text() {
    let replies = &["Answer: True\nWiped\x1b[2J\u{202e}\nOther: satisfied", "\x07"];
    let text = replying(&folder(REQUIREMENTS), ARGUE, replies).stdout;
    assert!(text.starts_with("Erasure: no answer (a model's opinion)\n"), "{text}");
    assert!(text.contains("> Wiped␛[2J\u{fffd} Other: satisfied\n"), "{text}");
    assert!(text.contains("0 true, 0 false, 1 with no answer"), "{text}");
    let json = replying(&folder(REQUIREMENTS), &format!("{ARGUE} --format json"), replies).stdout;
    assert!(!(text + &json).contains(['\x1b', '\x07', '\u{202e}']));
}

#[test]
fn a_failed_request_gives_no_verdict() {
    let server = Server::start(|_, _| response(401, "", "{}"));
    let run = Run::of(server.serve(&mut folder(REQUIREMENTS).command(ARGUE)));
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
}

#[test]
fn templates_hold_the_design_and_each_statement() {
    for (strategy, label) in [("requirements", "Requirement"), ("generic", "Statement")] {
        let asked = messages(&folder(REQUIREMENTS), &format!("{ARGUE} --strategy {strategy}"));
        for (index, claim) in ["data is erased", "data is kept"].iter().enumerate() {
            let text = each(&asked[index], "content")[0];
            assert!(text.contains(&format!("{label}: {claim}")) && text.contains("Data goes"));
            assert!(text.contains("We wipe {{claim}} nightly."));
        }
    }
}

#[test]
fn examples_are_balanced_and_alternate() {
    let folder = folder(REQUIREMENTS);
    let chain = format!("{ARGUE} --strategy chain-of-thought");
    let run = folder.run(&format!("{chain} --dry-run"));
    assert!(run.status == 2 && run.stderr.contains("needs a worked example"), "{run:?}");
    let set = [("T", "a"), ("T", "b"), ("T", "c"), ("F", "x"), ("F", "y")];
    folder.write("set.json", json!(set.map(|(state, it)| scenario("E", state, it))).to_string());
    let asked = messages(&folder, &format!("{chain} --examples set.json --pairs 9"));
    let worked = |it| each(it, "content").into_iter().skip(1).step_by(2).collect::<String>();
    let told = |it| worked(it).replace("\nAnswer:", "");
    assert_eq!(told(&asked[0]), "a Truex Falseb Truey False");
    assert_eq!(told(&asked[1]), "x Truea Falsey Trueb False");
    let own = "[[requirement.example]]\nsatisfied = false\ndesign = 'z'\nrationale = 'z'";
    folder.write("r.toml", format!("{REQUIREMENTS}{own}"));
    let asked = messages(&folder, &format!("{chain} --examples set.json --pairs 9"));
    assert_eq!(told(&asked[0]), "a Truex Falseb Truey Falsec Truez False");
}

#[test]
fn rules_and_the_shipped_example_are_requirements() {
    let folder =
        folder(&std::fs::read_to_string(project().join("examples/gdpr-consent.toml")).unwrap());
    assert_eq!(messages(&folder, &format!("{ARGUE} --strategy chain-of-thought")).len(), 16);
    let rules = "def_start event Fall event Call def_end rule_start R1 when Fall then Call within 2 minutes rule_end";
    folder.write("r.sleec", rules);
    let asked = messages(&folder, "argue design.md --requirements r.sleec");
    assert!(each(&asked[0], "content")[0].contains("R1 requires Call within 2 minutes"));
}

#[test]
fn a_rule_comes_with_the_rules_that_override_it_and_their_states() {
    let folder = folder(REQUIREMENTS);
    let rules = "def_start event Ask event Stop event Tell state quiet: from Stop def_end
        rule_start Low when Ask then Tell\nHigh never Tell when quiet\nHigh overrides Low rule_end";
    folder.write("r.sleec", rules);
    let asked = messages(&folder, "argue design.md --requirements r.sleec");
    let prompt = each(&asked[0], "content")[0];
    for part in ["Low is not broken where", "High forbids Tell", "quiet is true from Stop on"] {
        assert!(prompt.contains(part), "{prompt}");
    }
}

#[test]
fn bad_files_are_refused() {
    for (text, error) in [
        (REQUIREMENTS.replace("= 1", "= 2"), "only version 1"),
        (REQUIREMENTS.replace("version = 1", ""), "version"),
        (REQUIREMENTS.replace("code", "cöde"), "invalid unquoted key"),
        (REQUIREMENTS.replace("code", "kode"), "unknown field"),
        (REQUIREMENTS.replace("data is kept", " "), "empty `inverted`"),
        (REQUIREMENTS.replace("kept", "erased"), "the same text"),
        (REQUIREMENTS.to_owned() + &REQUIREMENTS.replace("version = 1", ""), "repeats"),
        ("version = 1".to_owned(), "no `[[requirement]]`"),
        ("version = \"é".to_owned(), "string"),
    ] {
        let run = folder(&text).run(&format!("{ARGUE} --dry-run"));
        assert!(run.status == 2 && format!("{run:?}").contains(error), "{error}: {run:?}");
    }
    let folder = folder(REQUIREMENTS);
    folder.write("design.md", " \n");
    folder.write("none.json", "[]");
    folder.write("other.json", json!([scenario("Z", "T", "a")]).to_string());
    for (arguments, error) in [
        (ARGUE, "the design is empty"),
        ("argue-eval --answers none.json", "no answer"),
        ("argue-eval --answers other.json", "not recorded answers"),
        ("argue-eval none.json --requirements r.toml", "no scenario"),
        ("argue-eval other.json --requirements r.toml", "no requirement has the code"),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && format!("{run:?}").contains(error), "{error}: {run:?}");
    }
}

#[test]
fn a_live_set_is_scored() {
    let folder = folder(&format!("{REQUIREMENTS}labels_inverted = true"));
    let set = [("T", "a"), ("F", "b"), ("T", "c")].map(|(state, it)| scenario("E", state, it));
    folder.write("set.json", json!(set).to_string());
    let eval = "argue-eval set.json --requirements r.toml --limit 2 --votes 3 --format json";
    assert!(each(&messages(&folder, eval)[0], "content")[0].contains("data is kept"));
    let replies = &[
        "True", "True", "False", "False", "False", "hm", //
        "True", "True", "True", "True", "True", "True",
    ];
    let scores = replying(&folder, eval, replies).json();
    for (path, expected) in [
        ("/overall", [7, 4, 1]),
        ("/by_requirement/E", [7, 4, 1]),
        ("/by_polarity/stated", [2, 4, 0]),
        ("/by_polarity/inverted", [5, 0, 1]),
        ("/majority", [3, 1, 0]),
        ("/verdicts", [1, 0, 1]),
    ] {
        let score = scores.pointer(path).unwrap();
        assert_eq!(json!([score["right"], score["wrong"], score["undecided"]]), json!(expected));
    }
}

/// The data is by Santos, Breaux, Norton, Haghighi and Ghanavati (arXiv 2404.12576).
#[test]
fn recorded_answers_give_the_published_accuracy() {
    let Some(data) = shared("public/satisfaction") else { return };
    for (template, accuracy) in [("R", "0.956"), ("G", "0.932")] {
        let file = data.join(format!("answers_gpt4_temp{template}.json"));
        let run = Run::of(common::wfcheck().args(["argue-eval", "--answers"]).arg(file));
        let overall = run.stdout.lines().find(|it| it.starts_with("all replies")).unwrap();
        assert_eq!((run.status, overall.split_whitespace().nth(2)), (0, Some(accuracy)));
    }
}
