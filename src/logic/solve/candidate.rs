//! The finite structure that a model of the over-approximation stands for.

use std::collections::hash_map::Entry;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::grounding::{Cell, Grounding, ObjectId};
use super::problem::Model;
use crate::base::budget::Stop;
use crate::logic::fol::{ClassId, Int, Key, Structure};
use crate::logic::proof::Attribute;

/// Two objects with equal keys, of which `more` has the greater value of an attribute.
pub(super) struct Disagreement {
    pub more: ObjectId,
    pub less: ObjectId,
    pub attribute: Attribute,
}

pub(super) struct Candidate {
    pub structure: Structure,
    /// The value of each object's key.
    pub keys: Vec<Key>,
    /// The places where the model gives one object two values.
    pub disagreements: Vec<Disagreement>,
    /// For each class, the oldest of the present objects with each key.
    representatives: FxHashMap<ClassId, SmallVec<[ObjectId; 2]>>,
}

impl Candidate {
    pub fn new(grounding: &Grounding, model: &Model) -> Result<Candidate, Stop> {
        let mut candidate = Candidate {
            structure: Structure::default(),
            keys: Vec::with_capacity(grounding.objects.len()),
            disagreements: Vec::new(),
            representatives: FxHashMap::default(),
        };
        let mut settled: FxHashMap<(ClassId, Key, Attribute), (ObjectId, Int)> =
            FxHashMap::with_capacity_and_hasher(grounding.objects.len(), FxBuildHasher);
        let mut denied = Vec::new();
        for (index, object) in grounding.objects.iter().enumerate() {
            let id = ObjectId::new(index);
            let mut key = Key::new();
            for part in &object.key {
                key.push(part.value(&model.unknowns).ok_or(Stop::Solver)?);
            }
            for &(attribute, ref cell) in &object.cells {
                let value = match *cell {
                    Cell::Integer(unknown) => model.unknowns[unknown.index()],
                    Cell::Boolean { literal, .. } if model.holds(literal) => 1,
                    // A false Boolean that nothing relies on may be true in the structure.
                    Cell::Boolean { denied: relied_on, .. } => {
                        denied.extend(relied_on.then_some((id, attribute)));
                        continue;
                    }
                };
                match settled.entry((object.class, key.clone(), attribute)) {
                    Entry::Vacant(entry) => {
                        entry.insert((id, value));
                        candidate.settle(id, object.class, &key, attribute, value);
                    }
                    Entry::Occupied(entry) if entry.get().1 != value => {
                        let &(other, other_value) = entry.get();
                        let (more, less) =
                            if value > other_value { (id, other) } else { (other, id) };
                        candidate.disagreements.push(Disagreement { more, less, attribute });
                    }
                    Entry::Occupied(_) => {}
                }
            }
            candidate.keys.push(key);
        }
        for (less, attribute) in denied {
            let (class, key) =
                (grounding.objects[less.index()].class, candidate.keys[less.index()].clone());
            if let Some(&(more, _)) = settled.get(&(class, key, attribute)) {
                candidate.disagreements.push(Disagreement { more, less, attribute });
            }
        }
        Ok(candidate)
    }

    fn settle(
        &mut self,
        object: ObjectId,
        class: ClassId,
        key: &Key,
        attribute: Attribute,
        value: Int,
    ) {
        match attribute {
            Attribute::Field(field) => self.structure.set(class, key, field, value),
            Attribute::Presence => {
                self.structure.insert(class, key);
                self.representatives.entry(class).or_default().push(object);
            }
        }
    }

    pub fn representatives(&self, class: ClassId) -> &[ObjectId] {
        self.representatives.get(&class).map_or(&[], |objects| objects)
    }
}
