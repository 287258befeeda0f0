//! `--watch`: runs again whenever a file changes, and cancels a run that the change has made stale.
//!
//! It looks at the files' sizes and dates a few times a second. Unlike the system's notices, that
//! works on network folders, and when an editor saves by putting a new file in place of the old.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use super::Status;
use super::inputs::{InputArgs, is_stdin};
use super::output::{complain, complain_in, fail, is_reader_gone};
use super::signals::CANCEL;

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
        let status = cancelling_when(|| stamps(inputs) != seen, &run);
        if is_reader_gone() {
            return status;
        } else if CANCEL.is_cancelled() {
            CANCEL.renew();
            continue;
        }
        complain("Watching for changes. Ctrl-C stops.\n");
        while stamps(inputs) == seen {
            thread::sleep(INTERVAL);
        }
    }
}

fn cancelling_when(is_stale: impl Fn() -> bool + Sync, run: impl Fn() -> Status) -> Status {
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let is_stale = &is_stale;
        // If the system grants no thread, a stale run just goes on to its end.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if is_stale() {
                    return CANCEL.cancel();
                }
            }
        });
        run()
    })
}
