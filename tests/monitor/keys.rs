//! `--per`.

use serde_json::json;
use wfcheck::Options;

use crate::Talk;
use crate::common::{each, with_definitions};

fn talk(rules: &str) -> Talk {
    let text = with_definitions(&format!("rule_start\n{rules}\nrule_end"));
    Talk::new(&text, &Options::default().per("user"))
}

#[test]
fn each_key_has_a_run_of_its_own() {
    let mut talk = talk("R1 when A then B within 5 seconds\nR2 when A then not C within 9 seconds");
    talk.say("{'time': 0, 'user': 'ann', 'events': ['A']}");
    assert_eq!(talk.say("{'time': 1, 'user': 'bo', 'events': ['B']}")["due"], json!([]));
    assert_eq!(talk.say("{'time': 1, 'user': 'bo', 'may': ['C']}")["allowed"], true);
    assert_eq!(talk.say("{'time': 1, 'user': 'ann', 'may': ['C']}")["allowed"], false);
    assert_eq!(talk.say("{'time': 1, 'may': ['C']}")["key"], "ann");
    let all = talk.say("{'time': 5}");
    assert_eq!(all["do_now_for"], json!([{"key": "ann", "do_now": ["B"]}]));
    assert_eq!(each(&all["due"], "key"), ["ann"]);
    assert_eq!(talk.say("{'time': 6, 'user': 'bo'}")["safe"], true);
    assert_eq!(each(&talk.say("{'time': 6}")["broken"], "key"), ["ann"]);
}

#[test]
fn a_line_with_no_key_counts_for_keys_that_come_later() {
    let mut talk = talk("R1 when A then not C within 9 seconds");
    talk.say("{'time': 0, 'events': ['A']}");
    assert_eq!(talk.say("{'time': 9, 'user': 'new', 'may': ['C']}")["allowed"], false);
}

#[test]
fn a_measure_may_have_a_value_only_for_each_key() {
    let mut talk = talk("R1 when {p} becomes true then B within 5 seconds");
    talk.say("{'time': 0, 'user': 'ann', 'measures': {'p': true}}");
    assert_eq!(talk.say("{'time': 5}")["do_now_for"], json!([{"key": "ann", "do_now": ["B"]}]));
}

#[test]
fn keys_with_nothing_open_are_forgotten() {
    let mut talk = talk("R1 when A then B within 5 seconds\nR2 when C then not B until D");
    talk.say("{'time': 0, 'user': 'kept', 'events': ['C']}");
    for time in 1..500 {
        talk.say(&format!("{{'time': {time}, 'user': {time}, 'events': ['A', 'B']}}"));
    }
    let state: serde_json::Value = talk.0.save().parse().unwrap();
    assert!(state["state"]["keys"].as_object().unwrap().len() < 20);
    assert_eq!(talk.say("{'time': 500, 'user': 'kept', 'may': ['B']}")["allowed"], false);
}
