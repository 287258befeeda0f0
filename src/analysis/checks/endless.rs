//! Asks the game whether a rule that no finite trace can fire is obeyed by a run with no end.
//!
//! That the file is realizable does not show it, since the system may win by never firing the rule.
//! So the game is played on a copy in which every event is the system's, and in which a new event of
//! the environment obliges the system to fire the rule. If the system wins that, a run in which the
//! new event happens fires the rule and obeys all rules.

use itertools::Itertools;

use super::engine::{Engine, with_engine};
use super::findings::{Finding, Verdict};
use super::question::Scope;
use super::settings::Allowance;
use super::subject::Check;
use crate::sleec::spec::{
    Actor, Duty, DutyKind, Event, EventId, EventRef, Limit, Moment, Response, Rule, RuleId, Trigger,
};

/// If the rules cannot be started all at once, so many of them are tried alone.
const MOST_TRIED_ALONE: usize = 4;

impl Engine<'_> {
    /// Sets `is_obeyed_for_ever` on the vacuous findings for which the game shows it.
    pub(super) fn mark_endless_runs(&self, results: &mut [Finding], allowance: Allowance) {
        let is_endless = |it: &&mut Finding| {
            it.subject.check == Check::Vacuous
                && it.certificate.as_ref().is_some_and(|it| it.rests_on_an_end())
        };
        let rule = |finding: &Finding| RuleId::new(finding.subject.index);
        let endless = results.iter_mut().filter(is_endless);
        let mut endless = endless.filter(|it| self.can_start(rule(it))).collect_vec();
        let rules = endless.iter().map(|it| rule(it)).collect_vec();
        let all_can = !rules.is_empty() && self.is_won_when_started(&rules, allowance);
        for (place, finding) in endless.iter_mut().enumerate() {
            let is_tried = rules.len() > 1 && place < MOST_TRIED_ALONE;
            finding.is_obeyed_for_ever =
                all_can || is_tried && self.is_won_when_started(&[rules[place]], allowance);
        }
    }

    /// Whether the environment is free to make the condition of a rule's trigger true.
    fn can_start(&self, rule: RuleId) -> bool {
        let condition = self.spec[rule].trigger.condition.as_ref();
        let mut bound = Vec::new();
        self.spec.relations.iter().for_each(|it| it.kind.add_measures(&mut bound));
        let is_free = |it| !bound.contains(&it) && !self.sides().system_sets(it);
        let moment = Moment { event: None, conditions: Vec::from_iter(condition.zip(Some(true))) };
        condition.iter().all(|it| !it.reads_the_past() && it.measures().into_iter().all(is_free))
            && matches!(self.reach(&moment, Scope::Rules(&[])), Ok(Some(_)))
    }

    fn is_won_when_started(&self, rules: &[RuleId], allowance: Allowance) -> bool {
        let mut copy = self.spec.clone();
        copy.events.iter_mut().for_each(|it| it.actor = Some(Actor::System));
        let started = rules.iter().map(|&it| &self.spec[it]);
        for Rule { item, trigger: Trigger { event, condition }, .. } in started {
            let Some(event) = event else { return false };
            let starter = EventRef { id: EventId::new(copy.events.len()), ..*event };
            copy.events.push(Event { item: item.clone(), actor: Some(Actor::Environment) });
            let duty = Duty {
                kind: DutyKind::Demand,
                event: *event,
                head: event.span,
                limit: Limit::Now,
                until: None,
                fallback: None,
                obstacles: Vec::new(),
            };
            let trigger = Trigger { event: Some(starter), condition: condition.clone() };
            copy.rules.push(Rule::new(item.clone(), trigger, Response::Duty(duty), None, false));
        }
        with_engine(&copy, &self.settings, self.control, |engine| {
            engine.realizability(&mut [], &[], allowance).verdict == Verdict::Ok
        })
    }
}
