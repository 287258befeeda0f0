//! Finds what is wrong with a set of SLEEC rules.

mod checks;
mod diagnostic;
mod fol;
mod ids;
mod solve;
mod source;
mod spec;
mod suggest;
mod syntax;
mod trace;
mod translate;
