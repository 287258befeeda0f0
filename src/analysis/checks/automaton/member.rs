//! The things that read a second side by side.

use itertools::Itertools;

use super::shape::Automaton;
use super::signal::{Memory, MemoryId};
use crate::analysis::checks::graph::Link;
use crate::sleec::obligation::{Node, Obligation};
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

impl Automaton<'_> {
    /// Some rules and relations with the memories that they need, sorted.
    ///
    /// What is left of a rule that is always `obeyed` often is all that it has in force. Its memory is
    /// then left out, which saves a second timer for each of its own.
    pub fn members(&self, links: &[Link], obeyed: &[RuleId]) -> Vec<Member> {
        let signals = &self.alphabet.signals;
        let memories =
            links.iter().flat_map(|it| signals.needs.get(it)).flatten().flat_map(|&id| {
                let is_needless = self.higher_rule(id).is_some_and(|it| obeyed.contains(&it))
                    && self.shows_all(id);
                [Member::Signals(id)]
                    .into_iter()
                    .chain((!is_needless).then_some(Member::Memory(id)))
            });
        links.iter().map(|&it| it.into()).chain(memories).sorted().dedup().collect()
    }

    /// The rule whose shapes raise the signals of a memory, as those of the memory do.
    pub fn higher_rule(&self, id: MemoryId) -> Option<RuleId> {
        if let Memory::InForce(it) = self.alphabet.signals.memory(id) {
            Some(it.rule)
        } else {
            None
        }
    }

    /// Whether the shapes of the higher rule hold each such duty for as long as it is in force.
    fn shows_all(&self, id: MemoryId) -> bool {
        let Memory::InForce(obstacle) = self.alphabet.signals.memory(id) else { return false };
        let norm = &self.spec[obstacle.rule].norm;
        let may_be_dropped = |it: &Obligation| {
            it.is_recurring()
                || it.is_demand() && it.is_endless() && (it.fallback.is_some() || it.may_be_excused)
        };
        !norm.responses().any(Node::has_choice)
            && !norm.obligations().into_iter().any(may_be_dropped)
    }
}
