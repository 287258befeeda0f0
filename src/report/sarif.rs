//! `--format sarif`: SARIF 2.1.0, with a result for each finding as the text tells it.

use std::path::Path;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{FileReport, Tally, json as wire, text};
use crate::analysis::explain::{Detail, Diagnosis, Kind, Mark};
use crate::report::manual;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn render(files: &[FileReport], detail: Detail) -> String {
    let told = files.iter().flat_map(|it| it.all_told(detail).into_iter().map(move |d| (it, d)));
    let told = told.collect_vec();
    let rules = manual::entries().filter(|entry| told.iter().any(|(_, it)| it.code == entry.code));
    let rules = rules.unique_by(|entry| entry.code).map(|entry| {
        json!({
            "id": entry.code,
            "shortDescription": {"text": entry.summary},
            "help": {"text": entry.plain_text(), "markdown": entry.text},
        })
    });
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect_vec(),
    });
    wire::to_string(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": Tally::of(files).errors == 0}],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": told.iter().map(|(file, it)| result(file, it)).collect_vec(),
        }],
    }))
}

fn result(file: &FileReport, diagnosis: &Diagnosis) -> Value {
    // Only a result of the kind `fail` may have a level other than `none`.
    let (kind, level) = match diagnosis.kind {
        Kind::Error | Kind::Issue => ("fail", "error"),
        Kind::Warning => ("fail", "warning"),
        Kind::Unknown => ("open", "none"),
        Kind::Ok => ("pass", "none"),
        Kind::Note => ("informational", "none"),
    };
    let main = diagnosis.main_mark();
    let others = diagnosis.marks.iter().filter(|it| main.is_none_or(|main| main.span != it.span));
    let related = others.enumerate().map(|(id, mark)| {
        let mut related = location(file, Some(mark));
        related["id"] = id.into();
        related
    });
    json!({
        "ruleId": diagnosis.code,
        "kind": kind,
        "level": level,
        "message": message(&text::plain(diagnosis)),
        "locations": [location(file, main)],
        "relatedLocations": related.collect_vec(),
    })
}

fn location(file: &FileReport, mark: Option<&Mark>) -> Value {
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri(&file.path)}}});
    if let Some([start, end]) = mark.and_then(|mark| file.place(mark.span)) {
        location["physicalLocation"]["region"] = json!({
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        });
    }
    if let Some(label) = mark.and_then(|mark| mark.label.as_ref()) {
        location["message"] = message(label);
    }
    location
}

/// In SARIF a brace opens a placeholder, and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn uri(path: &str) -> String {
    let slashed = path.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = |path| utf8_percent_encode(path, ESCAPED_IN_A_PATH);
    match Path::new(path).is_absolute() {
        true => format!("file:///{}", escaped(slashed.trim_start_matches('/'))),
        false => escaped(slashed.strip_prefix("./").unwrap_or(&slashed)).to_string(),
    }
}
