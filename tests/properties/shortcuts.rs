//! Slicing, guessing and the built-in solver change no verdict.

use std::mem::discriminant;

use wfcheck::{Options, Solver};

use crate::conflicts::check_reported;
use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::Spec;
use crate::oracle::print::Style;
use crate::product::{self, Claim, Verdict};
use crate::verdicts::{UNKNOWN_WITH_ADDITIONS, replay_and_count};

#[test]
fn the_plain_search_gives_the_same_verdicts() {
    for_random_specs(60, compare).assert_under("unknown", 1, "verdicts");
}

#[test]
fn it_does_with_additions_too() {
    for_specs_with_additions(30, compare).assert_under(
        "unknown",
        UNKNOWN_WITH_ADDITIONS,
        "verdicts",
    );
}

#[test]
fn so_does_the_z3_route() {
    let on_z3 = |spec: &Spec, style, tally: &mut Tally| {
        compare_with(&product::options().solver(Solver::Z3), spec, style, tally)
    };
    for_random_specs(60, on_z3).assert_under("unknown", 1, "verdicts");
}

fn compare(spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    compare_with(&product::options().shortcuts(false), spec, style, tally)
}

fn compare_with(
    route: &Options,
    spec: &Spec,
    style: Style,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let quick = product::check(spec, style)?;
    let plain = product::check_with(spec, style, route)?;
    replay_and_count(spec, &plain, tally)?;
    check_reported(spec, &plain, tally)?;
    // Either search may reach the bound first, and unknown contradicts nothing.
    for ((goal, with), (_, without)) in quick.claims.iter().zip(&plain.claims) {
        ensure!(
            discriminant(with) == discriminant(without)
                || matches!((with, without), (Claim::Unknown, _) | (_, Claim::Unknown)),
            "{goal:?} is {with:?} with shortcuts and {without:?} without"
        );
    }
    for (rule, (&with, &without)) in quick.situational.iter().zip(&plain.situational).enumerate() {
        ensure!(
            with == without || [with, without].contains(&Verdict::Unknown),
            "situational: rule {rule} is {with:?} with shortcuts and {without:?} without"
        );
    }
    Ok(())
}
