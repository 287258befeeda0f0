//! Drafts that say which rule of a conflict wins.

use std::cmp::Reverse;

use itertools::Itertools;

use super::draft::{Draft, Kind};
use super::side::{Drafter, Side};
use crate::base::wording::list;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{Ranking, RuleId};

/// A rule that could give way, by its first duty that others oppose, and those others.
pub(super) struct Loser<'l, 's> {
    pub own: &'l Side<'s>,
    pub rule: RuleId,
    pub duty: &'s Obligation,
    opponents: Vec<&'l Side<'s>>,
    has_prohibition: bool,
}

impl<'s> Drafter<'s> {
    /// Demands come before prohibitions, and the least urgent demand first.
    pub fn losers<'l>(&self, sides: &'l [Side<'s>]) -> Vec<Loser<'l, 's>> {
        let mut all: Vec<Loser> = Vec::new();
        for own in sides {
            // A duty with a fallback hands over, and does not give way.
            let leaf = own.rule_and_duty().filter(|it| it.1.fallback.is_none());
            let Some((rule, duty)) = leaf else { continue };
            let opposes = |other: &&Side| {
                other.rule_and_duty().is_some_and(|it| it.0 != rule && self.oppose(duty, it.1))
            };
            let (opponents, has_prohibition) =
                (sides.iter().filter(opposes).collect_vec(), !duty.is_demand());
            match all.iter_mut().find(|it| it.rule == rule) {
                _ if opponents.is_empty() => {}
                Some(loser) => {
                    loser.opponents.extend(opponents);
                    loser.has_prohibition |= has_prohibition;
                }
                None => all.push(Loser { own, rule, duty, opponents, has_prohibition }),
            }
        }
        let deadline = |it: &Loser| it.duty.limit.last_second().unwrap_or(i64::MAX);
        all.sort_by_key(|it| (it.has_prohibition, Reverse((deadline(it), it.rule))));
        all
    }

    fn oppose(&self, one: &Obligation, other: &Obligation) -> bool {
        let (own, theirs) = (one.event.id, other.event.id);
        match (one.is_demand(), other.is_demand()) {
            (true, true) => self.ties.rivals(own).contains(&theirs),
            (true, false) => self.ties.brings(own).contains(&theirs),
            (false, true) => self.ties.brings(theirs).contains(&own),
            (false, false) => false,
        }
    }

    /// The ways to let one rule give way: a priority, and else a defeater.
    pub fn ways(&self, loser: &Loser<'_, 's>) -> Vec<Draft> {
        let defeater = |other: &&Side<'s>| self.defeater(loser.own, other);
        let fires_alike = |other: &&&Side| self.fire_alike(loser.own, other);
        let plainer = loser.opponents.iter().find(fires_alike).and_then(defeater).map(Box::new);
        let priority = self.priority(loser).map(|it| Draft { plainer, ..it });
        priority.into_iter().chain(loser.opponents.iter().filter_map(defeater)).collect()
    }

    pub fn priority(&self, loser: &Loser) -> Option<Draft> {
        let (spec, &Loser { rule, duty, .. }) = (self.spec, loser);
        let winners =
            loser.opponents.iter().filter_map(|it| it.rule).sorted().dedup().collect_vec();
        // In a priority, a name stands for every rule that has it.
        let name = |&rule: &RuleId| &spec[rule].item.name;
        let is_unique =
            |it| spec.rules.iter().filter(|own| own.item.name == *name(it)).count() == 1;
        winners.iter().chain([&rule]).all(is_unique).then_some(())?;
        let (higher, lower) = (list(winners.iter().map(name), "and"), name(&rule));
        let subject = if winners.len() == 1 { &higher } else { "one of them" };
        let mut summary = format!(
            "{lower} gives way to {higher}, so {} where {subject} stands in its way.",
            self.freedom(duty)
        );
        let ranking = Ranking::new(&spec.priorities);
        if winners.iter().any(|&it| !ranking.above(it).is_empty()) {
            summary += &format!(" Whatever overrides {subject} then overrides {lower} too.");
        }
        if !ranking.below(rule).is_empty() {
            summary += &format!(" All that {lower} overrides then gives way to {higher} too.");
        }
        let fired = winners.iter().map(|&it| &spec[it]).filter(|it| !it.is_guard());
        let mut triggers = fired.filter_map(|it| it.trigger.event_id());
        if let Some(own) = triggers.find(|&it| self.owners.system_does(it)) {
            summary += &format!(
                " It is the system that decides when {} happens.",
                self.english.event(own)
            );
        }
        let last = &spec[rule.max(*winners.last()?)];
        let line = format!("{} overrides {lower}", winners.iter().map(name).join(", "));
        let edits = vec![self.writer.line_after(last.item.span, &line)];
        let draft = Draft::relaxing(Kind::Priority, (rule, duty), edits, summary);
        Some(Draft {
            winners,
            lifts_a_prohibition: loser.has_prohibition,
            ..draft.in_own_syntax(true)
        })
    }
}
