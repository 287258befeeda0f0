//! Whether the system can always obey, decided by visiting every state of the game.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::ast::*;
use super::machine::{Machine, Move, Node, Numbered, TooLarge, states};
use super::parts::Parts;
use super::step::Second;
use super::trace::{Events, State, Valuation};

/// The events that are the system's. The others are the environment's.
pub fn system_events(spec: &Spec) -> Events {
    let guarded = spec.rules.iter().filter_map(Rule::guarded);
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

/// For each pick of the environment, the states that the system can make of it.
pub fn answers(spec: &Spec) -> Result<Vec<Vec<State>>, TooLarge> {
    let (states, system) = (states(spec)?, system_events(spec));
    let picks = states.iter().map(|it| pick(spec, system, it)).unique();
    let answers =
        |picked| states.iter().copied().filter(move |it| pick(spec, system, it) == picked);
    Ok(picks.map(|it| answers(it).collect()).collect())
}

fn prepared(machine: &mut Machine, answers: &[Vec<State>]) -> Vec<Vec<Move>> {
    let mut prepare = |&state| machine.prepare(Second::of(state));
    answers.iter().map(|it| it.iter().map(&mut prepare).collect()).collect()
}

/// The nodes from which the system can obey these rules.
pub fn safe_nodes(machine: &mut Machine, rules: &[usize]) -> Result<FxHashSet<Node>, TooLarge> {
    let moves = prepared(machine, &answers(machine.spec)?);
    let game = Game::explore(machine, &moves, rules)?;
    Ok(game.nodes.iter().zip(game.won()).filter(|it| it.1).map(|it| *it.0).collect())
}

/// Every set of rules that is not realizable, and from which none can be dropped.
pub fn cores(spec: &Spec) -> Result<Vec<Vec<usize>>, TooLarge> {
    let mut machine = Machine::new(spec);
    let moves = prepared(&mut machine, &answers(spec)?);
    let mut cores: Vec<Vec<usize>> = Vec::new();
    // Smaller sets come first.
    for rules in spec.all_rules().into_iter().powerset() {
        if !cores.iter().any(|core| is_subset(core, &rules))
            && !Game::explore(&mut machine, &moves, &rules)?.won()[0]
        {
            cores.push(rules);
        }
    }
    Ok(cores)
}

/// The nodes that runs reach without breaking a rule. The first is the start.
struct Game {
    nodes: Vec<Node>,
    /// By node and by the environment's pick: the nodes to which the system can answer.
    choices: Vec<Vec<Vec<usize>>>,
    goals: Vec<Goal>,
}

/// For each node, whether it is in the set.
type Nodes = Vec<bool>;

/// What the system owes to firings that wait for the same demands with no deadline. It must come
/// again and again to a node where none waits, or from some time on keep to nodes where all are
/// barred. This is a Streett condition.
struct Goal {
    met: Nodes,
    barred: Nodes,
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
        let waits = nodes.all.iter().map(|&node| machine.waits(node).collect_vec()).collect_vec();
        let goal = |demands| {
            let mut goal = Goal { met: Vec::new(), barred: Vec::new() };
            for waits in &waits {
                let mut alike =
                    waits.iter().filter(|(rule, it)| (rule, &it.demands) == demands).peekable();
                let is_met = alike.peek().is_none();
                goal.met.push(is_met);
                goal.barred.push(!is_met && alike.all(|(_, it)| it.is_barred));
            }
            goal
        };
        let demands = waits.iter().flatten().map(|(rule, it)| (rule, &it.demands)).unique();
        Ok(Game { nodes: nodes.all, choices, goals: demands.map(goal).collect() })
    }

    /// Whether the system has an answer to every pick that leads into `target`.
    fn can_force(&self, node: usize, target: &[bool]) -> bool {
        self.choices[node].iter().all(|answers| answers.iter().any(|&next| target[next]))
    }

    fn won(&self) -> Nodes {
        let count = self.choices.len();
        self.winning(&self.goals.iter().collect_vec(), &vec![true; count], &vec![false; count])
    }

    /// The nodes from which the system can keep to `inside`, until it comes to `target` or else for
    /// ever while it meets `goals`. This is the fixed point of Piterman and Pnueli.
    fn winning(&self, goals: &[&Goal], inside: &[bool], target: &[bool]) -> Nodes {
        let nodes = 0..self.choices.len();
        let mut winning = nodes.clone().map(|it| inside[it] || target[it]).collect_vec();
        while winning != target {
            let before = winning.clone();
            for node in nodes.clone().rev() {
                winning[node] = target[node] || (winning[node] && self.can_force(node, &winning));
            }
            for (place, goal) in goals.iter().enumerate() {
                let others = [&goals[..place], &goals[place + 1..]].concat();
                let barred = nodes.clone().map(|it| winning[it] && goal.barred[it]).collect_vec();
                let is_reached = |it| target[it] || (winning[it] && goal.met[it]);
                let mut reaches = nodes.clone().map(is_reached).collect_vec();
                loop {
                    self.attract(&winning, &mut reaches);
                    let more = self.winning(&others, &barred, &reaches);
                    if more == reaches {
                        break;
                    }
                    reaches = more;
                }
                winning = reaches;
            }
            if winning == before {
                break;
            }
        }
        winning
    }

    /// Adds to `target` the nodes from which the system can come to it through `inside`.
    fn attract(&self, inside: &[bool], target: &mut [bool]) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for node in 0..target.len() {
                if inside[node] && !target[node] && self.can_force(node, target) {
                    (target[node], has_grown) = (true, true);
                }
            }
        }
    }
}

fn as_set<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}
