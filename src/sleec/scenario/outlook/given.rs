//! What a scenario says of the measures and of the past.

use itertools::Itertools;

use super::Walk;
use crate::sleec::scenario::{Interval, Probe, Proviso};
use crate::sleec::spec::{Condition, ConditionKind, MeasureId, Past};
use crate::sleec::trace::{Reader, State, Time};

impl Condition {
    /// Whether it reads the past, and no measure.
    pub fn is_on_events_alone(&self) -> bool {
        self.reads_the_past() && self.measures().is_empty()
    }
}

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

    /// The truth of a state or a count, if the listed events settle it or the search does.
    fn truth_of_past(&self, condition: &Condition, time: Interval) -> Option<bool> {
        let events = condition.events().collect_vec();
        let ((mut state, unknowns), latest) =
            (self.given(condition.measures(), time), Time::try_from(time.latest).ok()?);
        if events.iter().any(|it| self.addable.contains(it)) {
            time.exact().filter(|_| condition.is_on_events_alone())?;
            return self.truth_by_search(condition, latest);
        }
        // Within a stretch of time, an event may come or a look-back may run out.
        let wears_off = |it: &&Past| it.as_count().is_some_and(|it| it.0.within.is_some());
        let from = if condition.pasts().iter().any(wears_off) { 0 } else { time.earliest };
        let mut times = events.iter().flat_map(|&it| self.scenario.times_of(it));
        if time.exact().is_none() && times.any(|it| (from..=time.latest).contains(&it.into())) {
            return None;
        }
        state.time = latest;
        state.events.extend(self.scenario.steps.get(&latest).iter().flat_map(|it| &it.events));
        let reader = Reader::of(self.listed_states);
        let truth = reader.holds(condition, &state);
        (unknowns.is_empty() && !reader.overflowed()).then_some(truth)
    }

    fn truth_by_search(&self, condition: &Condition, time: Time) -> Option<bool> {
        [true, false]
            .into_iter()
            .find(|&it| (self.is_ruled_out)(Probe::Holds(condition, !it, time)))
    }

    /// The truth of a condition, if the scenario or the relations settle it.
    pub(super) fn truth(&self, condition: &Condition, time: Interval) -> Option<bool> {
        self.truth_as_given(condition, time).or_else(|| {
            let time = self.step_time(time).filter(|_| !self.spec.relations.is_empty())?;
            self.truth_by_search(condition, time)
        })
    }

    fn truth_as_given(&self, condition: &Condition, time: Interval) -> Option<bool> {
        let (parts, decisive) = match &condition.kind {
            ConditionKind::Not(inner) => return self.truth_as_given(inner, time).map(|it| !it),
            ConditionKind::All(parts) => (parts, false),
            ConditionKind::Any(parts) => (parts, true),
            ConditionKind::Past(_) => return self.truth_of_past(condition, time),
            ConditionKind::Same(left, right) if condition.reads_the_past() => {
                return Some(self.truth_as_given(left, time)? == self.truth_as_given(right, time)?);
            }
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
        match self.truth(condition, time) {
            Some(known) => (known == truth).then(|| provisos.to_vec()),
            None => Some([provisos, &[Proviso::Holds(condition, truth, time)]].concat()),
        }
    }
}
