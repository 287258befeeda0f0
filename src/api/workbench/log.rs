//! What a replay found, as cards.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::analysis::explain::Kind;
use crate::api::editor::Document;
use crate::api::{LogReplay, Render};
use crate::base::escape::visible;
use crate::report::html::fragment::{Fragment, fragments};
use crate::report::replay::Replayed;

pub(super) fn show(document: &Document, replay: &LogReplay) -> Value {
    let origin = document.unchecked();
    let (spec, summary) = (origin.valid_spec(), &replay.summary);
    let report = Replayed { spec, spec_path: "", log_path: "", summary, points: &[] };
    let mut told = report.diagnoses();
    let cards = fragments(&origin, &mut told).into_iter().zip(&told).map(|(card, diagnosis)| {
        let kind = match (diagnosis.kind, diagnosis.code) {
            (Kind::Issue, _) => "Broken rule",
            (_, "pending") => "Still pending",
            (Kind::Ok | Kind::Note, _) => "Note",
            _ => card.kind,
        };
        Fragment { kind, kinds: kind.to_owned(), ..card }
    });
    let (cards, [extent, counts]) = (cards.collect_vec(), report.closing_lines(&told));
    json!({
        "outcome": replay.outcome(),
        "extent": extent,
        "counts": counts,
        "cards": cards,
        "remarks": report.remarks().iter().map(|it| visible(it)).collect_vec(),
    })
}
