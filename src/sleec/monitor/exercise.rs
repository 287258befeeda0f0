//! Records which [points](super::coverage) a run exercises, state by state.

use std::collections::{BTreeMap, BTreeSet};

use super::coverage::{self, Aspect, Point, Points, Touch};
use super::instant::Instant;
use super::summary::KeyId;
use crate::sleec::spec::{EventId, RuleId, Spec};
use crate::sleec::trace::Time;

/// An event in one second of the run of one key, or with `None` of the only run.
type Occasion = (Time, Option<KeyId>, EventId);

pub(super) struct Exercise<'s> {
    spec: &'s Spec,
    pub seen: Points,
    /// For each rule, the points that have not been seen. Once there are none, it costs no time.
    unseen: Vec<BTreeSet<Point>>,
    rules_on: Vec<Vec<RuleId>>,
    /// The guards, and the rules with `becomes true`. Any state can exercise their conditions.
    ever_present: Vec<RuleId>,
    /// For each event, whether a window for it can open late.
    opens_late: Vec<bool>,
    /// The occurrences of such events in the last two seconds.
    recent: BTreeSet<Occasion>,
    /// The windows that closed in the last two seconds, without their events.
    closed: BTreeMap<Occasion, BTreeSet<Point>>,
}

impl<'s> Exercise<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let (mut rules_on, mut ever_present) = (vec![Vec::new(); spec.events.len()], Vec::new());
        let mut opens_late = vec![false; spec.events.len()];
        let mut unseen = vec![BTreeSet::new(); spec.rules.len()];
        coverage::points(spec).into_iter().for_each(|it| _ = unseen[it.rule.index()].insert(it));
        for (id, rule) in spec.rule_ids().zip(&spec.rules) {
            rule.trigger.event.iter().for_each(|it| rules_on[it.id.index()].push(id));
            ever_present.extend((rule.is_guard() || rule.trigger.event.is_none()).then_some(id));
            let late = rule.norm.obligations().into_iter().filter(|it| it.limit.opens_late());
            late.for_each(|it| opens_late[it.event.id.index()] = true);
        }
        let (seen, recent, closed) = Default::default();
        Exercise { spec, seen, unseen, rules_on, ever_present, opens_late, recent, closed }
    }

    /// What comes next has nothing to do with the states so far.
    pub fn start_run(&mut self) {
        self.recent.clear();
        self.closed.clear();
    }

    fn note(&mut self, point: Point) {
        if self.unseen[point.rule.index()].remove(&point) {
            self.seen.insert(point);
        }
    }

    pub fn note_giving_way(&mut self, rule: RuleId, higher: RuleId) {
        let span = self.spec[rule].item.name_span;
        self.note(Point { rule, span, aspect: Aspect::GivesWay(higher) });
    }

    /// Takes what a state has just done to one firing. With no rule, it counts for nothing.
    pub fn take_touches(&mut self, rule: Option<RuleId>, now: &Instant, key: Option<KeyId>) {
        let Some(touches) = &now.findings.touches else { return };
        let time = now.state.time;
        for (touch, rule) in touches.borrow_mut().drain(..).filter_map(|it| Some((it, rule?))) {
            let point = |span, aspect| Point { rule, span, aspect };
            match touch {
                Touch::Exercised(span, aspect) => self.note(point(span, aspect)),
                Touch::GaveWay(higher) => self.note_giving_way(rule, higher),
                Touch::Opens(head, event) => {
                    if self.recent.contains(&(time.saturating_sub(1), key, event)) {
                        self.note(point(head, Aspect::Opens));
                    }
                }
                Touch::Closes(head, event) => {
                    let point = point(head, Aspect::Closes);
                    if self.unseen[rule.index()].contains(&point) {
                        self.closed.entry((time, key, event)).or_default().insert(point);
                    }
                }
            }
        }
    }

    /// Reads the triggers in a state, once its firings have been followed.
    pub fn end_state(&mut self, now: &Instant, key: Option<KeyId>) {
        let (time, just_before) = (now.state.time, now.state.time.saturating_sub(1));
        while self.recent.first().is_some_and(|it| it.0 < just_before) {
            self.recent.pop_first();
        }
        while self.closed.first_key_value().is_some_and(|it| it.0.0 < just_before) {
            self.closed.pop_first();
        }
        for &event in &now.state.events {
            let missed = self.closed.remove(&(just_before, key, event));
            missed.into_iter().flatten().for_each(|it| self.note(it));
            if self.opens_late[event.index()] {
                self.recent.insert((time, key, event));
            }
            let mut rules = std::mem::take(&mut self.rules_on[event.index()]);
            rules.retain(|&rule| self.read_trigger(rule, now));
            self.rules_on[event.index()] = rules;
        }
        let mut rules = std::mem::take(&mut self.ever_present);
        rules.retain(|&rule| self.read_trigger(rule, now));
        self.ever_present = rules;
    }

    /// Says whether the trigger has any point left to show.
    fn read_trigger(&mut self, rule: RuleId, now: &Instant) -> bool {
        let (own, oracle) = (&self.spec[rule], &|it: &_| now.peek(it));
        let trigger = &own.trigger;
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
            self.note(Point { rule, span: own.item.name_span, aspect: Aspect::Fires });
        }
        // The points are sorted by their places, and those of the trigger come before the response.
        let end = trigger.condition.as_ref().map_or(own.item.name_span, |it| it.span).end;
        let mut early = self.unseen[rule.index()].iter().take_while(|it| it.span.start < end);
        early.any(|it| matches!(it.aspect, Aspect::Fires | Aspect::Part(_)))
    }
}
