//! What one state does to what is left of a response.

use std::cell::Cell;

use crate::sleec::spec::{Condition, Duty, DutyKind, Limit, MeasureId, Number, Response, Trigger};
use crate::sleec::trace::{Reader, State};

/// A demand or prohibition in force. What is left of a response is a choice among such ways.
#[derive(Clone, Copy)]
pub(crate) struct Way<'s> {
    /// Which response of a fact it serves. Each needs one of its ways met; a rule has just one.
    pub part: usize,
    pub duty: &'s Duty,
    /// `None` once the window is open.
    pub opens: Option<i128>,
    /// `None` for a window with no end.
    pub due: Option<i128>,
    pub is_fallback: bool,
}

impl Way<'_> {
    pub(super) fn delayed(self, seconds: i128) -> Self {
        let later = |time: i128| if time == NEVER { time } else { time.saturating_add(seconds) };
        Way { opens: self.opens.map(later), due: self.due.map(later), ..self }
    }
}

/// When an empty window opens.
const NEVER: i128 = i128::MAX;

pub(super) type Ways<'s> = Vec<Way<'s>>;

/// The way that was the last to fail.
#[derive(Clone, Copy)]
pub(crate) struct Failure<'s> {
    pub duty: &'s Duty,
    pub is_fallback: bool,
}

pub(super) enum Progress<'s> {
    Met,
    Failed(Failure<'s>),
    /// In the order of their parts.
    Open(Ways<'s>),
}

#[derive(Default)]
struct Remainder<'s> {
    ways: Ways<'s>,
    failure: Option<Failure<'s>>,
}

/// A state that was recorded, or inserted between two that were.
pub(super) struct Instant<'i> {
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

    pub fn start<'s>(&self, responses: &'s [Response]) -> Progress<'s> {
        all_met(responses.iter().enumerate(), |(part, response), left| {
            self.begin(response, part, false, left)
        })
    }

    pub fn advance<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        all_met(ways.chunk_by(|a, b| a.part == b.part), |ways, left| {
            ways.iter().any(|&way| self.follow(way, left))
        })
    }

    /// Whether a response that starts here is met already.
    fn begin<'s>(
        &self,
        response: &'s Response,
        part: usize,
        is_fallback: bool,
        left: &mut Remainder<'s>,
    ) -> bool {
        match response {
            Response::Duty(duty) => {
                let now = i128::from(self.state.time);
                let (from, to) = match &duty.limit {
                    Limit::Now => (now, Some(now)),
                    Limit::Eventually(_) => (now, None),
                    Limit::Within { from, to, .. } => (
                        from.as_ref().map_or(now, |from| self.after(&from.seconds).max(now)),
                        Some(self.after(&to.seconds)),
                    ),
                };
                let is_empty = to.is_some_and(|to| to < from);
                let opens = Some(if is_empty { NEVER } else { from });
                let due = to.map(|to| to.max(now));
                // The fallback of a demand with no deadline starts along with it.
                let at_once = duty
                    .fallback
                    .as_deref()
                    .filter(|_| due.is_none() && duty.kind == DutyKind::Demand);
                (is_empty && duty.kind == DutyKind::Prohibition)
                    || self.follow(Way { part, duty, opens, due, is_fallback }, left)
                    || at_once.is_some_and(|fallback| self.begin(fallback, part, true, left))
            }
            Response::Choice(ways) => ways.iter().any(|it| self.begin(it, part, is_fallback, left)),
            Response::Defeasible { default, defeaters } => {
                let deciding = defeaters.iter().rev().find(|it| self.holds(&it.condition));
                let chosen = deciding.map_or(Some(&**default), |it| it.response.as_ref());
                chosen.is_none_or(|chosen| self.begin(chosen, part, is_fallback, left))
            }
        }
    }

    /// Whether this state meets a way. If not, what remains of it goes to `left`.
    fn follow<'s>(&self, mut way: Way<'s>, left: &mut Remainder<'s>) -> bool {
        let (duty, now) = (way.duty, i128::from(self.state.time));
        way.opens = way.opens.filter(|&opens| opens > now);
        let happens = way.opens.is_none() && self.state.has(duty.event.id);
        let is_over = way.due.is_some_and(|due| due <= now);
        let (is_met, has_failed) = match duty.kind {
            _ if duty.until.is_some_and(|until| self.state.has(until.id)) => (true, false),
            DutyKind::Demand => (happens, is_over && !self.is_last),
            DutyKind::Prohibition => (is_over && !happens, happens),
        };
        match &duty.fallback {
            _ if is_met => return true,
            _ if !has_failed => left.ways.push(way),
            Some(fallback) => return self.begin(fallback, way.part, true, left),
            None => left.failure = Some(Failure { duty, is_fallback: way.is_fallback }),
        }
        false
    }
}

/// What becomes of ways with no end, once nothing more can happen.
pub(super) fn at_the_end<'s>(ways: &[Way<'s>]) -> Progress<'s> {
    all_met(ways.chunk_by(|a, b| a.part == b.part), |ways, left| {
        left.failure = Some(Failure { duty: ways[0].duty, is_fallback: ways[0].is_fallback });
        ways.iter().any(|way| way.duty.kind == DutyKind::Prohibition)
    })
}

fn all_met<'s, P>(
    parts: impl Iterator<Item = P>,
    is_met: impl Fn(P, &mut Remainder<'s>) -> bool,
) -> Progress<'s> {
    let mut open = Ways::new();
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
