//! Formulas with their names resolved, and the traces that they are about.

use std::collections::BTreeSet;
use std::ops::Not;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::ids::index_type;
use crate::logic::fol::{Int, Operator, Order};

index_type!(PredicateId);
index_type!(
    /// Each quantifier, and each use of a `LET` that holds one, has variables of its own.
    Variable
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int,
    String,
    /// Only `_` may stand for one.
    Float,
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Number(i64),
    /// A string constant, given by its code among the [`Strings`].
    Text(i64),
    Variable(Variable),
    Sum(Vec<Term>),
    Times(i64, Box<Term>),
    /// Rounded towards 0.
    Quotient(Box<Term>, i64),
    /// This and the next depend on the time point. They stand only on the right of an equation.
    Clock(Clock),
    /// Holds the values of the variables that it groups by.
    Aggregate(Arc<Aggregation>, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    Stamp,
    /// Some number that differs from one time point to the next.
    Point,
}

/// An operator over the distinct values of its `items` that make the body true. It is 0 if none do.
#[derive(Debug)]
pub(crate) struct Aggregation {
    pub operator: Operator,
    pub groups: Vec<Variable>,
    pub items: Vec<Binding>,
    pub value: Term,
    pub body: Formula,
}

impl Aggregation {
    /// The variables of its items, in the order of the text.
    pub fn variables(&self) -> Vec<Variable> {
        let mut all = Vec::from_iter(self.items.iter().map(|it| it.variable));
        all.sort_unstable();
        all
    }
}

/// The variables to which an event gives values, each by the place of an argument or by its time.
pub(crate) type Slots = Vec<(Variable, Slot)>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Argument(usize),
    Clock(Clock),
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
    /// Some event, at any time. The one that has this variable's value has those of the others too.
    Event(PredicateId, Slots),
    Term(Term),
    /// The value of a term at some time point.
    Sometime(Term),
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
    pub(super) uses: Uses,
}

/// What a policy needs besides its predicates.
#[derive(Default)]
pub(super) struct Uses {
    /// Each comes after those within it.
    pub aggregations: Vec<Arc<Aggregation>>,
    pub divisors: BTreeSet<i64>,
    pub stamps: bool,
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

/// For each time point, its time stamp and the events with their arguments.
pub(super) type Trace = Vec<(Int, BTreeSet<(PredicateId, Vec<Int>)>)>;

/// A value as a person sees it. A string is as it was written between its quotes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Int(Int),
    String(String),
}

/// A trace as a person sees it: each time stamp with its events and their arguments.
pub(crate) type Run = Vec<(Int, Vec<(String, Vec<Value>)>)>;

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Int(number) => number.fmt(formatter),
            Value::String(text) => write!(formatter, "\"{text}\""),
        }
    }
}
