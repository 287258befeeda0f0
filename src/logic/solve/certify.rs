//! Turns a refutation into a trimmed proof that the kernel has accepted.
//!
//! The kernel replays the search's steps and says which clauses they give. The built-in solver
//! refutes those clauses, and what it learns on the way closes the proof. Z3 supplies lemmas
//! only about products of unknowns, and about inequalities that are too much work for that solver.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::cdcl::{Basis, Cdcl, Mode};
use super::derivation::Derivation;
use super::difference::Edge;
use super::linear::Linear;
use super::omega::{Decision, decide};
use super::problem::{Answer, Atom, Literal, Problem, Solver};
use super::{Refutation, smt};
use crate::base::budget::Budget;
use crate::base::unknown::Undecided;
use crate::logic::fol::{Formula, Origin, Signature};
use crate::logic::proof::{self, Flaw, Kernel, Lemmas, Proof, Step};

pub(crate) struct Certified<L> {
    pub proof: Proof<L>,
    /// The atoms and quantifiers of the inputs that the proof relies on, sorted.
    pub origins: Vec<Origin>,
}

impl From<Flaw> for Undecided {
    fn from(flaw: Flaw) -> Self {
        if flaw == Flaw::Overflow { Undecided::Solver } else { Undecided::Internal }
    }
}

impl<L: Copy + Eq + std::hash::Hash> Refutation<L> {
    /// Builds the proof. `formula_of` gives an input as it was before normalisation. The result is
    /// `None` if Z3 found the refutation and the proof could not be finished.
    pub fn certify(
        &self,
        signature: &Signature,
        formula_of: impl Fn(L) -> Formula,
        budget: &Budget,
    ) -> Result<Option<Certified<L>>, Undecided> {
        match self.prove(signature, formula_of, budget) {
            Err(why) if why != Undecided::Internal && self.is_from_z3 => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn prove(
        &self,
        signature: &Signature,
        formula_of: impl Fn(L) -> Formula,
        budget: &Budget,
    ) -> Result<Certified<L>, Undecided> {
        let inputs: FxHashMap<L, Formula> =
            self.core().map(|label| (label, formula_of(label))).collect();
        let mut steps = self
            .record
            .steps(&self.core, |label| !inputs[&label].is_normal())
            .ok_or(Flaw::Overflow)?;
        let (inputs, formulas) = (RefCell::new(inputs), Arena::new());
        let input = |label: &L| inputs.borrow_mut().remove(label).unwrap_or(Formula::TRUE);
        let mut kernel = Kernel::new(signature, &formulas, Lemmas::Trust);
        let mut ground = Ground::default();
        for (place, step) in steps.iter().enumerate() {
            kernel.apply(step, input)?;
            kernel.clause(place).into_iter().for_each(|clause| ground.add(clause, place));
        }
        for step in ground.refute(steps.len(), budget)? {
            kernel.apply(&step, input)?;
            steps.push(step);
        }
        if !kernel.is_refuted() {
            return Err(Undecided::Internal);
        }
        let (proof, kept) = Proof::trim(steps);
        let origins =
            kept.iter().positions(|&is_kept| is_kept).flat_map(|step| kernel.origins(step));
        Ok(Certified { proof, origins: origins.copied().sorted().dedup().collect() })
    }
}

/// The kernel's clauses, as a problem for the solvers.
#[derive(Default)]
struct Ground {
    problem: Problem,
    literals: FxHashMap<proof::Atom, Literal>,
    unknowns: FxHashMap<proof::Unknown, Linear>,
    /// What each atom of the problem stands for.
    meanings: FxHashMap<usize, proof::Literal>,
    /// For each clause of the problem, the proof step that derived it.
    steps: Vec<usize>,
}

impl Ground {
    fn add(&mut self, clause: &[proof::Literal], step: usize) {
        let literals = clause
            .iter()
            .map(|literal| self.atom(&literal.atom).signed(literal.positive))
            .collect_vec();
        if self.problem.add(literals) {
            self.steps.push(step);
        }
    }

    fn atom(&mut self, atom: &proof::Atom) -> Literal {
        if let Some(&known) = self.literals.get(atom) {
            return known;
        }
        let literal = match atom {
            proof::Atom::True => Literal::TRUE,
            proof::Atom::AtMostZero(sum) => {
                let sum = self.linear(sum);
                self.problem.at_most_zero(sum)
            }
            _ => self.problem.boolean(),
        };
        self.literals.insert(atom.clone(), literal);
        self.meanings.insert(
            literal.atom(),
            proof::Literal { atom: atom.clone(), positive: literal.is_positive() },
        );
        literal
    }

    fn linear(&mut self, sum: &proof::Sum) -> Linear {
        let mut total = Linear::constant(sum.constant());
        for (unknown, coefficient) in sum.terms() {
            if !self.unknowns.contains_key(unknown) {
                let value = match unknown {
                    proof::Unknown::Product(factors) => {
                        let (left, right) = (self.linear(&factors.0), self.linear(&factors.1));
                        self.problem.product(left, right)
                    }
                    _ => Linear::of(self.problem.unknown()),
                };
                self.unknowns.insert(unknown.clone(), value);
            }
            total = total.plus(*coefficient, &self.unknowns[unknown]);
        }
        total
    }

    fn meaning(&self, literal: Literal) -> proof::Literal {
        let meaning = self.meanings[&literal.atom()].clone();
        if literal.is_positive() { meaning } else { !meaning }
    }

    fn clause(&self, literals: &[Literal]) -> Vec<proof::Literal> {
        literals.iter().map(|&literal| self.meaning(literal)).collect()
    }

    fn steps_of_derivation<L>(
        &self,
        derivation: &Derivation,
        first: usize,
    ) -> Result<Vec<Step<L>>, Flaw> {
        derivation.steps(first, |literal| self.meaning(literal)).ok_or(Flaw::Overflow)
    }

    /// The steps for a lemma of Z3's. Its few inequalities may well be within the built-in solver's
    /// reach, even if all that were assigned with them are not.
    fn steps_of_z3_lemma<L>(&self, lemma: &[Literal], first: usize) -> Vec<Step<L>> {
        let denials = self.problem.inequalities(&lemma.iter().map(|&it| !it).collect_vec());
        let steps = match decide(&denials, &vec![0; self.problem.unknowns.len()]) {
            Some(Decision::Refuted(derivation)) => {
                self.steps_of_derivation(&derivation, first).ok()
            }
            _ => None,
        };
        steps.unwrap_or_else(|| vec![Step::Arithmetic(self.clause(lemma))])
    }

    /// The steps, numbered from `first`, that lead from the clauses to a contradiction.
    fn refute<L>(mut self, first: usize, budget: &Budget) -> Result<Vec<Step<L>>, Undecided> {
        let mut solver = Cdcl::new(budget, Mode::Persist);
        let given = self.problem.clauses.len();
        if let Answer::Satisfiable(_) = solver.solve(&self.problem, &[])? {
            self.add_lemmas_until_refuted(&mut solver, budget)?;
        }
        let mut steps = Vec::new();
        // The kernel takes an arithmetic step on Z3's word, so only Z3's own lemmas may become one.
        for lemma in &self.problem.clauses[given..] {
            budget.check()?;
            steps.extend(self.steps_of_z3_lemma(lemma, first + steps.len()));
            self.steps.push(first + steps.len() - 1);
        }
        let mut places: Vec<usize> = Vec::with_capacity(solver.clauses.len());
        for known in &solver.clauses {
            match &known.basis {
                Basis::Given(index) => {
                    places.push(self.steps[*index]);
                    continue;
                }
                Basis::Cycle => steps.push(Step::Cycle(self.clause(&known.literals))),
                Basis::Linear(it) => {
                    steps.extend(self.steps_of_derivation(it, first + steps.len())?)
                }
                Basis::Propagation(used) => steps.push(Step::Propagate(
                    self.clause(&known.literals),
                    used.iter().map(|&c| places[c]).collect(),
                )),
            }
            places.push(first + steps.len() - 1);
        }
        steps.push(Step::Propagate(
            Vec::new(),
            solver.contradiction.iter().map(|&c| places[c]).collect(),
        ));
        Ok(steps)
    }

    /// Has Z3 rule out each assignment of the inequalities that the built-in solver cannot.
    fn add_lemmas_until_refuted(
        &mut self,
        solver: &mut Cdcl,
        budget: &Budget,
    ) -> Result<(), Undecided> {
        let is_difference =
            |atom: &Atom| !matches!(atom, Atom::AtMostZero(sum) if Edge::of(sum).is_none());
        if self.problem.atoms.iter().all(is_difference)
            && self.problem.unknowns.iter().all(Option::is_none)
        {
            return Err(Undecided::Internal);
        }
        let problem = &mut self.problem;
        let mut inequalities = Problem::default();
        (inequalities.atoms, inequalities.unknowns) =
            (problem.atoms.clone(), problem.unknowns.clone());
        let is_refuted = smt::with_z3(budget, |z3| {
            loop {
                let assigned = solver.assigned().iter().copied();
                let assumed = assigned.filter(|&l| !problem.is_boolean(l)).collect_vec();
                let Some(core) = z3.contradiction(&inequalities, &assumed)? else {
                    return Ok(false);
                };
                problem.add(core.into_iter().map(|literal| !literal));
                if let Answer::Unsatisfiable(_) = solver.solve(problem, &[])? {
                    return Ok(true);
                }
            }
        })?;
        if is_refuted { Ok(()) } else { Err(Undecided::Internal) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use super::*;
    use crate::base::budget::{Effort, Limits};
    use crate::logic::proof::Sum;

    #[test]
    fn a_lemma_of_the_built_in_solver_is_not_taken_on_the_word_of_z3() {
        let (cancelled, effort) = (AtomicBool::new(false), Effort::default());
        let (timeout, run_ends, first_solver) = (Duration::MAX, None, None);
        let limits = Limits { bound: 0, timeout, run_ends, first_solver, counts_clauses: false };
        let budget = Budget::start(limits, &cancelled, &effort);
        let [x, y] = [1, 2].map(|it| Sum::from(proof::Unknown::Witness(it)));
        let both = x.clone().add(1, &y).unwrap();
        let literals = [x.at_most(&0.into()), y.at_most(&0.into()), Sum::from(1).at_most(&both)];
        let mut ground = Ground::default();
        for (place, literal) in literals.into_iter().enumerate() {
            ground.add(&[literal.unwrap()], place);
        }
        let steps = ground.refute::<()>(3, &budget).unwrap();
        assert!(steps.iter().any(|step| matches!(step, Step::Farkas(..))));
        assert!(!steps.iter().any(|step| matches!(step, Step::Arithmetic(_))));
    }
}
