//! Metric first-order temporal logic: does a property hold in every trace that meets some
//! requirements? It knows nothing of SLEEC, and does no I/O.

mod comply;
mod evaluate;
mod guard;
mod model;
mod resolve;
mod signature;
mod syntax;
mod translate;
mod vocabulary;

pub(crate) use comply::{Compliance, Question, Vacuity};
pub(crate) use evaluate::Breach;
pub(crate) use model::{Policy, Run, Strings, Value};
pub(crate) use resolve::{Polarity, read_policy};
pub(crate) use signature::Signature;
