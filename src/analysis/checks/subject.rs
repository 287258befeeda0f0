//! The five checks, and the items that each is asked of.

use crate::sleec::spec::{Behaviour, Item, RuleId, Spec};

/// One of the five checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// No trace obeys all rules and fires this one.
    Vacuous,
    /// In some situation this rule and others cannot all be obeyed.
    Situational,
    /// No trace obeys the other rules and breaks this one.
    Redundancy,
    /// No trace obeys all rules and shows this purpose.
    Restrictiveness,
    /// Some trace obeys all rules and shows this concern.
    Insufficiency,
}

impl Check {
    /// Every check, in the order of a report.
    pub const ALL: &[Check] = &[
        Check::Vacuous,
        Check::Situational,
        Check::Redundancy,
        Check::Restrictiveness,
        Check::Insufficiency,
    ];

    /// Its name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Check::Vacuous => "vacuous",
            Check::Situational => "situational",
            Check::Redundancy => "redundancy",
            Check::Restrictiveness => "restrictiveness",
            Check::Insufficiency => "insufficiency",
        }
    }

    /// The rules, purposes or concerns that this check is about.
    pub(crate) fn subjects(self, spec: &Spec) -> impl Iterator<Item = Subject> {
        let count = match self {
            Check::Restrictiveness => spec.purposes.len(),
            Check::Insufficiency => spec.concerns.len(),
            _ => spec.rules.len(),
        };
        (0..count).map(move |index| Subject { check: self, index })
    }
}

/// A check, and the rule, purpose or concern that it is asked of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Subject {
    pub check: Check,
    /// Its place among the rules, the purposes or the concerns.
    pub index: usize,
}

impl Subject {
    /// Those of all five checks, in the order of [`Check::ALL`].
    pub fn all(spec: &Spec) -> Vec<Subject> {
        Check::ALL.iter().flat_map(|check| check.subjects(spec)).collect()
    }

    pub fn item(self, spec: &Spec) -> &Item {
        self.behaviour(spec).map_or_else(|| &spec.rules[self.index].item, |it| &it.item)
    }

    pub fn behaviour(self, spec: &Spec) -> Option<&Behaviour> {
        match self.check {
            Check::Restrictiveness => Some(&spec.purposes[self.index]),
            Check::Insufficiency => Some(&spec.concerns[self.index]),
            _ => None,
        }
    }

    pub fn rule(self) -> Option<RuleId> {
        let is_rule = !matches!(self.check, Check::Restrictiveness | Check::Insufficiency);
        is_rule.then_some(RuleId::new(self.index))
    }
}
