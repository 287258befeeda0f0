//! Systems to play a strategy of the environment against. None looks beyond the present second.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::ast::*;
use super::duty::Duty;
use super::game::pick;
use super::machine::{TooLarge, states};
use super::step::{History, Progress, RelationStepper, Second, Stepper};
use super::trace::{Events, State, Trace, Valuation};

/// Which answer a system prefers, of those that break no rule in this second.
#[derive(Clone, Copy, Debug)]
pub enum Habit {
    /// The one that leaves the fewest firings to be met.
    Eager,
    /// The one with the fewest events.
    Lazy,
    Random,
}

pub struct Player<'a> {
    spec: &'a Spec,
    system: Events,
    habit: Habit,
    rng: Rng,
    /// Every set of the system's events, with every valuation of its measures.
    answers: Vec<(Events, Valuation)>,
    steppers: Vec<Stepper<'a>>,
    relations: RelationStepper<'a>,
    history: History,
    /// The progress of each rule, or `None` once a rule is broken.
    progress: Option<Vec<Progress>>,
    /// By rule and by the demands with no deadline that firings wait for: the seconds of this wait
    /// in which no higher rule barred them.
    waiting: BTreeMap<(usize, Vec<Duty>), usize>,
    pub run: Trace,
}

impl<'a> Player<'a> {
    pub fn new(spec: &'a Spec, system: Events, habit: Habit) -> Result<Self, TooLarge> {
        let own_part = |state: State| {
            let (events, measures) = pick(spec, system, &state);
            let measures = std::array::from_fn(|it| state.measures[it] - measures[it]);
            (state.events - events, measures)
        };
        let answers = states(spec)?.into_iter().map(own_part).unique().collect();
        let steppers = spec.all_rules().into_iter().map(|it| Stepper::new(spec, it)).collect_vec();
        let relations = RelationStepper::new(spec);
        Ok(Player {
            spec,
            system,
            habit,
            rng: Rng::with_seed(0),
            answers,
            history: relations.start(),
            progress: Some(steppers.iter().map(Stepper::start).collect()),
            steppers,
            relations,
            waiting: BTreeMap::new(),
            run: Trace::new(),
        })
    }

    /// Completes the environment's pick to the next state of the run, if the relations allow any.
    pub fn answer(&mut self, picked: &State) -> Option<State> {
        let (events, measures) = pick(self.spec, self.system, picked);
        let complete = |(own_events, own_measures): &(Events, Valuation)| {
            let measures = std::array::from_fn(|it| measures[it] + own_measures[it]);
            let state = State { time: picked.time, events: events | *own_events, measures };
            Some((state, self.relations.step(&self.history, &Second::of(state))?))
        };
        let mut legal: Vec<(State, History)> = self.answers.iter().filter_map(complete).collect();
        match self.habit {
            Habit::Eager | Habit::Lazy => legal.sort_by_key(|(state, _)| state.events.count()),
            Habit::Random => self.rng.shuffle(&mut legal),
        }
        let mut harmless = legal.iter().filter_map(|it| Some((it, Some(self.after(it.0)?))));
        let best = match self.habit {
            Habit::Eager => {
                harmless.min_by_key(|it| it.1.iter().flatten().flat_map(|it| &it.firings).count())
            }
            Habit::Lazy | Habit::Random => harmless.next(),
        };
        let ((state, history), progress) = best.or(legal.first().map(|it| (it, None)))?;
        self.history.clone_from(history);
        self.progress = progress;
        self.run.push(*state);
        self.note_waiting();
        Some(*state)
    }

    fn after(&self, state: State) -> Option<Vec<Progress>> {
        let each = self.steppers.iter().zip(self.progress.as_ref()?);
        each.map(|(stepper, before)| stepper.step(before, &Second::of(state))).collect()
    }

    fn note_waiting(&mut self) {
        let before = std::mem::take(&mut self.waiting);
        for (rule, progress) in self.progress.iter().flatten().enumerate() {
            for wait in self.steppers[rule].waits(progress) {
                let key = (rule, wait.demands);
                let seconds = before.get(&key).unwrap_or(&0) + usize::from(!wait.is_barred);
                let longest = self.waiting.entry(key).or_default();
                *longest = seconds.max(*longest);
            }
        }
    }

    pub fn has_broken_a_rule(&self) -> bool {
        self.progress.is_none()
    }

    /// For how many seconds the oldest demand with no deadline has been the only way to obey.
    pub fn longest_wait(&self) -> usize {
        self.waiting.values().copied().max().unwrap_or(0)
    }
}
