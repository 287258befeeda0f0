//! Whether a state is ruled out only because numeric measures are whole numbers.

use super::engine::{Engine, Reply};
use super::findings::{Cause, Finding};
use super::question::{Goal, Scope};
use super::subject::Check;
use crate::sleec::spec::{Moment, RelationId, RelationKind};

impl Engine<'_> {
    /// Whether the subject has a trigger that never holds, though it could with fractions.
    pub(super) fn rests_on_whole_numbers(&self, finding: &Finding) -> bool {
        let Finding { subject, cause, .. } = finding;
        let Some(cause) = cause.as_ref().filter(|it| it.rules.is_empty()) else { return false };
        let rule = subject.rule().filter(|_| subject.check == Check::Vacuous);
        let facts = subject.behaviour(self.spec).into_iter().flat_map(|it| &it.facts);
        let mut triggers =
            rule.iter().map(|&it| &self.spec[it].trigger).chain(facts.map(|it| &it.trigger));
        triggers.any(|trigger| {
            let firing = Moment::firing(trigger);
            let is_ruled_out = || {
                matches!(self.ask(Goal::Reach(&firing), Scope::Only(cause)), Ok(Reply::NoTrace(_)))
            };
            self.fractions_allow(&firing, &cause.relations) && is_ruled_out()
        })
    }

    /// Whether such a state reads numeric measures, and is known to fit these relations if they may
    /// hold fractions.
    pub(super) fn fractions_allow(&self, moment: &Moment, relations: &[RelationId]) -> bool {
        let spec = self.spec;
        let (mut conditions, mut others) = (moment.conditions.clone(), Cause::default());
        for &id in relations {
            let mut read = Vec::new();
            spec[id].kind.add_measures(&mut read);
            match &spec[id].kind {
                _ if !spec.has_numeric(&read) => others.relations.push(id),
                RelationKind::Invariant(condition) => conditions.push((condition, true)),
                RelationKind::Includes(event, condition) if moment.event == Some(event.id) => {
                    conditions.push((condition, true));
                }
                _ => return false,
            }
        }
        if !conditions.iter().any(|(it, _)| spec.has_numeric(&it.measures())) {
            return false;
        }
        let finer = conditions.iter().map(|&(it, truth)| Some((spec.in_parts(it)?, truth)));
        let Some(finer) = finer.collect::<Option<Vec<_>>>() else { return false };
        let conditions = finer.iter().map(|(it, truth)| (it, *truth)).collect();
        let moment = Moment { event: moment.event, conditions };
        matches!(self.ask(Goal::Reach(&moment), Scope::Only(&others)), Ok(Reply::Trace(_)))
    }
}
