//! Finds what is wrong with a set of SLEEC rules.

mod diagnostic;
mod ids;
mod source;
mod spec;
mod suggest;
mod syntax;
