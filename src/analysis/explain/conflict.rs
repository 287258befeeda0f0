//! The diagnosis of a situational conflict.

use itertools::Itertools;

use super::clauses::clauses_in;
use super::clock::spoken;
use super::{Diagnosis, Explainer, Relevance};
use crate::analysis::checks::{Check, Conflict};
use crate::base::wording::list;
use crate::sleec::obligation::{Instance, Node, Obligation, Standing};
use crate::sleec::spec::{DutyKind, EventId, Rule, RuleId};
use crate::sleec::trace::{Ending, Replay, Time, Trace};

/// The most states of a situation that its sentence tells. The timeline has them all.
const MOST_TOLD: usize = 5;

/// A duty that takes part in the clash.
pub(super) struct ClashingDuty<'t> {
    pub rule: RuleId,
    pub fired: Time,
    pub obligation: Instance<'t>,
    /// The other ways of its firing that have failed.
    lost: Vec<&'t Obligation>,
    /// For what follows `if overridden`, the rules to which its firing gave way.
    gave_way_to: Vec<RuleId>,
}

impl Explainer<'_> {
    pub(super) fn conflict(&self, conflict: &Conflict) -> Diagnosis {
        let Conflict { cause, situation, certificate, .. } = conflict;
        let names = self.english.rule_names(&cause.rules);
        let title = match cause.rules.len() {
            1 => format!("{names} cannot always be obeyed"),
            2 => format!("{names} cannot always both be obeyed"),
            _ => format!("{names} cannot always all be obeyed"),
        };
        let mut diagnosis = Diagnosis::issue(Check::Situational, title, self.clash(conflict));
        self.mark_clauses(&mut diagnosis, None, cause, certificate.as_deref());
        let heading = "after this, a rule is broken whatever happens next";
        let examples = [situation].into_iter().chain(&conflict.more_situations).collect_vec();
        let timeline = |heading, situation| {
            let mut relevance = self.relevance_to_conflict(conflict, situation);
            relevance.tell_apart(&self.replayer.replay(situation, Ending::Open), &examples);
            self.timeline(heading, situation, Ending::Open, &relevance)
        };
        diagnosis.timeline = Some(timeline(heading, situation));
        diagnosis.more_timelines =
            conflict.more_situations.iter().map(|it| timeline("and after this", it)).collect();
        let replay = self.replayer.replay(situation, Ending::Open);
        if !self.clashing(conflict, &replay).iter().map(|it| it.fired).all_equal() {
            let priority = self.priority_to_try(&cause.rules);
            diagnosis.note(format!(
                "these duties arise at different times. A defeater (`unless`) is read only when its \
                 own rule fires, so adding one may not help; {}a fallback (`otherwise`), an \
                 `until` or a narrower prohibition can",
                priority.map(|it| format!("a priority (such as {it}), ")).unwrap_or_default()
            ));
        }
        diagnosis
    }

    /// "If this happens, R1 requires that and R2 forbids it."
    pub fn clash(&self, conflict: &Conflict) -> String {
        let priorities = self.priorities_of(&conflict.cause.rules, conflict.certificate.as_deref());
        self.clashing_duties(conflict) + &priorities + self.calendar_of_conflict(conflict).note()
    }

    fn clashing_duties(&self, conflict: &Conflict) -> String {
        let Conflict { cause, situation, .. } = conflict;
        let replay = self.replayer.replay(situation, Ending::Open);
        let clashing = self.clashing(conflict, &replay);
        let mut last_named = None;
        let duties = clashing.iter().map(|it| {
            let duty = it.obligation.duty;
            let verb =
                self.asks(&it.obligation, last_named == Some(duty.event.id), situation.end());
            let names_others =
                duty.fallback.is_some() || !it.lost.is_empty() || self.instead(it).is_some();
            last_named = (!names_others).then_some(duty.event.id);
            let (name, firing) = (self.english.rule_name(it.rule), self.which_firing(it, &replay));
            let instead = self.instead(it).unwrap_or_default();
            format!("{name}{firing} {verb}{instead}{}", self.since(it))
        });
        let mut duties = duties.collect_vec();
        let (guards, rules): (Vec<RuleId>, Vec<RuleId>) =
            cause.rules.iter().partition(|&&it| self.spec[it].is_guard());
        for guard in guards.into_iter().filter(|&guard| clashing.iter().all(|it| it.rule != guard))
        {
            let Rule { trigger, norm, .. } = &self.spec[guard];
            let Some(event) = trigger.event_id() else { continue };
            let is_same = last_named.replace(event) == Some(event);
            let cap = trigger.condition.as_ref().and_then(|it| self.english.cap(event, it));
            let event = if is_same { "it" } else { self.english.event(event) };
            let asks = cap.unwrap_or_else(|| format!("forbids {event}"));
            let then = norm.if_overridden().filter(|_| norm.may_give_way());
            let then = then.map(|it| self.after_giving_way(it)).unwrap_or_default();
            duties.push(format!("{} {asks}{then}", self.english.rule_name(guard)));
        }
        let duties = list(duties.into_iter().unique(), "and");
        let story = self.narrate(situation, &self.relevance_to_conflict(conflict, situation));
        if let Some(cases) = self.case_split(conflict, &replay) {
            return format!(
                "If {story}, the rules each leave a choice, but none suits them all: {cases}."
            );
        }
        let mut sentences = match duties.is_empty() {
            true => format!("If {story}, no way of going on obeys the rules."),
            false => format!("If {story}, {duties}."),
        };
        for &rule in rules.iter().filter(|&&rule| clashing.iter().all(|it| it.rule != rule)) {
            sentences += &format!(" {}", self.english.rule(rule));
        }
        sentences + &self.english.given(&cause.relations) + &self.chains(conflict, &replay)
    }

    /// The duties that are still in force at the end of the situation, demands first.
    fn clashing<'t>(&self, conflict: &Conflict, replay: &Replay<'t>) -> Vec<ClashingDuty<'t>> {
        let (certificate, now) = (conflict.certificate.as_deref(), i128::from(replay.trace.end()));
        let takes_part = |it: &Instance| {
            let is_over = !it.duty.is_demand() && it.window.to.is_some_and(|end| end < now);
            // A prohibition that has given way still forbids what no higher rule requires.
            let lives_on = !it.duty.is_demand() && it.excused_by.is_some();
            (it.standing == Standing::Open || lives_on)
                && !is_over
                && (certificate.is_none() || !clauses_in(certificate, it.duty.head).is_empty())
        };
        let mut clashing = Vec::new();
        for &rule in &conflict.cause.rules {
            let norm = &self.spec[rule].norm;
            for course in replay.courses(rule) {
                let with = |is_open: bool| {
                    let all = course.obligations.iter();
                    all.filter(move |it| is_open != matches!(it.standing, Standing::Failed(_)))
                };
                let entry = |obligation: Instance<'t>| ClashingDuty {
                    rule,
                    fired: course.fired.time,
                    obligation: Instance {
                        has_siblings: obligation.has_siblings && with(true).count() > 1,
                        ..obligation
                    },
                    lost: with(false)
                        .filter(|it| it.excused_by.is_none())
                        .map(|it| it.duty)
                        .collect(),
                    gave_way_to: match norm.follows_giving_way(obligation.duty) {
                        true => with(false).filter_map(|it| it.excused_by).unique().collect(),
                        false => Vec::new(),
                    },
                };
                let duties = course.obligations.iter().copied().filter(takes_part);
                let duties = duties
                    .filter(|it| !self.spec[rule].is_guard() || norm.follows_giving_way(it.duty));
                clashing.extend(duties.map(entry));
            }
        }
        self.drop_needless(&mut clashing, replay.trace.end());
        clashing.sort_by_key(|it| it.obligation.duty.polarity());
        clashing
    }

    /// " (from the second Beep)", or nothing if the rule's trigger event happens only once. A rule that
    /// has no such event gets its trigger.
    fn which_firing(&self, duty: &ClashingDuty, replay: &Replay) -> String {
        const ORDINALS: [&str; MOST_TOLD] = ["first", "second", "third", "fourth", "fifth"];
        let trigger = &self.spec[duty.rule].trigger;
        let Some(event) = trigger.event_id() else {
            let has_others = replay.firings(trigger).nth(1).is_some();
            let time =
                if has_others { format!(" at {}", spoken(duty.fired)) } else { String::new() };
            return format!(" (set off{time} when {})", self.english.trigger(trigger));
        };
        let times = replay.states_with(event, 0).map(|state| state.time).collect_vec();
        let name = self.english.event(event);
        match ORDINALS.get(times.partition_point(|&time| time < duty.fired)) {
            _ if times.len() < 2 => String::new(),
            Some(ordinal) => format!(" (from the {ordinal} {name})"),
            None => format!(" (from the {name} at {})", spoken(duty.fired)),
        }
    }

    /// " (since Call was missed)", or nothing.
    fn since(&self, ClashingDuty { lost, gave_way_to, .. }: &ClashingDuty) -> String {
        if !gave_way_to.is_empty() {
            return format!(" (since it gave way to {})", self.english.rule_names(gave_way_to));
        }
        let failures = lost.iter().map(|duty| match duty.polarity() {
            DutyKind::Demand => format!("{} was missed", self.english.event(duty.event.id)),
            DutyKind::Prohibition => format!("{} happened", self.english.event(duty.event.id)),
        });
        if lost.is_empty() { String::new() } else { format!(" (since {})", list(failures, "and")) }
    }

    /// What a duty leaves to do if it gives way, where it can and has not yet.
    fn instead(&self, duty: &ClashingDuty) -> Option<String> {
        let Instance { duty, excused_by, .. } = duty.obligation;
        let then =
            duty.if_overridden.as_deref().filter(|_| duty.may_be_excused && excused_by.is_none());
        then.map(|it| self.after_giving_way(it))
    }

    fn after_giving_way(&self, then: &Node) -> String {
        format!(" (or if it gives way {})", self.english.response(then))
    }

    /// What an obligation asks, as seen from `now`.
    fn asks(&self, obligation: &Instance, is_same_event: bool, now: Time) -> String {
        let Instance { duty, window, start, has_siblings, .. } = *obligation;
        let event = if is_same_event { "it" } else { self.english.event(duty.event.id) };
        let (opens, closes) =
            (window.from - i128::from(now), window.to.map(|it| it - i128::from(now)));
        let is_demand = duty.is_demand();
        let when = match closes {
            Some(closes) if closes < opens || closes < 0 => {
                " in a window that ends before it starts".to_owned()
            }
            Some(closes @ 1..) if duty.is_recurring() => format!(" within {}", spoken(closes)),
            Some(closes) if opens > 0 && opens == closes => {
                format!(" exactly {} later", spoken(opens))
            }
            Some(closes) if opens > 0 => {
                format!(" between {} and {} later", spoken(opens), spoken(closes))
            }
            Some(0) if !is_demand => String::new(),
            Some(0) if start.time < now => " by then".to_owned(),
            Some(0) => " at once".to_owned(),
            Some(closes) if is_demand => format!(" within {}", spoken(closes)),
            Some(closes) => format!(" for the next {}", spoken(closes)),
            None if is_demand => " sooner or later".to_owned(),
            None => " from then on".to_owned(),
        };
        let when = match duty.is_recurring() {
            true => format!("{when} (it is due {})", self.english.limit(duty)),
            false => when,
        };
        let choice = if has_siblings { " (as one of its options)" } else { "" };
        // The fallback of a demand with no deadline starts along with it.
        let counted = match (is_demand, closes, now - start.time) {
            (true, None, ago @ 1..) => format!(", counted from {} earlier", spoken(ago)),
            _ => String::new(),
        };
        let lead = if is_demand { "failing that" } else { "if it happens" };
        let fallback = (duty.fallback.iter())
            .map(|fallback| format!(" (or {lead} {}{counted})", self.english.response(fallback)));
        let verb = if is_demand { "requires" } else { "forbids" };
        let until =
            duty.until().map(|it| format!(" unless {} comes first", self.english.event(it.id)));
        format!("{verb} {event}{when}{}{choice}{}", until.unwrap_or_default(), fallback.format(""))
    }

    /// "Smoke happens, and 5 minutes later Fall happens while assents is false"
    fn narrate(&self, situation: &Trace, relevance: &Relevance) -> String {
        let is_relevant = |event: &&EventId| relevance.events.contains(event);
        let states = situation.states.iter().filter(|state| {
            state.time == situation.end()
                || relevance.changes.contains(&state.time)
                || state.events.iter().any(|it| is_relevant(&it))
        });
        let states = states.collect_vec();
        if states.len() > MOST_TOLD {
            return "things go as in the timeline below".to_owned();
        }
        let mut before = None;
        let told = states.iter().map(|state| {
            let events = state.events.iter().filter(is_relevant);
            let events = events.map(|&event| self.english.event(event)).collect_vec();
            let gap = before.replace(state.time).map(|before| spoken(state.time - before));
            let happens = if events.len() == 1 { "happens" } else { "happen together" };
            let is_change = events.is_empty() && relevance.changes.contains(&state.time);
            let later = gap.iter().map(|it| format!("{it} later ")).join("");
            let what = match (gap, events.is_empty()) {
                (Some(gap), true) => format!("nothing more is done for {gap}"),
                (Some(gap), false) => format!("{gap} later {} {happens}", list(events, "and")),
                (None, true) => "nothing happens".to_owned(),
                (None, false) => format!("{} {happens}", list(events, "and")),
            };
            let values = relevance.read_in(state).map(|id| {
                let value = self.english.value(id, state.value(id));
                format!("{} is {value}", self.spec[id].item.name)
            });
            let pasts = self.past_values(relevance, state, situation).into_iter();
            match list(values.chain(pasts.map(|it| it.clause)), "and") {
                values if values.is_empty() => what,
                values if is_change => later + &values,
                values => format!("{what} while {values}"),
            }
        });
        told.format(", and ").to_string()
    }
}
