//! The texts that jobs take, and the rewritten files that some jobs give.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Error, Format, Options, Outcome, Render, Style, render};
use crate::analysis::repair::Kept;
use crate::base::diagnostic::Diagnostic;
use crate::base::{encoding, workers};
use crate::report::{self, FileReport};
use crate::sleec::scenario::{self, Needs};
use crate::sleec::spec::{self, Loaded, Reading, Spec};

/// The contents of a file, with the name by which results refer to it.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) name: String,
    /// A front end that could not read the file gives the reason, so that the report has it.
    pub(crate) bytes: Result<Vec<u8>, Box<Diagnostic>>,
    pub(crate) reading: Option<Reading>,
    pub(crate) scenarios: Vec<Scenarios>,
}

/// A file of scenarios that patches have to keep.
#[derive(Clone, Debug)]
pub(crate) struct Scenarios {
    pub input: Input,
    /// Whether a front end found it by itself. Its errors then fail no job.
    pub is_implied: bool,
}

impl Scenarios {
    pub(super) fn kept(&self, spec: &Spec, options: &Options) -> Kept {
        let mut script = scenario::read(
            self.input.bytes.as_deref().unwrap_or_default(),
            spec,
            Needs::SoundScenarios,
        );
        if let Err(error) = &self.input.bytes {
            script.errors = vec![(**error).clone()];
        }
        Kept::new(self.input.name.clone(), script, spec, &options.settings, options.control())
    }
}

impl Input {
    /// The contents may be a string, or bytes in UTF-8, UTF-16 or Windows-1252. Text output shows
    /// the name `-` as `<stdin>`.
    pub fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Input {
            name: name.into(),
            bytes: Ok(contents.into()),
            reading: None,
            scenarios: Vec::new(),
        }
    }

    /// Gives the rules in it this reading, as the comment `// wfcheck: reading tk` would. It is an
    /// error if a comment in the file names another.
    #[must_use]
    pub fn reading(self, reading: Reading) -> Self {
        Input { reading: Some(reading), ..self }
    }

    /// Lets no [patch](crate::fix) of the rules in it break one of these scenarios that passes now.
    /// Each call adds one file.
    #[must_use]
    pub fn keep(mut self, scenarios: Input) -> Self {
        self.scenarios.push(Scenarios { input: scenarios, is_implied: false });
        self
    }

    /// Like [`keep`](Self::keep), for a file that nobody named.
    #[cfg(feature = "cli")]
    pub(crate) fn keep_implied(mut self, scenarios: Input) -> Self {
        self.scenarios.push(Scenarios { input: scenarios, is_implied: true });
        self
    }

    /// Reads it as SLEEC, with the warnings that need no solver.
    pub(super) fn load(&self) -> FileReport {
        let load = |it: &Vec<u8>| workers::run_alone(|| spec::load_as(it, self.reading).linted());
        let loaded = self.bytes.as_ref().map(load);
        FileReport::of(self.name.clone(), loaded.map_err(|error| (**error).clone()))
    }

    /// Reads it in a language other than SLEEC.
    pub(super) fn parse<T>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Box<FileReport>> {
        let bytes = self.bytes.as_ref().map_err(Clone::clone);
        let (text, _) = bytes.and_then(|it| encoding::decode(it)).map_err(|it| self.refuse(*it))?;
        parse(&text).map_err(|errors| self.with_errors(text, errors))
    }

    /// The report on an error that has no place in the text.
    pub(super) fn refuse(&self, error: Diagnostic) -> Box<FileReport> {
        FileReport::of(self.name.clone(), Err(error)).into()
    }

    /// The report on errors at places in the text.
    pub(super) fn with_errors(&self, text: String, errors: Vec<Diagnostic>) -> Box<FileReport> {
        FileReport::of(self.name.clone(), Ok(Loaded::failed(text, errors))).into()
    }
}

/// New contents for a file. The caller decides whether to write them.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub(super) name: String,
    /// What the file held, so that a front end can refuse to overwrite a later edit.
    pub(crate) before: Vec<u8>,
    pub(super) bytes: Vec<u8>,
    pub(super) text: String,
    pub(super) summary: String,
}

impl Rewrite {
    /// The file with this text in place of its own, in the same encoding.
    pub(super) fn of(
        name: &str,
        loaded: &Loaded,
        text: String,
        summary: String,
    ) -> Result<Self, Error> {
        match [loaded.source.text(), &text].map(|it| loaded.encoding.encode(it)) {
            [Some(before), Some(bytes)] => {
                Ok(Rewrite { name: name.to_owned(), before, bytes, text, summary })
            }
            _ => Err(Error::request(format!(
                "cannot write `{name}`: the patch does not fit its encoding"
            ))),
        }
    }

    /// The name of the [`Input`] that it replaces.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The new contents, as the file is to hold them.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The new contents as text, with no byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What was done, in a few words.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Whether the new contents differ from the old.
    pub fn is_changed(&self) -> bool {
        self.before != self.bytes
    }
}

impl Render for Rewrite {
    fn outcome(&self) -> Outcome {
        Outcome::Clean
    }

    fn render(&self, format: Format, style: &Style) -> Option<String> {
        let json = || {
            report::json::to_string(&json!({
                "version": 1, "name": self.name, "changed": self.is_changed(),
                "summary": self.summary, "text": self.text,
                "base64": BASE64_STANDARD.encode(&self.bytes),
            }))
        };
        render::text_or_json(format, style, |_| self.text.clone(), json)
    }
}
