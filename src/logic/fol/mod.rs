//! FOL*: first-order logic over finite sets of relational objects. It knows nothing of SLEEC.
//!
//! An object belongs to a class. It is named by its integer **keys**, has Boolean and integer
//! **fields**, and is present or absent. Two objects of a class with equal keys are one object.
//! Quantifiers range over the present objects of a class. The fields of an absent object have
//! values too, which matter only to a formula that reads them.

mod definition;
mod formula;
mod normal;
mod print;
mod signature;
mod structure;

pub(crate) use definition::{Aggregate, Definition, Meaning, Operator, Total};
pub(crate) use formula::{Formula, Lookup, Order, Origin, Quantified, Term, Var, Vars};
pub(crate) use print::Printer;
pub(crate) use signature::{Class, ClassId, End, Field, FieldId, Signature, Sort};
pub(crate) use structure::{Bindings, Item, Key, Structure};

/// Wide enough for sums of products of a 64-bit coefficient and a 64-bit value.
pub(crate) type Int = i128;
