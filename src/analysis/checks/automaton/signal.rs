//! Which signals some rules and relations read, and what each has to remember.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::analysis::checks::graph::Link;
use crate::base::ids::index_type;
use crate::base::unknown::Undecided;
use crate::sleec::spec::{Condition, EventId, Fluent, LookBack, Obstacle, Past, RuleId, Spec};

index_type!(MemoryId);

#[derive(Clone, Copy)]
pub(crate) enum Memory<'a> {
    Fluent(&'a Fluent),
    /// The newest occurrences of an event, in the last so many seconds or ever.
    Occurrences(EventId, Option<i64>),
    /// Whether a condition held in the last state.
    Before(&'a Condition),
    InForce(Obstacle),
}

/// What tells memories apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Fluent(*const Fluent),
    Occurrences(EventId, Option<i64>),
    Before(*const Condition),
    InForce(Obstacle),
}

impl Memory<'_> {
    fn key(self) -> Key {
        match self {
            Memory::Fluent(it) => Key::Fluent(it),
            Memory::Occurrences(event, length) => Key::Occurrences(event, length),
            Memory::Before(it) => Key::Before(it),
            Memory::InForce(obstacle) => Key::InForce(obstacle),
        }
    }

    /// `None` if the length of the look-back is measured.
    pub fn of_count(counted: &LookBack) -> Option<Self> {
        let length =
            counted.within.as_ref().map_or(Some(None), |it| it.seconds.as_constant().map(Some));
        Some(Memory::Occurrences(counted.event.id, length?))
    }
}

/// One thing that is asked of a memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Signal {
    pub memory: MemoryId,
    /// Of occurrences, whether there are at least so many. Of what is in force, 1 asks whether it is
    /// there for good. Otherwise it is 0.
    pub level: i64,
}

#[derive(Clone, Default)]
pub(crate) struct Signals<'a> {
    memories: Vec<Memory<'a>>,
    ids: FxHashMap<Key, MemoryId>,
    /// Each comes after those that its memory reads.
    pub all: Vec<Signal>,
    /// The memories that each rule or relation rests on.
    pub needs: FxHashMap<Link, BTreeSet<MemoryId>>,
}

impl<'a> Signals<'a> {
    pub fn memory(&self, id: MemoryId) -> Memory<'a> {
        self.memories[id.index()]
    }

    pub fn find(&self, memory: Memory, level: i64) -> Signal {
        Signal { memory: self.ids[&memory.key()], level }
    }

    pub fn of(&self, memory: MemoryId) -> impl Iterator<Item = Signal> {
        self.all.iter().copied().filter(move |it| it.memory == memory)
    }

    pub fn has_obstacles(&self) -> bool {
        self.memories.iter().any(|it| matches!(it, Memory::InForce(_)))
    }

    /// Adds those of a rule or relation.
    pub fn add(&mut self, spec: &'a Spec, link: Link) -> Result<(), Undecided> {
        match link {
            Link::Rule(id) if spec.turns_on_the_future(id) => Err(Undecided::Solver),
            Link::Rule(id) => self.add_rule(spec, id, true, link),
            Link::Relation(id) => spec[id]
                .kind
                .conditions()
                .into_iter()
                .try_for_each(|it| self.add_condition(it, link)),
        }
    }

    fn add_rule(
        &mut self,
        spec: &'a Spec,
        id: RuleId,
        may_give_way: bool,
        reader: Link,
    ) -> Result<(), Undecided> {
        spec[id].conditions().try_for_each(|it| self.add_condition(it, reader))?;
        for duty in spec[id].norm.obligations().into_iter().filter(|_| may_give_way) {
            for &obstacle in &duty.obstacles {
                let is_read_whole = spec[obstacle.rule].norm.has_after_giving_way(&obstacle);
                self.add_rule(spec, obstacle.rule, is_read_whole, reader)?;
                self.add_signal(
                    Memory::InForce(obstacle),
                    (duty.is_demand() && duty.is_endless()).into(),
                    reader,
                );
            }
        }
        Ok(())
    }

    fn add_condition(&mut self, condition: &'a Condition, reader: Link) -> Result<(), Undecided> {
        for past in condition.pasts() {
            match past {
                Past::Fluent(fluent) => self.add_signal(Memory::Fluent(fluent), 0, reader),
                Past::Rises(inner) => self.add_signal(Memory::Before(inner), 0, reader),
                Past::Happened(_) | Past::Count(..) => {
                    let (counted, comparison, constant) =
                        past.as_count().ok_or(Undecided::Internal)?;
                    let memory = Memory::of_count(counted).ok_or(Undecided::Solver)?;
                    let (range, _) = comparison.counts(constant);
                    let levels = [*range.start()].into_iter().chain(range.end().checked_add(1));
                    levels.filter(|&it| it > 0).for_each(|it| self.add_signal(memory, it, reader));
                }
            }
        }
        Ok(())
    }

    fn add_signal(&mut self, memory: Memory<'a>, level: i64, reader: Link) {
        let id = *self.ids.entry(memory.key()).or_insert_with(|| {
            self.memories.push(memory);
            MemoryId::new(self.memories.len() - 1)
        });
        let signal = Signal { memory: id, level };
        if !self.all.contains(&signal) {
            self.all.push(signal);
        }
        self.needs.entry(reader).or_default().insert(id);
    }
}
