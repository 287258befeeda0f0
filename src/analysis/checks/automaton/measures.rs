//! Sorts the values of measures into the few classes that conditions can tell apart.

use itertools::Itertools;

use super::work::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::findings::Cause;
use crate::analysis::checks::question::Scope;
use crate::analysis::checks::shrink::shrink;
use crate::base::source::Span;
use crate::base::unknown::Undecided;
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, Limit, MeasureId, MeasureKind, Moment, Number, Spec,
};
use crate::sleec::trace::{Reader, State, Trace};

const MOST_CLASSES: usize = 256;

/// What a query to the solver counts as.
const WORK_PER_QUERY: usize = 2000;

/// Measures that some atom or window reads together.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub measures: Vec<MeasureId>,
    atoms: Vec<Condition>,
    /// A state for each way in which the atoms can come out.
    pub classes: Vec<State>,
}

#[derive(Default)]
pub(super) struct Groups {
    pub all: Vec<Group>,
    /// For each measure that a window reads, the condition that it has a value with no class of its
    /// own.
    unsampled: Vec<Condition>,
}

fn condition(kind: ConditionKind) -> Condition {
    Condition { kind, span: Span::default() }
}

fn compare(left: &Number, comparison: Comparison, right: &Number) -> Condition {
    condition(ConditionKind::Compare(left.clone(), comparison, right.clone()))
}

/// Whether the relations let a window end before it starts. In doubt, they do.
pub(crate) fn may_be_empty(limit: &Limit, engine: &Engine) -> bool {
    let Limit::Within { from, to, .. } = limit else { return limit.is_measured() };
    if !limit.is_measured() {
        let window = Reader::default().window(limit, &State::default());
        return !window.contains(window.from);
    }
    let starts = from.iter().map(|it| &it.seconds).chain([&Number::Constant(0)]);
    let is_empty = starts.map(|start| compare(&to.seconds, Comparison::Less, start)).collect();
    can_hold(&condition(ConditionKind::Any(is_empty)), engine) != Ok(false)
}

fn can_hold(condition: &Condition, engine: &Engine) -> Result<bool, Undecided> {
    let moment = Moment { event: None, conditions: vec![(condition, true)] };
    Ok(engine.reach(&moment, Scope::Rules(&[]))?.is_some())
}

impl Groups {
    /// The group of these measures, for which it merges those that hold any of them.
    fn joining(&mut self, measures: Vec<MeasureId>) -> &mut Group {
        let mut joined = Group::default();
        let shares = |group: &mut Group| group.measures.iter().any(|it| measures.contains(it));
        for group in self.all.extract_if(.., shares) {
            joined.measures.extend(group.measures);
            joined.atoms.extend(group.atoms);
        }
        joined.measures = joined.measures.into_iter().chain(measures).sorted().dedup().collect();
        self.all.push(joined);
        let last = self.all.len() - 1;
        &mut self.all[last]
    }

    pub fn add_condition(&mut self, condition: &Condition) {
        for atom in condition.atoms() {
            let mut read = Vec::new();
            atom.add_measures(&mut read);
            if !read.is_empty() && !matches!(atom.kind, ConditionKind::Past(_)) {
                self.joining(read).atoms.push(atom.clone());
            }
        }
    }

    /// Adds the ends of a window. Each class then fixes whether the window is empty and whether it
    /// ends at once, and a few values of its measures, `long` among them, get a class of their own.
    pub fn add_window(&mut self, ends: &[&Number], long: i64, engine: &Engine) {
        let mut read = Vec::new();
        ends.iter().for_each(|end| end.add_measures(&mut read));
        let read = read.into_iter().unique().collect_vec();
        if read.is_empty() {
            return;
        }
        let zero = &Number::Constant(0);
        let pairs = ends.iter().map(|&end| (end, zero)).chain(ends.iter().copied().tuple_windows());
        let signs = pairs.cartesian_product([Comparison::Less, Comparison::Equal]);
        let mut atoms = signs.map(|((a, b), sign)| compare(a, sign, b)).collect_vec();
        for &measure in &read {
            let values = match &engine.spec[measure].kind {
                MeasureKind::Scale(levels) => (0..levels.len() as i64).collect(),
                _ if read.len() == 1 => vec![-1, 0, 1, 2, 3, long],
                _ => vec![0, 1, long],
            };
            let is =
                |it| compare(&Number::Measure(measure), Comparison::Equal, &Number::Constant(it));
            let samples = values.into_iter().map(is).collect_vec();
            let is_sampled = Box::new(condition(ConditionKind::Any(samples.clone())));
            self.unsampled.push(condition(ConditionKind::Not(is_sampled)));
            atoms.extend(samples);
        }
        self.joining(read).atoms.extend(atoms);
    }

    /// Finds the classes. Says whether a window can have a length that none of them gives it.
    pub fn classify(&mut self, engine: &Engine, work: &Work) -> Result<bool, Undecided> {
        self.all.iter_mut().try_for_each(|group| group.classify(engine, work))?;
        self.all.iter_mut().for_each(|group| group.round_decimals(engine.spec));
        let any = condition(ConditionKind::Any(std::mem::take(&mut self.unsampled)));
        Ok(!any.atoms().is_empty() && can_hold(&any, engine)?)
    }
}

impl Group {
    fn truths(&self, state: &State) -> Result<Vec<bool>, Undecided> {
        let reader = Reader::default();
        let truths = self.atoms.iter().map(|atom| reader.holds(atom, state)).collect();
        if reader.overflowed() { Err(Undecided::Solver) } else { Ok(truths) }
    }

    /// Gives each class the roundest values that it has, since a play shows them.
    fn round_decimals(&mut self, spec: &Spec) {
        if self.measures.iter().any(|&it| spec[it].kind == MeasureKind::Decimal) {
            let rounded = self.classes.iter().flat_map(|class| {
                let truths = self.truths(class);
                let is_in_class = |it: &Trace| self.truths(&it.states[0]) == truths;
                shrink(spec, Trace { states: vec![class.clone()] }, &is_in_class).states
            });
            self.classes = rounded.collect();
        }
    }

    /// The class of the values under which the atoms have these truths.
    pub fn class_where(&self, holds: impl Fn(&Condition) -> Option<bool>) -> Option<usize> {
        let truths = Ok(self.atoms.iter().map(holds).collect::<Option<_>>()?);
        self.classes.iter().position(|class| self.truths(class) == truths)
    }

    /// For one measure that is only compared with constants, values that reach every class.
    fn telling_values(&self, engine: &Engine) -> Option<Vec<i64>> {
        let [measure] = self.measures[..] else { return None };
        let mut values = match &engine.spec[measure].kind {
            MeasureKind::Boolean => return Some(vec![0, 1]),
            MeasureKind::Scale(levels) => return Some((0..levels.len() as i64).collect()),
            MeasureKind::Numeric | MeasureKind::Decimal => vec![0],
        };
        for atom in &self.atoms {
            let (ConditionKind::Compare(Number::Measure(_), _, other)
            | ConditionKind::Compare(other, _, Number::Measure(_))) = &atom.kind
            else {
                return None;
            };
            let it = other.as_fixed_point()?.units;
            values.extend([it, it.checked_add(1)?, it.checked_sub(1)?]);
        }
        Some(values)
    }

    fn classify(&mut self, engine: &Engine, work: &Work) -> Result<(), Undecided> {
        if let Some(values) = self.telling_values(engine) {
            work.spend(values.len() * self.atoms.len())?;
            let states = values.into_iter().map(|value| {
                let mut state = State::default();
                state.set(self.measures[0], value);
                state
            });
            self.classes = states.unique_by(|it| self.truths(it).ok()).collect();
            return self.classes.iter().try_for_each(|it| self.truths(it).map(drop));
        }
        let (mut found, nothing) = (Vec::new(), Cause::default());
        while found.len() <= MOST_CLASSES {
            work.spend(WORK_PER_QUERY + found.len() * self.atoms.len())?;
            let conditions = found.iter().map(|class| (class, false)).collect();
            let moment = Moment { event: None, conditions };
            let Some(mut state) = engine.reach(&moment, Scope::Only(&nothing))? else {
                return Ok(());
            };
            state.measures.retain(|(measure, _)| self.measures.contains(measure));
            let literals = self.atoms.iter().zip(self.truths(&state)?).map(|(atom, truth)| {
                if truth {
                    atom.clone()
                } else {
                    condition(ConditionKind::Not(atom.clone().into()))
                }
            });
            found.push(condition(ConditionKind::All(literals.collect())));
            self.classes.push(State { measures: state.measures, ..State::default() });
        }
        Err(Undecided::Bound)
    }
}
