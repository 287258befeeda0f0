//! Runs work on another thread, while the caller's thread answers to Python.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use wfcheck::{CancelToken, Check, Options, Progress};

use crate::errors::{Failure, choice};

/// The longest that Ctrl-C, a cancelled token or a step of progress goes unnoticed.
const PAUSE: Duration = Duration::from_millis(20);

/// The options of one call, and the Python functions by which its caller follows it.
#[pyclass(frozen, module = "wfcheck._native")]
pub struct Job {
    options: Options,
    /// It is not the caller's own token, which Ctrl-C must leave fit for further calls.
    token: CancelToken,
    is_cancelled: Option<Py<PyAny>>,
    progress: Option<Py<PyAny>>,
    /// The progress that Python has not heard of yet.
    untold: Arc<Mutex<Option<Progress>>>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(
        settings: &Bound<PyDict>,
        is_cancelled: Option<Py<PyAny>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (token, untold) = (CancelToken::new(), Arc::<Mutex<Option<Progress>>>::default());
        let shared = untold.clone();
        let mut options = Options::default().cancel_token(token.clone()).on_progress(move |new| {
            let mut untold = shared.lock().unwrap_or_else(PoisonError::into_inner);
            // Threads may report out of order.
            *untold = untold.filter(|it| it.total == new.total && it.done > new.done).or(Some(new));
        });
        for (name, value) in settings {
            options = set(options, &name.extract::<String>()?, &value)?;
        }
        Ok(Job { options, token, is_cancelled, progress, untold })
    }
}

/// Calls the method of [`Options`] that has this name.
fn set(options: Options, name: &str, value: &Bound<PyAny>) -> PyResult<Options> {
    let names = || value.extract::<Vec<String>>();
    let invalid = |why: String| Failure::request(format!("in `{name}`: {why}"));
    let count = || -> PyResult<usize> {
        let number: i64 = value.extract()?;
        Ok(usize::try_from(number).map_err(|_| invalid(format!("{number} is out of range")))?)
    };
    Ok(match name {
        "bound" => options.bound(count()?),
        "checks" => {
            let checks: Result<Vec<_>, _> = names()?.iter().map(|it| check(it)).collect();
            options.checks(checks?)
        }
        "complete" => options.complete(value.extract()?),
        "examples" => options.examples(count()?),
        "ignore" => options.ignore(names()?),
        "jobs" => options.jobs(count()?),
        "per" => options.per(value.extract::<String>()?),
        "portable" => options.portable(value.extract()?),
        "protect" => options.protect(names()?),
        "renamed" => (value.extract::<Vec<(String, String)>>()?.into_iter())
            .fold(options, |options, (old, new)| options.renamed(old, new)),
        "shortcuts" => options.shortcuts(value.extract()?),
        "solver" => options.solver(choice(name, value.extract()?)?),
        "time_unit" => options.time_unit(choice(name, value.extract()?)?),
        "timeout" => {
            let limit = Duration::try_from_secs_f64(value.extract()?);
            options.timeout(limit.map_err(|why| invalid(why.to_string()))?)
        }
        "witnesses" => options.witnesses(value.extract()?),
        _ => return Err(PyTypeError::new_err(format!("there is no option `{name}`"))),
    })
}

fn check(name: &str) -> Result<Check, Failure> {
    Check::ALL.iter().copied().find(|check| check.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(Check::ALL.iter().map(|check| check.name())).join(", ");
        Failure::request(format!("there is no check `{name}`; the checks are {names}"))
    })
}

impl Job {
    /// Does `work` without the interpreter's lock. If Python raises meanwhile, as it does for
    /// Ctrl-C, the work is cancelled, and has ended by the time that this returns.
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Options) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        self.run_beside(py, work, || Ok(()))
    }

    /// Like [`run`](Self::run), while this thread does `meanwhile` with the lock.
    pub fn run_beside<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Options) -> Result<T, Failure> + Send,
        meanwhile: impl FnOnce() -> PyResult<()>,
    ) -> PyResult<T> {
        self.attend(py)?;
        thread::scope(|scope| {
            // Nothing is sent. The channel closes when the work ends.
            let (alive, mut ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let _alive = alive;
                catch_unwind(AssertUnwindSafe(|| work(&self.options)))
            })?;
            let waited = meanwhile().and_then(|()| self.wait(py, &mut ended));
            if waited.is_err() {
                self.token.cancel();
            }
            let joined = py.detach(|| worker.join());
            waited?;
            Ok(joined.and_then(|caught| caught).map_err(|_| Failure::internal())??)
        })
    }

    fn wait(&self, py: Python, ended: &mut Receiver<()>) -> PyResult<()> {
        while self.receive(py, ended)?.is_some() {}
        Ok(())
    }

    /// The next message, or `None` once the channel has closed. It attends to Python as it waits.
    pub fn receive<T: Send>(&self, py: Python, from: &mut Receiver<T>) -> PyResult<Option<T>> {
        loop {
            // Only a unique reference to a receiver may go to another thread, as `detach` asks.
            let from = &mut *from;
            let received = py.detach(move || from.recv_timeout(PAUSE));
            self.attend(py)?;
            if !matches!(received, Err(RecvTimeoutError::Timeout)) {
                return Ok(received.ok());
            }
        }
    }

    /// Runs Python's signal handlers, and the caller's functions.
    fn attend(&self, py: Python) -> PyResult<()> {
        py.check_signals()?;
        if let Some(is_cancelled) = &self.is_cancelled
            && is_cancelled.call0(py)?.is_truthy(py)?
        {
            self.token.cancel();
        }
        let untold = self.untold.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let (Some(progress), Some(Progress { done, total, .. })) = (&self.progress, untold) {
            progress.call1(py, (done, total))?;
        }
        Ok(())
    }
}
