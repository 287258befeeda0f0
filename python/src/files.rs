//! The jobs that take files of rules, and what can be asked of their results.

use pyo3::prelude::*;
use wfcheck::{Findings, Fixes};

use crate::errors::{Failure, choice};
use crate::job::Job;
use crate::output::Output;

#[pyclass(frozen, from_py_object, module = "wfcheck._native")]
#[derive(Clone)]
pub struct Input(pub wfcheck::Input);

#[pymethods]
impl Input {
    #[new]
    fn new(
        name: &str,
        contents: &[u8],
        reading: Option<&str>,
        keep: Vec<Input>,
    ) -> Result<Self, Failure> {
        let reading = reading.map(|it| choice("reading", it)).transpose()?;
        let input = wfcheck::Input::new(name, contents);
        let input = reading.into_iter().fold(input, wfcheck::Input::reading);
        Ok(Input(inputs(keep).into_iter().fold(input, wfcheck::Input::keep)))
    }
}

pub fn inputs(files: Vec<Input>) -> Vec<wfcheck::Input> {
    files.into_iter().map(|file| file.0).collect()
}

#[pyfunction]
pub fn check(py: Python, files: Vec<Input>, names: Vec<String>, job: &Job) -> PyResult<Output> {
    job.run(py, |options| Ok(Output::of(wfcheck::check_named(&inputs(files), &names, options))))
}

#[pyfunction]
pub fn realizability(py: Python, file: Input, job: &Job) -> PyResult<Output> {
    job.run(py, |options| Ok(Output::of(wfcheck::realizability(&[file.0], options))))
}

#[pyfunction]
pub fn lint(py: Python, files: Vec<Input>, job: &Job) -> PyResult<Output> {
    job.run(py, |options| Ok(Output::of(wfcheck::lint(&inputs(files), options)?)))
}

#[pyfunction]
pub fn format(py: Python, file: Input, dialect: Option<&str>, job: &Job) -> PyResult<Output> {
    let dialect = dialect.map(|it| choice("dialect", it)).transpose()?;
    job.run(py, |options| Ok(Output::of(wfcheck::format(&file.0, dialect, options)?)))
}

#[pyfunction]
pub fn fix(py: Python, file: Input, names: Vec<String>, job: &Job) -> PyResult<Output> {
    job.run(py, |options| Ok(Output::of(wfcheck::fix_named(&[file.0], &names, options)?)))
}

#[pyfunction]
pub fn diff(py: Python, old: Input, new: Input, job: &Job) -> PyResult<Output> {
    job.run(py, |options| Ok(Output::of(wfcheck::diff(&old.0, &new.0, options)?)))
}

#[pyfunction]
pub fn explain(code: Option<&str>) -> Result<String, Failure> {
    Ok(wfcheck::explain(code)?)
}

#[pyfunction]
pub fn apply(py: Python, fixes: &Output, id: &str) -> Result<Output, Failure> {
    py.detach(|| Ok(Output::of(fixes.with(|it: &mut Fixes| it.apply(id))??)))
}

#[pyfunction]
pub fn find_patches(py: Python, findings: &Output, job: &Job) -> PyResult<()> {
    job.run(py, |options| findings.with(|it: &mut Findings| it.find_patches(options)))
}

/// The name and the text of each proof.
#[pyfunction]
pub fn proofs(py: Python, findings: &Output, job: &Job) -> PyResult<Vec<(String, String)>> {
    job.run(py, |options| {
        let proofs = findings.with(|it: &mut Findings| it.proofs(options))??;
        Ok(proofs.into_iter().map(|proof| (proof.name, proof.text)).collect())
    })
}

#[pyfunction]
pub fn unfinished_proofs(py: Python, findings: &Output) -> Result<usize, Failure> {
    py.detach(|| findings.with(|it: &mut Findings| it.unfinished_proofs().map(|it| it.1).sum()))
}
