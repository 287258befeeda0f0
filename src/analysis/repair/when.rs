//! The circumstances in which a duty applies.

use itertools::Itertools;

use crate::analysis::explain::English;
use crate::base::wording::list;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{Condition, ConditionKind, Defeater, MeasureKind, Rule, Spec, Trigger};

/// A patch that had to name more defeaters than this would be of no use to anyone.
const MOST_DEFEATERS: usize = 8;

/// Conditions that all have the given truths.
#[derive(Clone, Default)]
pub(super) struct When<'s>(pub Vec<(&'s Condition, bool)>);

impl<'s> When<'s> {
    /// That a condition has this truth, split into as many parts as must all hold.
    pub fn that(condition: &'s Condition, truth: bool) -> Self {
        When(match (&condition.kind, truth) {
            (ConditionKind::Not(inner), _) => return When::that(inner, !truth),
            (ConditionKind::All(parts), true) | (ConditionKind::Any(parts), false) => {
                parts.iter().flat_map(|part| When::that(part, truth).0).collect()
            }
            _ => vec![(condition, truth)],
        })
    }

    /// What holds when a trigger fires. For `c becomes true` that is `c`, since only a trigger can
    /// say the rest.
    pub fn of(trigger: &'s Trigger) -> Self {
        let condition = trigger.rising().or(trigger.condition.as_ref());
        condition.map_or_else(When::default, |it| When::that(it, true))
    }

    /// That the defeater at this place decides, or with `None`, that none does.
    pub fn deciding(defeaters: &'s [Defeater<Node>], place: Option<usize>) -> Self {
        let own = place.map(|it| When::that(&defeaters[it].condition, true));
        let later = defeaters[place.map_or(0, |it| it + 1)..].iter().take(MOST_DEFEATERS);
        let later = later.map(|it| When::that(&it.condition, false));
        When(own.into_iter().chain(later).flat_map(|it| it.0).collect())
    }

    pub fn and(&self, other: &When<'s>) -> Self {
        When([&self.0[..], &other.0].concat())
    }

    pub fn is_always(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it reads the past or a decimal, as only wfcheck can.
    pub fn needs_own_syntax(&self, spec: &Spec) -> bool {
        self.0.iter().any(|(condition, _)| {
            condition.reads_the_past()
                || condition.measures().iter().any(|&it| spec[it].kind == MeasureKind::Decimal)
        })
    }

    pub fn in_english(&self, english: &English) -> String {
        let is_nested = self.0.len() > 1;
        list(self.0.iter().map(|&(it, truth)| english.signed(it, truth, is_nested)).unique(), "and")
    }
}

/// Each duty of a response, with what the defeaters must say at its start for it to apply.
pub(super) fn duties<'s>(response: &'s Node, when: &When<'s>) -> Vec<(&'s Obligation, When<'s>)> {
    match response {
        Node::One(duty) => {
            let later = duty.fallback.iter().flat_map(|fallback| duties(fallback, when));
            [(duty, when.clone())].into_iter().chain(later).collect()
        }
        Node::AnyOf(ways) => ways.iter().flat_map(|way| duties(way, when)).collect(),
        Node::Defeasible { default, defeaters } => {
            let mut all = duties(default, &when.and(&When::deciding(defeaters, None)));
            for (place, defeater) in defeaters.iter().enumerate() {
                let when = when.and(&When::deciding(defeaters, Some(place)));
                all.extend(defeater.response.iter().flat_map(|branch| duties(branch, &when)));
            }
            all
        }
    }
}

/// Every defeater of a rule, however deep.
pub(super) fn defeaters(rule: &Rule) -> impl Iterator<Item = &Defeater<Node>> {
    rule.norm.responses().flat_map(Node::defeaters)
}
