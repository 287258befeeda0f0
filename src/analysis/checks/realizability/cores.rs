//! Finds every core among some rules: each set that is not realizable, and from which none can be
//! dropped.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::checks::automaton::{
    Automaton, Graph, Member, Mode, Objective, Position, Precision, Work,
};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::findings::Core;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::spec::RuleId;

pub(super) const MOST_CORES: usize = 50;

/// What it counts as to sort out one rule of a set.
const WORK_FOR_A_RULE: usize = 30;

type Rules = Vec<RuleId>;

struct Solver<'s, 'e> {
    relevance: &'s Relevance<'s, 'e>,
    automaton: Automaton<'s>,
    /// Only where a measured window is sampled, which can show a loss but not a win.
    strengthened: Option<Automaton<'s>>,
    known: FxHashMap<Rules, Result<bool, Undecided>>,
}

/// Which of some objectives is reached from a position, if one can be shown to be.
pub(super) fn winner(
    position: &Position,
    members: &[Member],
    objectives: &[Objective],
    automaton: &mut Automaton,
) -> Result<Option<Objective>, Undecided> {
    for precision in Precision::ladder(&automaton.alphabet.durations) {
        let mut graph = Graph::new(members, &precision, Mode::Run);
        let start = graph.add(position);
        for &objective in objectives {
            if graph.prove(&[start], objective, automaton)?.has(start) {
                return Ok(Some(objective));
            }
        }
    }
    Ok(None)
}

impl Solver<'_, '_> {
    fn is_realizable(&mut self, part: &[RuleId]) -> Result<bool, Undecided> {
        let links = self.relevance.with_relations(part.iter().map(|&it| Link::Rule(it)));
        let members = self.automaton.members(&links, part);
        let from_the_start = |objectives: &[Objective], automaton: &mut Automaton| {
            winner(&Position::first(&members, automaton), &members, objectives, automaton)
        };
        let winner = from_the_start(&[Objective::Obey, Objective::Defeat], &mut self.automaton)?;
        let winner = match &mut self.strengthened {
            Some(harder) if winner != Some(Objective::Defeat) => {
                from_the_start(&[Objective::Obey], harder)?
            }
            _ => winner,
        };
        winner.map(|it| it == Objective::Obey).ok_or(Undecided::Bound)
    }

    /// Some of the rules that are not realizable, or `None` if all together are.
    fn lost_among(&mut self, rules: &[RuleId]) -> Result<Option<Rules>, Undecided> {
        self.automaton.work.spend(WORK_FOR_A_RULE * rules.len())?;
        let mut outcome = Ok(None);
        for part in self.relevance.parts(rules).into_iter().sorted_by_key(Vec::len) {
            let known = self.known.get(&part).copied().unwrap_or_else(|| self.is_realizable(&part));
            self.known.insert(part.clone(), known);
            match known {
                Ok(true) => {}
                Ok(false) => return Ok(Some(part)),
                Err(why) => outcome = Err(why),
            }
        }
        outcome
    }

    fn shrink(&mut self, mut rules: Rules) -> Core {
        let mut undecided = Vec::new();
        for rule in rules.clone().into_iter().rev() {
            let rest = rules.iter().copied().filter(|&it| it != rule).collect_vec();
            match (rest.len() < rules.len()).then(|| self.lost_among(&rest)) {
                Some(Ok(Some(fewer))) => rules = fewer,
                Some(Err(_)) => undecided.push(rule),
                Some(Ok(None)) | None => {}
            }
        }
        Core { may_be_smaller: undecided.iter().any(|it| rules.contains(it)), rules, play: None }
    }
}

/// Adds the cores among `rules`, and fails if there may be more. It looks in the `likely` sets first.
pub(super) fn find(
    engine: &Engine,
    rules: &[RuleId],
    likely: &[&[RuleId]],
    relevance: &Relevance,
    work: &Work,
    cores: &mut Vec<Core>,
) -> Result<(), Undecided> {
    let members = relevance.with_relations(rules.iter().map(|&it| Link::Rule(it)));
    let automaton = Automaton::new(engine, &members, work)?;
    let strengthened =
        automaton.alphabet.is_sampled.then(|| Automaton::new(engine, &members, work));
    let strengthened = strengthened.transpose()?.map(Automaton::strengthened);
    let mut solver = Solver { relevance, automaton, strengthened, known: FxHashMap::default() };
    for &set in likely {
        if cores.iter().all(|core| !core.rules.iter().all(|it| set.contains(it)))
            && let Ok(Some(lost)) = solver.lost_among(set)
        {
            cores.push(solver.shrink(lost));
        }
    }
    // A further core lacks a rule of each core that is known. So this tries each way of leaving such
    // rules out, the smallest first (Reiter's hitting-set tree).
    let (mut waiting, mut seen) = (VecDeque::from([Rules::new()]), FxHashSet::default());
    let (mut enough, mut outcome) = (Vec::<Rules>::new(), Ok(()));
    while let Some(left_out) = waiting.pop_front() {
        work.spend(1 + enough.len() + cores.len())?;
        if enough.iter().any(|fewer| fewer.iter().all(|it| left_out.contains(it))) {
            continue;
        }
        let is_left = |core: &&Core| core.rules.iter().all(|it| !left_out.contains(it));
        if !cores.iter().any(|it| is_left(&it)) {
            (cores.len() <= MOST_CORES).then_some(()).ok_or(Undecided::Bound)?;
            match solver.lost_among(
                &rules.iter().copied().filter(|it| !left_out.contains(it)).collect_vec(),
            ) {
                Ok(Some(lost)) => cores.push(solver.shrink(lost)),
                Ok(None) => enough.push(left_out.clone()),
                Err(why) => outcome = Err(why),
            }
        }
        let smallest = cores.iter().filter(is_left).min_by_key(|it| it.rules.len());
        for &rule in smallest.into_iter().flat_map(|it| &it.rules) {
            let more = left_out.iter().copied().chain([rule]).sorted().collect_vec();
            waiting.extend(seen.insert(more.clone()).then_some(more));
        }
    }
    if cores.iter().any(|it| it.may_be_smaller) { Err(Undecided::Bound) } else { outcome }
}
