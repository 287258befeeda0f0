//! Which recorded states contradict a relation. Inserted states are not evidence, so they are not
//! looked at, and nor is a relation over a measure that has no value yet.

use super::instant::Instant;
use super::summary::{Contradictions, MOST_KEPT};
use crate::sleec::obligation::Reading;
use crate::sleec::spec::{EventRef, RelationKind, Spec};

pub(super) struct Relations<'s> {
    spec: &'s Spec,
    /// For each relation, the instant before which its condition must hold, or its second event
    /// may happen. That is all that it needs of the past.
    horizons: Vec<i128>,
    found: Vec<Contradictions>,
}

impl<'s> Relations<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let count = spec.relations.len();
        let found = vec![Contradictions::default(); count];
        Relations { spec, horizons: vec![i128::MIN; count], found }
    }

    pub fn step(&mut self, now: &Instant, line: u64) {
        let memories = self.horizons.iter_mut().zip(&mut self.found);
        for (relation, (horizon, found)) in self.spec.relations.iter().zip(memories) {
            if contradicts(now, &relation.kind, horizon) {
                found.count += 1;
                if found.first.len() < MOST_KEPT {
                    found.first.push((now.state.time, line));
                }
            }
        }
    }

    pub fn finish(self) -> Vec<Contradictions> {
        self.found
    }
}

fn contradicts(now: &Instant, relation: &RelationKind, horizon: &mut i128) -> bool {
    let time = i128::from(now.state.time);
    let has = |event: &EventRef| now.state.has(event.id);
    let known = |truth: bool| now.missing().is_none().then_some(truth);
    let is = |condition, truth| known(now.holds(condition)) == Some(truth);
    match relation {
        RelationKind::Witness(a, b) => has(a) && !has(b),
        RelationKind::Equal(a, b) => has(a) != has(b),
        RelationKind::MutualExclusive(a, b) => has(a) && has(b),
        RelationKind::HappenBefore(a, b) => {
            let is_early = has(b) && time >= *horizon;
            if has(a) {
                *horizon = i128::MAX;
            }
            is_early
        }
        RelationKind::Invariant(condition) => is(condition, false),
        RelationKind::Includes(event, condition) => has(event) && is(condition, false),
        RelationKind::Causation(event, condition) => !has(event) && is(condition, true),
        RelationKind::HoldsUntil { start, condition, end } => {
            if known(now.fires(start)) == Some(true) {
                *horizon = i128::MAX;
            }
            if end.as_ref().is_some_and(|end| known(now.fires(end)) != Some(false)) {
                *horizon = i128::MIN;
            }
            time < *horizon && is(condition, false)
        }
        RelationKind::HoldsFor { start, condition, duration } => {
            let end = now.fires(start).then(|| now.after(&duration.seconds));
            if let (Some(end), None) = (end, now.missing()) {
                *horizon = end.max(*horizon);
            }
            time < *horizon && is(condition, false)
        }
    }
}
