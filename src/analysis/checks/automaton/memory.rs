//! Which memories are needed, what one second makes of each, and for which letters it raises its
//! signals.

use itertools::Itertools;

use super::bdd::Bdd;
use super::member::Member;
use super::shape::{Automaton, LONGEST, Outcome, ShapeId, Source, View};
use super::signal::{Memory, MemoryId, Signal};
use crate::analysis::checks::graph::Link;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{InForce, Node, Obligation};
use crate::sleec::spec::{EventRef, Obstacle, RuleId};

impl<'a> Automaton<'a> {
    /// Some rules and relations with the memories that they need, sorted.
    ///
    /// What is left of a rule that is always `obeyed` often is all that it has in force. Its memory is
    /// then left out, which saves a second timer for each of its own.
    pub fn members(&self, links: &[Link], obeyed: &[RuleId]) -> Vec<Member> {
        let signals = &self.alphabet.signals;
        let memories =
            links.iter().flat_map(|it| signals.needs.get(it)).flatten().flat_map(|&id| {
                let is_needless = self.higher_rule(id).is_some_and(|it| obeyed.contains(&it))
                    && self.shows_all(id);
                [Member::Signals(id)]
                    .into_iter()
                    .chain((!is_needless).then_some(Member::Memory(id)))
            });
        links.iter().map(|&it| it.into()).chain(memories).sorted().dedup().collect()
    }

    /// The rule whose shapes raise the signals of a memory, as those of the memory do.
    pub fn higher_rule(&self, id: MemoryId) -> Option<RuleId> {
        if let Memory::InForce(it) = self.alphabet.signals.memory(id) {
            Some(it.rule)
        } else {
            None
        }
    }

    /// Whether the shapes of the higher rule hold each such duty for as long as it is in force.
    fn shows_all(&self, id: MemoryId) -> bool {
        let Memory::InForce(obstacle) = self.alphabet.signals.memory(id) else { return false };
        let norm = &self.spec[obstacle.rule].norm;
        let may_be_dropped = |it: &Obligation| {
            it.is_recurring()
                || it.is_demand() && it.is_endless() && (it.fallback.is_some() || it.may_be_excused)
        };
        !norm.responses().any(Node::has_choice)
            && !norm.obligations().into_iter().any(may_be_dropped)
    }

    pub(super) fn of_memory(
        &mut self,
        id: MemoryId,
        source: Source,
        view: View,
    ) -> Result<Vec<(Bdd, Outcome)>, Undecided> {
        let member = Member::Memory(id);
        let (letters, then, otherwise) = match (self.alphabet.signals.memory(id), source) {
            (Memory::InForce(obstacle), _) => {
                let cases = self.in_force(obstacle, source, view)?.into_iter();
                return cases
                    .map(|(letters, it)| Ok((letters, self.left_of(member, source, it.left)?)))
                    .collect();
            }
            (Memory::Occurrences(..), Source::Shape(_, true))
            | (Memory::Occurrences(_, Some(0)), _) => (Bdd::TRUE, Outcome::Done, Outcome::Done),
            (Memory::Occurrences(_, Some(length)), _) if i128::from(length) > LONGEST => {
                return Err(Undecided::Solver);
            }
            (Memory::Occurrences(event, length), Source::Member(_)) => {
                let newest = self.intern(member, Vec::new(), length.map(|it| it - 1), None);
                (self.alphabet.occurs(event), Outcome::Starts(newest), Outcome::Done)
            }
            // Each occurrence moves the others down a rank, and the lowest is forgotten.
            (Memory::Occurrences(event, _), Source::Shape(shape, false)) => {
                let (rank, timer) = (self.shape(shape).rank, self.shape(shape).timer);
                let is_needed = self.alphabet.signals.of(id).any(|it| it.level > rank);
                let next = match is_needed {
                    true => Outcome::Continues(self.intern(member, Vec::new(), timer, Some(shape))),
                    false => Outcome::Done,
                };
                (self.alphabet.occurs(event), next, Outcome::Continues(shape))
            }
            (Memory::Fluent(_), _) => {
                let is_true = self.raises(Signal { memory: id, level: 0 }, source, view)?;
                (is_true, self.kept(member, source), Outcome::Done)
            }
            (Memory::Before(condition), Source::Member(_)) => {
                let parts = [self.alphabet.has_state(true), self.alphabet.holds(condition)];
                (self.alphabet.bdds.all(parts), self.kept(member, source), Outcome::Done)
            }
            (Memory::Before(_), Source::Shape(..)) => {
                (self.alphabet.has_state(false), self.kept(member, source), Outcome::Done)
            }
        };
        Ok(vec![(letters, then), (self.alphabet.bdds.not(letters), otherwise)])
    }

    /// The one shape of a memory that is a single truth.
    fn kept(&mut self, member: Member, source: Source) -> Outcome {
        match source {
            Source::Member(_) => Outcome::Starts(self.intern(member, Vec::new(), None, None)),
            Source::Shape(shape, _) => Outcome::Continues(shape),
        }
    }

    /// What a second makes of the duties that an obstacle stands for, for each case of letters.
    fn in_force(
        &mut self,
        obstacle: Obstacle,
        source: Source,
        view: View,
    ) -> Result<Vec<(Bdd, InForce<'a>)>, Undecided> {
        let norm = &self.spec[obstacle.rule].norm;
        let ways = self.ways_of(source);
        let is_the_rules =
            matches!(source, Source::Shape(id, _) if self.shape(id).member.rule().is_some());
        let fires = self.firing(obstacle.rule, source);
        let mut cases = self.probe(obstacle.rule, view, fires, &|probe| {
            let mut in_force = InForce::new(obstacle);
            match source {
                Source::Member(_) => in_force.fire(probe, norm),
                Source::Shape(..) if is_the_rules => in_force.read_own(probe, norm, &ways),
                Source::Shape(..) => in_force.advance(probe, &ways),
            }
            in_force
        })?;
        cases.push((self.alphabet.bdds.not(fires), InForce::new(obstacle)));
        Ok(cases)
    }

    /// The letters for which a source makes a signal true. It is true if any source does.
    pub fn raises(&mut self, signal: Signal, source: Source, view: View) -> Result<Bdd, Undecided> {
        if let Some(&known) = self.raised.get(&(signal, source, view)) {
            return Ok(known);
        }
        let truth = |it| if it { Bdd::TRUE } else { Bdd::FALSE };
        let letters = match (self.alphabet.signals.memory(signal.memory), source) {
            (Memory::Occurrences(..) | Memory::Before(_), Source::Member(_)) => Bdd::FALSE,
            (Memory::Occurrences(..), Source::Shape(id, _)) => {
                truth(self.shape(id).rank == signal.level)
            }
            (Memory::Before(_), Source::Shape(..)) => Bdd::TRUE,
            (Memory::Fluent(fluent), _) => {
                let started = match source {
                    Source::Member(_) => self.any_occurs(&fluent.from),
                    Source::Shape(..) => Bdd::TRUE,
                };
                let ended = self.any_occurs(&fluent.until);
                self.alphabet.bdds.and_not(started, ended)
            }
            (Memory::InForce(obstacle), _) => {
                let (higher, for_good) = (&self.spec[obstacle.rule], signal.level == 1);
                let guards = match &higher.trigger.condition {
                    _ if !higher.is_guard_of(&obstacle) || !matches!(source, Source::Member(_)) => {
                        Bdd::FALSE
                    }
                    Some(condition) if !for_good => {
                        let parts = [self.alphabet.has_state(true), self.alphabet.holds(condition)];
                        self.alphabet.bdds.all(parts)
                    }
                    condition => truth(condition.is_none()),
                };
                let cases = self.in_force(obstacle, source, view)?.into_iter();
                let cases = cases
                    .filter(|(_, it)| it.in_the_way.iter().any(|it| !for_good || it.is_for_good()));
                self.alphabet.bdds.any(cases.map(|it| it.0).chain([guards]))
            }
        };
        self.work.check()?;
        self.raised.insert((signal, source, view), letters);
        Ok(letters)
    }

    fn any_occurs(&mut self, events: &[EventRef]) -> Bdd {
        let each = events.iter().map(|it| self.alphabet.occurs(it.id)).collect_vec();
        self.alphabet.bdds.any(each)
    }

    /// Whether a shape can raise the signals of a memory.
    pub fn bears_on(&self, shape: ShapeId, memory: MemoryId) -> bool {
        let member = self.shape(shape).member;
        member == Member::Memory(memory)
            || member.rule().is_some_and(|it| self.higher_rule(memory) == Some(it))
    }

    /// The letters for which a signal is true, given the shapes that are present and whether each is due.
    pub(super) fn value_of(
        &mut self,
        signal: Signal,
        present: &[(ShapeId, bool)],
        view: View,
    ) -> Result<Bdd, Undecided> {
        let shapes = present.iter().filter(|it| self.bears_on(it.0, signal.memory));
        let sources = shapes.map(|&(shape, is_due)| Source::Shape(shape, is_due)).collect_vec();
        let sources = sources.into_iter().chain([Source::Member(Member::Memory(signal.memory))]);
        let each: Vec<_> = sources.map(|it| self.raises(signal, it, view)).try_collect()?;
        Ok(self.alphabet.bdds.any(each))
    }

    /// The letters in which each signal of a memory has the value that is given for it.
    pub fn agreeing(
        &mut self,
        memory: MemoryId,
        mut value_of: impl FnMut(&mut Self, Signal) -> Result<Bdd, Undecided>,
    ) -> Result<Bdd, Undecided> {
        self.alphabet.signals.of(memory).collect_vec().into_iter().try_fold(
            Bdd::TRUE,
            |all, signal| {
                let (value, variable) = (value_of(self, signal)?, self.alphabet.signal(signal));
                let bdds = &mut self.alphabet.bdds;
                let opposite = bdds.not(value);
                let agrees = bdds.choose(variable, value, opposite);
                Ok(bdds.and(all, agrees))
            },
        )
    }
}
