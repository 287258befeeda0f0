//! What has to be remembered of the past, in order to read conditions second by second.

use std::ptr;

use super::ast::*;
use super::machine::NUMBERS;
use super::moment::Moment;
use super::parts::Parts;
use super::step::Second;
use super::trace::{Events, State};

/// The past before the coming second. Each list is in the order of the recorder's parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    fluents: Vec<bool>,
    /// For each look-back, how many seconds ago its event happened, the latest first. With no
    /// length, only their number matters, and they are all 1.
    ages: Vec<Vec<i64>>,
    /// Whether each condition before `becomes true` held in the latest state.
    edges: Vec<bool>,
}

/// Keeps the memory that some parts need.
pub struct Recorder<'a> {
    spec: &'a Spec,
    parts: Parts<'a>,
    /// For each look-back: how many occurrences can matter, and the greatest length that it can have.
    limits: Vec<(usize, Option<i64>)>,
}

impl<'a> Recorder<'a> {
    pub fn new(spec: &'a Spec, parts: Parts<'a>) -> Self {
        let at_rest = State { time: 0, events: Events::NONE, measures: Default::default() };
        let longest = |length: &Duration| {
            let states =
                spec.valuations(NUMBERS).into_iter().map(|measures| State { measures, ..at_rest });
            let lengths = states.filter(|it| spec.may_have(it)).map(|it| spec.seconds(length, &it));
            lengths.fold(spec.seconds(length, &at_rest), i64::max)
        };
        let limit = |(look_back, number): &(&LookBack, Option<&Number>)| {
            let most = number.map_or(0, |it| spec.whole(it, &at_rest)) + 1;
            (most as usize, look_back.length.as_ref().map(longest))
        };
        Recorder { spec, limits: parts.look_backs.iter().map(limit).collect(), parts }
    }

    pub fn start(&self) -> Memory {
        Memory {
            fluents: self.parts.fluents.iter().map(|&it| self.spec.fluents[it].initially).collect(),
            ages: vec![Vec::new(); self.limits.len()],
            edges: vec![false; self.parts.edges.len()],
        }
    }

    pub fn recall<'m>(&'m self, memory: &'m Memory, state: &'m State) -> Recalled<'m> {
        Recalled { parts: &self.parts, memory, state }
    }

    pub fn after(&self, before: &Memory, second: &Second) -> Memory {
        let mut after = before.clone();
        if let Some(state) = &second.state {
            let now = self.recall(before, state);
            after.fluents = self.parts.fluents.iter().map(|&it| now.is_on(self.spec, it)).collect();
            after.edges = self.parts.edges.iter().map(|it| self.spec.holds(it, &now)).collect();
        }
        for (place, ages) in after.ages.iter_mut().enumerate() {
            let (most, longest) = self.limits[place];
            if longest.is_some() {
                ages.iter_mut().for_each(|age| *age += 1);
            }
            if second.events().has(self.parts.look_backs[place].0.event) {
                ages.insert(0, 1);
            }
            ages.retain(|&age| longest.is_none_or(|it| age <= it));
            ages.truncate(most);
        }
        after
    }
}

/// A state, with the memory of those before it.
pub struct Recalled<'m> {
    parts: &'m Parts<'m>,
    memory: &'m Memory,
    state: &'m State,
}

impl Moment for Recalled<'_> {
    fn state(&self) -> &State {
        self.state
    }

    fn is_on(&self, spec: &Spec, fluent: usize) -> bool {
        let place = self.parts.fluents.iter().position(|&it| it == fluent).expect("it is recorded");
        let has = |events: &[Event]| events.iter().any(|&it| self.state.events.has(it));
        let Fluent { from, until, .. } = &spec.fluents[fluent];
        (self.memory.fluents[place] || has(from)) && !has(until)
    }

    fn count(&self, spec: &Spec, look_back: &LookBack) -> i64 {
        let place = self.parts.look_backs.iter().position(|it| ptr::eq(it.0, look_back));
        let length = look_back.length.as_ref().map(|it| spec.seconds(it, self.state));
        let ages = &self.memory.ages[place.expect("it is recorded")];
        ages.iter().filter(|&&age| length.is_none_or(|it| age <= it)).count() as i64
    }

    fn held_before(&self, _: &Spec, condition: &Condition) -> bool {
        let place = self.parts.edges.iter().position(|&it| ptr::eq(it, condition));
        self.memory.edges[place.expect("it is recorded")]
    }
}
