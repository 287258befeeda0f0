//! `wfcheck replay` against the direct evaluator.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wfcheck::{Specification, State};

use crate::common::Folder;
use crate::harness::{ensure, for_random_specs};
use crate::oracle::ast::{Sort, Spec};
use crate::oracle::print;

/// A state at every second, and the same without those that add nothing to the one before.
fn random_trace(spec: &Spec, random: &mut fastrand::Rng) -> (Vec<State>, Vec<State>) {
    let (mut dense, mut sparse) = (Vec::<State>::new(), Vec::new());
    let (last, rarity) =
        (random.i64(0..16) + 130 * i64::from(random.u8(..4) == 0), random.u8(2..6));
    for time in 0..=last {
        let mut state = State::at(time);
        if time > 0 && random.i64(..).rem_euclid(last + 8) > 7 {
            state.measures = dense[dense.len() - 1].measures.clone();
            sparse.extend((time == last).then(|| state.clone()));
        } else {
            let events = (0..spec.events).filter(|_| random.u8(..rarity) == 0);
            state.events = events.map(print::event_name).collect();
            for (measure, sort) in spec.measures.iter().enumerate() {
                let value = match *sort {
                    Sort::Boolean => random.bool().into(),
                    Sort::Numeric => random.i64(-2..5).into(),
                    Sort::Scale { levels } => {
                        print::level_name(measure, random.i64(0..levels)).as_str().into()
                    }
                };
                state.measures.insert(print::measure_name(measure), value);
            }
            sparse.push(state.clone());
        }
        dense.push(state);
    }
    (dense, sparse)
}

fn lines(list: &Value, wanted: impl Fn(&Value) -> bool) -> BTreeSet<usize> {
    let found = list.as_array().unwrap().iter().filter(|it| wanted(it));
    found.map(|it| it["line"].as_u64().unwrap() as usize).collect()
}

#[test]
fn the_monitor_agrees_with_the_direct_evaluator() {
    let tally = for_random_specs(100, |spec, style, tally| {
        let text = print::spec(spec, style).text;
        let rules = Specification::parse(&text).map_err(|it| format!("rejected: {it}"))?;
        let mut random = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
        let (dense, sparse) = random_trace(spec, &mut random);
        let folder = Folder::with_rules(&text);
        let items = |items: &[wfcheck::ItemRef]| items.iter().map(|it| it.line).collect();
        let (open, closed) =
            (rules.replay_situation(&dense).unwrap(), rules.replay(&dense).unwrap());
        for log in [&dense, &sparse] {
            folder.write("log.json", json!(log).to_string());
            let run = folder.run("replay rules.sleec log.json --format json");
            ensure!(run.status == i32::from(!open.broken.is_empty()), "{run:?} on {log:?}");
            let found = run.json();
            let with = |list: &str, count: &str| lines(&found[list], |it| it[count] != 0);
            let relations = rules.replay_situation(log).unwrap().broken_relations;
            let possible = lines(&found["concerns"], |it| it["status"] != "absent");
            for (what, ours, theirs) in [
                ("fired", with("rules", "fired"), items(&open.fired)),
                ("broken", with("rules", "broken"), items(&open.broken)),
                ("concerns", possible, items(&open.concerns)),
                (
                    "relations",
                    with("relations", "contradicted"),
                    relations.iter().map(|it| it.line).collect(),
                ),
            ] {
                ensure!(ours == theirs, "{what}: {ours:?}, not {theirs:?}, on {log:?}");
                tally.count_if(what, !ours.is_empty());
            }
            let occurred = lines(&found["concerns"], |it| it["status"] == "occurred");
            ensure!(occurred.is_subset(&items(&closed.concerns)), "too early on {log:?}");
            let unmet = &with("rules", "broken") | &with("rules", "pending");
            ensure!(unmet.is_superset(&items(&closed.broken)), "not pending on {log:?}");
            tally.count_if("occurred", !occurred.is_empty());
        }
        Ok(())
    });
    for what in ["broken", "concerns", "relations", "occurred"] {
        tally.assert_seen(what);
    }
}
