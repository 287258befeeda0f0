//! Which duties have given way, and which a higher rule stands in the way of.

use itertools::Itertools;

use super::{Context, Walk};
use crate::sleec::obligation::{Norm, Obligation};
use crate::sleec::scenario::{Entry, Interval, Probe, Reason, Stage};
use crate::sleec::spec::{DutyKind, Obstacle, RuleId};
use crate::sleec::trace::Window;

impl<'s> Walk<'s, '_> {
    /// A higher rule that surely stood in the way of a duty at an instant, or else all that may have.
    pub(super) fn blockers(&self, duty: &Obligation, time: Interval) -> (Vec<RuleId>, bool) {
        let is_never = |obstacle, truth| {
            time.exact().is_some_and(|it| (self.is_ruled_out)(Probe::InTheWay(obstacle, truth, it)))
        };
        let has_no_deadline = duty.is_demand() && duty.is_endless();
        let possible = duty.obstacles.iter().filter(|it| !has_no_deadline || self.is_for_good(it));
        let possible = possible.filter(|it| self.is_possible && !is_never(it, true));
        let possible = possible.collect_vec();
        match possible.iter().find(|it| is_never(it, false)) {
            Some(sure) => (vec![sure.rule], true),
            None => (possible.iter().map(|it| it.rule).dedup().collect(), false),
        }
    }

    /// The start of a demand with no deadline, if it is sure to give way there: a prohibition that
    /// nothing can end is in force already, and no occurrence gets past it.
    pub(super) fn blocked_for_good(&self, duty: &Obligation, start: Interval) -> Option<Interval> {
        let is_plain = duty.is_demand() && duty.until().is_none() && duty.fallback.is_none();
        let time = start.exact().filter(|_| is_plain && duty.is_endless())?;
        let from_then_on = Probe::Occurs(duty.event.id, Window { from: time, to: None });
        (self.blockers(duty, start).1 && (self.is_ruled_out)(from_then_on)).then_some(start)
    }

    /// Whether an obstacle stands only for prohibitions that nothing can end.
    fn is_for_good(&self, obstacle: &Obstacle) -> bool {
        let rule = &self.spec[obstacle.rule];
        let mut duties = rule.norm.obligations().into_iter().filter(|it| it.is(obstacle));
        duties.all(|duty| match &rule.norm {
            Norm::Guard(own) if own.id == duty.id => rule.trigger.condition.is_none(),
            _ => duty.is_for_good(),
        })
    }

    /// A duty has failed at this time. Since the rules can be obeyed, it was excused if it was the
    /// last way of its firing. Says whether that is so, and follows `if overridden`.
    pub(super) fn give_way(
        &mut self,
        duty: &'s Obligation,
        context: &Context<'s>,
        time: Interval,
    ) -> bool {
        let (in_the_way, is_surely_blocked) = self.blockers(duty, time);
        if in_the_way.is_empty() || !context.alternatives.is_empty() {
            return false;
        }
        let start = context.others_failed.map_or(time, |it| it.max(time));
        self.outlook.entries.push(Entry {
            duty: Some(duty),
            opens: time,
            closes: Some(time),
            in_the_way,
            is_surely_blocked,
            gave_way: Some(start),
            ..self.entry(Stage::GaveWay, duty.event.id, context)
        });
        if let Some(then) = duty.if_overridden.as_deref() {
            let after = Context::new(context.reason, start, context.provisos.clone());
            self.follow(then, Context { gave_way: Some(start), ..after });
        }
        true
    }

    /// Gives each duty in force the higher rules that stand in its way as things are.
    pub(super) fn note_what_stands_in_the_way(&self, entries: &mut [Entry]) {
        for place in 0..entries.len() {
            let lower = &entries[place];
            let duty = match lower.reason {
                Reason::Guard(rule) => self.spec[rule].norm.obligations().first().copied(),
                _ => lower.duty,
            };
            let is_in_force = matches!(lower.stage, Stage::Required | Stage::Forbidden);
            let Some(duty) = duty.filter(|it| is_in_force && !it.obstacles.is_empty()) else {
                continue;
            };
            let higher = entries.iter().filter(|it| blocks(it, lower));
            let higher = higher.filter_map(|it| Some((as_obstacle(it)?, it.provisos.is_empty())));
            let higher = higher.filter(|(it, _)| duty.obstacles.contains(it)).collect_vec();
            let is_sure = higher.iter().any(|it| it.1);
            let rules = higher.iter().filter(|it| it.1 == is_sure).map(|it| it.0.rule);
            entries[place].in_the_way = rules.sorted().dedup().collect();
            entries[place].is_surely_blocked = is_sure;
        }
    }
}

fn as_obstacle(entry: &Entry) -> Option<Obstacle> {
    let (Reason::Firing(rule, _) | Reason::Guard(rule)) = entry.reason else { return None };
    let kind = match entry.stage {
        Stage::Required => DutyKind::Demand,
        Stage::Forbidden => DutyKind::Prohibition,
        Stage::TakenAsDone | Stage::GaveWay => return None,
    };
    Some(Obstacle { rule, kind, event: entry.event })
}

/// Whether a higher duty is in force when a lower demand is due, or during a lower prohibition. A
/// guard is taken to last.
fn blocks(higher: &Entry, lower: &Entry) -> bool {
    let last = |it: &Entry| match it.closes {
        Some(closes) if !matches!(it.reason, Reason::Guard(_)) => closes.latest,
        _ => i128::MAX,
    };
    let from = match lower.stage {
        Stage::Required if !lower.has_unknown_limit => last(lower),
        _ => lower.opens.earliest,
    };
    higher.opens.earliest <= last(lower) && from <= last(higher)
}
