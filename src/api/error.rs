//! Why a job gave no result.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::{Findings, Format, Outcome, Render, Style, render};
use crate::analysis::explain::Diagnosis;
use crate::base::escape::visible;
use crate::report::{self, FileReport};
use crate::sleec::monitor::log::LogError;

/// Why a job gave no result. It can be [rendered](Render) like a result.
pub struct Error(Box<Cause>);

enum Cause {
    Files(Findings),
    Log { name: String, error: LogError },
    Other(ErrorKind, String),
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file has errors, which [`Error::findings`] lists.
    File,
    /// A line of a log cannot be replayed.
    Log,
    /// The request makes no sense, or names something that is not there.
    Request,
    /// The job was cancelled.
    Cancelled,
    /// The fault is wfcheck's.
    Internal,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error(Cause::Other(kind, message.into()).into())
    }

    pub(super) fn request(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Request, message)
    }

    pub(super) fn in_files(files: impl Into<Vec<FileReport>>) -> Self {
        Error(Cause::Files(Findings::of(files.into())).into())
    }

    pub(super) fn in_log(name: &str, error: LogError) -> Self {
        Error(Cause::Log { name: name.to_owned(), error }.into())
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        match *self.0 {
            Cause::Files(_) => ErrorKind::File,
            Cause::Log { .. } => ErrorKind::Log,
            Cause::Other(kind, _) => kind,
        }
    }

    /// For [`ErrorKind::File`], the errors and warnings of the files.
    pub fn findings(&self) -> Option<&Findings> {
        if let Cause::Files(findings) = &*self.0 { Some(findings) } else { None }
    }

    /// The error as text, with no summary line.
    pub(crate) fn message(&self, style: &Style) -> String {
        match &*self.0 {
            Cause::Files(findings) => {
                let (layout, mut text) = (style.layout(), findings.request_errors(style));
                for file in &findings.files {
                    let shown = |it| layout.diagnosis(&Diagnosis::from(it), file.origin());
                    text.extend(file.diagnostics().map(shown));
                }
                text
            }
            Cause::Log { name, error: LogError { line, message, help } } => {
                let place = report::display_name(name);
                format!("error: {place}:{line}: {}\nhelp: {}\n", visible(message), visible(help))
            }
            Cause::Other(_, message) => format!("error: {}\n", visible(message)),
        }
    }
}

impl From<Box<FileReport>> for Error {
    fn from(file: Box<FileReport>) -> Self {
        Error::in_files([*file])
    }
}

impl Render for Error {
    fn outcome(&self) -> Outcome {
        if self.kind() == ErrorKind::Cancelled { Outcome::Unknown } else { Outcome::BadInput }
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let error = match &*self.0 {
            Cause::Files(findings) => return findings.render(format, style),
            Cause::Log { name, error: LogError { line, message, help } } => {
                json!({"path": name, "line": line, "message": message, "help": help})
            }
            Cause::Other(_, message) => json!({"message": message}),
        };
        let json = || report::json::to_string(&json!({"version": 1, "error": error}));
        render::text_or_json(format, style, |_| self.message(style), json)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = self.message(&Style::default());
        formatter.write_str(text.strip_prefix("error: ").unwrap_or(&text).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
