//! A timeline as a few lines of text.

use itertools::Itertools;

use crate::analysis::explain::{Row, Timeline, clock};
use crate::base::wording::count;

/// A list of events or measures goes on in the next line after this many characters.
const LIST_WIDTH: usize = 72;

/// A row for each state: its time, its events, and beneath them its measures. Unless `is_whole`,
/// only what the finding depends on.
pub(super) fn lines(timeline: &Timeline, is_whole: bool) -> String {
    let last = timeline.rows.last().map(|row| row.time);
    let has_news = |row: &&Row| {
        let mut entries = row.events.iter().chain(&row.measures);
        let is_pause = row.events.is_empty() && (Some(row.time) == last || row.measures.is_empty());
        is_whole || is_pause || entries.any(|entry| entry.is_relevant)
    };
    let rows = timeline.rows.iter().filter(has_news).collect_vec();
    let word = |row: &Row| if row.pace.is_some() { "from" } else { "at" };
    let times =
        rows.iter().map(|it| format!("{} {}", word(it), clock::short(it.time))).collect_vec();
    let width = times.iter().map(String::len).max().unwrap_or(0);
    let mut text = format!("{}:", timeline.heading);
    for (row, time) in rows.iter().zip(&times) {
        let [events, measures] = [&row.events, &row.measures].map(|entries| {
            let shown = entries.iter().filter(|entry| is_whole || entry.is_relevant);
            shown.map(|entry| match &entry.reason {
                Some(reason) => format!("{} ({reason})", entry.text),
                None => entry.text.clone(),
            })
        });
        let mut lines = wrapped("", events);
        if lines.is_empty() {
            lines.push("(time passes)".to_owned());
        }
        if let Some((line, pace)) = lines.last_mut().zip(row.pace.as_ref()) {
            *line += &format!(", {pace}");
        }
        lines.extend(wrapped("  with ", measures));
        for (index, line) in lines.iter().enumerate() {
            text += &format!("\n  {:width$}  {line}", if index == 0 { time } else { "" });
        }
    }
    let events = timeline.rows.iter().flat_map(|row| &row.events);
    match events.filter(|event| !is_whole && !event.is_relevant).count() {
        0 => text,
        folded => format!("{text}\n  (`--verbose` also shows {})", count(folded, "side effect")),
    }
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
