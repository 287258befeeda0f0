//! What a response means. Each is lowered once, to a graph of obligations.
//!
//! [`Way::step`] says what one state does to an obligation. A [`Course`] runs it over a whole trace,
//! and an [`Observation`] over all that is left of one firing. The encoders fold the same graph into
//! FOL*. Only `trace::replay` reads responses as they are written, which makes it a check on all this.

mod configuration;
mod course;
mod in_force;
mod lower;
mod step;

pub(crate) use configuration::{Failure, Observation, Progress, at_the_end};
pub(crate) use course::{Course, Instance, Standing};
pub(crate) use in_force::InForce;
pub(crate) use step::{Keeps, Stance, Status, Way};

use std::sync::Arc;

use crate::base::source::Span;
use crate::sleec::spec::{Condition, Defeater, DutyKind, EventRef, Limit, MeasureId, Obstacle};

/// What a rule asks each time that it fires.
#[derive(Clone, Debug)]
pub(crate) enum Norm {
    /// `when trigger then response`.
    Response(Node),
    /// `never E when c`, which prohibits its own trigger: each firing breaks it.
    Guard(Obligation),
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    One(Obligation),
    /// `X else Y else …`: two or more ways that start together, any of which will do.
    AnyOf(Vec<Node>),
    /// `X unless …`: the last defeater that holds at the start chooses what starts, else the default.
    Defeasible {
        default: Box<Node>,
        defeaters: Vec<Defeater<Node>>,
    },
}

/// One demand or prohibition.
#[derive(Clone, Debug)]
pub(crate) struct Obligation {
    pub id: ObligationId,
    pub kind: Kind,
    pub event: EventRef,
    /// Its window, counted from the state in which it starts.
    pub limit: Limit,
    /// What starts at the instant at which it fails.
    pub fallback: Option<Box<Node>>,
    /// The clause that it came from: its event, with the `not` of a prohibition.
    pub head: Span,
    /// What higher rules may have in force that excuses it.
    pub obstacles: Vec<Obstacle>,
    /// Whether it has an obstacle, or an obligation of its fallback has.
    pub may_be_excused: bool,
    /// What starts when its firing gives way. All obligations of a rule's response share it.
    pub if_overridden: Option<Arc<Node>>,
}

/// Numbers the obligations of one response, in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObligationId(u32);

impl ObligationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Demand,
    /// A demand that this event cancels, from the start of the response on.
    DemandUntil(EventRef),
    Prohibition,
    /// A prohibition that this event ends, from the start of the response on.
    ProhibitionUntil(EventRef),
    /// `every`: a demand that each occurrence renews, until this event cancels it.
    Recurring(Option<EventRef>),
}

impl Obligation {
    /// Whether it is for its event or against it.
    pub fn polarity(&self) -> DutyKind {
        match self.kind {
            Kind::Demand | Kind::DemandUntil(_) | Kind::Recurring(_) => DutyKind::Demand,
            Kind::Prohibition | Kind::ProhibitionUntil(_) => DutyKind::Prohibition,
        }
    }

    pub fn is_demand(&self) -> bool {
        self.polarity() == DutyKind::Demand
    }

    pub fn until(&self) -> Option<EventRef> {
        match self.kind {
            Kind::Demand | Kind::Prohibition => None,
            Kind::DemandUntil(until) | Kind::ProhibitionUntil(until) => Some(until),
            Kind::Recurring(until) => until,
        }
    }

    pub fn is_recurring(&self) -> bool {
        matches!(self.kind, Kind::Recurring(_))
    }

    /// Whether its window has no end.
    pub fn is_endless(&self) -> bool {
        matches!(self.limit, Limit::Eventually(_))
    }

    /// Whether it is a prohibition that nothing can end.
    pub fn is_for_good(&self) -> bool {
        matches!(self.kind, Kind::Prohibition) && self.is_endless() && self.fallback.is_none()
    }

    /// Whether it is one of the duties that an obstacle stands for, given that it is that rule's.
    pub fn is(&self, obstacle: &Obstacle) -> bool {
        (self.polarity(), self.event.id) == (obstacle.kind, obstacle.event)
    }

    /// Whether it, or an obligation of its fallback, is one of those.
    pub fn leads_to(&self, obstacle: &Obstacle) -> bool {
        self.is(obstacle) || self.fallback.iter().any(|it| it.has(obstacle))
    }

    /// The events that can settle it: its own, and then its `until` event.
    pub fn events(&self) -> impl Iterator<Item = EventRef> + use<> {
        [self.event].into_iter().chain(self.until())
    }
}

impl Norm {
    /// `None` for a guard, which has no choices, defeaters or limits.
    pub fn response(&self) -> Option<&Node> {
        match self {
            Norm::Response(node) => Some(node),
            Norm::Guard(_) => None,
        }
    }

    pub fn if_overridden(&self) -> Option<&Node> {
        let mut first = match self {
            Norm::Response(node) => node,
            Norm::Guard(prohibition) => return prohibition.if_overridden.as_deref(),
        };
        loop {
            first = match first {
                Node::One(duty) => return duty.if_overridden.as_deref(),
                Node::AnyOf(ways) => ways.first()?,
                Node::Defeasible { default, .. } => default,
            };
        }
    }

    /// Whether one of its obligations stands after `if overridden`.
    pub fn follows_giving_way(&self, duty: &Obligation) -> bool {
        duty.if_overridden.is_none() && self.if_overridden().is_some()
    }

    /// The response, and then what follows `if overridden`.
    pub fn responses(&self) -> impl Iterator<Item = &Node> {
        self.response().into_iter().chain(self.if_overridden())
    }

    /// All of them, those after `if overridden` too.
    pub fn obligations(&self) -> Vec<&Obligation> {
        let mut all = match self {
            Norm::Response(node) => node.obligations(),
            Norm::Guard(prohibition) => vec![prohibition],
        };
        if let Some(later) = &all[0].if_overridden {
            all.extend(later.obligations());
        }
        all
    }

    pub fn may_give_way(&self) -> bool {
        match self {
            Norm::Response(node) => node.any_obligation(&mut |it| it.may_be_excused),
            Norm::Guard(prohibition) => prohibition.may_be_excused,
        }
    }

    /// The obstacles of its obligations. One may come more than once.
    pub fn obstacles(&self) -> impl Iterator<Item = Obstacle> {
        let all = self.may_give_way().then(|| self.obligations()).into_iter().flatten();
        all.flat_map(|it| &it.obstacles).copied()
    }

    /// Whether it can give way, and then start one of the duties that an obstacle stands for.
    pub fn has_after_giving_way(&self, obstacle: &Obstacle) -> bool {
        self.if_overridden().is_some_and(|it| it.has(obstacle)) && self.may_give_way()
    }

    /// The conditions of its defeaters.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.responses().flat_map(Node::defeaters).map(|it| &it.condition)
    }

    pub fn demands(&self) -> impl Iterator<Item = &Obligation> {
        self.obligations().into_iter().filter(|it| it.is_demand())
    }

    /// Whether it has an `else` or an `otherwise`.
    pub fn has_alternatives(&self) -> bool {
        self.responses().flat_map(Node::nodes).any(|node| match node {
            Node::One(obligation) => obligation.fallback.is_some(),
            Node::AnyOf(_) => true,
            Node::Defeasible { .. } => false,
        })
    }
}

impl Node {
    /// This node and every one below it, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        // Most responses are one duty, for which nothing is allocated.
        let (mut first, mut waiting) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let node = first.take().or_else(|| waiting.pop())?;
            match node {
                Node::One(obligation) => first = obligation.fallback.as_deref(),
                Node::AnyOf(ways) => waiting.extend(ways.iter().rev()),
                Node::Defeasible { default, defeaters } => {
                    waiting.extend(defeaters.iter().rev().filter_map(|it| it.response.as_ref()));
                    first = Some(default);
                }
            }
            Some(node)
        })
    }

    pub fn obligations(&self) -> Vec<&Obligation> {
        let mut all = Vec::with_capacity(4);
        self.any_obligation(&mut |it| {
            all.push(it);
            false
        });
        all
    }

    /// Tests its obligations in the order of the text, until one passes.
    fn any_obligation<'n>(&'n self, test: &mut impl FnMut(&'n Obligation) -> bool) -> bool {
        match self {
            Node::One(duty) => {
                test(duty) || duty.fallback.as_ref().is_some_and(|it| it.any_obligation(test))
            }
            Node::AnyOf(ways) => ways.iter().any(|it| it.any_obligation(test)),
            Node::Defeasible { default, defeaters } => {
                let mut others = defeaters.iter().filter_map(|it| it.response.as_ref());
                default.any_obligation(test) || others.any(|it| it.any_obligation(test))
            }
        }
    }

    /// Whether it has one of the duties that an obstacle stands for.
    pub fn has(&self, obstacle: &Obstacle) -> bool {
        self.any_obligation(&mut |it| it.is(obstacle))
    }

    /// Whether it has an `else`.
    pub fn has_choice(&self) -> bool {
        self.nodes().any(|it| matches!(it, Node::AnyOf(_)))
    }

    pub fn defeaters(&self) -> impl Iterator<Item = &Defeater<Node>> {
        self.nodes().flat_map(|node| match node {
            Node::Defeasible { defeaters, .. } => &defeaters[..],
            Node::One(_) | Node::AnyOf(_) => &[],
        })
    }

    pub fn add_measures(&self, read: &mut Vec<MeasureId>) {
        self.nodes().for_each(|node| match node {
            Node::One(obligation) => obligation.limit.add_measures(read),
            Node::AnyOf(_) => {}
            Node::Defeasible { defeaters, .. } => {
                defeaters.iter().for_each(|defeater| defeater.condition.add_measures(read));
            }
        });
    }
}
