//! The pieces that all translations share: conditions, numbers, triggers and windows.

use super::Translation;
use super::clause::Role;
use super::vocabulary::{Vocabulary, class_of, field_of};
use crate::logic::fol::{Formula, Lookup, Origin, Term, Vars};
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, Duration, EventId, Limit, Number, Spec, Trigger,
};
use crate::sleec::trace::Unaided;

/// Writes one formula.
pub(super) struct Writer<'v> {
    pub spec: &'v Spec,
    pub vocabulary: &'v Vocabulary,
    pub vars: Vars,
    /// Set for a rule as it binds a continuation.
    pub unaided: Option<Unaided<'v>>,
    /// Set for a rule as it binds a situation, in whose last state no demand has failed yet.
    pub is_open: bool,
}

/// The instants that are at or after all of `from`, and not after `to`.
#[derive(Clone)]
pub(super) struct Window {
    pub from: Vec<Term>,
    pub to: Option<Term>,
    /// Whether it is just the instant `from[0]`.
    pub is_instant: bool,
    pub origin: Origin,
}

impl Window {
    pub fn onwards(from: &Term, origin: Origin) -> Window {
        Window { from: vec![from.clone()], to: None, is_instant: false, origin }
    }

    pub fn at(time: &Term) -> Window {
        Window { to: Some(time.clone()), ..Window::onwards(time, Origin::NONE) }
    }

    pub fn contains(&self, time: &Term) -> Formula {
        let opened = self.from.iter().map(|from| from.clone().at_most(time.clone(), self.origin));
        let not_closed = self.to.iter().map(|to| time.clone().at_most(to.clone(), self.origin));
        Formula::all(opened.chain(not_closed))
    }

    /// The window opens at this instant or later.
    pub fn opens_from(&self, time: &Term) -> Formula {
        Formula::any(self.from.iter().map(|from| time.clone().at_most(from.clone(), self.origin)))
    }
}

impl<'v> Writer<'v> {
    pub fn new(Translation { spec, vocabulary, .. }: &'v Translation) -> Self {
        Writer { spec, vocabulary, vars: Vars::default(), unaided: None, is_open: false }
    }

    pub fn happens(&self, event: EventId, time: &Term, origin: Origin) -> Formula {
        Formula::Present(Lookup { class: class_of(event), key: vec![time.clone()] }, origin)
    }

    pub fn has_state(&self, time: &Term, origin: Origin) -> Formula {
        Formula::Present(self.vocabulary.state_at(time), origin)
    }

    pub fn sometime(
        &self,
        event: EventId,
        origin: Origin,
        body: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        self.vars.exists(class_of(event), origin, |var| body(&Term::Key(var, 0)))
    }

    pub fn whenever(
        &self,
        event: EventId,
        origin: Origin,
        body: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        self.vars.forall(class_of(event), origin, |var| body(&Term::Key(var, 0)))
    }

    pub fn some_state(&self, body: impl FnOnce(&Term) -> Formula) -> Formula {
        self.vars.exists(self.vocabulary.state, Origin::NONE, |var| body(&Term::Key(var, 0)))
    }

    pub fn every_state(&self, body: impl FnOnce(&Term) -> Formula) -> Formula {
        self.vars.forall(self.vocabulary.state, Origin::NONE, |var| body(&Term::Key(var, 0)))
    }

    pub fn trigger_condition(&self, trigger: &Trigger, time: &Term) -> Formula {
        Formula::all(trigger.condition.iter().map(|c| self.condition(c, time, Role::Condition)))
    }

    pub fn some_firing(&self, trigger: &Trigger, body: impl FnOnce(&Term) -> Formula) -> Formula {
        let fires = |time: &Term| Formula::all([self.trigger_condition(trigger, time), body(time)]);
        match trigger.event {
            Some(event) => self.sometime(event.id, Role::Trigger.at(event.span), fires),
            None => self.some_state(fires),
        }
    }

    pub fn every_firing(&self, trigger: &Trigger, body: impl FnOnce(&Term) -> Formula) -> Formula {
        let Some(event) = trigger.event else { return self.every_rise(trigger, body) };
        self.whenever(event.id, Role::Trigger.at(event.span), |time| {
            self.trigger_condition(trigger, time).implies(body(time))
        })
    }

    pub fn condition(&self, condition: &Condition, time: &Term, role: Role) -> Formula {
        if let Some(cases) = condition.split_at_abs() {
            return self.condition(&cases, time, role);
        }
        let origin = role.at(condition.span);
        let inner = |part: &Condition| self.condition(part, time, role);
        match &condition.kind {
            // As a comparison, a constant keeps its place in the file for a diagnosis.
            ConditionKind::Constant(value) => {
                Term::Constant(0).less(Term::Constant((*value).into()), origin)
            }
            ConditionKind::Measure(measure) => {
                Formula::Flag(self.vocabulary.state_at(time), field_of(*measure), origin)
            }
            ConditionKind::Past(past) => self.past(past, time, role, origin),
            ConditionKind::Not(part) => !inner(part),
            ConditionKind::All(parts) => Formula::all(parts.iter().map(inner)),
            ConditionKind::Any(parts) => Formula::any(parts.iter().map(inner)),
            ConditionKind::Same(left, right) => {
                let (left, right) = (inner(left), inner(right));
                Formula::all([left.clone().implies(right.clone()), right.implies(left)])
            }
            ConditionKind::Compare(left, comparison, right) => {
                let (left, right) = (self.number(left, time), self.number(right, time));
                match comparison {
                    Comparison::Less => left.less(right, origin),
                    Comparison::AtMost => left.at_most(right, origin),
                    Comparison::Equal => left.equal(right, origin),
                    Comparison::Unequal => !left.equal(right, origin),
                    Comparison::AtLeast => right.at_most(left, origin),
                    Comparison::Greater => right.less(left, origin),
                }
            }
        }
    }

    pub fn number(&self, number: &Number, time: &Term) -> Term {
        let parts = |parts: &[Number]| parts.iter().map(|part| self.number(part, time)).collect();
        match number {
            Number::Constant(value) => Term::Constant((*value).into()),
            Number::Decimal(value) => Term::Constant(value.units.into()),
            Number::Abs(_) => unreachable!("a comparison is split first, and no duration has one"),
            Number::Measure(measure) => {
                Term::Field(self.vocabulary.state_at(time), field_of(*measure))
            }
            Number::Sum(summands) => Term::Sum(parts(summands)),
            Number::Product(factors) => Term::Product(parts(factors)),
        }
    }

    pub fn after(&self, duration: &Duration, start: &Term) -> Term {
        start.clone() + self.number(&duration.seconds, start)
    }

    pub fn window(&self, limit: &Limit, start: &Term) -> Window {
        match limit {
            Limit::Now => Window {
                to: Some(start.clone()),
                is_instant: true,
                ..Window::onwards(start, Origin::NONE)
            },
            Limit::Eventually(span) => Window::onwards(start, Role::Deadline.at(*span)),
            Limit::Every { period, span } => Window {
                to: Some(self.after(period, start)),
                ..Window::onwards(&(start.clone() + Term::Constant(1)), Role::Deadline.at(*span))
            },
            Limit::Within { from, to, span } => {
                // A measured lower end may be negative, and then counts as 0.
                let is_sure =
                    from.as_ref().is_some_and(|from| from.seconds.as_constant().is_some());
                let from = from.iter().map(|from| self.after(from, start));
                Window {
                    from: from.chain((!is_sure).then(|| start.clone())).collect(),
                    to: Some(self.after(to, start)),
                    is_instant: false,
                    origin: Role::Deadline.at(*span),
                }
            }
        }
    }

    pub fn occurs(&self, event: EventId, origin: Origin, window: &Window) -> Formula {
        if window.is_instant {
            self.happens(event, &window.from[0], origin)
        } else {
            self.sometime(event, origin, |time| window.contains(time))
        }
    }
}
