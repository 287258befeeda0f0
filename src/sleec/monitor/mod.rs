//! Follows a recorded run state by state, with no solver, and keeps only what is still open.

mod agenda;
mod decimal;
mod force;
mod held;
mod instant;
mod keys;
pub(crate) mod log;
mod past;
mod queue;
mod relations;
mod run;
mod states;
mod summary;

use std::io::Read;

use keys::Keys;
use log::{LogError, Settings};
use run::Monitor;
pub(crate) use summary::{
    Concern, Concession, Concessions, Contradiction, Decision, KeyId, NO_LINE, Pending, Record,
    Standing, Summary,
};

use crate::sleec::spec::Spec;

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
    let (mut monitor, mut values) = (Monitor::new(spec), vec![None; spec.measures.len()]);
    let outline = log::read(spec, log, settings, &mut |second| {
        monitor.step(second, second.rows.iter(), &mut values)
    })?;
    let ending = monitor.close(&outline, &values)?;
    Ok(Summary::new(spec, outline, monitor.tally, [(&[][..], &ending)], Vec::new()))
}
