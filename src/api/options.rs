//! What to check, within which limits, and the caller's hold on the run.

use std::borrow::Borrow;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::analysis::checks::{Check, Settings};

/// How [`Specification::check`](crate::Specification::check) is to run.
///
/// The default is that of the command line: all five checks, on all cores.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(super) checks: Vec<Check>,
    pub(super) settings: Settings,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) cancel: CancelToken,
    pub(super) listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            checks: Check::ALL.to_vec(),
            settings: Settings::default(),
            jobs: None,
            cancel: CancelToken::new(),
            listener: None,
        }
    }
}

impl Options {
    /// Runs only these checks. The report has them once each, in the order of [`Check::ALL`].
    pub fn checks(mut self, checks: impl IntoIterator<Item = impl Borrow<Check>>) -> Self {
        self.checks = checks.into_iter().map(|check| *check.borrow()).collect();
        self.checks.sort_unstable();
        self.checks.dedup();
        self
    }

    /// The most objects (states and occurrences of events) in a searched trace. Default: 2,000.
    pub fn bound(mut self, objects: usize) -> Self {
        self.settings.bound = objects;
        self
    }

    /// The time limit for one query. Default: 10 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = limit;
        self
    }

    /// Whether to give the trace behind every verdict that a trace settles. Default: no.
    pub fn witnesses(mut self, wanted: bool) -> Self {
        self.settings.witnesses = wanted;
        self
    }

    /// The most traces for one finding, which differ in their events or defeaters. Default: 1.
    pub fn examples(mut self, most: usize) -> Self {
        self.settings.examples = most;
        self
    }

    /// With `false`, every query goes whole to the solver. That is slower, and serves to confirm a
    /// verdict by a second route.
    pub fn shortcuts(mut self, allowed: bool) -> Self {
        self.settings.shortcuts = allowed;
        self
    }

    /// The number of threads; 0, the default, means one for each core. No result depends on it.
    pub fn jobs(mut self, threads: usize) -> Self {
        self.jobs = NonZeroUsize::new(threads);
        self
    }

    /// Ends the run early once the token is cancelled. What is undecided by then is unknown, with
    /// [`Reason::Timeout`](crate::Reason::Timeout).
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.cancel = token;
        self
    }

    /// Calls `listener` as verdicts are reached, from any thread and maybe from several at once.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (formatter.debug_struct("Options"))
            .field("checks", &self.checks)
            .field("settings", &self.settings)
            .field("jobs", &self.jobs)
            .finish_non_exhaustive()
    }
}

/// Cancels a run from another thread. Its clones are the same token.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(pub(super) Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels every run that has this token, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The results that are ready.
    pub done: usize,
    /// The results that the report will have.
    pub total: usize,
}
