//! A build without Z3 decides what the built-in solver can, and calls the rest unknown.

#![cfg(not(feature = "z3"))]

use wfcheck::{Check, Options, Reason, Specification, Verdict};

/// The verdict on whether the rule can fire, given the condition of its trigger.
fn vacuity(condition: &str) -> (Verdict, Option<Reason>) {
    let text = format!(
        "def_start event A event B measure m: numeric measure n: numeric def_end
         rule_start R when A and ({condition}) then B rule_end"
    );
    let options = Options::default().checks([Check::Vacuous]);
    let report = Specification::parse(&text).unwrap().check(&options);
    (report.results[0].verdict, report.results[0].reason)
}

#[test]
fn differences_are_decided() {
    assert_eq!(vacuity("{m} > {n} + 2"), (Verdict::Ok, None));
    assert_eq!(vacuity("{m} > {n} + 2 and {n} > {m}"), (Verdict::Issue, None));
}

#[test]
fn linear_arithmetic_is_decided_over_the_integers() {
    for (condition, verdict) in [
        ("3 * {m} + 5 * {n} = 8 and {m} >= 0 and {n} >= 0", Verdict::Ok),
        ("3 * {m} + 5 * {n} = 7 and {m} >= 0 and {n} >= 0", Verdict::Issue),
        ("{m} + {n} > 3 and {m} - {n} > 3 and {m} < 4", Verdict::Issue),
        ("{m} = {n} and {m} + {n} = 1", Verdict::Issue),
    ] {
        assert_eq!(vacuity(condition), (verdict, None), "{condition}");
    }
}

#[test]
fn products_are_unknown_whatever_the_truth() {
    let unknown = (Verdict::Unknown, Some(Reason::Solver));
    assert_eq!(vacuity("{m} * {n} = 391 and {m} > 1 and {n} > 1"), unknown);
    assert_eq!(vacuity("{m} * {n} = 7 and {m} > 1 and {n} > 1"), unknown);
}
