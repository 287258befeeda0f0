//! The oracle's formulas and traces.

use std::rc::Rc;

pub const SIGNATURE: &str = "a() b()\np(int)\nr(who:string, what:int)\n";

pub type Name = &'static str;

/// These variables are strings, and all others are numbers.
pub fn is_text(variable: Name) -> bool {
    matches!(variable, "m" | "n")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(i64),
    Text(Rc<str>),
}

#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Variable(Name),
    Wildcard,
    Negated(Box<Term>),
    Arithmetic(Box<Term>, char, Box<Term>),
}

/// Seconds, each with whether that end is open.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub from: (i64, bool),
    pub to: Option<(i64, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Previous,
    Next,
    Once,
    Eventually,
    PastAlways,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    And,
    Or,
    Implies,
    Equiv,
    Since,
    Until,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub parameter: Name,
    pub body: Formula,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Constant(bool),
    Event(Name, Vec<Term>),
    Compare(Term, &'static str, Term),
    Not(Box<Formula>),
    Unary(Unary, Option<Interval>, Box<Formula>),
    Binary(Box<Formula>, Binary, Option<Interval>, Box<Formula>),
    Exists(Vec<Name>, Box<Formula>),
    Forall(Vec<Name>, Box<Formula>),
    Let(Rc<Definition>, Box<Formula>),
    Call(Rc<Definition>, Term),
    /// The result of an aggregation, compared with a term.
    Limit(Box<Aggregation>, &'static str, Term),
    /// The formula held at a time whose distance from now compares so with a number. It is written with `ts`.
    Ago(Box<Formula>, &'static str, i64),
}

/// It aggregates `y`.
#[derive(Clone, Debug)]
pub struct Aggregation {
    pub operator: &'static str,
    pub group: Option<Name>,
    pub items: Vec<Name>,
    pub body: Formula,
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub free: Vec<Name>,
    pub formula: Formula,
}

pub type Event = (Name, Vec<Value>);

/// Time stamps with their events.
pub type Trace = Vec<(i64, Vec<Event>)>;
