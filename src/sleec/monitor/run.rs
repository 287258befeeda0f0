//! Follows the rules along one run: a whole log, or the rows that count for one key.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;

use super::agenda::{Agenda, OpenFiring};
use super::decimal::Decimal;
use super::exercise::Exercise;
use super::force::{Force, Level, Obstacles};
use super::instant::{Findings, Instant, Priorities, Values};
use super::log::{LogError, Outline, Row, Second};
use super::past::{History, Recall};
use super::relations;
use super::states::Rows;
use super::summary::{Concession, Decision, Ending, Fate, Ground, KeyId, NO_LINE, Tally};
use crate::sleec::obligation::{
    Node, Norm, Obligation, Observation, Progress, Stance, Way, at_the_end,
};
use crate::sleec::spec::{MeasureId, RuleId, Spec, Trigger};
use crate::sleec::trace::{State, Time};

/// A rule, or one fact of a concern.
struct Subject<'s> {
    name: &'s str,
    trigger: &'s Trigger,
    body: Body<'s>,
    turns_on_the_future: bool,
}

/// A rule is reported when it is broken, and a concern's fact when it is met.
enum Body<'s> {
    Rule(&'s Norm),
    Fact(&'s [Node]),
}

impl Subject<'_> {
    fn is_rule(&self) -> bool {
        matches!(self.body, Body::Rule(_))
    }
}

pub(super) struct Monitor<'s> {
    spec: &'s Spec,
    /// The rules, and then the facts of each concern.
    subjects: Vec<Subject<'s>>,
    subjects_on: Vec<Vec<usize>>,
    /// The subjects with a `becomes true`.
    rising: Vec<usize>,
    /// It is shared, so that a state can refer to it while the monitor changes.
    pub recall: Arc<Recall<'s>>,
    obstacles: Obstacles<'s>,
    pub agenda: Agenda<'s>,
    pub history: History,
    pub force: Force<'s>,
    /// For each relation, all that it needs of the past.
    pub horizons: Vec<i128>,
    /// Sorted: what has become of the subjects in this run.
    pub fates: Vec<(usize, Fate)>,
    /// The keys whose run this is. Whatever happens is counted for each of them.
    pub owners: Vec<KeyId>,
    pub tally: Tally<'s>,
    pub exercise: Exercise<'s>,
    /// Kept only so that a state needs no new memory.
    state: State,
}

impl<'s> Monitor<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let subject =
            |name, trigger, body| Subject { name, trigger, body, turns_on_the_future: false };
        let rules = spec.rule_ids().zip(&spec.rules).map(|(id, it)| Subject {
            turns_on_the_future: it.norm.may_give_way() && spec.turns_on_the_future(id),
            ..subject(&it.item.name, &it.trigger, Body::Rule(&it.norm))
        });
        let facts = spec.concerns.iter().flat_map(|concern| {
            let name = &concern.item.name;
            concern.facts.iter().map(move |it| subject(name, &it.trigger, Body::Fact(&it.parts)))
        });
        let subjects: Vec<_> = rules.chain(facts).collect();
        let (mut subjects_on, mut rising) = (vec![Vec::new(); spec.events.len()], Vec::new());
        for (place, subject) in subjects.iter().enumerate() {
            let event = subject.trigger.event;
            event.map_or(&mut rising, |it| &mut subjects_on[it.id.index()]).push(place);
        }
        let (recall, obstacles) = (Recall::new(spec), Obstacles::new(spec));
        Monitor {
            spec,
            agenda: Agenda::new(subjects.len(), spec.events.len()),
            history: History::new(&recall),
            force: Force::new(obstacles.empty_agenda(spec.events.len())),
            horizons: vec![i128::MIN; spec.relations.len()],
            fates: Vec::new(),
            owners: Vec::new(),
            tally: Tally::new(subjects.len(), spec.relations.len()),
            exercise: Exercise::new(spec),
            state: State::default(),
            subjects,
            subjects_on,
            rising,
            recall: Arc::new(recall),
            obstacles,
        }
    }

    /// The first instant at which something changes with no row.
    pub fn next_alarm(&self) -> Option<Time> {
        let own = self.agenda.next_alarm();
        if self.obstacles.is_empty() && self.history.alarm.is_none() {
            return own;
        }
        [own, self.force.watched.next_alarm(), self.history.alarm].into_iter().flatten().min()
    }

    /// Puts back a firing that was taken out of the agenda.
    fn reopen(&mut self, open: OpenFiring<'s>) {
        let is_rule = self.subjects[open.subject].is_rule();
        self.agenda.add(open, is_rule);
    }

    /// Reads those rows of a second that belong to this run.
    pub fn step<'r>(
        &mut self,
        second: &Second,
        rows: impl DoubleEndedIterator<Item = &'r Row> + Clone,
        values: &mut Values,
    ) -> Result<(), LogError> {
        let Some(first) = rows.clone().next() else { return Ok(()) };
        self.let_time_pass(second.time, values, first.line)?;
        if self.recall.is_empty() {
            return self.read_rows(second, rows, values);
        }
        // A row with nothing but its time adds no state to the past of a second that has one.
        let only = rows.clone().all(Row::is_blank).then_some(first.fraction);
        self.read_rows(
            second,
            rows.filter(move |it| !it.is_blank() || only == Some(it.fraction)),
            values,
        )
    }

    fn read_rows<'r>(
        &mut self,
        second: &Second,
        rows: impl DoubleEndedIterator<Item = &'r Row> + Clone,
        values: &mut Values,
    ) -> Result<(), LogError> {
        let (recall, findings) = (&Arc::clone(&self.recall), &Findings::with_touches());
        let rows = Rows { second, rows, recall, findings };
        if second.rows.len() > 1 && self.tally.first_overwritten.is_none() {
            self.tally.first_overwritten = rows.first_overwritten();
        }
        let (mut state, mut history) = (take(&mut self.state), take(&mut self.history));
        let line = |now: &Instant| now.line.unwrap_or(NO_LINE);
        let outlook = rows.outlook(values, &history);
        let outlook = outlook.as_ref();
        let mut result = Ok(());
        if outlook.is_some() {
            self.force.start_second();
            result = self.obstacles.levels.iter().try_for_each(|level| {
                rows.read(outlook, &mut state, &mut values.clone(), &mut history.clone(), |now| {
                    watch(self.spec, &mut self.force, &self.obstacles, level, now, line(now))
                })
            });
        }
        result = result.and_then(|()| {
            rows.read(outlook, &mut state, values, &mut history, |now| self.read(now, line(now)))
        });
        (self.state, self.history) = (state, history);
        result
    }

    /// Reads a state. An error in one that was inserted is told at the next `line`.
    fn read(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        // A second with several states has been read for the higher rules already.
        if now.outlook.is_none() && !self.obstacles.is_empty() {
            self.force.start_second();
            for level in &self.obstacles.levels {
                watch(self.spec, &mut self.force, &self.obstacles, level, now, line)?;
            }
        }
        self.wake(now, line)?;
        for event in &now.state.events {
            for index in 0..self.subjects_on[event.index()].len() {
                self.fire(self.subjects_on[event.index()][index], now, line)?;
            }
        }
        for index in 0..self.rising.len() {
            match now.awaited_by(self.subjects[self.rising[index]].trigger) {
                Some(measure) => self.tally.add_unread(measure, line),
                None => self.fire(self.rising[index], now, line)?,
            }
        }
        self.exercise.end_state(now, self.owners.first().copied());
        // An inserted state is no evidence, but it can start or end a relation with `becomes true`.
        if now.line.is_some() || !self.recall.moving().is_empty() {
            for (place, relation) in self.spec.relations.iter().enumerate() {
                if relations::contradicts(now, &relation.kind, &mut self.horizons[place])
                    && now.line.is_some()
                {
                    self.tally.relations[place].add((now.state.time, line), &self.owners);
                }
            }
        }
        check_size(now.findings, line)
    }

    /// Inserts a state at each instant before `end` at which a window opens or closes, or a look-back
    /// can fire a `becomes true`.
    pub fn let_time_pass(
        &mut self,
        end: Time,
        values: &[Option<Decimal>],
        line: u64,
    ) -> Result<(), LogError> {
        while let Some(time) = self.next_alarm().filter(|&time| time < end) {
            self.insert(time, values, line, |now| now)?;
        }
        Ok(())
    }

    /// Reads a state with no row. `place` says how it lies to the end of the log.
    fn insert(
        &mut self,
        time: Time,
        values: &[Option<Decimal>],
        line: u64,
        place: fn(Instant) -> Instant,
    ) -> Result<(), LogError> {
        let (state, recall, findings) =
            (State::at(time), Arc::clone(&self.recall), Findings::with_touches());
        let now = place(Instant::inserted(&state, values, &recall, &findings));
        let mut history = take(&mut self.history);
        let result = match history.alarm.is_some_and(|alarm| alarm <= time) {
            true => now.pass_through(&mut history, |now| self.read(now, line)),
            false => self.read(&Instant { history: &history, ..now }, line),
        };
        self.history = history;
        result
    }

    /// Ends the run where the log ends, which may be after its own last row.
    pub fn close(
        &mut self,
        outline: &Outline,
        values: &[Option<Decimal>],
    ) -> Result<Ending, LogError> {
        let (end, line) = (outline.end, outline.last_line);
        if outline.is_complete {
            self.let_time_pass(end.saturating_add(1), values, line)?;
            // Windows still run out, but nothing becomes true any more.
            self.history.alarm = None;
            while let Some(time) = self.next_alarm().filter(|&time| time < Time::MAX) {
                self.insert(time, values, line, |now| Instant { is_after_the_end: true, ..now })?;
            }
        } else if outline.per.is_some() {
            self.insert(end, values, line, |now| Instant { is_last: true, ..now })?;
        }
        let mut left_open = Vec::new();
        for mut open in self.agenda.take_open() {
            if outline.is_complete {
                self.tally.records[open.subject].is_lower_bound |= open.covered > 0;
                open.firings += open.queue.len();
                self.settle_at_the_end(open, end);
                continue;
            }
            if self.subjects[open.subject].is_rule() {
                open.ways = still_to_do(&open.ways);
            }
            if !open.ways.is_empty() {
                left_open.push(open.subject);
                self.tally.records[open.subject].add_open(&open, end, &self.owners);
            }
        }
        left_open.sort_unstable();
        left_open.dedup();
        Ok(Ending { fates: take(&mut self.fates), open: left_open })
    }

    /// A demand with no deadline that is still barred when a complete run ends has given way.
    fn settle_at_the_end(&mut self, open: OpenFiring<'s>, end: Time) {
        let ground = |duty: &Obligation| {
            let barred = self.force.bar(&self.obstacles, duty).map(|it| Ground::new(duty, it));
            barred
                .or_else(|| Some(Ground::in_doubt(duty, self.force.doubt(&self.obstacles, duty)?)))
        };
        let progress = at_the_end(&open.ways, |duty| ground(duty).is_some());
        let parts = open.ways.chunk_by(|a, b| a.part == b.part);
        let unmet = parts.filter(|ways| !ways.iter().any(|way| way.can_end())).flatten();
        let barred = unmet.filter(|way| way.may_be_barred());
        let grounds = barred.filter_map(|way| Some((ground(way.duty)?, way.duty)));
        match (&progress, grounds.max_by_key(|(ground, _)| ground.is_in_doubt)) {
            (Progress::Met, Some((ground, duty))) => {
                // Its `if overridden` would have started when the bar did, and was not followed.
                let is_unjudged = ground.is_in_doubt || duty.if_overridden.is_some();
                let fate = if is_unjudged { Fate::Unjudged } else { Fate::GaveWay };
                for higher in self.force.bars(&self.obstacles, duty).filter(|_| !is_unjudged) {
                    self.exercise.note_giving_way(RuleId::new(open.subject), higher);
                }
                self.concede(&open, fate, ground, (end, None));
            }
            _ => self.settle(open, progress, (end, None)),
        }
    }

    /// A verdict may not rest on a measure that the log has not given.
    fn check_reading(&self, place: usize, now: &Instant, line: u64) -> Result<(), LogError> {
        let name = self.subjects[place].name;
        now.missing().map_or(Ok(()), |measure| Err(lack(self.spec, name, measure, now, line)))
    }

    /// Lets a subject read a state, with what higher rules have in force.
    fn read_for<T>(&self, place: usize, now: &Instant, read: impl FnOnce(&Instant) -> T) -> T {
        if self.obstacles.is_empty() {
            return read(now);
        }
        let Subject { turns_on_the_future, .. } = self.subjects[place];
        let priorities =
            Priorities { obstacles: &self.obstacles, force: &self.force, turns_on_the_future };
        read(&Instant { priorities: Some(priorities), ..*now })
    }

    fn fire(&mut self, place: usize, now: &Instant, line: u64) -> Result<(), LogError> {
        let subject = &self.subjects[place];
        if now.fires(subject.trigger) {
            self.tally.records[place].add_firing(&self.owners);
            let progress = self.read_for(place, now, |now| {
                now.conclude(match subject.body {
                    Body::Rule(norm) => now.fire(norm),
                    Body::Fact(parts) => now.start(parts),
                })
            });
            let open = OpenFiring::new(place, now.state.time, now.line.unwrap_or(NO_LINE));
            self.account_for(open, progress, now);
        }
        self.check_reading(place, now, line)
    }

    fn wake(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        let mut woken = VecDeque::from(self.agenda.take_woken(now.state));
        let bars_anew = self.force.bars_anew(now);
        if bars_anew {
            woken.extend(self.agenda.take_if(|open| open.may_be_barred()));
        }
        while let Some(mut open) = woken.pop_front() {
            match open.split_off_next() {
                Some(next) if next.hears(now.state) || bars_anew && next.may_be_barred() => {
                    woken.push_front(next);
                }
                Some(next) => self.reopen(next),
                None => {}
            }
            let place = open.subject;
            let progress = self.read_for(place, now, |now| now.follow(&open.ways));
            let (is_harmless, is_unchanged) = match &progress {
                Progress::Met => (self.subjects[place].is_rule(), false),
                Progress::Failed(_) => (!self.subjects[place].is_rule(), false),
                Progress::Open(ways) => (false, open.tolerates(ways)),
            };
            if !is_unchanged {
                self.tally.records[place].is_lower_bound |=
                    open.part_with_covered(now.state) && !is_harmless;
            }
            self.account_for(open, progress, now);
            self.check_reading(place, now, line)?;
        }
        Ok(())
    }

    /// Counts what a state has made of a firing, and keeps what is left of it.
    fn account_for(&mut self, open: OpenFiring<'s>, progress: Progress<'s>, now: &Instant) {
        let when = (now.state.time, now.line);
        let rule = self.subjects[open.subject].is_rule().then(|| RuleId::new(open.subject));
        self.exercise.take_touches(rule, now, self.owners.first().copied());
        if self.obstacles.is_empty() {
            return self.settle(open, progress, when);
        }
        for ground in now.findings.gave_way.take() {
            self.concede(&open, Fate::GaveWay, ground, when);
        }
        match now.findings.doubt.take().filter(|_| !matches!(progress, Progress::Met)) {
            Some(ground) => self.concede(&open, Fate::Unjudged, ground, when),
            None => self.settle(open, progress, when),
        }
    }

    fn concede(&mut self, open: &OpenFiring, fate: Fate, ground: Ground, (time, line): When) {
        let &OpenFiring { subject, fired, firings, .. } = open;
        self.note_fate(subject, fate);
        let record = &mut self.tally.records[subject];
        let all = if fate == Fate::GaveWay { &mut record.gave_way } else { &mut record.unjudged };
        all.add(Concession { key: None, fired, firings, time, line, ground }, &self.owners);
    }

    fn settle(&mut self, mut open: OpenFiring<'s>, progress: Progress<'s>, (time, line): When) {
        let (failure, has_given_way) = match (progress, &self.subjects[open.subject].body) {
            (Progress::Open(ways), _) => {
                open.ways = ways;
                return self.reopen(open);
            }
            (Progress::Failed(failure), Body::Rule(norm)) => (
                Some(failure),
                failure.duty.if_overridden.is_none() && norm.if_overridden().is_some(),
            ),
            (Progress::Met, Body::Fact(_)) => (None, false),
            _ => return,
        };
        let OpenFiring { subject, fired, firings, .. } = open;
        self.note_fate(subject, Fate::Decided);
        let decision = Decision { key: None, fired, firings, time, line, failure, has_given_way };
        self.tally.records[subject].add(decision, &self.owners);
    }

    fn note_fate(&mut self, subject: usize, fate: Fate) {
        if let Err(place) = self.fates.binary_search(&(subject, fate)) {
            self.fates.insert(place, (subject, fate));
        }
    }
}

/// The time of a state, and its line if it was recorded.
type When = (Time, Option<u64>);

/// The ways that can still meet a rule, in the parts that wait for an event. A prohibition that has
/// been kept leaves nothing to do, and nor does an `every` with no deadline ahead.
fn still_to_do<'s>(ways: &[Way<'s>]) -> Vec<Way<'s>> {
    let is_kept = |way: &Way| way.can_end() && (!way.duty.is_demand() || way.due.is_none());
    let parts = ways.chunk_by(|a, b| a.part == b.part).filter(|it| !it.iter().any(is_kept));
    parts.flatten().filter(|way| way.stance != Stance::Excused).copied().collect()
}

/// Reads a state for one level of what higher rules have in force.
fn watch<'s>(
    spec: &Spec,
    force: &mut Force<'s>,
    obstacles: &Obstacles<'s>,
    level: &Level,
    now: &Instant,
    line: u64,
) -> Result<(), LogError> {
    let found = force.read(obstacles, level, now);
    found.map_err(|(rule, measure)| lack(spec, &rule.item.name, measure, now, line))
}

fn lack(spec: &Spec, subject: &str, measure: MeasureId, now: &Instant, line: u64) -> LogError {
    let name = &spec[measure].item.name;
    let why = match (now.values[measure.index()], now.line) {
        (Some(_), _) => "before this line too, to know when its condition became true",
        (None, Some(_)) => "here, and it has no value yet",
        (None, None) => "before this line, and it has no value yet",
    };
    let help = format!("give `{name}` a value in the first row");
    LogError::new(line, format!("{subject} needs `{name}` {why}"), help)
}

fn check_size(findings: &Findings, line: u64) -> Result<(), LogError> {
    let message = "the measures are too large to calculate with";
    match findings.overflowed.get() {
        true => Err(LogError::new(line, message, "record them in a larger unit or fewer digits")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::super::{agenda, log};
    use super::*;
    use crate::sleec::spec::load_text;

    #[test]
    fn what_is_open_does_not_grow_with_the_log() {
        for response in [
            "B eventually",
            "B within 365 days",
            "not B within 365 days",
            "not B within 365 days until C otherwise C within 5 seconds",
            "B within 365 days else C within 300 days",
            "B within 5 seconds otherwise C eventually",
            "B within 30 days otherwise C within 1 day",
            "B within [10 days, 20 days]",
            "B within 5 days else not C within 6 days",
            "B every 30 days",
        ] {
            let text = format!(
                "def_start event A event B event C def_end
                 rule_start R when A then {response} L when C then not B M when C then B
                 R overrides L, M rule_end
                 concern_start K when A then {response} concern_end"
            );
            let spec = load_text(text).spec.unwrap();
            let mut monitor = Monitor::new(&spec);
            let rows = format!("time,event\n{},A", (0..8000).join(",A\n"));
            log::read(&spec, rows.as_bytes(), &log::Settings::default(), &mut |second| {
                monitor.step(second, second.rows.iter(), &mut Vec::new())
            })
            .unwrap();
            assert!(monitor.agenda.len() <= 2 * agenda::CROWD, "{response}");
            assert!(monitor.force.watched.len() <= 32, "{response}");
        }
    }
}
