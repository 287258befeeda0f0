//! More traces for one finding, since the smallest is not always the most believable.
//!
//! Each is the smallest trace under a few extra constraints: that an event stay absent, that a
//! defeater apply or not, or that a rule bring an event about.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;

use super::confirm::Confirmation;
use super::engine::{Engine, Reply};
use super::findings::Conflict;
use super::question::{Constraint, Goal, Scope, overruled_by_none};
use crate::analysis::translate::Clash;
use crate::base::source::Span;
use crate::sleec::obligation::Node;
use crate::sleec::spec::{Defeater, DutyKind, EventId, Moment, RuleId};
use crate::sleec::trace::{Ending, Replay, Trace};

/// The most queries for each example that is wanted.
const TRIES_FOR_ONE: usize = 16;

/// What tells examples apart: their events, and the defeaters that apply in them.
#[derive(PartialEq)]
struct Fingerprint(BTreeSet<EventId>, BTreeSet<Span>);

impl Fingerprint {
    fn of(replay: &Replay) -> Self {
        let events = replay.trace.states.iter().flat_map(|state| &state.events).copied();
        let rulings =
            replay.rules_in_play().flat_map(|it| replay.courses(it)).flat_map(|it| it.rulings);
        Fingerprint(events.collect(), rulings.filter_map(|it| Some(it.deciding?.span)).collect())
    }
}

impl<'e> Engine<'e> {
    pub(super) fn more_traces(&self, first: &Trace, goal: Goal, scope: Scope) -> Vec<Trace> {
        self.more_examples(first, Ending::Closed, |constraints| {
            let Ok(Reply::Trace(trace)) = self.ask_with(goal, scope, constraints) else {
                return None;
            };
            Some(self.smallest(trace, goal, scope, constraints))
        })
    }

    pub(super) fn more_situations(&self, conflict: &Conflict) -> Vec<Trace> {
        let rules = &conflict.cause.rules;
        self.more_examples(&conflict.situation, Ending::Open, |constraints| {
            let last_events = &self.last_events(rules);
            let depths = [0, self.opposition().depth(rules)].into_iter().dedup();
            depths.cartesian_product(rules).find_map(|(depth, &root)| {
                let clash = Clash::new(root, rules, depth, last_events);
                let (situation, used) = self.find_clash(&clash, constraints).ok()??;
                match self.confirm_conflict(situation, &used, constraints).ok()? {
                    Confirmation::Conflict(it) if it.cause.rules == *rules => Some(it.situation),
                    _ => None,
                }
            })
        })
    }

    /// Finds traces that differ from the first, trying the smallest sets of constraints first.
    fn more_examples(
        &self,
        first: &Trace,
        ending: Ending,
        find: impl Fn(&[Constraint<'e>]) -> Option<Trace>,
    ) -> Vec<Trace> {
        let (wanted, mut found) = (self.settings.examples.saturating_sub(1), Vec::new());
        if wanted == 0 {
            return found;
        }
        let replay = self.replayer.replay(first, ending);
        let mut seen = vec![Fingerprint::of(&replay)];
        let mut waiting: VecDeque<_> = self.constraints_against(&replay).into();
        for _ in 0..wanted.saturating_mul(TRIES_FOR_ONE) {
            let Some(constraints) = waiting.pop_front().filter(|_| found.len() < wanted) else {
                break;
            };
            let Some(trace) = find(&constraints) else { continue };
            let replay = self.replayer.replay(&trace, ending);
            let fingerprint = Fingerprint::of(&replay);
            if !seen.contains(&fingerprint) {
                seen.push(fingerprint);
                let further = self.constraints_against(&replay).into_iter();
                waiting.extend(further.map(|it| [&constraints[..], &it].concat()));
                found.push(trace.clone());
            }
        }
        found
    }

    /// Sets of constraints that this trace does not meet, each of which may lead to another
    /// example.
    fn constraints_against(&self, replay: &Replay) -> Vec<Vec<Constraint<'e>>> {
        let (spec, mut all) = (self.spec, Vec::new());
        let opposite =
            |moment| Constraint { is_wanted: !Goal::Reach(&moment).is_reached(replay), moment };
        for rule in replay.rules_in_play().sorted().map(|rule| &spec[rule]) {
            let Some(Node::Defeasible { defeaters, .. }) = rule.norm.response() else { continue };
            let firing_with = |defeater: &'e Defeater<Node>, truth| {
                let mut moment = Moment::firing(&rule.trigger);
                moment.conditions.push((&defeater.condition, truth));
                moment
            };
            for (place, defeater) in defeaters.iter().enumerate() {
                let later = &defeaters[place + 1..];
                let constraint = opposite(overruled_by_none(&firing_with(defeater, true), later));
                // The defeater has to decide at every firing. Otherwise the new example could be
                // the old one with one more firing.
                let others = later.iter().map(|it| firing_with(it, true));
                let others = others.chain([firing_with(defeater, false)]);
                let others = others.map(|moment| Constraint { moment, is_wanted: false });
                let others = others.filter(|_| constraint.is_wanted).collect_vec();
                all.push([vec![constraint], others].concat());
            }
        }
        let events = Fingerprint::of(replay).0.into_iter().collect_vec();
        let present = events.iter().map(|&it| Moment { event: Some(it), conditions: Vec::new() });
        let demanding = self.duties().rules(DutyKind::Demand, &events).sorted().dedup();
        let idle = demanding.filter(|&rule: &RuleId| !replay.fires(rule));
        let moments = present.chain(idle.map(|rule| Moment::firing(&spec[rule].trigger)));
        all.extend(moments.map(|moment| vec![opposite(moment)]));
        all
    }
}
