//! The letters that an automaton reads: the events and measures of one second, as Boolean variables.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, Bdds, Vars};
use super::measures::{Group, Groups};
use super::member::Member;
use super::signal::{Memory, Signal, Signals};
use super::work::Work;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::base::unknown::Undecided;
use crate::sleec::spec::{
    Condition, ConditionKind, EventId, MeasureId, Number, Past, RelationKind, Spec, Trigger,
};
use crate::sleec::trace::{Reader, State, Time};

/// A value for each variable.
pub(crate) type Letter = Vec<bool>;

/// The variable that says that the trace has no state in this second.
const SKIP: u32 = 0;

/// The variables kept free beside those of each member: a selector, then `PENDING` ones.
const SPARE: usize = 16;

#[derive(Clone)]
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
    spare: FxHashMap<Member, u32>,
    pub signals: Signals<'a>,
    signal_vars: FxHashMap<Signal, u32>,
}

/// The conditions that a rule or relation reads, and the ends of each of its windows.
fn reads(spec: &Spec, link: Link) -> (Vec<&Condition>, Vec<Vec<&Number>>) {
    let (mut conditions, mut windows): (Vec<_>, Vec<Vec<_>>) = match link {
        Link::Rule(id) => {
            let rules =
                [id].into_iter().chain(spec.superiors(id)).map(|it| &spec[it]).collect_vec();
            let duties = rules.iter().flat_map(|it| it.norm.obligations());
            let ends = duties.map(|it| it.limit.durations().map(|it| &it.seconds).collect());
            (rules.iter().flat_map(|it| it.conditions()).collect(), ends.collect())
        }
        Link::Relation(id) => match &spec[id].kind {
            kind @ RelationKind::HoldsFor { duration, .. } => {
                (kind.conditions(), vec![vec![&duration.seconds]])
            }
            kind => (kind.conditions(), Vec::new()),
        },
    };
    for past in conditions.iter().flat_map(|it| it.pasts()).collect_vec() {
        let length = past.as_count().and_then(|it| it.0.within.as_ref());
        windows.extend(length.map(|it| vec![&it.seconds]));
        if let Past::Rises(inner) = past {
            conditions.push(inner);
        }
    }
    (conditions, windows)
}

fn bits(group: &Group) -> usize {
    group.classes.len().next_power_of_two().trailing_zeros() as usize
}

impl<'a> Alphabet<'a> {
    pub fn new(
        engine: &'a Engine,
        members: &[Link],
        work: &'a Work<'a>,
    ) -> Result<Self, Undecided> {
        let (spec, sides, mut groups) = (engine.spec, engine.sides(), Groups::default());
        let (conditions, windows): (Vec<_>, Vec<_>) =
            members.iter().map(|&member| reads(spec, member)).unzip();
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
            signals: Signals::default(),
            signal_vars: FxHashMap::default(),
        };
        // Diagrams stay small when the variables of one rule lie near one another.
        for &member in members {
            let bdds = &mut alphabet.bdds;
            alphabet.spare.insert(member.into(), bdds.declare(Vars::SELECTORS, 1));
            bdds.declare(Vars::PENDING, SPARE - 1);
            let known = alphabet.signals.all.len();
            alphabet.signals.add(spec, member)?;
            work.spend(alphabet.signals.all.len() - known)?;
            for signal in &alphabet.signals.all[known..] {
                alphabet
                    .spare
                    .entry(Member::Memory(signal.memory))
                    .or_insert_with(|| bdds.declare(Vars::PENDING, SPARE));
            }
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
            let new = alphabet.signals.all[known..].iter();
            alphabet.signal_vars.extend(new.map(|&it| (it, bdds.declare(Vars::SIGNALS, 1))));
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

    pub fn selector(&self, member: Member) -> u32 {
        self.spare[&member]
    }

    /// The variables that are free for what is pending of a member.
    pub fn pending(&self, member: Member) -> std::ops::Range<u32> {
        self.spare[&member] + 1..self.spare[&member] + SPARE as u32
    }

    pub fn has_state(&mut self, truth: bool) -> Bdd {
        self.bdds.literal(SKIP, !truth)
    }

    pub fn happens(&mut self, event: EventId) -> Bdd {
        self.bdds.literal(self.events[&event], true)
    }

    /// There is a state, and it has this event.
    pub fn occurs(&mut self, event: EventId) -> Bdd {
        let parts = [self.has_state(true), self.happens(event)];
        self.bdds.all(parts)
    }

    pub fn signal(&mut self, signal: Signal) -> Bdd {
        self.bdds.literal(self.signal_vars[&signal], true)
    }

    pub fn remembers(&mut self, memory: Memory, level: i64) -> Bdd {
        self.signal(self.signals.find(memory, level))
    }

    pub fn set(&self, letter: &mut Letter, signal: Signal, value: bool) {
        letter[self.signal_vars[&signal] as usize] = value;
    }

    fn past(&mut self, past: &Past) -> Bdd {
        match past {
            Past::Fluent(fluent) => self.remembers(Memory::Fluent(fluent), 0),
            Past::Rises(inner) => {
                let (holds, held) = (self.holds(inner), self.remembers(Memory::Before(inner), 0));
                self.bdds.and_not(holds, held)
            }
            Past::Happened(_) | Past::Count(..) => {
                let count = past
                    .as_count()
                    .and_then(|it| Some((Memory::of_count(it.0)?, it.1.counts(it.2))));
                let (memory, (range, is_inside)) =
                    count.expect("the signals were made from these conditions");
                let mut at_least =
                    |level| if level > 0 { self.remembers(memory, level) } else { Bdd::TRUE };
                let (enough, too_many) =
                    (at_least(*range.start()), range.end().checked_add(1).map(at_least));
                let inside = self.bdds.and_not(enough, too_many.unwrap_or(Bdd::FALSE));
                if is_inside { inside } else { self.bdds.not(inside) }
            }
        }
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
            ConditionKind::Past(past) => self.past(past),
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
            let class = &group.classes[class_in(letter, group, *first)];
            class.measures.iter().for_each(|&(measure, value)| state.set(measure, value));
        }
        (!is_set(SKIP)).then_some(state)
    }

    /// The letter of a state, or with `None` of a second that has no state. Its signals are not set.
    pub fn letter(&self, state: Option<&State>) -> Result<Letter, Undecided> {
        let Some(state) = state else {
            let mut letter = self.bdds.simplest(Bdd::TRUE).unwrap_or_default();
            letter[SKIP as usize] = true;
            return Ok(letter);
        };
        let reader = Reader::default();
        self.letter_where(state, |it| {
            Some(reader.holds(it, state)).filter(|_| !reader.overflowed())
        })
    }

    /// The letter with the events of a state, in which conditions on measures have these truths.
    pub fn letter_where(
        &self,
        state: &State,
        holds: impl Fn(&Condition) -> Option<bool>,
    ) -> Result<Letter, Undecided> {
        let mut letter = self.bdds.simplest(Bdd::TRUE).unwrap_or_default();
        self.events.iter().for_each(|(&event, &var)| letter[var as usize] = state.has(event));
        for (group, first) in &self.groups {
            let class = group.class_where(&holds).ok_or(Undecided::Solver)?;
            (0..bits(group)).for_each(|bit| letter[*first as usize + bit] = class >> bit & 1 == 1);
        }
        Ok(letter)
    }

    /// The values that lead from the classes of one letter to those of another.
    pub fn changes(&self, from: &Letter, to: &Letter) -> Vec<(MeasureId, i64)> {
        let values = self.groups.iter().flat_map(|(group, first)| {
            let [old, new] = [from, to].map(|it| class_in(it, group, *first));
            let changed = group.measures.iter().filter(move |_| old != new);
            changed.map(move |&it| (it, group.classes[new].value(it)))
        });
        values.collect()
    }
}

/// The class of a group, whose number starts at the variable `first`.
fn class_in(letter: &Letter, group: &Group, first: u32) -> usize {
    let bits = (0..bits(group)).map(|bit| usize::from(letter[first as usize + bit]) << bit);
    bits.sum::<usize>().min(group.classes.len() - 1)
}
