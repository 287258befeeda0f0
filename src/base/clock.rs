//! The clock against which time limits run.

use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// Gives the time that has passed since some fixed moment.
pub(crate) type Clock = fn() -> Duration;

static GIVEN: OnceLock<Clock> = OnceLock::new();

/// Makes the time limits of later searches run against `now`, which gives the time since any fixed
/// moment. Only the first call in a process has an effect.
///
/// The default is the system's clock. `wasm32-unknown-unknown` has none, so there no time passes
/// until this is called.
pub fn set_clock(now: fn() -> Duration) {
    GIVEN.get_or_init(|| now);
}

/// Take all the readings that are compared with one another from one result of this.
pub(crate) fn current() -> Clock {
    GIVEN.get().copied().unwrap_or(system)
}

fn system() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let has_no_clock = cfg!(all(target_family = "wasm", target_os = "unknown"));
    if has_no_clock { Duration::ZERO } else { START.elapsed() }
}
