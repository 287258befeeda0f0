//! Whether the system may do some events, and which rules stand in their way.

use itertools::Itertools;

use super::search::{Failure, Fault, Search, Terms};
use super::second::Act;
use crate::analysis::checks::graph::Link;
use crate::sleec::spec::{RelationId, RuleId};

/// Why no answer for a second will do.
#[derive(Clone)]
pub(crate) struct Refusal {
    /// Enough to rule out every answer. None can be left out, unless that was too much work to see.
    pub rules: Vec<RuleId>,
    pub relations: Vec<RelationId>,
    pub kind: RefusalKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RefusalKind {
    /// One of them is broken in this second.
    Now,
    /// The environment can see to it that one of them is broken.
    Later,
    /// No answer was found, but there may be one.
    Unsure,
}

impl Search<'_, '_> {
    /// `None` if the system may do these, which are sorted.
    pub fn refusal(&mut self, asked: &[Act], looks_ahead: bool) -> Option<Refusal> {
        let legal = self.legal_terms();
        let terms = Terms { looks_ahead, ..legal.clone() };
        let failure = self.complete(asked, &terms).err()?;
        let plan = self.plan(legal.clone(), looks_ahead);
        if plan.terms.looks_ahead {
            return Some(self.explain(asked, terms, failure));
        }
        // What breaks even under the best plan is not the fault of these events.
        let tolerated = self.trial(&plan.acts).trial.outcome.breaches.clone();
        let terms = Terms { tolerated, ..legal };
        self.complete(asked, &terms).err().map(|it| self.explain(asked, terms, it))
    }

    /// Narrows a failure down to the rules that it needs.
    pub fn explain(&mut self, asked: &[Act], mut terms: Terms, mut failure: Failure) -> Refusal {
        let is_loss = |it: &Fault| matches!(it, Fault::Loses(_));
        if failure.is_unsure || failure.faults.iter().any(is_loss) {
            // A reason within this second is the plainer one.
            let at_once = Terms { looks_ahead: false, ..terms.clone() };
            if let Some(own) = self.sure_failure(asked, &at_once) {
                failure = own;
            }
        }
        terms.looks_ahead = failure.faults.iter().any(is_loss);
        let mut rules = self.blamed(&failure, &terms);
        if !failure.is_unsure {
            let place = failure.faults.iter().find_map(|it| match it {
                Fault::Loses(place) => Some(*place),
                _ => None,
            });
            let earlier =
                place.map(|it| self.lookahead.parts[it].reasons.clone()).unwrap_or_default();
            let mut try_only = |search: &mut Self, only: Vec<RuleId>| {
                let terms = Terms { only: Some(only), ..terms.clone() };
                failure = search.sure_failure(asked, &terms)?;
                Some(search.blamed(&failure, &terms))
            };
            rules = earlier.into_iter().find_map(|it| try_only(self, it)).unwrap_or(rules);
            for rule in rules.clone().into_iter().rev() {
                let rest = rules.iter().copied().filter(|&it| it != rule).collect_vec();
                if rest.len() < rules.len() {
                    rules = try_only(self, rest).unwrap_or(rules);
                }
            }
            if let Some(part) = place.map(|it| &mut self.lookahead.parts[it]) {
                part.remember(&rules);
            }
        }
        let relations = failure.faults.iter().filter_map(|it| match it {
            Fault::Contradicts(relation) => Some(*relation),
            _ => None,
        });
        let kind = match terms.looks_ahead {
            _ if failure.is_unsure => RefusalKind::Unsure,
            true => RefusalKind::Later,
            false => RefusalKind::Now,
        };
        Refusal { rules, relations: relations.sorted().collect(), kind }
    }

    fn sure_failure(&mut self, asked: &[Act], terms: &Terms) -> Option<Failure> {
        self.complete(asked, terms).err().filter(|it| !it.is_unsure)
    }

    fn blamed(&self, failure: &Failure, terms: &Terms) -> Vec<RuleId> {
        let rules = failure.faults.iter().flat_map(|fault| match fault {
            Fault::Loses(place) => self.rules_of(*place, terms),
            _ => fault.link().and_then(Link::rule).into_iter().collect(),
        });
        rules.sorted().dedup().collect()
    }
}
