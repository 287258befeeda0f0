//! Compares two variants of one file, which differ in a few rules.

use itertools::Itertools;

use crate::analysis::checks::{self, Cause, Control, Implication, Link, Settings};
use crate::sleec::spec::{RuleId, Spec};

/// Whether `other` is shown to allow every trace that `given` does. They must have the same relations
/// and declarations, but for further events at the end, and differ at most in the `changed` rules.
pub(crate) fn allows_all_of(
    other: &Spec,
    given: &Spec,
    changed: &[RuleId],
    settings: &Settings,
    control: Control,
) -> bool {
    let changed = changed.iter().copied().filter(|it| it.index() < other.rules.len()).collect_vec();
    // A rule gives way to its own variant's rules, so those are copied with it.
    let mut copied = changed.clone();
    for place in 0.. {
        let Some(&rule) = copied.get(place) else { break };
        let higher = other.superiors(rule).into_iter().filter(|it| !copied.contains(it));
        copied.extend(higher.collect_vec());
    }
    let copy_of = |rule: RuleId| {
        let place = copied.iter().position(|&it| it == rule).expect("it was copied");
        RuleId::new(given.rules.len() + place)
    };
    let mut merged = given.clone();
    merged.events.extend(other.events.iter().skip(given.events.len()).cloned());
    merged.rules.extend(copied.iter().map(|&rule| {
        other[rule].with_duties(|duty| {
            duty.obstacles.iter_mut().for_each(|it| it.rule = copy_of(it.rule));
            duty.obstacles.sort_unstable();
        })
    }));
    let (rules, relations) = (given.rule_ids().collect(), given.relation_ids().collect());
    let given = Cause { rules, relations, may_be_smaller: false };
    let items = changed.iter().map(|&it| Link::Rule(copy_of(it))).collect_vec();
    let answers = checks::implications(&merged, &given, &items, settings, control);
    answers.iter().all(|it| matches!(it, Implication::Holds(_)))
}
