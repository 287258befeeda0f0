//! A few rules and relations as a finite automaton that reads one second at a time.
//!
//! `docs/automaton.md` explains the construction. From the bottom up:
//!
//! - A *letter* is one second's events and measures. Sets of letters are decision diagrams.
//! - A *signal* is one more variable of a letter, whose value a *memory* of earlier seconds fixes: a
//!   condition on the past, or whether a higher rule is in the way.
//! - A *shape* is what is left of a firing, apart from the time to its next deadline: its *timer*.
//! - A *location* lists the shapes that are present, and a *position* adds the timers' values.
//! - A *cell* is a set of timer values. A [`Graph`] has a node for each location and cell, so its
//!   size does not depend on how long the deadlines are.

mod alphabet;
mod bdd;
mod cell;
mod graph;
mod locate;
mod location;
mod measures;
mod member;
mod memory;
mod position;
mod probe;
mod relation;
mod rule;
mod shape;
mod signal;
mod solve;
mod wait;
mod work;

pub(super) use alphabet::Letter;
pub(super) use bdd::{Bdd, Vars};
pub(super) use cell::{COUNTABLE, Precision};
pub(super) use graph::{Graph, NodeId};
pub(super) use locate::Locator;
pub(super) use location::Mode;
pub(super) use measures::may_be_empty;
pub(super) use member::Member;
pub(super) use position::Position;
pub(super) use shape::{Automaton, Outcome, ShapeId, Source, View};
pub(super) use signal::MemoryId;
pub(super) use solve::{Objective, Region};
pub(super) use work::Work;
