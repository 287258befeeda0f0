//! A progress bar, for a long run on a terminal.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::api::Options;

/// A run that is shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Steps {
    done: AtomicUsize,
    total: AtomicUsize,
}

/// Does `work` with options that report its progress to the bar.
pub(super) fn showing<T>(options: &Options, work: impl FnOnce(&Options) -> T) -> T {
    let steps = Arc::new(Steps::default());
    let shared = Arc::clone(&steps);
    let options = options.clone().on_progress(move |progress| {
        shared.done.store(progress.done, Ordering::Relaxed);
        shared.total.store(progress.total, Ordering::Relaxed);
    });
    with_bar(&steps, || work(&options))
}

/// Does `work`, which calls its argument with each number of steps that it has just finished.
pub(super) fn counting<T>(total: usize, work: impl FnOnce(&(dyn Fn(usize) + Sync)) -> T) -> T {
    let steps = Steps { total: total.into(), ..Steps::default() };
    with_bar(&steps, || work(&|more| _ = steps.done.fetch_add(more, Ordering::Relaxed)))
}

fn with_bar<T>(steps: &Steps, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel();
        // If the system grants no thread, the run goes on without a bar.
        let _ = thread::Builder::new().spawn_scoped(scope, move || draw(steps, &ended));
        work()
    })
}

fn draw(Steps { done, total }: &Steps, ended: &Receiver<()>) {
    let runs_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !runs_after(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}");
    let bar = ProgressBar::no_length();
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    while runs_after(REFRESH) {
        bar.set_length(total.load(Ordering::Relaxed) as u64);
        bar.set_position(done.load(Ordering::Relaxed) as u64);
    }
    bar.finish_and_clear();
}
