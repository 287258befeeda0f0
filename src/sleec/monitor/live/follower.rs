//! What one state makes of a [`Run`].

use std::rc::Rc;

use itertools::Itertools;

use super::run::Run;
use crate::sleec::monitor::agenda::OpenFiring;
use crate::sleec::monitor::coverage::Points;
use crate::sleec::monitor::decimal::Decimal;
use crate::sleec::monitor::exercise::Exercise;
use crate::sleec::monitor::force::{Force, Obstacles};
use crate::sleec::monitor::instant::{Findings, Instant, Outlook, Priorities};
use crate::sleec::monitor::past::{History, Recall, Truth};
use crate::sleec::monitor::relations;
use crate::sleec::obligation::{Observation, Progress, Stance, Way};
use crate::sleec::spec::{
    Condition, DutyKind, EventId, Fluent, LookBack, MeasureId, Obstacle, Past, RelationId, RuleId,
    Spec,
};
use crate::sleec::trace::{State, Time};

/// The rules, indexed for following runs. It never changes.
pub(crate) struct Follower<'s> {
    pub spec: &'s Spec,
    rules_on: Vec<Vec<RuleId>>,
    rising: Vec<RuleId>,
    guards: Vec<RuleId>,
    turns_on_the_future: Vec<bool>,
    /// Those with a length.
    look_backs: Vec<&'s LookBack>,
    pub(super) recall: Recall<'s>,
    pub(super) obstacles: Obstacles<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Nothing more happens in this second.
    Closed,
    /// More may happen, so the windows that end in this second stay open.
    Open,
}

/// A duty that failed, and so broke its rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Breach {
    pub rule: RuleId,
    pub kind: DutyKind,
    pub event: EventId,
}

/// What came to light in one state.
#[derive(Default)]
pub(crate) struct Outcome {
    pub breaches: Vec<Breach>,
    pub contradicted: Vec<RelationId>,
    /// In an open second, the guards whose condition holds.
    pub guards: Vec<RuleId>,
    /// The first rule that read a measure with no value. Such a firing is dropped.
    pub lack: Option<(RuleId, MeasureId)>,
    pub overflowed: bool,
}

/// The reading of one state.
struct Step<'a, 's> {
    follower: &'a Follower<'s>,
    now: &'a Instant<'a>,
    force: &'a Force<'s>,
    exercise: Option<&'a mut Exercise<'s>>,
    open: &'a mut Vec<Rc<OpenFiring<'s>>>,
    outcome: &'a mut Outcome,
}

impl<'s> Follower<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let (mut rules_on, mut rising) = (vec![Vec::new(); spec.events.len()], Vec::new());
        for (id, rule) in spec.rule_ids().zip(&spec.rules) {
            rule.trigger.event.map_or(&mut rising, |it| &mut rules_on[it.id.index()]).push(id);
        }
        let counted = spec.conditions().flat_map(Condition::pasts).filter_map(Past::as_count);
        let turns = |it: RuleId| spec[it].norm.may_give_way() && spec.turns_on_the_future(it);
        Follower {
            spec,
            rules_on,
            rising,
            guards: spec.rule_ids().filter(|&it| spec[it].is_guard()).collect(),
            turns_on_the_future: spec.rule_ids().map(turns).collect(),
            look_backs: counted.map(|it| it.0).filter(|it| it.within.is_some()).collect(),
            recall: Recall::of(spec.conditions()),
            obstacles: Obstacles::new(spec),
        }
    }

    /// A run before its first state.
    pub fn start(&self) -> Run<'s> {
        Run {
            open: Vec::new(),
            watched: Vec::new(),
            lasting: Default::default(),
            history: History::new(&self.recall),
            horizons: vec![i128::MIN; self.spec.relations.len()],
        }
    }

    pub fn rules_on(&self, event: EventId) -> &[RuleId] {
        &self.rules_on[event.index()]
    }

    /// Reads a state, whose own measures are not looked at. The run must have been
    /// [brought](Self::pass_time) up to it.
    pub fn read(
        &self,
        run: &mut Run<'s>,
        state: &State,
        values: &[Option<Decimal>],
        manner: Manner,
    ) -> Outcome {
        self.read_for(None, run, state, values, manner)
    }

    /// Lets nothing happen before `end`, and tells of each breach with its time.
    pub fn pass_time(
        &self,
        run: &mut Run<'s>,
        end: Time,
        values: &[Option<Decimal>],
        mut tell: impl FnMut(Breach, Time),
    ) {
        while let Some(time) = run.next_alarm().filter(|&it| it < end) {
            let outcome = self.read(run, &State::at(time), values, Manner::Closed);
            outcome.breaches.into_iter().for_each(|it| tell(it, time));
        }
    }

    /// The points that some runs exercise. Each state has only the values that are listed with it.
    /// With each run comes whether nothing ever happens after it.
    pub fn exercised(
        &self,
        runs: impl Iterator<Item = (Vec<(State, Vec<Option<Decimal>>)>, bool)>,
    ) -> Points {
        let (mut exercise, unknown) =
            (Exercise::new(self.spec), vec![None; self.spec.measures.len()]);
        for (states, is_complete) in runs {
            let mut run = self.start();
            exercise.start_run();
            for (state, values) in &states {
                while let Some(time) = run.next_alarm().filter(|&it| it < state.time) {
                    let idle = State::at(time);
                    self.read_for(Some(&mut exercise), &mut run, &idle, &unknown, Manner::Closed);
                }
                self.read_for(Some(&mut exercise), &mut run, state, values, Manner::Closed);
            }
            if is_complete {
                let mut force = Force::new(self.obstacles.empty_agenda(self.spec.events.len()));
                run.watched.into_iter().for_each(|it| force.watched.add(it, true));
                force.lasting = run.lasting;
                for open in &run.open {
                    let barred = open.ways.iter().filter(|it| it.may_be_barred());
                    for higher in barred.flat_map(|it| force.bars(&self.obstacles, it.duty)) {
                        exercise.note_giving_way(RuleId::new(open.subject), higher);
                    }
                }
            }
        }
        exercise.seen
    }

    fn read_for(
        &self,
        exercise: Option<&mut Exercise<'s>>,
        run: &mut Run<'s>,
        state: &State,
        values: &[Option<Decimal>],
        manner: Manner,
    ) -> Outcome {
        let is_open = manner == Manner::Open;
        let findings =
            if exercise.is_some() { Findings::with_touches() } else { Findings::default() };
        // An open second is read like the first of two states in it.
        let outlook = is_open.then(|| Outlook {
            events: state.events.iter().map(|&it| (it, 0)).collect(),
            fraction: 1,
            values: Vec::new(),
            history: History::default(),
        });
        let now = Instant {
            is_last: is_open,
            outlook: outlook.as_ref(),
            ..Instant::inserted(state, values, &self.recall, &findings)
        };
        let Run { open, watched, lasting, history, horizons } = run;
        let events = if self.obstacles.is_empty() { 0 } else { self.spec.events.len() };
        let mut force = Force::new(self.obstacles.empty_agenda(events));
        watched.drain(..).for_each(|it| force.watched.add(it, true));
        force.lasting = std::mem::take(lasting);
        let mut outcome = Outcome::default();
        _ = now.pass_through(history, |now| {
            for level in &self.obstacles.levels {
                // The higher rule tells of a measure that it lacks when it reads the state itself.
                _ = force.read(&self.obstacles, level, now);
            }
            Step { follower: self, now, force: &force, exercise, open, outcome: &mut outcome }
                .read();
            for (id, horizon) in self.spec.relation_ids().zip(horizons) {
                let is_contradicted = relations::contradicts(now, &self.spec[id].kind, horizon);
                outcome.contradicted.extend(is_contradicted.then_some(id));
            }
            Ok(())
        });
        (*watched, *lasting) = (force.watched.take_open(), force.lasting);
        Outcome { overflowed: findings.overflowed.get(), ..outcome }
    }

    /// The truth of a condition that does not read the past, if its measures have values.
    pub fn holds(&self, condition: &Condition, values: &[Option<Decimal>]) -> Option<bool> {
        let (state, findings) = (State::default(), Findings::default());
        Instant::inserted(&state, values, &self.recall, &findings).peek(condition)
    }

    /// The first instant after `now` at which time alone changes anything that a rule or a relation
    /// can tell.
    pub fn next_change(&self, run: &Run, now: Time, values: &[Option<Decimal>]) -> Option<Time> {
        let (state, findings) = (State::at(now), Findings::default());
        let instant = Instant::inserted(&state, values, &self.recall, &findings);
        let drop =
            |it: &&LookBack| run.history.next_drop(&self.recall, it, instant.length(it)?, now);
        let others = self.look_backs.iter().filter_map(drop).chain(run.horizons.iter().copied());
        let others = others.filter_map(|it| Time::try_from(it).ok()).filter(|&it| it > now);
        others.chain(run.next_alarm()).min()
    }

    pub fn is_true(&self, run: &Run, fluent: &Fluent) -> bool {
        run.history.is_true(&self.recall, fluent)
    }

    /// Whether the c of a `c becomes true` held in the last state.
    pub fn held(&self, run: &Run, condition: &Condition) -> bool {
        run.history.rise(&self.recall, condition)[0] == Truth::Known(true)
    }

    /// How often an event has happened, and when it last did, the newest first. Both go only as far as
    /// a condition can tell.
    pub fn occurrences(&self, run: &Run, event: EventId) -> (usize, Vec<Time>) {
        let all = &run.history.occurrences[self.recall.counter_of[&event]];
        (all.total, all.recent.iter().rev().copied().collect())
    }

    /// What a higher rule has in force of the duties that an obstacle stands for.
    pub fn in_force(&self, run: &Run<'s>, obstacle: &Obstacle) -> Vec<OpenFiring<'s>> {
        let Some(place) = self.obstacles.place_of(obstacle) else { return Vec::new() };
        let mut all = run.watched.iter().filter(|it| it.subject == place).cloned().collect_vec();
        if run.lasting.for_good.contains(&place) {
            let duties = self.spec[obstacle.rule].norm.obligations().into_iter();
            all.extend(duties.filter(|it| it.is_for_good() && it.is(obstacle)).take(1).map(
                |duty| {
                    let (opens, due, stance) = (None, None, Stance::Watched);
                    let way =
                        Way { duty, opens, due, period: 0, part: 0, is_fallback: false, stance };
                    OpenFiring::of_ways(place, 0, vec![way])
                },
            ));
        }
        all
    }
}

impl<'s> Step<'_, 's> {
    fn read(mut self) {
        let (follower, now) = (self.follower, self.now);
        for open in std::mem::take(self.open) {
            if self.wakes(&open) {
                self.wake(Rc::unwrap_or_clone(open))
            } else {
                self.open.push(open)
            }
        }
        let on_events = now.state.events.iter().flat_map(|&it| follower.rules_on(it));
        for &rule in on_events.chain(&follower.rising) {
            let own = &follower.spec[rule];
            if now.awaited_by(&own.trigger).is_none() && now.fires(&own.trigger) {
                let progress = self.read_as(rule, |now| now.conclude(now.fire(&own.norm)));
                self.settle(
                    OpenFiring::of_ways(rule.index(), now.state.time, Vec::new()),
                    progress,
                );
            }
            self.lacks_a_value(rule);
        }
        if now.is_last {
            let holds = |&it: &RuleId| {
                follower.spec[it].trigger.condition.iter().all(|it| now.peek(it) == Some(true))
            };
            self.outcome.guards = follower.guards.iter().copied().filter(holds).collect();
        }
        if let Some(exercise) = self.exercise {
            exercise.end_state(now, None);
        }
    }

    fn is_due(&self, open: &OpenFiring) -> bool {
        open.alarm().is_some_and(|it| it <= self.now.state.time)
    }

    fn wakes(&self, open: &OpenFiring) -> bool {
        self.is_due(open)
            || open.hears(self.now.state)
            || self.force.bars_anew(self.now) && open.may_be_barred()
    }

    /// Follows a firing, and those in its queue for as far as this state changes them.
    fn wake(&mut self, mut open: OpenFiring<'s>) {
        loop {
            let (next, rule) = (open.split_off_next(), RuleId::new(open.subject));
            let progress = self.read_as(rule, |now| now.follow(&open.ways));
            // Those in its queue are not due either, so they fare the same.
            let all_are_met = matches!(progress, Progress::Met) && !self.is_due(&open);
            self.settle(open, progress);
            match next.filter(|_| !all_are_met) {
                Some(next) if self.wakes(&next) => open = next,
                next => return self.open.extend(next.map(Rc::new)),
            }
        }
    }

    /// Lets a rule read the state, with what higher rules have in force.
    fn read_as<T>(&self, rule: RuleId, read: impl FnOnce(&Instant) -> T) -> T {
        let priorities = (!self.follower.obstacles.is_empty()).then(|| Priorities {
            obstacles: &self.follower.obstacles,
            force: self.force,
            turns_on_the_future: self.follower.turns_on_the_future[rule.index()],
        });
        read(&Instant { priorities, ..*self.now })
    }

    fn lacks_a_value(&mut self, rule: RuleId) -> bool {
        let lack = self.now.missing().map(|measure| (rule, measure));
        self.outcome.lack = self.outcome.lack.or(lack);
        lack.is_some()
    }

    /// Keeps what is left of a firing. Each part is kept by itself, so that it outlives the others.
    fn settle(&mut self, open: OpenFiring<'s>, progress: Progress<'s>) {
        let (rule, now) = (RuleId::new(open.subject), self.now);
        let is_sound = !self.lacks_a_value(rule);
        let is_in_doubt = now.findings.doubt.take().is_some();
        if let Some(exercise) = &mut self.exercise {
            exercise.take_touches(is_sound.then_some(rule), now, None);
        }
        let ways = match progress {
            Progress::Open(ways) if is_sound => ways,
            Progress::Failed(failure) if is_sound => {
                let (kind, event) = (failure.duty.polarity(), failure.duty.event.id);
                self.outcome.breaches.extend((!is_in_doubt).then_some(Breach {
                    rule,
                    kind,
                    event,
                }));
                Vec::from_iter(Instant { outlook: None, ..*now }.outlasting(failure, &open.ways))
            }
            _ => Vec::new(),
        };
        for part in ways.chunk_by(|a, b| a.part == b.part) {
            let ways = part.iter().map(|&it| Way { part: 0, ..it }).collect();
            self.open.push(Rc::new(OpenFiring::of_ways(open.subject, open.fired.0, ways)));
        }
    }
}
