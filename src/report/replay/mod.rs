//! The results of `wfcheck replay`, for people and as JSON.

mod priorities;

use serde_json::{Value, json};

use super::coverage;
use super::json::{Coverage, Point};
use super::text::Layout;
use crate::analysis::explain::{Diagnosis, English, Kind, Mark};
use crate::base::escape::visible;
use crate::base::source::Span;
use crate::base::wording::{count, list};
use crate::sleec::monitor::log::Clock;
use crate::sleec::monitor::{
    Concern, Contradiction, Decision, KeyId, NO_LINE, Pending, Record, Standing, Summary,
};
use crate::sleec::obligation::Way;
use crate::sleec::spec::{Behaviour, DutyKind, Item, Limit, RelationId, Rule, Spec};
use crate::sleec::trace::Time;

pub(crate) struct Replayed<'r> {
    pub spec: &'r Spec,
    pub spec_path: &'r str,
    pub log_path: &'r str,
    pub summary: &'r Summary<'r>,
    pub points: &'r [Point],
}

impl Replayed<'_> {
    fn show(&self, time: impl Into<i128>) -> String {
        self.summary.outline.clock.show(time.into())
    }

    fn place(&self, (time, line): (Time, u64)) -> String {
        match line {
            NO_LINE => format!("{} (between two rows)", self.show(time)),
            _ => format!("{} (log line {line})", self.show(time)),
        }
    }

    fn key(&self, key: KeyId) -> &str {
        &self.summary.keys[key.index()]
    }

    /// Such as ` for alice and bob`, or nothing if there are no keys.
    fn whose<'k>(&self, keys: impl IntoIterator<Item = &'k KeyId>) -> String {
        let names = list(keys.into_iter().map(|&key| visible(self.key(key))), "and");
        if names.is_empty() { names } else { format!(" for {names}") }
    }

    fn firing(&self, key: Option<KeyId>, fired: (Time, u64), firings: u64) -> String {
        let first = format!("fired{} at {}", self.whose(&key), self.place(fired));
        match firings {
            1 => first,
            _ => format!("{first} and {}", count(firings - 1, "more time")),
        }
    }

    fn outcome(&self, decision: &Decision) -> String {
        let (fired, time) =
            (self.firing(decision.key, decision.fired, decision.firings), self.show(decision.time));
        let Some(failure) = decision.failure else { return format!("{fired}; complete at {time}") };
        let event = &self.spec[failure.duty.event.id].item.name;
        let fallback = match (decision.has_given_way, failure.is_fallback) {
            (true, _) => "it gave way, and then ",
            (false, true) => "the fallback took over, and ",
            (false, false) => "",
        };
        match (failure.duty.polarity(), decision.line) {
            (DutyKind::Prohibition, Some(line)) => {
                let place = self.place((decision.time, line));
                format!("{fired}; {fallback}{event} happened at {place}, while it was forbidden")
            }
            _ if matches!(failure.duty.limit, Limit::Eventually(_)) => {
                format!("{fired}; {fallback}{event} never came")
            }
            _ => format!("{fired}; {fallback}{event} was due by {time} and did not come in time"),
        }
    }

    fn waiting(&self, pending: &Pending) -> String {
        let &Pending { key, fired, firings, ref ways } = pending;
        let way = |way: &Way| {
            let event = &self.spec[way.duty.event.id].item.name;
            match (way.duty.polarity(), way.due.map(|due| self.show(due))) {
                (DutyKind::Demand, Some(due)) => format!("{event} by {due}"),
                (DutyKind::Demand, None) => format!("{event} at any time"),
                (DutyKind::Prohibition, Some(due)) => format!("no {event} up to {due}"),
                (DutyKind::Prohibition, None) => format!("no {event} from then on"),
            }
        };
        let parts = ways.chunk_by(|a, b| a.part == b.part).map(|it| list(it.iter().map(way), "or"));
        format!("{}; it still needs {}", self.firing(key, fired, firings), list(parts, "and"))
    }

    fn notes(&self) -> Vec<String> {
        let outline = &self.summary.outline;
        let fraction = outline.first_fraction.map(|line| {
            format!(
                "Times have fractions of a second, first on line {line}. Rows keep their order, \
                 and deadlines count whole seconds."
            )
        });
        let point = outline.first_point.map(|line| {
            format!(
                "A point before three digits was read as a decimal point, and not as a separator \
                 of thousands, first on line {line}."
            )
        });
        let overwritten = outline.first_overwritten.map(|line| {
            format!("A measure has two values at one time, first on line {line}. The last counts.")
        });
        let reset = outline.first_reset.map(|line| {
            format!(
                "In a JSON array, a measure that is left out is false, 0 or its first level. That \
                 changed a value, first on line {line}. In JSON Lines, it would keep its last."
            )
        });
        let per = outline.per.as_ref().map(|column| match self.summary.keys.len() {
            0 => format!("No row has a value for `{column}`, so the log is one run."),
            keys => format!("The rules were followed for {} of `{column}`.", count(keys, "value")),
        });
        let complete = outline.is_complete.then(|| "The run is taken as complete.".to_owned());
        let notes = [outline.time_note.clone(), fraction, point, overwritten, reset, per, complete];
        let states = outline.given_states.iter().map(|&place| {
            let name = &self.spec.fluents[place].item.name;
            format!("The values for `{name}` were ignored: it is a state, which the events decide.")
        });
        let unread = self.summary.unread.iter().map(|(&measure, line)| {
            let name = &self.spec[measure].item.name;
            format!(
                "A `becomes true` was not read while `{name}` had no value, first on line {line}."
            )
        });
        notes.into_iter().flatten().chain(states).chain(unread).collect()
    }

    fn rules(&self) -> impl Iterator<Item = (&Rule, &Record<'_>)> {
        self.spec.rules.iter().zip(&self.summary.rules)
    }

    fn concerns(&self) -> impl Iterator<Item = (&Behaviour, &Concern<'_>)> {
        self.spec.concerns.iter().zip(&self.summary.concerns)
    }

    pub fn diagnoses(&self) -> Vec<Diagnosis> {
        let english = English::new(self.spec);
        let mut told = Vec::new();
        for (rule, record) in self.rules().filter(|(_, record)| record.decided > 0) {
            let (name, times) =
                (english.name(&rule.item), amount(record.is_lower_bound, record.decided, "time"));
            let story = format!("It fired {}.", count(record.fired, "time"));
            let title = format!("{name} was broken {times}{}", self.whose(&record.decided_keys));
            let mut broken = about(Kind::Issue, "broken", title, story, &rule.item);
            if let Some(failure) = record.first_decided.first().and_then(|it| it.failure) {
                broken.marks[0].span = failure.duty.head;
            }
            self.note_decided(&mut broken, record);
            told.push(broken);
        }
        for (concern, Concern { facts, standing, keys }) in self.concerns() {
            let (name, whose) = (english.name(&concern.item), self.whose(keys));
            let (kind, code, title, story) = match standing {
                Standing::Absent => continue,
                Standing::Occurred => {
                    let story = format!("In the log, {}.", english.behaviour(concern));
                    (Kind::Warning, "concern", format!("{name} occurred{whose}"), story)
                }
                Standing::Undecided => {
                    let story = "The log ends before a window that decides it does.".to_owned();
                    (
                        Kind::Unknown,
                        "undecided",
                        format!("{name} has not yet occurred{whose}"),
                        story,
                    )
                }
            };
            let mut diagnosis = about(kind, code, title, story, &concern.item);
            for fact in facts {
                match fact.decided {
                    0 => self.note_open(&mut diagnosis, fact),
                    _ => self.note_decided(&mut diagnosis, fact),
                }
            }
            told.push(diagnosis);
        }
        for (index, found) in self.summary.relations.iter().enumerate().filter(|it| it.1.count > 0)
        {
            let id = RelationId::new(index);
            let title =
                format!("the log contradicts a relation in {}", count(found.count, "state"));
            let story = format!("The checks assume that {}.", english.relation(id));
            let mut diagnosis = Diagnosis::new(Kind::Warning, "relation", title, story);
            diagnosis.marks.push(mark(self.spec[id].span, self.spec[id].span));
            let place = |it: &Contradiction| self.place(it.place) + &self.whose(&it.key);
            let places = list(found.first.iter().map(place), "and");
            diagnosis.note(format!("first at {places}"));
            told.push(diagnosis);
        }
        told.extend(self.priorities(&english));
        for (rule, record) in self.rules().filter(|(_, record)| record.open > 0) {
            let (name, open) =
                (english.name(&rule.item), amount(record.is_lower_bound, record.open, "demand"));
            let whose = self.whose(&record.open_keys);
            let title = format!("{name} had {open} pending{whose} when the log ended");
            let story = "That is no violation: there was still time. If the run was over, use `--complete`.".to_owned();
            let mut pending = about(Kind::Unknown, "pending", title, story, &rule.item);
            self.note_open(&mut pending, record);
            told.push(pending);
        }
        for Diagnosis { story, marks, .. } in &mut told {
            *story += self.spec.calendar_units(marks.iter().map(|it| it.context)).note();
        }
        told
    }

    /// The rules that never fired, and how the log was read.
    pub fn remarks(&self) -> Vec<String> {
        let english = English::new(self.spec);
        let idle = self.rules().filter(|(rule, record)| record.fired == 0 && !rule.is_guard());
        let idle: Vec<_> = idle.map(|(rule, _)| english.name(&rule.item)).collect();
        let idle = (!idle.is_empty()).then(|| format!("Never fired: {}.", idle.join(", ")));
        idle.into_iter().chain(self.notes()).collect()
    }

    /// The extent of the log, and the counts of its diagnoses.
    pub fn closing_lines(&self, told: &[Diagnosis]) -> [String; 2] {
        let number = |code| told.iter().filter(|it| it.code == code).count();
        let if_any = |code, words| match number(code) {
            0 => String::new(),
            rules => format!(", {rules} {words}"),
        };
        let outline = &self.summary.outline;
        let (start, end) = (self.show(outline.start), self.show(outline.end));
        let counts = format!(
            "{} of {} broken{}{}, {} pending, {} occurred, {} contradicted",
            number("broken"),
            count(self.spec.rules.len(), "rule"),
            if_any("gave-way", "gave way"),
            if_any("unjudged", "not judged"),
            number("pending"),
            count(number("concern"), "concern"),
            count(number("relation"), "relation"),
        );
        [format!("{} from {start} to {end}", count(outline.rows, "row")), counts]
    }

    pub fn text(&self, layout: &Layout) -> String {
        let (told, origin) = (self.diagnoses(), Some((self.spec_path, &self.spec.source)));
        let mut text: String = told.iter().map(|it| layout.diagnosis(it, origin)).collect();
        text.extend(self.remarks().iter().map(|it| layout.paragraph(it) + "\n"));
        text += &coverage::text(self.points, layout);
        text.extend(self.closing_lines(&told).iter().map(|it| layout.closing_line(it)));
        text
    }

    fn note_decided(&self, diagnosis: &mut Diagnosis, record: &Record) {
        let first = record.first_decided.iter().map(|it| (self.outcome(it), it.firings));
        note_first(diagnosis, first, record.is_lower_bound, record.decided);
    }

    fn note_open(&self, diagnosis: &mut Diagnosis, record: &Record) {
        let first = (record.first_open.iter()).map(|it| (self.waiting(it), it.firings));
        note_first(diagnosis, first, record.is_lower_bound, record.open);
    }

    pub fn json(&self) -> String {
        let outline = &self.summary.outline;
        let rules = self.rules().map(|(rule, record)| {
            let entry = json!({
                "name": rule.item.name, "line": rule.item.line, "fired": record.fired,
                "broken": record.decided, "violations": self.decided(record),
                "pending": record.open, "pending_demands": self.open(record),
                "counts_are_exact": !record.is_lower_bound,
            });
            let entry = self.with_priorities(entry, record);
            let entry = self.with_keys(entry, "broken_for", &record.decided_keys);
            self.with_keys(entry, "pending_for", &record.open_keys)
        });
        let fact = |record: &Record| {
            json!({
                "fired": record.fired,
                "shown": record.decided, "showings": self.decided(record),
                "undecided": record.open, "undecided_firings": self.open(record),
                "counts_are_exact": !record.is_lower_bound,
            })
        };
        let concerns = self.concerns().map(|(concern, Concern { facts, standing, keys })| {
            let status = match standing {
                Standing::Occurred => "occurred",
                Standing::Undecided => "undecided",
                Standing::Absent => "absent",
            };
            let (Item { name, line, .. }, facts) =
                (&concern.item, Value::from_iter(facts.iter().map(fact)));
            let entry = json!({"name": name, "line": line, "status": status, "facts": facts});
            self.with_keys(entry, "keys", keys)
        });
        let relations =
            self.spec.relations.iter().zip(&self.summary.relations).map(|(it, found)| {
                let state = |it: &Contradiction| self.with_key(position(it.place), it.key);
                let states = Value::from_iter(found.first.iter().map(state));
                json!({"line": it.line, "contradicted": found.count, "states": states})
            });
        let mut report = json!({
            "version": 1,
            "path": self.spec_path,
            "log": {
                "path": self.log_path, "rows": outline.rows, "states": outline.states,
                "start": outline.start, "end": outline.end,
                "has_dates": outline.clock != Clock::Seconds, "notes": self.notes(),
            },
            "rules": Value::from_iter(rules),
            "concerns": Value::from_iter(concerns),
            "relations": Value::from_iter(relations),
            "coverage": Coverage::from(self.points),
        });
        if let Some(column) = &outline.per {
            report["log"]["per"] = json!(column);
            report["log"]["keys"] = json!(self.summary.keys.len());
        }
        super::json::to_string(&report)
    }

    fn with_key(&self, mut entry: Value, key: Option<KeyId>) -> Value {
        if let Some(key) = key {
            entry["key"] = json!(self.key(key));
        }
        entry
    }

    fn with_keys(&self, mut entry: Value, field: &str, keys: &[KeyId]) -> Value {
        if self.summary.outline.per.is_some() {
            entry[field] = keys.iter().map(|&key| self.key(key)).collect();
        }
        entry
    }

    fn decided(&self, record: &Record) -> Value {
        Value::from_iter(record.first_decided.iter().map(|decision| {
            let mut entry = json!({
                "fired": position(decision.fired), "firings": decision.firings,
                "time": decision.time, "line": decision.line, "message": self.outcome(decision),
            });
            if let Some(failure) = decision.failure {
                entry["event"] = json!(self.spec[failure.duty.event.id].item.name);
                entry["kind"] = json!(kind(failure.duty.polarity()));
            }
            self.with_key(entry, decision.key)
        }))
    }

    fn open(&self, record: &Record) -> Value {
        let way = |way: &Way| {
            let due = way.due.and_then(|due| i64::try_from(due).ok());
            let event = &self.spec[way.duty.event.id].item.name;
            json!({"kind": kind(way.duty.polarity()), "event": event, "due": due})
        };
        Value::from_iter(record.first_open.iter().map(|open| {
            let entry = json!({
                "fired": position(open.fired), "firings": open.firings,
                "awaits": Value::from_iter(open.ways.iter().map(way)),
                "message": self.waiting(open),
            });
            self.with_key(entry, open.key)
        }))
    }
}

fn kind(kind: DutyKind) -> &'static str {
    if kind == DutyKind::Demand { "demand" } else { "prohibition" }
}

fn position((time, line): (Time, u64)) -> Value {
    json!({"time": time, "line": (line != NO_LINE).then_some(line)})
}

fn amount(is_lower_bound: bool, number: u64, noun: &str) -> String {
    format!("{}{}", if is_lower_bound { "at least " } else { "" }, count(number, noun))
}

fn note_first(
    diagnosis: &mut Diagnosis,
    first: impl Iterator<Item = (String, u64)>,
    is_lower_bound: bool,
    mut left: u64,
) {
    for (note, firings) in first {
        diagnosis.note(note);
        left -= firings;
    }
    if left > 0 {
        diagnosis.note(format!("and {}", amount(is_lower_bound, left, "more firing")));
    }
}

fn mark(span: Span, context: Span) -> Mark {
    Mark { span, context, label: None, is_primary: true }
}

fn about(kind: Kind, code: &'static str, title: String, story: String, item: &Item) -> Diagnosis {
    Diagnosis {
        marks: vec![mark(item.name_span, item.span)],
        ..Diagnosis::new(kind, code, title, story)
    }
}
