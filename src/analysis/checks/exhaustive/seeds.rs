//! The minimal sets of rules that some second can leave without an answer, whatever is pending.
//!
//! Each thing that can be pending is a free variable here, so a seed may be out of reach.

use itertools::Itertools;

use super::doom::only_triggers;
use crate::analysis::checks::automaton::{Automaton, Bdd, Outcome, Source, Vars, View, Work};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::spec::RuleId;

/// A set of the rules of one part, as bits.
pub(super) type Set = u64;

pub(super) struct Seeds {
    /// The sets for which some last state, with no bystander in it, has no answer.
    pub stuck: Vec<Set>,
    /// The sets for which some second has no answer, whatever its measures, and cannot be skipped.
    pub late: Vec<Set>,
    /// Whether none can be missing. It takes more than a few lengths of a measured window to see
    /// all that a rule with alternatives can leave pending.
    pub is_exact: bool,
}

/// The letters that do not break a member, given which of its shapes are pending.
fn unbroken(member: Link, automaton: &mut Automaton) -> Result<Bdd, Undecided> {
    let first = automaton.first_shape(member).map(|it| Source::Shape(it, false));
    let mut sources = [Source::Member(member)].into_iter().chain(first).collect_vec();
    let (mut next, mut demands) = (0, Vec::new());
    while let Some(&source) = sources.get(next) {
        next += 1;
        automaton.work.spend(sources.len())?;
        demands.push(automaton.survives(source, View::Unaided)?);
        for &(_, outcome) in automaton.outcomes(source, View::Whole)?.iter() {
            if let Outcome::Starts(shape) | Outcome::Continues(shape) = outcome
                && !sources.contains(&Source::Shape(shape, false))
            {
                sources.push(Source::Shape(shape, false));
                sources.extend(automaton.shape(shape).timer.map(|_| Source::Shape(shape, true)));
            }
        }
    }
    let (mut all, mut pending) = (demands[0], automaton.alphabet.pending(member));
    let bdds = &mut automaton.alphabet.bdds;
    for &demand in demands[1..].iter().filter(|&&it| it != Bdd::TRUE).unique() {
        let is_pending = bdds.literal(pending.next().ok_or(Undecided::Bound)?, true);
        let met = bdds.implies(is_pending, demand);
        all = bdds.and(all, met);
    }
    Ok(all)
}

/// No seed holds a `known` set.
pub(super) fn find(
    engine: &Engine,
    part: &[RuleId],
    known: &[Set],
    relevance: &Relevance,
    work: &Work,
) -> Result<Seeds, Undecided> {
    let members = relevance.with_relations(part.iter().map(|&it| Link::Rule(it)));
    let automaton = &mut Automaton::new(engine, &members, work)?;
    let selectors =
        part.iter().map(|&it| automaton.alphabet.selector(Link::Rule(it))).collect_vec();
    let selected =
        selectors.iter().map(|&it| automaton.alphabet.bdds.literal(it, true)).collect_vec();
    let (mut answered, mut valid) = (automaton.alphabet.keeps_given(), Bdd::TRUE);
    for (place, &member) in members.iter().enumerate().rev() {
        // The rules come first, and the relations always count.
        let counts = selected.get(place).copied().unwrap_or(Bdd::TRUE);
        let (whole, so_far) =
            (unbroken(member, automaton)?, automaton.survives(Source::Member(member), View::Open)?);
        let bdds = &mut automaton.alphabet.bdds;
        let (whole, so_far) = (bdds.implies(counts, whole), bdds.implies(counts, so_far));
        (answered, valid) = (bdds.and(answered, whole), bdds.and(valid, so_far));
    }
    let triggers =
        only_triggers(engine, part.iter().copied().zip(selected.iter().copied()), automaton);
    let has_state = automaton.alphabet.has_state(true);
    let bdds = &mut automaton.alphabet.bdds;
    let answered = bdds.exists(Vars::EVENTS, answered);
    let with_state = bdds.clear(Vars::SKIP, answered);
    let with_nothing_given = bdds.clear(Vars::GIVEN, answered);
    let in_some_way = bdds.exists(Vars::SKIP | Vars::MEASURES, with_nothing_given);
    let valid = bdds.all([has_state, valid, triggers]);
    let valid = bdds.of_given(valid);
    let mut is_new = bdds.any(selected.iter().copied());
    for set in known {
        let all =
            bdds.all((0..part.len()).filter(|bit| set >> bit & 1 == 1).map(|it| selected[it]));
        is_new = bdds.and_not(is_new, all);
    }
    let [stuck, late] = [(with_state, valid), (in_some_way, Bdd::TRUE)].map(|(answered, valid)| {
        let mut seeds = bdds.and_not(is_new, answered);
        seeds = bdds.and(seeds, valid);
        for (&var, &is_selected) in selectors.iter().zip(&selected) {
            if seeds != Bdd::FALSE {
                let without = bdds.fix(answered, var, false);
                let is_needed = bdds.implies(is_selected, without);
                seeds = bdds.and(seeds, is_needed);
            }
        }
        let seeds = bdds.exists(Vars::SKIP | Vars::GIVEN | Vars::MEASURES | Vars::PENDING, seeds);
        selectors.iter().enumerate().fold(vec![(0, seeds)], |sets: Vec<(Set, Bdd)>, (bit, &var)| {
            _ = work.spend(sets.len() * 8);
            let both =
                sets.into_iter().cartesian_product([false, true]).filter(|_| work.check().is_ok());
            let both = both.map(|((set, rest), value)| {
                (set | Set::from(value) << bit, bdds.fix(rest, var, value))
            });
            both.filter(|it| it.1 != Bdd::FALSE).collect()
        })
    });
    work.check()?;
    let is_plain = |&rule: &RuleId| {
        let norm = &engine.spec[rule].norm;
        !norm.has_alternatives() || norm.obligations().iter().all(|it| !it.limit.is_measured())
    };
    let sets = |all: Vec<(Set, Bdd)>| all.into_iter().map(|it| it.0).collect();
    let is_exact = !automaton.alphabet.is_sampled || part.iter().all(is_plain);
    Ok(Seeds { stuck: sets(stuck), late: sets(late), is_exact })
}
