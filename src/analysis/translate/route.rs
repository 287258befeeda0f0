//! That a trace takes a [route](crate::sleec::route).

use super::Translation;
use super::clause::Role;
use super::response::Status;
use super::writer::Writer;
use crate::logic::fol::{Formula, Origin, Term};
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::route::{Milestone, Route, Step};
use crate::sleec::spec::{Duty, Rule};

const NONE: Origin = Origin::NONE;

/// A [`Step::Rival`], with the instant at which it started.
#[derive(Clone)]
struct Rival<'s> {
    duty: &'s Duty,
    start: Term,
    is_first: bool,
}

impl Translation<'_> {
    pub fn route(&self, route: &Route) -> Formula {
        let (writer, rule) = (Writer::new(self), &self.spec[route.rule]);
        let taken = writer.some_state(|start| writer.steps(rule, &route.steps, start, Vec::new()));
        let broken = route.breaks.then(|| writer.rule(rule, Status::Broken));
        Formula::all([taken].into_iter().chain(broken))
    }
}

fn is(truth: bool, formula: Formula) -> Formula {
    if truth { formula } else { !formula }
}

fn met_or_broken(is_met: bool) -> Status {
    if is_met { Status::Met } else { Status::Broken }
}

fn later(time: &Term, seconds: i128) -> Term {
    if seconds == 0 { time.clone() } else { time.clone() + Term::Constant(seconds) }
}

impl Writer<'_> {
    fn steps<'s>(
        &self,
        rule: &Rule,
        steps: &[Step<'s>],
        now: &Term,
        mut rivals: Vec<Rival<'s>>,
    ) -> Formula {
        let mut parts = Vec::new();
        for (place, step) in steps.iter().enumerate() {
            let rest = |time: &Term| self.steps(rule, &steps[place + 1..], time, rivals.clone());
            parts.push(match *step {
                Step::Holds(ref it, truth) => is(truth, self.condition(it, now, Role::Condition)),
                Step::Happens(event, delays) => Formula::any(
                    delays.iter().map(|&it| self.happens(event, &later(now, it), NONE)),
                ),
                Step::Lacks(event) => !self.happens(event, now, NONE),
                Step::Occurs(duty, truth) => {
                    is(truth, self.occurs(duty.event.id, NONE, &self.window(&duty.limit, now)))
                }
                Step::Meets(response, truth) => {
                    self.response(&Node::from(response), now, met_or_broken(truth))
                }
                Step::Breaks(truth) => self.breaks_here(rule, now, truth),
                Step::InTheWay(ref obstacles) => {
                    Formula::any(obstacles.iter().map(|it| self.is_in_the_way(it, now)))
                }
                Step::GivesWayTo(higher) => self.gives_way_to(&rule.norm, higher, now),
                Step::Rival { duty, is_first } => {
                    rivals.push(Rival { duty, start: now.clone(), is_first });
                    continue;
                }
                Step::Reach(duty, milestone) => self.at_milestone(duty, now, milestone, &rest),
                Step::GiveWay => self.after_giving_way(&rule.norm, now, &rest),
            });
            // The steps that follow are inside the formula of one that goes on to another instant.
            if matches!(step, Step::Reach(..) | Step::GiveWay) {
                return Formula::all(parts);
            }
        }
        Formula::all(parts.into_iter().chain(rivals.iter().map(|it| !self.is_met_by(it, now))))
    }

    fn breaks_here(&self, Rule { trigger, norm, .. }: &Rule, now: &Term, truth: bool) -> Formula {
        let happens = trigger.event.map(|it| self.happens(it.id, now, NONE));
        let fires = Formula::all(happens.into_iter().chain([self.trigger_condition(trigger, now)]));
        let outcome = match norm {
            _ if norm.may_give_way() => {
                self.firing_that_may_give_way(norm, now, met_or_broken(!truth))
            }
            Norm::Response(node) => self.response(node, now, met_or_broken(!truth)),
            Norm::Guard(_) => Formula::Constant(truth),
        };
        if truth { Formula::all([fires, outcome]) } else { fires.implies(outcome) }
    }

    fn is_met_by(&self, Rival { duty, start, is_first }: &Rival, end: &Term) -> Formula {
        let is_in_time = &|time: &Term| time.clone().less(later(end, (*is_first).into()), NONE);
        Formula::any(duty.fulfilments().map(|it| self.at_milestone(duty, start, it, is_in_time)))
    }

    /// A duty reaches a milestone, and a formula holds of that instant.
    fn at_milestone(
        &self,
        written: &Duty,
        start: &Term,
        milestone: Milestone,
        then: &dyn Fn(&Term) -> Formula,
    ) -> Formula {
        let (duty, event) = (&Obligation::from(written), written.event.id);
        let window = &self.window(&duty.limit, start);
        let at = &|time: &Term| {
            let has_come = written.is_stopped_by_its_event(milestone).then(|| {
                self.sometime(event, NONE, |it| {
                    Formula::all([window.contains(it), it.clone().less(time.clone(), NONE)])
                })
            });
            let last = later(time, -i128::from(milestone == Milestone::Cancelled));
            let is_over = has_come.into_iter().chain([self.ends(duty, start, Some(&last))]);
            Formula::all([!Formula::any(is_over), then(time)])
        };
        let in_the_window = |time: &Term| Formula::all([window.contains(time), at(time)]);
        match (milestone, duty.until()) {
            (Milestone::Fails, _) => self.at_failure(duty, start, then),
            (Milestone::Opens, _) => Formula::any(window.from.iter().map(in_the_window)),
            (Milestone::Closes, _) => self.at_due(duty, start, window, at),
            (Milestone::Met, _) if duty.is_demand() => self.sometime(event, NONE, in_the_window),
            (Milestone::Met, _) if duty.is_endless() => Formula::FALSE,
            (Milestone::Met, _) => Formula::all([
                !self.occurs(event, NONE, window),
                self.at_due(duty, start, window, at),
            ]),
            (Milestone::Cancelled, None) => Formula::FALSE,
            (Milestone::Cancelled, Some(until)) => self.sometime(until.id, NONE, |time| {
                let is_in_time = window.to.iter().filter(|_| !duty.is_recurring()).map(|_| {
                    self.at_due(duty, start, window, &|due| time.clone().at_most(due.clone(), NONE))
                });
                let has_started = start.clone().at_most(time.clone(), NONE);
                Formula::all(is_in_time.chain([has_started, at(time)]))
            }),
        }
    }
}
