//! Terms and formulas, and constructors that fold constants away.

use std::cell::Cell;
use std::ops::{Add, Not};

use super::{ClassId, FieldId, Int};
use crate::base::ids::index_type;

index_type!(
    /// A variable that stands for an object. Each quantifier of a formula binds its own.
    Var
);

/// Where an atom or a quantifier came from. The logic carries it along and never reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin(pub u64);

impl Origin {
    pub const NONE: Origin = Origin(0);
}

/// The object of a class with these keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lookup {
    pub class: ClassId,
    pub key: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Constant(Int),
    /// A key, by its place, of the object that a variable stands for.
    Key(Var, u32),
    Field(Lookup, FieldId),
    Sum(Vec<Term>),
    Product(Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Less,
    AtMost,
    Equal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    Constant(bool),
    Present(Lookup, Origin),
    /// A Boolean field.
    Flag(Lookup, FieldId, Origin),
    Compare(Box<(Term, Term)>, Order, Origin),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Exists(Box<Quantified>),
    Forall(Box<Quantified>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Quantified {
    pub var: Var,
    pub class: ClassId,
    pub body: Formula,
    pub origin: Origin,
}

impl Add for Term {
    type Output = Term;

    fn add(self, other: Term) -> Term {
        let mut parts = match self {
            Term::Sum(parts) => parts,
            single => vec![single],
        };
        match (parts.last_mut(), other) {
            (_, Term::Constant(0)) => {}
            (Some(Term::Constant(sum)), Term::Constant(more)) => *sum += more,
            (_, other) => parts.push(other),
        }
        if parts.len() == 1 { parts.remove(0) } else { Term::Sum(parts) }
    }
}

impl Term {
    pub fn mentions(&self, var: Var) -> bool {
        match self {
            Term::Constant(_) => false,
            Term::Key(own, _) => *own == var,
            Term::Field(Lookup { key: parts, .. }, _) | Term::Sum(parts) | Term::Product(parts) => {
                parts.iter().any(|it| it.mentions(var))
            }
        }
    }

    fn reads(&self, is_wanted: &impl Fn(ClassId) -> bool) -> bool {
        match self {
            Term::Constant(_) | Term::Key(..) => false,
            Term::Field(lookup, _) if is_wanted(lookup.class) => true,
            Term::Field(Lookup { key: parts, .. }, _) | Term::Sum(parts) | Term::Product(parts) => {
                parts.iter().any(|it| it.reads(is_wanted))
            }
        }
    }

    pub fn compare(self, order: Order, other: Term, origin: Origin) -> Formula {
        Formula::Compare(Box::new((self, other)), order, origin)
    }

    pub fn less(self, other: Term, origin: Origin) -> Formula {
        self.compare(Order::Less, other, origin)
    }

    pub fn at_most(self, other: Term, origin: Origin) -> Formula {
        self.compare(Order::AtMost, other, origin)
    }

    pub fn equal(self, other: Term, origin: Origin) -> Formula {
        self.compare(Order::Equal, other, origin)
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        match self {
            Formula::Constant(value) => Formula::Constant(!value),
            Formula::Not(inner) => *inner,
            other => Formula::Not(Box::new(other)),
        }
    }
}

impl Formula {
    pub const TRUE: Formula = Formula::Constant(true);
    pub const FALSE: Formula = Formula::Constant(false);

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::join(true, parts)
    }

    /// The search tries the parts in this order, so the cheapest way should come first.
    pub fn any(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::join(false, parts)
    }

    pub fn implies(self, conclusion: Formula) -> Formula {
        Formula::any([!self, conclusion])
    }

    /// Whether one of its terms reads a field of such a class.
    pub fn reads(&self, is_wanted: &impl Fn(ClassId) -> bool) -> bool {
        match self {
            Formula::Constant(_) => false,
            Formula::Present(it, _) | Formula::Flag(it, ..) => {
                it.key.iter().any(|it| it.reads(is_wanted))
            }
            Formula::Compare(sides, ..) => sides.0.reads(is_wanted) || sides.1.reads(is_wanted),
            Formula::Not(inner) => inner.reads(is_wanted),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().any(|it| it.reads(is_wanted)),
            Formula::Exists(it) | Formula::Forall(it) => it.body.reads(is_wanted),
        }
    }

    /// A flat conjunction if `neutral` is true, and a flat disjunction if it is false.
    pub(super) fn join(neutral: bool, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Formula::Constant(value) if value == neutral => {}
                Formula::Constant(_) => return part,
                Formula::And(inner) if neutral => kept.extend(inner),
                Formula::Or(inner) if !neutral => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Formula::Constant(neutral),
            1 => kept.remove(0),
            _ if neutral => Formula::And(kept),
            _ => Formula::Or(kept),
        }
    }
}

/// Hands out the variables of one formula.
#[derive(Default)]
pub(crate) struct Vars(Cell<usize>);

impl Vars {
    pub fn fresh(&self) -> Var {
        Var::new(self.0.replace(self.0.get() + 1))
    }

    pub fn exists(
        &self,
        class: ClassId,
        origin: Origin,
        body: impl FnOnce(Var) -> Formula,
    ) -> Formula {
        let var = self.fresh();
        match body(var) {
            Formula::Constant(false) => Formula::FALSE,
            body => Formula::Exists(Box::new(Quantified { var, class, body, origin })),
        }
    }

    pub fn forall(
        &self,
        class: ClassId,
        origin: Origin,
        body: impl FnOnce(Var) -> Formula,
    ) -> Formula {
        let var = self.fresh();
        match body(var) {
            Formula::Constant(true) => Formula::TRUE,
            body => Formula::Forall(Box::new(Quantified { var, class, body, origin })),
        }
    }
}
