//! Fits a solution of difference constraints to other linear inequalities, without any search.
//!
//! Each broken inequality is mended by a bound on each of its unknowns, and those bounds keep it
//! true from then on. A failure proves nothing.

use itertools::Itertools;

use super::difference::{Differences, Edge};
use super::linear::{Linear, Unknown};
use super::problem::Literal;
use crate::logic::fol::Int;

/// A sum that exceeds 0 by more than this is left to Z3, which finds smaller values for it.
pub(super) const LARGEST_EXCESS: Int = 1 << 40;

/// A longer sum is left to Z3, since the time to mend one grows with the square of its length.
pub(super) const MOST_TERMS: usize = 64;

/// Values that meet the differences and make each sum at most 0. The differences stay as they are.
pub(super) fn fit(differences: &mut Differences, sums: &[Linear]) -> Option<Vec<Int>> {
    let mark = differences.mark();
    let values = mend_all(differences, sums);
    differences.undo(mark);
    values
}

fn mend_all(differences: &mut Differences, sums: &[Linear]) -> Option<Vec<Int>> {
    let mut values = differences.solution();
    while let Some(sum) = sums.iter().find(|sum| sum.value(&values).is_none_or(|it| it > 0)) {
        if sum.terms.len() > MOST_TERMS {
            return None;
        }
        for &term in &sum.terms {
            differences.add(improved(term, &values, 0), Literal::TRUE).ok()?;
        }
        // Raising an unknown comes first, as it keeps times and amounts from going negative.
        for &term in sum.terms.iter().sorted_by_key(|term| term.1 > 0) {
            let excess = sum.value(&values).filter(|&it| it <= LARGEST_EXCESS)?;
            if excess > 0 {
                let enough = (excess - 1) / term.1.abs() + 1;
                let steps =
                    room_to_fall(differences, term, &values, enough).map_or(enough, |it| it.0);
                differences.add(improved(term, &values, steps), Literal::TRUE).ok()?;
                values = differences.solution();
            }
        }
        sum.value(&values).filter(|&excess| excess <= 0)?;
    }
    Some(values)
}

/// The bound that moves an unknown by `steps` in the direction that makes its term smaller.
fn improved((unknown, coefficient): (Unknown, Int), values: &[Int], steps: Int) -> Edge {
    let value = values[unknown.index()];
    match coefficient > 0 {
        true => Edge::at_most(unknown, value - steps),
        false => Edge::at_most(unknown, value + steps - 1).negated(),
    }
}

/// How many steps a term can fall, with the constraints that stop it. `None` if above `most`.
pub(super) fn room_to_fall(
    differences: &mut Differences,
    term: (Unknown, Int),
    values: &[Int],
    most: Int,
) -> Option<(Int, Vec<Literal>)> {
    let mut obstacle_to = |steps| {
        let mark = differences.mark();
        let outcome = differences.add(improved(term, values, steps), Literal::TRUE);
        differences.undo(mark);
        outcome.err()
    };
    let (mut good, mut bad, mut obstacle) = (0, most + 1, obstacle_to(most + 1)?);
    while bad - good > 1 {
        let middle = Int::midpoint(good, bad);
        match obstacle_to(middle) {
            Some(nearer) => (bad, obstacle) = (middle, nearer),
            None => good = middle,
        }
    }
    Some((good, obstacle))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `x` and `y`, each at most `most`, with `x + y >= 10`.
    fn two_that_make_ten(most: Int) -> Option<Vec<Int>> {
        let (x, y) = (Unknown::new(0), Unknown::new(1));
        let mut differences = Differences::default();
        differences.grow(2);
        for unknown in [x, y] {
            differences.add(Edge::at_most(unknown, most), Literal::TRUE).unwrap();
        }
        let short_of_ten = Linear::constant(10).plus(-1, &Linear::of(x)).plus(-1, &Linear::of(y));
        let values = fit(&mut differences, &[short_of_ten]);
        assert_eq!(differences.solution(), [0, 0]);
        values
    }

    #[test]
    fn a_sum_is_shared_out_as_far_as_each_bound_allows() {
        assert_eq!(two_that_make_ten(20), Some(vec![10, 0]));
        assert_eq!(two_that_make_ten(7), Some(vec![7, 3]));
        assert_eq!(two_that_make_ten(4), None);
    }
}
