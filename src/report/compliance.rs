//! The answer of `wfcheck comply`: as text, as JSON, and as a log for MonPoly.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::json::{self as wire, Reason};
use super::text::Layout;
use crate::analysis::explain::{Diagnosis, Entry, Kind, Row, Timeline, clock};
use crate::base::escape::visible;
use crate::base::wording::{count, list};
use crate::mfotl::{Breach, Compliance, Question, Run, Vacuity, Value};

const VERSION: u32 = 1;

fn event((name, arguments): &(String, Vec<Value>)) -> String {
    format!("{name}({})", arguments.iter().format(", "))
}

fn volume(run: &Run) -> usize {
    run.iter().map(|(_, events)| events.len()).sum()
}

pub(crate) fn log(run: &Run) -> String {
    let line = |(time, events): &(_, Vec<_>)| {
        format!("@{time}{}\n", events.iter().map(|it| format!(" {}", event(it))).join(""))
    };
    run.iter().map(line).collect()
}

pub(crate) fn text(question: &Question, answer: &Compliance, layout: &Layout) -> String {
    let name = &visible(&question.property.name);
    let names = |places: &[usize]| {
        list(places.iter().map(|&it| visible(&question.requirements[it].name)), "and")
    };
    let diagnosis = match answer {
        Compliance::Holds { because, may_be_smaller, vacuity, may_be_vacuous, .. } => {
            let story = match &because[..] {
                [] => "It is true of every trace, whatever the requirements say.".to_owned(),
                some => format!("It follows from {}, in every trace of any size.", names(some)),
            };
            let mut diagnosis = Diagnosis::new(Kind::Ok, "holds", format!("{name} holds"), story);
            if *may_be_smaller {
                diagnosis.note("a search was cut short, so some of these may not be needed");
            }
            if *may_be_vacuous {
                diagnosis.note("a search was cut short, so it may hold only because its subject can never happen");
            }
            if !question.same_second {
                diagnosis.note("this assumes at most one time point a second; `--same-second` allows several, as MonPoly does");
            }
            diagnosis.story += &match vacuity {
                Some(Vacuity::Contradiction(blamed)) => format!(
                    " But that is only because the requirements contradict one another: no trace meets {}.",
                    names(blamed)
                ),
                Some(Vacuity::NoSubject(none)) if none.is_empty() => {
                    " But that is only because its subject can never happen.".to_owned()
                }
                Some(Vacuity::NoSubject(blamed)) if blamed != because => {
                    format!(" But its subject can never happen under {}.", names(blamed))
                }
                Some(Vacuity::NoSubject(blamed)) => {
                    format!(
                        " But that is only because its subject can never happen under {}.",
                        names(blamed)
                    )
                }
                None => String::new(),
            };
            diagnosis
        }
        Compliance::Violated { run, breach, may_be_smaller } => {
            violated(name, run, breach, *may_be_smaller)
        }
        Compliance::Unknown { why, none_up_to } => {
            let story = none_up_to.map_or(String::new(), |most| {
                format!(
                    "There is no counterexample of up to {}. There may be a larger one.",
                    count(most, "event")
                )
            });
            let title = format!("could not decide whether {name} holds");
            let mut diagnosis = Diagnosis::new(Kind::Unknown, "unknown", title, story);
            diagnosis.advise(*why);
            diagnosis
        }
    };
    layout.diagnosis(&diagnosis, None).trim_end().to_owned() + "\n"
}

fn violated(name: &str, run: &Run, breach: &Breach, may_be_smaller: bool) -> Diagnosis {
    let values = list(breach.values.iter().map(|(name, value)| format!("{name} = {value}")), "and");
    let values = if values.is_empty() { values } else { format!(", for {}", visible(&values)) };
    let size = count(volume(run), "event");
    let story = format!(
        "This trace of {size} meets every requirement, and breaks it at {}{values}.",
        clock::short(breach.time)
    );
    let mut diagnosis =
        Diagnosis::new(Kind::Issue, "violated", format!("{name} can be violated"), story);
    let row = |(time, events): &(i128, Vec<_>)| Row {
        time: i64::try_from(*time).unwrap_or(i64::MAX),
        events: events
            .iter()
            .map(|it| Entry { text: visible(&event(it)), reason: None, is_relevant: true })
            .collect(),
        measures: Vec::new(),
        pace: None,
    };
    let heading = if may_be_smaller {
        "a search was cut short, so there may be a smaller one"
    } else {
        "none has fewer events"
    };
    diagnosis.timeline = Some(Timeline { heading, rows: run.iter().map(row).collect() });
    diagnosis
}

/// `json!` cannot hold a number of more than 64 bits, and a trace can.
#[derive(Serialize)]
struct Violated<'a> {
    version: u32,
    property: &'a str,
    verdict: &'a str,
    trace: Vec<Point<'a>>,
    volume: usize,
    may_be_smaller: bool,
    violation: Violation<'a>,
}

#[derive(Serialize)]
struct Point<'a> {
    time: i128,
    events: Vec<Event<'a>>,
}

#[derive(Serialize)]
struct Event<'a> {
    name: &'a str,
    arguments: &'a [Value],
}

#[derive(Serialize)]
struct Violation<'a> {
    point: usize,
    time: i128,
    values: BTreeMap<&'a str, &'a Value>,
}

pub(crate) fn to_json<'a>(question: &Question, answer: &'a Compliance) -> String {
    let named = |places: &[usize]| -> Json {
        places
            .iter()
            .map(|&it| json!({"kind": "requirement", "name": question.requirements[it].name}))
            .collect()
    };
    let mut document = match answer {
        Compliance::Holds { because, may_be_smaller, vacuity, may_be_vacuous, .. } => json!({
            "verdict": "holds",
            "same_second": question.same_second,
            "may_be_vacuous": may_be_vacuous,
            "because": named(because),
            "may_be_smaller": may_be_smaller,
            "vacuous": vacuity.as_ref().map(|vacuity| match vacuity {
                Vacuity::Contradiction(blamed) => json!({"kind": "contradiction", "because": named(blamed)}),
                Vacuity::NoSubject(blamed) => json!({"kind": "no-subject", "because": named(blamed)}),
            }),
        }),
        Compliance::Violated { run, breach, may_be_smaller } => {
            let point = |(time, events): &'a (_, Vec<(String, Vec<Value>)>)| Point {
                time: *time,
                events: events.iter().map(|(name, arguments)| Event { name, arguments }).collect(),
            };
            let values = breach.values.iter().map(|(name, value)| (name.as_str(), value));
            return wire::to_string(&Violated {
                version: VERSION,
                property: &question.property.name,
                verdict: "violated",
                trace: run.iter().map(point).collect(),
                volume: volume(run),
                may_be_smaller: *may_be_smaller,
                violation: Violation {
                    point: breach.point,
                    time: breach.time,
                    values: values.collect(),
                },
            });
        }
        Compliance::Unknown { why, none_up_to } => {
            let mut unknown =
                json!({"verdict": "unknown", "reason": Reason::of(*why), "none_up_to": none_up_to});
            if why.is_internal() {
                unknown["internal_fault"] = true.into();
            }
            unknown
        }
    };
    (document["version"], document["property"]) =
        (VERSION.into(), question.property.name.as_str().into());
    wire::to_string(&document)
}
