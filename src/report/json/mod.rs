//! `--format json`. Its wire types are also the library's public results, so the two cannot drift
//! apart.

mod convert;
mod coverage;
mod decimal;
pub(crate) mod diff;
mod monitor;
mod realizability;
pub(crate) mod scenarios;
mod types;

use std::fmt::Write;

pub(crate) use convert::{because, states};
pub(crate) use coverage::Coverage;
pub use coverage::{Point, PointKind, PointTests, TestCase};
pub use decimal::Decimal;
pub use monitor::{BrokenRule, Due, Forbidden, Guidance, KeyTask, MonitorReply, Permission};
pub use realizability::{Breach, Core, Realizability, Stretch};
use serde::Serialize;
pub use types::*;

use super::FileReport;
use crate::base::{escape, workers};

/// Raised only when a field goes or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Document {
    version: u32,
    files: Vec<CheckedFile>,
}

/// The results for one file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "File", description = ""))]
#[non_exhaustive]
pub struct CheckedFile {
    /// The path or name, as it was given.
    #[cfg_attr(test, schemars(description = ""))]
    pub path: String,
    /// The errors and warnings.
    #[cfg_attr(test, schemars(description = ""))]
    pub diagnostics: Vec<Diagnostic>,
    // In the schema, a description here would replace that of `Report`.
    #[cfg_attr(not(test), doc = "The verdicts, of which a file with errors has none.")]
    #[cfg_attr(test, allow(missing_docs))]
    #[serde(flatten)]
    pub report: Report,
}

impl CheckedFile {
    pub(crate) fn new(file: &FileReport) -> Self {
        let report = file.spec().map(|spec| Report::new(spec, &file.findings)).unwrap_or_default();
        CheckedFile {
            path: file.path.clone(),
            diagnostics: Diagnostic::of_file(file).collect(),
            report,
        }
    }
}

impl Diagnostic {
    /// The errors in the request, and then all about the text.
    pub(crate) fn of_file(file: &FileReport) -> impl Iterator<Item = Diagnostic> {
        let in_text =
            file.loaded.iter().flat_map(|it| Diagnostic::all(file.diagnostics(), &it.source));
        file.request_errors.iter().map(Diagnostic::about_whole_file).chain(in_text)
    }
}

pub(crate) fn render(files: &[FileReport]) -> String {
    to_string(&Document { version: VERSION, files: workers::map(files, CheckedFile::new) })
}

pub(crate) fn to_string(document: &impl Serialize) -> String {
    printable(serde_json::to_string_pretty(document))
}

fn to_line(document: &impl Serialize) -> String {
    printable(serde_json::to_string(document))
}

/// Makes JSON safe to print: serde_json escapes only the controls below U+0020.
fn printable(json: serde_json::Result<String>) -> String {
    let json = json.expect("wire types have only string keys");
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if character >= '\x7f' && escape::is_hazard(character) {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe + "\n"
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    /// With `WFCHECK_WRITE_SCHEMA` set, this brings the file up to date.
    #[test]
    fn the_published_schema_is_that_of_the_wire_types() {
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let mut schema = generator.into_root_schema_for::<super::Document>();
        schema.insert("title".to_owned(), "The JSON of wfcheck's check commands".into());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        if std::env::var_os("WFCHECK_WRITE_SCHEMA").is_some() {
            std::fs::write(path, super::to_string(&schema)).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), super::to_string(&schema));
    }
}
