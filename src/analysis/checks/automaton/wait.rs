//! What can go on from second to second, and whether a trace can end.

use super::location::{NextQueue, Queue, Timer, Wait};
use super::member::Member;
use super::shape::{Automaton, ShapeId};
use crate::sleec::obligation::{Stance, Way};

impl Automaton<'_> {
    /// Whether every rule is obeyed if nothing more happens.
    pub(super) fn can_end(&self, location: &[Queue]) -> bool {
        location
            .iter()
            .all(|it| self.shape(it.shape).can_end() || self.bars_of(it.shape, location).is_some())
    }

    /// The prohibitions with no end that bar a shape, if it gives way should they last.
    fn bars_of(&self, shape: ShapeId, location: &[Queue]) -> Option<Vec<ShapeId>> {
        let mut all = Vec::new();
        for way in self.shape(shape).ways.iter().filter(|it| it.stance == Stance::Yielding) {
            let known = all.len();
            all.extend(
                location
                    .iter()
                    .map(|it| it.shape)
                    .filter(|&it| way.is_endless_demand() && self.bars(it, way)),
            );
            (all.len() > known).then_some(())?;
        }
        (!all.is_empty()).then_some(all)
    }

    fn bars(&self, shape: ShapeId, demand: &Way) -> bool {
        let shape = self.shape(shape);
        let rule = match shape.member {
            Member::Memory(id) => self.higher_rule(id),
            other => other.rule(),
        };
        let [way] = shape.ways[..] else { return false };
        way.duty.is_endless()
            && demand.duty.obstacles.iter().any(|it| Some(it.rule) == rule && way.duty.is(it))
    }

    pub(super) fn waits(&self, location: &[Queue], next: &[NextQueue]) -> Vec<Wait> {
        let (mut waits, mut first, mut all_barred) = (Vec::new(), 0, None);
        let stays = |shape: &ShapeId| next.iter().any(|it| it.shape == *shape);
        for &Queue { shape, timers, .. } in location {
            if let Some(next) = next.iter().find(|it| it.shape == shape) {
                if next.waits {
                    let bars = self.bars_of(shape, location);
                    waits.push(if bars.is_some() {
                        Wait::Barred(shape)
                    } else {
                        Wait::Eventuality(shape)
                    });
                    all_barred = Some(
                        all_barred != Some(false) && bars.is_some_and(|it| it.iter().all(stays)),
                    );
                }
                let is_kept = |timer: Option<&Timer>, old| timer == Some(&Timer::Kept(old));
                waits.extend(is_kept(next.timers.first(), first).then_some(Wait::Oldest(shape)));
                let newest = (first + timers).wrapping_sub(1);
                waits.extend(
                    (timers > 1 && is_kept(next.timers.last(), newest))
                        .then_some(Wait::Newest(shape)),
                );
            }
            first += timers;
        }
        waits.extend((all_barred == Some(true)).then_some(Wait::AllBarred));
        waits
    }
}
