//! Follows a recorded run state by state, with no solver, and keeps only what is still open.

mod agenda;
pub(crate) mod coverage;
mod decimal;
mod exercise;
mod force;
mod held;
mod instant;
mod keys;
pub(crate) mod live;
pub(crate) mod log;
mod past;
mod queue;
mod relations;
mod run;
mod states;
mod summary;

use std::io::Read;

pub(crate) use agenda::OpenFiring;
pub(crate) use decimal::Decimal;
pub(crate) use instant::Values;
use keys::Keys;
use log::{LogError, Outline, Settings, Sink};
use run::Monitor;
pub(crate) use summary::{
    Concern, Concession, Concessions, Contradiction, Decision, KeyId, NO_LINE, Pending, Record,
    Standing, Summary,
};

use crate::sleec::spec::Spec;
use crate::sleec::trace::Trace;

/// Replays a log in any of its formats.
pub(crate) fn replay<'s>(
    spec: &'s Spec,
    log: impl Read,
    settings: &Settings,
) -> Result<Summary<'s>, LogError> {
    if settings.per.is_some() {
        let mut keys = Keys::new(spec);
        let outline = log::read(spec, log, settings, &mut |second| keys.step(second))?;
        return keys.finish(outline);
    }
    replay_one_run(spec, |sink| log::read(spec, log, settings, sink))
}

/// Replays a trace as the log that holds it would be.
pub(crate) fn replay_trace<'s>(spec: &'s Spec, trace: &Trace) -> Result<Summary<'s>, LogError> {
    replay_one_run(spec, |sink| log::read_trace(spec, trace, sink))
}

fn replay_one_run(
    spec: &Spec,
    read: impl FnOnce(Sink) -> Result<Outline, LogError>,
) -> Result<Summary<'_>, LogError> {
    let (mut monitor, mut values) = (Monitor::new(spec), vec![None; spec.measures.len()]);
    let outline = read(&mut |second| monitor.step(second, second.rows.iter(), &mut values))?;
    let ending = monitor.close(&outline, &values)?;
    let summary = Summary::new(spec, outline, monitor.tally, [(&[][..], &ending)], Vec::new());
    Ok(Summary { exercised: monitor.exercise.seen, ..summary })
}
