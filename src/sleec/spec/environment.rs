//! The duties that only the environment can meet.

use super::{Actor, Rule, Spec};
use crate::sleec::obligation::{Node, Norm, Obligation};

impl Rule {
    /// Its duties on an event of the environment that leave the system no other way to obey.
    pub fn out_of_reach(&self, spec: &Spec) -> Vec<&Obligation> {
        let guard = match &self.norm {
            Norm::Guard(guard) if is_foreign(guard, spec) && !self.may_stay_idle(spec) => {
                Some(guard)
            }
            _ => None,
        };
        guard
            .into_iter()
            .chain(self.norm.responses().flat_map(|it| out_of_reach(it, spec)))
            .collect()
    }

    /// Whether the system has a say in the rule's condition, and so may be able to keep it false.
    fn may_stay_idle(&self, spec: &Spec) -> bool {
        self.trigger.condition.iter().any(|condition| {
            condition.measures().iter().any(|&it| spec[it].actor == Some(Actor::System))
                || condition.events().any(|it| spec[it].actor != Some(Actor::Environment))
        })
    }
}

fn is_foreign(duty: &Obligation, spec: &Spec) -> bool {
    spec[duty.event.id].actor == Some(Actor::Environment)
}

fn out_of_reach<'r>(response: &'r Node, spec: &Spec) -> Vec<&'r Obligation> {
    match response {
        Node::One(Obligation { fallback: Some(fallback), .. }) => out_of_reach(fallback, spec),
        Node::One(duty) => Vec::from_iter(is_foreign(duty, spec).then_some(duty)),
        Node::AnyOf(ways) => {
            let each: Vec<_> = ways.iter().map(|way| out_of_reach(way, spec)).collect();
            if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
        }
        Node::Defeasible { default, defeaters } => {
            let others = defeaters.iter().flat_map(|defeater| &defeater.response);
            [&**default].into_iter().chain(others).flat_map(|it| out_of_reach(it, spec)).collect()
        }
    }
}
