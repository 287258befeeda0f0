//! Proofs about a specification: what they claim, their text, and checking one against the file.
//!
//! It uses the translation and the kernel, and nothing of the search.

mod claim;
mod names;

use std::time::Duration;

pub(crate) use claim::Claim;

use crate::analysis::explain::English;
use crate::analysis::translate::{Premise, Translation};
use crate::logic::proof::{self, Checked, Document, Flaw, Invalid, Lemmas, Proof};
use crate::sleec::spec::{Spec, Ties};
use crate::sleec::trace::{Ending, Replayer};
use names::Names;

/// Writes and checks the proofs of one specification.
pub(crate) struct Certifier<'s> {
    translation: Translation<'s>,
    names: Names<'s>,
    /// Version 1 of the format lets a continuation count on a demanded `until` event even if it is
    /// the environment's. That allows more continuations, so a refutation of them all still holds.
    ties_of_version_1: Ties<'s>,
}

impl<'s> Certifier<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        Certifier {
            translation: Translation::new(spec),
            names: Names::new(spec),
            ties_of_version_1: Ties::ignoring_actors(spec),
        }
    }

    /// The claim as a proof states it, on one line.
    pub fn title(&self, claim: &Claim) -> String {
        claim.title(&self.names)
    }

    pub fn write(&self, claim: &Claim, proof: &Proof<Premise>) -> Result<String, Flaw> {
        proof::write(
            proof,
            &self.translation.vocabulary.signature,
            &claim.text(&self.names),
            |&premise| self.names.of_premise(premise),
            |&premise| self.translation.formula(premise, claim.situation()),
        )
    }

    /// `timeout` is for each lemma that needs Z3.
    pub fn verify(&self, document: &Document, timeout: Duration) -> Result<Checked, Invalid> {
        let claim = Claim::read(&document.claim, &self.names)?;
        let line = document.claim[0].0;
        self.check_situation(&claim).map_err(|reason| Invalid { step: None, line, reason })?;
        let ties =
            if document.version == 1 { &self.ties_of_version_1 } else { &self.translation.ties };
        document.check(&self.translation.vocabulary.signature, Lemmas::AskZ3 { timeout }, |name| {
            let premise = self.names.premise(name)?;
            if !claim.allows(premise) {
                return Err(format!("the claim does not allow `{name}` as an input"));
            }
            Ok(self.translation.formula_counting_on(ties, premise, claim.situation()))
        })
    }

    /// A conflict's refutation says nothing unless it starts from a proper situation.
    fn check_situation(&self, claim: &Claim) -> Result<(), String> {
        let spec = self.translation.spec;
        let (rules, situation) = match claim {
            Claim::Vacuous(rule) if spec[*rule].is_guard() => {
                return Err("a guard is never vacuous".to_owned());
            }
            Claim::Conflict { rules, situation } => (rules, situation),
            _ => return Ok(()),
        };
        if situation.states.is_empty() || !situation.is_well_ordered() {
            return Err("the situation needs states at increasing times from 0 or later".to_owned());
        }
        let replayer = Replayer::new(spec);
        let replay = replayer.replay(situation, Ending::Open);
        let broken = replay.rules_in_play().find(|&rule| !replay.obeys(rule)).map(Premise::Rule);
        let unmet =
            || replay.relations_in_play().find(|&id| !replay.satisfies(id)).map(Premise::Relation);
        if let Some(premise) = broken.or_else(unmet) {
            let name = match premise {
                Premise::Relation(relation) => English::new(spec).relation_name(relation),
                _ => self.names.of_premise(premise),
            };
            return Err(format!("the situation already breaks {name}"));
        }
        if let Some(&event) = replay.bystanders(rules, &self.translation.ties).first() {
            return Err(format!(
                "`{}` in the last state fires none of the rules",
                spec[event].item.name
            ));
        }
        if replay.reader.overflowed() {
            return Err("a number in the situation is too large".to_owned());
        }
        Ok(())
    }
}
