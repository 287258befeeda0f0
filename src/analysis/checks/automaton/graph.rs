//! The locations and cells that have been reached, and the moves between them.
//!
//! A move of a node can lead to several nodes, since a cell stands for many values of the timers.
//! Every second of a real trace follows a move to one of its targets.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{Cell, Precision};
use super::location::{Location, Mode, Moves, NextQueue, Queue, Timer};
use super::member::Member;
use super::position::Position;
use super::shape::Automaton;
use crate::base::unknown::Undecided;

const MOST_TIMERS: usize = 64;

pub(crate) type NodeId = usize;

#[derive(Clone)]
pub(crate) struct Node {
    pub location: Location,
    pub cell: Cell,
    /// `None` until the node is expanded.
    pub moves: Option<Rc<Moves>>,
    /// For each move, the nodes that it may lead to.
    pub targets: Vec<SmallVec<[u32; 4]>>,
}

#[derive(Clone)]
pub(crate) struct Graph {
    /// Sorted.
    pub members: Vec<Member>,
    pub precision: Precision,
    pub nodes: Vec<Node>,
    mode: Mode,
    ids: FxHashMap<(Location, Cell), NodeId>,
    /// By location, and by the timers that are due as a set of bits.
    moves: FxHashMap<(Location, u64), Rc<Moves>>,
}

impl Graph {
    pub fn new(members: &[Member], precision: &Precision, mode: Mode) -> Self {
        let (members, precision) = (members.to_vec(), precision.clone());
        let (nodes, ids, moves) = Default::default();
        Graph { members, precision, nodes, mode, ids, moves }
    }

    fn node(&mut self, location: Location, cell: Cell) -> NodeId {
        *self.ids.entry((location, cell)).or_insert_with_key(|(location, cell)| {
            let (location, cell) = (location.clone(), cell.clone());
            self.nodes.push(Node { location, cell, moves: None, targets: Vec::new() });
            self.nodes.len() - 1
        })
    }

    /// The location and the cell that hold a position.
    fn place_of(&self, position: &Position) -> (Location, Cell) {
        let (location, values) = self.tracked(position);
        (location, self.precision.cell_of(&values))
    }

    /// After how many seconds in which nothing happens a timer takes a position to another node.
    pub fn steady_for(&self, position: &Position) -> Option<i64> {
        self.tracked(position).1.into_iter().map(|it| self.precision.steady_for(it)).min()
    }

    /// The location of a position, and the values of the timers that it tracks.
    fn tracked(&self, position: &Position) -> (Location, Vec<i64>) {
        let (mut location, mut values) = (Vec::new(), Vec::new());
        for (shape, timers) in position.queues() {
            let has_gap = timers.len() > 2 && self.precision != Precision::Exact;
            let tracked = if has_gap { &[timers[0], timers[timers.len() - 1]] } else { timers };
            location.push(Queue { shape, timers: tracked.len().min(255) as u8, has_gap });
            values.extend(tracked);
        }
        (location, values)
    }

    pub fn add(&mut self, position: &Position) -> NodeId {
        let (location, cell) = self.place_of(position);
        self.node(location, cell)
    }

    pub fn find(&self, position: &Position) -> Option<NodeId> {
        self.ids.get(&self.place_of(position)).copied()
    }

    /// The node that has what a node of another graph has of this graph's members.
    pub fn project(&mut self, node: &Node, automaton: &Automaton) -> NodeId {
        let is_kept = |it: &Queue| self.members.contains(&automaton.shape(it.shape).member);
        let timers = node.location.iter().flat_map(|it| vec![is_kept(it); it.timers.into()]);
        let cell = self.precision.project(&node.cell, &timers.positions(|it| it).collect_vec());
        self.node(node.location.iter().copied().filter(is_kept).collect(), cell)
    }

    pub fn expand(
        &mut self,
        id: NodeId,
        automaton: &mut Automaton,
    ) -> Result<Rc<Moves>, Undecided> {
        if let Some(moves) = &self.nodes[id].moves {
            return Ok(moves.clone());
        }
        let (location, cell) = (self.nodes[id].location.clone(), self.nodes[id].cell.clone());
        let start = |automaton: &Automaton, shape| automaton.shape(shape).timer.unwrap_or(0);
        let starts =
            location.iter().flat_map(|it| vec![start(automaton, it.shape); it.timers.into()]);
        let starts = starts.collect_vec();
        (starts.len() <= MOST_TIMERS).then_some(()).ok_or(Undecided::Bound)?;
        let is_due = |timer| self.precision.is_due(&cell, timer);
        let due = (0..starts.len() as u8).filter(|&it| is_due(it)).map(|it| 1 << it).sum();
        let is_exact = self.precision == Precision::Exact;
        let moves = match self.moves.get(&(location.clone(), due)) {
            Some(known) => known.clone(),
            None => {
                Rc::new(automaton.moves(&self.members, &location, &is_due, self.mode, !is_exact)?)
            }
        };
        self.moves.insert((location.clone(), due), moves.clone());
        automaton.work.spend(8 + starts.len().pow(if is_exact { 1 } else { 3 }) / 4)?;
        let is_older = |it: &Queue| {
            let shape = automaton.shape(it.shape);
            matches!(shape.member, Member::Memory(_)) && shape.ways.is_empty() && shape.rank > 1
        };
        let zone =
            if is_exact { None } else { self.precision.zone(&cell, &location, &starts, is_older) };
        for queues in moves.moves.iter().map(|it| &it.queues) {
            let timers = queues.iter().flat_map(|queue| {
                let start = start(automaton, queue.shape);
                queue.timers.iter().map(move |&timer| (timer, start))
            });
            let cells = if is_exact {
                let value = |(timer, start)| match timer {
                    Timer::Kept(it) => cell[usize::from(it)] - 1,
                    _ => start,
                };
                vec![timers.map(value).collect()]
            } else {
                let next = zone.as_ref().and_then(|zone| zone.after(&timers.collect_vec()));
                next.map_or(Ok(Vec::new()), |it| self.precision.cells(it, automaton.work))?
            };
            let places = locations(queues).into_iter().cartesian_product(cells);
            let targets: SmallVec<_> =
                places.map(|(it, cell)| self.node(it, cell) as u32).collect();
            automaton.work.spend(4 * targets.len())?;
            self.nodes[id].targets.push(targets);
        }
        self.nodes[id].moves = Some(moves.clone());
        Ok(moves)
    }
}

/// One for each way in which the gaps that are not known can turn out.
fn locations(queues: &[NextQueue]) -> Vec<Location> {
    let queue = |it: &NextQueue| Queue {
        shape: it.shape,
        timers: it.timers.len() as u8,
        has_gap: it.has_gap == Some(true),
    };
    let mut all = vec![queues.iter().map(queue).collect_vec()];
    for place in queues.iter().positions(|it| it.has_gap.is_none()) {
        let count = all.len();
        all.extend_from_within(..);
        all[count..].iter_mut().for_each(|location| location[place].has_gap = true);
    }
    all
}
