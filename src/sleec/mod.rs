//! The SLEEC language: reading it, printing it, and running it on traces. It uses no solver.

pub(crate) mod format;
pub(crate) mod monitor;
pub(crate) mod obligation;
pub(crate) mod route;
pub(crate) mod scenario;
pub(crate) mod spec;
pub(crate) mod syntax;
pub(crate) mod trace;
