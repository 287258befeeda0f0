//! The under-approximation: every present object equals one of a fixed, finite domain.
//!
//! If a finite solution exists, admitting the objects of each failure's core gets there: under
//! that solution's values some object of the core lies outside the domain, so each admission
//! covers more of it.

use rustc_hash::FxHashMap;

use super::grounding::{Grounding, ObjectId};
use super::problem::{Clause, Literal};
use crate::logic::fol::ClassId;

#[derive(Clone, Copy, Default)]
enum Membership {
    #[default]
    Outside,
    /// The literal says that the object is absent or equals one of the first `n` members.
    Fenced(Literal, usize),
    Member,
}

#[derive(Default)]
pub(super) struct Domain {
    memberships: Vec<Membership>,
    members: FxHashMap<ClassId, Vec<ObjectId>>,
}

impl Domain {
    pub fn admit(&mut self, object: ObjectId, grounding: &Grounding) {
        self.memberships.resize(grounding.objects.len(), Membership::Outside);
        if !matches!(self.memberships[object.index()], Membership::Member) {
            self.memberships[object.index()] = Membership::Member;
            self.members.entry(grounding.objects[object.index()].class).or_default().push(object);
        }
    }

    /// For each object outside the domain, an assumption that keeps it absent or equal to a member.
    pub fn fences(&mut self, grounding: &mut Grounding) -> Vec<(Literal, ObjectId)> {
        self.memberships.resize(grounding.objects.len(), Membership::Outside);
        let objects = (0..grounding.objects.len()).map(ObjectId::new);
        objects.filter_map(|object| Some((self.fence(object, grounding)?, object))).collect()
    }

    fn fence(&mut self, object: ObjectId, grounding: &mut Grounding) -> Option<Literal> {
        let present = grounding.objects[object.index()].presence()?;
        let members =
            self.members.get(&grounding.objects[object.index()].class).map_or(&[][..], |m| m);
        let (so_far, covered) = match self.memberships[object.index()] {
            Membership::Member => return None,
            Membership::Fenced(fence, covered) if covered == members.len() => return Some(fence),
            Membership::Fenced(fence, covered) => (fence, covered),
            Membership::Outside => (!present, 0),
        };
        let fence = grounding.problem.boolean();
        let mut ways = Clause::from_slice(&[!fence, !present, so_far]);
        ways.extend(
            members[covered..].iter().map(|&member| grounding.equals_present(object, member)),
        );
        grounding.problem.add(ways);
        self.memberships[object.index()] = Membership::Fenced(fence, members.len());
        Some(fence)
    }
}
