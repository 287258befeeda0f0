//! Records which [points](super::coverage) a run exercises, state by state.

use super::coverage::{self, Aspect, Point, Points, Touch};
use super::instant::Instant;
use super::summary::KeyId;
use crate::sleec::spec::{EventId, RuleId, Spec};
use crate::sleec::trace::Time;

/// A second in the run of one key, or with `None` in the only run.
type Moment = (Time, Option<KeyId>);

pub(super) struct Exercise<'s> {
    spec: &'s Spec,
    pub seen: Points,
    rules_on: Vec<Vec<RuleId>>,
    /// The guards, and the rules with `becomes true`. Any state can exercise their conditions.
    ever_present: Vec<RuleId>,
    /// For each event, when it last happened.
    last: Vec<Option<Moment>>,
    /// The windows that have just closed, each with its event.
    closed: Vec<(Moment, EventId, Point)>,
}

impl<'s> Exercise<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let (mut rules_on, mut ever_present) = (vec![Vec::new(); spec.events.len()], Vec::new());
        for (id, rule) in spec.rule_ids().zip(&spec.rules) {
            rule.trigger.event.iter().for_each(|it| rules_on[it.id.index()].push(id));
            ever_present.extend((rule.is_guard() || rule.trigger.event.is_none()).then_some(id));
        }
        let (seen, last) = (Points::default(), vec![None; spec.events.len()]);
        Exercise { spec, seen, rules_on, ever_present, last, closed: Vec::new() }
    }

    /// What comes next has nothing to do with the states so far.
    pub fn start_run(&mut self) {
        self.last.fill(None);
        self.closed.clear();
    }

    pub fn note_giving_way(&mut self, rule: RuleId, higher: RuleId) {
        let span = self.spec[rule].item.name_span;
        self.seen.insert(Point { rule, span, aspect: Aspect::GivesWay(higher) });
    }

    /// Takes what a state has just done to one firing. With no rule, it counts for nothing.
    pub fn take_touches(&mut self, rule: Option<RuleId>, now: &Instant, key: Option<KeyId>) {
        let Some(touches) = &now.findings.touches else { return };
        let time = now.state.time;
        for (touch, rule) in touches.borrow_mut().drain(..).filter_map(|it| Some((it, rule?))) {
            let point = |span, aspect| Point { rule, span, aspect };
            match touch {
                Touch::Exercised(span, aspect) => _ = self.seen.insert(point(span, aspect)),
                Touch::GaveWay(higher) => self.note_giving_way(rule, higher),
                Touch::Opens(head, event) if self.last[event.index()] == Some((time - 1, key)) => {
                    self.seen.insert(point(head, Aspect::Opens));
                }
                Touch::Opens(..) => {}
                Touch::Closes(head, event) => {
                    self.closed.push(((time, key), event, point(head, Aspect::Closes)));
                }
            }
        }
    }

    /// Reads the triggers in a state, once its firings have been followed.
    pub fn end_state(&mut self, now: &Instant, key: Option<KeyId>) {
        let (spec, state) = (self.spec, now.state);
        for &(moment, event, point) in &self.closed {
            if moment == (state.time - 1, key) && state.has(event) {
                self.seen.insert(point);
            }
        }
        self.closed.retain(|it| it.0.0 >= state.time - 1);
        for index in 0..state.events.len() {
            let event = state.events[index].index();
            self.last[event] = Some((state.time, key));
            for place in 0..self.rules_on[event].len() {
                self.read_trigger(self.rules_on[event][place], now);
            }
        }
        let mut rules = std::mem::take(&mut self.ever_present);
        rules.retain(|&rule| {
            let has_held = self.read_trigger(rule, now);
            // A guard with just one part has then shown all that it can without its event.
            let has_parts = || spec[rule].trigger.parted().is_some_and(|it| it.atoms().len() > 1);
            !(has_held && spec[rule].is_guard() && !has_parts())
        });
        self.ever_present = rules;
    }

    /// Says whether the rule fires, or its guard is in force.
    fn read_trigger(&mut self, rule: RuleId, now: &Instant) -> bool {
        let (trigger, oracle) = (&self.spec[rule].trigger, &|it: &_| now.peek(it));
        let holds =
            |condition: Option<_>| condition.map_or(Some(true), |it| coverage::truth(it, oracle));
        let fires = holds(trigger.condition.as_ref()) == Some(true);
        let is_occasion = trigger.event.is_none_or(|it| now.state.has(it.id));
        if let (Some(condition), Some(touches)) = (trigger.parted(), &now.findings.touches)
            && (fires || is_occasion && holds(Some(condition)) == Some(false))
        {
            coverage::touch_parts(condition, oracle, &mut touches.borrow_mut());
            self.take_touches(Some(rule), now, None);
        }
        if fires {
            let span = self.spec[rule].item.name_span;
            self.seen.insert(Point { rule, span, aspect: Aspect::Fires });
        }
        fires
    }
}
