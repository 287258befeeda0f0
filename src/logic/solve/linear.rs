//! Linear sums of integer unknowns.

use itertools::{EitherOrBoth, Itertools};
use smallvec::{SmallVec, smallvec};

use crate::base::ids::index_type;
use crate::logic::fol::Int;

index_type!(
    /// An integer unknown of a ground problem.
    Unknown
);

/// A search stops at a number larger than this. That leaves room to add up 2^30 such numbers.
pub(super) const LARGEST: Int = 1 << 96;

/// Arithmetic here cannot overflow, since grounding keeps every term within [`LARGEST`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    /// Sorted by unknown, with no zero coefficient.
    pub terms: SmallVec<[(Unknown, Int); 2]>,
    pub constant: Int,
}

impl Linear {
    pub fn constant(constant: Int) -> Self {
        Linear { terms: SmallVec::new(), constant }
    }

    pub fn of(unknown: Unknown) -> Self {
        Linear { terms: smallvec![(unknown, 1)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<Int> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, unknown: Unknown) -> Int {
        let place = self.terms.binary_search_by_key(&unknown, |term| term.0);
        place.map_or(0, |place| self.terms[place].1)
    }

    /// Divides by the greatest common divisor of the coefficients, and returns it. The constant is
    /// rounded up, so that the same integers make the sum at most 0.
    pub fn tighten(&mut self) -> Int {
        let divisor = self.terms.iter().map(|term| term.1.abs()).reduce(gcd).unwrap_or(1);
        if divisor > 1 {
            self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            self.constant = -(-self.constant).div_euclid(divisor);
        }
        divisor
    }

    /// The largest of its coefficients and its constant, without their signs.
    pub fn magnitude(&self) -> Int {
        self.terms.iter().fold(self.constant.abs(), |most, term| most.max(term.1.abs()))
    }

    /// `self + factor * other`
    pub fn plus(&self, factor: Int, other: &Linear) -> Linear {
        let merged = self.terms.iter().merge_join_by(&other.terms, |a, b| a.0.cmp(&b.0));
        let terms = merged.map(|pair| match pair {
            EitherOrBoth::Left(&term) => term,
            EitherOrBoth::Right(&(unknown, b)) => (unknown, factor * b),
            EitherOrBoth::Both(&(unknown, a), &(_, b)) => (unknown, a + factor * b),
        });
        Linear {
            terms: terms.filter(|&(_, coefficient)| coefficient != 0).collect(),
            constant: self.constant + factor * other.constant,
        }
    }

    /// The sum that is at most 0 just when this one is not.
    pub fn complement(&self) -> Linear {
        Linear::constant(1).plus(-1, self)
    }

    pub fn times(&self, factor: Int) -> Linear {
        Linear::default().plus(factor, self)
    }

    /// `None` if it overflows.
    pub fn value(&self, values: &[Int]) -> Option<Int> {
        self.terms.iter().try_fold(self.constant, |sum, &(unknown, coefficient)| {
            // Nearly every coefficient is 1 or -1, and a checked product of this width is slow.
            match (coefficient, values[unknown.index()]) {
                (1, value) => sum.checked_add(value),
                (-1, value) => sum.checked_sub(value),
                (_, value) => sum.checked_add(coefficient.checked_mul(value)?),
            }
        })
    }
}

fn gcd(a: Int, b: Int) -> Int {
    if a == 1 || b == 0 { a } else { gcd(b, a % b) }
}
