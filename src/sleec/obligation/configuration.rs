//! What is left of one firing, which is a list of [`Way`]s, and what the next state makes of it.

use super::step::{Stance, Status, Way};
use super::{Node, Norm, Obligation};
use crate::sleec::spec::{Condition, Defeater, EventId, Obstacle};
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
    /// The ways of one part stand together.
    Open(Vec<Way<'s>>),
}

/// One state, as obligations read it.
pub(crate) trait Observation: Sized {
    fn time(&self) -> Time;
    fn happens(&self, event: EventId) -> bool;
    fn holds(&self, condition: &Condition) -> bool;
    /// The window of an obligation that starts here. For `every` it is the first period, from now.
    fn window(&self, duty: &Obligation) -> Window;
    /// Whether more events may still be added to it.
    fn is_open(&self) -> bool;
    /// Whether the higher rule has such a prohibition or guard in force here, or has such a demand
    /// met here. With `for_good`, only a prohibition that nothing can end counts, or a guard with no
    /// condition. [`InForce`](super::InForce) says how to know.
    fn is_in_the_way(&self, obstacle: &Obstacle, for_good: bool) -> bool;

    /// Whether a duty that fails here is excused, or a demand with no deadline is barred for good.
    fn is_blocked(&self, duty: &Obligation) -> bool {
        let for_good = duty.is_demand() && duty.is_endless();
        duty.obstacles.iter().any(|it| self.is_in_the_way(it, for_good))
    }

    /// Is told when a firing gives way, with the obligation whose excuse completes that.
    fn gave_way(&self, _duty: &Obligation) {}

    /// Is told what this state does to a way, which is given as it was before.
    fn has_read(&self, _way: &Way, _status: Status) {}

    /// Is told when these defeaters are about to choose what starts.
    fn consults(&self, _defeaters: &[Defeater<Node>]) {}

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
            Norm::Guard(duty) if !duty.may_be_excused => {
                Progress::Failed(Failure { duty, is_fallback: false })
            }
            _ => all_met(self, [Part::of_rule(self, norm)]),
        }
    }

    /// What is left of responses that start here, and that all have to be met.
    fn start<'s>(&self, parts: &'s [Node]) -> Progress<'s> {
        let start = |(part, node)| Part::of_response(self, node, part, Vec::new());
        all_met(self, parts.iter().enumerate().map(start))
    }

    fn advance<'s>(&self, ways: &[Way<'s>]) -> Progress<'s> {
        all_met(self, ways.chunk_by(|a, b| a.part == b.part).map(|ways| Part::advanced(self, ways)))
    }

    /// What stays in force of a prohibition or an `every` that has been broken here. `ways` are those
    /// of its firing before this state.
    fn outlasting<'s>(&self, failure: Failure<'s>, ways: &[Way<'s>]) -> Option<Way<'s>> {
        let duty = failure.duty;
        let older = ways.iter().find(|it| it.duty.id == duty.id).copied();
        let way = older.unwrap_or_else(|| Way::new(duty, self.window(duty), self.time()));
        let stance = if duty.may_be_excused { Stance::Tolerant } else { Stance::Firm };
        Way { opens: None, stance, ..way }.after_failure(self.time().into())
    }
}

/// What a state makes of one part.
pub(super) enum Part<'s> {
    Met,
    Failed(Failure<'s>),
    Open(Vec<Way<'s>>),
    /// With the way that was the last to be excused, and those that go on.
    GivesWay(Way<'s>, Vec<Way<'s>>),
}

/// What has become of the ways of a part that are not met.
#[derive(Default)]
struct Remainder<'s> {
    ways: Vec<Way<'s>>,
    /// A way that has failed with no excuse.
    failure: Option<Failure<'s>>,
    /// A way that has been excused for the first time.
    excused: Option<Way<'s>>,
    /// An overdue way that this state has put an end to.
    lapsed: Option<Failure<'s>>,
}

/// What a way hands on to those that it starts.
#[derive(Clone, Copy)]
struct Heritage {
    part: usize,
    is_fallback: bool,
    may_yield: bool,
}

impl Heritage {
    fn of_part(part: usize) -> Self {
        Heritage { part, is_fallback: false, may_yield: true }
    }
}

impl<'s> From<Way<'s>> for Failure<'s> {
    fn from(way: Way<'s>) -> Self {
        Failure { duty: way.duty, is_fallback: way.is_fallback }
    }
}

impl<'s> Part<'s> {
    pub fn of_rule(state: &impl Observation, norm: &'s Norm) -> Self {
        match norm {
            Norm::Response(node) => Part::of_response(state, node, 0, Vec::new()),
            Norm::Guard(duty) => {
                let mut left = Remainder::default();
                left.begin_one(state, duty, Heritage::of_part(0));
                left.conclude()
            }
        }
    }

    /// `spares` are further ways of meeting it.
    fn of_response(
        state: &impl Observation,
        node: &'s Node,
        part: usize,
        spares: Vec<Way<'s>>,
    ) -> Self {
        let mut left = Remainder { ways: spares, ..Remainder::default() };
        if left.begin(state, node, Heritage::of_part(part)) { Part::Met } else { left.conclude() }
    }

    pub fn advanced(state: &impl Observation, ways: &[Way<'s>]) -> Self {
        let mut left = Remainder::default();
        if ways.iter().any(|&way| left.follow(state, way)) { Part::Met } else { left.conclude() }
    }
}

impl<'s> Remainder<'s> {
    /// Whether a response that starts here is met already.
    fn begin(&mut self, state: &impl Observation, response: &'s Node, heritage: Heritage) -> bool {
        match response {
            Node::One(duty) => self.begin_one(state, duty, heritage),
            Node::AnyOf(ways) => ways.iter().any(|it| self.begin(state, it, heritage)),
            Node::Defeasible { defeaters, .. } => {
                state.consults(defeaters);
                response.chosen(state).is_none_or(|chosen| self.begin(state, chosen, heritage))
            }
        }
    }

    fn begin_one(
        &mut self,
        state: &impl Observation,
        duty: &'s Obligation,
        heritage: Heritage,
    ) -> bool {
        let Heritage { part, is_fallback, may_yield } = heritage;
        let way = Way::new(duty, state.window(duty), state.time());
        // The fallback of a demand with no deadline starts along with it.
        let at_once = duty.fallback.as_deref().filter(|_| way.is_endless_demand());
        let stance = match at_once {
            _ if !(may_yield && duty.may_be_excused) => Stance::Firm,
            Some(_) => Stance::Spare,
            None => Stance::Yielding,
        };
        self.follow(state, Way { part, is_fallback, stance, ..way })
            || at_once
                .is_some_and(|it| self.begin(state, it, Heritage { is_fallback: true, ..heritage }))
    }

    /// Whether this state meets a way. If not, what remains of it is kept.
    fn follow(&mut self, state: &impl Observation, mut way: Way<'s>) -> bool {
        if way.stance == Stance::Overdue {
            match state.has_state() {
                true => self.lapsed = Some(way.into()),
                false => self.ways.push(way),
            }
            return false;
        }
        let (before, status) = (way, way.read(state));
        state.has_read(&before, status);
        match status {
            Status::Met | Status::Cancelled => return way.stance != Stance::Excused,
            Status::Open
                if way.stance == Stance::Yielding
                    && way.is_endless_demand()
                    && state.is_blocked(way.duty) =>
            {
                self.excused = Some(way);
                self.ways.push(Way { stance: Stance::Spare, ..way });
            }
            Status::Open => self.ways.push(way),
            Status::Failed => return self.fail(state, way),
        }
        false
    }

    /// Hands over from a way that has failed, or excuses it. Says whether that meets the part.
    fn fail(&mut self, state: &impl Observation, way: Way<'s>) -> bool {
        if way.duty.is_recurring() && way.stance != Stance::Excused && !state.has_state() {
            self.ways.push(Way { due: None, stance: Stance::Overdue, ..way });
        }
        if let Some(fallback) = way.duty.fallback.as_deref().filter(|_| state.has_state()) {
            let may_yield = way.stance != Stance::Firm;
            return self.begin(
                state,
                fallback,
                Heritage { part: way.part, is_fallback: true, may_yield },
            );
        }
        if way.stance == Stance::Firm || !state.is_blocked(way.duty) {
            self.failure = Some(way.into());
            return false;
        }
        let rest = way.after_failure(state.time().into());
        if way.stance == Stance::Tolerant {
            self.ways.extend(rest);
            return rest.is_none();
        }
        self.excused = self.excused.or((way.stance == Stance::Yielding).then_some(way));
        self.ways.extend(rest.map(|it| Way { stance: Stance::Excused, ..it }));
        false
    }

    fn conclude(mut self) -> Part<'s> {
        let has = |ways: &[Way], stance| ways.iter().any(|it| it.stance == stance);
        if self.failure.is_some() || has(&self.ways, Stance::Firm) {
            self.ways.retain(|it| it.stance != Stance::Excused);
            let others = self.ways.iter_mut().filter(|it| it.stance != Stance::Overdue);
            others.for_each(|it| it.stance = Stance::Firm);
        } else if let Some(last) = self.excused.filter(|_| !has(&self.ways, Stance::Yielding)) {
            return Part::GivesWay(last, self.ways);
        }
        match self.failure.or(self.lapsed) {
            Some(failure) if self.ways.is_empty() => Part::Failed(failure),
            _ => Part::Open(self.ways),
        }
    }
}

impl Way<'_> {
    pub(super) fn read(&mut self, state: &impl Observation) -> Status {
        self.step(state.time().into(), |it| state.happens(it), |it| state.ends(it), state.is_open())
    }
}

impl Node {
    /// What its defeaters choose in a state, or the node itself if it has none.
    pub(super) fn chosen(&self, state: &impl Observation) -> Option<&Node> {
        let Node::Defeasible { default, defeaters } = self else { return Some(self) };
        let deciding = defeaters.iter().rev().find(|it| state.holds(&it.condition));
        deciding.map_or(Some(&**default), |it| it.response.as_ref())
    }
}

/// What becomes of ways with no end, once nothing more can happen. A demand `is_barred` if one of its
/// obstacles has a prohibition with no end in force.
///
/// What follows `if overridden` is then not looked at, so the rule must not be one that
/// [`turns_on_the_future`](crate::sleec::spec::Spec::turns_on_the_future).
pub(crate) fn at_the_end<'s>(
    ways: &[Way<'s>],
    is_barred: impl Fn(&Obligation) -> bool,
) -> Progress<'s> {
    let is_met = |ways: &&[Way]| {
        let mut yielding = ways.iter().filter(|it| it.stance == Stance::Yielding).peekable();
        ways.iter().any(|it| it.can_end())
            || yielding.peek().is_some()
                && yielding.all(|it| it.is_endless_demand() && is_barred(it.duty))
    };
    let unmet = ways.chunk_by(|a, b| a.part == b.part).find(|it| !is_met(it));
    unmet.map_or(Progress::Met, |ways| Progress::Failed(ways[0].into()))
}

fn all_met<'s>(
    state: &impl Observation,
    parts: impl IntoIterator<Item = Part<'s>>,
) -> Progress<'s> {
    let mut open = Vec::new();
    match parts.into_iter().try_for_each(|part| gather(state, part, &mut open)) {
        Err(failure) => Progress::Failed(failure),
        Ok(()) if open.is_empty() => Progress::Met,
        Ok(()) => Progress::Open(open),
    }
}

/// Adds what is left of a part. One that gives way leaves a part for each excused way that goes on, and
/// one for what follows `if overridden`. A spare way would meet them all, so each gets a copy of it.
fn gather<'s>(
    state: &impl Observation,
    part: Part<'s>,
    open: &mut Vec<Way<'s>>,
) -> Result<(), Failure<'s>> {
    let (last, ways) = match part {
        Part::Met => return Ok(()),
        Part::Failed(failure) => return Err(failure),
        Part::Open(mut ways) => {
            open.append(&mut ways);
            return Ok(());
        }
        Part::GivesWay(last, ways) => (last, ways),
    };
    state.gave_way(last.duty);
    let (excused, spares): (Vec<_>, Vec<_>) =
        ways.into_iter().partition(|it| it.stance == Stance::Excused);
    for way in excused {
        let all =
            [Way { stance: Stance::Tolerant, ..way }].into_iter().chain(spares.iter().copied());
        open.extend(all.map(|it| Way { part: 1 + way.duty.id.index(), ..it }));
    }
    let next = match last.duty.if_overridden.as_deref() {
        None => Part::Met,
        Some(node) if state.has_state() => Part::of_response(state, node, last.part, spares),
        Some(_) => Remainder { ways: spares, failure: Some(last.into()), ..Remainder::default() }
            .conclude(),
    };
    gather(state, next, open)
}
