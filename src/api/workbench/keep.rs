//! Writes what was tried as a scenario, with the expectations that hold at its end.

use itertools::Itertools;
use serde_json::{Value, json};

use super::trial::{self, Played};
use crate::analysis::checks::monitor::Duty;
use crate::analysis::checks::{Verdict, scenarios};
use crate::analysis::explain::{English, clock};
use crate::api::{Error, Options};
use crate::report::json::State;
use crate::sleec::scenario::{self, Needs};
use crate::sleec::spec::{MeasureId, Rule, Spec};
use crate::sleec::trace::{Time, Trace};

/// Of the events that the system may do, so many are offered as expectations.
const MOST_PERMISSIONS: usize = 8;

/// The expectations that are `left_out` are listed, but not written.
pub(super) fn scenario(
    spec: &Spec,
    (steps, name, left_out): (&[State], &str, &[String]),
    options: &Options,
) -> Result<Value, Error> {
    let played = trial::play(spec, steps, options)?;
    // These signs would end the line, or start a comment or a quotation.
    let name = name.split([';', '#', '/', '"', '=']).flat_map(str::split_whitespace).join(" ");
    let heading = format!("scenario {}\n", if name.is_empty() { "What was tried" } else { &name });
    let story = heading + &lines(spec, &played.trace).iter().map(|it| format!("  {it}\n")).join("");
    let with =
        |lines: &[&String]| story.clone() + &lines.iter().map(|it| format!("  {it}\n")).join("");
    let candidates = candidates(spec, &played);
    let script =
        scenario::read(with(&candidates.iter().collect_vec()).as_bytes(), spec, Needs::Steps);
    let answers = scenarios::test(spec, &script.scenarios, &options.settings, options.control());
    let Some(answer) = answers.first().filter(|it| it.possible.verdict == Verdict::Ok) else {
        return Err(Error::request(
            "The rules cannot all be obeyed after this story, so there is nothing to expect of them. \
             Go back a step, or mend the rules first.",
        ));
    };
    let holding =
        candidates.iter().zip(&answer.expectations).filter(|it| it.1.1.verdict == Verdict::Ok);
    let holding = holding.map(|it| it.0).collect_vec();
    let is_short = candidates.iter().any(|it| it.starts_with("must") && !holding.contains(&it));
    let chosen = holding.iter().copied().filter(|it| !left_out.contains(it)).collect_vec();
    let note = "Some duties are not listed. A scenario does not say what has not happened, so it can \
                expect a demand only at the moment that sets it off, and no duty that may give way.";
    Ok(json!({
        "expectations": holding,
        "text": (!chosen.is_empty()).then(|| with(&chosen)),
        "note": is_short.then_some(note),
    }))
}

/// A value holds only at its own instant in a scenario, so each line gives those that are read then.
fn lines(spec: &Spec, trace: &Trace) -> Vec<String> {
    let english = English::new(spec);
    let line = |(place, state): (usize, &crate::sleec::trace::State)| {
        let is_last = place + 1 == trace.states.len();
        let reads_it = |rule: &&Rule| match rule.trigger.event_id() {
            Some(event) => state.has(event) || is_last && rule.is_guard(),
            None => true,
        };
        let mut read: Vec<MeasureId> = Vec::new();
        spec.rules.iter().filter(reads_it).for_each(|it| it.add_measures(&mut read));
        let values = read
            .into_iter()
            .sorted()
            .dedup()
            .map(|it| trial::assignment(spec, it, state.value(it)));
        let facts =
            state.events.iter().map(|&it| english.event(it).to_owned()).chain(values).join(", ");
        (is_last || !facts.is_empty())
            .then(|| format!("at {}: {facts}", clock::short(state.time)).trim_end().to_owned())
    };
    trace.states.iter().enumerate().filter_map(line).collect()
}

fn candidates(spec: &Spec, Played { trace, advice, allowed, .. }: &Played) -> Vec<String> {
    let (english, now) = (English::new(spec), trace.end());
    let left = |time: Time| clock::spoken(time - now);
    let expectation = |duty: &Duty| {
        let limit = match (duty.from, duty.to) {
            (Some(from), Some(to)) => format!(" within [{}, {}]", left(from), left(to)),
            (None, Some(to)) if to == now => " immediately".to_owned(),
            (None, Some(to)) => {
                format!(" {} {}", if duty.is_demand { "within" } else { "for" }, left(to))
            }
            (_, None) if duty.until.is_none() => " eventually".to_owned(),
            (_, None) => String::new(),
        };
        let until =
            duty.until.map(|it| format!(" until {}", english.event(it))).unwrap_or_default();
        format!(
            "must {}{}{limit}{until}",
            if duty.is_demand { "" } else { "not " },
            english.event(duty.event)
        )
    };
    let duties = advice.duties.iter().filter(|it| !it.has_way_out).map(expectation);
    // The events of the rules that have fired are the likeliest to be of interest.
    let has_fired = |rule: &&Rule| {
        rule.trigger.event_id().is_some_and(|it| trace.states.iter().any(|at| at.has(it)))
    };
    let named = spec
        .rules
        .iter()
        .filter(has_fired)
        .flat_map(|it| it.norm.obligations())
        .map(|it| it.event.id)
        .collect_vec();
    let free = allowed.iter().filter(|&&event| advice.duties.iter().all(|it| it.event != event));
    let free = free.sorted_by_key(|it| !named.contains(it)).take(MOST_PERMISSIONS);
    duties.chain(free.map(|&it| format!("may {}", english.event(it)))).unique().collect()
}
