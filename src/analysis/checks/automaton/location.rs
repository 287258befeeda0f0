//! What one second makes of all that is left of several rules, whatever their timers hold.

use itertools::Itertools;
use smallvec::SmallVec;

use super::bdd::{Bdd, Vars};
use super::member::Member;
use super::shape::{Automaton, Outcome, ShapeId, Source, View};
use super::signal::MemoryId;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::Keeps;

/// The firings that have one shape, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Queue {
    pub shape: ShapeId,
    /// 0 for a shape with no timer.
    pub timers: u8,
    /// Whether there are other firings between its two timers, which are not tracked.
    pub has_gap: bool,
}

/// In the order of the members, and then of the shapes. Timers are numbered in this order too.
pub(crate) type Location = Vec<Queue>;

/// Where a timer of the next second comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Timer {
    Kept(u8),
    Started,
    /// The first untracked firing after this timer.
    After(u8),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct NextQueue {
    pub shape: ShapeId,
    pub timers: SmallVec<[Timer; 4]>,
    /// `None` where that depends on how many firings the old gap held.
    pub has_gap: Option<bool>,
    /// For an eventuality, whether it was there already.
    pub waits: bool,
}

/// A second in which nothing is broken.
pub(crate) struct Move {
    pub letters: Bdd,
    pub queues: Vec<NextQueue>,
    /// What goes on through it.
    pub waits: Vec<Wait>,
}

pub(crate) struct Moves {
    pub moves: Vec<Move>,
    /// The letters in which the relations hold.
    pub legal: Bdd,
    /// For each pick of the environment, the moves that the system then has. A pick that leaves it
    /// all the moves of another is left out.
    pub picks: Vec<Vec<usize>>,
}

/// What the seconds that are read are part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// A run of the game, which has a state in every second.
    Run,
    /// A situation, before its last state.
    Past,
    /// The last state of a situation, with the events that a continuation adds.
    Last,
    /// A continuation, after the situation.
    Future,
}

/// Something that goes on through a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wait {
    /// If it waits for ever, the system loses.
    Eventuality(ShapeId),
    /// It waits while a higher prohibition bars it. That is no loss if the prohibition never ends.
    Barred(ShapeId),
    /// Each eventuality that waits is barred, and none of those prohibitions ends. If that goes on for
    /// ever, the system wins.
    AllBarred,
    /// The oldest or the newest timer of a shape runs on, which it cannot do for ever.
    Oldest(ShapeId),
    Newest(ShapeId),
}

impl Mode {
    fn view(self) -> View {
        match self {
            Mode::Run | Mode::Past => View::Whole,
            Mode::Last | Mode::Future => View::Unaided,
        }
    }
}

/// A source, with the timers of the firings that it stands for.
type Reader = (Source, SmallVec<[Timer; 4]>);

impl Automaton<'_> {
    /// What reads a second for one member. `is_due` says whether a timer is at 0.
    fn readers(
        &self,
        member: Member,
        location: &[Queue],
        is_due: &dyn Fn(u8) -> bool,
    ) -> Vec<Reader> {
        let (mut readers, mut first) = (Vec::new(), 0);
        for &Queue { shape, timers, has_gap } in location {
            let own = first..first + timers;
            first += timers;
            if self.shape(shape).member != member {
                continue;
            }
            let mut all: SmallVec<_> = own.clone().map(Timer::Kept).collect();
            if has_gap {
                all.insert(1, Timer::After(own.start));
            }
            if timers > 0 && is_due(own.start) {
                readers.push((Source::Shape(shape, true), all.drain(..1).collect()));
            }
            if timers == 0 || !all.is_empty() {
                readers.push((Source::Shape(shape, false), all));
            }
        }
        readers.push((Source::Member(member), SmallVec::new()));
        readers
    }

    /// The letters that do not break a member in a situation's last state: with the events that a
    /// continuation adds if it `is_closed`, and otherwise before them.
    pub fn unbroken(
        &mut self,
        member: Member,
        location: &[Queue],
        is_due: &dyn Fn(u8) -> bool,
        is_closed: bool,
    ) -> Result<Bdd, Undecided> {
        let view = if is_closed { View::Unaided } else { View::Open };
        if let Member::Signals(memory) = member {
            return self.with_right_signals(memory, location, is_due, view);
        }
        let readers = self.readers(member, location, is_due).into_iter();
        let each: Vec<_> = readers.map(|(source, _)| self.survives(source, view)).try_collect()?;
        Ok(self.alphabet.bdds.all(each))
    }

    fn with_right_signals(
        &mut self,
        memory: MemoryId,
        location: &[Queue],
        is_due: &dyn Fn(u8) -> bool,
        view: View,
    ) -> Result<Bdd, Undecided> {
        let members =
            [Member::Memory(memory)].into_iter().chain(self.higher_rule(memory).map(Member::Rule));
        let readers = members.flat_map(|it| self.readers(it, location, is_due));
        let present = readers.filter_map(|(source, _)| match source {
            Source::Shape(shape, is_due) => Some((shape, is_due)),
            Source::Member(_) => None,
        });
        let present = present.collect_vec();
        self.agreeing(memory, |automaton, signal| automaton.value_of(signal, &present, view))
    }

    /// With `summarises`, a queue keeps only its oldest and its newest timer.
    pub(super) fn moves(
        &mut self,
        members: &[Member],
        location: &[Queue],
        is_due: &dyn Fn(u8) -> bool,
        mode: Mode,
        summarises: bool,
    ) -> Result<Moves, Undecided> {
        let has_state = self.alphabet.has_state(true);
        let mut legal = if matches!(mode, Mode::Run | Mode::Last) { has_state } else { Bdd::TRUE };
        let (mut allowed, mut choices) = (legal, Vec::new());
        for &member in members {
            let own = self.moves_of(member, location, is_due, mode, summarises)?;
            let bdds = &mut self.alphabet.bdds;
            let unbroken = bdds.any(own.iter().map(|it| it.0));
            allowed = bdds.and(allowed, unbroken);
            if member.rule().is_none() {
                legal = bdds.and(legal, unbroken);
            }
            choices.push(own);
        }
        let mut all = Vec::from_iter((allowed != Bdd::FALSE).then(|| (allowed, Vec::new())));
        for own in choices.iter().filter(|own| own.iter().any(|it| !it.1.is_empty())) {
            self.work.spend(all.len() * own.len() * 2)?;
            let both = all.iter().cartesian_product(own).filter_map(|(before, next)| {
                let letters = self.alphabet.bdds.and(before.0, next.0);
                (letters != Bdd::FALSE).then(|| (letters, [&before.1[..], &next.1].concat()))
            });
            all = both.collect();
        }
        // The moves that leave least to do come first, since they are the first to be tried.
        all.sort_by_key(|(_, it): &(_, Vec<NextQueue>)| self.burden(it));
        let moves = all.into_iter().map(|(letters, queues)| Move {
            letters,
            waits: self.waits(location, &queues),
            queues,
        });
        let moves = moves.collect_vec();
        let picks = match mode {
            Mode::Run => self.picks(legal, &moves)?,
            _ => vec![(0..moves.len()).collect()],
        };
        self.work.check().map(|()| Moves { moves, legal, picks })
    }

    fn burden(&self, queues: &[NextQueue]) -> usize {
        let weight = |it: &NextQueue| {
            if matches!(self.shape(it.shape).member, Member::Memory(_)) {
                return 1 + it.timers.len();
            }
            let started = usize::from(it.timers.last() == Some(&Timer::Started));
            4 + 2 * usize::from(!self.shape(it.shape).can_end()) + it.timers.len() + started
        };
        queues.iter().map(weight).sum()
    }

    fn moves_of(
        &mut self,
        member: Member,
        location: &[Queue],
        is_due: &dyn Fn(u8) -> bool,
        mode: Mode,
        summarises: bool,
    ) -> Result<Vec<(Bdd, Vec<NextQueue>)>, Undecided> {
        if let Member::Signals(memory) = member {
            let right = self.with_right_signals(memory, location, is_due, mode.view())?;
            let right = if mode == Mode::Future {
                self.alphabet.bdds.clear(Vars::GIVEN, right)
            } else {
                right
            };
            return Ok(vec![(right, Vec::new())]);
        }
        let readers = self.readers(member, location, is_due);
        let mut all = vec![(Bdd::TRUE, SmallVec::<[Outcome; 4]>::new())];
        for (source, _) in &readers {
            let outcomes = self.outcomes(*source, mode.view())?;
            self.work.spend(all.len() * outcomes.len())?;
            let unbroken = outcomes.iter().filter(|it| it.1 != Outcome::Broken);
            let both =
                all.iter().cartesian_product(unbroken).filter_map(|(before, &(next, outcome))| {
                    let bdds = &mut self.alphabet.bdds;
                    let next =
                        if mode == Mode::Future { bdds.clear(Vars::GIVEN, next) } else { next };
                    let letters = bdds.and(before.0, next);
                    (letters != Bdd::FALSE)
                        .then(|| (letters, before.1.iter().copied().chain([outcome]).collect()))
                });
            all = both.collect();
        }
        let mut merged: Vec<(Bdd, Vec<NextQueue>)> = Vec::new();
        for (letters, outcomes) in all {
            let queues = self.queues(&readers, &outcomes, summarises);
            match merged.iter_mut().find(|it| it.1 == queues) {
                Some(same) => same.0 = self.alphabet.bdds.or(same.0, letters),
                None => merged.push((letters, queues)),
            }
        }
        Ok(merged)
    }

    fn queues(&self, readers: &[Reader], outcomes: &[Outcome], summarises: bool) -> Vec<NextQueue> {
        // A firing that reaches a shape from its parent is newer than those that have the shape, and
        // one whose timer starts is newer still.
        let pieces = readers
            .iter()
            .zip(outcomes)
            .flat_map(|(reader, all)| self.pieces(all).iter().map(move |it| (reader, it)));
        let arrivals = pieces.filter_map(|((source, timers), outcome)| match *outcome {
            Outcome::Continues(it) if *source == Source::Shape(it, false) => {
                Some((it, 0, &timers[..]))
            }
            Outcome::Continues(it) => Some((it, 1, &timers[..])),
            Outcome::Starts(it) => Some((it, 2, &[Timer::Started][..])),
            Outcome::Broken | Outcome::Done | Outcome::Splits(_) => None,
        });
        let arrivals = arrivals.sorted_by_key(|it| (it.0, it.1)).collect_vec();
        let queue = |arrivals: &[(ShapeId, u8, &[Timer])]| {
            let (id, shape) = (arrivals[0].0, self.shape(arrivals[0].0));
            let all: SmallVec<[Timer; 4]> =
                arrivals.iter().flat_map(|it| it.2).copied().dedup().collect();
            let (timers, has_gap) = match (shape.keeps, &all[..]) {
                _ if shape.timer.is_none() => (SmallVec::new(), Some(false)),
                (Keeps::Oldest, &[one, ..]) | (Keeps::Newest, &[.., one]) => {
                    ([one][..].into(), Some(false))
                }
                (_, &[first, _, .., last]) if summarises => ([first, last][..].into(), Some(true)),
                (_, [Timer::After(_), _]) => (all, None),
                _ => (all, Some(false)),
            };
            NextQueue {
                shape: id,
                timers,
                has_gap,
                waits: shape.is_eventuality() && arrivals[0].1 == 0,
            }
        };
        arrivals.chunk_by(|a, b| a.0 == b.0).map(queue).collect()
    }

    fn picks(&mut self, legal: Bdd, moves: &[Move]) -> Result<Vec<Vec<usize>>, Undecided> {
        let bdds = &mut self.alphabet.bdds;
        let answerable = moves.iter().map(|it| bdds.exists(Vars::SYSTEM, it.letters)).collect_vec();
        let (mut unseen, mut picks) = (bdds.exists(Vars::SYSTEM, legal), Vec::new());
        while unseen != Bdd::FALSE {
            self.work.spend(2 * moves.len() + 1)?;
            // Denies the system one move after another, for as long as some pick is left that does.
            let (mut picking, mut left) = (unseen, Vec::new());
            for (place, &answerable) in answerable.iter().enumerate() {
                match bdds.and_not(picking, answerable) {
                    Bdd::FALSE => left.push(place),
                    fewer => picking = fewer,
                }
            }
            let leaves_these = bdds.all(left.iter().map(|&place| answerable[place]));
            unseen = bdds.and_not(unseen, leaves_these);
            picks.push(left);
        }
        Ok(picks)
    }
}
