//! Puts questions about a specification to the search, and replays every trace that comes back.

use std::sync::OnceLock;

use itertools::Itertools;

use super::formulas::Formulas;
use super::graph::{Link, RuleGraph, Slice};
use super::guess::Guesser;
use super::question::{Constraint, Goal, Scope};
use super::settings::{Control, Settings};
use super::shrink::shrink;
use super::stats::Stopwatches;
use crate::analysis::translate::{Clash, Premise};
use crate::base::budget::{Budget, Effort, Limits, Stop};
use crate::base::unknown::Undecided;
use crate::base::workers;
use crate::logic::fol::{Formula, Structure};
use crate::logic::solve::{self, Certified, Input, Query, Refutation, Theory};
use crate::sleec::spec::{
    DutyIndex, EventId, MeasureId, Moment, RelationId, RelationKind, RuleId, Sides, Spec,
};
use crate::sleec::trace::{
    Ending, Reader, Repeating, Replay, Replayer, Skip, State, Trace, Unaided,
};

/// Indexing a larger slice for one query costs more than sharing the index of the whole file.
const LARGEST_SLICE: usize = 64;

/// The most states that are added to write out a trace that repeats.
const MOST_UNROLLED: usize = 100_000;

pub(crate) enum Reply {
    Trace(Trace),
    NoTrace(Refutation<Premise>),
}

type ClashOrShields = Result<(Trace, Vec<RuleId>), Vec<RuleId>>;

/// A copy shares all but its settings with the original.
#[derive(Clone, Copy)]
pub(crate) struct Engine<'e> {
    pub spec: &'e Spec,
    pub settings: Settings,
    pub control: Control<'e>,
    pub formulas: &'e Formulas<'e>,
    pub graph: &'e RuleGraph,
    pub replayer: &'e Replayer<'e>,
    pub effort: &'e Effort,
    pub stopwatches: &'e Stopwatches,
    has_large_formulas: bool,
    cache: &'e Cache<'e>,
}

/// What is worked out when it is first needed.
#[derive(Default)]
struct Cache<'e> {
    duties: OnceLock<DutyIndex>,
    sides: OnceLock<Sides>,
    at_rest: OnceLock<Option<Vec<(MeasureId, i64)>>>,
    all_for_traces: OnceLock<Theory<'e, Premise>>,
    all_for_situations: OnceLock<Theory<'e, Premise>>,
}

/// Works with an engine, which borrows its formulas from this call.
pub(crate) fn with_engine<T>(
    spec: &Spec,
    settings: &Settings,
    control: Control,
    work: impl FnOnce(&Engine) -> T,
) -> T {
    let ((formulas, replayer), graph) =
        workers::both(|| (Formulas::new(spec), Replayer::new(spec)), || RuleGraph::new(spec));
    work(&Engine {
        spec,
        settings: *settings,
        control,
        formulas: &formulas,
        graph: &graph,
        replayer: &replayer,
        effort: &Effort::default(),
        stopwatches: &Stopwatches::default(),
        has_large_formulas: has_large_formulas(spec),
        cache: &Cache::default(),
    })
}

/// Priorities, the past and `every` nest quantifiers deeply.
fn has_large_formulas(spec: &Spec) -> bool {
    let mut conditions = spec.relations.iter().flat_map(|it| it.kind.conditions());
    !spec.priorities.is_empty()
        || !spec.fluents.is_empty()
        || spec.rules.iter().any(|it| !it.pasts().is_empty() || it.asks_as_time_passes())
        || conditions.any(|it| it.reads_the_past())
}

impl<'e> Engine<'e> {
    pub fn budget(&self) -> Budget<'_> {
        let limits = Limits { counts_clauses: self.has_large_formulas, ..self.settings.limits() };
        Budget::start(limits, self.control.cancelled, self.effort)
    }

    /// The same engine, with a bound that is at most this.
    pub(super) fn bounded(&self, bound: usize) -> Self {
        let settings = Settings { bound: bound.min(self.settings.bound), ..self.settings };
        Engine { settings, ..*self }
    }

    pub fn duties(&self) -> &DutyIndex {
        self.cache.duties.get_or_init(|| DutyIndex::new(self.spec))
    }

    pub fn sides(&self) -> &Sides {
        self.cache.sides.get_or_init(|| Sides::new(self.spec, &self.formulas.translation.ties))
    }

    /// A state of some trace that is as described, or `None` if no trace has one.
    pub fn reach(&self, moment: &Moment, scope: Scope) -> Result<Option<State>, Undecided> {
        let goal = Goal::Reach(moment);
        match self.ask(goal, scope)? {
            Reply::Trace(trace) => {
                let is_it = |it: &&State| moment.describes(it, &Reader::of(&trace.states));
                trace.states.iter().find(is_it).cloned().map(Some).ok_or(Undecided::Internal)
            }
            Reply::NoTrace(it) => {
                self.make_sure(&it, |premise| self.formula(premise, goal)).map(|()| None)
            }
        }
    }

    /// Is there a trace that reaches a goal and obeys what is in scope?
    pub fn ask(&self, goal: Goal, scope: Scope) -> Result<Reply, Undecided> {
        self.ask_with(goal, scope, &[])
    }

    /// Like [`Self::ask`], with extra constraints. A refutation then cannot be turned into a proof.
    pub(super) fn ask_with(
        &self,
        goal: Goal,
        scope: Scope,
        constraints: &[Constraint],
    ) -> Result<Reply, Undecided> {
        self.answer(goal, scope, constraints, true)
    }

    /// Like [`Self::ask`], where a trace is not wanted. One that repeats may then have any length.
    pub fn refute(
        &self,
        goal: Goal,
        scope: Scope,
    ) -> Result<Option<Refutation<Premise>>, Undecided> {
        Ok(match self.answer(goal, scope, &[], false)? {
            Reply::Trace(_) => None,
            Reply::NoTrace(refutation) => Some(refutation),
        })
    }

    /// Unless it is wanted whole, a trace may lack rounds that repeat.
    pub(super) fn answer(
        &self,
        goal: Goal,
        scope: Scope,
        constraints: &[Constraint],
        is_whole_trace_wanted: bool,
    ) -> Result<Reply, Undecided> {
        let no_situation = Trace::default();
        let situation =
            if let Goal::Continue(situation) = goal { situation } else { &no_situation };
        let ties = &self.formulas.translation.ties;
        let unaided = matches!(goal, Goal::Continue(_)).then_some(Unaided { situation, ties });
        let confirm = |trace: &Trace, skips: &[Skip]| {
            let replay = self.replayer.replay(trace, Ending::Closed);
            let replay = replay.continuing(unaided).skipping(skips);
            let passed = trace.continues(situation)
                && goal.is_reached(&replay)
                && scope.is_obeyed(&replay)
                && Constraint::all_hold(constraints, &replay);
            verdict_on(&replay, passed)
        };
        let accept = |guess: Repeating| {
            if guess.skips.is_empty() {
                return confirm(&guess.written, &[]).is_ok().then_some(guess.written);
            }
            let sample = guess.sample(self.spec, self.replayer);
            match sample.as_ref().map(|it| confirm(it, &guess.skips)) {
                Some(Ok(())) if !is_whole_trace_wanted => sample,
                Some(Err(Undecided::Internal)) => None,
                _ => guess.unrolled(MOST_UNROLLED).filter(|it| confirm(it, &[]).is_ok()),
            }
        };
        self.budget().check()?;
        if self.settings.may_guess()
            && let Some(trace) =
                self.with_guesser(|it| it.guess(goal, scope, self.settings.bound, accept))
        {
            self.effort.count_guess();
            return Ok(Reply::Trace(trace));
        }
        let counts = |link| scope.holds(link);
        let (mut events, mut measures) = (goal.events(self.spec), goal.measures(self.spec));
        constraints
            .iter()
            .for_each(|constraint| constraint.add_seeds(self.spec, &mut events, &mut measures));
        let slice = match (scope, self.settings.shortcuts) {
            (Scope::AllBut(_), true) => self.slice(&events, measures, counts, LARGEST_SLICE),
            (Scope::AllBut(_), false) => None,
            (_, true) => self.slice(&events, measures, counts, usize::MAX),
            (_, false) => Some(Slice::whole(self.spec, counts)),
        };
        let is_unaided = |rule: RuleId| unaided.is_some() && ties.waits_on_others(rule);
        let premises = match goal {
            Goal::Continue(_) => {
                let rules = slice.iter().flat_map(|slice| &slice.rules).copied();
                let rules = rules.filter(|&rule| is_unaided(rule)).map(Premise::Unaided);
                self.kept_of_a_situation(slice.as_ref()).into_iter().chain(rules).collect_vec()
            }
            _ => goal.premise().into_iter().collect(),
        };
        let translate = |&premise: &Premise| self.formula(premise, goal).normal();
        let formulas = premises.iter().map(translate).collect_vec();
        let extra = Constraint::formula(constraints, &self.formulas.translation);
        let goals =
            premises.iter().zip(&formulas).map(|(&label, formula)| Input { label, formula });
        let goals =
            goals.chain(extra.iter().map(|formula| Input { label: Premise::Question, formula }));
        let is_left_out = |premise| match premise {
            Premise::Rule(rule) => !scope.holds(Link::Rule(rule)) || is_unaided(rule),
            _ => false,
        };
        let solution =
            match self.solve(goals.collect(), slice.as_ref(), Ending::Closed, &is_left_out)? {
                solve::Answer::Solution(solution) => solution,
                solve::Answer::Refuted(refutation) => return Ok(Reply::NoTrace(refutation)),
            };
        let trace = self.trace_of(&solution, slice.as_ref(), situation)?;
        confirm(&trace, &[])?;
        Ok(Reply::Trace(trace))
    }

    pub(super) fn with_guesser<T>(&self, work: impl FnOnce(&Guesser) -> T) -> T {
        let resting_measures = &|| self.resting_measures().map(<[_]>::to_vec);
        let (spec, graph, ties) = (self.spec, self.graph, &self.formulas.translation.ties);
        work(&Guesser { spec, graph, ties, resting_measures })
    }

    fn slice(
        &self,
        events: &[EventId],
        measures: Vec<MeasureId>,
        counts: impl Fn(Link) -> bool,
        most: usize,
    ) -> Option<Slice> {
        let mut slice = self.graph.slice(events, &counts, most)?;
        // Without resting values, an invariant on any other measure could rule out every trace.
        let measures = self.resting_measures().map(|_| measures);
        self.graph.add_invariants(self.spec, &mut slice, measures, counts);
        Some(slice)
    }

    /// Resting values for the measures that a query leaves out. They satisfy every invariant that does not
    /// read the past.
    fn resting_measures(&self) -> Option<&[(MeasureId, i64)]> {
        let find = || {
            let is_invariant = |id: RelationId| matches!(&self.spec[id].kind, RelationKind::Invariant(it) if !it.reads_the_past());
            let relations = self.spec.relation_ids().filter(|&id| is_invariant(id)).collect();
            let slice = Slice { relations, ..Slice::default() };
            if slice.relations.is_empty() {
                return Some(Vec::new());
            }
            let formula = self.formulas.translation.moments([(&Moment::default(), true)]).normal();
            let goals = vec![Input { label: Premise::Question, formula: &formula }];
            match self.solve(goals, Some(&slice), Ending::Closed, &|_| false).ok()? {
                solve::Answer::Solution(solution) => {
                    let mut trace = self.formulas.translation.vocabulary.trace(&solution)?;
                    Some(trace.states.pop()?.measures)
                }
                solve::Answer::Refuted(_) => None,
            }
        };
        self.cache.at_rest.get_or_init(|| solve::in_batch(find)).as_deref()
    }

    /// The formula of a premise, in a query for this goal.
    pub(super) fn formula(&self, premise: Premise, goal: Goal) -> Formula {
        let translation = &self.formulas.translation;
        match (premise, goal) {
            (Premise::Question, Goal::Scenario(inquiry)) => translation.inquiry(inquiry),
            (Premise::Question, Goal::Block(rule, higher)) => translation.blocked_by(rule, higher),
            (Premise::Question, Goal::Take(route)) => translation.route(route),
            (Premise::Question, Goal::Reach(moment)) => translation.moments([(moment, true)]),
            (Premise::Question, Goal::Disobey(Link::Rule(rule))) => {
                !self.formula(Premise::Rule(rule), goal)
            }
            (Premise::Question, Goal::Disobey(Link::Relation(id))) => {
                !self.formula(Premise::Relation(id), goal)
            }
            (_, Goal::Continue(situation)) => translation.formula(premise, situation),
            _ => translation.formula(premise, &Trace::default()),
        }
    }

    /// A situation with such a clash, and the rules that the clash uses.
    pub(super) fn find_clash(
        &self,
        clash: &Clash,
        constraints: &[Constraint],
    ) -> Result<Option<(Trace, Vec<RuleId>)>, Undecided> {
        self.clash_or_shields(clash, constraints).map(Result::ok)
    }

    /// Like [`Self::find_clash`]. If there is none, it gives the rules that the refutation uses.
    pub(super) fn clash_or_shields(
        &self,
        clash: &Clash,
        constraints: &[Constraint],
    ) -> Result<ClashOrShields, Undecided> {
        let mut seeds =
            clash.rules.iter().flat_map(|&rule| Goal::Break(rule).events(self.spec)).collect_vec();
        let ties = &self.formulas.translation.ties;
        seeds.extend(seeds.iter().flat_map(|&event| ties.rivals(event)).collect_vec());
        let mut measures = Vec::new();
        constraints
            .iter()
            .for_each(|constraint| constraint.add_seeds(self.spec, &mut seeds, &mut measures));
        let slice =
            self.settings.shortcuts.then(|| self.slice(&seeds, measures, |_| true, LARGEST_SLICE));
        let slice = slice.flatten();
        let ending =
            Input { label: Premise::Ending, formula: self.formulas.shared(Premise::Ending) };
        let extra = Constraint::formula(constraints, &self.formulas.translation);
        let has_clash = self.formulas.translation.clash(clash).normal();
        let formula = Formula::all([has_clash].into_iter().chain(extra));
        let goals = vec![ending, Input { label: Premise::Question, formula: &formula }];
        let is_left_out = |premise| matches!(premise, Premise::NotLast(event) if clash.last_events.contains(&event));
        let solution = match self.solve(goals, slice.as_ref(), Ending::Open, &is_left_out)? {
            solve::Answer::Solution(solution) => solution,
            solve::Answer::Refuted(refutation) => {
                let formula_of = |premise| match premise {
                    Premise::Question => formula.clone(),
                    _ => self.formulas.shared(premise).clone(),
                };
                let shields = refutation.core().filter_map(|premise| match premise {
                    Premise::RuleSoFar(rule) => Some(rule),
                    _ => None,
                });
                return self.make_sure(&refutation, formula_of).map(|()| Err(shields.collect()));
            }
        };
        let situation = self.trace_of(&solution, slice.as_ref(), &Trace::default())?;
        let replay = self.replayer.replay(&situation, Ending::Open);
        verdict_on(&replay, Scope::ALL.is_obeyed(&replay))?;
        let used = self.formulas.translation.vocabulary.rules_used(&solution);
        Ok(Ok((situation, used.into_iter().sorted().collect())))
    }

    /// Makes sure that a refutation is right, where no proof of it is needed.
    pub(super) fn make_sure(
        &self,
        refutation: &Refutation<Premise>,
        formula_of: impl Fn(Premise) -> Formula,
    ) -> Result<(), Undecided> {
        if refutation.is_from_z3 { Ok(()) } else { self.certify(refutation, formula_of).map(drop) }
    }

    pub(super) fn certify(
        &self,
        refutation: &Refutation<Premise>,
        formula_of: impl Fn(Premise) -> Formula,
    ) -> Result<Option<Certified<Premise>>, Undecided> {
        let signature = &self.formulas.translation.vocabulary.signature;
        refutation.certify(signature, formula_of, &self.budget())
    }

    /// Shrinks a trace as far as it still answers the question.
    pub fn smallest(
        &self,
        trace: Trace,
        goal: Goal,
        scope: Scope,
        constraints: &[Constraint],
    ) -> Trace {
        let budget = self.budget();
        let answers = |it: &Replay| {
            goal.is_reached(it) && scope.is_obeyed(it) && Constraint::all_hold(constraints, it)
        };
        shrink(self.spec, trace, &|it| {
            budget.check().is_ok() && self.replays(it, Ending::Closed, answers)
        })
    }

    /// Whether a replay of the trace passes a test.
    pub fn replays(
        &self,
        trace: &Trace,
        ending: Ending,
        test: impl FnOnce(&Replay) -> bool,
    ) -> bool {
        let replay = self.replayer.replay(trace, ending);
        verdict_on(&replay, test(&replay)).is_ok()
    }

    /// The trace of a solution. Measures outside the slice keep their values from the situation,
    /// and take their resting values after it.
    fn trace_of(
        &self,
        solution: &Structure,
        slice: Option<&Slice>,
        situation: &Trace,
    ) -> Result<Trace, Undecided> {
        let mut trace =
            self.formulas.translation.vocabulary.trace(solution).ok_or(Undecided::Solver)?;
        let Some(slice) = slice.filter(|it| it.measures.len() < self.spec.measures.len()) else {
            return Ok(trace);
        };
        for state in &mut trace.states {
            let kept = situation.state_at(state.time.into()).map(|kept| &kept.measures[..]);
            for &(measure, value) in kept.or_else(|| self.resting_measures()).unwrap_or_default() {
                if slice.measures.binary_search(&measure).is_err() {
                    state.set(measure, value);
                }
            }
        }
        Ok(trace)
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
        let whole = if ending == Ending::Open {
            &self.cache.all_for_situations
        } else {
            &self.cache.all_for_traces
        };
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

    /// The premises that make a trace agree with a situation on all that a slice can read.
    fn kept_of_a_situation(&self, slice: Option<&Slice>) -> Vec<Premise> {
        let whole = slice.is_none().then(|| Slice::whole(self.spec, |_| false));
        let slices = || slice.into_iter().chain(&whole);
        let events = slices().flat_map(|it| &it.events).copied().map(Premise::EventKept);
        let measures = slices().flat_map(|it| &it.measures).copied().map(Premise::MeasureKept);
        std::iter::once(Premise::StatesKept).chain(events).chain(measures).collect()
    }
}

/// Whether a trace can be trusted, given the test that its replay has just passed or failed.
fn verdict_on(replay: &Replay, passed: bool) -> Result<(), Undecided> {
    match (replay.reader.overflowed(), passed && replay.trace.is_well_ordered()) {
        (true, _) => Err(Undecided::Solver),
        (false, false) => Err(Undecided::Internal),
        (false, true) => Ok(()),
    }
}
