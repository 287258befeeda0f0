//! What a play makes of states and counts, and where rules give way in it.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Telling;
use crate::analysis::explain::past::PastValue;
use crate::analysis::explain::priority::GivingWay;
use crate::analysis::explain::{Row, last_second};
use crate::sleec::obligation::Standing;
use crate::sleec::spec::{Condition, ConditionKind, EventRef, Past};
use crate::sleec::trace::{Ending, Reader, State, Time, Trace};

/// The most states of a play that are replayed. A longer one is told without this detail.
const MOST_STATES: usize = 2000;

impl Telling<'_> {
    /// The play as a trace. Of a phase without events it has only the ends, and the `wanted` seconds.
    fn trace(&self, wanted: &BTreeSet<Time>) -> Option<Trace> {
        let states = self.play.phases.iter().flat_map(|phase| {
            let (first, last) = (phase.state.time, phase.state.time + phase.seconds - 1);
            let times = match phase.state.events.is_empty() {
                true => [first]
                    .into_iter()
                    .chain(wanted.range(first..=last).copied())
                    .chain([last])
                    .dedup()
                    .collect_vec(),
                false => (first..=last).take(MOST_STATES + 1).collect(),
            };
            times.into_iter().map(|time| State { time, ..phase.state.clone() })
        });
        let states = states.take(MOST_STATES + 1).collect_vec();
        (states.len() <= MOST_STATES).then_some(Trace { states })
    }

    /// The states and counts that the guards of the core read.
    fn guarded_pasts(&self) -> impl Iterator<Item = &Condition> {
        let guards =
            self.core.rules.iter().map(|&it| &self.explainer.spec[it]).filter(|it| it.is_guard());
        let atoms = guards.flat_map(|it| &it.trigger.condition).flat_map(Condition::atoms);
        atoms.filter(|it| it.reads_the_past())
    }

    /// Their values in the last second.
    pub(super) fn last_past_values(&self) -> Vec<PastValue> {
        let states = self.trace(&BTreeSet::new()).unwrap_or_default().states;
        let value = |atom| self.explainer.past_value(atom, states.last()?, &Reader::of(&states));
        self.guarded_pasts().filter_map(value).unique().collect()
    }

    /// The events that would change those states from what they are in the end.
    pub(super) fn state_changes(&self) -> Vec<EventRef> {
        let states = self.play.phases.iter().map(|it| it.state.clone()).collect_vec();
        let changes = self.guarded_pasts().filter_map(|atom| {
            let ConditionKind::Past(Past::Fluent(fluent)) = &atom.kind else { return None };
            let holds = Reader::of(&states).holds(atom, states.last()?);
            Some(if holds { &fluent.until } else { &fluent.from })
        });
        changes.flatten().copied().collect()
    }

    /// Adds the first time that each rule of the core gives way to another.
    pub(super) fn add_giving_way(&self, rows: &mut Vec<Row>) -> Option<()> {
        let (spec, replayer) = (self.explainer.spec, &self.explainer.replayer);
        let yielding = self.core.rules.iter().copied().filter(|&it| spec[it].norm.may_give_way());
        let yielding = yielding.collect_vec();
        // A count can become true in a second that the trace leaves out.
        let involved = yielding.iter().flat_map(|&it| spec.superiors(it).into_iter().chain([it]));
        let mut rises =
            involved.filter_map(|it| spec[it].trigger.rising()).flat_map(Condition::pasts);
        (!yielding.is_empty() && rises.all(|it| it.as_count().is_none())).then_some(())?;
        // Each failure needs a state, in which a fallback starts or a higher guard is read.
        let mut wanted = BTreeSet::new();
        loop {
            let trace = self.trace(&wanted)?;
            let replay = replayer.replay(&trace, Ending::Closed);
            let duties = replay
                .rules_in_play()
                .flat_map(|it| replay.courses(it))
                .flat_map(|it| it.obligations);
            let failures = duties.filter_map(|it| match it.standing {
                Standing::Failed(time) => Time::try_from(time).ok(),
                _ => None,
            });
            let known = wanted.len();
            wanted.extend(failures.filter(|&it| it <= last_second(self.play)));
            if wanted.len() == known {
                // With an open ending, no demand has failed that may yet be met.
                let mut trace = trace.clone();
                trace.states.push(State::at(trace.end().checked_add(1)?));
                let all = GivingWay::all(&replayer.replay(&trace, Ending::Open)).into_iter();
                let own =
                    all.filter(|it| yielding.contains(&it.rule) && it.time < trace.end().into());
                for it in own.unique_by(|it| (it.rule, it.to.clone())) {
                    self.explainer.add_giving_way(rows, &it, true);
                }
                return Some(());
            }
        }
    }
}
