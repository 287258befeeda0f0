//! The `relation.json` files that were published with the paper.

use serde_json::{Map, Value};

use super::Candidate;
use crate::analysis::assist::bad_file;
use crate::base::diagnostic::Diagnostic;
use crate::sleec::syntax::tokens::is_name_part;

/// Each key of the format, with the relation that it stands for between events and between measures.
const KINDS: [(&str, Option<&str>, Option<&str>); 6] = [
    ("witness", Some("witness"), Some("imply")),
    ("implies", Some("witness"), Some("imply")),
    ("conflicts", Some("mutualExclusive"), Some("mutualExclusive")),
    ("ME", Some("mutualExclusive"), Some("mutualExclusive")),
    ("equals", Some("equal"), Some("iff")),
    ("HB", Some("happenBefore"), None),
];

/// A candidate for each entry, even for one that makes no sense, so that none goes unreported.
pub(crate) fn read_published(text: &str) -> Result<Vec<Candidate>, Vec<Diagnostic>> {
    let document: Value =
        serde_json::from_str(text).map_err(|error| bad_file(format!("it is not JSON: {error}")))?;
    let entries = document.as_array().or(document["relations"].as_array());
    let entries = entries.ok_or_else(|| bad_file("it has no list of `relations`"))?;
    let of_entry = |entry: &Value| {
        let fields = entry.get("Relationship").unwrap_or(entry).as_object();
        let found = fields.map(candidates).unwrap_or_default();
        let unread = || Candidate {
            defect: Some("it is no relation of this format".into()),
            ..Candidate::new(&entry.to_string(), "")
        };
        if found.is_empty() { vec![unread()] } else { found }
    };
    Ok(entries.iter().flat_map(of_entry).collect())
}

fn candidates(entry: &Map<String, Value>) -> Vec<Candidate> {
    // Some entries have `measure` for `measure2`, and one has spaces inside a name.
    let name = |keys: [&str; 2]| -> Option<String> {
        Some(keys.iter().find_map(|&key| entry.get(key))?.as_str()?.split_whitespace().collect())
    };
    let events = name(["event1", "event"]).zip(name(["event2", "event"]));
    let measures = name(["measure1", "measure"]).zip(name(["measure2", "measure"]));
    let reason = entry.get("justification").and_then(Value::as_str).unwrap_or_default();
    let candidate = |&(key, of_events, of_measures): &(&str, Option<&str>, Option<&str>)| {
        let (_, truth) = entry.iter().find(|(other, _)| other.eq_ignore_ascii_case(key))?;
        let (text, (a, b)) = match (&events, &measures) {
            (Some(names @ (a, b)), _) => (format!("{} {a} {b}", of_events?), names),
            (_, Some(names @ (a, b))) => {
                (format!("measure {} {{{a}}} {{{b}}}", of_measures?), names)
            }
            _ => return None,
        };
        let defect = if !(*truth == true
            || truth.as_str().is_some_and(|it| it.eq_ignore_ascii_case("true")))
        {
            Some("the file does not mark it as true")
        } else {
            (!a.chars().chain(b.chars()).all(is_name_part)).then_some("it is not between two names")
        };
        let candidate = Candidate::new(&text, reason);
        Some(Candidate { defect: defect.map(String::from).or(candidate.defect), ..candidate })
    };
    KINDS.iter().filter_map(candidate).collect()
}
