//! `wfcheck diff` finds no difference where there is none, and its traces are what it says.

use serde_json::Value;

use crate::common::Folder;
use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::{Item, Spec};
use crate::oracle::eval::Reading;
use crate::oracle::print::{self, Style};
use crate::oracle::trace::State;
use crate::oracle::{enumerate, shrink};
use crate::product;

const DIFF: &str = "diff old.sleec new.sleec --format json --bound 60 --timeout 30 --jobs 1";

#[test]
fn a_file_never_differs_from_its_formatted_self() {
    for_random_specs(30, compare_with_formatted);
}

#[test]
fn nor_does_a_file_with_additions() {
    for_specs_with_additions(10, compare_with_formatted);
}

fn compare_with_formatted(spec: &Spec, style: Style, _: &mut Tally) -> Result<(), Fault> {
    let text = print::spec(spec, style).text;
    let folder = Folder::with(&[("old.sleec", &text), ("new.sleec", &text)]);
    ensure!(folder.run("fmt new.sleec").status == 0, "it cannot be formatted");
    let run = folder.run(DIFF);
    let same = serde_json::json!({"went": [], "came": []});
    ensure!(run.status == 0 && run.json()["findings"] == same, "{}", run.stdout);
    Ok(())
}

/// The specifications one step simpler that keep the declarations.
fn mutations(spec: &Spec) -> Vec<Spec> {
    let mut all = Vec::new();
    shrink::shrink(spec.clone(), |it| {
        let is_kept = (it.events, &it.measures) == (spec.events, &spec.measures);
        let binding = |it: &Spec| {
            format!("{:?}", (&it.rules, &it.relations, &it.priorities, &it.groups, &it.fluents))
        };
        if is_kept && !it.rules.is_empty() && binding(it) != binding(spec) {
            all.push(it.clone());
        }
        false
    });
    all
}

fn obeys(spec: &Spec, trace: &[State]) -> bool {
    let reading = Reading::complete(spec, trace);
    reading.satisfies_relations() && reading.obeys(&spec.all_rules())
}

fn judge(specs: [&Spec; 2], style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let printed = specs.map(|spec| print::spec(spec, style));
    let folder = Folder::with(&[("old.sleec", &printed[0].text), ("new.sleec", &printed[1].text)]);
    let (run, new) = (folder.run(DIFF), &printed[1].text);
    ensure!([0, 1, 3].contains(&run.status), "{run:?}\n{new}");
    let json = run.json();
    let entries = |list: &str| json[list].as_array().cloned().ok_or("no list");
    let subject = |entry: &Value| {
        let side = usize::from(entry["side"] == "new");
        let item = printed[side].items[&entry["item"]["line"].as_u64().unwrap()];
        (specs[side].cut_to([item]), specs[1 - side], item)
    };
    for entry in entries("differences")? {
        let (alone, other, item) = subject(&entry);
        let trace = product::trace(other, &printed[0], &entry["trace"])?;
        ensure!(obeys(other, &trace) && !obeys(&alone, &trace), "not as claimed: {entry}\n{new}");
        let is_rule = matches!(item, Item::Rule(_));
        let is_neither = is_rule && !Reading::complete(&alone, &trace).breaks(alone.all_rules()[0]);
        ensure!(entry["lacks_hand_over"] == is_neither, "wrong hand-over: {entry}\n{new}");
        tally.count(if is_rule { "rules that differ" } else { "relations that differ" });
    }
    for entry in entries("implied")? {
        let (alone, other, _) = subject(&entry);
        let found = enumerate::find(other, &other.all_rules(), |trace| {
            obeys(other, trace) && !obeys(&alone, trace)
        });
        ensure!(found.is_none(), "{found:?} refutes {entry}\n{new}");
        tally.count("implied");
    }
    ensure!((run.status == 1) != entries("differences")?.is_empty(), "{run:?}");
    tally.count_if("unknown", run.status == 3);
    Ok(())
}

#[test]
fn every_trace_replays_as_claimed() {
    assert_varied(&for_random_specs(100, judge_a_mutation));
}

#[test]
fn every_trace_with_additions_replays_as_claimed() {
    assert_varied(&for_specs_with_additions(40, judge_a_mutation));
}

fn judge_a_mutation(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let mut random = fastrand::Rng::with_seed(format!("{spec:?}").len() as u64);
    random.choice(mutations(spec)).map_or(Ok(()), |it| judge([spec, &it], style, tally))
}

fn assert_varied(tally: &Tally) {
    for what in ["rules that differ", "relations that differ", "implied"] {
        tally.assert_seen(what);
    }
    tally.assert_under("unknown", 10, "cases");
}
