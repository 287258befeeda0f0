//! Who wins the game of some rules from each position that a run comes to.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::checks::automaton::{
    Automaton, Bdd, COUNTABLE, Graph, Member, Mode, NodeId, Objective, Position, Precision, Region,
    ShapeId,
};
use crate::base::unknown::Undecided;

/// What has been proved so far. It grows with the positions that are asked about.
#[derive(Clone)]
pub(super) struct Game {
    pub members: Vec<Member>,
    /// The coarsest first.
    levels: Vec<Level>,
}

/// The game at one precision.
#[derive(Clone)]
struct Level {
    graph: Graph,
    obeyed: Region,
    defeated: Region,
    /// The nodes that this precision cannot decide.
    open: FxHashSet<NodeId>,
    /// For each eventuality that was asked about, what [`Graph::towards`] gives.
    towards: FxHashMap<ShapeId, FxHashMap<NodeId, Vec<usize>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Prospect {
    /// With the place of the coarsest level that shows it, and the node there.
    Won(usize, NodeId),
    Lost,
    Open,
}

/// A choice among the moves from a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moves {
    /// Those that are known to win, taken as one.
    Winning,
    /// Each that is not known to lose.
    Hopeful,
    /// Those that win and bring this eventuality nearer, taken as one.
    Towards(ShapeId),
}

impl Level {
    fn new(members: &[Member], precision: &Precision) -> Self {
        let (obeyed, defeated, open, towards) = Default::default();
        Level { graph: Graph::new(members, precision, Mode::Run), obeyed, defeated, open, towards }
    }

    fn decide(&mut self, node: NodeId, automaton: &mut Automaton) -> Result<(), Undecided> {
        if self.obeyed.has(node) || self.defeated.has(node) || self.open.contains(&node) {
            return Ok(());
        }
        self.towards.clear();
        self.obeyed = self.graph.prove(&[node], Objective::Obey, automaton)?;
        if !self.obeyed.has(node) {
            self.defeated = self.graph.prove(&[node], Objective::Defeat, automaton)?;
            self.open.extend((!self.defeated.has(node)).then_some(node));
        }
        Ok(())
    }
}

impl Game {
    pub fn new(members: Vec<Member>, automaton: &Automaton) -> Self {
        let ladder = Precision::ladder(&automaton.alphabet.durations);
        Game { levels: ladder.iter().map(|it| Level::new(&members, it)).collect(), members }
    }

    /// How many nodes it holds.
    pub fn size(&self) -> usize {
        self.levels.iter().map(|it| it.graph.nodes.len()).sum()
    }

    /// After an error, here or in another method, the game must not be used any more.
    pub fn judge(
        &mut self,
        position: &Position,
        automaton: &mut Automaton,
    ) -> Result<Prospect, Undecided> {
        for (place, level) in self.levels.iter_mut().enumerate() {
            if level.graph.precision == Precision::Exact
                && position.timers().any(|it| it > COUNTABLE)
            {
                continue;
            }
            let node = level.graph.add(position);
            level.decide(node, automaton)?;
            if level.obeyed.has(node) {
                return Ok(Prospect::Won(place, node));
            } else if level.defeated.has(node) {
                // A loss under harder rules says nothing of the real ones.
                return Ok(if automaton.alphabet.is_sampled {
                    Prospect::Open
                } else {
                    Prospect::Lost
                });
            }
        }
        Ok(Prospect::Open)
    }

    /// For how many idle seconds a position that this level shows to be won surely stays so.
    pub fn steady_for(&self, level: usize, position: &Position) -> Option<i64> {
        self.levels[level].graph.steady_for(position)
    }

    /// The letters of these moves from a position, those that leave least to do first.
    pub fn letters(
        &mut self,
        position: &Position,
        wanted: Moves,
        automaton: &mut Automaton,
    ) -> Result<Vec<Bdd>, Undecided> {
        let (level, node) = match self.judge(position, automaton)? {
            Prospect::Won(level, node) => (level, node),
            // The environment could have won from here, but its pick may have been a mild one.
            Prospect::Lost | Prospect::Open => (0, self.levels[0].graph.add(position)),
        };
        let Level { graph, obeyed, defeated, towards, .. } = &mut self.levels[level];
        let moves = graph.expand(node, automaton)?;
        let all = 0..moves.moves.len();
        let places: Vec<usize> = match wanted {
            Moves::Winning => {
                all.filter(|&it| graph.all_targets(node, it, |it| obeyed.has(it))).collect()
            }
            Moves::Hopeful => {
                all.filter(|&it| !graph.all_targets(node, it, |it| defeated.has(it))).collect()
            }
            Moves::Towards(shape) => {
                if let Entry::Vacant(entry) = towards.entry(shape) {
                    entry.insert(graph.towards(shape, obeyed, automaton)?);
                }
                towards[&shape].get(&node).cloned().unwrap_or_default()
            }
        };
        let letters = places.into_iter().map(|it| moves.moves[it].letters);
        let letters = match wanted {
            Moves::Hopeful => letters.collect(),
            Moves::Winning | Moves::Towards(_) => vec![automaton.alphabet.bdds.any(letters)],
        };
        automaton.work.check().map(|()| letters)
    }
}
