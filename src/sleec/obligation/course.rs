//! The run of one firing's obligations over a whole trace, kept so that it can be told.

use itertools::Itertools;

use super::step::{Status, Way};
use super::{Node, Norm, Obligation};
use crate::sleec::spec::{Defeater, RuleId};
use crate::sleec::trace::{Ending, Replay, State, Time, Window};

/// An obligation that came into force, and what became of it.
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
}

impl<'t> Replay<'t> {
    pub fn courses(&self, rule: RuleId) -> impl Iterator<Item = Course<'t>> {
        let rule = &self.spec[rule];
        self.firings(&rule.trigger).map(|state| self.course_of(&rule.norm, state))
    }

    pub fn course_of(&self, norm: &'t Norm, fired: &'t State) -> Course<'t> {
        let mut course = self.course(norm.response(), fired);
        match norm {
            Norm::Response(_) => {}
            Norm::Guard(duty) => course.obligations.push(self.run(duty, fired, false)),
        }
        course
    }

    pub fn course(
        &self,
        nodes: impl IntoIterator<Item = &'t Node>,
        fired: &'t State,
    ) -> Course<'t> {
        let mut course = Course { fired, obligations: Vec::new(), rulings: Vec::new() };
        nodes.into_iter().for_each(|node| self.follow(node, fired, false, &mut course));
        course
    }

    fn follow(&self, node: &'t Node, at: &'t State, has_siblings: bool, course: &mut Course<'t>) {
        match node {
            Node::One(duty) => {
                let instance = self.run(duty, at, has_siblings);
                course.obligations.push(instance);
                if let (Standing::Failed(time), Some(fallback)) =
                    (instance.standing, &duty.fallback)
                    && let Some(hand_over) = self.trace.state_at(time)
                {
                    self.follow(fallback, hand_over, has_siblings, course);
                }
            }
            Node::AnyOf(ways) => ways.iter().for_each(|way| self.follow(way, at, true, course)),
            Node::Defeasible { default, defeaters } => {
                let deciding = self.reader.deciding(defeaters, at);
                course.rulings.push(Ruling { at, node, defeaters, deciding });
                if let Some(chosen) = deciding.map_or(Some(&**default), |it| it.response.as_ref()) {
                    self.follow(chosen, at, has_siblings, course);
                }
            }
        }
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
        Instance { duty, start, window, standing, has_siblings }
    }
}
