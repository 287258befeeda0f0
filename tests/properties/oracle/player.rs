//! Systems to play a strategy of the environment against. None looks beyond the present second.

use fastrand::Rng;
use itertools::Itertools;

use super::ast::*;
use super::game::pick;
use super::machine::{TooLarge, states};
use super::step::{Firing, History, Second, Stepper, step_relations};
use super::trace::{Events, State, Trace, Valuation};

/// Reducing takes quadratic time, and long windows can leave thousands of firings that all matter.
const MOST_FIRINGS_TO_REDUCE: usize = 16;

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
    history: History,
    /// The firings of each rule, or `None` once a rule is broken.
    firings: Option<Vec<Vec<Firing>>>,
    /// The firings that wait for a demand with no deadline: the rule, the firing and since when.
    waiting: Vec<(usize, Firing, usize)>,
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
        Ok(Player {
            spec,
            system,
            habit,
            rng: Rng::with_seed(0),
            answers,
            steppers: (0..spec.rules.len()).map(|rule| Stepper::new(spec, rule)).collect(),
            history: vec![0; spec.relations.len()],
            firings: Some(vec![Vec::new(); spec.rules.len()]),
            waiting: Vec::new(),
            run: Trace::new(),
        })
    }

    /// Completes the environment's pick to the next state of the run, if the relations allow any.
    pub fn answer(&mut self, picked: &State) -> Option<State> {
        let (events, measures) = pick(self.spec, self.system, picked);
        let complete = |(own_events, own_measures): &(Events, Valuation)| {
            let measures = std::array::from_fn(|it| measures[it] + own_measures[it]);
            let state = State { time: picked.time, events: events | *own_events, measures };
            Some((state, step_relations(self.spec, &self.history, &Second::of(state))?))
        };
        let mut legal: Vec<(State, History)> = self.answers.iter().filter_map(complete).collect();
        match self.habit {
            Habit::Eager | Habit::Lazy => legal.sort_by_key(|(state, _)| state.events.count()),
            Habit::Random => self.rng.shuffle(&mut legal),
        }
        let mut harmless = legal.iter().filter_map(|it| Some((it, Some(self.after(it.0)?))));
        let best = match self.habit {
            Habit::Eager => harmless.min_by_key(|it| it.1.iter().flatten().flatten().count()),
            Habit::Lazy | Habit::Random => harmless.next(),
        };
        let ((state, history), firings) = best.or(legal.first().map(|it| (it, None)))?;
        self.history.clone_from(history);
        self.firings = firings;
        self.run.push(*state);
        self.note_waiting();
        Some(*state)
    }

    fn after(&self, state: State) -> Option<Vec<Vec<Firing>>> {
        let step = |(stepper, firings): (&Stepper, &Vec<Firing>)| {
            let next = stepper.step(firings, &Second::of(state))?;
            Some(if next.len() <= MOST_FIRINGS_TO_REDUCE { stepper.reduced(next) } else { next })
        };
        self.steppers.iter().zip(self.firings.as_ref()?).map(step).collect()
    }

    fn note_waiting(&mut self) {
        let before = std::mem::take(&mut self.waiting);
        for (rule, firings) in self.firings.iter().flatten().enumerate() {
            for firing in firings.iter().filter(|it| self.steppers[rule].is_waiting(it)) {
                let known = before.iter().find(|it| it.0 == rule && it.1 == *firing);
                self.waiting.push((rule, firing.clone(), known.map_or(self.run.len(), |it| it.2)));
            }
        }
    }

    pub fn has_broken_a_rule(&self) -> bool {
        self.firings.is_none()
    }

    /// For how many seconds the oldest demand with no deadline has been the only way to obey.
    pub fn longest_wait(&self) -> usize {
        self.waiting.iter().map(|it| self.run.len() - it.2).max().unwrap_or(0)
    }
}
