//! A seeded hostile environment, and a system that does what the monitor says and allows.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Map, Value, json};
use wfcheck::{Check, Guidance, Monitor, MonitorReply, Options, Specification, Verdict};

use crate::common;

/// A realizable file, with what each side can do.
pub struct World {
    pub name: String,
    pub rules: Specification,
    text: String,
    environment: Vec<String>,
    system: Vec<String>,
    system_measures: Vec<String>,
    /// Each with the values that it may be given.
    measures: Vec<(String, Vec<Value>)>,
}

#[derive(Default)]
pub struct Played {
    /// The lines that told of something.
    pub log: String,
    /// Whether the monitor reported a broken rule, at which the run ends.
    pub is_lost: bool,
    pub unsafe_answers: usize,
    pub allowed: usize,
    pub refused: usize,
    /// How long each answer took.
    pub times: Vec<Duration>,
}

/// The realizable ones among the case studies and, if they are there, the RESERVE files.
pub fn worlds() -> Vec<World> {
    let folders =
        [common::project().join("case-studies")].into_iter().chain(common::shared("reserve"));
    let paths: Vec<PathBuf> = folders.flat_map(|it| common::sleec_files(&it)).collect();
    paths.iter().filter_map(|it| World::read(it)).collect()
}

/// The measures that a text defines. A number is given each value around one that the text has.
fn measures(text: &str) -> Vec<(String, Vec<Value>)> {
    let code = text.lines().map(|it| it.split("//").next().unwrap_or(it)).join("\n");
    let definitions = code.split("def_end").next().unwrap();
    let words =
        code.split(|it: char| !it.is_alphanumeric()).filter_map(|it| it.parse::<i64>().ok());
    let numbers =
        words.chain([0]).flat_map(|it| it - 1..=it + 1).unique().map(Value::from).collect_vec();
    let each = definitions.split("measure ").skip(1).map(|definition| {
        let (name, kind) = definition.split_once(':').unwrap();
        let values = match kind.trim_start() {
            kind if kind.starts_with("boolean") => vec![false.into(), true.into()],
            kind if kind.starts_with("scale") => {
                let levels = kind.split(['(', ')']).nth(1).unwrap();
                levels.split(',').map(|it| it.trim().into()).collect()
            }
            _ => numbers.clone(),
        };
        (name.trim().to_owned(), values)
    });
    each.collect()
}

impl World {
    /// `None` if the file is not realizable.
    pub fn read(path: &Path) -> Option<World> {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        let rules = Specification::parse(&text).unwrap();
        let game = rules.check(&Options::default().checks([Check::Situational])).realizability?;
        (game.verdict == Verdict::Ok).then(|| World {
            name: path.file_stem().unwrap().to_string_lossy().into_owned(),
            rules,
            measures: measures(&text),
            text,
            environment: game.environment,
            system: game.system,
            system_measures: game.system_measures,
        })
    }

    pub fn monitor(&self) -> Monitor {
        self.rules.monitor(&Options::default()).unwrap()
    }

    /// One that only avoids breaking a rule in the present second. That is what any monitor does once
    /// it has a rule that cannot be obeyed, here one about an event that never comes.
    pub fn short_sighted_monitor(&self) -> Monitor {
        let text = (self.text.replacen("def_end", "\nevent Unheard as environment\ndef_end", 1))
            .replacen("rule_end", "\nUnkept never Unheard\nrule_end", 1);
        Specification::parse(&text).unwrap().monitor(&Options::default()).unwrap()
    }

    /// Plays a run from the start, and leaves the monitor as it was.
    pub fn play(&self, monitor: &mut Monitor, seed: u64, seconds: i64) -> Played {
        let fresh = monitor.save();
        let played = self.start(monitor, seed).play(seconds);
        monitor.restore(fresh.as_bytes()).unwrap();
        played
    }

    pub fn start<'r>(&'r self, monitor: &'r mut Monitor, seed: u64) -> Run<'r> {
        let (random, played) = (Rng::with_seed(seed), Played::default());
        Run { world: self, monitor, random, played, time: 0, next: None }
    }
}

pub struct Run<'r> {
    world: &'r World,
    monitor: &'r mut Monitor,
    random: Rng,
    played: Played,
    time: i64,
    next: Option<i64>,
}

impl Run<'_> {
    /// Plays on. The environment presses with a few events for a while, and then keeps still. It likes
    /// to start again shortly before the system has to act, or in that very second.
    pub fn play(&mut self, seconds: i64) -> Played {
        let (world, last) = (self.world, self.time + seconds);
        while self.time < last && !self.played.is_lost {
            let count = self.random.usize(1..=4);
            let favourites = self.random.choose_multiple(&world.environment, count);
            for _ in 0..self.spell(5) {
                let events =
                    favourites.iter().copied().chain(self.random.choice(&world.environment));
                let events = events.cloned().collect_vec();
                self.second(Some(&events));
                self.time += 1;
            }
            let (mut end, is_spiteful) = (self.time + self.spell(12), self.random.bool());
            while let Some(next) = self.next.filter(|&it| it < end && !self.played.is_lost) {
                if is_spiteful {
                    end = self.time.max(next + 1 - self.spell(7));
                    break;
                }
                self.time = next;
                self.second(None);
                self.time += 1;
            }
            self.time = end;
        }
        std::mem::take(&mut self.played)
    }

    /// A length of up to 2 to this power, with each order of magnitude as likely as another.
    fn spell(&mut self, power: u32) -> i64 {
        let most = 1 << self.random.u32(0..=power);
        self.random.i64(1..=most)
    }

    /// The environment does some of these events and changes some measures, or with `None` nothing.
    fn second(&mut self, events: Option<&[String]>) {
        if self.played.is_lost {
            return;
        }
        let mut guidance = self.pick(events);
        for _ in 0..self.random.usize(0..3) {
            let Some(event) = self.random.choice(&self.world.system) else { break };
            let MonitorReply::Permission(it) =
                self.send(&json!({"time": self.time, "may": [event]}))
            else {
                panic!("the question about {event} is refused");
            };
            self.played.allowed += usize::from(it.allowed);
            self.played.refused += usize::from(!it.allowed);
            if it.allowed {
                guidance = self.tell(json!({"time": self.time, "events": [event]}));
            }
        }
        if !guidance.do_now.is_empty() || !guidance.set.is_empty() {
            self.tell(
                json!({"time": self.time, "events": guidance.do_now, "measures": guidance.set}),
            );
        }
    }

    /// Tries lines until one fits the relations.
    fn pick(&mut self, events: Option<&[String]>) -> Guidance {
        let world = self.world;
        let before = world.text.contains("relation_start").then(|| self.monitor.save());
        for attempt in 0..10_000 {
            let (is_first, mut measures) = (self.time == 0, Map::new());
            for (name, values) in &world.measures {
                let is_active =
                    (events.is_some() || attempt > 0) && !world.system_measures.contains(name);
                if is_first || is_active && self.random.u8(0..3) == 0 {
                    measures.insert(name.clone(), self.random.choice(values).unwrap().clone());
                }
            }
            let events =
                events.into_iter().flatten().filter(|_| self.random.u8(0..3) > 0).collect_vec();
            let line = json!({"time": self.time, "events": events, "measures": measures});
            match (self.send(&line), &before) {
                (MonitorReply::Guidance(it), Some(before)) if !it.contradicted.is_empty() => {
                    self.monitor.restore(before.as_bytes()).unwrap();
                }
                (reply, _) => return self.record(&line, reply),
            }
        }
        panic!("no line fits the relations at {}", self.time)
    }

    fn send(&mut self, line: &Value) -> MonitorReply {
        let (line, start) = (line.to_string(), Instant::now());
        let reply = self.monitor.answer(&line);
        self.played.times.push(start.elapsed());
        reply
    }

    fn tell(&mut self, line: Value) -> Guidance {
        let reply = self.send(&line);
        self.record(&line, reply)
    }

    fn record(&mut self, line: &Value, reply: MonitorReply) -> Guidance {
        let MonitorReply::Guidance(guidance) = reply else { panic!("{line} gets {reply:?}") };
        self.played.log += &format!("{line}\n");
        self.played.is_lost |= !guidance.broken.is_empty();
        self.played.unsafe_answers += usize::from(!guidance.safe);
        self.next = guidance.next;
        guidance
    }
}
