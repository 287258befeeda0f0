//! Whether a trace satisfies a relation, and what relations bring into a state.

use super::{Replay, State};
use crate::sleec::spec::{
    Condition, EventId, EventRef, RelationId, RelationKind, RuleId, Ties, Trigger,
};

impl Replay<'_> {
    pub fn satisfies(&self, relation: RelationId) -> bool {
        let states = &self.trace.states;
        let with = |event: &EventRef| self.states_with(event.id, 0);
        let holds = |condition: &Condition, state: &State| self.reader.holds(condition, state);
        let from =
            |start: &State| &states[states.partition_point(|state| state.time < start.time)..];
        match &self.spec[relation].kind {
            RelationKind::Witness(a, b) => with(a).all(|state| state.has(b.id)),
            RelationKind::Equal(a, b) => with(a).eq(with(b)),
            RelationKind::MutualExclusive(a, b) => with(a).all(|state| !state.has(b.id)),
            RelationKind::HappenBefore(a, b) => with(b)
                .next()
                .is_none_or(|later| with(a).next().is_some_and(|first| first.time < later.time)),
            RelationKind::Invariant(condition) => {
                states.iter().all(|state| holds(condition, state))
            }
            RelationKind::Includes(event, condition) => {
                with(event).all(|state| holds(condition, state))
            }
            RelationKind::Causation(event, condition) => {
                states.iter().all(|state| state.has(event.id) || !holds(condition, state))
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.firings(start).all(|start| {
                    (from(start).iter())
                        .take_while(|state| {
                            !end.as_ref().is_some_and(|end| self.reader.fires(end, state))
                        })
                        .all(|state| holds(condition, state))
                })
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.firings(start).all(|start| {
                    let end = self.reader.after(&duration.seconds, start);
                    (from(start).iter())
                        .take_while(|state| i128::from(state.time) < end)
                        .all(|state| holds(condition, state))
                })
            }
        }
    }

    /// The events of the last state that nothing accounts for: they fire none of these rules, come
    /// with no event that does, and follow from no `causation`.
    pub fn bystanders(&self, rules: &[RuleId], ties: &Ties) -> Vec<EventId> {
        let Some(last) = self.trace.states.last() else { return Vec::new() };
        let triggers = rules.iter().map(|&rule| &self.spec[rule].trigger);
        let firing = triggers.filter(|trigger| self.reader.fires(trigger, last));
        let brought = ties.all_brought(firing.flat_map(Trigger::causes));
        let is_caused =
            |event| ties.causes(event).iter().any(|cause| self.reader.holds(cause, last));
        let events = last.events.iter().copied();
        events.filter(|&event| !brought.contains(&event) && !is_caused(event)).collect()
    }
}
