//! One finding as the page tells it.

use askama::Template;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chart::Drawing;
use super::graph::Graph;
use super::listing::{Excerpt, Listing};
use super::patch::{ShownPatch, fix_command};
use crate::analysis::checks::{Check, Finding, Subject};
use crate::analysis::explain::{
    Chart, Diagnosis, English, Explainer, Kind, Remark, Row, Timeline, clock,
};
use crate::analysis::repair::Fix;
use crate::base::source::Span;
use crate::report::{FileReport, fixes};

/// A kind of finding, in words that need no manual.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Category {
    pub rank: u8,
    /// For styles and filters.
    pub key: &'static str,
    pub name: &'static str,
    pub meaning: &'static str,
}

impl Category {
    pub const CORE: Self = Category {
        rank: 1,
        key: "unrealizable",
        name: "Unrealizable rules",
        meaning: "The environment can force a rule to be broken.",
    };

    pub fn of_check(check: Check) -> Self {
        let (rank, name, meaning) = match check {
            Check::Vacuous => (1, "Vacuous conflict", "A rule can never apply and be obeyed."),
            Check::Situational => (2, "Situational conflict", "Rules clash in some situation."),
            Check::Redundancy => (3, "Redundant rule", "A rule adds nothing to the others."),
            Check::Restrictiveness => (4, "Blocked purpose", "The rules stop something wanted."),
            Check::Insufficiency => (5, "Raised concern", "The rules allow something unwanted."),
        };
        Category { rank, key: check.name(), name, meaning }
    }

    pub fn of(diagnosis: &Diagnosis) -> Self {
        let check = Check::ALL.iter().find(|check| check.name() == diagnosis.code);
        let (rank, key, name) = match (diagnosis.kind, check) {
            (Kind::Issue, Some(&check)) => return Category::of_check(check),
            (Kind::Issue, None) if diagnosis.is_core() => return Category::CORE,
            (Kind::Error | Kind::Issue, _) => (0, "error", "Error"),
            (Kind::Unknown, _) => (6, "unknown", "Undecided"),
            (Kind::Warning, _) => (7, "warning", "Warning"),
            (Kind::Note, _) => (8, "sides", "Who controls what"),
            (Kind::Ok, _) => (9, "ok", "In order"),
        };
        Category { rank, key, name, meaning: "" }
    }
}

/// Cards are listed, numbered and counted in three series, since only some are findings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Series {
    Finding,
    Warning,
    /// Why something is in order, or what a verdict takes for granted.
    Explanation,
}

impl Series {
    pub const ALL: [Series; 3] = [Series::Finding, Series::Warning, Series::Explanation];

    pub fn of(diagnosis: &Diagnosis) -> Self {
        match diagnosis.kind {
            Kind::Error | Kind::Issue | Kind::Unknown => Series::Finding,
            Kind::Warning => Series::Warning,
            Kind::Ok | Kind::Note => Series::Explanation,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Series::Finding => "Finding",
            Series::Warning => "Warning",
            Series::Explanation => "Explanation",
        }
    }
}

/// How the page refers to a card. It is displayed as a link.
#[derive(Clone, PartialEq, Eq, Hash, Template)]
#[template(ext = "html", source = r##"<a href="#{{ self.id() }}">{{ self.label() }}</a>"##)]
pub(super) struct Reference {
    pub series: Series,
    /// Counted from 1 through the whole page.
    pub number: usize,
}

impl Reference {
    pub fn id(&self) -> String {
        format!("{}{}", self.series.noun().to_lowercase(), self.number)
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.series.noun(), self.number)
    }
}

pub(super) struct Card {
    pub reference: Reference,
    pub category: Category,
    /// Its own category, and then those of the other issues that have the same cause.
    pub categories: Vec<Category>,
    pub title: String,
    pub story: String,
    pub excerpts: Vec<Excerpt>,
    pub graph: Option<Graph>,
    pub examples: Vec<Example>,
    pub notes: Vec<Note>,
    pub patches: Vec<ShownPatch>,
    pub choice: Option<&'static str>,
    /// Whether the work for patches did not suffice for it.
    pub is_left_out: bool,
    pub issues: Vec<Check>,
    pub subjects: Vec<Subject>,
    /// Its rules, and all that it points at.
    pub places: Vec<Span>,
    /// For a situational conflict, its place in `Findings::conflicts`.
    pub conflict: Option<usize>,
}

impl Card {
    /// The keys of the filters that show it.
    pub fn keys(&self) -> String {
        self.categories.iter().map(|it| it.key).join(" ")
    }

    pub fn kinds(&self) -> String {
        self.categories.iter().map(|it| it.name).join(" · ")
    }
}

pub(super) struct Example {
    pub heading: String,
    pub drawing: Option<Drawing>,
    pub steps: Vec<Step>,
}

/// A state of a trace, in words.
pub(super) struct Step {
    /// Such as `At 5 min`.
    pub time: String,
    pub events: String,
    pub measures: String,
    pub side_effects: String,
}

pub(super) struct Note {
    pub is_help: bool,
    pub text: String,
    pub points: Vec<String>,
}

pub(super) struct Teller<'r> {
    report: &'r FileReport,
    pub listing: Option<Listing<'r>>,
    explainer: Option<Explainer<'r>>,
    english: Option<English<'r>>,
    results: FxHashMap<Subject, &'r Finding>,
}

impl<'r> Teller<'r> {
    pub fn new(report: &'r FileReport) -> Self {
        Teller {
            report,
            listing: report.loaded.as_ref().map(Listing::new),
            explainer: report.spec().map(Explainer::new),
            english: report.spec().map(English::new),
            results: report.findings.results.iter().map(|it| (it.subject, it)).collect(),
        }
    }

    pub fn card(&self, reference: Reference, diagnosis: &Diagnosis) -> Card {
        let problem = self.report.problem(diagnosis);
        let fix = self.report.fixes.iter().find(|it| Some(&it.problem) == problem.as_ref());
        let (patches, no_patch) = problem.map(|_| self.patches(fix)).unwrap_or_default();
        let mut card = self.without_patches(reference, diagnosis);
        card.notes.extend(no_patch.iter().map(note));
        Card {
            patches,
            choice: fix.filter(|it| it.is_choice).map(|_| fixes::CHOICE),
            is_left_out: fix.is_some_and(|it| it.is_left_out),
            ..card
        }
    }

    pub fn without_patches(&self, reference: Reference, diagnosis: &Diagnosis) -> Card {
        let rules =
            diagnosis.rules.iter().filter_map(|&it| Some(self.report.spec()?[it].item.span));
        let (graph, examples) = self.pictures(diagnosis).unwrap_or_default();
        // Any other title may start with a name, whose case matters.
        let is_prose =
            ["the ", "who ", "could not "].iter().any(|it| diagnosis.title.starts_with(it));
        let category = Category::of(diagnosis);
        let folded = diagnosis.issues.iter().map(|&check| Category::of_check(check));
        Card {
            reference,
            category,
            categories: [category].into_iter().chain(folded).unique().collect(),
            title: if is_prose { capital(&diagnosis.title) } else { diagnosis.title.clone() },
            story: diagnosis.story.clone(),
            excerpts: self.listing.iter().flat_map(|it| it.excerpts(&diagnosis.marks)).collect(),
            graph,
            examples,
            notes: diagnosis.remarks.iter().map(note).collect(),
            patches: Vec::new(),
            choice: None,
            is_left_out: false,
            issues: diagnosis.issues.clone(),
            subjects: diagnosis.subjects.clone(),
            places: rules.chain(diagnosis.marks.iter().map(|it| it.span)).collect(),
            conflict: diagnosis.conflict,
        }
    }

    /// The patches for a problem, and what is to be said of those that are missing.
    fn patches(&self, fix: Option<&Fix>) -> (Vec<ShownPatch>, Option<Remark>) {
        let FileReport { path, loaded, .. } = self.report;
        let Some((loaded, spec)) = loaded.as_ref().zip(self.report.spec()) else {
            return Default::default();
        };
        let help = |lead| {
            let text = format!("{lead}`{}` looks for ways to mend it", fix_command(path, spec));
            (Vec::new(), Some(Remark::Help(text)))
        };
        match fix {
            None => help(""),
            Some(fix) if fix.is_left_out => help("this page's work on patches left it out; "),
            Some(fix) => (
                fix.patches.iter().map(|it| ShownPatch::new(path, loaded, spec, it)).collect(),
                fixes::obstacles(fix).map(Remark::Note),
            ),
        }
    }

    fn pictures(&self, diagnosis: &Diagnosis) -> Option<(Option<Graph>, Vec<Example>)> {
        let (explainer, english) = (self.explainer.as_ref()?, self.english.as_ref()?);
        let conflict = diagnosis.conflict.map(|place| &self.report.findings.conflicts[place]);
        let findings = diagnosis.subjects.iter().map(|it| self.results[it]).collect_vec();
        let charts = match conflict {
            Some(conflict) => explainer.conflict_charts(conflict),
            // A chart has a dot for each occurrence, and a play can have millions.
            None if diagnosis.is_core() => vec![Chart::default()],
            None => explainer.trace_charts(diagnosis, findings.first()?),
        };
        let timelines = diagnosis.timeline.iter().chain(&diagnosis.more_timelines);
        let example = |(timeline, chart): (&Timeline, _)| Example {
            heading: capital(timeline.heading),
            drawing: Drawing::of(chart, english),
            steps: timeline.rows.iter().map(step).collect(),
        };
        let mut examples = timelines.zip(&charts).map(example).collect_vec();
        if examples.is_empty()
            && let Some(chart) = explainer.firing_chart(diagnosis)
            && let Some(drawing) = Drawing::of(&chart, english)
            && let Some(rule) = diagnosis.subjects[0].rule()
        {
            let trigger = english.trigger(&self.report.spec()?[rule].trigger);
            let heading = format!("What the rules ask each time {trigger}");
            examples.push(Example { heading, drawing: Some(drawing), steps: Vec::new() });
        }
        let causes = findings.iter().flat_map(|it| &it.cause).chain(conflict.map(|it| &it.cause));
        let relations = causes.flat_map(|it| &it.relations).copied().unique().collect_vec();
        Some((Graph::of(&explainer.links(&diagnosis.rules, &relations), english), examples))
    }
}

pub(super) fn step(row: &Row) -> Step {
    let events = |is_relevant| {
        let entries = row.events.iter().filter(|it| it.is_relevant == is_relevant);
        let mut told = entries.map(|entry| match &entry.reason {
            Some(reason) => format!("{} ({reason})", entry.text),
            None => entry.text.clone(),
        });
        told.join(", ")
    };
    Step {
        time: format!(
            "{} {}",
            if row.pace.is_some() { "From" } else { "At" },
            clock::short(row.time)
        ),
        events: [events(true)].iter().chain(&row.pace).join(", "),
        measures: row.measures.iter().filter(|it| it.is_relevant).map(|it| &it.text).join(", "),
        side_effects: events(false),
    }
}

fn note(remark: &Remark) -> Note {
    let (Remark::Note(text) | Remark::Help(text)) = remark;
    let mut parts = text.split("\n- ").map(str::to_owned);
    let text = parts.next().unwrap_or_default();
    Note { is_help: matches!(remark, Remark::Help(_)), text, points: parts.collect() }
}

pub(super) fn capital(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}
