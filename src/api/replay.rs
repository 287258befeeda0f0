//! Replaying a trace that the caller gives by names.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::report::json::{ItemRef, RelationRef, State, Value};
use crate::sleec::spec::{
    Behaviour, EventId, FixedPoint, Item, MeasureId, MeasureKind, RelationId, RuleId, Spec,
};
use crate::sleec::trace::{self, Ending, Outcome, Replayer, Trace};

/// What a specification makes of one trace. Each list is in file order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// The rules that fire at least once.
    pub fired: Vec<ItemRef>,
    /// The rules that the trace breaks.
    pub broken: Vec<ItemRef>,
    /// The rules that it neither obeys nor breaks, because it has no state at the instant at which
    /// a fallback or an `if overridden` takes over, or at which a higher guard has to be read.
    pub undetermined: Vec<ItemRef>,
    /// Each rule that gave way, with each higher rule to which it did.
    pub gave_way: Vec<(ItemRef, ItemRef)>,
    /// The relations that do not hold in it.
    pub broken_relations: Vec<RelationRef>,
    /// The concerns that it shows.
    pub concerns: Vec<ItemRef>,
    /// The purposes that it shows.
    pub purposes: Vec<ItemRef>,
}

impl Replay {
    /// Whether the trace obeys every rule and satisfies every relation.
    pub fn obeys_all(&self) -> bool {
        self.broken.is_empty() && self.undetermined.is_empty() && self.broken_relations.is_empty()
    }
}

/// Why a list of states is not a trace of a specification.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// A time is negative, or no later than the one before.
    #[error("the times of a trace must start at 0 or later and increase from state to state")]
    Disordered,
    /// The specification defines no event of this name.
    #[error("there is no event {0:?}")]
    UnknownEvent(String),
    /// The specification defines no measure of this name.
    #[error("there is no measure {0:?}")]
    UnknownMeasure(String),
    /// The measure of this name is given a value of another type, or a level that it lacks.
    #[error("the measure {0:?} cannot have the value that it is given")]
    WrongValue(String),
    /// A product of measures does not fit in 128 bits.
    #[error("the measures are too large to calculate with")]
    Overflow,
}

pub(super) fn run(spec: &Spec, states: &[State], ending: Ending) -> Result<Replay, TraceError> {
    let trace = resolve(spec, states)?;
    let replayer = Replayer::new(spec);
    let replay = replayer.replay(&trace, ending);
    let shown = |behaviours: &[Behaviour]| {
        let shown = behaviours.iter().filter(|behaviour| replay.shows(behaviour));
        shown.map(|behaviour| ItemRef::new(&behaviour.item)).collect()
    };
    let mut found = Replay {
        broken_relations: ((0..spec.relations.len()).map(RelationId::new))
            .filter(|&relation| !replay.satisfies(relation))
            .map(|relation| RelationRef { line: spec[relation].line })
            .collect(),
        concerns: shown(&spec.concerns),
        purposes: shown(&spec.purposes),
        ..Replay::default()
    };
    for rule in (0..spec.rules.len()).map(RuleId::new).filter(|&rule| replay.fires(rule)) {
        let item = ItemRef::new(&spec[rule].item);
        match replay.outcome_of(rule) {
            Outcome::Met => {}
            Outcome::Broken => found.broken.push(item.clone()),
            Outcome::Neither => found.undetermined.push(item.clone()),
        }
        if spec[rule].norm.may_give_way() {
            let courses = replay.courses(rule).filter(|it| it.gave_way.is_some());
            let higher = courses.flat_map(|it| it.obligations).filter_map(|it| it.excused_by);
            let pair = |higher: RuleId| (item.clone(), ItemRef::new(&spec[higher].item));
            found.gave_way.extend(higher.sorted().dedup().map(pair));
        }
        found.fired.push(item);
    }
    if replay.reader.overflowed() { Err(TraceError::Overflow) } else { Ok(found) }
}

pub(super) fn resolve(spec: &Spec, states: &[State]) -> Result<Trace, TraceError> {
    let events = places(spec.events.iter().map(|event| &event.item));
    let measures = places(spec.measures.iter().map(|measure| &measure.item));
    let mut trace = Trace::default();
    for given in states {
        let mut state = trace::State::at(given.time);
        for name in &given.events {
            let place = events.get(composed(name).as_str());
            state.add(EventId::new(*place.ok_or_else(|| TraceError::UnknownEvent(name.clone()))?));
        }
        for (name, value) in &given.measures {
            let place = measures.get(composed(name).as_str());
            let id =
                MeasureId::new(*place.ok_or_else(|| TraceError::UnknownMeasure(name.clone()))?);
            let number = number_of(value, &spec[id].kind);
            state.set(id, number.ok_or_else(|| TraceError::WrongValue(name.clone()))?);
        }
        trace.states.push(state);
    }
    if trace.is_well_ordered() { Ok(trace) } else { Err(TraceError::Disordered) }
}

fn places<'s>(items: impl Iterator<Item = &'s Item>) -> FxHashMap<&'s str, usize> {
    items.enumerate().map(|(place, item)| (item.name.as_str(), place)).collect()
}

fn number_of(value: &Value, kind: &MeasureKind) -> Option<i64> {
    match (value, kind) {
        (Value::Boolean(truth), MeasureKind::Boolean) => Some(i64::from(*truth)),
        (Value::Number(number), MeasureKind::Numeric) => Some(*number),
        (Value::Number(whole), MeasureKind::Decimal) => FixedPoint::from(*whole).as_millionths(),
        (Value::Decimal(number), MeasureKind::Decimal) => Some(number.millionths()),
        // This is how a very large decimal comes back from JSON.
        (Value::Level(digits), MeasureKind::Decimal) => FixedPoint::parse(digits)?.as_millionths(),
        (Value::Level(name), MeasureKind::Scale(levels)) => {
            let name = composed(name);
            levels.iter().position(|level| *level == name).map(|place| place as i64)
        }
        _ => None,
    }
}

fn composed(name: &str) -> String {
    name.nfc().collect()
}
