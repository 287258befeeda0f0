//! The formulas that many queries share, each translated when it is first needed.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::analysis::translate::{Premise, Translation};
use crate::base::workers;
use crate::logic::fol::Formula;
use crate::sleec::spec::Spec;
use crate::sleec::trace::Trace;

pub(crate) struct Formulas<'s> {
    pub translation: Translation<'s>,
    /// Two for the whole trace, then two for each rule, two for each event, one for each relation.
    slots: Vec<OnceLock<Formula>>,
}

impl<'s> Formulas<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let count = 2 * (1 + spec.rules.len() + spec.events.len()) + spec.relations.len();
        Formulas {
            translation: Translation::new(spec),
            slots: (0..count).map(|_| OnceLock::new()).collect(),
        }
    }

    /// A premise in normal form. It must be one that depends on no query.
    pub fn shared(&self, premise: Premise) -> &Formula {
        let spec = self.translation.spec;
        let events = 2 * (1 + spec.rules.len());
        let slot = match premise {
            Premise::Beginning => 0,
            Premise::Ending => 1,
            Premise::Rule(rule) => 2 + 2 * rule.index(),
            Premise::RuleSoFar(rule) => 3 + 2 * rule.index(),
            Premise::InState(event) => events + 2 * event.index(),
            Premise::NotLast(event) => events + 2 * event.index() + 1,
            Premise::Relation(relation) => events + 2 * spec.events.len() + relation.index(),
            _ => unreachable!("{premise:?} belongs to one query"),
        };
        self.slots[slot]
            .get_or_init(|| self.translation.formula(premise, &Trace::default()).normal())
    }
}

impl Drop for Formulas<'_> {
    /// Frees the formulas in parallel, since for thousands of rules that takes noticeable time.
    fn drop(&mut self) {
        const SLOTS_PER_TASK: usize = 1 << 10;
        if self.slots.len() >= 2 * SLOTS_PER_TASK && workers::has_company() {
            self.slots.par_drain(..).with_min_len(SLOTS_PER_TASK).for_each(drop);
        }
    }
}
