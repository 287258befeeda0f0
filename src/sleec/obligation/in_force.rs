//! What a higher rule has in force, state by state, whether or not it is obeyed.
//!
//! Each of its obligations is followed by itself. A guard is not followed at all: it is in force
//! wherever its condition holds.

use super::configuration::Part;
use super::step::{Stance, Status, Way};
use super::{Node, Norm, Obligation, Observation};
use crate::sleec::spec::Obstacle;

/// What one state makes of the duties that an obstacle stands for.
pub(crate) struct InForce<'s> {
    obstacle: Obstacle,
    /// Those of them that are prohibitions and in force here, or demands and met here.
    pub in_the_way: Vec<&'s Obligation>,
    /// What the next state has to read: each is one watched way, or a firing that may yet give way.
    pub left: Vec<Vec<Way<'s>>>,
}

impl<'s> InForce<'s> {
    pub fn new(obstacle: Obstacle) -> Self {
        InForce { obstacle, in_the_way: Vec::new(), left: Vec::new() }
    }

    /// The obstacle's rule fires in this state.
    pub fn fire(&mut self, state: &impl Observation, norm: &'s Norm) {
        norm.response().into_iter().for_each(|it| self.begin(state, it));
        if norm.has_after_giving_way(&self.obstacle) {
            self.await_giving_way(state, Part::of_rule(state, norm));
        }
    }

    /// Reads this state for one entry of an earlier `left`.
    pub fn advance(&mut self, state: &impl Observation, ways: &[Way<'s>]) {
        match ways {
            &[way] if way.stance == Stance::Watched => self.follow(state, way, false),
            _ => self.await_giving_way(state, Part::advanced(state, ways)),
        }
    }

    /// Reads this state for one part of what is left of a firing, as one who obeys the rule follows it.
    pub fn read_own(&mut self, state: &impl Observation, norm: &Norm, ways: &[Way<'s>]) {
        for &way in ways.iter().filter(|it| it.stance != Stance::Overdue) {
            if way.duty.leads_to(&self.obstacle) {
                self.follow(state, Way { stance: Stance::Watched, ..way }, false);
            }
        }
        if norm.has_after_giving_way(&self.obstacle) {
            self.await_giving_way(state, Part::advanced(state, ways));
        }
    }

    fn await_giving_way(&mut self, state: &impl Observation, part: Part<'s>) {
        match part {
            Part::Open(ways) if ways.iter().any(|it| it.stance == Stance::Yielding) => {
                self.left.push(ways)
            }
            Part::GivesWay(last, _) if state.has_state() => {
                last.duty.if_overridden.iter().for_each(|it| self.begin(state, it));
            }
            _ => {}
        }
    }

    fn begin(&mut self, state: &impl Observation, node: &'s Node) {
        match node {
            _ if !node.has(&self.obstacle) => {}
            Node::One(duty) => {
                let way = Way::new(duty, state.window(duty), state.time());
                if way.is_endless_demand() {
                    duty.fallback.iter().for_each(|it| self.begin(state, it));
                }
                if !way.is_endless_demand() || duty.is(&self.obstacle) {
                    self.follow(state, Way { stance: Stance::Watched, ..way }, true);
                }
            }
            Node::AnyOf(ways) => ways.iter().for_each(|it| self.begin(state, it)),
            Node::Defeasible { .. } => {
                node.chosen(state).into_iter().for_each(|it| self.begin(state, it))
            }
        }
    }

    fn follow(&mut self, state: &impl Observation, mut way: Way<'s>, starts_here: bool) {
        let (duty, awaits_renewal) = (way.duty, !starts_here && way.due.is_some());
        let status = way.read(state);
        let is_in_the_way = match status {
            Status::Cancelled => false,
            _ if duty.is_recurring() => awaits_renewal && state.happens(duty.event.id),
            _ if duty.is_demand() => status == Status::Met,
            _ => way.opens.is_none(),
        };
        self.in_the_way.extend((is_in_the_way && duty.is(&self.obstacle)).then_some(duty));
        let rest = match (status, &duty.fallback) {
            (Status::Open, _) => Some(way),
            (Status::Failed, None) => way.after_failure(state.time().into()),
            (Status::Failed, Some(fallback)) if state.has_state() => {
                return self.begin(state, fallback);
            }
            _ => None,
        };
        self.left.extend(rest.map(|way| vec![way]));
    }
}
