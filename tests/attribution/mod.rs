//! Sources and owners, and relations in words, in each format.

use serde_json::{Value, json};
use wfcheck::{Options, Specification};

use crate::common::{Folder, each, with_definitions};

const CONFLICT: &str = "rule_start
    // Call for help.
    // wfcheck: source Care Act s. 1
    // wfcheck: owner Nurse
    R1 when A then B // wfcheck: source GDPR Art. 9(2)(c)
    R2 when C // wfcheck: owner Nurse
        then not B /* wfcheck: owner Privacy officer */
    R3 when A then B within 5 seconds
rule_end";

fn folder(blocks: &str) -> Folder {
    Folder::with_rules(&with_definitions(&format!("// wfcheck: reading legos\n{blocks}")))
}

fn first_file(folder: &Folder, command: &str) -> Value {
    folder.run(&format!("{command} --format json")).files().remove(0)
}

/// The name, sources and owners of each item that has any.
fn attributions(folder: &Folder) -> Value {
    let file = first_file(folder, "lint");
    let all = file["attributions"].as_array().into_iter().flatten();
    all.map(|it| json!([it["name"], it["sources"], it["owners"]])).collect()
}

#[test]
fn json_and_the_library_have_them_only_where_there_are_any() {
    let file = first_file(&folder(CONFLICT), "check");
    let sources = json!(["Care Act s. 1", "GDPR Art. 9(2)(c)"]);
    let first = json!({"name": "R1", "line": 8, "sources": sources, "owners": ["Nurse"]});
    let second = json!({"name": "R2", "line": 9, "owners": ["Nurse", "Privacy officer"]});
    assert_eq!(file["conflicts"][0]["rules"], json!([first, second]));
    assert_eq!(file["realizability"]["cores"][0]["rules"], json!([first, second]));
    assert_eq!(file["results"][0]["sources"], sources);
    let redundant = &file["results"][8];
    assert_eq!((redundant.get("sources"), &redundant["because"][0]["sources"]), (None, &sources));

    let plain = folder(&CONFLICT.replace("wfcheck:", "See"));
    let plain_json = plain.run("check --format json").stdout;
    assert!(["sources", "owners", "attributions"].iter().all(|it| !plain_json.contains(it)));
    let verdicts = first_file(&plain, "check");
    assert_eq!(each(&file["results"], "verdict"), each(&verdicts["results"], "verdict"));

    let spec = Specification::parse(&with_definitions(CONFLICT)).unwrap();
    assert_eq!(spec.attributions()[1].owners, ["Nurse", "Privacy officer"]);
    assert_eq!(spec.check(&Options::default()).conflicts[0].rules[0].owners, ["Nurse"]);
}

#[test]
fn a_finding_names_the_owners_and_sources_of_its_rules() {
    for format in ["text", "github", "sarif", "html"] {
        let told = folder(CONFLICT).run(&format!("check --format {format}")).stdout;
        for note in [
            "owners: Nurse for R1 and R2; Privacy officer for R2",
            "sources: Care Act s. 1 for R1; GDPR Art. 9(2)(c) for R1",
            "owner: Nurse for R1",
        ] {
            assert!(told.contains(note), "no `{note}` in: {told}");
        }
    }
}

#[test]
fn any_item_can_have_them_and_fmt_keeps_them() {
    let folder = Folder::with_rules(
        "relation_start witness A B // wfcheck: source Manual\nrelation_end
        def_start event A /* wfcheck: owner Ann */ event B
        //WFCHECK: Source:  Annex   3\nconstant n = 3 def_end
        concern_start /* Why.\n * wfcheck: source One\n * wfcheck: source Two */
        c when B then A concern_end
        rule_start R when A then B within n seconds rule_end // wfcheck: owner Bo // wfcheck: owner Cy
        ",
    );
    let mut expected = json!([
        [null, ["Manual"], null],
        ["A", null, ["Ann"]],
        ["n", ["Annex 3"], null],
        ["c", ["One", "Two"], null],
        ["R", null, ["Bo", "Cy"]],
    ]);
    assert_eq!(first_file(&folder, "lint")["diagnostics"], json!([]));
    assert_eq!(attributions(&folder), expected);
    assert_eq!(folder.run("fmt rules.sleec").status, 0);
    assert_eq!(attributions(&folder), expected);
    let converted = folder.run("fmt --dialect legos rules.sleec");
    assert_eq!(converted.status, 0, "{converted:?}");
    expected = [1, 2, 4, 3, 0].iter().map(|&it| expected[it].clone()).collect();
    assert_eq!(attributions(&folder), expected);
}

#[test]
fn one_that_is_not_read_gets_a_warning() {
    let above = |comment: &str| format!("rule_start\n{comment}\nR when A then B rule_end");
    let foot = "rule_start R when A then B\n// wfcheck: owner Ann\nrule_end \
        rule_start S when B then C rule_end";
    for (blocks, said) in [
        (above("// wfcheck: source"), "names no source"),
        (above("/* wfcheck: owner: */"), "names no owner"),
        (above("// wfcheck: sorce Art. 17(1)"), "did you mean `source`?"),
        (above("// wfcheck: owners Ann"), "did you mean `owner`?"),
        (above("// wfcheck: author Ann"), "or `source` or `owner`"),
        (above("// wfchek: source Act"), "does not start with `wfcheck:`"),
        (above("// wfcheck owner Ann"), "does not start with `wfcheck:`"),
        (above("// Why. wfcheck: source Act"), "other text comes before it"),
        (above("// // wfcheck: source Act"), "other text comes before it"),
        (format!("// wfcheck: owner Ann\n{}", above("")), "belongs to no item"),
        (format!("{}\n// wfcheck: owner Ann", above("")), "belongs to no item"),
        (foot.to_owned(), "belongs to no item"),
    ] {
        let file = first_file(&folder(&blocks), "lint");
        assert_eq!(each(&file["diagnostics"], "code"), ["invalid-allow"], "{blocks}");
        assert!(file["diagnostics"].to_string().contains(said), "{blocks}: {file}");
        assert_eq!(file.get("attributions"), None, "{blocks}");
    }
    let allow = above("// wfcheck: owner Ann // wfcheck: allow(redundancy)");
    assert!(folder(&allow).run("lint").stdout.contains("a comment of its own"));
    let quoted = first_file(&folder(&above("// Write `// wfcheck: owner Ann`.")), "lint");
    assert_eq!((&quoted["diagnostics"], quoted.get("attributions")), (&json!([]), None));
    let merged = folder(foot).run("fmt --dialect legos rules.sleec");
    assert!(
        merged.status == 2 && format!("{merged:?}").contains("belongs to no item"),
        "{merged:?}"
    );
}

#[test]
fn a_removed_rule_leaves_its_sources_to_no_other() {
    let folder = folder(
        "rule_start\nR1 when A then B\n// wfcheck: source Act\nR2 when A // wfcheck: owner Ann
        then B within 5 seconds // wfcheck: owner Bo\nR3 when B then C\nrule_end",
    );
    let fixes = folder.run("fix").stdout;
    let id = fixes.split("--apply ").nth(1).unwrap().split(|c: char| !c.is_alphanumeric()).next();
    folder.run(&format!("fix --apply {}", id.unwrap()));
    let text = std::fs::read_to_string(folder.path().join("rules.sleec")).unwrap();
    assert!(text.contains("R1 when A then B\nR3 when B then C"), "{fixes}{text}");
    assert_eq!(attributions(&folder), json!([]));
    assert_eq!(first_file(&folder, "lint")["diagnostics"], json!([]));
}

#[test]
fn no_relation_goes_by_its_line_alone() {
    let rules = "rule_start R when C then A S when C then B within 1 seconds rule_end\n";
    let folder = folder(&format!(
        "{rules}concern_start c when A then not B concern_end\nrelation_start witness A B relation_end"
    ));
    folder.write("old.txt", with_definitions(rules));
    let named = "A always comes with B";
    for (command, said) in [
        ("check --format html", format!("the relation &#34;{named}&#34; (line 6)")),
        ("check --format sarif", format!("see [line 6](1): given this: {named}")),
        (
            "diff old.txt rules.sleec --format json",
            format!("the relation \\\"{named}\\\" (line 6)"),
        ),
    ] {
        let told = folder.run(command).stdout;
        assert!(told.contains(&said), "no `{said}` in: {told}");
    }
}
