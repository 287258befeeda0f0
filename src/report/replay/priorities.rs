//! When a rule gave way in a log, and to which.

use serde_json::{Value, json};

use super::{Replayed, about, kind, note_first, position};
use crate::analysis::explain::{Diagnosis, English, Kind};
use crate::base::wording::{count, list};
use crate::sleec::monitor::{Concession, Concessions, Record};
use crate::sleec::spec::{DutyKind, Item};

impl Replayed<'_> {
    /// A diagnosis for each rule that gave way, and for each that could not be judged.
    pub(super) fn priorities(&self, english: &English) -> Vec<Diagnosis> {
        let mut told = Vec::new();
        for (rule, Record { gave_way, unjudged, .. }) in self.rules() {
            let name = english.name(&rule.item);
            let mut tell = |kind, code, title: String, story: &str, all: &Concessions| {
                let title =
                    format!("{title} {}{}", count(all.count(), "time"), self.whose(&all.keys));
                let mut diagnosis = about(kind, code, title, story.to_owned(), &rule.item);
                let is_certain = kind == Kind::Note;
                let first =
                    all.first.iter().map(|it| (self.concession(it, is_certain), it.firings));
                note_first(&mut diagnosis, first, false, all.count());
                told.push(diagnosis);
            };
            if gave_way.count() > 0 {
                let higher = gave_way.to.keys().map(|&it| english.name(&self.spec[it].item));
                let title = format!("{name} gave way to {}", list(higher, "and"));
                let story = "That is no violation: a rule that overrides it stood in its way.";
                tell(Kind::Note, "gave-way", title, story, gave_way);
            }
            if unjudged.count() > 0 {
                let story = "A demand with no deadline gives way from the start of a prohibition \
                    that never ends. Only the end of the run shows which one that is, and that is \
                    too late to follow an `if overridden` from there. A deadline on the demand \
                    settles this.";
                tell(
                    Kind::Unknown,
                    "unjudged",
                    format!("{name} could not be judged"),
                    story,
                    unjudged,
                );
            }
        }
        told
    }

    fn concession(&self, concession: &Concession, is_certain: bool) -> String {
        let &Concession { key, fired, firings, time, line, ground } = concession;
        let (event, higher) =
            (&self.spec[ground.event].item.name, &self.spec[ground.higher].item.name);
        let place = line.map_or_else(|| self.show(time), |line| self.place((time, line)));
        let failure = match (ground.kind, ground.is_endless) {
            (DutyKind::Prohibition, _) => format!("{event} happened at {place}"),
            (DutyKind::Demand, false) => format!("{event} was due by {}", self.show(time)),
            (DutyKind::Demand, true) => format!("{event} had not come by {}", self.show(time)),
        };
        let reason = match (ground.kind, ground.is_endless) {
            _ if ground.is_in_doubt => {
                format!("and the `if overridden` of {higher} may have stood in the way")
            }
            _ if !is_certain => format!("and {higher} forbade it from some time on"),
            (DutyKind::Prohibition, _) => format!("to meet a demand of {higher}"),
            (DutyKind::Demand, false) => format!("when {higher} stood in its way"),
            (DutyKind::Demand, true) => format!("and {higher} forbade it for good"),
        };
        format!("{}; {failure}, {reason}", self.firing(key, fired, firings))
    }

    /// Adds the fields that a rule has in a file with priorities.
    pub(super) fn with_priorities(&self, mut entry: Value, record: &Record) -> Value {
        if self.spec.priorities.is_empty() {
            return entry;
        }
        entry["gave_way_to"] = Value::from_iter(record.gave_way.to.iter().map(|(&rule, times)| {
            let Item { name, line, .. } = &self.spec[rule].item;
            json!({"name": name, "line": line, "times": times})
        }));
        let both = [("gave_way", &record.gave_way, true), ("unjudged", &record.unjudged, false)];
        for (field, all, is_certain) in both {
            entry[field] = json!(all.count());
            entry[format!("{field}_firings")] =
                all.first.iter().map(|it| self.example(it, is_certain)).collect();
            entry = self.with_keys(entry, &format!("{field}_for"), &all.keys);
        }
        entry
    }

    fn example(&self, concession: &Concession, is_certain: bool) -> Value {
        let &Concession { key, fired, firings, time, line, ground } = concession;
        let higher = &self.spec[ground.higher].item;
        let entry = json!({
            "fired": position(fired), "firings": firings, "time": time, "line": line,
            "message": self.concession(concession, is_certain),
            "event": self.spec[ground.event].item.name, "kind": kind(ground.kind),
            "to": {"name": higher.name, "line": higher.line},
        });
        self.with_key(entry, key)
    }
}
