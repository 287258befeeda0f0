//! Cuts the inputs of a refutation down to a minimal cause, and has its proof checked.

use super::engine::Engine;
use super::findings::{Cause, Certificate};
use super::graph::Link;
use super::question::{Goal, Scope};
use crate::analysis::certificate::Claim;
use crate::analysis::translate::{Clause, Premise};
use crate::base::unknown::Undecided;
use crate::logic::solve::{Certified, Refutation};
use crate::sleec::spec::RuleId;

/// A larger cause is told as it was found, since cutting it down takes quadratic time.
const MOST_MEMBERS: usize = 500;

impl Cause {
    /// The rules and relations that a refutation used, and `also` in any case.
    fn of(refutation: &Refutation<Premise>, also: &[RuleId]) -> Cause {
        let mut cause = Cause { rules: also.to_vec(), ..Cause::default() };
        for premise in refutation.core() {
            match premise {
                Premise::Rule(rule) | Premise::Unaided(rule) if !also.contains(&rule) => {
                    cause.rules.push(rule)
                }
                Premise::Relation(relation) => cause.relations.push(relation),
                _ => {}
            }
        }
        cause.rules.sort_unstable();
        cause.relations.sort_unstable();
        cause
    }

    fn without(&self, member: Link) -> Cause {
        let mut rest = self.clone();
        match member {
            Link::Rule(rule) => rest.rules.retain(|&other| other != rule),
            Link::Relation(relation) => rest.relations.retain(|&other| other != relation),
        }
        rest
    }
}

/// A cause, with a refutation that uses just that.
pub(super) struct Minimised {
    /// The cause, including the rules that were fixed.
    pub cause: Cause,
    pub refutation: Refutation<Premise>,
}

impl Engine<'_> {
    /// Drops each rule (the last first) and relation that is not `fixed` and not needed.
    pub(super) fn minimise(
        &self,
        goal: Goal,
        refutation: Refutation<Premise>,
        fixed: &[RuleId],
    ) -> Minimised {
        let mut best = Minimised { cause: Cause::of(&refutation, fixed), refutation };
        let rules = best.cause.rules.iter().rev().filter(|rule| !fixed.contains(rule));
        let rules = rules.map(|&r| Link::Rule(r));
        let members: Vec<_> =
            rules.chain(best.cause.relations.iter().rev().map(|&r| Link::Relation(r))).collect();
        let is_too_large = members.len() > MOST_MEMBERS;
        let mut may_be_smaller = is_too_large;
        for member in members.into_iter().filter(|_| !is_too_large) {
            if !Scope::Only(&best.cause).holds(member) {
                continue;
            }
            match self.refute(goal, Scope::Only(&best.cause.without(member))) {
                Ok(None) => {}
                Ok(Some(smaller)) => {
                    (best.cause, best.refutation) = (Cause::of(&smaller, fixed), smaller);
                }
                Err(_) => may_be_smaller = true,
            }
        }
        best.cause.may_be_smaller = may_be_smaller;
        best
    }

    /// The checked proof of a claim. `None` if Z3 refuted the query and the proof took too long.
    pub(super) fn certificate(
        &self,
        claim: Claim,
        refutation: &Refutation<Premise>,
    ) -> Result<Option<Box<Certificate>>, Undecided> {
        let formula_of = |premise| self.formulas.translation.formula(premise, claim.situation());
        Ok(self.certify(refutation, formula_of)?.map(|Certified { proof, origins }| {
            let mut involved: Vec<_> = origins.into_iter().filter_map(Clause::of).collect();
            involved.sort_unstable();
            Box::new(Certificate { claim, proof, involved })
        }))
    }
}
