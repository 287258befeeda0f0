//! From responses as they are written to their obligations.

use super::{Kind, Node, Norm, Obligation, ObligationId};
use crate::sleec::spec::{Defeater, Duty, DutyKind, Fact, Item, Response, Rule, Trigger};

impl Rule {
    /// The response of a guard is the prohibition of its own trigger.
    pub fn new(item: Item, trigger: Trigger, response: Response, is_guard: bool) -> Self {
        let norm = match node(&response, &mut 0) {
            Node::One(prohibition) if is_guard => Norm::Guard(prohibition),
            node => Norm::Response(node),
        };
        Rule { item, trigger, response, norm }
    }
}

impl Fact {
    pub fn new(trigger: Trigger, responses: Vec<Response>) -> Self {
        Fact { trigger, parts: responses.iter().map(|it| node(it, &mut 0)).collect(), responses }
    }
}

impl From<&Duty> for Obligation {
    fn from(duty: &Duty) -> Self {
        obligation(duty, &mut 0)
    }
}

fn node(response: &Response, next_id: &mut u32) -> Node {
    match response {
        Response::Duty(duty) => Node::One(obligation(duty, next_id)),
        Response::Choice(ways) => Node::AnyOf(ways.iter().map(|it| node(it, next_id)).collect()),
        Response::Defeasible { default, defeaters } => {
            let default = Box::new(node(default, next_id));
            let defeaters = defeaters.iter().map(|it| Defeater {
                condition: it.condition.clone(),
                response: it.response.as_ref().map(|it| node(it, next_id)),
                span: it.span,
            });
            Node::Defeasible { default, defeaters: defeaters.collect() }
        }
    }
}

fn obligation(duty: &Duty, next_id: &mut u32) -> Obligation {
    let &Duty { kind, event, head, ref limit, until, ref fallback } = duty;
    let kind = match kind {
        DutyKind::Demand => until.map_or(Kind::Demand, Kind::DemandUntil),
        DutyKind::Prohibition => until.map_or(Kind::Prohibition, Kind::ProhibitionUntil),
    };
    let id = ObligationId(std::mem::replace(next_id, *next_id + 1));
    let fallback = fallback.as_ref().map(|it| Box::new(node(it, next_id)));
    Obligation { id, kind, event, limit: limit.clone(), fallback, head }
}
