//! Follows a recorded run state by state, with no solver, and keeps only what is still open.

mod agenda;
mod instant;
pub(crate) mod log;
mod queue;
mod relations;
mod summary;

use std::collections::VecDeque;
use std::io::Read;

use agenda::{Agenda, OpenFiring};
use instant::Instant;
use log::{Entry, LogError};
use relations::Relations;
pub(crate) use summary::{Decision, Record, Standing, Summary};

use crate::sleec::obligation::{Node, Norm, Progress, Reading, at_the_end};
use crate::sleec::spec::{MeasureId, Spec, Trigger};
use crate::sleec::trace::{Reader, State, Time};

/// Replays a log in any of its formats. `ignored` names columns and events to pass over, and
/// `is_complete` says that nothing happens after the log.
pub(crate) fn replay<'s>(
    spec: &'s Spec,
    log: impl Read,
    ignored: &[String],
    is_complete: bool,
) -> Result<Summary<'s>, LogError> {
    let mut monitor = Monitor::new(spec);
    let outline = log::read(spec, log, ignored, is_complete, &mut |entry| monitor.step(entry))?;
    if outline.is_complete {
        monitor.run_out(outline.last_line)?;
    }
    Ok(monitor.finish(outline))
}

/// A rule, or one fact of a concern.
struct Subject<'s> {
    name: &'s str,
    trigger: &'s Trigger,
    body: Body<'s>,
    record: Record<'s>,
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

struct Monitor<'s> {
    spec: &'s Spec,
    /// The rules, and then the facts of each concern.
    subjects: Vec<Subject<'s>>,
    subjects_on: Vec<Vec<usize>>,
    agenda: Agenda<'s>,
    relations: Relations<'s>,
    /// The last measures and no events: what holds between two recorded states.
    between: State,
    unset_between: Vec<MeasureId>,
}

impl<'s> Monitor<'s> {
    fn new(spec: &'s Spec) -> Self {
        let subject =
            |name, trigger, body| Subject { name, trigger, body, record: Record::default() };
        let rules =
            spec.rules.iter().map(|it| subject(&it.item.name, &it.trigger, Body::Rule(&it.norm)));
        let facts = spec.concerns.iter().flat_map(|concern| {
            let name = &concern.item.name;
            concern.facts.iter().map(move |it| subject(name, &it.trigger, Body::Fact(&it.parts)))
        });
        let subjects: Vec<_> = rules.chain(facts).collect();
        let mut subjects_on = vec![Vec::new(); spec.events.len()];
        for (place, subject) in subjects.iter().enumerate() {
            subjects_on[subject.trigger.event.id.index()].push(place);
        }
        Monitor {
            spec,
            agenda: Agenda::new(subjects.len(), spec.events.len()),
            subjects,
            subjects_on,
            relations: Relations::new(spec),
            between: State::default(),
            unset_between: Vec::new(),
        }
    }

    fn step(&mut self, entry: Entry) -> Result<(), LogError> {
        let Entry { state, line, unset, is_last } = entry;
        let reader = Reader::default();
        self.let_time_pass(state.time, &reader, line)?;
        let now = Instant::new(state, Some(line), unset, is_last, &reader);
        self.wake(&now, line)?;
        for event in &state.events {
            for index in 0..self.subjects_on[event.index()].len() {
                let place = self.subjects_on[event.index()][index];
                self.fire(place, &now, line);
                self.check_reading(place, &now, line)?;
            }
        }
        self.relations.step(&now, line);
        self.between.time = state.time;
        self.between.measures.clone_from(&state.measures);
        self.unset_between = unset.to_vec();
        check_size(&reader, line)
    }

    /// Inserts a state at each instant before `end` at which a window opens or closes.
    fn let_time_pass(&mut self, end: Time, reader: &Reader, line: u64) -> Result<(), LogError> {
        let (mut between, unset) = (self.between.clone(), std::mem::take(&mut self.unset_between));
        while let Some(time) = self.agenda.next_alarm_before(end) {
            between.time = time;
            self.wake(&Instant::new(&between, None, &unset, false, reader), line)?;
        }
        Ok(())
    }

    /// Settles all that is open, for a run in which nothing more happens.
    fn run_out(&mut self, line: u64) -> Result<(), LogError> {
        let (reader, last) = (Reader::default(), self.between.clone());
        self.let_time_pass(Time::MAX, &reader, line)?;
        for mut open in self.agenda.take_open() {
            self.subjects[open.subject].record.is_lower_bound |= open.covered > 0;
            open.firings += open.queue.len();
            let progress = at_the_end(&open.ways);
            self.settle(open, progress, &Instant::new(&last, None, &[], false, &reader));
        }
        check_size(&reader, line)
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
        let subject = &mut self.subjects[place];
        if now.fires(subject.trigger) {
            subject.record.fired += 1;
            let progress = match subject.body {
                Body::Rule(norm) => now.start_rule(norm),
                Body::Fact(parts) => now.start(parts),
            };
            self.settle(OpenFiring::new(place, now.state.time, line), progress, now);
        }
    }

    fn wake(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        let mut woken = VecDeque::from(self.agenda.take_woken(now.state));
        while let Some(mut open) = woken.pop_front() {
            match open.split_off_next() {
                Some(next) if next.hears(now.state) => woken.push_front(next),
                Some(next) => self.agenda.add(next, self.subjects[open.subject].is_rule()),
                None => {}
            }
            let place = open.subject;
            let progress = now.advance(&open.ways);
            let subject = &mut self.subjects[place];
            let is_harmless = match progress {
                Progress::Met => subject.is_rule(),
                Progress::Failed(_) => !subject.is_rule(),
                Progress::Open(_) => false,
            };
            subject.record.is_lower_bound |= open.part_with_covered(now.state) && !is_harmless;
            self.settle(open, progress, now);
            self.check_reading(place, now, line)?;
        }
        Ok(())
    }

    fn settle(&mut self, mut open: OpenFiring<'s>, progress: Progress<'s>, now: &Instant) {
        let subject = &mut self.subjects[open.subject];
        let failure = match (progress, subject.is_rule()) {
            (Progress::Open(ways), is_rule) => {
                open.ways = ways;
                return self.agenda.add(open, is_rule);
            }
            (Progress::Failed(failure), true) => Some(failure),
            (Progress::Met, false) => None,
            _ => return,
        };
        let OpenFiring { fired, firings, .. } = open;
        subject.record.add(Decision {
            fired,
            firings,
            time: now.state.time,
            line: now.line,
            failure,
        });
    }

    fn finish(mut self, outline: log::Outline) -> Summary<'s> {
        for open in self.agenda.take_open() {
            let subject = &mut self.subjects[open.subject];
            // A prohibition that has been kept leaves nothing to do.
            let is_kept = open.ways.iter().any(|way| !way.duty.is_demand());
            if !(subject.is_rule() && is_kept) {
                subject.record.add_open(open, outline.end);
            }
        }
        let mut records = self.subjects.into_iter().map(|subject| subject.record);
        let rules = records.by_ref().take(self.spec.rules.len()).collect();
        let concerns = (self.spec.concerns.iter())
            .map(|concern| records.by_ref().take(concern.facts.len()).collect())
            .collect();
        Summary { outline, rules, concerns, relations: self.relations.finish() }
    }
}

fn check_size(reader: &Reader, line: u64) -> Result<(), LogError> {
    let message = "the measures are too large to calculate with";
    match reader.overflowed() {
        true => Err(LogError::new(line, message, "record them in a larger unit")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sleec::spec::{EventId, load_text};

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
            for time in 0..8000 {
                let mut state = State::at(time);
                state.add(EventId::new(0));
                monitor.step(Entry { state: &state, line: 1, unset: &[], is_last: false }).unwrap();
            }
            assert!(monitor.agenda.take_open().count() <= 2 * agenda::CROWD, "{response}");
        }
    }
}
