//! Pieces of the report, for the workbench to put in its own page.

use askama::Template;
use itertools::Itertools;
use serde::Serialize;

use super::card::{Card, Category, Example, Reference, Series, Step, Teller, capital, step};
use super::chart::Drawing;
use super::patch::ShownPatch;
use super::{File, Page, finish, groups};
use crate::analysis::explain::{Chart, Diagnosis, English, Remark, Timeline, clock};
use crate::analysis::repair::Patch;
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::report::FileReport;
use crate::sleec::spec::Spec;
use crate::sleec::trace::Time;

/// Where the wording points to the command line, what the workbench has in its place.
const IN_THE_PAGE: [(&str, &str); 8] = [
    ("`wfcheck realizability` tries harder", "“Show why” tries harder"),
    ("`wfcheck realizability`", "“Show why”, at the top of the page,"),
    ("`wfcheck lint`", "the installed wfcheck"),
    ("`--format json`", "the JSON under “Take it away”"),
    ("run again with a", "run the installed wfcheck with a"),
    ("use `--complete`", "tick “The run is over”"),
    ("`--renamed OLD=NEW`", "“Renamed”, as OLD=NEW"),
    (" Only wfcheck reads this syntax.", ""),
];

pub(crate) fn in_the_page(text: &str) -> String {
    IN_THE_PAGE.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// A card. Only `evidence` and `notes` are markup, in which a link to a line ends in `-line12`.
#[derive(Serialize)]
pub(crate) struct Fragment {
    /// The class that gives it its colour, and the name of that kind.
    pub key: &'static str,
    pub kind: &'static str,
    /// The names of all its kinds.
    pub kinds: String,
    pub title: String,
    pub story: String,
    pub evidence: String,
    pub notes: String,
    /// The clauses that it marks, the main one first.
    pub marks: Vec<Span>,
    /// Those, and its rules.
    pub places: Vec<Span>,
}

/// What the templates need of the file to which a line belongs.
struct Origin {
    id: &'static str,
}

const ORIGIN: Origin = Origin { id: "text" };

#[derive(Template)]
#[template(path = "evidence.html")]
struct Evidence<'c> {
    card: &'c Card,
    file: Origin,
}

#[derive(Template)]
#[template(path = "notes.html")]
struct Notes<'c> {
    card: &'c Card,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct Changes {
    patch: ShownPatch,
    file: Origin,
}

#[derive(Template)]
#[template(path = "example.html")]
struct Figure {
    example: Example,
}

/// Puts diagnoses in the order of the report.
pub(crate) fn sort(told: &mut [Diagnosis]) {
    told.sort_by_key(|it| Category::of(it).rank);
}

fn cards(report: &FileReport, told: &mut [Diagnosis]) -> Vec<Card> {
    let teller = Teller::new(report);
    let card = |diagnosis: &mut Diagnosis| {
        let remarks = diagnosis.remarks.iter_mut().map(|(Remark::Note(it) | Remark::Help(it))| it);
        remarks.chain([&mut diagnosis.story]).for_each(|it| *it = in_the_page(it));
        let reference = Reference { series: Series::of(diagnosis), number: 0 };
        let mut card = teller.without_patches(reference, diagnosis);
        if card.examples.is_empty() {
            card.examples.extend(diagnosis.timeline.iter().map(in_words));
        }
        card
    };
    told.iter_mut().map(card).collect()
}

fn in_words(timeline: &Timeline) -> Example {
    let steps = timeline.rows.iter().map(step).collect();
    Example { heading: capital(timeline.heading), drawing: None, steps }
}

fn fragment((card, diagnosis): (&Card, &Diagnosis)) -> Fragment {
    let marks = diagnosis.main_mark().into_iter().chain(&diagnosis.marks).map(|it| it.span);
    Fragment {
        key: card.category.key,
        kind: card.category.name,
        kinds: card.kinds(),
        title: visible(&card.title),
        story: card.story.lines().map(visible).join("\n"),
        evidence: finish(&Evidence { card, file: ORIGIN }),
        notes: finish(&Notes { card }),
        marks: marks.unique().collect(),
        places: card.places.clone(),
    }
}

/// The marks of the diagnoses are in the text of `report`.
pub(crate) fn fragments(report: &FileReport, told: &mut [Diagnosis]) -> Vec<Fragment> {
    cards(report, told).iter().zip(&*told).map(fragment).collect()
}

/// The first `most` of all the diagnoses of a checked file, with the report's headline and whether
/// that is good news.
pub(crate) fn review(
    report: &FileReport,
    told: &mut [Diagnosis],
    most: usize,
) -> (Vec<Fragment>, String, bool) {
    let cards = cards(report, told);
    let shown = cards.iter().zip(&*told).take(most).map(fragment).collect();
    let (id, path, lines) = Default::default();
    let file = File { groups: groups("", cards), id, path, sign_off: None, book: None, lines };
    let Page { verdict, is_clean, .. } = Page::of(std::slice::from_ref(report), vec![file]);
    (shown, verdict, is_clean)
}

/// The lines that a patch changes.
pub(crate) fn changes(report: &FileReport, patch: &Patch) -> String {
    let loaded = report.loaded.as_ref().expect("a file that has a patch has been read");
    finish(&Changes {
        patch: ShownPatch::new("", loaded, report.valid_spec(), patch),
        file: ORIGIN,
    })
}

/// A run so far. Each step has its time, its events and the measures that it changes, in words.
pub(crate) fn run(spec: &Spec, chart: &Chart, steps: Vec<(Time, String, String)>) -> String {
    let step = |(time, events, measures)| Step {
        time: format!("At {}", clock::short(time)),
        events,
        measures,
        side_effects: String::new(),
    };
    let example = Example {
        heading: "The story so far".to_owned(),
        drawing: Drawing::of(chart, &English::new(spec)),
        steps: steps.into_iter().map(step).collect(),
    };
    finish(&Figure { example })
}
