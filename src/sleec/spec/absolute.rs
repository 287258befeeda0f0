//! Absolute values, and the cases that stand for them in a logic that has no such term.

use super::{Comparison, Condition, ConditionKind, Number};

impl Number {
    /// How many absolute values it takes.
    pub(super) fn count_abs(&self) -> usize {
        match self {
            Number::Constant(_) | Number::Decimal(_) | Number::Measure(_) => 0,
            Number::Sum(parts) | Number::Product(parts) => parts.iter().map(Self::count_abs).sum(),
            Number::Abs(inner) => 1 + inner.count_abs(),
        }
    }

    /// Its first absolute value that holds no other.
    fn innermost_abs(&mut self) -> Option<&mut Number> {
        if matches!(self, Number::Abs(inner) if inner.count_abs() == 0) {
            return Some(self);
        }
        match self {
            Number::Constant(_) | Number::Decimal(_) | Number::Measure(_) => None,
            Number::Sum(parts) | Number::Product(parts) => {
                parts.iter_mut().find_map(Self::innermost_abs)
            }
            Number::Abs(inner) => inner.innermost_abs(),
        }
    }
}

impl Condition {
    /// For a comparison with an absolute value, the same with one fewer in each of two cases:
    /// `abs(x) > 3` is `(x >= 0 and x > 3) or (x < 0 and -x > 3)`.
    pub fn split_at_abs(&self) -> Option<Condition> {
        let ConditionKind::Compare(left, comparison, right) = &self.kind else { return None };
        if left.count_abs() + right.count_abs() == 0 {
            return None;
        }
        let here = |kind| Condition { kind, span: self.span };
        let case = |sign: Comparison| {
            let (mut left, mut right) = (left.clone(), right.clone());
            let place = left.innermost_abs().or_else(|| right.innermost_abs())?;
            let Number::Abs(inner) = place.clone() else { return None };
            *place = match sign {
                Comparison::Less => Number::Product(vec![Number::Constant(-1), (*inner).clone()]),
                _ => (*inner).clone(),
            };
            let has_sign = here(ConditionKind::Compare(*inner, sign, Number::Constant(0)));
            let holds = here(ConditionKind::Compare(left, *comparison, right));
            Some(here(ConditionKind::All(vec![has_sign, holds])))
        };
        Some(here(ConditionKind::Any(vec![case(Comparison::AtLeast)?, case(Comparison::Less)?])))
    }
}
