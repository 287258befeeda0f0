//! What a continuation keeps of a situation.

use super::vocabulary::field_of;
use super::writer::Writer;
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::spec::{EventId, MeasureId, MeasureKind, Spec};
use crate::sleec::trace::{State, Trace};

fn time_of(state: &State) -> Term {
    Term::Constant(state.time.into())
}

/// An instant is that of one of these states, or is at or after `from`.
fn among<'t>(time: &Term, states: impl Iterator<Item = &'t State>, from: Term) -> Formula {
    let at_a_state = states.map(|state| time.clone().equal(time_of(state), Origin::NONE));
    Formula::any([from.at_most(time.clone(), Origin::NONE)].into_iter().chain(at_a_state))
}

impl Writer<'_> {
    /// The situation's states are there, and no other until after the last.
    pub fn states_kept(&self, situation: &Trace) -> Formula {
        let kept =
            situation.states.iter().map(|state| self.has_state(&time_of(state), Origin::NONE));
        let later = Term::Constant(i128::from(situation.end()) + 1);
        Formula::all(
            kept.chain([self.every_state(|time| among(time, situation.states.iter(), later))]),
        )
    }

    /// An event happens where it did, and nowhere else before the last state.
    pub fn event_kept(&self, event: EventId, situation: &Trace) -> Formula {
        let states = || situation.states.iter().filter(|state| state.has(event));
        let kept = states().map(|state| self.happens(event, &time_of(state), Origin::NONE));
        let earlier = states().filter(|state| state.time < situation.end());
        let end = Term::Constant(situation.end().into());
        Formula::all(
            kept.chain([self.whenever(event, Origin::NONE, |time| among(time, earlier, end))]),
        )
    }

    pub fn measure_kept(&self, measure: MeasureId, situation: &Trace, spec: &Spec) -> Formula {
        Formula::all(situation.states.iter().map(|state| {
            let (lookup, value) = (self.vocabulary.state_at(&time_of(state)), state.value(measure));
            if spec[measure].kind != MeasureKind::Boolean {
                return Term::Field(lookup, field_of(measure))
                    .equal(Term::Constant(value.into()), Origin::NONE);
            }
            let flag = Formula::Flag(lookup, field_of(measure), Origin::NONE);
            if value == 0 { !flag } else { flag }
        }))
    }
}
