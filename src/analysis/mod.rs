//! What can be learnt about rules with a solver, and how to tell it. It does no I/O and knows no
//! output format.

#[cfg(feature = "cli")]
pub(crate) mod assist;
pub(crate) mod certificate;
pub(crate) mod checks;
pub(crate) mod compare;
pub(crate) mod explain;
pub(crate) mod repair;
pub(crate) mod translate;
