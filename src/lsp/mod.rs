//! The language server.
//!
//! One thread reads messages, one answers them in order and alone writes, and each run of the
//! checks has a pool of its own. So an answer never waits for a solver.

mod actions;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod navigation;
mod outline;
mod place;
mod repairs;
mod requests;
mod server;
mod symbols;
mod transport;

pub(crate) use server::{Ending, serve};
