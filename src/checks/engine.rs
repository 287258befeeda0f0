//! Puts questions about a specification to the search, and replays every trace that comes back.

use std::sync::OnceLock;

use itertools::Itertools;

use super::formulas::Formulas;
use super::graph::{Link, RuleGraph, Slice};
use super::question::{Goal, Scope};
use super::{Control, Doubt, Settings};
use crate::fol::{Formula, Structure};
use crate::solve::{self, Budget, Effort, Input, Limits, Query, Refutation, Stop, Theory};
use crate::spec::{EventId, MeasureId, RuleId, Spec};
use crate::trace::{Ending, Replay, Replayer, Trace};
use crate::translate::{Clash, Premise};

/// Indexing a larger slice for one query costs more than sharing the index of the whole file.
const LARGEST_SLICE: usize = 64;

pub(crate) enum Reply {
    Trace(Trace),
    NoTrace(Refutation<Premise>),
}

pub(crate) struct Engine<'e> {
    pub spec: &'e Spec,
    pub settings: &'e Settings,
    pub control: Control<'e>,
    pub formulas: &'e Formulas<'e>,
    pub graph: RuleGraph,
    pub replayer: Replayer<'e>,
    effort: Effort,
    all_for_traces: OnceLock<Theory<'e, Premise>>,
    all_for_situations: OnceLock<Theory<'e, Premise>>,
}

impl From<Stop> for Doubt {
    fn from(stop: Stop) -> Doubt {
        match stop {
            Stop::Bound => Doubt::Bound,
            Stop::Timeout => Doubt::Timeout,
            Stop::Cancelled => Doubt::Cancelled,
            Stop::Solver | Stop::HandOver => Doubt::Solver,
        }
    }
}

/// Works with an engine, which borrows its formulas from this call.
pub(crate) fn with_engine<T>(
    spec: &Spec,
    settings: &Settings,
    control: Control,
    work: impl FnOnce(&Engine) -> T,
) -> T {
    let formulas = Formulas::new(spec);
    work(&Engine {
        spec,
        settings,
        control,
        formulas: &formulas,
        graph: RuleGraph::new(spec),
        replayer: Replayer::new(spec),
        effort: Effort::default(),
        all_for_traces: OnceLock::new(),
        all_for_situations: OnceLock::new(),
    })
}

impl<'e> Engine<'e> {
    pub fn budget(&self) -> Budget<'_> {
        let Settings { bound, timeout, shortcuts, .. } = *self.settings;
        Budget::start(Limits { bound, timeout, shortcuts }, self.control.cancelled, &self.effort)
    }

    /// Is there a trace that reaches a goal and obeys what is in scope?
    pub fn ask(&self, goal: Goal, scope: Scope) -> Result<Reply, Doubt> {
        let seeds = goal.events(self.spec);
        let counts = |link| scope.holds(link);
        let slice = match (scope, self.settings.shortcuts) {
            (Scope::AllBut(_), true) => self.graph.slice(&seeds, counts, LARGEST_SLICE),
            (Scope::AllBut(_), false) => None,
            (_, true) => self.graph.slice(&seeds, counts, usize::MAX),
            (_, false) => Some(Slice::whole(self.spec, counts)),
        };
        let no_situation = Trace::default();
        let (premises, situation) = match goal {
            Goal::Continue(situation) => (self.kept_of_a_situation(slice.as_ref()), situation),
            _ => (goal.premise().into_iter().collect(), &no_situation),
        };
        let translate = |&premise: &Premise| self.formula(premise, goal).normal();
        let formulas = premises.iter().map(translate).collect_vec();
        let goals =
            premises.iter().zip(&formulas).map(|(&label, formula)| Input { label, formula });
        let is_left_out =
            |premise| matches!(premise, Premise::Rule(rule) if !scope.holds(Link::Rule(rule)));
        let solution =
            match self.solve(goals.collect(), slice.as_ref(), Ending::Closed, &is_left_out)? {
                solve::Answer::Solution(solution) => solution,
                solve::Answer::Refuted(refutation) => return Ok(Reply::NoTrace(refutation)),
            };
        let trace = self.trace_of(&solution)?;
        let kept_measures = premises.iter().filter_map(|premise| match premise {
            Premise::MeasureKept(measure) => Some(*measure),
            _ => None,
        });
        if !trace.continues(situation, &kept_measures.collect_vec()) {
            return Err(Doubt::Internal);
        }
        self.confirm(&trace, Ending::Closed, |replay| {
            goal.is_reached(replay) && scope.is_obeyed(replay)
        })?;
        Ok(Reply::Trace(trace))
    }

    /// The formula of a premise, in a query for this goal.
    pub(super) fn formula(&self, premise: Premise, goal: Goal) -> Formula {
        let translation = &self.formulas.translation;
        match (premise, goal) {
            (Premise::Question, Goal::Reach(moment)) => translation.moment(moment),
            (_, Goal::Continue(situation)) => translation.formula(premise, situation),
            _ => translation.formula(premise, &Trace::default()),
        }
    }

    /// A situation with such a clash, and the rules that the clash uses.
    pub(super) fn find_clash(&self, clash: &Clash) -> Result<Option<(Trace, Vec<RuleId>)>, Doubt> {
        let mut seeds =
            clash.rules.iter().flat_map(|&rule| Goal::Break(rule).events(self.spec)).collect_vec();
        let ties = &self.formulas.translation.ties;
        seeds.extend(seeds.iter().flat_map(|&event| ties.rivals(event)).collect_vec());
        let slice =
            self.settings.shortcuts.then(|| self.graph.slice(&seeds, |_| true, LARGEST_SLICE));
        let ending =
            Input { label: Premise::Ending, formula: self.formulas.shared(Premise::Ending) };
        let formula = self.formulas.translation.clash(clash).normal();
        let goals = vec![ending, Input { label: Premise::Question, formula: &formula }];
        let is_left_out = |premise| matches!(premise, Premise::NotLast(event) if clash.last_events.contains(&event));
        let solution =
            match self.solve(goals, slice.flatten().as_ref(), Ending::Open, &is_left_out)? {
                solve::Answer::Solution(solution) => solution,
                solve::Answer::Refuted(refutation) => {
                    let formula_of = |premise| match premise {
                        Premise::Question => formula.clone(),
                        _ => self.formulas.shared(premise).clone(),
                    };
                    return self.make_sure(&refutation, formula_of).map(|()| None);
                }
            };
        let situation = self.trace_of(&solution)?;
        self.confirm(&situation, Ending::Open, |replay| Scope::ALL.is_obeyed(replay))?;
        let used = self.formulas.translation.vocabulary.rules_used(&solution);
        Ok(Some((situation, used.into_iter().sorted().collect())))
    }

    /// Whether a replay of the trace passes a test.
    pub fn replays(
        &self,
        trace: &Trace,
        ending: Ending,
        test: impl FnOnce(&Replay) -> bool,
    ) -> bool {
        self.confirm(trace, ending, test).is_ok()
    }

    fn confirm(
        &self,
        trace: &Trace,
        ending: Ending,
        test: impl FnOnce(&Replay) -> bool,
    ) -> Result<(), Doubt> {
        let replay = self.replayer.replay(trace, ending);
        let passed = trace.is_well_ordered() && test(&replay);
        match (replay.reader.overflowed(), passed) {
            (true, _) => Err(Doubt::Solver),
            (false, false) => Err(Doubt::Internal),
            (false, true) => Ok(()),
        }
    }

    fn trace_of(&self, solution: &Structure) -> Result<Trace, Doubt> {
        self.formulas.translation.vocabulary.trace(solution).ok_or(Doubt::Solver)
    }

    /// Solves on a slice, or without one on the whole specification.
    fn solve(
        &self,
        goals: Vec<Input<Premise>>,
        slice: Option<&Slice>,
        ending: Ending,
        is_left_out: &(dyn Fn(Premise) -> bool + Sync),
    ) -> Result<solve::Answer<Premise>, Stop> {
        let sliced = slice.map(|slice| self.theory(slice, ending));
        let whole =
            if ending == Ending::Open { &self.all_for_situations } else { &self.all_for_traces };
        let theory = (sliced.as_ref()).unwrap_or_else(|| {
            whole.get_or_init(|| self.theory(&Slice::whole(self.spec, |_| true), ending))
        });
        let signature = &self.formulas.translation.vocabulary.signature;
        solve::solve(&Query { signature, goals, theory, is_left_out }, &self.budget())
    }

    fn theory(&self, slice: &Slice, ending: Ending) -> Theory<'e, Premise> {
        let is_open = ending == Ending::Open;
        let obeyed = if is_open { Premise::RuleSoFar } else { Premise::Rule };
        let events = || slice.events.iter().copied();
        std::iter::once(Premise::Beginning)
            .chain(events().map(Premise::InState))
            .chain(events().filter(|_| is_open).map(Premise::NotLast))
            .chain(slice.relations.iter().copied().map(Premise::Relation))
            .chain(slice.rules.iter().copied().map(obeyed))
            .map(|label| Input { label, formula: self.formulas.shared(label) })
            .collect()
    }

    /// The premises that keep all of a situation that a slice can read.
    fn kept_of_a_situation(&self, slice: Option<&Slice>) -> Vec<Premise> {
        let (mut events, mut measures) = (Vec::new(), Vec::new());
        match slice {
            Some(slice) => {
                events.clone_from(&slice.events);
                slice.rules.iter().for_each(|&rule| self.spec[rule].add_measures(&mut measures));
                slice
                    .relations
                    .iter()
                    .for_each(|&id| self.spec[id].kind.add_measures(&mut measures));
            }
            None => {
                events.extend((0..self.spec.events.len()).map(EventId::new));
                measures.extend((0..self.spec.measures.len()).map(MeasureId::new));
            }
        }
        let events = events.into_iter().map(Premise::EventKept);
        let measures = measures.into_iter().sorted().dedup().map(Premise::MeasureKept);
        std::iter::once(Premise::StatesKept).chain(events).chain(measures).collect()
    }
}
