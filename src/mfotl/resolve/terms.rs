//! Terms, comparisons and their types.

use itertools::Itertools;

use super::{Resolver, Scope};
use crate::base::diagnostic::{Code, quote};
use crate::base::source::Span;
use crate::logic::fol::Order;
use crate::mfotl::model::{Formula, Term, Type};
use crate::mfotl::syntax::{Node, Rule, span};

impl<'t> Resolver<'t> {
    pub(super) fn comparison(&mut self, node: &Node<'t>, scope: &Scope<'t>) -> Formula {
        let (left, sign, right) =
            node.clone().into_inner().collect_tuple().expect("a comparison has two sides");
        let (left, right) = (self.term(&left, scope), self.term(&right, scope));
        let (left, order, right) = match sign.as_str() {
            "<" => (left, Order::Less, right),
            "<=" => (left, Order::AtMost, right),
            ">" => (right, Order::Less, left),
            ">=" => (right, Order::AtMost, left),
            _ => (left, Order::Equal, right),
        };
        self.comparisons.push((left.clone(), order, right.clone(), span(node)));
        Formula::Compare(left, order, right)
    }

    pub(super) fn term(&mut self, node: &Node<'t>, scope: &Scope<'t>) -> Term {
        let (mut terms, mut sign) = (Vec::new(), 1);
        for part in node.clone().into_inner() {
            let term = match part.as_rule() {
                Rule::minus => {
                    sign = -sign;
                    continue;
                }
                Rule::plus | Rule::times | Rule::open | Rule::close => continue,
                Rule::text => {
                    Term::Text(self.strings.code(&part.as_str()[1..part.as_str().len() - 1]))
                }
                Rule::name => self.variable(&part, scope),
                Rule::number => {
                    part.as_str().parse().map_or_else(|_| self.too_large(&part), Term::Number)
                }
                Rule::wildcard => {
                    let message = "`_` can only be a whole argument of a predicate".to_owned();
                    self.fail(Code::Syntax, span(&part), message, Term::Number(0))
                }
                _ => self.term(&part, scope),
            };
            terms.push(if std::mem::replace(&mut sign, 1) == 1 {
                term
            } else {
                self.times(Term::Number(-1), term, &part)
            });
        }
        if terms.len() == 1 {
            return terms.remove(0);
        }
        if node.as_rule() == Rule::product {
            return terms
                .into_iter()
                .fold(Term::Number(1), |all, next| self.times(all, next, node));
        }
        terms.iter().for_each(|term| self.require(term, Type::Int, span(node)));
        let constant = terms.iter().try_fold(0_i64, |sum, term| match term {
            Term::Number(number) => sum.checked_add(*number),
            _ => None,
        });
        constant.map_or(Term::Sum(terms), Term::Number)
    }

    fn times(&mut self, left: Term, right: Term, node: &Node) -> Term {
        [&left, &right].into_iter().for_each(|term| self.require(term, Type::Int, span(node)));
        let (factor, other) = match (left, right) {
            (Term::Number(factor), other) | (other, Term::Number(factor)) => (factor, other),
            _ => {
                let message = "a product of two variables is not supported".to_owned();
                return self.fail(Code::Unsupported, span(node), message, Term::Number(0));
            }
        };
        let product = match other {
            Term::Number(number) => factor.checked_mul(number).map(Term::Number),
            Term::Times(inner, term) => {
                factor.checked_mul(inner).map(|factor| Term::Times(factor, term))
            }
            other => Some(Term::Times(factor, Box::new(other))),
        };
        // Sums within products within sums could multiply up past what the search can hold.
        product
            .filter(|product| size(product) <= i64::MAX as u128)
            .unwrap_or_else(|| self.too_large(node))
    }

    fn too_large(&mut self, node: &Node) -> Term {
        let message = "this number is too large".to_owned();
        self.fail(Code::LimitExceeded, span(node), message, Term::Number(0))
    }

    fn variable(&mut self, name: &Node<'t>, scope: &Scope<'t>) -> Term {
        if let Some((_, term)) = scope.variables.iter().rfind(|(known, _)| *known == name.as_str())
        {
            // A `LET` that passes `x + x` on to another doubles the term.
            let is_within = self.is_within_limits(operators(term), scope, name);
            return if is_within { term.clone() } else { Term::Variable(self.fresh(name)) };
        }
        if scope.is_closed {
            let message = format!("{} is not a parameter of this `LET`", quote(name.as_str()));
            self.fail(Code::UndeclaredName, span(name), message, ());
        }
        let known = self.free.iter().find(|free| self.variables[free.index()].0 == name.as_str());
        Term::Variable(known.copied().unwrap_or_else(|| {
            let variable = self.fresh(name);
            self.free.push(variable);
            variable
        }))
    }

    fn type_of(&self, term: &Term) -> Option<Type> {
        match term {
            Term::Variable(variable) => self.variables[variable.index()].2,
            Term::Text(_) => Some(Type::String),
            _ => Some(Type::Int),
        }
    }

    pub(super) fn require(&mut self, term: &Term, wanted: Type, place: Span) {
        if let Term::Variable(variable) = term {
            self.variables[variable.index()].2.get_or_insert(wanted);
        }
        if self.type_of(term) != Some(wanted) {
            let message = match wanted {
                Type::Int => "a string stands where a number is needed",
                Type::String => "a number stands where a string is needed",
            };
            self.fail(Code::TypeMismatch, place, message.to_owned(), ());
        }
    }

    /// Checks the types in comparisons. It runs last, since predicates give variables their types.
    pub(super) fn check_comparisons(&mut self) {
        let mut waiting = std::mem::take(&mut self.comparisons);
        let mut before = usize::MAX;
        while waiting.len() < std::mem::replace(&mut before, waiting.len()) {
            waiting.retain(|(left, order, right, place)| {
                let Some(known) = self.type_of(left).or(self.type_of(right)) else { return true };
                if known == Type::String && *order != Order::Equal {
                    let message = "strings can only be compared with `=`".to_owned();
                    self.fail(Code::TypeMismatch, *place, message, ());
                } else {
                    [left, right].into_iter().for_each(|side| self.require(side, known, *place));
                }
                false
            });
        }
    }
}

/// The value of a term with each variable as 1 and each sign as plus.
fn size(term: &Term) -> u128 {
    match term {
        Term::Number(number) => number.unsigned_abs().into(),
        Term::Text(_) | Term::Variable(_) => 1,
        Term::Sum(parts) => parts.iter().map(size).fold(0, u128::saturating_add),
        Term::Times(factor, inner) => size(inner).saturating_mul(factor.unsigned_abs().into()),
    }
}

fn operators(term: &Term) -> usize {
    match term {
        Term::Number(_) | Term::Text(_) | Term::Variable(_) => 0,
        Term::Sum(parts) => parts.len() - 1 + parts.iter().map(operators).sum::<usize>(),
        Term::Times(_, inner) => 1 + operators(inner),
    }
}
