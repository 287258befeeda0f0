//! `wfcheck monitor`. `properties/advice.rs` compares its answers with an independent solver's.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/hostile.rs"]
mod hostile;

mod answers;
mod keys;
mod lines;
mod runs;
mod state;

use serde_json::Value;
use wfcheck::{Monitor, Options, Specification};

const LOOK_AHEAD: &str = include_str!("../game/look-ahead.sleec");

/// Takes lines with single quotes for double ones.
struct Talk(Monitor);

impl Talk {
    fn new(text: &str, options: &Options) -> Self {
        Talk(Specification::parse(text).unwrap().monitor(options).unwrap())
    }

    /// Of rules about the events and measures of `with_definitions`.
    fn about(rules: &str) -> Self {
        let text = common::with_definitions(&format!("rule_start\n{rules}\nrule_end"));
        Talk::new(&text, &Options::default())
    }

    fn say(&mut self, line: &str) -> Value {
        self.0.answer(&line.replace('\'', "\"")).to_json().parse().unwrap()
    }
}
