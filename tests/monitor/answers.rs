//! What the answers hold.

use serde_json::{Value, json};
use wfcheck::Options;

use crate::common::each;
use crate::{LOOK_AHEAD, Talk};

fn with(definitions: &str, blocks: &str) -> Talk {
    Talk::new(&format!("def_start {definitions} def_end\n{blocks}"), &Options::default())
}

#[test]
fn a_demand_is_due_until_it_is_done_at_the_last_moment() {
    let mut talk =
        Talk::about("R1 when A then B within 5 minutes\nR2 when A then not C within 10 minutes");
    let (first, second) = (json!({"name": "R1", "line": 4}), json!({"name": "R2", "line": 5}));
    assert_eq!(
        talk.say("{'time': 12, 'events': ['A']}"),
        json!({
            "time": 12, "safe": true, "do_now": [], "next": 312,
            "due": [{"event": "B", "by": 312, "rule": first}],
            "forbidden": [{"event": "C", "to": 612, "until": null, "rule": second}],
            "broken": [],
        })
    );
    assert_eq!(talk.say("{'time': 312}")["do_now"], json!(["B"]));
    let done = talk.say("{'time': 312, 'events': ['B']}");
    assert_eq!((&done["due"], &done["next"]), (&json!([]), &Value::Null));
    assert_eq!(talk.say("{'time': 612, 'may': ['C']}")["because"], json!([second]));
    assert_eq!(talk.say("{'time': 613, 'may': ['C']}")["allowed"], true);
}

#[test]
fn a_harmless_looking_step_is_refused_with_its_reason() {
    let mut talk = Talk::new(LOOK_AHEAD, &Options::default());
    talk.say("{'time': 0, 'events': ['Spill']}");
    let refusal = talk.say("{'time': 0, 'may': ['Mop']}");
    assert_eq!(each(&refusal["because"], "name"), ["R2", "R3"]);
    assert_eq!(
        refusal["message"],
        "Mop breaks no rule now, but after it the system could be forced to break R2 or R3. When \
         Mop happens, R2 forbids Move for 10 minutes. When Alarm happens, R3 requires Move within 2 \
         minutes."
    );
    assert_eq!(talk.say("{'time': 0, 'may': ['Cordon', 'Move']}")["allowed"], true);
    assert_eq!(talk.say("{'time': 60}")["do_now"], json!(["Cordon"]));
}

#[test]
fn a_lost_run_goes_on_and_can_become_safe_again() {
    let mut talk = Talk::new(LOOK_AHEAD, &Options::default());
    assert_eq!(talk.say("{'time': 0, 'events': ['Mop']}")["safe"], false);
    assert_eq!(talk.say("{'time': 1, 'may': ['Mop']}")["allowed"], true);
    assert_eq!(talk.say("{'time': 1, 'may': ['Move']}")["allowed"], false);
    // An alarm at 481 can wait until the ban has ended.
    assert_eq!(talk.say("{'time': 479}")["safe"], false);
    assert_eq!(talk.say("{'time': 480}")["safe"], true);
}

#[test]
fn a_broken_rule_stays_listed_and_its_other_duties_stay_due() {
    let mut talk = Talk::about("R1 when A then B within 5 seconds");
    talk.say("{'time': 0, 'events': ['A']}");
    talk.say("{'time': 4, 'events': ['A']}");
    let late = talk.say("{'time': 7}");
    assert_eq!(late["broken"], json!([{"name": "R1", "line": 4, "time": 5, "event": "B"}]));
    assert_eq!((&late["safe"], &late["next"]), (&json!(false), &json!(9)));
    assert_eq!(talk.say("{'time': 9}")["do_now"], json!(["B"]));
}

#[test]
fn under_rules_that_cannot_be_obeyed_it_advises_what_breaks_the_fewest() {
    let mut talk = Talk::about("R1 when A then not B\nR2 when A then B\nR3 when C then B");
    let tie = talk.say("{'time': 0, 'events': ['A']}");
    assert_eq!((&tie["safe"], &tie["do_now"]), (&json!(false), &json!([])));
    assert!(tie["message"].as_str().unwrap().contains("wfcheck realizability"));
    assert_eq!(talk.say("{'time': 0, 'events': ['C']}")["do_now"], json!(["B"]));
}

#[test]
fn it_acts_early_where_waiting_would_lose() {
    let mut talk = Talk::about(
        "R1 when A then B within 1 hour\nR2 when A then not B within [10 minutes, 2 hours]\n\
         R3 when C then A within 1 second else D within 1 second",
    );
    assert_eq!(talk.say("{'time': 0, 'events': ['A']}")["next"], 599);
    assert_eq!(talk.say("{'time': 599}")["do_now"], json!(["B"]));
}

#[test]
fn a_demand_with_no_deadline_is_done_as_soon_as_it_can_be() {
    let mut talk = Talk::about(
        "R1 when A then B eventually\nR2 when C then not B within 1 day\nR3 when D then C within 1 second else E",
    );
    talk.say("{'time': 0, 'events': ['C']}");
    let waiting = talk.say("{'time': 5, 'events': ['A']}");
    assert_eq!((&waiting["do_now"], &waiting["next"]), (&json!([]), &json!(86_401)));
    assert_eq!(waiting["due"][0]["by"], Value::Null);
    // It must not be put off for ever, but each single delay is safe.
    assert_eq!(talk.say("{'time': 5, 'may': ['C']}")["allowed"], true);
    assert_eq!(talk.say("{'time': 86401}")["do_now"], json!(["B"]));
}

#[test]
fn it_takes_the_steps_that_bring_such_a_demand_nearer() {
    let mut talk = with(
        "event Fall event Share event Ask as system event Wait as system",
        "rule_start R1 when Fall then Share eventually\nR2 when Ask then not Share within 1 hour\n\
         R3 never Share when not Wait happened in the last 10 seconds rule_end\n\
         relation_start happenBefore Ask Share relation_end",
    );
    let (mut answer, mut done) = (talk.say("{'time': 0, 'events': ['Fall']}"), Vec::new());
    for _ in 0..20 {
        let (time, events) = (answer["time"].take(), answer["do_now"].take());
        done.extend(
            events.as_array().unwrap().iter().map(|it| format!("{} {time}", it.as_str().unwrap())),
        );
        answer = talk.say(&json!({"time": time, "events": events}).to_string());
        let Some(next) = answer["next"].as_i64() else { break };
        answer = talk.say(&format!("{{'time': {next}}}"));
    }
    assert_eq!(answer["due"], json!([]), "{done:?}");
    assert_eq!(done.iter().filter(|it| it.starts_with("Ask")).count(), 1, "{done:?}");
    assert!(done.len() <= 4, "{done:?}");
}

#[test]
fn a_choice_and_a_late_window_are_listed_as_such() {
    let mut talk = Talk::about(
        "R1 when A then B within [2 seconds, 5 seconds] until D else C within 9 seconds",
    );
    let due = talk.say("{'time': 0, 'events': ['A']}")["due"].take();
    let rule = json!({"name": "R1", "line": 4});
    assert_eq!(
        due,
        json!([
            {"event": "B", "by": 5, "rule": rule, "from": 2, "until": "D", "alternatives": ["C"], "avoidable": true},
            {"event": "C", "by": 9, "rule": rule, "alternatives": ["B"], "avoidable": true},
        ])
    );
}

#[test]
fn a_guard_forbids_while_its_condition_holds() {
    let mut talk = Talk::about("G never B when {p}");
    let forbidden = talk.say("{'time': 3, 'measures': {'p': true}}")["forbidden"].take();
    assert_eq!((each(&forbidden, "event"), &forbidden[0]["guard"]), (vec!["B"], &json!(true)));
    assert_eq!(talk.say("{'time': 9, 'may': ['B']}")["allowed"], false);
    assert_eq!(talk.say("{'time': 9, 'measures': {'p': false}}")["forbidden"], json!([]));
    assert_eq!(talk.say("{'time': 9, 'may': ['B']}")["allowed"], true);
}

#[test]
fn a_rule_that_gives_way_asks_for_what_follows() {
    let mut talk = Talk::about(
        "R1 when A then B within 5 seconds if overridden then D\nR2 when C then not B within 1 minute\n\
         R2 overrides R1",
    );
    assert_eq!(talk.say("{'time': 0, 'events': ['A', 'C']}")["next"], 5);
    assert_eq!(talk.say("{'time': 5}")["do_now"], json!(["D"]));
}

#[test]
fn it_advises_values_for_the_systems_own_measures() {
    let mut talk = with(
        "event Fall event Move measure speed: numeric as system measure limit: numeric",
        "rule_start R1 when Fall then Move\nG never Move when {speed} > 37 rule_end",
    );
    let answer = talk.say("{'time': 0, 'events': ['Fall'], 'measures': {'speed': 90}}");
    assert_eq!((&answer["do_now"], &answer["set"]), (&json!(["Move"]), &json!({"speed": 37})));
}

#[test]
fn it_finds_the_one_value_that_will_do() {
    let mut talk = with(
        "event Move measure tilt: decimal as system",
        "rule_start G never Move when abs(tilt - 0.5) > 0 rule_end",
    );
    talk.say("{'time': 0, 'measures': {'tilt': -3}}");
    assert_eq!(talk.say("{'time': 0, 'may': ['Move']}")["allowed"], true);
    assert_eq!(talk.say("{'time': 0, 'events': ['Move']}")["set"], json!({"tilt": 0.5}));
}

#[test]
fn a_relation_brings_events_along_and_rules_others_out() {
    let mut talk = with(
        "event Fall event Call event Light as system event Mute as system",
        "rule_start R1 when Fall then Call rule_end\n\
         relation_start witness Call Light\nmutualExclusive Light Mute relation_end",
    );
    assert_eq!(talk.say("{'time': 0, 'events': ['Fall']}")["do_now"], json!(["Call", "Light"]));
    let refusal = talk.say("{'time': 0, 'may': ['Mute']}");
    assert_eq!(each(&refusal["because"], "name"), ["R1"]);
    assert_eq!(refusal["relations"], json!([{"line": 3}, {"line": 4}]));
}

#[test]
fn it_never_guesses_a_measure() {
    let mut talk = Talk::about("R1 when A then B\nR2 when B and {p} then C");
    let answer = talk.say("{'time': 0, 'events': ['A']}");
    assert!(answer["notes"][0].as_str().unwrap().starts_with("R2 will need `p`"), "{answer}");
    for line in ["{'time': 0, 'may': ['B']}", "{'time': 0, 'events': ['B']}"] {
        assert!(talk.say(line)["error"].as_str().unwrap().starts_with("R2 needs `p`"));
    }
    assert_eq!(talk.say("{'time': 0, 'measures': {'p': true}}")["do_now"], json!(["B", "C"]));
}

#[test]
fn the_facade_answers_lines_and_hands_back_the_state() {
    let call = |lines: Value, state: &Value| {
        let rules = json!({"name": "rules.sleec", "text": LOOK_AHEAD});
        let request =
            json!({"version": 1, "job": "monitor", "rules": rules, "lines": lines, "state": state});
        wfcheck::call(&request.to_string(), &Options::default()).parse::<Value>().unwrap()["output"]
            .take()
    };
    let first = call(json!([r#"{"time": 0, "events": ["Alarm"]}"#, "?"]), &Value::Null);
    assert!(first["replies"][1]["error"].is_string());
    assert_eq!(call(json!([r#"{"time": 9}"#]), &first["state"])["replies"][0]["next"], 120);
}
