//! The duties that only the environment can meet.

use super::{Actor, Rule, Spec};
use crate::sleec::obligation::{Node, Obligation};

impl Rule {
    /// Its duties on an event of the environment that leave the system no other way to obey.
    pub fn out_of_reach(&self, spec: &Spec) -> Vec<&Obligation> {
        if let Some(response) = self.norm.response() {
            return out_of_reach(response, spec);
        }
        // The system can keep a guard by keeping its condition false, if it sets a measure of that.
        let mut read = self.trigger.condition.iter().flat_map(|condition| condition.measures());
        let has_a_say = read.any(|measure| spec[measure].actor == Some(Actor::System));
        self.norm
            .obligations()
            .into_iter()
            .filter(|it| !has_a_say && is_foreign(it, spec))
            .collect()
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
