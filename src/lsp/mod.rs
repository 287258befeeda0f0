//! The language server: the protocol around [`api::editor`](crate::api::editor).
//!
//! One thread reads messages. Another answers them in order, and is the only one that writes.
//! The checks run on threads of their own, so an answer never waits for them.

mod actions;
mod convert;
mod requests;
mod server;
mod snapshot;
mod transport;

pub(crate) use server::{Ending, serve};
