//! What higher rules have in force, so that lower ones can give way.
//!
//! [`Obstacles`] lists what lower rules can give way to, and never changes. [`Force`] is what one
//! run has in force. It reads a whole second before the lower rules read any of it, because a demand
//! gives way to what is in force when the second of its deadline ends.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::agenda::{Agenda, OpenFiring};
use super::decimal::Fraction;
use super::instant::{Instant, Priorities};
use crate::sleec::obligation::{Obligation, Observation, Stance, Way};
use crate::sleec::spec::{DutyKind, EventId, MeasureId, Obstacle, Rule, RuleId, Spec};

/// Merging what is in force loses nothing, so it starts early.
const CROWD: usize = 8;

struct Watch<'s> {
    obstacle: Obstacle,
    rule: &'s Rule,
    /// Whether it can start after an `if overridden` whose instant only the future tells.
    turns_on_the_future: bool,
}

pub(super) struct Obstacles<'s> {
    /// By level. A subject of the agenda in a [`Force`] is a place in this list.
    all: Vec<Watch<'s>>,
    places: FxHashMap<Obstacle, usize>,
    pub levels: Vec<Level>,
}

/// The obstacles that rest only on those of earlier levels. An obstacle rests on others if it can
/// start when its own rule gives way.
pub(super) struct Level {
    places: Range<usize>,
    /// By the event of their rule's trigger. `None` stands for `becomes true`.
    fired_by: FxHashMap<Option<EventId>, Vec<usize>>,
}

impl<'s> Obstacles<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let mut depths = FxHashMap::default();
        let each = spec.rules.iter().flat_map(|rule| rule.norm.obstacles()).unique();
        let ranked = each.map(|it| (depth(spec, it, &mut depths), it)).sorted().collect_vec();
        let (mut all, mut levels) = (Vec::new(), Vec::new());
        for level in ranked.chunk_by(|a, b| a.0 == b.0) {
            let places = all.len()..all.len() + level.len();
            let mut fired_by = FxHashMap::<_, Vec<_>>::default();
            for &(depth, obstacle) in level {
                let rule = &spec[obstacle.rule];
                if !rule.is_guard() || depth > 0 {
                    fired_by.entry(rule.trigger.event_id()).or_default().push(all.len());
                }
                let turns_on_the_future = depth > 0 && spec.turns_on_the_future(obstacle.rule);
                all.push(Watch { obstacle, rule, turns_on_the_future });
            }
            levels.push(Level { places, fired_by });
        }
        Obstacles { places: all.iter().map(|it| it.obstacle).zip(0..).collect(), all, levels }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn at(&self, place: usize) -> Obstacle {
        self.all[place].obstacle
    }

    pub fn place_of(&self, obstacle: &Obstacle) -> Option<usize> {
        self.places.get(obstacle).copied()
    }

    pub fn empty_agenda(&self, events: usize) -> Agenda<'s> {
        Agenda::with_crowd(self.all.len(), events, CROWD)
    }
}

fn depth(spec: &Spec, obstacle: Obstacle, known: &mut FxHashMap<RuleId, usize>) -> usize {
    let norm = &spec[obstacle.rule].norm;
    if !norm.has_after_giving_way(&obstacle) {
        return 0;
    }
    known.get(&obstacle.rule).copied().unwrap_or_else(|| {
        let own = 1 + norm.obstacles().map(|it| depth(spec, it, known)).max().unwrap_or(0);
        known.insert(obstacle.rule, own);
        own
    })
}

/// What holds of obstacles, by their places, for the rest of a run.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Lasting {
    /// A prohibition that nothing can end is in force.
    pub for_good: BTreeSet<usize>,
    /// An `if overridden` may have started it, which only the rest of the run can tell.
    pub in_doubt: BTreeSet<usize>,
}

impl Lasting {
    pub fn is_empty(&self) -> bool {
        self.for_good.is_empty() && self.in_doubt.is_empty()
    }
}

pub(super) struct Force<'s> {
    /// The duties in force, and the firings that may yet give way and start some.
    pub watched: Agenda<'s>,
    pub lasting: Lasting,
    /// In the current second: the states in which a demand is met, and those that end the second
    /// for a prohibition which is in force.
    in_the_way: BTreeSet<(usize, Fraction)>,
    /// In the current second: the states in which an obstacle has come into force for good.
    newly_for_good: Vec<(usize, Fraction)>,
}

impl<'s> Force<'s> {
    pub fn new(watched: Agenda<'s>) -> Self {
        let (lasting, in_the_way, newly_for_good) = Default::default();
        Force { watched, lasting, in_the_way, newly_for_good }
    }

    pub fn start_second(&mut self) {
        self.in_the_way.clear();
        self.newly_for_good.clear();
    }

    /// Whether a demand with no deadline may have become barred in this state.
    pub fn bars_anew(&self, now: &Instant) -> bool {
        self.newly_for_good.iter().any(|&(_, since)| since == now.fraction)
    }

    /// Reads a state for one level. The earlier levels have read all of its second. An error names a
    /// rule, and a measure that it needs and that has no value.
    pub fn read(
        &mut self,
        obstacles: &Obstacles<'s>,
        level: &Level,
        now: &Instant,
    ) -> Result<(), (&'s Rule, MeasureId)> {
        let is_ours = |open: &OpenFiring| level.places.contains(&open.subject);
        let mut woken = VecDeque::from(self.watched.take_woken_if(now.state, is_ours));
        if self.bars_anew(now) {
            woken.extend(self.watched.take_if(|open| is_ours(open) && open.may_be_barred()));
        }
        while let Some(mut open) = woken.pop_front() {
            match open.split_off_next() {
                Some(next)
                    if next.hears(now.state) || self.bars_anew(now) && next.may_be_barred() =>
                {
                    woken.push_front(next);
                }
                Some(next) => self.watched.add(next, true),
                None => {}
            }
            self.follow(obstacles, open.subject, Some(&open.ways), now)?;
        }
        let triggers = now.state.events.iter().copied().map(Some).chain([None]);
        for &place in triggers.filter_map(|it| level.fired_by.get(&it)).flatten() {
            // The rule itself reads its trigger too, and tells of a measure that is missing there.
            let fires = now.fires(&obstacles.all[place].rule.trigger);
            if now.missing().is_none() && fires {
                self.follow(obstacles, place, None, now)?;
            }
        }
        for place in level.places.clone().filter(|&it| obstacles.all[it].turns_on_the_future) {
            if !self.lasting.in_doubt.contains(&place) && self.may_have_given_way(obstacles, place)
            {
                self.lasting.in_doubt.insert(place);
            }
        }
        Ok(())
    }

    /// Reads a state for what is left of a firing, or with `None` for a new one.
    fn follow(
        &mut self,
        obstacles: &Obstacles<'s>,
        place: usize,
        ways: Option<&[Way<'s>]>,
        now: &Instant,
    ) -> Result<(), (&'s Rule, MeasureId)> {
        let Watch { obstacle, rule, turns_on_the_future } = obstacles.all[place];
        let priorities = Some(Priorities { obstacles, force: self, turns_on_the_future });
        let found = Instant { priorities, ..*now }.watch(obstacle, &rule.norm, ways);
        now.findings.doubt.take();
        for duty in found.in_the_way {
            // A prohibition that hands over counts for the rest of the second.
            let hands_over = duty.fallback.is_some() && now.happens(duty.event.id);
            if duty.is_for_good() {
                if self.lasting.for_good.insert(place) {
                    self.newly_for_good.push((place, now.fraction));
                }
            } else if duty.is_demand() || hands_over || now.ends_its_second() {
                self.in_the_way.insert((place, now.fraction));
            }
        }
        for ways in found.left {
            if !matches!(ways[..], [way] if is_prohibiting(&way, &obstacle) && way.duty.is_for_good())
            {
                self.watched.add(OpenFiring::of_ways(place, now.state.time, ways), true);
            }
        }
        now.missing().map_or(Ok(()), |measure| Err((rule, measure)))
    }

    /// Whether the future could show that a firing of an obstacle's rule has given way by now.
    fn may_have_given_way(&self, obstacles: &Obstacles, place: usize) -> bool {
        let mut ways = self.watched.of(place).flat_map(|open| &open.ways);
        let duties = obstacles.all[place].rule.norm.obligations();
        ways.any(|way| way.may_be_barred() && self.bar(obstacles, way.duty).is_some())
            || duties.iter().any(|duty| self.doubt(obstacles, duty).is_some())
    }

    /// Whether such a demand is met in this second, or such a prohibition or guard is in force at its
    /// end. One that is asked for `for_good` has to be in force by this state.
    pub fn is_in_the_way(
        &self,
        obstacles: &Obstacles,
        obstacle: &Obstacle,
        for_good: bool,
        now: &Instant,
    ) -> bool {
        let place = obstacles.places[obstacle];
        let rule = obstacles.all[place].rule;
        if for_good {
            let is_ahead = |&(it, since): &(_, _)| it == place && since > now.fraction;
            return is_total_guard(rule, obstacle)
                || self.lasting.for_good.contains(&place)
                    && !self.newly_for_good.iter().any(is_ahead);
        }
        self.in_the_way.range((place, 0)..=(place, Fraction::MAX)).next().is_some()
            || obstacle.kind == DutyKind::Prohibition && self.prohibits(obstacle, place, |_| true)
            || rule.is_guard_of(obstacle) && rule.trigger.condition.iter().all(|it| now.holds(it))
    }

    /// Whether such a demand is met in this very state.
    pub fn is_met_in(&self, obstacles: &Obstacles, obstacle: &Obstacle, now: &Instant) -> bool {
        self.in_the_way.contains(&(obstacles.places[obstacle], now.fraction))
    }

    /// The first higher rule that bars a demand with no deadline, if nothing more happens.
    pub fn bar(&self, obstacles: &Obstacles, duty: &Obligation) -> Option<RuleId> {
        self.bars(obstacles, duty).next()
    }

    /// All such rules.
    pub fn bars(&self, obstacles: &Obstacles, duty: &Obligation) -> impl Iterator<Item = RuleId> {
        let bars = |obstacle: &&Obstacle| {
            let place = obstacles.places[*obstacle];
            is_total_guard(obstacles.all[place].rule, obstacle)
                || self.prohibits(obstacle, place, Obligation::is_endless)
        };
        duty.obstacles.iter().filter(bars).map(|it| it.rule)
    }

    /// The first higher rule whose `if overridden` may or may not stand in the way of a duty.
    pub fn doubt(&self, obstacles: &Obstacles, duty: &Obligation) -> Option<RuleId> {
        let is_in_doubt = |it: &&Obstacle| self.lasting.in_doubt.contains(&obstacles.places[*it]);
        duty.obstacles.iter().find(is_in_doubt).map(|it| it.rule)
    }

    /// Whether a prohibition is in force that lasts beyond this second.
    fn prohibits(
        &self,
        obstacle: &Obstacle,
        place: usize,
        counts: fn(&Obligation) -> bool,
    ) -> bool {
        let mut ways = self.watched.of(place).flat_map(|open| &open.ways);
        self.lasting.for_good.contains(&place)
            || ways.any(|way| is_prohibiting(way, obstacle) && counts(way.duty))
    }
}

fn is_prohibiting(way: &Way, obstacle: &Obstacle) -> bool {
    way.stance == Stance::Watched && way.opens.is_none() && way.duty.is(obstacle)
}

fn is_total_guard(rule: &Rule, obstacle: &Obstacle) -> bool {
    rule.is_guard_of(obstacle) && rule.trigger.condition.is_none()
}
