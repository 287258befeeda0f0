//! FOL* as a language of its own: reading it and deciding it.

mod answer;
mod decide;
mod expression;
mod read;
mod syntax;

pub use answer::{FolAnswer, FolObject, FolValue, UnknownGoal};
pub(crate) use read::read;
pub(crate) use syntax::spelled;

use crate::logic::fol::{Formula, Int, Signature};

/// The version of the text form.
pub(crate) const VERSION: &str = "1";

/// The contents of a file. Its formulas are closed and well sorted.
#[derive(Debug, Default)]
pub(crate) struct Problem {
    signature: Signature,
    /// For each field of each declared class, what to add to the engine's value, whose ranges start at 0.
    offsets: Vec<Vec<Int>>,
    statements: Vec<Statement>,
}

#[derive(Debug)]
struct Statement {
    name: String,
    formula: Formula,
    is_goal: bool,
    /// The places of the statements that a goal sets aside.
    without: Vec<usize>,
}

impl Problem {
    pub fn goals(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().filter(|it| it.is_goal).map(|it| it.name.as_str())
    }
}
