//! Which events and measures are the system's, and which the environment's.

use super::{Actor, EventId, MeasureId, Spec, Ties};

#[derive(Clone, Debug, Default)]
pub(crate) struct Sides {
    events: Vec<bool>,
    measures: Vec<bool>,
}

impl Sides {
    /// An event that is not declared is the system's if a rule demands or forbids it, or if an event
    /// of the system brings it.
    pub fn new(spec: &Spec, ties: &Ties) -> Self {
        let is_system = |actor| actor == Some(Actor::System);
        let mut events: Vec<_> = spec.events.iter().map(|it| is_system(it.actor)).collect();
        for duty in spec.rules.iter().flat_map(|rule| rule.norm.obligations()) {
            events[duty.event.id.index()] |= spec[duty.event.id].actor.is_none();
        }
        let own = (0..events.len()).filter(|&it| events[it]).map(EventId::new);
        for event in ties.all_brought(own) {
            events[event.index()] |= spec[event].actor.is_none();
        }
        Sides { events, measures: spec.measures.iter().map(|it| is_system(it.actor)).collect() }
    }

    pub fn system_does(&self, event: EventId) -> bool {
        self.events[event.index()]
    }

    pub fn system_sets(&self, measure: MeasureId) -> bool {
        self.measures[measure.index()]
    }
}
