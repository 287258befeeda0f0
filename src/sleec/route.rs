//! A route: what a trace does from one of its states on, in order to exercise a point of a rule.
//!
//! For `R when A then B within 5 seconds`, the route to B's deadline is: A happens; go on to where the
//! window of B closes; B happens there. `translate::route` says the same in FOL*.

use std::borrow::Cow;

use super::spec::{Condition, Duty, DutyKind, EventId, Limit, Obstacle, Response, RuleId};
use super::trace::{Outcome, Replay, State, Window};

#[derive(Clone, Debug)]
pub(crate) struct Route<'s> {
    pub rule: RuleId,
    /// Each is about the instant that the steps before it have reached.
    pub steps: Vec<Step<'s>>,
    /// Whether the trace also breaks the rule, with any firing.
    pub breaks: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Step<'s> {
    Holds(Cow<'s, Condition>, bool),
    /// The event happens so many seconds from here, for one of these numbers.
    Happens(EventId, &'static [i128]),
    Lacks(EventId),
    /// Whether the event of a duty that starts here comes in its window.
    Occurs(&'s Duty, bool),
    /// A response that starts here is met, or with `false` broken, if no priority is looked at.
    Meets(&'s Response, bool),
    /// The rule fires here, and that firing is broken. With `false`, it does not fire or is met.
    Breaks(bool),
    /// A higher rule has one of these in force here.
    InTheWay(Vec<Obstacle>),
    /// The firing here gives way, and this rule is among those in its way.
    GivesWayTo(RuleId),
    /// Another way of meeting the firing starts here, and is not met before the route ends. A way
    /// that `is_first` in the text is read first, so it is not met in the last instant either.
    Rival {
        duty: &'s Duty,
        is_first: bool,
    },
    /// Goes on to where a duty that starts here, and is still in force, reaches a milestone.
    Reach(&'s Duty, Milestone),
    /// Goes on to where the firing here gives way.
    GiveWay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Milestone {
    Opens,
    /// For `every`, the end of the first period.
    Closes,
    Met,
    /// Its `until` event comes.
    Cancelled,
    Fails,
}

impl Duty {
    pub fn is_recurring(&self) -> bool {
        matches!(self.limit, Limit::Every { .. })
    }

    /// The milestones at which it is sure to meet its firing. A prohibition that has been excused
    /// can reach its `until` event without doing so.
    pub fn fulfilments(&self) -> impl Iterator<Item = Milestone> {
        let is_sure = self.is_stopped_by_its_event(Milestone::Cancelled);
        [Milestone::Met].into_iter().chain(is_sure.then_some(Milestone::Cancelled))
    }

    /// Whether an earlier occurrence of its event keeps it from a milestone. An `every` goes on after
    /// one, and so does a prohibition that is excused.
    pub fn is_stopped_by_its_event(&self, milestone: Milestone) -> bool {
        match self.kind {
            DutyKind::Demand => !self.is_recurring() || milestone == Milestone::Closes,
            DutyKind::Prohibition => self.obstacles.is_empty() || milestone == Milestone::Met,
        }
    }
}

impl Route<'_> {
    /// The first state from which the trace takes the route.
    pub fn start_in<'t>(&self, replay: &Replay<'t>) -> Option<&'t State> {
        replay.trace.states.iter().find(|it| self.follow(replay, it).is_some())
    }

    pub fn is_taken_by(&self, replay: &Replay) -> bool {
        self.start_in(replay).is_some()
            && (!self.breaks || replay.outcome_of(self.rule) == Outcome::Broken)
    }

    fn follow(&self, replay: &Replay, start: &State) -> Option<()> {
        let (rule, mut now, mut rivals) = (&replay.spec[self.rule], start.time.into(), Vec::new());
        let happens = |event, time| replay.trace.state_at(time).is_some_and(|it| it.has(event));
        for step in &self.steps {
            let here = replay.trace.state_at(now);
            let passes = match *step {
                Step::Holds(ref it, truth) => replay.reader.holds(it, here?) == truth,
                Step::Happens(event, delays) => delays.iter().any(|it| happens(event, now + it)),
                Step::Lacks(event) => !happens(event, now),
                Step::Occurs(duty, truth) => {
                    replay.first_in(duty.event.id, replay.window_of(duty, here?)).is_some() == truth
                }
                Step::Meets(response, truth) => {
                    replay.outcome(response, here?) == met_or_broken(truth)
                }
                Step::Breaks(truth) if replay.reader.fires(&rule.trigger, here?) => {
                    replay.outcome_of_firing(rule, here?) == met_or_broken(!truth)
                }
                Step::Breaks(truth) => !truth,
                Step::InTheWay(ref obstacles) => {
                    obstacles.iter().any(|it| replay.is_in_the_way(it, now) == Some(true))
                }
                Step::GivesWayTo(higher) => {
                    replay.gives_way_to(&replay.course_of(&rule.norm, here?), &[higher])
                }
                Step::Rival { duty, is_first } => {
                    rivals.push((duty, here?, is_first));
                    true
                }
                Step::Reach(duty, milestone) => {
                    now = replay.milestone(duty, here?, milestone)?;
                    true
                }
                Step::GiveWay => {
                    now = replay.course_of(&rule.norm, here?).gave_way?;
                    replay.trace.state_at(now).is_some()
                }
            };
            passes.then_some(())?;
        }
        let is_met = |(duty, start, is_first): (&Duty, &State, bool)| {
            let mut times = duty.fulfilments().filter_map(|it| replay.milestone(duty, start, it));
            times.any(|time| time < now + i128::from(is_first))
        };
        (!rivals.into_iter().any(is_met)).then_some(())
    }
}

fn met_or_broken(is_met: bool) -> Outcome {
    if is_met { Outcome::Met } else { Outcome::Broken }
}

impl Replay<'_> {
    /// The instants at which the event of a duty counts. For `every`, those of the first period.
    pub fn window_of(&self, duty: &Duty, start: &State) -> Window {
        let window = self.reader.window(&duty.limit, start);
        Window { from: window.from + i128::from(duty.is_recurring()), ..window }
    }

    fn milestone(&self, duty: &Duty, start: &State, milestone: Milestone) -> Option<i128> {
        let (window, now) = (self.window_of(duty, start), i128::from(start.time));
        let first = self.first_in(duty.event.id, window).map(i128::from);
        let (due, ended) = (window.to.map(|it| it.max(now)), self.ended(duty, start));
        let time = match milestone {
            Milestone::Fails => {
                return self.failure(duty, start).filter(|&it| self.trace.state_at(it).is_some());
            }
            Milestone::Opens => Some(window.from).filter(|&it| window.contains(it))?,
            Milestone::Closes => due?,
            Milestone::Met if duty.kind == DutyKind::Demand => first?,
            Milestone::Met => due.filter(|_| first.is_none())?,
            Milestone::Cancelled => {
                ended.filter(|&it| duty.is_recurring() || due.is_none_or(|due| it <= due))?
            }
        };
        let has_come = duty.is_stopped_by_its_event(milestone) && first.is_some_and(|it| it < time);
        let has_ended = milestone != Milestone::Cancelled && ended.is_some_and(|it| it <= time);
        (!has_come && !has_ended).then_some(time)
    }
}
