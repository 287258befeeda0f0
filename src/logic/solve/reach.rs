//! Shows that the bounds which difference constraints put on each unknown keep a sum above 0.

use itertools::Itertools;

use super::difference::Differences;
use super::fit::{LARGEST_EXCESS, MOST_TERMS, room_to_fall};
use super::linear::Linear;
use super::problem::Literal;

/// The literals of some constraints that keep the sum above 0. `None` does not mean there are none.
pub(super) fn out_of_reach(differences: &mut Differences, sum: &Linear) -> Option<Vec<Literal>> {
    let values = differences.solution();
    let excess = sum.value(&values).filter(|excess| (1..=LARGEST_EXCESS).contains(excess))?;
    if sum.terms.len() > MOST_TERMS {
        return None;
    }
    // The sum stays above 0 while its terms fall by no more than this, taken together.
    let mut spare = excess - 1;
    let mut reasons = Vec::new();
    for &term in &sum.terms {
        let (steps, bound) = room_to_fall(differences, term, &values, spare / term.1.abs())?;
        spare -= steps * term.1.abs();
        reasons.extend(bound);
    }
    Some(reasons.into_iter().filter(|&reason| reason != Literal::TRUE).unique().collect())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use super::super::cdcl::{Basis, Cdcl, Mode};
    use super::super::difference::Edge;
    use super::super::problem::{Answer, Problem, Solver};
    use super::*;
    use crate::base::budget::{Budget, Effort, Limits};
    use crate::logic::fol::Int;

    /// Reasons must rule the sum out on their own, and plain bounds must be seen through.
    #[test]
    fn agrees_with_trying_all_values() {
        let mut ruled_out = 0;
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut problem = Problem::default();
            let unknowns = [(); 3].map(|()| Linear::of(problem.unknown()));
            let mut differences = Differences::default();
            differences.grow(unknowns.len());
            let mut constraints = Vec::new();
            let are_bounds = seed % 2 == 0;
            for (place, x) in unknowns.iter().enumerate() {
                let below = Linear::constant(-random.i128(0..4)).plus(1, x);
                let mut edges = vec![(Edge::of(&below).unwrap(), below)];
                let under = Linear::constant(random.i128(1..4)).plus(1, x);
                edges.push((Edge::of(&under).unwrap().negated(), under.complement()));
                if let Some(y) = unknowns.get(place + 1).filter(|_| !are_bounds) {
                    let apart = Linear::constant(random.i128(-2..3)).plus(1, x).plus(-1, y);
                    edges.push((Edge::of(&apart).unwrap(), apart));
                }
                for (edge, constraint) in edges {
                    let reason = problem.boolean();
                    if differences.add(edge, reason).is_ok() {
                        constraints.push((reason, constraint));
                    }
                }
            }
            let sum = unknowns.iter().fold(Linear::constant(random.i128(0..16)), |sum, x| {
                sum.plus(random.i128(-3..4), x)
            });
            let can_hold = |counts: &dyn Fn(&Literal) -> bool| {
                let kept = constraints.iter().filter(|it| counts(&it.0)).map(|it| &it.1);
                let all = kept.chain([&sum]).collect_vec();
                itertools::iproduct!(-8..9, -8..9, -8..9)
                    .any(|(x, y, z)| all.iter().all(|it| it.value(&[x, y, z]).unwrap() <= 0))
            };
            match out_of_reach(&mut differences, &sum) {
                Some(reasons) => {
                    assert!(!can_hold(&|it| reasons.contains(it)), "seed {seed}");
                    ruled_out += 1;
                }
                None => assert!(!are_bounds || can_hold(&|_| true), "seed {seed}"),
            }
        }
        assert!(ruled_out > 200, "only {ruled_out} sums were ruled out");
    }

    /// Each clause is a list of sums, one of which must be at most 0.
    fn random_clauses(seed: u64, unknowns: &[Linear]) -> Vec<Vec<Linear>> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sum = || {
            let count = [1, 1, 2, 3][random.usize(..4)];
            let terms = random.choose_multiple(unknowns, count);
            terms.into_iter().fold(Linear::constant(random.i128(-2..5)), |sum, x| {
                sum.plus([-2, -1, 1, 1][random.usize(..4)], x)
            })
        };
        let range = unknowns.iter().cartesian_product([1, -1]);
        let range = range.map(|(x, sign)| vec![Linear::constant(-3).plus(sign, x)]);
        range.chain((0..7).map(|_| vec![sum(), sum()])).collect()
    }

    #[test]
    fn the_solver_that_learns_such_reasons_agrees_with_trying_all_values() {
        let (cancelled, effort) = (AtomicBool::new(false), Effort::default());
        let limits = Limits { bound: 0, timeout: Duration::MAX, shortcuts: true };
        let budget = Budget::start(limits, &cancelled, &effort);
        let mut after_a_lemma = [0, 0];
        for seed in 0..2000 {
            let mut problem = Problem::default();
            let unknowns = [(); 3].map(|()| Linear::of(problem.unknown()));
            let clauses = random_clauses(seed, &unknowns);
            for clause in &clauses {
                let literals =
                    Vec::from_iter(clause.iter().map(|it| problem.at_most_zero(it.clone())));
                problem.add(literals);
            }
            let are_met = |values: &[Int]| {
                clauses.iter().all(|clause| clause.iter().any(|it| it.value(values).unwrap() <= 0))
            };
            let mut solver = Cdcl::new(&budget, Mode::HandOverAfter(1000));
            let Ok(answer) = solver.solve(&problem, &[]) else { continue };
            match &answer {
                Answer::Satisfiable(model) => assert!(are_met(&model.unknowns), "seed {seed}"),
                Answer::Unsatisfiable(_) => {
                    let mut all = itertools::iproduct!(-3..4, -3..4, -3..4);
                    assert!(!all.any(|(x, y, z)| are_met(&[x, y, z])), "seed {seed}");
                }
            }
            let has_lemma = solver.clauses.iter().any(|it| matches!(it.basis, Basis::Bounds));
            after_a_lemma[usize::from(matches!(answer, Answer::Satisfiable(_)))] +=
                usize::from(has_lemma);
        }
        assert!(after_a_lemma.iter().all(|&count| count > 50), "{after_a_lemma:?}");
    }
}
