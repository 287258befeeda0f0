//! The file in which a monitor keeps what is open. `docs/monitor.md` describes its versions.
//!
//! A rule is known by its place in the file, and a duty by its place in its rule. Everything else goes
//! by its name.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::fingerprint::{Fingerprint, digest};
use super::follower::{Breach, Follower};
use super::track::{Broken, Track};
use crate::base::encoding::decode_piece;
use crate::sleec::monitor::agenda::OpenFiring;
use crate::sleec::monitor::decimal::Decimal;
use crate::sleec::monitor::past::Truth;
use crate::sleec::monitor::queue::{Queue, Waiter};
use crate::sleec::monitor::summary::NO_LINE;
use crate::sleec::obligation::{Stance, Way};
use crate::sleec::spec::{DutyKind, EventId, Obstacle, RuleId, Spec};
use crate::sleec::trace::{State, Time};

const FORMAT: &str = "wfcheck monitor state";
const VERSION: u64 = 1;

/// The stances that can outlast a second, by their names in the file.
const STANCES: [(&str, Stance); 6] = [
    ("firm", Stance::Firm),
    ("yielding", Stance::Yielding),
    ("excused", Stance::Excused),
    ("tolerant", Stance::Tolerant),
    ("spare", Stance::Spare),
    ("watched", Stance::Watched),
];

#[derive(Serialize, Deserialize)]
struct File<S> {
    format: String,
    version: u64,
    /// The digest of `state`, written with no spaces.
    checksum: String,
    state: S,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub rules: Fingerprint,
    pub per: Option<String>,
    pub time: Option<Time>,
    pub common: SavedTrack,
    pub keys: BTreeMap<String, SavedTrack>,
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are strings")
}

impl Saved {
    pub fn write(&self) -> String {
        let (format, checksum) = (FORMAT.to_owned(), digest(&compact(self)));
        compact(&File { format, version: VERSION, checksum, state: self }) + "\n"
    }

    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Heading {
            format: String,
            version: u64,
        }
        let text = decode_piece(bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        let damaged = |why| format!("it is damaged, or no state of a monitor: {why}");
        let heading: Heading = serde_json::from_str(text).map_err(damaged)?;
        if heading.format != FORMAT {
            return Err("it is no state of a monitor".to_owned());
        } else if heading.version != VERSION {
            let version = heading.version;
            return Err(format!("it has version {version}, and this wfcheck reads only {VERSION}"));
        }
        let file: File<Saved> = serde_json::from_str(text).map_err(damaged)?;
        match file.checksum == digest(&compact(&file.state)) {
            true => Ok(file.state),
            false => Err("it is damaged: its checksum is wrong".to_owned()),
        }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct SavedTrack {
    /// The present second, and its events so far.
    time: Option<Time>,
    events: Vec<String>,
    measures: BTreeMap<String, String>,
    /// Each with the time of its latest breach.
    broken: Vec<(SavedDuty, Time)>,
    open: Vec<(usize, SavedFiring)>,
    /// What higher rules have in force: for a time, for good, and maybe.
    in_force: Vec<(SavedDuty, SavedFiring)>,
    for_good: Vec<SavedDuty>,
    in_doubt: Vec<SavedDuty>,
    true_states: Vec<String>,
    /// For each counted event, its count and its latest times.
    occurrences: BTreeMap<String, (usize, Vec<Time>)>,
    /// For each `c becomes true` of the rules and then of the relations, whether c held.
    held: Vec<bool>,
    /// When time alone can next fire one of those.
    alarm: Option<Time>,
    horizons: Vec<Option<Time>>,
}

/// The duties of one rule that are for or against one event.
#[derive(PartialEq, Serialize, Deserialize)]
struct SavedDuty {
    rule: usize,
    is_demand: bool,
    event: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedFiring {
    fired: Time,
    ways: Vec<SavedWay>,
    /// Series of later firings: when the first is due and fired, the seconds between two, and how many.
    later: Vec<(Time, Time, u32, u32)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedWay {
    duty: usize,
    opens: Option<Time>,
    due: Option<Time>,
    period: Time,
    is_fallback: bool,
    stance: String,
}

/// The largest time stands for all that lie beyond it.
fn narrow(time: i128) -> Time {
    time.try_into().unwrap_or(Time::MAX)
}

fn widen(time: Time) -> i128 {
    if time == Time::MAX { i128::MAX } else { time.into() }
}

fn event_named(spec: &Spec, name: &str) -> Option<EventId> {
    spec.event_ids().find(|&it| spec[it].item.name == name)
}

impl SavedDuty {
    fn of(spec: &Spec, rule: RuleId, kind: DutyKind, event: EventId) -> Self {
        let (is_demand, event) = (kind == DutyKind::Demand, spec[event].item.name.clone());
        SavedDuty { rule: rule.index(), is_demand, event }
    }

    fn restore(&self, spec: &Spec) -> Option<Obstacle> {
        let kind = if self.is_demand { DutyKind::Demand } else { DutyKind::Prohibition };
        let rule = spec.rule_ids().nth(self.rule)?;
        Some(Obstacle { rule, kind, event: event_named(spec, &self.event)? })
    }
}

impl SavedFiring {
    fn of(open: &OpenFiring) -> Self {
        let way = |way: &Way| SavedWay {
            duty: way.duty.id.index(),
            opens: way.opens.map(narrow),
            due: way.due.map(narrow),
            period: narrow(way.period),
            is_fallback: way.is_fallback,
            stance: STANCES.iter().find(|it| it.1 == way.stance).map_or("", |it| it.0).to_owned(),
        };
        let later = open.queue.runs().map(|(it, step, count)| (it.alarm, it.fired.0, step, count));
        let ways = open.ways.iter().map(way).collect();
        SavedFiring { fired: open.fired.0, ways, later: later.collect() }
    }

    fn restore<'s>(&self, spec: &'s Spec, rule: usize, subject: usize) -> Option<OpenFiring<'s>> {
        let duties = spec.rules.get(rule)?.norm.obligations();
        let ways = self.ways.iter().map(|way| {
            Some(Way {
                duty: duties.iter().find(|it| it.id.index() == way.duty)?,
                opens: way.opens.map(widen),
                due: way.due.map(widen),
                period: way.period.into(),
                part: 0,
                is_fallback: way.is_fallback,
                stance: STANCES.iter().find(|it| it.0 == way.stance)?.1,
            })
        });
        let ways = ways.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let runs = (self.later.iter()).map(|&(alarm, fired, step, count)| {
            (Waiter { alarm, fired: (fired, NO_LINE) }, step, count)
        });
        let mut open = OpenFiring::of_ways(subject, self.fired, ways);
        open.queue = Queue::of_runs(runs)?;
        Some(open)
    }
}

impl SavedTrack {
    pub fn of(track: &Track, follower: &Follower) -> Self {
        let (spec, recall, run) = (follower.spec, &follower.recall, &track.past);
        let name = |event: EventId| spec[event].item.name.clone();
        let duty = |place: usize| {
            let Obstacle { rule, kind, event } = follower.obstacles.at(place);
            SavedDuty::of(spec, rule, kind, event)
        };
        let measures = spec.measures.iter().zip(&track.given);
        let broken = track.broken.values().map(|&Broken { breach, time }| {
            (SavedDuty::of(spec, breach.rule, breach.kind, breach.event), time)
        });
        let states = recall.fluents.iter().zip(&run.history.fluents).filter(|it| *it.1);
        let occurrences = recall.counter_of.iter().map(|(&event, &place)| {
            let all = &run.history.occurrences[place];
            (name(event), (all.total, all.recent.iter().copied().collect()))
        });
        SavedTrack {
            time: track.present.as_ref().map(|it| it.time),
            events: track.present().events.into_iter().map(name).collect(),
            measures: measures
                .filter_map(|(it, value)| Some((it.item.name.clone(), value.as_ref()?.spelt())))
                .collect(),
            broken: broken.collect(),
            open: run.open.iter().map(|it| (it.subject, SavedFiring::of(it))).collect(),
            in_force: run
                .watched
                .iter()
                .map(|it| (duty(it.subject), SavedFiring::of(it)))
                .collect(),
            for_good: run.lasting.for_good.iter().copied().map(duty).collect(),
            in_doubt: run.lasting.in_doubt.iter().copied().map(duty).collect(),
            true_states: states.map(|it| it.0.item.name.clone()).collect(),
            occurrences: occurrences.collect(),
            held: run.history.rises.iter().map(|it| it[0] == Truth::Known(true)).collect(),
            alarm: run.history.alarm,
            horizons: run
                .horizons
                .iter()
                .map(|&it| (it != i128::MIN).then(|| narrow(it)))
                .collect(),
        }
    }

    /// `None` if it does not fit the rules, or the time of the `latest` line.
    pub fn restore<'s>(&self, follower: &Follower<'s>, latest: Option<Time>) -> Option<Track<'s>> {
        let (spec, recall, mut track) = (follower.spec, &follower.recall, Track::new(follower));
        (self.time <= latest && self.time.is_none_or(|it| it >= 0)).then_some(())?;
        track.present = self.time.map(State::at);
        for name in &self.events {
            track.present.as_mut()?.add(event_named(spec, name)?);
        }
        for (name, value) in &self.measures {
            let place = spec.measures.iter().position(|it| it.item.name == *name)?;
            track.given[place] = Some(Decimal::from_spelt(value)?);
        }
        for (duty, time) in &self.broken {
            let Obstacle { rule, kind, event } = duty.restore(spec)?;
            track.broken.insert(rule, Broken { breach: Breach { rule, kind, event }, time: *time });
        }
        let (run, history) = (&mut track.past, &mut follower.start().history);
        let place = |duty: &SavedDuty| follower.obstacles.place_of(&duty.restore(spec)?);
        for (rule, firing) in &self.open {
            run.open.push(Rc::new(firing.restore(spec, *rule, *rule)?));
        }
        for (duty, firing) in &self.in_force {
            run.watched.push(firing.restore(spec, duty.rule, place(duty)?)?);
        }
        run.lasting.for_good = self.for_good.iter().map(place).collect::<Option<_>>()?;
        run.lasting.in_doubt = self.in_doubt.iter().map(place).collect::<Option<_>>()?;
        history.fluents =
            recall.fluents.iter().map(|it| self.true_states.contains(&it.item.name)).collect();
        for (name, (total, recent)) in &self.occurrences {
            let all =
                &mut history.occurrences[*recall.counter_of.get(&event_named(spec, name)?)?];
            (all.total, all.recent) = (*total, recent.iter().copied().collect());
        }
        let fits =
            self.held.len() == history.rises.len() && self.horizons.len() == run.horizons.len();
        history.rises = self.held.iter().map(|&it| [Truth::Known(it); 2]).collect();
        history.alarm = self.alarm;
        run.history = std::mem::take(history);
        run.horizons = self.horizons.iter().map(|it| it.map_or(i128::MIN, widen)).collect();
        fits.then_some(track)
    }
}
