//! The truth of a formula in a trace, with no logic and no solver.

use std::collections::BTreeSet;

use super::model::*;
use crate::logic::fol::{Int, Order};

type Values = Vec<(Variable, Int)>;

/// The first time point at which a policy is false, with the values that make it so.
pub(crate) struct Breach<V = Value> {
    pub time: Int,
    pub values: Vec<(String, V)>,
}

/// Evaluates formulas in a trace. Each method returns `None` if a number overflows.
pub(super) struct Evaluator<'t>(pub &'t Trace);

impl Evaluator<'_> {
    pub fn breach(&self, policy: &Policy) -> Option<Option<Breach<(Int, Type)>>> {
        let (bindings, body) = match &policy.violation {
            Formula::Exists(bindings, body) => (&bindings[..], &**body),
            closed => (&[][..], closed),
        };
        for &time in self.0.keys() {
            if let Some(values) = self.witness(bindings, body, time, &mut Values::new())? {
                let named = bindings
                    .iter()
                    .zip(values)
                    .filter(|(it, _)| policy.shown.contains(&it.variable));
                let named = named
                    .map(|(it, (id, value))| (it.name.clone(), (value, policy.types[id.index()])));
                return Some(Some(Breach { time, values: named.collect() }));
            }
        }
        Some(None)
    }

    fn holds(&self, formula: &Formula, time: Int, values: &mut Values) -> Option<bool> {
        // The time points from this one on, backwards or forwards, each with its distance.
        let away = |direction| -> Vec<(Int, Int)> {
            match direction {
                Direction::Past => {
                    self.0.range(..=time).rev().map(|(&at, _)| (at, time - at)).collect()
                }
                Direction::Future => self.0.range(time..).map(|(&at, _)| (at, at - time)).collect(),
            }
        };
        let within =
            |it: &Interval, distance| it.from <= distance && it.to.is_none_or(|to| distance <= to);
        Some(match formula {
            Formula::Predicate(id, arguments) => {
                let arguments =
                    arguments.iter().map(|it| value(it, values)).collect::<Option<_>>()?;
                self.0[&time].contains(&(*id, arguments))
            }
            Formula::Compare(left, order, right) => {
                let (left, right) = (value(left, values)?, value(right, values)?);
                match order {
                    Order::Less => left < right,
                    Order::AtMost => left <= right,
                    Order::Equal => left == right,
                }
            }
            Formula::Not(inner) => !self.holds(inner, time, values)?,
            Formula::And(parts) => parts
                .iter()
                .try_fold(true, |all, part| Some(all && self.holds(part, time, values)?))?,
            Formula::Exists(bindings, body) => {
                self.witness(bindings, body, time, values)?.is_some()
            }
            Formula::Adjacent(direction, interval, inner) => match away(*direction).get(1) {
                Some(&(at, distance)) => {
                    within(interval, distance) && self.holds(inner, at, values)?
                }
                None => false,
            },
            Formula::Reach(direction, interval, sides) => {
                for (at, distance) in away(*direction) {
                    if within(interval, distance) && self.holds(&sides[1], at, values)? {
                        return Some(true);
                    } else if !self.holds(&sides[0], at, values)? {
                        break;
                    }
                }
                false
            }
        })
    }

    /// Values of these variables, after those of the outer ones, that make the body true.
    fn witness(
        &self,
        bindings: &[Binding],
        body: &Formula,
        time: Int,
        values: &mut Values,
    ) -> Option<Option<Values>> {
        let Some((first, rest)) = bindings.split_first() else {
            return Some(self.holds(body, time, values)?.then(|| values.clone()));
        };
        for candidate in self.candidates(&first.sources, values)? {
            values.push((first.variable, candidate));
            let found = self.witness(rest, body, time, values);
            values.pop();
            if !matches!(found, Some(None)) {
                return found;
            }
        }
        Some(None)
    }

    fn candidates(&self, sources: &[Source], values: &Values) -> Option<BTreeSet<Int>> {
        let mut found = BTreeSet::new();
        for source in sources {
            match source {
                Source::Term(term) => _ = found.insert(value(term, values)?),
                Source::Argument(id, place) => {
                    let events = self.0.values().flatten().filter(|(predicate, _)| predicate == id);
                    found.extend(events.map(|(_, arguments)| arguments[*place]));
                }
                Source::Through(variable, own, then) => {
                    for candidate in self.candidates(own, values)? {
                        let values = [&values[..], &[(*variable, candidate)]].concat();
                        found.extend(self.candidates(std::slice::from_ref(then), &values)?);
                    }
                }
            }
        }
        Some(found)
    }
}

fn value(term: &Term, values: &Values) -> Option<Int> {
    match term {
        Term::Number(number) | Term::Text(number) => Some((*number).into()),
        Term::Variable(variable) => values.iter().rfind(|(it, _)| it == variable).map(|it| it.1),
        Term::Sum(parts) => {
            parts.iter().try_fold(0, |sum: Int, it| sum.checked_add(value(it, values)?))
        }
        Term::Times(factor, inner) => value(inner, values)?.checked_mul((*factor).into()),
    }
}
