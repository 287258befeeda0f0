//! Threads with room for the most deeply nested file that the reader accepts.

use std::num::NonZeroUsize;
use std::thread;

/// The most levels of nesting in one item. It bounds the recursion of every later stage.
pub(crate) const MAX_NESTING: usize = 200;

/// Only the pages that are touched cost memory.
const STACK_BYTES: usize = 64 << 20;

/// More threads than this only use up address space, unless there are as many cores.
const MOST_THREADS: usize = 64;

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
        rayon::ThreadPoolBuilder::new().num_threads(size).stack_size(STACK_BYTES).build().ok()
    });
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Does `work` on one thread with a deep stack.
pub(crate) fn run_alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    run(Some(NonZeroUsize::MIN), work)
}

/// Whether work can be shared out here. Only our own pools are sure to have the stack for it.
pub(crate) fn has_company() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1
}

/// Does both, at once if it [can](has_company).
pub(crate) fn both<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if has_company() { rayon::join(first, second) } else { (first(), second()) }
}
