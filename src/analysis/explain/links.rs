//! How the rules of a finding set one another off, through their events.

use itertools::Itertools;

use super::Explainer;
use crate::sleec::obligation::Norm;
use crate::sleec::spec::{Condition, DutyKind, EventId, RelationId, RelationKind, RuleId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Event(EventId),
    Rule(RuleId),
    /// The condition that fires this rule by becoming true.
    Rise(RuleId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link {
    pub from: Node,
    pub to: Node,
    pub tie: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Tie {
    /// An event fires a rule. `is_sure` is false if a condition has to hold too.
    Triggers {
        is_sure: bool,
    },
    /// A rule has a duty on an event. `is_sure` is false if a condition, a defeater or a choice can
    /// lead elsewhere.
    Asks {
        kind: DutyKind,
        is_sure: bool,
    },
    /// A rule can make a lower one give way.
    Overrides,
    Brings,
    Excludes,
    Precedes,
    /// An event changes a state or a count that a rule reads.
    Affects,
}

impl Explainer<'_> {
    pub fn links(&self, rules: &[RuleId], relations: &[RelationId]) -> Vec<Link> {
        let mut links = Vec::new();
        for &id in rules {
            let (rule, node) = (&self.spec[id], Node::Rule(id));
            let is_sure = rule.trigger.condition.is_none();
            let is_sure = match &rule.norm {
                Norm::Response(response) => {
                    let from = rule.trigger.event_id().map_or(Node::Rise(id), Node::Event);
                    let is_sure = is_sure || rule.trigger.event.is_none();
                    links.push(Link { from, to: node, tie: Tie::Triggers { is_sure } });
                    response.nodes().count() == 1
                }
                Norm::Guard(_) => is_sure,
            };
            let read = rule.conditions().flat_map(Condition::events).map(Node::Event);
            links.extend(read.map(|from| Link { from, to: node, tie: Tie::Affects }));
            let higher = rule.norm.obstacles().map(|it| it.rule).collect_vec();
            let is_sure = is_sure && higher.is_empty() && rule.if_overridden.is_none();
            let shown = higher.into_iter().filter(|it| rules.contains(it)).map(Node::Rule);
            links.extend(shown.map(|from| Link { from, to: node, tie: Tie::Overrides }));
            links.extend(rule.norm.obligations().into_iter().map(|duty| Link {
                from: node,
                to: Node::Event(duty.event.id),
                tie: Tie::Asks { kind: duty.polarity(), is_sure },
            }));
        }
        for &relation in relations {
            let (a, b, tie) = match &self.spec[relation].kind {
                RelationKind::Witness(a, b) | RelationKind::Equal(a, b) => (a, b, Tie::Brings),
                RelationKind::MutualExclusive(a, b) => (a, b, Tie::Excludes),
                RelationKind::HappenBefore(a, b) => (a, b, Tie::Precedes),
                _ => continue,
            };
            links.push(Link { from: Node::Event(a.id), to: Node::Event(b.id), tie });
        }
        links.into_iter().unique().collect()
    }
}
