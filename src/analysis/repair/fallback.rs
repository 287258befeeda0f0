//! Drafts that say what is due when a duty cannot be met.

use std::cmp::Reverse;

use itertools::Itertools;

use super::draft::{Draft, Kind};
use super::edit::Edit;
use super::priority::Loser;
use super::side::{Drafter, Side};
use super::when::defeaters;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{DutyKind, EventId, RuleId};

const NEW_EVENT: &str = "Escalate";
/// The most events of the file that are tried as an escalation.
const MOST_ESCALATIONS: usize = 2;

impl<'s> Drafter<'s> {
    /// The demands by which the file escalates: those after `otherwise` or `if overridden`, each event
    /// once. The most used comes first, and the response of a defeater counts as a use.
    pub fn escalations(&self) -> Vec<&'s Obligation> {
        let is_an_action = |it: &&Obligation| {
            it.is_demand()
                && it.limit.last_second().is_some()
                && self.owners.system_does(it.event.id)
        };
        let (mut demands, mut uses) = (Vec::new(), Vec::new());
        for rule in &self.spec.rules {
            for duty in rule.norm.obligations() {
                let later = duty.fallback.iter().flat_map(|it| it.obligations());
                demands.extend(later.filter(|it| it.event.id != duty.event.id));
            }
            demands.extend(rule.norm.if_overridden().into_iter().flat_map(Node::obligations));
            let instead = defeaters(rule).flat_map(|it| &it.response).flat_map(Node::obligations);
            uses.extend(instead.filter(|it| it.is_demand()).map(|it| it.event.id));
        }
        demands.retain(is_an_action);
        let uses = demands.iter().map(|it| it.event.id).chain(uses).counts();
        let each_once = demands.into_iter().unique_by(|it| it.event.id);
        each_once.sorted_by_key(|it| Reverse(uses[&it.event.id])).collect()
    }

    /// Such as `CallNurse within 1 minute`, for each escalation that suits a rule.
    fn escalating(&self, rule: RuleId, escalations: &[&Obligation]) -> Vec<(EventId, String)> {
        let rule = &self.spec[rule];
        let is_foreign = |it: &&&Obligation| {
            !rule.trigger.is_on(it.event.id)
                && rule.norm.obligations().iter().all(|own| own.event.id != it.event.id)
        };
        let written = |it: &&Obligation| {
            let limit = self.writer.words(self.writer.limit_span(it));
            (it.event.id, format!("{}{limit}", self.english.event(it.event.id)))
        };
        escalations.iter().filter(is_foreign).take(MOST_ESCALATIONS).map(written).collect()
    }

    /// A priority over a demand, with an escalation for when it gives way.
    pub fn if_overridden(&self, loser: &Loser, escalations: &[&Obligation]) -> Vec<Draft> {
        let rule = &self.spec[loser.rule];
        let priority = self.priority(loser).filter(|it| !it.lifts_a_prohibition);
        let Some(priority) = priority.filter(|_| rule.if_overridden.is_none()) else {
            return Vec::new();
        };
        let draft = |(_, response): (_, String)| {
            let edit = self.writer.last_clause(rule, &format!("if overridden then {response}"));
            Draft {
                edits: [edit].into_iter().chain(priority.edits.clone()).collect(),
                summary: format!(
                    "{} Whenever it gives way, it requires {response}.",
                    priority.summary
                ),
                only_relaxes: !rule.norm.may_give_way(),
                ..priority.clone()
            }
        };
        self.escalating(loser.rule, escalations).into_iter().map(draft).collect()
    }

    /// A demand with no deadline does not give way to a prohibition that passes, so the environment
    /// can put it off for ever. This gives it the file's commonest deadline, and starts it again each
    /// time that it gives way.
    pub fn retry(&self, loser: &Loser) -> Option<Draft> {
        const A_MINUTE: i64 = 60;
        let (rule, duty, writer) = (&self.spec[loser.rule], loser.duty, &self.writer);
        let is_plain = duty.is_demand() && duty.until().is_none() && rule.if_overridden.is_none();
        let priority = self.priority(loser).filter(|_| is_plain && duty.is_endless())?;
        let demands = self.spec.rules.iter().flat_map(|it| it.norm.demands());
        let uses = demands.filter_map(|it| it.limit.last_second()).filter(|&it| it > 1).counts();
        let commonest = uses.into_iter().max_by_key(|&(seconds, uses)| (uses, seconds));
        let limit = writer.within(DutyKind::Demand, commonest.map_or(A_MINUTE, |it| it.0));
        let (event, name) = (self.english.event(duty.event.id), &rule.item.name);
        let (retry, again) =
            (format!("Retry{event}"), writer.free_names(&format!("{name}_again")).next()?);
        let clause = format!("if overridden then {retry}");
        let window = format!("within [1 seconds,{}]", limit.trim_start_matches(" within"));
        let winners = priority.winners.iter().map(|&it| &self.spec[it].item.name).join(", ");
        let mut edits = vec![
            writer.line_after(self.spec.events.last()?.item.span, &format!("event {retry}")),
            Edit::replace(writer.limit_span(duty), &limit),
            writer.last_clause(rule, &clause),
        ];
        edits.extend(writer.add_rules(&[
            format!("{again} when {retry} then {event} {window} {clause}"),
            format!("{winners} overrides {name}, {again}"),
        ]));
        let summary = format!(
            "{name} requires {event}{limit}. If {winners} stands in its way then, a new rule, \
             {again}, tries again for as long as it takes. Choose a deadline that suits."
        );
        Some(Draft { kind: Kind::Retry, edits, summary, only_relaxes: false, ..priority })
    }

    /// An `otherwise` with an escalation of the file, with a new event, or with the same event later.
    pub fn fallbacks(&self, own: &Side, escalations: &[&Obligation]) -> Vec<Draft> {
        let Some(it @ (rule, duty)) = own.rule_and_duty() else { return Vec::new() };
        // With a fallback, the system could lift a prohibition at will, and a duty that gives way
        // would no longer do so.
        let can_be_lifted = !duty.is_demand() && self.owners.system_does(duty.event.id);
        if can_be_lifted
            || duty.fallback.is_some()
            || duty.may_be_excused
            || self.is_guard(rule, duty)
        {
            return Vec::new();
        }
        let (name, event) = (self.english.rule_name(rule), self.english.event(duty.event.id));
        let draft = |kind, response: &str, summary| {
            // Braces keep a later `else` from attaching to the fallback.
            let text = match self.spec[rule].norm.has_alternatives() {
                true => format!(" otherwise {{{response}}}"),
                false => format!(" otherwise {response}"),
            };
            let edits = vec![Edit::insert(self.writer.end_of(duty), text)];
            let is_own = !duty.is_demand() && duty.limit.last_second() != Some(0);
            Draft::relaxing(kind, it, edits, summary).in_own_syntax(is_own)
        };
        let instead = |other: &str| {
            let ending = match duty.is_recurring() {
                true => " The first time that it does, the repetition ends.",
                false => "",
            };
            format!(
                "{name} accepts {other} instead. That makes its duty optional: {} at any time, if \
                 the system does {other}.{ending}",
                self.freedom(duty)
            )
        };
        let known = self.escalating(rule, escalations).into_iter();
        let known =
            known.map(|(it, text)| draft(Kind::Fallback, &text, instead(self.english.event(it))));
        let mut drafts = known.collect_vec();
        let mut new = draft(Kind::NewFallback, NEW_EVENT, instead(NEW_EVENT));
        let events = &self.spec.events;
        if let Some(last) =
            events.last().filter(|_| events.iter().all(|it| it.item.name != NEW_EVENT))
        {
            new.edits.push(self.writer.line_after(last.item.span, &format!("event {NEW_EVENT}")));
            new.summary += " The event is new: give it a name that says what is to be done.";
        }
        drafts.push(new);
        if duty.is_demand() && !duty.is_endless() && !duty.is_recurring() {
            let summary = format!(
                "{name} accepts a late {event}. That makes its deadline optional: any delay is allowed."
            );
            drafts.push(draft(Kind::Postponement, &format!("{event} eventually"), summary));
        }
        drafts
    }
}
