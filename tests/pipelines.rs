//! SARIF, annotations, the schema, `--output`, `--watch`, and the commands that write helper files.

mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{Folder, Run, each, project, wfcheck};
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

#[test]
fn real_output_meets_the_schema() {
    let mut schema = Run::of(wfcheck().arg("schema")).json();
    for name in ["File", "CheckResult", "Conflict", "Clause", "NearMiss", "State", "Diagnostic"] {
        assert!(schema["$defs"][name].is_object(), "{name}");
        close(&mut schema["$defs"][name]);
    }
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("schema.json", schema).unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    let allowed = EVERY_ISSUE.replace("  R3", "// wfcheck: allow(redundancy) why not\n  R3");
    let folder = Folder::with(&[("a.sleec", &allowed), ("b.sleec", MISTYPED)]);
    for options in ["--witnesses --examples 2", "--bound 1"] {
        let mut command = folder.command(&format!("check . absent --format json {options}"));
        let mut output = Run::of(command.arg(project().join("tests/semantics"))).json();
        schemas.validate(&output, schema).unwrap_or_else(|error| panic!("{error:#}"));
        output["files"][0]["results"][0]["verdict"] = "maybe".into();
        assert!(schemas.validate(&output, schema).is_err());
    }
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
    assert_eq!(folder.run("check").stdout, "Checked 2 rules, 1 concern, 1 purpose: no issues.\n");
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
