//! A clause-learning (CDCL) solver for Booleans and linear inequalities.
//!
//! It decides only what some clause needs, taking that clause's literals in order, and leaves
//! every other Boolean false. That gives the small models that the search wants. Each clause that
//! it learns names the clauses that it follows from, which is what a proof needs.
//!
//! Difference constraints are checked as they are assigned, and other inequalities only once every
//! clause holds.

use smallvec::SmallVec;

use super::derivation::Derivation;
use super::difference::{Differences, Edge, Mark};
use super::omega::{Decision, decide};
use super::problem::{Answer, Atom, Clause, Literal, Problem, Solver};
use crate::base::budget::{Budget, Stop};

/// After so many conflicts in one call, decisions follow the latest learnt clauses.
const FOCUS_AFTER: usize = 64;
const FOCUS_WIDTH: usize = 64;

/// Why a clause holds.
#[derive(Clone, Debug)]
pub(super) enum Basis {
    /// It is the problem's clause with this index.
    Given(usize),
    /// Its negation is a cycle of difference constraints that no numbers satisfy.
    Cycle,
    /// Its negation is linear inequalities that no integers satisfy.
    Linear(Box<Derivation>),
    /// Unit propagation through these clauses, in this order, refutes its negation.
    Propagation(Vec<usize>),
}

pub(super) struct StoredClause {
    /// The first two literals are watched.
    pub literals: Clause,
    pub basis: Basis,
}

#[derive(Clone, Copy, Default)]
struct Assignment {
    value: Option<bool>,
    level: usize,
    reason: Option<usize>,
    seen: bool,
}

/// What the solver does with a problem that it is not suited to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// It hands over to Z3 at a product, at inequalities that take too much work, or after this
    /// many conflicts in all.
    HandOverAfter(usize),
    /// It treats a product as an unknown of its own, takes inequalities that it cannot decide to
    /// be satisfiable, and goes on until time is up.
    Persist,
}

pub(super) struct Cdcl<'b> {
    budget: &'b Budget<'b>,
    mode: Mode,
    conflicts: usize,
    pub clauses: Vec<StoredClause>,
    /// After an answer of "unsatisfiable" under no assumptions: the clauses through which unit
    /// propagation reaches a contradiction.
    pub contradiction: Vec<usize>,
    given: usize,
    /// The clauses too short to watch.
    short: Vec<usize>,
    watchers: Vec<SmallVec<[u32; 4]>>,
    edges: Vec<Option<Edge>>,
    assignments: Vec<Assignment>,
    trail: Vec<Literal>,
    propagated: usize,
    /// For each decision: its place in the trail, and the constraints before it.
    levels: Vec<(usize, Mark)>,
    differences: Differences,
    /// The given clause to look at next for a decision.
    cursor: usize,
}

impl Solver for Cdcl<'_> {
    fn solve(&mut self, problem: &Problem, assumptions: &[Literal]) -> Result<Answer, Stop> {
        self.rewind(0, Mark::default());
        self.levels.clear();
        self.read(problem)?;
        let conflicts_before = self.conflicts;
        let mut conflict = self.assert_short_clauses();
        loop {
            if let Some(clause) = conflict.take().or_else(|| self.propagate()) {
                if self.levels.is_empty() {
                    self.contradiction = self.trace_back(clause).0;
                    return Ok(Answer::Unsatisfiable(Vec::new()));
                }
                self.count_conflict()?;
                self.learn_from(clause);
            } else if let Some(&assumption) = assumptions.get(self.levels.len()) {
                if self.value(assumption) == Some(false) {
                    let reason = self.assignments[assumption.atom()].reason;
                    let mut core = reason.map_or_else(Vec::new, |reason| self.trace_back(reason).1);
                    core.push(assumption);
                    return Ok(Answer::Unsatisfiable(core));
                }
                self.decide(assumption);
            } else {
                let focused = self.conflicts - conflicts_before > FOCUS_AFTER;
                let choice = focused.then(|| self.focused_choice(problem)).flatten();
                match choice.or_else(|| self.next_choice(problem)) {
                    Some(literal) => self.decide(literal),
                    None => match self.decide_inequalities(problem)? {
                        Decision::Solution(unknowns) => {
                            let holds = |atom: usize| self.assignments[atom].value == Some(true);
                            return problem.model(unknowns, holds).map(Answer::Satisfiable);
                        }
                        Decision::Refuted(derivation) => conflict = Some(self.rule_out(derivation)),
                    },
                }
            }
        }
    }
}

impl<'b> Cdcl<'b> {
    pub fn new(budget: &'b Budget<'b>, mode: Mode) -> Self {
        Cdcl {
            budget,
            mode,
            conflicts: 0,
            clauses: Vec::new(),
            contradiction: Vec::new(),
            given: 0,
            short: Vec::new(),
            watchers: Vec::new(),
            edges: Vec::new(),
            assignments: Vec::new(),
            trail: Vec::new(),
            propagated: 0,
            levels: Vec::new(),
            differences: Differences::default(),
            cursor: 0,
        }
    }

    /// The literals that the last satisfiable answer rests on.
    pub fn assigned(&self) -> &[Literal] {
        &self.trail
    }

    /// Decides the assigned inequalities, of which the differences are known to have a solution.
    fn decide_inequalities(&mut self, problem: &Problem) -> Result<Decision, Stop> {
        let values = self.differences.solution();
        let others = self.trail.iter().filter(|literal| self.edges[literal.atom()].is_none());
        let mut sums = others.filter_map(|&literal| problem.inequality(literal));
        if sums.all(|sum| sum.value(&values).is_some_and(|it| it <= 0)) {
            return Ok(Decision::Solution(values));
        }
        match decide(&problem.inequalities(&self.trail), &values) {
            Some(decision) => Ok(decision),
            None if self.mode == Mode::Persist => Ok(Decision::Solution(values)),
            None => Err(Stop::HandOver),
        }
    }

    /// Learns the lemma of a derivation, and backtracks to where it became false.
    fn rule_out(&mut self, derivation: Derivation) -> usize {
        let mut lemma: Clause = derivation.lemma().collect();
        self.latest_first(&mut lemma);
        self.back_to(self.assignments[lemma[0].atom()].level);
        self.attach(lemma, Basis::Linear(Box::new(derivation)))
    }

    /// Reads the atoms and clauses that have been added to the problem since the last call.
    fn read(&mut self, problem: &Problem) -> Result<(), Stop> {
        for atom in &problem.atoms[self.edges.len()..] {
            self.edges.push(match atom {
                Atom::Boolean => None,
                Atom::AtMostZero(sum) => Edge::of(sum),
            });
        }
        if self.mode != Mode::Persist && problem.unknowns.iter().any(Option::is_some) {
            return Err(Stop::HandOver);
        }
        self.assignments.resize(problem.atoms.len(), Assignment::default());
        self.watchers.resize(problem.atoms.len() * 2, SmallVec::new());
        self.differences.grow(problem.unknowns.len());
        for index in self.given..problem.clauses.len() {
            self.attach(Clause::from_slice(&problem.clauses[index]), Basis::Given(index));
        }
        self.given = problem.clauses.len();
        self.cursor = 0;
        Ok(())
    }

    fn attach(&mut self, literals: Clause, basis: Basis) -> usize {
        let index = self.clauses.len();
        match literals[..] {
            [first, second, ..] => {
                self.watchers[first.index()].push(index as u32);
                self.watchers[second.index()].push(index as u32);
            }
            _ => self.short.push(index),
        }
        self.clauses.push(StoredClause { literals, basis });
        index
    }

    fn count_conflict(&mut self) -> Result<(), Stop> {
        self.conflicts += 1;
        if matches!(self.mode, Mode::HandOverAfter(most) if self.conflicts > most) {
            return Err(Stop::HandOver);
        }
        self.budget.check()
    }

    fn value(&self, literal: Literal) -> Option<bool> {
        self.assignments[literal.atom()].value.map(|value| value == literal.is_positive())
    }

    fn edge(&self, literal: Literal) -> Option<Edge> {
        self.edges[literal.atom()]
            .map(|edge| if literal.is_positive() { edge } else { edge.negated() })
    }

    fn assign(&mut self, literal: Literal, reason: Option<usize>) {
        let (value, level) = (Some(literal.is_positive()), self.levels.len());
        self.assignments[literal.atom()] = Assignment { value, level, reason, seen: false };
        self.trail.push(literal);
    }

    fn decide(&mut self, literal: Literal) {
        self.levels.push((self.trail.len(), self.differences.mark()));
        if self.value(literal).is_none() {
            self.assign(literal, None);
        }
    }

    fn rewind(&mut self, length: usize, mark: Mark) {
        for literal in self.trail.drain(length..) {
            self.assignments[literal.atom()].value = None;
        }
        self.propagated = length;
        self.differences.undo(mark);
    }

    fn back_to(&mut self, level: usize) {
        if let Some(&(length, mark)) = self.levels.get(level) {
            self.rewind(length, mark);
            self.levels.truncate(level);
        }
    }

    /// Assigns the literals of the unit clauses. Returns a clause that is false, if there is one.
    fn assert_short_clauses(&mut self) -> Option<usize> {
        for place in 0..self.short.len() {
            let index = self.short[place];
            match self.clauses[index].literals.first().map(|&only| (only, self.value(only))) {
                Some((only, None)) => self.assign(only, Some(index)),
                Some((_, Some(true))) => {}
                _ => return Some(index),
            }
        }
        None
    }

    /// Does unit propagation. Returns a clause that has become false, if there is one.
    fn propagate(&mut self) -> Option<usize> {
        while let Some(&literal) = self.trail.get(self.propagated) {
            self.propagated += 1;
            if let Some(edge) = self.edge(literal)
                && let Err(cycle) = self.differences.add(edge, literal)
            {
                let mut lemma: Clause = cycle.into_iter().map(|reason| !reason).collect();
                self.latest_first(&mut lemma);
                return Some(self.attach(lemma, Basis::Cycle));
            }
            let mut watchers = std::mem::take(&mut self.watchers[(!literal).index()]);
            let mut conflict = None;
            watchers.retain(|&mut index| {
                conflict.is_some() || self.keeps_watching(index as usize, !literal, &mut conflict)
            });
            self.watchers[(!literal).index()] = watchers;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    fn keeps_watching(
        &mut self,
        index: usize,
        falsified: Literal,
        conflict: &mut Option<usize>,
    ) -> bool {
        if self.clauses[index].literals[0] == falsified {
            self.clauses[index].literals.swap(0, 1);
        }
        let literals = &self.clauses[index].literals;
        let other = literals[0];
        if self.value(other) == Some(true) {
            return true;
        }
        if let Some(place) = (2..literals.len()).find(|&p| self.value(literals[p]) != Some(false)) {
            self.watchers[literals[place].index()].push(index as u32);
            self.clauses[index].literals.swap(1, place);
            return false;
        }
        match self.value(other) {
            None => self.assign(other, Some(index)),
            _ => *conflict = Some(index),
        }
        true
    }

    fn latest_first(&self, literals: &mut [Literal]) {
        literals.sort_by_key(|literal| std::cmp::Reverse(self.assignments[literal.atom()].level));
    }

    /// Learns the clause of the first unique implication point, and jumps back to where it asserts.
    fn learn_from(&mut self, conflict: usize) {
        let level = self.levels.len();
        let mut learnt = Clause::new();
        let mut used = vec![conflict];
        let (mut open, mut place) = (0, self.trail.len());
        let mut resolved = None;
        let pivot = loop {
            for &literal in &self.clauses[used[used.len() - 1]].literals {
                let assignment = &mut self.assignments[literal.atom()];
                if Some(literal) == resolved || std::mem::replace(&mut assignment.seen, true) {
                    continue;
                }
                if assignment.level == level { open += 1 } else { learnt.push(literal) }
            }
            let seen = |literal: &Literal| self.assignments[literal.atom()].seen;
            place =
                self.trail[..place].iter().rposition(seen).expect("a conflict is at this level");
            let literal = self.trail[place];
            let assignment = &mut self.assignments[literal.atom()];
            assignment.seen = false;
            open -= 1;
            match assignment.reason {
                Some(reason) if open > 0 => used.push(reason),
                _ => break literal,
            }
            resolved = Some(literal);
        };
        learnt.iter().for_each(|literal| self.assignments[literal.atom()].seen = false);
        self.latest_first(&mut learnt);
        let asserting = learnt.first().map_or(0, |literal| self.assignments[literal.atom()].level);
        learnt.insert(0, !pivot);
        used.reverse();
        self.back_to(asserting);
        let index = self.attach(learnt, Basis::Propagation(used));
        self.assign(!pivot, Some(index));
    }

    /// The clauses, in order of propagation, and the decisions that settled a clause's literals.
    fn trace_back(&mut self, clause: usize) -> (Vec<usize>, Vec<Literal>) {
        let (mut used, mut decisions) = (vec![clause], Vec::new());
        let mut needed = vec![false; self.assignments.len()];
        self.clauses[clause].literals.iter().for_each(|literal| needed[literal.atom()] = true);
        for &literal in self.trail.iter().rev() {
            match self.assignments[literal.atom()].reason {
                _ if !needed[literal.atom()] => {}
                Some(reason) => {
                    used.push(reason);
                    self.clauses[reason]
                        .literals
                        .iter()
                        .for_each(|other| needed[other.atom()] = true);
                }
                None => decisions.push(literal),
            }
        }
        used.reverse();
        (used, decisions)
    }

    /// A literal to decide on, unless the clause holds with every unassigned Boolean false.
    fn choice_for(&self, clause: &[Literal], problem: &Problem) -> Option<Literal> {
        let (mut first, mut already_met) = (None, None);
        for &literal in clause {
            match self.value(literal) {
                Some(true) => return None,
                Some(false) => {}
                None if !literal.is_positive() && problem.is_boolean(literal) => return None,
                None => {
                    first = first.or(Some(literal));
                    let is_met = |edge| self.differences.is_met(edge);
                    already_met =
                        already_met.or(self.edge(literal).is_some_and(is_met).then_some(literal));
                }
            }
        }
        already_met.or(first)
    }

    /// Goes once round the given clauses, from where the last decision was made.
    fn next_choice(&mut self, problem: &Problem) -> Option<Literal> {
        let (index, literal) = (self.cursor..self.given)
            .chain(0..self.cursor)
            .find_map(|index| Some((index, self.choice_for(&problem.clauses[index], problem)?)))?;
        self.cursor = index;
        Some(literal)
    }

    fn focused_choice(&self, problem: &Problem) -> Option<Literal> {
        let mut latest = self.clauses.iter().rev().take(FOCUS_WIDTH);
        latest.find_map(|clause| self.choice_for(&clause.literals, problem))
    }
}
