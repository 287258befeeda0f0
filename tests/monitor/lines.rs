//! How lines are read.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use wfcheck::{Options, TimeUnit};

use crate::common::{Folder, Run};
use crate::{LOOK_AHEAD, Talk};

#[test]
fn a_bad_line_gets_an_error_that_names_the_cause_and_changes_nothing() {
    let mut talk = Talk::about("R1 when A and {p} then B within 5 seconds unless {risk} = high");
    talk.say("{'time': 10, 'measures': {'p': true, 'risk': 'low'}}");
    let before = talk.0.save();
    for (line, cause) in [
        ("", "bad JSON"),
        ("[1]", "bad JSON"),
        ("{'time': 11} {'time': 12}", "bad JSON"),
        ("{'events': ['A']}", "needs one `time`"),
        ("{'time': 11, 'time': 12}", "needs one `time`"),
        ("{'time': 9, 'events': ['A']}", "time goes backwards"),
        ("{'time': -1}", "-1"),
        ("{'time': 1e30}", "64 bits"),
        ("{'time': 1767225600000}", "--time-unit"),
        ("{'time': 11, 'events': ['A', 'Z']}", "Z"),
        ("{'time': 11, 'events': ['A'], 'measures': {'p': 'maybe'}}", "maybe"),
        ("{'time': 11, 'measures': {'p': false, 'risc': 'low'}}", "risk"),
        ("{'time': 11, 'may': ['Z']}", "Z"),
        ("{'time': 11, 'may': ['B'], 'events': ['A']}", "records nothing"),
    ] {
        let reply = talk.say(line);
        assert!(reply["error"].as_str().is_some_and(|it| it.contains(cause)), "{line}: {reply}");
        assert_eq!(talk.0.save(), before, "{line}");
    }
    talk.say("{'time': 99, 'may': ['B']}");
    assert_eq!(talk.0.save(), before);
}

#[test]
fn times_come_back_in_the_unit_of_the_lines() {
    let mut talk = Talk::new(LOOK_AHEAD, &Options::default().time_unit(TimeUnit::Milliseconds));
    let answer = talk.say("{'time': 1500, 'events': ['Alarm']}");
    assert_eq!((&answer["time"], &answer["next"]), (&json!(1000), &json!(121_000)));
}

#[test]
fn a_measure_that_changes_under_an_event_is_pointed_out() {
    let mut talk = Talk::about("R1 when A and {p} then B within 5 seconds");
    talk.say("{'time': 0, 'events': ['A'], 'measures': {'p': true}}");
    let answer = talk.say("{'time': 0, 'measures': {'p': false}}");
    assert!(answer["notes"][0].as_str().unwrap().starts_with("`p` has changed within this second"));
    assert_eq!(answer["due"], json!([]));
}

#[test]
fn each_line_is_answered_before_the_next_is_read() {
    let folder = Folder::with_rules(LOOK_AHEAD);
    let mut command = folder.command("monitor rules.sleec");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut answers = BufReader::new(output).lines();
    let long = format!("{{\"time\": 1, \"remark\": \"{}\"}}\n", "x".repeat(3 << 20));
    for (line, field) in [
        (&b"\xEF\xBB\xBF{\"time\": 0, \"events\": [\"Spill\"]}\r\n"[..], "safe"),
        (long.as_bytes(), "error"),
        (b"\xFF\xFE\n", "error"),
        (b"\n", "error"),
        (b"{\"time\": 0, \"may\": [\"Mop\"]}\n", "allowed"),
    ] {
        input.write_all(line).unwrap();
        let answer: Value = answers.next().unwrap().unwrap().parse().unwrap();
        assert!(!answer[field].is_null(), "{answer}");
    }
    drop(input);
    assert!(child.wait().unwrap().success() && answers.next().is_none());
}

#[test]
fn rules_that_cannot_be_read_stop_it_at_once() {
    let folder = Folder::with_rules("rule_start R1 when A then B rule_end");
    for arguments in ["monitor rules.sleec", "monitor absent.sleec", "monitor -"] {
        let run = Run::with_input(&mut folder.command(arguments), "");
        assert_eq!((run.status, &*run.stdout), (2, ""), "{arguments}");
        assert!(run.stderr.contains("error"), "{run:?}");
    }
}
