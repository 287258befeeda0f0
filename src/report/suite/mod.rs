//! The suite that `wfcheck cover` writes: its files, its index, and what it leaves out.

mod files;

use itertools::Itertools;
use serde::Serialize;

#[cfg(feature = "cli")]
pub(crate) use files::HEADER;

use super::coverage;
use super::json::{self, Coverage, PointTests, Reason, TestCase};
use super::text::Layout;
use crate::analysis::checks::cover::{Lack, Tests};
use crate::analysis::explain::English;
use crate::base::file_names::FileNames;
use crate::base::unknown::Undecided;
use crate::base::wording::{count, list};
use crate::sleec::monitor::coverage::{Point, Points};
use crate::sleec::scenario::LARGEST_FILE;
use crate::sleec::spec::Spec;
use crate::sleec::trace::Trace;

pub(crate) const INDEX: &str = "index.json";

/// One file of a [`Suite`](crate::Suite).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SuiteFile {
    /// Its name. It is safe on any file system, and no other file of the suite has it.
    pub name: String,
    /// Its contents.
    pub text: String,
}

pub(crate) struct Written {
    pub points: Vec<PointTests>,
    /// The index comes last.
    pub files: Vec<SuiteFile>,
}

#[derive(Serialize)]
struct Index<'i> {
    version: u32,
    coverage: Coverage<'i, PointTests>,
}

impl Written {
    /// `tests` are those of all `points` of the rules.
    pub fn new(spec: &Spec, points: &[Point], tests: &[Tests]) -> Self {
        let all = points.iter().zip(tests);
        let covered: Points =
            all.clone().filter(|it| it.1.scenario.is_ok()).map(|it| *it.0).collect();
        let all = all.zip(coverage::points(spec, &covered));
        let (english, mut stems) = (&English::new(spec), FileNames::without_devices());
        let (mut points, mut files) = (Vec::new(), Vec::new());
        for (rule, all) in &all.chunk_by(|((point, _), _)| point.rule) {
            let (stem, mut scripts) = (stems.unique(&spec[rule].item.name), Vec::new());
            for ((_, tests), point) in all {
                let lacking = |lack, breaks| lacking(spec, english, &point.rule.name, lack, breaks);
                let mut log = |found, word, breaks| match found {
                    Ok::<&Trace, _>(trace) => {
                        let name = format!("{stem}.{}.{word}.json", point.id);
                        let text = files::log(spec, &spec[rule], &point, trace, breaks);
                        files.push(SuiteFile { name: name.clone(), text });
                        TestCase::Written { file: name }
                    }
                    Err(lack) => lacking(lack, breaks),
                };
                let obeys = log(tests.obeys.as_ref(), "obeys", false);
                let breaks = log(tests.breaks.as_ref(), "breaks", true);
                let scenario = match &tests.scenario {
                    Ok(it) => append(&mut scripts, &stem, &files::scenario(spec, &point, it)),
                    Err(lack) => lacking(lack, false),
                };
                points.push(PointTests { point, scenario, obeys, breaks });
            }
            files.append(&mut scripts);
        }
        let mut written = Written { points, files };
        written.files.push(SuiteFile { name: INDEX.to_owned(), text: written.json() });
        written
    }

    fn covered(&self) -> usize {
        self.points.iter().filter(|it| it.point.covered).count()
    }

    pub fn has_unknowns(&self) -> bool {
        let mut cases = self.points.iter().flat_map(|it| [&it.scenario, &it.obeys, &it.breaks]);
        cases.any(|it| matches!(it, TestCase::Unknown { .. }))
    }

    /// The index.
    pub fn json(&self) -> String {
        let points = &self.points[..];
        let coverage = Coverage { total: points.len(), covered: self.covered(), points };
        json::to_string(&Index { version: files::VERSION, coverage })
    }

    pub fn text(&self, layout: &Layout) -> String {
        let mut text = String::new();
        let mut section = |heading: &str, case: fn(&PointTests) -> &TestCase, is_proved: bool| {
            let lacks = self.points.iter().filter_map(|it| match case(it) {
                TestCase::Impossible { message, .. } if is_proved => Some((&it.point, message)),
                TestCase::Unknown { message, .. } if !is_proved => Some((&it.point, message)),
                _ => None,
            });
            let lacks = lacks.collect_vec();
            text.extend((!lacks.is_empty()).then(|| layout.closing_line(heading)));
            for alike in lacks.chunk_by(|a, b| (&a.0.rule, a.1) == (&b.0.rule, b.1)) {
                let entries = alike.iter().map(|it| format!("- {}", coverage::entry(it.0)));
                text.extend(entries.map(|it| layout.prose(&it, "") + "\n"));
                text += &(layout.paragraph(alike[0].1) + "\n");
            }
            lacks.len()
        };
        let impossible = section("Cannot be covered:", |it| &it.scenario, true);
        let undecided = section("Not covered, and undecided:", |it| &it.scenario, false);
        section("No log can break just the rule:", |it| &it.breaks, true);
        section("No log was found that breaks just the rule:", |it| &it.breaks, false);
        let written = |case: fn(&PointTests) -> &TestCase| {
            self.points.iter().filter(|it| matches!(case(it), TestCase::Written { .. })).count()
        };
        text + &layout.closing_line(&format!(
            "{}, {} and {}",
            count(self.covered(), "scenario"),
            count(written(|it| &it.obeys), "obeying log"),
            count(written(|it| &it.breaks), "breaking log"),
        )) + &layout.closing_line(&format!(
            "{}: {} covered, {impossible} impossible, {undecided} undecided",
            count(self.points.len(), "point"),
            self.covered(),
        ))
    }
}

/// Adds a scenario to the last of a rule's files, or to a new one if that would grow too large to read.
fn append(scripts: &mut Vec<SuiteFile>, stem: &str, scenario: &str) -> TestCase {
    if scripts.last().is_none_or(|it| it.text.len() + scenario.len() > LARGEST_FILE) {
        let name = match scripts.len() {
            0 => format!("{stem}.scenarios"),
            full => format!("{stem}.{}.scenarios", full + 1),
        };
        scripts.push(SuiteFile { name, text: files::HEADER.to_owned() });
    }
    let script = scripts.last_mut().expect("there is one");
    script.text += scenario;
    TestCase::Written { file: script.name.clone() }
}

fn lacking(spec: &Spec, english: &English, rule: &str, lack: &Lack, breaks: bool) -> TestCase {
    let cause = match lack {
        Lack::Impossible(cause) => cause,
        Lack::Unconfirmed => {
            return unknown(Undecided::Solver, "No such test was found, and none was ruled out.");
        }
        Lack::Unknown(why) => return unknown(*why, advice(*why)),
    };
    let rules = cause.rules.iter().map(|&it| english.rule_name(it));
    let names =
        list(rules.chain(cause.relations.iter().map(|&it| english.relation_name(it))), "and");
    let message = match (names.is_empty(), breaks) {
        (true, false) => format!("As {rule} is written, no trace does this."),
        (true, true) => format!("As {rule} is written, no trace does this and breaks it."),
        (false, false) => format!("No trace does this and keeps to {names}."),
        (false, true) => format!("No trace does this, breaks {rule} and keeps to {names}."),
    };
    let (because, may_be_smaller) = (json::because(spec, cause), cause.may_be_smaller);
    TestCase::Impossible { because, may_be_smaller, message }
}

fn unknown(why: Undecided, message: &str) -> TestCase {
    let (reason, internal_fault) = (Reason::of(why), why.is_internal());
    TestCase::Unknown { reason, internal_fault, message: message.to_owned() }
}

fn advice(why: Undecided) -> &'static str {
    match why {
        Undecided::Bound => "The search reached its bound. A larger --bound may help.",
        Undecided::Timeout | Undecided::Cancelled => {
            "The search ran out of time. A longer --timeout may help."
        }
        Undecided::MaxTime => "The run reached its time limit. A longer --max-time may help.",
        Undecided::Solver => "The solver gave up.",
        Undecided::NoZ3 => "This needs Z3, which this build lacks.",
        Undecided::Internal => {
            "An answer failed its own check. Please report this fault in wfcheck."
        }
    }
}
