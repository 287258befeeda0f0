//! Turns the monitor's advice for each run into one reply.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::json::{
    BrokenRule, Due, Forbidden, Guidance, ItemRef, KeyTask, MonitorReply, Permission, RelationRef,
    Value,
};
use crate::analysis::checks::monitor::{Act, Advice, Answer, Content, Refusal};
use crate::analysis::explain::MonitorWords;
use crate::sleec::monitor::log::Line;
use crate::sleec::spec::{EventId, RelationId, RuleId, Spec};
use crate::sleec::trace::{State, Time};

type Key = Option<String>;

struct Writer<'w> {
    spec: &'w Spec,
    words: &'w MonitorWords<'w>,
    line: &'w Line,
}

pub(crate) fn reply(spec: &Spec, words: &MonitorWords, answer: &Answer) -> MonitorReply {
    let writer = Writer { spec, words, line: &answer.line };
    match &answer.content {
        Content::Advice(all) => MonitorReply::Guidance(writer.guidance(all)),
        Content::Refusals(all) => MonitorReply::Permission(writer.permission(all.first())),
    }
}

/// The entries of all runs. One that the first run has holds for all, and so has no key.
fn merged<T: PartialEq>(
    all: &[(Key, Advice)],
    entries: impl Fn(&Advice) -> Vec<T>,
    key_of: fn(&mut T) -> &mut Key,
) -> Vec<T> {
    let mut merged = entries(&all[0].1);
    let common = merged.len();
    for (key, advice) in &all[1..] {
        for mut entry in entries(advice) {
            if !merged[..common].contains(&entry) {
                key_of(&mut entry).clone_from(key);
                merged.push(entry);
            }
        }
    }
    merged
}

impl Writer<'_> {
    fn time(&self, second: Time) -> i64 {
        second.saturating_mul(self.line.units_per_second)
    }

    fn event(&self, event: EventId) -> String {
        self.spec[event].item.name.clone()
    }

    fn rule(&self, rule: RuleId) -> ItemRef {
        ItemRef::new(&self.spec[rule].item)
    }

    fn relation(&self, relation: RelationId) -> RelationRef {
        RelationRef { line: self.spec[relation].line }
    }

    /// The key of a run, unless the line has named it.
    fn other_key(&self, key: &Key) -> Key {
        key.clone().filter(|_| self.line.key.is_none())
    }

    fn for_key(&self, key: &Key, text: String) -> String {
        match self.other_key(key) {
            Some(key) => format!("For {key}: {text}"),
            None => text,
        }
    }

    fn permission(&self, refusal: Option<&(Key, Refusal)>) -> Permission {
        let (asked, why) = (&self.line.events, refusal.map(|it| &it.1));
        Permission {
            time: self.time(self.line.time),
            allowed: refusal.is_none(),
            because: why.iter().flat_map(|it| &it.rules).map(|&it| self.rule(it)).collect(),
            message: match refusal {
                Some((key, why)) => self.for_key(key, self.words.refused(asked, why)),
                None => self.words.allowed(asked),
            },
            relations: why
                .iter()
                .flat_map(|it| &it.relations)
                .map(|&it| self.relation(it))
                .collect(),
            key: refusal.and_then(|it| self.other_key(&it.0)),
        }
    }

    /// There is at least one run.
    fn guidance(&self, all: &[(Key, Advice)]) -> Guidance {
        let each = || all.iter().map(|it| &it.1);
        let danger = |(key, advice): &(_, _)| Some(self.for_key(key, self.words.danger(advice)?));
        let busy = all.iter().filter(|it| all.len() > 1 && !it.1.acts.is_empty());
        let task = |(key, advice): &(Key, Advice)| KeyTask {
            key: key.clone(),
            do_now: advice.events().map(|it| self.event(it)).collect(),
            set: self.values(advice),
        };
        let contradicted = each().flat_map(|it| &it.contradicted).sorted().dedup();
        Guidance {
            time: self.time(self.line.time),
            safe: each().all(|it| it.danger.is_none()),
            do_now: each()
                .flat_map(Advice::events)
                .sorted()
                .dedup()
                .map(|it| self.event(it))
                .collect(),
            set: self.values(&all[0].1),
            next: each().filter_map(|it| it.next).min().map(|it| self.time(it)),
            due: merged(all, |it| self.due(it), |it| &mut it.key),
            forbidden: merged(all, |it| self.forbidden(it), |it| &mut it.key),
            broken: merged(all, |it| self.broken(it), |it| &mut it.key),
            message: all.iter().find_map(danger),
            contradicted: contradicted.map(|&it| self.relation(it)).collect(),
            notes: each().flat_map(|it| self.words.notes(it)).unique().collect(),
            do_now_for: busy.map(task).collect(),
        }
    }

    fn values(&self, advice: &Advice) -> BTreeMap<String, Value> {
        let values = advice.acts.iter().filter_map(|&act| {
            let Act::Set(measure, value) = act else { return None };
            let state = State { measures: vec![(measure, value)], ..State::default() };
            Some((self.spec[measure].item.name.clone(), Value::of(self.spec, measure, &state)))
        });
        values.collect()
    }

    fn due(&self, advice: &Advice) -> Vec<Due> {
        let due = advice.duties.iter().filter(|it| it.is_demand).map(|duty| Due {
            event: self.event(duty.event),
            by: duty.to.map(|it| self.time(it)),
            rule: self.rule(duty.rule),
            from: duty.from.map(|it| self.time(it)),
            until: duty.until.map(|it| self.event(it)),
            alternatives: duty.alternatives.iter().map(|&it| self.event(it)).collect(),
            avoidable: duty.has_way_out,
            key: None,
        });
        due.collect()
    }

    fn forbidden(&self, advice: &Advice) -> Vec<Forbidden> {
        let forbidden = advice.duties.iter().filter(|it| !it.is_demand).map(|duty| Forbidden {
            event: self.event(duty.event),
            to: duty.to.map(|it| self.time(it)),
            until: duty.until.map(|it| self.event(it)),
            rule: self.rule(duty.rule),
            from: duty.from.map(|it| self.time(it)),
            avoidable: duty.has_way_out,
            guard: duty.is_guard,
            key: None,
        });
        forbidden.collect()
    }

    fn broken(&self, advice: &Advice) -> Vec<BrokenRule> {
        let broken = advice.broken.iter().map(|it| BrokenRule {
            rule: self.rule(it.breach.rule),
            time: self.time(it.time),
            event: self.event(it.breach.event),
            key: None,
        });
        broken.collect()
    }
}
