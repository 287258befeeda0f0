//! A trace as a few lines of text.

use itertools::Itertools;

use crate::report::json::Value;
use crate::report::relevance::Relevance;
use crate::spec::Spec;
use crate::trace::{Time, Trace};

/// A list of events or measures goes on in the next line after this many characters.
const LIST_WIDTH: usize = 72;

/// A row for each state: its time, its events, and beneath them the measures that matter.
pub(super) fn timeline(spec: &Spec, trace: &Trace, relevance: &Relevance) -> String {
    let times: Vec<_> =
        trace.states.iter().map(|state| format!("at {}", clock(state.time))).collect();
    let width = times.iter().map(String::len).max().unwrap_or(0);
    let mut rows = Vec::new();
    for (state, time) in trace.states.iter().zip(&times) {
        let events = state.events.iter().map(|&event| spec[event].item.name.clone());
        let measures = (relevance.measures(state).into_iter())
            .map(|id| format!("{} = {}", spec[id].item.name, Value::of(spec, id, state)));
        let mut lines = wrapped("", events);
        if lines.is_empty() {
            lines.push("(no event)".to_owned());
        }
        lines.extend(wrapped("  with ", measures));
        for (index, line) in lines.iter().enumerate() {
            rows.push(format!("  {:width$}  {line}", if index == 0 { time } else { "" }));
        }
    }
    rows.join("\n")
}

fn wrapped(lead: &str, entries: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for entry in entries {
        match lines.last_mut() {
            None => lines.push(format!("{lead}{entry}")),
            Some(line) if line.chars().count() + entry.chars().count() < LIST_WIDTH => {
                *line += &format!(", {entry}");
            }
            Some(line) => {
                line.push(',');
                lines.push(format!("{:1$}{entry}", "", lead.len()));
            }
        }
    }
    lines
}

/// Seconds as people say them, such as `1 h 5 min`.
fn clock(time: Time) -> String {
    let parts =
        [(time / 86_400, "d"), (time / 3600 % 24, "h"), (time / 60 % 60, "min"), (time % 60, "s")];
    let mut parts = parts.into_iter().filter(|&(count, _)| count != 0).peekable();
    match parts.peek() {
        None => "0 s".to_owned(),
        Some(_) => parts.map(|(count, unit)| format!("{count} {unit}")).join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_leave_out_the_units_that_are_zero() {
        let times = [0, 59, 300, 3601, 90_061].map(clock);
        assert_eq!(times, ["0 s", "59 s", "5 min", "1 h 1 s", "1 d 1 h 1 min 1 s"]);
    }
}
