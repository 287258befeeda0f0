//! The `wfcheck` command.

fn main() -> std::process::ExitCode {
    wfcheck::run_command_line()
}
