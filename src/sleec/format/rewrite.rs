//! Comparisons and lengths of time with `abs` or fractions, which neither of the other tools has.
//!
//! A conversion writes them anew from the specification, with whole numbers in place of constants.

use super::dialect::{Construct, Dialect};
use super::printer::Printer;
use crate::sleec::spec::{self, Comparison, Condition, ConditionKind, Number};
use crate::sleec::syntax::tree::{Duration, Expression, ExpressionKind};

/// For a comparison with an absolute value, the same with one fewer.
pub(super) fn without_an_abs(whole: &Condition) -> Option<Condition> {
    use Comparison::*;
    let (inner, comparison, bound) = match &whole.kind {
        ConditionKind::Compare(Number::Abs(inner), how, bound) => (inner, *how, bound),
        ConditionKind::Compare(bound, how, Number::Abs(inner)) => (inner, how.turned(), bound),
        _ => return whole.split_at_abs(),
    };
    let join = match comparison {
        _ if bound.as_fixed_point().is_none() => return whole.split_at_abs(),
        Less | AtMost => ConditionKind::All,
        Greater | AtLeast => ConditionKind::Any,
        Equal | Unequal => return whole.split_at_abs(),
    };
    // `abs(x) > 3` is `x > 3 or x < -3`, and `abs(x) < 3` is `x < 3 and x > -3`.
    let here = |kind| Condition { kind, span: whole.span };
    let side = |how, bound| here(ConditionKind::Compare((**inner).clone(), how, bound));
    let below_zero = Number::Product(vec![Number::Constant(-1), bound.clone()]);
    Some(here(join(vec![side(comparison, bound.clone()), side(comparison.turned(), below_zero)])))
}

/// The number as an integer, with the constants of each sum and product gathered into one. That
/// comes last in a sum, and first in a product.
fn gathered(number: &Number) -> Number {
    let (parts, is_sum) = match number {
        Number::Decimal(it) => return Number::Constant(it.units),
        Number::Sum(parts) => (parts, true),
        Number::Product(parts) => (parts, false),
        other => return other.clone(),
    };
    let neutral = i64::from(!is_sum);
    let (mut constant, mut rest) = (neutral, Vec::new());
    let flat = parts.iter().flat_map(|part| match (gathered(part), is_sum) {
        (Number::Sum(inner), true) | (Number::Product(inner), false) => inner,
        (other, _) => vec![other],
    });
    for part in flat {
        match part {
            Number::Constant(it) if is_sum => constant = constant.saturating_add(it),
            Number::Constant(it) => constant = constant.saturating_mul(it),
            other => rest.push(other),
        }
    }
    if constant != neutral || rest.is_empty() {
        rest.insert(if is_sum { rest.len() } else { 0 }, Number::Constant(constant));
    }
    let join = if is_sum { Number::Sum } else { Number::Product };
    <[Number; 1]>::try_from(rest).map_or_else(join, |[only]| only)
}

/// The expression and everything within it.
fn parts(whole: &Expression) -> Vec<&Expression> {
    let (mut found, mut next) = (vec![whole], 0);
    while let Some(&part) = found.get(next) {
        match &part.kind {
            ExpressionKind::Parenthesised(inner)
            | ExpressionKind::Negative(inner)
            | ExpressionKind::Abs(inner) => found.push(inner),
            ExpressionKind::Chain(_, first, links) => {
                found.push(first);
                found.extend(links.iter().map(|link| &link.operand));
            }
            _ => {}
        }
        next += 1;
    }
    found
}

impl Printer<'_> {
    pub fn has_abs_or_fraction(&mut self, expression: &Expression) -> bool {
        parts(expression).into_iter().any(|part| match part.kind {
            ExpressionKind::Abs(_) => true,
            ExpressionKind::Number => self.target.is_fraction(part.span),
            ExpressionKind::Name(name) => self.target.names_fraction(name),
            _ => false,
        })
    }

    /// Writes a comparison anew if it needs that, and says whether it did.
    pub fn rewrites_comparison(&mut self, written: &Expression) -> bool {
        let comparison = self.target.comparisons.get(&written.span).copied();
        let Some(comparison) = comparison.filter(|_| self.has_abs_or_fraction(written)) else {
            return false;
        };
        // A decimal measure has been refused where it is defined.
        if !self.target.reads_decimal(comparison) {
            self.check_measures(written);
            if !self.is(Dialect::Tk) {
                self.spell_condition(comparison);
            } else if without_an_abs(comparison).is_some() {
                self.target.needs(Construct::Absolute, written.span);
            } else {
                self.spell_for_tk(comparison);
            }
        }
        self.drop_to(written.span.end);
        true
    }

    /// Writes a length of time as the whole number of seconds that it stands for.
    pub fn rewrite_duration(&mut self, written: &Duration) {
        let seconds = self.target.lengths.get(&written.span()).map(gathered);
        self.copy_to(written.amount.span.start);
        self.check_measures(&written.amount);
        let unit = match seconds {
            Some(Number::Constant(seconds)) => {
                let (count, unit) = spec::in_largest_unit(seconds);
                self.target.check_size(&count.to_string(), written.amount.span);
                self.insert(count.to_string());
                unit
            }
            measured => {
                self.target.needs(Construct::MeasuredDeadline, written.amount.span);
                measured.iter().for_each(|seconds| self.spell_number(seconds));
                "seconds"
            }
        };
        self.drop_to(written.unit.start);
        self.replace(written.unit, unit);
    }

    fn check_measures(&mut self, written: &Expression) {
        for part in parts(written) {
            if let ExpressionKind::Name(name) = part.kind
                && self.target.is_measure(name)
            {
                self.target.check_mention(name);
            }
        }
    }

    fn spell_for_tk(&mut self, comparison: &Condition) {
        let (span, mut lacks) = (comparison.span, None);
        if let ConditionKind::Compare(left, _, right) = &comparison.kind {
            for side in [left, right].map(gathered) {
                lacks = lacks.or(match side {
                    Number::Measure(_) => None,
                    Number::Constant(..0) => Some(Construct::NegativeNumber),
                    Number::Constant(it) => i32::try_from(it).err().map(|_| Construct::LargeNumber),
                    _ => Some(Construct::Arithmetic),
                });
            }
        }
        lacks.into_iter().for_each(|construct| self.target.needs(construct, span));
        self.spell_condition(comparison);
    }

    fn spell_condition(&mut self, condition: &Condition) {
        if let Some(cases) = without_an_abs(condition) {
            return self.spell_condition(&cases);
        }
        self.bracketed(self.is(Dialect::Legos), |it| match &condition.kind {
            ConditionKind::Compare(left, comparison, right) => {
                it.spell_number(&gathered(left));
                it.insert(comparison.sign());
                it.spell_number(&gathered(right));
            }
            ConditionKind::All(both) | ConditionKind::Any(both) => {
                let is_all = matches!(condition.kind, ConditionKind::All(_));
                it.spell_condition(&both[0]);
                it.may_wrap();
                it.insert(if is_all { "and" } else { "or" });
                it.spell_condition(&both[1]);
            }
            _ => unreachable!("taking out an absolute value leaves pairs of comparisons"),
        });
    }

    fn spell_number(&mut self, number: &Number) {
        match number {
            Number::Constant(value) => self.insert(value.to_string()),
            Number::Measure(id) => {
                let name = &self.target.spec[*id].item.name;
                self.insert(if self.is(Dialect::Legos) {
                    format!("{{{name}}}")
                } else {
                    name.clone()
                });
            }
            Number::Sum(parts) | Number::Product(parts) => {
                parts[1..].iter().for_each(|_| self.insert("("));
                self.spell_number(&parts[0]);
                for part in &parts[1..] {
                    let negated =
                        gathered(&Number::Product(vec![Number::Constant(-1), part.clone()]));
                    let (operator, operand) = match (number, part) {
                        (Number::Product(_), _) => ("*", part),
                        (_, Number::Constant(..0)) => ("-", &negated),
                        (_, Number::Product(it)) if matches!(it[0], Number::Constant(..0)) => {
                            ("-", &negated)
                        }
                        _ => ("+", part),
                    };
                    self.insert(operator);
                    self.spell_number(operand);
                    self.insert(")");
                }
            }
            Number::Decimal(_) | Number::Abs(_) => unreachable!("both have been taken out"),
        }
    }
}
