//! The findings of a text, and the ways to mend one.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysis::checks::{self, Play, Verdict};
use crate::analysis::explain::{Detail, Diagnosis, English, Kind};
use crate::analysis::repair::{self, Brief, Patch, Problem};
use crate::api::editor::{self, Document};
use crate::api::input::Scenarios;
use crate::api::{Error, Input, Options};
use crate::base::escape::visible;
use crate::report::html::fragment::{self, Fragment, in_the_page};
use crate::report::json::{State, Value as Named};
use crate::report::{FileReport, Tally, fixes};
use crate::sleec::spec::{MeasureId, Spec, can_be_allowed};
use crate::sleec::trace;

/// The page shows so many findings, and counts the rest.
const MOST_SHOWN: usize = 200;
/// A longer trace is not offered to step through.
const MOST_STEPS: usize = 700;

/// A finding of a review, by its place there. The title shows whether that still holds.
#[derive(Deserialize)]
pub(in crate::api) struct Which {
    place: usize,
    title: String,
}

pub(super) fn told(report: &FileReport) -> Vec<Diagnosis> {
    let mut told = report.diagnoses(Detail { every_warning: true, ..Detail::default() });
    fragment::sort(&mut told);
    told
}

impl Which {
    pub(super) fn among(&self, report: &FileReport) -> Result<Diagnosis, Error> {
        let is_it = |it: &Diagnosis| visible(&it.title).to_lowercase() == self.title.to_lowercase();
        let found = told(report).into_iter().nth(self.place).filter(is_it);
        found.ok_or_else(|| Error::request("This finding is no longer there."))
    }
}

pub(super) fn review(document: &Document, options: &Options) -> Value {
    let report = document.checked(options);
    let mut told = told(&report);
    let (shown, verdict, is_clean) = fragment::review(&report, &mut told, MOST_SHOWN);
    let finding = |(card, diagnosis): (Fragment, &Diagnosis)| {
        let span = diagnosis.main_mark().map(|it| it.span).unwrap_or_default();
        let is_about_the_text = matches!(diagnosis.kind, Kind::Error | Kind::Warning);
        let mut cures = match is_about_the_text {
            true => editor::actions(document, None, span, None, options),
            false => Vec::new(),
        };
        cures.retain(|it| {
            it.fixes.as_ref().is_some_and(|it| (it.code, it.span) == (diagnosis.code, span))
        });
        json!({
            "card": card,
            "cures": cures,
            "can_be_mended": report.problem(diagnosis).is_some(),
            "can_be_accepted": diagnosis.kind != Kind::Unknown && report.spec().is_some() && can_be_allowed(diagnosis.code),
            "steps": steps(&report, diagnosis),
        })
    };
    let allows = report.spec().into_iter().flat_map(|it| &it.allows).unique_by(|it| it.span);
    let accepted = allows.map(|it| {
        let item = document.source().slice(it.item).split_whitespace().next().unwrap_or_default();
        json!({"span": it.span, "item": visible(item), "kind": it.kind, "reason": visible(&it.reason)})
    });
    let obeys = report.findings.realizability.as_ref().map(|game| match game.verdict {
        Verdict::Ok => "yes",
        Verdict::Issue => "no",
        Verdict::Unknown(_) => "unknown",
    });
    let assurances = Tally::of(std::slice::from_ref(&report)).assurances();
    let obeying = match report.spec() {
        None => {
            "Whether the system can always obey is not known until the errors are mended.".into()
        }
        Some(_) if assurances.is_empty() => {
            "There is no rule yet, so the system can always obey.".into()
        }
        Some(_) => in_the_page(&assurances.join(" ")),
    };
    json!({
        "verdict": verdict,
        "is_clean": is_clean,
        "has_errors": report.spec().is_none(),
        "obeys": obeys.filter(|_| !assurances.is_empty()),
        "obeying": obeying,
        "left_out": told.len() - shown.len(),
        "findings": shown.into_iter().zip(&told).map(finding).collect_vec(),
        "accepted": accepted.collect_vec(),
    })
}

/// What `wfcheck realizability` tells: who controls what, and how the environment wins.
pub(super) fn game(document: &Document, options: &Options) -> Result<Value, Error> {
    let mut report = document.unchecked();
    report.findings = checks::play_alone(document.spec()?, &options.settings, options.control());
    let mut told = told(&report);
    told.retain(|it| it.kind != Kind::Warning || it.is_core());
    let cards = fragment::fragments(&report, &mut told).into_iter().zip(&told);
    let findings =
        cards.map(|(card, diagnosis)| json!({"card": card, "steps": steps(&report, diagnosis)}));
    let obeying = Tally::of(std::slice::from_ref(&report)).assurances().join(" ");
    Ok(json!({"obeying": obeying, "findings": findings.collect_vec()}))
}

/// The trace of a finding, with every measure in every state.
fn steps(report: &FileReport, diagnosis: &Diagnosis) -> Option<Vec<State>> {
    let (spec, findings) = (report.spec()?, &report.findings);
    let states = match (diagnosis.conflict, report.problem(diagnosis)) {
        (Some(place), _) => findings.conflicts[place].situation.states.clone(),
        (_, Some(Problem::Core(rules))) => {
            played(findings.cores().find(|it| it.0.rules == rules)?.0.play.as_ref()?)
        }
        _ => {
            let subject = diagnosis.subjects.first()?;
            findings.results.iter().find(|it| it.subject == *subject)?.trace.clone()?.states
        }
    };
    (1..=MOST_STEPS)
        .contains(&states.len())
        .then(|| states.iter().map(|it| named(spec, it)).collect())
}

/// A phase in which nothing happens takes one step.
fn played(play: &Play) -> Vec<trace::State> {
    let states = play.phases.iter().flat_map(|phase| {
        let seconds = if phase.state.events.is_empty() { 1 } else { phase.seconds };
        (0..seconds).map(|it| trace::State { time: phase.state.time + it, ..phase.state.clone() })
    });
    states.take(MOST_STEPS + 1).collect()
}

fn named(spec: &Spec, state: &trace::State) -> State {
    let measures = (0..spec.measures.len()).map(MeasureId::new);
    State {
        time: state.time,
        events: state.events.iter().map(|&it| spec[it].item.name.clone()).collect(),
        measures: measures
            .map(|it| (spec[it].item.name.clone(), Named::of(spec, it, state)))
            .collect(),
    }
}

pub(super) fn repairs(
    document: &Document,
    finding: &Which,
    scenarios: String,
    options: &Options,
) -> Result<Value, Error> {
    let (spec, report) = (document.spec()?, document.checked(options));
    let problem = report.problem(&finding.among(&report)?);
    let problem = problem.ok_or_else(|| Error::request("No patch can mend this."))?;
    let has_scenarios = !scenarios.trim().is_empty();
    let scenarios = Scenarios { input: Input::new("your scenarios", scenarios), is_implied: true };
    let kept = Vec::from_iter(has_scenarios.then(|| scenarios.kept(spec, options)));
    let brief = Brief { kept: &kept, ..options.brief(&report, &[], options.control()) };
    let (fix, english) = (repair::fixes(brief, vec![problem]).remove(0), English::new(spec));
    let patch = |(place, patch): (usize, &Patch)| {
        // Of the two ways round, each lets win the rule that the other makes give way.
        let winner = (fix.is_choice && place < 2).then(|| fix.patches[1 - place].rule).flatten();
        json!({
            "winner": winner.map(|it| visible(&english.rule_name(it))),
            "meaning": winner.map(|it| visible(&english.rule(it))),
            "summary": visible(&in_the_page(&patch.summary)),
            "changes": fragment::changes(&report, patch),
            "text": patch.applied_to(spec.source.text()),
        })
    };
    let notes = fixes::obstacles(&fix).into_iter().chain(kept.iter().map(fixes::keeping));
    Ok(json!({
        "patches": fix.patches.iter().enumerate().map(patch).collect_vec(),
        "notes": notes.map(|it| visible(&it)).collect_vec(),
    }))
}
