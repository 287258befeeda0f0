//! Every job through one call, with JSON in and out. `docs/library.md` describes the requests.
//!
//! To add a job, give [`Job`] a variant, and [`Job::run`] an arm that makes a [`Reply`].

mod editor;
mod jobs;
mod request;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Error, ErrorKind, Format, Options, Outcome, Render, Style};
use crate::report::json::to_string;
use jobs::Job;
use request::Request;

/// The version of requests and responses. It is raised only when a field goes or changes meaning.
const VERSION: u64 = 1;

/// Does the job that a JSON request names, and gives a JSON response, also if the job fails.
///
/// `options` has the cancel token, the progress listener, and the defaults for the request's own
/// options.
///
/// ```
/// let request = r#"{"version": 1, "job": "explain", "code": "vacuous", "format": "text"}"#;
/// let response = wfcheck::call(request, &wfcheck::Options::default());
/// let response: serde_json::Value = serde_json::from_str(&response)?;
/// assert_eq!(response["outcome"], "clean");
/// assert!(response["output"].as_str().unwrap().starts_with("vacuous: "));
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn call(request: &str, options: &Options) -> String {
    let respond = || match Request::parse(request, options.clone()) {
        Ok(Request { job, options, view }) => {
            job.run(&options, &view).unwrap_or_else(|error| Reply::failure(&error, Some(&view)))
        }
        Err(error) => Reply::failure(&error, None),
    };
    let reply = catch_unwind(AssertUnwindSafe(respond)).unwrap_or_else(|_| {
        let message = "wfcheck has failed, through no fault of the request: please report it";
        Reply::failure(&Error::new(ErrorKind::Internal, message), None)
    });
    reply.into_json()
}

/// How the request wants its output.
struct View {
    format: Format,
    style: Style,
}

impl View {
    /// The reply that shows a result.
    fn show(&self, result: &impl Render) -> Result<Reply, Error> {
        self.reply(result.outcome(), result.render(self.format, &self.style))
    }

    /// The reply for a job whose result is plain text.
    fn show_text(&self, text: String) -> Result<Reply, Error> {
        let output = match self.format {
            Format::Json => Some(to_string(&json!({"version": 1, "text": text}))),
            format => (format == Format::Text).then_some(text),
        };
        self.reply(Outcome::Clean, output)
    }

    fn reply(&self, outcome: Outcome, output: Option<String>) -> Result<Reply, Error> {
        let output = output
            .ok_or_else(|| Error::request("this job has only the formats `text` and `json`"))?;
        let output = if self.format == Format::Json { output } else { to_string(&output) };
        Ok(Reply { outcome, output: Some(output), fields: Map::new() })
    }
}

struct Reply {
    outcome: Outcome,
    /// JSON that is already written, because a [`Value`] cannot hold the widest numbers in it.
    output: Option<String>,
    /// The other fields of the response.
    fields: Map<String, Value>,
}

impl Reply {
    fn failure(error: &Error, view: Option<&View>) -> Self {
        let has_details = matches!(error.kind(), ErrorKind::File | ErrorKind::Log);
        let output = view.filter(|_| has_details).and_then(|view| view.show(error).ok()?.output);
        Reply { outcome: error.outcome(), output, fields: Map::new() }
            .with("error", json!({"kind": error.kind(), "message": error.to_string()}))
    }

    fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), json!(value));
        self
    }

    fn into_json(self) -> String {
        let outcome = self.outcome;
        let Reply { output, fields, .. } = self.with("version", VERSION).with("outcome", outcome);
        let fields = fields.iter().map(|(name, value)| (name.as_str(), to_string(value)));
        let fields = fields.chain(output.map(|json| ("output", json)));
        let fields = fields.map(|(name, json)| format!("\"{name}\": {}", json.trim_end()));
        format!("{{{}}}\n", Vec::from_iter(fields).join(", "))
    }
}
