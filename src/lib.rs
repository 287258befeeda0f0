//! Finds what is wrong with a set of SLEEC rules: conflicts, redundant rules, purposes that they
//! block and concerns that they allow.
//!
//! Read a [`Specification`], check it under some [`Options`], and read the [`Report`]. The library
//! does no I/O.
//!
//! ```
//! use wfcheck::{Check, Options, Specification, State};
//!
//! let rules = Specification::parse(
//!     "def_start
//!        event Smoke
//!        event Fall
//!        event CallHelp
//!        measure assents: boolean
//!      def_end
//!      rule_start
//!        R1 when Smoke then CallHelp within 5 minutes
//!        R2 when Fall and not {assents} then not CallHelp within 10 minutes
//!      rule_end",
//! )?;
//!
//! let report = rules.check(&Options::default().checks([Check::Situational]));
//! let names: Vec<_> = report.conflicts[0].rules.iter().map(|rule| &rule.name).collect();
//! assert_eq!(names, ["R1", "R2"]);
//!
//! let late = [State::at(0).with_event("Smoke"), State::at(301).with_event("CallHelp")];
//! assert_eq!(rules.replay(&late)?.broken[0].name, "R1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod logic;
#[cfg(feature = "cli")]
mod lsp;
mod mfotl;
mod report;
mod sleec;

pub use api::{
    Answers, CancelToken, Check, CheckedFile, Compliance, Dialect, Diff, Error, ErrorKind,
    Findings, Fixes, FolProblem, Format, Input, LogReplay, MfotlProblem, Monitor, MonitorReply,
    Options, Outcome, Progress, Proof, ReadError, Reading, Render, Replay, Rewrite, Specification,
    Style, TimeUnit, TraceError, Verification, apply, call, check, check_named, diff, explain, fix,
    fix_named, format, lint, realizability,
};
pub use api::{MfotlReading, Solver, Suite, SuiteFile};
pub use base::clock::set_clock;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use logic::notation::{FolAnswer, FolObject, FolValue, UnknownGoal};
pub use report::json::{
    Attribution, Basis, Breach, BrokenRule, CausePart, CheckResult, Clause, Conflict, Core,
    Decimal, Diagnostic, Due, Forbidden, Gap, Guidance, ItemRef, KeyTask, NearMiss, Permission,
    Realizability, Reason, RelationRef, Report, Role, Severity, State, Stretch, Value, Verdict,
};
pub use report::json::{Point, PointKind, PointTests, TestCase};
#[cfg(fuzzing)]
pub use sleec::spec::invariants::assert_read_soundly;

/// Runs the examples of the library guide as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;
