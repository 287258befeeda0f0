//! Follows the rules separately for each key: each value in the column that `--per` names.
//!
//! A key's run is its own rows and those that have no key. Keys that have nothing open and remember
//! the same share one [`Track`], so such a key costs little more than its name. The first track has
//! no keys. It follows only the rows that count for all, and a new key starts as a copy of it.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::mem::{replace, swap, take};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::agenda::{Agenda, OpenFiring};
use super::decimal::Decimal;
use super::force::Lasting;
use super::instant::Values;
use super::log::{LogError, Outline, Row, Second, quote};
use super::past::History;
use super::run::Monitor;
use super::summary::{Fate, KeyId, Summary, Tally};
use crate::base::ids::index_type;
use crate::sleec::spec::{MeasureId, Spec};
use crate::sleec::trace::Time;

index_type!(TrackId);

const UNSEEN: TrackId = TrackId::new(0);

/// A track with more open firings than this keeps their index between its rows.
const MOST_LISTED: usize = 8;

/// All that a run with nothing open needs of its past.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Memory {
    /// The values that differ from the common ones. Each holds until the common value is given
    /// again, and so comes with the version that it replaces.
    values: Box<[(MeasureId, u64, Decimal)]>,
    /// Those of the relations that lie ahead.
    horizons: Box<[(usize, i128)]>,
    fates: Box<[(usize, Fate)]>,
    /// `None` stands for what a run starts with.
    past: Option<Box<(History, Lasting)>>,
}

#[derive(Clone, Default)]
struct Track<'s> {
    keys: Vec<KeyId>,
    memory: Memory,
    open: Shelf<'s>,
    /// What higher rules have in force, if anything.
    watched: Option<Box<Shelf<'s>>>,
    alarm: Option<Time>,
}

impl Track<'_> {
    fn is_idle(&self) -> bool {
        self.open.is_empty() && self.watched.is_none()
    }
}

/// The open firings of a track between its rows: listed if they are few, and otherwise in an agenda.
#[derive(Clone)]
enum Shelf<'s> {
    Listed(Box<[OpenFiring<'s>]>),
    Indexed(Box<Agenda<'s>>),
}

impl Default for Shelf<'_> {
    fn default() -> Self {
        Shelf::Listed(Box::default())
    }
}

impl<'s> Shelf<'s> {
    fn is_empty(&self) -> bool {
        matches!(self, Shelf::Listed(listed) if listed.is_empty())
    }

    /// Moves them into an empty agenda. Returns that if they have one of their own.
    fn load(self, into: &mut Agenda<'s>, is_rule: impl Fn(usize) -> bool) -> Option<Agenda<'s>> {
        match self {
            Shelf::Indexed(agenda) => Some(replace(into, *agenda)),
            Shelf::Listed(listed) => {
                for open in listed {
                    let is_rule = is_rule(open.subject);
                    into.add(open, is_rule);
                }
                None
            }
        }
    }

    /// Leaves the agenda empty again. `spare` is what [`load`](Self::load) returned.
    fn store(from: &mut Agenda<'s>, spare: Option<Agenda<'s>>) -> Self {
        if from.len() > MOST_LISTED {
            let empty = spare.unwrap_or_else(|| from.empty_copy());
            return Shelf::Indexed(Box::new(replace(from, empty)));
        }
        let mut listed = from.take_open();
        listed.iter_mut().for_each(|open| open.ways.shrink_to_fit());
        if let Some(spare) = spare {
            *from = spare;
        }
        Shelf::Listed(listed.into())
    }
}

/// What the shelves of a track returned: that of its open firings, and that of what is in force.
type Spares<'s> = (Option<Agenda<'s>>, Option<Agenda<'s>>);

/// The values that rows with no key have given.
#[derive(Clone)]
struct Common {
    values: Values,
    /// For each measure, how often it was given.
    versions: Vec<u64>,
}

pub(super) struct Keys<'s> {
    spec: &'s Spec,
    /// It follows one track at a time.
    monitor: Monitor<'s>,
    values: Values,
    ids: FxHashMap<Box<str>, KeyId>,
    /// For each key, its track and its place among the keys there.
    places: Vec<(TrackId, u32)>,
    tracks: Vec<Track<'s>>,
    vacant: Vec<TrackId>,
    /// Tracks with nothing open, by the hash of their memory.
    idle: FxHashMap<u64, TrackId>,
    alarms: BTreeSet<(Time, TrackId)>,
    /// As they were before the current second, and as they are after it.
    before: Common,
    after: Common,
    /// What has happened so far to any key that is still to come, and what stopped its run.
    unseen: Tally<'s>,
    unseen_error: Option<LogError>,
    time: Time,
}

impl<'s> Keys<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let (monitor, count) = (Monitor::new(spec), spec.measures.len());
        let common = Common { values: vec![None; count], versions: vec![0; count] };
        Keys {
            spec,
            unseen: monitor.tally.clone(),
            monitor,
            values: Vec::new(),
            ids: FxHashMap::default(),
            places: Vec::new(),
            tracks: vec![Track::default()],
            vacant: Vec::new(),
            idle: FxHashMap::default(),
            alarms: BTreeSet::new(),
            before: common.clone(),
            after: common,
            unseen_error: None,
            time: 0,
        }
    }

    pub fn step(&mut self, second: &Second) -> Result<(), LogError> {
        self.time = second.time;
        let line = second.rows.first().map_or(1, |row| row.line);
        while let Some(&(_, id)) = self.alarms.first().filter(|it| it.0 < second.time) {
            self.follow(id, |monitor, values| monitor.let_time_pass(second.time, values, line))?;
            self.rest(id);
        }
        // Rows are known by their places in the second, and each key gets a track to itself.
        let (mut common, mut own) = (Vec::new(), Vec::new());
        for (place, row) in second.rows.iter().enumerate() {
            match second.key(row) {
                "" => common.push(place),
                name => own.push((self.track_of(name)?, place)),
            }
        }
        own.sort_unstable();
        let common_rows = || common.iter().map(|&place| &second.rows[place]);
        second.apply(common_rows(), |measure, value| {
            self.after.values[measure.index()] = Some(value);
            self.after.versions[measure.index()] += 1;
        });
        let mut touched = own.iter().map(|&(id, _)| id).dedup().collect_vec();
        // Values alone change nothing that is open, but they may contradict a relation or make
        // a condition become true.
        let reads_all = !self.spec.relations.is_empty() || !self.monitor.recall.rises().is_empty();
        if common_rows().any(|row| reads_all || !second.events(row).is_empty()) {
            let all = (0..self.tracks.len()).map(TrackId::new);
            touched = all.filter(|&id| id == UNSEEN || self.is_used(id)).collect();
        }
        let (mut own, mut rows) = (own.iter().peekable(), Vec::<&Row>::new());
        for &id in &touched {
            let places = own.peeking_take_while(|it| it.0 == id).map(|it| &it.1);
            rows.clear();
            rows.extend(places.merge(&common).map(|&place| &second.rows[place]));
            self.follow(id, |monitor, values| monitor.step(second, rows.iter().copied(), values))?;
        }
        touched.into_iter().for_each(|id| self.rest(id));
        if !common.is_empty() {
            self.before.clone_from(&self.after);
        }
        Ok(())
    }

    fn is_used(&self, id: TrackId) -> bool {
        !self.tracks[id.index()].keys.is_empty()
    }

    /// A track that this key shares with no other.
    fn track_of(&mut self, name: &str) -> Result<TrackId, LogError> {
        let (key, origin) = match self.ids.get(name) {
            Some(&key) => {
                let (id, place) = self.places[key.index()];
                let keys = &mut self.tracks[id.index()].keys;
                if keys.len() == 1 {
                    return Ok(id);
                }
                keys.swap_remove(place as usize);
                if let Some(moved) = keys.get(place as usize) {
                    self.places[moved.index()].1 = place;
                }
                (key, id)
            }
            None => {
                if let Some(error) = self.unseen_error.take() {
                    return Err(about(name, error));
                }
                let key = KeyId::new(self.places.len());
                self.ids.insert(name.into(), key);
                self.places.push((UNSEEN, 0));
                self.monitor.tally.inherit(&self.unseen, key);
                (key, UNSEEN)
            }
        };
        let others = take(&mut self.tracks[origin.index()].keys);
        let copy = Track { keys: vec![key], ..self.tracks[origin.index()].clone() };
        self.tracks[origin.index()].keys = others;
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.tracks.push(Track::default());
            TrackId::new(self.tracks.len() - 1)
        });
        self.alarms.extend(copy.alarm.map(|time| (time, id)));
        self.tracks[id.index()] = copy;
        self.places[key.index()] = (id, 0);
        Ok(id)
    }

    /// Lets the monitor do some work on a track. For the first track, an error is kept until a key
    /// comes to which it applies.
    fn follow(
        &mut self,
        id: TrackId,
        work: impl FnOnce(&mut Monitor<'s>, &mut Values) -> Result<(), LogError>,
    ) -> Result<(), LogError> {
        let spares = self.load(id);
        let result = if id == UNSEEN {
            swap(&mut self.monitor.tally, &mut self.unseen);
            let error = work(&mut self.monitor, &mut self.values).err();
            swap(&mut self.monitor.tally, &mut self.unseen);
            self.unseen_error = self.unseen_error.take().or(error);
            Ok(())
        } else {
            work(&mut self.monitor, &mut self.values)
        };
        self.store(id, spares);
        result.map_err(|error| {
            let keys = &self.tracks[id.index()].keys;
            let name = self.ids.iter().find(|(_, key)| keys.first() == Some(key));
            about(name.map_or("", |(name, _)| name), error)
        })
    }

    /// Moves a track into the monitor.
    fn load(&mut self, id: TrackId) -> Spares<'s> {
        let (track, monitor) = (&mut self.tracks[id.index()], &mut self.monitor);
        let hash = FxBuildHasher.hash_one(&track.memory);
        if self.idle.get(&hash) == Some(&id) {
            self.idle.remove(&hash);
        }
        if let Some(time) = track.alarm {
            self.alarms.remove(&(time, id));
        }
        let Track { keys, memory, open, watched, .. } = take(track);
        self.values.clone_from(&self.before.values);
        for (measure, version, value) in memory.values {
            if version == self.before.versions[measure.index()] {
                self.values[measure.index()] = Some(value);
            }
        }
        monitor.horizons.fill(i128::MIN);
        memory.horizons.iter().for_each(|&(place, horizon)| monitor.horizons[place] = horizon);
        (monitor.owners, monitor.fates) = (keys, memory.fates.into());
        match memory.past {
            Some(past) => (monitor.history, monitor.force.lasting) = *past,
            None if monitor.recall.is_empty() => {}
            None => monitor.history = History::new(&monitor.recall),
        }
        let is_rule = |subject| subject < self.spec.rules.len();
        let spare = watched.and_then(|it| it.load(&mut monitor.force.watched, |_| true));
        (open.load(&mut monitor.agenda, is_rule), spare)
    }

    /// Moves a track out of the monitor again.
    fn store(&mut self, id: TrackId, spares: Spares<'s>) {
        let (track, monitor) = (&mut self.tracks[id.index()], &mut self.monitor);
        track.keys = take(&mut monitor.owners);
        // A track also wakes when it can forget, because it may then be like another.
        monitor.history.forget(&monitor.recall, self.time);
        let fades_at = monitor.history.fades_at(&monitor.recall);
        track.alarm = monitor.next_alarm().into_iter().chain(fades_at).min();
        self.alarms.extend(track.alarm.map(|time| (time, id)));
        track.open = Shelf::store(&mut monitor.agenda, spares.0);
        if monitor.force.watched.len() > 0 || spares.1.is_some() {
            let watched = Shelf::store(&mut monitor.force.watched, spares.1);
            track.watched = (!watched.is_empty()).then(|| Box::new(watched));
        }
        let has_past = !monitor.recall.is_empty() || !monitor.force.lasting.is_empty();
        let past = has_past.then(|| (take(&mut monitor.history), take(&mut monitor.force.lasting)));
        let values = self.values.iter().enumerate().filter_map(|(place, &value)| {
            let own = value.filter(|_| value != self.after.values[place])?;
            Some((MeasureId::new(place), self.after.versions[place], own))
        });
        let horizons = monitor.horizons.iter().copied().enumerate();
        track.memory = Memory {
            values: values.collect(),
            horizons: horizons.filter(|&(_, horizon)| horizon > self.time.into()).collect(),
            fates: take(&mut monitor.fates).into(),
            past: past.map(Box::new),
        };
    }

    /// Merges a track that has nothing open with one that is like it.
    fn rest(&mut self, id: TrackId) {
        let track = &self.tracks[id.index()];
        if id == UNSEEN || !track.is_idle() {
            return;
        }
        let other = *self.idle.entry(FxBuildHasher.hash_one(&track.memory)).or_insert(id);
        if other == id || self.tracks[other.index()].memory != track.memory {
            return;
        }
        let (mut kept, mut gone) = (other, id);
        if self.tracks[other.index()].keys.len() < track.keys.len() {
            self.idle.insert(FxBuildHasher.hash_one(&track.memory), id);
            swap(&mut kept, &mut gone);
        }
        let Track { keys, alarm, .. } = take(&mut self.tracks[gone.index()]);
        if let Some(time) = alarm {
            self.alarms.remove(&(time, gone));
        }
        for key in keys {
            let keys = &mut self.tracks[kept.index()].keys;
            self.places[key.index()] = (kept, keys.len() as u32);
            keys.push(key);
        }
        self.vacant.push(gone);
    }

    pub fn finish(mut self, outline: Outline) -> Result<Summary<'s>, LogError> {
        // With no key at all, the rows that count for all are the one run.
        let has_keys = !self.ids.is_empty();
        let mut endings = Vec::new();
        for id in (0..self.tracks.len()).map(TrackId::new) {
            if self.is_used(id) || !has_keys {
                self.follow(id, |monitor, values| {
                    monitor.close(&outline, values).map(|ending| endings.push((id, ending)))
                })?;
            }
        }
        let tally = match (has_keys, self.unseen_error) {
            (true, _) => self.monitor.tally,
            (false, None) => self.unseen,
            (false, Some(error)) => return Err(error),
        };
        let mut names = vec![Box::<str>::default(); self.ids.len()];
        self.ids.into_iter().for_each(|(name, key)| names[key.index()] = name);
        let runs = endings.iter().map(|(id, ending)| (&self.tracks[id.index()].keys[..], ending));
        let summary = Summary::new(self.spec, outline, tally, runs, names);
        Ok(Summary { exercised: self.monitor.exercise.seen, ..summary })
    }
}

fn about(key: &str, error: LogError) -> LogError {
    LogError { message: format!("for {}, {}", quote(key), error.message), ..error }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sleec::monitor::log::{self, Settings};
    use crate::sleec::spec::load_text;

    #[test]
    fn keys_with_nothing_open_share_their_tracks() {
        let text = "def_start event A event B measure p: boolean def_end rule_start
            R1 when A then B within 5 seconds R2 when B then not A within 9 seconds
            R3 at most 1 A within 7 seconds R2 overrides R4 R4 when A then A rule_end";
        let spec = load_text(text.to_owned()).spec.unwrap();
        let rows = (0..5000).map(|key| format!("{key},A,{key},{}\n{key}.5,B,{key},\n", key % 2));
        let rows = format!("time,event,who,p\n{}", String::from_iter(rows));
        let settings = Settings { per: Some("who".into()), ..Settings::default() };
        let mut keys = Keys::new(&spec);
        log::read(&spec, rows.as_bytes(), &settings, &mut |second| keys.step(second)).unwrap();
        assert_eq!(keys.ids.len(), 5000);
        assert!(keys.tracks.len() < 20, "{}", keys.tracks.len());
    }
}
