//! Conditions on the past, and the trigger `becomes true`.

use super::clause::Role;
use super::writer::Writer;
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, EventId, Fluent, LookBack, Past, Trigger,
};

const NONE: Origin = Origin::NONE;

impl Writer<'_> {
    pub fn past(&self, past: &Past, time: &Term, role: Role, origin: Origin) -> Formula {
        match past {
            Past::Fluent(fluent) => self.fluent(fluent, time, origin),
            Past::Happened(counted) => self.count(counted, Comparison::AtLeast, 1, time, origin),
            &Past::Count(ref counted, comparison, constant) => {
                self.count(counted, comparison, constant, time, origin)
            }
            Past::Rises(condition) => self.rises(condition, time, role),
        }
    }

    fn fluent(&self, fluent: &Fluent, time: &Term, origin: Origin) -> Formula {
        let lasts = |from: Option<&Term>| {
            Formula::all(fluent.until.iter().map(|event| {
                self.whenever(event.id, origin, |end| {
                    let is_earlier = from.map(|from| end.clone().less(from.clone(), origin));
                    Formula::any(
                        [time.clone().less(end.clone(), origin)].into_iter().chain(is_earlier),
                    )
                })
            }))
        };
        let started = fluent.from.iter().map(|event| {
            self.sometime(event.id, origin, |from| {
                Formula::all([from.clone().at_most(time.clone(), origin), lasts(Some(from))])
            })
        });
        Formula::any(fluent.is_initially_true.then(|| lasts(None)).into_iter().chain(started))
    }

    /// A condition would hold in a state if that had no events.
    pub fn before_events(&self, condition: &Condition, time: &Term) -> Formula {
        let inner = |part: &Condition| self.before_events(part, time);
        match &condition.kind {
            ConditionKind::Past(Past::Fluent(it)) => {
                self.fluent(it, &(time.clone() + Term::Constant(-1)), NONE)
            }
            ConditionKind::Not(part) => !inner(part),
            ConditionKind::All(parts) => Formula::all(parts.iter().map(inner)),
            ConditionKind::Any(parts) => Formula::any(parts.iter().map(inner)),
            ConditionKind::Same(left, right) => {
                let (left, right) = (inner(left), inner(right));
                Formula::all([left.clone().implies(right.clone()), right.implies(left)])
            }
            _ => self.condition(condition, time, Role::Condition),
        }
    }

    fn count(
        &self,
        counted: &LookBack,
        comparison: Comparison,
        constant: i64,
        time: &Term,
        origin: Origin,
    ) -> Formula {
        let too_early = counted.within.as_ref().map(|length| {
            let back = match self.number(&length.seconds, time) {
                Term::Constant(seconds) => Term::Constant(-seconds),
                seconds => Term::Product(vec![Term::Constant(-1), seconds]),
            };
            time.clone() + back + Term::Constant(-1)
        });
        let at_least =
            |count| self.between(counted.event.id, count, too_early.as_ref(), time, origin);
        let (range, is_inside) = comparison.counts(constant);
        let not_more = range.end().checked_add(1).map(|more| !at_least(more));
        let inside = Formula::all([at_least(*range.start())].into_iter().chain(not_more));
        if is_inside { inside } else { !inside }
    }

    /// An event happens at least so often strictly between two instants: there is a middle occurrence,
    /// with half of the others on each side. A chain would take exponential time to evaluate.
    fn between(
        &self,
        event: EventId,
        count: i64,
        low: Option<&Term>,
        high: &Term,
        origin: Origin,
    ) -> Formula {
        if count <= 0 {
            return Formula::TRUE;
        }
        self.sometime(event, origin, |middle| {
            // Each occurrence takes a second of its own. Saying so cuts a search short.
            let (earlier, later) = (count / 2, (count - 1) / 2);
            let after = low.map(|low| {
                (low.clone() + Term::Constant(earlier.into())).less(middle.clone(), origin)
            });
            Formula::all(after.into_iter().chain([
                (middle.clone() + Term::Constant(later.into())).less(high.clone(), origin),
                self.between(event, earlier, low, middle, origin),
                self.between(event, later, Some(middle), high, origin),
            ]))
        })
    }

    fn rises(&self, condition: &Condition, time: &Term, role: Role) -> Formula {
        let is_first = self.every_state(|other| time.clone().at_most(other.clone(), NONE));
        let was_false = self.some_state(|before| {
            let is_last = self.every_state(|other| {
                Formula::any([
                    other.clone().at_most(before.clone(), NONE),
                    time.clone().at_most(other.clone(), NONE),
                ])
            });
            Formula::all([
                before.clone().less(time.clone(), NONE),
                !self.condition(condition, before, role),
                is_last,
            ])
        });
        Formula::all([self.condition(condition, time, role), Formula::any([is_first, was_false])])
    }

    /// A formula holds wherever `c becomes true`. It is written as: each state with `c` lies in a stretch
    /// of such states, at whose start it holds. That is the same on a finite trace, and it spares the
    /// search an induction to find that start.
    pub fn every_rise(&self, trigger: &Trigger, body: impl FnOnce(&Term) -> Formula) -> Formula {
        let holds = |time: &Term| {
            Formula::all(trigger.rising().map(|it| self.condition(it, time, Role::Condition)))
        };
        self.every_state(|time| {
            holds(time).implies(self.some_firing(trigger, |start| {
                let throughout = self.every_state(|other| {
                    let outside = [
                        other.clone().less(start.clone(), NONE),
                        time.clone().less(other.clone(), NONE),
                    ];
                    Formula::any(outside.into_iter().chain([holds(other)]))
                });
                Formula::all([start.clone().at_most(time.clone(), NONE), throughout, body(start)])
            }))
        })
    }
}
