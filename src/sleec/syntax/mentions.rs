//! The names that an item mentions, whether or not they are defined.

use super::tree::{
    Branch, ConstantValue, Expression, ExpressionKind, Item, ItemKind, Level, Limit, LookBack,
    RelationKind, Response, Trigger,
};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mention {
    pub span: Span,
    pub place: Place,
    pub usage: Usage,
}

/// What the text round a name suggests of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// An event, or a whole condition.
    Alone,
    Number,
    /// It is compared with a name that may be one of its levels.
    Compared,
    /// It has no braces, and is compared with the name at this span.
    LevelOf(Span),
}

/// Where a name stands, which decides what it can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Event,
    /// A measure, a state, a constant or a level.
    Value,
}

impl Item {
    /// The name that it defines or goes by.
    pub fn name(&self) -> Option<Span> {
        match &self.kind {
            ItemKind::Event { name, .. }
            | ItemKind::Measure { name, .. }
            | ItemKind::Constant { name, .. }
            | ItemKind::Group { name, .. } => Some(*name),
            ItemKind::Fluent(fluent) => Some(fluent.name),
            ItemKind::Rule(rule) => Some(rule.name),
            ItemKind::Behaviour(behaviour) => Some(behaviour.name),
            ItemKind::Priority(_) | ItemKind::Relation(_) | ItemKind::Unread => None,
        }
    }

    /// The rules and groups that a group or a priority names, in the order of the text.
    pub fn ranked_names(&self) -> Vec<Span> {
        match &self.kind {
            ItemKind::Group { members, .. } => members.clone(),
            ItemKind::Priority(priority) => [&priority.higher[..], &priority.lower].concat(),
            _ => Vec::new(),
        }
    }

    /// In the order of the text.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut found = Mentions::default();
        match &self.kind {
            ItemKind::Constant { value: ConstantValue::Name(span), .. } => {
                found.value(*span, Usage::Number);
            }
            ItemKind::Fluent(fluent) => {
                fluent.from.iter().chain(&fluent.until).for_each(|&event| found.event(event));
            }
            ItemKind::Rule(rule) => {
                rule.quota.iter().for_each(|quota| found.number(&quota.most));
                found.trigger(&rule.trigger);
                rule.quota.iter().for_each(|quota| found.number(&quota.within.amount));
                if rule.never.is_none() {
                    found.response(&rule.response);
                }
                rule.if_overridden.iter().for_each(|it| found.response(&it.response));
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
        self.0.push(Mention { span, place: Place::Event, usage: Usage::Alone });
    }

    fn value(&mut self, span: Span, usage: Usage) {
        self.0.push(Mention { span, place: Place::Value, usage });
    }

    fn condition(&mut self, condition: &Expression) {
        self.expression(condition, Usage::Alone);
    }

    fn number(&mut self, number: &Expression) {
        self.expression(number, Usage::Number);
    }

    fn trigger(&mut self, trigger: &Trigger) {
        trigger.event().into_iter().for_each(|event| self.event(event));
        trigger.condition().into_iter().for_each(|condition| self.condition(condition));
    }

    fn look_back(&mut self, look_back: &LookBack) {
        self.event(look_back.event);
        look_back.within.iter().for_each(|duration| self.number(&duration.amount));
    }

    fn response(&mut self, response: &Response) {
        self.branch(&response.default);
        for defeater in &response.defeaters {
            self.condition(&defeater.condition);
            defeater.response.iter().for_each(|branch| self.branch(branch));
        }
    }

    fn branch(&mut self, branch: &Branch) {
        match branch {
            Branch::Braced(response, _) => self.response(response),
            Branch::Duty(duty) => {
                self.event(duty.event);
                match &duty.limit {
                    Some(Limit::Within { from, to, .. }) => {
                        from.iter().chain([to]).for_each(|duration| self.number(&duration.amount));
                    }
                    Some(Limit::Every { period, .. }) => self.number(&period.amount),
                    Some(Limit::Eventually(_) | Limit::Immediately(_)) | None => {}
                }
                duty.until.iter().for_each(|&(_, event)| self.event(event));
                duty.fallback.iter().chain(&duty.alternative).for_each(|next| self.branch(next));
            }
        }
    }

    fn expression(&mut self, expression: &Expression, usage: Usage) {
        match &expression.kind {
            ExpressionKind::Truth(_) | ExpressionKind::Number => {}
            ExpressionKind::Name(span) => self.value(*span, usage),
            ExpressionKind::Parenthesised(inner) => self.expression(inner, usage),
            ExpressionKind::Not(inner) => self.condition(inner),
            ExpressionKind::Negative(inner) | ExpressionKind::Abs(inner) => self.number(inner),
            ExpressionKind::Happened(past) | ExpressionKind::Count(past) => self.look_back(past),
            ExpressionKind::Chain(level, first, links) => {
                let [left, right] = match level {
                    Level::Logic => [Usage::Alone; 2],
                    Level::Comparison => compared([first, &links[0].operand]),
                    Level::Sum | Level::Product => [Usage::Number; 2],
                };
                self.expression(first, left);
                links.iter().for_each(|link| self.expression(&link.operand, right));
            }
        }
    }

    fn relation(&mut self, relation: &RelationKind) {
        match relation {
            RelationKind::Events(_, a, b) => [a, b].into_iter().for_each(|it| self.event(*it)),
            RelationKind::Measures(_, p, q) => [p, q].into_iter().for_each(|it| self.condition(it)),
            RelationKind::Invariant(condition) => self.condition(condition),
            RelationKind::Mixed(_, event, condition) => {
                self.event(*event);
                self.condition(condition);
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.trigger(start);
                self.condition(condition);
                end.iter().for_each(|end| self.trigger(end));
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.trigger(start);
                self.condition(condition);
                self.number(&duration.amount);
            }
        }
    }
}

/// How the two sides of a comparison are used.
fn compared(sides: [&Expression; 2]) -> [Usage; 2] {
    let [left, right] = sides.map(Expression::without_parentheses);
    let is_condition = |side: &Expression| match side.kind {
        ExpressionKind::Chain(level, ..) => level <= Level::Comparison,
        ExpressionKind::Truth(_) | ExpressionKind::Not(_) | ExpressionKind::Happened(_) => true,
        _ => false,
    };
    match (&left.kind, &right.kind) {
        // A name without braces has the span of its expression.
        (&ExpressionKind::Name(measure), &ExpressionKind::Name(level)) if level == right.span => {
            [Usage::Compared, Usage::LevelOf(measure)]
        }
        (&ExpressionKind::Name(level), &ExpressionKind::Name(measure)) if level == left.span => {
            [Usage::LevelOf(measure), Usage::Compared]
        }
        _ if is_condition(left) || is_condition(right) => [Usage::Alone; 2],
        _ => [Usage::Number; 2],
    }
}
