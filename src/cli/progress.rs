//! A progress bar, for a long run on a terminal.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// A run that is shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

/// Does `work`, which calls its argument with each number of steps that it has just finished.
pub(super) fn showing<T>(total: usize, work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let done = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel();
        // If the system grants no thread, the run goes on without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(total, done, &ended));
        work(&|more| {
            done.fetch_add(more, Ordering::Relaxed);
        })
    })
}

fn draw(total: usize, done: &AtomicUsize, ended: &Receiver<()>) {
    let runs_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !runs_after(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}");
    let bar = ProgressBar::new(total as u64);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    while runs_after(REFRESH) {
        bar.set_position(done.load(Ordering::Relaxed) as u64);
    }
    bar.finish_and_clear();
}
