//! The run of one firing's obligations over a whole trace, kept so that it can be told.

use itertools::Itertools;

use super::step::{Status, Way};
use super::{Node, Norm, Obligation};
use crate::sleec::spec::{Defeater, RuleId};
use crate::sleec::trace::{Ending, Excuse, Replay, State, Time, Window};

/// An obligation that came into force, and what became of it. An `every` has one for each period.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'t> {
    pub duty: &'t Obligation,
    /// The state from which its window counts: the firing, or a later hand-over.
    pub start: &'t State,
    /// That of a prohibition is cut short by its `until` event.
    pub window: Window,
    pub standing: Standing,
    /// Whether it is one of the ways of an `else`.
    pub has_siblings: bool,
    /// If it failed and is excused, a higher rule that stood in its way.
    pub excused_by: Option<RuleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// A demand whose event happened at this time, even if it had been cancelled.
    Done(Time),
    /// A demand that is pending, or a prohibition that has been kept.
    Open,
    /// A demand that its `until` event cancelled at this time.
    Cancelled(Time),
    Failed(i128),
}

/// Which of a node's defeaters decided, in the state in which they were read.
#[derive(Clone, Copy)]
pub(crate) struct Ruling<'t> {
    pub at: &'t State,
    pub node: &'t Node,
    pub defeaters: &'t [Defeater<Node>],
    pub deciding: Option<&'t Defeater<Node>>,
}

/// All that follows from one firing. Every way of an `else` is followed, met or not.
pub(crate) struct Course<'t> {
    pub fired: &'t State,
    pub obligations: Vec<Instance<'t>>,
    pub rulings: Vec<Ruling<'t>>,
    /// The instant at which the firing gave way, if it did. The obligations that follow
    /// `if overridden` then come last.
    pub gave_way: Option<i128>,
}

impl<'t> Replay<'t> {
    pub fn courses(&self, rule: RuleId) -> impl Iterator<Item = Course<'t>> {
        let rule = &self.spec[rule];
        self.firings(&rule.trigger).map(|state| self.course_of(&rule.norm, state))
    }

    /// Whether a firing fails where one of these higher rules stands in the way of one of its duties.
    pub fn is_blocked_by(&self, rule: RuleId, higher: &[RuleId]) -> bool {
        self.courses(rule).any(|it| self.gives_way_to(&it, higher))
    }

    /// The same for one firing.
    pub fn gives_way_to(&self, course: &Course, higher: &[RuleId]) -> bool {
        let is_blocked = |it: &Instance| {
            let mut obstacles = it.duty.obstacles.iter().filter(|it| higher.contains(&it.rule));
            match it.standing {
                Standing::Failed(_) if it.duty.is_demand() && it.duty.is_endless() => {
                    obstacles.any(|it| self.barred_from(it).is_some())
                }
                Standing::Failed(_) => {
                    let failures = self.failures(&it.duty.as_duty(), it.start);
                    obstacles.any(|it| {
                        failures.iter().any(|&time| self.is_in_the_way(it, time) == Some(true))
                    })
                }
                _ => false,
            }
        };
        course.gave_way.is_some() && course.obligations.iter().any(is_blocked)
    }

    pub fn course_of(&self, norm: &'t Norm, fired: &'t State) -> Course<'t> {
        let mut course = self.course([], fired);
        course.gave_way = match norm {
            Norm::Response(node) => self.follow(node, fired, false, &mut course),
            Norm::Guard(duty) => self.follow_one(duty, fired, false, &mut course),
        };
        let start = course.gave_way.and_then(|time| self.trace.state_at(time));
        if let Some((node, start)) = norm.if_overridden().zip(start) {
            let first = course.obligations.len();
            // A way that failed has not given way if another was met.
            if self.follow(node, start, false, &mut course).is_none() {
                course.obligations[first..].iter_mut().for_each(|it| it.excused_by = None);
            }
        }
        course
    }

    pub fn course(
        &self,
        nodes: impl IntoIterator<Item = &'t Node>,
        fired: &'t State,
    ) -> Course<'t> {
        let mut course =
            Course { fired, obligations: Vec::new(), rulings: Vec::new(), gave_way: None };
        nodes.into_iter().for_each(|node| _ = self.follow(node, fired, false, &mut course));
        course
    }

    /// If every way fails and is excused, gives the instant at which the last of them gave way.
    fn follow(
        &self,
        node: &'t Node,
        at: &'t State,
        has_siblings: bool,
        course: &mut Course<'t>,
    ) -> Option<i128> {
        match node {
            Node::One(duty) => self.follow_one(duty, at, has_siblings, course),
            Node::AnyOf(ways) => {
                let each = ways.iter().map(|way| self.follow(way, at, true, course));
                each.reduce(|one, other| Some(one?.max(other?)))?
            }
            Node::Defeasible { default, defeaters } => {
                let deciding = self.reader.deciding(defeaters, at);
                course.rulings.push(Ruling { at, node, defeaters, deciding });
                let chosen = deciding.map_or(Some(&**default), |it| it.response.as_ref())?;
                self.follow(chosen, at, has_siblings, course)
            }
        }
    }

    fn follow_one(
        &self,
        duty: &'t Obligation,
        at: &'t State,
        has_siblings: bool,
        course: &mut Course<'t>,
    ) -> Option<i128> {
        let first = course.obligations.len();
        match duty.is_recurring() {
            true => course.obligations.extend(self.periods_of(duty, at, has_siblings)),
            false => course.obligations.push(self.run(duty, at, has_siblings)),
        }
        let failure = |it: &Instance| {
            if let Standing::Failed(time) = it.standing { Some(time) } else { None }
        };
        let failed = course.obligations[first..].iter().find_map(failure)?;
        if let Some(fallback) = &duty.fallback {
            return self.follow(fallback, self.trace.state_at(failed)?, has_siblings, course);
        }
        let excuse = duty.may_be_excused.then(|| self.excuse(&duty.as_duty(), at));
        let Excuse::At(time, higher) = excuse? else { return None };
        let all_failed = course.obligations[first..].iter_mut().filter(|it| failure(it).is_some());
        all_failed.for_each(|it| it.excused_by = Some(higher));
        Some(time)
    }

    /// Up to the one that hands over, if there is a fallback.
    fn periods_of(
        &self,
        duty: &'t Obligation,
        start: &'t State,
        has_siblings: bool,
    ) -> Vec<Instance<'t>> {
        let (written, mut all) = (duty.as_duty(), Vec::new());
        let ended = self.ended(&written, start);
        let missed = self.failures(&written, start);
        for window in self.periods(&written, start) {
            let due = window.to.map_or(window.from, |to| to.max(window.from - 1));
            let cancelled = ended.filter(|&end| end <= due);
            let done = self.first_in(duty.event.id, window);
            let standing = match (
                done.filter(|&it| cancelled.is_none_or(|end| i128::from(it) < end)),
                cancelled,
            ) {
                (Some(time), _) => Standing::Done(time),
                (None, Some(end)) => Standing::Cancelled(end as Time),
                (None, None) if missed.contains(&due) => Standing::Failed(due),
                (None, None) => Standing::Open,
            };
            all.push(Instance { duty, start, window, standing, has_siblings, excused_by: None });
            match standing {
                Standing::Cancelled(_) => break,
                Standing::Failed(_) if duty.fallback.is_some() => break,
                _ => {}
            }
        }
        all
    }

    /// Steps an obligation through the only instants that can settle it.
    fn run(&self, duty: &'t Obligation, start: &'t State, has_siblings: bool) -> Instance<'t> {
        let mut window = self.reader.window(&duty.limit, start);
        let mut way = Way::new(duty, window, start.time);
        let in_force = Window { from: start.time.into(), to: way.due };
        let occurs = self.first_in(duty.event.id, window);
        let ends = duty.until().and_then(|until| self.first_in(until.id, in_force));
        let instants = occurs.into_iter().chain(ends).map(i128::from).chain(way.due).sorted();
        let mut steps = instants.map(|now| {
            let happens = |event| self.trace.state_at(now).is_some_and(|it| it.has(event));
            let may_come = self.ending == Ending::Open && now >= self.trace.end().into();
            (way.step(now, happens, happens, may_come), now)
        });
        let settled = steps.find(|&(status, _)| status != Status::Open);
        let standing = match (settled, occurs.filter(|_| duty.is_demand())) {
            (Some((Status::Failed, now)), _) => Standing::Failed(now),
            (_, Some(time)) => Standing::Done(time),
            (Some((Status::Cancelled, now)), _) if duty.is_demand() => {
                Standing::Cancelled(now as Time)
            }
            (None, _) if way.is_endless_demand() && self.ending == Ending::Closed => {
                Standing::Failed(start.time.into())
            }
            _ => Standing::Open,
        };
        if let Some(end) = ends.filter(|_| !duty.is_demand()) {
            window.to = Some(i128::from(end) - 1);
        }
        Instance { duty, start, window, standing, has_siblings, excused_by: None }
    }
}
