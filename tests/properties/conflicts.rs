//! Situational conflicts: those reported meet the definition, and no clash is missed.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::{Spec, is_subset, without};
use crate::oracle::clash::clashes;
use crate::oracle::enumerate::{self, continuation};
use crate::oracle::eval::unbroken;
use crate::oracle::print;
use crate::oracle::trace::State;
use crate::product::{self, Conflict, Findings, Verdict};

/// In how many situations to try to show that one set of clashing rules is minimal. Each failure
/// costs a whole enumeration.
const TRIES_FOR_A_SET: usize = 8;

#[test]
fn reported_conflicts_meet_the_definition() {
    let tally = for_random_specs(400, |spec, style, tally| {
        check_reported(spec, &product::check(spec, style)?, tally)
    });
    // A continuation may be longer than brute force looks, but that should be rare.
    tally.assert_under("rules not shown needed", 5, "rules of conflicts");
}

#[test]
fn reported_conflicts_with_additions_meet_the_definition() {
    let tally = for_specs_with_additions(100, |spec, style, tally| {
        check_reported(spec, &product::check(spec, style)?, tally)
    });
    tally.assert_under("rules not shown needed", 5, "rules of conflicts");
}

#[test]
fn every_clash_is_reported() {
    let tally = for_random_specs(250, |spec, style, tally| {
        let findings = product::check(spec, style)?;
        for (rules, situation) in short_clashes(spec) {
            tally.count("clashes");
            tally.count_if(
                "clashes with a guard",
                rules.iter().any(|&it| spec.rules[it].is_guard()),
            );
            tally.count_if("clashes with an until", rules.iter().any(|&it| has_until(spec, it)));
            let reported = findings.conflicts.iter().any(|it| is_subset(&it.rules, &rules));
            // A rule may be `ok` only if the search was whole for every clash that holds it.
            let cut_short = rules.iter().all(|&rule| findings.situational[rule] != Verdict::Ok)
                && findings.situational.contains(&Verdict::Unknown);
            tally.count_if("clashes left unknown", !reported && cut_short);
            ensure!(
                reported || cut_short,
                "rules {rules:?} clash in {}, but {:?} are reported",
                print::trace(spec, &situation),
                findings.conflicts.iter().map(|it| &it.rules).collect_vec(),
            );
        }
        Ok(())
    });
    tally.assert_under("clashes left unknown", 2, "clashes");
    tally.assert_seen("clashes with a guard");
    tally.assert_seen("clashes with an until");
}

fn has_until(spec: &Spec, rule: usize) -> bool {
    spec.rules[rule].response.as_ref().is_some_and(|response| response.base.until.is_some())
}

/// The conflicts are sets of rules, none within another, and they match the verdicts.
pub fn check_sets(findings: &Findings) -> Result<(), Fault> {
    for Conflict { rules, .. } in &findings.conflicts {
        ensure!(!rules.is_empty() && rules.iter().all_unique(), "{rules:?} is not a set of rules");
    }
    for (rule, &verdict) in findings.situational.iter().enumerate() {
        let reported = findings.conflicts.iter().any(|it| it.rules.contains(&rule));
        ensure!(reported == (verdict == Verdict::Issue), "rule {rule} is wrongly {verdict:?}");
    }
    for pair in findings.conflicts.iter().map(|it| &it.rules).permutations(2) {
        ensure!(!is_subset(pair[0], pair[1]), "both of {pair:?} are reported");
    }
    Ok(())
}

pub fn check_reported(spec: &Spec, findings: &Findings, tally: &mut Tally) -> Result<(), Fault> {
    check_sets(findings)?;
    for conflict in &findings.conflicts {
        tally.count("conflicts");
        check_conflict(spec, conflict, tally).map_err(|fault| {
            let situation = print::trace(spec, &conflict.situation);
            format!("the conflict of rules {:?} in {situation}: {fault}", conflict.rules)
        })?;
    }
    Ok(())
}

fn check_conflict(spec: &Spec, conflict: &Conflict, tally: &mut Tally) -> Result<(), Fault> {
    let Conflict { rules, relations, situation, .. } = conflict;
    ensure!(unbroken(spec, &spec.all_rules(), situation), "that is not a situation");
    ensure!(
        spec.only_fires(rules, situation),
        "the last state has an event that fires none of the rules"
    );

    // Fewer relations allow more continuations, so this also shows that those named are enough.
    let named = spec.cut_to(spec.rule_items().chain(relations.clone()));
    let reliable = spec.reliable();
    if let Some(trace) = continuation(&named, rules, situation, reliable) {
        return Err(format!("with {relations:?}, it continues as {}", print::trace(spec, &trace)));
    }

    for &rule in rules {
        let rest = without(rules, rule);
        ensure!(
            spec.has_additions || !clashes(spec, &rest, situation),
            "the others clash without rule {rule}"
        );
        tally.count("rules of conflicts");
        tally.count_if(
            "rules not shown needed",
            continuation(spec, &rest, situation, reliable).is_none(),
        );
    }
    Ok(())
}

/// Sets of rules that are proved to be situational conflicts, and clashes, in a short situation.
fn short_clashes(spec: &Spec) -> BTreeMap<Vec<usize>, Vec<State>> {
    let (all, reliable) = (spec.all_rules(), spec.reliable());
    let mut tries_left: Vec<(Vec<usize>, usize)> =
        all.iter().copied().powerset().map(|rules| (rules, TRIES_FOR_A_SET)).collect();
    let mut found = BTreeMap::new();
    enumerate::find(spec, &all, |situation| {
        if !clashes(spec, &all, situation) {
            return false;
        }
        for (rules, tries) in tries_left.iter_mut().filter(|(_, tries)| *tries > 0) {
            let mut rests = rules.iter().map(|&rule| without(rules, rule));
            if spec.only_fires(rules, situation)
                && clashes(spec, rules, situation)
                && rests.clone().all(|rest| !clashes(spec, &rest, situation))
            {
                *tries -= 1;
                if rests.all(|rest| continuation(spec, &rest, situation, reliable).is_some()) {
                    *tries = 0;
                    found.insert(rules.clone(), situation.to_vec());
                }
            }
        }
        false
    });
    found
}
