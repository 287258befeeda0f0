//! Decides whether linear inequalities have an integer solution, within a fixed amount of work.
//!
//! Elimination settles most systems. Where it leaves a gap, the cases are those of the Omega test
//! (Pugh, 1991). For `a * x >= L` and `b * x <= U`, either `a * U - b * L >= (a - 1) * (b - 1)`, and
//! then an integer lies between the two bounds, or `a * x - L` has one of fewer than `a` values.
//! Each of those is an equation, which takes an unknown out.

use std::convert::Infallible;

use itertools::Itertools;

use super::derivation::{Argument, Derivation, Fact};
use super::elimination::{End, Ledger, Row, System};
use super::linear::{Linear, Unknown};
use super::problem::Literal;
use crate::logic::fol::Int;

/// Roughly, how many terms one decision may read.
const MOST_WORK: usize = 4_000_000;

/// How many cases may lie within one another, so that the stack cannot overflow.
const DEEPEST: usize = 100;

pub(super) enum Decision {
    Solution(Vec<Int>),
    Refuted(Derivation),
}

/// Each literal says that its sum, which is tightened, is at most 0. A solution is near `wanted`,
/// and has negative values that `wanted` lacks only where some are needed. `None` if it gives up.
pub(super) fn decide(inequalities: &[(Literal, Linear)], wanted: &[Int]) -> Option<Decision> {
    let mut ledger = Ledger { facts: Vec::new(), work_left: MOST_WORK };
    let mut given = |literal, sum| ledger.row(sum, Fact::Given(literal));
    let rows = inequalities.iter().map(|(literal, sum)| given(*literal, sum.clone())).collect_vec();
    let unknowns = rows.iter().flat_map(|row| &row.sum.terms).map(|term| term.0).unique();
    let not_negative = |unknown: Unknown| given(Literal::TRUE, Linear::of(unknown).times(-1));
    let mut wishes = unknowns.filter(|it| wanted[it.index()] >= 0).map(not_negative).collect_vec();
    loop {
        let system = System::new([&rows[..], &wishes].concat(), wanted.to_vec());
        let Err(end) = search(system, &mut ledger, 0);
        let contradiction = match end {
            // A trace holds numbers of 64 bits, and Z3 may find a solution that has only those.
            End::Solved(values) if values.iter().any(|&it| i64::try_from(it).is_err()) => {
                return None;
            }
            End::Solved(values) => return Some(Decision::Solution(values)),
            End::GaveUp => return None,
            End::Refuted(contradiction) => contradiction,
        };
        let (derivation, count) =
            (Derivation::leading_to(contradiction, &ledger.facts), wishes.len());
        wishes.retain(|wish| !derivation.mentions(wish.fact));
        if wishes.len() == count {
            return Some(Decision::Refuted(derivation));
        }
    }
}

fn search(mut system: System, ledger: &mut Ledger, depth: usize) -> Result<Infallible, End> {
    loop {
        let [(a, first), (b, second)] = system.assign(ledger)?;
        match system.narrowest(ledger)? {
            Some((..=0, equation)) => system.substitute(equation, ledger)?,
            Some((width, [side, _])) if width < a => {
                let (is_equal, _) = ledger.case(&[(-1, &side)], 0)?;
                let denial = refute(&system, is_equal, ledger, depth)?;
                system.rows.push(denial);
            }
            _ => {
                let (is_wide, divisor) =
                    ledger.case(&[(b, &first), (a, &second)], (a - 1) * (b - 1))?;
                let denial = refute(&system, is_wide, ledger, depth)?;
                // This sum bounds the first row from its other side, less than `a` away.
                system.rows.extend(ledger.add([(divisor, &denial), (a, &second)])?);
                system.rows.push(denial);
            }
        }
    }
}

/// Gives the opposite of a case, unless trying the case ends the work on the whole system.
fn refute(system: &System, case: Row, ledger: &mut Ledger, depth: usize) -> Result<Row, End> {
    if depth == DEEPEST {
        return Err(End::GaveUp);
    }
    let (opposite, assumption) = (case.sum.complement(), case.fact);
    let mut system = system.clone();
    system.rows.push(case);
    let Err(end) = search(system, ledger, depth + 1);
    let End::Refuted(contradiction) = end else { return Err(end) };
    let argument = Argument::leading_to(contradiction, &ledger.facts);
    ledger.spend(argument.steps.len())?;
    if !argument.assumptions.contains(&assumption) {
        return Err(end);
    }
    Ok(ledger.row(opposite, Fact::Denial(assumption, argument)))
}

#[cfg(test)]
mod tests {
    use typed_arena::Arena;

    use super::super::problem::Problem;
    use super::*;
    use crate::logic::fol::{Formula, Signature};
    use crate::logic::proof::{self, Kernel, Lemmas, Sum};

    /// Each row is a constant and then a coefficient for each unknown. A solution is checked
    /// against the rows, and a refutation by the kernel. The answer is `Some(None)` for the latter.
    fn checked(rows: &[Vec<Int>]) -> Option<Option<Vec<Int>>> {
        let mut problem = Problem::default();
        let unknowns = rows[0][1..].iter().map(|_| Linear::of(problem.unknown())).collect_vec();
        let linear = |row: &Vec<Int>| {
            let terms = row[1..].iter().zip(&unknowns);
            terms.fold(Linear::constant(row[0]), |sum, (factor, it)| sum.plus(*factor, it))
        };
        let literals = rows.iter().map(|row| problem.at_most_zero(linear(row))).collect_vec();
        let inequalities = problem.inequalities(&literals);
        let derivation = match decide(&inequalities, &vec![0; unknowns.len()])? {
            Decision::Solution(values) => {
                assert!(
                    inequalities.iter().all(|it| it.1.value(&values).unwrap() <= 0),
                    "{rows:?}"
                );
                return Some(Some(values));
            }
            Decision::Refuted(derivation) => derivation,
        };
        let meaning = |literal| {
            let Linear { terms, constant } = problem.inequality(literal).unwrap();
            let sum = terms.iter().try_fold(Sum::from(constant), |sum, (unknown, factor)| {
                sum.add(*factor, &proof::Unknown::Witness(unknown.index() as u32).into())
            });
            sum.unwrap().at_most(&Sum::default()).unwrap()
        };
        let (signature, formulas) = (Signature::default(), Arena::new());
        let mut kernel = Kernel::new(&signature, &formulas, Lemmas::Trust);
        let steps = derivation.steps::<()>(0, meaning).unwrap();
        for step in &steps {
            assert_eq!(kernel.apply(step, |()| Formula::TRUE), Ok(()), "{rows:?}");
        }
        let proved = kernel.clause(steps.len() - 1).unwrap();
        assert!(proved.iter().all(|it| derivation.lemma().map(meaning).contains(it)), "{rows:?}");
        assert!(derivation.lemma().all(|it| literals.contains(&!it)), "{rows:?}");
        Some(None)
    }

    #[test]
    fn values_are_small_and_negative_only_where_needed() {
        assert_eq!(checked(&[vec![10, -1, -1], vec![-7, 0, 1]]), Some(Some(vec![3, 7])));
        assert_eq!(checked(&[vec![5, -1, 1, 1]]), Some(Some(vec![5, 0, 0])));
        assert_eq!(checked(&[vec![1, 1, 1]]), Some(Some(vec![0, -1])));
    }

    #[test]
    fn a_system_with_only_fractional_solutions_is_refuted() {
        // Pugh's example: 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4.
        let bounded = [vec![27, -11, -13], vec![-45, 11, 13], vec![-10, -7, 9], vec![-4, 7, -9]];
        assert_eq!(checked(&bounded), Some(None));
        // x is both even and odd.
        let endless = [vec![0, 1, -2, 0], vec![0, -1, 2, 0], vec![-1, 1, 0, -2], vec![1, -1, 0, 2]];
        assert_eq!(checked(&endless), Some(None));
    }

    #[test]
    fn an_equation_with_large_coefficients_is_solved() {
        let equation = [vec![-1, 1_000_003, -999_983], vec![1, -1_000_003, 999_983]];
        assert!(matches!(checked(&equation), Some(Some(_))));
    }

    #[test]
    fn it_gives_up_where_numbers_grow_too_large() {
        let large = 1 << 80;
        assert_eq!(checked(&[vec![1, large, 1 - large], vec![1, -1 - large, large]]), None);
    }

    #[test]
    fn random_systems_get_a_solution_or_a_proof() {
        let (mut solved, mut refuted, mut undecided) = (0, 0, 0);
        for seed in 0..3000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (unknowns, mut rows) = (random.usize(2..6), Vec::new());
            for _ in 0..random.usize(2..7) {
                let mut row = vec![random.i128(-30..31)];
                row.extend((0..unknowns).map(|_| random.i128(-9..10) * random.i128(0..2)));
                if random.bool() {
                    let mut opposite = row.iter().map(|it| -it).collect_vec();
                    opposite[0] -= random.i128(0..6);
                    rows.push(opposite);
                }
                rows.push(row);
            }
            match checked(&rows) {
                Some(Some(_)) => solved += 1,
                Some(None) => refuted += 1,
                None => undecided += 1,
            }
        }
        assert!(solved > 500 && refuted > 500 && undecided == 0, "{solved} {refuted} {undecided}");
    }
}
