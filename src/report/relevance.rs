//! Which measures a reader of a trace wants to see.

use std::collections::BTreeSet;

use crate::checks::{Check, Subject};
use crate::spec::{
    Condition, ConditionKind, EventId, Limit, MeasureId, Number, Response, RuleId, Spec, Trigger,
};
use crate::trace::State;

/// The measures that the items of a finding read, by the event on which they read them.
#[derive(Default)]
pub(super) struct Relevance {
    read_on: BTreeSet<(EventId, MeasureId)>,
}

impl Relevance {
    pub fn to_rules(spec: &Spec, rules: &[RuleId]) -> Self {
        let mut relevance = Relevance::default();
        for &rule in rules {
            relevance.add(&spec[rule].trigger, std::slice::from_ref(&spec[rule].response));
        }
        relevance
    }

    pub fn to_subject(spec: &Spec, subject: Subject) -> Self {
        let behaviour = match subject.check {
            Check::Restrictiveness => &spec.purposes[subject.index],
            Check::Insufficiency => &spec.concerns[subject.index],
            _ => return Self::to_rules(spec, subject.rule().as_slice()),
        };
        let mut relevance = Relevance::default();
        for fact in &behaviour.facts {
            relevance.add(&fact.trigger, &fact.responses);
        }
        relevance
    }

    /// The measures that are read in this state, and all that differ from their default, so that
    /// the trace stays whole. They come in the order of their definitions.
    pub fn measures(&self, state: &State) -> BTreeSet<MeasureId> {
        let read = self.read_on.iter().filter(|(event, _)| state.has(*event));
        let set = state.measures.iter().map(|&(measure, _)| measure);
        read.map(|&(_, measure)| measure).chain(set).collect()
    }

    fn add(&mut self, trigger: &Trigger, responses: &[Response]) {
        let mut read = Vec::new();
        trigger.condition.iter().for_each(|condition| in_condition(condition, &mut read));
        responses.iter().for_each(|response| in_response(response, &mut read));
        self.read_on.extend(read.into_iter().map(|measure| (trigger.event.id, measure)));
    }
}

fn in_response(response: &Response, read: &mut Vec<MeasureId>) {
    match response {
        Response::Duty(duty) => {
            if let Limit::Within { from, to, .. } = &duty.limit {
                from.iter().chain([to]).for_each(|duration| in_number(&duration.seconds, read));
            }
            duty.fallback.iter().for_each(|fallback| in_response(fallback, read));
        }
        Response::Choice(ways) => ways.iter().for_each(|way| in_response(way, read)),
        Response::Defeasible { default, defeaters } => {
            in_response(default, read);
            for defeater in defeaters {
                in_condition(&defeater.condition, read);
                defeater.response.iter().for_each(|response| in_response(response, read));
            }
        }
    }
}

fn in_condition(condition: &Condition, read: &mut Vec<MeasureId>) {
    match &condition.kind {
        ConditionKind::Constant(_) => {}
        ConditionKind::Measure(measure) => read.push(*measure),
        ConditionKind::Not(inner) => in_condition(inner, read),
        ConditionKind::All(parts) | ConditionKind::Any(parts) => {
            parts.iter().for_each(|part| in_condition(part, read));
        }
        ConditionKind::Same(left, right) => {
            [left, right].into_iter().for_each(|side| in_condition(side, read));
        }
        ConditionKind::Compare(left, _, right) => {
            [left, right].into_iter().for_each(|side| in_number(side, read));
        }
    }
}

fn in_number(number: &Number, read: &mut Vec<MeasureId>) {
    match number {
        Number::Constant(_) => {}
        Number::Measure(measure) => read.push(*measure),
        Number::Sum(parts) | Number::Product(parts) => {
            parts.iter().for_each(|part| in_number(part, read));
        }
    }
}
