//! All that is left of some rules and relations after a real trace, with the value of every timer.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::alphabet::Letter;
use super::member::Member;
use super::shape::{Automaton, Outcome, ShapeId, Source, View};
use crate::base::unknown::Undecided;
use crate::sleec::obligation::Keeps;

/// For each shape, the seconds until each of its timers is due, the soonest first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Position(BTreeMap<(Member, ShapeId), Vec<i64>>);

impl Position {
    pub fn first(members: &[Member], automaton: &mut Automaton) -> Self {
        let shapes = members.iter().filter_map(|&it| Some((it, automaton.first_shape(it)?)));
        Position(shapes.map(|key| (key, Vec::new())).collect())
    }

    pub fn queues(&self) -> impl Iterator<Item = (ShapeId, &[i64])> {
        self.0.iter().map(|(&(_, shape), timers)| (shape, &timers[..]))
    }

    pub fn timers(&self) -> impl Iterator<Item = i64> {
        self.0.values().flatten().copied()
    }

    /// The position after one more second, or else the member that this second breaks. The letter's
    /// signals are not read, but worked out.
    pub fn after(
        &self,
        letter: &Letter,
        members: &[Member],
        automaton: &mut Automaton,
    ) -> Result<Result<Position, Member>, Undecided> {
        let mut readers = Vec::new();
        for (&(member, shape), timers) in &self.0 {
            let (due, rest) = timers.split_at(usize::from(timers.first() == Some(&0)));
            readers.extend((!due.is_empty()).then_some((member, Source::Shape(shape, true), due)));
            if timers.is_empty() || !rest.is_empty() {
                readers.push((member, Source::Shape(shape, false), rest));
            }
        }
        let mut letter = Cow::Borrowed(letter);
        let signals = automaton.alphabet.signals.all.iter().copied();
        let signals =
            signals.filter(|it| members.contains(&Member::Signals(it.memory))).collect_vec();
        let present = readers.iter().filter(|_| !signals.is_empty()).filter_map(|it| match it.1 {
            Source::Shape(shape, is_due) => Some((shape, is_due)),
            Source::Member(_) => None,
        });
        let present = present.collect_vec();
        for signal in signals {
            let letters = automaton.value_of(signal, &present, View::Whole)?;
            let value = automaton.alphabet.bdds.holds(letters, &letter);
            automaton.alphabet.set(letter.to_mut(), signal, value);
        }
        readers.extend(members.iter().map(|&it| (it, Source::Member(it), &[][..])));
        let mut next: BTreeMap<_, Vec<i64>> = BTreeMap::new();
        for (member, source, timers) in readers {
            automaton.work.spend(2 + timers.len() / 16)?;
            let outcomes = automaton.outcomes(source, View::Whole)?;
            let outcome = outcomes.iter().find(|it| automaton.alphabet.bdds.holds(it.0, &letter));
            for &piece in automaton.pieces(&outcome.ok_or(Undecided::Internal)?.1) {
                match piece {
                    Outcome::Broken => return Ok(Err(member)),
                    Outcome::Done | Outcome::Splits(_) => {}
                    Outcome::Starts(it) => {
                        next.entry((member, it)).or_default().extend(automaton.shape(it).timer)
                    }
                    Outcome::Continues(it) => {
                        next.entry((member, it))
                            .or_default()
                            .extend(timers.iter().map(|it| it - 1));
                    }
                }
            }
        }
        Ok(Ok(Position::of(next, automaton)))
    }

    /// The position with these timers, less those that cannot matter.
    pub(super) fn of(
        mut all: BTreeMap<(Member, ShapeId), Vec<i64>>,
        automaton: &Automaton,
    ) -> Self {
        for (&(_, shape), timers) in &mut all {
            timers.sort_unstable();
            timers.dedup();
            match automaton.shape(shape).keeps {
                Keeps::Oldest => timers.truncate(1),
                Keeps::Newest => drop(timers.drain(..timers.len().saturating_sub(1))),
                Keeps::All => {}
            }
        }
        Position(all)
    }

    /// Where a second that led from here to `next` leads if it is repeated, up to `most` times, for as
    /// long as each starts in a position that `is_alike`. Gives that number of seconds too.
    ///
    /// This takes no longer for a year than for a minute.
    pub fn repeat(
        &self,
        next: Position,
        most: i64,
        is_alike: impl Fn(&Position) -> bool,
    ) -> (Position, i64) {
        let has_same_shapes = self
            .queues()
            .map(|it| (it.0, it.1.len()))
            .eq(next.queues().map(|it| (it.0, it.1.len())));
        let pairs = || self.timers().zip(next.timers());
        // Each timer has to run on, or else to start anew with the value that it had.
        if !has_same_shapes || pairs().any(|(old, new)| new != old && new != old - 1) {
            return (next, 1);
        }
        let after = |seconds: i64| {
            let mut later = self.clone();
            let timers = later.0.values_mut().flatten().zip(next.timers());
            timers.for_each(|(old, new)| *old -= (*old - new) * seconds);
            later
        };
        // A running timer must not come due on the way, since that would be another second.
        let running = pairs().filter(|(old, new)| old != new).map(|(old, _)| old);
        let (mut low, mut high) = (1, running.fold(most, i64::min));
        while low < high {
            let middle = high - (high - low) / 2;
            if is_alike(&after(middle - 1)) { low = middle } else { high = middle - 1 }
        }
        (after(low), low)
    }
}
