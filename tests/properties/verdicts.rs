//! The four checks on whole traces: a trace replays, and brute force finds none where the product
//! says there is none.

use crate::harness::{Fault, Tally, ensure, for_random_specs};
use crate::oracle::ast::Spec;
use crate::oracle::eval::Goal;
use crate::oracle::trace::State;
use crate::oracle::{enumerate, print};
use crate::product::{self, Claim, Findings, Verdict};

#[test]
fn no_verdict_contradicts_brute_force() {
    let tally = for_random_specs(300, |spec, style, tally| {
        for (goal, claim) in &product::check(spec, style)?.claims {
            match claim {
                Claim::Reached(_) => {
                    tally.count("traces");
                    tally.count_if("beyond brute force", enumerate::reach(spec, *goal).is_none());
                }
                Claim::Unreachable { .. } => {
                    tally.count("refutations");
                    confirm_unreachable(spec, *goal)?;
                }
                Claim::Unknown => {}
            }
        }
        Ok(())
    });
    tally.assert_seen("refutations");
    // Brute force that missed the traces that do exist would say little of the refutations.
    tally.assert_under("beyond brute force", 5, "traces");
}

#[test]
fn traces_replay_and_few_verdicts_are_unknown() {
    let tally = for_random_specs(1000, |spec, style, tally| {
        replay_and_count(spec, &product::check(spec, style)?, tally)
    });
    tally.assert_seen("traces");
    tally.assert_under("unknown", 1, "verdicts");
}

pub fn replay_and_count(spec: &Spec, findings: &Findings, tally: &mut Tally) -> Result<(), Fault> {
    for (goal, claim) in &findings.claims {
        tally.count("verdicts");
        tally.count_if("unknown", matches!(claim, Claim::Unknown));
        if let Claim::Reached(trace) = claim {
            tally.count("traces");
            replay(spec, *goal, trace)?;
        }
    }
    for &verdict in &findings.situational {
        tally.count("verdicts");
        tally.count_if("unknown", verdict == Verdict::Unknown);
    }
    Ok(())
}

pub fn replay(spec: &Spec, goal: Goal, trace: &[State]) -> Result<(), Fault> {
    ensure!(
        goal.reached_by(spec, trace),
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
