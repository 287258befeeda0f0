//! Who wins from each node of a graph.
//!
//! Where a move has several targets, the side that is to be proved the winner has to win from all of
//! them. It may count on one thing in return: no timer runs for ever.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Precision;
use super::graph::{Graph, NodeId};
use super::location::Wait;
use super::shape::{Automaton, ShapeId};
use crate::base::unknown::Undecided;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Objective {
    /// The system breaks no rule, and meets each eventuality at some time.
    Obey,
    /// The environment keeps it from that.
    Defeat,
    /// The system reaches a point at which the trace can end.
    End,
}

/// The nodes from which an objective is reached.
#[derive(Clone, Default)]
pub(crate) struct Region {
    /// Each has a rank, and maybe a wait. From it the winner reaches a lower rank, or else keeps the
    /// rank while the wait goes on.
    ranks: Vec<Option<(usize, Option<Wait>)>>,
}

impl Region {
    pub fn rank(&self, node: NodeId) -> Option<usize> {
        self.ranks.get(node).copied().flatten().map(|it| it.0)
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.rank(node).is_some()
    }

    /// Whether a move of a node is one that the winner's strategy allows.
    pub fn allows(&self, graph: &Graph, node: NodeId, place: usize) -> bool {
        let Some((rank, wait)) = self.ranks[node] else { return false };
        let most = rank + usize::from(wait.is_some_and(|it| graph.goes_on(node, place, it)));
        graph.all_targets(node, place, |it| self.rank(it).is_some_and(|it| it < most))
    }
}

/// The waits with which the side that has an objective wins, if they go on for ever.
fn wins_for_ever(waits: &[Wait], objective: Objective) -> Vec<Wait> {
    let wins = |wait: &Wait| match wait {
        Wait::Oldest(_) | Wait::Newest(_) => true,
        Wait::Eventuality(_) => objective == Objective::Defeat,
        Wait::AllBarred => objective == Objective::Obey,
        Wait::Barred(_) => false,
    };
    waits.iter().copied().filter(wins).collect()
}

impl Graph {
    pub fn all_targets(&self, node: NodeId, place: usize, test: impl Fn(NodeId) -> bool) -> bool {
        self.nodes[node].targets[place].iter().all(|&it| test(it as NodeId))
    }

    fn goes_on(&self, node: NodeId, place: usize, wait: Wait) -> bool {
        self.nodes[node].moves.iter().any(|it| it.moves[place].waits.contains(&wait))
    }

    /// Whether an eventuality does not wait through a move.
    fn ends(&self, node: NodeId, place: usize, eventuality: ShapeId) -> bool {
        let waits = [Wait::Eventuality(eventuality), Wait::Barred(eventuality)];
        !waits.iter().any(|&it| self.goes_on(node, place, it))
    }

    /// For each node from which the system is known to obey, the moves that keep it so and bring an
    /// eventuality nearer.
    pub fn towards(
        &self,
        eventuality: ShapeId,
        obeyed: &Region,
        automaton: &Automaton,
    ) -> Result<FxHashMap<NodeId, Vec<usize>>, Undecided> {
        let open = self.expanded().into_iter().filter(|&it| obeyed.has(it)).collect_vec();
        let meets = |node, place| {
            self.ends(node, place, eventuality)
                && self.all_targets(node, place, |it| obeyed.has(it))
        };
        let (won, waits) =
            (vec![false; self.nodes.len()], wins_for_ever(&self.waits(), Objective::Obey));
        let near = self.attractor(open.clone(), won, Objective::Obey, &meets, &waits, automaton)?;
        let moves = |node: NodeId| {
            let places = 0..self.nodes[node].targets.len();
            (node, places.filter(|&it| meets(node, it) || near.allows(self, node, it)).collect())
        };
        Ok(open.into_iter().map(moves).collect())
    }

    /// Whether the side with the objective can see to it that the move from a node is a good one.
    fn can_force(
        &self,
        node: NodeId,
        objective: Objective,
        is_good: impl Fn(usize) -> bool,
    ) -> bool {
        let mut picks = self.nodes[node].moves.iter().flat_map(|it| &it.picks);
        match objective {
            Objective::Defeat => picks.any(|pick| pick.iter().all(|&it| is_good(it))),
            _ => picks.all(|pick| pick.iter().any(|&it| is_good(it))),
        }
    }

    fn expanded(&self) -> Vec<NodeId> {
        (0..self.nodes.len()).rev().filter(|&it| self.nodes[it].moves.is_some()).collect()
    }

    fn sweep_cost(&self, nodes: &[NodeId]) -> usize {
        1 + nodes.iter().map(|&it| 2 + self.nodes[it].targets.len()).sum::<usize>() / 8
    }

    fn waits(&self) -> Vec<Wait> {
        let all =
            self.nodes.iter().flat_map(|it| &it.moves).unique_by(|&it| std::rc::Rc::as_ptr(it));
        let waits = all.flat_map(|it| &it.moves).flat_map(|it| &it.waits).copied();
        // Exact timers run down by themselves.
        let counts = |it: &Wait| {
            self.precision != Precision::Exact || !matches!(it, Wait::Oldest(_) | Wait::Newest(_))
        };
        waits.filter(counts).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The largest part of some nodes, which are `inside`, from which a good move can be forced.
    fn largest(
        &self,
        mut nodes: Vec<NodeId>,
        inside: &mut [bool],
        objective: Objective,
        is_good: impl Fn(NodeId, usize, &[bool]) -> bool,
        automaton: &Automaton,
    ) -> Result<Vec<NodeId>, Undecided> {
        loop {
            automaton.work.spend(self.sweep_cost(&nodes))?;
            let before = nodes.len();
            nodes.retain(|&node| {
                inside[node] = self.can_force(node, objective, |it| is_good(node, it, inside));
                inside[node]
            });
            if nodes.len() == before {
                return Ok(nodes);
            }
        }
    }

    /// The nodes, among the `open` ones, from which the side with the objective can force the play
    /// into a node that is `won` or through a move that `is_goal`, or else keep a wait going for ever.
    fn attractor(
        &self,
        mut open: Vec<NodeId>,
        won: Vec<bool>,
        objective: Objective,
        is_goal: &dyn Fn(NodeId, usize) -> bool,
        waits: &[Wait],
        automaton: &Automaton,
    ) -> Result<Region, Undecided> {
        let mut region = Region { ranks: won.iter().map(|&it| it.then_some((0, None))).collect() };
        let (mut rank, mut inside) = (0, won);
        loop {
            automaton.work.spend(self.sweep_cost(&open))?;
            let before = rank;
            let is_won = |region: &Region, node, place| {
                is_goal(node, place) || self.all_targets(node, place, |it| region.has(it))
            };
            open.retain(|&node| {
                if !region.has(node)
                    && self.can_force(node, objective, |it| is_won(&region, node, it))
                {
                    rank += 1;
                    (region.ranks[node], inside[node]) = (Some((rank, None)), true);
                }
                !region.has(node)
            });
            for &wait in waits.iter().filter({
                let is_stuck = rank == before;
                move |_| is_stuck
            }) {
                let candidates = open.iter().copied().filter(|&it| !region.has(it)).collect_vec();
                candidates.iter().for_each(|&it| inside[it] = true);
                let is_good = |node, place, inside: &[bool]| {
                    is_won(&region, node, place)
                        || self.goes_on(node, place, wait)
                            && self.all_targets(node, place, |it| inside[it])
                };
                let waiting =
                    self.largest(candidates, &mut inside, objective, is_good, automaton)?;
                rank += usize::from(!waiting.is_empty());
                waiting.into_iter().for_each(|it| region.ranks[it] = Some((rank, Some(wait))));
            }
            if rank == before {
                return Ok(region);
            }
        }
    }

    /// Solves the graph as it is, with each node that is not expanded as won if `is_hopeful`.
    fn solve(
        &self,
        objective: Objective,
        is_hopeful: bool,
        automaton: &Automaton,
    ) -> Result<Region, Undecided> {
        let won = self.nodes.iter().map(|node| {
            is_hopeful && node.moves.is_none()
                || objective == Objective::End && automaton.can_end(&node.location)
        });
        let (won, waits, mut open) = (won.collect_vec(), self.waits(), self.expanded());
        let winning = wins_for_ever(&waits, objective);
        if objective != Objective::Obey {
            return self.attractor(open, won, objective, &|_, _| false, &winning, automaton);
        }
        let eventualities = waits.iter().filter_map(|&it| match it {
            Wait::Eventuality(shape) | Wait::Barred(shape) => Some(shape),
            _ => None,
        });
        let eventualities = eventualities.unique().collect_vec();
        let mut safe = won.clone();
        open.iter().for_each(|&it| safe[it] = true);
        loop {
            let stays = |node, place, safe: &[bool]| self.all_targets(node, place, |it| safe[it]);
            open = self.largest(open, &mut safe, objective, stays, automaton)?;
            let before = open.len();
            for &eventuality in &eventualities {
                let meets =
                    |node, place| self.ends(node, place, eventuality) && stays(node, place, &safe);
                let met = self.attractor(
                    open.clone(),
                    won.clone(),
                    objective,
                    &meets,
                    &winning,
                    automaton,
                )?;
                open.extract_if(.., |&mut it| !met.has(it)).for_each(|it| safe[it] = false);
            }
            if open.len() == before {
                return Ok(Region {
                    ranks: safe.into_iter().map(|it| it.then_some((0, None))).collect(),
                });
            }
        }
    }

    /// Expands the graph until each start is known to be won, or cannot be shown so at this precision.
    ///
    /// It follows every move of the opponent, but at first only the most promising one of its own.
    pub fn prove(
        &mut self,
        starts: &[NodeId],
        objective: Objective,
        automaton: &mut Automaton,
    ) -> Result<Region, Undecided> {
        let (mut width, mut quota) = (1, 8 + 2 * starts.len());
        loop {
            let sure = self.solve(objective, false, automaton)?;
            let mut open = starts.iter().copied().filter(|&it| !sure.has(it)).collect_vec();
            if open.is_empty() {
                return Ok(sure);
            }
            let hoped = self.solve(objective, true, automaton)?;
            open.retain(|&it| hoped.has(it));
            let is_hoped = |node: NodeId| node >= hoped.ranks.len() || hoped.has(node);
            let (mut seen, mut next, mut grown) = (FxHashSet::from_iter(open.clone()), 0, 0);
            let mut is_narrowed = false;
            while let Some(&node) = open.get(next).filter(|_| grown < quota) {
                next += 1;
                if sure.has(node)
                    || objective == Objective::End && automaton.can_end(&self.nodes[node].location)
                {
                    continue;
                }
                grown += usize::from(self.nodes[node].moves.is_none());
                let moves = self.expand(node, automaton)?;
                automaton.work.spend(self.sweep_cost(&[node]))?;
                let is_promising = |place: &&usize| self.all_targets(node, **place, is_hoped);
                let mut followed: Vec<&usize> = Vec::new();
                if objective == Objective::Defeat {
                    let picks =
                        moves.picks.iter().filter(|it| it.iter().all(|it| is_promising(&it)));
                    is_narrowed |= moves.picks.len() > width;
                    followed.extend(picks.take(width).flatten());
                } else {
                    is_narrowed |= moves.picks.iter().any(|it| it.len() > width);
                    followed.extend(
                        moves
                            .picks
                            .iter()
                            .flat_map(|it| it.iter().filter(is_promising).take(width)),
                    );
                }
                let targets = followed.into_iter().flat_map(|&it| &self.nodes[node].targets[it]);
                open.extend(targets.map(|&it| it as NodeId).filter(|&it| seen.insert(it)));
            }
            match (grown, is_narrowed) {
                (0, false) => return Ok(sure),
                (0, true) => width *= 2,
                _ => quota += grown,
            }
        }
    }
}
