//! Threads with room for the most deeply nested file that the reader accepts.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::{panic, thread};

use rayon::prelude::*;

/// The most levels of nesting in one item. It bounds the recursion of every later stage.
pub(crate) const MAX_NESTING: usize = 200;

/// Only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;

/// More threads than this only use up address space, unless there are as many cores.
const MOST_THREADS: usize = 64;

thread_local! {
    /// Whether this module started the current thread, so that its stack is deep enough.
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Does `work` on a rayon pool of `jobs` threads, or of one for each core.
pub(crate) fn run<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> T + Send) -> T {
    let wanted = match jobs.map(NonZeroUsize::get) {
        Some(jobs) if jobs <= MOST_THREADS => jobs,
        Some(jobs) => jobs.min(cores().get().max(MOST_THREADS)),
        None => cores().get(),
    };
    // No result depends on the number of threads, so make do with what the system grants.
    let mut sizes = std::iter::successors(Some(wanted), |&size| (size > 1).then_some(size / 2));
    let pool = sizes.find_map(|size| {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(size).stack_size(STACK_BYTES);
        builder.start_handler(|_| IS_OURS.set(true)).build().ok()
    });
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Like [`run`], but stays on the current pool if it is one of ours.
pub(crate) fn in_pool<T: Send>(jobs: Option<NonZeroUsize>, work: impl FnOnce() -> T + Send) -> T {
    if IS_OURS.get() && rayon::current_thread_index().is_some() { work() } else { run(jobs, work) }
}

/// Does `work` with a deep stack and starts no pool, so `work` must ask [`has_company`] before it
/// uses rayon.
pub(crate) fn run_alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut once = || work.take().expect("the work is done only once")();
    if IS_OURS.get() {
        return once();
    }
    let joined = thread::scope(|scope| {
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            IS_OURS.set(true);
            once()
        });
        spawned.map(|thread| thread.join())
    });
    match joined {
        Ok(result) => result.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        // The system grants no thread, so the caller's stack has to do.
        Err(_) => once(),
    }
}

/// Starts a thread with a deep stack, and does not wait for it.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        IS_OURS.set(true);
        work();
    });
    spawned.map(drop)
}

/// Whether work can be shared out here. Only our own pools are sure to have the stack for it.
pub(crate) fn has_company() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1
}

/// Maps the items in order, and in parallel if it [can](has_company).
pub(crate) fn map<'i, I: Sync, T: Send>(
    items: &'i [I],
    work: impl Fn(&'i I) -> T + Sync,
) -> Vec<T> {
    match has_company() {
        true => items.par_iter().map(&work).collect(),
        false => items.iter().map(work).collect(),
    }
}

/// Does both, at once if it [can](has_company).
pub(crate) fn both<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if has_company() { rayon::join(first, second) } else { (first(), second()) }
}
