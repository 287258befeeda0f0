//! What the rules ask at the end of a scenario, found by following each firing forwards.

use std::collections::VecDeque;

use itertools::Itertools;

use super::{Entry, Interval, Probe, Proviso, Reason, Scenario, Stage};
use crate::spec::{
    Condition, ConditionKind, Duty, DutyKind, EventId, MeasureId, RelationId, RelationKind,
    Response, RuleId, Spec, Ties,
};
use crate::trace::{Reader, State, Time, Window};

/// Rules that set one another off are followed this far beyond what the scenario lists.
const MOST_ASSUMED: usize = 500;

#[derive(Default)]
pub(crate) struct Outlook<'s> {
    pub entries: Vec<Entry<'s>>,
    /// Whether a chain of responses was too long to follow to its end.
    pub is_partial: bool,
}

#[derive(Clone)]
struct Occurrence<'s> {
    event: EventId,
    time: Interval,
    provisos: Vec<Proviso<'s>>,
}

/// How a response came into force.
#[derive(Clone)]
struct Context<'s> {
    reason: Reason,
    start: Interval,
    provisos: Vec<Proviso<'s>>,
    alternatives: Vec<&'s Response>,
}

struct Walk<'s, 'w> {
    spec: &'s Spec,
    scenario: &'w Scenario,
    ties: Ties<'s>,
    is_ruled_out: &'w dyn Fn(Probe) -> bool,
    end: i128,
    /// The first `listed` of them are the scenario's, with what comes with those.
    seen: Vec<Occurrence<'s>>,
    listed: usize,
    waiting: VecDeque<Occurrence<'s>>,
    outlook: Outlook<'s>,
}

impl<'s> Outlook<'s> {
    /// `is_ruled_out` says that no trace with the scenario passes a probe; in doubt, it says no.
    pub fn of(spec: &'s Spec, scenario: &Scenario, is_ruled_out: &dyn Fn(Probe) -> bool) -> Self {
        let mut walk = Walk {
            spec,
            scenario,
            ties: Ties::new(spec),
            is_ruled_out,
            end: scenario.end().into(),
            seen: Vec::new(),
            listed: usize::MAX,
            waiting: VecDeque::new(),
            outlook: Outlook::default(),
        };
        for (&time, step) in &scenario.steps {
            step.events.iter().for_each(|&event| walk.occur(event, Interval::at(time), &[]));
        }
        walk.listed = walk.seen.len();
        walk.add_caused();
        while let Some(occurrence) = walk.waiting.pop_front() {
            walk.fire(&occurrence);
        }
        walk.add_guards();
        let mut outlook = std::mem::take(&mut walk.outlook);
        // An `until` event may itself be one that is taken as done.
        outlook.entries.retain(|entry| {
            let until = entry
                .duty
                .and_then(|duty| duty.until)
                .filter(|_| entry.stage != Stage::TakenAsDone);
            until.is_none_or(|it| walk.first(&walk.seen, it.id, entry.start.latest, None).is_none())
        });
        outlook.entries.sort_by_key(|entry| entry.closes.map_or(i128::MAX, |it| it.latest));
        outlook
    }
}

impl<'s> Walk<'s, '_> {
    fn occur(&mut self, event: EventId, time: Interval, provisos: &[Proviso<'s>]) {
        for event in [event].into_iter().chain(self.ties.brings(event)).unique() {
            let is_known =
                |it: &Occurrence| it.event == event && it.time == time && it.provisos.is_empty();
            if self.seen.iter().any(is_known) {
                continue;
            }
            if self.seen.len().saturating_sub(self.listed) >= MOST_ASSUMED {
                self.outlook.is_partial = true;
                return;
            }
            let occurrence = Occurrence { event, time, provisos: provisos.to_vec() };
            self.seen.push(occurrence.clone());
            self.waiting.push_back(occurrence);
        }
    }

    /// The first of these occurrences that is sure to lie in a window.
    fn first(
        &self,
        among: &[Occurrence],
        event: EventId,
        from: i128,
        to: Option<i128>,
    ) -> Option<Interval> {
        let window = Window { from, to };
        let sure =
            among.iter().filter(|it| it.event == event && it.provisos.is_empty()).map(|it| it.time);
        sure.filter(|it| window.contains(it.earliest) && window.contains(it.latest))
            .min_by_key(|it| it.latest)
    }

    fn first_listed(&self, event: EventId, from: i128, to: Option<i128>) -> Option<i128> {
        self.first(&self.seen[..self.listed], event, from, to).map(|it| it.latest)
    }

    /// The state with the values that are given at a time, and those of `read` that are not.
    fn given(&self, mut read: Vec<MeasureId>, time: Interval) -> (State, Vec<MeasureId>) {
        let mut state = State::default();
        for (&measure, &value) in
            self.step_time(time).iter().flat_map(|it| &self.scenario.steps[it].measures)
        {
            state.set(measure, value);
            read.retain(|&other| other != measure);
        }
        (state, read)
    }

    fn step_time(&self, time: Interval) -> Option<Time> {
        time.exact()?.try_into().ok().filter(|time| self.scenario.steps.contains_key(time))
    }

    fn truth_as_given(&self, condition: &Condition, time: Interval) -> Option<bool> {
        let (parts, decisive) = match &condition.kind {
            ConditionKind::Not(inner) => return self.truth_as_given(inner, time).map(|it| !it),
            ConditionKind::All(parts) => (parts, false),
            ConditionKind::Any(parts) => (parts, true),
            _ => {
                let (mut read, reader) = (Vec::new(), Reader::default());
                condition.add_measures(&mut read);
                let (state, unknowns) = self.given(read, time);
                let truth = reader.holds(condition, &state);
                return (unknowns.is_empty() && !reader.overflowed()).then_some(truth);
            }
        };
        let truths = parts.iter().map(|part| self.truth_as_given(part, time)).collect_vec();
        match truths.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!truths.contains(&None)).then_some(!decisive),
        }
    }

    /// The provisos under which a condition has a truth. `None` if it cannot have it.
    fn provided(
        &self,
        provisos: &[Proviso<'s>],
        condition: &'s Condition,
        truth: bool,
        time: Interval,
    ) -> Option<Vec<Proviso<'s>>> {
        let by_relations = || {
            let time = self.step_time(time).filter(|_| !self.spec.relations.is_empty())?;
            [true, false]
                .into_iter()
                .find(|&it| (self.is_ruled_out)(Probe::Holds(condition, !it, time)))
        };
        match self.truth_as_given(condition, time).or_else(by_relations) {
            Some(known) => (known == truth).then(|| provisos.to_vec()),
            None => Some([provisos, &[Proviso::Holds(condition, truth, time)]].concat()),
        }
    }

    fn entry(&self, stage: Stage, event: EventId, context: &Context<'s>) -> Entry<'s> {
        let unknowns = context.provisos.iter().flat_map(|proviso| {
            let &Proviso::Holds(condition, _, time) = proviso else { return Vec::new() };
            let mut read = Vec::new();
            condition.add_measures(&mut read);
            self.given(read, time).1
        });
        Entry {
            stage,
            event,
            reason: context.reason,
            duty: None,
            start: context.start,
            opens: context.start,
            closes: Some(context.start),
            provisos: context.provisos.clone(),
            alternatives: context.alternatives.clone(),
            unknowns: unknowns.unique().collect(),
            has_unknown_limit: false,
        }
    }

    fn add(
        &mut self,
        stage: Stage,
        event: EventId,
        reason: Reason,
        start: Interval,
        provisos: Vec<Proviso<'s>>,
    ) {
        if stage == Stage::TakenAsDone {
            self.occur(event, start, &provisos);
        }
        let context = Context { reason, start, provisos, alternatives: Vec::new() };
        self.outlook.entries.push(self.entry(stage, event, &context));
    }

    fn add_caused(&mut self) {
        for (index, relation) in self.spec.relations.iter().enumerate() {
            let RelationKind::Causation(event, condition) = &relation.kind else { continue };
            for time in self.scenario.steps.keys().map(|&time| Interval::at(time)) {
                if self.first_listed(event.id, time.earliest, Some(time.latest)).is_none()
                    && let Some(provisos) = self.provided(&[], condition, true, time)
                {
                    let reason = Reason::Relation(RelationId::new(index));
                    self.add(Stage::TakenAsDone, event.id, reason, time, provisos);
                }
            }
        }
    }

    fn add_guards(&mut self) {
        let now = Interval::at(self.end);
        for (index, rule) in self.spec.rules.iter().enumerate().filter(|(_, rule)| rule.is_guard) {
            let condition = rule.trigger.condition.as_ref();
            if let Some(provisos) =
                condition.map_or(Some(Vec::new()), |it| self.provided(&[], it, true, now))
            {
                let reason = Reason::Guard(RuleId::new(index));
                self.add(Stage::Forbidden, rule.trigger.event.id, reason, now, provisos);
            }
        }
    }

    fn fire(&mut self, occurrence: &Occurrence<'s>) {
        let Occurrence { event, time, ref provisos } = *occurrence;
        let rules = self.spec.rules.iter().enumerate();
        for (index, rule) in rules.filter(|(_, it)| !it.is_guard && it.trigger.event.id == event) {
            let condition = rule.trigger.condition.as_ref();
            let provisos = condition
                .map_or(Some(provisos.clone()), |it| self.provided(provisos, it, true, time));
            if let Some(provisos) = provisos {
                let reason = Reason::Firing(RuleId::new(index), time);
                self.follow(
                    &rule.response,
                    Context { reason, start: time, provisos, alternatives: Vec::new() },
                );
            }
        }
        for (index, relation) in self.spec.relations.iter().enumerate() {
            if let RelationKind::HappenBefore(earlier, later) = &relation.kind
                && later.id == event
                && time.latest > 0
                && self.first(&self.seen, earlier.id, 0, Some(time.latest - 1)).is_none()
            {
                let before = Interval { earliest: 0, latest: time.latest - 1 };
                let reason = Reason::Relation(RelationId::new(index));
                self.add(Stage::TakenAsDone, earlier.id, reason, before, provisos.clone());
            }
        }
    }

    fn follow(&mut self, response: &'s Response, mut context: Context<'s>) {
        match response {
            Response::Duty(duty) => self.follow_duty(duty, context),
            Response::Choice(ways)
                if ways.iter().any(|way| self.is_settled(way, context.start)) => {}
            Response::Choice(ways) => {
                let open =
                    ways.iter().filter(|way| !self.is_closed(way, context.start)).collect_vec();
                for &way in &open {
                    let mut context = context.clone();
                    context.alternatives.extend(open.iter().filter(|&&it| !std::ptr::eq(it, way)));
                    self.follow(way, context);
                }
            }
            Response::Defeasible { default, defeaters } => {
                for defeater in defeaters.iter().rev() {
                    let with = |truth| {
                        self.provided(&context.provisos, &defeater.condition, truth, context.start)
                    };
                    let (holding, failing) = (with(true), with(false));
                    if let Some((provisos, response)) = holding.zip(defeater.response.as_ref()) {
                        self.follow(response, Context { provisos, ..context.clone() });
                    }
                    let Some(provisos) = failing else { return };
                    context.provisos = provisos;
                }
                self.follow(default, context);
            }
        }
    }

    /// When a window opens and closes, or the measures that it would take to tell.
    fn window(
        &self,
        duty: &Duty,
        start: Interval,
    ) -> Result<(Interval, Option<Interval>), Vec<MeasureId>> {
        let (mut read, reader) = (Vec::new(), Reader::default());
        duty.limit.durations().for_each(|it| it.seconds.add_measures(&mut read));
        let (state, unknowns) = self.given(read, start);
        let Window { from, to } = reader.window(&duty.limit, &state);
        let later = |by: i128| Interval {
            earliest: start.earliest.saturating_add(by),
            latest: start.latest.saturating_add(by),
        };
        if unknowns.is_empty() && !reader.overflowed() {
            Ok((later(from), to.map(later)))
        } else {
            Err(unknowns)
        }
    }

    /// Whether what is listed is enough to meet a way of an `else`.
    fn is_settled(&self, way: &Response, start: Interval) -> bool {
        let Response::Duty(duty) = way else { return false };
        let Ok((opens, closes)) = self.window(duty, start) else { return false };
        let is_listed =
            |event, from| self.first_listed(event, from, closes.map(|it| it.earliest)).is_some();
        match duty.kind {
            DutyKind::Demand => {
                is_listed(duty.event.id, opens.latest)
                    || duty.until.is_some_and(|it| is_listed(it.id, start.latest))
            }
            DutyKind::Prohibition => {
                closes.is_some_and(|it| it.latest < self.end)
                    && !is_listed(duty.event.id, opens.earliest)
            }
        }
    }

    /// Whether a way of an `else` has failed for good.
    fn is_closed(&self, way: &Response, start: Interval) -> bool {
        matches!(way, Response::Duty(duty) if duty.fallback.is_none() && self.failure(duty, start).is_some())
    }

    /// When a duty is sure to have failed: by a listed event, or as a demand that is past and
    /// cannot have been met.
    fn failure(&self, duty: &Duty, start: Interval) -> Option<Interval> {
        let (opens, closes) = self.window(duty, start).ok()?;
        let is_ended_by = |time| {
            duty.until
                .is_some_and(|it| self.first_listed(it.id, start.earliest, Some(time)).is_some())
        };
        if duty.kind == DutyKind::Prohibition {
            let breach =
                self.first_listed(duty.event.id, opens.latest, closes.map(|it| it.earliest))?;
            return (!is_ended_by(breach)).then(|| Interval::at(breach));
        }
        let due = closes.filter(|it| it.latest <= self.end && !is_ended_by(it.latest))?;
        let window = Window { from: opens.earliest, to: Some(due.latest) };
        (self.is_ruled_out)(Probe::Occurs(duty.event.id, window)).then(|| Interval {
            earliest: due.earliest.max(start.earliest),
            latest: due.latest.max(start.latest),
        })
    }

    fn follow_duty(&mut self, duty: &'s Duty, context: Context<'s>) {
        let (event, start) = (duty.event.id, context.start);
        let stage = if duty.kind == DutyKind::Demand { Stage::Required } else { Stage::Forbidden };
        let mut entry =
            Entry { duty: Some(duty), closes: None, ..self.entry(stage, event, &context) };
        match self.window(duty, start) {
            Ok(window) => (entry.opens, entry.closes) = window,
            Err(unknowns) => {
                entry.unknowns = entry.unknowns.into_iter().chain(unknowns).unique().collect();
                return self.outlook.entries.push(Entry { has_unknown_limit: true, ..entry });
            }
        }
        if let Some(fallback) = &duty.fallback
            && let Some(hand_over) = self.failure(duty, start)
        {
            return self.follow(fallback, Context { start: hand_over, ..context });
        }
        let is_past = entry.closes.is_some_and(|it| it.latest < self.end);
        if stage == Stage::Forbidden {
            let is_empty = entry.closes.is_some_and(|it| it.latest < entry.opens.latest);
            return self.outlook.entries.extend((!is_past && !is_empty).then_some(entry));
        }
        let last = entry.closes.map(|it| it.latest);
        if self
            .first_listed(event, entry.opens.earliest, last)
            .is_some_and(|it| it >= entry.opens.latest || is_past)
            || duty.until.is_some_and(|it| self.first_listed(it.id, start.latest, last).is_some())
        {
            return;
        }
        // What is due at this very instant sets off its own rules now.
        if let Some(latest) =
            last.filter(|&last| is_past || (last, last) == (entry.opens.earliest, self.end))
        {
            let chosen = (!context.alternatives.is_empty()).then_some(Proviso::Chosen(event));
            let provisos = context.provisos.iter().copied().chain(chosen).collect_vec();
            self.occur(
                event,
                Interval { earliest: entry.opens.earliest.min(latest), latest },
                &provisos,
            );
        }
        self.outlook
            .entries
            .push(Entry { stage: if is_past { Stage::TakenAsDone } else { stage }, ..entry });
    }
}
