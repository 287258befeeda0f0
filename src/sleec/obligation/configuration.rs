//! What is left of one firing, which is a list of [`Way`]s, and what the next state makes of it.

use super::step::{Status, Way};
use super::{Node, Norm, Obligation};
use crate::sleec::spec::{Condition, EventId};
use crate::sleec::trace::{Time, Window};

/// The way that was the last to fail.
#[derive(Clone, Copy)]
pub(crate) struct Failure<'s> {
    pub duty: &'s Obligation,
    pub is_fallback: bool,
}

pub(crate) enum Progress<'s> {
    Met,
    Failed(Failure<'s>),
    /// In the order of their parts.
    Open(Vec<Way<'s>>),
}

#[derive(Default)]
struct Remainder<'s> {
    ways: Vec<Way<'s>>,
    failure: Option<Failure<'s>>,
}

/// One state, as obligations read it.
pub(crate) trait Observation: Sized {
    fn time(&self) -> Time;
    fn happens(&self, event: EventId) -> bool;
    fn holds(&self, condition: &Condition) -> bool;
    /// The window of an obligation that starts here.
    fn window(&self, duty: &Obligation) -> Window;
    /// Whether more events may still be added to it.
    fn is_open(&self) -> bool;

    /// Whether an `until` event happens, and counts.
    fn ends(&self, until: EventId) -> bool {
        self.happens(until)
    }

    /// If the trace has no state at this time, no fallback can take over here.
    fn has_state(&self) -> bool {
        true
    }

    /// What is left of a rule that fires here.
    fn start_rule<'s>(&self, norm: &'s Norm) -> Progress<'s> {
        match norm {
            Norm::Response(node) => self.start(std::slice::from_ref(node)),
            Norm::Guard(duty) => Progress::Failed(Failure { duty, is_fallback: false }),
        }
    }

    /// What is left of responses that start here, and that all have to be met.
    fn start<'s>(&self, parts: &'s [Node]) -> Progress<'s> {
        all_met(parts.iter().enumerate(), |(part, node), left| begin(self, node, part, false, left))
    }

    fn advance<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        all_met(ways.chunk_by(|a, b| a.part == b.part), |ways, left| {
            ways.iter().any(|&way| follow(self, way, left))
        })
    }
}

/// Whether a response that starts here is met already.
fn begin<'s>(
    state: &impl Observation,
    response: &'s Node,
    part: usize,
    is_fallback: bool,
    left: &mut Remainder<'s>,
) -> bool {
    match response {
        Node::One(duty) => {
            let way = Way { part, is_fallback, ..Way::new(duty, state.window(duty), state.time()) };
            // The fallback of a demand with no deadline starts along with it.
            let at_once = duty.fallback.as_deref().filter(|_| way.is_endless_demand());
            follow(state, way, left) || at_once.is_some_and(|it| begin(state, it, part, true, left))
        }
        Node::AnyOf(ways) => ways.iter().any(|it| begin(state, it, part, is_fallback, left)),
        Node::Defeasible { default, defeaters } => {
            let deciding = defeaters.iter().rev().find(|it| state.holds(&it.condition));
            let chosen = deciding.map_or(Some(&**default), |it| it.response.as_ref());
            chosen.is_none_or(|chosen| begin(state, chosen, part, is_fallback, left))
        }
    }
}

/// Whether this state meets a way. If not, what remains of it goes to `left`.
fn follow<'s>(state: &impl Observation, mut way: Way<'s>, left: &mut Remainder<'s>) -> bool {
    let (duty, now) = (way.duty, state.time().into());
    match (
        way.step(now, |it| state.happens(it), |it| state.ends(it), state.is_open()),
        &duty.fallback,
    ) {
        (Status::Met | Status::Cancelled, _) => return true,
        (Status::Open, _) => left.ways.push(way),
        (Status::Failed, Some(fallback)) if state.has_state() => {
            return begin(state, fallback, way.part, true, left);
        }
        (Status::Failed, _) => left.failure = Some(Failure { duty, is_fallback: way.is_fallback }),
    }
    false
}

/// What becomes of ways with no end, once nothing more can happen.
pub(crate) fn at_the_end<'s>(ways: &[Way<'s>]) -> Progress<'s> {
    all_met(ways.chunk_by(|a, b| a.part == b.part), |ways, left| {
        left.failure = Some(Failure { duty: ways[0].duty, is_fallback: ways[0].is_fallback });
        ways.iter().any(|way| !way.duty.is_demand())
    })
}

fn all_met<'s, P>(
    parts: impl Iterator<Item = P>,
    is_met: impl Fn(P, &mut Remainder<'s>) -> bool,
) -> Progress<'s> {
    let mut open = Vec::new();
    for part in parts {
        let mut left = Remainder::default();
        if !is_met(part, &mut left) {
            match left.failure {
                Some(failure) if left.ways.is_empty() => return Progress::Failed(failure),
                _ => open.append(&mut left.ways),
            }
        }
    }
    if open.is_empty() { Progress::Met } else { Progress::Open(open) }
}
