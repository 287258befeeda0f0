//! `wfcheck diff --format html`: a page on which to sign a new version. It has no script.

mod card;
mod table;

use askama::Template;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use self::card::{Card, Kind};
use self::table::Table;
use super::card::{Category, capital};
use super::listing::{Line, Listing};
use super::{STYLE, counts, finish};
use crate::analysis::checks::Verdict;
use crate::analysis::compare::{Change, Comparison, Origin, Outcome, Side, sides};
use crate::analysis::explain::{Detail, Diagnosis, difference, revision};
use crate::analysis::repair::Problem;
use crate::report::{FileReport, display_name};
use crate::sleec::spec::Reading;

#[derive(Template)]
#[template(path = "diff/page.html")]
struct Page {
    verdict: &'static str,
    is_equivalent: bool,
    summary: String,
    /// What the five checks say of the new version.
    standing: String,
    is_sound: bool,
    adaptations: Vec<String>,
    /// One for each kind, also if it has no cards.
    sections: Vec<(Kind, Vec<Card>)>,
    priorities: Vec<String>,
    /// Those that have rows.
    tables: Vec<Table>,
    /// Those that came, and those that went.
    findings: [Findings; 2],
    texts: [Text; 2],
    style: String,
    version: &'static str,
}

struct Findings {
    id: &'static str,
    heading: &'static str,
    side: &'static str,
    entries: Vec<Finding>,
}

struct Finding {
    category: Category,
    title: String,
    story: String,
    /// The line of its first item.
    line: usize,
    /// The reason, if a comment accepts it.
    allowed: Option<String>,
}

/// One of the two files.
struct Text {
    side: &'static str,
    heading: &'static str,
    path: String,
    /// The SHA-256 of its bytes, in hexadecimal.
    digest: String,
    is_read_as_tk: bool,
    lines: Vec<Line>,
}

/// Each file comes with its contents.
pub(crate) fn render(
    files: [(&FileReport, &[u8]); 2],
    comparison: &Comparison,
    changes: &[Change],
) -> String {
    let mut cards = card::all(comparison).into_iter().into_group_map_by(|it| it.kind);
    let sections = Kind::ALL.map(|kind| (kind, cards.remove(&kind).unwrap_or_default()));
    let mut sections = Vec::from(sections);
    sections
        .iter_mut()
        .flat_map(|it| &mut it.1)
        .zip(1..)
        .for_each(|(it, number)| it.number = number);
    let findings = |side: Side, id, heading| Findings {
        id,
        heading,
        side: side.name(),
        entries: findings(side.of(files).0, changes.iter().filter(|it| it.side == side).collect()),
    };
    let (standing, is_sound) = standing(files[1].0);
    let precedences = comparison.precedences();
    finish(&Page {
        verdict: match comparison.outcome() {
            Outcome::Equivalent => "The same behaviour is allowed",
            Outcome::Different => "The new version differs",
            Outcome::Unknown => "Not everything could be compared",
        },
        is_equivalent: comparison.outcome() == Outcome::Equivalent,
        summary: difference::summary(comparison),
        standing,
        is_sound,
        adaptations: revision::adaptations(comparison).into_iter().map(|it| it.message).collect(),
        sections,
        priorities: precedences.iter().map(|it| revision::precedence(comparison, it)).collect(),
        tables: table::all(comparison),
        findings: [
            findings(Side::New, "findings-new", "New findings"),
            findings(Side::Old, "findings-gone", "Findings that are gone"),
        ],
        texts: sides(|side| text(side, side.of(files))),
        style: [STYLE, include_str!("../templates/diff/page.css")].concat(),
        version: env!("CARGO_PKG_VERSION"),
    })
}

fn text(side: Side, (file, contents): (&FileReport, &[u8])) -> Text {
    Text {
        side: side.name(),
        heading: side.of(["Old version", "New version"]),
        path: display_name(&file.path),
        digest: Sha256::digest(contents).iter().map(|byte| format!("{byte:02x}")).join(""),
        is_read_as_tk: file.valid_spec().reading() == Reading::Tk,
        lines: file.loaded.iter().flat_map(|it| Listing::new(it).whole(&[])).collect(),
    }
}

fn findings(file: &FileReport, changes: Vec<&Change>) -> Vec<Finding> {
    let told = if changes.is_empty() {
        Vec::new()
    } else {
        file.diagnoses(Detail { every_conflict: true, ..Detail::default() })
    };
    let entry = |change: &Change| {
        let tells = |it: &&Diagnosis| match change.origin {
            Origin::Conflict(place) => it.conflict == Some(place),
            Origin::Subject(subject) => it.subjects.contains(&subject),
        };
        let allowed = match change.origin {
            Origin::Conflict(place) => file.findings.conflicts[place].allowed.clone(),
            Origin::Subject(subject) => {
                let result = file.findings.results.iter().find(|it| it.subject == subject);
                result.and_then(|it| it.allowed.clone())
            }
        };
        let title = difference::finding(change);
        Finding {
            category: Category::of_check(change.check),
            // A title may also start with a name, whose case matters.
            title: if title.starts_with(&change.items[0].name) { title } else { capital(&title) },
            story: told.iter().find(tells).map(|it| it.story.clone()).unwrap_or_default(),
            line: change.items[0].line,
            allowed,
        }
    };
    changes.into_iter().map(entry).collect()
}

/// A sentence on all the findings of the new version, and whether none is open or undecided.
fn standing(new: &FileReport) -> (String, bool) {
    let results = new.findings.results.iter();
    let undecided = results.filter(|it| matches!(it.verdict, Verdict::Unknown(_))).count();
    let open = counts([
        (Problem::all(&new.findings).len(), "open finding"),
        (undecided, "undecided question"),
    ]);
    let all = open.as_deref().unwrap_or("no open finding");
    (format!("In all, the new version has {all}."), open.is_none())
}

impl Page {
    fn cards(&self) -> impl Iterator<Item = &Card> {
        self.sections.iter().flat_map(|it| &it.1)
    }

    /// Whether the page has nothing to list.
    fn is_unchanged(&self) -> bool {
        self.cards().next().is_none()
            && self.adaptations.is_empty()
            && self.priorities.is_empty()
            && self.tables.is_empty()
            && self.findings.iter().all(|it| it.entries.is_empty())
    }
}
