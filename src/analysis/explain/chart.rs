//! What to draw of a finding over time: its events, its windows, and where they collide.

use itertools::Itertools;

use super::{Diagnosis, Explainer, Relevance};
use crate::analysis::checks::{Check, Conflict, Finding};
use crate::sleec::obligation::{Course, Instance, Node, Obligation, Standing};
use crate::sleec::spec::{Condition, DutyKind, EventId, RuleId, Trigger};
use crate::sleec::trace::{Ending, Replay, State, Time, Trace, Window};

#[derive(Default)]
pub(crate) struct Chart {
    /// Each event that matters, with the times at which it happens.
    pub events: Vec<(EventId, Vec<Time>)>,
    pub bands: Vec<Band>,
    /// The end of a situation, after which the future is open.
    pub now: Option<Time>,
}

/// A window in which something is asked of an event.
pub(crate) struct Band {
    /// The name of the rule, concern or purpose.
    pub owner: String,
    pub force: Force,
    pub event: EventId,
    pub window: Window,
    pub standing: Standing,
    /// The name of the higher rule to which it gives way.
    pub excused_by: Option<String>,
    /// The other ways in which it can be obeyed, in a few words each.
    pub ways_out: Vec<String>,
    /// The parts of the window in which another band asks the opposite.
    pub collisions: Vec<Window>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Force {
    Rule(DutyKind),
    /// A concern or purpose describes what happens, and asks nothing.
    Described(DutyKind),
}

impl Explainer<'_> {
    /// A chart for each timeline of a conflict's diagnosis.
    pub fn conflict_charts(&self, conflict: &Conflict) -> Vec<Chart> {
        let chart = |situation: &Trace| {
            let replay = self.replayer.replay(situation, Ending::Open);
            let relevance = self.relevance_to_conflict(conflict, situation);
            let mut chart = self.chart(&replay, &conflict.cause.rules, &relevance);
            let now = situation.end();
            for &rule in conflict.cause.rules.iter().filter(|&&it| self.spec[it].is_guard()) {
                let holds =
                    |it| situation.states.last().is_some_and(|at| replay.reader.holds(it, at));
                let to = match &self.spec[rule].trigger.condition {
                    None => None,
                    // The guard is drawn only up to now, since later measures are not known.
                    Some(condition) if holds(condition) => Some(now.into()),
                    Some(_) => continue,
                };
                chart.bands.extend(self.guard_band(rule, Window { from: now.into(), to }));
            }
            chart.now = Some(now);
            chart.collide();
            chart
        };
        std::iter::once(&conflict.situation).chain(&conflict.more_situations).map(chart).collect()
    }

    /// All that the rules have asked in a run that is not over.
    #[cfg(feature = "workbench")]
    pub fn run_chart(&self, run: &Trace) -> Chart {
        let (replay, mut relevance) =
            (self.replayer.replay(run, Ending::Open), Relevance::default());
        relevance.events.extend(self.spec.event_ids());
        let mut chart = self.chart(&replay, &self.spec.rule_ids().collect_vec(), &relevance);
        chart.now = Some(run.end());
        chart.collide();
        chart
    }

    /// A chart for each timeline of a finding's diagnosis.
    pub fn trace_charts(&self, diagnosis: &Diagnosis, finding: &Finding) -> Vec<Chart> {
        let chart = |trace: &Trace| {
            let replay = self.replayer.replay(trace, Ending::Closed);
            let relevance = self.relevance_to_subject(finding.subject, trace);
            let rules = diagnosis.rules.iter().copied().chain(finding.subject.rule());
            let mut chart = self.chart(&replay, &rules.unique().collect_vec(), &relevance);
            let Some(behaviour) = finding.subject.behaviour(self.spec) else { return chart };
            for fact in &behaviour.facts {
                let shown = replay.showings(fact).take(1);
                for it in shown.flat_map(|at| replay.course(&fact.parts, at).obligations) {
                    // A way that failed is not the one by which the trace shows it.
                    if !matches!(it.standing, Standing::Failed(_)) {
                        let band = self.band(self.english.name(&behaviour.item), &it);
                        let force = Force::Described(it.duty.polarity());
                        chart.bands.push(Band { force, ..band });
                    }
                }
            }
            chart
        };
        finding.trace.iter().chain(&finding.more_traces).map(chart).collect()
    }

    /// What these rules ask on a trace that tells two versions apart.
    pub(super) fn difference_chart(
        &self,
        trace: &Trace,
        rules: &[RuleId],
        relevance: &Relevance,
    ) -> Chart {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let mut chart = self.chart(&replay, rules, relevance);
        for &guard in rules.iter().filter(|&&it| self.spec[it].is_guard()) {
            let broken = replay.courses(guard).filter(|course| course.gave_way.is_none());
            let obligations = broken.flat_map(|course| course.obligations);
            chart.bands.extend(obligations.map(|it| self.band(self.english.rule_name(guard), &it)));
        }
        chart
    }

    /// Charts one firing of a rule that is vacuous or redundant. `None` unless that firing opens
    /// the windows of every rule of the finding, whatever the measures are.
    pub fn firing_chart(&self, diagnosis: &Diagnosis) -> Option<Chart> {
        let subject = diagnosis.subjects.first()?;
        let first = &self.spec[subject.rule()?].trigger;
        let words = |it: &Condition| self.english.condition(it);
        let fires_too = |it: &Trigger| {
            let is_same = |it| first.condition.as_ref().map(words) == Some(words(it));
            it.event_id() == first.event_id() && it.condition.as_ref().is_none_or(is_same)
        };
        let mut state = State::at(0);
        let event = first.event_id()?;
        state.add(event);
        let trace = Trace { states: vec![state] };
        let replay = self.replayer.replay(&trace, Ending::Open);
        let mut chart = Chart { events: vec![(event, vec![0])], ..Chart::default() };
        for &id in &diagnosis.rules {
            let rule = &self.spec[id];
            let depends_on_more = rule.norm.may_give_way()
                || rule.norm.conditions().any(Condition::reads_the_past)
                || rule.norm.demands().any(Obligation::is_recurring);
            (!depends_on_more).then_some(())?;
            if rule.is_guard() && rule.trigger.condition.is_none() {
                chart.bands.extend(self.guard_band(id, Window { from: 0, to: None }));
                continue;
            }
            let mut measures = Vec::new();
            rule.norm.response().inspect(|it| it.add_measures(&mut measures));
            let is_plain =
                measures.is_empty() && !matches!(rule.norm.response(), Some(Node::AnyOf(_)));
            (is_plain && fires_too(&rule.trigger)).then_some(())?;
            let course = replay.course_of(&rule.norm, &trace.states[0]);
            let bands = course.obligations.iter();
            chart.bands.extend(bands.map(|it| self.band(self.english.rule_name(id), it)));
        }
        if subject.check == Check::Vacuous {
            chart.collide();
        }
        (chart.bands.len() > 1).then_some(chart)
    }

    fn chart(&self, replay: &Replay, rules: &[RuleId], relevance: &Relevance) -> Chart {
        let mut chart = Chart::default();
        for &rule in rules {
            // A guard has a window to draw only where it gives way.
            let is_drawn = |it: &Course| !self.spec[rule].is_guard() || it.gave_way.is_some();
            let obligations = replay.courses(rule).filter(is_drawn).flat_map(|it| it.obligations);
            chart.bands.extend(obligations.map(|it| self.band(self.english.rule_name(rule), &it)));
        }
        let events = replay.trace.states.iter().flat_map(|state| &state.events).unique();
        for &event in events.filter(|event| relevance.events.contains(event)) {
            chart.events.push((event, replay.states_with(event, 0).map(|it| it.time).collect()));
        }
        chart
    }

    fn band(&self, owner: String, obligation: &Instance) -> Band {
        let Instance { duty, window, standing, has_siblings, excused_by, .. } = *obligation;
        let until =
            duty.until().map(|it| format!("unless {} comes first", self.english.event(it.id)));
        let repeats = duty.is_recurring().then(|| self.english.limit(duty));
        let choice = has_siblings.then(|| "one of its options".to_owned());
        let fallback = duty.fallback.as_ref().map(|_| "has a fallback".to_owned());
        Band {
            owner,
            force: Force::Rule(duty.polarity()),
            event: duty.event.id,
            window,
            standing,
            excused_by: excused_by.map(|it| self.english.rule_name(it)),
            ways_out: [repeats, until, choice, fallback].into_iter().flatten().collect(),
            collisions: Vec::new(),
        }
    }

    fn guard_band(&self, guard: RuleId, window: Window) -> Option<Band> {
        Some(Band {
            owner: self.english.rule_name(guard),
            force: Force::Rule(DutyKind::Prohibition),
            event: self.spec[guard].trigger.event_id()?,
            window,
            standing: Standing::Open,
            excused_by: None,
            ways_out: Vec::new(),
            collisions: Vec::new(),
        })
    }
}

impl Chart {
    /// Finds where a pending demand and a prohibition of its event overlap, from now on.
    fn collide(&mut self) {
        let now = self.now.unwrap_or(0).into();
        for second in 0..self.bands.len() {
            let (earlier, [b, ..]) = self.bands.split_at_mut(second) else { continue };
            for a in earlier {
                let from = a.window.from.max(b.window.from).max(now);
                let both = Window { from, to: a.window.to.into_iter().chain(b.window.to).min() };
                let are_open = a.standing == Standing::Open && b.standing == Standing::Open;
                if are_open && a.event == b.event && a.force != b.force && both.contains(from) {
                    a.collisions.push(both);
                    b.collisions.push(both);
                }
            }
        }
    }
}
