//! Situational conflicts and vacuous rules, decided by visiting every situation.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::*;
use super::machine::{Machine, Move, Node, Numbered, TooLarge, states};
use super::step::Second;
use super::trace::{Events, State, Trace};

/// Tells from which nodes a finite trace can go on to obey the rules.
struct Futures {
    moves: Vec<Move>,
    known: FxHashMap<Node, bool>,
}

impl Futures {
    /// Only `reliable` events count where an `until` waits.
    fn new(machine: &mut Machine, states: &[State], reliable: Events) -> Self {
        let second = |&it: &State| Second { ends: it.events & reliable, ..Second::of(it) };
        let seconds = states.iter().map(second).chain([Second::SKIPPED]);
        Futures {
            moves: seconds.map(|it| machine.prepare(it)).collect(),
            known: Default::default(),
        }
    }

    fn can_obey(&mut self, machine: &mut Machine, start: Node) -> Result<bool, TooLarge> {
        if let Some(&known) = self.known.get(&start) {
            return Ok(known);
        }
        // This is a depth-first search. Each node on the path has the moves that are left to try.
        let mut path = vec![(start, self.moves.iter())];
        let mut seen = FxHashSet::from_iter([start]);
        let mut is_found = machine.may_end(start);
        while !is_found && let Some((node, moves)) = path.last_mut() {
            let Some(it) = moves.next() else {
                path.pop();
                continue;
            };
            let Some(next) = machine.step(*node, it) else { continue };
            if let Some(&known) = self.known.get(&next) {
                is_found = known;
            } else if seen.insert(next) {
                machine.check_size()?;
                is_found = machine.may_end(next);
                path.push((next, self.moves.iter()));
            }
        }
        match is_found {
            true => self.known.extend(path.into_iter().map(|(node, _)| (node, true))),
            false => self.known.extend(seen.into_iter().map(|node| (node, false))),
        }
        Ok(is_found)
    }
}

/// The last state of a situation.
struct Last {
    state: State,
    /// The state as it is, with pending demands counted as met.
    open: Move,
    /// The state with each set of further events.
    completions: Vec<Move>,
}

pub struct Situations<'a> {
    machine: Machine<'a>,
    states: Vec<State>,
    reliable: Events,
    continuations: Futures,
}

/// What the two checks for conflicts must find.
#[derive(Debug)]
pub struct Conflicts {
    pub vacuous: Vec<usize>,
    /// The situational conflicts that hold no other one, each with a situation.
    pub situational: Vec<(Vec<usize>, Trace)>,
}

impl<'a> Situations<'a> {
    /// A continuation may count on the `until` events in `reliable`.
    pub fn new(spec: &'a Spec, reliable: Events) -> Result<Self, TooLarge> {
        let (mut machine, states) = (Machine::new(spec), states(spec)?);
        let continuations = Futures::new(&mut machine, &states, reliable);
        Ok(Situations { machine, states, reliable, continuations })
    }

    fn last(&mut self, state: State) -> Last {
        let open = self.machine.prepare(Second { is_open: true, ..Second::of(state) });
        let larger =
            Events::subsets(self.machine.spec.events).filter(|it| it.includes(state.events));
        let completions =
            larger.map(|events| State { time: 0, events, measures: state.measures }).map(|it| {
                let ends = state.events | (it.events & self.reliable);
                self.machine.prepare(Second { ends, ..Second::of(it) })
            });
        Last { state, open, completions: completions.collect() }
    }

    /// Whether a continuation obeys the rules that `node` follows.
    fn continues(&mut self, node: Node, last: &Last) -> Result<bool, TooLarge> {
        for completion in &last.completions {
            if let Some(next) = self.machine.step(node, completion)
                && self.continuations.can_obey(&mut self.machine, next)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether some continuation of `situation` obeys `rules`.
    pub fn can_continue(&mut self, rules: &[usize], situation: &[State]) -> Result<bool, TooLarge> {
        let (last, past) = situation.split_last().expect("a situation has a state");
        let mut node = Node::start(rules);
        for time in situation[0].time..last.time {
            self.machine.check_size()?;
            let state = past.iter().find(|it| it.time == time);
            let second = self.machine.prepare(state.map_or(Second::SKIPPED, |&it| Second::of(it)));
            node = self.machine.step(node, &second).expect("a situation has broken nothing");
        }
        let last = self.last(*last);
        self.continues(node, &last)
    }

    fn is_minimal_conflict(
        &mut self,
        node: Node,
        last: &Last,
        rules: &[usize],
    ) -> Result<bool, TooLarge> {
        if self.continues(node.only(rules), last)? {
            return Ok(false);
        }
        for &rule in rules {
            if !self.continues(node.only(&without(rules, rule)), last)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn conflicts(&mut self) -> Result<Conflicts, TooLarge> {
        let spec = self.machine.spec;
        let (all, pasts) = (spec.all_rules(), self.pasts()?);
        let mut situational: Vec<(Vec<usize>, Trace)> = Vec::new();
        for state in self.states.clone().into_iter().filter(|it| spec.may_only_fire(&all, it)) {
            let last = self.last(state);
            let mut sets = all.iter().copied().powerset().collect_vec();
            sets.retain(|rules| spec.may_only_fire(rules, &state));
            sets.retain(|rules| !situational.iter().any(|(found, _)| is_subset(found, rules)));
            for (index, &node) in pasts.nodes.iter().enumerate() {
                self.machine.check_size()?;
                if sets.is_empty()
                    || self.machine.step(node, &last.open).is_none()
                    || self.continues(node, &last)?
                {
                    continue;
                }
                let situation = pasts.situation(index, last.state);
                for rules in sets.clone() {
                    if spec.only_fires(&rules, &situation)
                        && self.is_minimal_conflict(node, &last, &rules)?
                    {
                        sets.retain(|other| !is_subset(&rules, other));
                        situational.retain(|(other, _)| !is_subset(&rules, other));
                        situational.push((rules, situation.clone()));
                    }
                }
            }
        }
        situational.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Conflicts { vacuous: self.vacuous(&pasts.nodes)?, situational })
    }

    /// Every node that a trace reaches without breaking a rule of the file.
    fn pasts(&mut self) -> Result<Pasts, TooLarge> {
        let seconds = self.states.iter().map(|&it| Second::of(it)).chain([Second::SKIPPED]);
        let moves = seconds.map(|it| (it.state, self.machine.prepare(it))).collect_vec();
        let mut nodes = Numbered::of([Node::start(&self.machine.spec.all_rules())]);
        let (mut sources, mut index) = (vec![(0, None)], 0);
        while let Some(&node) = nodes.all.get(index) {
            self.machine.check_size()?;
            for (state, it) in &moves {
                if self.machine.step(node, it).is_some_and(|it| nodes.number(it) == sources.len()) {
                    sources.push((index, *state));
                }
            }
            index += 1;
        }
        Ok(Pasts { nodes: nodes.all, sources })
    }

    /// The rules that no trace fires while it obeys all rules. A guard is never among them.
    fn vacuous(&mut self, pasts: &[Node]) -> Result<Vec<usize>, TooLarge> {
        let spec = self.machine.spec;
        let mut futures = Futures::new(&mut self.machine, &self.states, (0..spec.events).collect());
        let mut vacuous = spec.all_rules();
        vacuous.retain(|&rule| !spec.rules[rule].is_guard());
        for state in &self.states {
            let may_fire = |rule: &usize| spec.may_fire(&spec.rules[*rule].trigger, state);
            let it = self.machine.prepare(Second::of(*state));
            for &node in pasts {
                if !vacuous.iter().any(may_fire) {
                    break;
                }
                if vacuous.iter().any(|&rule| self.machine.fires(node, rule, state))
                    && let Some(next) = self.machine.step(node, &it)
                    && futures.can_obey(&mut self.machine, next)?
                {
                    vacuous.retain(|&rule| !self.machine.fires(node, rule, state));
                }
            }
        }
        Ok(vacuous)
    }
}

struct Pasts {
    nodes: Vec<Node>,
    /// For each node but the first: the node before it, and the state between them, if any.
    sources: Vec<(usize, Option<State>)>,
}

impl Pasts {
    /// A shortest trace to a node, and then `last`.
    fn situation(&self, mut index: usize, last: State) -> Trace {
        let mut seconds = vec![Some(last)];
        while index != 0 {
            seconds.push(self.sources[index].1);
            index = self.sources[index].0;
        }
        let timed = seconds.into_iter().rev().zip(0..);
        timed.filter_map(|(state, time)| Some(State { time, ..state? })).collect()
    }
}
