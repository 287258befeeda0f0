//! FOL*: its formulas, its text, its proofs and the search. It knows nothing of SLEEC.

pub(crate) mod fol;
pub(crate) mod notation;
pub(crate) mod proof;
pub(crate) mod solve;
