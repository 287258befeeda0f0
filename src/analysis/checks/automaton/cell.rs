//! Sets of timer values. A cell says, of each timer and of each difference of two, where it lies
//! among a few marked values.

use itertools::Itertools;

use super::location::{Queue, Timer};
use super::work::Work;
use crate::base::unknown::Undecided;

/// Timers up to this long are counted exactly from the start, which is then no more work.
const SHORT: i64 = 3;
/// Timers up to this long are counted exactly when nothing coarser decides.
pub(crate) const COUNTABLE: i64 = 64;
const UNBOUNDED: i64 = i64::MAX / 4;

/// For each timer in turn, its own interval and then that of its difference with each earlier timer.
/// With an exact precision, just the value of each timer.
pub(crate) type Cell = Vec<i64>;

/// The marked values. Interval `2i + 1` is the `i`th of them, and the even ones lie between.
#[derive(Clone, PartialEq)]
pub(crate) enum Precision {
    Exact,
    Marks { timers: Vec<i64>, differences: Vec<i64> },
}

impl Precision {
    /// The precisions to try for these lengths of time, the coarsest first.
    pub fn ladder(durations: &[i64]) -> Vec<Precision> {
        let longest = durations.iter().copied().max().unwrap_or(0);
        let sorted = |all: Vec<i64>| all.into_iter().chain([0]).sorted().dedup().collect_vec();
        let lengths = sorted(durations.iter().map(|&it| it.min(UNBOUNDED / 2)).collect());
        let pairs = lengths.iter().cartesian_product(&lengths);
        let sums = pairs.flat_map(|(a, b)| [a + b, (a - b).abs()]).filter(|&it| it <= longest);
        let sums = sorted(sums.chain([1, 2]).collect());
        let marks = |timers, differences| Precision::Marks { timers, differences };
        let coarse = [
            marks(vec![0], vec![]),
            marks(vec![0], vec![0]),
            marks(lengths, vec![0]),
            marks(sums.clone(), sorted(sums.iter().flat_map(|&it| [it, -it]).collect())),
        ];
        let count = match longest {
            _ if longest <= SHORT => 0,
            _ if longest <= COUNTABLE => coarse.len() - 1,
            _ => coarse.len(),
        };
        coarse
            .into_iter()
            .take(count)
            .chain((longest <= COUNTABLE).then_some(Precision::Exact))
            .collect()
    }

    /// The place in a cell of the difference of two timers, or with `None` of the first alone.
    fn place(&self, timer: usize, earlier: Option<usize>) -> usize {
        match self {
            Precision::Exact => timer,
            Precision::Marks { .. } => timer * (timer + 1) / 2 + earlier.map_or(0, |it| it + 1),
        }
    }

    /// The pairs that a cell has an entry for, in its order.
    fn entries(&self, count: usize) -> impl Iterator<Item = (usize, Option<usize>)> + use<> {
        let is_exact = *self == Precision::Exact;
        (0..count).flat_map(move |timer| {
            let earlier = (0..if is_exact { 0 } else { timer }).map(Some);
            [None].into_iter().chain(earlier).map(move |earlier| (timer, earlier))
        })
    }

    fn marks(&self, earlier: Option<usize>) -> Option<&[i64]> {
        let Precision::Marks { timers, differences } = self else { return None };
        Some(if earlier.is_some() { differences } else { timers })
    }

    fn interval(&self, earlier: Option<usize>, value: i64) -> i64 {
        self.marks(earlier).map_or(value, |marks| match marks.binary_search(&value) {
            Ok(place) => 2 * place as i64 + 1,
            Err(place) => 2 * place as i64,
        })
    }

    /// The least and the greatest value of an interval.
    fn ends(&self, earlier: Option<usize>, interval: i64) -> (i64, i64) {
        let Some(marks) = self.marks(earlier) else { return (interval, interval) };
        let place = interval as usize / 2;
        match interval % 2 {
            1 => (marks[place], marks[place]),
            _ => (
                place.checked_sub(1).map_or(-UNBOUNDED, |it| marks[it] + 1),
                marks.get(place).map_or(UNBOUNDED, |it| it - 1),
            ),
        }
    }

    pub fn is_due(&self, cell: &Cell, timer: u8) -> bool {
        cell[self.place(timer.into(), None)] == self.interval(None, 0)
    }

    /// After how many seconds a timer with this value, which runs on, lies in another interval.
    pub fn steady_for(&self, value: i64) -> i64 {
        let (least, _) = self.ends(None, self.interval(None, value));
        value - least + 1
    }

    pub fn cell_of(&self, values: &[i64]) -> Cell {
        let value = |timer: usize, earlier: Option<usize>| {
            values[timer] - earlier.map_or(0, |it| values[it])
        };
        self.entries(values.len())
            .map(|(it, earlier)| self.interval(earlier, value(it, earlier)))
            .collect()
    }

    /// The cell of some of the timers, which are sorted.
    pub fn project(&self, cell: &Cell, kept: &[usize]) -> Cell {
        let old = |(it, earlier): (usize, Option<usize>)| {
            self.place(kept[it], earlier.map(|it| kept[it]))
        };
        self.entries(kept.len()).map(|entry| cell[old(entry)]).collect()
    }

    /// The values of a cell, for timers that started with these. `None` if there are none. A queue
    /// `is_older` if its one timer started before that of the queue in front of it, with the same value.
    pub fn zone(
        &self,
        cell: &Cell,
        location: &[Queue],
        starts: &[i64],
        is_older: impl Fn(&Queue) -> bool,
    ) -> Option<Zone> {
        let (mut zone, mut first) = (Zone::new(starts.len()), 0);
        for queue in location {
            if queue.timers > 1 {
                zone.restrict(first + 1, Some(first), (1 + i64::from(queue.has_gap), UNBOUNDED))?;
            }
            if queue.timers == 1 && is_older(queue) {
                zone.restrict(first, first.checked_sub(1), (-UNBOUNDED, -1))?;
            }
            first += usize::from(queue.timers);
        }
        for (timer, &start) in starts.iter().enumerate() {
            zone.restrict(timer, None, (0, start))?;
        }
        for ((timer, earlier), &interval) in self.entries(starts.len()).zip(cell) {
            zone.restrict(timer, earlier, self.ends(earlier, interval))?;
        }
        Some(zone)
    }

    /// Every cell that a zone reaches into.
    pub fn cells(&self, zone: Zone, work: &Work) -> Result<Vec<Cell>, Undecided> {
        let entries = self.entries(zone.size - 1).collect_vec();
        let (mut found, mut waiting) = (Vec::new(), vec![(zone, Cell::new())]);
        while let Some((zone, mut cell)) = waiting.pop() {
            work.spend(2 + entries.len() / 4)?;
            let mut split = None;
            while let (None, Some(&(timer, earlier))) = (&split, entries.get(cell.len())) {
                match zone.range(timer, earlier).map(|end| self.interval(earlier, end)) {
                    [low, high] if low == high => cell.push(low),
                    [low, high] => split = Some((timer, earlier, low..=high)),
                }
            }
            let Some((timer, earlier, intervals)) = split else {
                found.push(cell);
                continue;
            };
            for interval in intervals {
                let mut part = zone.clone();
                if part.restrict(timer, earlier, self.ends(earlier, interval)).is_some() {
                    waiting.push((part, [&cell[..], &[interval]].concat()));
                }
            }
        }
        Ok(found)
    }
}

/// A difference-bound matrix, kept closed: each entry is the tightest bound that follows from all.
/// Row and column 0 stand for the constant 0.
#[derive(Clone)]
pub(crate) struct Zone {
    size: usize,
    /// At `a * size + b`, the greatest value of `a - b`.
    bounds: Vec<i64>,
}

impl Zone {
    fn new(timers: usize) -> Self {
        Zone::with(timers + 1, |a, b| if a == b { 0 } else { UNBOUNDED })
    }

    fn with(size: usize, bound: impl Fn(usize, usize) -> i64) -> Self {
        Zone { size, bounds: (0..size * size).map(|it| bound(it / size, it % size)).collect() }
    }

    fn at(&self, a: usize, b: usize) -> i64 {
        self.bounds[a * self.size + b]
    }

    fn range(&self, timer: usize, other: Option<usize>) -> [i64; 2] {
        let (a, b) = (timer + 1, other.map_or(0, |it| it + 1));
        [-self.at(b, a), self.at(a, b)]
    }

    /// Keeps the values at which a timer, less another, lies in a range. `None` if none is left.
    fn restrict(&mut self, timer: usize, other: Option<usize>, range: (i64, i64)) -> Option<()> {
        let (a, b) = (timer + 1, other.map_or(0, |it| it + 1));
        for (a, b, most) in [(a, b, range.1), (b, a, -range.0)] {
            (most + self.at(b, a) >= 0).then_some(())?;
            if most < self.at(a, b) {
                for (from, to) in (0..self.size).cartesian_product(0..self.size) {
                    let (before, after) = (self.at(from, a), self.at(b, to));
                    if before < UNBOUNDED && after < UNBOUNDED {
                        let bound = &mut self.bounds[from * self.size + to];
                        *bound = (before + most + after).min(*bound);
                    }
                }
            }
        }
        Some(())
    }

    /// The values a second later. Each timer comes with the value that it has if it starts now.
    pub fn after(&self, timers: &[(Timer, i64)]) -> Option<Zone> {
        let mut old = std::borrow::Cow::Borrowed(self);
        let mut origins = vec![(0, 0)];
        for &(timer, start) in timers {
            origins.push(match timer {
                Timer::Kept(kept) => (usize::from(kept) + 1, -1),
                Timer::Started => (0, start),
                Timer::After(before) => {
                    let (new, before) = (old.size, usize::from(before));
                    let bound = |a, b| match (a == new, b == new) {
                        (false, false) => old.at(a, b),
                        (true, true) => 0,
                        _ => UNBOUNDED,
                    };
                    let mut wider = Zone::with(new + 1, bound);
                    wider.restrict(new - 1, Some(before), (1, UNBOUNDED))?;
                    wider.restrict(new - 1, Some(before + 1), (-UNBOUNDED, -1))?;
                    old = std::borrow::Cow::Owned(wider);
                    (new, -1)
                }
            });
        }
        let bound =
            |a: usize, b: usize| old.at(origins[a].0, origins[b].0) + origins[a].1 - origins[b].1;
        Some(Zone::with(origins.len(), bound))
    }
}
