//! `wfcheck fix`.

#[path = "fix/additions.rs"]
mod additions;
#[path = "fix/choices.rs"]
mod choices;
mod common;
#[path = "fix/limits.rs"]
mod limits;

use std::collections::BTreeSet;
use std::fs;

use common::{Folder, Run, each, project, shared, sleec_files, wfcheck, with_definitions};
use serde_json::Value;

fn fixes(folder: &Folder) -> Vec<Value> {
    folder.run("fix --format json").json()["fixes"].as_array().unwrap().clone()
}

fn read(folder: &Folder) -> Vec<u8> {
    fs::read(folder.path().join("rules.sleec")).unwrap()
}

fn patched(bytes: &[u8], patch: &Value, encode: fn(&str) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for edit in patch["edits"].as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
        bytes.splice(start..end, encode(edit["text"].as_str().unwrap()));
    }
    bytes
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

/// For each patch of the first finding, the lines that it makes new.
fn new_lines(blocks: &str) -> Vec<String> {
    new_lines_with(&with_definitions(blocks), "")
}

fn new_lines_with(text: &str, options: &str) -> Vec<String> {
    let lines = |patch: &Value| {
        let after = String::from_utf8(patched(text.as_bytes(), patch, utf8)).unwrap();
        let new = after.lines().filter(|line| !text.lines().any(|old| old == *line));
        new.map(str::trim).collect::<Vec<_>>().join(" / ")
    };
    let output = Folder::with_rules(text).run(&format!("fix --format json {options}")).json();
    output["fixes"][0]["patches"].as_array().unwrap().iter().map(lines).collect()
}

#[test]
fn each_kind_of_finding_gets_its_kind_of_patch() {
    let concern = "concern_start c when A and {p} then not B within 2 minutes concern_end";
    let table: [(&str, &str, &[&str]); 9] = [
        (
            "R1 when A and {p} then B\nR2 when A and {q} then not B",
            "",
            &["R1 when A and {p} then B unless {q}", "R2 when A and {q} then not B unless {p}"],
        ),
        (
            "R1 when A then B within 5 minutes\nR2 when C then not B",
            "",
            &["R2 overrides R1", "R1 overrides R2"],
        ),
        ("R1 when B and {p} then not B", "", &["R1 never B when {p}"]),
        ("R1 when A then B within 5 minutes", concern, &["R1 when A then B within 2 minutes"]),
        ("R1 when A and {q} then B", concern, &["R1 when A and ({q} or {p}) then B"]),
        ("R1 when A then B unless {q}", concern, &["R1 when A then B unless {q} and not {p}"]),
        ("R1 when A then C", concern, &["Prevent_c when A and {p} then B within 2 minutes"]),
        (
            "R1 when A then B",
            "concern_start c exists B and {p} concern_end",
            &["R1 when A then B unless {p} / Prevent_c never B when {p}"],
        ),
        (
            "R1 when A then not B",
            "purpose_start g when A and {risk} = high then B purpose_end",
            &["R1 when A then not B unless {risk} = high"],
        ),
    ];
    for (rules, rest, expected) in table {
        let found = new_lines(&format!("rule_start\n{rules}\nrule_end\n{rest}"));
        assert_eq!(found[..expected.len().min(found.len())], *expected, "{rules}");
    }
}

#[test]
fn equivalent_rules_lose_only_one() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start\nR1 when A then B\nR2 when A then B\nrule_end",
    ));
    let all = fixes(&folder);
    assert_eq!((all.len(), &all[0]["patches"]), (2, &all[1]["patches"]));
    assert_eq!(folder.run(&format!("fix --apply {}", each(&all[0]["patches"], "id")[0])).status, 0);
    assert!(read(&folder).ends_with(b"rule_start\nR1 when A then B\nrule_end\n"));
}

#[test]
fn where_nothing_verifies_it_says_what_stood_in_the_way() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start R when A then C rule_end
         concern_start c when A then B concern_end purpose_start g when A then B purpose_end",
    ));
    let run = folder.run("fix");
    assert!(run.status == 1 && run.stdout.contains("it would block purpose g"), "{run:?}");
    let outlawing = "rule_start R when A then B rule_end concern_start c when A then B concern_end";
    for patch in
        fixes(&Folder::with_rules(&with_definitions(outlawing)))[0]["patches"].as_array().unwrap()
    {
        let after = patched(with_definitions(outlawing).as_bytes(), patch, utf8);
        let folder = Folder::with_rules(std::str::from_utf8(&after).unwrap());
        assert_eq!(folder.run("conflicts").status, 0, "{patch}");
    }
}

#[test]
fn writing_keeps_the_encoding_the_line_ends_and_the_comments() {
    let text = with_definitions(
        "rule_start\n\t// Café.\n\tR1 when A then C // été\nrule_end\nconcern_start c when A then B concern_end",
    );
    let utf16: fn(&str) -> Vec<u8> =
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: fn(&str) -> Vec<u8> = |text| text.chars().map(|it| it as u8).collect();
    for (mark, encode) in [("\u{feff}", utf16), ("", latin), ("\u{feff}", utf8)] {
        let saved = |text: &str| encode(&format!("{mark}{}", text.replace('\n', "\r\n")));
        let folder = Folder::with(&[]);
        folder.write("rules.sleec", saved(&text));
        let patch = &fixes(&folder)[0]["patches"][0];
        assert_eq!(read(&folder), saved(&text));
        let apply = format!("fix --apply {}", patch["id"].as_str().unwrap());
        assert_eq!(folder.run(&apply).status, 0);
        let expected = saved(&text.replace("été\n", "été\n\tPrevent_c when A then not B\n"));
        assert_eq!(
            (read(&folder), patched(&saved(&text), patch, encode)),
            (expected.clone(), expected)
        );

        let edited = saved(&text.replace("Café", "Thé"));
        folder.write("rules.sleec", &edited);
        let stale = folder.run(&apply);
        assert!(stale.status == 2 && stale.stderr.contains("has changed"), "{stale:?}");
        assert_eq!(read(&folder), edited);
    }
}

#[test]
fn a_walkthrough_writes_nothing_unless_a_patch_is_chosen() {
    let text = fs::read_to_string(project().join("case-studies/exam-proctor.sleec")).unwrap();
    let folder = Folder::with_rules(&text);
    for answers in ["", "q\n", "nonsense\ns\n9\nq\n"] {
        assert_eq!(Run::with_input(&mut folder.command("fix --interactive"), answers).status, 1);
        assert_eq!(read(&folder), text.as_bytes());
    }
}

#[test]
fn the_first_patch_again_and_again_leaves_each_case_study_clean_and_as_it_was_meant() {
    for study in ["medication-robot", "exam-proctor", "farm-drone", "home-care-robot"] {
        let [rules, scenarios] = ["sleec", "scenarios"].map(|it| {
            fs::read_to_string(project().join(format!("case-studies/{study}.{it}"))).unwrap()
        });
        let is_no_duty = |it: &&str| it.contains("must not") || !it.starts_with("  m");
        let prohibitions = scenarios.split("\n\n").filter(|it| it.contains("must not"));
        let prohibitions = prohibitions.flat_map(str::lines).filter(is_no_duty);
        let prohibitions = Vec::from_iter(prohibitions).join("\n");
        for (option, kept) in [("", &scenarios), ("--no-keep", &prohibitions)] {
            let folder = Folder::with(&[("rules.sleec", &rules), ("rules.scenarios", kept)]);
            let test = || folder.run("test rules.sleec rules.scenarios");
            assert_eq!(test().status, 0, "{study}");
            let command = &mut folder.command(&format!("fix --interactive {option}"));
            let run = Run::with_input(command, &"1\n".repeat(30));
            let statuses =
                [folder.run("check"), folder.run("realizability"), test()].map(|it| it.status);
            assert_eq!((run.status, statuses), (0, [0; 3]), "{study} {option}: {}", run.stdout);
        }
    }
}

#[test]
fn nearly_every_finding_in_reserve_gets_a_patch() {
    let Some(reserve) = shared("reserve") else { return };
    let mut studies = sleec_files(&reserve);
    studies.retain(|path| !path.to_string_lossy().contains("corrected"));
    let output = Run::of(wfcheck().args(["fix", "--format", "json"]).args(studies)).json();
    let all = output["fixes"].as_array().unwrap();
    let mended = all.iter().filter(|fix| !fix["patches"][0].is_null()).count();
    assert!(all.len() == 63 && mended >= 62, "{mended} of {}", all.len());
}

/// The names in each finding of a whole check, the number of unknowns, and whether it is realizable.
fn whole_check(text: &[u8]) -> (BTreeSet<String>, usize, bool) {
    let folder = Folder::with(&[]);
    folder.write("rules.sleec", text);
    let file = folder.run("check --format json").files().remove(0);
    let results = file["results"].as_array().unwrap();
    let is_single = |it: &&Value| it["check"] != "situational" && it["check"] != "redundancy";
    let issues = results.iter().filter(|it| it["verdict"] == "issue").filter(is_single);
    let issues = issues.map(|it| format!("{} {}", it["check"], it["name"]));
    let conflicts =
        file["conflicts"].as_array().unwrap().iter().map(|it| each(&it["rules"], "name").join(" "));
    let unknowns = results.iter().filter(|it| it["verdict"] == "unknown").count();
    (issues.chain(conflicts).collect(), unknowns, file["realizability"]["verdict"] == "ok")
}

/// A patch is verified only against what it can affect. This checks the whole patched file.
#[test]
fn a_whole_check_finds_nothing_new_after_any_patch() {
    let folders = ["tests/game", "tests/conflicts", "case-studies"];
    let mut patches = 0;
    for path in folders.iter().flat_map(|it| sleec_files(&project().join(it))) {
        let text = fs::read(&path).unwrap();
        let all =
            Run::of(wfcheck().args(["fix", "--no-keep", "--format", "json"]).arg(&path)).json();
        let before = std::cell::LazyCell::new(|| whole_check(&text));
        for fix in all["fixes"].as_array().unwrap() {
            for patch in fix["patches"].as_array().unwrap() {
                let after = whole_check(&patched(&text, patch, utf8));
                let is_gone = fix["check"] != "situational"
                    || !after.0.contains(&each(&fix["items"], "name").join(" "));
                let is_no_worse =
                    after.0.is_subset(&before.0) && after.1 <= before.1 && after.2 >= before.2;
                assert!(is_gone && is_no_worse, "{path:?}: {patch}\n{:?}\n{after:?}", *before);
                patches += 1;
            }
        }
    }
    assert!(patches > 200, "{patches}");
}

#[test]
fn the_text_and_the_page_show_the_patches() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start\n  R1 when A and {p} then B\n  R2 when A and {risk} < high then not B\nrule_end",
    ));
    let text = folder.run("fix").stdout;
    let ids =
        each(&fixes(&folder)[0]["patches"], "id").into_iter().map(String::from).collect::<Vec<_>>();
    insta::assert_snapshot!(ids.iter().fold(text, |text, id| text.replace(id, "12345678")));
    let page = folder.run("check --format html").stdout;
    assert!(ids.iter().all(|id| page.contains(id)) && !page.contains("< high"));
}

#[test]
fn a_clause_that_has_to_go_is_taken_out_whole() {
    let concern = "concern_start c when A then not B concern_end";
    let table = [
        ("R when A and (p or q) then B", concern, "R when A then B"),
        ("R when A then B unless p", concern, "R when A then B"),
        (
            "R when A then B unless p then C",
            "purpose_start g when A and p then not C eventually purpose_end",
            "R when A then B unless p",
        ),
    ];
    for (rules, rest, first) in table {
        let patches = new_lines(&format!("rule_start\n{rules}\nrule_end\n{rest}"));
        assert_eq!(
            patches.iter().find(|it| it.starts_with("R ")),
            Some(&first.to_owned()),
            "{patches:?}"
        );
    }
}

#[test]
fn each_overlapping_rule_but_the_first_can_go() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start\nR1 when A then B\nR2 when A and p then B\nR3 when A and not p then B\nrule_end",
    ));
    let removed =
        fixes(&folder).into_iter().map(|it| each(&it["patches"], "summary")[0][..2].to_owned());
    assert_eq!(Vec::from_iter(removed), ["R3", "R2", "R3"]);
}

#[test]
fn the_allow_of_a_removed_rule_hides_nothing_else() {
    let allow = "// wfcheck: allow(situational with R4) agreed";
    for removed in
        [format!("{allow}\nR2 when A and p then B"), format!("R2 when A and p then B {allow}")]
    {
        let folder = Folder::with_rules(&with_definitions(&format!(
            "rule_start\nR1 when A then B {allow}\n{removed}\nR3 when C then B\nR4 when D then not B\nrule_end"
        )));
        let removal = fixes(&folder).into_iter().find(|it| it["check"] == "redundancy").unwrap();
        assert_eq!(
            folder.run(&format!("fix --apply {}", each(&removal["patches"], "id")[0])).status,
            0
        );
        assert_eq!(String::from_utf8(read(&folder)).unwrap().matches("agreed").count(), 2);
        assert_eq!(folder.run("conflicts").status, 1);
    }
}

#[test]
fn skipping_a_finding_skips_no_other_of_that_name() {
    let folder = Folder::with_rules(&with_definitions(
        "rule_start\nR when A then B\nS when A and p then B\nS when A and q then B\nrule_end",
    ));
    Run::with_input(&mut folder.command("fix -i"), "s\n1\n");
    let text = String::from_utf8(read(&folder)).unwrap();
    assert!(text.contains("and p") && !text.contains("and q"), "{text}");
}
