//! Negation normal form.

use super::{Formula, Order};

impl Formula {
    /// An equivalent formula in which `not` stands only before presence and Boolean fields, and
    /// every comparison is `<` or `<=`.
    pub fn normal(self) -> Formula {
        self.pushed(true)
    }

    pub fn is_normal(&self) -> bool {
        match self {
            Formula::Constant(_) | Formula::Present(..) | Formula::Flag(..) => true,
            Formula::Compare(_, order, _) => *order != Order::Equal,
            Formula::Not(inner) => matches!(**inner, Formula::Present(..) | Formula::Flag(..)),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().all(Formula::is_normal),
            Formula::Exists(quantified) | Formula::Forall(quantified) => {
                quantified.body.is_normal()
            }
        }
    }

    fn pushed(self, positive: bool) -> Formula {
        let is_conjunction = matches!(self, Formula::And(_));
        let is_universal = matches!(self, Formula::Forall(_));
        match self {
            Formula::Constant(_) | Formula::Present(..) | Formula::Flag(..) if positive => self,
            Formula::Constant(_) | Formula::Present(..) | Formula::Flag(..) => !self,
            Formula::Not(inner) => inner.pushed(!positive),
            Formula::Compare(sides, Order::Equal, origin) => {
                let (left, right) = *sides;
                let both_ways =
                    [left.clone().at_most(right.clone(), origin), right.at_most(left, origin)];
                Formula::And(both_ways.into()).pushed(positive)
            }
            Formula::Compare(..) if positive => self,
            Formula::Compare(mut sides, order, origin) => {
                std::mem::swap(&mut sides.0, &mut sides.1);
                let opposite = if order == Order::Less { Order::AtMost } else { Order::Less };
                Formula::Compare(sides, opposite, origin)
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let parts = parts.into_iter().map(|part| part.pushed(positive));
                Formula::join(is_conjunction == positive, parts)
            }
            Formula::Exists(mut quantified) | Formula::Forall(mut quantified) => {
                quantified.body = quantified.body.pushed(positive);
                if is_universal == positive {
                    Formula::Forall(quantified)
                } else {
                    Formula::Exists(quantified)
                }
            }
        }
    }
}
