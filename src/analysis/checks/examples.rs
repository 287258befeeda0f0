//! More traces for one finding, since the smallest is not always the most believable.
//!
//! Each is the smallest under a few twists: that an event stay absent, that a defeater apply or
//! not, or that a rule bring an event about.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;

use super::Conflict;
use super::confirm::Confirmation;
use super::engine::{Engine, Reply};
use super::question::{Goal, Scope};
use super::warnings::overruled_by_none;
use crate::analysis::translate::{Clash, Translation};
use crate::base::source::Span;
use crate::logic::fol::Formula;
use crate::sleec::obligation::Node;
use crate::sleec::spec::{Defeater, DutyKind, EventId, MeasureId, Moment, RuleId, Spec};
use crate::sleec::trace::{Ending, Replay, Trace};

/// The most queries for each example that is wanted.
const TRIES_FOR_ONE: usize = 16;

/// That a trace have such a state, or have none.
#[derive(Clone)]
pub(crate) struct Twist<'s> {
    moment: Moment<'s>,
    is_wanted: bool,
}

impl Twist<'_> {
    pub(super) fn all_hold(twists: &[Twist], replay: &Replay) -> bool {
        twists.iter().all(|it| Goal::Reach(&it.moment).is_reached(replay) == it.is_wanted)
    }

    /// In normal form. `None` if there are no twists.
    pub(super) fn formula(twists: &[Twist], translation: &Translation) -> Option<Formula> {
        let each = twists.iter().map(|it| (&it.moment, it.is_wanted));
        (!twists.is_empty()).then(|| translation.moments(each).normal())
    }

    pub(super) fn add_seeds(
        &self,
        spec: &Spec,
        events: &mut Vec<EventId>,
        read: &mut Vec<MeasureId>,
    ) {
        events.extend(self.moment.event);
        read.extend(Goal::Reach(&self.moment).measures(spec));
    }
}

/// What tells examples apart: their events, and the defeaters that apply in them.
#[derive(PartialEq)]
struct Character(BTreeSet<EventId>, BTreeSet<Span>);

impl Character {
    fn of(replay: &Replay) -> Self {
        let events = replay.trace.states.iter().flat_map(|state| &state.events).copied();
        let rulings =
            replay.rules_in_play().flat_map(|it| replay.courses(it)).flat_map(|it| it.rulings);
        Character(events.collect(), rulings.filter_map(|it| Some(it.deciding?.span)).collect())
    }
}

impl<'e> Engine<'e> {
    pub(super) fn more_traces(&self, first: &Trace, goal: Goal, scope: Scope) -> Vec<Trace> {
        self.more_examples(first, Ending::Closed, |twists| {
            let Ok(Reply::Trace(trace)) = self.ask_twisted(goal, scope, twists) else {
                return None;
            };
            Some(self.smallest_twisted(trace, goal, scope, twists))
        })
    }

    pub(super) fn more_situations(&self, conflict: &Conflict) -> Vec<Trace> {
        let rules = &conflict.cause.rules;
        self.more_examples(&conflict.situation, Ending::Open, |twists| {
            let last_events = &self.last_events(rules);
            let depths = [0, self.opposition().depth(rules)].into_iter().dedup();
            depths.cartesian_product(rules).find_map(|(depth, &root)| {
                let (needed, known, passed_over) = (&[][..], &[][..], &[][..]);
                let clash = Clash {
                    root,
                    rules,
                    depth,
                    last_events,
                    needed,
                    known,
                    passed_over,
                    demands_are_possible: false,
                };
                let (situation, used) = self.find_clash(&clash, twists).ok()??;
                match self.confirm_conflict(situation, &used, twists).ok()? {
                    Confirmation::Conflict(it) if it.cause.rules == *rules => Some(it.situation),
                    _ => None,
                }
            })
        })
    }

    /// Tries the fewest twists first.
    fn more_examples(
        &self,
        first: &Trace,
        ending: Ending,
        find: impl Fn(&[Twist<'e>]) -> Option<Trace>,
    ) -> Vec<Trace> {
        let (wanted, mut found) = (self.settings.examples.saturating_sub(1), Vec::new());
        if wanted == 0 {
            return found;
        }
        let replay = self.replayer.replay(first, ending);
        let mut seen = vec![Character::of(&replay)];
        let mut waiting: VecDeque<_> = self.twists_of(&replay).into();
        for _ in 0..wanted.saturating_mul(TRIES_FOR_ONE) {
            let Some(twists) = waiting.pop_front().filter(|_| found.len() < wanted) else { break };
            let Some(trace) = find(&twists) else { continue };
            let replay = self.replayer.replay(&trace, ending);
            let character = Character::of(&replay);
            if !seen.contains(&character) {
                seen.push(character);
                let further = self.twists_of(&replay).into_iter();
                waiting.extend(further.map(|it| [&twists[..], &it].concat()));
                found.push(trace.clone());
            }
        }
        found
    }

    /// Sets of twists that this trace does not meet.
    fn twists_of(&self, replay: &Replay) -> Vec<Vec<Twist<'e>>> {
        let (spec, mut all) = (self.spec, Vec::new());
        let opposite =
            |moment| Twist { is_wanted: !Goal::Reach(&moment).is_reached(replay), moment };
        for rule in replay.rules_in_play().sorted().map(|rule| &spec[rule]) {
            let Some(Node::Defeasible { defeaters, .. }) = rule.norm.response() else { continue };
            let firing_with = |defeater: &'e Defeater<Node>, truth| {
                let mut moment = Moment::firing(&rule.trigger);
                moment.conditions.push((&defeater.condition, truth));
                moment
            };
            for (place, defeater) in defeaters.iter().enumerate() {
                let later = &defeaters[place + 1..];
                let twist = opposite(overruled_by_none(&firing_with(defeater, true), later));
                // It has to decide at every firing, or one more firing beside the old would do.
                let others = later
                    .iter()
                    .map(|it| firing_with(it, true))
                    .chain([firing_with(defeater, false)]);
                let others = others.map(|moment| Twist { moment, is_wanted: false });
                let others = others.filter(|_| twist.is_wanted).collect_vec();
                all.push([vec![twist], others].concat());
            }
        }
        let events = Character::of(replay).0.into_iter().collect_vec();
        let present = events.iter().map(|&it| Moment { event: Some(it), conditions: Vec::new() });
        let bringers = self.duties().rules(DutyKind::Demand, &events).sorted().dedup();
        let idle = bringers.filter(|&rule: &RuleId| !replay.fires(rule));
        let moments = present.chain(idle.map(|rule| Moment::firing(&spec[rule].trigger)));
        all.extend(moments.map(|moment| vec![opposite(moment)]));
        all
    }
}
