//! Seeded property tests: the product against an independent oracle, on small random
//! specifications.
//!
//! `WFCHECK_CASES` sets the number of cases of each property and `WFCHECK_SEED` the first seed.
//! With `--nocapture`, each property prints what it counted.

mod advice;
mod causes;
#[path = "../common/mod.rs"]
mod common;
mod conflicts;
mod coverage;
mod differences;
mod evaluators;
mod every_state;
mod formatting;
mod harness;
mod idle;
mod jobs;
mod monitor;
mod oracle;
mod product;
mod proofs;
mod shortcuts;
mod strategies;
mod verdicts;
