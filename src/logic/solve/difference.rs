//! Difference constraints, `x - y <= c`, kept at their least solution as they come and go.

use std::collections::VecDeque;

use super::linear::Linear;
use super::problem::Literal;
use crate::logic::fol::Int;

/// Node 0 stands for the number zero, and node `u + 1` for unknown `u`.
type Node = usize;

/// The constraint `to >= from + gain`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    from: Node,
    to: Node,
    gain: Int,
}

impl Edge {
    /// The edge for `sum <= 0`, if that is a difference constraint.
    pub fn of(sum: &Linear) -> Option<Edge> {
        let (from, to) = match sum.terms[..] {
            [(x, 1)] => (x.index() + 1, 0),
            [(x, 1), (y, -1)] => (x.index() + 1, y.index() + 1),
            _ => return None,
        };
        Some(Edge { from, to, gain: sum.constant })
    }

    pub fn negated(self) -> Edge {
        Edge { from: self.to, to: self.from, gain: 1 - self.gain }
    }
}

/// A state of the constraints that [`Differences::undo`] can go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    edges: usize,
    raises: usize,
}

#[derive(Default)]
pub(super) struct Differences {
    height: Vec<Int>,
    /// For each node, the latest edge that leaves it.
    latest: Vec<Option<usize>>,
    /// Each edge, why it holds, and the edge before it that leaves the same node.
    edges: Vec<(Edge, Literal, Option<usize>)>,
    /// Each node that was raised, with its height before, so that the raise can be undone.
    raises: Vec<(Node, Int)>,
    /// The edge that last raised each node.
    raised_by: Vec<usize>,
    queue: VecDeque<usize>,
}

impl Differences {
    pub fn grow(&mut self, unknowns: usize) {
        self.height.resize(unknowns + 1, 0);
        self.latest.resize(unknowns + 1, None);
        self.raised_by.resize(unknowns + 1, 0);
    }

    pub fn mark(&self) -> Mark {
        Mark { edges: self.edges.len(), raises: self.raises.len() }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (edge, _, earlier) in self.edges.drain(mark.edges..).rev() {
            self.latest[edge.from] = earlier;
        }
        for (node, height) in self.raises.drain(mark.raises..).rev() {
            self.height[node] = height;
        }
    }

    pub fn is_met(&self, edge: Edge) -> bool {
        self.height[edge.to] >= self.height[edge.from] + edge.gain
    }

    /// Adds a constraint. If it closes a cycle that no numbers satisfy, nothing changes, and the
    /// error has the reasons of that cycle's constraints.
    pub fn add(&mut self, new: Edge, reason: Literal) -> Result<(), Vec<Literal>> {
        let mark = self.mark();
        self.edges.push((new, reason, self.latest[new.from].replace(mark.edges)));
        self.queue.clear();
        self.queue.push_back(mark.edges);
        while let Some(index) = self.queue.pop_front() {
            let edge = self.edges[index].0;
            if self.is_met(edge) {
                continue;
            }
            if edge.to == new.from {
                let cycle = self.path_back(index, mark.edges);
                self.undo(mark);
                return Err(cycle);
            }
            self.raises.push((edge.to, self.height[edge.to]));
            self.height[edge.to] = self.height[edge.from] + edge.gain;
            self.raised_by[edge.to] = index;
            let leaving = std::iter::successors(self.latest[edge.to], |&next| self.edges[next].2);
            self.queue.extend(leaving);
        }
        Ok(())
    }

    fn path_back(&self, from: usize, to: usize) -> Vec<Literal> {
        let before =
            |&index: &usize| (index != to).then(|| self.raised_by[self.edges[index].0.from]);
        std::iter::successors(Some(from), before).map(|index| self.edges[index].1).collect()
    }

    /// A value for each unknown. A value is negative only where the constraints force it to be.
    pub fn solution(&mut self) -> Vec<Int> {
        let mark = self.mark();
        for node in 1..self.height.len() {
            if self.height[node] < self.height[0] {
                // A failure only means that this unknown has to stay negative.
                let _ = self.add(Edge { from: 0, to: node, gain: 0 }, Literal::TRUE);
            }
        }
        let values = self.height[1..].iter().map(|height| height - self.height[0]).collect();
        self.undo(mark);
        values
    }
}
