//! Finds the position of a run that the monitor follows, from what that run has open.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cell::COUNTABLE;
use super::member::Member;
use super::position::Position;
use super::rule::{counts_seconds, in_order, with_a_timer};
use super::shape::{Automaton, LONGEST, ShapeId, Source, View, WayKey, key};
use super::signal::{Memory, MemoryId};
use crate::base::unknown::Undecided;
use crate::sleec::monitor::OpenFiring;
use crate::sleec::monitor::live::{Follower, Run};
use crate::sleec::obligation::Way;
use crate::sleec::spec::{RelationId, RelationKind};
use crate::sleec::trace::Time;

const MOST_EXPLORED: usize = 5000;

/// Puts each firing into the shape that the automaton itself would give it, where there is one. A
/// position is then a node that the search for a win has met already.
pub(crate) struct Locator {
    /// The shapes that firings start in, the one with the shortest timer first.
    shapes: FxHashMap<(Member, Vec<WayKey>), Vec<ShapeId>>,
}

/// The finding of one position.
struct Search<'l, 'a> {
    locator: &'l Locator,
    automaton: &'l mut Automaton<'a>,
    /// The second that is to be read next.
    time: Time,
    timers: BTreeMap<(Member, ShapeId), Vec<i64>>,
}

impl Locator {
    pub fn new(members: &[Member], automaton: &mut Automaton) -> Result<Self, Undecided> {
        // A shape that the automaton cannot follow matters only if a run comes to it.
        members.iter().for_each(|&it| _ = automaton.outcomes(Source::Member(it), View::Whole));
        let mut shapes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for id in (0..MOST_EXPLORED).map(ShapeId::new) {
            let Some(shape) = automaton.shapes.get(id.index()) else { break };
            if shape.rank == 1 {
                let ways = shape.ways.iter().map(key).collect();
                shapes.entry((shape.member, ways)).or_default().push(id);
            }
            let timer = shape.timer;
            for (is_due, can_be) in [(false, timer != Some(0)), (true, timer.is_some())] {
                _ = can_be.then(|| automaton.outcomes(Source::Shape(id, is_due), View::Whole));
            }
        }
        shapes.values_mut().for_each(|it| it.sort_by_key(|&id| automaton.shape(id).timer));
        automaton.work.check().map(|()| Locator { shapes })
    }

    /// Where these members are in a run that has been read up to the second before `time`.
    pub fn position<'a>(
        &self,
        members: &[Member],
        (follower, run, time): (&Follower<'a>, &Run<'a>, Time),
        automaton: &mut Automaton<'a>,
    ) -> Result<Position, Undecided> {
        let mut search = Search { locator: self, automaton, time, timers: BTreeMap::new() };
        for (rule, open) in run.firings() {
            if members.binary_search(&Member::Rule(rule)).is_ok() {
                search.add_firing(Member::Rule(rule), open)?;
            }
        }
        for &member in members {
            match member {
                Member::Relation(id) => search.add_relation(id, run.horizon(id))?,
                Member::Memory(id) => search.add_memory(id, follower, run)?,
                Member::Rule(_) | Member::Signals(_) => {}
            }
        }
        Ok(Position::of(search.timers, automaton))
    }

    /// The shape of a firing that has no timer.
    pub fn untimed<'a>(
        &self,
        member: Member,
        ways: &[Way<'a>],
        automaton: &mut Automaton<'a>,
    ) -> ShapeId {
        automaton.intern(member, in_order(ways.to_vec()), None, None)
    }
}

impl<'a> Search<'_, 'a> {
    /// Adds firings with these ways and timers, which are sorted.
    fn add(&mut self, member: Member, ways: Vec<Way<'a>>, timers: Vec<i64>) {
        let (longest, automaton) = (timers.last().copied(), &mut *self.automaton);
        let known = self.locator.shapes.get(&(member, ways.iter().map(key).collect()));
        let has_room = |&&it: &&ShapeId| {
            let start = automaton.shape(it).timer;
            start >= longest && start.is_some() == longest.is_some()
        };
        let shape = known.and_then(|it| it.iter().find(has_room)).copied().unwrap_or_else(|| {
            // Rounding up keeps the shapes few, however many lengths a measured window has.
            let start = longest.map(|it| (it as u64).next_power_of_two() as i64);
            automaton.intern(member, ways, start, None)
        });
        self.timers.entry((member, shape)).or_default().extend(timers);
    }

    fn add_firing(&mut self, member: Member, open: &OpenFiring<'a>) -> Result<(), Undecided> {
        let last = i128::from(self.time) - 1;
        let ways = in_order(open.ways.iter().map(|it| it.delayed(-last)).collect());
        // A longer queue is never counted exactly, and then only its two ends are looked at.
        let delays = open.delays(COUNTABLE as usize + 1).collect::<Vec<_>>();
        let latest = ways.iter().flat_map(Way::times).max().unwrap_or(0);
        let latest = latest.saturating_add(delays[delays.len() - 1].into());
        (latest <= LONGEST).then_some(()).ok_or(Undecided::Solver)?;
        if counts_seconds(&ways) {
            for delay in delays {
                let delayed: Vec<_> = ways.iter().map(|it| it.delayed(delay.into())).collect();
                let (ways, timer) = with_a_timer(&delayed)?;
                self.add(member, ways, Vec::from_iter(timer));
            }
        } else {
            let (ways, timer) = with_a_timer(&ways)?;
            self.add(member, ways, delays.into_iter().filter_map(|it| Some(timer? + it)).collect());
        }
        Ok(())
    }

    fn add_relation(&mut self, id: RelationId, horizon: i128) -> Result<(), Undecided> {
        let left = horizon.saturating_sub(self.time.into());
        let timers = match self.automaton.spec[id].kind {
            RelationKind::HappenBefore(..) if left <= 0 => Vec::new(),
            RelationKind::HoldsUntil { .. } if left > 0 => Vec::new(),
            RelationKind::HoldsFor { .. } if left > LONGEST => return Err(Undecided::Solver),
            RelationKind::HoldsFor { .. } if left > 0 => vec![left as i64 - 1],
            _ => return Ok(()),
        };
        self.add(Member::Relation(id), Vec::new(), timers);
        Ok(())
    }

    fn add_memory(
        &mut self,
        id: MemoryId,
        follower: &Follower<'a>,
        run: &Run<'a>,
    ) -> Result<(), Undecided> {
        let (member, signals) = (Member::Memory(id), &self.automaton.alphabet.signals);
        match signals.memory(id) {
            Memory::Fluent(it) if follower.is_true(run, it) => self.add(member, vec![], vec![]),
            Memory::Before(it) if follower.held(run, it) => self.add(member, vec![], vec![]),
            Memory::Fluent(_) | Memory::Before(_) => {}
            Memory::InForce(obstacle) => {
                let all = follower.in_force(run, &obstacle);
                all.iter().try_for_each(|it| self.add_firing(member, it))?;
            }
            Memory::Occurrences(event, length) => {
                let most = signals.of(id).map(|it| it.level).max().unwrap_or(0) as usize;
                let (total, recent) = follower.occurrences(run, event);
                let timers = match length {
                    None => vec![None; total],
                    Some(length) => {
                        let left = recent.into_iter().map(|it| length - (self.time - it));
                        left.take_while(|&it| it >= 0).map(Some).collect()
                    }
                };
                // Each occurrence has a shape of its own, which comes from that of the next newer one.
                let mut newer = None;
                for timer in timers.into_iter().take(most) {
                    let shape =
                        self.automaton.intern(member, Vec::new(), length.map(|it| it - 1), newer);
                    self.timers.insert((member, shape), Vec::from_iter(timer));
                    newer = Some(shape);
                }
            }
        }
        Ok(())
    }
}
