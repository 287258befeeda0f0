//! What is left of one firing, which is a list of [`Way`]s, and what the next state makes of it.

use std::cell::Cell;

use super::step::{Status, Way};
use super::{Node, Norm, Obligation};
use crate::sleec::spec::{Condition, MeasureId, Number, Trigger};
use crate::sleec::trace::{Reader, State};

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

/// A state that was recorded, or inserted between two that were.
pub(crate) struct Instant<'i> {
    pub state: &'i State,
    /// `None` for an inserted state.
    pub line: Option<u64>,
    /// Sorted: the measures that have had no value so far.
    unset: &'i [MeasureId],
    is_last: bool,
    reader: &'i Reader,
    missing: Cell<Option<MeasureId>>,
}

impl<'i> Instant<'i> {
    pub fn new(
        state: &'i State,
        line: Option<u64>,
        unset: &'i [MeasureId],
        is_last: bool,
        reader: &'i Reader,
    ) -> Self {
        Instant { state, line, unset, is_last, reader, missing: Cell::new(None) }
    }

    /// A measure without a value that was read since the last call.
    pub fn missing(&self) -> Option<MeasureId> {
        self.missing.take()
    }

    fn need(&self, add_measures: impl FnOnce(&mut Vec<MeasureId>)) {
        if !self.unset.is_empty() {
            let mut read = Vec::new();
            add_measures(&mut read);
            let unset = read.into_iter().find(|it| self.unset.binary_search(it).is_ok());
            self.missing.set(self.missing.get().or(unset));
        }
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        self.need(|read| condition.add_measures(read));
        self.reader.holds(condition, self.state)
    }

    pub fn fires(&self, trigger: &Trigger) -> bool {
        self.state.has(trigger.event.id) && trigger.condition.iter().all(|it| self.holds(it))
    }

    pub fn after(&self, seconds: &Number) -> i128 {
        self.need(|read| seconds.add_measures(read));
        self.reader.after(seconds, self.state)
    }

    /// What is left of a rule that fires here.
    pub fn start_rule<'s>(&self, norm: &'s Norm) -> Progress<'s> {
        match norm {
            Norm::Response(node) => self.start(std::slice::from_ref(node)),
            Norm::Guard(duty) => Progress::Failed(Failure { duty, is_fallback: false }),
        }
    }

    /// What is left of responses that start here, and that all have to be met.
    pub fn start<'s>(&self, parts: &'s [Node]) -> Progress<'s> {
        all_met(parts.iter().enumerate(), |(part, node), left| self.begin(node, part, false, left))
    }

    pub fn advance<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        all_met(ways.chunk_by(|a, b| a.part == b.part), |ways, left| {
            ways.iter().any(|&way| self.follow(way, left))
        })
    }

    /// Whether a response that starts here is met already.
    fn begin<'s>(
        &self,
        response: &'s Node,
        part: usize,
        is_fallback: bool,
        left: &mut Remainder<'s>,
    ) -> bool {
        match response {
            Node::One(duty) => {
                self.need(|read| duty.limit.add_measures(read));
                let window = self.reader.window(&duty.limit, self.state);
                let way = Way { part, is_fallback, ..Way::new(duty, window, self.state.time) };
                // The fallback of a demand with no deadline starts along with it.
                let at_once = duty.fallback.as_deref().filter(|_| way.is_endless_demand());
                self.follow(way, left) || at_once.is_some_and(|it| self.begin(it, part, true, left))
            }
            Node::AnyOf(ways) => ways.iter().any(|it| self.begin(it, part, is_fallback, left)),
            Node::Defeasible { default, defeaters } => {
                let deciding = defeaters.iter().rev().find(|it| self.holds(&it.condition));
                let chosen = deciding.map_or(Some(&**default), |it| it.response.as_ref());
                chosen.is_none_or(|chosen| self.begin(chosen, part, is_fallback, left))
            }
        }
    }

    /// Whether this state meets a way. If not, what remains of it goes to `left`.
    fn follow<'s>(&self, mut way: Way<'s>, left: &mut Remainder<'s>) -> bool {
        let (duty, now) = (way.duty, self.state.time.into());
        match (way.step(now, |event| self.state.has(event), self.is_last), &duty.fallback) {
            (Status::Met | Status::Cancelled, _) => return true,
            (Status::Open, _) => left.ways.push(way),
            (Status::Failed, Some(fallback)) => return self.begin(fallback, way.part, true, left),
            (Status::Failed, None) => {
                left.failure = Some(Failure { duty, is_fallback: way.is_fallback });
            }
        }
        false
    }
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
