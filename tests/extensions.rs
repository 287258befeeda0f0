//! What the language adds to SLEEC, and `--examples`.

mod common;
#[path = "extensions/numbers.rs"]
mod numbers;
#[path = "extensions/past.rs"]
mod past;
#[path = "extensions/priorities.rs"]
mod priorities;

use common::{Folder, Run, each, with_definitions};
use serde_json::Value;

fn folder(rules: &str, rest: &str) -> Folder {
    Folder::with_rules(&with_definitions(&format!("rule_start\n{rules}\nrule_end\n{rest}")))
}

/// The cores, each as its rules. Realizability has to be decided.
fn cores(rules: &str, rest: &str) -> Vec<String> {
    let run = folder(rules, rest).run("realizability --format json");
    assert!(run.status < 2, "{run:?}");
    let cores = run.files()[0]["realizability"]["cores"].as_array().unwrap().clone();
    cores.iter().map(|it| each(&it["rules"], "name").join("+")).collect()
}

/// Each issue as `check name`, and each conflict as its rules; the same without shortcuts.
fn issues(rules: &str, rest: &str) -> Vec<String> {
    let folder = folder(rules, rest);
    let [quick, plain] = ["--proofs proofs", "--no-shortcuts"].map(|option| {
        let run = folder.run(&format!("check --format json {option}"));
        assert!(run.status < 2, "{run:?}");
        let file = &run.files()[0];
        let results = file["results"].as_array().unwrap().iter();
        let results = results.filter(|it| it["verdict"] != "ok" && it["check"] != "situational");
        let conflicts = file["conflicts"].as_array().unwrap().iter();
        let results = results.map(|it| format!("{} {}", it["check"], it["name"]).replace('"', ""));
        results.chain(conflicts.map(|it| each(&it["rules"], "name").join("+"))).collect::<Vec<_>>()
    });
    assert_eq!(quick, plain, "{rules}");
    if folder.path().join("proofs").read_dir().unwrap().next().is_some() {
        assert_eq!(folder.run("verify rules.sleec proofs").status, 0, "{rules}");
    }
    quick
}

#[test]
fn guards_and_until_take_part_in_every_check() {
    let concern = "concern_start c exists B and p concern_end";
    let purpose = "purpose_start g when A then B within 1 minute purpose_end";
    let table: [(&str, &str, &[&str]); 11] = [
        ("G never B when p", concern, &[]),
        ("G never B when p and q", concern, &["insufficiency c"]),
        ("G1 never B when p\nG2: NEVER B when p and q", "", &["redundancy G2"]),
        ("G never B", purpose, &["restrictiveness g"]),
        ("G never B when p R when A then B within 1 minute", "", &["G+R"]),
        ("G never B R when A then B eventually", "", &["vacuous R", "G+R"]),
        ("G never B when p R when A then B eventually", "", &[]),
        ("R1 when A then not B until C\nR2 when D then B within 1 hour", "", &["R1+R2"]),
        ("R1 when A then not B until C\nR2 when D then B\nR3 when E then C", "", &[]),
        ("R1 when A then B within 1 hour until C\nR2 when A then not B eventually", "", &["R1+R2"]),
        ("R1 when A then B until C\nR2 when A then B within 1 day", "", &["redundancy R1"]),
    ];
    for (rules, rest, expected) in table {
        assert_eq!(issues(rules, rest), expected, "{rules}");
    }
}

#[test]
fn a_relation_does_not_make_the_conflict_depend_on_the_solver() {
    let rules = "R1 when B then not A within 1 hour\nR2 when C then A within [1 s, 1 s]";
    // A second after C, the first three can leave A impossible, so R2 is a conflict by itself.
    for (relation, conflict) in [
        ("when A then p for 2 s", "R2"),
        ("happenBefore D A", "R2"),
        ("includes A p", "R2"),
        ("when A then p until D", "R1+R2"),
    ] {
        assert_eq!(issues(rules, &format!("relation_start {relation} relation_end")), [conflict]);
    }
}

#[test]
fn the_new_words_are_names_everywhere_else() {
    let text = "def_start event never event until event A measure never: boolean def_end
        rule_start
          R1 when never and never then until
          until when A then never unless never
          never when until then A  R4 never never when not never
        rule_end
        concern_start c when A then not until until until concern_end";
    let run = Folder::with_rules(text).run("conflicts --kind vacuous --format json");
    assert_eq!(each(&run.files()[0]["results"], "name"), ["R1", "until", "never", "R4"], "{run:?}");
    let run = Folder::with_rules(text).run("insufficiency --format json");
    assert_eq!(each(&run.files()[0]["results"], "name"), ["c"]);
}

#[test]
fn diagnoses_speak_of_guards_and_until() {
    for (name, rules) in [
        ("guard", "R5 never B when not {p}\nR6 when A then B within 1 minute"),
        ("guard_offered", "R5 when B and not {p} then not B"),
        ("until", "R1 when A then not B until C\nR2 when D then B within 10 minutes"),
    ] {
        insta::assert_snapshot!(name, folder(rules, "").run("check").stdout);
    }
}

#[test]
fn fmt_keeps_them_and_says_that_other_tools_cannot_read_them() {
    let folder = folder("G  Never B WHEN p\nR when A then not B  UNTIL C", "");
    for dialect in ["legos", "tk"] {
        let run = folder.run(&format!("fmt --dialect {dialect}"));
        let said = run.stdout + &run.stderr;
        assert!(run.status == 2 && said.contains("a guard") && said.contains("`until`"), "{said}");
    }
    assert_eq!(folder.run("fmt").status, 0);
    let text = std::fs::read_to_string(folder.path().join("rules.sleec")).unwrap();
    assert!(text.contains("G never B when p\n") && text.contains("not B until C\n"), "{text}");
}

fn events_of_examples(examples: &Value) -> Vec<String> {
    let events = |trace: &Value| {
        let states = trace.as_array().unwrap().iter();
        let events = states.flat_map(|state| state["events"].as_array().unwrap());
        events.map(|event| event.as_str().unwrap()).collect::<String>()
    };
    examples.as_array().unwrap().iter().map(events).collect()
}

#[test]
fn examples_differ_in_their_events_or_defeaters() {
    let rules = "R1 when A then B unless p unless q then C\nR2 when D then A";
    let folder = folder(rules, "concern_start c when A then not B concern_end");
    let result = |run: Run| run.files()[0]["results"][0].clone();
    let more = result(folder.run("insufficiency --examples 9 --format json"));
    let mut events = events_of_examples(&more["examples"]);
    events.sort();
    // Each defeater, with and without R2 as the reason for A. None has a firing that could go.
    assert_eq!(events[..], ["A", "AC", "ACD", "AD"]);
    assert_eq!(more["examples"][0], more["trace"]);
    let two = result(folder.run("insufficiency --examples 2 --format json"));
    assert_eq!(two["examples"].as_array().unwrap().len(), 2);
    assert!(result(folder.run("insufficiency --format json"))["examples"].is_null());
    assert_eq!(folder.run("insufficiency --examples 3").stdout.matches("so does this").count(), 2);
}

#[test]
fn a_conflict_has_examples_too() {
    let folder =
        folder("R1 when A then B unless p then B within 1 minute\nR2 when C then not B", "");
    let run = folder.run("conflicts --examples 2 --format json");
    let examples = run.files()[0]["conflicts"][0]["examples"].as_array().unwrap().clone();
    let mut values: Vec<_> = examples.iter().map(|it| it[0]["measures"]["p"] == true).collect();
    values.sort();
    assert_eq!(values, [false, true]);
}
