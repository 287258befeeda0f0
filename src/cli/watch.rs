//! `--watch`: runs again whenever a file changes.
//!
//! It looks at the files' sizes and dates a few times a second. Unlike the system's notices, that
//! works on network folders, and when an editor saves by putting a new file in place of the old.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::Status;
use super::inputs::{InputArgs, is_stdin};
use super::output::{complain, complain_in, fail, is_reader_gone};

const INTERVAL: Duration = Duration::from_millis(200);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

type Stamps = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

fn stamps(inputs: &InputArgs) -> Stamps {
    let stamp = |path: &PathBuf| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    inputs.find().into_iter().map(|input| (input.path.clone(), stamp(&input.path))).collect()
}

/// Ends only with Ctrl-C, or when nobody reads the results any more.
pub(super) fn repeat(inputs: &InputArgs, run: impl Fn() -> Status) -> Status {
    loop {
        let seen = stamps(inputs);
        if seen.iter().any(|(path, _)| is_stdin(path)) {
            return fail("standard input cannot be watched");
        }
        if io::stdout().is_terminal() && io::stderr().is_terminal() {
            complain_in(CLEAR_SCREEN, true);
        }
        let status = run();
        if is_reader_gone() {
            return status;
        }
        complain("Watching for changes. Ctrl-C stops.\n");
        while stamps(inputs) == seen {
            std::thread::sleep(INTERVAL);
        }
    }
}
