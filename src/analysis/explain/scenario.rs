//! The sentences for what the rules require after a scenario, and for expectations that fail.

use itertools::Itertools;

use super::{Diagnosis, Explainer, Kind, Mark, clock};
use crate::analysis::checks::scenarios::{Answer, Judgement};
use crate::analysis::checks::{Cause, Verdict};
use crate::base::source::{Source, Span};
use crate::base::wording::list;
use crate::sleec::obligation::Obligation;
use crate::sleec::scenario::{Entry, Expectation, Interval, Proviso, Reason, Scenario, Stage};
use crate::sleec::spec::{
    Condition, ConditionKind, Limit, Past, Reading, RelationKind, Rule, RuleId,
};
use crate::sleec::trace::{Ending, Trace};

fn when(time: Interval) -> String {
    let [earliest, latest] = [time.earliest, time.latest].map(clock::short);
    match time.exact() {
        Some(_) => format!("at {latest}"),
        None => format!("between {earliest} and {latest}"),
    }
}

fn titled(scenario: &Scenario) -> String {
    scenario.name.as_ref().map_or("the scenario".to_owned(), |name| format!("scenario \"{name}\""))
}

fn pointing_at(span: Span, diagnosis: Diagnosis) -> Diagnosis {
    Diagnosis {
        marks: vec![Mark { span, context: span, label: None, is_primary: true }],
        ..diagnosis
    }
}

impl Explainer<'_> {
    /// "Dispense by 10 min (R1, set off by DoseDue at 0 s)"
    pub fn entry(&self, entry: &Entry, now: i128) -> String {
        let english = &self.english;
        let provisos = entry.provisos.iter().map(|proviso| match *proviso {
            Proviso::Holds(
                Condition { kind: ConditionKind::Past(Past::Rises(it)), .. },
                _,
                time,
            ) => {
                format!("{} {}, but not just before", english.signed(it, true, true), when(time))
            }
            Proviso::Holds(it, truth, time) => {
                format!("{} {}", english.signed(it, truth, true), when(time))
            }
            Proviso::Chosen(event) => format!("{} was the way taken", english.event(event)),
            Proviso::NotYet(event, since) => {
                let since = clock::short(since.earliest);
                format!("{} has not happened since {since}", english.event(event))
            }
        });
        let mut text = match entry.stage {
            Stage::GaveWay => self.giving_way(entry),
            _ => format!("{} {}", english.event(entry.event), self.timing(entry, now)),
        };
        if !entry.provisos.is_empty() {
            text += &format!(", if {}", list(provisos.unique(), "and"));
        }
        text += &match entry.reason {
            Reason::Firing(rule, time) => {
                let (name, trigger) = (english.rule_name(rule), &self.spec[rule].trigger);
                match (entry.stage, entry.gave_way, trigger.event) {
                    (Stage::GaveWay, ..) if self.spec[rule].is_guard() => String::new(),
                    (Stage::GaveWay, ..) => format!(" (it was set off {})", when(time)),
                    (_, Some(time), _) => format!(" ({name}, since it gave way {})", when(time)),
                    (.., Some(it)) => {
                        format!(" ({name}, set off by {} {})", english.event(it.id), when(time))
                    }
                    (.., None) if !entry.provisos.is_empty() => {
                        format!(" ({name}, set off {})", when(time))
                    }
                    (.., None) => {
                        format!(
                            " ({name}, set off {}, when {})",
                            when(time),
                            english.trigger(trigger)
                        )
                    }
                }
            }
            Reason::Guard(rule) => format!(" (guard {})", english.rule_name(rule)),
            Reason::Relation(relation) => format!(" ({})", english.relation(relation)),
        };
        if entry.is_out_of_time {
            return text + "; it is not overdue, but any later would be too late";
        }
        if let Some(duty) = entry.duty
            && let Some(fallback) = &duty.fallback
        {
            let lead = if duty.is_demand() { "failing that" } else { "if it happens" };
            text += &format!("; {lead}, the rule {}", english.response(fallback));
            if duty.is_demand() && entry.closes.is_none() && !entry.has_unknown_limit {
                text += &format!(", counted from its start {}", when(entry.start));
            }
        }
        for way in &entry.alternatives {
            text += &format!("; or else the rule {}", english.response(way));
        }
        if let Some(duty) =
            entry.duty.filter(|it| it.is_recurring() && entry.stage == Stage::Required)
        {
            text += &format!("; it is due {}", english.limit(duty));
        }
        text + &self.what_is_in_the_way(entry).unwrap_or_default()
    }

    /// "R1 gave way to R2 at 5 min, so Dispense was not required"
    fn giving_way(&self, entry: &Entry) -> String {
        let english = &self.english;
        let (Reason::Firing(rule, _), Some(duty), Some(time)) =
            (entry.reason, entry.duty, entry.gave_way)
        else {
            return String::new();
        };
        let higher = list(entry.in_the_way.iter().map(|&it| english.rule_name(it)), "or");
        let outcome =
            if duty.is_demand() { "was not required" } else { "was allowed that one time" };
        let (name, event) = (english.rule_name(rule), english.event(entry.event));
        format!("{name} gave way to {higher} {}, so {event} {outcome}", when(time))
    }

    /// "; R2 stands in its way, and if that is still so when it is due, R1 gives way"
    fn what_is_in_the_way(&self, entry: &Entry) -> Option<String> {
        let english = &self.english;
        let (Reason::Firing(rule, _) | Reason::Guard(rule)) = entry.reason else { return None };
        let (name, higher) = (english.rule_name(rule), &entry.in_the_way);
        let any = list(higher.iter().map(|&it| english.rule_name(it)), "or");
        let stands = match (entry.is_surely_blocked, higher.len()) {
            (_, 0) => return None,
            (false, _) => format!("{any} may stand"),
            (true, 1) => format!("{any} stands"),
            (true, _) => format!("{} stand", english.rule_names(higher)),
        };
        let lasts = match entry.closes.is_some() || entry.has_unknown_limit {
            true => "when it is due",
            false => "for good",
        };
        let told = match entry.stage {
            Stage::GaveWay => return None,
            Stage::Required if entry.alternatives.is_empty() => {
                format!("{stands} in its way, and if that is so {lasts}, {name} gives way")
            }
            Stage::Required => return Some(format!("; {stands} in the way of this option")),
            Stage::Forbidden => format!("for what {any} requires, {name} gives way"),
            Stage::TakenAsDone => format!("or else {name} gave way to {any}"),
        };
        let then = self.spec[rule].norm.if_overridden().filter(|_| entry.gave_way.is_none());
        let then = then.map(|it| format!(" and then {}", english.response(it)));
        Some(format!("; {told}{}", then.unwrap_or_default()))
    }

    fn timing(&self, entry: &Entry, now: i128) -> String {
        let english = &self.english;
        if let Reason::Guard(rule) = entry.reason {
            return match &self.spec[rule].trigger.condition {
                None => "at any time".to_owned(),
                Some(it) if entry.provisos.is_empty() => {
                    format!("for as long as {}", english.condition(it))
                }
                Some(_) => "now".to_owned(),
            };
        }
        if entry.is_empty() {
            return "in a window that ends before it starts".to_owned();
        }
        let until = entry.duty.and_then(|duty| duty.until()).map(|it| english.event(it.id));
        let opening = match entry.opens {
            opens if opens.latest <= now || entry.stage == Stage::TakenAsDone => String::new(),
            opens if opens.exact().is_some() && entry.stage == Stage::Required => {
                format!("no sooner than {}, and ", clock::short(opens.latest))
            }
            opens if opens.exact().is_some() => format!("from {} ", clock::short(opens.latest)),
            opens => format!("from some time {} ", when(opens)),
        };
        let limit = match (entry.stage, entry.closes, entry.duty.map(|duty| &duty.limit)) {
            (_, _, Some(Limit::Within { span, .. })) if entry.has_unknown_limit => {
                let written = self.spec.source.slice(*span).replace(['{', '}'], "");
                let written = written.split_whitespace().join(" ");
                let is_shortened = self.spec.reading() == Reading::Tk
                    && entry.duty.is_some_and(|duty| !duty.is_demand());
                let less = if is_shortened { " less 1 second" } else { "" };
                format!("{written}{less}, counted from its start {}", when(entry.start))
            }
            (Stage::TakenAsDone, Some(due), _) => {
                when(Interval { earliest: entry.opens.earliest.min(due.latest), ..due })
            }
            (Stage::Forbidden, None, _) => {
                return until.map_or("for ever".to_owned(), |it| format!("until {it}"));
            }
            (_, None, _) => "sooner or later".to_owned(),
            (_, Some(due), _) if due.exact() == Some(now) => "now".to_owned(),
            (stage, Some(due), _) => {
                let word = if stage == Stage::Required { "by" } else { "until" };
                let (time, left) = (clock::short(due.latest), clock::spoken(due.latest - now));
                match due.exact() {
                    Some(_) if now == 0 => format!("{word} {time}"),
                    Some(_) => format!("{word} {time}, which is {left} from now"),
                    None => format!("{word} some time {}", when(due)),
                }
            }
        };
        let until = until.filter(|_| entry.stage != Stage::TakenAsDone);
        opening + &limit + &until.map(|it| format!(", unless {it} comes first")).unwrap_or_default()
    }

    fn because(&self, cause: &Cause) -> String {
        let rules =
            cause.rules.iter().map(|&rule| format!(" {}", self.english.rule(rule))).join("");
        rules + &self.priorities_of(&cause.rules, None) + &self.english.given(&cause.relations)
    }

    fn add_cause_notes(&self, diagnosis: &mut Diagnosis, cause: &Cause) {
        let items = cause.rules.iter().map(|&it| &self.spec[it].item);
        let rules = items.map(|it| format!("{} (line {})", it.name, it.line));
        let relations = || cause.relations.iter().map(|&it| &self.spec[it]);
        let named = cause.relations.iter().map(|&it| self.english.relation_name(it));
        let members = rules.chain(named).join(", ");
        if !members.is_empty() {
            diagnosis.note(format!("cause: {members}"));
        }
        if cause.may_be_smaller {
            diagnosis.note("a search was cut short, so part of this cause may not be needed");
        }
        if relations().any(|it| matches!(it.kind, RelationKind::HappenBefore(..))) {
            diagnosis.help(
                "nothing happens before time 0: start later to leave room for an earlier event",
            );
        }
    }

    /// Whether the rules can still be obeyed.
    pub fn possibility(&self, answer: &Answer) -> Diagnosis {
        let (name, Judgement { verdict, cause, .. }) = (titled(answer.scenario), &answer.possible);
        let new = |kind, title, story| {
            pointing_at(answer.scenario.span, Diagnosis::new(kind, "scenario", title, story))
        };
        if let Verdict::Unknown(why) = *verdict {
            let title = format!("whether the rules can be obeyed in {name}");
            let mut diagnosis = new(Kind::Unknown, title, String::new());
            diagnosis.advise(why);
            return diagnosis;
        }
        let Some(cause) = cause else {
            let events = list(answer.counts_on.iter().map(|&it| self.english.event(it)), "or");
            let entries = answer.outlook.iter().flat_map(|it| &it.entries);
            let done =
                entries.filter(|it| it.is_out_of_time).map(|it| self.english.event(it.event));
            let done = done.unique().map(|event| format!("{event} has been done already"));
            let to_come =
                (!events.is_empty()).then(|| format!("{events} happens, which no rule demands"));
            let story = match list(done.chain(to_come), "and") {
                needs if needs.is_empty() => "The rules can still be obeyed.".to_owned(),
                needs => format!("The rules can still be obeyed, but only if {needs}."),
            };
            let duties = answer.outlook.iter().flat_map(|it| &it.entries).filter_map(|it| it.duty);
            let limits = self
                .spec
                .calendar_units(duties.flat_map(|it| it.limit.durations()).map(|it| it.span));
            let story = story + (limits | answer.scenario.calendar_units).note();
            return new(Kind::Ok, format!("{name} is possible"), story);
        };
        let lead = if cause.rules.is_empty() {
            "It cannot happen."
        } else {
            "Whatever happens next, a rule is broken."
        };
        let calendar = self.calendar_of_cause(cause) | answer.scenario.calendar_units;
        let story = format!("{lead}{}{}", self.because(cause), calendar.note());
        let mut diagnosis =
            new(Kind::Issue, format!("the rules cannot be obeyed in {name}"), story);
        self.add_cause_notes(&mut diagnosis, cause);
        diagnosis
    }

    /// Advice for a `must` that fails in a way which its author is unlikely to have thought of.
    fn surprises(
        &self,
        scenario: &Scenario,
        expected: &Obligation,
        trace: &Trace,
    ) -> impl Iterator<Item = String> {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let is_it = |it: &Obligation| expected.is_demand() && it.event.id == expected.event.id;
        let advice = |rule: RuleId| {
            let (name, Rule { trigger, norm, .. }) =
                (self.english.rule_name(rule), &self.spec[rule]);
            let duty = norm.demands().find(|it| is_it(it))?;
            let fired = replay.firings(trigger).last()?.time;
            if duty.is_recurring() && expected.is_endless() {
                return Some(format!(
                    "a trace may end before the `every` of {name} is due: give the expectation a \
                     limit, as with `within`"
                ));
            }
            let reads_measures = trigger.rising().is_some_and(|it| !it.measures().is_empty());
            (reads_measures && !scenario.steps.contains_key(&fired)).then(|| {
                format!(
                    "a value holds only at its own instant, so {name} may fire between two lines. \
                     To fix the moment, give the earlier value one second before the new one"
                )
            })
        };
        replay.rules_in_play().filter_map(advice).collect_vec().into_iter()
    }

    /// `source` is the scenario's file.
    pub fn expectation(
        &self,
        scenario: &Scenario,
        expectation: &Expectation,
        judgement: &Judgement,
        source: &Source,
    ) -> Diagnosis {
        let (name, written) = (titled(scenario), source.slice(expectation.span));
        let (kind, title) = match judgement.verdict {
            Verdict::Ok => (Kind::Ok, format!("`{written}` holds in {name}")),
            Verdict::Issue => (Kind::Issue, format!("`{written}` fails in {name}")),
            Verdict::Unknown(_) => (Kind::Unknown, format!("whether `{written}` holds in {name}")),
        };
        let diagnosis = Diagnosis::new(kind, "expectation", title, String::new());
        let mut diagnosis = pointing_at(expectation.span, diagnosis);
        let duty = Obligation::from(&expectation.duty);
        let (event, now) = (self.english.event(duty.event.id), clock::short(scenario.end()));
        let is_demand = duty.is_demand();
        let span = if matches!(duty.limit, Limit::Now) {
            format!("at {now}")
        } else {
            format!("in that time, counted from {now}")
        };
        if let Verdict::Unknown(why) = judgement.verdict {
            diagnosis.advise(why);
        }
        let calendar = scenario.calendar_units | expectation.calendar_units;
        if let Some(trace) = &judgement.trace {
            let verb = if is_demand { "does not happen" } else { "happens" };
            diagnosis.story = format!("Every rule can be obeyed while {event} {verb} {span}.");
            diagnosis.story += (calendar | self.calendar_of_trace(trace)).note();
            let relevance = self.relevance_to_scenario(scenario, duty.event.id, trace);
            self.surprises(scenario, &duty, trace).for_each(|it| diagnosis.help(it));
            let heading = "this has the scenario and obeys every rule";
            diagnosis.timeline = Some(self.timeline(heading, trace, Ending::Closed, &relevance));
        }
        if let Some(cause) = &judgement.cause {
            let verb = if is_demand { "cannot happen" } else { "has to happen" };
            let lead = match judgement.out_of_reach.map(clock::short) {
                Some(end) => {
                    format!("The rules cannot be obeyed up to {end}, when that time ends.")
                }
                None => format!("{event} {verb} {span}."),
            };
            diagnosis.story = lead + &self.because(cause);
            diagnosis.story += (calendar | self.calendar_of_cause(cause)).note();
            self.add_cause_notes(&mut diagnosis, cause);
        }
        diagnosis
    }
}
