//! The truth of a formula in a trace, with no logic and no solver.

use std::collections::{BTreeMap, BTreeSet};

use super::model::*;
use crate::base::budget::Budget;
use crate::logic::fol::{Int, Operator, Order};

type Values = Vec<(Variable, Int)>;

/// The first time point at which a policy is false, with the values that make it so.
pub(crate) struct Breach<V = Value> {
    /// Its place in the trace.
    pub point: usize,
    pub time: Int,
    pub values: Vec<(String, V)>,
}

/// Each method returns `None` if a number overflows or the budget runs out. `now` is a place in the trace.
pub(super) struct Evaluator<'t> {
    pub trace: &'t Trace,
    pub budget: &'t Budget<'t>,
}

impl Evaluator<'_> {
    pub fn breach(&self, policy: &Policy) -> Option<Option<Breach<(Int, Type)>>> {
        let (bindings, body) = match &policy.violation {
            Formula::Exists(bindings, body) => (&bindings[..], &**body),
            closed => (&[][..], closed),
        };
        for (point, &(time, _)) in self.trace.iter().enumerate() {
            let mut witness = None;
            self.some_values(bindings, point, &Values::new(), &mut |values| {
                witness = self.holds(body, point, values)?.then(|| values.clone());
                Some(witness.is_some())
            })?;
            if let Some(values) = witness {
                let shown = bindings.iter().filter(|it| policy.shown.contains(&it.variable));
                let named = shown.map(|it| {
                    let value = self.value(&Term::Variable(it.variable), point, &values)?;
                    Some((it.name.clone(), (value, policy.types[it.variable.index()])))
                });
                return Some(Some(Breach { point, time, values: named.collect::<Option<_>>()? }));
            }
        }
        Some(None)
    }

    fn holds(&self, formula: &Formula, now: usize, values: &Values) -> Option<bool> {
        // The time points from this one on, backwards or forwards.
        let away = |direction| -> Vec<usize> {
            match direction {
                Direction::Past => (0..=now).rev().collect(),
                Direction::Future => (now..self.trace.len()).collect(),
            }
        };
        let within = |it: &Interval, then: usize| {
            let distance = (self.trace[then].0 - self.trace[now].0).abs();
            it.from <= distance && it.to.is_none_or(|to| distance <= to)
        };
        Some(match formula {
            Formula::Predicate(id, arguments) => {
                let arguments = arguments.iter().map(|it| self.value(it, now, values));
                self.trace[now].1.contains(&(*id, arguments.collect::<Option<_>>()?))
            }
            Formula::Compare(left, order, right) => {
                let (left, right) =
                    (self.value(left, now, values)?, self.value(right, now, values)?);
                match order {
                    Order::Less => left < right,
                    Order::AtMost => left <= right,
                    Order::Equal => left == right,
                }
            }
            Formula::Not(inner) => !self.holds(inner, now, values)?,
            Formula::And(parts) => parts
                .iter()
                .try_fold(true, |all, part| Some(all && self.holds(part, now, values)?))?,
            Formula::Exists(bindings, body) => {
                self.some_values(bindings, now, values, &mut |values| {
                    self.holds(body, now, values)
                })?
            }
            Formula::Adjacent(direction, interval, inner) => match away(*direction).get(1) {
                Some(&then) => within(interval, then) && self.holds(inner, then, values)?,
                None => false,
            },
            Formula::Reach(direction, interval, sides) => {
                self.budget.check().ok()?;
                for then in away(*direction) {
                    if within(interval, then) && self.holds(&sides[1], then, values)? {
                        return Some(true);
                    } else if !self.holds(&sides[0], then, values)? {
                        break;
                    }
                }
                false
            }
        })
    }

    /// Whether some values of these variables, after those of the outer ones, pass a test. It joins the
    /// guards: an event gives values to all the variables among its arguments at once.
    fn some_values(
        &self,
        bindings: &[Binding],
        now: usize,
        values: &Values,
        test: &mut dyn FnMut(&Values) -> Option<bool>,
    ) -> Option<bool> {
        self.budget.check().ok()?;
        let open = bindings.iter().filter(|it| values.iter().all(|known| known.0 != it.variable));
        let Some(first) = open.clone().next() else { return test(values) };
        let wanted = Vec::from_iter(open.map(|it| it.variable));
        for found in self.candidates(&wanted, &first.sources, now, values)? {
            if self.some_values(bindings, now, &[&values[..], &found].concat(), test)? {
                return Some(true);
            }
        }
        Some(false)
    }

    /// The sources are those of the first variable that is wanted.
    fn candidates(
        &self,
        wanted: &[Variable],
        sources: &[Source],
        now: usize,
        values: &Values,
    ) -> Option<BTreeSet<Values>> {
        let mut found = BTreeSet::new();
        for source in sources {
            match source {
                Source::Term(term) => {
                    _ = found.insert(vec![(wanted[0], self.value(term, now, values)?)])
                }
                Source::Sometime(term) => {
                    for then in 0..self.trace.len() {
                        found.insert(vec![(wanted[0], self.value(term, then, values)?)]);
                    }
                }
                Source::Event(id, slots) => {
                    for (then, (_, events)) in self.trace.iter().enumerate() {
                        for (_, arguments) in events.iter().filter(|it| it.0 == *id) {
                            let value = |&(variable, slot): &(Variable, Slot)| match slot {
                                Slot::Argument(place) => (variable, arguments[place]),
                                Slot::Clock(clock) => (variable, self.clock(clock, then)),
                            };
                            found.insert(
                                slots
                                    .iter()
                                    .filter(|it| wanted.contains(&it.0))
                                    .map(value)
                                    .collect(),
                            );
                        }
                    }
                }
                Source::Through(variable, own, then) => {
                    for candidate in self.candidates(&[*variable], own, now, values)? {
                        self.budget.check().ok()?;
                        let values = [&values[..], &candidate].concat();
                        found.extend(self.candidates(
                            &wanted[..1],
                            std::slice::from_ref(then),
                            now,
                            &values,
                        )?);
                    }
                }
            }
        }
        Some(found)
    }

    fn clock(&self, clock: Clock, now: usize) -> Int {
        if clock == Clock::Stamp { self.trace[now].0 } else { now as Int }
    }

    fn value(&self, term: &Term, now: usize, values: &Values) -> Option<Int> {
        let value = |part: &Term| self.value(part, now, values);
        match term {
            Term::Number(number) | Term::Text(number) => Some((*number).into()),
            Term::Variable(variable) => {
                values.iter().rfind(|(it, _)| it == variable).map(|it| it.1)
            }
            Term::Sum(parts) => {
                parts.iter().try_fold(0, |sum: Int, it| sum.checked_add(value(it)?))
            }
            Term::Times(factor, inner) => value(inner)?.checked_mul((*factor).into()),
            Term::Quotient(inner, divisor) => value(inner)?.checked_div((*divisor).into()),
            Term::Clock(clock) => Some(self.clock(*clock, now)),
            Term::Aggregate(aggregation, group) => {
                let group = group.iter().map(value).collect::<Option<Vec<_>>>()?;
                self.aggregate(
                    aggregation,
                    now,
                    &aggregation.groups.iter().copied().zip(group).collect(),
                )
            }
        }
    }

    fn aggregate(&self, aggregation: &Aggregation, now: usize, group: &Values) -> Option<Int> {
        let mut items = BTreeMap::new();
        self.some_values(&aggregation.items, now, group, &mut |values| {
            if self.holds(&aggregation.body, now, values)? {
                let item = BTreeSet::from_iter(values.iter().copied());
                items.insert(item, self.value(&aggregation.value, now, values)?);
            }
            Some(false)
        })?;
        let mut values = items.into_values();
        match aggregation.operator {
            Operator::Count | Operator::Sum => values.try_fold(0, Int::checked_add),
            Operator::Min => values.min().or(Some(0)),
            Operator::Max => values.max().or(Some(0)),
        }
    }
}
