//! The `wfcheck` command, with the parts that Rust's runtime would add in a binary.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::catch_unwind;
use std::path::PathBuf;

use pyo3::prelude::*;

/// The exit status of a binary that panics. That of a Python exception, 1, would mean an issue.
const PANICKED: u8 = 101;

#[pyfunction]
pub fn run_command_line(py: Python, program: PathBuf, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = catch_unwind(|| wfcheck::run_command_line(Ok(program), words));
        // A command reports for itself that its results could not be written.
        let _ = io::stdout().flush();
        status.unwrap_or(PANICKED)
    })
}
