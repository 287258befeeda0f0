//! Where a quantified variable gets its value. FOL* quantifies over objects and not over numbers, so
//! each variable has to be tied to the events of a trace.

use std::cell::Cell;

use itertools::Itertools;

use super::model::{Formula, Slot, Slots, Source, Term, Variable};
use crate::logic::fol::Order;

impl Term {
    pub(super) fn any_variable(&self, test: &impl Fn(Variable) -> bool) -> bool {
        match self {
            Term::Number(_) | Term::Text(_) | Term::Clock(_) => false,
            Term::Variable(variable) => test(*variable),
            Term::Sum(parts) | Term::Aggregate(_, parts) => {
                parts.iter().any(|part| part.any_variable(test))
            }
            Term::Times(_, inner) | Term::Quotient(inner, _) => inner.any_variable(test),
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
}

/// The most equations that are followed for one variable, since they can chain in very many ways.
const MOST_DETOURS: usize = 200;

/// A search for the guards of a variable: the event arguments or terms that its value comes from.
#[derive(Clone)]
pub(super) struct Guards<'h> {
    variable: Variable,
    /// The variables that have no value yet.
    open: Vec<Variable>,
    /// The variables whose values depend on this one, and that therefore cannot give it a value.
    waiting: Vec<Variable>,
    /// The enclosing conjunctions, which are true whenever the current subformula matters.
    around: Vec<&'h Formula>,
    /// The variables that those conjunctions tie to the time point of the current subformula.
    clocks: Slots,
    /// Whether that is the time point of the quantifier.
    is_now: bool,
    /// How many more open variables of an equation may be traced to places of their own.
    detours: &'h Cell<usize>,
}

impl<'h> Guards<'h> {
    /// The first open variable that the body guards, with its sources. It follows equations through
    /// other open variables only if no variable is guarded directly.
    pub fn next(body: &Formula, open: &[Variable]) -> Option<(Variable, Vec<Source>)> {
        [0, MOST_DETOURS].into_iter().cartesian_product(open).find_map(|(most, &variable)| {
            let (open, detours) = (open.to_vec(), &Cell::new(most / open.len().isqrt()));
            let (waiting, around, clocks) = Default::default();
            let search = Guards { variable, open, waiting, around, clocks, is_now: true, detours };
            Some((variable, search.sources(body, true)?))
        })
    }

    /// Sources of which one holds the variable's value whenever the formula has this truth value.
    fn sources(&self, formula: &'h Formula, truth: bool) -> Option<Vec<Source>> {
        let of = |part: &'h Formula| self.sources(part, truth);
        let at_another_time = |part: &'h Formula| {
            Guards { clocks: Vec::new(), is_now: false, ..self.clone() }.sources(part, truth)
        };
        match (formula, truth) {
            (Formula::Not(inner), _) => self.sources(inner, !truth),
            (Formula::Predicate(id, arguments), true) => {
                let slot = |(place, argument): (usize, &Term)| match argument {
                    Term::Variable(variable) => Some((*variable, Slot::Argument(place))),
                    _ => None,
                };
                let slots =
                    arguments.iter().enumerate().filter_map(slot).chain(self.clocks.clone());
                let slots = slots.unique_by(|it| it.0).collect_vec();
                slots
                    .iter()
                    .any(|it| it.0 == self.variable)
                    .then(|| vec![Source::Event(*id, slots)])
            }
            (Formula::Compare(left, Order::Equal, right), true) => {
                let sides = [(left, right), (right, left)].into_iter();
                let mut equals = sides.filter(|(own, _)| own.is(self.variable));
                Some(vec![equals.find_map(|(_, term)| self.value_of(term))?])
            }
            (Formula::And(parts), true) => {
                let mut within = self.clone();
                within.around.push(formula);
                within.clocks.extend(parts.iter().filter_map(|part| match *part {
                    Formula::Compare(Term::Variable(it), _, Term::Clock(clock)) => {
                        Some((it, Slot::Clock(clock)))
                    }
                    _ => None,
                }));
                let cost = |it: &Vec<Source>| (it.len(), matches!(it[..], [Source::Sometime(_)]));
                parts.iter().filter_map(|part| within.sources(part, true)).min_by_key(cost)
            }
            (Formula::And(parts), false) => {
                Some(parts.iter().map(of).collect::<Option<Vec<_>>>()?.concat())
            }
            // Either way, the body has this truth for some values of the inner variables.
            (Formula::Exists(bindings, body), _) => {
                let mut within = self.clone();
                within.open.extend(bindings.iter().map(|binding| binding.variable));
                within.sources(body, truth)
            }
            (Formula::Adjacent(_, _, inner), true) => at_another_time(inner),
            (Formula::Reach(_, _, sides), true) => at_another_time(&sides[1]),
            (Formula::Reach(_, interval, sides), false)
                if interval.from == 0 && interval.to.is_none_or(|to| to >= 0) =>
            {
                of(&sides[1])
            }
            _ => None,
        }
    }

    /// A term, with each of its open variables traced through a conjunction round it.
    fn value_of(&self, term: &Term) -> Option<Source> {
        let mut needed =
            self.open.iter().copied().filter(|&open| term.any_variable(&|it| it == open));
        let source = match term {
            Term::Clock(_) | Term::Aggregate(..) if !self.is_now => Source::Sometime(term.clone()),
            _ => Source::Term(term.clone()),
        };
        needed.try_fold(source, |source, variable| {
            self.detours.set(self.detours.get().checked_sub(1)?);
            let waiting = [&self.waiting[..], &[self.variable]].concat();
            let search = Guards { variable, waiting, clocks: Vec::new(), ..self.clone() };
            let mut around =
                self.around.iter().rev().filter(|_| !search.waiting.contains(&variable));
            let own = around.find_map(|conjunction| search.sources(conjunction, true))?;
            Some(Source::Through(variable, own, Box::new(source)))
        })
    }
}
