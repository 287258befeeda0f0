//! The text of a suite's scenarios and logs.

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::explain::{Relevance, clock};
use crate::base::escape::visible;
use crate::report::json::{self, ItemRef, Point, State, Value};
use crate::sleec::scenario::{Expectation, Scenario};
use crate::sleec::spec::{DutyKind, FixedPoint, Limit, MeasureId, MeasureKind, Rule, Spec};
use crate::sleec::trace::{Time, Trace};

/// Raised only when a field of a log or of the index goes or changes its meaning.
pub(super) const VERSION: u32 = 1;

/// How each file of scenarios starts.
pub(crate) const HEADER: &str = "// Written by `wfcheck cover`.\nversion 1\n";

/// A scenario, with a blank line before it.
pub(super) fn scenario(spec: &Spec, point: &Point, scenario: &Scenario) -> String {
    // Each of these would end the name, or start a comment or a quotation in it.
    let description = visible(&point.description).replace([';', '#', '"', '/'], " ");
    let mut text = format!("\nscenario {} {}: {description}\n", point.rule.name, point.id);
    for (&at, step) in &scenario.steps {
        let events = step.events.iter().map(|&it| spec[it].item.name.clone());
        let values = step.measures.iter().map(|(&measure, &it)| value(spec, measure, it));
        text += format!("  at {}: {}", time(at), events.chain(values).join(", ")).trim_end();
        text += "\n";
    }
    text.extend(scenario.expectations.iter().map(|it| format!("  {}\n", expectation(spec, it))));
    text
}

fn time(seconds: Time) -> String {
    if seconds == 0 { "0".to_owned() } else { clock::short(seconds) }
}

fn value(spec: &Spec, measure: MeasureId, value: i64) -> String {
    let name = &spec[measure].item.name;
    match &spec[measure].kind {
        MeasureKind::Boolean if value == 0 => format!("not {name}"),
        // A name by itself would mean the event.
        MeasureKind::Boolean if spec.events.iter().any(|it| it.item.name == *name) => {
            format!("{name} = true")
        }
        MeasureKind::Boolean => name.clone(),
        MeasureKind::Decimal => {
            format!("{name} = {}", FixedPoint::from_millionths(value).in_source())
        }
        kind => format!("{name} = {}", kind.spell(value)),
    }
}

fn expectation(spec: &Spec, Expectation { is_must, duty, .. }: &Expectation) -> String {
    let ends = duty.limit.durations().filter_map(|it| it.seconds.as_constant()).map(time);
    let limit = match (&duty.limit, &ends.collect_vec()[..]) {
        (_, [from, to]) => format!(" within [{from}, {to}]"),
        (_, [to]) => format!(" within {to}"),
        (Limit::Now, _) => " immediately".to_owned(),
        _ if duty.until.is_some() => String::new(),
        _ => " eventually".to_owned(),
    };
    format!(
        "{}{} {}{limit}{}",
        if *is_must { "must" } else { "may" },
        if duty.kind == DutyKind::Prohibition { " not" } else { "" },
        spec[duty.event.id].item.name,
        duty.until.map_or(String::new(), |it| format!(" until {}", spec[it.id].item.name)),
    )
}

#[derive(Serialize)]
struct Log<'l> {
    version: u32,
    point: Subject<'l>,
    broken: Vec<&'l ItemRef>,
    trace: Vec<State>,
}

#[derive(Serialize)]
struct Subject<'s> {
    rule: &'s ItemRef,
    id: &'s str,
    description: &'s str,
}

/// A complete log. Each state gives the measures that the rule reads, and the others that are not 0.
pub(super) fn log(spec: &Spec, rule: &Rule, point: &Point, trace: &Trace, breaks: bool) -> String {
    let (mut states, mut read) = (json::states(spec, trace, &Relevance::default()), Vec::new());
    rule.add_measures(&mut read);
    for (named, state) in states.iter_mut().zip(&trace.states) {
        let values =
            read.iter().map(|&it| (spec[it].item.name.clone(), Value::of(spec, it, state)));
        named.measures.extend(values);
    }
    let Point { rule, id, description, .. } = point;
    let (point, broken) =
        (Subject { rule, id, description }, Vec::from_iter(breaks.then_some(rule)));
    json::to_string(&Log { version: VERSION, point, broken, trace: states })
}
