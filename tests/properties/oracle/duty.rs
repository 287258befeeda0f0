//! What one second does to one demand or prohibition.

use super::ast::*;
use super::eval::FOREVER;
use super::memory::Recalled;
use super::moment::Moment;
use super::parts::Parts;
use super::step::Second;

/// A demand or a prohibition, with its window counted from the coming second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duty {
    /// Its position in [`Clauses::simples`].
    pub simple: usize,
    /// The length of each period, if the limit is `every`.
    pub period: Option<i64>,
    pub from: i64,
    /// After a missed deadline, an `every` has none until its event happens again.
    pub to: i64,
}

/// What a second does to a duty. The default is that its `until` event ends it.
#[derive(Default)]
pub struct Turn {
    /// Whether the window holds this second.
    pub is_inside: bool,
    /// Whether the event happens in the window.
    pub occurs: bool,
    pub fails: bool,
    /// What is left of the duty, even if it has failed.
    pub rest: Option<Duty>,
}

/// The demands and prohibitions of one rule.
pub struct Clauses<'a> {
    pub spec: &'a Spec,
    pub index: usize,
    pub rule: &'a Rule,
    simples: Vec<&'a Simple>,
}

impl<'a> Clauses<'a> {
    pub fn new(spec: &'a Spec, index: usize) -> Self {
        let simples = Parts::of(spec, [Item::Rule(index)]).simples;
        Clauses { spec, index, rule: &spec.rules[index], simples }
    }

    pub fn simple(&self, duty: Duty) -> &'a Simple {
        self.simples[duty.simple]
    }

    /// The duties that start with a response, and whether a defeater lifts one of its ways.
    pub fn begin(&self, response: &Response, now: &Recalled, duties: &mut Vec<Duty>) -> bool {
        let Some(simple) = self.spec.decisive(response, now) else { return true };
        let window = self.spec.window(simple, now.state());
        let index = self.simples.iter().position(|&it| std::ptr::eq(it, simple));
        let duty = Duty {
            simple: index.expect("a part of the rule"),
            period: matches!(simple.limit, Limit::Every(_)).then_some(window.to),
            from: window.from,
            to: window.to,
        };
        duties.push(duty);
        // A demand with no deadline that fails does so at its start, so its fallback starts now.
        let fallback = simple.otherwise.iter().filter(|_| self.is_endless_demand(duty));
        let mut is_lifted = false;
        for other in fallback.chain(&simple.alternative) {
            is_lifted |= self.begin(other, now, duties);
        }
        is_lifted
    }

    pub fn turn(&self, duty: Duty, second: &Second) -> Turn {
        let simple = self.simple(duty);
        if simple.until.is_some_and(|until| second.ends.has(until)) {
            return Turn::default();
        }
        let happens = duty.from <= 0 && second.events().has(simple.event);
        let later = |to| Duty {
            from: (duty.from - 1).max(0),
            to: if to == FOREVER { to } else { to - 1 },
            ..duty
        };
        if let Some(period) = duty.period {
            if second.is_after_the_end {
                return Turn::default();
            }
            let is_inside = duty.from <= 0 && duty.to != FOREVER;
            let to = if happens { period } else { duty.to };
            let rest = Some(later(if to == 0 { FOREVER } else { to }));
            return Turn {
                is_inside,
                occurs: is_inside && happens,
                fails: to == 0 && !second.is_open,
                rest,
            };
        }
        let is_inside = duty.from <= 0 && 0 <= duty.to;
        let (occurs, is_last) = (is_inside && happens, duty.to <= 0);
        let (fails, is_over) = match simple.forbidden {
            true => (occurs, is_last),
            false => (is_last && !occurs && !second.is_open, is_last || occurs),
        };
        Turn { is_inside, occurs, fails, rest: (!is_over).then(|| later(duty.to)) }
    }

    pub fn is_endless_demand(&self, duty: Duty) -> bool {
        duty.to == FOREVER && duty.period.is_none() && !self.simple(duty).forbidden
    }

    /// Whether `b` is met whenever `a` is, with no priorities.
    pub fn implies(&self, a: Duty, b: Duty) -> bool {
        let simple = self.simple(a);
        a.simple == b.simple
            && match (simple.forbidden, simple.otherwise.is_some()) {
                _ if a.period.is_some() => a == b,
                (false, false) => a.from >= b.from && a.to <= b.to,
                (true, false) => a.from <= b.from && a.to >= b.to,
                // With a fallback, the two must also fail at the same instant.
                (false, true) => a.from >= b.from && a.to == b.to,
                (true, true) => a.from == b.from && a.to >= b.to,
            }
    }
}
