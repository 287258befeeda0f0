//! The names that an item mentions, whether or not they are defined.

use super::tree::{
    Branch, ConstantValue, Expression, ExpressionKind, Item, ItemKind, Limit, RelationKind,
    Response, Trigger,
};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub span: Span,
    pub place: Place,
}

/// Where a name stands, which decides what it can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Event,
    /// A measure, a constant or a level.
    Value,
}

impl Item {
    /// The name that it defines or goes by.
    pub fn name(&self) -> Option<Span> {
        match &self.kind {
            ItemKind::Event { name, .. }
            | ItemKind::Measure { name, .. }
            | ItemKind::Constant { name, .. } => Some(*name),
            ItemKind::Rule(rule) => Some(rule.name),
            ItemKind::Behaviour(behaviour) => Some(behaviour.name),
            ItemKind::Relation(_) | ItemKind::Unread => None,
        }
    }

    /// In the order of the text.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut found = Mentions::default();
        match &self.kind {
            ItemKind::Constant { value: ConstantValue::Name(span), .. } => {
                found.0.push(Mention { span: *span, place: Place::Value });
            }
            ItemKind::Rule(rule) => {
                found.trigger(&rule.trigger);
                if rule.never.is_none() {
                    found.response(&rule.response);
                }
            }
            ItemKind::Behaviour(behaviour) => {
                for fact in &behaviour.facts {
                    found.trigger(&fact.trigger);
                    fact.responses.iter().for_each(|(_, response)| found.response(response));
                }
            }
            ItemKind::Relation(relation) => found.relation(&relation.kind),
            _ => {}
        }
        found.0
    }
}

#[derive(Default)]
struct Mentions(Vec<Mention>);

impl Mentions {
    fn event(&mut self, span: Span) {
        self.0.push(Mention { span, place: Place::Event });
    }

    fn trigger(&mut self, trigger: &Trigger) {
        self.event(trigger.event);
        trigger.condition.iter().for_each(|condition| self.expression(condition));
    }

    fn response(&mut self, response: &Response) {
        self.branch(&response.default);
        for defeater in &response.defeaters {
            self.expression(&defeater.condition);
            defeater.response.iter().for_each(|branch| self.branch(branch));
        }
    }

    fn branch(&mut self, branch: &Branch) {
        match branch {
            Branch::Braced(response, _) => self.response(response),
            Branch::Duty(duty) => {
                self.event(duty.event);
                if let Some(Limit::Within { from, to, .. }) = &duty.limit {
                    from.iter().chain([to]).for_each(|duration| self.expression(&duration.amount));
                }
                duty.until.iter().for_each(|&(_, event)| self.event(event));
                duty.fallback.iter().chain(&duty.alternative).for_each(|next| self.branch(next));
            }
        }
    }

    fn expression(&mut self, expression: &Expression) {
        match &expression.kind {
            ExpressionKind::Truth(_) | ExpressionKind::Number => {}
            ExpressionKind::Name(span) => self.0.push(Mention { span: *span, place: Place::Value }),
            ExpressionKind::Parenthesised(inner)
            | ExpressionKind::Not(inner)
            | ExpressionKind::Negative(inner) => self.expression(inner),
            ExpressionKind::Chain(_, first, links) => {
                self.expression(first);
                links.iter().for_each(|link| self.expression(&link.operand));
            }
        }
    }

    fn relation(&mut self, relation: &RelationKind) {
        match relation {
            RelationKind::Events(_, a, b) => [a, b].into_iter().for_each(|it| self.event(*it)),
            RelationKind::Measures(_, p, q) => {
                [p, q].into_iter().for_each(|it| self.expression(it))
            }
            RelationKind::Invariant(condition) => self.expression(condition),
            RelationKind::Mixed(_, event, condition) => {
                self.event(*event);
                self.expression(condition);
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.trigger(start);
                self.expression(condition);
                end.iter().for_each(|end| self.trigger(end));
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.trigger(start);
                self.expression(condition);
                self.expression(&duration.amount);
            }
        }
    }
}
