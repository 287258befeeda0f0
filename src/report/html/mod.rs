//! `--format html`: one page that needs nothing else. The modules turn reports into plain data, and
//! the templates, which escape every value, turn that into markup.

mod book;
mod card;
mod caveat;
mod chart;
pub(crate) mod diff;
#[cfg(feature = "workbench")]
pub(crate) mod fragment;
mod graph;
mod listing;
mod patch;
mod sign_off;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use self::book::Book;
use self::card::{Card, Category, Reference, Series, Teller};
use self::listing::Line;
use self::sign_off::SignOff;
use super::{FileReport, Tally, fixes};
use crate::analysis::checks::Check;
use crate::analysis::explain::Detail;
use crate::base::escape::{stand_in, visible};
use crate::base::wording::{count, list, list_in_full};
use crate::base::workers;
use crate::sleec::spec::Spec;

const STYLE: &str = include_str!("templates/page.css");
const SCRIPT: &str = include_str!("templates/page.js");

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    title: String,
    verdict: String,
    is_clean: bool,
    scope: String,
    tiles: Vec<Tile>,
    /// The categories that have cards.
    filters: Vec<Category>,
    /// What the files define, with spaces between. The search matches these only as a whole.
    names: String,
    accepted: usize,
    files: Vec<File>,
    style: &'static str,
    script: String,
    /// The content security policy lets no other script run.
    script_hash: String,
    version: &'static str,
}

/// What one check found in all files.
struct Tile {
    category: Category,
    issues: usize,
    is_run: bool,
    note: &'static str,
}

struct File {
    /// It starts the id of each of its parts.
    id: String,
    path: String,
    groups: Vec<Group>,
    /// `None` if the file could not be checked.
    sign_off: Option<SignOff>,
    book: Option<Book>,
    lines: Vec<Line>,
}

/// A file's cards of one series.
struct Group {
    id: String,
    heading: String,
    cards: Vec<Card>,
}

pub(crate) fn render(reports: &[FileReport], detail: Detail) -> String {
    let mut files = Vec::new();
    let mut numbered: FxHashMap<Series, usize> = FxHashMap::default();
    for (place, report) in reports.iter().enumerate() {
        let told = report.all_told(detail);
        let told = told.into_iter().sorted_by_key(|it| Category::of(it).rank).collect_vec();
        let teller = Teller::new(report);
        let told = Vec::from_iter(told.iter().map(|diagnosis| {
            let series = Series::of(diagnosis);
            let number = numbered.entry(series).or_default();
            *number += 1;
            (Reference { series, number: *number }, diagnosis)
        }));
        let cards = workers::map(&told, |(reference, it)| teller.card(reference.clone(), it));
        let sign_off = SignOff::of(report, &cards);
        let id = format!("file{}", place + 1);
        files.push(File {
            path: visible(&report.path),
            book: sign_off.as_ref().and_then(|it| Book::of(&id, report, &cards, it)),
            sign_off,
            lines: teller.listing.as_ref().map(|it| it.whole(&cards)).unwrap_or_default(),
            groups: groups(&id, cards),
            id,
        });
    }
    finish(&Page::of(reports, files))
}

fn finish(page: &impl Template) -> String {
    // Only a value's own formatting could fail, and all are strings and numbers.
    let page = page.render().expect("the page is written to a string");
    page.chars().map(|it| if it == '\n' { it } else { stand_in(it) }).chain(['\n']).collect()
}

/// The findings, even if there are none, and then each other series that has cards.
fn groups(file: &str, cards: Vec<Card>) -> Vec<Group> {
    let mut by_series = cards.into_iter().into_group_map_by(|card| card.reference.series);
    let group = |series: Series| {
        let heading = format!("{}s", series.noun());
        let (id, cards) = match (series, by_series.remove(&series)) {
            (Series::Finding, cards) => (file.to_owned(), cards.unwrap_or_default()),
            (_, cards) => (format!("{file}-{}", heading.to_lowercase()), cards?),
        };
        Some(Group { id, heading, cards })
    };
    Series::ALL.into_iter().filter_map(group).collect()
}

fn names(spec: &Spec) -> impl Iterator<Item = &str> {
    let rules = spec.rules.iter().map(|it| &it.item);
    let behaviours = spec.concerns.iter().chain(&spec.purposes).map(|it| &it.item);
    let events = spec.events.iter().map(|it| &it.item);
    let measures = spec.measures.iter().map(|it| &it.item);
    let states = spec.fluents.iter().map(|it| &it.item);
    rules
        .chain(behaviours)
        .chain(events)
        .chain(measures)
        .chain(states)
        .map(|item| item.name.as_str())
}

impl Page {
    fn of(reports: &[FileReport], files: Vec<File>) -> Self {
        let tally = Tally::of(reports);
        let cards = || files.iter().flat_map(|file| &file.groups).flat_map(|group| &group.cards);
        let tile = |&check: &Check| {
            let issues = cards().flat_map(|it| &it.issues).filter(|&&it| it == check).count();
            let results = reports.iter().flat_map(|it| &it.findings.results);
            let results = results.filter(|it| it.subject.check == check).collect_vec();
            let note = match issues {
                1.. => "to review",
                _ if results.is_empty() => "not checked",
                _ if results.iter().any(|it| it.is_open()) => "see the other findings",
                _ if results.iter().any(|it| sign_off::is_undecided(it)) => "some undecided",
                _ if results.iter().any(|it| it.allowed.is_some()) => "some accepted",
                _ => "none found",
            };
            Tile { category: Category::of_check(check), issues, is_run: !results.is_empty(), note }
        };
        let game_tile = || {
            let issues = cards().filter(|card| card.category == Category::CORE).count();
            let note = match issues {
                1.. => "to review",
                _ if tally.unknowns > 0 => "some undecided",
                _ if tally.game.cores > 0 => "some accepted",
                _ => "none found",
            };
            Tile { category: Category::CORE, issues, is_run: true, note }
        };
        let tiles = match tally.game.is_alone {
            true => vec![game_tile()],
            false => Check::ALL.iter().map(tile).collect_vec(),
        };
        let issues: usize = tiles.iter().map(|tile| tile.issues).sum();
        let open = counts([
            (tally.errors, "error"),
            (issues, "issue"),
            (tally.unknowns, "undecided question"),
        ]);
        let asked = |check| tally.asked.get(&check).copied().unwrap_or(0);
        let rules = [Check::Vacuous, Check::Situational, Check::Redundancy].map(asked);
        let checked = counts([
            (
                rules
                    .into_iter()
                    .fold(if tally.game.is_alone { tally.game.rules } else { 0 }, usize::max),
                "rule",
            ),
            (asked(Check::Insufficiency), "concern"),
            (asked(Check::Restrictiveness), "purpose"),
        ]);
        let unchecked = counts([(tally.unchecked_files, "file")]);
        let scope = [
            checked.as_ref().map(|it| format!("Checked {it}.")),
            Some(tally.assurances().join(" ")).filter(|it| !it.is_empty()),
            unchecked.map(|it| format!("{it} could not be checked.")),
            counts([(tally.warnings, "warning")]).map(|it| format!("{it}.")),
            left_out(cards().filter(|it| it.is_left_out).map(|it| &it.reference)),
        ];
        let kept = reports.iter().filter(|it| !it.fixes.is_empty()).flat_map(|it| &it.kept);
        let kept = kept.map(|it| format!("For the patches: {}", fixes::keeping(it)));
        let verdict = match (&open, checked) {
            (Some(open), _) => format!("{open} to review"),
            (None, None) => "No checks were run".to_owned(),
            (None, _) if tally.game.unrealizable > 0 => {
                "No open issues, but the system cannot always obey".to_owned()
            }
            (None, _) if tally.allowed > 0 => "No open issues".to_owned(),
            (None, _) => "No issues found".to_owned(),
        };
        let categories = cards().flat_map(|card| card.categories.iter().copied());
        let sign_offs = files.iter().flat_map(|file| &file.sign_off);
        // A browser hashes the script as it has read it, without carriage returns.
        let script = SCRIPT.replace('\r', "");
        Page {
            title: match &files[..] {
                [file] => file.path.clone(),
                _ => count(files.len(), "file"),
            },
            verdict,
            is_clean: open.is_none() && tally.game.unrealizable == 0,
            scope: scope.into_iter().flatten().chain(kept).join(" "),
            tiles,
            filters: categories.sorted_by_key(|it| it.rank).dedup().collect(),
            names: reports.iter().filter_map(FileReport::spec).flat_map(names).unique().join(" "),
            accepted: sign_offs.map(|it| it.accepted.len()).sum(),
            files,
            style: STYLE,
            script_hash: BASE64_STANDARD.encode(Sha256::digest(&script)),
            script,
            version: env!("CARGO_PKG_VERSION"),
        }
    }
}

/// Names the cards that have no patches for lack of work, with each run of numbers as a range.
fn left_out<'r>(cards: impl Iterator<Item = &'r Reference>) -> Option<String> {
    let runs = cards.map(|it| (it, it.number)).coalesce(|(first, last), (next, number)| {
        match next.series == first.series && number == last + 1 {
            true => Ok((first, number)),
            false => Err(((first, last), (next, number))),
        }
    });
    let named = runs.map(|(first, last)| match first.number == last {
        true => first.label(),
        false => format!("{}s {} to {last}", first.series.noun(), first.number),
    });
    let named = Some(list_in_full(named, "and")).filter(|it| !it.is_empty())?;
    Some(format!("The work for patches is limited, and left out {named}."))
}

/// Such as `1 error and 2 issues`. `None` if there is none of any.
fn counts<const N: usize>(entries: [(usize, &str); N]) -> Option<String> {
    let present = entries.into_iter().filter(|&(number, _)| number > 0);
    Some(list(present.map(|(number, noun)| count(number, noun)), "and")).filter(|it| !it.is_empty())
}
