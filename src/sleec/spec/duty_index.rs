//! Which rules demand or forbid each event.

use rustc_hash::FxHashMap;

use super::{DutyKind, EventId, RuleId, Spec};

pub(crate) struct DutyIndex(FxHashMap<(DutyKind, EventId), Vec<RuleId>>);

impl DutyIndex {
    pub fn new(spec: &Spec) -> Self {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (place, rule) in spec.rules.iter().enumerate() {
            for duty in rule.norm.obligations() {
                index.entry((duty.polarity(), duty.event.id)).or_default().push(RuleId::new(place));
            }
        }
        DutyIndex(index)
    }

    /// The rules with a duty of this kind on one of these events. A rule may come more than once.
    pub fn rules(&self, kind: DutyKind, events: &[EventId]) -> impl Iterator<Item = RuleId> {
        events.iter().flat_map(move |&event| self.rules_on(kind, event)).copied()
    }

    pub fn rules_on(&self, kind: DutyKind, event: EventId) -> &[RuleId] {
        self.0.get(&(kind, event)).map_or(&[], Vec::as_slice)
    }
}
