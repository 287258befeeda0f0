//! Follows a recorded run state by state, with no solver, and keeps only what is still open.

mod agenda;
mod duty;
pub(crate) mod log;
mod relations;
mod summary;

use std::io::Read;

use agenda::{Agenda, Obligation};
pub(crate) use duty::Way;
use duty::{Instant, Progress};
use log::{Entry, LogError};
use relations::Relations;
pub(crate) use summary::{Record, Standing, Summary, Verdict};

use crate::spec::{DutyKind, MeasureId, Response, Spec, Trigger};
use crate::trace::{Reader, State};

/// Replays a log in any of its formats. `ignored` names columns and events to pass over.
pub(crate) fn replay<'s>(
    spec: &'s Spec,
    log: impl Read,
    ignored: &[String],
) -> Result<Summary<'s>, LogError> {
    let mut monitor = Monitor::new(spec);
    let outline = log::read(spec, log, ignored, &mut |entry| monitor.step(entry))?;
    Ok(monitor.finish(outline))
}

/// A rule, or one fact of a concern.
struct Subject<'s> {
    name: &'s str,
    trigger: &'s Trigger,
    responses: &'s [Response],
    /// What is worth telling: that a rule is broken, or that a fact is met.
    is_rule: bool,
    record: Record<'s>,
}

struct Monitor<'s> {
    spec: &'s Spec,
    /// The rules, and then the facts of each concern.
    subjects: Vec<Subject<'s>>,
    subjects_on: Vec<Vec<usize>>,
    agenda: Agenda<'s>,
    relations: Relations<'s>,
    reader: Reader,
    /// The last measures and no events: what holds between two recorded states.
    between: State,
    unset_between: Vec<MeasureId>,
}

impl<'s> Monitor<'s> {
    fn new(spec: &'s Spec) -> Self {
        let subject = |name, trigger, responses, is_rule| Subject {
            name,
            trigger,
            responses,
            is_rule,
            record: Record::default(),
        };
        let rules = spec.rules.iter().map(|rule| {
            subject(&rule.item.name, &rule.trigger, std::slice::from_ref(&rule.response), true)
        });
        let facts = spec.concerns.iter().flat_map(|concern| {
            let name = &concern.item.name;
            concern.facts.iter().map(move |it| subject(name, &it.trigger, &it.responses, false))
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
            reader: Reader::default(),
            between: State::default(),
            unset_between: Vec::new(),
        }
    }

    fn step(&mut self, entry: Entry) -> Result<(), LogError> {
        let Entry { state, line, unset, is_last } = entry;
        let (reader, mut between) = (std::mem::take(&mut self.reader), self.between.clone());
        let unset_between = std::mem::take(&mut self.unset_between);
        while let Some(time) = self.agenda.next_alarm_before(state.time) {
            between.time = time;
            self.wake(&Instant::new(&between, None, &unset_between, false, &reader), line)?;
        }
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
        if reader.overflowed() {
            let message = "the measures are too large to calculate with";
            return Err(LogError::new(line, message, "record them in a larger unit"));
        }
        self.between.measures.clone_from(&state.measures);
        self.unset_between = unset.to_vec();
        Ok(())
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
            let progress = now.start(subject.responses);
            self.settle(Obligation::new(place, now.state.time, line), progress, now);
        }
    }

    fn wake(&mut self, now: &Instant, line: u64) -> Result<(), LogError> {
        for mut obligation in self.agenda.take_woken(now.state) {
            let place = obligation.subject;
            let progress = now.advance(&obligation.ways);
            let subject = &mut self.subjects[place];
            let is_harmless = match progress {
                Progress::Met => subject.is_rule,
                Progress::Failed(_) => !subject.is_rule,
                Progress::Open(_) => false,
            };
            subject.record.is_lower_bound |=
                obligation.part_with_covered(now.state) && !is_harmless;
            self.settle(obligation, progress, now);
            self.check_reading(place, now, line)?;
        }
        Ok(())
    }

    fn settle(&mut self, mut obligation: Obligation<'s>, progress: Progress<'s>, now: &Instant) {
        let subject = &mut self.subjects[obligation.subject];
        let failure = match (progress, subject.is_rule) {
            (Progress::Open(ways), is_rule) => {
                obligation.ways = ways;
                return self.agenda.add(obligation, is_rule);
            }
            (Progress::Failed(failure), true) => Some(failure),
            (Progress::Met, false) => None,
            _ => return,
        };
        let Obligation { fired, firings, .. } = obligation;
        subject.record.add(Verdict {
            fired,
            firings,
            time: now.state.time,
            line: now.line,
            failure,
        });
    }

    fn finish(mut self, outline: log::Outline) -> Summary<'s> {
        for obligation in self.agenda.into_open() {
            let subject = &mut self.subjects[obligation.subject];
            // A prohibition that has been kept leaves nothing to do.
            let is_kept = obligation.ways.iter().any(|way| way.duty.kind == DutyKind::Prohibition);
            if !(subject.is_rule && is_kept) {
                subject.record.add_open(obligation, outline.end);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{EventId, load_text};

    #[test]
    fn what_is_open_does_not_grow_with_the_log() {
        for response in [
            "B eventually",
            "B within 365 days",
            "not B within 365 days",
            "not B within 365 days until C otherwise C within 5 seconds",
            "B within 365 days else C within 300 days",
            "B within 5 seconds otherwise C eventually",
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
            assert!(monitor.agenda.into_open().count() <= 2 * agenda::CROWD, "{response}");
        }
    }
}
