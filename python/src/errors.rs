//! Turns failures into the exceptions of `package/wfcheck/_errors.py`.

use std::fmt::Display;

use pyo3::prelude::*;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde_json::json;
use wfcheck::{Error, ErrorKind, Format, ReadError, Render, Style};

/// Why a job gave no result. It can be made without the interpreter's lock.
pub struct Failure {
    kind: ErrorKind,
    message: String,
    /// In JSON, the files with their diagnostics, or the place in a log.
    details: Option<String>,
}

impl Failure {
    pub fn request(message: impl Display) -> Self {
        Failure { kind: ErrorKind::Request, message: message.to_string(), details: None }
    }

    pub fn internal() -> Self {
        let message = "wfcheck has failed, through no fault of the call: please report it";
        Failure { kind: ErrorKind::Internal, message: message.to_owned(), details: None }
    }

    pub fn in_text(name: &str, error: &ReadError) -> Self {
        let details = json!({"files": [{"path": name, "diagnostics": error.diagnostics()}]});
        let message = error.to_string();
        Failure { kind: ErrorKind::File, message, details: Some(details.to_string()) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let details = error.render(Format::Json, &Style::default());
        Failure { kind: error.kind(), message: error.to_string(), details }
    }
}

impl From<Failure> for PyErr {
    fn from(Failure { kind, message, details }: Failure) -> Self {
        Python::attach(|py| {
            let arguments = (json!(kind).as_str().map(str::to_owned), message, details);
            let made = py.import("wfcheck._errors").and_then(|it| it.call_method1("of", arguments));
            made.map_or_else(|error| error, PyErr::from_value)
        })
    }
}

/// The variant that has this name in JSON, such as `Format::Html` for `html`.
pub fn choice<T: DeserializeOwned>(parameter: &str, name: &str) -> Result<T, Failure> {
    T::deserialize(name.into_deserializer())
        .map_err(|why: value::Error| Failure::request(format!("in `{parameter}`: {why}")))
}
