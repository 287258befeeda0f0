//! Terms, comparisons and their types.

use itertools::Itertools;

use super::{Resolver, Scope};
use crate::base::diagnostic::{Code, quote};
use crate::base::source::Span;
use crate::logic::fol::Order;
use crate::mfotl::model::{Formula, Term, Type};
use crate::mfotl::syntax::{Node, Rule, parts, span};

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
        let (mut terms, mut sign, mut operators) = (Vec::new(), 1, Vec::new());
        self.require_brackets_round_mod(node);
        for part in node.clone().into_inner() {
            let term = match part.as_rule() {
                Rule::minus => {
                    sign = -sign;
                    continue;
                }
                Rule::times | Rule::over | Rule::modulo => {
                    operators.push(part.as_rule());
                    continue;
                }
                Rule::plus | Rule::open | Rule::close => continue,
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
            let steps = [Rule::times].into_iter().chain(operators).zip(terms);
            return steps.fold(Term::Number(1), |all, (operator, next)| match operator {
                Rule::times => self.times(all, next, node),
                _ => self.divide(all, operator, next, node),
            });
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

    /// As in MonPoly, a quotient is rounded towards 0, so a remainder has the sign of the dividend.
    fn divide(&mut self, dividend: Term, operator: Rule, divisor: Term, node: &Node) -> Term {
        self.require(&dividend, Type::Int, span(node));
        let Term::Number(divisor @ (..=-1 | 1..)) = divisor else {
            let message = "division is supported only by a constant other than 0".to_owned();
            return self.fail(Code::Unsupported, span(node), message, Term::Number(1));
        };
        match (dividend, divisor.checked_neg()) {
            (Term::Number(number), _) => {
                let step = if operator == Rule::over { i64::checked_div } else { i64::checked_rem };
                step(number, divisor).map_or_else(|| self.too_large(node), Term::Number)
            }
            (dividend, Some(negated)) => {
                self.uses.divisors.insert(divisor);
                if operator == Rule::over {
                    return Term::Quotient(Box::new(dividend), divisor);
                } else if !self.is_within_limits(operators(&dividend), &Scope::default(), node) {
                    return Term::Number(1);
                }
                let quotient = Term::Quotient(Box::new(dividend.clone()), divisor);
                Term::Sum(vec![dividend, Term::Times(negated, Box::new(quotient))])
            }
            (_, None) => self.too_large(node),
        }
    }

    /// MonPoly gives `MOD` no precedence, and so reads `a MOD 2 + 1` as `a MOD 3`.
    fn require_brackets_round_mod(&mut self, term: &Node) {
        let products = parts(term, Rule::product).collect_vec();
        for (place, product) in products.iter().enumerate() {
            let is_plain = place + 1 == products.len() && parts(product, Rule::factor).count() == 2;
            if let Some(sign) = parts(product, Rule::modulo).next().filter(|_| !is_plain) {
                let message = "it is not clear what `MOD` applies to; add brackets".to_owned();
                self.fail(Code::Syntax, span(&sign), message, ());
            }
        }
    }

    fn too_large(&mut self, node: &Node) -> Term {
        let message = "this number is too large".to_owned();
        self.fail(Code::LimitExceeded, span(node), message, Term::Number(0))
    }

    pub(super) fn variable(&mut self, name: &Node<'t>, scope: &Scope<'t>) -> Term {
        let term = self.look_up(name, scope);
        if let Term::Variable(variable) = term {
            self.mentions.push(variable);
        }
        term
    }

    fn look_up(&mut self, name: &Node<'t>, scope: &Scope<'t>) -> Term {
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
                Type::Int | Type::Float => "a string stands where a number is needed",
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
        Term::Text(_)
        | Term::Variable(_)
        | Term::Clock(_)
        | Term::Aggregate(..)
        | Term::Quotient(..) => 1,
        Term::Sum(parts) => parts.iter().map(size).fold(0, u128::saturating_add),
        Term::Times(factor, inner) => size(inner).saturating_mul(factor.unsigned_abs().into()),
    }
}

fn operators(term: &Term) -> usize {
    match term {
        Term::Number(_)
        | Term::Text(_)
        | Term::Variable(_)
        | Term::Clock(_)
        | Term::Aggregate(..) => 0,
        Term::Sum(parts) => parts.len() - 1 + parts.iter().map(operators).sum::<usize>(),
        Term::Times(_, inner) | Term::Quotient(inner, _) => 1 + operators(inner),
    }
}
