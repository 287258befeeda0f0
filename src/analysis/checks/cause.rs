//! Cuts the inputs of a refutation down to a minimal cause.

use super::Cause;
use super::engine::{Engine, Reply};
use super::graph::Link;
use super::question::{Goal, Scope};
use crate::analysis::translate::Premise;
use crate::base::unknown::Doubt;
use crate::logic::solve::Refutation;
use crate::sleec::spec::RuleId;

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
    /// It holds the fixed rules too.
    pub cause: Cause,
    pub refutation: Refutation<Premise>,
    /// Why the cause may not be minimal.
    pub doubt: Option<Doubt>,
}

impl Engine<'_> {
    /// Drops each rule (the last first) and relation that is not `fixed` and not needed.
    pub(super) fn minimise(
        &self,
        goal: Goal,
        refutation: Refutation<Premise>,
        fixed: &[RuleId],
    ) -> Minimised {
        let mut best = Minimised { cause: Cause::of(&refutation, fixed), refutation, doubt: None };
        let rules = best
            .cause
            .rules
            .iter()
            .rev()
            .filter(|rule| !fixed.contains(rule))
            .map(|&r| Link::Rule(r));
        let members: Vec<_> =
            rules.chain(best.cause.relations.iter().rev().map(|&r| Link::Relation(r))).collect();
        for member in members {
            if !Scope::Only(&best.cause).holds(member) {
                continue;
            }
            match self.ask(goal, Scope::Only(&best.cause.without(member))) {
                Ok(Reply::Trace(_)) => {}
                Ok(Reply::NoTrace(smaller)) => {
                    (best.cause, best.refutation) = (Cause::of(&smaller, fixed), smaller);
                }
                Err(doubt) => best.doubt = Some(doubt),
            }
        }
        best.cause.may_be_smaller = best.doubt.is_some();
        best
    }
}
