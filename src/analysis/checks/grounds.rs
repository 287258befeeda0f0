//! Has the proof checker vouch for a refutation before any verdict rests on it.

use super::Grounds;
use super::engine::Engine;
use crate::analysis::certificate::Claim;
use crate::analysis::translate::{Clause, Premise};
use crate::base::unknown::Doubt;
use crate::logic::fol::Formula;
use crate::logic::solve::{Certified, Refutation};

impl Engine<'_> {
    /// The proof of a claim. `None` if Z3 refuted the query and the proof took too long.
    pub(super) fn grounds(
        &self,
        claim: Claim,
        refutation: &Refutation<Premise>,
    ) -> Result<Option<Box<Grounds>>, Doubt> {
        let formula_of = |premise| self.formulas.translation.formula(premise, claim.situation());
        Ok(self.certify(refutation, formula_of)?.map(|Certified { proof, origins }| {
            let mut involved: Vec<_> = origins.into_iter().filter_map(Clause::of).collect();
            involved.sort_unstable();
            Box::new(Grounds { claim, proof, involved })
        }))
    }

    /// For a refutation of which no proof is wanted.
    pub(super) fn make_sure(
        &self,
        refutation: &Refutation<Premise>,
        formula_of: impl Fn(Premise) -> Formula,
    ) -> Result<(), Doubt> {
        if refutation.is_from_z3 { Ok(()) } else { self.certify(refutation, formula_of).map(drop) }
    }

    pub(super) fn certify(
        &self,
        refutation: &Refutation<Premise>,
        formula_of: impl Fn(Premise) -> Formula,
    ) -> Result<Option<Certified<Premise>>, Doubt> {
        let signature = &self.formulas.translation.vocabulary.signature;
        refutation.certify(signature, formula_of, &self.budget())
    }
}
