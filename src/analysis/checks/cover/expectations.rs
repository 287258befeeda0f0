//! What a scenario might expect of the duties of one firing.

use itertools::Itertools;

use crate::base::source::Span;
use crate::sleec::monitor::coverage::{Aspect, Point};
use crate::sleec::route::{Route, Step};
use crate::sleec::scenario::Expectation;
use crate::sleec::spec::{
    Condition, Duration, Duty, DutyKind, EventId, EventRef, Limit, Number, Response,
};
use crate::sleec::trace::{Replay, State, Time, Window};

/// The most duties that one scenario is about.
const MOST_DUTIES: usize = 8;

/// An expectation that has not been tested yet. Its times count from the scenario's last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Candidate {
    is_must: bool,
    kind: DutyKind,
    event: EventId,
    from: Time,
    to: Option<Time>,
    until: Option<EventId>,
}

impl From<Candidate> for Expectation {
    fn from(Candidate { is_must, kind, event, from, to, until }: Candidate) -> Self {
        let span = Span::default();
        let (named, lasting) =
            (|id| EventRef { id, span }, |it| Duration { seconds: Number::Constant(it), span });
        let limit = match to {
            None => Limit::Eventually(span),
            Some(0) => Limit::Now,
            Some(to) => {
                Limit::Within { from: (from > 0).then(|| lasting(from)), to: lasting(to), span }
            }
        };
        let (event, until) = (named(event), until.map(named));
        let duty =
            Duty { kind, event, head: span, limit, until, fallback: None, obstacles: vec![] };
        Expectation { is_must, duty, calendar_units: Default::default(), span }
    }
}

/// A duty that a firing starts, or would start if things went otherwise.
struct Started<'s> {
    duty: &'s Duty,
    window: Window,
    /// When its `until` event comes.
    ended: Option<i128>,
    /// False if the trigger or a defeater passes it over.
    is_asked: bool,
    /// An event that meets the firing in its place.
    escape: Option<EventId>,
}

/// The duties that bear on a point, in a trace that takes a route to it.
pub(super) struct Duties<'d> {
    replay: &'d Replay<'d>,
    route: &'d Route<'d>,
    point: Point,
    all: Vec<Started<'d>>,
}

/// The event that a response demands first.
fn demanded(response: &Response) -> Option<EventId> {
    match response {
        Response::Duty(duty) => (duty.kind == DutyKind::Demand).then_some(duty.event.id),
        Response::Choice(ways) => ways.iter().find_map(demanded),
        Response::Defeasible { default, .. } => demanded(default),
    }
}

impl<'d> Duties<'d> {
    pub fn new(replay: &'d Replay<'d>, route: &'d Route, start: &'d State, point: Point) -> Self {
        let (rule, mut duties) =
            (&replay.spec[route.rule], Duties { replay, route, point, all: vec![] });
        let fires = rule.trigger.condition.iter().all(|it| replay.reader.holds(it, start));
        duties.add(&rule.response, start, fires, None);
        let gave_way = fires.then(|| replay.course_of(&rule.norm, start).gave_way).flatten();
        let gave_way = gave_way.and_then(|time| replay.trace.state_at(time));
        if let Some((then, state)) = rule.if_overridden.as_ref().zip(gave_way) {
            duties.add(&then.response, state, true, demanded(&rule.response));
        }
        duties.all.sort_by_key(|it| (it.duty.head != point.span, !it.is_asked));
        duties.all.truncate(MOST_DUTIES);
        duties
    }

    fn add(&mut self, response: &'d Response, at: &State, is_asked: bool, escape: Option<EventId>) {
        let replay = self.replay;
        match response {
            Response::Duty(duty) => {
                let (window, ended) = (replay.window_of(duty, at), replay.ended(duty, at));
                self.all.push(Started { duty, window, ended, is_asked, escape });
                let hand_over = match duty.kind {
                    DutyKind::Demand => Some(window.to.unwrap_or(0).max(at.time.into())),
                    DutyKind::Prohibition => replay.failure(duty, at),
                };
                let hand_over = hand_over.and_then(|it| Time::try_from(it).ok());
                if let Some((fallback, time)) = duty.fallback.as_ref().zip(hand_over) {
                    let unrecorded = State { time, events: Vec::new(), ..at.clone() };
                    let state = replay.trace.state_at(time.into()).unwrap_or(&unrecorded);
                    self.add(fallback, state, is_asked, demanded(response).or(escape));
                }
            }
            Response::Choice(ways) => {
                for way in ways {
                    let mut others = ways.iter().filter(|&it| !std::ptr::eq(it, way));
                    self.add(way, at, is_asked, others.find_map(demanded).or(escape));
                }
            }
            Response::Defeasible { default, defeaters } => {
                let deciding = replay.reader.deciding(defeaters, at);
                self.add(default, at, is_asked && deciding.is_none(), escape);
                for defeater in defeaters {
                    let Some(then) = &defeater.response else { continue };
                    let decides = deciding.is_some_and(|it| it.span == defeater.span);
                    let is_contrast =
                        |it: &Step| matches!(it, Step::Meets(it, _) if std::ptr::eq(*it, then));
                    if decides || self.route.steps.iter().any(is_contrast) {
                        self.add(then, at, is_asked && decides, escape);
                    }
                }
            }
        }
    }

    /// Lists of candidates for a scenario that ends at `now`. Of each, the first that holds is kept.
    pub fn candidates(&self, now: Time) -> Vec<Vec<Candidate>> {
        let is_running = |it: &&Started| it.window.to.is_none_or(|to| to >= now.into());
        let running = self.all.iter().filter(is_running).collect_vec();
        // A scenario has to expect something, if only that a duty is over.
        let duties = if running.is_empty() { self.all.iter().take(1).collect() } else { running };
        duties
            .into_iter()
            .filter_map(|it| self.candidates_for(it, now))
            .flatten()
            .unique()
            .collect()
    }

    fn candidates_for(&self, started: &Started, now: Time) -> Option<Vec<Vec<Candidate>>> {
        let &Started { duty, window, ended, is_asked, escape } = started;
        let from_now = |time: i128| Time::try_from(time.saturating_sub(now.into()).max(0)).ok();
        let to = if let Some(to) = window.to { Some(from_now(to)?) } else { None };
        // A scenario cannot write a window that is empty, or that opens late and has no end.
        let from = from_now(window.from)?.min(to.unwrap_or(0));
        let until = duty.until.filter(|_| ended.is_none_or(|it| it > now.into())).map(|it| it.id);
        let must =
            Candidate { is_must: true, kind: duty.kind, event: duty.event.id, from, to, until };
        let is_demand = duty.kind == DutyKind::Demand;
        let kind = if is_demand { DutyKind::Prohibition } else { DutyKind::Demand };
        let need_not = Candidate { is_must: false, kind, until: None, ..must };
        let mut lists = vec![vec![must, need_not]];
        if (self.point.aspect, self.point.span) == (Aspect::Way, duty.head) {
            lists.push(vec![must, Candidate { is_must: false, ..must }]);
        }
        if is_asked && is_demand {
            lists.extend(escape.map(|it| vec![Candidate { until: Some(it), ..must }]));
            lists.extend(until.map(|_| vec![need_not]));
        }
        if is_asked && until.is_none() {
            // The duty binds for as long as nothing brings a higher rule into its way.
            let higher = duty.obstacles.iter().map(|it| &self.replay.spec[it.rule]);
            let starts = higher.flat_map(|it| {
                let read = it.conditions().flat_map(Condition::events);
                it.trigger.event_id().filter(|_| !it.is_guard()).into_iter().chain(read)
            });
            let starts = starts.filter(|&it| it != must.event).unique().take(MOST_DUTIES);
            lists.push(starts.map(|it| Candidate { until: Some(it), ..must }).collect());
        }
        // `must` fails if a demand's window grows, or a prohibition's shrinks. These fail the other way.
        let beside = match (self.point.aspect, to) {
            _ if duty.head != self.point.span => None,
            (Aspect::Closes, Some(to)) if is_demand => Some((from, to - 1)),
            (Aspect::Opens, Some(to)) if is_demand => from.checked_add(1).map(|it| (it, to)),
            (Aspect::Closes, Some(to)) => to.checked_add(1).map(|it| (it, it)),
            (Aspect::Opens, _) => Some((from - 1, from - 1)),
            _ => None,
        };
        let beside = beside.filter(|&(from, to)| (0..=to).contains(&from));
        let beside = beside.map(|(from, to)| Candidate { from, to: Some(to), ..need_not });
        // If a demand's event can stay out of the whole window, it can stay out of a part.
        lists.extend(beside.map(|it| if is_demand { vec![need_not, it] } else { vec![it] }));
        Some(lists)
    }
}
