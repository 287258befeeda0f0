//! Decides whether one set of rules is a conflict.
//!
//! It first asks whether a situation that obeys only these rules can doom them. If a situation that
//! it finds breaks other rules, it adds those to what a situation has to obey, and asks again.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::checks::automaton::{
    Automaton, Bdd, Graph, Member, Mode, NodeId, Objective, Position, Precision, Vars, Work,
};
use crate::analysis::checks::confirm::Confirmation;
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::findings::Conflict;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::spec::RuleId;
use crate::sleec::trace::{Ending, State, Time, Trace};

/// How many situations are tried at one precision.
const MOST_TRIES: usize = 6;

/// The bound for confirming a conflict. Its situation is small, and so is a refutation if the search
/// can find one at all.
const BOUND: usize = 100;

pub(super) enum Decision {
    Conflict(Box<Conflict>),
    None {
        /// Whether the rules may be doomed after some trace that obeys just them.
        is_doomed_alone: bool,
        /// Whether a situation that dooms them was found, and broke other rules.
        is_shielded: bool,
    },
}

/// What a situation that the automaton offers turns out to be.
enum Offer {
    Conflict(Box<Conflict>),
    Breaks(Vec<Link>),
}

enum Search {
    Found(Offer),
    NoSituation { has_dead_end: bool },
    TooCoarse,
}

/// Each event happens only if it fires one of some rules, comes with one that does, or is caused.
/// Each rule comes with when it counts.
pub(super) fn only_triggers(
    engine: &Engine,
    rules: impl Iterator<Item = (RuleId, Bdd)>,
    automaton: &mut Automaton,
) -> Bdd {
    let (ties, alphabet) = (&engine.formulas.translation.ties, &mut automaton.alphabet);
    let mut reasons: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (rule, counts) in rules {
        let trigger = &engine.spec[rule].trigger;
        let fires = alphabet.fires(trigger);
        let fires = alphabet.bdds.and(counts, fires);
        ties.all_brought(trigger.causes())
            .into_iter()
            .for_each(|it| reasons.entry(it).or_default().push(fires));
    }
    alphabet.events().collect_vec().into_iter().fold(Bdd::TRUE, |all, event| {
        let causes = ties.causes(event).into_iter().map(|it| alphabet.holds(it)).collect_vec();
        let has_reason =
            alphabet.bdds.any(reasons.remove(&event).into_iter().flatten().chain(causes));
        let happens = alphabet.happens(event);
        let is_excused = alphabet.bdds.implies(happens, has_reason);
        alphabet.bdds.and(all, is_excused)
    })
}

pub(super) fn decide(
    engine: &Engine,
    rules: &[RuleId],
    relevance: &Relevance,
    work: &Work,
) -> Result<Decision, Undecided> {
    let mut obeyed = relevance.with_relations(rules.iter().map(|&it| Link::Rule(it)));
    // A continuation may have to go on past an `until` event that ends nothing, which no situation can.
    let ties = &engine.formulas.translation.ties;
    let mut is_doomed_alone = rules.iter().any(|&it| ties.waits_on_others(it));
    let mut is_shielded = false;
    'obeying: loop {
        let automaton = &mut Automaton::new(engine, &obeyed, work)?;
        let is_own = |it: &Link| if let Link::Rule(it) = it { rules.contains(it) } else { true };
        let own = obeyed.iter().copied().filter(is_own).collect_vec();
        let [all, own] = [&obeyed, &own].map(|it| automaton.members(it, rules));
        for precision in Precision::ladder(&automaton.alphabet.durations) {
            let mut doom = Doom {
                engine,
                rules,
                past: Graph::new(&all, &precision, Mode::Past),
                last: Graph::new(&own, &precision, Mode::Last),
                future: Graph::new(&own, &precision, Mode::Future),
                dooming: Vec::new(),
            };
            match doom.search(automaton)? {
                Search::Found(Offer::Conflict(conflict)) => {
                    return Ok(Decision::Conflict(conflict));
                }
                Search::Found(Offer::Breaks(others)) => {
                    let more = relevance.with_relations(others.into_iter().chain(obeyed.clone()));
                    (more != obeyed).then_some(()).ok_or(Undecided::Internal)?;
                    (obeyed, is_doomed_alone, is_shielded) = (more, true, true);
                    continue 'obeying;
                }
                Search::NoSituation { .. } if automaton.alphabet.is_sampled => break,
                Search::NoSituation { has_dead_end } => {
                    return Ok(Decision::None {
                        is_doomed_alone: is_doomed_alone || has_dead_end,
                        is_shielded,
                    });
                }
                Search::TooCoarse => {}
            }
        }
        return Err(Undecided::Bound);
    }
}

struct Doom<'d, 'e> {
    engine: &'d Engine<'e>,
    rules: &'d [RuleId],
    /// Over all that a situation has to obey. The other two are over what a continuation has to.
    past: Graph,
    last: Graph,
    future: Graph,
    /// For the first nodes of `past`, the last states after which no continuation is known.
    dooming: Vec<Bdd>,
}

impl Doom<'_, '_> {
    fn search(&mut self, automaton: &mut Automaton) -> Result<Search, Undecided> {
        let first = Position::first(&self.past.members, automaton);
        self.past.add(&first);
        let rules = self.rules.iter().map(|&it| (it, Bdd::TRUE));
        let triggers = only_triggers(self.engine, rules, automaton);
        let (mut has_dead_end, mut tries) = (false, 0);
        let mut tried = FxHashSet::default();
        while self.dooming.len() < self.past.nodes.len() {
            // Each batch doubles the graph, so that a conflict near the start is found early.
            let start = self.dooming.len();
            let mut nodes = Vec::new();
            while start + nodes.len() < self.past.nodes.len().min(2 * start + 8) {
                let node = start + nodes.len();
                self.past.expand(node, automaton)?;
                let last = self.last.project(&self.past.nodes[node], automaton);
                self.last.expand(last, automaton)?;
                let targets = self.last.nodes[last].targets.iter().map(|targets| {
                    let nodes = targets.iter().map(|&it| &self.last.nodes[it as NodeId]);
                    nodes.map(|it| self.future.project(it, automaton)).collect_vec()
                });
                let targets = targets.collect_vec();
                nodes.push((
                    node,
                    last,
                    self.future.project(&self.past.nodes[node], automaton),
                    targets,
                ));
            }
            let starts = nodes.iter().flat_map(|it| it.3.iter().flatten().chain([&it.2]));
            let can_end = self.future.prove(
                &starts.copied().unique().collect_vec(),
                Objective::End,
                automaton,
            )?;
            for (node, last, closed, targets) in nodes {
                has_dead_end |= !can_end.has(closed);
                let moves = self.last.expand(last, automaton)?;
                let ways_on = moves
                    .moves
                    .iter()
                    .zip(targets)
                    .filter(|it| it.1.iter().all(|&it| can_end.has(it)));
                let ways_on = automaton.alphabet.bdds.any(ways_on.map(|it| it.0.letters));
                let dooming = self.last_states(node, triggers, ways_on, automaton)?;
                self.dooming.push(dooming);
            }
            if self.dooming[start..].iter().any(|&it| it != Bdd::FALSE) {
                if let Some(offer) = self.offer(&first, &mut tried, automaton)? {
                    return Ok(Search::Found(offer));
                }
                tries += 1;
                if tries == MOST_TRIES || tried.len() == MOST_TRIES {
                    break;
                }
            }
        }
        Ok(if tries == 0 { Search::NoSituation { has_dead_end } } else { Search::TooCoarse })
    }

    /// The last states that break nothing so far and have no bystander, to which none of the
    /// `ways_on` is an answer, and which have an answer once any one rule is left out.
    fn last_states(
        &self,
        node: NodeId,
        triggers: Bdd,
        ways_on: Bdd,
        automaton: &mut Automaton,
    ) -> Result<Bdd, Undecided> {
        let node = &self.past.nodes[node];
        let is_due = |timer| self.past.precision.is_due(&node.cell, timer);
        let mut unbroken = |members: &[Member], is_closed| -> Result<Vec<Bdd>, Undecided> {
            members
                .iter()
                .map(|&it| automaton.unbroken(it, &node.location, &is_due, is_closed))
                .collect()
        };
        let (so_far, whole) =
            (unbroken(&self.past.members, false)?, unbroken(&self.last.members, true)?);
        let (has_state, keeps_given) =
            (automaton.alphabet.has_state(true), automaton.alphabet.keeps_given());
        let bdds = &mut automaton.alphabet.bdds;
        let valid = bdds.all(so_far.into_iter().chain([has_state, triggers]));
        let valid = bdds.exists(Vars::SIGNALS, valid);
        let valid = bdds.of_given(valid);
        let ways_on = bdds.and(ways_on, keeps_given);
        let has_way_on = bdds.exists(Vars::EVENTS | Vars::SIGNALS, ways_on);
        let mut dooming = bdds.and_not(valid, has_way_on);
        // The rules come first among the members.
        for left_out in 0..self.rules.len() {
            if dooming != Bdd::FALSE {
                let others = whole.iter().enumerate().filter(|it| it.0 != left_out).map(|it| *it.1);
                let answers = bdds.all(others.chain([keeps_given]));
                let has_answer = bdds.exists(Vars::EVENTS | Vars::SIGNALS, answers);
                dooming = bdds.and(dooming, has_answer);
            }
        }
        automaton.work.check().map(|()| dooming)
    }

    /// Walks real traces, one for each node and the shortest first, to a last state that dooms.
    fn offer(
        &mut self,
        first: &Position,
        tried: &mut FxHashSet<NodeId>,
        automaton: &mut Automaton,
    ) -> Result<Option<Offer>, Undecided> {
        let mut waiting = VecDeque::from([(first.clone(), 0 as Time, Vec::<State>::new())]);
        let (mut seen, skip) = (FxHashSet::default(), automaton.alphabet.letter(None)?);
        while let Some((position, time, states)) = waiting.pop_front() {
            let node = self.past.find(&position).filter(|&it| it < self.dooming.len());
            let Some(node) = node.filter(|&it| seen.insert(it)) else { continue };
            let with = |letter, automaton: &Automaton| {
                states.iter().cloned().chain(automaton.alphabet.state(&letter, time)).collect_vec()
            };
            if let Some(last) = automaton.alphabet.bdds.simplest(self.dooming[node])
                && tried.len() < MOST_TRIES
                && tried.insert(node)
                && let Some(offer) = self.judge(Trace { states: with(last, automaton) })?
            {
                return Ok(Some(offer));
            }
            if let Ok(next) = position.after(&skip, &self.past.members, automaton)? {
                let (next, seconds) =
                    position.repeat(next, Time::MAX >> 8, |it| self.past.find(it) == Some(node));
                waiting.extend((next != position).then(|| (next, time + seconds, states.clone())));
            }
            for way in &self.past.expand(node, automaton)?.moves {
                automaton.work.spend(16 + states.len())?;
                let letter =
                    automaton.alphabet.bdds.simplest(way.letters).ok_or(Undecided::Internal)?;
                if let Ok(next) = position.after(&letter, &self.past.members, automaton)? {
                    waiting.push_back((next, time + 1, with(letter, automaton)));
                }
            }
        }
        Ok(None)
    }

    /// Holds a situation against the whole file and the definition. `None` if it is no conflict's.
    fn judge(&self, situation: Trace) -> Result<Option<Offer>, Undecided> {
        let engine = self.engine.bounded(BOUND);
        let replay = engine.replayer.replay(&situation, Ending::Open);
        let relations = replay.relations_in_play().filter(|&it| !replay.satisfies(it));
        let rules = replay.rules_in_play().filter(|&it| !replay.obeys(it));
        let broken = relations.map(Link::Relation).chain(rules.map(Link::Rule)).collect_vec();
        let is_real = !matches!(broken.first(), Some(Link::Relation(_)));
        let is_doomed =
            || engine.refute_continuations(&situation, self.rules).map(|it| it.is_some());
        if !broken.is_empty() {
            let has_way_on = is_real && is_doomed() == Ok(false);
            return Ok((!has_way_on).then_some(Offer::Breaks(broken)));
        }
        if !is_doomed()? {
            return Ok(None);
        }
        Ok(match engine.confirm_conflict(situation.clone(), self.rules, &[])? {
            Confirmation::Conflict(conflict) => Some(Offer::Conflict(Box::new(conflict))),
            _ => None,
        })
    }
}
