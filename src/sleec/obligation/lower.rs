//! From responses as they are written to their obligations.

use std::sync::Arc;

use super::{Kind, Node, Norm, Obligation, ObligationId};
use crate::sleec::spec::{
    Defeater, Duty, DutyKind, Fact, IfOverridden, Item, Limit, Response, Rule, Trigger,
};

impl Rule {
    /// The response of a guard is the prohibition of its own trigger.
    pub fn new(
        item: Item,
        trigger: Trigger,
        response: Response,
        if_overridden: Option<Box<IfOverridden>>,
        is_guard: bool,
    ) -> Self {
        let after = if_overridden.as_ref().map(|it| {
            let mut lowering = Lowering::default();
            // Its obligations are numbered after those of the response.
            lowering.node(&response);
            Arc::new(lowering.node(&it.response))
        });
        let norm = match (Lowering { next_id: 0, if_overridden: after }).node(&response) {
            Node::One(prohibition) if is_guard => Norm::Guard(prohibition),
            node => Norm::Response(node),
        };
        Rule { item, trigger, response, if_overridden, norm }
    }
}

impl Fact {
    pub fn new(trigger: Trigger, responses: Vec<Response>) -> Self {
        let parts = responses.iter().map(Node::from).collect();
        Fact { trigger, parts, responses }
    }
}

impl From<&Response> for Node {
    fn from(response: &Response) -> Self {
        Lowering::default().node(response)
    }
}

impl From<&Duty> for Obligation {
    fn from(duty: &Duty) -> Self {
        Lowering::default().obligation(duty)
    }
}

impl Obligation {
    /// As it is written, without its fallback.
    pub fn as_duty(&self) -> Duty {
        Duty {
            kind: self.polarity(),
            event: self.event,
            head: self.head,
            limit: self.limit.clone(),
            until: self.until(),
            fallback: None,
            obstacles: self.obstacles.clone(),
        }
    }
}

#[derive(Default)]
struct Lowering {
    next_id: u32,
    if_overridden: Option<Arc<Node>>,
}

impl Lowering {
    fn node(&mut self, response: &Response) -> Node {
        match response {
            Response::Duty(duty) => Node::One(self.obligation(duty)),
            Response::Choice(ways) => Node::AnyOf(ways.iter().map(|it| self.node(it)).collect()),
            Response::Defeasible { default, defeaters } => {
                let default = Box::new(self.node(default));
                let defeaters = defeaters.iter().map(|it| Defeater {
                    condition: it.condition.clone(),
                    response: it.response.as_ref().map(|it| self.node(it)),
                    span: it.span,
                });
                Node::Defeasible { default, defeaters: defeaters.collect() }
            }
        }
    }

    fn obligation(&mut self, duty: &Duty) -> Obligation {
        let &Duty { kind, event, head, ref limit, until, ref fallback, ref obstacles } = duty;
        let kind = match kind {
            DutyKind::Demand if matches!(limit, Limit::Every { .. }) => Kind::Recurring(until),
            DutyKind::Demand => until.map_or(Kind::Demand, Kind::DemandUntil),
            DutyKind::Prohibition => until.map_or(Kind::Prohibition, Kind::ProhibitionUntil),
        };
        let id = ObligationId(self.next_id);
        self.next_id += 1;
        let fallback = fallback.as_ref().map(|it| Box::new(self.node(it)));
        let may_be_excused = !obstacles.is_empty()
            || fallback.iter().any(|it| it.any_obligation(&mut |it| it.may_be_excused));
        Obligation {
            id,
            kind,
            event,
            limit: limit.clone(),
            fallback,
            head,
            obstacles: obstacles.clone(),
            may_be_excused,
            if_overridden: self.if_overridden.clone(),
        }
    }
}
