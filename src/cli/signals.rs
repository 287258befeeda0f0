//! Puts off the signals that end the program, for the moment in which a temporary file has a name.

/// Does `work`. A signal that comes meanwhile takes effect just after it.
#[cfg(unix)]
#[allow(unsafe_code)]
pub(super) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use std::ffi::c_int;
    use std::sync::atomic::{AtomicBool, Ordering};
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
