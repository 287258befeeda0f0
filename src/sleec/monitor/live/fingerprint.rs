//! Tells whether a saved state belongs to these rules, whatever their layout and comments.
//!
//! Saved states hold these digests, so a change to what goes into one needs a new version of that
//! format.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::wording::list;
use crate::sleec::spec::{
    Actor, Condition, ConditionKind, DutyKind, EventRef, Limit, LookBack, MeasureKind, Number,
    Past, RelationKind, Response, Rule, Spec, Trigger,
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    definitions: String,
    /// The name and the digest of each.
    rules: Vec<(String, String)>,
    relations: String,
}

/// The first 64 bits of the SHA-256, in hexadecimal.
pub(super) fn digest(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Fingerprint {
    pub fn of(spec: &Spec) -> Self {
        let (writer, actor) = (Writer(spec), |it| match it {
            Some(Actor::System) => "system",
            Some(Actor::Environment) => "environment",
            None => "",
        });
        let events = spec.events.iter().map(|it| format!("{} {}", it.item.name, actor(it.actor)));
        let measures = spec.measures.iter().map(|it| {
            let kind = match &it.kind {
                MeasureKind::Boolean => "boolean".to_owned(),
                MeasureKind::Numeric => "numeric".to_owned(),
                MeasureKind::Decimal => "decimal".to_owned(),
                MeasureKind::Scale(levels) => format!("({})", levels.join(" ")),
            };
            format!("{}: {kind} {}", it.item.name, actor(it.actor))
        });
        let rules = spec.rules.iter().map(|it| (it.item.name.clone(), digest(&writer.rule(it))));
        Fingerprint {
            definitions: digest(&events.chain(measures).sorted().join(";")),
            rules: rules.collect(),
            relations: digest(&spec.relations.iter().map(|it| writer.relation(&it.kind)).join(";")),
        }
    }

    /// How the rules have changed since these, if they have.
    pub fn difference_to(&self, now: &Fingerprint) -> Option<String> {
        let has_name = |all: &Fingerprint, name: &String| all.rules.iter().any(|it| it.0 == *name);
        let changed = now.rules.iter().filter(|it| !self.rules.contains(it)).map(|(name, _)| {
            format!("{name} {}", if has_name(self, name) { "has changed" } else { "is new" })
        });
        let gone = self.rules.iter().filter(|it| !has_name(now, &it.0));
        let mut all = changed.chain(gone.map(|it| format!("{} is gone", it.0))).collect_vec();
        if all.is_empty() && self.rules != now.rules {
            all.push("the rules stand in another order".to_owned());
        }
        if self.definitions != now.definitions {
            all.push("the events or measures have changed".to_owned());
        }
        if self.relations != now.relations {
            all.push("the relations have changed".to_owned());
        }
        (!all.is_empty()).then(|| list(all, "and"))
    }
}

/// Writes what an item means, as nested lists.
struct Writer<'s>(&'s Spec);

fn node(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    format!("({head} {})", parts.into_iter().join(" "))
}

impl Writer<'_> {
    fn event(&self, event: &EventRef) -> String {
        self.0[event.id].item.name.clone()
    }

    fn rule(&self, rule: &Rule) -> String {
        let later = rule.if_overridden.iter().map(|it| self.response(&it.response));
        let parts = [self.trigger(&rule.trigger), self.response(&rule.response)];
        node(if rule.is_guard() { "never" } else { "when" }, parts.into_iter().chain(later))
    }

    fn trigger(&self, trigger: &Trigger) -> String {
        let condition = trigger.condition.iter().map(|it| self.condition(it));
        node("on", trigger.event.iter().map(|it| self.event(it)).chain(condition))
    }

    fn response(&self, response: &Response) -> String {
        match response {
            Response::Choice(ways) => node("else", ways.iter().map(|it| self.response(it))),
            Response::Defeasible { default, defeaters } => {
                let each = defeaters.iter().map(|it| {
                    node(
                        &self.condition(&it.condition),
                        it.response.iter().map(|it| self.response(it)),
                    )
                });
                node("unless", [self.response(default)].into_iter().chain(each))
            }
            Response::Duty(duty) => {
                let limit = match duty.limit {
                    Limit::Now => "now",
                    Limit::Within { .. } => "within",
                    Limit::Eventually(_) => "eventually",
                    Limit::Every { .. } => "every",
                };
                let higher = duty.obstacles.iter().map(|it| self.0[it.rule].item.name.clone());
                let parts = [
                    self.event(&duty.event),
                    node(limit, duty.limit.durations().map(|it| self.number(&it.seconds))),
                    node("until", duty.until.iter().map(|it| self.event(it))),
                    node("otherwise", duty.fallback.iter().map(|it| self.response(it))),
                    node("under", higher.sorted().dedup()),
                ];
                node(if duty.kind == DutyKind::Demand { "do" } else { "not" }, parts)
            }
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        let all = |head, parts: &[Condition]| node(head, parts.iter().map(|it| self.condition(it)));
        let events = |head, all: &[EventRef]| node(head, all.iter().map(|it| self.event(it)));
        let counted = |it: &LookBack| {
            node(&self.event(&it.event), it.within.iter().map(|it| self.number(&it.seconds)))
        };
        match &condition.kind {
            ConditionKind::Constant(truth) => truth.to_string(),
            ConditionKind::Measure(measure) => self.0[*measure].item.name.clone(),
            ConditionKind::Not(inner) => node("not", [self.condition(inner)]),
            ConditionKind::All(parts) => all("and", parts),
            ConditionKind::Any(parts) => all("or", parts),
            ConditionKind::Same(left, right) => {
                node("same", [left, right].map(|it| self.condition(it)))
            }
            ConditionKind::Compare(left, comparison, right) => {
                node(comparison.sign(), [left, right].map(|it| self.number(it)))
            }
            ConditionKind::Past(Past::Rises(inner)) => node("rises", [self.condition(inner)]),
            ConditionKind::Past(Past::Happened(it)) => node("happened", [counted(it)]),
            ConditionKind::Past(Past::Count(it, comparison, constant)) => {
                node(comparison.sign(), [node("count", [counted(it)]), constant.to_string()])
            }
            ConditionKind::Past(Past::Fluent(it)) => {
                let parts = [events("from", &it.from), events("until", &it.until)];
                node(&format!("{} {}", it.item.name, it.is_initially_true), parts)
            }
        }
    }

    fn number(&self, number: &Number) -> String {
        match number.unscaled() {
            Number::Constant(value) => value.to_string(),
            Number::Decimal(value) => value.to_string(),
            Number::Measure(measure) => self.0[*measure].item.name.clone(),
            Number::Sum(parts) => node("+", parts.iter().map(|it| self.number(it))),
            Number::Product(parts) => node("*", parts.iter().map(|it| self.number(it))),
            Number::Abs(inner) => node("abs", [self.number(inner)]),
        }
    }

    fn relation(&self, relation: &RelationKind) -> String {
        let (head, rest) = match relation {
            RelationKind::Witness(..) => ("witness", Vec::new()),
            RelationKind::Equal(..) => ("equal", Vec::new()),
            RelationKind::MutualExclusive(..) => ("exclusive", Vec::new()),
            RelationKind::HappenBefore(..) => ("before", Vec::new()),
            RelationKind::Invariant(_) => ("invariant", Vec::new()),
            RelationKind::Includes(..) => ("includes", Vec::new()),
            RelationKind::Causation(..) => ("causation", Vec::new()),
            RelationKind::HoldsUntil { start, end, .. } => {
                ("until", [start].into_iter().chain(end).map(|it| self.trigger(it)).collect())
            }
            RelationKind::HoldsFor { duration, .. } => {
                ("for", vec![self.number(&duration.seconds)])
            }
        };
        let events = relation.events().into_iter().map(|it| self.0[it].item.name.clone());
        let conditions = relation.conditions().into_iter().map(|it| self.condition(it));
        node(head, events.chain(conditions).chain(rest))
    }
}
