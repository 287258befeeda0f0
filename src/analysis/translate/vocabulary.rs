//! The classes that stand for a specification's traces, and the way back from a solution.

use std::collections::BTreeMap;

use crate::logic::fol::{
    Class, ClassId, Field, FieldId, Int, Lookup, Signature, Sort, Structure, Term,
};
use crate::sleec::spec::{EventId, MeasureId, MeasureKind, RuleId, Spec};
use crate::sleec::trace::{State, Time, Trace};

/// A class for each event and one for states, all keyed by time, so that two states at one time
/// agree. Two more classes serve the search for situations.
pub(crate) struct Vocabulary {
    pub signature: Signature,
    pub(super) state: ClassId,
    /// One object, whose field is the time of a situation's last state.
    now: ClassId,
    /// An object for each rule that takes part in a clash.
    uses: ClassId,
}

impl Vocabulary {
    pub fn new(spec: &Spec) -> Self {
        let mut signature = Signature::default();
        for event in &spec.events {
            signature.add(Class::new(&event.item.name, &["time"], Vec::new()));
        }
        let unused = |name: &str| {
            let mut name = name.to_owned();
            while spec.events.iter().any(|event| event.item.name == name) {
                name.push('_');
            }
            name
        };
        let fields = spec.measures.iter().map(|measure| Field {
            name: measure.item.name.clone(),
            sort: match &measure.kind {
                MeasureKind::Boolean => Sort::Boolean,
                MeasureKind::Numeric | MeasureKind::Decimal => Sort::Integer,
                MeasureKind::Scale(levels) => Sort::UpTo(levels.len() as Int - 1),
            },
        });
        let state = signature.add(Class::new(unused("State"), &["time"], fields.collect()));
        let time = Field { name: "time".to_owned(), sort: Sort::Integer };
        let now = signature.add(Class::new(unused("Now"), &[], vec![time]));
        let uses = signature.add(Class::new(unused("Uses"), &["rule"], Vec::new()));
        Vocabulary { signature, state, now, uses }
    }

    pub(super) fn state_at(&self, time: &Term) -> Lookup {
        Lookup { class: self.state, key: vec![time.clone()] }
    }

    pub(super) fn now(&self) -> Term {
        Term::Field(Lookup { class: self.now, key: Vec::new() }, FieldId::new(0))
    }

    pub(super) fn use_of(&self, rule: RuleId) -> Lookup {
        Lookup { class: self.uses, key: vec![Term::Constant(rule.index() as Int)] }
    }

    /// The trace that a solution stands for. `None` if a number in it does not fit 64 bits.
    pub fn trace(&self, solution: &Structure) -> Option<Trace> {
        let mut states = BTreeMap::new();
        for key in solution.objects(self.state) {
            let mut state = State::at(Time::try_from(key[0]).ok()?);
            for &(field, value) in solution.fields(self.state, key) {
                state.set(MeasureId::new(field.index()), value.try_into().ok()?);
            }
            states.insert(key[0], state);
        }
        for &class in solution.inhabited().iter().filter(|&&class| class < self.state) {
            for key in solution.objects(class) {
                states.get_mut(&key[0])?.add(EventId::new(class.index()));
            }
        }
        Some(Trace { states: states.into_values().collect() })
    }

    /// The rules that the solution of a clash query uses.
    pub fn rules_used(&self, solution: &Structure) -> Vec<RuleId> {
        solution.objects(self.uses).iter().map(|key| RuleId::new(key[0] as usize)).collect()
    }
}

pub(super) fn class_of(event: EventId) -> ClassId {
    ClassId::new(event.index())
}

pub(super) fn field_of(measure: MeasureId) -> FieldId {
    FieldId::new(measure.index())
}
