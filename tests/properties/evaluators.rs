//! Random traces, read by the oracle's evaluator, by its step machine and by the product.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use wfcheck::{ItemRef, Specification};

use crate::harness::{Fault, Tally, ensure, for_specs, for_specs_with_additions};
use crate::oracle::ast::{Item, Limit, Spec};
use crate::oracle::eval::{Outcome, Reading};
use crate::oracle::parts::Parts;
use crate::oracle::print::{self, Printed, Style};
use crate::oracle::priority::Excuse;
use crate::oracle::step::{RelationStepper, Second, Stepper};
use crate::oracle::trace::{State, Trace};
use crate::oracle::{enumerate, generate};
use crate::product;

const TRACES: usize = 30;
const MOST_STATES: usize = 9;

/// What priorities must be seen to do, if agreeing on them is to mean anything.
const SIGHTS: [&str; 15] = [
    "Demand",
    "DemandThatBrings",
    "Prohibition",
    "Guard",
    "Exclusion",
    "Bar",
    "gives way through a chain",
    "gives way to a rule that gave way",
    "a guard gives way",
    "gives way with else",
    "gives way with otherwise",
    "gives way with every",
    "if overridden is met",
    "if overridden is broken",
    "if overridden has no state",
];

fn traces(spec: &Spec) -> impl Iterator<Item = Trace> {
    let mut random =
        Rng::with_seed(spec.rules.len() as u64 + format!("{:?}", spec.sides).len() as u64);
    (0..TRACES).map(move |_| enumerate::random(spec, MOST_STATES, &mut random))
}

#[test]
fn the_step_machine_agrees_with_the_evaluator() {
    let tally = for_specs(1000, generate::brief_with_additions, |spec, _, tally| {
        if spec.needs_foresight() {
            tally.count("cannot be followed");
            return Ok(());
        }
        let steppers = spec.all_rules().into_iter().map(|it| Stepper::new(spec, it)).collect_vec();
        let relations = RelationStepper::new(spec);
        for trace in traces(spec) {
            let shown = || print::trace(spec, &trace);
            let (complete, open) = (Reading::complete(spec, &trace), Reading::open(spec, &trace));
            let (past, last) = seconds(&trace);
            for (rule, stepper) in steppers.iter().enumerate() {
                let before =
                    past.iter().try_fold(stepper.start(), |it, second| stepper.step(&it, second));
                let after = |second| stepper.step(before.as_ref()?, &second);
                let obeys = after(last).is_some_and(|it| stepper.may_end(&it));
                ensure!(obeys == complete.obeys(&[rule]), "rule {rule} on {}", shown());
                let is_unbroken = after(Second { is_open: true, ..last }).is_some();
                ensure!(is_unbroken == open.obeys(&[rule]), "rule {rule} on the open {}", shown());
                count_sights(complete, rule, tally);
            }
            let history = past
                .iter()
                .chain([&last])
                .try_fold(relations.start(), |it, second| relations.step(&it, second));
            ensure!(
                history.is_some() == complete.satisfies_relations(),
                "relations on {}",
                shown()
            );
        }
        Ok(())
    });
    tally.assert_under("cannot be followed", 1, "cases");
    SIGHTS.iter().for_each(|what| tally.assert_seen(what));
}

/// Each second before the last state, and that state.
fn seconds(trace: &[State]) -> (Vec<Second>, Second) {
    let last = trace[trace.len() - 1];
    let second = |time| {
        trace.iter().find(|it| it.time == time).map_or(Second::SKIPPED, |&it| Second::of(it))
    };
    ((0..last.time).map(second).collect(), Second::of(last))
}

fn count_sights(reading: Reading, index: usize, tally: &mut Tally) {
    let (spec, rule) = (reading.spec, &reading.spec.rules[index]);
    let is_direct = |by| {
        spec.priorities.iter().any(|it| spec.names(&it.higher, by) && spec.names(&it.lower, index))
    };
    for judgement in reading.judgements(index).iter().filter(|it| !it.excuses.is_empty()) {
        for &Excuse { by, ground } in &judgement.excuses {
            tally.count(&format!("{ground:?}"));
            tally.count_if("gives way through a chain", !is_direct(by));
            tally.count_if(
                "gives way to a rule that gave way",
                reading.excuses(by).next().is_some(),
            );
        }
        tally.count_if("a guard gives way", rule.is_guard());
        if !rule.is_guard() {
            let first = Parts::of(spec, [Item::Rule(index)]).simples[0];
            tally.count_if("gives way with else", first.alternative.is_some());
            tally.count_if("gives way with otherwise", first.otherwise.is_some());
            tally.count_if("gives way with every", matches!(first.limit, Limit::Every(_)));
        }
        let sequel = match judgement.outcome {
            Outcome::Met => "if overridden is met",
            Outcome::Broken => "if overridden is broken",
            Outcome::Neither => "if overridden has no state",
        };
        tally.count_if(sequel, rule.if_overridden.is_some());
    }
}

#[test]
fn the_product_replays_a_trace_as_the_oracle_does() {
    let tally = for_specs_with_additions(1000, compare_replays);
    SIGHTS.iter().for_each(|what| tally.assert_seen(what));
}

fn compare_replays(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let printed = print::spec(spec, style);
    let parsed = Specification::parse(&printed.text).map_err(|it| format!("rejected: {it:?}"))?;
    for trace in traces(spec) {
        let states = trace.iter().map(|it| product::state(spec, it)).collect_vec();
        for (ending, reading, replay) in [
            ("complete", Reading::complete(spec, &trace), parsed.replay(&states)),
            ("open", Reading::open(spec, &trace), parsed.replay_situation(&states)),
        ] {
            let replay = replay.map_err(|it| it.to_string())?;
            let lines = |items: &[ItemRef]| BTreeSet::from_iter(items.iter().map(|it| it.line));
            let theirs = [
                lines(&replay.fired),
                lines(&replay.broken),
                lines(&replay.undetermined),
                replay.broken_relations.iter().map(|it| it.line).collect(),
                &lines(&replay.concerns) | &lines(&replay.purposes),
            ];
            let rule = |it: &ItemRef| printed.items[&(it.line as u64)];
            let told = replay.gave_way.iter().map(|(lower, higher)| (rule(lower), rule(higher)));
            compare_giving_way(reading, &told.collect_vec()).map_err(|fault| {
                format!("on the {ending} {}, {fault}", print::trace(spec, &trace))
            })?;
            let ours = read(reading, &printed);
            ensure!(
                theirs == ours,
                "on the {ending} {}, the lines that are fired, broken, neither, contradicted and shown are {ours:?}, not {theirs:?}",
                print::trace(spec, &trace)
            );
        }
        (0..spec.rules.len())
            .for_each(|it| count_sights(Reading::complete(spec, &trace), it, tally));
    }
    Ok(())
}

/// A rule that gives way is told to, and only to rules that stand in its way.
fn compare_giving_way(reading: Reading, told: &[(Item, Item)]) -> Result<(), Fault> {
    for rule in reading.spec.all_rules() {
        let right = reading.excuses(rule).map(|it| Item::Rule(it.by)).unique().collect_vec();
        let told = told.iter().filter(|it| it.0 == Item::Rule(rule)).map(|it| it.1).collect_vec();
        ensure!(
            told.is_empty() == right.is_empty() && told.iter().all(|it| right.contains(it)),
            "rule {rule} gives way to {right:?}, not {told:?}"
        );
    }
    Ok(())
}

/// The lines of the rules that fire, that are broken and that are neither obeyed nor broken, of the
/// relations that do not hold, and of the facts that are shown.
fn read(reading: Reading, printed: &Printed) -> [BTreeSet<usize>; 5] {
    let (spec, mut lines) = (reading.spec, <[BTreeSet<usize>; 5]>::default());
    for (&line, &item) in &printed.items {
        let is_listed = match item {
            Item::Rule(rule) => {
                let worst = reading.outcomes(rule).min();
                let is = |outcome| worst == Some(outcome);
                [worst.is_some(), is(Outcome::Broken), is(Outcome::Neither), false, false]
            }
            Item::Relation(it) => {
                [false, false, false, !reading.satisfies(&spec.relations[it]), false]
            }
            Item::Concern(it) => [false, false, false, false, reading.shows(&spec.concerns[it])],
            Item::Purpose(it) => [false, false, false, false, reading.shows(&spec.purposes[it])],
        };
        for (list, is_listed) in lines.iter_mut().zip(is_listed) {
            list.extend(is_listed.then_some(line as usize));
        }
    }
    lines
}
