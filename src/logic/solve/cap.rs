//! A limit on how many distinct objects of some classes are present.
//!
//! It counts only objects that have been in a candidate that was too large. A count of some objects
//! is never above the count of all, so a problem that is unsatisfiable under the cap has no solution
//! that small.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::Candidate;
use super::grounding::{Grounding, ObjectId};
use super::problem::{Clause, Literal};
use crate::logic::fol::{ClassId, Structure};
use crate::logic::proof::Attribute;

pub(super) struct Cap {
    classes: Vec<ClassId>,
    /// The limit. Between searches it may be changed to any value up to the one it started with.
    pub most: usize,
    widest: usize,
    counted: FxHashSet<ObjectId>,
    members: FxHashMap<ClassId, Vec<ObjectId>>,
    /// The literal at place `n` is true if more than `n` of the counted objects are distinct.
    more_than: Vec<Literal>,
}

pub(super) fn volume(structure: &Structure, classes: &[ClassId]) -> usize {
    classes.iter().map(|&class| structure.objects(class).len()).sum()
}

impl Cap {
    pub fn new(classes: &[ClassId], most: usize) -> Self {
        let (counted, members) = Default::default();
        Cap {
            classes: classes.to_vec(),
            most,
            widest: most,
            counted,
            members,
            more_than: Vec::new(),
        }
    }

    pub fn assumption(&self) -> Option<Literal> {
        self.more_than.get(self.most).map(|&too_many| !too_many)
    }

    /// Rules out a candidate that is too large. Says whether it was.
    pub fn enforce(&mut self, candidate: &Candidate, grounding: &mut Grounding) -> bool {
        let is_over = volume(&candidate.structure, &self.classes) > self.most;
        for class in self.classes.clone().into_iter().filter(|_| is_over) {
            for &object in candidate.representatives(class) {
                if self.counted.insert(object) {
                    let is_new = self.is_new(object, class, grounding);
                    self.count(is_new, grounding);
                }
            }
        }
        is_over
    }

    /// A literal that is true if the object is present and differs from all those counted before.
    fn is_new(&mut self, object: ObjectId, class: ClassId, grounding: &mut Grounding) -> Literal {
        let mut ways = Clause::from_slice(&[grounding.boolean(object, Attribute::Presence, false)]);
        let earlier = self.members.entry(class).or_default();
        ways.extend(earlier.iter().map(|&member| grounding.equals_present(object, member)));
        earlier.push(object);
        let is_new = grounding.problem.boolean();
        ways.push(is_new);
        grounding.problem.add(ways);
        is_new
    }

    /// Adds a stage to the sequential counter that counts the distinct objects.
    fn count(&mut self, is_new: Literal, grounding: &mut Grounding) {
        let (problem, before) = (&mut grounding.problem, std::mem::take(&mut self.more_than));
        for place in 0..=before.len().min(self.widest) {
            let now = problem.boolean();
            let one_short = place.checked_sub(1).map_or(Literal::TRUE, |less| before[less]);
            problem.add([!one_short, !is_new, now]);
            problem.add([!before.get(place).copied().unwrap_or(Literal::FALSE), now]);
            self.more_than.push(now);
        }
    }
}
