//! Plays the environment's winning strategy against a system.

use rustc_hash::FxHashMap;

use crate::analysis::checks::automaton::{
    Automaton, Bdd, Graph, Letter, Mode, NodeId, Objective, Position, Precision, Region, Vars, Work,
};
use crate::analysis::checks::engine::{Engine, with_engine};
use crate::analysis::checks::findings::{Loss, Phase, Play};
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::{Question, Relevance};
use crate::analysis::checks::settings::{Control, Settings};
use crate::base::unknown::Undecided;
use crate::sleec::spec::{RuleId, Spec};
use crate::sleec::trace::{State, Time, Trace};

/// A play with more turns than this is of no use to a reader.
const MOST_TURNS: usize = 4000;

/// How many nodes near the start are expanded for the sake of a simple play.
const MOST_EXPLORED: usize = 100;

struct Strategy<'s> {
    automaton: Automaton<'s>,
    graph: Graph,
    winning: Region,
    first: Position,
}

impl<'s> Strategy<'s> {
    fn new(
        engine: &'s Engine,
        rules: &[RuleId],
        relevance: &Relevance,
        work: &'s Work,
    ) -> Result<Self, Undecided> {
        let links = relevance.with_relations(rules.iter().map(|&it| Link::Rule(it)));
        let mut automaton = Automaton::new(engine, &links, work)?;
        let members = automaton.members(&links, rules);
        let first = Position::first(&members, &mut automaton);
        for precision in Precision::ladder(&automaton.alphabet.durations) {
            let mut graph = Graph::new(&members, &precision, Mode::Run);
            let start = graph.add(&first);
            // The attempt to win for the system explores breadth first, and so finds short losses.
            graph.prove(&[start], Objective::Obey, &mut automaton)?;
            if graph.prove(&[start], Objective::Defeat, &mut automaton)?.has(start) {
                // A proof follows the picks that press hardest. Simpler ones may win too.
                for node in 0..MOST_EXPLORED {
                    (node < graph.nodes.len())
                        .then(|| graph.expand(node, &mut automaton))
                        .transpose()?;
                }
                let winning = graph.prove(&[start], Objective::Defeat, &mut automaton)?;
                return Ok(Strategy { automaton, graph, winning, first });
            }
        }
        Err(Undecided::Bound)
    }

    /// The environment's pick: the `preferred` one if that wins, or else the simplest that does.
    fn pick(
        &mut self,
        position: &Position,
        preferred: Option<&Letter>,
    ) -> Result<(NodeId, Letter), Undecided> {
        let node = self.graph.find(position).filter(|&it| self.winning.has(it));
        let node = node.ok_or(Undecided::Internal)?;
        let moves = self.graph.expand(node, &mut self.automaton)?;
        let bdds = &mut self.automaton.alphabet.bdds;
        let escapes =
            (0..moves.moves.len()).filter(|&it| !self.winning.allows(&self.graph, node, it));
        let escapes = bdds.any(escapes.map(|it| moves.moves[it].letters));
        let (legal, escapes) =
            (bdds.exists(Vars::SYSTEM, moves.legal), bdds.exists(Vars::SYSTEM, escapes));
        let picks = bdds.and_not(legal, escapes);
        let pick =
            preferred.filter(|it| bdds.holds(picks, it)).cloned().or_else(|| bdds.simplest(picks));
        self.automaton.work.spend(moves.moves.len())?;
        Ok((node, pick.ok_or(Undecided::Internal)?))
    }

    /// The answer that leaves least to do, or if each breaks a rule, the simplest.
    fn best_answer(&mut self, node: NodeId, pick: &Letter) -> Result<Letter, Undecided> {
        let moves = self.graph.expand(node, &mut self.automaton)?;
        let bdds = &mut self.automaton.alphabet.bdds;
        let picked = bdds.cube(Vars::ENVIRONMENT, pick);
        let all = moves.moves.iter().map(|it| it.letters).chain([moves.legal]);
        let answers = all.map(|it| bdds.and(it, picked)).find(|&it| it != Bdd::FALSE);
        self.automaton.work.check()?;
        answers.and_then(|it| bdds.simplest(it)).ok_or(Undecided::Internal)
    }

    /// With `is_steady`, the environment keeps to its last pick for as long as that wins.
    fn play(&mut self, is_steady: bool) -> Result<Option<Play>, Undecided> {
        let (mut position, mut time) = (self.first.clone(), 0);
        let (mut phases, mut seen, mut last) = (Vec::<Phase>::new(), FxHashMap::default(), None);
        let measures = self.automaton.alphabet.measures().collect();
        for _ in 0..MOST_TURNS {
            if let Some(from) = seen.insert((position.clone(), last.clone()), time) {
                let shapes = position.queues().map(|it| self.automaton.shape(it.0));
                let waiting =
                    shapes.filter(|it| it.is_eventuality()).filter_map(|it| it.member.rule());
                let loss = Loss::Endless { from, waiting: waiting.collect() };
                return Ok(Some(Play { phases, loss, measures }));
            }
            let (node, pick) = self.pick(&position, last.as_ref())?;
            let letter = self.best_answer(node, &pick)?;
            last = is_steady.then_some(pick);
            let next = position.after(&letter, &self.graph.members, &mut self.automaton)?;
            let (next, seconds) = match next {
                Ok(next) if next != position => {
                    let is_alike = |it: &Position| self.graph.find(it) == Some(node);
                    let (next, seconds) = position.repeat(next, Time::MAX >> 16, is_alike);
                    (Ok(next), seconds)
                }
                next => (next, 1),
            };
            let state = self.automaton.alphabet.state(&letter, time).ok_or(Undecided::Internal)?;
            match phases.last_mut() {
                Some(it) if it.state == (State { time: it.state.time, ..state.clone() }) => {
                    it.seconds += seconds
                }
                _ => phases.push(Phase { state, seconds }),
            }
            time = time.checked_add(seconds).ok_or(Undecided::Solver)?;
            match next {
                Ok(next) => position = next,
                Err(member) => {
                    let loss = Loss::Broken(member.rule().ok_or(Undecided::Internal)?);
                    return Ok(Some(Play { phases, loss, measures }));
                }
            }
        }
        Ok(None)
    }
}

/// How the environment beats a system that does its best to obey a core.
pub(super) fn tell(
    engine: &Engine,
    core: &[RuleId],
    relevance: &Relevance,
    work: &Work,
) -> Result<Play, Undecided> {
    let mut strategy = Strategy::new(engine, core, relevance, work)?;
    let play = strategy.play(false)?.map_or_else(|| strategy.play(true), |it| Ok(Some(it)))?;
    play.ok_or(Undecided::Bound)
}

/// The run, up to the second that breaks a rule of a core, in which `system` completes each of the
/// environment's picks to a state. It ends early if `system` gives `None`.
pub(crate) fn play_against(
    spec: &Spec,
    core: &[RuleId],
    system: &mut dyn FnMut(State) -> Option<State>,
) -> Result<Trace, Undecided> {
    // The time that `system` takes must not count against the strategy.
    let settings = Settings { timeout: std::time::Duration::MAX, ..Settings::default() };
    with_engine(spec, &settings, Control::default(), |engine| {
        let work = Work::new(usize::MAX, engine.budget());
        let mut strategy =
            Strategy::new(engine, core, &Relevance::new(engine, Question::Game), &work)?;
        let (mut next, mut run) = (Ok(strategy.first.clone()), Trace::default());
        while let Ok(position) = next {
            let (_, pick) = strategy.pick(&position, None)?;
            let picked = strategy.automaton.alphabet.state(&pick, run.states.len() as Time);
            let mut picked = picked.ok_or(Undecided::Internal)?;
            picked.measures.retain(|it| !engine.sides().system_sets(it.0));
            let Some(state) = system(picked) else { break };
            let letter = strategy.automaton.alphabet.letter(Some(&state))?;
            next = position.after(&letter, &strategy.graph.members, &mut strategy.automaton)?;
            run.states.push(state);
        }
        Ok(run)
    })
}
