//! Files as people write and save them, through the real binary.

mod common;

use common::{Folder, Run, each, shared, sleec_files, wfcheck};
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

/// Its one issue is a situational conflict between the rules on lines 9 and 10.
const CLEAN: &str = "def_start
    event Arrivée
    event Alarm
    event Unlock
    measure staff: numeric
    measure danger: scale(mild, grave)
def_end
rule_start // agreed in the café
    R1 when Arrivée and ({staff} <= -1) then not Unlock within 1209600 seconds
    R2 when Alarm and ({danger} <> mild) then Unlock within 5400 seconds
rule_end
";

fn check(bytes: impl AsRef<[u8]>) -> Run {
    let folder = Folder::with(&[]);
    folder.write("rules.sleec", bytes);
    folder.run("check --format json")
}

fn lines(list: &Value) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry["line"].clone()).collect()
}

#[track_caller]
fn assert_only_the_conflict(run: &Run) {
    assert_only_a_conflict(run, [9, 10]);
}

#[track_caller]
fn assert_only_a_conflict(run: &Run, between: [u64; 2]) {
    assert_eq!(run.status, 1, "{run:?}");
    let file = &run.files()[0];
    let conflicts = file["conflicts"].as_array().unwrap();
    assert_eq!(
        conflicts.iter().map(|it| lines(&it["rules"])).collect::<Vec<_>>(),
        [json!(between)]
    );
    for result in file["results"].as_array().unwrap() {
        let expected = if result["check"] == "situational" { "issue" } else { "ok" };
        assert_eq!(result["verdict"], expected, "{result}");
    }
}

#[test]
fn every_way_to_save_a_file_gives_the_same_report() {
    let clean = check(CLEAN);
    assert_only_the_conflict(&clean);
    for text in [CLEAN, CLEAN.trim_end(), &CLEAN.replace('\n', "\r\n"), &CLEAN.replace('\n', "\r")]
    {
        let mut saved = vec![encoding_rs::WINDOWS_1252.encode(text).0.into_owned()];
        for text in [text.to_owned(), format!("\u{FEFF}{text}")] {
            saved.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            saved.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
            saved.push(text.into_bytes());
        }
        for bytes in saved {
            assert_eq!(check(bytes), clean);
        }
    }
}

#[test]
fn every_way_to_type_a_file_gives_the_same_conflict() {
    let told = |run: Run| run.files()[0]["conflicts"][0]["message"].clone();
    let clean = told(check(CLEAN));
    let decomposed: String = "when Arrivée".nfd().collect();
    for (written, typed) in [
        (" ", "\t"),
        (" ", "\u{A0}"),
        (" ", "\u{200B}"),
        ("when Arrivée", &decomposed),
        ("café", "食堂, кафе, مقهى ☕"),
        ("when", "WHEN"),
        ("_start", "_Start"),
        ("<= -", "≤ −"),
        ("{staff} <= -1", "{staff} <= –1"),
        ("<>", "≠"),
        ("<>", "!="),
        ("1209600 seconds", "2 weeks"),
        ("5400 seconds", "1.5 hours"),
        ("5400 seconds", "90 min"),
        ("5400 seconds", "5400 s"),
        ("(mild, grave)", "{mild, grave}"),
        ("R1 ", "R1: "),
        ("R1 ", "R1 := "),
        ("rule_end", "rule_end purpose_start purpose_end def_start def_end"),
        ("    R2", "rule_end rule_start R2"),
    ] {
        assert!(CLEAN.contains(written), "{written}");
        let run = check(CLEAN.replace(written, typed));
        assert_only_the_conflict(&run);
        assert_eq!(run.files()[0]["diagnostics"], json!([]), "{typed}");
        assert_eq!(told(run), clean, "{typed}");
    }
}

/// A file's name, its exit status, and the line and some words of each of its diagnostics.
type Outcome = (&'static str, i32, &'static [(u64, &'static [&'static str])]);

const OUTCOMES: &[Outcome] = &[
    ("clean", 1, &[]),
    ("either-event", 2, &[(9, &["one trigger event", "a rule for each"])]),
    ("empty", 2, &[(1, &["the file is empty", "def_start"])]),
    ("fluent", 1, &[(7, &["the state `burning` is never used"])]),
    ("measure-as-trigger", 2, &[(9, &["`assents` is a measure", "add `and {assents}`"])]),
    ("negated-trigger", 2, &[(9, &["an event that happens", "deadline", "`otherwise`"])]),
    ("no-unit", 2, &[(9, &["the deadline needs a unit"])]),
    ("paper-notation", 1, &[]),
    ("repeated-name", 1, &[(10, &["another rule is called `R1`"])]),
    ("saved-as-rtf", 2, &[(1, &["rich text (RTF)", "save it as plain text"])]),
    ("scale-in-braces", 1, &[]),
    ("two-typos", 2, &[(9, &["did you mean `Fall`"]), (10, &["did you mean `high`"])]),
    ("typed-in-a-word-processor", 1, &[]),
    ("utf16", 1, &[]),
    ("wrong-block-word", 2, &[(12, &["did you mean `relation_start`"])]),
];

#[test]
fn every_shared_case_has_its_listed_outcome() {
    let Some(folder) = shared("cases/input") else { return };
    let paths = sleec_files(&folder);
    assert_eq!(paths.len(), OUTCOMES.len());
    for &(name, status, expected) in OUTCOMES {
        let path = folder.join(name).with_extension("sleec");
        let run = Run::of(wfcheck().args(["check", "--format", "json"]).arg(&path));
        assert_eq!(run.status, status, "{run:?}");
        let found = run.files()[0]["diagnostics"].as_array().unwrap().clone();
        assert_eq!(found.len(), expected.len(), "{run:?}");
        for (found, (line, words)) in found.iter().zip(expected) {
            let said = format!("{} {}", found["message"], found["help"]);
            assert!(found["line"] == *line && words.iter().all(|it| said.contains(it)), "{found}");
            assert_eq!(found["severity"], if status == 2 { "error" } else { "warning" });
        }
        if status == 1 {
            // One more definition moves the rules down.
            assert_only_a_conflict(&run, if name == "fluent" { [10, 11] } else { [9, 10] });
        }
        if name == "repeated-name" {
            let text = Run::of(wfcheck().arg("check").arg(&path)).stdout;
            assert!(text.contains("R1 (line 9) and R1 (line 10)"), "{text}");
        }
    }
}

#[test]
fn documents_are_named_and_never_printed() {
    for (bytes, what) in [
        (&b"{\\rtf1\\ansi secret}"[..], "RTF"),
        (b"PK\x03\x04secret", "Word"),
        (b"%PDF-1.4 secret", "PDF"),
        (b"\x89PNG\r\n\x1A\n\0secret", "binary"),
    ] {
        let run = check(bytes);
        let diagnostics = &run.files()[0]["diagnostics"];
        assert_eq!((run.status, each(diagnostics, "code")), (2, vec!["not-plain-text"]));
        assert!(run.stdout.contains(what) && !run.stdout.contains("secret"), "{run:?}");
    }
}

#[test]
fn hidden_side_files_are_passed_over_unless_they_are_named() {
    let folder = Folder::with(&[("ours.sleec", CLEAN), ("._ours.sleec", "\0\u{5}\u{16}\u{7}")]);
    folder.write("~$ours.sleec", "\0");
    #[cfg(unix)]
    std::os::unix::fs::symlink("me@here.1234", folder.path().join(".#ours.sleec")).unwrap();
    for arguments in ["check --format json", "check --format json ."] {
        let run = folder.run(arguments);
        assert_eq!((run.status, run.files().len()), (1, 1), "{run:?}");
    }
    assert_eq!(folder.run("check ._ours.sleec").status, 2);
}
