//! The letters that an automaton reads: the events and measures of one second, as Boolean variables.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, Bdds, Vars};
use super::measures::{Group, Groups};
use super::work::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::base::unknown::Undecided;
use crate::sleec::spec::{
    Condition, ConditionKind, EventId, MeasureId, Number, RelationKind, Spec, Trigger,
};
use crate::sleec::trace::{Reader, State, Time};

/// A value for each variable.
pub(crate) type Letter = Vec<bool>;

/// The variable that says that the trace has no state in this second.
const SKIP: u32 = 0;

/// The variables kept free beside those of each rule or relation: a selector, then `PENDING` ones.
const SPARE: usize = 16;

pub(crate) struct Alphabet<'a> {
    pub bdds: Bdds<'a>,
    /// Whether a measured window can have a length that no letter gives it.
    pub is_sampled: bool,
    /// The lengths of time that windows start or end after.
    pub durations: Vec<i64>,
    events: BTreeMap<EventId, u32>,
    /// Each with the first variable of the binary number of its class. A number that is too large
    /// stands for the last class.
    groups: Vec<(Group, u32)>,
    spare: FxHashMap<Link, u32>,
}

/// The conditions of a rule or relation, and the ends of each of its windows.
fn reads(spec: &Spec, member: Link) -> (Vec<&Condition>, Vec<Vec<&Number>>) {
    let id = match member {
        Link::Rule(id) => {
            let rule = &spec[id];
            let defeaters = rule.norm.response().into_iter().flat_map(|it| it.defeaters());
            let conditions = rule.trigger.condition.iter().chain(defeaters.map(|it| &it.condition));
            let windows = rule.norm.obligations().into_iter().map(|it| it.limit.durations());
            let ends = windows.map(|ends| ends.map(|it| &it.seconds).collect());
            return (conditions.collect(), ends.collect());
        }
        Link::Relation(id) => id,
    };
    match &spec[id].kind {
        RelationKind::Witness(..)
        | RelationKind::Equal(..)
        | RelationKind::MutualExclusive(..)
        | RelationKind::HappenBefore(..) => Default::default(),
        RelationKind::Invariant(it)
        | RelationKind::Includes(_, it)
        | RelationKind::Causation(_, it) => (vec![it], Vec::new()),
        RelationKind::HoldsUntil { start, condition, end } => {
            let triggers = [start].into_iter().chain(end);
            (triggers.flat_map(|it| &it.condition).chain([condition]).collect(), Vec::new())
        }
        RelationKind::HoldsFor { start, condition, duration } => {
            (start.condition.iter().chain([condition]).collect(), vec![vec![&duration.seconds]])
        }
    }
}

fn bits(group: &Group) -> usize {
    group.classes.len().next_power_of_two().trailing_zeros() as usize
}

impl<'a> Alphabet<'a> {
    pub fn new(engine: &Engine, members: &[Link], work: &'a Work<'a>) -> Result<Self, Undecided> {
        let (spec, sides, mut groups) = (engine.spec, engine.sides(), Groups::default());
        let (conditions, windows): (Vec<_>, Vec<_>) =
            members.iter().map(|&member| reads(spec, member)).unzip();
        // TODO
        let rules = || members.iter().filter_map(|it| it.rule()).map(|it| &spec[it].norm);
        if conditions.iter().flatten().any(|it| it.reads_the_past())
            || rules().any(|it| {
                it.may_give_way()
                    || it.if_overridden().is_some()
                    || it.obligations().iter().any(|it| it.is_recurring())
            })
        {
            return Err(Undecided::Bound);
        }
        let windows = windows.concat();
        let longest = windows.iter().flatten().filter_map(|it| it.as_constant()).max();
        for condition in conditions.into_iter().flatten() {
            work.spend(condition.atoms().len() * (1 + groups.all.len() / 8))?;
            groups.add_condition(condition);
        }
        let long = longest.unwrap_or(0).max(3).saturating_add(1);
        windows.iter().for_each(|ends| groups.add_window(ends, long, engine));
        let is_sampled = groups.classify(engine, work)?;
        let mut bdds = Bdds::new(work);
        bdds.declare(Vars::SKIP, 1);
        let mut alphabet = Alphabet {
            bdds,
            is_sampled,
            durations: Vec::new(),
            events: BTreeMap::new(),
            groups: Vec::new(),
            spare: FxHashMap::default(),
        };
        // Diagrams stay small when the variables of one rule lie near one another.
        for &member in members {
            let bdds = &mut alphabet.bdds;
            alphabet.spare.insert(member, bdds.declare(Vars::SELECTORS, 1));
            bdds.declare(Vars::PENDING, SPARE - 1);
            let read = member.measures(spec);
            let is_read = |it: &mut Group| it.measures.iter().any(|it| read.contains(it));
            for group in groups.all.extract_if(.., is_read) {
                let mut owners = group.measures.iter().map(|&it| sides.system_sets(it));
                // The system could then answer a number with a number, which classes cannot express.
                let is_system = owners.all_equal_value().map_err(|_| Undecided::Solver)?;
                (!(is_system && is_sampled)).then_some(()).ok_or(Undecided::Solver)?;
                let kind =
                    if is_system { Vars::SYSTEM_MEASURES } else { Vars::ENVIRONMENT_MEASURES };
                let first = bdds.declare(kind, bits(&group));
                alphabet.groups.push((group, first));
            }
            for event in member.events(spec) {
                let is_system = sides.system_does(event);
                let kind = if is_system { Vars::SYSTEM_EVENTS } else { Vars::ENVIRONMENT_EVENTS };
                alphabet.events.entry(event).or_insert_with(|| {
                    bdds.declare(Vars::GIVEN, 1);
                    bdds.declare(kind, 1)
                });
            }
        }
        for ends in &windows {
            let mut read = Vec::new();
            ends.iter().for_each(|it| it.add_measures(&mut read));
            for (_, state) in alphabet.cases(&read) {
                let ends = ends.iter().map(|it| Reader::default().number(it, &state)).collect_vec();
                let lengths = ends.windows(2).map(|it| it[1].saturating_sub(it[0]));
                let all = ends.iter().copied().chain(lengths).filter(|&it| it > 0);
                alphabet.durations.extend(all.map(|it| i64::try_from(it).unwrap_or(i64::MAX)));
            }
        }
        Ok(alphabet)
    }

    pub fn events(&self) -> impl Iterator<Item = EventId> {
        self.events.keys().copied()
    }

    pub fn measures(&self) -> impl Iterator<Item = MeasureId> {
        self.groups.iter().flat_map(|(group, _)| &group.measures).copied()
    }

    pub fn selector(&self, member: Link) -> u32 {
        self.spare[&member]
    }

    /// The variables that are free for what is pending of a member.
    pub fn pending(&self, member: Link) -> std::ops::Range<u32> {
        self.spare[&member] + 1..self.spare[&member] + SPARE as u32
    }

    pub fn has_state(&mut self, truth: bool) -> Bdd {
        self.bdds.literal(SKIP, !truth)
    }

    pub fn happens(&mut self, event: EventId) -> Bdd {
        self.bdds.literal(self.events[&event], true)
    }

    pub fn is_given(&mut self, event: EventId) -> Bdd {
        self.bdds.literal(self.events[&event] - 1, true)
    }

    /// Every event that is given happens.
    pub fn keeps_given(&mut self) -> Bdd {
        self.events().collect_vec().into_iter().fold(Bdd::TRUE, |all, event| {
            let (given, happens) = (self.is_given(event), self.happens(event));
            let kept = self.bdds.implies(given, happens);
            self.bdds.and(all, kept)
        })
    }

    pub fn fires(&mut self, trigger: &Trigger) -> Bdd {
        let holds = trigger.condition.as_ref().map_or(Bdd::TRUE, |it| self.holds(it));
        let happens = trigger.event.map_or(Bdd::TRUE, |it| self.happens(it.id));
        self.bdds.and(happens, holds)
    }

    pub fn holds(&mut self, condition: &Condition) -> Bdd {
        match &condition.kind {
            ConditionKind::Past(_) => Bdd::FALSE,
            ConditionKind::Not(inner) => {
                let inner = self.holds(inner);
                self.bdds.not(inner)
            }
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                let parts = parts.iter().map(|part| self.holds(part)).collect_vec();
                let is_all = matches!(condition.kind, ConditionKind::All(_));
                if is_all { self.bdds.all(parts) } else { self.bdds.any(parts) }
            }
            ConditionKind::Same(left, right) => {
                let (left, right) = (self.holds(left), self.holds(right));
                let opposite = self.bdds.not(right);
                self.bdds.choose(left, right, opposite)
            }
            ConditionKind::Constant(_) | ConditionKind::Measure(_) | ConditionKind::Compare(..) => {
                let mut read = Vec::new();
                condition.add_measures(&mut read);
                let cases = self.cases(&read).into_iter();
                let holding = cases.filter(|(_, state)| Reader::default().holds(condition, state));
                self.bdds.any(holding.map(|(letters, _)| letters))
            }
        }
    }

    /// The classes of the group of these measures, each with its letters and a state that has it.
    pub fn cases(&mut self, read: &[MeasureId]) -> Vec<(Bdd, State)> {
        let is_theirs = |(it, _): &&(Group, u32)| read.iter().any(|one| it.measures.contains(one));
        let Some((group, first)) = self.groups.iter().find(is_theirs) else {
            return vec![(Bdd::TRUE, State::default())];
        };
        let (bdds, mut rest) = (&mut self.bdds, Bdd::TRUE);
        let case = |(class, state): (usize, &State)| {
            let bits = (0..bits(group)).filter(|_| class + 1 < group.classes.len());
            let bits = bits.map(|bit| bdds.literal(first + bit as u32, class >> bit & 1 == 1));
            let bits = bits.collect_vec();
            let letters = bdds.all(bits.into_iter().chain([rest]));
            rest = bdds.and_not(rest, letters);
            (letters, state.clone())
        };
        group.classes.iter().enumerate().map(case).collect()
    }

    /// The state that a letter stands for, with its given events too. `None` if it has no state.
    pub fn state(&self, letter: &Letter, time: Time) -> Option<State> {
        let mut state = State::at(time);
        let is_set = |var: u32| letter[var as usize];
        let events = self.events.iter().filter(|&(_, &var)| is_set(var) || is_set(var - 1));
        state.events.extend(events.map(|(&event, _)| event));
        for (group, first) in &self.groups {
            let class: usize =
                (0..bits(group)).map(|bit| usize::from(is_set(first + bit as u32)) << bit).sum();
            let class = &group.classes[class.min(group.classes.len() - 1)];
            class.measures.iter().for_each(|&(measure, value)| state.set(measure, value));
        }
        (!is_set(SKIP)).then_some(state)
    }

    /// The letter of a state, or with `None` of a second that has no state.
    pub fn letter(&self, state: Option<&State>) -> Result<Letter, Undecided> {
        let mut letter = self.bdds.simplest(Bdd::TRUE).unwrap_or_default();
        letter[SKIP as usize] = state.is_none();
        let Some(state) = state else { return Ok(letter) };
        self.events.iter().for_each(|(&event, &var)| letter[var as usize] = state.has(event));
        for (group, first) in &self.groups {
            let class = group.class_of(state).ok_or(Undecided::Solver)?;
            (0..bits(group)).for_each(|bit| letter[*first as usize + bit] = class >> bit & 1 == 1);
        }
        Ok(letter)
    }
}
