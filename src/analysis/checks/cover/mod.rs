//! Finds, for each point of the rules, a scenario, a log that obeys them, and a log that breaks one.

mod attempts;
mod expectations;
mod logs;
mod scenario;

use rayon::prelude::*;

use super::engine::{Engine, with_engine};
use super::settings::{Control, Settings};
pub(crate) use logs::Lack;
use logs::Log;

use crate::sleec::monitor::coverage::Point;
use crate::sleec::monitor::live::Follower;
use crate::sleec::scenario::Scenario;
use crate::sleec::spec::Spec;
use crate::sleec::trace::Trace;

/// The tests of one point.
pub(crate) struct Tests {
    pub scenario: Result<Scenario, Lack>,
    pub obeys: Result<Trace, Lack>,
    pub breaks: Result<Trace, Lack>,
}

/// The tests of each point, found on the current rayon pool.
pub(crate) fn run(
    spec: &Spec,
    points: &[Point],
    settings: &Settings,
    control: Control,
) -> Vec<Tests> {
    let follower = &Follower::new(spec);
    with_engine(spec, settings, control, |engine| {
        let tests = points.par_iter().map(|&point| engine.tests_of(point, follower));
        tests.inspect(|_| (control.progress)(1)).collect()
    })
}

impl Engine<'_> {
    fn tests_of(&self, point: Point, follower: &Follower) -> Tests {
        let (obeys, breaks) = (self.find_log(point, false), self.find_log(point, true));
        let scenario = obeys.as_ref().map_err(Lack::clone).and_then(|obeys| {
            // Where the point makes a difference, no other rule can hide a change to it.
            let better =
                breaks.iter().find(|it| it.attempt.is_telling && !obeys.attempt.is_telling);
            let better = better.and_then(|it| self.find_scenario(follower, point, it).ok());
            better.map_or_else(|| self.find_scenario(follower, point, obeys), Ok)
        });
        let trace = |it: Log| it.trace;
        Tests { scenario, obeys: obeys.map(trace), breaks: breaks.map(trace) }
    }
}
