//! Aggregations, and the predicates that read the time.

use std::sync::Arc;

use itertools::Itertools;

use super::{Resolver, Scope};
use crate::base::diagnostic::{Code, quote};
use crate::logic::fol::{Operator, Order};
use crate::mfotl::model::{Aggregation, Clock, Formula, Term, Type, Variable};
use crate::mfotl::syntax::{self, Node, Rule, Tree, parts, span};

impl<'t> Resolver<'t> {
    /// As in MonPoly, a group with no item has no result. Without groups, the result is then 0.
    pub(super) fn aggregation(
        &mut self,
        node: &Node<'t>,
        operand: &Tree<'t>,
        scope: &Scope<'t>,
    ) -> Formula {
        let operator = match parts(node, Rule::aggregator).next().map(|it| it.as_str()) {
            Some("CNT") => Operator::Count,
            Some("SUM") => Operator::Sum,
            Some("MIN") => Operator::Min,
            _ => Operator::Max,
        };
        let names = parts(node, Rule::name).collect_vec();
        let grouping = names[2..].iter().unique_by(|it| it.as_str()).collect_vec();
        let result = self.variable(&names[0], scope);
        self.require(&result, Type::Int, span(&names[0]));
        let outer = grouping.iter().map(|it| self.variable(it, scope)).collect_vec();
        let groups = grouping.iter().map(|it| self.fresh(it)).collect_vec();
        let given =
            |values: Vec<Term>| grouping.iter().map(|it| it.as_str()).zip(values).collect_vec();

        let inner = given(groups.iter().copied().map(Term::Variable).collect());
        let read = (operator != Operator::Count).then_some(names[1].as_str());
        let (items, body) = self.own_formula(operand, inner, read, scope);
        let mut find = |name: &Node| {
            let is_it = |it: &&Variable| {
                self.variables[it.index()].0 == name.as_str() && body.mentions(**it)
            };
            let found = groups.iter().chain(&items).find(is_it).copied();
            if found.is_none() && self.errors.is_empty() {
                let message = format!(
                    "{} is not a free variable of the formula that follows",
                    quote(name.as_str())
                );
                self.fail(Code::UndeclaredName, span(name), message, ());
            }
            found
        };
        let found = names[1..].iter().map(&mut find).collect_vec();
        let value = found[0]
            .filter(|_| operator != Operator::Count)
            .map_or(Term::Number(1), Term::Variable);
        self.require(&value, Type::Int, span(&names[1]));
        let items = self.bindings(items, &body);
        let aggregation = Arc::new(Aggregation { operator, groups, items, value, body });
        self.uses.aggregations.push(aggregation.clone());

        let equation =
            Formula::Compare(result, Order::Equal, Term::Aggregate(aggregation, outer.clone()));
        if outer.is_empty() {
            return equation;
        }
        let (items, body) = self.own_formula(operand, given(outer), read, scope);
        self.exists(items, body).and(equation)
    }

    /// Reads a formula that sees no variable but the `given` ones, and gives its free variables.
    /// `read` is the variable whose values the aggregation reads.
    fn own_formula(
        &mut self,
        tree: &Tree<'t>,
        given: Vec<(&'t str, Term)>,
        read: Option<&str>,
        outer: &Scope<'t>,
    ) -> (Vec<Variable>, Formula) {
        let around = std::mem::take(&mut self.free);
        let formula =
            self.formula(tree, &Scope { variables: given, is_closed: false, ..outer.clone() });
        let free = std::mem::replace(&mut self.free, around);
        // Such a `tp` only tells items apart, for which its very number does not matter.
        let is_unread =
            |&it: &Variable| self.mentions.iter().filter(|&&other| other == it).count() == 1;
        let mut unread = free.iter().copied().filter(is_unread).collect_vec();
        unread.retain(|it| read != Some(self.variables[it.index()].0));
        self.points.retain(|(term, _)| !unread.iter().any(|&it| term.is(it)));
        (free, formula)
    }

    pub(super) fn clock(&mut self, argument: Term, clock: Clock, node: &Node) -> Formula {
        self.require(&argument, Type::Int, span(node));
        match clock {
            Clock::Stamp => self.uses.stamps = true,
            Clock::Point => self.points.push((argument.clone(), span(node))),
        }
        Formula::Compare(argument, Order::Equal, Term::Clock(clock))
    }

    pub(super) fn refuse_points(&mut self) {
        let what = "reading the number of a time point is";
        let help = "`tp(i)` may tell the items of an aggregation apart, if `i` stands nowhere else";
        self.errors.extend(self.points.iter().map(|it| syntax::unsupported((what, help), it.1)));
    }
}
