//! What a scenario says of the measures.

use itertools::Itertools;

use super::Walk;
use crate::sleec::scenario::{Interval, Probe, Proviso};
use crate::sleec::spec::{Condition, ConditionKind, MeasureId};
use crate::sleec::trace::{Reader, State, Time};

impl<'s> Walk<'s, '_> {
    /// The state with the values that are given at a time, and those of `read` that are not.
    pub(super) fn given(
        &self,
        mut read: Vec<MeasureId>,
        time: Interval,
    ) -> (State, Vec<MeasureId>) {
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
                let reader = Reader::default();
                let (state, unknowns) = self.given(condition.measures(), time);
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
    pub(super) fn provided(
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
}
