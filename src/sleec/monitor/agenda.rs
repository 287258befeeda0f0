//! The open firings, indexed by the events and instants that can change them, so that a state
//! touches only those that it does change.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::queue::{Queue, Waiter};
use super::summary::NO_LINE;
use crate::sleec::obligation::{ObligationId, Stance, Way};
use crate::sleec::spec::EventId;
use crate::sleec::trace::{State, Time};

/// With more open firings than this, a subject keeps only those that can decide its verdict.
pub(super) const CROWD: usize = 1024;

/// What is left of one firing, or of several with the same future.
#[derive(Clone)]
pub(crate) struct OpenFiring<'s> {
    pub subject: usize,
    pub ways: Vec<Way<'s>>,
    /// The time and line of its first firing.
    pub fired: (Time, u64),
    pub firings: u64,
    /// How many firings with other deadlines were merged into this one. They cannot break a rule or
    /// show a fact unless this one does.
    pub covered: u64,
    /// Up to this instant, no window of a merged firing has ended.
    pub(super) alike_until: i128,
    /// Later firings that are the same but for a delay.
    pub(super) queue: Queue,
}

impl<'s> OpenFiring<'s> {
    /// One that no line of a log has fired.
    pub(super) fn of_ways(subject: usize, time: Time, ways: Vec<Way<'s>>) -> Self {
        OpenFiring { ways, ..OpenFiring::new(subject, time, NO_LINE) }
    }

    pub(super) fn new(subject: usize, time: Time, line: u64) -> Self {
        let (ways, fired) = (Vec::new(), (time, line));
        OpenFiring {
            subject,
            ways,
            fired,
            firings: 1,
            covered: 0,
            alike_until: i128::MAX,
            queue: Queue::default(),
        }
    }

    /// Called before a state changes this firing. The merged firings are counted with it if the
    /// state changes them in the same way. Returns true if it does not, and their count is lost.
    pub(super) fn part_with_covered(&mut self, state: &State) -> bool {
        let covered = std::mem::take(&mut self.covered);
        let alike_until = std::mem::replace(&mut self.alike_until, i128::MAX);
        let is_shared =
            self.ways.len() == 1 && i128::from(state.time) <= alike_until && self.hears(state);
        self.firings += if is_shared { covered } else { 0 };
        covered > 0 && !is_shared
    }

    /// Takes the first firing out of the queue, and hands it the rest of the queue.
    pub(super) fn split_off_next(&mut self) -> Option<Self> {
        let Waiter { alarm, fired } = self.queue.pop()?;
        let delay = i128::from(alarm) - i128::from(self.alarm()?);
        let ways = self.ways.iter().map(|way| way.delayed(delay)).collect();
        let queue = std::mem::take(&mut self.queue);
        Some(OpenFiring { ways, queue, ..OpenFiring::new(self.subject, fired.0, fired.1) })
    }

    pub(super) fn hears(&self, state: &State) -> bool {
        self.events().any(|event| state.has(event))
    }

    pub(super) fn may_be_barred(&self) -> bool {
        self.ways.iter().any(|way| way.may_be_barred())
    }

    /// Whether it has given way, and these ways are the same: an occurrence was excused once more.
    pub(super) fn tolerates(&self, ways: &[Way]) -> bool {
        matches!((&self.ways[..], ways), ([old], [new])
            if old.stance == Stance::Tolerant && entry(old, old.due) == entry(new, new.due))
    }

    /// Whether its deadlines make it harder or easier to meet, and change nothing else.
    fn can_be_ranked(&self) -> bool {
        self.ways.iter().all(|way| match way.stance {
            Stance::Firm | Stance::Spare => true,
            Stance::Tolerant | Stance::Watched => !way.duty.is_recurring(),
            // What stands in the way at one deadline says nothing of another.
            Stance::Yielding | Stance::Excused | Stance::Overdue => false,
        })
    }

    fn events(&self) -> impl Iterator<Item = EventId> {
        self.ways.iter().flat_map(|way| {
            let awaited = way.opens.is_none().then_some(way.duty.event.id);
            awaited.into_iter().chain(way.duty.until().map(|until| until.id))
        })
    }

    /// By how many seconds it and those in its queue come after it: for the first `most`, and the last.
    pub fn delays(&self, most: usize) -> impl Iterator<Item = i64> {
        let waiters = self.queue.iter().take(most).chain(self.queue.last());
        let first = self.alarm().unwrap_or(0);
        [0].into_iter().chain(waiters.map(move |it| it.alarm - first))
    }

    /// What it has in common with the firings that are the same but for a delay.
    pub(super) fn shape(&self) -> Key {
        let alarm = i128::from(self.alarm().unwrap_or(0));
        self.ways.iter().map(|way| way.delayed(-alarm)).map(|it| entry(&it, it.due)).collect()
    }

    pub(super) fn alarm(&self) -> Option<Time> {
        let next = self.ways.iter().flat_map(|way| [way.opens, way.due]).flatten().min()?;
        next.try_into().ok()
    }

    fn key(&self, due: impl Fn(&Way) -> Option<i128>) -> Key {
        self.ways.iter().map(|way| entry(way, due(way))).collect()
    }
}

/// For a way its part, its obligation, its window, its stance and its period.
type Entry = (usize, ObligationId, Option<i128>, Option<i128>, Stance, i128);

pub(super) type Key = SmallVec<[Entry; 1]>;

fn entry(way: &Way, due: Option<i128>) -> Entry {
    (way.part, way.duty.id, way.opens, due, way.stance, way.period)
}

type Id = u64;

#[derive(Clone)]
pub(super) struct Agenda<'s> {
    open: FxHashMap<Id, OpenFiring<'s>>,
    next_id: Id,
    /// For each subject, its open firings by what is left of them.
    by_key: Vec<FxHashMap<Key, Id>>,
    /// With more open firings than its crowd, a subject is thinned out. None is below `least_crowd`.
    crowds: Vec<usize>,
    least_crowd: usize,
    /// For each event, the open firings that it can change.
    listeners: Vec<BTreeSet<Id>>,
    alarms: BTreeSet<(Time, Id)>,
}

impl<'s> Agenda<'s> {
    pub fn new(subjects: usize, events: usize) -> Self {
        Agenda::with_crowd(subjects, events, CROWD)
    }

    pub fn with_crowd(subjects: usize, events: usize, least_crowd: usize) -> Self {
        Agenda {
            open: FxHashMap::default(),
            next_id: 0,
            by_key: vec![FxHashMap::default(); subjects],
            crowds: vec![least_crowd; subjects],
            least_crowd,
            listeners: vec![BTreeSet::new(); events],
            alarms: BTreeSet::new(),
        }
    }

    /// One for the same subjects and events, with nothing open.
    pub fn empty_copy(&self) -> Self {
        Agenda::with_crowd(self.by_key.len(), self.listeners.len(), self.least_crowd)
    }

    pub fn add(&mut self, mut new: OpenFiring<'s>, is_rule: bool) {
        let (subject, mut key) = (new.subject, new.key(|way| way.due));
        while let Some(same) = self.by_key[subject].get(&key).and_then(|id| self.open.get_mut(id)) {
            same.firings += new.firings;
            same.covered += new.covered;
            same.alike_until = same.alike_until.min(new.alike_until);
            same.fired = same.fired.min(new.fired);
            let Some(next) = new.split_off_next() else { return };
            (key, new) = (next.key(|way| way.due), next);
        }
        let id = self.next_id;
        self.next_id += 1;
        for event in new.events() {
            self.listeners[event.index()].insert(id);
        }
        self.alarms.extend(new.alarm().map(|time| (time, id)));
        self.by_key[subject].insert(key, id);
        self.open.insert(id, new);
        if self.by_key[subject].len() > self.crowds[subject] {
            self.thin_out(subject, is_rule);
            self.line_up(subject);
            self.crowds[subject] = self.least_crowd.max(2 * self.by_key[subject].len());
        }
    }

    fn remove(&mut self, id: Id) -> Option<OpenFiring<'s>> {
        let old = self.open.remove(&id)?;
        for event in old.events() {
            self.listeners[event.index()].remove(&id);
        }
        if let Some(time) = old.alarm() {
            self.alarms.remove(&(time, id));
        }
        self.by_key[old.subject].remove(&old.key(|way| way.due));
        Some(old)
    }

    /// Merges firings that differ only in their deadlines. A rule keeps the one that is hardest to
    /// meet, and a fact the one that is easiest. Of what is in force, the longest is kept.
    fn thin_out(&mut self, subject: usize, is_rule: bool) {
        // A demand's deadline is also where its fallback starts, so such firings cannot be ranked.
        let hands_over = |way: &Way| way.duty.is_demand() && way.duty.fallback.is_some();
        let rank = |way: &Way| {
            let due = way.due.unwrap_or(i128::MAX);
            if way.duty.is_demand() == is_rule && way.stance != Stance::Watched {
                due
            } else {
                -due
            }
        };
        let is_alone = |open: &OpenFiring| open.queue.last().is_none() && open.can_be_ranked();
        let alone = self.by_key[subject].values().filter(|id| is_alone(&self.open[id]));
        let entries = alone.map(|id| {
            let open = &self.open[id];
            let ranks: SmallVec<[i128; 1]> = open.ways.iter().map(rank).collect();
            (open.key(|way| way.due.filter(|_| hands_over(way))), ranks, *id)
        });
        let entries = entries.sorted_unstable().collect_vec();
        for alike in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut leader = &alike[0];
            for entry in &alike[1..] {
                if leader.1.iter().zip(&entry.1).any(|(leading, other)| leading > other) {
                    leader = entry;
                } else if let Some(old) = self.remove(entry.2)
                    && let Some(kept) = self.open.get_mut(&leader.2)
                {
                    kept.covered += old.firings + old.covered;
                    let ends = old.ways.iter().filter_map(|way| way.due);
                    kept.alike_until = ends.fold(kept.alike_until.min(old.alike_until), i128::min);
                }
            }
        }
    }

    /// Puts firings that are the same but for a delay into a queue behind the first of them.
    fn line_up(&mut self, subject: usize) {
        let entries = self.by_key[subject].values().filter_map(|id| {
            let alarm = self.open[id].alarm()?;
            Some((self.open[id].shape(), alarm, *id))
        });
        let entries = entries.sorted_unstable().collect_vec();
        for alike in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut leader = alike[0].2;
            for &(_, alarm, id) in &alike[1..] {
                let (open, last) = (&self.open[&id], self.open[&leader].queue.last());
                let is_one_firing = (open.firings, open.covered, open.queue.last()) == (1, 0, None);
                if !is_one_firing || last.is_some_and(|last| last.alarm >= alarm) {
                    leader = if open.queue.last() > last { id } else { leader };
                } else if let Some(old) = self.remove(id)
                    && let Some(leader) = self.open.get_mut(&leader)
                {
                    leader.queue.push(Waiter { alarm, fired: old.fired });
                }
            }
        }
    }

    /// The first instant at which a window opens or closes.
    pub fn next_alarm(&self) -> Option<Time> {
        self.alarms.first().map(|&(alarm, _)| alarm)
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    /// The open firings of a subject, in no order. One stands for its whole queue.
    pub fn of(&self, subject: usize) -> impl Iterator<Item = &OpenFiring<'s>> {
        self.by_key[subject].values().map(|id| &self.open[id])
    }

    /// Takes out the firings that this state changes, the oldest first.
    pub fn take_woken(&mut self, state: &State) -> Vec<OpenFiring<'s>> {
        let ids = self.woken(state).collect_vec();
        let mut woken = ids.into_iter().filter_map(|id| self.remove(id)).collect_vec();
        woken.sort_by_key(|open| open.fired);
        woken
    }

    /// Takes out some of those, in no order.
    pub fn take_woken_if(
        &mut self,
        state: &State,
        is_wanted: impl Fn(&OpenFiring) -> bool,
    ) -> Vec<OpenFiring<'s>> {
        let ids = self.woken(state).filter(|id| is_wanted(&self.open[id])).collect_vec();
        ids.into_iter().filter_map(|id| self.remove(id)).collect()
    }

    fn woken(&self, state: &State) -> impl Iterator<Item = Id> {
        let due = self.alarms.iter().take_while(|(time, _)| *time <= state.time).map(|(_, id)| id);
        let hearing = state.events.iter().flat_map(|event| &self.listeners[event.index()]);
        due.chain(hearing).copied()
    }

    /// Takes out all firings, the oldest first.
    pub fn take_open(&mut self) -> Vec<OpenFiring<'s>> {
        self.take_if(|_| true)
    }

    /// Takes out some firings, the oldest first.
    pub fn take_if(&mut self, is_wanted: impl Fn(&OpenFiring) -> bool) -> Vec<OpenFiring<'s>> {
        let wanted = self.open.iter().filter(|(_, open)| is_wanted(open));
        let ids = wanted.map(|(&id, open)| (open.fired, id)).sorted_unstable();
        ids.filter_map(|(_, id)| self.remove(id)).collect()
    }
}
