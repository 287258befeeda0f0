//! Shapes, and the table of what each letter makes of each.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::alphabet::Alphabet;
use super::bdd::Bdd;
use super::work::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::base::ids::index_type;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{ObligationId, Way};
use crate::sleec::spec::{EventId, RelationKind, Spec};

index_type!(ShapeId);

/// The longest time that a timer holds.
pub(super) const LONGEST: i128 = 1 << 56;
/// What is left of a firing, or what a relation remembers.
pub(crate) struct Shape<'a> {
    pub member: Link,
    /// For a rule. Their times count from the second in which the timer is due.
    pub ways: Vec<Way<'a>>,
    /// The value with which the timer started. `None` if there is no timer.
    pub timer: Option<i64>,
    pub keeps: Keeps,
}

/// Which of several firings with one shape can matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeps {
    Oldest,
    Newest,
    All,
}

impl Shape<'_> {
    /// Whether it is met if nothing more happens.
    pub fn can_end(&self) -> bool {
        self.ways.is_empty() || self.ways.iter().any(|way| !way.duty.is_demand())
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
}

/// What reads a second.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A rule that may fire, or a relation as far as it needs no memory.
    Member(Link),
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

type WayKey = (ObligationId, Option<i128>, Option<i128>);
/// Shapes with different parents are kept apart, so that each has its timers in the order of arrival.
type ShapeKey = (Link, Vec<WayKey>, Option<i64>, Option<ShapeId>);
pub(crate) type Outcomes = Rc<[(Bdd, Outcome)]>;

pub(crate) struct Automaton<'a> {
    pub spec: &'a Spec,
    pub alphabet: Alphabet<'a>,
    pub work: &'a Work<'a>,
    /// The events that a continuation may not count on as an `until`.
    pub(super) uncounted: Vec<EventId>,
    /// Whether each measured window is replaced by the hardest that it could be.
    pub(super) is_strengthened: bool,
    shapes: Vec<Shape<'a>>,
    ids: FxHashMap<ShapeKey, ShapeId>,
    outcomes: FxHashMap<(Source, View), Outcomes>,
}

pub(super) fn times(way: &Way) -> impl Iterator<Item = i128> + use<> {
    [way.opens, way.due].into_iter().flatten().filter(|&time| time != i128::MAX)
}

pub(super) fn key(way: &Way) -> WayKey {
    (way.duty.id, way.opens, way.due)
}

impl<'a> Automaton<'a> {
    pub fn new(
        engine: &'a Engine,
        members: &[Link],
        work: &'a Work<'a>,
    ) -> Result<Self, Undecided> {
        let (alphabet, ties) =
            (Alphabet::new(engine, members, work)?, &engine.formulas.translation.ties);
        Ok(Automaton {
            uncounted: alphabet.events().filter(|&it| !ties.can_count_on(it)).collect(),
            spec: engine.spec,
            alphabet,
            work,
            is_strengthened: false,
            shapes: Vec::new(),
            ids: FxHashMap::default(),
            outcomes: FxHashMap::default(),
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

    /// What a relation remembers before the first second: that an event has not happened yet.
    pub fn first_shape(&mut self, member: Link) -> Option<ShapeId> {
        let Link::Relation(id) = member else { return None };
        matches!(self.spec[id].kind, RelationKind::HappenBefore(..))
            .then(|| self.intern(member, Vec::new(), None, None))
    }

    pub(super) fn intern(
        &mut self,
        member: Link,
        ways: Vec<Way<'a>>,
        timer: Option<i64>,
        parent: Option<ShapeId>,
    ) -> ShapeId {
        *self.ids.entry((member, ways.iter().map(key).collect(), timer, parent)).or_insert_with(
            || {
                let timed = || ways.iter().filter(|way| times(way).next().is_some());
                let is_plain_demand = |it: &Way| it.duty.is_demand() && it.duty.fallback.is_none();
                let keeps = match timed().all(|way| way.opens.is_none()) {
                    true if timed().all(|way| !way.duty.is_demand()) => Keeps::Newest,
                    true if timed().all(is_plain_demand) => Keeps::Oldest,
                    _ => Keeps::All,
                };
                self.shapes.push(Shape { member, ways, timer, keeps });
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
            Link::Rule(id) => self.of_rule(id, source, view)?,
            Link::Relation(id) => self.of_relation(id, source)?,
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
