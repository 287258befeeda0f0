//! Jobs that only the command line offers. They are no part of the library's interface.

mod arguments;
mod figures;
mod model;
mod relations;
mod walkthrough;

pub(crate) use arguments::{Evaluation, Method, Questions, Strategy};
pub(crate) use figures::Figures;
pub(crate) use model::{Asked, Model, Prompt, Reply};
pub(crate) use relations::Proposals;
pub(crate) use walkthrough::Walkthrough;

use super::{Error, Input};
use crate::report::FileReport;
pub(crate) use crate::report::STANDARD_INPUT;
pub(crate) use crate::report::json::to_string as to_json;

/// Reads rules that must have no errors.
fn load(input: &Input) -> Result<FileReport, Error> {
    let file = input.load();
    if file.spec().is_some() { Ok(file) } else { Err(Error::in_files([file])) }
}
