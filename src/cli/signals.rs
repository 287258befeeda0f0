//! Puts off the signals that end the program: while a temporary file has a name, and until the findings
//! so far have been printed.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::api::CancelToken;

/// Cancels the run under way.
pub(super) static CANCEL: LazyLock<CancelToken> = LazyLock::new(CancelToken::new);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Does `work`, which Ctrl-C only [cancels](CANCEL). A second Ctrl-C ends the program.
#[cfg(unix)]
#[allow(unsafe_code)]
pub(super) fn cancellable<T>(work: impl FnOnce() -> T) -> T {
    extern "C" fn cancel(signal: std::ffi::c_int) {
        IS_INTERRUPTED.store(true, Ordering::SeqCst);
        CANCEL.cancel();
        // SAFETY: `signal` may be called while a signal is handled.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }

    LazyLock::force(&CANCEL);
    let handler = cancel as extern "C" fn(_) as libc::sighandler_t;
    // SAFETY: the handler only stores to atomics that exist already. What was there is put back, at
    // once if the signal was ignored.
    unsafe {
        let before = libc::signal(libc::SIGINT, handler);
        if before == libc::SIG_IGN {
            libc::signal(libc::SIGINT, before);
        }
        let result = work();
        libc::signal(libc::SIGINT, before);
        result
    }
}

#[cfg(not(unix))]
pub(super) fn cancellable<T>(work: impl FnOnce() -> T) -> T {
    work()
}

pub(super) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::SeqCst)
}

/// Ends the program as Ctrl-C would have, if that was put off. A shell then stops its script too.
#[allow(unsafe_code)]
pub(super) fn end_if_interrupted() {
    #[cfg(unix)]
    if is_interrupted() {
        // SAFETY: this only sends a signal.
        unsafe { libc::raise(libc::SIGINT) };
    }
}

/// Does `work`. A signal that comes meanwhile takes effect just after it.
#[cfg(unix)]
#[allow(unsafe_code)]
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use std::ffi::c_int;
    use std::sync::{Mutex, PoisonError};

    const SIGNALS: [c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
    static HAS_COME: [AtomicBool; 4] = [const { AtomicBool::new(false) }; 4];
    // Handlers belong to the whole process, so threads take turns.
    static TURN: Mutex<()> = Mutex::new(());

    extern "C" fn record(signal: c_int) {
        for (_, has_come) in SIGNALS.iter().zip(&HAS_COME).filter(|(own, _)| **own == signal) {
            has_come.store(true, Ordering::SeqCst);
        }
    }

    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let handler = record as extern "C" fn(c_int) as libc::sighandler_t;
    // SAFETY: the handler only stores to atomics, which is allowed while a signal is handled.
    let before = SIGNALS.map(|signal| unsafe { libc::signal(signal, handler) });
    let result = work();
    for ((signal, before), has_come) in SIGNALS.into_iter().zip(before).zip(&HAS_COME) {
        // SAFETY: this puts back what was there, so a signal that `nohup` ignores stays ignored.
        unsafe {
            libc::signal(signal, before);
            if has_come.swap(false, Ordering::SeqCst) {
                libc::raise(signal);
            }
        }
    }
    result
}

#[cfg(not(unix))]
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}
