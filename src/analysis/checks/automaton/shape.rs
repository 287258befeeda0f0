//! Shapes, and the table of what each letter makes of each.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::alphabet::Alphabet;
use super::bdd::Bdd;
use super::member::Member;
use super::signal::{Memory, Signal};
use super::work::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::base::ids::index_type;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{Keeps, ObligationId, Stance, Way};
use crate::sleec::spec::{EventId, RelationKind, Spec};

index_type!(ShapeId);

/// The longest time that a timer holds.
pub(super) const LONGEST: i128 = 1 << 56;
/// What is left of a firing, or what a relation or a memory remembers.
#[derive(Clone)]
pub(crate) struct Shape<'a> {
    pub member: Member,
    /// For a rule, or what one has in force. Their times count from the second in which the timer is due.
    pub ways: Vec<Way<'a>>,
    /// The value with which the timer started. `None` if there is no timer.
    pub timer: Option<i64>,
    pub keeps: Keeps,
    /// One more than that of the shape that it came from. Of a memory's occurrences, the newest has 1.
    pub rank: i64,
}

impl Shape<'_> {
    /// Whether it is met if nothing more happens.
    pub fn can_end(&self) -> bool {
        self.member.rule().is_none() || self.ways.iter().any(|way| way.can_end())
    }

    /// Whether it is a demand with no deadline.
    pub fn is_eventuality(&self) -> bool {
        self.timer.is_none() && !self.can_end()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Outcome {
    Broken,
    Done,
    /// It has this shape, whose timer starts now.
    Starts(ShapeId),
    /// It has this shape, and its timer runs on.
    Continues(ShapeId),
    /// It leaves several shapes, which [`Automaton::pieces`] lists.
    Splits(usize),
}

/// What reads a second.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A rule that may fire, or any other member as far as it needs no earlier second.
    Member(Member),
    /// With whether its timer is due.
    Shape(ShapeId, bool),
}

/// How a second is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Whole,
    /// More events may be added, so no demand fails yet.
    Open,
    /// An `until` event that a continuation may not count on has an effect only if it is given.
    Unaided,
}

pub(super) type WayKey = (ObligationId, Option<i128>, Option<i128>, i128, Stance);
/// Shapes with different parents are kept apart, so that each has its timers in the order of arrival.
type ShapeKey = (Member, Vec<WayKey>, Option<i64>, Option<ShapeId>);
pub(crate) type Outcomes = Rc<[(Bdd, Outcome)]>;

#[derive(Clone)]
pub(crate) struct Automaton<'a> {
    pub spec: &'a Spec,
    pub alphabet: Alphabet<'a>,
    pub work: &'a Work<'a>,
    /// The events that a continuation may not count on as an `until`.
    pub(super) uncounted: Vec<EventId>,
    /// Whether each measured window is replaced by the hardest that it could be.
    pub(super) is_strengthened: bool,
    pub(super) shapes: Vec<Shape<'a>>,
    ids: FxHashMap<ShapeKey, ShapeId>,
    outcomes: FxHashMap<(Source, View), Outcomes>,
    splits: Vec<Vec<Outcome>>,
    pub(super) raised: FxHashMap<(Signal, Source, View), Bdd>,
}

pub(super) fn key(way: &Way) -> WayKey {
    (way.duty.id, way.opens, way.due, way.period, way.stance)
}

impl<'a> Automaton<'a> {
    pub fn new(engine: &'a Engine, links: &[Link], work: &'a Work<'a>) -> Result<Self, Undecided> {
        let (alphabet, ties) =
            (Alphabet::new(engine, links, work)?, &engine.formulas.translation.ties);
        Ok(Automaton {
            uncounted: alphabet.events().filter(|&it| !ties.can_count_on(it)).collect(),
            spec: engine.spec,
            alphabet,
            work,
            is_strengthened: false,
            shapes: Vec::new(),
            ids: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            splits: Vec::new(),
            raised: FxHashMap::default(),
        })
    }

    /// Makes each measured demand due as its window opens, and each measured prohibition endless.
    /// Whoever obeys those obeys the rules as they are written.
    pub fn strengthened(self) -> Self {
        Automaton { is_strengthened: true, ..self }
    }

    pub fn shape(&self, id: ShapeId) -> &Shape<'a> {
        &self.shapes[id.index()]
    }

    /// What is remembered before the first second: that an event has not happened yet, or that a state
    /// is true at first.
    pub fn first_shape(&mut self, member: Member) -> Option<ShapeId> {
        let has_one = match member {
            Member::Relation(id) => matches!(self.spec[id].kind, RelationKind::HappenBefore(..)),
            Member::Memory(id) => {
                matches!(self.alphabet.signals.memory(id), Memory::Fluent(it) if it.is_initially_true)
            }
            Member::Rule(_) | Member::Signals(_) => false,
        };
        has_one.then(|| self.intern(member, Vec::new(), None, None))
    }

    /// The outcome that leaves all that these do, each of which starts or continues a shape.
    pub(super) fn together(&mut self, pieces: Vec<Outcome>) -> Outcome {
        if pieces.len() < 2 {
            return pieces.first().copied().unwrap_or(Outcome::Done);
        }
        let known = self.splits.iter().position(|it| *it == pieces);
        Outcome::Splits(known.unwrap_or_else(|| {
            self.splits.push(pieces);
            self.splits.len() - 1
        }))
    }

    /// An outcome as outcomes that do not split.
    pub fn pieces<'o>(&'o self, outcome: &'o Outcome) -> &'o [Outcome] {
        match *outcome {
            Outcome::Splits(place) => &self.splits[place],
            _ => std::slice::from_ref(outcome),
        }
    }

    pub(super) fn intern(
        &mut self,
        member: Member,
        ways: Vec<Way<'a>>,
        timer: Option<i64>,
        parent: Option<ShapeId>,
    ) -> ShapeId {
        *self.ids.entry((member, ways.iter().map(key).collect(), timer, parent)).or_insert_with(
            || {
                let keeps = Keeps::of(&ways);
                let rank = parent.map_or(1, |it| self.shapes[it.index()].rank + 1);
                self.shapes.push(Shape { member, ways, timer, keeps, rank });
                ShapeId::new(self.shapes.len() - 1)
            },
        )
    }

    /// Each thing that can become of a source, with the letters for which it does.
    pub fn outcomes(&mut self, source: Source, view: View) -> Result<Outcomes, Undecided> {
        if let Some(known) = self.outcomes.get(&(source, view)) {
            return Ok(known.clone());
        }
        let member = match source {
            Source::Member(member) => member,
            Source::Shape(id, _) => self.shape(id).member,
        };
        let found = match member {
            Member::Rule(id) => self.of_rule(id, source, view)?,
            Member::Relation(id) => self.of_relation(id, source)?,
            Member::Memory(id) => self.of_memory(id, source, view)?,
            Member::Signals(_) => vec![(Bdd::TRUE, Outcome::Done)],
        };
        let mut merged: Vec<(Bdd, Outcome)> = Vec::new();
        for (letters, outcome) in found.into_iter().filter(|it| it.0 != Bdd::FALSE) {
            match merged.iter_mut().find(|it| it.1 == outcome) {
                Some(same) => same.0 = self.alphabet.bdds.or(same.0, letters),
                None => merged.push((letters, outcome)),
            }
        }
        self.work.check()?;
        Ok(self.outcomes.entry((source, view)).or_insert(merged.into()).clone())
    }

    /// The letters that do not break a source.
    pub fn survives(&mut self, source: Source, view: View) -> Result<Bdd, Undecided> {
        let outcomes = self.outcomes(source, view)?;
        let broken = outcomes.iter().find(|it| it.1 == Outcome::Broken);
        Ok(broken.map_or(Bdd::TRUE, |it| self.alphabet.bdds.not(it.0)))
    }
}
