//! The checker. To trust a proof is to trust this file, `totals.rs`, `ground.rs`, and the normal form
//! and the axioms of `fol`.

mod totals;

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use thiserror::Error;
use typed_arena::Arena;

#[cfg(feature = "z3")]
use super::arithmetic::is_contradictory;
use super::ground::{Atom, Attribute, Literal, Object, Sum, Unknown};
use super::step::Step;
use crate::logic::fol::{
    End, FieldId, Formula, Int, Lookup, Order, Origin, Signature, Sort, Term, Var,
};

/// Why a step does not follow.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub(crate) enum Flaw {
    #[error("a premise of it is not an earlier step")]
    NoSuchPremise,
    #[error("its premise is not {0}")]
    WrongPremise(&'static str),
    #[error("its premise has no such part")]
    NoSuchPart,
    #[error("`{0}{1}` is not fresh")]
    NotFresh(char, u32),
    #[error("an object or a field of it does not fit its class")]
    IllSorted,
    #[error("the denials of its literals are not inequalities that contradict one another")]
    NoContradiction,
    #[error("it does not have one positive coefficient for each literal")]
    WrongCoefficients,
    #[cfg_attr(feature = "z3", error("Z3 could not decide its inequalities"))]
    #[cfg_attr(not(feature = "z3"), error("its inequalities need Z3, which this build lacks"))]
    Undecided,
    #[error("unit propagation through its premises does not refute its denial")]
    NoPropagation,
    #[error("a number in it is too large")]
    Overflow,
}

/// What to do with a lemma that only a solver can check.
#[derive(Clone, Copy)]
pub(crate) enum Lemmas {
    AskZ3 {
        timeout: Duration,
    },
    /// Accepts the lemma unchecked, for use when Z3 has just produced it.
    Trust,
}

#[cfg(not(feature = "z3"))]
fn is_contradictory(_: &[Sum], _: Duration) -> Option<bool> {
    None
}

pub(super) type Bindings = Vec<(Var, Object)>;

/// One of the literals holds, or the formula does with its variables bound to those objects.
#[derive(Clone, Default)]
pub(super) struct Fact<'f> {
    pub literals: Vec<Literal>,
    pub formula: Option<&'f Formula>,
    pub bindings: Bindings,
    /// The whole fact as a clause, if its formula is a literal or a disjunction of literals.
    clause: Option<Vec<Literal>>,
    introduced: Introduced<'f>,
    /// The places in the inputs that the step relies on.
    origins: Vec<Origin>,
}

/// The names or the object that a step introduces, to which `unfold` and `present` steps refer.
#[derive(Clone, Default)]
enum Introduced<'f> {
    #[default]
    None,
    /// The formulas that names stand for, from the first name on.
    Names(u32, Vec<&'f Formula>),
    Object(Object),
    Rest(totals::Rest),
}

pub(crate) struct Kernel<'f> {
    signature: &'f Signature,
    formulas: &'f Arena<Formula>,
    lemmas: Lemmas,
    pub(super) facts: Vec<Fact<'f>>,
    /// Every name (`?`) and witness (`$`) that a step has mentioned, and that is therefore not
    /// fresh.
    mentioned: FxHashSet<(char, u32)>,
}

impl<'f> Kernel<'f> {
    pub fn new(signature: &'f Signature, formulas: &'f Arena<Formula>, lemmas: Lemmas) -> Self {
        Kernel { signature, formulas, lemmas, facts: Vec::new(), mentioned: FxHashSet::default() }
    }

    /// The fact of a step as a clause, if it is one.
    pub fn clause(&self, step: usize) -> Option<&[Literal]> {
        self.facts.get(step)?.clause.as_deref()
    }

    pub fn origins(&self, step: usize) -> &[Origin] {
        &self.facts[step].origins
    }

    /// Whether the latest step derived a contradiction.
    pub fn is_refuted(&self) -> bool {
        self.facts.last().is_some_and(|fact| fact.clause.as_ref().is_some_and(Vec::is_empty))
    }

    /// Checks a step and adds its fact. The formula of an input comes from the caller, unchecked.
    pub fn apply<L>(
        &mut self,
        step: &Step<L>,
        input: impl FnOnce(&L) -> Formula,
    ) -> Result<(), Flaw> {
        let mut fact = self.derive(step, input)?;
        let mut clause = Some(fact.literals.clone());
        let mut origins = Vec::new();
        for part in fact.formula.map_or(&[][..], disjuncts) {
            let Some((literal, origin)) = ground_literal(part, &fact.bindings)? else {
                clause = None;
                break;
            };
            clause.iter_mut().for_each(|clause| clause.push(literal.clone()));
            origins.push(origin);
        }
        if let Some(clause) = &mut clause {
            clause.retain(|literal| !literal.is_false());
            fact.origins.append(&mut origins);
        }
        self.facts.push(Fact { clause, ..fact });
        Ok(())
    }

    fn derive<L>(
        &mut self,
        step: &Step<L>,
        input: impl FnOnce(&L) -> Formula,
    ) -> Result<Fact<'f>, Flaw> {
        let of_formula = |formula| Fact { formula: Some(formula), ..Fact::default() };
        let of_literals = |literals| Fact { literals, ..Fact::default() };
        match step {
            Step::Input(label) => Ok(of_formula(self.formulas.alloc(input(label)))),
            Step::Finite(class, end) => {
                self.signature.finiteness(*class, *end).map(of_formula).ok_or(Flaw::IllSorted)
            }
            Step::Latest(limit) => {
                let (var, axiom) = self.signature.latest(limit.class).ok_or(Flaw::IllSorted)?;
                Ok(Fact { bindings: vec![(*var, self.mention(limit)?)], ..of_formula(axiom) })
            }
            Step::Define(object) => self.define(object),
            Step::Peel(premise, share, rest) => self.peel(*premise, share, *rest),
            Step::Further(premise, item) => self.further_item(*premise, item),
            Step::Compare(first, second, item) => self.compare([first, second], item),
            Step::Push(premise) => {
                let (fact, formula) = self.with_formula(*premise)?;
                Ok(Fact { formula: Some(self.formulas.alloc(formula.clone().normal())), ..fact })
            }
            Step::Split(premise, place) => match self.with_formula(*premise)? {
                (fact, Formula::And(parts)) => {
                    Ok(Fact { formula: Some(parts.get(*place).ok_or(Flaw::NoSuchPart)?), ..fact })
                }
                _ => Err(Flaw::WrongPremise("a conjunction")),
            },
            Step::Name(premise, first) => self.name(*premise, *first),
            Step::Unfold(premise, name) => {
                let naming = self.facts.get(*premise).ok_or(Flaw::NoSuchPremise)?;
                let Introduced::Names(first, parts) = &naming.introduced else {
                    return Err(Flaw::WrongPremise("a `name` step"));
                };
                let part = name.checked_sub(*first).and_then(|place| parts.get(place as usize));
                Ok(Fact {
                    literals: vec![!Literal::from(Atom::Name(*name))],
                    bindings: naming.bindings.clone(),
                    ..of_formula(part.ok_or(Flaw::NoSuchPart)?)
                })
            }
            Step::Exists(premise, witnesses) => {
                let (mut fact, Formula::Exists(quantified)) = self.with_formula(*premise)? else {
                    return Err(Flaw::WrongPremise("an existential"));
                };
                witnesses.iter().try_for_each(|&witness| self.introduce('$', witness))?;
                let key =
                    witnesses.iter().map(|&witness| Unknown::Witness(witness).into()).collect();
                let object = self.mention(&Object { class: quantified.class, key })?;
                fact.bindings.push((quantified.var, object.clone()));
                let (introduced, origins) = (Introduced::Object(object), vec![quantified.origin]);
                Ok(Fact { formula: Some(&quantified.body), introduced, origins, ..fact })
            }
            Step::Present(premise) => match self.facts.get(*premise).ok_or(Flaw::NoSuchPremise)? {
                Fact { introduced: Introduced::Object(object), literals, .. } => Ok(of_literals(
                    [&literals[..], &[Atom::Present(object.clone()).into()]].concat(),
                )),
                _ => Err(Flaw::WrongPremise("an `exists` step")),
            },
            Step::Forall(premise, object) => {
                let (mut fact, Formula::Forall(quantified)) = self.with_formula(*premise)? else {
                    return Err(Flaw::WrongPremise("a universal"));
                };
                if object.class != quantified.class {
                    return Err(Flaw::IllSorted);
                }
                fact.literals.push(!Literal::from(Atom::Present(self.mention(object)?)));
                fact.bindings.push((quantified.var, object.clone()));
                let origins = vec![quantified.origin];
                Ok(Fact { formula: Some(&quantified.body), origins, ..fact })
            }
            Step::Agree(from, to, attribute) => {
                self.agreement(from, to, *attribute).map(of_literals)
            }
            Step::Bound(object, field, end) => {
                let Sort::UpTo(most) = self.sort(object, *field)? else {
                    return Err(Flaw::IllSorted);
                };
                let value = Sum::from(Unknown::Field(self.mention(object)?, *field));
                let bound = match end {
                    End::First => Sum::from(0).at_most(&value),
                    End::Last => value.at_most(&most.into()),
                };
                Ok(of_literals(vec![bound.ok_or(Flaw::Overflow)?]))
            }
            Step::Cycle(clause) => self.farkas(clause, &vec![1; clause.len()]),
            Step::Farkas(clause, coefficients) => self.farkas(clause, coefficients),
            Step::Arithmetic(clause) => match (denials(clause)?, self.lemmas) {
                (_, Lemmas::Trust) => Ok(self.lemma(clause)),
                (denials, Lemmas::AskZ3 { timeout }) => match is_contradictory(&denials, timeout) {
                    Some(true) => Ok(self.lemma(clause)),
                    Some(false) => Err(Flaw::NoContradiction),
                    None => Err(Flaw::Undecided),
                },
            },
            Step::Propagate(clause, premises) => {
                self.propagate(clause, premises)?;
                Ok(self.lemma(clause))
            }
        }
    }

    /// A premise's formula, and a fact with just its literals and bindings.
    fn with_formula(&self, premise: usize) -> Result<(Fact<'f>, &'f Formula), Flaw> {
        let Fact { literals, formula, bindings, .. } =
            self.facts.get(premise).ok_or(Flaw::NoSuchPremise)?;
        let formula = formula.ok_or(Flaw::WrongPremise("a formula"))?;
        let (literals, bindings) = (literals.clone(), bindings.clone());
        Ok((Fact { literals, bindings, ..Fact::default() }, formula))
    }

    fn name(&mut self, premise: usize, first: u32) -> Result<Fact<'f>, Flaw> {
        let (mut fact, Formula::Or(parts)) = self.with_formula(premise)? else {
            return Err(Flaw::WrongPremise("a disjunction"));
        };
        let mut named = Vec::new();
        for part in parts {
            if let Some((literal, origin)) = ground_literal(part, &fact.bindings)? {
                fact.literals.push(literal);
                fact.origins.push(origin);
            } else {
                let name = first.checked_add(named.len() as u32).ok_or(Flaw::Overflow)?;
                self.introduce('?', name)?;
                fact.literals.push(Atom::Name(name).into());
                named.push(part);
            }
        }
        Ok(Fact { introduced: Introduced::Names(first, named), ..fact })
    }

    fn agreement(
        &mut self,
        from: &Object,
        to: &Object,
        attribute: Attribute,
    ) -> Result<Vec<Literal>, Flaw> {
        let (from, to) = (self.mention(from)?, self.mention(to)?);
        if from.class != to.class {
            return Err(Flaw::IllSorted);
        }
        let keys = from.key.iter().zip(to.key.iter());
        let mut clause: Vec<_> =
            keys.flat_map(|(a, b)| [a.less(b.clone()), b.less(a.clone())]).collect();
        let implies = |a: Atom, b: Atom| [Some(!Literal::from(a)), Some(b.into())];
        match attribute {
            Attribute::Presence => clause.extend(implies(Atom::Present(from), Atom::Present(to))),
            Attribute::Field(field) if self.sort(&from, field)? == Sort::Boolean => {
                clause.extend(implies(Atom::Flag(from, field), Atom::Flag(to, field)));
            }
            Attribute::Field(field) => {
                let [from, to] = [from, to].map(|it| Sum::from(Unknown::Field(it, field)));
                clause.push(from.at_most(&to));
            }
        }
        clause.into_iter().collect::<Option<_>>().ok_or(Flaw::Overflow)
    }

    /// If every literal were false, each denial would be at most 0, and so would any sum of their
    /// positive multiples. So the clause holds if such a sum is a constant above 0.
    fn farkas(&mut self, clause: &[Literal], coefficients: &[Int]) -> Result<Fact<'f>, Flaw> {
        if coefficients.len() != clause.len() || coefficients.iter().any(|&it| it <= 0) {
            return Err(Flaw::WrongCoefficients);
        }
        let mut total = Sum::default();
        for (denial, &coefficient) in denials(clause)?.iter().zip(coefficients) {
            total = total.add(coefficient, denial).ok_or(Flaw::Overflow)?;
        }
        let is_absurd = total.terms().is_empty() && total.constant() > 0;
        if is_absurd { Ok(self.lemma(clause)) } else { Err(Flaw::NoContradiction) }
    }

    fn propagate(&self, clause: &[Literal], premises: &[usize]) -> Result<(), Flaw> {
        let mut values = FxHashMap::from_iter([(&Atom::True, true)]);
        for literal in clause {
            if *values.entry(&literal.atom).or_insert(!literal.positive) == literal.positive {
                return Ok(());
            }
        }
        for &premise in premises {
            let fact = self.facts.get(premise).ok_or(Flaw::NoSuchPremise)?;
            let literals = fact.clause.as_ref().ok_or(Flaw::WrongPremise("a clause"))?;
            let mut open = literals.iter().filter(|l| values.get(&l.atom) != Some(&!l.positive));
            let Some(unit) = open.next() else { return Ok(()) };
            if open.any(|other| other != unit) {
                return Err(Flaw::NoPropagation);
            }
            values.insert(&unit.atom, unit.positive);
        }
        Err(Flaw::NoPropagation)
    }

    fn sort(&self, object: &Object, field: FieldId) -> Result<Sort, Flaw> {
        let fields = &self.signature[object.class].fields;
        fields.get(field.index()).map(|field| field.sort).ok_or(Flaw::IllSorted)
    }

    fn introduce(&mut self, sign: char, number: u32) -> Result<(), Flaw> {
        if self.mentioned.insert((sign, number)) {
            Ok(())
        } else {
            Err(Flaw::NotFresh(sign, number))
        }
    }

    fn mention(&mut self, object: &Object) -> Result<Object, Flaw> {
        object.witnesses(&mut |witness| _ = self.mentioned.insert(('$', witness)));
        let fits = object.key.len() == self.signature[object.class].keys.len();
        if fits { Ok(object.clone()) } else { Err(Flaw::IllSorted) }
    }

    fn lemma(&mut self, clause: &[Literal]) -> Fact<'f> {
        for literal in clause {
            let mut note = |witness| _ = self.mentioned.insert(('$', witness));
            match &literal.atom {
                Atom::True => {}
                Atom::Name(name) => _ = self.mentioned.insert(('?', *name)),
                Atom::Present(object) | Atom::Flag(object, _) => object.witnesses(&mut note),
                Atom::AtMostZero(sum) => sum.witnesses(&mut note),
            }
        }
        Fact { literals: clause.to_vec(), ..Fact::default() }
    }
}

fn disjuncts(formula: &Formula) -> &[Formula] {
    match formula {
        Formula::Or(parts) => parts,
        _ => std::slice::from_ref(formula),
    }
}

fn denials(clause: &[Literal]) -> Result<Vec<Sum>, Flaw> {
    clause.iter().map(Literal::denial).collect::<Option<_>>().ok_or(Flaw::NoContradiction)
}

/// `None` for a formula that is not a literal.
fn ground_literal(
    formula: &Formula,
    bindings: &Bindings,
) -> Result<Option<(Literal, Origin)>, Flaw> {
    let (literal, origin) = match formula {
        Formula::Constant(value) => {
            (Some(Literal { atom: Atom::True, positive: *value }), &Origin::NONE)
        }
        Formula::Not(inner) => {
            return Ok(ground_literal(inner, bindings)?.map(|(l, origin)| (!l, origin)));
        }
        Formula::Present(lookup, origin) => {
            (ground_object(lookup, bindings).map(|o| Atom::Present(o).into()), origin)
        }
        Formula::Flag(lookup, field, origin) => {
            (ground_object(lookup, bindings).map(|o| Atom::Flag(o, *field).into()), origin)
        }
        Formula::Compare(sides, order @ (Order::Less | Order::AtMost), origin) => {
            let sides = ground_sum(&sides.0, bindings).zip(ground_sum(&sides.1, bindings));
            let is_strict = *order == Order::Less;
            (sides.and_then(|(a, b)| if is_strict { a.less(b) } else { a.at_most(&b) }), origin)
        }
        _ => return Ok(None),
    };
    Ok(Some((literal.ok_or(Flaw::Overflow)?, *origin)))
}

fn ground_object(lookup: &Lookup, bindings: &Bindings) -> Option<Object> {
    let key = lookup.key.iter().map(|term| ground_sum(term, bindings)).collect::<Option<_>>()?;
    Some(Object { class: lookup.class, key })
}

fn ground_sum(term: &Term, bindings: &Bindings) -> Option<Sum> {
    match term {
        Term::Constant(value) => Some((*value).into()),
        Term::Key(var, place) => {
            bindings.iter().rfind(|(bound, _)| bound == var)?.1.key.get(*place as usize).cloned()
        }
        Term::Field(lookup, field) => {
            Some(Unknown::Field(ground_object(lookup, bindings)?, *field).into())
        }
        Term::Sum(parts) => parts
            .iter()
            .try_fold(Sum::default(), |sum, part| sum.add(1, &ground_sum(part, bindings)?)),
        Term::Product(parts) => parts
            .iter()
            .try_fold(Sum::from(1), |product, part| product.multiply(ground_sum(part, bindings)?)),
    }
}
