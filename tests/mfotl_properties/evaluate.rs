//! Each operator by its textbook definition.

use itertools::Itertools;

use crate::ast::*;

pub type Values = Vec<(Name, Value)>;

pub struct Judge<'t>(pub &'t Trace);

impl Judge<'_> {
    pub fn meets(&self, policy: &Policy) -> bool {
        !self.ever(&policy.free, &policy.formula, false)
    }

    /// Whether the formula has this truth at some time point, for some values.
    pub fn ever(&self, free: &[Name], formula: &Formula, truth: bool) -> bool {
        (0..self.0.len()).any(|now| self.some(free, formula, truth, now, &mut Values::new()))
    }

    pub fn some(
        &self,
        names: &[Name],
        body: &Formula,
        truth: bool,
        now: usize,
        values: &mut Values,
    ) -> bool {
        let Some((&name, rest)) = names.split_first() else {
            return self.holds(body, now, values) == truth;
        };
        self.domain(name, values).into_iter().any(|value| {
            values.push((name, value));
            let found = self.some(rest, body, truth, now, values);
            values.pop();
            found
        })
    }

    /// All that a generated guard can be true of: an argument of an event, a string constant, or
    /// one more than a constant or an earlier variable.
    fn domain(&self, name: Name, values: &Values) -> Vec<Value> {
        let mut domain = if is_text(name) {
            vec![Value::Text("u".into()), Value::Text("s1".into())]
        } else {
            (1..=3).map(Value::Number).collect()
        };
        let arguments = self.0.iter().flat_map(|it| &it.1).flat_map(|it| &it.1).cloned();
        let near = values.iter().map(|(_, value)| match value {
            Value::Number(number) => Value::Number(number + 1),
            text => text.clone(),
        });
        for value in arguments.chain(near) {
            if matches!(value, Value::Text(_)) == is_text(name) && !domain.contains(&value) {
                domain.push(value);
            }
        }
        domain
    }

    fn result(
        &self,
        Aggregation { operator, group, items, body }: &Aggregation,
        now: usize,
        outer: &Values,
    ) -> Option<i64> {
        let given = Vec::from_iter(group.map(|it| (it, value(&Term::Variable(it), outer))));
        let rows = items.iter().fold(vec![given], |rows, &name| {
            let longer = |row: Values| {
                self.domain(name, &row)
                    .into_iter()
                    .map(move |it| [&row[..], &[(name, it)]].concat())
            };
            rows.into_iter().flat_map(longer).collect()
        });
        let rows = rows.into_iter().filter(|row| self.holds(body, now, &mut row.clone()));
        let all = rows.map(|row| number(&Term::Variable("y"), &row)).collect_vec();
        match *operator {
            _ if all.is_empty() => group.is_none().then_some(0),
            "CNT" => Some(all.len() as i64),
            "SUM" => Some(all.iter().sum()),
            "MIN" => all.into_iter().min(),
            _ => all.into_iter().max(),
        }
    }

    fn holds(&self, formula: &Formula, now: usize, values: &mut Values) -> bool {
        let (trace, end) = (self.0, self.0.len());
        let within = |interval: &Option<Interval>, then: usize| {
            let gap = (trace[then].0 - trace[now].0).abs();
            interval.is_none_or(|Interval { from: (from, is_open), to }| {
                (gap > from || gap == from && !is_open)
                    && to.is_none_or(|(to, is_open)| gap < to || gap == to && !is_open)
            })
        };
        match formula {
            Formula::Constant(truth) => *truth,
            Formula::Event(name, terms) => trace[now].1.iter().any(|(own, arguments)| {
                let fits = |(term, argument): (&Term, &Value)| {
                    matches!(term, Term::Wildcard) || value(term, values) == *argument
                };
                own == name && terms.iter().zip(arguments).all(fits)
            }),
            Formula::Compare(left, "=", right) => value(left, values) == value(right, values),
            Formula::Compare(left, order, right) => {
                compare(number(left, values), order, number(right, values))
            }
            Formula::Limit(aggregation, order, limit) => self
                .result(aggregation, now, values)
                .is_some_and(|it| compare(it, order, number(limit, values))),
            Formula::Ago(inner, order, gap) => (0..=now).any(|then| {
                compare(trace[now].0 - trace[then].0, order, *gap)
                    && self.holds(inner, then, values)
            }),
            Formula::Not(inner) => !self.holds(inner, now, values),
            Formula::Exists(names, body) => self.some(names, body, true, now, values),
            Formula::Forall(names, body) => !self.some(names, body, false, now, values),
            Formula::Let(_, rest) => self.holds(rest, now, values),
            Formula::Call(called, Term::Wildcard) => {
                self.some(&[called.parameter], &called.body, true, now, &mut Values::new())
            }
            Formula::Call(called, argument) => self.holds(
                &called.body,
                now,
                &mut vec![(called.parameter, value(argument, values))],
            ),
            Formula::Unary(operator, interval, inner) => {
                let points = match operator {
                    Unary::Previous => now.saturating_sub(1)..now,
                    Unary::Next => now + 1..end.min(now + 2),
                    Unary::Once | Unary::PastAlways => 0..now + 1,
                    Unary::Eventually | Unary::Always => now..end,
                };
                let mut points = points.filter(|&then| within(interval, then));
                match operator {
                    Unary::PastAlways | Unary::Always => {
                        points.all(|then| self.holds(inner, then, values))
                    }
                    _ => points.any(|then| self.holds(inner, then, values)),
                }
            }
            Formula::Binary(left, operator, interval, right) => {
                let mut at = |formula, point| self.holds(formula, point, values);
                match operator {
                    Binary::And => at(left, now) && at(right, now),
                    Binary::Or => at(left, now) || at(right, now),
                    Binary::Implies => !at(left, now) || at(right, now),
                    Binary::Equiv => at(left, now) == at(right, now),
                    Binary::Since => (0..=now).any(|then| {
                        within(interval, then)
                            && at(right, then)
                            && (then + 1..=now).all(|it| at(left, it))
                    }),
                    Binary::Until => (now..end).any(|then| {
                        within(interval, then)
                            && at(right, then)
                            && (now..then).all(|it| at(left, it))
                    }),
                }
            }
        }
    }
}

fn compare(left: i64, order: &str, right: i64) -> bool {
    match order {
        "=" => left == right,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        _ => left >= right,
    }
}

fn value(term: &Term, values: &Values) -> Value {
    match term {
        Term::Constant(value) => value.clone(),
        Term::Variable(name) => values.iter().rfind(|it| it.0 == *name).unwrap().1.clone(),
        Term::Wildcard => unreachable!("`_` is a whole argument"),
        Term::Negated(inner) => Value::Number(-number(inner, values)),
        Term::Arithmetic(left, sign, right) => {
            let (left, right) = (number(left, values), number(right, values));
            Value::Number(match sign {
                '+' => left + right,
                '-' => left - right,
                '/' => left / right,
                '%' => left % right,
                _ => left * right,
            })
        }
    }
}

fn number(term: &Term, values: &Values) -> i64 {
    let Value::Number(number) = value(term, values) else { panic!("{term:?} is a string") };
    number
}
