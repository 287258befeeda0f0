//! The things that read a second side by side.

use super::signal::MemoryId;
use crate::analysis::checks::graph::Link;
use crate::sleec::spec::{RelationId, RuleId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Member {
    Rule(RuleId),
    Relation(RelationId),
    /// It is never broken.
    Memory(MemoryId),
    /// That the signals of a memory have their right values. It has no shapes.
    Signals(MemoryId),
}

impl From<Link> for Member {
    fn from(link: Link) -> Self {
        match link {
            Link::Rule(id) => Member::Rule(id),
            Link::Relation(id) => Member::Relation(id),
        }
    }
}

impl Member {
    pub fn rule(self) -> Option<RuleId> {
        if let Member::Rule(rule) = self { Some(rule) } else { None }
    }
}
