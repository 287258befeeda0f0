//! Sets measures so that a condition comes out as wanted, greedily. It may fail where a solver
//! would not, and whatever it builds is evaluated before it is believed.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, MeasureId, MeasureKind, Number, Past, Spec,
};
use crate::sleec::trace::{Reader, State};

/// A state under construction.
#[derive(Clone, Default)]
pub(super) struct PartialState {
    pub state: State,
    /// The measures that an earlier condition relies on, each with the value that it had before.
    fixed: IndexMap<MeasureId, i64, FxBuildHasher>,
    /// Whether every measure is fixed.
    is_frozen: bool,
}

impl PartialState {
    pub fn new(state: State, is_frozen: bool) -> Self {
        PartialState { state, fixed: IndexMap::default(), is_frozen }
    }

    /// The measures that were fixed after the first `from`, and whose values have changed.
    pub fn changed(&self, from: usize) -> impl Iterator<Item = MeasureId> {
        let changed = self.fixed[from..].iter().filter(|&(&id, &old)| self.state.value(id) != old);
        changed.map(|(&measure, _)| measure)
    }

    pub fn fixed_count(&self) -> usize {
        self.fixed.len()
    }

    /// Keeps these measures as they are.
    pub fn keep(&mut self, measures: Vec<MeasureId>) -> bool {
        measures.into_iter().all(|measure| self.fix(measure, self.state.value(measure)))
    }

    fn is_fixed(&self, measure: MeasureId) -> bool {
        self.is_frozen || self.fixed.contains_key(&measure)
    }

    /// Gives a condition this truth without changing any earlier one. Says whether it could.
    pub fn steer(
        &mut self,
        spec: &Spec,
        past: &Reader,
        condition: &Condition,
        truth: bool,
    ) -> bool {
        match &condition.kind {
            ConditionKind::Constant(value) => *value == truth,
            ConditionKind::Measure(measure) => self.fix(*measure, truth.into()),
            ConditionKind::Not(inner) => self.steer(spec, past, inner, !truth),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                if matches!(condition.kind, ConditionKind::All(_)) == truth {
                    parts.iter().all(|part| self.steer(spec, past, part, truth))
                } else {
                    parts.iter().any(|part| self.attempt(|it| it.steer(spec, past, part, truth)))
                }
            }
            ConditionKind::Same(left, right) => [true, false].into_iter().any(|value| {
                self.attempt(|it| {
                    it.steer(spec, past, left, value) && it.steer(spec, past, right, value == truth)
                })
            }),
            ConditionKind::Past(Past::Rises(inner)) if past.held_before(inner, &self.state) => {
                !truth
            }
            ConditionKind::Past(Past::Rises(inner)) => self.steer(spec, past, inner, truth),
            ConditionKind::Past(_) => {
                self.keep(condition.measures()) && past.holds(condition, &self.state) == truth
            }
            ConditionKind::Compare(left, comparison, right) => {
                self.compare(spec, (left, *comparison, right), truth);
                self.keep(condition.measures())
                    && Reader::default().holds(condition, &self.state) == truth
            }
        }
    }

    /// Undoes a change that fails.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.fixed.len();
        let worked = change(self);
        if !worked {
            self.fixed.drain(before..).for_each(|(measure, old)| self.state.set(measure, old));
        }
        worked
    }

    fn fix(&mut self, measure: MeasureId, value: i64) -> bool {
        if self.is_fixed(measure) {
            return self.state.value(measure) == value;
        }
        self.fixed.insert(measure, self.state.value(measure));
        self.state.set(measure, value);
        true
    }

    /// Moves a free measure that stands alone on one side to a value that will do.
    fn compare(&mut self, spec: &Spec, sides: (&Number, Comparison, &Number), truth: bool) {
        let (left, comparison, right) = sides;
        for (own, other, is_left) in [(left, right, true), (right, left, false)] {
            let &Number::Measure(measure) = own else { continue };
            let Ok(other) = i64::try_from(Reader::default().number(other, &self.state)) else {
                continue;
            };
            let will_do = |value: &i64| {
                let is_in_range = match &spec[measure].kind {
                    MeasureKind::Scale(levels) => (0..levels.len() as i64).contains(value),
                    _ => true,
                };
                let order = if is_left { value.cmp(&other) } else { other.cmp(value) };
                is_in_range && comparison.accepts(order) == truth
            };
            let now = self.state.value(measure);
            let values = [now, other, other.saturating_add(1), other.saturating_sub(1)];
            if !self.is_fixed(measure)
                && let Some(value) = values.into_iter().find(will_do)
            {
                self.fix(measure, value);
                return;
            }
        }
    }
}
