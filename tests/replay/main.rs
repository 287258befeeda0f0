//! `wfcheck replay`: verdicts, counts, formats of logs and their errors.

#[path = "../common/mod.rs"]
mod common;
mod past;
mod priorities;

use common::{Folder, Run};
use serde_json::{Value, json};
use wfcheck::{Options, Specification, TimeUnit};

const DEFINITIONS: &str = "def_start event A event B event C event Café measure p: boolean
    measure n: numeric measure risk: scale(low, high) def_end\n";
const RULE: &str = "rule_start R when A and p and risk = high then B within n seconds rule_end";

fn run(blocks: &str, log: impl AsRef<[u8]>, flags: &str) -> Run {
    run_with("", blocks, log, flags)
}

/// The same with further definitions.
fn run_with(definitions: &str, blocks: &str, log: impl AsRef<[u8]>, flags: &str) -> Run {
    let definitions = DEFINITIONS.replace("def_end", &format!("{definitions} def_end"));
    let folder = Folder::with_rules(&format!("{definitions}{blocks}"));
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

const CARE: &str =
    "def_start event Fall event CallHelp event Smoke event Stop event Halt event Move
    event Record measure consent: boolean measure celsius: numeric def_end rule_start
    Help when Fall then CallHelp within 5 minutes
    Heat when Smoke and celsius > 1200 then CallHelp
    Private never Record when not consent
    Halts when Stop then Halt
    Rests when Stop then not Move within 10 seconds rule_end";

fn care(log: &str, flags: &str) -> Run {
    let folder = Folder::with_rules(CARE);
    folder.write("log", log);
    folder.run(&format!("replay rules.sleec log {flags}"))
}

/// The names of the broken rules, and the notes.
fn verdict(log: &str, flags: &str) -> (String, String) {
    let found = care(log, &format!("{flags} --format json")).json();
    let rules = found["rules"].as_array().unwrap_or_else(|| panic!("{log}: {found}")).iter();
    let broken = rules.filter(|it| it["broken"] != 0).map(|it| it["name"].as_str().unwrap());
    (Vec::from_iter(broken).join(" "), found["log"]["notes"].to_string())
}

#[test]
fn plain_numbers_are_read_in_their_unit() {
    for (fall, in_time, late, flags, note) in [
        ("1740821400000", "1740821460000", "1740821701000", "", "milliseconds since 1970"),
        ("1740821400000000", "1740821700999999", "1740821701000000", "", "microseconds since"),
        ("1740821400000000000", "1740821700000000001", "1740821701000000000", "", "nanoseconds"),
        ("1740821400", "1740821700", "1740821701", "", "[]"),
        ("0", "300000", "301000", "--time-unit ms", "[]"),
        ("0", "300000000", "301000000", "--time-unit us", "[]"),
        ("0", "300000000000", "301000000000", "--time-unit ns", "[]"),
        ("1740821400000", "1740821400300", "1740821400301", "--time-unit s", "[]"),
        ("45000.25", "45300.5", "45301", "--time-unit s", "fractions of a second"),
        ("20250301095900", "20250301100400", "20250301100401", "", "digits of a date"),
        ("202503010959", "202503011004", "202503011005", "", "digits of a date"),
        ("20250301095900000", "20250301100400999", "20250301100401000", "", "digits of a date"),
        ("0.120", "12.345", "301.345", "", "fractions of a second"),
        ("2025/03/01T09:30:00.5", "2025/03/01T09:35:00.6", "2025.3.1 9:35:01", "", "fractions"),
        ("9:30:00.5", "9:35:00.5", "9:35:01", "", "fractions of a second"),
    ] {
        for (help, expected) in [(in_time, ""), (late, "Help")] {
            let quoted =
                |time: &str| if time.contains(':') { format!("{time:?}") } else { time.into() };
            let row = |time, event| format!(r#"{{"time": {}, "event": "{event}"}}"#, quoted(time));
            let rows = [row(fall, "Fall"), row(help, "CallHelp")];
            let table = format!("time,event\n{fall},Fall\n{help},CallHelp");
            for log in [table, rows.join("\n"), format!("[{}]", rows.join(","))] {
                let (broken, notes) = verdict(&log, flags);
                assert_eq!(broken, expected, "{log}");
                assert!(notes.contains(note), "{log}: {notes}");
            }
        }
    }
    assert_eq!(verdict("time_ms,event\n0,Fall\n300000,CallHelp", "").0, "");
    let log = "time,event,consent\n1740821400000,Stop Halt,yes\n1740821402000,Move,";
    assert!(care(log, "").stdout.contains("Move happened at 2025-03-01T09:30:02Z"));
}

#[test]
fn numbers_that_may_not_be_seconds_are_refused_or_noted() {
    for (first, second, status, words) in [
        ("20250301", "20250302", 2, "could be seconds or a date"),
        ("0.395833333", "0.402777778", 2, "fraction of a day"),
        ("45717.395833", "45717.402778", 2, "spreadsheet's date"),
        ("638764182000000000", "638764182600000000", 2, "--time-unit"),
        ("0", "1740821400000", 2, "looks like milliseconds"),
        ("20250301093000", "20250301096100", 2, "date in digits"),
        ("0.375", "0.5", 0, "fractions of a day"),
        ("0.395833333", "1.402777778", 0, "spreadsheet's days"),
        ("45717", "45718", 0, "day numbers"),
        ("093000", "093100", 0, "time of day"),
        ("2025030109", "2025030110", 0, "date and an hour"),
    ] {
        let run = care(&format!("time,event\n{first},Fall\n{second},CallHelp"), "--format json");
        assert!(run.status == status && run.stdout.contains(words), "{first}: {run:?}");
    }
}

#[test]
fn a_date_column_and_a_time_column_are_joined() {
    for log in [
        "date,time,event\n2025-03-01,09:30:00,Fall\n2025-03-02,09:31:00,CallHelp",
        "Event;Time;Date\nFall;9:30;2025/3/1\nCallHelp;9:31;2025/3/2",
        "day,time of day,event\n20250301,093000,Fall\n20250302,093100,CallHelp",
        "event_date,event_time,event\n2025-03-01 00:00:00,9:30:00 AM,Fall\n2025-03-01,9:31 PM,CallHelp",
        "date,timestamp,event\n2025-03-01,2025-03-01T09:30,Fall\n2025-03-02,2025-03-02T09:31,CallHelp",
        "date,event\n2025-03-01 09:30,Fall\n2025-03-02,CallHelp",
        r#"{"time": "09:30:00", "date": "2025-03-01", "event": "Fall"}
           {"date": "2025-03-02", "time": "09:31:00", "event": "CallHelp"}"#,
    ] {
        let run = care(log, "");
        assert!(run.status == 1 && run.stdout.contains("at 2025-03-01T09:30:00"), "{log}: {run:?}");
    }
    for (row, words) in [
        ("01/03/2025,09:30:00", "year first"),
        ("45717,09:30:00", "numbers of days"),
        ("2025-03-01,12", "cannot join"),
        ("2025-03-01,0.3958", "cannot join"),
        ("2025-03-01,2025-03-02T09:30", "cannot join"),
        (",09:30:00", "no date"),
    ] {
        let run = care(&format!("date,time,event\n{row},Fall"), "");
        assert!(run.status == 2 && run.stderr.contains(words), "{row}: {run:?}");
    }
}

#[test]
fn decimals_are_compared_as_they_stand() {
    for (celsius, broken) in
        [("1200.5", "Heat"), ("1200.000", ""), ("1199.99", ""), ("1200.0000000000000001", "Heat")]
    {
        let lines = format!(r#"{{"time":0,"event":"Smoke","celsius":{celsius}}} {{"time":60}}"#);
        for log in [format!("time,event,celsius\n0,Smoke,{celsius}\n60,,"), lines] {
            assert_eq!(verdict(&log, "").0, broken, "{log}");
        }
    }
    for (condition, value) in [
        ("n + n + n + 1 = 13 * n", "0.1"),
        ("n * n * 100 = 121", "-1.1"),
        ("n < 0 and n > -1", "-0.5"),
        ("n * 10000000 = 15", "1.5e-6"),
        ("n = 1250", "1.25E+3"),
        ("n * 2 = 3", "1.500"),
    ] {
        let blocks = format!("rule_start R never A when {condition} rule_end");
        let log = format!(r#"{{"time": 0, "event": "A", "measures": {{"n": {value}}}}}"#);
        assert_eq!(run(&blocks, log, "").status, 1, "{condition}");
    }
    for (limit, rows, status) in [
        ("n minutes", "0,A,1.5\n90,B", 0),
        ("n minutes", "0,A,1.5\n91,B", 1),
        ("n seconds", "0,A,2.5\n3,B", 1),
        ("n seconds", "0.9,A,2.5\n3.2,B", 0),
        ("[n seconds, 9 seconds]", "0,A,2.5\n2,B\n10,", 1),
        ("[n seconds, 9 seconds]", "0,A,2.5\n3,B\n10,", 0),
        ("n seconds", "0.5,A,-0.25\n0.75,B\n1,", 1),
    ] {
        let blocks = format!("rule_start R when A then B within {limit} rule_end");
        assert_eq!(run(&blocks, format!("time,event,n\n{rows}"), "").status, status, "{rows}");
    }
}

#[test]
fn three_digits_after_a_mark_are_decimals_only_with_a_reason() {
    for (log, status, words) in [
        ("time,event,celsius\n0,Smoke,\"1,500\"", 2, "thousands"),
        ("time;event;celsius\n0;Smoke;1.500", 2, "thousands"),
        ("time;event;celsius\n0;;2,5\n1;Smoke;1.500", 2, "thousands"),
        ("time;event;celsius\n0;;2,5\n1;Smoke;1,500\n2;;", 0, "\"notes\": []"),
        ("time,event,celsius\n0,Smoke,1.500\n1,,", 0, "read as a decimal point"),
        ("time,event,celsius\n0,Smoke,1.500\n1,,2.5", 0, "\"notes\": []"),
    ] {
        let run = care(log, "--format json");
        assert!(run.status == status && run.stdout.contains(words), "{log}: {run:?}");
    }
}

#[test]
fn rows_within_a_second_keep_their_order() {
    for (rows, broken) in [
        ("10.1,Record,no\n10.9,,yes", "Private"),
        ("10.1,Record,yes\n10.9,,no", ""),
        ("10.1,Record,no\n10.1,,yes", ""),
        ("40.1,Move,yes\n40.5,Stop,\n40.6,Halt,\n60,,", ""),
        ("40.1,Halt,yes\n40.5,Stop,\n60,,", "Halts"),
        ("40.5,Halt Move,yes\n40.5,Stop,\n60,,", "Rests"),
        ("40.5,Stop Halt,yes\n50.1,,\n50.9,Move,", "Rests"),
        ("40.5,Stop Halt,yes\n51.0,Move,", ""),
    ] {
        assert_eq!(verdict(&format!("time,event,consent\n{rows}"), "").0, broken, "{rows}");
    }
    for (response, rows, broken) in [
        ("not B until C", "0,A\n5.1,B\n5.2,C", 1),
        ("not B until C", "0,A\n5.1,C\n5.2,B", 0),
        ("not B until C", "0.1,C\n0.2,A\n5,B", 1),
        ("not B", "0.1,A\n0.2,\n0.3,B", 1),
        ("B within 5 seconds until C", "0,A\n5.1,\n5.9,C", 0),
        ("B within [5 seconds, 6 seconds]", "0.9,A\n5.1,B\n5.2,", 0),
        ("B within 5 seconds otherwise C", "0,A\n5.3,C\n5.9,", 0),
        ("B within 5 seconds otherwise not C", "0,A\n5.3,C\n5.9,", 1),
        ("B within 5 seconds otherwise not C", "0,A\n5.3,C\n5.9,B", 0),
        ("B otherwise C", "0.1,C\n0.2,A\n0.3,", 1),
        ("B otherwise C", "0.2,A\n0.3,C\n0.4,", 0),
        ("B within 5 seconds otherwise {C unless p}", "0,A,no\n5.1,,\n5.9,,yes", 0),
        ("not B within 5 seconds otherwise C", "0,A\n3.2,C\n3.4,B", 1),
        ("not B within 5 seconds otherwise C", "0,A\n3.4,B\n3.6,C", 0),
        ("not B within 5 seconds otherwise {C unless p}", "0,A,no\n3.4,B\n3.6,,yes", 1),
        ("B unless p", "0.1,A,no\n0.2,,yes", 1),
    ] {
        let (rule, _) = both(response, &format!("{rows}\n99,"));
        assert_eq!(rule["broken"], broken, "{response} on {rows}");
    }
    assert_eq!(both("B", "0.1,A\n0.2,").0["pending"], 1);
}

#[test]
fn relations_see_the_order_within_a_second() {
    for (relation, rows, contradicted) in [
        ("witness A B", "0.1,B\n0.2,A", 0),
        ("equal A B", "0.9,A\n1.1,B", 2),
        ("mutualExclusive A B", "0.1,A\n0.2,B", 0),
        ("mutualExclusive A B", "0.1,A\n0.1,B", 1),
        ("happenBefore A B", "0.1,A\n0.2,B", 0),
        ("happenBefore A B", "0.1,B\n0.2,A", 1),
        ("includes A p", "0.1,A,no\n0.2,,yes", 1),
        ("causation A p", "0.1,,yes\n0.2,A,no", 0),
    ] {
        let blocks = format!("{RULE} relation_start {relation} relation_end");
        let log = format!("time,event,p,n,risk\n0,,no,0,low\n{rows}");
        let found = run(&blocks, log, "--format json").json();
        assert_eq!(found["relations"][0]["contradicted"], contradicted, "{relation} on {rows}");
    }
}

#[test]
fn each_key_has_its_own_duties() {
    let rows =
        [(0, "Fall", "alice"), (10, "Fall", "bob"), (60, "CallHelp", "alice"), (999, "", "")];
    let table = rows.map(|(time, event, who)| format!("{time},{event},{who}")).join("\n");
    let objects =
        rows.map(|(time, event, who)| json!({"time": time, "event": event, "Person": who}));
    let table = format!("time,event,person\n{table}");
    for log in
        [&table, &objects.clone().map(|it| it.to_string()).join("\n"), &json!(objects).to_string()]
    {
        let run = care(log, "--per person");
        assert!(
            run.status == 1 && run.stdout.contains("Help was broken 1 time for bob"),
            "{run:?}"
        );
        let found = care(log, "--per person --format json").json();
        let rule = &found["rules"][0];
        assert_eq!((&rule["fired"], &rule["broken_for"]), (&json!(2), &json!(["bob"])));
        assert_eq!(
            (&rule["violations"][0]["key"], &found["log"]["keys"]),
            (&json!("bob"), &json!(2))
        );
        assert_eq!(care(log, "--per persn").status, 2);
    }
    let request = json!({
        "version": 1, "job": "replay", "options": {"per": "person", "time_unit": "s"},
        "rules": {"name": "rules.sleec", "text": CARE}, "log": {"name": "log", "text": table},
    });
    let response = wfcheck::call(&request.to_string(), &Options::default());
    let response: Value = serde_json::from_str(&response).unwrap();
    assert_eq!(response["output"], care(&table, "--per person --format json").json());
    let (rules, options) = (Specification::parse(CARE).unwrap(), Options::default().per("person"));
    let replay = |options| rules.replay_log("log", table.as_bytes(), &options).unwrap();
    assert_eq!(Vec::from_iter(replay(options.clone()).broken_for()), [("Help", "bob")]);
    assert_eq!(replay(options.time_unit(TimeUnit::Milliseconds)).broken().count(), 0);
    for log in ["time,event\n0,Fall", r#"{"time": 0}"#] {
        assert!(care(log, "--per person").stderr.contains("no column `person`"));
    }
}

#[test]
fn a_row_with_no_key_counts_for_all() {
    for (rows, rule, broken_for) in [
        ("0,Fall,,\n9,CallHelp,a,\n999,,,", 0, json!([])),
        ("0,,a,\n1,,b,\n2,Fall,,\n9,CallHelp,a,\n999,,c,", 0, json!(["b", "c"])),
        ("0,Fall,a,\n1,Fall,b,\n9,CallHelp,,\n999,,,", 0, json!([])),
        ("0,,,yes\n1,,a,no\n2,Record,b,\n3,Record,a,", 2, json!(["a"])),
        ("0,,a,yes\n1,,,no\n2,,b,yes\n3,Record,a,\n3,Record,b,", 2, json!(["a"])),
        ("0,,a,yes\n0,,b,no\n1,Record,,", 2, json!(["b"])),
    ] {
        let found =
            care(&format!("time,event,who,consent\n{rows}"), "--per who --format json").json();
        assert_eq!(found["rules"][rule]["broken_for"], broken_for, "{rows}: {found}");
    }
    let late = care("time,event,who,consent\n0,,a,yes\n1,Record,,\n2,,b,yes", "--per who");
    assert!(late.stderr.contains("log:3: for `b`, Private needs `consent`"), "{late:?}");
    assert_eq!(care("time,event,who\n0,Fall,\n999,,", "--per who").status, 1);
}

#[test]
fn a_concern_needs_all_its_facts_for_one_key() {
    let blocks = "rule_start R when C then C rule_end
        concern_start K exists A meanwhile (exists B) concern_end";
    for (last, status, keys) in [("b", "absent", json!([])), ("a", "occurred", json!(["a"]))] {
        let log = format!("time,event,who\n0,A,a\n1,B,{last}");
        let found = run(blocks, log, "--per who --format json").json();
        let concern = &found["concerns"][0];
        assert_eq!((&concern["status"], &concern["keys"]), (&json!(status), &keys));
    }
}

#[test]
fn no_error_advises_passing_over_what_may_matter() {
    for (log, advice) in [
        ("time,event,person\n0,Fall,alice", "use --per `person`"),
        (r#"{"time": 0, "event": "Fall", "person": "alice"}"#, "use --per `person`"),
        ("time,event,datum\n0,Fall,2025-03-01", "call it `date`"),
        ("time,event,action\n0,,Fall", "`event`"),
        ("time,event\n0,FallDetected", "if it stands for Fall"),
        ("time,event\n0,Fall Beep", "if it stands for Fall"),
    ] {
        let Run { status, stderr, .. } = care(log, "");
        let words = Vec::from_iter(stderr.split_whitespace()).join(" ");
        assert!(status == 2 && words.contains(advice) && !words.contains("--ignore"), "{stderr}");
    }
}

#[test]
fn an_array_that_drops_a_value_says_so() {
    let states = r#"[{"time": 0, "consent": true}, {"time": 1, "event": "Record"}]"#;
    let (broken, notes) = verdict(states, "");
    assert!(broken == "Private" && notes.contains("changed a value, first on line 1"), "{notes}");
    assert_eq!(verdict(&format!(r#"{{"situation": {states}}}"#), "").1, "[]");
    assert_eq!(verdict(&states.replace("true", "false"), "").1, "[]");
}

#[test]
fn a_key_stays_on_its_line() {
    let run = care("time,event,who\n0,Fall,\"a\x1b[31m\nb\"\n999,,", "--per who");
    assert_eq!((run.status, run.stdout.matches("for a␛[31m␊b").count()), (1, 2), "{run:?}");
}
