//! What a response asks, step by step, in one trace.

use super::{Replay, State, Time, Window};
use crate::sleec::spec::{Defeater, Duty, DutyKind, Response, RuleId};

/// A demand or prohibition that has come into force.
#[derive(Clone, Copy)]
pub(crate) struct Obligation<'t> {
    pub duty: &'t Duty,
    /// The state from which its window counts: the firing, or a later hand-over.
    pub start: &'t State,
    /// That of a prohibition is cut short by its `until` event.
    pub window: Window,
    pub standing: Standing,
    /// Whether it is one of the ways of an `else`.
    pub has_siblings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// A demand that was met at this time.
    Done(Time),
    /// A demand that is pending, or a prohibition that has been kept.
    Open,
    /// A demand that its `until` event cancelled at this time.
    Cancelled(Time),
    Failed(i128),
}

/// A reading of a response's defeaters.
#[derive(Clone, Copy)]
pub(crate) struct Ruling<'t> {
    pub at: &'t State,
    pub response: &'t Response,
    pub defeaters: &'t [Defeater],
    pub deciding: Option<&'t Defeater>,
}

/// All that follows from one firing.
pub(crate) struct Course<'t> {
    pub fired: &'t State,
    pub obligations: Vec<Obligation<'t>>,
    pub rulings: Vec<Ruling<'t>>,
}

impl<'t> Replay<'t> {
    pub fn courses(&self, rule: RuleId) -> impl Iterator<Item = Course<'t>> {
        let rule = &self.spec[rule];
        self.firings(&rule.trigger).map(|state| self.course([&rule.response], state))
    }

    pub fn course(
        &self,
        responses: impl IntoIterator<Item = &'t Response>,
        fired: &'t State,
    ) -> Course<'t> {
        let mut course = Course { fired, obligations: Vec::new(), rulings: Vec::new() };
        for response in responses {
            self.follow(response, fired, false, &mut course);
        }
        course
    }

    fn follow(
        &self,
        response: &'t Response,
        start: &'t State,
        has_siblings: bool,
        course: &mut Course<'t>,
    ) {
        match response {
            Response::Duty(duty) => {
                let mut window = self.reader.window(&duty.limit, start);
                let due = window.to.map(|to| to.max(start.time.into()));
                let ended = self.ended(duty, start).filter(|&end| due.is_none_or(|due| end <= due));
                if let (Some(end), DutyKind::Prohibition) = (ended, duty.kind) {
                    window.to = Some(end - 1);
                }
                let done = self.first_in(duty.event.id, window);
                let standing = match (self.failure(duty, start), duty.kind, done) {
                    (Some(instant), ..) => Standing::Failed(instant),
                    (None, DutyKind::Demand, Some(time)) => Standing::Done(time),
                    (None, DutyKind::Demand, None) => {
                        ended.map_or(Standing::Open, |end| Standing::Cancelled(end as Time))
                    }
                    (None, ..) => Standing::Open,
                };
                course.obligations.push(Obligation { duty, start, window, standing, has_siblings });
                if let (Standing::Failed(instant), Some(fallback)) = (standing, &duty.fallback)
                    && let Some(hand_over) = self.trace.state_at(instant)
                {
                    self.follow(fallback, hand_over, has_siblings, course);
                }
            }
            Response::Choice(ways) => {
                ways.iter().for_each(|way| self.follow(way, start, true, course));
            }
            Response::Defeasible { default, defeaters } => {
                let deciding = self.reader.deciding(defeaters, start);
                course.rulings.push(Ruling { at: start, response, defeaters, deciding });
                if let Some(chosen) = deciding.map_or(Some(&**default), |d| d.response.as_ref()) {
                    self.follow(chosen, start, has_siblings, course);
                }
            }
        }
    }
}
