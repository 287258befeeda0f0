//! Which measures a reader of a trace wants to see.

use std::collections::BTreeSet;

use crate::checks::{Check, Subject};
use crate::spec::{EventId, MeasureId, Response, RuleId, Spec, Trigger};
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
        trigger.add_measures(&mut read);
        responses.iter().for_each(|response| response.add_measures(&mut read));
        self.read_on.extend(read.into_iter().map(|measure| (trigger.event.id, measure)));
    }
}
