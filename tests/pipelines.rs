//! SARIF, annotations, the schema, `--output`, `--watch`, and the commands that write helper files.

mod attribution;
mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{Folder, Run, each, project, wfcheck};
use itertools::Itertools;
use serde_json::{Value, json};

const EVERY_ISSUE: &str = include_str!("common/every-issue.sleec");
const MISTYPED: &str =
    "def_start event Fall def_end\nrule_start /* é */ R1 when Fal then Fall rule_end";

/// Forbids every field that the schema does not name, so that none can go undescribed.
fn close(schema: &mut Value) {
    if schema["properties"].is_object() {
        schema["unevaluatedProperties"] = false.into();
    }
}

/// Gives what is wrong with a document, if anything is.
fn validator(schema: Value) -> impl Fn(&Value) -> Option<String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("schema.json", schema).unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    move |document| schemas.validate(document, schema).err().map(|error| format!("{error:#}"))
}

#[test]
fn real_output_meets_the_schema() {
    let mut schema = Run::of(wfcheck().arg("schema")).json();
    let of_checks =
        ["File", "CheckResult", "Conflict", "Clause", "NearMiss", "State", "Diagnostic"];
    for name in of_checks.into_iter().chain(["Realizability", "Core", "Stretch", "Breach"]) {
        assert!(schema["$defs"][name].is_object(), "{name}");
        close(&mut schema["$defs"][name]);
    }
    let fault = validator(schema);
    let allowed = EVERY_ISSUE.replace("  R3", "// wfcheck: allow(redundancy) why not\n  R3");
    let folder = Folder::with(&[("a.sleec", &allowed), ("b.sleec", MISTYPED)]);
    for options in ["--witnesses --examples 2", "--bound 1"] {
        let mut command = folder.command(&format!("check . absent --format json {options}"));
        let mut output = Run::of(command.arg(project().join("tests/semantics"))).json();
        assert_eq!(fault(&output), None);
        output["files"][0]["results"][0]["verdict"] = "maybe".into();
        assert!(fault(&output).is_some());
    }
    let mut command = folder.command("realizability . --format json");
    assert_eq!(fault(&Run::of(command.arg(project().join("tests/game"))).json()), None);
}

#[test]
fn sarif_places_each_finding() {
    let folder = Folder::with(&[("a b#.sleec", EVERY_ISSUE), ("b.sleec", MISTYPED)]);
    let run = folder.run("check . --format sarif");
    let (log, codes) = (run.json(), ["vacuous", "situational", "redundancy", "restrictiveness"]);
    let results = &log["runs"][0]["results"];
    assert_eq!((run.status, &log["version"]), (2, &json!("2.1.0")));
    let described = each(&log["runs"][0]["tool"]["driver"]["rules"], "id");
    assert!(codes.iter().all(|code| each(results, "ruleId").contains(code)));
    assert!(each(results, "ruleId").iter().all(|code| described.contains(code)));
    let place = |result: &Value| result["locations"][0]["physicalLocation"].clone();
    assert_eq!(place(&results[0])["artifactLocation"]["uri"], "a%20b%23.sleec");
    let region = json!({"startLine": 2, "startColumn": 28, "endLine": 2, "endColumn": 31});
    assert_eq!(place(results.as_array().unwrap().last().unwrap())["region"], region);
}

fn results(log: &Value) -> &[Value] {
    log["runs"][0]["results"].as_array().unwrap()
}

fn fingerprints(log: &Value) -> Vec<String> {
    let hash = |it: &Value| it["partialFingerprints"]["primaryLocationLineHash"].to_string();
    results(log).iter().map(hash).sorted().collect()
}

#[test]
fn sarif_meets_the_standard_and_the_needs_of_github() {
    let fault = validator(serde_json::from_str(include_str!("common/sarif.schema.json")).unwrap());
    let twice = MISTYPED.replace("then Fall", "then Fal");
    let folder =
        Folder::with(&[("é [1].sleec", EVERY_ISSUE), ("b.sleec", &twice), ("c.sleec", "")]);
    for options in ["--verbose", "--bound 1"] {
        let mut command = folder.command(&format!("check . absent --format sarif {options}"));
        let mut log = Run::of(command.arg(folder.path().join("b.sleec"))).json();
        assert_eq!(fault(&log), None);
        assert!(fingerprints(&log).iter().all_unique());
        let mut links = 0;
        for result in results(&log) {
            let (text, related) = (&result["message"]["text"], &result["relatedLocations"]);
            let (text, related) = (text.as_str().unwrap(), related.as_array().unwrap());
            for location in related {
                let line = &location["physicalLocation"]["region"]["startLine"];
                assert!(text.contains(&format!("[line {line}]({})", location["id"])), "{text}");
            }
            assert_eq!(text.matches("](").count(), related.len(), "{text}");
            links += related.len();
        }
        assert!(links > 0 || options == "--bound 1");
        log["runs"][0]["tool"]["driver"]["rules"][0]["fullDescription"]["text"] = "".into();
        assert!(fault(&log).is_some());
    }
}

#[test]
fn a_sarif_fingerprint_survives_moved_lines_and_the_mending_of_another_finding() {
    let of =
        |text: &str| fingerprints(&Folder::with_rules(text).run("check --format sarif").json());
    for text in [EVERY_ISSUE, MISTYPED] {
        assert_eq!(of(&format!("// New.\n\n{}", text.replace('\n', "\r\n  "))), of(text));
    }
    let (all, first) = (of(EVERY_ISSUE), "  R1 when Smoke then Call within 5 minutes\n");
    let moved = EVERY_ISSUE.replace(first, "").replace("rule_end", &format!("{first}rule_end"));
    assert_eq!(of(&moved), all);
    let fewer =
        of(&EVERY_ISSUE.replace("  mutualExclusive Night Dim", "  mutualExclusive Night Ask"));
    assert!(fewer.len() < all.len() && fewer.iter().all(|it| all.contains(it)));
}

#[cfg(unix)]
#[test]
fn annotations_are_escaped_and_one_to_a_line() {
    let folder = Folder::with(&[("a,b:%\n::x.sleec", MISTYPED), ("c.sleec", EVERY_ISSUE)]);
    let run = folder.run("check . --format github");
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "::error file=a%2Cb%3A%25␊%3A%3Ax.sleec,line=2,endLine=2,col=28,endColumn=31,\
         title=wfcheck (undeclared-name)::no event is called `Fal`%0Ahelp: did you mean `Fall`?"
    );
    assert!(lines.len() > 5 && lines[1..].iter().all(|line| line.contains(" file=c.sleec,line=")));
}

#[test]
fn output_goes_to_a_file_but_never_over_rules() {
    let folder = Folder::with(&[("a.txt", EVERY_ISSUE), ("b.sleec", "mine"), ("out", "old")]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let run = folder.run("check a.txt --output out");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_eq!(read("out"), folder.run("check a.txt").stdout);
    for target in ["./a.txt", "b.sleec", "absent/out"] {
        let run = folder.run(&format!("check a.txt --output {target}"));
        assert!(run.status == 2 && run.stderr.contains("cannot write"), "{run:?}");
    }
    assert_eq!([read("a.txt"), read("b.sleec")], [EVERY_ISSUE, "mine"]);
}

#[test]
fn watch_checks_again_after_a_change_and_ends_with_its_reader() {
    let folder = Folder::with_rules(MISTYPED);
    let mut command = folder.command("check --watch");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("could not be checked")));
    folder.write("rules.sleec", EVERY_ISSUE);
    assert!(lines.any(|line| line.starts_with("Checked 5 rules")));
    drop(lines);
    folder.write("rules.sleec", MISTYPED);
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(folder.run("check --watch -").status, 2);
}

#[test]
fn init_writes_a_clean_formatted_file_once() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("init").status, 0);
    assert_eq!(
        folder.run("check").stdout,
        "Checked 2 rules, 1 concern, 1 purpose: no issues. The system can always obey.\n"
    );
    assert_eq!(folder.run("fmt --check").status, 0);
    folder.write("rules.sleec", "mine");
    assert_eq!((folder.run("init").status, folder.run("init .").status), (2, 2));
    assert_eq!(fs::read_to_string(folder.path().join("rules.sleec")).unwrap(), "mine");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).stdout.contains("insufficiency"));
    }
    assert!(folder.run("man").stdout.contains(".TH wfcheck 1"));
    assert_eq!(folder.run("man pages").status, 0);
    let page = fs::read_to_string(folder.path().join("pages/wfcheck-conflicts.1")).unwrap();
    assert!(page.contains(r"\-\-rule"));
}

#[cfg(unix)]
#[test]
fn output_keeps_permissions_and_spares_standard_input() {
    use std::os::unix::fs::PermissionsExt;
    let rules = "def_start event A event B def_end rule_start R when A then B rule_end";
    let folder = Folder::with(&[("rules.sleec", rules), ("in.txt", rules), ("out", "old")]);
    let [input, output] = ["in.txt", "out"].map(|name| folder.path().join(name));
    for (mode, status) in [(0o600, 0), (0o444, 2)] {
        std::fs::set_permissions(&output, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(folder.run("check -o out").status, status);
        assert_eq!(output.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    let run =
        folder.command("check - -o in.txt").stdin(std::fs::File::open(&input).unwrap()).output();
    assert_eq!(run.unwrap().status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(input).unwrap(), rules);
}
