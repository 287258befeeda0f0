//! Guessing a past in which conditions come out as wanted.

use super::Guess;
use crate::analysis::checks::graph::Link;
use crate::sleec::spec::{Condition, ConditionKind, Past};
use crate::sleec::trace::{Reader, State, Time};

impl<'g> Guess<'g> {
    /// The states before a time, if one of these conditions reads them.
    pub(super) fn past_for(
        &self,
        time: Time,
        mut read: impl Iterator<Item = &'g Condition>,
    ) -> Vec<State> {
        match read.any(Condition::reads_the_past) {
            true => self.states.range(..time).map(|it| it.1.state.clone()).collect(),
            false => Vec::new(),
        }
    }

    /// Gives conditions their truths, if need be by adding earlier events. Those stay if it fails.
    pub(super) fn arrange(&mut self, time: Time, wanted: &[(&'g Condition, bool)]) -> bool {
        self.steer(time, wanted.iter().copied())
            || wanted.iter().any(|it| it.0.reads_the_past())
                && wanted.iter().all(|&(it, truth)| self.prepare(time, it, truth).is_some())
                && self.steer(time, wanted.iter().copied())
    }

    fn prepare(&mut self, time: Time, condition: &'g Condition, truth: bool) -> Option<()> {
        if self.steer(time, [(condition, truth)]) {
            return Some(());
        }
        let just_before = time.checked_sub(1)?.max(self.earliest);
        match &condition.kind {
            ConditionKind::Not(inner) => self.prepare(time, inner, !truth),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                match matches!(condition.kind, ConditionKind::All(_)) == truth {
                    true => parts.iter().try_for_each(|it| self.prepare(time, it, truth)),
                    false => parts.iter().find_map(|it| self.prepare(time, it, truth)),
                }
            }
            ConditionKind::Past(Past::Rises(inner)) if truth => self.prepare(time, inner, true),
            ConditionKind::Past(Past::Fluent(fluent)) => {
                self.add(if truth { &fluent.from } else { &fluent.until }.first()?.id, just_before)
            }
            ConditionKind::Past(past) => {
                let (counted, comparison, constant) = past.as_count()?;
                let earlier = self.past_for(time, [condition].into_iter());
                let now = Reader::of(&earlier).count(counted, &self.states[&time].state);
                let wanted = (now..=constant + 1)
                    .find(|it| comparison.accepts(it.cmp(&constant)) == truth)?;
                let free = (Time::MIN..time)
                    .rev()
                    .filter(|&it| !self.occurrences.contains(&(counted.event.id, it)));
                let times: Vec<_> = free.take((wanted - now) as usize).collect();
                times.into_iter().try_for_each(|it| self.put(counted.event.id, it))
            }
            _ => None,
        }
    }

    /// Looks at the rules with `becomes true` in one more state. Says whether there was one.
    pub(super) fn follow_rises(&mut self) -> Option<bool> {
        let (spec, scope) = (self.spec, self.scope);
        let links = self.guesser.graph.ever_present().filter(|&it| scope.holds(it));
        let mut rules = links.map_while(Link::rule).map(|it| &spec[it]).peekable();
        let next =
            rules.peek().and_then(|_| self.states.keys().find(|it| !self.risen.contains(it)));
        let Some(&time) = next else { return Some(false) };
        self.risen.insert(time);
        for rule in rules {
            if self.has_to_fire(&rule.trigger, time) {
                self.meet(rule.norm.response()?, time)?;
            }
        }
        Some(true)
    }
}
