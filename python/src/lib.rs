//! `wfcheck._native`, on which the Python package is built. None of it is public.
//!
//! Results cross to Python as the JSON of the command line, and `package/wfcheck/_decode.py` gives them their
//! types. `package/wfcheck/_native.pyi` declares what is here.

mod command;
mod errors;
mod files;
mod job;
mod logics;
mod monitor;
mod output;
mod specification;
mod stream;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        command::run_command_line,
        files::{Input, apply, check, diff, explain, find_patches, fix, format, lint, proofs},
        files::{realizability, unfinished_proofs},
        job::Job,
        logics::{FolProblem, MfotlProblem},
        monitor::Monitor,
        output::Output,
        specification::Specification,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
