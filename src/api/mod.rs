//! The library's public surface. Whatever is here must keep working.

pub(crate) mod editor;
mod fol;
mod options;
mod replay;
mod specification;

pub use fol::FolProblem;
pub use options::{CancelToken, Options, Progress};
pub use replay::{Replay, TraceError};
pub use specification::{ReadError, Specification};
