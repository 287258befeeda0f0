//! Recognises clashes: a pending demand with every way out closed.
//!
//! A clash is a proof that no continuation obeys the rules, so wherever the future is open (the
//! measures at a later hand-over, say) this errs towards "not closed". It knows guards
//! and `until`, but none of the other additions.

use super::ast::*;
use super::eval::{FOREVER, Reading, Window, up_to};
use super::moment::Moment;
use super::trace::{Events, MAX_MEASURES, State};

/// One way in which a continuation may still meet a response.
#[derive(Clone, Copy, Debug)]
pub enum Way {
    Do(Event, Window),
    Avoid(Event, Window),
    /// It is met already, or may be by means that no clash closes.
    Free,
}

/// For each firing of `rules` in the situation, the ways that are left to meet its response.
pub fn obligations(spec: &Spec, rules: &[usize], situation: &[State]) -> Vec<Vec<Way>> {
    let mut all = Vec::new();
    let reliable = spec.reliable();
    for rule in rules.iter().map(|&rule| &spec.rules[rule]) {
        let Some(response) = &rule.response else { continue };
        for start in Reading::open(spec, situation).firings(&rule.trigger) {
            let now = situation[situation.len() - 1].time;
            let mut ways = Ways { spec, situation, now, reliable, found: Vec::new() };
            ways.started(response, start.state());
            all.push(ways.found);
        }
    }
    all
}

struct Ways<'a> {
    spec: &'a Spec,
    situation: &'a [State],
    now: i64,
    reliable: Events,
    found: Vec<Way>,
}

impl Ways<'_> {
    /// A response that starts in a state of the situation.
    fn started(&mut self, response: &Response, start: &State) {
        let Some(simple) = self.spec.decisive(response, start) else {
            return self.found.push(Way::Free);
        };
        let window = self.spec.window(simple, start);
        let rest = Window { from: window.from.max(self.now), ..window };
        let (due, may_end) = (window.due(start.time), self.way_out(simple).is_some());
        let ended_by =
            |time| Reading::open(self.spec, self.situation).is_ended(simple, start.time, time);
        match (simple.forbidden, window.first_occurrence(simple.event, self.situation)) {
            (false, Some(_)) => self.found.push(Way::Free),
            (false, None) if ended_by(due) => self.found.push(Way::Free),
            (false, None) => {
                if due >= self.now {
                    self.found.push(Way::Do(simple.event, rest));
                    self.cancel(simple, Window { from: self.now, to: due });
                }
                self.fall_back(simple, window.hand_over(start.time));
            }
            (true, Some(occurrence)) if ended_by(occurrence.time) => self.found.push(Way::Free),
            // The last state is open, so the `until` event may yet join the occurrence.
            (true, Some(occurrence)) if may_end && occurrence.time == self.now => {
                self.found.push(Way::Free);
            }
            (true, Some(occurrence)) => self.fall_back(simple, occurrence.time),
            (true, None) if may_end || ended_by(self.now) => self.found.push(Way::Free),
            (true, None) if simple.otherwise.is_some() => self.found.push(Way::Free),
            (true, None) => self.found.push(Way::Avoid(simple.event, rest)),
        }
        if let Some(alternative) = &simple.alternative {
            self.started(alternative, start);
        }
    }

    /// The `until` event, if a continuation may count on it.
    fn way_out(&self, simple: &Simple) -> Option<Event> {
        simple.until.filter(|&until| self.reliable.has(until))
    }

    fn cancel(&mut self, demand: &Simple, window: Window) {
        self.found.extend(self.way_out(demand).map(|until| Way::Do(until, window)));
    }

    fn fall_back(&mut self, simple: &Simple, time: i64) {
        let Some(fallback) = &simple.otherwise else { return };
        if time > self.now {
            self.later(fallback, time);
        } else if let Some(hand_over) = up_to(self.situation, time) {
            self.started(fallback, hand_over.state());
        }
    }

    /// A response that starts after the situation, where any defeater may hold.
    fn later(&mut self, response: &Response, time: i64) {
        for defeater in &response.defeaters {
            match &defeater.response {
                Some(response) => self.later(response, time),
                None => self.found.push(Way::Free),
            }
        }
        let simple = &response.base;
        if simple.forbidden || is_measured(&simple.limit) {
            return self.found.push(Way::Free);
        }
        let start = State { time, events: Events::default(), measures: Default::default() };
        let window = self.spec.window(simple, &start);
        self.found.push(Way::Do(simple.event, window));
        self.cancel(simple, Window { from: time, to: window.due(time) });
        self.fall_back(simple, window.hand_over(time));
        if let Some(alternative) = &simple.alternative {
            self.later(alternative, time);
        }
    }
}

fn is_measured(limit: &Limit) -> bool {
    let reads = |number: &Number| (0..MAX_MEASURES).any(|measure| number.reads(measure));
    match limit {
        Limit::Now | Limit::Immediately | Limit::Eventually => false,
        Limit::Within(upper) | Limit::Every(upper) => reads(&upper.amount),
        Limit::Between(lower, upper) => reads(&lower.amount) || reads(&upper.amount),
    }
}

/// Whether `rules` clash in the situation. If so, every larger set does too.
pub fn clashes(spec: &Spec, rules: &[usize], situation: &[State]) -> bool {
    let obligations = obligations(spec, rules, situation);
    let last = &situation[situation.len() - 1];
    let closed = |way: &Way| match *way {
        Way::Do(event, window) => covers(&closures(spec, rules, last, &obligations, event), window),
        Way::Avoid(..) | Way::Free => false,
    };
    obligations.iter().any(|ways| ways.iter().all(closed))
}

/// The windows in which `event` cannot happen.
fn closures(
    spec: &Spec,
    rules: &[usize],
    last: &State,
    obligations: &[Vec<Way>],
    event: Event,
) -> Vec<Window> {
    let tied = spec.implied(Events::default().with(event));
    let excludes = |other: Event| {
        spec.relations.iter().any(|relation| {
            matches!(*relation, Relation::Exclusive(a, b) if [(a, b), (b, a)].contains(&(event, other)))
        })
    };
    let mut closed: Vec<Window> = obligations
        .iter()
        .filter_map(|ways| match ways[..] {
            [Way::Avoid(other, window)] if tied.has(other) => Some(window),
            [Way::Do(other, window)] if window.from == window.to && excludes(other) => Some(window),
            _ => None,
        })
        .collect();
    let guards = rules.iter().map(|&rule| &spec.rules[rule]);
    for guard in guards.filter(|rule| rule.guarded().is_some_and(|it| tied.has(it))) {
        match &guard.trigger.condition {
            None => closed.push(Window { from: last.time, to: FOREVER }),
            Some(it) if spec.holds(it, last) => {
                closed.push(Window { from: last.time, to: last.time });
            }
            Some(_) => {}
        }
    }
    let firing = spec.firing_events(rules, last, |it| spec.fires(it, last));
    if (0..spec.events).any(|other| firing.has(other) && excludes(other)) {
        closed.push(Window { from: last.time, to: last.time });
    }
    closed
}

fn covers(closed: &[Window], window: Window) -> bool {
    let mut first_open = window.from;
    while first_open <= window.to {
        match closed.iter().find(|it| it.contains(first_open)) {
            Some(it) if it.to == FOREVER => return true,
            Some(it) => first_open = it.to + 1,
            None => return false,
        }
    }
    true
}
