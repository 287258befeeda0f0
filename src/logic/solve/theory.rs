//! The formulas of a query, indexed so that a search pays only for those that it meets.

use rustc_hash::FxHashMap;

use crate::logic::fol::{ClassId, Formula, Quantified};

/// A formula in normal form, under the caller's name for it.
pub(crate) struct Input<'f, L> {
    pub label: L,
    pub formula: &'f Formula,
}

/// A universal formula that is an input, or one conjunct of an input.
#[derive(Clone, Copy)]
pub(super) struct Axiom<'f> {
    pub input: usize,
    pub part: Option<usize>,
    pub quantified: &'f Quantified,
}

#[derive(Default)]
pub(super) struct Axioms<'f> {
    universal: FxHashMap<ClassId, Vec<Axiom<'f>>>,
    /// The inputs that are not just universals. A search grounds these from the start.
    pub others: Vec<(usize, &'f Formula)>,
}

impl<'f> Axioms<'f> {
    pub fn on(&self, class: ClassId) -> &[Axiom<'f>] {
        self.universal.get(&class).map_or(&[], |axioms| axioms)
    }

    fn add(&mut self, input: usize, formula: &'f Formula) {
        let is_universal = |part: &Formula| matches!(part, Formula::Forall(_));
        let mut index = |part, formula: &'f Formula| {
            if let Formula::Forall(quantified) = formula {
                let on_class = self.universal.entry(quantified.class).or_default();
                on_class.push(Axiom { input, part, quantified });
            }
        };
        match formula {
            Formula::Constant(true) => {}
            Formula::Forall(_) => index(None, formula),
            Formula::And(parts) if parts.iter().all(is_universal) => {
                parts.iter().enumerate().for_each(|(place, part)| index(Some(place), part));
            }
            _ => self.others.push((input, formula)),
        }
    }
}

/// Inputs that a search brings in only when a candidate breaks them. Many queries can share one.
pub(crate) struct Theory<'f, L> {
    pub(super) labels: Vec<L>,
    pub(super) axioms: Axioms<'f>,
}

impl<'f, L> FromIterator<Input<'f, L>> for Theory<'f, L> {
    fn from_iter<I: IntoIterator<Item = Input<'f, L>>>(inputs: I) -> Self {
        let mut theory = Theory { labels: Vec::new(), axioms: Axioms::default() };
        for Input { label, formula } in inputs {
            theory.axioms.add(theory.labels.len(), formula);
            theory.labels.push(label);
        }
        theory
    }
}
