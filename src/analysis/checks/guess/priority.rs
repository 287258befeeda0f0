//! Guessing that a rule gives way. Whether a higher rule really is in its way is left to the replay.

use super::Guess;
use crate::sleec::obligation::{Norm, Obligation};
use crate::sleec::spec::{Rule, RuleId};
use crate::sleec::trace::Time;

impl<'g> Guess<'g> {
    /// Takes a duty that fails at this time to be excused.
    pub(super) fn give_way(&mut self, duty: &'g Obligation, time: Time) -> Option<()> {
        duty.may_be_excused.then_some(())?;
        duty.if_overridden.as_deref().map_or(Some(()), |then| self.meet(then, time))
    }

    /// A guard's event happens, and no measure keeps its condition false.
    pub(super) fn keep_guard(
        &mut self,
        guard: &'g Rule,
        prohibition: &'g Obligation,
        time: Time,
    ) -> Option<()> {
        let is_lifted =
            guard.trigger.condition.as_ref().is_some_and(|it| self.arrange(time, &[(it, false)]));
        if is_lifted { Some(()) } else { self.give_way(prohibition, time) }
    }

    /// Has a firing fail, and one of the higher rules fire at that instant.
    pub(super) fn block(&mut self, rule: &'g Rule, higher: &[RuleId]) -> Option<()> {
        self.fire(&rule.trigger, 0)?;
        let (duty, time) = match &rule.norm {
            Norm::Response(response) => self.violate(response, 0)?,
            Norm::Guard(prohibition) => (prohibition, 0),
        };
        let obstacle = duty.obstacles.iter().find(|it| higher.contains(&it.rule))?;
        let higher = &self.spec[obstacle.rule];
        match higher.is_guard() {
            true => higher
                .trigger
                .condition
                .iter()
                .all(|it| self.arrange(time, &[(it, true)]))
                .then_some(()),
            false => self.fire(&higher.trigger, time),
        }
    }
}
