//! Every job of the product, as plain calls with no I/O. Whatever is public here must keep working.

mod check;
mod comply;
mod cover;
mod diff;
pub(crate) mod editor;
mod error;
mod facade;
mod fix;
mod fol;
mod format;
mod input;
#[cfg(feature = "cli")]
pub(crate) mod internal;
mod log;
pub(crate) mod monitor;
mod options;
mod proofs;
mod render;
mod replay;
mod scenarios;
mod selection;
mod specification;
pub(crate) mod verify;
#[cfg(feature = "workbench")]
mod workbench;

pub use check::{Findings, check, check_named, lint, realizability};
pub use comply::{Compliance, MfotlProblem, MfotlReading};
pub use cover::Suite;
pub use diff::{Diff, diff};
pub use error::{Error, ErrorKind};
pub use facade::call;
pub use fix::{Fixes, apply, fix, fix_named};
pub use fol::FolProblem;
pub(crate) use fol::solve;
pub use format::{explain, format};
pub use input::{Input, Rewrite};
pub use log::LogReplay;
pub use monitor::Monitor;
pub use options::{CancelToken, Options, Progress};
pub use proofs::Proof;
pub use render::{Format, Outcome, Render, Style};
pub use replay::{Replay, TraceError};
pub use scenarios::Answers;
pub use specification::{ReadError, Specification};
pub use verify::Verification;

pub use crate::analysis::checks::Check;
pub use crate::base::budget::Solver;
pub use crate::report::json::{CheckedFile, MonitorReply};
pub use crate::report::suite::SuiteFile;
pub use crate::sleec::format::Dialect;
pub use crate::sleec::monitor::log::TimeUnit;
pub use crate::sleec::spec::Reading;
