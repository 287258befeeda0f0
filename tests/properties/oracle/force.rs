//! What a higher rule has in force, second by second, whether or not it is obeyed.

use super::ast::*;
use super::duty::Duty;
use super::eval::FOREVER;
use super::firing::{Firing, Judge};
use super::trace::Events;

/// A prohibition with no end that has not been ended, or a guard with no condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bar {
    rule: usize,
    /// The place of the prohibition in its rule.
    simple: Option<usize>,
    pub event: Event,
}

/// What higher rules put in the way in one second.
#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    /// The events that meet a demand for them.
    met: Events,
    forbidden: Events,
    /// Those that outlast this second, in order.
    pub bars: Vec<Bar>,
}

impl Obstacles {
    /// The obstacles of some rules together, or `None` if there are no rules.
    pub fn union<'o>(each: impl IntoIterator<Item = &'o Obstacles>) -> Option<Obstacles> {
        let mut all = each.into_iter().cloned().reduce(|a, b| Obstacles {
            met: a.met | b.met,
            forbidden: a.forbidden | b.forbidden,
            bars: [a.bars, b.bars].concat(),
        })?;
        all.bars.sort_unstable();
        all.bars.dedup();
        Some(all)
    }

    /// Whether an occurrence of `event` does not count against a lower prohibition.
    pub fn call_for(&self, spec: &Spec, event: Event) -> bool {
        spec.implied(self.met).has(event)
    }

    /// Whether a lower demand for `event` that is due now is excused.
    pub fn block(&self, spec: &Spec, event: Event) -> bool {
        self.forbidden.overlaps(spec.brings(event))
            || (0..spec.events).any(|it| self.met.has(it) && spec.excludes(it, event))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Force {
    duties: Vec<Duty>,
    /// The firings that may yet give way, and so start the rule's `if overridden`.
    firings: Vec<Firing>,
}

impl Force {
    /// What is in force after the judge's second, and what stands in the way during it.
    pub fn step(&self, judge: &Judge) -> (Force, Obstacles) {
        let Judge { clauses, second, now, .. } = *judge;
        let (spec, rule) = (clauses.spec, clauses.rule);
        let begin = |response: Option<&Response>, duties: &mut Vec<Duty>| {
            if let (Some(response), Some(now)) = (response, now) {
                clauses.begin(response, now, duties);
            }
        };
        let (mut after, mut obstacles) = (Force::default(), Obstacles::default());
        let mut duties = self.duties.clone();
        if now.is_some_and(|now| spec.fires(&rule.trigger, now)) {
            begin(rule.response.as_ref(), &mut duties);
        }
        if rule.if_overridden.is_some() {
            let gives_way;
            (after.firings, gives_way) = judge.overridden(&self.firings);
            begin(rule.if_overridden.as_ref().filter(|_| gives_way), &mut duties);
        }
        if let Some(event) = rule.guarded() {
            let condition = rule.trigger.condition.as_ref();
            if condition.is_none_or(|it| now.is_some_and(|now| spec.holds(it, now))) {
                obstacles.forbidden = obstacles.forbidden.with(event);
            }
            let bar = Bar { rule: clauses.index, simple: None, event };
            obstacles.bars.extend(condition.is_none().then_some(bar));
        }
        while let Some(duty) = duties.pop() {
            let (simple, turn) = (clauses.simple(duty), clauses.turn(duty, second));
            let event = simple.event;
            if simple.forbidden && turn.is_inside {
                obstacles.forbidden = obstacles.forbidden.with(event);
            } else if turn.occurs {
                obstacles.met = obstacles.met.with(event);
            }
            if turn.fails && simple.otherwise.is_some() {
                begin(simple.otherwise.as_deref(), &mut duties);
            } else if let Some(rest) = turn.rest {
                let bar = Bar { rule: clauses.index, simple: Some(duty.simple), event };
                obstacles.bars.extend((simple.forbidden && rest.to == FOREVER).then_some(bar));
                after.duties.push(rest);
            }
        }
        // Of two open windows of a duty with no fallback, the longer one does all that both do.
        after.duties.sort_unstable_by(|a, b| b.cmp(a));
        after.duties.dedup_by(|shorter, longer| {
            let is_plain = longer.period.is_none() && clauses.simple(*longer).otherwise.is_none();
            shorter == longer || (is_plain && shorter.simple == longer.simple && longer.from == 0)
        });
        (after, obstacles)
    }
}
