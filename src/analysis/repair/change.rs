//! What differs between a specification and a patched one.

use itertools::Itertools;

use crate::analysis::checks::Subject;
use crate::sleec::spec::{Obstacle, RuleId, Sides, Spec, Ties, Trigger};

/// A patch removes at most one rule, and its new rules stand last. Rules have their ids in the
/// patched text, unless it says otherwise.
pub(super) struct Change {
    /// By its id in the original.
    pub removed: Option<RuleId>,
    /// The rules whose text is new.
    pub edited: Vec<RuleId>,
    /// The rules that may give way to more than before.
    pub lowered: Vec<RuleId>,
    /// The other rules whose meaning rests on something that has changed.
    pub dependent: Vec<RuleId>,
    /// Whether some event has passed from the system to the environment, or back.
    pub moves_an_event: bool,
}

impl Change {
    pub fn new(before: &Spec, after: &Spec, removed: Option<RuleId>) -> Self {
        let (edited, lowered, dependent) = Default::default();
        let mut change = Change { removed, edited, lowered, dependent, moves_an_event: false };
        let text = |spec: &'_ Spec, rule: RuleId| spec[rule].item.span.range();
        let is_edited = |&rule: &RuleId| {
            let old = change.old(rule);
            old.index() >= before.rules.len()
                || before.source.text()[text(before, old)] != after.source.text()[text(after, rule)]
        };
        change.edited = after.rule_ids().filter(is_edited).collect();
        let (old_ties, new_ties) = (Ties::new(before), Ties::new(after));
        for rule in after.rule_ids().filter(|it| !change.edited.contains(it)) {
            let (old, new) = (&before[change.old(rule)].norm, &after[rule].norm);
            let had = old.obstacles().collect_vec();
            let has = new
                .obstacles()
                .map(|it| Obstacle { rule: change.old(it.rule), ..it })
                .collect_vec();
            // Whether the system can count on an `until` event depends on all rules.
            let mut ends = new.obligations().into_iter().filter_map(|it| it.until());
            if has.iter().any(|it| !had.contains(it)) {
                change.lowered.push(rule);
            }
            if had.iter().any(|it| !has.contains(it))
                || after.superiors(rule).iter().any(|it| change.edited.contains(it))
                || ends.any(|it| old_ties.can_count_on(it.id) != new_ties.can_count_on(it.id))
            {
                change.dependent.push(rule);
            }
        }
        // A higher rule's `if overridden` is in force whenever that rule gives way.
        let rests_on_lowered =
            |&it: &RuleId| after.superiors(it).iter().any(|it| change.lowered.contains(it));
        change.dependent.extend(after.rule_ids().filter(rests_on_lowered).collect_vec());
        let (old, new) = (Sides::new(before, &old_ties), Sides::new(after, &new_ties));
        change.moves_an_event =
            before.event_ids().any(|it| old.system_does(it) != new.system_does(it));
        change
    }

    /// Every rule whose meaning may not be as before, sorted.
    pub fn rules(&self) -> Vec<RuleId> {
        self.edited
            .iter()
            .chain(&self.lowered)
            .chain(&self.dependent)
            .copied()
            .sorted()
            .dedup()
            .collect()
    }

    /// Their triggers in both texts, and that of the removed rule.
    pub fn triggers<'s>(&self, before: &'s Spec, after: &'s Spec) -> Vec<&'s Trigger> {
        let old = self.rules().into_iter().map(|it| self.old(it)).chain(self.removed);
        let old = old.filter_map(|it| before.rules.get(it.index()));
        old.chain(self.rules().into_iter().map(|it| &after[it])).map(|it| &it.trigger).collect()
    }

    /// The id that a rule has in the original. A new rule's is past the end.
    pub fn old(&self, rule: RuleId) -> RuleId {
        RuleId::new(rule.index() + usize::from(self.removed.is_some_and(|it| it <= rule)))
    }

    pub fn old_subject(&self, subject: Subject) -> Subject {
        Subject {
            index: subject.rule().map_or(subject.index, |it| self.old(it).index()),
            ..subject
        }
    }

    /// The ids that these rules of the original have now, but for the removed one.
    pub fn now(&self, rules: &[RuleId]) -> Vec<RuleId> {
        let left = rules.iter().filter(|&&it| Some(it) != self.removed);
        left.map(|it| {
            RuleId::new(it.index() - usize::from(self.removed.is_some_and(|gone| gone < *it)))
        })
        .collect()
    }
}
