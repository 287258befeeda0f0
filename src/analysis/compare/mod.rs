//! Compares two versions of a specification by the traces that they allow. Nothing here does I/O.

mod align;
mod declarations;
mod findings;
mod merge;
mod partners;
mod priorities;
mod renaming;
mod restate;
mod variants;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub(crate) use align::{Refusal, Versions, Widening};
pub(crate) use findings::{Change, Origin, changes};
pub(crate) use partners::Partners;
pub(crate) use priorities::{Precedence, Shift, ShiftKind};
pub(crate) use renaming::Sort;
pub(crate) use variants::allows_all_of;

use crate::analysis::checks::{self, Cause, Control, Implication, Link, Settings};
use crate::sleec::format::Meaning;
use crate::sleec::spec::{Behaviour, Ranking, Spec};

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

/// A value for the old side, and one for the new.
pub(crate) fn sides<T>(each: impl FnMut(Side) -> T) -> [T; 2] {
    [Side::Old, Side::New].map(each)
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
    /// This side's specification, over the declarations of `merged`.
    pub restated: Spec,
    /// One for each item that the other side does not have in the same form, in file order.
    pub answers: Vec<Answer>,
}

pub(crate) struct Answer {
    pub in_own: Link,
    pub in_merged: Link,
    pub implication: Implication,
}

pub(crate) struct Comparison<'s> {
    pub versions: &'s Versions,
    /// The old side's items, then the new side's.
    pub directions: [Direction<'s>; 2],
    pub rules: Partners,
    forms: [Vec<merge::Form>; 2],
    rankings: [Ranking; 2],
}

impl<'s> Comparison<'s> {
    pub fn of(versions: &'s Versions, settings: &Settings, control: Control) -> Self {
        let direction = |side| Direction::of(side, versions, settings, control);
        let (old, new) = rayon::join(|| direction(Side::Old), || direction(Side::New));
        let forms = merge::forms([&old.restated, old.other]);
        let rules = sides(|side| {
            let rules = versions.spec(side).rules.iter().zip(side.of(forms.each_ref()));
            rules.map(|(rule, form)| (rule.item.name.as_str(), form.text)).collect()
        });
        let rules = Partners::new(Sort::Rule, rules, &versions.renaming);
        let rankings = sides(|side| Ranking::new(&versions.spec(side).priorities));
        Comparison { versions, directions: [old, new], rules, forms, rankings }
    }

    /// A side's specification, with the ids that the new one has for its declarations.
    fn in_common_ids(&self, side: Side) -> &Spec {
        side.of([&self.directions[0].restated, self.directions[0].other])
    }

    /// Pairs the concerns or the purposes, as `list` chooses.
    pub fn behaviours(&self, sort: Sort, list: fn(&Spec) -> &[Behaviour]) -> Partners {
        let mut texts = FxHashMap::default();
        let items = sides(|side| {
            let all = list(self.in_common_ids(side)).iter();
            all.map(|it| (&*it.item.name, merge::number(&mut texts, Meaning::of_behaviour(it))))
                .collect()
        });
        Partners::new(sort, items, &self.versions.renaming)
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
    fn of(side: Side, versions: &'s Versions, settings: &Settings, control: Control) -> Self {
        let (own, other) = (versions.spec(side), versions.spec(side.other()));
        let mut merged = other.clone();
        let restated = merge::adopt(&mut merged, own, side);
        let added = merge::add_items(&mut merged, &restated);
        let in_merged = added.iter().map(|it| it.1).collect_vec();
        let given = Cause {
            rules: other.rule_ids().collect(),
            relations: other.relation_ids().collect(),
            may_be_smaller: false,
        };
        let implications = checks::implications(&merged, &given, &in_merged, settings, control);
        let answers = (added.into_iter().zip(implications))
            .map(|((in_own, in_merged), implication)| Answer { in_own, in_merged, implication });
        Direction { side, own, other, merged, restated, answers: answers.collect() }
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
