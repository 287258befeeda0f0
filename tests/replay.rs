//! `wfcheck replay`: verdicts, counts, formats of logs and their errors.

mod common;

use common::{Folder, Run};
use serde_json::{Value, json};

const DEFINITIONS: &str = "def_start event A event B event C event Café measure p: boolean
    measure n: numeric measure risk: scale(low, high) def_end\n";
const RULE: &str = "rule_start R when A and p and risk = high then B within n seconds rule_end";

fn run(blocks: &str, log: impl AsRef<[u8]>, flags: &str) -> Run {
    let folder = Folder::with_rules(&format!("{DEFINITIONS}{blocks}"));
    folder.write("log", log);
    folder.run(&format!("replay rules.sleec log {flags}"))
}

/// The results of `when A then …` as a rule and as a concern.
fn both(response: &str, rows: &str) -> (Value, Value) {
    let blocks = format!(
        "rule_start R when A then {response} rule_end
         concern_start K when A then {response} concern_end"
    );
    let found = run(&blocks, format!("time,event,p\n{rows}"), "--format json").json();
    (found["rules"][0].clone(), found["concerns"][0].clone())
}

#[test]
fn demands_are_broken_or_pending() {
    for (response, rows, broken, pending) in [
        ("B within 5 seconds", "0,A\n5,", 0, 1),
        ("B within 5 seconds", "0,A\n1,A\n3,A\n7,", 2, 1),
        ("B eventually", "0,A\n1,A\n999,", 0, 2),
        ("B within 5 seconds until C", "0,A\n5,C\n9,", 0, 0),
        ("B within 5 seconds otherwise {C unless p}", "0,A,no\n4,,yes\n9,,no", 0, 0),
        ("B within 5 seconds otherwise {C unless p}", "0,A,yes\n4,,no\n9,,yes", 1, 0),
        ("not B within 5 seconds", "0,A\n2,A\n6,B", 1, 0),
    ] {
        let (rule, _) = both(response, rows);
        assert_eq!([&rule["broken"], &rule["pending"]], [broken, pending], "{response} on {rows}");
    }
}

#[test]
fn an_absence_counts_once_the_log_covers_it() {
    for (rows, status) in
        [("0,A\n4,", "undecided"), ("0,A\n5,", "occurred"), ("0,A\n5,B", "absent")]
    {
        assert_eq!(both("not B within 5 seconds", rows).1["status"], status);
    }
}

#[test]
fn merged_firings_keep_the_verdict_and_own_up_to_lost_counts() {
    let firings: String = (0..3000).map(|time| format!("{time},A\n")).collect();
    let after = |response, rows| both(response, &format!("{firings}{rows}"));
    let (rule, _) = after("not B within 1 day", "4000,B");
    assert_eq!((&rule["broken"], &rule["counts_are_exact"]), (&json!(3000), &json!(true)));
    assert_eq!(after("not B within 1 day", "89399,B").0["broken"], 1);
    assert_eq!(after("not B within 1 day", "89400,B").0["broken"], 0);
    assert_eq!(after("not B within 1 day", "86401,B").1["status"], "occurred");
    assert_eq!(after("B within 1 day", "").0["pending"], 3000);
    assert_eq!(after("B within 1 day", "89399,B").1["status"], "occurred");
    assert_eq!(after("B within 1 day", "88000,").1["facts"][0]["counts_are_exact"], false);
    let (rule, _) = after("B within 1 day", "86401,B");
    assert_eq!((&rule["broken"], &rule["counts_are_exact"]), (&json!(1), &json!(false)));
}

#[test]
fn every_format_gives_the_same_violation() {
    let plain = "time,event,p,n,risk\n0,Café,true,5,high\n10,A,,,\n16,B,,,\n";
    let states = r#"[{"time":0},{"time":10,"events":["A"],"measures":{"p":true,"n":5,"risk":"high"}},
        {"time":16,"events":["A","B"]}]"#;
    let logs: [Vec<u8>; 9] = [
        plain.into(),
        format!("\u{FEFF}{}", plain.replace(',', "\t").replace('\n', "\r")).into(),
        format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.chars().map(|it| it as u8).collect(),
        "sep=;\r\nWard 3\r\n Time ;EVENT;P;n;Risk;\r\n;;\r\n0;;YES;5,0;High\r\n10;C, A\r\n16;B".into(),
        "time,event,p,n,risk\n1970-01-01T01:00:10+01:00,A C,1,5,high\n1970-01-01 00:00:16Z,B".into(),
        "{\"time\":0,\"p\":true,\"n\":5,\"risk\":\"high\"}\n{\"time\":10,\"event\":\"A\"}\n{\"time\":16}".into(),
        states.into(),
        format!(r#"{{"rules":[{{"name":"R"}}],"situation":{states},"message":""}}"#).into(),
    ];
    for log in logs {
        let run = run(RULE, &log, "--format json");
        let rule = &run.json()["rules"][0];
        assert_eq!((run.status, &rule["fired"]), (1, &json!(1)), "{run:?}");
        let violation = &rule["violations"][0];
        assert_eq!([&violation["fired"]["time"], &violation["time"]], [10, 15]);
    }
}

#[test]
fn errors_have_a_line_and_advice() {
    for (log, line, advice) in [
        ("time,event,rsk\n", 1, "did you mean `risk`?"),
        ("time,event\r\n\r\n0,B\r\n\r\n1,Cafe\r\n", 5, "did you mean `Café`?"),
        ("time,event\n5,B\n4,B", 3, "sort the rows"),
        ("time,event\n01/02/2025 10:00,B", 2, "year first"),
        ("time,event\n45000.25,B", 2, "spreadsheet's date"),
        ("time,event\n2025-01-01T10:00,B\n2025-01-01T11:00Z,B", 3, "in one way"),
        ("time;event;n\n0;B;1,500", 2, "thousands"),
        ("time,event\n1.74E+09,B", 2, "exponent"),
        ("time,event\n0,B,7", 2, "no name"),
        ("time,event,p\n0,B,\n1,A,", 3, "give `p` a value"),
        ("{\"time\":0}\n\n{\"time\":1,\"risk\":\"hihg\"}", 3, "did you mean `high`?"),
        ("{\"time\":0}\n{\"time\":1,", 2, "bad JSON"),
        ("", 1, "no rows"),
    ] {
        let Run { status, stderr, .. } = run(RULE, log, "");
        assert_eq!(status, 2, "{log}");
        assert!(stderr.contains(&format!("log:{line}:")) && stderr.contains(advice), "{stderr}");
    }
}

#[test]
fn standard_input_is_read_and_names_can_be_ignored() {
    let folder = Folder::with_rules(&format!("{DEFINITIONS}{RULE}"));
    let mut command = folder.command("replay rules.sleec - --ignore note --ignore Beep");
    let run = Run::with_input(&mut command, "time,event,note\n0,Beep,fine\n");
    assert_eq!(run.status, 0);
    assert!(run.stdout.contains("Never fired: R."), "{run:?}");
}

#[test]
fn a_complete_run_leaves_nothing_pending() {
    let blocks = "rule_start R when A then B within 5 seconds otherwise C eventually rule_end
        concern_start K when A then not B eventually concern_end";
    let states = r#"[{"time": 0, "events": ["A"]}]"#;
    for (log, flag, status, concern) in [
        (states.to_owned(), "", 0, "undecided"),
        (format!(r#"{{"situation": {states}}}"#), "", 0, "undecided"),
        (states.to_owned(), "--complete", 1, "occurred"),
        (format!(r#"{{"trace": {states}}}"#), "", 1, "occurred"),
    ] {
        let run = run(blocks, &log, &format!("--format json {flag}"));
        assert_eq!(
            (run.status, &run.json()["concerns"][0]["status"]),
            (status, &json!(concern)),
            "{log}"
        );
    }
    assert_eq!(both("B eventually otherwise C", "0,A C\n9,").0["pending"], 0);
}

#[test]
fn firings_that_wait_in_a_queue_are_each_counted() {
    let times = || (0..6000).filter(|it| it % 7 != 3);
    let rows = String::from_iter(times().map(|it| format!("{it},A\n")));
    let count =
        |range: std::ops::Range<i32>| json!(times().filter(|it| range.contains(it)).count());
    for (response, last, broken, pending) in [
        ("B within 10000 seconds otherwise C", "12000,", 0..2000, 2000..6000),
        ("B within 10000 seconds otherwise C", "12000,B", 0..2000, 0..0),
        ("B within [9000 seconds, 9500 seconds]", "12000,B", 0..2500, 3001..6000),
    ] {
        let (rule, _) = both(response, &format!("{rows}{last}"));
        assert_eq!(
            [&rule["broken"], &rule["pending"]],
            [&count(broken), &count(pending)],
            "{response}"
        );
    }
}

#[test]
fn no_row_is_lost_or_reordered_in_silence() {
    let blocks = "rule_start R when A then B rule_end";
    for (log, status, words) in [
        (
            "time,event,note\n0,B,\"5 inch\n1,A,\n2,,",
            2,
            "log:2: a quote on this line is not closed",
        ),
        (
            "time,event,note\n0,B,\"5 inch\n1,A,\n2,,\"x\"",
            2,
            "log:2: a quote on this line is not closed",
        ),
        ("time,event,note\n0,B,\"two\nlines, 3, see above\"\n1,A,\n2,,", 1, ""),
        ("time,event\n10.9,A\n10.1,B", 2, "log:3: time goes backwards"),
        ("time,event\n0:00:01.25,A\n0:00:01.5,B\n0:00:02,", 0, ""),
        ("[Robot log]\ntime,event\n0,A\n1,", 1, ""),
    ] {
        let run = run(blocks, log, "--ignore note");
        assert!(run.status == status && run.stderr.contains(words), "{log}: {run:?}");
    }
}
