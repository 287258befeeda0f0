//! Whether the system can always obey, decided by visiting every state of the game.

use itertools::Itertools;

use super::ast::*;
use super::machine::{Machine, Move, Node, Numbered, TooLarge, states};
use super::parts::Parts;
use super::step::Second;
use super::trace::{Events, State, Valuation};

/// The events that are the system's. The others are the environment's.
pub fn system_events(spec: &Spec) -> Events {
    let guarded = spec.rules.iter().filter(|it| it.is_guard()).map(|it| it.trigger.event);
    let simples = Parts::of(spec, spec.rule_items()).simples;
    let named: Events = simples.iter().map(|it| it.event).chain(guarded).collect();
    let environment = spec.declared(Side::Environment);
    let mut system = (named | spec.declared(Side::System)) - environment;
    loop {
        let more = spec.brought(system) - environment;
        if more == system {
            return system;
        }
        system = more;
    }
}

/// The environment's part of a state.
pub fn pick(spec: &Spec, system: Events, state: &State) -> (Events, Valuation) {
    let mut measures = state.measures;
    spec.system_measures.iter().for_each(|&measure| measures[measure] = 0);
    (state.events - system, measures)
}

/// Every set of rules that is not realizable, and from which none can be dropped.
pub fn cores(spec: &Spec) -> Result<Vec<Vec<usize>>, TooLarge> {
    let (mut machine, system) = (Machine::new(spec), system_events(spec));
    let states = states(spec)?;
    let picks = states.iter().map(|it| pick(spec, system, it)).unique().collect_vec();
    let mut answers = |picked| {
        let answers = states.iter().filter(|it| pick(spec, system, it) == picked);
        answers.map(|&it| machine.prepare(Second::of(it))).collect_vec()
    };
    let moves = picks.into_iter().map(&mut answers).collect_vec();
    let mut cores: Vec<Vec<usize>> = Vec::new();
    // Smaller sets come first.
    for rules in spec.all_rules().into_iter().powerset() {
        if !cores.iter().any(|core| is_subset(core, &rules))
            && !Game::explore(&mut machine, &moves, &rules)?.is_won()
        {
            cores.push(rules);
        }
    }
    Ok(cores)
}

/// The nodes that runs reach without breaking a rule. The first is the start.
struct Game {
    /// By node and by the environment's pick: the nodes to which the system can answer.
    choices: Vec<Vec<Vec<usize>>>,
    /// For each firing that can wait, the nodes at which it does not. The system must come to one
    /// of each of these sets again and again.
    goals: Vec<Vec<bool>>,
}

impl Game {
    /// `moves` has the answers to each pick.
    fn explore(
        machine: &mut Machine,
        moves: &[Vec<Move>],
        rules: &[usize],
    ) -> Result<Game, TooLarge> {
        let mut nodes = Numbered::of([Node::start(rules)]);
        let mut choices = Vec::new();
        while let Some(&node) = nodes.all.get(choices.len()) {
            machine.check_size()?;
            let mut picks = Vec::new();
            for answers in moves {
                if answers.iter().any(|it| machine.allows(node, it)) {
                    let next = answers.iter().filter_map(|it| machine.step(node, it));
                    picks.push(as_set(next.map(|it| nodes.number(it)).collect()));
                }
            }
            choices.push(as_set(picks));
        }
        let waiting = nodes.all.iter().flat_map(|&node| machine.waiting(node)).unique();
        let goal = |firing| {
            nodes.all.iter().map(|&node| machine.waiting(node).all(|it| it != firing)).collect()
        };
        Ok(Game { choices, goals: waiting.map(goal).collect() })
    }

    /// Whether the system has an answer to every pick that leads into `target`.
    fn can_force(&self, node: usize, target: &[bool]) -> bool {
        self.choices[node].iter().all(|answers| answers.iter().any(|&next| target[next]))
    }

    /// Drops the nodes from which the system cannot stay among those left, or cannot come to a
    /// goal among them, until there are no more to drop.
    fn is_won(&self) -> bool {
        let nodes = 0..self.choices.len();
        let mut winning = vec![true; nodes.len()];
        while winning[0] {
            let before = winning.clone();
            for node in nodes.clone().rev() {
                winning[node] = winning[node] && self.can_force(node, &winning);
            }
            for goal in &self.goals {
                let mut reaches = nodes.clone().map(|it| winning[it] && goal[it]).collect_vec();
                let mut has_grown = true;
                while std::mem::take(&mut has_grown) {
                    for node in nodes.clone() {
                        if winning[node] && !reaches[node] && self.can_force(node, &reaches) {
                            (reaches[node], has_grown) = (true, true);
                        }
                    }
                }
                winning = reaches;
            }
            if winning == before {
                return true;
            }
        }
        false
    }
}

fn as_set<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}
