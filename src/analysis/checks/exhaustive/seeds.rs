//! The minimal sets of rules that some second can leave without an answer, whatever is pending.
//!
//! Each thing that can be pending is a free variable here, so a seed may be out of reach.

use itertools::Itertools;

use super::doom::only_triggers;
use crate::analysis::checks::automaton::{
    Automaton, Bdd, Member, MemoryId, Outcome, Source, Vars, View, Work,
};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::obligation::{Stance, Way};
use crate::sleec::spec::RuleId;

/// A set of the rules of one part, as bits.
pub(super) type Set = u64;

pub(super) struct Seeds {
    /// The sets for which some last state, with no bystander in it, has no answer.
    pub stuck: Vec<Set>,
    /// The sets for which some second has no answer, whatever its measures, and cannot be skipped.
    pub late: Vec<Set>,
    /// The sets for which some second has no answer but one that fires a rule and so leaves more to do.
    /// Any other set runs out of things to do, unless it has a demand with no deadline.
    pub restless: Vec<Set>,
    /// Whether none can be missing. It takes more than a few lengths of a measured window to see
    /// all that a rule with alternatives can leave pending.
    pub is_exact: bool,
}

/// The shapes that a member can leave, each with whether it is due.
fn shapes_of(member: Member, automaton: &mut Automaton) -> Result<Vec<Source>, Undecided> {
    let first = automaton.first_shape(member).map(|it| Source::Shape(it, false));
    let mut sources = [Source::Member(member)].into_iter().chain(first).collect_vec();
    let mut next = 0;
    while let Some(&source) = sources.get(next) {
        next += 1;
        automaton.work.spend(sources.len())?;
        let outcomes = automaton.outcomes(source, View::Whole)?;
        let followed = outcomes.iter().filter(|it| !is_overdue(&it.1, automaton));
        for &piece in followed.flat_map(|it| automaton.pieces(&it.1)) {
            if let Outcome::Starts(shape) | Outcome::Continues(shape) = piece
                && !sources.contains(&Source::Shape(shape, false))
            {
                sources.push(Source::Shape(shape, false));
                sources.extend(automaton.shape(shape).timer.map(|_| Source::Shape(shape, true)));
            }
        }
    }
    Ok(sources.split_off(1))
}

/// The shapes that can matter to a second, each with the variable that says that it is pending.
#[derive(Default)]
struct Pending(Vec<(Source, Bdd)>);

impl Pending {
    /// Adds the shapes of a member, and gives the letters that do not break it. Of shapes that do the
    /// same to every second, one is enough.
    fn add(&mut self, member: Member, automaton: &mut Automaton) -> Result<Bdd, Undecided> {
        let mut all = automaton.survives(Source::Member(member), View::Unaided)?;
        let (mut free, mut seen) = (automaton.alphabet.pending(member), Vec::new());
        for source in shapes_of(member, automaton)? {
            let signals = automaton.alphabet.signals.all.iter().copied();
            let signals = signals.filter(|it| bears_on(source, it.memory, automaton)).collect_vec();
            let cases = signals.into_iter().cartesian_product([View::Unaided, View::Open]);
            let raised: Vec<_> =
                cases.map(|(it, view)| automaton.raises(it, source, view)).try_collect()?;
            let effect = (keeps_up(source, automaton)?, raised);
            if (effect.0 != Bdd::TRUE || effect.1.iter().any(|&it| it != Bdd::FALSE))
                && !seen.contains(&effect)
            {
                let bdds = &mut automaton.alphabet.bdds;
                let is_pending = bdds.literal(free.next().ok_or(Undecided::Bound)?, true);
                let met = bdds.implies(is_pending, effect.0);
                all = bdds.and(all, met);
                self.0.push((source, is_pending));
                seen.push(effect);
            }
        }
        Ok(all)
    }

    /// The letters in which the signals of a memory follow from what is pending.
    fn with_right_signals(
        &self,
        memory: MemoryId,
        view: View,
        automaton: &mut Automaton,
    ) -> Result<Bdd, Undecided> {
        let shapes = self.0.iter().copied().filter(|it| bears_on(it.0, memory, automaton));
        let sources =
            shapes.chain([(Source::Member(Member::Memory(memory)), Bdd::TRUE)]).collect_vec();
        automaton.agreeing(memory, |automaton, signal| {
            sources.iter().try_fold(Bdd::FALSE, |any, &(source, is_pending)| {
                let raises = automaton.raises(signal, source, view)?;
                let raises = automaton.alphabet.bdds.and(is_pending, raises);
                Ok(automaton.alphabet.bdds.or(any, raises))
            })
        })
    }
}

/// The letters that neither break a shape, nor leave out the state at which an `every` is due. To do
/// that is to end the trace, which `shapes_of` does not follow.
fn keeps_up(source: Source, automaton: &mut Automaton) -> Result<Bdd, Undecided> {
    let outcomes = automaton.outcomes(source, View::Unaided)?;
    let lost = outcomes.iter().filter(|it| it.1 == Outcome::Broken || is_overdue(&it.1, automaton));
    let lost = lost.map(|it| it.0).collect_vec();
    let lost = automaton.alphabet.bdds.any(lost);
    Ok(automaton.alphabet.bdds.not(lost))
}

fn is_overdue(outcome: &Outcome, automaton: &Automaton) -> bool {
    automaton.pieces(outcome).iter().any(|piece| match *piece {
        Outcome::Starts(it) | Outcome::Continues(it) => {
            automaton.shape(it).ways.iter().any(|it| it.stance == Stance::Overdue)
        }
        _ => false,
    })
}

fn bears_on(source: Source, memory: MemoryId, automaton: &Automaton) -> bool {
    matches!(source, Source::Shape(shape, _) if automaton.bears_on(shape, memory))
}

/// The letters in which a rule does not fire, or leaves only what asks nothing more of a trace.
fn at_rest(rule: RuleId, automaton: &mut Automaton) -> Result<Bdd, Undecided> {
    let outcomes = automaton.outcomes(Source::Member(Member::Rule(rule)), View::Unaided)?;
    let is_last =
        |it: &Way| it.can_end() && it.duty.fallback.is_none() && it.duty.if_overridden.is_none();
    let rests = |piece: &Outcome| match *piece {
        Outcome::Starts(shape) => automaton.shape(shape).ways.iter().all(is_last),
        _ => true,
    };
    let resting = outcomes
        .iter()
        .filter(|it| automaton.pieces(&it.1).iter().all(rests))
        .map(|it| it.0)
        .collect_vec();
    Ok(automaton.alphabet.bdds.any(resting))
}

/// No seed holds a `known` set. Restless sets are looked for only among rules with a cycle.
pub(super) fn find(
    engine: &Engine,
    part: &[RuleId],
    known: &[Set],
    has_cycle: bool,
    relevance: &Relevance,
    work: &Work,
) -> Result<Seeds, Undecided> {
    let links = relevance.with_relations(part.iter().map(|&it| Link::Rule(it)));
    let automaton = &mut Automaton::new(engine, &links, work)?;
    // What is pending is free here, so a rule's shapes can stand for what it has in force even where
    // it is not in the set.
    let members = automaton.members(&links, part);
    let selectors =
        part.iter().map(|&it| automaton.alphabet.selector(Member::Rule(it))).collect_vec();
    let selected =
        selectors.iter().map(|&it| automaton.alphabet.bdds.literal(it, true)).collect_vec();
    let (mut answered, mut valid) = (automaton.alphabet.keeps_given(), Bdd::TRUE);
    let mut pending = Pending::default();
    for (place, &member) in
        members.iter().enumerate().rev().filter(|it| !matches!(it.1, Member::Signals(_)))
    {
        // The rules come first, and the others always count.
        let counts = selected.get(place).copied().unwrap_or(Bdd::TRUE);
        let (whole, so_far) = (
            pending.add(member, automaton)?,
            automaton.survives(Source::Member(member), View::Open)?,
        );
        let bdds = &mut automaton.alphabet.bdds;
        let (whole, so_far) = (bdds.implies(counts, whole), bdds.implies(counts, so_far));
        (answered, valid) = (bdds.and(answered, whole), bdds.and(valid, so_far));
    }
    for &member in members.iter().rev() {
        let Member::Signals(memory) = member else { break };
        for (letters, view) in [(&mut answered, View::Unaided), (&mut valid, View::Open)] {
            let right = pending.with_right_signals(memory, view, automaton)?;
            *letters = automaton.alphabet.bdds.and(*letters, right);
        }
    }
    let triggers =
        only_triggers(engine, part.iter().copied().zip(selected.iter().copied()), automaton);
    let mut quietly = answered;
    for (&rule, &counts) in part.iter().zip(&selected).rev().filter(|_| has_cycle) {
        let rests = at_rest(rule, automaton)?;
        let rests = automaton.alphabet.bdds.implies(counts, rests);
        quietly = automaton.alphabet.bdds.and(quietly, rests);
    }
    let has_state = automaton.alphabet.has_state(true);
    let bdds = &mut automaton.alphabet.bdds;
    let [answered, quietly] =
        [answered, quietly].map(|it| bdds.exists(Vars::EVENTS | Vars::SIGNALS, it));
    let with_state = bdds.clear(Vars::SKIP, answered);
    let [in_some_way, quietly] = [answered, quietly].map(|it| {
        let with_nothing_given = bdds.clear(Vars::GIVEN, it);
        bdds.exists(Vars::SKIP | Vars::MEASURES, with_nothing_given)
    });
    let valid = bdds.all([has_state, valid, triggers]);
    let valid = bdds.exists(Vars::SIGNALS, valid);
    let valid = bdds.of_given(valid);
    let mut is_new = bdds.any(selected.iter().copied());
    for set in known {
        let all =
            bdds.all((0..part.len()).filter(|bit| set >> bit & 1 == 1).map(|it| selected[it]));
        is_new = bdds.and_not(is_new, all);
    }
    let if_cyclic = if has_cycle { Bdd::TRUE } else { Bdd::FALSE };
    let [stuck, late, restless] =
        [(with_state, valid), (in_some_way, Bdd::TRUE), (quietly, if_cyclic)].map(
            |(answered, valid)| {
                let mut seeds = bdds.and_not(is_new, answered);
                seeds = bdds.and(seeds, valid);
                for (&var, &is_selected) in selectors.iter().zip(&selected) {
                    if seeds != Bdd::FALSE {
                        let without = bdds.fix(answered, var, false);
                        let is_needed = bdds.implies(is_selected, without);
                        seeds = bdds.and(seeds, is_needed);
                    }
                }
                let seeds =
                    bdds.exists(Vars::SKIP | Vars::GIVEN | Vars::MEASURES | Vars::PENDING, seeds);
                selectors.iter().enumerate().fold(
                    vec![(0, seeds)],
                    |sets: Vec<(Set, Bdd)>, (bit, &var)| {
                        _ = work.spend(sets.len() * 8);
                        let both = sets
                            .into_iter()
                            .cartesian_product([false, true])
                            .filter(|_| work.check().is_ok());
                        let both = both.map(|((set, rest), value)| {
                            (set | Set::from(value) << bit, bdds.fix(rest, var, value))
                        });
                        both.filter(|it| it.1 != Bdd::FALSE).collect()
                    },
                )
            },
        );
    work.check()?;
    let is_plain = |&rule: &RuleId| {
        let norm = &engine.spec[rule].norm;
        !(norm.has_alternatives() || norm.may_give_way())
            || norm.obligations().iter().all(|it| !it.limit.is_measured())
    };
    let sets = |all: Vec<(Set, Bdd)>| all.into_iter().map(|it| it.0).collect();
    let is_exact = !automaton.alphabet.is_sampled || part.iter().all(is_plain);
    Ok(Seeds { stuck: sets(stuck), late: sets(late), restless: sets(restless), is_exact })
}
