//! The four checks on whole traces: a trace replays, and brute force finds none where the product
//! says there is none.

use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::Spec;
use crate::oracle::eval::{Goal, Reading};
use crate::oracle::print::Style;
use crate::oracle::priority::needs;
use crate::oracle::trace::State;
use crate::oracle::{enumerate, print};
use crate::product::{self, Claim, Findings, Verdict};

/// In percent. The generator often meets what `docs/automaton.md` lists as left undecided.
pub const UNKNOWN_WITH_ADDITIONS: usize = 4;

#[test]
fn no_verdict_contradicts_brute_force() {
    let tally = for_random_specs(300, compare_with_brute_force);
    tally.assert_seen("refutations");
    // Brute force that missed the traces that do exist would say little of the refutations.
    tally.assert_under("beyond brute force", 5, "traces");
}

#[test]
fn no_verdict_on_additions_contradicts_brute_force() {
    let tally = for_specs_with_additions(100, compare_with_brute_force);
    tally.assert_seen("refutations");
    tally.assert_under("beyond brute force", 5, "traces");
    tally.assert_under("not shown to be needed", 10, "needed only by lower rules");
}

fn compare_with_brute_force(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    for (goal, claim) in &product::check(spec, style)?.claims {
        match (claim, *goal) {
            (Claim::Reached(trace), _) if goal.reached_by(spec, trace) => {
                tally.count("traces");
                tally.count_if("beyond brute force", enumerate::reach(spec, *goal).is_none());
            }
            (Claim::Reached(_) | Claim::Needed, Goal::Break(rule)) if spec.overrides_any(rule) => {
                tally.count("needed only by lower rules");
                tally.count_if("not shown to be needed", enumerate::need(spec, rule).is_none());
            }
            (Claim::Reached(trace), _) => replay(spec, *goal, trace)?,
            (Claim::Unreachable { .. }, _) => {
                tally.count("refutations");
                confirm_unreachable(spec, *goal)?;
                if let Goal::Break(rule) = *goal
                    && let Some(trace) = enumerate::need(spec, rule)
                {
                    let trace = print::trace(spec, &trace);
                    return Err(format!("rule {rule} is called redundant, but matters in {trace}"));
                }
            }
            (Claim::Needed | Claim::Unknown, _) => {}
        }
    }
    Ok(())
}

#[test]
fn traces_replay_and_few_verdicts_are_unknown() {
    let tally = for_random_specs(1000, check_and_replay);
    tally.assert_seen("traces");
    tally.assert_under("unknown", 1, "verdicts");
}

#[test]
fn traces_with_additions_replay_and_few_verdicts_are_unknown() {
    let tally = for_specs_with_additions(300, check_and_replay);
    tally.assert_seen("traces in which a rule gives way");
    tally.assert_under("unknown", UNKNOWN_WITH_ADDITIONS, "verdicts");
}

fn check_and_replay(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    replay_and_count(spec, &product::check(spec, style)?, tally)
}

pub fn replay_and_count(spec: &Spec, findings: &Findings, tally: &mut Tally) -> Result<(), Fault> {
    for (goal, claim) in &findings.claims {
        tally.count_share(&findings.text, "unknown", "verdicts", matches!(claim, Claim::Unknown));
        if let Claim::Reached(trace) = claim {
            tally.count("traces");
            replay(spec, *goal, trace)?;
            let gives_way = |rule| Reading::complete(spec, trace).excuses(rule).next().is_some();
            tally
                .count_if("traces in which a rule gives way", (0..spec.rules.len()).any(gives_way));
        }
    }
    for &verdict in &findings.situational {
        tally.count_share(&findings.text, "unknown", "verdicts", verdict == Verdict::Unknown);
    }
    Ok(())
}

pub fn replay(spec: &Spec, goal: Goal, trace: &[State]) -> Result<(), Fault> {
    ensure!(
        goal.reached_by(spec, trace)
            || matches!(goal, Goal::Break(rule) if needs(spec, rule)(trace)),
        "{goal:?} is not reached by {}",
        print::trace(spec, trace)
    );
    Ok(())
}

pub fn confirm_unreachable(spec: &Spec, goal: Goal) -> Result<(), Fault> {
    match enumerate::reach(spec, goal) {
        None => Ok(()),
        Some(trace) => Err(format!(
            "{goal:?} is said to have no trace, but has {}",
            print::trace(spec, &trace)
        )),
    }
}
