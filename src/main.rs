//! The `wfcheck` command.

/// A check spends much of its time in the allocator, and this one is faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wfcheck::run_command_line()
}
