//! The jobs in FOL* and MFOTL.

use std::sync::Arc;

use pyo3::prelude::*;
use wfcheck::Compliance;

use crate::errors::Failure;
use crate::files::{Input, inputs};
use crate::job::Job;
use crate::output::{Output, owning_result};

#[pyclass(frozen, module = "wfcheck._native")]
pub struct FolProblem(wfcheck::FolProblem);

#[pymethods]
impl FolProblem {
    #[new]
    fn new(py: Python, name: &str, text: &str, job: &Job) -> PyResult<Self> {
        job.run(py, |_| match wfcheck::FolProblem::parse(text) {
            Ok(problem) => Ok(FolProblem(problem)),
            Err(error) => Err(Failure::in_text(name, &error)),
        })
    }

    fn goals(&self) -> Vec<&str> {
        self.0.goals().collect()
    }

    fn solve(&self, py: Python, goals: Vec<String>, job: &Job) -> PyResult<Output> {
        let goals = Vec::from_iter(goals.iter().map(String::as_str));
        job.run(py, |it| self.0.solve(&goals, it).map(Output::of).map_err(Failure::request))
    }
}

owning_result!(Complied: Compliance of wfcheck::MfotlProblem);

/// The answer, the counterexample as a log, and the name and the text of the proof.
type Answer = (Output, Option<String>, Option<(String, String)>);

#[pyclass(frozen, module = "wfcheck._native")]
pub struct MfotlProblem(Arc<wfcheck::MfotlProblem>);

#[pymethods]
impl MfotlProblem {
    #[new]
    fn new(
        py: Python,
        signature: Input,
        requirements: Vec<Input>,
        property: Input,
        reading: (bool, bool, bool),
        job: &Job,
    ) -> PyResult<Self> {
        let (negate, negate_requirements, same_second) = reading;
        let reading = wfcheck::MfotlReading::default().negate(negate).same_second(same_second);
        let reading = reading.negate_requirements(negate_requirements);
        job.run(py, |_| {
            let read = wfcheck::MfotlProblem::read_as(
                &signature.0,
                &inputs(requirements),
                &property.0,
                reading,
            );
            Ok(MfotlProblem(read?.into()))
        })
    }

    fn comply(&self, py: Python, job: &Job) -> PyResult<Answer> {
        job.run(py, |options| {
            let complied = Complied::try_new(self.0.clone(), |it| it.comply(options))?;
            let answer = complied.borrow_dependent();
            let (log, proof) = (answer.log(), answer.proof().map(|it| (it.name, it.text)));
            Ok((Output::of(complied), log, proof))
        })
    }

    fn verify(&self, py: Python, proofs: Vec<Input>, job: &Job) -> PyResult<Output> {
        job.run(py, |options| Ok(Output::of(self.0.verify(&inputs(proofs), options)?)))
    }
}
