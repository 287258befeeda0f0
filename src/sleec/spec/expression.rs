//! Gives expressions their types: conditions, numbers and durations.
//!
//! Every function here returns `None` only after an error has been reported, and looks at all the
//! parts of an expression first, so that one error hides no other. Helpers with many locals are kept
//! from being inlined into the recursion, whose every frame they would enlarge.

use super::arithmetic::Bounded;
use super::literal::seconds;
use super::numbers::overflow;
use super::scope::{Scope, Type, Wanted};
use super::{Comparison, Condition, ConditionKind, Duration, MeasureId, Number, Past};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::sleec::syntax::tree::{self, Expression, ExpressionKind, Level, Link, Operator};

/// The most comparisons of conditions within one another. Each doubles the translation.
pub(crate) const MAX_NESTED_EQUIVALENCES: usize = 6;

enum Value {
    Condition(Condition),
    Number(Bounded),
    /// A whole constant by its name. Unlike other numbers, it may be compared with a scale measure.
    Constant(i64),
    Scale(MeasureId, usize),
    /// Neither a measure nor a constant. It is a level if a scale measure is compared with it.
    Name(Span),
}

impl Value {
    fn noun(&self) -> &'static str {
        match self {
            Value::Condition(_) => "true or false",
            Value::Number(_) | Value::Constant(_) => "a number",
            Value::Scale(..) | Value::Name(_) => "a level on a scale",
        }
    }
}

pub(super) fn negation(condition: Condition, span: Span) -> Condition {
    Condition { kind: ConditionKind::Not(Box::new(condition)), span }
}

impl Scope<'_> {
    pub fn condition(&mut self, expression: &Expression) -> Option<Condition> {
        match self.value(expression)? {
            Value::Condition(condition) => Some(condition),
            other => self.wrong_type(expression.span, &other, true),
        }
    }

    pub fn number(&mut self, expression: &Expression) -> Option<Bounded> {
        match self.value(expression)? {
            Value::Number(number) => Some(number),
            Value::Constant(value) => Some(Bounded::constant(value)),
            other => self.wrong_type(expression.span, &other, false),
        }
    }

    #[inline(never)]
    fn wrong_type<T>(&mut self, span: Span, value: &Value, wants_condition: bool) -> Option<T> {
        let help = match (value, wants_condition) {
            (&Value::Name(name), _) => return self.misused(name, Wanted::Value),
            (&Value::Scale(_, scale), true) => {
                format!("compare it with a level: {}", self.list_levels(scale))
            }
            (_, true) => "compare it with a number, using `<`, `=` or `>`".to_owned(),
            (_, false) => "use a number, a constant or a `numeric` measure".to_owned(),
        };
        let needed = if wants_condition { "a condition" } else { "a number" };
        let message =
            format!("{} is {}, but {needed} is needed here", self.quote(span), value.noun());
        self.fail(Diagnostic::new(Code::TypeMismatch, span, message).with_help(help))
    }

    pub fn duration(&mut self, duration: &tree::Duration) -> Option<Duration> {
        let span = duration.span();
        self.note_calendar_unit(duration.unit, span);
        let amount = duration.amount.without_parentheses();
        let seconds = if let ExpressionKind::Number = amount.kind {
            let reading =
                seconds(self.source.slice(amount.span), duration.unit_seconds, amount.span);
            Number::Constant(reading.map_or_else(|error| self.fail(*error), Some)?)
        } else {
            let amount = self.number(amount)?;
            self.in_seconds(amount, duration.unit_seconds, span)?
        };
        if matches!(seconds, Number::Constant(..0)) {
            let error =
                Diagnostic::new(Code::InvalidDuration, span, "this length of time is negative");
            return self
                .fail(error.with_help("time counts forwards from the trigger: use 0 or more"));
        }
        Some(Duration { seconds, span })
    }

    fn value(&mut self, expression: &Expression) -> Option<Value> {
        let expression = expression.without_parentheses();
        let span = expression.span;
        let condition = |kind| Value::Condition(Condition { kind, span });
        match &expression.kind {
            ExpressionKind::Truth(truth) => Some(condition(ConditionKind::Constant(*truth))),
            ExpressionKind::Number => Some(Value::Number(Bounded::constant(self.literal(span)?))),
            ExpressionKind::Name(name) => self.named_value(*name, span),
            ExpressionKind::Parenthesised(inner) => self.value(inner),
            ExpressionKind::Not(inner) => {
                Some(Value::Condition(negation(self.condition(inner)?, span)))
            }
            ExpressionKind::Negative(inner) => self.number(inner)?.times(-1).map(Value::Number),
            ExpressionKind::Abs(inner) => self.number(inner).map(|it| Value::Number(it.abs())),
            ExpressionKind::Happened(past) => {
                Some(condition(ConditionKind::Past(Past::Happened(self.look_back(past)?))))
            }
            ExpressionKind::Count(_) => self.misplaced_count(span),
            ExpressionKind::Chain(Level::Logic, first, links) => {
                self.logic(first, links).map(Value::Condition)
            }
            ExpressionKind::Chain(Level::Comparison, first, links) => {
                self.comparison(first, links, span).map(condition)
            }
            ExpressionKind::Chain(level, first, links) => {
                self.arithmetic(*level, first, links, span).map(Value::Number)
            }
        }
    }

    #[inline(never)]
    fn named_value(&mut self, name_span: Span, span: Span) -> Option<Value> {
        let name = self.name(name_span);
        Some(match (self.measure(&name), self.constants.get(&name)) {
            (Some((id, Type::Boolean)), _) => {
                Value::Condition(Condition { kind: ConditionKind::Measure(id), span })
            }
            (Some((id, Type::Numeric | Type::Decimal)), _) => Value::Number(self.measured(id)),
            (Some((id, Type::Scale(scale))), _) => Value::Scale(id, scale),
            (None, Some(constant)) => {
                let value = constant.value?;
                value.as_whole().map_or(Value::Number(Bounded::constant(value)), Value::Constant)
            }
            (None, None) => match self.fluents.get(&name) {
                Some(fluent) => {
                    let kind = ConditionKind::Past(Past::Fluent(fluent.value.clone()?));
                    Value::Condition(Condition { kind, span })
                }
                None => Value::Name(name_span),
            },
        })
    }

    fn arithmetic(
        &mut self,
        level: Level,
        first: &Expression,
        links: &[Link],
        span: Span,
    ) -> Option<Bounded> {
        let mut parts = vec![self.number(first)];
        for link in links {
            let sign = if link.operator == Operator::Minus { -1 } else { 1 };
            parts.push(self.number(&link.operand).and_then(|number| number.times(sign)));
        }
        let parts = parts.into_iter().collect::<Option<Vec<_>>>()?;
        let has_decimals = parts.iter().any(|part| part.places > 0);
        let combined =
            if level == Level::Sum { Bounded::sum(parts) } else { Bounded::product(parts) };
        combined.or_else(|| self.fail(overflow(span, has_decimals)))
    }

    fn logic(&mut self, first: &Expression, links: &[Link]) -> Option<Condition> {
        self.warn_of_mixing(first, links);
        let mut result = self.condition(first);
        for link in links {
            let right = self.condition(&link.operand);
            let span = first.span.to(link.operand.span);
            result =
                result.zip(right).map(|(left, right)| connect(left, link.operator, right, span));
        }
        result
    }

    #[inline(never)]
    fn warn_of_mixing(&mut self, first: &Expression, links: &[Link]) {
        let Some([before, switch]) =
            links.windows(2).find(|pair| pair[0].operator != pair[1].operator)
        else {
            return;
        };
        let reading = match switch.operator {
            Operator::And => "`a or b and c` means `(a or b) and c`",
            _ => "`a and b or c` means `(a and b) or c`",
        };
        let message = "`and` and `or` are mixed without brackets";
        self.diagnostics.push(
            Diagnostic::new(Code::MixedAndOr, switch.operator_span, message)
                .with_related(first.span.to(before.operand.span), "this is read as one condition")
                .with_help(format!(
                    "they are read from the left, so {reading}; add brackets to say which you mean"
                )),
        );
    }

    fn comparison(
        &mut self,
        first: &Expression,
        links: &[Link],
        span: Span,
    ) -> Option<ConditionKind> {
        let [link] = links else {
            let error =
                Diagnostic::new(Code::TypeMismatch, span, "a comparison has only two sides");
            return self.fail(error.with_help("write `a < b < c` as `a < b and b < c`"));
        };
        match [first, &link.operand].map(|side| &side.without_parentheses().kind) {
            [ExpressionKind::Count(counted), _] => {
                return self.compare_count(counted, comparison_of(link.operator), &link.operand);
            }
            [_, ExpressionKind::Count(counted)] => {
                return self.compare_count(counted, comparison_of(link.operator).turned(), first);
            }
            _ => {}
        }
        let (left, right) = (self.value(first), self.value(&link.operand));
        self.compare([left?, right?], first.span, link)
    }

    #[inline(never)]
    fn compare(
        &mut self,
        sides: [Value; 2],
        left_span: Span,
        link: &Link,
    ) -> Option<ConditionKind> {
        let span = left_span.to(link.operand.span);
        let comparison = comparison_of(link.operator);
        let (left, right) = match sides {
            [Value::Number(left), Value::Number(right)] => self.comparable([left, right], span)?,
            [Value::Number(left), Value::Constant(right)] => {
                self.comparable([left, Bounded::constant(right)], span)?
            }
            [Value::Constant(left), Value::Number(right)] => {
                self.comparable([Bounded::constant(left), right], span)?
            }
            [Value::Constant(left), Value::Constant(right)] => {
                (Number::Constant(left), Number::Constant(right))
            }
            [Value::Scale(id, scale), Value::Constant(value)] => {
                (Number::Measure(id), self.constant_as_level(link.operand.span, value, scale))
            }
            [Value::Constant(value), Value::Scale(id, scale)] => {
                (self.constant_as_level(left_span, value, scale), Number::Measure(id))
            }
            [Value::Scale(left, one), Value::Scale(right, other)] => {
                if one != other {
                    self.compare_scales([(left, one), (right, other)], span)?;
                }
                (Number::Measure(left), Number::Measure(right))
            }
            [Value::Scale(id, scale), Value::Name(level)] => {
                (Number::Measure(id), Number::Constant(self.level(level, id, scale)?))
            }
            [Value::Name(level), Value::Scale(id, scale)] => {
                (Number::Constant(self.level(level, id, scale)?), Number::Measure(id))
            }
            [Value::Condition(left), Value::Condition(right)]
                if matches!(comparison, Comparison::Equal | Comparison::Unequal) =>
            {
                let same = self.same(left, right, span)?;
                let differs = comparison == Comparison::Unequal;
                return Some(if differs { negation(same, span) } else { same }.kind);
            }
            sides => return self.incomparable(&sides, left_span, link),
        };
        Some(ConditionKind::Compare(left, comparison, right))
    }

    /// Reads a constant beside a scale measure as a position, as published rule sets mean it.
    fn constant_as_level(&mut self, span: Span, value: i64, scale: usize) -> Number {
        let message =
            format!("{} is a constant, but it is compared with a scale", self.quote(span));
        let levels = self.list_levels(scale);
        let help = format!("it is read as place {value} on the scale, counting from 0; {levels}");
        self.diagnostics
            .push(Diagnostic::new(Code::ConstantAsLevel, span, message).with_help(help));
        Number::Constant(value)
    }

    fn incomparable<T>(&mut self, sides: &[Value; 2], left_span: Span, link: &Link) -> Option<T> {
        let help = match sides {
            // The other name is most likely a level of the measure that this one misspells.
            &[Value::Name(left), Value::Name(right)] => {
                let suspect = if self.is_level(left) { right } else { left };
                return self.misused(suspect, Wanted::Value);
            }
            &[Value::Name(name), _] | &[_, Value::Name(name)] => {
                return self.misused(name, Wanted::Value);
            }
            &[Value::Scale(_, scale), _] | &[_, Value::Scale(_, scale)] => {
                format!("compare a scale measure with a level: {}", self.list_levels(scale))
            }
            [Value::Condition(_), Value::Condition(_)] => {
                "true and false have no order: use `=` or `<>`".to_owned()
            }
            _ => "a condition needs no comparison: write it alone, or after `not`".to_owned(),
        };
        let (left, right) = (self.quote(left_span), self.quote(link.operand.span));
        let message = format!("{left} cannot be compared with {right} in this way");
        let error = Diagnostic::new(Code::TypeMismatch, link.operator_span, message)
            .with_related(left_span, format!("this is {}", sides[0].noun()))
            .with_related(link.operand.span, format!("this is {}", sides[1].noun()));
        self.fail(error.with_help(help))
    }

    /// The condition that `left` and `right` are both true or both false.
    pub fn same(&mut self, left: Condition, right: Condition, span: Span) -> Option<Condition> {
        let same = Condition { kind: ConditionKind::Same(Box::new(left), Box::new(right)), span };
        if nested_equivalences(&same) <= MAX_NESTED_EQUIVALENCES {
            return Some(same);
        }
        let message = format!(
            "comparisons of conditions nest deeper than the limit of {MAX_NESTED_EQUIVALENCES} levels"
        );
        let error = Diagnostic::new(Code::LimitExceeded, span, message);
        self.fail(error.with_help("say it with `and`, `or` and `not`"))
    }
}

fn comparison_of(operator: Operator) -> Comparison {
    match operator {
        Operator::Less => Comparison::Less,
        Operator::AtMost => Comparison::AtMost,
        Operator::Equal => Comparison::Equal,
        Operator::AtLeast => Comparison::AtLeast,
        Operator::Greater => Comparison::Greater,
        _ => Comparison::Unequal,
    }
}

/// Joins two conditions, and keeps a run of one connective in one node.
fn connect(left: Condition, operator: Operator, right: Condition, span: Span) -> Condition {
    let parts_of = |condition: Condition| match (condition.kind, operator) {
        (ConditionKind::All(parts), Operator::And) | (ConditionKind::Any(parts), Operator::Or) => {
            parts
        }
        (kind, _) => vec![Condition { kind, span: condition.span }],
    };
    let mut parts = parts_of(left);
    parts.extend(parts_of(right));
    let node = if operator == Operator::And { ConditionKind::All } else { ConditionKind::Any };
    Condition { kind: node(parts), span }
}

fn nested_equivalences(condition: &Condition) -> usize {
    match &condition.kind {
        ConditionKind::Constant(_) | ConditionKind::Measure(_) | ConditionKind::Compare(..) => 0,
        ConditionKind::Not(inner) | ConditionKind::Past(super::Past::Rises(inner)) => {
            nested_equivalences(inner)
        }
        ConditionKind::Past(_) => 0,
        ConditionKind::All(parts) | ConditionKind::Any(parts) => {
            parts.iter().map(nested_equivalences).max().unwrap_or(0)
        }
        ConditionKind::Same(left, right) => {
            1 + nested_equivalences(left).max(nested_equivalences(right))
        }
    }
}
