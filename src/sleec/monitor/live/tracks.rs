//! The runs of all keys. A key's run is its own lines, and those that have no key.

use std::collections::BTreeMap;

use super::fingerprint::Fingerprint;
use super::follower::Follower;
use super::saved::{Saved, SavedTrack};
use super::track::Track;
use crate::sleec::monitor::instant::Values;
use crate::sleec::monitor::log::Line;
use crate::sleec::trace::Time;

/// With fewer keys than this, none is looked at to be forgotten.
const FEW_KEYS: usize = 16;

/// A track with its key. The one without has only the lines that count for all.
pub(crate) type Keyed<'s> = (Option<String>, Track<'s>);

pub(crate) struct Tracks<'s> {
    follower: &'s Follower<'s>,
    /// What each measure is taken to be until a line gives it.
    stand_ins: &'s Values,
    per: Option<String>,
    fingerprint: Fingerprint,
    /// A new key starts as a copy of this one.
    common: Track<'s>,
    keys: BTreeMap<String, Track<'s>>,
    /// The time of the latest line that was recorded.
    time: Option<Time>,
    /// With more keys than this, those that a new key would stand for are forgotten.
    crowd: usize,
}

impl<'s> Tracks<'s> {
    pub fn new(follower: &'s Follower<'s>, stand_ins: &'s Values, per: Option<String>) -> Self {
        let (common, keys) = (Track::new(follower), BTreeMap::new());
        let fingerprint = Fingerprint::of(follower.spec);
        Tracks { follower, stand_ins, per, fingerprint, common, keys, time: None, crowd: FEW_KEYS }
    }

    /// Copies of the tracks for which a line counts, each brought to its time.
    pub fn reached_by(&self, line: &Line) -> Result<Vec<Keyed<'s>>, String> {
        if let Some(latest) = self.time.filter(|&it| line.time < it) {
            let [own, latest] =
                [line.time, latest].map(|it| i128::from(it) * i128::from(line.units_per_second));
            return Err(format!(
                "time goes backwards: {own} comes after {latest}; send the lines in the order of time"
            ));
        }
        let advanced =
            |key: Option<&String>, track| (key.cloned(), self.advanced(track, line.time));
        Ok(match &line.key {
            Some(key) => vec![advanced(Some(key), self.keys.get(key).unwrap_or(&self.common))],
            None => {
                let keys = self.keys.iter().map(|(key, track)| advanced(Some(key), track));
                [advanced(None, &self.common)].into_iter().chain(keys).collect()
            }
        })
    }

    fn advanced(&self, track: &Track<'s>, time: Time) -> Track<'s> {
        let mut track = track.clone();
        track.advance(time, self.follower, self.stand_ins);
        track
    }

    /// Keeps the tracks to which a line of this time has been added.
    pub fn record(&mut self, tracks: Vec<Keyed<'s>>, time: Time) {
        self.time = Some(time);
        for (key, track) in tracks {
            match key {
                Some(key) => _ = self.keys.insert(key, track),
                None => self.common = track,
            }
        }
        if self.keys.len() > self.crowd {
            let mut keys = std::mem::take(&mut self.keys);
            let saved =
                |track: &Track<'s>| SavedTrack::of(&self.advanced(track, time), self.follower);
            let common = saved(&self.common);
            keys.retain(|_, track| saved(track) != common);
            (self.crowd, self.keys) = (FEW_KEYS.max(2 * keys.len()), keys);
        }
    }

    /// All that is open, as the text of a file.
    pub fn save(&self) -> String {
        let saved = |track| SavedTrack::of(track, self.follower);
        let keys = self.keys.iter().map(|(key, track)| (key.clone(), saved(track))).collect();
        let (rules, per) = (self.fingerprint.clone(), self.per.clone());
        Saved { rules, per, time: self.time, common: saved(&self.common), keys }.write()
    }

    /// Goes on from what [`save`](Self::save) gave. The error says why it cannot.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), String> {
        let saved = Saved::read(bytes)?;
        if let Some(difference) = saved.rules.difference_to(&self.fingerprint) {
            return Err(format!("it was saved under other rules: {difference}"));
        } else if saved.per != self.per {
            let option = |per: &Option<String>| match per {
                Some(column) => format!("with `--per {column}`"),
                None => "without `--per`".to_owned(),
            };
            return Err(format!(
                "it was saved {}, and not {}",
                option(&saved.per),
                option(&self.per)
            ));
        }
        let restored = |it: &SavedTrack| it.restore(self.follower, saved.time);
        let keys = saved.keys.iter().map(|(key, track)| Some((key.clone(), restored(track)?)));
        let both = restored(&saved.common).zip(keys.collect());
        (self.common, self.keys) = both.ok_or("it is damaged: it does not fit the rules")?;
        self.time = saved.time;
        Ok(())
    }
}
