//! The text of `ask` and `test`.

use itertools::Itertools;

use super::Layout;
use crate::analysis::checks::Verdict;
use crate::analysis::checks::scenarios::Answer;
use crate::analysis::explain::{Diagnosis, Explainer, clock};
use crate::base::wording::{count, list};
use crate::report::json::Point;
use crate::report::{ScriptReport, coverage};
use crate::sleec::scenario::{Entry, Outlook, Stage};
use crate::sleec::spec::Spec;

/// A list with more entries is folded.
const LONGEST_LIST: usize = 12;

pub(crate) fn render(
    spec: &Spec,
    files: &[ScriptReport],
    points: &[Point],
    layout: &Layout,
) -> String {
    let explainer = Explainer::new(spec);
    let mut text = String::new();
    for file in files {
        let script = file.script.as_ref().ok();
        let draw = |it: &Diagnosis| layout.diagnosis(it, script.map(|it| (file.path, &it.source)));
        text.extend(file.errors().iter().map(|error| draw(&error.into())));
        let Some(script) = script else { continue };
        for answer in &file.answers {
            let possibility = explainer.possibility(answer);
            if answer.outlook.is_some() {
                let name = answer.scenario.name.as_deref().unwrap_or("After the scenario");
                let now = clock::short(answer.scenario.end());
                text += &(layout.closing_line(&format!("{name}, at {now}")) + "\n");
            }
            if answer.possible.verdict != Verdict::Ok {
                text += &draw(&possibility);
            } else if answer.outlook.is_some() {
                text += &(layout.closing_line(&possibility.story) + "\n");
            }
            if let Some(outlook) = &answer.outlook {
                text += &lists(spec, &explainer, answer, outlook, layout);
            }
            for (expectation, judgement) in &answer.expectations {
                if judgement.verdict != Verdict::Ok || layout.is_verbose {
                    text += &draw(&explainer.expectation(
                        answer.scenario,
                        expectation,
                        judgement,
                        &script.source,
                    ));
                }
            }
        }
    }
    let tested =
        files.iter().flat_map(|it| &it.answers).filter(|it| it.outlook.is_none()).collect_vec();
    if tested.is_empty() {
        return text.trim_end().to_owned() + "\n";
    }
    let failed = tested.iter().filter(|it| it.verdicts().contains(&Verdict::Issue)).count();
    let passed = tested.iter().filter(|it| it.verdicts().all(|it| it == Verdict::Ok)).count();
    let errors = files.iter().map(|file| file.errors().len()).sum::<usize>();
    let mut summary =
        format!("{}: {passed} passed, {failed} failed", count(tested.len(), "scenario"));
    if passed + failed < tested.len() {
        summary += &format!(", {} undecided", tested.len() - passed - failed);
    }
    if errors > 0 {
        summary += &format!("; {} in files that were not run", count(errors, "error"));
    }
    text + &coverage::text(points, layout) + &layout.closing_line(&summary)
}

fn lists(
    spec: &Spec,
    explainer: &Explainer,
    answer: &Answer,
    outlook: &Outlook,
    layout: &Layout,
) -> String {
    let now = answer.scenario.end();
    let mut text = String::new();
    let mut section = |heading: &str, lines: Vec<String>, is_always_shown: bool| {
        if !lines.is_empty() {
            text += &layout.closing_line(&format!("{heading}:"));
            let mut lines = lines.into_iter().unique().collect_vec();
            if lines.len() > LONGEST_LIST && !layout.is_verbose {
                let more = lines.drain(LONGEST_LIST - 2..).count();
                lines.push(format!("and {more} more, which `--verbose` lists"));
            }
            text.extend(lines.iter().map(|line| layout.prose(&format!("- {line}"), "") + "\n"));
            text += "\n";
        } else if is_always_shown {
            text += &(layout.closing_line(&format!("{heading}: nothing for certain")) + "\n");
        }
    };
    let sentence = |entry: &Entry| explainer.entry(entry, now.into());
    let (sure, open): (Vec<_>, Vec<_>) =
        outlook.entries.iter().partition(|it| it.unknowns.is_empty());
    let at = |stage| sure.iter().filter(|it| it.stage == stage).map(|it| sentence(it)).collect();
    section("Required", at(Stage::Required), true);
    section("Forbidden", at(Stage::Forbidden), true);
    section("Gave way", at(Stage::GaveWay), false);
    let unknowns = open.iter().flat_map(|it| &it.unknowns).sorted().dedup();
    let names = list(unknowns.map(|&it| &spec[it].item.name), "and");
    let labelled = open.iter().map(|entry| match entry.stage {
        Stage::Required => format!("required: {}", sentence(entry)),
        Stage::Forbidden => format!("forbidden: {}", sentence(entry)),
        Stage::GaveWay => sentence(entry),
        Stage::TakenAsDone => format!("taken as done: {}", sentence(entry)),
    });
    section(&format!("Depends on values not given ({names})"), labelled.collect(), false);
    section("Left out, and taken as done", at(Stage::TakenAsDone), false);
    if outlook.is_partial {
        text += "These lists are incomplete: a chain of responses was too long to follow.\n\n";
    }
    text
}
