//! Records the steps of a search, and turns those of a refutation into the steps of a proof.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grounding::{Cell, Derivation, GroundKey, Grounding, ObjectId, StepId};
use super::linear::{Linear, Unknown};
use crate::logic::fol::{ClassId, FieldId};
use crate::logic::proof::{self, Attribute, Step, Sum};

enum Definition {
    Witness,
    Field(ObjectId, FieldId),
    Product(Box<(Linear, Linear)>),
}

pub(super) struct Record {
    derivations: Vec<Derivation>,
    objects: Vec<(ClassId, GroundKey)>,
    unknowns: Vec<Definition>,
}

impl From<Grounding<'_>> for Record {
    fn from(grounding: Grounding) -> Record {
        let products = grounding.problem.unknowns.into_iter();
        let mut unknowns: Vec<_> = products
            .map(|factors| factors.map_or(Definition::Witness, Definition::Product))
            .collect();
        let mut objects = Vec::with_capacity(grounding.objects.len());
        for object in grounding.objects {
            for cell in &object.cells {
                if let (Attribute::Field(field), Cell::Integer(unknown)) = cell {
                    unknowns[unknown.index()] =
                        Definition::Field(ObjectId::new(objects.len()), *field);
                }
            }
            objects.push((object.class, object.key));
        }
        Record { derivations: grounding.steps, objects, unknowns }
    }
}

impl Record {
    /// The steps that follow from the inputs of a core. `None` if a number overflows.
    pub fn steps<L: Copy>(
        &self,
        core: &[(usize, L)],
        needs_push: impl Fn(L) -> bool,
    ) -> Option<Vec<Step<L>>> {
        let labels: FxHashMap<usize, L> = core.iter().copied().collect();
        let mut steps: Vec<Step<L>> = Vec::new();
        let mut places: Vec<Option<usize>> = Vec::with_capacity(self.derivations.len());
        let (mut names, mut agreed) = (1, FxHashSet::default());
        for derivation in &self.derivations {
            let place = |premise: StepId| places[premise.index()];
            let step = match *derivation {
                Derivation::Input(input) => labels.get(&input).map(|&label| {
                    if !needs_push(label) {
                        return Step::Input(label);
                    }
                    steps.push(Step::Input(label));
                    Step::Push(steps.len() - 1)
                }),
                Derivation::Finite(class, end) => Some(Step::Finite(class, end)),
                Derivation::Latest(limit) => Some(Step::Latest(self.object(limit)?)),
                Derivation::Define(object) => Some(Step::Define(self.object(object)?)),
                Derivation::Peel(rest, share, name) => {
                    Some(Step::Peel(place(rest)?, self.object(share)?, witness(name)))
                }
                Derivation::Further(rest, item) => {
                    Some(Step::Further(place(rest)?, self.witnesses(item)))
                }
                Derivation::Compare(first, second, item) => Some(Step::Compare(
                    self.object(first)?,
                    self.object(second)?,
                    self.witnesses(item),
                )),
                Derivation::Split(premise, part) => {
                    place(premise).map(|premise| Step::Split(premise, part))
                }
                Derivation::Name(premise, count) => place(premise).map(|premise| {
                    names += count as u32;
                    Step::Name(premise, names - count as u32)
                }),
                Derivation::Unfold(naming, part) => {
                    place(naming).and_then(|naming| match steps[naming] {
                        Step::Name(_, first) => Some(Step::Unfold(naming, first + part as u32)),
                        _ => None,
                    })
                }
                Derivation::Exists(premise, object) => {
                    place(premise).map(|premise| Step::Exists(premise, self.witnesses(object)))
                }
                Derivation::Present(premise) => place(premise).map(Step::Present),
                Derivation::Forall(premise, object) => match place(premise) {
                    Some(premise) => Some(Step::Forall(premise, self.object(object)?)),
                    None => None,
                },
                Derivation::Agree(from, to, attribute) if agreed.insert((from, to, attribute)) => {
                    Some(Step::Agree(self.object(from)?, self.object(to)?, attribute))
                }
                Derivation::Agree(..) => None,
                Derivation::Bound(object, field, end) => {
                    Some(Step::Bound(self.object(object)?, field, end))
                }
            };
            places.push(step.is_some().then_some(steps.len()));
            steps.extend(step);
        }
        Some(steps)
    }

    /// The keys of an object that were made for it.
    fn witnesses(&self, object: ObjectId) -> Vec<u32> {
        let keys = self.objects[object.index()].1.iter().flat_map(|part| &part.terms);
        keys.map(|&(unknown, _)| witness(unknown)).collect()
    }

    fn object(&self, object: ObjectId) -> Option<proof::Object> {
        let (class, key) = &self.objects[object.index()];
        Some(proof::Object {
            class: *class,
            key: key.iter().map(|part| self.sum(part)).collect::<Option<_>>()?,
        })
    }

    fn sum(&self, linear: &Linear) -> Option<Sum> {
        linear.terms.iter().try_fold(Sum::from(linear.constant), |sum, &(unknown, coefficient)| {
            let value = match &self.unknowns[unknown.index()] {
                Definition::Witness => proof::Unknown::Witness(witness(unknown)).into(),
                Definition::Field(object, field) => {
                    proof::Unknown::Field(self.object(*object)?, *field).into()
                }
                Definition::Product(factors) => {
                    self.sum(&factors.0)?.multiply(self.sum(&factors.1)?)?
                }
            };
            sum.add(coefficient, &value)
        })
    }
}

fn witness(unknown: Unknown) -> u32 {
    unknown.index() as u32 + 1
}
