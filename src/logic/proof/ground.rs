//! Ground terms and literals, in a normal form in which equal things are identical.

use std::ops::Not;
use std::sync::Arc;

use crate::logic::fol::{ClassId, FieldId, Int};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Unknown {
    /// A key of an object that an existential introduced.
    Witness(u32),
    Field(Object, FieldId),
    Product(Arc<(Sum, Sum)>),
}

/// A linear sum. Its operations return `None` where a number would overflow.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sum {
    /// Sorted, with no zero coefficient.
    terms: Vec<(Unknown, Int)>,
    constant: Int,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Object {
    pub class: ClassId,
    pub key: Arc<[Sum]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Attribute {
    Presence,
    Field(FieldId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    True,
    /// Stands for a subformula.
    Name(u32),
    Present(Object),
    Flag(Object, FieldId),
    /// Its coefficients have no common factor, and the first is positive.
    AtMostZero(Arc<Sum>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub atom: Atom,
    pub positive: bool,
}

impl From<Int> for Sum {
    fn from(constant: Int) -> Sum {
        Sum { terms: Vec::new(), constant }
    }
}

impl From<Unknown> for Sum {
    fn from(unknown: Unknown) -> Sum {
        Sum { terms: vec![(unknown, 1)], constant: 0 }
    }
}

impl Sum {
    pub fn terms(&self) -> &[(Unknown, Int)] {
        &self.terms
    }

    pub fn constant(&self) -> Int {
        self.constant
    }

    /// `self + factor * other`
    pub fn add(mut self, factor: Int, other: &Sum) -> Option<Sum> {
        self.constant = self.constant.checked_add(factor.checked_mul(other.constant)?)?;
        for (unknown, coefficient) in &other.terms {
            let more = factor.checked_mul(*coefficient)?;
            match self.terms.binary_search_by(|(known, _)| known.cmp(unknown)) {
                Ok(place) => self.terms[place].1 = self.terms[place].1.checked_add(more)?,
                Err(place) => self.terms.insert(place, (unknown.clone(), more)),
            }
        }
        self.terms.retain(|&(_, coefficient)| coefficient != 0);
        Some(self)
    }

    pub fn multiply(self, other: Sum) -> Option<Sum> {
        match (self.terms.is_empty(), other.terms.is_empty()) {
            (true, _) => Sum::default().add(self.constant, &other),
            (_, true) => Sum::default().add(other.constant, &self),
            _ => Some(Unknown::Product(Arc::new((self, other))).into()),
        }
    }

    /// Over the integers, `self <= 0` fails just when this is at most 0.
    pub fn opposite(&self) -> Option<Sum> {
        Sum::from(1).add(-1, self)
    }

    pub fn at_most(self, other: &Sum) -> Option<Literal> {
        let mut sum = self.add(-1, other)?;
        let Some(&(_, first)) = sum.terms.first() else {
            return Some(Literal { atom: Atom::True, positive: sum.constant <= 0 });
        };
        if first < 0 {
            sum = sum.opposite()?;
        }
        let mut divisor = 0;
        for (_, coefficient) in &sum.terms {
            let mut next = coefficient.checked_abs()?;
            while next != 0 {
                (divisor, next) = (next, divisor % next);
            }
        }
        sum.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
        let rounds_up = sum.constant.rem_euclid(divisor) != 0;
        sum.constant = sum.constant.div_euclid(divisor) + Int::from(rounds_up);
        Some(Literal { atom: Atom::AtMostZero(Arc::new(sum)), positive: first > 0 })
    }

    pub fn less(&self, other: Sum) -> Option<Literal> {
        other.at_most(self).map(Literal::not)
    }

    pub(super) fn witnesses(&self, visit: &mut impl FnMut(u32)) {
        for (unknown, _) in &self.terms {
            match unknown {
                Unknown::Witness(witness) => visit(*witness),
                Unknown::Field(object, _) => object.witnesses(visit),
                Unknown::Product(factors) => {
                    factors.0.witnesses(visit);
                    factors.1.witnesses(visit);
                }
            }
        }
    }
}

impl Object {
    pub(super) fn witnesses(&self, visit: &mut impl FnMut(u32)) {
        self.key.iter().for_each(|part| part.witnesses(visit));
    }
}

impl From<Atom> for Literal {
    fn from(atom: Atom) -> Literal {
        Literal { atom, positive: true }
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal { positive: !self.positive, ..self }
    }
}

impl Literal {
    pub fn is_false(&self) -> bool {
        self.atom == Atom::True && !self.positive
    }

    /// The sum that is at most 0 when this inequality is false.
    pub fn denial(&self) -> Option<Sum> {
        match &self.atom {
            Atom::AtMostZero(sum) if self.positive => sum.opposite(),
            Atom::AtMostZero(sum) => Some(Sum::clone(sum)),
            _ => None,
        }
    }
}
