//! Asks Z3 about a lemma whose arithmetic goes beyond differences. The search has a bridge of its
//! own, so that a fault in one cannot vouch for itself.

use std::time::Duration;

use rustc_hash::FxHashMap;
use z3::ast::Int;
use z3::{Config, Params, SatResult, Solver};

use super::ground::{Sum, Unknown};

/// Whether no integers make all of these sums at most 0. `None` if Z3 cannot tell in time.
pub(super) fn is_contradictory(sums: &[Sum], timeout: Duration) -> Option<bool> {
    z3::with_z3_config(&Config::new(), || {
        let (solver, mut params) = (Solver::new(), Params::new());
        params.set_bool("ctrl_c", false);
        params.set_u32("timeout", u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(1));
        solver.set_params(&params);
        let mut unknowns = FxHashMap::default();
        for sum in sums {
            solver.assert(term(sum, &mut unknowns)?.le(Int::from_i64(0)));
        }
        match solver.check() {
            SatResult::Unknown => None,
            result => Some(result == SatResult::Unsat),
        }
    })
}

fn term<'s>(sum: &'s Sum, unknowns: &mut FxHashMap<&'s Unknown, Int>) -> Option<Int> {
    let mut total: Int = sum.constant().to_string().parse().ok()?;
    for (unknown, coefficient) in sum.terms() {
        let value = match unknown {
            Unknown::Product(factors) => term(&factors.0, unknowns)? * term(&factors.1, unknowns)?,
            _ => unknowns.entry(unknown).or_insert_with(|| Int::fresh_const("n")).clone(),
        };
        total += coefficient.to_string().parse::<Int>().ok()? * value;
    }
    Some(total)
}
