//! Why the rules let a concern happen: the rules that come nearest to preventing its trace.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Explainer;
use super::clock::spoken;
use crate::base::source::Span;
use crate::sleec::obligation::{Course, Instance, Node, Obligation, Standing};
use crate::sleec::spec::{DutyIndex, DutyKind, EventId, Limit, RuleId};
use crate::sleec::trace::{Ending, Replay, State, Time, Trace, Window};

const MOST_NEAR_MISSES: usize = 3;

/// What keeps a rule from preventing a concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gap {
    /// Its time limit leaves room for the concern.
    Deadline,
    /// A defeater chooses another response.
    Defeater,
    /// An `otherwise`, `else` or `until` lets it be obeyed in another way.
    Alternative,
    /// Its trigger's event happens, but its condition does not hold.
    Condition,
    /// Its trigger's event does not happen.
    Trigger,
    /// No rule has a duty on the event that could help.
    NoRule,
    /// It gives way to a higher rule.
    Priority,
}

impl Gap {
    pub(super) fn label(self) -> &'static str {
        match self {
            Gap::Deadline => "this time limit leaves room",
            Gap::Defeater => "this exception decides",
            Gap::Alternative => "there is another way to obey",
            Gap::Condition => "this does not hold",
            Gap::Trigger => "only on this event",
            Gap::NoRule => "",
            Gap::Priority => "this gives way",
        }
    }
}

pub(crate) struct NearMiss {
    pub gap: Gap,
    /// The rule, and the clause of it that leaves the gap.
    pub place: Option<(RuleId, Span)>,
    pub event: EventId,
    pub message: String,
    /// Whether the rule's time limit would still let the concern happen if this gap were closed.
    is_also_mistimed: bool,
}

/// Something that the concern needs of an event, and that a rule could deny it.
#[derive(Clone, Copy)]
struct Need {
    event: EventId,
    /// The kind of duty that would deny it.
    denied_by: DutyKind,
    /// When the event has to be absent; or the instant at which it happens.
    window: Window,
    /// When the concern's trigger fires.
    fired: Time,
    is_trigger: bool,
    /// If the event matters only as a link in a chain of rules, the rule at the end of that chain.
    leads_to: Option<RuleId>,
    /// Whether such an event happens, but too late.
    is_late: bool,
}

impl Need {
    fn is_denied_by(self, window: Window) -> bool {
        let end = |window: Window| window.to.unwrap_or(i128::MAX);
        match self.denied_by {
            DutyKind::Demand => self.window.from <= window.from && end(window) <= end(self.window),
            DutyKind::Prohibition => window.contains(self.window.from),
        }
    }
}

impl Explainer<'_> {
    /// Up to three near misses for a concern's trace, the nearest first.
    pub fn near_misses(&self, concern: usize, trace: &Trace) -> Vec<NearMiss> {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let needs = self.needs(concern, &replay);
        let only_triggers = needs.iter().all(|need| need.is_trigger);
        let mut misses = Vec::new();
        for &need in &needs {
            let duties = self.near_duties(need, &replay);
            misses.extend(duties.iter().map(|duty| (need, duty.near_miss())));
            if only_triggers || !need.is_trigger {
                misses.extend(duties.is_empty().then(|| (need, self.no_rule(need))));
                misses.extend(self.up_the_chain(&duties, &replay));
            }
        }
        let trigger = &self.spec.concerns[concern].facts[0].trigger;
        let mut read = Vec::new();
        trigger.add_measures(&mut read);
        // Among rules that do not fire, one that reads what the concern reads is about the same thing.
        let is_unrelated = |rule: RuleId| {
            let mut own = Vec::new();
            self.spec[rule].add_measures(&mut own);
            !own.iter().any(|measure| read.contains(measure))
        };
        misses.sort_by_cached_key(|(need, miss)| {
            let rule = miss.place.map(|(rule, _)| rule);
            let is_far = matches!(miss.gap, Gap::Trigger | Gap::NoRule);
            let distance = (is_far, need.is_trigger, need.leads_to.is_some());
            let size = (miss.gap != Gap::Priority, miss.gap);
            (distance, miss.is_also_mistimed, size, rule.map(is_unrelated), rule)
        });
        let misses = misses.into_iter().map(|(_, miss)| miss);
        let once = misses.unique_by(|miss| miss.place.map(|(rule, _)| rule).ok_or(miss.event));
        once.take(MOST_NEAR_MISSES).collect()
    }

    /// Every duty that could deny the concern this need.
    fn near_duties<'r, 't>(&'r self, need: Need, replay: &'r Replay<'t>) -> Vec<NearDuty<'r, 't>> {
        let index = self.duties.get_or_init(|| DutyIndex::new(self.spec));
        let events = match need.denied_by {
            DutyKind::Demand => self.ties.brought_by(need.event),
            DutyKind::Prohibition => self.ties.brings(need.event),
        };
        let mut near = Vec::new();
        for rule in index.rules(need.denied_by, &events).sorted().dedup() {
            let duties = self.spec[rule].norm.obligations().into_iter();
            let duties = duties
                .filter(|it| it.polarity() == need.denied_by && events.contains(&it.event.id));
            near.extend(duties.map(|duty| NearDuty { explainer: self, replay, need, rule, duty }));
        }
        near
    }

    /// The near misses of the rules that would have set these duties off in time, directly or
    /// through other rules.
    fn up_the_chain(&self, duties: &[NearDuty], replay: &Replay) -> Vec<(Need, NearMiss)> {
        let mut waiting: VecDeque<_> =
            duties.iter().filter_map(NearDuty::need_of_trigger).collect();
        let (mut seen, mut misses) = (FxHashSet::default(), Vec::new());
        while let Some(need) = waiting.pop_front() {
            if !seen.insert(need.event) {
                continue;
            }
            for duty in self.near_duties(need, replay) {
                waiting.extend(duty.need_of_trigger());
                let trigger = &self.spec[duty.rule].trigger;
                let miss = replay.occasions(trigger).next().map(|_| duty.near_miss());
                let miss = miss.filter(|miss| !need.is_late || miss.gap == Gap::Deadline);
                misses.extend(miss.map(|miss| (need, miss)));
            }
        }
        misses
    }

    fn needs(&self, concern: usize, replay: &Replay) -> Vec<Need> {
        let mut needs = Vec::new();
        for fact in &self.spec.concerns[concern].facts {
            let Some(state) = replay.showings(fact).next() else { continue };
            let happens = |event, time: i128, is_trigger| Need {
                event,
                denied_by: DutyKind::Prohibition,
                window: Window { from: time, to: Some(time) },
                fired: state.time,
                is_trigger,
                leads_to: None,
                is_late: false,
            };
            let triggers = fact.trigger.events().into_iter().filter(|&it| state.has(it));
            needs.extend(triggers.map(|it| happens(it, state.time.into(), true)));
            for obligation in replay.course(&fact.parts, state).obligations {
                let event = obligation.duty.event.id;
                needs.extend(match obligation.standing {
                    Standing::Done(time) => Some(happens(event, time.into(), false)),
                    Standing::Open => Some(Need {
                        denied_by: DutyKind::Demand,
                        window: obligation.window,
                        ..happens(event, 0, false)
                    }),
                    Standing::Cancelled(_) | Standing::Failed(_) => None,
                });
            }
        }
        needs
    }

    fn no_rule(&self, need: Need) -> NearMiss {
        let index = self.duties.get_or_init(|| DutyIndex::new(self.spec));
        let is_named = |kind| index.rules(kind, &[need.event]).next().is_some();
        let verbs = match (is_named(DutyKind::Demand), is_named(DutyKind::Prohibition)) {
            (false, false) => "demands or forbids",
            _ => verb(need.denied_by),
        };
        NearMiss {
            gap: Gap::NoRule,
            place: None,
            event: need.event,
            message: format!("no rule {verbs} {}", self.english.event(need.event)),
            is_also_mistimed: false,
        }
    }
}

fn verb(kind: DutyKind) -> &'static str {
    if kind == DutyKind::Demand { "demands" } else { "forbids" }
}

/// A duty that would deny the concern what it needs, if only it applied.
struct NearDuty<'r, 't> {
    explainer: &'r Explainer<'r>,
    replay: &'r Replay<'t>,
    need: Need,
    rule: RuleId,
    duty: &'r Obligation,
}

impl NearDuty<'_, '_> {
    /// If the duty would help were its trigger event to come in time, the need that it does not.
    fn need_of_trigger(&self) -> Option<Need> {
        let (need, rule) = (self.need, &self.replay.spec[self.rule]);
        let state = self.replay.trace.state_at(need.fired.into()).filter(|_| !rule.is_guard())?;
        let (own, now) =
            (self.replay.reader.window(&self.duty.limit, state), i128::from(need.fired));
        let (opens, closes) = (own.from - now, own.to.map(|end| end - now));
        // The latest instant at which the rule may fire for its window to deny the need.
        let latest = match (need.denied_by, need.window.to) {
            (DutyKind::Prohibition, _) => Some(need.window.from - opens),
            (DutyKind::Demand, Some(end)) => Some(end - closes?),
            (DutyKind::Demand, None) => None,
        };
        let window = Window { from: now, to: latest };
        let event = rule.trigger.event_id()?;
        let first = self.replay.states_with(event, now).next();
        let is_missed = first.is_none_or(|first| !window.contains(first.time.into()));
        (window.contains(now) && is_missed).then_some(Need {
            event,
            denied_by: DutyKind::Demand,
            window,
            leads_to: need.leads_to.or(Some(self.rule)),
            is_late: first.is_some(),
            ..need
        })
    }

    fn near_miss(&self) -> NearMiss {
        let (english, trigger) = (&self.explainer.english, &self.replay.spec[self.rule].trigger);
        let rule = &self.replay.spec[self.rule];
        // A guard that has fired in a trace that obeys it has given way.
        if rule.is_guard()
            && !rule.norm.follows_giving_way(self.duty)
            && !self.replay.fires(self.rule)
            && let Some(condition) = &trigger.condition
        {
            let why = format!("only while {}", english.condition(condition));
            return self.miss(Gap::Condition, condition.span, why, None);
        }
        let distance = |state: &State| state.time.abs_diff(self.need.fired);
        if let Some(course) = self.replay.courses(self.rule).min_by_key(|it| distance(it.fired)) {
            return self.of_firing(&course);
        }
        if rule.is_guard() {
            return self.without_giving_way();
        }
        let occasions = trigger.event.iter().flat_map(|it| self.replay.states_with(it.id, 0));
        let occasion = occasions.min_by_key(|it| distance(it));
        match occasion.zip(trigger.condition.as_ref()) {
            Some((state, condition)) => {
                let why = format!("only if {}", english.condition(condition));
                self.miss(Gap::Condition, condition.span, why, Some(state))
            }
            None => {
                let why = format!("only when {}", english.trigger(trigger));
                self.miss(Gap::Trigger, trigger.head(), why, None)
            }
        }
    }

    fn without_giving_way(&self) -> NearMiss {
        let why = "only if it gives way to a higher rule".to_owned();
        self.miss(Gap::Alternative, self.duty.head, why, None)
    }

    fn of_firing(&self, course: &Course) -> NearMiss {
        let (english, duty) = (&self.explainer.english, self.duty);
        let is_it = |other: &Obligation| other.id == duty.id;
        let holds_it = |response: &Node| response.obligations().into_iter().any(is_it);
        // Of the periods of an `every`, the one that the concern's time starts in matters most.
        let own = course.obligations.iter().filter(|it| is_it(it.duty));
        let is_over = |it: &Instance| it.window.to.is_some_and(|end| end < self.need.window.from);
        let nearest = own.min_by_key(|it| (!self.need.is_denied_by(it.window), is_over(it)));
        if let Some(obligation) = nearest {
            let ended = duty.until().filter(|_| match obligation.standing {
                Standing::Cancelled(_) => true,
                _ if duty.is_recurring() => false,
                _ => obligation.window != self.replay.reader.window(&duty.limit, obligation.start),
            });
            if let Some(until) = ended {
                let why = format!("only until {}, which comes first", english.event(until.id));
                return self.miss(Gap::Alternative, until.span, why, None);
            }
            if !self.need.is_denied_by(obligation.window) {
                let span = match duty.limit {
                    Limit::Now => duty.head,
                    Limit::Within { span, .. }
                    | Limit::Eventually(span)
                    | Limit::Every { span, .. } => span,
                };
                return self.miss(Gap::Deadline, span, self.mistiming(obligation.window), None);
            }
            if let Some(higher) = obligation.excused_by.filter(|_| course.gave_way.is_some()) {
                let why = format!("gives way to {}", english.rule_name(higher));
                return self.miss(Gap::Priority, duty.head, why, None);
            }
            if let (Limit::Every { span, .. }, Standing::Open) = (&duty.limit, obligation.standing)
            {
                let why = "only in a run that lasts until that is due, and this one ends sooner";
                return self.miss(Gap::Deadline, *span, why.to_owned(), None);
            }
            let why = match &duty.fallback {
                Some(fallback) => format!("failing that only {}", english.response(fallback)),
                None => "only as one of several options".to_owned(),
            };
            return self.miss(Gap::Alternative, duty.head, why, None);
        }
        for ruling in course.rulings.iter().filter(|ruling| holds_it(ruling.node)) {
            let own = ruling.defeaters.iter().find(|it| it.response.as_ref().is_some_and(holds_it));
            let (defeater, lead) = match (ruling.deciding, own) {
                (Some(deciding), own) if own.is_none_or(|it| it.span < deciding.span) => {
                    (deciding, "its defeater applies:")
                }
                (deciding, Some(own)) if deciding.is_none_or(|it| it.span < own.span) => {
                    (own, "only if")
                }
                _ => continue,
            };
            let why = format!("{lead} {}", english.condition(&defeater.condition));
            return self.miss(Gap::Defeater, defeater.condition.span, why, Some(ruling.at));
        }
        if course.gave_way.is_none() && self.replay.spec[self.rule].norm.follows_giving_way(duty) {
            return self.without_giving_way();
        }
        self.miss(Gap::Alternative, duty.head, "only as a fallback".to_owned(), None)
    }

    /// For a duty that did not start, `would_start` is the state in which it would have.
    fn miss(&self, gap: Gap, span: Span, why: String, would_start: Option<&State>) -> NearMiss {
        let english = &self.explainer.english;
        let window = would_start.map(|state| self.replay.reader.window(&self.duty.limit, state));
        let mistimed = window.filter(|&window| !self.need.is_denied_by(window));
        let besides = mistimed.iter().map(|&window| format!("; and {}", self.mistiming(window)));
        let (name, event) = (english.rule_name(self.rule), english.event(self.duty.event.id));
        let chain = (self.need.leads_to.iter())
            .map(|&last| format!(", on which {} depends", english.rule_name(last)));
        NearMiss {
            gap,
            place: Some((self.rule, span)),
            event: self.need.event,
            message: format!(
                "{name} {} {event}{}, but {why}{}",
                verb(self.duty.polarity()),
                chain.format(""),
                besides.format("")
            ),
            is_also_mistimed: mistimed.is_some(),
        }
    }

    /// How a window misses what the concern needs.
    fn mistiming(&self, window: Window) -> String {
        let (need, since) = (self.need.window, i128::from(self.need.fired));
        let early = || spoken(window.from - need.from);
        match (self.duty.polarity(), window.to) {
            (DutyKind::Demand, _) if window.from < need.from => format!(
                "is content if it happened up to {} before the concern's time starts",
                spoken(need.from - window.from)
            ),
            (DutyKind::Demand, end) => {
                let allowed = match need.to.map(|end| end - since) {
                    Some(time) if time > 0 => spoken(time),
                    _ => "no delay".to_owned(),
                };
                let own = end.map_or("any delay".to_owned(), |end| spoken(end - since));
                let verb = if self.need.leads_to.is_some() { "leaves" } else { "allows" };
                format!("allows {own} where the concern {verb} {allowed}")
            }
            (DutyKind::Prohibition, Some(end)) if end < window.from => {
                "here for no time at all".to_owned()
            }
            (DutyKind::Prohibition, _) if need.from < window.from => {
                format!("only from {} after it happens here", early())
            }
            (DutyKind::Prohibition, end) => {
                let end = end.unwrap_or(need.from);
                let length = match end - window.from {
                    ..=0 => "only at that moment".to_owned(),
                    length => format!("only for {}", spoken(length)),
                };
                format!("{length}, and here it happens {} after that", spoken(need.from - end))
            }
        }
    }
}
