//! A ground problem, as plain data that either solver reads: clauses over Booleans and inequalities.

use std::ops::Not;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::linear::{Linear, Unknown};
use crate::base::budget::Stop;
use crate::logic::fol::Int;

/// An atom or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal(u32);

impl Literal {
    /// Atom 0 stands for truth. It never gets into a clause.
    pub const TRUE: Literal = Literal(0);
    pub const FALSE: Literal = Literal(1);

    pub fn positive(atom: usize) -> Self {
        Literal(atom as u32 * 2)
    }

    pub fn atom(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// A dense index over both signs.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn signed(self, positive: bool) -> Self {
        if positive { self } else { !self }
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal(self.0 ^ 1)
    }
}

/// A disjunction, with its literals in the order in which a solver should try them.
pub(super) type Clause = SmallVec<[Literal; 6]>;

#[derive(Clone, Debug)]
pub(super) enum Atom {
    Boolean,
    /// The sum is at most 0. Its coefficients have no common factor, and the first is positive.
    AtMostZero(Box<Linear>),
}

#[derive(Debug)]
pub(super) struct Problem {
    pub atoms: Vec<Atom>,
    pub clauses: Vec<Clause>,
    /// For each unknown, the two factors that it is the product of, if it is one.
    pub unknowns: Vec<Option<Box<(Linear, Linear)>>>,
    inequalities: FxHashMap<Linear, Literal>,
    products: FxHashMap<(Linear, Linear), Unknown>,
}

/// Values for the atoms and unknowns, in which a Boolean is true only if a clause needs it.
pub(super) struct Model {
    pub atoms: Vec<bool>,
    pub unknowns: Vec<Int>,
}

impl Model {
    pub fn holds(&self, literal: Literal) -> bool {
        self.atoms[literal.atom()] == literal.is_positive()
    }
}

pub(super) enum Answer {
    Satisfiable(Model),
    /// Holds the unsatisfiable core: the assumptions that the contradiction uses.
    Unsatisfiable(Vec<Literal>),
}

/// Decides a ground problem that only grows from one call to the next.
pub(super) trait Solver {
    fn solve(&mut self, problem: &Problem, assumptions: &[Literal]) -> Result<Answer, Stop>;
}

impl Default for Problem {
    fn default() -> Self {
        let (clauses, unknowns, inequalities, products) = Default::default();
        Problem { atoms: vec![Atom::Boolean], clauses, unknowns, inequalities, products }
    }
}

impl Problem {
    pub fn boolean(&mut self) -> Literal {
        self.atoms.push(Atom::Boolean);
        Literal::positive(self.atoms.len() - 1)
    }

    pub fn is_boolean(&self, literal: Literal) -> bool {
        matches!(self.atoms[literal.atom()], Atom::Boolean)
    }

    /// The sum that a literal keeps at most 0, unless the literal is a Boolean.
    pub fn inequality(&self, literal: Literal) -> Option<Linear> {
        let Atom::AtMostZero(sum) = &self.atoms[literal.atom()] else { return None };
        Some(if literal.is_positive() { Linear::clone(sum) } else { sum.complement() })
    }

    /// Those of the literals that are inequalities, each with its sum.
    pub fn inequalities(&self, literals: &[Literal]) -> Vec<(Literal, Linear)> {
        literals.iter().filter_map(|&it| Some((it, self.inequality(it)?))).collect()
    }

    pub fn unknown(&mut self) -> Unknown {
        self.unknowns.push(None);
        Unknown::new(self.unknowns.len() - 1)
    }

    pub fn product(&mut self, left: Linear, right: Linear) -> Linear {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right.times(factor),
            (_, Some(factor)) => left.times(factor),
            _ => Linear::of(*self.products.entry((left, right)).or_insert_with_key(|factors| {
                self.unknowns.push(Some(Box::new(factors.clone())));
                Unknown::new(self.unknowns.len() - 1)
            })),
        }
    }

    pub fn at_most(&mut self, left: &Linear, right: &Linear) -> Literal {
        self.at_most_zero(left.plus(-1, right))
    }

    pub fn less(&mut self, left: &Linear, right: &Linear) -> Literal {
        !self.at_most(right, left)
    }

    pub fn at_most_zero(&mut self, mut sum: Linear) -> Literal {
        let Some(&(_, first)) = sum.terms.first() else {
            return Literal::TRUE.signed(sum.constant <= 0);
        };
        if first < 0 {
            return !self.at_most_zero(sum.complement());
        }
        sum.tighten();
        *self.inequalities.entry(sum).or_insert_with_key(|sum| {
            self.atoms.push(Atom::AtMostZero(Box::new(sum.clone())));
            Literal::positive(self.atoms.len() - 1)
        })
    }

    /// Adds a clause, less its false and repeated literals, unless it is plainly true.
    /// Says whether it was added.
    pub fn add(&mut self, literals: impl IntoIterator<Item = Literal>) -> bool {
        let mut clause: Clause = literals.into_iter().filter(|&l| l != Literal::FALSE).collect();
        let mut sorted = Clause::from_slice(&clause);
        sorted.sort_unstable();
        if sorted.first() == Some(&Literal::TRUE)
            || sorted.windows(2).any(|pair| pair[0] == !pair[1])
        {
            return false;
        }
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            clause = itertools::Itertools::unique(clause.into_iter()).collect();
        }
        self.clauses.push(clause);
        true
    }

    /// The model with these unknowns, and with the Booleans for which `is_true` holds.
    pub fn model(
        &self,
        unknowns: Vec<Int>,
        is_true: impl Fn(usize) -> bool,
    ) -> Result<Model, Stop> {
        let truth = |(index, atom): (usize, &Atom)| match atom {
            Atom::Boolean => Ok(index == Literal::TRUE.atom() || is_true(index)),
            Atom::AtMostZero(sum) => sum.value(&unknowns).map(|sum| sum <= 0).ok_or(Stop::Solver),
        };
        let atoms = self.atoms.iter().enumerate().map(truth).collect::<Result<_, _>>()?;
        Ok(Model { atoms, unknowns })
    }
}
