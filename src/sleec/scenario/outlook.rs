//! What the rules ask at the end of a scenario, found by following each firing forwards.

mod duties;
mod given;
mod priority;
mod recurrence;
mod rises;

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Entry, Inquiry, Interval, Probe, Proviso, Reason, Scenario, Stage};
use crate::sleec::obligation::{Node, Norm};
use crate::sleec::spec::{EventId, RelationId, RelationKind, RuleId, Spec, Ties};
use crate::sleec::trace::{State, Window};

/// Rules that set one another off are followed this far beyond what the scenario lists.
const MOST_ASSUMED: usize = 500;

/// An event that is taken as done can break a prohibition and so start a fallback, which needs
/// another walk. This is the most walks.
const MOST_WALKS: usize = 8;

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
    alternatives: Vec<&'s Node>,
    /// When the last of the other ways of an `else` failed, if one has.
    others_failed: Option<Interval>,
    /// Set for what follows `if overridden`.
    gave_way: Option<Interval>,
}

impl<'s> Context<'s> {
    fn new(reason: Reason, start: Interval, provisos: Vec<Proviso<'s>>) -> Self {
        let (alternatives, others_failed, gave_way) = Default::default();
        Context { reason, start, provisos, alternatives, others_failed, gave_way }
    }
}

struct Walk<'s, 'w> {
    spec: &'s Spec,
    scenario: &'w Scenario,
    ties: Ties<'s>,
    is_ruled_out: &'w dyn Fn(Probe) -> bool,
    /// Whether some trace is known to have the scenario and obey the rules.
    is_possible: bool,
    /// The scenario's own events as states, and the events of which a trace may have more.
    listed_states: &'w [State],
    addable: &'w [EventId],
    end: i128,
    /// The occurrences so far. The first `listed` are the scenario's own and those that they bring.
    seen: Vec<Occurrence<'s>>,
    listed: usize,
    /// The forbidden events that the previous walk found to have happened before the end. Only
    /// those whose rules have an `otherwise` or an `else`, or may give way, are kept.
    breaches: &'w [Occurrence<'s>],
    waiting: VecDeque<Occurrence<'s>>,
    outlook: Outlook<'s>,
}

impl<'s> Outlook<'s> {
    /// `is_ruled_out` says that no trace with the scenario passes a probe; in doubt, it says no.
    pub fn of(
        spec: &'s Spec,
        scenario: &Scenario,
        is_possible: bool,
        is_ruled_out: &dyn Fn(Probe) -> bool,
    ) -> Self {
        let addable = Inquiry { scenario, probe: Probe::Nothing }.addable(spec);
        let listed_states = Vec::from_iter(scenario.steps.iter().map(|(&time, step)| State {
            events: step.events.iter().copied().collect(),
            ..State::at(time)
        }));
        let duties = spec.rules.iter().flat_map(|rule| rule.norm.obligations());
        let yielding = duties.filter(|duty| !duty.is_demand() && duty.may_be_excused);
        let yielding: FxHashSet<_> = yielding.map(|duty| duty.event.id).collect();
        let with_a_way_out = spec.rules.iter().filter(|rule| rule.norm.has_alternatives());
        let duties = with_a_way_out.flat_map(|rule| rule.norm.obligations());
        let forbidden = duties.filter(|duty| !duty.is_demand());
        let forbidden: FxHashSet<_> = forbidden.map(|duty| duty.event.id).collect();
        let (mut breaches, mut walks) = (Vec::new(), 0);
        loop {
            let mut walk = Walk {
                spec,
                scenario,
                ties: Ties::new(spec),
                is_ruled_out,
                is_possible,
                listed_states: &listed_states,
                addable: &addable,
                end: scenario.end().into(),
                seen: Vec::new(),
                listed: usize::MAX,
                breaches: &breaches,
                waiting: VecDeque::new(),
                outlook: Outlook::default(),
            };
            walk.run();
            walks += 1;
            let found = walk.done().filter(|it| forbidden.contains(&it.event));
            let excused = walk.unlisted().filter(|it| yielding.contains(&it.event));
            let found = found.chain(excused).cloned().collect_vec();
            let places =
                |all: &[Occurrence]| all.iter().map(|it| (it.event, it.time)).collect_vec();
            let is_settled = places(&found) == places(&breaches);
            if is_settled || walks == MOST_WALKS {
                walk.outlook.is_partial |= !is_settled;
                return walk.finish();
            }
            breaches = found;
        }
    }
}

impl<'s> Walk<'s, '_> {
    fn run(&mut self) {
        for (&time, step) in &self.scenario.steps {
            step.events.iter().for_each(|&event| self.occur(event, Interval::at(time), &[]));
        }
        self.listed = self.seen.len();
        self.add_caused();
        self.add_rises();
        while let Some(occurrence) = self.waiting.pop_front() {
            self.fire(&occurrence);
        }
        self.add_guards();
    }

    /// What is not listed, and yet is sure to have happened before the end.
    fn done(&self) -> impl Iterator<Item = &Occurrence<'s>> {
        self.unlisted().filter(|it| it.time.latest < self.end)
    }

    /// The same, and what is due at the end itself.
    fn unlisted(&self) -> impl Iterator<Item = &Occurrence<'s>> {
        self.seen[self.listed..].iter().filter(|it| it.provisos.is_empty())
    }

    /// Drops the entries that an event taken as done has ended, and sorts the rest by deadline.
    fn finish(mut self) -> Outlook<'s> {
        let all = std::mem::take(&mut self.outlook.entries);
        let still_open = all.iter().filter(|entry| !self.is_over(entry));
        let mut entries = still_open.map(|entry| self.hedged(entry, &all)).collect_vec();
        self.note_what_stands_in_the_way(&mut entries);
        entries.sort_by_key(|entry| entry.closes.map_or(i128::MAX, |it| it.latest));
        Outlook { entries, ..self.outlook }
    }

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

    fn entry(&self, stage: Stage, event: EventId, context: &Context<'s>) -> Entry<'s> {
        let unknowns = context.provisos.iter().flat_map(|proviso| {
            let &Proviso::Holds(condition, _, time) = proviso else { return Vec::new() };
            self.given(condition.measures(), time).1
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
            is_out_of_time: false,
            in_the_way: Vec::new(),
            is_surely_blocked: false,
            gave_way: context.gave_way,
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
        let context = Context::new(reason, start, provisos);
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
        for (index, rule) in self.spec.rules.iter().enumerate() {
            let Norm::Guard(duty) = &rule.norm else { continue };
            let condition = rule.trigger.condition.as_ref();
            if let Some(provisos) =
                condition.map_or(Some(Vec::new()), |it| self.provided(&[], it, true, now))
            {
                let reason = Reason::Guard(RuleId::new(index));
                self.add(Stage::Forbidden, duty.event.id, reason, now, provisos);
            }
        }
    }

    fn fire(&mut self, occurrence: &Occurrence<'s>) {
        let Occurrence { event, time, ref provisos } = *occurrence;
        let rules = self.spec.rules.iter().enumerate();
        for (index, rule) in rules.filter(|(_, it)| it.trigger.is_on(event)) {
            // A guard is listed by `add_guards`, whether its event happens or not.
            if rule.is_guard() && !rule.norm.may_give_way() {
                continue;
            }
            let condition = rule.trigger.condition.as_ref();
            let provisos = condition
                .map_or(Some(provisos.clone()), |it| self.provided(provisos, it, true, time));
            if let Some(provisos) = provisos {
                let context =
                    Context::new(Reason::Firing(RuleId::new(index), time), time, provisos);
                match &rule.norm {
                    Norm::Response(response) => self.follow(response, context),
                    Norm::Guard(duty) => _ = self.give_way(duty, &context, time),
                }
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

    fn follow(&mut self, response: &'s Node, mut context: Context<'s>) {
        match response {
            Node::One(duty) => self.follow_duty(duty, context),
            Node::AnyOf(ways) if ways.iter().any(|way| self.is_settled(way, context.start)) => {}
            Node::AnyOf(ways) => {
                let open =
                    ways.iter().filter(|way| !self.is_closed(way, context.start)).collect_vec();
                let failure = |way: &'s Node| match way {
                    Node::One(duty) if duty.fallback.is_none() && duty.may_be_excused => {
                        Some((duty, self.failure(duty, context.start)?))
                    }
                    _ => None,
                };
                let failed = ways.iter().filter_map(failure).collect_vec();
                let times = failed.iter().map(|it| it.1).chain(context.others_failed);
                context.others_failed = times.reduce(Interval::max);
                if let Some(&(duty, time)) = failed.iter().max_by_key(|it| it.1.latest)
                    && failed.len() == ways.len()
                {
                    self.give_way(duty, &context, time);
                }
                for &way in &open {
                    let mut context = context.clone();
                    context.alternatives.extend(open.iter().filter(|&&it| !std::ptr::eq(it, way)));
                    self.follow(way, context);
                }
            }
            Node::Defeasible { default, defeaters } => {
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
}
