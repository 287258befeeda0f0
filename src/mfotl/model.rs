//! Formulas with their names resolved, and the traces that they are about.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::base::ids::index_type;
use crate::logic::fol::{Int, Order};

index_type!(PredicateId);
index_type!(
    /// Each quantifier, and each use of a `LET` that holds one, has variables of its own.
    Variable
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int,
    String,
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Number(i64),
    /// A string constant, given by its code among the [`Strings`].
    Text(i64),
    Variable(Variable),
    Sum(Vec<Term>),
    Times(i64, Box<Term>),
}

/// Whole seconds, both ends included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interval {
    pub from: Int,
    pub to: Option<Int>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Past,
    Future,
}

/// A formula in a few core operators, to which all the others are reduced.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Predicate(PredicateId, Vec<Term>),
    Compare(Term, Order, Term),
    Not(Box<Formula>),
    /// A conjunction. The empty one is `TRUE`.
    And(Vec<Formula>),
    /// The sources of each binding mention only variables that are bound before it.
    Exists(Vec<Binding>, Box<Formula>),
    /// `PREVIOUS` or `NEXT`.
    Adjacent(Direction, Interval, Box<Formula>),
    /// `SINCE` or `UNTIL`: what holds on the way, and what is reached.
    Reach(Direction, Interval, Box<[Formula; 2]>),
}

/// A quantified variable. Whenever the body is true, one of the sources holds its value.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub variable: Variable,
    pub name: String,
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// That argument of some event, at any time.
    Argument(PredicateId, usize),
    Term(Term),
    /// A source (the last field) that mentions another variable, with that variable's own sources.
    Through(Variable, Vec<Source>, Box<Source>),
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        match self {
            Formula::Not(inner) => *inner,
            other => Formula::Not(Box::new(other)),
        }
    }
}

impl Formula {
    pub const TRUE: Formula = Formula::And(Vec::new());

    pub fn and(self, other: Formula) -> Formula {
        let mut parts = if let Formula::And(parts) = self { parts } else { vec![self] };
        parts.push(other);
        Formula::And(parts)
    }

    pub fn implies(self, other: Formula) -> Formula {
        !self.and(!other)
    }
}

/// A requirement or a property.
pub(crate) struct Policy {
    pub name: String,
    /// True at a time point where the policy is false for some values of its free variables.
    pub(super) violation: Formula,
    /// For `A IMPLIES B`, however it is spelt, true at a time point where A is.
    pub(super) subject: Option<Formula>,
    /// The variables that a breach reports: not `_`, and not one that hides another.
    pub(super) shown: Vec<Variable>,
    /// The type of each variable.
    pub(super) types: Vec<Type>,
}

/// The string constants, each with a number that stands for it. That depends on the string alone,
/// so a proof outlives changes to other policies.
#[derive(Default)]
pub(crate) struct Strings(FxHashMap<i64, String>);

impl Strings {
    pub(super) fn code(&mut self, text: &str) -> i64 {
        let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mut code = i64::from(text.bytes().fold(0x811c_9dc5, step));
        while self.0.entry(code).or_insert_with(|| text.to_owned()) != text {
            code += 1;
        }
        code
    }

    pub(super) fn text(&self, code: Int) -> Option<&str> {
        self.0.get(&code.try_into().ok()?).map(String::as_str)
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.0.values().any(|known| known == text)
    }
}

/// For each time stamp, the events with their arguments.
pub(super) type Trace = BTreeMap<Int, BTreeSet<(PredicateId, Vec<Int>)>>;

/// A value as a person sees it. A string is as it was written between its quotes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Int(Int),
    String(String),
}

/// A trace as a person sees it: each time stamp, from 0, with its events and their arguments.
pub(crate) type Run = Vec<(Int, Vec<(String, Vec<Value>)>)>;

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Int(number) => number.fmt(formatter),
            Value::String(text) => write!(formatter, "\"{text}\""),
        }
    }
}
