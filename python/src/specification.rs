//! The jobs that take rules which have been read.

use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::json;
use wfcheck::{LogReplay, State};

use crate::errors::Failure;
use crate::files::{Input, inputs};
use crate::job::Job;
use crate::output::{Output, owning_result};
use crate::stream;

owning_result!(ReplayedLog: LogReplay of wfcheck::Specification);

#[pyclass(frozen, module = "wfcheck._native")]
pub struct Specification(pub Arc<wfcheck::Specification>);

#[pymethods]
impl Specification {
    #[new]
    fn new(py: Python, file: Input, job: &Job) -> PyResult<Self> {
        job.run(py, |_| Ok(Specification(wfcheck::Specification::read(&file.0)?.into())))
    }

    /// In JSON.
    fn warnings(&self) -> String {
        json!(self.0.warnings()).to_string()
    }

    /// In JSON.
    fn attributions(&self) -> String {
        json!(self.0.attributions()).to_string()
    }

    fn to_fol(&self, py: Python, job: &Job) -> PyResult<String> {
        job.run(py, |_| Ok(self.0.to_fol()))
    }

    fn ask(&self, py: Python, scenarios: Vec<Input>, job: &Job) -> PyResult<Output> {
        job.run(py, |options| Ok(Output::of(self.0.ask(&inputs(scenarios), options)?)))
    }

    fn test(&self, py: Python, scenarios: Vec<Input>, job: &Job) -> PyResult<Output> {
        job.run(py, |options| Ok(Output::of(self.0.test(&inputs(scenarios), options)?)))
    }

    fn verify(&self, py: Python, proofs: Vec<Input>, job: &Job) -> PyResult<Output> {
        job.run(py, |options| Ok(Output::of(self.0.verify(&inputs(proofs), options)?)))
    }

    /// With the name and the text of each file.
    fn cover(&self, py: Python, job: &Job) -> PyResult<(Output, Vec<(String, String)>)> {
        job.run(py, |options| {
            let suite = self.0.cover(options)?;
            let files = suite.files().iter().map(|it| (it.name.clone(), it.text.clone())).collect();
            Ok((Output::of(suite), files))
        })
    }

    fn replay_log(&self, name: &str, read: &Bound<PyAny>, job: &Job) -> PyResult<Output> {
        stream::run(job, read, |log, options| {
            let replayed =
                ReplayedLog::try_new(self.0.clone(), |it| it.replay_log(name, log, options));
            Ok(Output::of(replayed?))
        })
    }

    /// The trace and the result are in JSON.
    fn replay(&self, py: Python, trace: &str, is_open: bool, job: &Job) -> PyResult<String> {
        job.run(py, |_| {
            let trace: Vec<State> = serde_json::from_str(trace)
                .map_err(|why| Failure::request(format!("in the trace: {why}")))?;
            let found =
                if is_open { self.0.replay_situation(&trace) } else { self.0.replay(&trace) };
            let found = found.map_err(Failure::request)?;
            let gave_way = found.gave_way.iter().map(|(rule, to)| json!({"rule": rule, "to": to}));
            let found = json!({
                "obeys_all": found.obeys_all(), "fired": found.fired, "broken": found.broken,
                "undetermined": found.undetermined, "gave_way": Vec::from_iter(gave_way),
                "broken_relations": found.broken_relations,
                "concerns": found.concerns, "purposes": found.purposes,
            });
            Ok(found.to_string())
        })
    }
}
