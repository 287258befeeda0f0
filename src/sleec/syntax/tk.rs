//! Whether a file keeps to the grammar of SLEEC-TK, and so may have been written for that tool.

use super::tree::*;
use super::words::BlockKind;
use crate::base::source::{Source, Span};

const UNITS: [&str; 4] = ["seconds", "minutes", "hours", "days"];
const COMPARISONS: [&str; 6] = ["<", "<=", "=", "<>", ">=", ">"];

/// It judges the constructs, the units and the operators, but not names or the case of keywords.
pub(crate) fn has_only_tk_syntax(tree: &Tree, source: &Source) -> bool {
    let blocks = tree.blocks.iter().map(|block| block.kind);
    blocks.eq([BlockKind::Definitions, BlockKind::Rules])
        && tree.items().all(|(_, item)| Grammar(source).has_item(&item.kind))
}

struct Grammar<'a>(&'a Source);

impl Grammar<'_> {
    fn has_item(&self, item: &ItemKind) -> bool {
        match item {
            ItemKind::Measure { kind: MeasureType::Decimal, .. } => false,
            ItemKind::Event { actor, .. } | ItemKind::Measure { actor, .. } => actor.is_none(),
            ItemKind::Constant { value, .. } => {
                !matches!(value, ConstantValue::Number { negative: true, .. })
            }
            ItemKind::Rule(rule) => {
                let after_name = &self.0.text()[rule.name.end as usize..];
                rule.never.is_none()
                    && !after_name.trim_start().starts_with(':')
                    && rule.if_overridden.is_none()
                    && rule.trigger.event().is_some()
                    && rule.trigger.condition().is_none_or(|it| self.has_expression(it))
                    && self.has_response(&rule.response)
            }
            _ => false,
        }
    }

    fn has_response(&self, Response { default, defeaters }: &Response) -> bool {
        let has_defeater = |it: &Defeater| {
            self.has_expression(&it.condition) && it.response.iter().all(|it| self.has_branch(it))
        };
        self.has_branch(default) && defeaters.iter().all(has_defeater)
    }

    fn has_branch(&self, branch: &Branch) -> bool {
        let duty = match branch {
            Branch::Braced(response, _) => return self.has_response(response),
            Branch::Duty(duty) => duty,
        };
        let has_limit = match &duty.limit {
            None => duty.not.is_none() && duty.fallback.is_none(),
            Some(Limit::Within { from: None, to, .. }) => {
                self.has_expression(&to.amount) && self.is_among(to.unit, &UNITS)
            }
            Some(_) => false,
        };
        has_limit
            && duty.until.is_none()
            && duty.alternative.is_none()
            && duty.fallback.iter().all(|it| duty.not.is_none() && self.has_branch(it))
    }

    fn has_expression(&self, expression: &Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Truth(_) => true,
            ExpressionKind::Number => !self.0.slice(expression.span).contains('.'),
            // Braces would make the expression longer than the name.
            ExpressionKind::Name(name) => *name == expression.span,
            ExpressionKind::Parenthesised(inner) | ExpressionKind::Not(inner) => {
                self.has_expression(inner)
            }
            ExpressionKind::Negative(_)
            | ExpressionKind::Abs(_)
            | ExpressionKind::Happened(_)
            | ExpressionKind::Count(_) => false,
            ExpressionKind::Chain(level, first, links) => {
                let has_link = |link: &Link| {
                    (*level == Level::Logic || self.is_among(link.operator_span, &COMPARISONS))
                        && self.has_expression(&link.operand)
                };
                self.has_expression(first) && links.iter().all(has_link)
            }
        }
    }

    fn is_among(&self, span: Span, spellings: &[&str]) -> bool {
        spellings.contains(&self.0.slice(span))
    }
}
