//! Compares two versions of a specification by the traces that they allow. Nothing here does I/O.

mod declarations;
mod findings;
mod merge;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub(crate) use declarations::mismatches;
pub(crate) use findings::{Change, changes};

use crate::analysis::checks::{self, Cause, Control, Implication, Link, Settings};
use crate::sleec::format::Meaning;
use crate::sleec::spec::{RelationId, RuleId, Spec};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Old,
    New,
}

impl Side {
    pub fn name(self) -> &'static str {
        self.of(["old", "new"])
    }

    pub fn other(self) -> Side {
        self.of([Side::New, Side::Old])
    }

    pub fn of<T>(self, [old, new]: [T; 2]) -> T {
        if self == Side::Old { old } else { new }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Equivalent,
    Different,
    Unknown,
}

/// Which rules and relations of one side follow from the other side.
pub(crate) struct Direction<'s> {
    pub side: Side,
    pub own: &'s Spec,
    pub other: &'s Spec,
    /// The other side's specification, followed by the items that only this side has.
    pub merged: Spec,
    /// One for each item that the other side does not have in the same form, in file order.
    pub answers: Vec<Answer>,
}

pub(crate) struct Answer {
    pub in_own: Link,
    pub in_merged: Link,
    pub implication: Implication,
}

pub(crate) struct Comparison<'s> {
    /// The old side's items, then the new side's.
    pub directions: [Direction<'s>; 2],
}

impl<'s> Comparison<'s> {
    /// The two must have no [`mismatches`].
    pub fn of(specs: [&'s Spec; 2], settings: &Settings, control: Control) -> Self {
        let direction = |side| Direction::of(side, specs, settings, control);
        let directions = rayon::join(|| direction(Side::Old), || direction(Side::New));
        Comparison { directions: directions.into() }
    }

    pub fn outcome(&self) -> Outcome {
        if self.directions.iter().any(|it| it.differences() > 0) {
            Outcome::Different
        } else if self.directions.iter().any(|it| it.unknowns() > 0) {
            Outcome::Unknown
        } else {
            Outcome::Equivalent
        }
    }
}

impl<'s> Direction<'s> {
    fn of(side: Side, specs: [&'s Spec; 2], settings: &Settings, control: Control) -> Self {
        let (own, other) = (side.of(specs), side.other().of(specs));
        let mut merged = other.clone();
        let (rules, relations) = merge::adopt(&mut merged, own);
        let known: FxHashSet<_> = (other.rules.iter().map(Meaning::of_rule))
            .chain(other.relations.iter().map(Meaning::of_relation))
            .collect();
        let (mut in_own, mut in_merged) = (Vec::new(), Vec::new());
        for (index, rule) in rules.into_iter().enumerate() {
            if !known.contains(&Meaning::of_rule(&rule)) {
                in_own.push(Link::Rule(RuleId::new(index)));
                in_merged.push(Link::Rule(RuleId::new(merged.rules.len())));
                merged.rules.push(rule);
            }
        }
        for (index, relation) in relations.into_iter().enumerate() {
            if !known.contains(&Meaning::of_relation(&relation)) {
                in_own.push(Link::Relation(RelationId::new(index)));
                in_merged.push(Link::Relation(RelationId::new(merged.relations.len())));
                merged.relations.push(relation);
            }
        }
        let given = Cause {
            rules: other.rule_ids().collect(),
            relations: other.relation_ids().collect(),
            may_be_smaller: false,
        };
        let implications = checks::implications(&merged, &given, &in_merged, settings, control);
        let answers = itertools::izip!(in_own, in_merged, implications)
            .map(|(in_own, in_merged, implication)| Answer { in_own, in_merged, implication });
        Direction { side, own, other, merged, answers: answers.collect() }
    }

    pub fn differences(&self) -> usize {
        self.answers.iter().filter(|it| matches!(it.implication, Implication::Fails { .. })).count()
    }

    pub fn unknowns(&self) -> usize {
        self.answers.iter().filter(|it| matches!(it.implication, Implication::Unknown(_))).count()
    }

    /// The other side's rules and relations, over the declarations of both.
    pub fn allowing(&self) -> Spec {
        let mut spec = self.merged.clone();
        spec.rules.truncate(self.other.rules.len());
        spec.relations.truncate(self.other.relations.len());
        spec
    }
}
