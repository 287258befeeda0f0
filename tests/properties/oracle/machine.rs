//! A specification as a finite machine. Each rule has numbered states and a table of steps, which
//! is filled as it is used. The relations together have one more.

use std::hash::Hash;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ast::*;
use super::firing::Wait;
use super::parts::Parts;
use super::step::{History, Progress, RelationStepper, Second, Stepper};
use super::trace::{Events, State, Valuation};

const MOST_RULES: usize = 7;
/// Wider than any threshold that a generated condition has.
pub const NUMBERS: RangeInclusive<i64> = -40..=40;
const MOST_STEPS: usize = 4_000_000;
const MOST_STATES_OF_A_RULE: usize = 3_000;

/// The specification has too many states to visit them all.
#[derive(Debug)]
pub struct TooLarge;

/// The state of the relations, and of each rule that is being followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    history: u16,
    rules: [u16; MOST_RULES],
}

/// Stands for the state of a rule that is not followed.
const LEFT_OUT: u16 = u16::MAX;

impl Node {
    /// Nothing has happened yet.
    pub fn start(rules: &[usize]) -> Node {
        Node { history: 0, rules: [0; MOST_RULES] }.only(rules)
    }

    pub fn only(self, rules: &[usize]) -> Node {
        let mut cut = Node { rules: [LEFT_OUT; MOST_RULES], ..self };
        rules.iter().for_each(|&rule| cut.rules[rule] = self.rules[rule]);
        cut
    }

    /// Each rule that is followed, with its state.
    fn followed(self) -> impl Iterator<Item = (usize, u16)> {
        self.rules.into_iter().enumerate().filter(|it| it.1 != LEFT_OUT)
    }
}

/// A second, as the column that it takes in each table.
#[derive(Clone, Copy)]
pub struct Move {
    history: u16,
    rules: [u16; MOST_RULES],
}

/// Numbers things in the order in which they are first seen.
pub struct Numbered<T> {
    pub all: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub fn of(first: impl IntoIterator<Item = T>) -> Self {
        let mut numbered = Numbered { all: Vec::new(), numbers: FxHashMap::default() };
        for it in first {
            numbered.number(it);
        }
        numbered
    }

    pub fn number(&mut self, it: T) -> usize {
        *self.numbers.entry(it).or_insert_with_key(|it| {
            self.all.push(it.clone());
            self.all.len() - 1
        })
    }
}

/// All that some items can tell of a second.
type View = (Events, Events, Option<Vec<i64>>, bool);

struct Table<'a, S> {
    parts: Parts<'a>,
    states: Numbered<S>,
    /// Seconds with one view share a column.
    views: Numbered<View>,
    columns: Vec<Second>,
    /// By state and column: the next state if it was worked out, which is `None` for a failure.
    steps: Vec<Vec<Option<Option<u16>>>>,
}

impl<'a, S: Clone + Eq + Hash> Table<'a, S> {
    fn new(parts: Parts<'a>, start: S) -> Self {
        let (states, views) = (Numbered::of([start]), Numbered::of([]));
        Table { parts, states, views, columns: Vec::new(), steps: vec![Vec::new()] }
    }

    fn column(&mut self, spec: &Spec, second: Second) -> u16 {
        let untils = self.parts.simples.iter().filter_map(|it| it.until).collect();
        let readings = second.state.map(|state| self.parts.readings(spec, &state));
        let events = second.events() & self.parts.events;
        let column = self.views.number((events, second.ends & untils, readings, second.is_open));
        self.columns.resize(self.views.all.len(), second);
        column.try_into().expect("few columns")
    }

    #[inline]
    fn step(
        &mut self,
        state: u16,
        column: u16,
        how: impl Fn(&S, &Second) -> Option<S>,
    ) -> Option<u16> {
        let (state, column) = (usize::from(state), usize::from(column));
        if let Some(&Some(known)) = self.steps[state].get(column) {
            return known;
        }
        let next = how(&self.states.all[state], &self.columns[column]);
        let next = next.map(|it| self.states.number(it).try_into().expect("few states"));
        self.steps.resize(self.states.all.len(), Vec::new());
        self.steps[state].resize(self.columns.len(), None);
        self.steps[state][column] = Some(next);
        next
    }
}

pub struct Machine<'a> {
    pub spec: &'a Spec,
    rules: Vec<(Stepper<'a>, Table<'a, Progress>)>,
    relations: (RelationStepper<'a>, Table<'a, History>),
    /// By rule and state: whether a trace may end there.
    endings: FxHashMap<(usize, u16), bool>,
    steps: usize,
}

impl<'a> Machine<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let rule = |rule| {
            let stepper = Stepper::new(spec, rule);
            let table = Table::new(Parts::with_higher(spec, &[Item::Rule(rule)]), stepper.start());
            (stepper, table)
        };
        let stepper = RelationStepper::new(spec);
        let table = Table::new(Parts::of(spec, spec.relation_items()), stepper.start());
        let rules = (0..spec.rules.len()).map(rule).collect();
        Machine { spec, rules, relations: (stepper, table), endings: Default::default(), steps: 0 }
    }

    pub fn prepare(&mut self, second: Second) -> Move {
        let mut rules = [0; MOST_RULES];
        for (rule, (_, table)) in self.rules.iter_mut().enumerate() {
            rules[rule] = table.column(self.spec, second);
        }
        Move { history: self.relations.1.column(self.spec, second), rules }
    }

    /// Whether the relations allow the move.
    pub fn allows(&mut self, node: Node, it: &Move) -> bool {
        self.history_after(node, it).is_some()
    }

    fn history_after(&mut self, node: Node, it: &Move) -> Option<u16> {
        let (stepper, table) = &mut self.relations;
        table.step(node.history, it.history, |old, second| stepper.step(old, second))
    }

    /// The next node, unless the move contradicts a relation or leaves a rule that cannot be met.
    pub fn step(&mut self, mut node: Node, it: &Move) -> Option<Node> {
        self.steps += 1;
        node.history = self.history_after(node, it)?;
        for rule in 0..self.rules.len() {
            if node.rules[rule] != LEFT_OUT {
                let (stepper, table) = &mut self.rules[rule];
                node.rules[rule] =
                    table.step(node.rules[rule], it.rules[rule], |old, second| {
                        stepper.step(old, second)
                    })?;
            }
        }
        Some(node)
    }

    /// Every search calls this for each node that it visits.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        let is_small = self.steps < MOST_STEPS
            && self.relations.1.steps.len() < MOST_STATES_OF_A_RULE
            && self.rules.iter().all(|(_, table)| table.steps.len() < MOST_STATES_OF_A_RULE);
        is_small.then_some(()).ok_or(TooLarge)
    }

    /// Whether `state` fires the rule, if it comes after `node`.
    pub fn fires(&self, node: Node, rule: usize, state: &State) -> bool {
        let (stepper, table) = &self.rules[rule];
        stepper.fires(&table.states.all[usize::from(node.rules[rule])], state)
    }

    /// Whether a trace that ends at `node` obeys the rules.
    pub fn may_end(&mut self, node: Node) -> bool {
        node.followed().all(|(rule, state)| {
            let (stepper, table) = &self.rules[rule];
            let may_end = || stepper.may_end(&table.states.all[usize::from(state)]);
            *self.endings.entry((rule, state)).or_insert_with(may_end)
        })
    }

    /// The firings that wait for a demand with no deadline, each with its rule.
    pub fn waits(&self, node: Node) -> impl Iterator<Item = (usize, Wait)> {
        node.followed().flat_map(|(rule, state)| {
            let (stepper, table) = &self.rules[rule];
            stepper
                .waits(&table.states.all[usize::from(state)])
                .into_iter()
                .map(move |it| (rule, it))
        })
    }
}

/// Every state, but with one value for all those of a measure that nothing tells apart.
///
/// It fails if a duration grows with a number that no invariant bounds, or if the rules cannot be
/// followed second by second.
pub fn states(spec: &Spec) -> Result<Vec<State>, TooLarge> {
    if spec.needs_foresight() {
        return Err(TooLarge);
    }
    let parts = Parts::of(spec, spec.rule_items().chain(spec.relation_items()));
    let readings = |measures: Valuation| {
        let state = State { time: 0, events: Events::NONE, measures };
        spec.may_have(&state).then(|| parts.readings(spec, &state))
    };
    let mut valuations = spec.valuations(NUMBERS);
    for (measure, &sort) in spec.measures.iter().enumerate() {
        let effect = |value: i64| {
            valuations
                .iter()
                .filter(|it| it[measure] == value)
                .map(|&it| readings(it))
                .collect_vec()
        };
        let (least, most) = NUMBERS.into_inner();
        let is_bounded = || effect(least) == effect(least + 1) && effect(most) == effect(most - 1);
        if sort == Sort::Numeric && !is_bounded() {
            return Err(TooLarge);
        }
        let values = sort.values(NUMBERS).into_iter().sorted_by_key(|value| value.abs());
        let kept = values.unique_by(|&value| effect(value)).collect_vec();
        valuations.retain(|it| kept.contains(&it[measure]));
    }
    valuations.retain(|&it| readings(it).is_some());
    Ok(spec.states(valuations))
}
