//! The monitor. Its answers are quick, so they need no [`Job`].

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use wfcheck::MonitorReply;

use crate::errors::Failure;
use crate::job::Job;
use crate::specification::Specification;

#[pyclass(frozen, module = "wfcheck._native")]
pub struct Monitor(Mutex<wfcheck::Monitor>);

#[pymethods]
impl Monitor {
    #[new]
    fn new(py: Python, rules: &Specification, job: &Job) -> PyResult<Self> {
        job.run(py, |options| Ok(Monitor(rules.0.monitor(options)?.into())))
    }

    /// The line and the answer are in JSON.
    fn answer(&self, py: Python, line: &str) -> Result<String, Failure> {
        match self.in_turn(py, |monitor| monitor.answer(line)) {
            MonitorReply::Error { error, .. } => Err(Failure::request(error)),
            reply => Ok(reply.to_json()),
        }
    }

    fn save(&self, py: Python) -> String {
        self.in_turn(py, |monitor| monitor.save())
    }

    fn restore(&self, py: Python, state: &[u8]) -> Result<(), Failure> {
        self.in_turn(py, |monitor| Ok(monitor.restore(state)?))
    }
}

impl Monitor {
    /// Gives up the interpreter's lock before it waits for the monitor's, so no two threads deadlock.
    fn in_turn<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut wfcheck::Monitor) -> T + Send,
    ) -> T {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}
