//! Where a quantified variable gets its value. FOL* quantifies over objects and not over numbers, so
//! each variable has to be tied to the events of a trace.

use super::model::{Formula, Source, Term, Variable};
use crate::fol::Order;

impl Term {
    pub(super) fn any_variable(&self, test: &impl Fn(Variable) -> bool) -> bool {
        match self {
            Term::Number(_) | Term::Text(_) => false,
            Term::Variable(variable) => test(*variable),
            Term::Sum(parts) => parts.iter().any(|part| part.any_variable(test)),
            Term::Times(_, inner) => inner.any_variable(test),
        }
    }

    pub(super) fn is(&self, variable: Variable) -> bool {
        matches!(self, Term::Variable(own) if *own == variable)
    }
}

impl Formula {
    pub(super) fn mentions(&self, variable: Variable) -> bool {
        let within = |term: &Term| term.any_variable(&|it| it == variable);
        match self {
            Formula::Predicate(_, arguments) => arguments.iter().any(within),
            Formula::Compare(left, _, right) => within(left) || within(right),
            Formula::Not(inner) | Formula::Exists(_, inner) | Formula::Adjacent(_, _, inner) => {
                inner.mentions(variable)
            }
            Formula::And(parts) => parts.iter().any(|part| part.mentions(variable)),
            Formula::Reach(_, _, sides) => sides.iter().any(|side| side.mentions(variable)),
        }
    }

    /// Places of which one holds the variable's value whenever the formula has this truth. A term
    /// counts only if none of its variables is `open`.
    pub(super) fn sources(
        &self,
        truth: bool,
        variable: Variable,
        open: &[Variable],
    ) -> Option<Vec<Source>> {
        let of = |part: &Formula| part.sources(truth, variable, open);
        match (self, truth) {
            (Formula::Not(inner), _) => inner.sources(!truth, variable, open),
            (Formula::Predicate(id, arguments), true) => {
                Some(vec![Source::Argument(*id, arguments.iter().position(|it| it.is(variable))?)])
            }
            (Formula::Compare(left, Order::Equal, right), true) => {
                let is_known = |term: &Term| !term.any_variable(&|it| open.contains(&it));
                let sides = [(left, right), (right, left)].into_iter();
                let (_, term) =
                    sides.into_iter().find(|(own, other)| own.is(variable) && is_known(other))?;
                Some(vec![Source::Term(term.clone())])
            }
            (Formula::And(parts), true) => parts.iter().filter_map(of).min_by_key(Vec::len),
            (Formula::And(parts), false) => {
                Some(parts.iter().map(of).collect::<Option<Vec<_>>>()?.concat())
            }
            // Either way, the body has this truth for some values of the inner variables.
            (Formula::Exists(bindings, body), _) => {
                let inner = bindings.iter().map(|binding| binding.variable);
                body.sources(truth, variable, &Vec::from_iter(open.iter().copied().chain(inner)))
            }
            (Formula::Adjacent(_, _, inner), true) => of(inner),
            (Formula::Reach(_, _, sides), true) => of(&sides[1]),
            (Formula::Reach(_, interval, sides), false)
                if interval.from == 0 && interval.to.is_none_or(|to| to >= 0) =>
            {
                of(&sides[1])
            }
            _ => None,
        }
    }
}
