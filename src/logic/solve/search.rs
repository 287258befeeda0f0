//! The bounded, counterexample-guided search.
//!
//! Each round solves the over-approximation. If that is unsatisfiable, so is the query, at any
//! size. If not, its model is a candidate, and each universal that the candidate breaks is
//! instantiated on the object that breaks it. A candidate that breaks nothing is a solution.
//!
//! Along a cycle that would go on for ever. So once a universal is instantiated on one of its own
//! descendants, the search adds that the classes on the cycle have a first and a last object, and
//! from time to time tries to close the candidate with the under-approximation. If that does not end
//! it, it adds that they have a last object before each window, to which the cycle would lead.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::candidate::{Candidate, Disagreement};
use super::cap::Cap;
use super::domain::Domain;
use super::grounding::{Grounding, ObjectId, Parent};
use super::linear::Linear;
use super::problem::{Answer, Literal, Model, Solver};
use super::theory::{Axiom, Axioms};
use super::totals::{Audit, Totals};
use crate::base::budget::{Budget, Stop};
use crate::logic::fol::{Bindings, ClassId, End, Formula, Quantified, Signature, Structure};

/// On a cycle a search can try new objects for ever while its candidates stay small. It stops once
/// it has tried this many objects, or made this many clauses, for each object that the bound allows.
const OBJECTS_TRIED_FOR_ONE: usize = 8;
const CLAUSES_FOR_ONE: usize = 100;

const MOST_OBJECTS_ROUND_A_CYCLE: usize = 48;
const LONG_CHAIN: usize = 24;
const ROUNDS_AFTER_A_CHAIN: usize = 4;
const MOST_COMPARING_ROUNDS: usize = 12;

/// A query with its inputs numbered.
pub(super) struct Task<'f> {
    pub signature: &'f Signature,
    pub axioms: &'f Axioms<'f>,
    pub goals: Vec<(usize, &'f Formula)>,
    pub is_left_out: &'f (dyn Fn(usize) -> bool + Sync),
}

pub(super) enum Outcome {
    Solution(Structure),
    /// Holds the inputs that the refutation uses.
    Refuted(Vec<usize>),
    /// There is no solution within the caps.
    TooSmall,
}

#[derive(Clone, Copy)]
enum Source<'f> {
    Axiom(Axiom<'f>),
    /// A derived universal, given by its index in the grounding.
    Derived(usize),
}

/// Identifies a [`Source`], for use as a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SourceId {
    Axiom(usize, Option<usize>),
    Derived(usize),
}

impl Source<'_> {
    fn id(self) -> SourceId {
        match self {
            Source::Axiom(axiom) => SourceId::Axiom(axiom.input, axiom.part),
            Source::Derived(index) => SourceId::Derived(index),
        }
    }
}

pub(super) struct Search<'f, 'b> {
    task: &'f Task<'f>,
    budget: &'b Budget<'b>,
    pub grounding: Grounding<'f>,
    pub caps: Vec<Cap>,
    instantiated: FxHashSet<(SourceId, ObjectId)>,
    /// How many objects the goals themselves have. They are the first.
    goal_objects: usize,
    /// How often each quantifier, by its address, has been instantiated.
    uses: FxHashMap<usize, usize>,
    /// The classes that lie on a cycle.
    cyclic: FxHashSet<ClassId>,
    /// The cyclic classes for which the search has added that there is a first and a last object.
    cut: FxHashSet<ClassId>,
    /// The times up to which it has added that a class has a last object.
    limits: FxHashSet<(ClassId, Linear)>,
    /// The classes whose axioms were instantiated ahead of any candidate.
    run_down: FxHashSet<ClassId>,
    domain: Domain,
    totals: Totals<'f>,
    /// If set, it tries to refute by comparing totals, and counts the rounds in which it does.
    pub comparing_rounds: Option<usize>,
}

impl<'f, 'b> Search<'f, 'b> {
    pub fn new(task: &'f Task<'f>, budget: &'b Budget<'b>, lemmas: &'f Arena<Formula>) -> Self {
        let mut grounding = Grounding::new(task.signature);
        let others = task.axioms.others.iter().filter(|(input, _)| !(task.is_left_out)(*input));
        for &(input, formula) in task.goals.iter().chain(others) {
            grounding.add_input(input, formula);
        }
        Search {
            task,
            budget,
            goal_objects: grounding.objects.len(),
            grounding,
            caps: Vec::new(),
            instantiated: FxHashSet::default(),
            uses: FxHashMap::default(),
            cyclic: FxHashSet::default(),
            cut: FxHashSet::default(),
            limits: FxHashSet::default(),
            run_down: FxHashSet::default(),
            domain: Domain::default(),
            totals: Totals::new(lemmas),
            comparing_rounds: None,
        }
    }

    pub fn run(&mut self, solver: &mut dyn Solver) -> Result<Outcome, Stop> {
        let (mut cyclic_rounds, mut next_attempt, mut attempts) = (0, 1, 0);
        let mut large_rounds = 0;
        loop {
            let model = match self.solve(solver, &[])? {
                Answer::Satisfiable(model) => model,
                Answer::Unsatisfiable(core) => return Ok(self.refuted(&core)),
            };
            let candidate = Candidate::new(&self.grounding, &model)?;
            // A chain is refuted at its far end, so it gets a few rounds however long it is.
            let is_too_large = candidate.structure.volume() > self.budget.limits.bound;
            large_rounds += usize::from(is_too_large);
            let spare_rounds = if self.run_down.is_empty() { 0 } else { ROUNDS_AFTER_A_CHAIN };
            if large_rounds > spare_rounds || self.has_tried_too_much() {
                return Err(Stop::Bound);
            }
            if !self.refine(&candidate, &model)? {
                let solution = Outcome::Solution(candidate.structure);
                return (!is_too_large).then_some(solution).ok_or(Stop::Bound);
            }
            self.run_down_a_chain(candidate.keys.len())?;
            cyclic_rounds += usize::from(!self.cyclic.is_empty());
            if cyclic_rounds == next_attempt {
                next_attempt += 1 + next_attempt / 2;
                attempts += 1;
                self.saturate(&candidate, &model, attempts)?;
                let uncut = self.cyclic.difference(&self.cut).min().copied();
                uncut.into_iter().filter(|_| attempts > 2).for_each(|class| self.cut_at(class));
                if attempts > 2 {
                    self.cut_before_windows(&candidate, &model);
                }
                if let Some(outcome) = self.try_to_close(solver, &candidate)? {
                    return Ok(outcome);
                }
            }
        }
    }

    /// Each comparison brings objects that no solution needs, so it is then best to start again.
    pub fn has_compared_in_vain(&self) -> bool {
        self.comparing_rounds > Some(MOST_COMPARING_ROUNDS)
    }

    fn has_tried_too_much(&self) -> bool {
        let Grounding { objects, problem, .. } = &self.grounding;
        let clauses = if self.budget.limits.counts_clauses { problem.clauses.len() } else { 0 };
        let tried = (objects.len() / OBJECTS_TRIED_FOR_ONE).max(clauses / CLAUSES_FOR_ONE);
        !self.cyclic.is_empty() && tried > self.budget.limits.bound.max(32)
    }

    fn solve(
        &mut self,
        solver: &mut dyn Solver,
        fences: &[(Literal, ObjectId)],
    ) -> Result<Answer, Stop> {
        self.budget.check()?;
        self.totals.define(&mut self.grounding);
        if self.grounding.has_overflowed {
            return Err(Stop::Solver);
        }
        self.budget.effort.count_solver_call();
        self.budget.effort.count_steps(self.grounding.problem.clauses.len());
        let selectors = self.grounding.selectors.iter().map(|&(_, selector)| selector);
        let caps = self.caps.iter().filter_map(Cap::assumption);
        let assumptions: Vec<_> =
            selectors.chain(caps).chain(fences.iter().map(|&(fence, _)| fence)).collect();
        solver.solve(&self.grounding.problem, &assumptions)
    }

    fn refuted(&self, core: &[Literal]) -> Outcome {
        let core: FxHashSet<_> = core.iter().collect();
        if self.caps.iter().filter_map(Cap::assumption).any(|cap| core.contains(&cap)) {
            return Outcome::TooSmall;
        }
        let used = self.grounding.selectors.iter().filter(|(_, selector)| core.contains(selector));
        Outcome::Refuted(used.map(|&(input, _)| input).collect())
    }

    /// Looks for a solution among the objects met so far. A failure widens the domain.
    fn try_to_close(
        &mut self,
        solver: &mut dyn Solver,
        latest: &Candidate,
    ) -> Result<Option<Outcome>, Stop> {
        for &class in latest.structure.inhabited() {
            for &object in latest.representatives(class) {
                self.domain.admit(object, &self.grounding);
            }
        }
        loop {
            let fences = self.domain.fences(&mut self.grounding);
            match self.solve(solver, &fences)? {
                Answer::Satisfiable(model) => {
                    let candidate = Candidate::new(&self.grounding, &model)?;
                    if candidate.structure.volume() > self.budget.limits.bound {
                        return Ok(None);
                    }
                    if !self.refine(&candidate, &model)? {
                        return Ok(Some(Outcome::Solution(candidate.structure)));
                    }
                    if self.budget.limits.counts_clauses && self.has_tried_too_much() {
                        return Ok(None);
                    }
                }
                Answer::Unsatisfiable(core) => {
                    let blamed: FxHashSet<_> = core.iter().collect();
                    let mut needed =
                        fences.iter().filter(|(fence, _)| blamed.contains(fence)).peekable();
                    if needed.peek().is_none() {
                        return Ok(Some(self.refuted(&core)));
                    }
                    needed.for_each(|&(_, object)| self.domain.admit(object, &self.grounding));
                    return Ok(None);
                }
            }
        }
    }

    /// The universals that have to hold in a model, over the classes that have a present object.
    fn in_force(&self, candidate: &Candidate, model: &Model) -> Vec<(Source<'f>, &'f Quantified)> {
        let axioms = (candidate.structure.inhabited().iter())
            .flat_map(|&class| self.task.axioms.on(class))
            .filter(|axiom| !(self.task.is_left_out)(axiom.input))
            .map(|&axiom| (Source::Axiom(axiom), axiom.quantified));
        // What this round has added is not in the model yet.
        let is_false =
            |&literal: &Literal| literal.atom() < model.atoms.len() && !model.holds(literal);
        let derived = (self.grounding.universals.iter().enumerate())
            .filter(|(_, universal)| universal.side.iter().all(is_false))
            .map(|(index, universal)| (Source::Derived(index), universal.quantified));
        derived.chain(axioms).collect()
    }

    /// Adds clauses against each fault of a candidate. Returns whether it had any.
    fn refine(&mut self, candidate: &Candidate, model: &Model) -> Result<bool, Stop> {
        if self.caps.iter_mut().any(|cap| cap.enforce(candidate, &mut self.grounding)) {
            return Ok(true);
        }
        let mut refined = !candidate.disagreements.is_empty();
        let mut bindings = Bindings::new(self.task.signature, self.budget);
        for (count, (source, quantified)) in self.in_force(candidate, model).into_iter().enumerate()
        {
            if count % 64 == 63 {
                self.budget.check()?;
            }
            bindings.objects.clear();
            if let Source::Derived(index) = source {
                let bound = self.grounding.bound_in(self.grounding.universals[index].scope);
                bindings.objects.extend(
                    bound.map(|(var, object)| (var, candidate.keys[object.index()].clone())),
                );
                bindings.objects.reverse();
            }
            for &object in candidate.representatives(quantified.class) {
                let key = &candidate.keys[object.index()];
                if !self.instantiated.contains(&(source.id(), object))
                    && !candidate
                        .structure
                        .holds_for(quantified, key, &mut bindings)
                        .ok_or_else(|| bindings.stop())?
                {
                    self.instantiate(source, object);
                    self.watch_for_cycle(quantified, object);
                    refined = true;
                }
            }
        }
        for &Disagreement { more, less, attribute } in &candidate.disagreements {
            self.grounding.agree(more, less, attribute);
        }
        let audits = self.totals.audit(candidate, model, &mut bindings)?;
        if audits.iter().any(Audit::is_wrong) {
            self.comparing_rounds = self.comparing_rounds.map(|it| it + 1);
            if self.has_compared_in_vain() {
                return Err(Stop::Bound);
            } else if self.comparing_rounds.is_some() {
                refined |= self.bring_in_totals(candidate, model);
                refined |= self.totals.compare(&audits, self.goal_objects, &mut self.grounding);
            }
            refined |= self.totals.peel_known(&audits, candidate, &mut self.grounding);
            refined = refined || self.totals.peel_fresh(&audits, model, &mut self.grounding);
            refined.then_some(()).ok_or(Stop::Solver)?;
        }
        Ok(refined)
    }

    /// Instantiates each universal that reads a total on the goal's own objects. A limit of thousands
    /// would otherwise be looked at only once a candidate had as many items. Says whether any was new.
    fn bring_in_totals(&mut self, candidate: &Candidate, model: &Model) -> bool {
        let (before, signature) = (self.instantiated.len(), self.task.signature);
        for (source, quantified) in self.in_force(candidate, model) {
            if quantified.body.reads(&|class| signature.total(class).is_some()) {
                for &object in candidate.representatives(quantified.class) {
                    let parent = self.grounding.objects[object.index()].parent;
                    if parent.map_or(object, |it| it.object).index() < self.goal_objects {
                        self.instantiate(source, object);
                    }
                }
            }
        }
        self.instantiated.len() > before
    }

    /// Instantiates everything on the objects of the first generations. Without this, an old object
    /// could keep moving to wherever the newest ones satisfy its universals, and never be examined.
    fn saturate(
        &mut self,
        candidate: &Candidate,
        model: &Model,
        generations: usize,
    ) -> Result<(), Stop> {
        let mut old: FxHashMap<ClassId, Vec<ObjectId>> = FxHashMap::default();
        for (index, object) in self.grounding.objects[..candidate.keys.len()].iter().enumerate() {
            let is_present = |literal: Literal| model.atoms.get(literal.atom()) == Some(&true);
            if object.generation < generations && object.presence().is_some_and(is_present) {
                old.entry(object.class).or_default().push(ObjectId::new(index));
            }
        }
        for (source, quantified) in self.in_force(candidate, model) {
            self.budget.check()?;
            if self.cyclic.contains(&quantified.class) {
                old.get(&quantified.class)
                    .into_iter()
                    .flatten()
                    .for_each(|&object| self.instantiate(source, object));
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, source: Source<'f>, object: ObjectId) {
        if !self.instantiated.insert((source.id(), object)) {
            return;
        }
        match source {
            Source::Axiom(axiom) => self.grounding.instantiate_axiom(axiom, object),
            Source::Derived(index) => {
                self.grounding.instantiate(self.grounding.universals[index].clone(), object)
            }
        }
    }

    /// Notes the classes on the way from an earlier instantiation of a quantifier to this one.
    fn watch_for_cycle(&mut self, quantified: &Quantified, object: ObjectId) {
        let uses = self.uses.entry(std::ptr::from_ref(quantified).addr()).or_default();
        *uses += 1;
        // Most cycles close by themselves the second time round.
        if *uses < 3 {
            return;
        }
        let objects = &self.grounding.objects;
        let parent_of = |object: ObjectId| objects[object.index()].parent;
        let ancestors =
            || std::iter::successors(parent_of(object), |parent| parent_of(parent.object));
        let is_same = |parent: Parent| std::ptr::eq(parent.quantified, quantified);
        let Some(distance) = ancestors().position(is_same) else { return };
        let classes: Vec<_> =
            ancestors().take(distance + 1).map(|parent| parent.quantified.class).collect();
        // One class is mostly enough to cut a cycle. The others follow if the search goes on.
        if !classes.iter().any(|class| self.cut.contains(class)) {
            self.cut_at(quantified.class);
        }
        self.cyclic.extend(classes);
    }

    fn cut_at(&mut self, class: ClassId) {
        self.cut.insert(class);
        let last = self.grounding.objects.len();
        self.grounding.add_finiteness(class, End::Last);
        self.go_round_once(last, class);
        self.grounding.add_finiteness(class, End::First);
    }

    /// Takes the last object before one more window, of those that the goal's own objects open. What
    /// comes after it lies in the window, however many rounds of a cycle it takes to get there.
    fn cut_before_windows(&mut self, candidate: &Candidate, model: &Model) {
        let mut wanted = Vec::new();
        for (source, _) in self.in_force(candidate, model) {
            let Source::Derived(index) = source else { break };
            let mut bound = self.grounding.bound_in(self.grounding.universals[index].scope);
            if bound.all(|it| it.1.index() < self.goal_objects) {
                drop(bound);
                let classes = self.cut.iter().copied().sorted();
                wanted.extend(classes.cartesian_product(self.grounding.openings(index)));
            }
        }
        if let Some((class, time)) = wanted.into_iter().find(|it| self.limits.insert(it.clone())) {
            let first = self.grounding.objects.len();
            self.grounding.add_latest(class, time);
            if let Some(last) = (first..self.grounding.objects.len()).next_back() {
                self.go_round_once(last, class);
            }
        }
    }

    /// Along a chain each round would add one step. So once a chain is long, this instantiates the
    /// axioms on the new objects and on all that they call for, once for each class.
    fn run_down_a_chain(&mut self, mut next: usize) -> Result<(), Stop> {
        while let Some(object) = self.grounding.objects.get(next).filter(|_| self.cyclic.is_empty())
        {
            if object.generation >= LONG_CHAIN
                && object.is_only_called_for()
                && self.run_down.insert(object.class)
            {
                self.budget.check()?;
                self.instantiate_axioms(ObjectId::new(next));
            }
            next += 1;
        }
        Ok(())
    }

    fn instantiate_axioms(&mut self, object: ObjectId) {
        for &axiom in self.task.axioms.on(self.grounding.objects[object.index()].class) {
            if !(self.task.is_left_out)(axiom.input) {
                self.instantiate(Source::Axiom(axiom), object);
            }
        }
    }

    /// Instantiates the axioms on the last object of a class and on what they call for, until that
    /// leads back to the class. A model would sooner make the last object equal to one that has
    /// been examined, and so put off for many rounds the contradiction that lies along this way.
    fn go_round_once(&mut self, last: usize, class: ClassId) {
        for index in last..last + MOST_OBJECTS_ROUND_A_CYCLE {
            let Some(object) = self.grounding.objects.get(index) else { break };
            if (index == last || object.class != class) && object.is_only_called_for() {
                self.instantiate_axioms(ObjectId::new(index));
            }
        }
    }
}
