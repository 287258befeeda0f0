//! What to check, within which limits, and how the caller follows or cancels a job.

use std::borrow::Borrow;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use super::{Error, ErrorKind, Solver};
use crate::analysis::checks::{Check, Control, Settings};
use crate::base::workers;
use crate::sleec::monitor::log::{self, TimeUnit};

/// How a job is to run. A job passes over the options that do not concern it.
///
/// The default is that of the command line: all five checks, on all cores.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(super) checks: Vec<Check>,
    pub(crate) settings: Settings,
    pub(super) is_bound_given: bool,
    pub(super) log: log::Settings,
    pub(super) renamed: Vec<(String, String)>,
    pub(super) protected: Vec<String>,
    pub(super) is_portable: bool,
    /// Names, each with the checks whose findings about it are to be repaired. With none, all are.
    pub(super) to_repair: Vec<(&'static [Check], Vec<String>)>,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) cancel: CancelToken,
    pub(super) listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            checks: Check::ALL.to_vec(),
            settings: Settings::default(),
            is_bound_given: false,
            log: log::Settings::default(),
            renamed: Vec::new(),
            protected: Vec::new(),
            is_portable: false,
            to_repair: Vec::new(),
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
        (self.settings.bound, self.is_bound_given) = (objects, true);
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

    /// Who decides the queries. It has no effect without [`shortcuts`](Self::shortcuts).
    pub fn solver(mut self, solver: Solver) -> Self {
        self.settings.solver = solver;
        self
    }

    /// Whatever is undecided so long from now is unknown.
    #[cfg(feature = "cli")]
    pub(crate) fn ending_in(mut self, time: Duration) -> Self {
        self.settings.run_ends = crate::base::clock::current()().checked_add(time);
        self
    }

    /// The number of threads; 0, the default, means one for each core. No result depends on it.
    pub fn jobs(mut self, threads: usize) -> Self {
        self.jobs = NonZeroUsize::new(threads);
        self
    }

    /// The columns and events of a log to pass over. Default: none.
    pub fn ignore(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.log.ignored = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether nothing happens after a log, so that a pending demand is broken. Default: no.
    pub fn complete(mut self, is_complete: bool) -> Self {
        self.log.is_complete = is_complete;
        self
    }

    /// Follows the rules separately for each value in this column of a log. A row with no value
    /// there counts for all. Default: the log is one run.
    pub fn per(mut self, column: impl Into<String>) -> Self {
        self.log.per = Some(column.into());
        self
    }

    /// The unit of the times that a log writes as plain numbers. Default: seconds, unless they can
    /// only be a smaller unit counted from 1970.
    pub fn time_unit(mut self, unit: TimeUnit) -> Self {
        self.log.time_unit = Some(unit);
        self
    }

    /// For [`diff`](crate::diff), says that what the old file calls `old`, the new one calls `new`.
    /// Each call adds one such name: of an event, measure, level, state, constant, rule, group,
    /// concern or purpose. Default: none.
    pub fn renamed(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.renamed.push((old.into(), new.into()));
        self
    }

    /// The rules and groups that no patch may edit or let give way. Default: none.
    pub fn protect(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.protected = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether patches may use only what LEGOS-SLEEC reads. Default: no.
    pub fn portable(mut self, is_portable: bool) -> Self {
        self.is_portable = is_portable;
        self
    }

    /// Adds to what is repaired the findings of these checks about the items with these names.
    pub(crate) fn repairing(mut self, checks: &'static [Check], names: &[String]) -> Self {
        self.to_repair.extend((!names.is_empty()).then(|| (checks, names.to_vec())));
        self
    }

    /// Ends a job early once the token is cancelled. Checking and solving then report whatever is
    /// undecided as unknown, with [`Reason::Timeout`](crate::Reason::Timeout). Any other job fails
    /// with [`ErrorKind::Cancelled`].
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.cancel = token;
        self
    }

    /// Calls `listener` as verdicts are reached, from any thread and maybe from several at once.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Does `work` on a thread pool.
    pub(crate) fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        workers::in_pool(self.jobs, work)
    }

    /// Maps the items in order, on a pool only if there are several.
    pub(super) fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        each: impl Fn(&I) -> T + Sync,
    ) -> Vec<T> {
        let work = || workers::map(items, &each);
        if items.len() > 1 { self.in_pool(work) } else { workers::run_alone(work) }
    }

    /// Lets a search be cancelled, and reports no progress.
    pub(super) fn control(&self) -> Control<'_> {
        Control { cancelled: &self.cancel.0, ..Control::default() }
    }

    /// Does `work` on a pool, and tells the listener how many of its `total` steps are done.
    pub(super) fn with_control<T: Send>(
        &self,
        total: usize,
        work: impl FnOnce(Control) -> T + Send,
    ) -> T {
        let done = AtomicUsize::new(0);
        let progress = |more: usize| {
            if let Some(listener) = &self.listener {
                listener(Progress { done: done.fetch_add(more, Ordering::Relaxed) + more, total });
            }
        };
        self.in_pool(|| work(Control { progress: &progress, ..self.control() }))
    }

    /// Drops the result of cancelled work, which might pass for a whole one.
    pub(super) fn unless_cancelled<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result =
            (!self.cancel.is_cancelled()).then(work).filter(|_| !self.cancel.is_cancelled());
        result.unwrap_or_else(|| Err(Error::new(ErrorKind::Cancelled, "the job was cancelled")))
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

    /// Takes a cancellation back, once no run has this token any more.
    #[cfg(feature = "cli")]
    pub(crate) fn renew(&self) {
        self.0.store(false, Ordering::Relaxed);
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
