//! How some inequalities were shown to have no integer solution, and the proof steps that say so.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::problem::Literal;
use crate::base::ids::index_type;
use crate::logic::fol::Int;
use crate::logic::proof::{self, Step, Sum};

index_type!(FactId);

/// Earlier facts, each with the number that it is multiplied by.
pub(super) type Multiples = SmallVec<[(Int, FactId); 2]>;

/// Where an inequality `sum <= 0` comes from. Each is tightened: it is divided by the greatest
/// common divisor of its coefficients, and its constant is rounded up.
#[derive(Clone, Debug)]
pub(super) enum Fact {
    Given(Literal),
    /// It is the sum of these positive multiples.
    Sum(Multiples),
    /// It is only assumed. Its sum is that of these multiples and this constant.
    Case(Multiples, Int),
    /// It is the opposite of a case, which this argument has refuted.
    Denial(FactId, Argument),
}

/// The way from some assumptions to a contradiction.
#[derive(Clone, Debug, Default)]
pub(super) struct Argument {
    /// The given facts and the cases that it needs.
    pub assumptions: BTreeSet<FactId>,
    /// The sums and denials on the way, of which the last is the contradiction.
    pub steps: BTreeSet<FactId>,
}

impl Argument {
    pub fn leading_to(contradiction: FactId, facts: &[Fact]) -> Argument {
        let (mut argument, mut open) = (Argument::default(), vec![contradiction]);
        while let Some(id) = open.pop() {
            match &facts[id.index()] {
                Fact::Given(_) | Fact::Case(..) => _ = argument.assumptions.insert(id),
                _ if !argument.steps.insert(id) => {}
                Fact::Sum(parts) => open.extend(parts.iter().map(|part| part.1)),
                Fact::Denial(case, inner) => {
                    open.extend(inner.assumptions.iter().filter(|&it| it != case));
                }
            }
        }
        argument
    }
}

/// An argument that assumes no case, with all the facts that it mentions.
#[derive(Clone, Debug)]
pub(super) struct Derivation {
    facts: BTreeMap<FactId, Fact>,
    argument: Argument,
}

impl Derivation {
    pub fn leading_to(contradiction: FactId, all: &[Fact]) -> Derivation {
        let (mut facts, mut open) = (BTreeMap::new(), vec![contradiction]);
        while let Some(id) = open.pop() {
            match &all[id.index()] {
                fact if facts.insert(id, fact.clone()).is_some() => {}
                Fact::Given(_) => {}
                Fact::Sum(parts) | Fact::Case(parts, _) => open.extend(parts.iter().map(|it| it.1)),
                Fact::Denial(_, inner) => open.extend(&inner.steps),
            }
        }
        Derivation { facts, argument: Argument::leading_to(contradiction, all) }
    }

    pub fn mentions(&self, fact: FactId) -> bool {
        self.facts.contains_key(&fact)
    }

    /// The clause that it proves: one of the inequalities that it needs is false.
    pub fn lemma(&self) -> impl Iterator<Item = Literal> {
        self.argument.assumptions.iter().filter_map(|id| match self.facts[id] {
            Fact::Given(literal) => Some(!literal),
            _ => None,
        })
    }

    /// Proof steps, numbered from `first`, of which the last states the lemma. Each sum becomes a
    /// Farkas step, and each argument a propagation. `None` if a number overflows.
    pub fn steps<L>(
        &self,
        first: usize,
        meaning: impl Fn(Literal) -> proof::Literal,
    ) -> Option<Vec<Step<L>>> {
        let mut writer = StepWriter::default();
        let mut steps = Vec::new();
        for (&id, fact) in &self.facts {
            let (literal, step) = match fact {
                Fact::Given(literal) => (meaning(*literal), None),
                Fact::Case(parts, constant) => {
                    (writer.total(parts, *constant)?.at_most(&Sum::default())?, None)
                }
                Fact::Sum(parts) => writer.farkas(parts).map(|(it, step)| (it, Some(step)))?,
                Fact::Denial(case, inner) => (writer.denied(case), Some(writer.propagation(inner))),
            };
            writer.literals.insert(id, literal);
            if let Some(step) = step {
                writer.places.insert(id, first + steps.len());
                steps.push(step);
            }
        }
        if self.argument.steps.len() > 1 {
            steps.push(writer.propagation(&self.argument));
        }
        Some(steps)
    }
}

#[derive(Default)]
struct StepWriter {
    literals: FxHashMap<FactId, proof::Literal>,
    /// For each sum and denial, the step whose clause gives it.
    places: FxHashMap<FactId, usize>,
}

impl StepWriter {
    fn denied(&self, fact: &FactId) -> proof::Literal {
        !self.literals[fact].clone()
    }

    fn total(&self, parts: &Multiples, constant: Int) -> Option<Sum> {
        parts.iter().try_fold(Sum::from(constant), |total, (factor, fact)| {
            total.add(*factor, &self.denied(fact).denial()?)
        })
    }

    /// The tightened sum of the parts, and the step which says that they imply it.
    fn farkas<L>(&self, parts: &Multiples) -> Option<(proof::Literal, Step<L>)> {
        let (mut clause, mut coefficients): (Vec<_>, Vec<_>) =
            parts.iter().map(|(factor, fact)| (self.denied(fact), *factor)).unzip();
        let total = self.total(parts, 0)?;
        let leading = total.terms().first().map(|term| term.1);
        let conclusion = total.at_most(&Sum::default())?;
        if let Some(leading) = leading {
            coefficients.push(-(leading / conclusion.denial()?.terms().first()?.1));
            clause.push(conclusion.clone());
        }
        Some((conclusion, Step::Farkas(clause, coefficients)))
    }

    fn propagation<L>(&self, argument: &Argument) -> Step<L> {
        Step::Propagate(
            argument.assumptions.iter().map(|fact| self.denied(fact)).collect(),
            argument.steps.iter().map(|fact| self.places[fact]).collect(),
        )
    }
}
