//! Searches for acts that complete a second.
//!
//! It reads the second, takes the first thing that is wrong with it, and tries each act that could
//! mend that. An act is never taken back but by going back in the search, since what the system has
//! done stays done.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::game::Moves;
use super::lookahead::Lookahead;
use super::part::Outlook;
use super::second::{Act, Second, Trial};
use crate::analysis::checks::graph::Link;
use crate::sleec::monitor::OpenFiring;
use crate::sleec::monitor::live::{Breach, Run};
use crate::sleec::obligation::ObligationId;
use crate::sleec::spec::{RelationId, RuleId};

/// The sets of acts that one search may try, and all the searches of one second.
const MOST_STEPS: usize = 2000;
const MOST_STEPS_IN_ALL: usize = 20_000;

/// What an answer has to achieve.
#[derive(Clone, Default)]
pub(super) struct Terms {
    /// If it is given, all other rules are left out. It is sorted.
    pub only: Option<Vec<RuleId>>,
    /// These may be broken.
    pub excused: Vec<Link>,
    pub tolerated: Vec<Breach>,
    /// Whether the system has to be able to win afterwards.
    pub looks_ahead: bool,
    /// Faults of eventualities that it must not have.
    pub aims: Vec<Fault>,
}

/// The firings of a rule that only these demands with no deadline can meet.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Eventuality(pub RuleId, Vec<ObligationId>);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Fault {
    Contradicts(RelationId),
    Breaks(Breach),
    /// The part in this place is not known to be won afterwards.
    Loses(usize),
    /// It is not met in this second.
    Waits(Eventuality),
    /// It comes no nearer to being met.
    Stalls(Eventuality),
}

/// Why there is no answer.
#[derive(Default)]
pub(super) struct Failure {
    /// Each answer has one of them.
    pub faults: Vec<Fault>,
    /// Whether there may be an answer all the same.
    pub is_unsure: bool,
}

pub(super) struct Search<'s, 'a> {
    pub lookahead: &'s mut Lookahead<'a>,
    pub second: &'s Second<'a>,
    /// By their acts, sorted.
    trials: FxHashMap<Vec<Act>, Rc<Judged<'a>>>,
    steps_left: usize,
}

pub(super) struct Judged<'a> {
    pub trial: Trial<'a>,
    /// For all the rules, with the place of the first part that is not won.
    outlook: OnceCell<(Outlook, usize)>,
}

/// One search, and the branch that it is on.
struct Descent<'d> {
    terms: &'d Terms,
    /// If they are given, no other acts are tried.
    among: Option<&'d [Act]>,
    /// Every answer with one of these has been ruled out.
    banned: Vec<Act>,
    /// The faults for which this branch has taken a move of the game.
    moved_for: Vec<Fault>,
    /// It gives up when only so many steps are left.
    last_step: usize,
}

impl Eventuality {
    pub fn of(rule: RuleId, firing: &OpenFiring) -> Self {
        Eventuality(rule, firing.ways.iter().map(|it| it.duty.id).sorted().dedup().collect())
    }

    fn find<'r, 'a>(&self, run: &'r Run<'a>) -> Option<&'r OpenFiring<'a>> {
        let mut own = run.waiting().filter(|it| it.0 == self.0);
        own.find(|it| Eventuality::of(it.0, it.1) == *self).map(|it| it.1)
    }
}

impl Terms {
    fn counts(&self, rule: RuleId) -> bool {
        self.only.as_ref().is_none_or(|it| it.binary_search(&rule).is_ok())
    }
}

impl Fault {
    /// The rule or the relation that it is about. A loss has none.
    pub fn link(&self) -> Option<Link> {
        match self {
            Fault::Contradicts(relation) => Some(Link::Relation(*relation)),
            Fault::Breaks(breach) => Some(Link::Rule(breach.rule)),
            Fault::Waits(it) | Fault::Stalls(it) => Some(Link::Rule(it.0)),
            Fault::Loses(_) => None,
        }
    }

    /// Whether the trial shows it, with no look at the game.
    fn is_plain_in(&self, trial: &Trial) -> bool {
        match self {
            Fault::Contradicts(it) => trial.outcome.contradicted.contains(it),
            Fault::Breaks(it) => trial.outcome.breaches.contains(it),
            Fault::Waits(it) => it.find(&trial.run).is_some(),
            Fault::Loses(_) | Fault::Stalls(_) => false,
        }
    }
}

impl Failure {
    fn add(&mut self, other: Failure) {
        self.is_unsure |= other.is_unsure;
        for fault in other.faults {
            if !self.faults.contains(&fault) {
                self.faults.push(fault);
            }
        }
    }
}

/// These acts, sorted, with more. A later value of a measure takes the place of an earlier one.
fn joined(acts: &[Act], more: &[Act]) -> Vec<Act> {
    let kept = acts.iter().filter(|it| !more.iter().any(|other| sets_the_same(**it, *other)));
    kept.chain(more).copied().sorted().dedup().collect()
}

fn sets_the_same(one: Act, other: Act) -> bool {
    matches!((one, other), (Act::Set(one, _), Act::Set(other, _)) if one == other)
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(lookahead: &'s mut Lookahead<'a>, second: &'s Second<'a>) -> Self {
        Search { lookahead, second, trials: FxHashMap::default(), steps_left: MOST_STEPS_IN_ALL }
    }

    /// `acts` are sorted, as are all that this type gives.
    pub fn trial(&mut self, acts: &[Act]) -> Rc<Judged<'a>> {
        if let Some(known) = self.trials.get(acts) {
            return known.clone();
        }
        let trial = self.second.with(acts, self.lookahead.follower);
        let judged = Rc::new(Judged { trial, outlook: OnceCell::new() });
        self.trials.insert(acts.to_vec(), judged.clone());
        judged
    }

    /// An answer on these terms that holds the given acts.
    pub fn complete(&mut self, given: &[Act], terms: &Terms) -> Result<Vec<Act>, Failure> {
        self.start(given, terms, None)
    }

    /// An answer from which no acts can be left out.
    pub fn trim(&mut self, mut acts: Vec<Act>, terms: &Terms) -> Vec<Act> {
        for spare in acts.clone().into_iter().rev() {
            let rest = acts.iter().copied().filter(|&it| it != spare).collect_vec();
            if rest.len() < acts.len()
                && let Ok(fewer) = self.start(&[], terms, Some(&rest))
            {
                acts = fewer;
            }
        }
        acts
    }

    fn start(
        &mut self,
        given: &[Act],
        terms: &Terms,
        among: Option<&[Act]>,
    ) -> Result<Vec<Act>, Failure> {
        let (banned, moved_for) = Default::default();
        let last_step = self.steps_left.saturating_sub(MOST_STEPS);
        self.descend(given.to_vec(), &mut Descent { terms, among, banned, moved_for, last_step })
    }

    fn descend(&mut self, acts: Vec<Act>, descent: &mut Descent) -> Result<Vec<Act>, Failure> {
        let judged = self.trial(&acts);
        if self.steps_left <= descent.last_step || judged.trial.outcome.overflowed {
            return Err(Failure { faults: Vec::new(), is_unsure: true });
        }
        self.steps_left -= 1;
        let Some((fault, is_unsure)) = self.first_fault(&judged, descent.terms) else {
            return Ok(acts);
        };
        let mut failure = Failure { faults: vec![fault.clone()], is_unsure };
        let (banned, moved_for) = (descent.banned.len(), descent.moved_for.len());
        let answer = self.mend(&fault, (&acts, &judged.trial), descent, &mut failure);
        descent.banned.truncate(banned);
        descent.moved_for.truncate(moved_for);
        answer.ok_or(failure)
    }

    /// Tries the cures of a fault: single acts, and then whole moves of the game.
    fn mend(
        &mut self,
        fault: &Fault,
        (acts, trial): (&[Act], &Trial<'a>),
        descent: &mut Descent,
        failure: &mut Failure,
    ) -> Option<Vec<Act>> {
        let mut singles = self.single_cures(fault, trial, descent);
        singles.retain(|&act| !acts.iter().any(|&it| it == act || sets_the_same(it, act)));
        singles.retain(|it| !descent.banned.contains(it));
        // An act that mends it alone is better than one that needs others.
        for is_enough in [true, false] {
            for &act in &singles {
                let more = joined(acts, &[act]);
                if fault.is_plain_in(&self.trial(&more).trial) == is_enough {
                    continue;
                }
                match self.descend(more, descent) {
                    Ok(answer) => return Some(answer),
                    Err(own) => {
                        let is_hopeless = !self.bears_on(act, &own);
                        failure.add(own);
                        (!is_hopeless).then_some(())?;
                    }
                }
                descent.banned.push(act);
            }
        }
        let (place, kinds) = self.moves_for(fault, descent)?;
        descent.moved_for.push(fault.clone());
        let rules = self.rules_of(place, descent.terms);
        for wanted in kinds {
            let cures = self.lookahead.parts[place].answers(&rules, wanted, (self.second, trial));
            failure.is_unsure |= cures.is_err();
            for cure in cures.unwrap_or_default() {
                if cure.is_empty() || cure.iter().any(|it| descent.banned.contains(it)) {
                    continue;
                }
                match self.descend(joined(acts, &cure), descent) {
                    Ok(answer) => return Some(answer),
                    Err(own) => {
                        let is_hopeless = !cure.iter().any(|&it| self.bears_on(it, &own));
                        failure.add(own);
                        (!is_hopeless).then_some(())?;
                    }
                }
            }
        }
        None
    }

    fn single_cures(&self, fault: &Fault, trial: &Trial, descent: &Descent) -> Vec<Act> {
        if let Some(among) = descent.among {
            return among.iter().copied().filter(|&it| self.reads(fault, it)).collect();
        }
        let cures = &self.lookahead.cures;
        match *fault {
            Fault::Contradicts(relation) => cures.of_links(&[Link::Relation(relation)], trial),
            Fault::Breaks(breach) => cures.of_breach(breach, trial),
            Fault::Waits(Eventuality(rule, _)) => cures.of_rule(rule, |_| true, trial),
            Fault::Loses(place) => {
                // The game then has no move for some seconds that may be good answers.
                let part = &self.lookahead.parts[place];
                let is_excused = |it| descent.terms.excused.contains(it);
                match part.is_sampled() || part.links.iter().any(is_excused) {
                    true => cures.of_links(&part.links, trial),
                    false => Vec::new(),
                }
            }
            Fault::Stalls(_) => Vec::new(),
        }
    }

    /// The part whose moves could mend a fault, and the kinds of them to try.
    fn moves_for(&mut self, fault: &Fault, descent: &Descent) -> Option<(usize, Vec<Moves>)> {
        let is_new = !descent.moved_for.contains(fault);
        (descent.terms.looks_ahead && descent.among.is_none() && is_new).then_some(())?;
        match fault {
            Fault::Loses(place) => Some((*place, vec![Moves::Winning, Moves::Hopeful])),
            Fault::Stalls(eventuality) => self.towards(eventuality).map(|it| (it.0, vec![it.1])),
            // Several measures may have to change together.
            _ => {
                let (link, Lookahead { follower, cures, part_of, .. }) =
                    (fault.link()?, &*self.lookahead);
                link.measures(follower.spec).into_iter().find(|&it| cures.sides.system_sets(it))?;
                Some((*part_of.get(&link)?, vec![Moves::Winning, Moves::Hopeful]))
            }
        }
    }

    /// For an eventuality from before this second that is in a part: that part, and its moves.
    pub fn towards(&mut self, eventuality: &Eventuality) -> Option<(usize, Moves)> {
        let place = *self.lookahead.part_of.get(&Link::Rule(eventuality.0))?;
        let firing = eventuality.find(&self.second.past)?;
        Some((place, self.lookahead.parts[place].towards(eventuality.0, &firing.ways)))
    }

    pub fn rules_of(&self, place: usize, terms: &Terms) -> Vec<RuleId> {
        self.lookahead.parts[place].rules.iter().copied().filter(|&it| terms.counts(it)).collect()
    }

    /// Whether an act can have a share in a failure. If not, the search fails without it too.
    fn bears_on(&self, act: Act, failure: &Failure) -> bool {
        failure.faults.is_empty() || failure.faults.iter().any(|it| self.reads(it, act))
    }

    fn reads(&self, fault: &Fault, act: Act) -> bool {
        let Lookahead { follower, parts, part_of, .. } = &*self.lookahead;
        let names = |link: &Link| match act {
            Act::Do(event) => link.events(follower.spec).contains(&event),
            Act::Set(measure, _) => link.measures(follower.spec).contains(&measure),
        };
        match fault {
            Fault::Loses(place) => parts[*place].links.iter().any(names),
            Fault::Stalls(it) => parts[part_of[&Link::Rule(it.0)]].links.iter().any(names),
            _ => fault.link().iter().any(names),
        }
    }

    /// With whether it is only not known to be free of it.
    fn first_fault(&mut self, judged: &Judged<'a>, terms: &Terms) -> Option<(Fault, bool)> {
        let trial = &judged.trial;
        let contradicted = trial.outcome.contradicted.iter().map(|&it| Fault::Contradicts(it));
        let breaches = trial.outcome.breaches.iter().copied();
        let breaches = breaches.filter(|it| terms.counts(it.rule) && !terms.tolerated.contains(it));
        let mut all = contradicted.chain(breaches.map(Fault::Breaks));
        let plain = all.find(|it| it.link().is_none_or(|it| !terms.excused.contains(&it)));
        if let Some(fault) =
            plain.or_else(|| terms.aims.iter().find(|it| it.is_plain_in(trial)).cloned())
        {
            return Some((fault, false));
        }
        match terms.looks_ahead.then(|| self.outlook(judged, terms))? {
            (Outlook::Lost, place) => Some((Fault::Loses(place), false)),
            (Outlook::Open, place) => Some((Fault::Loses(place), true)),
            (Outlook::Won(_), _) => {
                terms.aims.iter().find(|it| self.stalls(it, trial)).map(|it| (it.clone(), false))
            }
        }
    }

    fn stalls(&mut self, aim: &Fault, trial: &Trial<'a>) -> bool {
        let Fault::Stalls(eventuality) = aim else { return false };
        self.towards(eventuality).is_some_and(|(place, moves)| {
            let part = &mut self.lookahead.parts[place];
            let cures = part.answers(&part.rules.clone(), moves, (self.second, trial));
            !cures.is_ok_and(|it| it.iter().any(Vec::is_empty))
        })
    }

    /// The worst outlook of any part, with its place.
    pub fn outlook(&mut self, judged: &Judged<'a>, terms: &Terms) -> (Outlook, usize) {
        let mut of_all_parts = || {
            let mut worst = (Outlook::Won(None), 0);
            for place in 0..self.lookahead.parts.len() {
                let rules = self.rules_of(place, terms);
                if rules.is_empty() {
                    continue;
                }
                worst = match (worst.0, self.lookahead.parts[place].outlook(&rules, &judged.trial))
                {
                    (_, Outlook::Lost) => return (Outlook::Lost, place),
                    (Outlook::Won(one), Outlook::Won(other)) => {
                        (Outlook::Won(one.into_iter().chain(other).min()), place)
                    }
                    (Outlook::Won(_), open) => (open, place),
                    _ => worst,
                };
            }
            worst
        };
        if terms.only.is_some() {
            of_all_parts()
        } else {
            *judged.outlook.get_or_init(of_all_parts)
        }
    }
}
