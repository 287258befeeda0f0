//! `every`: a period begins at the start of the response, and another at each later occurrence.

use super::response::origin_of;
use super::writer::{Window, Writer};
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::Obligation;

impl Writer<'_> {
    /// A claim holds of the instant at which each period begins.
    pub fn each_period(
        &self,
        duty: &Obligation,
        start: &Term,
        claim: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        let origin = origin_of(duty);
        let later = self.whenever(duty.event.id, origin, |time| {
            start.clone().less(time.clone(), origin).implies(claim(time))
        });
        Formula::all([claim(start), later])
    }

    /// The window of the period that begins at `from`.
    pub fn period(&self, duty: &Obligation, start: &Term, from: &Term) -> Window {
        let length = duty.limit.durations().map(|it| self.number(&it.seconds, start)).last();
        let origin = self.window(&duty.limit, start).origin;
        Window {
            to: length.map(|it| from.clone() + it),
            ..Window::onwards(&(from.clone() + Term::Constant(1)), origin)
        }
    }

    /// A claim holds of each deadline that is missed.
    pub fn each_miss(
        &self,
        duty: &Obligation,
        start: &Term,
        claim: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        self.each_period(duty, start, &|from| {
            let window = self.period(duty, start, from);
            let is_spared = self.at_due(duty, from, &window, &|due| {
                let is_reached = match self.is_open {
                    true => due.clone().less(self.vocabulary.now(), window.origin),
                    false => {
                        self.some_state(|time| due.clone().at_most(time.clone(), window.origin))
                    }
                };
                Formula::any([!is_reached, self.ends(duty, start, Some(due)), claim(due)])
            });
            Formula::any([is_spared, self.occurs(duty.event.id, origin_of(duty), &window)])
        })
    }

    /// There is a state at the first deadline that is missed, and a formula holds from there.
    pub fn at_first_miss(
        &self,
        duty: &Obligation,
        start: &Term,
        then: impl FnOnce(&Term) -> Formula,
    ) -> Formula {
        self.some_state(|time| {
            let is_missed =
                !self.each_miss(duty, start, &|due| !due.clone().equal(time.clone(), Origin::NONE));
            let is_first =
                self.each_miss(duty, start, &|due| time.clone().at_most(due.clone(), Origin::NONE));
            Formula::all([is_missed, is_first, then(time)])
        })
    }

    /// An instant lies in one of the periods.
    pub fn in_a_period(&self, duty: &Obligation, start: &Term, time: &Term) -> Formula {
        !self.each_period(duty, start, &|from| !self.period(duty, start, from).contains(time))
    }
}
