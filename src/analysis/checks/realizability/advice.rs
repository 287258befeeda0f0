//! Finds where, on the way to an avoidable conflict, the system threw the game away.

use itertools::Itertools;

use super::cores::winner;
use crate::analysis::checks::automaton::{Automaton, Objective, Position, Work};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::findings::{Advice, Conflict};
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::spec::EventId;
use crate::sleec::trace::State;

/// Plays a conflict's situation as a run, up to the first second after which its rules are lost.
/// `None` if they are lost from the start, or the situation leaves out a second that no run can have.
pub(super) fn find(
    engine: &Engine,
    conflict: &Conflict,
    relevance: &Relevance,
    work: &Work,
) -> Result<Option<Advice>, Undecided> {
    let links = relevance.with_relations(conflict.cause.rules.iter().map(|&it| Link::Rule(it)));
    let automaton = &mut Automaton::new(engine, &links, work)?;
    let members = automaton.members(&links, &conflict.cause.rules);
    let is_lost = |position: &Position, automaton: &mut Automaton| {
        let winner = winner(position, &members, &[Objective::Obey, Objective::Defeat], automaton)?;
        winner.map(|it| it == Objective::Defeat).ok_or(Undecided::Bound)
    };
    let own = |events: Vec<EventId>| {
        events
            .into_iter()
            .filter(|&it| engine.sides().system_does(it))
            .sorted()
            .dedup()
            .collect_vec()
    };
    let demanded = |position: &Position, automaton: &Automaton| {
        let shapes = position
            .queues()
            .map(|it| automaton.shape(it.0))
            .filter(|it| it.member.rule().is_some());
        let ways = shapes.flat_map(|it| &it.ways).map(|it| it.duty);
        // One with no deadline may be pending only because a higher rule bars it.
        let ways = ways.filter(|it| !(it.is_endless() && it.may_be_excused));
        let events = own(ways.filter(|it| it.is_demand()).map(|it| it.event.id).collect());
        (!events.is_empty()).then_some(Advice::DoSooner(events))
    };
    let (mut position, mut idle) = (Position::first(&members, automaton), State::default());
    if is_lost(&position, automaton)? {
        return Ok(None);
    }
    for state in &conflict.situation.states {
        let (nothing, before) = (automaton.alphabet.letter(Some(&idle))?, position.clone());
        while idle.time < state.time {
            let Ok(next) = position.after(&nothing, &members, automaton)? else { return Ok(None) };
            let (next, seconds) = position.repeat(next, state.time - idle.time, |_| true);
            (position, idle.time) = (next, idle.time + seconds);
        }
        if position != before && is_lost(&position, automaton)? {
            return Ok(demanded(&before, automaton));
        }
        let next =
            position.after(&automaton.alphabet.letter(Some(state))?, &members, automaton)?.ok();
        let is_last = state.time == conflict.situation.end();
        match next {
            Some(next) if !is_last && !is_lost(&next, automaton)? => position = next,
            next => {
                let read = automaton.alphabet.events().filter(|&it| state.has(it)).collect();
                return Ok(match own(read) {
                    events if events.is_empty() => demanded(&next.unwrap_or(position), automaton),
                    events => Some(Advice::Refrain { events, time: state.time }),
                });
            }
        }
        idle = State { time: state.time + 1, events: Vec::new(), measures: state.measures.clone() };
    }
    Ok(None)
}
