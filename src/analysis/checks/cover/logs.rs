//! Finds a trace that exercises a point, and that as a log obeys all rules or breaks just one.

use super::attempts::{Attempt, attempts};
use crate::analysis::checks::engine::{Engine, Reply};
use crate::analysis::checks::findings::Cause;
use crate::analysis::checks::question::{Goal, Scope};
use crate::analysis::checks::shrink::shrink;
use crate::base::unknown::Undecided;
use crate::sleec::monitor::coverage::Point;
use crate::sleec::monitor::replay_trace;
use crate::sleec::route::Route;
use crate::sleec::trace::{Ending, Trace};

/// Why a point has no log, or no scenario.
#[derive(Clone)]
pub(crate) enum Lack {
    /// These rules and relations leave no trace that would do.
    Impossible(Cause),
    /// The search found a trace, but `replay` or `test` would not say of it what it is meant to show.
    Unconfirmed,
    Unknown(Undecided),
}

pub(super) struct Log<'s> {
    pub trace: Trace,
    pub attempt: Attempt<'s>,
}

impl<'e> Engine<'e> {
    /// The log obeys all rules, or if it `breaks`, all but the rule of the point.
    pub(super) fn find_log(&self, point: Point, breaks: bool) -> Result<Log<'e>, Lack> {
        let scope = Scope::AllBut(breaks.then_some(point.rule));
        let mut attempts = attempts(self.spec, point, breaks);
        let needed = attempts.pop().ok_or(Lack::Unknown(Undecided::Internal))?;
        for attempt in attempts {
            match self.ask(Goal::Take(&attempt.route), scope) {
                Ok(Reply::Trace(trace)) => match self.as_log(trace, &attempt.route, scope, point) {
                    Some(trace) => return Ok(Log { trace, attempt }),
                    None => continue,
                },
                Ok(Reply::NoTrace(_)) => {}
                Err(Undecided::Internal) => return Err(Lack::Unknown(Undecided::Internal)),
                // The other preferences would most likely reach the same limit.
                Err(_) => break,
            }
        }
        let goal = Goal::Take(&needed.route);
        match self.ask(goal, scope).map_err(Lack::Unknown)? {
            Reply::Trace(trace) => {
                let trace = self.as_log(trace, &needed.route, scope, point);
                trace.map(|trace| Log { trace, attempt: needed }).ok_or(Lack::Unconfirmed)
            }
            Reply::NoTrace(refutation) => {
                let minimised = self.minimise(goal, refutation, &[]);
                let checked = self.make_sure(&minimised.refutation, |it| self.formula(it, goal));
                Err(checked.map_or_else(Lack::Unknown, |()| Lack::Impossible(minimised.cause)))
            }
        }
    }

    /// Shrinks a trace, and gives it only if `wfcheck replay` would say of it what is meant.
    fn as_log(&self, trace: Trace, route: &Route, scope: Scope, point: Point) -> Option<Trace> {
        let is_confirmed = |trace: &Trace| {
            replay_trace(self.spec, trace).is_ok_and(|summary| {
                let is_as_meant = self.spec.rule_ids().zip(&summary.rules).all(|(id, it)| {
                    (it.decided > 0) == (route.breaks && id == route.rule)
                        && it.unjudged.count() == 0
                });
                is_as_meant
                    && summary.exercised.contains(&point)
                    && summary.relations.iter().all(|it| it.count == 0)
            })
        };
        // Confirming takes time for the whole file, so at first only the result is confirmed.
        let smallest = self.smallest(trace.clone(), Goal::Take(route), scope, &[]);
        if is_confirmed(&smallest) {
            return Some(smallest);
        }
        let budget = self.budget();
        let still_works = |it: &Trace| {
            budget.check().is_ok()
                && self
                    .replays(it, Ending::Closed, |it| route.is_taken_by(it) && scope.is_obeyed(it))
                && is_confirmed(it)
        };
        Some(shrink(self.spec, trace, &still_works)).filter(is_confirmed)
    }
}
