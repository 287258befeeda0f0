//! The fields that every request has.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Job, VERSION, View};
use crate::analysis::checks::Check;
use crate::api::{Error, Format, Input, Options, Reading, TimeUnit};

pub(super) struct Request {
    pub job: Job,
    pub options: Options,
    pub view: View,
}

impl Request {
    pub fn parse(text: &str, defaults: Options) -> Result<Self, Error> {
        let mut fields: Map<String, Value> = serde_json::from_str(text)
            .map_err(|why| Error::request(format!("the request is not a JSON object: {why}")))?;
        if take(&mut fields, "version")? != Some(VERSION) {
            return Err(Error::request(format!("the request needs `\"version\": {VERSION}`")));
        }
        let options = take::<Overrides>(&mut fields, "options")?.unwrap_or_default();
        let format = take(&mut fields, "format")?.unwrap_or(Format::Json);
        let style = take(&mut fields, "style")?.unwrap_or_default();
        let job = serde_json::from_value(Value::Object(fields))
            .map_err(|why| Error::request(format!("in the request: {why}")))?;
        Ok(Request { job, options: options.applied_to(defaults)?, view: View { format, style } })
    }
}

/// Removes a field, and reads it unless it is absent or null.
fn take<T: DeserializeOwned>(
    fields: &mut Map<String, Value>,
    name: &str,
) -> Result<Option<T>, Error> {
    serde_json::from_value(fields.remove(name).unwrap_or_default())
        .map_err(|why| Error::request(format!("in `{name}`: {why}")))
}

/// The `options` of a request. Each is named after its method of [`Options`].
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Overrides {
    checks: Option<Vec<String>>,
    bound: Option<usize>,
    /// In seconds.
    timeout: Option<f64>,
    witnesses: Option<bool>,
    examples: Option<usize>,
    shortcuts: Option<bool>,
    solver: Option<crate::api::Solver>,
    jobs: Option<usize>,
    ignore: Option<Vec<String>>,
    complete: Option<bool>,
    per: Option<String>,
    time_unit: Option<TimeUnit>,
    /// Pairs of an old name and a new one.
    renamed: Option<Vec<(String, String)>>,
    protect: Option<Vec<String>>,
    portable: Option<bool>,
}

impl Overrides {
    fn applied_to(self, options: Options) -> Result<Options, Error> {
        let checks =
            self.checks.map(|it| it.iter().map(|name| check(name)).collect()).transpose()?;
        let timeout = self.timeout.map(Duration::try_from_secs_f64).transpose();
        let timeout = timeout.map_err(|why| Error::request(format!("in `timeout`: {why}")))?;
        let options = checks.into_iter().fold(options, |it, checks: Vec<_>| it.checks(checks));
        let options = timeout.into_iter().fold(options, Options::timeout);
        let options = self.bound.into_iter().fold(options, Options::bound);
        let options = self.witnesses.into_iter().fold(options, Options::witnesses);
        let options = self.examples.into_iter().fold(options, Options::examples);
        let options = self.shortcuts.into_iter().fold(options, Options::shortcuts);
        let options = self.solver.into_iter().fold(options, Options::solver);
        let options = self.jobs.into_iter().fold(options, Options::jobs);
        let options = self.ignore.into_iter().fold(options, Options::ignore);
        let options = self.per.into_iter().fold(options, Options::per);
        let options = self.time_unit.into_iter().fold(options, Options::time_unit);
        let options = self.protect.into_iter().fold(options, Options::protect);
        let options = self.portable.into_iter().fold(options, Options::portable);
        let renamed = self.renamed.into_iter().flatten();
        let options = renamed.fold(options, |it, (old, new)| it.renamed(old, new));
        Ok(self.complete.into_iter().fold(options, Options::complete))
    }
}

fn check(name: &str) -> Result<Check, Error> {
    Check::ALL.iter().copied().find(|check| check.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(Check::ALL.iter().map(|check| check.name())).join(", ");
        Error::request(format!("there is no check `{name}`; the checks are {names}"))
    })
}

/// An [`Input`] in a request.
#[derive(Deserialize)]
#[serde(try_from = "FileFields")]
pub(super) struct File(pub Input);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a file, with `name` and either `text` or `base64`")]
struct FileFields {
    name: String,
    text: Option<String>,
    base64: Option<String>,
    reading: Option<Reading>,
    #[serde(default)]
    keep: Vec<File>,
}

impl TryFrom<FileFields> for File {
    type Error = String;

    fn try_from(
        FileFields { name, text, base64, reading, keep }: FileFields,
    ) -> Result<Self, String> {
        let bytes = match (text, base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(encoded)) => BASE64_STANDARD
                .decode(encoded)
                .map_err(|why| format!("the `base64` of `{name}` is malformed: {why}"))?,
            _ => return Err(format!("the file `{name}` needs either `text` or `base64`")),
        };
        let input = Input { reading, ..Input::new(name, bytes) };
        Ok(File(keep.into_iter().fold(input, |rules, File(scenarios)| rules.keep(scenarios))))
    }
}

/// A list of at least one file, so that no job passes for having been given nothing.
#[derive(Deserialize)]
#[serde(try_from = "Vec<File>")]
pub(super) struct Files(pub Vec<Input>);

impl TryFrom<Vec<File>> for Files {
    type Error = &'static str;

    fn try_from(files: Vec<File>) -> Result<Self, Self::Error> {
        let inputs = Vec::from_iter(files.into_iter().map(|file| file.0));
        if inputs.is_empty() { Err("a list of files is empty") } else { Ok(Files(inputs)) }
    }
}
