//! Relations, as axioms.

use super::clause::Role;
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::spec::{Condition, EventRef, RelationKind};

impl Writer<'_> {
    pub fn relation(&self, relation: &RelationKind) -> Formula {
        let origin = |event: &EventRef| Role::Related.at(event.span);
        let happens = |event: &EventRef, time: &Term| self.happens(event.id, time, origin(event));
        let holds =
            |condition: &Condition, time: &Term| self.condition(condition, time, Role::Condition);
        let witness =
            |a: &EventRef, b: &EventRef| self.whenever(a.id, origin(a), |time| happens(b, time));
        match relation {
            RelationKind::Witness(a, b) => witness(a, b),
            RelationKind::Equal(a, b) => Formula::all([witness(a, b), witness(b, a)]),
            RelationKind::MutualExclusive(a, b) => {
                self.whenever(a.id, origin(a), |time| !happens(b, time))
            }
            RelationKind::HappenBefore(a, b) => self.whenever(b.id, origin(b), |later| {
                self.sometime(a.id, origin(a), |earlier| {
                    earlier.clone().less(later.clone(), Origin::NONE)
                })
            }),
            RelationKind::Invariant(condition) => self.every_state(|time| holds(condition, time)),
            RelationKind::Includes(event, condition) => {
                self.whenever(event.id, origin(event), |time| holds(condition, time))
            }
            RelationKind::Causation(event, condition) => {
                self.every_state(|time| holds(condition, time).implies(happens(event, time)))
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.every_firing(start, |start| {
                    self.every_state(|time| {
                        let since = Window {
                            to: Some(time.clone()),
                            ..Window::onwards(start, Origin::NONE)
                        };
                        let ended =
                            end.iter().map(|end| self.some_firing(end, |end| since.contains(end)));
                        let excused = [
                            time.clone().less(start.clone(), Origin::NONE),
                            holds(condition, time),
                        ];
                        Formula::any(excused.into_iter().chain(ended))
                    })
                })
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.every_firing(start, |start| {
                    self.every_state(|time| {
                        let origin = Role::Deadline.at(duration.span);
                        let before = time.clone().less(start.clone(), Origin::NONE);
                        let after = self.after(duration, start).at_most(time.clone(), origin);
                        Formula::any([holds(condition, time), before, after])
                    })
                })
            }
        }
    }
}
