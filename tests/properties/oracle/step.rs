//! What one second does to a rule and to the relations.
//!
//! `eval` reads a whole trace at once. This reads it second by second, and remembers only what can
//! still matter, so that a specification with short durations has few states.

use itertools::Itertools;

use super::ast::*;
use super::duty::Clauses;
use super::firing::{self, Firing, Judge, Wait};
use super::force::{Force, Obstacles};
use super::memory::{Memory, Recorder};
use super::parts::Parts;
use super::trace::{Events, State};

#[derive(Clone, Copy, Debug)]
pub struct Second {
    /// A trace may skip a second, and then it has no state there. The state's time is 0.
    pub state: Option<State>,
    /// The events of the state that count where an `until` waits for them.
    pub ends: Events,
    /// Whether this is the last state of a situation, in which pending demands count as met.
    pub is_open: bool,
    /// Whether the trace has had its last state.
    pub is_after_the_end: bool,
}

impl Second {
    pub const SKIPPED: Second =
        Second { state: None, ends: Events::NONE, is_open: false, is_after_the_end: false };
    const AFTER_THE_END: Second = Second { is_after_the_end: true, ..Second::SKIPPED };

    pub fn of(state: State) -> Second {
        Second { state: Some(State { time: 0, ..state }), ends: state.events, ..Second::SKIPPED }
    }

    pub fn events(&self) -> Events {
        self.state.map_or(Events::NONE, |state| state.events)
    }
}

/// Reducing takes quadratic time, and long windows can leave thousands of firings that all matter.
const MOST_FIRINGS_TO_REDUCE: usize = 64;

/// All that the future of a rule depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Progress {
    memory: Memory,
    /// What each higher rule has in force, in the order of [`Stepper::higher`].
    forces: Vec<Force>,
    pub firings: Vec<Firing>,
}

/// Follows one rule, and reads those that override it.
pub struct Stepper<'a> {
    clauses: Clauses<'a>,
    recorder: Recorder<'a>,
    /// Each higher rule, and the places in this list of the earlier ones that override it.
    higher: Vec<(Clauses<'a>, Vec<usize>)>,
}

impl<'a> Stepper<'a> {
    pub fn new(spec: &'a Spec, rule: usize) -> Self {
        let above = spec.above(rule);
        let places = |rule| above.iter().positions(|it| spec.above(rule).contains(it)).collect();
        Stepper {
            clauses: Clauses::new(spec, rule),
            recorder: Recorder::new(spec, Parts::with_higher(spec, &[Item::Rule(rule)])),
            higher: above.iter().map(|&it| (Clauses::new(spec, it), places(it))).collect(),
        }
    }

    pub fn start(&self) -> Progress {
        let forces = vec![Force::default(); self.higher.len()];
        Progress { memory: self.recorder.start(), forces, firings: Vec::new() }
    }

    pub fn fires(&self, before: &Progress, state: &State) -> bool {
        let Clauses { spec, rule, .. } = self.clauses;
        spec.fires(&rule.trigger, &self.recorder.recall(&before.memory, state))
    }

    /// The progress after `second`, or `None` if a firing can no longer be met.
    pub fn step(&self, before: &Progress, second: &Second) -> Option<Progress> {
        let now = second.state.as_ref().map(|state| self.recorder.recall(&before.memory, state));
        let now = now.as_ref();
        let (mut forces, mut raised) = (Vec::new(), Vec::<Obstacles>::new());
        for ((clauses, above), force) in self.higher.iter().zip(&before.forces) {
            let obstacles = Obstacles::union(above.iter().map(|&place| &raised[place]));
            let (force, own) =
                force.step(&Judge { clauses, second, now, obstacles, is_higher: true });
            forces.push(force);
            raised.push(own);
        }
        let judge = Judge {
            clauses: &self.clauses,
            second,
            now,
            obstacles: Obstacles::union(&raised),
            is_higher: false,
        };
        let mut firings = judge.obeyed(&before.firings)?;
        // A lower rule may be excused from one firing and not from another.
        if self.higher.is_empty() && firings.len() <= MOST_FIRINGS_TO_REDUCE {
            firings = firing::reduced(&self.clauses, firings);
        }
        Some(Progress { memory: self.recorder.after(&before.memory, second), forces, firings })
    }

    pub fn waits(&self, progress: &Progress) -> Vec<Wait> {
        firing::waits(&self.clauses, &progress.firings)
    }

    /// Whether the trace may end here. The seconds after its end have no state, but deadlines and
    /// windows still run out in them.
    pub fn may_end(&self, progress: &Progress) -> bool {
        let mut before = progress.clone();
        while let Some(after) = self.step(&before, &Second::AFTER_THE_END) {
            if (&after.forces, &after.firings) == (&before.forces, &before.firings) {
                return self.waits(&after).iter().all(|wait| wait.is_barred);
            }
            before = after;
        }
        false
    }
}

/// All that the future of the relations depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct History {
    memory: Memory,
    /// For each relation: 1 if the earlier event has happened or an `until` span is open, and the
    /// seconds that are left of a `for` span.
    spans: Vec<i64>,
}

/// Follows the relations.
pub struct RelationStepper<'a> {
    spec: &'a Spec,
    recorder: Recorder<'a>,
}

impl<'a> RelationStepper<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        RelationStepper {
            spec,
            recorder: Recorder::new(spec, Parts::of(spec, spec.relation_items())),
        }
    }

    pub fn start(&self) -> History {
        History { memory: self.recorder.start(), spans: vec![0; self.spec.relations.len()] }
    }

    /// The history after `second`, or `None` if that contradicts a relation.
    pub fn step(&self, history: &History, second: &Second) -> Option<History> {
        let spec = self.spec;
        let step = |(relation, &before): (&Relation, &i64)| {
            let Some(state) = &second.state else {
                let is_timed = matches!(relation, Relation::For(..));
                return Some(if is_timed { (before - 1).max(0) } else { before });
            };
            let now = &self.recorder.recall(&history.memory, state);
            let (holds, after) = match relation {
                Relation::HappenBefore(a, b) => {
                    (before == 1 || !state.events.has(*b), before.max(state.events.has(*a).into()))
                }
                Relation::Until(start, p, end) => {
                    let is_ended = end.as_ref().is_some_and(|end| spec.fires(end, now));
                    let is_open = (before == 1 || spec.fires(start, now)) && !is_ended;
                    (!is_open || spec.holds(p, now), is_open.into())
                }
                Relation::For(start, p, duration) => {
                    let new =
                        if spec.fires(start, now) { spec.seconds(duration, state) } else { 0 };
                    let left = before.max(new);
                    (left == 0 || spec.holds(p, now), (left - 1).max(0))
                }
                _ => (spec.allows(relation, now), 0),
            };
            holds.then_some(after)
        };
        let spans = spec.all_relations().zip(&history.spans).map(step).collect::<Option<_>>()?;
        Some(History { memory: self.recorder.after(&history.memory, second), spans })
    }
}
