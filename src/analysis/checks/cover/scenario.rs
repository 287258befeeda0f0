//! Cuts a scenario out of a log: as few steps as exercise the point, and the expectations that hold.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::expectations::{Candidate, Duties};
use super::logs::{Lack, Log};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::question::{Goal, Scope};
use crate::base::unknown::Undecided;
use crate::sleec::monitor::coverage::Point;
use crate::sleec::monitor::live::Follower;
use crate::sleec::scenario::{Expectation, Inquiry, Probe, Scenario, Step, exercised};
use crate::sleec::spec::{EventId, RuleId, Spec};
use crate::sleec::trace::{Ending, State, Time, Trace};

/// A scenario may end at one of this many states from the firing on, or at the last.
const MOST_ENDS: usize = 8;

/// Which events of a log a scenario lists.
#[derive(Clone, Copy, PartialEq)]
enum Listed {
    /// Those that bear on the rule, without its own responses in the last step. Listing a response
    /// would meet any expectation of it.
    Causes,
    /// With those responses.
    Relevant,
    All,
}

impl Engine<'_> {
    pub(super) fn find_scenario(
        &self,
        follower: &Follower,
        point: Point,
        Log { trace, attempt }: &Log,
    ) -> Result<Scenario, Lack> {
        let replay = &self.replayer.replay(trace, Ending::Closed);
        let start = attempt.route.start_in(replay).ok_or(Lack::Unknown(Undecided::Internal))?;
        let duties = Duties::new(replay, &attempt.route, start, point);
        let times = trace.states.iter().map(|it| it.time).filter(|&it| it >= start.time);
        let ends = times.take(MOST_ENDS).chain([trace.end()]).dedup();
        let short = iproduct!(ends.clone(), [Listed::Causes, Listed::Relevant]);
        let drafts = short.chain(iproduct!(ends, [Listed::All]));
        let drafts =
            drafts.map(|(end, it)| steps(self.spec, point.rule, trace, start.time, end, it));
        let mut weak = None;
        for steps in drafts.unique() {
            let mut scenario = Scenario { steps, ..Scenario::default() };
            let candidates = duties.candidates(scenario.end());
            let exercises = |it: &Scenario| exercised(follower, [it]).contains(&point);
            scenario.expectations = candidates.iter().flatten().map(|&it| it.into()).collect();
            if !exercises(&scenario) {
                continue;
            }
            scenario.expectations = match self.that_hold(&scenario, &candidates) {
                Ok(expectations) => expectations,
                Err(why) => return weak.ok_or(Lack::Unknown(why)),
            };
            if scenario.expectations.is_empty() || !exercises(&scenario) {
                continue;
            }
            // A firing that can be broken asks for something, which a longer scenario may pin down.
            if !attempt.route.breaks || scenario.expectations.iter().any(|it| it.is_must) {
                return Ok(scenario);
            }
            weak = weak.or(Some(scenario));
        }
        weak.ok_or(Lack::Unconfirmed)
    }

    /// The first of each list that `wfcheck test` passes. There are none if the steps are impossible.
    fn that_hold(
        &self,
        scenario: &Scenario,
        candidates: &[Vec<Candidate>],
    ) -> Result<Vec<Expectation>, Undecided> {
        let possible = Inquiry { scenario, probe: Probe::Nothing };
        if !self.is_reachable(Goal::Scenario(&possible), Scope::ALL)? {
            return Ok(Vec::new());
        }
        let mut verdicts = FxHashMap::default();
        let mut holds = |&it: &Candidate| {
            *verdicts.entry(it).or_insert_with(|| self.passes(scenario, &it.into())) == Ok(true)
        };
        let kept = candidates.iter().filter_map(|list| list.iter().copied().find(&mut holds));
        let kept = kept.unique().map(Expectation::from).collect_vec();
        let undecided = candidates.iter().flatten().find_map(|it| verdicts.get(it)?.err());
        undecided.filter(|_| kept.is_empty()).map_or(Ok(kept), Err)
    }
}

/// The states of a trace up to `end`, with the measures that a rule reads. The route to its point
/// sets out at `start`.
fn steps(
    spec: &Spec,
    rule: RuleId,
    trace: &Trace,
    start: Time,
    end: Time,
    listed: Listed,
) -> BTreeMap<Time, Step> {
    let (link, own) = (Link::Rule(rule), &spec[rule]);
    let (relevant, read, measures) =
        (link.events(spec), link.read_events(spec), link.measures(spec));
    let is_listed = |event: EventId, time: Time| match listed {
        Listed::All => true,
        Listed::Causes if time == end => {
            read.contains(&event) || own.trigger.is_on(event) && !own.is_guard()
        }
        Listed::Causes | Listed::Relevant => relevant.contains(&event),
    };
    let step = |state: &State| {
        let events = state.events.iter().copied().filter(|&it| is_listed(it, state.time)).collect();
        let step =
            Step { events, measures: measures.iter().map(|&it| (it, state.value(it))).collect() };
        let says_something = !step.events.is_empty() || !step.measures.is_empty();
        (says_something || [start, end].contains(&state.time)).then_some((state.time, step))
    };
    trace.states.iter().take_while(|it| it.time <= end).filter_map(step).collect()
}
