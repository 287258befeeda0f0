//! `--format sarif`: SARIF 2.1.0, with a result for each finding as the text tells it.

use std::path::Path;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{FileReport, Tally, json as wire, text};
use crate::analysis::explain::{Detail, Diagnosis, English, Kind, Mark};
use crate::base::escape::visible;
use crate::base::source::Position;
use crate::report::manual;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn render(files: &[FileReport], detail: Detail) -> String {
    let files_in_english = files.iter().map(|it| (it, it.spec().map(English::new))).collect_vec();
    let told = files_in_english
        .iter()
        .flat_map(|it| it.0.all_told(detail).into_iter().map(move |d| (it, d)));
    let told = told.collect_vec();
    let rules = manual::entries().filter(|entry| told.iter().any(|(_, it)| it.code == entry.code));
    let rules = rules.unique_by(|entry| entry.code).map(|entry| {
        json!({
            "id": entry.code,
            "shortDescription": {"text": entry.summary},
            "fullDescription": {"text": full_description(&entry)},
            "help": {"text": entry.plain_text(), "markdown": entry.text},
        })
    });
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect_vec(),
    });
    // Results that nothing else tells apart are numbered.
    let mut counts = FxHashMap::<String, usize>::default();
    let results = told.iter().map(|((file, english), diagnosis)| {
        let hash = identity(file, diagnosis);
        let count = counts.entry(hash.clone()).or_default();
        *count += 1;
        result(file, english.as_ref(), diagnosis, &format!("{hash}:{count}"))
    });
    let results = results.collect_vec();
    wire::to_string(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": Tally::of(files).errors == 0}],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": results,
        }],
    }))
}

/// The summary, followed by the manual's paragraph on what the finding is, if it has one.
fn full_description(entry: &manual::Entry) -> String {
    let lines = entry.text.lines().skip_while(|line| !line.starts_with("**What.**"));
    let what = lines.take_while(|line| !line.is_empty()).join(" ").replace("**What.**", "");
    format!("{}{what}", entry.summary)
}

/// A hash of what a result is about, which stays the same when lines move. A finding is about the
/// names of its items. An error or a warning is about the text of its line.
fn identity(file: &FileReport, diagnosis: &Diagnosis) -> String {
    let mut parts: Vec<String> = match (file.spec(), file.origin(), diagnosis.main_mark()) {
        (Some(spec), ..) if diagnosis.conflict.is_some() || diagnosis.is_core() => {
            diagnosis.rules.iter().map(|&rule| spec[rule].item.name.clone()).collect()
        }
        (Some(spec), ..) if !diagnosis.subjects.is_empty() => (diagnosis.subjects.iter())
            .map(|it| format!("{} {}", it.check.name(), it.item(spec).name))
            .collect(),
        (_, Some((_, source)), Some(mark)) => {
            let line = source.line_span(source.line_of(mark.span.start));
            [line, mark.span].map(|it| source.slice(it).split_whitespace().join(" ")).into()
        }
        _ => Vec::new(),
    };
    parts.sort();
    let hash = Sha256::digest(json!([uri(&file.path), diagnosis.code, parts]).to_string());
    hash[..8].iter().map(|byte| format!("{byte:02x}")).join("")
}

fn result(
    file: &FileReport,
    english: Option<&English>,
    diagnosis: &Diagnosis,
    fingerprint: &str,
) -> Value {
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
    let (mut text, mut related) = (escaped(&text::plain(diagnosis)), Vec::new());
    for (id, mark) in (1..).zip(others) {
        // GitHub shows a related location only if the message links to it.
        let [start, _] = place(file, Some(mark));
        text += &format!("\nsee [line {}]({id})", start.line);
        let relation = english.and_then(|it| it.relation_at(mark.span));
        let words = mark.label.iter().chain(&relation);
        text.extend(words.map(|it| format!(": {}", escaped(&visible(it)))));
        let mut location = location(file, Some(mark));
        location["id"] = id.into();
        related.push(location);
    }
    json!({
        "ruleId": diagnosis.code,
        "kind": kind,
        "level": level,
        "message": {"text": text},
        "locations": [location(file, main)],
        "relatedLocations": related,
        // GitHub reads no other key.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    })
}

/// GitHub requires a region, so what concerns a whole file is placed at its start.
fn place(file: &FileReport, mark: Option<&Mark>) -> [Position; 2] {
    mark.and_then(|mark| file.place(mark.span)).unwrap_or([Position { line: 1, column: 1 }; 2])
}

fn location(file: &FileReport, mark: Option<&Mark>) -> Value {
    let [start, end] = place(file, mark);
    let mut location = json!({"physicalLocation": {
        "artifactLocation": {"uri": uri(&file.path)},
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    }});
    if let Some(label) = mark.and_then(|mark| mark.label.as_ref()) {
        location["message"] = json!({"text": escaped(label)});
    }
    location
}

/// In a SARIF message a brace opens a placeholder, and `[text](target)` is a link.
fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

fn uri(path: &str) -> String {
    let slashed = path.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = |path| utf8_percent_encode(path, ESCAPED_IN_A_PATH);
    match Path::new(path).is_absolute() {
        true => format!("file:///{}", escaped(slashed.trim_start_matches('/'))),
        false => escaped(slashed.strip_prefix("./").unwrap_or(&slashed)).to_string(),
    }
}
