//! Finds what the rules require after a scenario, and tests the scenario's expectations.

use itertools::Itertools;
use rayon::prelude::*;

use super::engine::{Engine, Reply, with_engine};
use super::findings::{Cause, Verdict};
use super::question::{Goal, Scope};
use super::settings::{Control, Settings};
use super::shrink::shrink;
use crate::analysis::translate::Premise;
use crate::base::unknown::Undecided;
use crate::logic::solve::Refutation;
use crate::sleec::scenario::{Expectation, Inquiry, Outlook, Probe, Scenario};
use crate::sleec::spec::{EventId, Spec};
use crate::sleec::trace::{Ending, State, Trace};

/// A verdict. An issue comes with a trace or a cause.
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub trace: Option<Trace>,
    pub cause: Option<Cause>,
    /// Set if the cause is that no trace lasts to this instant, the end of an expectation's window.
    pub out_of_reach: Option<i128>,
}

pub(crate) struct Answer<'s> {
    pub scenario: &'s Scenario,
    /// Whether some trace has the scenario and obeys the rules.
    pub possible: Judgement,
    /// `until` events that nothing calls for, one of which has to come for the rules to be obeyed.
    pub counts_on: Vec<EventId>,
    /// Only from `ask`.
    pub outlook: Option<Outlook<'s>>,
    /// Only from `test`, and only if the scenario is possible.
    pub expectations: Vec<(&'s Expectation, Judgement)>,
}

impl Answer<'_> {
    pub fn verdicts(&self) -> impl Iterator<Item = Verdict> {
        self.expectations.iter().map(|(_, it)| it.verdict).chain([self.possible.verdict])
    }

    pub fn passes(&self) -> bool {
        self.verdicts().all(|it| it == Verdict::Ok)
    }
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        Judgement { verdict, trace: None, cause: None, out_of_reach: None }
    }
}

pub(crate) fn ask<'s>(
    spec: &'s Spec,
    scenarios: &'s [Scenario],
    settings: &Settings,
    control: Control,
) -> Vec<Answer<'s>> {
    with_engine(spec, settings, control, |engine| {
        let answer = |scenario| {
            let answer = engine.possibility(scenario);
            let is_possible = answer.possible.verdict == Verdict::Ok;
            // Only relations can settle a measure. A value that would break a rule is still listed.
            let is_ruled_out = |probe: Probe| {
                let scope = match probe {
                    Probe::Holds(it, ..) if !it.is_on_events_alone() => Scope::Rules(&[]),
                    _ => Scope::ALL,
                };
                is_possible && engine.rules_out(&Inquiry { scenario, probe }, scope)
            };
            let outlook = Some(Outlook::of(spec, scenario, is_possible, &is_ruled_out));
            let counts_on = if is_possible { engine.counted_on(scenario) } else { Vec::new() };
            Answer { outlook, counts_on, ..answer }
        };
        scenarios.par_iter().map(answer).collect()
    })
}

pub(crate) fn test<'s>(
    spec: &'s Spec,
    scenarios: &'s [Scenario],
    settings: &Settings,
    control: Control,
) -> Vec<Answer<'s>> {
    with_engine(spec, settings, control, |engine| {
        scenarios.par_iter().map(|it| engine.test(it)).collect()
    })
}

impl Engine<'_> {
    pub(super) fn test<'s>(&self, scenario: &'s Scenario) -> Answer<'s> {
        let mut answer = self.possibility(scenario);
        let judge = |expectation: &'s Expectation| {
            let inquiry = Inquiry::about(scenario, expectation);
            let unreached = self.horizon_unreached(&inquiry);
            (expectation, unreached.unwrap_or_else(|| self.judge(&inquiry, expectation.is_must)))
        };
        if answer.possible.verdict == Verdict::Ok {
            answer.expectations = scenario.expectations.par_iter().map(judge).collect();
        }
        answer
    }

    /// The verdict of [`Self::test`] on one expectation, without the evidence for a failure.
    pub(super) fn passes(
        &self,
        scenario: &Scenario,
        expectation: &Expectation,
    ) -> Result<bool, Undecided> {
        let inquiry = Inquiry::about(scenario, expectation);
        let has_a_trace =
            |probe| self.is_reachable(Goal::Scenario(&Inquiry { scenario, probe }), Scope::ALL);
        let lasts =
            inquiry.horizon(self.spec).map_or(Ok(true), |it| has_a_trace(Probe::Lasts(it)))?;
        Ok(lasts && has_a_trace(inquiry.probe)? != expectation.is_must)
    }

    fn possibility<'s>(&self, scenario: &'s Scenario) -> Answer<'s> {
        let possible = self.judge(&Inquiry { scenario, probe: Probe::Nothing }, false);
        let (counts_on, expectations) = Default::default();
        Answer { scenario, possible, counts_on, outlook: None, expectations }
    }

    /// If no trace lasts as long as an inquiry needs, a `must` would pass whatever it said.
    fn horizon_unreached(&self, inquiry: &Inquiry) -> Option<Judgement> {
        let horizon = inquiry.horizon(self.spec)?;
        let lasts = self.judge(&Inquiry { probe: Probe::Lasts(horizon), ..*inquiry }, false);
        (lasts.verdict != Verdict::Ok).then_some(Judgement { out_of_reach: Some(horizon), ..lasts })
    }

    fn check_refutation(
        &self,
        goal: Goal,
        refutation: &Refutation<Premise>,
    ) -> Result<(), Undecided> {
        self.make_sure(refutation, |premise| self.formula(premise, goal))
    }

    fn rules_out(&self, inquiry: &Inquiry, scope: Scope) -> bool {
        let goal = Goal::Scenario(inquiry);
        matches!(self.ask(goal, scope), Ok(Reply::NoTrace(it)) if self.check_refutation(goal, &it).is_ok())
    }

    fn judge(&self, inquiry: &Inquiry, a_trace_is_an_issue: bool) -> Judgement {
        let goal = Goal::Scenario(inquiry);
        let judged =
            self.ask(goal, Scope::ALL).and_then(|reply| match (reply, a_trace_is_an_issue) {
                (Reply::Trace(_), false) => Ok(Verdict::Ok.into()),
                (Reply::Trace(trace), true) => Ok(Judgement {
                    trace: Some(self.smallest_in_place(trace, goal)),
                    ..Verdict::Issue.into()
                }),
                (Reply::NoTrace(refutation), true) => {
                    self.check_refutation(goal, &refutation).map(|()| Verdict::Ok.into())
                }
                (Reply::NoTrace(refutation), false) => {
                    let minimised = self.minimise(goal, refutation, &[]);
                    self.check_refutation(goal, &minimised.refutation)?;
                    Ok(Judgement { cause: Some(minimised.cause), ..Verdict::Issue.into() })
                }
            });
        judged.unwrap_or_else(|why| Verdict::Unknown(why).into())
    }

    /// Shrinking moves a trace to time 0, so an empty state before it keeps the scenario's times.
    fn smallest_in_place(&self, mut trace: Trace, goal: Goal) -> Trace {
        if trace.end() == i64::MAX {
            return trace;
        }
        trace.states.insert(0, State::at(-1));
        let unpadded = |padded: &Trace| {
            let states = padded.states[1..].iter();
            Trace { states: states.map(|it| State { time: it.time - 1, ..it.clone() }).collect() }
        };
        let budget = self.budget();
        unpadded(&shrink(self.spec, trace, &|padded| {
            budget.check().is_ok()
                && self.replays(&unpadded(padded), Ending::Closed, |it| {
                    goal.is_reached(it) && Scope::ALL.is_obeyed(it)
                })
        }))
    }

    fn counted_on(&self, scenario: &Scenario) -> Vec<EventId> {
        let inquiry = Inquiry { scenario, probe: Probe::Nothing };
        let (callable, rules) = (inquiry.callable(self.spec), inquiry.rules(self.spec));
        let called = Inquiry::calls(self.spec)
            .into_iter()
            .filter(|(from, _)| callable.binary_search(from).is_ok());
        let called =
            called.map(|(_, to)| to).chain(Inquiry::demanded_unprompted(self.spec)).collect_vec();
        let ends = rules
            .flat_map(|rule| rule.norm.obligations())
            .filter_map(|duty| Some(duty.until()?.id));
        let mut ends = ends.filter(|end| !called.contains(end)).sorted().dedup().collect_vec();
        let is_needed = |events: &[EventId]| {
            !events.is_empty()
                && self.rules_out(&Inquiry { scenario, probe: Probe::Without(events) }, Scope::ALL)
        };
        if !is_needed(&ends) {
            return Vec::new();
        }
        for end in ends.clone() {
            let rest = ends.iter().copied().filter(|&other| other != end).collect_vec();
            if is_needed(&rest) {
                ends = rest;
            }
        }
        ends
    }
}
