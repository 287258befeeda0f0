//! Reads `count`, `sum`, `min` and `max`, each of which becomes a computed class.

use itertools::Itertools;

use super::{Bound, NONE, Reader};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::logic::fol::{Aggregate, Formula, Lookup, Meaning, Operator, Quantified, Term, Var};
use crate::logic::notation::syntax::{Node, Read, Rule, name, part, parts, span};

/// The most keys of the objects that an aggregate ranges over or reads.
const MOST_KEYS: usize = 256;

impl Reader<'_> {
    pub(super) fn aggregate(&mut self, node: &Node) -> Read<Term> {
        let operator = match part(node, Rule::operator).as_str() {
            "count" => Operator::Count,
            "sum" => Operator::Sum,
            "min" => Operator::Min,
            _ => Operator::Max,
        };
        let written = parts(node, Rule::value).next();
        if written.is_some() == (operator == Operator::Count) {
            let message = "`sum`, `min` and `max` end with `of` and a value, and `count` does not";
            return Err(Diagnostic::new(Code::Syntax, span(node), message).into());
        }
        // The keys of the variables that it reads are its arguments. Those of its own are an item.
        let words = node.clone().into_inner().flatten().filter(|it| it.as_rule() == Rule::name);
        let words = words.map(|it| name(&it)).unique().collect_vec();
        let outer = words.iter().filter_map(|word| self.bound.iter().rfind(|it| it.name == *word));
        let (outer, mut inner) = (outer.cloned().collect_vec(), Vec::new());
        for binder in parts(node, Rule::binder) {
            let names = parts(&binder, Rule::name).collect_vec();
            inner.push(Bound {
                name: name(&names[0]),
                class: self.class(&names[1])?,
                var: self.vars.fresh(),
                start: 0,
            });
        }
        let (own, arguments) = (self.vars.fresh(), self.keys(&outer));
        let all = self.packed(own, &[&outer[..], &inner].concat());
        let width = self.keys(&all).len();
        if width > MOST_KEYS {
            let message = format!("its variables have more than the limit of {MOST_KEYS} keys");
            return Err(Diagnostic::new(Code::LimitExceeded, span(node), message).into());
        }
        let is_present = |it: &Bound| {
            Formula::Present(
                Lookup { class: it.class, key: self.keys(std::slice::from_ref(it)) },
                NONE,
            )
        };
        let mut conditions = all[outer.len()..].iter().map(is_present).collect_vec();
        let key = [self.keys(&all[..outer.len()]), self.keys(&inner)].concat();
        let around = std::mem::replace(&mut self.bound, all);
        for condition in parts(node, Rule::condition) {
            conditions.push(self.formula(&part(&condition, Rule::expression))?);
        }
        let value =
            written.map(|it| self.whole(&part(&it, Rule::expression))?.term()).transpose()?;
        self.bound = around;

        let signature = &mut self.problem.signature;
        let label = format!("aggregate {}", signature.classes.len());
        let share = Meaning::Share {
            counts: Formula::all(conditions),
            value: value.unwrap_or(Term::Constant(1)),
        };
        let shares = signature.define(format!("share of {label}"), width, own, share);
        let items = inner.iter().rfold(Lookup { class: shares, key }.counts(), |body, it| {
            Formula::Exists(Box::new(Quantified {
                var: it.var,
                class: it.class,
                body,
                origin: NONE,
            }))
        });
        let whole = Meaning::Aggregate(Aggregate { operator, shares, items });
        Ok(Lookup { class: signature.define(label, arguments.len(), own, whole), key: arguments }
            .value())
    }

    fn keys(&self, variables: &[Bound]) -> Vec<Term> {
        let places = |it: &Bound| it.start..it.start + self.problem.signature[it.class].keys.len();
        variables
            .iter()
            .flat_map(|it| places(it).map(|place| Term::Key(it.var, place as u32)))
            .collect()
    }

    /// The same variables, with their keys one after another among those of `var`.
    fn packed(&self, var: Var, variables: &[Bound]) -> Vec<Bound> {
        let place = |end: &mut usize, it: &Bound| {
            let start = std::mem::replace(end, *end + self.problem.signature[it.class].keys.len());
            Some(Bound { var, start, ..it.clone() })
        };
        variables.iter().scan(0, place).collect()
    }
}
