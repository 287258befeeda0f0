//! `wfcheck replay` against the direct evaluator.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wfcheck::{Format, Options, Render, Specification, State, Style};

use crate::common::Folder;
use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::{Sort, Spec};
use crate::oracle::parts::Parts;
use crate::oracle::print;
use crate::oracle::trace::MILLION;
use crate::product;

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
                    Sort::Decimal => product::decimal(random.i64(-2..9) * MILLION / 4),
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
    assert_varied(&for_random_specs(100, compare_with_the_evaluator));
}

#[test]
fn it_does_with_additions_too() {
    let tally = for_specs_with_additions(150, compare_with_the_evaluator);
    assert_varied(&tally);
    tally.assert_seen("gave way");
    tally.assert_under("logs with an unjudged firing", 5, "logs");
}

fn assert_varied(tally: &Tally) {
    for what in ["broken", "concerns", "relations", "occurred"] {
        tally.assert_seen(what);
    }
}

fn compare_with_the_evaluator(
    spec: &Spec,
    style: print::Style,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let text = print::spec(spec, style).text;
    let rules = Specification::parse(&text).map_err(|it| format!("rejected: {it}"))?;
    let mut random = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
    let (dense, sparse) = random_trace(spec, &mut random);
    let folder = Folder::with_rules(&text);
    let items = |items: &[wfcheck::ItemRef]| items.iter().map(|it| it.line).collect();
    let (open, closed) = (rules.replay_situation(&dense).unwrap(), rules.replay(&dense).unwrap());
    for log in [&dense, &sparse] {
        folder.write("log.json", json!(log).to_string());
        let run = folder.run("replay rules.sleec log.json --format json");
        let found = run.json();
        let with = |list: &str, count: &str| lines(&found[list], |it| it[count].as_u64() > Some(0));
        // Only a firing whose fate turns on the future may be left unjudged.
        let unjudged = with("rules", "unjudged");
        tally.count("logs");
        tally.count_if("logs with an unjudged firing", !unjudged.is_empty());
        let mut broken: BTreeSet<usize> = items(&open.broken);
        broken.retain(|it| !unjudged.contains(it) || with("rules", "broken").contains(it));
        let status = if broken.is_empty() { 3 * i32::from(!unjudged.is_empty()) } else { 1 };
        ensure!(run.status == status, "{run:?} on {log:?}");
        let contradicted = |trace| {
            let relations = rules.replay_situation(trace).unwrap().broken_relations;
            BTreeSet::from_iter(relations.iter().map(|it| it.line))
        };
        let mut relations = contradicted(log);
        // A look-back can become true between two rows, but only rows can contradict a relation.
        let edges = Parts::of(spec, spec.relation_items()).edges;
        if log.len() < dense.len() && edges.iter().any(|it| it.reads_the_past()) {
            relations = &contradicted(&dense) & &with("relations", "contradicted");
        }
        let possible = lines(&found["concerns"], |it| it["status"] != "absent");
        for (what, ours, theirs) in [
            ("fired", with("rules", "fired"), items(&open.fired)),
            ("broken", with("rules", "broken"), broken),
            ("concerns", possible, items(&open.concerns)),
            ("relations", with("relations", "contradicted"), relations),
        ] {
            ensure!(ours == theirs, "{what}: {ours:?}, not {theirs:?}, on {log:?}");
            tally.count_if(what, !ours.is_empty());
        }
        let occurred = lines(&found["concerns"], |it| it["status"] == "occurred");
        ensure!(occurred.is_subset(&items(&closed.concerns)), "too early on {log:?}");
        let unmet = &(&with("rules", "broken") | &with("rules", "pending")) | &unjudged;
        ensure!(unmet.is_superset(&items(&closed.broken)), "not pending on {log:?}");
        let gave_way = BTreeSet::from_iter(open.gave_way.iter().map(|it| it.0.line));
        let told = &with("rules", "gave_way") | &(&unjudged | &with("rules", "broken"));
        ensure!(gave_way.is_subset(&told), "{gave_way:?} gave way on {log:?}");
        tally.count_if("gave way", !gave_way.is_empty());
        tally.count_if("occurred", !occurred.is_empty());
    }
    Ok(())
}

/// The JSON report on a log in JSON Lines.
fn replayed(rules: &Specification, rows: &[Value], options: &Options) -> Value {
    let log = String::from_iter(rows.iter().map(|row| format!("{row}\n")));
    let replay = rules.replay_log("log", log.as_bytes(), options).unwrap();
    serde_json::from_str(&replay.render(Format::Json, &Style::default()).unwrap()).unwrap()
}

/// Every count in a report: those of the rules and the facts, and then those of the relations.
fn counts(report: &Value) -> [Vec<u64>; 2] {
    let each = |list: &'static str| report[list].as_array().unwrap().iter();
    let facts = each("concerns").flat_map(|it| it["facts"].as_array().unwrap());
    let fields = ["fired", "broken", "pending", "gave_way", "shown", "undecided"];
    let counts = each("rules").chain(facts).flat_map(|it| fields.map(|field| it[field].as_u64()));
    let relations = each("relations").filter_map(|it| it["contradicted"].as_u64());
    [counts.flatten().collect(), relations.collect()]
}

#[test]
fn empty_rows_within_a_second_change_nothing() {
    for_random_specs(300, split_seconds).assert_seen("broken");
}

#[test]
fn empty_rows_within_a_second_change_nothing_with_additions() {
    for_specs_with_additions(200, split_seconds).assert_seen("broken");
}

fn split_seconds(spec: &Spec, style: print::Style, tally: &mut Tally) -> Result<(), Fault> {
    let text = print::spec(spec, style).text;
    let rules = Specification::parse(&text).map_err(|it| format!("rejected: {it}"))?;
    let mut random = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
    let whole = Vec::from_iter(random_trace(spec, &mut random).1.iter().map(|it| json!(it)));
    let mut split = Vec::new();
    for row in &whole {
        let at = |fraction| json!(format!("{}.{fraction}", row["time"]));
        split.extend(random.bool().then(|| json!({"time": at(2)})));
        split.push(json!({"time": at(5), "events": row["events"], "measures": row["measures"]}));
        split.extend(random.bool().then(|| json!({"time": at(8)})));
    }
    let options = Options::default().complete(random.bool());
    let [ours, theirs] = [&split, &whole].map(|rows| replayed(&rules, rows, &options));
    ensure!(counts(&ours)[0] == counts(&theirs)[0], "{ours}, not {theirs}, on {split:?}");
    tally.count_if("broken", !lines(&ours["rules"], |it| it["broken"] != 0).is_empty());
    Ok(())
}

#[test]
fn each_key_fares_as_in_a_log_of_its_own() {
    for_random_specs(300, split_keys).assert_seen("broken");
}

#[test]
fn each_key_fares_as_in_a_log_of_its_own_with_additions() {
    for_specs_with_additions(100, split_keys).assert_seen("broken");
}

fn split_keys(spec: &Spec, style: print::Style, tally: &mut Tally) -> Result<(), Fault> {
    let text = print::spec(spec, style).text;
    let rules = Specification::parse(&text).map_err(|it| format!("rejected: {it}"))?;
    let mut random = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
    let states = Vec::from_iter((0..4).flat_map(|_| random_trace(spec, &mut random).1));
    let mut rows = vec![json!(states[0])];
    let mut quarters = 0;
    for state in &states {
        quarters += [0, 1, 1, 4, 9][random.usize(..5)];
        let mut measures = state.measures.clone();
        measures.retain(|_, _| random.u8(..4) == 0);
        let (time, who) = (f64::from(quarters) / 4.0, ["", "a", "b", "c", "d"][random.usize(..5)]);
        rows.push(json!({"time": time, "events": state.events, "measures": measures, "who": who}));
    }
    rows.push(json!({"time": quarters / 4 + 1}));
    let options = Options::default().complete(random.bool());
    let together = replayed(&rules, &rows, &options.clone().per("who"));
    let keys = rows.iter().filter_map(|row| row["who"].as_str()).filter(|it| !it.is_empty());
    let (mut sum, keys) = (vec![0; counts(&together).concat().len()], BTreeSet::from_iter(keys));
    for &key in &keys {
        let mut own = rows.clone();
        own.retain(|row| row["who"].as_str().is_none_or(|who| who.is_empty() || who == key));
        let alone = replayed(&rules, &own, &options.clone().ignore(["who"]));
        sum.iter_mut().zip(counts(&alone).concat()).for_each(|(sum, count)| *sum += count);
        let is_named = |rule: &Value| rule["broken_for"].as_array().unwrap().contains(&json!(key));
        let broken = lines(&alone["rules"], |it| it["broken"] != 0);
        ensure!(lines(&together["rules"], is_named) == broken, "{key} in {together} on {rows:?}");
        tally.count_if("broken", !broken.is_empty());
    }
    let is_sum = keys.is_empty() || counts(&together).concat() == sum;
    ensure!(is_sum, "{together}, not {sum:?}, on {rows:?}");
    Ok(())
}
