//! Builds a trace by chaining responses forwards, with no solver and no going back.
//!
//! Most queries have a trace, and an obvious one: fire as few rules as the measures allow, and meet
//! each demand as early as nothing forbids. A guess counts only once a replay has accepted it, so
//! nothing here has to be right, only right often.

mod clash;
mod cycle;
mod past;
mod priority;
mod recurrence;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::graph::{Link, RuleGraph};
use super::question::{Goal, Scope};
use super::steer::PartialState;
use crate::sleec::obligation::{Kind, Node, Norm, Obligation};
use crate::sleec::spec::{
    Behaviour, Condition, Defeater, DutyKind, EventId, MeasureId, RelationId, RelationKind, Rule,
    Spec, Ties, Trigger,
};
use crate::sleec::trace::{Reader, Repeating, Skip, State, Time, Trace, Window};

/// How many instants of a window are tried for a demand.
const MOST_TRIES: usize = 4;
/// How many are looked at for one without a state.
const MOST_SPREAD: usize = 16;
/// An event that comes about more often than this is taken to be on a cycle.
const MOST_REPEATS: usize = 16;
/// A guess is cheap, so it may exceed the bound once more for each so many events that the file has.
const EVENTS_FOR_A_BOUND: usize = 500;

/// What a guess needs to know of a specification.
pub(super) struct Guesser<'g> {
    pub spec: &'g Spec,
    pub graph: &'g RuleGraph,
    pub ties: &'g Ties<'g>,
    /// Gives values of the measures that satisfy every invariant. It may have to search for them.
    pub resting_measures: &'g dyn Fn() -> Option<Vec<(MeasureId, i64)>>,
}

struct Guess<'g> {
    guesser: &'g Guesser<'g>,
    spec: &'g Spec,
    scope: Scope<'g>,
    states: BTreeMap<Time, PartialState>,
    occurrences: BTreeSet<(EventId, Time)>,
    /// Occurrences whose rules and relations have not been looked at.
    waiting: VecDeque<(EventId, Time)>,
    /// Each event with the start and the end of a time in which it is to stay absent.
    banned: BTreeSet<(EventId, i128, i128)>,
    /// Conditions that relations keep true for a time.
    lasting: Vec<(Window, &'g Condition)>,
    /// Each `every` in force.
    renewals: Vec<Renewal>,
    /// The states in which the rules with `becomes true` have been looked at.
    risen: BTreeSet<Time>,
    /// No event or state may be added before this time.
    earliest: Time,
    /// Whether it is a situation, whose last state is at 0.
    is_open: bool,
    manner: Manner,
    /// Set if an eager guess has failed on a cycle.
    has_met_cycle: bool,
    /// Set if it has put an event into a state that it could have left alone.
    has_crowded: bool,
    /// Set if it has met a demand before the deadline.
    has_hurried: bool,
    skips: Vec<Skip>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Eager,
    /// Gives each demanded event a state of its own if it can, where no measure is fixed yet.
    Spread,
    /// Meets each demand at its deadline.
    Late,
    /// Goes round a cycle as slowly as it may, for as long as it has to.
    Patient {
        may_skip: bool,
    },
}

struct Renewal {
    event: EventId,
    /// When the present period began.
    from: Time,
    period: Time,
}

impl<'g> Guesser<'g> {
    /// Gives what `accept` makes of the first guess that it takes.
    pub fn guess<T>(
        &'g self,
        goal: Goal<'g>,
        scope: Scope<'g>,
        bound: usize,
        accept: impl Fn(Repeating) -> Option<T>,
    ) -> Option<T> {
        let mut manner = Manner::Eager;
        loop {
            let mut guess = self.blank(scope, manner);
            let trace = guess.start(goal).and_then(|()| guess.finish(bound));
            let is_skipping = trace.as_ref().is_some_and(|it| !it.skips.is_empty());
            match (trace.and_then(&accept), manner) {
                (None, _) if guess.has_met_cycle => manner = Manner::Patient { may_skip: true },
                (None, _) if is_skipping => manner = Manner::Patient { may_skip: false },
                (None, Manner::Eager) if guess.has_crowded => manner = Manner::Spread,
                (None, Manner::Eager | Manner::Spread) if guess.has_hurried => {
                    manner = Manner::Late
                }
                (answer, _) => return answer,
            }
        }
    }

    fn blank(&'g self, scope: Scope<'g>, manner: Manner) -> Guess<'g> {
        Guess {
            guesser: self,
            spec: self.spec,
            scope,
            states: BTreeMap::new(),
            occurrences: BTreeSet::new(),
            waiting: VecDeque::new(),
            banned: BTreeSet::new(),
            lasting: Vec::new(),
            renewals: Vec::new(),
            risen: BTreeSet::new(),
            earliest: Time::MIN,
            is_open: false,
            manner,
            has_met_cycle: false,
            has_crowded: false,
            has_hurried: false,
            skips: Vec::new(),
        }
    }
}

impl<'g> Guess<'g> {
    /// Follows all that has been started.
    fn finish(&mut self, bound: usize) -> Option<Repeating> {
        let bound = bound.saturating_mul(1 + self.spec.events.len() / EVENTS_FOR_A_BOUND);
        loop {
            (self.states.len() + self.occurrences.len() <= bound).then_some(())?;
            if self.is_patient() {
                self.look_for_a_round()?;
            }
            match self.waiting.pop_front() {
                Some((event, time)) => {
                    // What is demanded in the last state of a situation is still pending.
                    let is_last = self.is_open && time == 0;
                    let forbids =
                        |it: &Rule| !it.norm.obligations().iter().all(|it| it.is_demand());
                    self.follow(event, time, |rule| !is_last || forbids(rule))?
                }
                None if self.follow_rises()? || self.renew()? => {}
                None => return self.trace(),
            }
        }
    }

    fn is_patient(&self) -> bool {
        matches!(self.manner, Manner::Patient { .. })
    }

    /// Takes the states out, and has them start at 0 or later.
    fn trace(&mut self) -> Option<Repeating> {
        let first = self.states.keys().next().map_or(0, |&first| first.min(0));
        let shifted = |partial: PartialState| {
            Some(State { time: partial.state.time.checked_sub(first)?, ..partial.state })
        };
        let states = std::mem::take(&mut self.states).into_values().map(shifted);
        let written = Trace { states: states.collect::<Option<_>>()? };
        let skips = self.skips.iter().map(|&it| Skip { from: it.from - first, ..it });
        Some(Repeating { written, skips: skips.collect() })
    }

    fn start(&mut self, goal: Goal<'g>) -> Option<()> {
        let spec = self.spec;
        match goal {
            Goal::Fire(rule) => self.fire(&spec[rule].trigger, 0),
            Goal::Break(rule) => {
                self.fire(&spec[rule].trigger, 0)?;
                match &spec[rule].norm {
                    Norm::Response(response) => self.violate(response, 0).map(drop),
                    Norm::Guard(_) => Some(()),
                }
            }
            Goal::Block(rule, higher) => self.block(&spec[rule], higher),
            Goal::Scenario(_) | Goal::Disobey(_) | Goal::Take(_) => None,
            Goal::ShowConcern(index) => self.show(&spec.concerns[index]),
            Goal::ShowPurpose(index) => self.show(&spec.purposes[index]),
            Goal::Reach(moment) => {
                self.state(0)?;
                self.arrange(0, &moment.conditions).then_some(())?;
                moment.event.map_or(Some(()), |event| self.add(event, 0))
            }
            Goal::Continue(situation) => {
                for state in &situation.states {
                    self.states.insert(state.time, PartialState::new(state.clone(), true));
                    let occurrences = state.events.iter().map(|&event| (event, state.time));
                    self.occurrences.extend(occurrences.clone());
                    self.waiting.extend(occurrences);
                }
                self.earliest = situation.end();
                // A demand can then be met in a way that nothing forbids.
                for (event, time) in self.waiting.clone() {
                    self.follow(event, time, |rule| rule.norm.demands().next().is_none())?;
                }
                Some(())
            }
        }
    }

    fn show(&mut self, behaviour: &'g Behaviour) -> Option<()> {
        for fact in &behaviour.facts {
            let time = self.states.keys().next_back().map_or(Some(0), |it| it.checked_add(1))?;
            self.fire(&fact.trigger, time)?;
            fact.parts.iter().try_for_each(|response| self.meet(response, time))?;
        }
        Some(())
    }

    fn fire(&mut self, trigger: &'g Trigger, time: Time) -> Option<()> {
        self.state(time)?;
        trigger.event.map_or(Some(()), |event| self.add(event.id, time))?;
        trigger.condition.iter().all(|it| self.arrange(time, &[(it, true)])).then_some(())
    }

    /// Makes sure that there is a state at this time.
    fn state(&mut self, time: Time) -> Option<()> {
        if self.states.contains_key(&time) {
            return Some(());
        }
        let is_skipped =
            self.skips.iter().any(|it| (it.from - it.period..it.end()).contains(&time));
        (time >= self.earliest && !is_skipped).then_some(())?;
        let measures = (self.guesser.resting_measures)()?;
        self.states
            .insert(time, PartialState::new(State { time, events: Vec::new(), measures }, false));
        let lasting = self.lasting.iter().filter(|(window, _)| window.contains(time.into()));
        let lasting: Vec<_> = lasting.map(|&(_, condition)| (condition, true)).collect();
        self.steer(time, lasting).then_some(())?;
        for link in self.guesser.graph.ever_present() {
            if let Link::Relation(relation) = link
                && let RelationKind::Causation(event, condition) = &self.spec[relation].kind
                && self.scope.holds(link)
                && !self.steer(time, [(condition, false)])
            {
                self.add(event.id, time)?;
            }
        }
        Some(())
    }

    fn add(&mut self, event: EventId, time: Time) -> Option<()> {
        self.put(event, time)?;
        let is_too_often = !self.is_patient() && self.times_of(event).count() > MOST_REPEATS;
        self.has_met_cycle |= is_too_often;
        (!is_too_often).then_some(())
    }

    fn times_of(&self, event: EventId) -> impl Iterator<Item = Time> {
        self.occurrences.range((event, Time::MIN)..=(event, Time::MAX)).map(|it| it.1)
    }

    /// When an event happened before a time, the newest first.
    fn times_before(&self, event: EventId, time: Time) -> impl Iterator<Item = Time> {
        self.occurrences.range((event, Time::MIN)..(event, time)).rev().map(|it| it.1)
    }

    /// Adds an event, however often it has happened.
    fn put(&mut self, event: EventId, time: Time) -> Option<()> {
        self.state(time)?;
        if self.occurrences.insert((event, time)) {
            self.states.get_mut(&time)?.state.add(event);
            self.waiting.push_back((event, time));
        }
        (time >= self.earliest).then_some(())
    }

    /// Gives all these conditions their truths and keeps the invariants, or changes nothing.
    fn steer(
        &mut self,
        time: Time,
        wanted: impl IntoIterator<Item = (&'g Condition, bool)> + Clone,
    ) -> bool {
        let earlier = self.past_for(time, wanted.clone().into_iter().map(|it| it.0));
        let past = &Reader::of(&earlier);
        let (spec, graph, scope) = (self.spec, self.guesser.graph, self.scope);
        let Some(partial) = self.states.get_mut(&time) else { return false };
        partial.attempt(|partial| {
            let mut settled = partial.fixed_count();
            let mut works =
                wanted.into_iter().all(|(it, truth)| partial.steer(spec, past, it, truth));
            while works && settled < partial.fixed_count() {
                let touched = partial.changed(settled).flat_map(|it| graph.invariants_on(it));
                let touched: Vec<_> =
                    touched.filter(|&&id| scope.holds(Link::Relation(id))).collect();
                settled = partial.fixed_count();
                works = touched.into_iter().all(|&id| match &spec[id].kind {
                    RelationKind::Invariant(condition) => {
                        partial.steer(spec, past, condition, true)
                    }
                    _ => true,
                });
            }
            works
        })
    }

    /// Whether a trigger whose event happens has to fire. If not, it is kept from firing.
    fn has_to_fire(&mut self, trigger: &'g Trigger, time: Time) -> bool {
        trigger.condition.as_ref().is_none_or(|condition| !self.steer(time, [(condition, false)]))
    }

    /// Sees to the relations on an occurrence, and to the rules that matter.
    fn follow(
        &mut self,
        event: EventId,
        time: Time,
        matters: impl Fn(&Rule) -> bool,
    ) -> Option<()> {
        let (spec, scope) = (self.spec, self.scope);
        // Relations stand after the rules, and leave less choice.
        for &link in self.guesser.graph.links_on(event).iter().rev().filter(|&&it| scope.holds(it))
        {
            match link {
                Link::Relation(relation) => self.satisfy(relation, time)?,
                Link::Rule(rule)
                    if matters(&spec[rule]) && self.has_to_fire(&spec[rule].trigger, time) =>
                {
                    match &spec[rule].norm {
                        Norm::Response(response) => self.meet(response, time)?,
                        Norm::Guard(prohibition) => {
                            self.keep_guard(&spec[rule], prohibition, time)?
                        }
                    }
                }
                Link::Rule(_) => {}
            }
        }
        Some(())
    }

    fn satisfy(&mut self, relation: RelationId, time: Time) -> Option<()> {
        let now = i128::from(time);
        let (start, condition, end) = match &self.spec[relation].kind {
            RelationKind::Witness(_, b) if time >= self.earliest => return self.add(b.id, time),
            RelationKind::Equal(a, b) if time >= self.earliest => {
                return self.add(a.id, time).and(self.add(b.id, time));
            }
            RelationKind::HappenBefore(a, _) => {
                return if self.times_before(a.id, time).next().is_some() {
                    Some(())
                } else {
                    self.add(a.id, time.checked_sub(1)?)
                };
            }
            RelationKind::Includes(_, it) => {
                return self.arrange(time, &[(it, true)]).then_some(());
            }
            RelationKind::HoldsUntil { start, condition, .. } => (start, condition, None),
            RelationKind::HoldsFor { start, condition, duration } => {
                let end = Reader::default().after(&duration.seconds, &self.states[&time].state);
                (start, condition, Some(end - 1))
            }
            _ => return Some(()),
        };
        if self.has_to_fire(start, time) {
            let window = Window { from: now, to: end };
            self.lasting.push((window, condition));
            let later = self.states.range(time..).map(|it| *it.0);
            for time in Vec::from_iter(later.take_while(|&it| window.contains(it.into()))) {
                self.steer(time, [(condition, true)]);
            }
        }
        Some(())
    }

    fn window(&mut self, duty: &Obligation, time: Time) -> Option<Window> {
        let (partial, mut read) = (self.states.get_mut(&time)?, Vec::new());
        duty.limit.add_measures(&mut read);
        partial.keep(read).then(|| Reader::default().window(&duty.limit, &partial.state))
    }

    fn first_in(&self, event: EventId, window: Window) -> Option<Time> {
        let from = Time::try_from(window.from).ok()?;
        let &(first, time) = self.occurrences.range((event, from)..).next()?;
        (first == event && window.contains(time.into())).then_some(time)
    }

    /// Keeps an event out of a window. If it is there already, the error is its time.
    fn keep_out(&mut self, event: EventId, window: Window) -> Result<(), Time> {
        self.first_in(event, window).map_or(Ok(()), Err)?;
        self.banned.insert((event, window.from, window.to.unwrap_or(i128::MAX)));
        Ok(())
    }

    /// The first time in the window at which the event happens, once it has been put there.
    fn bring_about(&mut self, event: EventId, window: Window) -> Option<Time> {
        if let Some(time) = self.first_in(event, window) {
            return Some(time);
        }
        let rivals = self.guesser.ties.rivals(event);
        let mut time = window.from.max(self.earliest.into());
        let is_used = |it: i128| Time::try_from(it).is_ok_and(|it| self.states.contains_key(&it));
        let mut later = (time..).take(MOST_SPREAD).take_while(|&it| window.contains(it));
        match later.find(|&it| !is_used(it)).filter(|&it| it != time) {
            Some(free) if self.manner == Manner::Spread => time = free,
            free => self.has_crowded |= free.is_some(),
        }
        // A situation has no state after its last.
        let last = window.to.filter(|&it| it > time && (it < 0 || !self.is_open));
        let is_banned = |&it: &i128| self.banned_until(event, it).is_some();
        match last.filter(|it| self.manner == Manner::Late && !is_banned(it)) {
            Some(last) => time = last,
            None => self.has_hurried |= last.is_some(),
        }
        for _ in 0..MOST_TRIES {
            let instant = Time::try_from(time).ok().filter(|_| window.contains(time))?;
            let is_taken = rivals.iter().any(|&rival| self.occurrences.contains(&(rival, instant)));
            match self.banned_until(event, time) {
                Some(end) => time = end.checked_add(1)?,
                None if is_taken => time += 1,
                None => return self.add(event, instant).map(|()| instant),
            }
        }
        None
    }

    /// The end of the longest ban that holds at a time.
    fn banned_until(&self, event: EventId, time: i128) -> Option<i128> {
        let bans = self.banned.range((event, i128::MIN, 0)..=(event, time, i128::MAX));
        bans.map(|&(_, _, end)| end).max().filter(|&end| end >= time)
    }

    /// Makes a state at the instant at which a demand fails.
    fn hand_over(&mut self, window: Window, start: Time) -> Option<Time> {
        let time = window.to.map_or(Some(start), |end| Time::try_from(end).ok())?.max(start);
        self.state(time).map(|()| time)
    }

    /// Makes one of the defeaters decide, or with `None`, none. If it `must`, it may add to the past.
    fn choose(
        &mut self,
        defeaters: &'g [Defeater<Node>],
        place: Option<usize>,
        time: Time,
        must: bool,
    ) -> bool {
        let from = &defeaters[place.unwrap_or(0)..];
        let wanted =
            from.iter().enumerate().map(|(at, it)| (&it.condition, at == 0 && place.is_some()));
        match must {
            true => self.arrange(time, &wanted.collect::<Vec<_>>()),
            false => self.steer(time, wanted),
        }
    }

    fn meet(&mut self, response: &'g Node, time: Time) -> Option<()> {
        match response {
            Node::AnyOf(ways) => ways.iter().find_map(|way| self.meet(way, time)),
            Node::Defeasible { default, defeaters } => {
                let excuses =
                    (0..defeaters.len()).rev().filter(|&it| defeaters[it].response.is_none());
                let mut places =
                    excuses.map(Some).chain([None]).chain((0..defeaters.len()).rev().map(Some));
                let chosen = places.find(|&place| self.choose(defeaters, place, time, false))?;
                let branch = chosen.map_or(Some(&**default), |it| defeaters[it].response.as_ref());
                branch.map_or(Some(()), |branch| self.meet(branch, time))
            }
            Node::One(duty) => {
                let (event, window) = (duty.event.id, self.window(duty, time)?);
                let failed_at = match duty.kind {
                    _ if self.is_open && duty.is_demand() && window.to.is_none_or(|it| it >= 0) => {
                        None
                    }
                    Kind::Demand | Kind::DemandUntil(_) if self.puts_off(duty, time, window) => {
                        None
                    }
                    Kind::Recurring(_) => return self.recur(event, window),
                    // A higher demand may need the event, so it is not kept out.
                    Kind::Prohibition | Kind::ProhibitionUntil(_) if !duty.obstacles.is_empty() => {
                        self.first_in(event, window)
                    }
                    Kind::Prohibition | Kind::ProhibitionUntil(_) => {
                        self.keep_out(event, window).err()
                    }
                    Kind::Demand | Kind::DemandUntil(_) => match self.bring_about(event, window) {
                        Some(_) => None,
                        None => Some(self.hand_over(window, time)?),
                    },
                };
                failed_at.map_or(Some(()), |time| match &duty.fallback {
                    Some(fallback) => self.meet(fallback, time),
                    None => self.give_way(duty, time),
                })
            }
        }
    }

    /// Breaks a response. Gives the last duty that fails, and when it does if that can matter.
    fn violate(&mut self, response: &'g Node, time: Time) -> Option<(&'g Obligation, Time)> {
        match response {
            Node::AnyOf(ways) => {
                ways.iter().try_fold(None, |_, way| self.violate(way, time).map(Some))?
            }
            Node::Defeasible { default, defeaters } => {
                let asking =
                    (0..defeaters.len()).rev().filter(|&it| defeaters[it].response.is_some());
                let mut places = [None].into_iter().chain(asking.map(Some));
                let chosen = places.find(|&place| self.choose(defeaters, place, time, true))?;
                self.violate(
                    chosen.map_or(Some(&**default), |it| defeaters[it].response.as_ref())?,
                    time,
                )
            }
            Node::One(duty) => {
                let (event, window) = (duty.event.id, self.window(duty, time)?);
                let failed_at = match (duty.polarity(), &duty.fallback) {
                    (DutyKind::Prohibition, _) => self.bring_about(event, window)?,
                    (DutyKind::Demand, None) if !duty.is_recurring() && !duty.may_be_excused => {
                        return self.keep_out(event, window).ok().map(|()| (duty, time));
                    }
                    (DutyKind::Demand, _) => {
                        let from = window.from + i128::from(duty.is_recurring());
                        self.keep_out(event, Window { from, ..window }).ok()?;
                        self.hand_over(window, time)?
                    }
                };
                duty.fallback
                    .as_deref()
                    .map_or(Some((duty, failed_at)), |it| self.violate(it, failed_at))
            }
        }
    }
}
