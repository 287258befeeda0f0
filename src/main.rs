//! The `wfcheck` command.

use std::env;
use std::process::ExitCode;

/// A check spends much of its time in the allocator, and this one is faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    wfcheck::run_command_line(env::current_exe(), env::args_os().collect()).into()
}
