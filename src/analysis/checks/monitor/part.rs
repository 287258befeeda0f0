//! Looks ahead for some rules that no others can affect.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::game::{Game, Moves, Prospect};
use super::second::{Act, Second, Trial};
use crate::analysis::checks::automaton::{Automaton, Locator, Member, Position, Work};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::analysis::checks::relevance::Relevance;
use crate::base::unknown::Undecided;
use crate::sleec::monitor::live::{Follower, Run};
use crate::sleec::obligation::Way;
use crate::sleec::spec::RuleId;
use crate::sleec::trace::Time;

/// Once a part has learnt this much beyond the start, it forgets it. A unit takes some 30 bytes.
const MOST_LEARNT: usize = 2_000_000;
const UNITS_PER_NODE: usize = 16;

const MOST_REASONS: usize = 16;

pub(super) struct Part<'a> {
    pub rules: Vec<RuleId>,
    /// Its rules with their relations.
    pub links: Vec<Link>,
    /// Sets of its rules that have been the reason for a refusal, the latest first.
    pub reasons: Vec<Vec<RuleId>>,
    follower: &'a Follower<'a>,
    /// For each rule, itself with its relations.
    links_of: FxHashMap<RuleId, Vec<Link>>,
    locator: Locator,
    known: Knowledge<'a>,
    at_the_start: Knowledge<'a>,
    /// Whether the limit on work has struck while `known` was being added to.
    is_spoilt: bool,
}

#[derive(Clone)]
struct Knowledge<'a> {
    automaton: Automaton<'a>,
    /// By their rules.
    games: FxHashMap<Vec<RuleId>, Game>,
}

/// What comes of a second for some rules.
#[derive(Clone, Copy)]
pub(super) enum Outlook {
    /// With the number of idle seconds after which that has to be looked at again.
    Won(Option<i64>),
    Lost,
    Open,
}

impl Knowledge<'_> {
    fn size(&self) -> usize {
        let nodes = self.games.values().map(Game::size).sum::<usize>();
        self.automaton.alphabet.bdds.size() + UNITS_PER_NODE * nodes
    }
}

impl<'a> Part<'a> {
    /// `None` if its rules are not realizable.
    pub fn new(
        engine: &'a Engine,
        rules: Vec<RuleId>,
        (follower, relevance): (&'a Follower<'a>, &Relevance),
        work: &'a Work<'a>,
    ) -> Result<Option<Self>, Undecided> {
        let links = relevance.with_relations(rules.iter().map(|&it| Link::Rule(it)));
        let mut automaton = Automaton::new(engine, &links, work)?;
        if automaton.alphabet.is_sampled {
            automaton = automaton.strengthened();
        }
        let mut game = Game::new(automaton.members(&links, &rules), &automaton);
        match game.judge(&Position::first(&game.members, &mut automaton), &mut automaton)? {
            Prospect::Won(..) => {}
            Prospect::Lost => return Ok(None),
            Prospect::Open => return Err(Undecided::Bound),
        }
        let locator = Locator::new(&game.members, &mut automaton)?;
        let known = Knowledge { automaton, games: FxHashMap::from_iter([(rules.clone(), game)]) };
        let links_of = rules.iter().map(|&it| (it, relevance.with_relations([Link::Rule(it)])));
        let links_of = links_of.collect();
        let (at_the_start, reasons) = (known.clone(), Vec::new());
        Ok(Some(Part {
            rules,
            links,
            reasons,
            follower,
            links_of,
            locator,
            known,
            at_the_start,
            is_spoilt: false,
        }))
    }

    /// Forgets what can no longer be trusted, or takes too much room.
    pub fn tidy(&mut self) {
        if std::mem::take(&mut self.is_spoilt)
            || self.known.size() > self.at_the_start.size() + MOST_LEARNT
        {
            self.known = self.at_the_start.clone();
        }
    }

    pub fn remember(&mut self, reason: &[RuleId]) {
        self.reasons.retain(|it| it != reason);
        self.reasons.truncate(MOST_REASONS - 1);
        self.reasons.insert(0, reason.to_vec());
    }

    /// Whether a second that its automaton refuses may still be safe.
    pub fn is_sampled(&self) -> bool {
        self.known.automaton.alphabet.is_sampled
    }

    /// Works with the game of some of its rules, and the position of a run before `time`.
    fn at<T>(
        &mut self,
        rules: &[RuleId],
        (run, time): (&Run<'a>, Time),
        work: impl FnOnce(&mut Game, &Position, &mut Automaton<'a>) -> Result<T, Undecided>,
    ) -> Result<T, Undecided> {
        let Knowledge { automaton, games } = &mut self.known;
        automaton.work.check()?;
        let (rules, mut game) = games.remove_entry(rules).unwrap_or_else(|| {
            let links = rules.iter().flat_map(|it| &self.links_of[it]).copied().collect_vec();
            (rules.to_vec(), Game::new(automaton.members(&links, rules), automaton))
        });
        let position = self.locator.position(&game.members, (self.follower, run, time), automaton);
        let result = position.and_then(|it| work(&mut game, &it, automaton));
        self.is_spoilt = automaton.work.check().is_err();
        games.extend(result.is_ok().then_some((rules, game)));
        automaton.work.check().and(result)
    }

    /// `rules` are some of its own.
    pub fn outlook(&mut self, rules: &[RuleId], trial: &Trial<'a>) -> Outlook {
        let outlook =
            self.at(rules, (&trial.run, trial.state.time + 1), |game, position, automaton| {
                Ok(match game.judge(position, automaton)? {
                    Prospect::Won(..) if only_eases(position, automaton) => Outlook::Won(None),
                    Prospect::Won(level, _) => Outlook::Won(game.steady_for(level, position)),
                    Prospect::Lost => Outlook::Lost,
                    Prospect::Open => Outlook::Open,
                })
            });
        outlook.unwrap_or(Outlook::Open)
    }

    /// For each of these moves that a trial can still be made into, the least that it takes.
    pub fn answers(
        &mut self,
        rules: &[RuleId],
        wanted: Moves,
        (second, trial): (&Second<'a>, &Trial<'a>),
    ) -> Result<Vec<Vec<Act>>, Undecided> {
        let (follower, state) = (self.follower, &trial.state);
        self.at(rules, (&second.past, state.time), |game, position, automaton| {
            let all = game.letters(position, wanted, automaton)?;
            let alphabet = &automaton.alphabet;
            let letter = alphabet.letter_where(state, |it| follower.holds(it, &trial.values))?;
            let acts = |answer| {
                let events = alphabet.state(&answer, state.time).unwrap_or_default().events;
                let events = events.into_iter().filter(|&it| !state.has(it)).map(Act::Do);
                let values = alphabet.changes(&letter, &answer).into_iter();
                events.chain(values.map(|(measure, value)| Act::Set(measure, value))).collect_vec()
            };
            let nearest = all.into_iter().filter_map(|it| alphabet.bdds.nearest(it, &letter));
            Ok(nearest.map(acts).unique().sorted_by_key(Vec::len).collect())
        })
    }

    /// The moves that bring a firing with no deadline nearer to being met.
    pub fn towards(&mut self, rule: RuleId, ways: &[Way<'a>]) -> Moves {
        Moves::Towards(self.locator.untimed(Member::Rule(rule), ways, &mut self.known.automaton))
    }
}

/// Whether all that time can do to a position is to end prohibitions, which makes nothing harder.
fn only_eases(position: &Position, automaton: &Automaton) -> bool {
    let is_a_ban = |way: &Way| !way.duty.is_demand() && way.opens.is_none();
    let mut timed = position.queues().filter(|it| !it.1.is_empty()).map(|it| automaton.shape(it.0));
    !automaton.alphabet.signals.has_obstacles()
        && timed.all(|it| it.member.rule().is_some() && it.ways.iter().all(is_a_ban))
}
