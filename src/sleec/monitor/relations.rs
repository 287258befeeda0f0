//! Which recorded states contradict a relation. A relation over a measure that has no value yet
//! is not looked at.

use super::instant::Instant;
use crate::sleec::obligation::Observation;
use crate::sleec::spec::{EventRef, RelationKind};

/// `horizon` is the instant before which the relation's condition must hold, or its second event may
/// happen. An event that has to come along with something may come at any time in that second.
pub(super) fn contradicts(now: &Instant, relation: &RelationKind, horizon: &mut i128) -> bool {
    let time = i128::from(now.state.time);
    let has = |event: &EventRef| now.state.has(event.id);
    let lacks = |event: &EventRef| !now.is_near(event.id);
    let known = |truth: bool| now.missing().is_none().then_some(truth);
    let is = |condition, truth| known(now.holds(condition)) == Some(truth);
    match relation {
        RelationKind::Witness(a, b) => has(a) && lacks(b),
        RelationKind::Equal(a, b) => (has(a) && lacks(b)) || (has(b) && lacks(a)),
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
        RelationKind::Causation(event, condition) => lacks(event) && is(condition, true),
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
