//! A cause gives its verdict without the rest of the specification, and none of it can be dropped.

use itertools::Itertools;

use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::{Item, Spec, without};
use crate::oracle::enumerate;
use crate::oracle::eval::Goal;
use crate::oracle::print::Style;
use crate::product::{self, Claim};
use crate::verdicts::{confirm_unreachable, replay};

#[test]
fn causes_are_sufficient_and_minimal() {
    let tally = for_random_specs(200, check_causes);
    tally.assert_under("causes not confirmed", 2, "causes");
    tally.assert_under("members not shown needed", 2, "members");
}

#[test]
fn causes_with_additions_are_too() {
    let tally = for_specs_with_additions(60, check_causes);
    tally.assert_under("causes not confirmed", 2, "causes");
    tally.assert_under("members not shown needed", 2, "members");
    // Here only brute force can show that a member is needed.
    tally.assert_under("members beyond brute force", 5, "members under priorities");
}

fn check_causes(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    for (goal, claim) in product::check(spec, style)?.claims {
        if let Claim::Unreachable { cause: Some(cause) } = claim {
            check_cause(spec, style, goal, &cause, tally)
                .map_err(|fault| format!("{goal:?} because of {cause:?}: {fault}"))?;
        }
    }
    Ok(())
}

/// A rule still gives way to rules outside the cause, so no smaller file can be checked instead.
fn check_under_priorities(
    spec: &Spec,
    goal: Goal,
    cause: &[Item],
    tally: &mut Tally,
) -> Result<(), Fault> {
    let with = |others: &[Item]| spec.cut_to([goal.subject()].iter().chain(others).copied());
    confirm_unreachable(&with(cause), goal)?;
    for &member in cause {
        let trace = enumerate::reach(&with(&without(cause, member)), goal);
        tally.count("members under priorities");
        tally.count_if("members beyond brute force", trace.is_none());
    }
    Ok(())
}

fn check_cause(
    spec: &Spec,
    style: Style,
    goal: Goal,
    cause: &[Item],
    tally: &mut Tally,
) -> Result<(), Fault> {
    let may_cause =
        |item: &Item| matches!(item, Item::Rule(_) | Item::Relation(_)) && *item != goal.subject();
    ensure!(
        cause.iter().all(may_cause) && cause.iter().all_unique(),
        "that is not a set of other rules and relations"
    );
    if !spec.priorities.is_empty() {
        return check_under_priorities(spec, goal, cause, tally);
    }

    let (cut, cut_goal) = cut_down(spec, goal, cause);
    confirm_unreachable(&cut, cut_goal)?;
    let again = claim(&cut, style, cut_goal)?;
    ensure!(!matches!(again, Claim::Reached(_)), "the cause alone leaves a trace");
    tally.count("causes");
    tally.count_if("causes not confirmed", matches!(again, Claim::Unknown));

    for &member in cause {
        let (cut, cut_goal) = cut_down(spec, goal, &without(cause, member));
        tally.count("members");
        match claim(&cut, style, cut_goal)? {
            Claim::Reached(trace) => replay(&cut, cut_goal, &trace)?,
            Claim::Unreachable { .. } => return Err(format!("{member:?} can be dropped")),
            Claim::Needed | Claim::Unknown => tally
                .count_if("members not shown needed", enumerate::reach(&cut, cut_goal).is_none()),
        }
    }
    Ok(())
}

/// The goal's subject with only `others`, and the same goal there.
fn cut_down(spec: &Spec, goal: Goal, others: &[Item]) -> (Spec, Goal) {
    let first = match goal {
        Goal::Fire(_) => Goal::Fire(0),
        Goal::Break(_) => Goal::Break(0),
        Goal::Concern(_) => Goal::Concern(0),
        Goal::Purpose(_) => Goal::Purpose(0),
    };
    (spec.only([goal.subject()].iter().chain(others).copied()), first)
}

fn claim(spec: &Spec, style: Style, goal: Goal) -> Result<Claim, Fault> {
    let found = product::check(spec, style)?.claims.into_iter().find(|(it, _)| *it == goal);
    found.map(|(_, claim)| claim).ok_or_else(|| format!("no result for {goal:?}"))
}
