//! Follows the rules along one run: a whole log, or the rows that count for one key.

use std::collections::VecDeque;

use itertools::Itertools;

use super::agenda::{Agenda, OpenFiring};
use super::decimal::Decimal;
use super::instant::{Faults, Instant, Outlook, Values};
use super::log::{LogError, Outline, Row, Second};
use super::relations;
use super::summary::{Decision, Ending, KeyId, Tally};
use crate::sleec::obligation::{Node, Norm, Observation, Progress, at_the_end};
use crate::sleec::spec::{Spec, Trigger};
use crate::sleec::trace::{State, Time};

/// A rule, or one fact of a concern.
struct Subject<'s> {
    name: &'s str,
    trigger: &'s Trigger,
    body: Body<'s>,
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
    pub agenda: Agenda<'s>,
    /// For each relation, all that it needs of the past.
    pub horizons: Vec<i128>,
    /// Sorted: the rules that this run has broken, and the facts that it has shown.
    pub decided: Vec<usize>,
    /// The keys whose run this is. Whatever happens is counted for each of them.
    pub owners: Vec<KeyId>,
    pub tally: Tally<'s>,
    /// Kept only so that a state needs no new memory.
    state: State,
}

impl<'s> Monitor<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let subject = |name, trigger, body| Subject { name, trigger, body };
        let rules =
            spec.rules.iter().map(|it| subject(&it.item.name, &it.trigger, Body::Rule(&it.norm)));
        let facts = spec.concerns.iter().flat_map(|concern| {
            let name = &concern.item.name;
            concern.facts.iter().map(move |it| subject(name, &it.trigger, Body::Fact(&it.parts)))
        });
        let subjects: Vec<_> = rules.chain(facts).collect();
        let mut subjects_on = vec![Vec::new(); spec.events.len()];
        for (place, subject) in subjects.iter().enumerate() {
            subjects_on[subject.trigger.todo_event().id.index()].push(place);
        }
        Monitor {
            spec,
            agenda: Agenda::new(subjects.len(), spec.events.len()),
            horizons: vec![i128::MIN; spec.relations.len()],
            decided: Vec::new(),
            owners: Vec::new(),
            tally: Tally::new(subjects.len(), spec.relations.len()),
            state: State::default(),
            subjects,
            subjects_on,
        }
    }

    pub fn empty_agenda(&self) -> Agenda<'s> {
        Agenda::new(self.subjects.len(), self.spec.events.len())
    }

    /// Puts back a firing that was taken out of the agenda.
    pub fn reopen(&mut self, open: OpenFiring<'s>) {
        let is_rule = self.subjects[open.subject].is_rule();
        self.agenda.add(open, is_rule);
    }

    /// Reads those rows of a second that belong to this run.
    pub fn step<'r>(
        &mut self,
        second: &Second,
        mut rows: impl DoubleEndedIterator<Item = &'r Row> + Clone,
        values: &mut Values,
    ) -> Result<(), LogError> {
        let Some((first, last)) = rows.clone().next().zip(rows.clone().next_back()) else {
            return Ok(());
        };
        self.let_time_pass(second.time, values, first.line)?;
        let outlook = (first.fraction < last.fraction).then(|| {
            let events = rows
                .clone()
                .rev()
                .flat_map(|row| second.events(row).iter().map(|&event| (event, row.fraction)));
            let events = events.sorted_by_key(|it| it.0).dedup_by(|a, b| a.0 == b.0).collect();
            let mut values = values.clone();
            second.apply(rows.clone(), |measure, value| values[measure.index()] = Some(value));
            Outlook { events, fraction: last.fraction, values }
        });
        let (mut state, faults) = (std::mem::take(&mut self.state), Faults::default());
        state.time = second.time;
        while let Some(&Row { fraction, line, .. }) = rows.clone().next() {
            let count = rows.clone().take_while(|row| row.fraction == fraction).count();
            let together = rows.clone().take(count);
            if count > 1 && self.tally.first_overwritten.is_none() {
                self.tally.first_overwritten = second.first_overwritten(together.clone());
            }
            second.apply(together, |measure, value| values[measure.index()] = Some(value));
            state.events.clear();
            for row in rows.by_ref().take(count) {
                second.events(row).iter().for_each(|&event| state.add(event));
            }
            let now = Instant {
                fraction,
                line: Some(line),
                is_last: second.is_last,
                outlook: outlook.as_ref(),
                ..Instant::inserted(&state, values, &faults)
            };
            self.read(&now, line)?;
        }
        self.state = state;
        Ok(())
    }

    fn read(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        self.wake(now, line)?;
        for event in &now.state.events {
            for index in 0..self.subjects_on[event.index()].len() {
                let place = self.subjects_on[event.index()][index];
                self.fire(place, now, line);
                self.check_reading(place, now, line)?;
            }
        }
        for (place, relation) in self.spec.relations.iter().enumerate() {
            if relations::contradicts(now, &relation.kind, &mut self.horizons[place]) {
                self.tally.relations[place].add((now.state.time, line), &self.owners);
            }
        }
        check_size(now.faults, line)
    }

    /// Inserts a state at each instant before `end` at which a window opens or closes.
    pub fn let_time_pass(
        &mut self,
        end: Time,
        values: &[Option<Decimal>],
        line: u64,
    ) -> Result<(), LogError> {
        let faults = Faults::default();
        while let Some(time) = self.agenda.next_alarm().filter(|&time| time < end) {
            self.wake(&Instant::inserted(&State::at(time), values, &faults), line)?;
        }
        check_size(&faults, line)
    }

    /// Ends the run where the log ends, which may be after its own last row.
    pub fn close(
        &mut self,
        outline: &Outline,
        values: &[Option<Decimal>],
    ) -> Result<Ending, LogError> {
        let (state, faults, line) = (State::at(outline.end), Faults::default(), outline.last_line);
        let end = Instant::inserted(&state, values, &faults);
        if outline.is_complete {
            self.let_time_pass(Time::MAX, values, line)?;
        } else if outline.per.is_some() {
            self.wake(&Instant { is_last: true, ..end }, line)?;
        }
        let mut left_open = Vec::new();
        for mut open in self.agenda.take_open() {
            let record = &mut self.tally.records[open.subject];
            // A prohibition that has been kept leaves nothing to do.
            let is_kept = open.ways.iter().any(|way| !way.duty.is_demand());
            if outline.is_complete {
                record.is_lower_bound |= open.covered > 0;
                open.firings += open.queue.len();
                let progress = at_the_end(&open.ways, |_| todo!("TODO"));
                self.settle(open, progress, &end);
            } else if !(self.subjects[open.subject].is_rule() && is_kept) {
                left_open.push(open.subject);
                record.add_open(&open, outline.end, &self.owners);
            }
        }
        left_open.sort_unstable();
        left_open.dedup();
        check_size(&faults, line)?;
        Ok(Ending { decided: std::mem::take(&mut self.decided), open: left_open })
    }

    /// A verdict may not rest on a measure that the log has not given.
    fn check_reading(&self, place: usize, now: &Instant, line: u64) -> Result<(), LogError> {
        let Some(measure) = now.missing() else { return Ok(()) };
        let (subject, measure) = (self.subjects[place].name, &self.spec[measure].item.name);
        let when = if now.line.is_some() { "here" } else { "before this line" };
        let message = format!("{subject} needs `{measure}` {when}, and it has no value yet");
        Err(LogError::new(line, message, format!("give `{measure}` a value in the first row")))
    }

    fn fire(&mut self, place: usize, now: &Instant, line: u64) {
        let subject = &self.subjects[place];
        if now.fires(subject.trigger) {
            self.tally.records[place].add_firing(&self.owners);
            let progress = now.conclude(match subject.body {
                Body::Rule(norm) => now.start_rule(norm),
                Body::Fact(parts) => now.start(parts),
            });
            self.settle(OpenFiring::new(place, now.state.time, line), progress, now);
        }
    }

    fn wake(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        let mut woken = VecDeque::from(self.agenda.take_woken(now.state));
        while let Some(mut open) = woken.pop_front() {
            match open.split_off_next() {
                Some(next) if next.hears(now.state) => woken.push_front(next),
                Some(next) => self.reopen(next),
                None => {}
            }
            let place = open.subject;
            let progress = now.follow(&open.ways);
            let is_harmless = match progress {
                Progress::Met => self.subjects[place].is_rule(),
                Progress::Failed(_) => !self.subjects[place].is_rule(),
                Progress::Open(_) => false,
            };
            self.tally.records[place].is_lower_bound |=
                open.part_with_covered(now.state) && !is_harmless;
            self.settle(open, progress, now);
            self.check_reading(place, now, line)?;
        }
        Ok(())
    }

    fn settle(&mut self, mut open: OpenFiring<'s>, progress: Progress<'s>, now: &Instant) {
        let failure = match (progress, self.subjects[open.subject].is_rule()) {
            (Progress::Open(ways), is_rule) => {
                open.ways = ways;
                return self.agenda.add(open, is_rule);
            }
            (Progress::Failed(failure), true) => Some(failure),
            (Progress::Met, false) => None,
            _ => return,
        };
        let OpenFiring { subject, fired, firings, .. } = open;
        if let Err(place) = self.decided.binary_search(&subject) {
            self.decided.insert(place, subject);
        }
        let (time, line) = (now.state.time, now.line);
        let decision = Decision { key: None, fired, firings, time, line, failure };
        self.tally.records[subject].add(decision, &self.owners);
    }
}

fn check_size(faults: &Faults, line: u64) -> Result<(), LogError> {
    let message = "the measures are too large to calculate with";
    match faults.overflowed.get() {
        true => Err(LogError::new(line, message, "record them in a larger unit or fewer digits")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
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
        ] {
            let text = format!(
                "def_start event A event B event C def_end
                 rule_start R when A then {response} rule_end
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
        }
    }
}
