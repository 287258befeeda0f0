//! `--state`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use wfcheck::Options;

use crate::common::{Folder, Run, each, project};
use crate::{LOOK_AHEAD, Talk};

const WITH_STATE: &str = "monitor rules.sleec --state state.json";
const ALARM: &str = "{\"time\": 7, \"events\": [\"Alarm\"]}\n";

fn run(folder: &Folder, arguments: &str, lines: &str) -> Run {
    Run::with_input(&mut folder.command(arguments), lines)
}

fn saved(folder: &Folder) -> String {
    std::fs::read_to_string(folder.path().join("state.json")).unwrap()
}

#[test]
fn a_kill_loses_no_duty_that_was_answered_for() {
    let folder = Folder::with_rules(LOOK_AHEAD);
    let mut command = folder.command(WITH_STATE);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(ALARM.as_bytes()).unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    // Layout and comments are no part of the rules.
    folder.write(
        "rules.sleec",
        format!("// signed\n{}", LOOK_AHEAD.replace("2 minutes", "120 seconds")),
    );
    assert_eq!(run(&folder, WITH_STATE, r#"{"time": 127}"#).json()["do_now"], json!(["Move"]));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_state_that_does_not_fit_is_refused_with_the_cause_and_left_alone() {
    let folder = Folder::with_rules(LOOK_AHEAD);
    run(&folder, WITH_STATE, ALARM);
    let good = saved(&folder);
    let rules = |old, new| LOOK_AHEAD.replace(old, new);
    for (rules, state, more, cause) in [
        (rules("2 minutes", "3 minutes"), good.clone(), "", "R3 has changed"),
        (rules("R3", "R4"), good.clone(), "", "R4 is new and R3 is gone"),
        (rules("def_end", "event Beep def_end"), good.clone(), "", "the events or measures"),
        (rules("", ""), good.clone(), " --per user", "without `--per`"),
        (rules("", ""), good.replace("Alarm", "Spill"), "", "checksum"),
        (rules("", ""), good[..good.len() / 2].to_owned(), "", "damaged"),
        (rules("", ""), good.replace("\"version\":1", "\"version\":99"), "", "version 99"),
        (rules("", ""), LOOK_AHEAD.to_owned(), "", "no state of a monitor"),
    ] {
        folder.write("rules.sleec", rules);
        folder.write("state.json", &state);
        let refused = run(&folder, &format!("{WITH_STATE}{more}"), "");
        assert_eq!((refused.status, &*refused.stdout), (2, ""), "{cause}");
        assert!(refused.stderr.contains(cause), "{cause}: {refused:?}");
        assert_eq!(saved(&folder), state);
    }
}

#[test]
fn an_empty_file_is_a_fresh_start_with_a_warning() {
    let folder = Folder::with(&[("rules.sleec", LOOK_AHEAD), ("state.json", "")]);
    let started = run(&folder, WITH_STATE, ALARM);
    assert!(started.status == 0 && started.stderr.contains("is empty"), "{started:?}");
    assert_eq!(run(&folder, WITH_STATE, r#"{"time": 8}"#).json()["next"], 127);
}

#[test]
fn a_state_that_cannot_be_written_is_found_out_before_the_first_line() {
    let folder = Folder::with_rules(LOOK_AHEAD);
    for path in ["absent/state.json", "."] {
        let refused = run(&folder, &format!("monitor rules.sleec --state {path}"), "");
        assert_eq!(refused.status, 2, "{refused:?}");
    }
}

#[test]
fn it_goes_on_advising_if_the_state_can_no_longer_be_saved() {
    let folder = Folder::with_rules(LOOK_AHEAD);
    let mut command = folder.command(WITH_STATE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut answers =
        BufReader::new(output).lines().map(|it| it.unwrap().parse::<Value>().unwrap());
    input.write_all(ALARM.as_bytes()).unwrap();
    answers.next().unwrap();
    folder.write("state.json", "another program's");
    input.write_all(b"{\"time\": 127}\n").unwrap();
    let answer = answers.next().unwrap();
    assert_eq!(answer["do_now"], json!(["Move"]));
    assert!(answer["notes"][0].as_str().unwrap().starts_with("A restart would lose"));
    drop(input);
    assert_eq!((child.wait().unwrap().code(), &*saved(&folder)), (Some(2), "another program's"));
}

#[test]
fn the_stored_state_of_version_1_opens_whole() {
    let stored = |name| {
        std::fs::read_to_string(project().join("tests/stored/monitor-state-v1").join(name)).unwrap()
    };
    let [mut restored, mut fresh] =
        [(); 2].map(|()| Talk::new(&stored("rules.sleec"), &Options::default().per("room")));
    restored.0.restore(stored("state.json").as_bytes()).unwrap();
    stored("lines.jsonl").lines().for_each(|it| assert!(fresh.say(it)["error"].is_null()));
    let answer = restored.say("{'time': 40, 'room': 'a'}");
    assert_eq!(each(&answer["due"], "event"), ["Check", "Call", "Report"]);
    for time in [40, 45, 70, 100, 700, 4000] {
        for events in ["[]", "['Fall']", "['Move', 'Knock']"] {
            let line = format!("{{'time': {time}, 'events': {events}}}");
            assert_eq!(restored.say(&line), fresh.say(&line));
        }
    }
}
