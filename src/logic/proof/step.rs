//! The steps of a refutation, and trimming.

use super::ground::{Attribute, Literal, Object};
use crate::logic::fol::{ClassId, End, FieldId, Int};

/// A step names its premises by their places in the proof. `L` is the name of an input.
#[derive(Clone, Debug)]
pub(crate) enum Step<L> {
    Input(L),
    /// Pushes negation down to the atoms.
    Push(usize),
    /// One part of a conjunction.
    Split(usize, usize),
    /// Gives the parts of a disjunction that are not literals fresh names, from this one on.
    Name(usize, u32),
    /// What one name of a `Name` step implies.
    Unfold(usize, u32),
    /// Instantiates an existential with an object whose keys are these fresh witnesses.
    Exists(usize, Vec<u32>),
    /// The object of an `Exists` step is present.
    Present(usize),
    Forall(usize, Object),
    /// A class is empty or has a first, or a last, object.
    Finite(ClassId, End),
    /// Of the objects of this one's class that come no later than it, there is none or a last.
    Latest(Object),
    /// The axiom of a computed object. For a count or a sum, it also makes the whole the first rest.
    Define(Object),
    /// Takes a share out of the rest of a `Define` or `Peel` step, and names the new rest.
    Peel(usize, Object, u32),
    /// The rest of such a step is 0, or is due to an item with these fresh keys.
    Further(usize, Vec<u32>),
    /// The first total is at most the second, or an item with these fresh keys has a larger share in it.
    Compare(Object, Object, Vec<u32>),
    /// If two objects have equal keys, the second's attribute is at least as great as the first's.
    Agree(Object, Object, Attribute),
    /// A field's value is at least the start of its range, or at most its end.
    Bound(Object, FieldId, End),
    /// A clause of inequalities whose denials add up to a contradiction.
    Cycle(Vec<Literal>),
    /// A clause of inequalities whose denials do so once each is multiplied by its coefficient.
    Farkas(Vec<Literal>, Vec<Int>),
    /// A clause of inequalities that only a solver can check.
    Arithmetic(Vec<Literal>),
    /// A clause whose denial unit propagation refutes, through these clauses in this order.
    Propagate(Vec<Literal>, Vec<usize>),
}

impl<L> Step<L> {
    pub fn premises_mut(&mut self) -> &mut [usize] {
        match self {
            Step::Push(premise)
            | Step::Split(premise, _)
            | Step::Name(premise, _)
            | Step::Unfold(premise, _)
            | Step::Exists(premise, _)
            | Step::Present(premise)
            | Step::Peel(premise, ..)
            | Step::Further(premise, _)
            | Step::Forall(premise, _) => std::slice::from_mut(premise),
            Step::Propagate(_, premises) => premises,
            _ => &mut [],
        }
    }
}

/// A trimmed refutation: its last step derives a contradiction, and depends on all the others.
#[derive(Clone, Debug)]
pub(crate) struct Proof<L> {
    pub steps: Vec<Step<L>>,
    /// How many steps there were before trimming.
    pub untrimmed: usize,
}

impl<L> Proof<L> {
    /// Keeps what the last step depends on. Also says, for each of the steps, whether it was kept.
    pub fn trim(mut steps: Vec<Step<L>>) -> (Proof<L>, Vec<bool>) {
        let untrimmed = steps.len();
        let mut kept: Vec<bool> = (1..=untrimmed).map(|number| number == untrimmed).collect();
        for (place, step) in steps.iter_mut().enumerate().rev() {
            if kept[place] {
                step.premises_mut().iter().for_each(|&premise| kept[premise] = true);
            }
        }
        let mut new_places = Vec::with_capacity(untrimmed);
        let mut trimmed = Vec::new();
        for (mut step, &is_kept) in steps.into_iter().zip(&kept) {
            new_places.push(trimmed.len());
            if is_kept {
                step.premises_mut().iter_mut().for_each(|premise| *premise = new_places[*premise]);
                trimmed.push(step);
            }
        }
        (Proof { steps: trimmed, untrimmed }, kept)
    }
}
