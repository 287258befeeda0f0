//! The diagnosis of a situational conflict.

use itertools::Itertools;

use super::clauses::clauses_in;
use super::clock::spoken;
use super::{Diagnosis, Explainer, Relevance};
use crate::analysis::checks::{Check, Conflict};
use crate::base::wording::list;
use crate::sleec::obligation::{Instance, Obligation, Standing};
use crate::sleec::spec::{DutyKind, EventId, RuleId};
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
            diagnosis.note(
                "these duties arise at different times. A defeater (`unless`) is read only when its \
                 own rule fires, so adding one may not help; a fallback (`otherwise`), an \
                 `until` or a narrower prohibition can",
            );
        }
        diagnosis
    }

    /// "If this happens, R1 requires that and R2 forbids it."
    pub fn clash(&self, conflict: &Conflict) -> String {
        self.clashing_duties(conflict) + self.calendar_of_conflict(conflict).note()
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
            let names_others = duty.fallback.is_some() || !it.lost.is_empty();
            last_named = (!names_others).then_some(duty.event.id);
            let (name, firing) = (self.english.rule_name(it.rule), self.which_firing(it, &replay));
            format!("{name}{firing} {verb}{}", self.since(&it.lost))
        });
        let mut duties = duties.collect_vec();
        let (guards, rules): (Vec<RuleId>, Vec<RuleId>) =
            cause.rules.iter().partition(|&&it| self.spec[it].is_guard());
        for guard in guards {
            let event = self.spec[guard].trigger.todo_event().id;
            let is_same = last_named.replace(event) == Some(event);
            let event = if is_same { "it" } else { self.english.event(event) };
            duties.push(format!("{} forbids {event}", self.english.rule_name(guard)));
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
            it.standing == Standing::Open
                && !is_over
                && (certificate.is_none() || !clauses_in(certificate, it.duty.head).is_empty())
        };
        let mut clashing = Vec::new();
        for &rule in &conflict.cause.rules {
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
                    lost: with(false).map(|it| it.duty).collect(),
                };
                clashing.extend(course.obligations.iter().copied().filter(takes_part).map(entry));
            }
        }
        self.drop_needless(&mut clashing, replay.trace.end());
        clashing.sort_by_key(|it| it.obligation.duty.polarity());
        clashing
    }

    /// " (from the second Beep)", or nothing if the rule's trigger event happens only once.
    fn which_firing(&self, duty: &ClashingDuty, replay: &Replay) -> String {
        const ORDINALS: [&str; MOST_TOLD] = ["first", "second", "third", "fourth", "fifth"];
        let event = self.spec[duty.rule].trigger.todo_event().id;
        let times = replay.states_with(event, 0).map(|state| state.time).collect_vec();
        let name = self.english.event(event);
        match ORDINALS.get(times.partition_point(|&time| time < duty.fired)) {
            _ if times.len() < 2 => String::new(),
            Some(ordinal) => format!(" (from the {ordinal} {name})"),
            None => format!(" (from the {name} at {})", spoken(duty.fired)),
        }
    }

    /// " (since Call was missed)", or nothing.
    fn since(&self, lost: &[&Obligation]) -> String {
        let failures = lost.iter().map(|duty| match duty.polarity() {
            DutyKind::Demand => format!("{} was missed", self.english.event(duty.event.id)),
            DutyKind::Prohibition => format!("{} happened", self.english.event(duty.event.id)),
        });
        if lost.is_empty() { String::new() } else { format!(" (since {})", list(failures, "and")) }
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
            state.time == situation.end() || state.events.iter().any(|it| is_relevant(&it))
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
            match list(values, "and") {
                values if values.is_empty() => what,
                values => format!("{what} while {values}"),
            }
        });
        told.format(", and ").to_string()
    }
}
