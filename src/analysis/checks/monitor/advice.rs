//! What the system should do in a second, and when it will have to act again.

use itertools::Itertools;

use super::fewest::Excuses;
use super::lookahead::Lookahead;
use super::part::Outlook;
use super::search::{Eventuality, Failure, Fault, Search, Terms};
use super::second::{Act, Second};
use crate::analysis::checks::graph::Link;
use crate::sleec::trace::{State, Time};

/// After looking at so many idle seconds, `next` is the one that would be looked at next.
const MOST_IDLE_SECONDS: usize = 2000;

/// The best that can be done in a second.
pub(super) struct Plan {
    /// They look ahead if the second is safe.
    pub terms: Terms,
    pub acts: Vec<Act>,
    /// Why it is not safe, if it was asked to be.
    pub failure: Option<Failure>,
}

impl Search<'_, '_> {
    /// Terms that excuse only the relations that the system cannot make hold, or cannot know to.
    pub fn legal_terms(&mut self) -> Terms {
        let (spec, unset) = (self.lookahead.follower.spec, &self.second.unset);
        let relations = spec.relation_ids().map(Link::Relation).filter(|_| !unset.is_empty());
        let unread = relations.filter(|it| it.measures(spec).iter().any(|it| unset.contains(it)));
        let mut terms =
            Terms { only: Some(Vec::new()), excused: unread.collect(), ..Terms::default() };
        self.excuse_fewest(&mut terms, |it| it.rule().is_none());
        Terms { only: None, ..terms }
    }

    /// Excuses as few links of a kind as leave an answer, and gives that.
    fn excuse_fewest(&mut self, terms: &mut Terms, is_of_kind: impl Fn(&Link) -> bool) -> Vec<Act> {
        let (before, mut excuses) = (terms.excused.len(), Excuses::default());
        loop {
            let failure = match self.complete(&[], terms) {
                Ok(acts) => return acts,
                Err(failure) => failure,
            };
            let blamed = failure.faults.iter().filter_map(Fault::link).filter(&is_of_kind);
            let blamed = blamed.unique().collect_vec();
            if blamed.is_empty() {
                return Vec::new();
            }
            terms.excused.truncate(before);
            terms.excused.extend(excuses.with_one_of(blamed));
        }
    }

    /// An answer that is safe if there is one and it is wanted, and else one that breaks fewest rules.
    pub fn plan(&mut self, legal: Terms, looks_ahead: bool) -> Plan {
        let (mut terms, mut failure) = (Terms { looks_ahead, ..legal }, None);
        if looks_ahead {
            match self.complete(&[], &terms) {
                Ok(acts) => return Plan { terms, acts, failure },
                Err(why) => (terms.looks_ahead, failure) = (false, Some(why)),
            }
        }
        Plan { acts: self.excuse_fewest(&mut terms, |it| it.rule().is_some()), terms, failure }
    }

    /// The plan that also serves the eventualities, the oldest first, and has no act to spare.
    pub fn advise(&mut self, looks_ahead: bool) -> Plan {
        let legal = self.legal_terms();
        let Plan { mut terms, mut acts, failure } = self.plan(legal, looks_ahead);
        let mut served = Vec::new();
        loop {
            let judged = self.trial(&acts);
            let waiting = judged.trial.run.waiting().sorted_by_key(|it| (it.1.fired, it.0));
            let mut waiting = waiting.map(|it| Eventuality::of(it.0, it.1));
            let Some(oldest) = waiting.find(|it| !served.contains(it)) else { break };
            let can_near = terms.looks_ahead && self.towards(&oldest).is_some();
            let nearer = can_near.then(|| Fault::Stalls(oldest.clone()));
            for aim in [Fault::Waits(oldest.clone())].into_iter().chain(nearer) {
                terms.aims.push(aim);
                if let Ok(better) = self.complete(&[], &terms) {
                    acts = better;
                    break;
                }
                terms.aims.pop();
            }
            served.push(oldest);
        }
        Plan { acts: self.trim(acts, &terms), terms, failure }
    }

    /// When there will be more to do, if the plan is carried out and nothing else happens.
    pub fn next(&mut self, plan: &Plan) -> Option<Time> {
        let (looks_ahead, run) = (plan.terms.looks_ahead, self.trial(&plan.acts));
        let (past, values) = (run.trial.run.clone(), run.trial.values.clone());
        let state = State::at(self.second.state.time + 1);
        let second = Second { past, state, values, unset: self.second.unset.clone() };
        self.lookahead.first_busy_second(second, looks_ahead)
    }
}

impl<'a> Lookahead<'a> {
    /// Lets idle seconds pass from this one on, and looks only at those in which something changes.
    fn first_busy_second(&mut self, mut second: Second<'a>, looks_ahead: bool) -> Option<Time> {
        let (follower, mut has_changed) = (self.follower, true);
        let has_moving_relations =
            follower.spec.relations.iter().any(|it| it.kind.moves_with_time());
        for _ in 0..MOST_IDLE_SECONDS {
            let (time, mut search) = (second.state.time, Search::new(self, &second));
            let plan = search.advise(looks_ahead);
            if !plan.acts.is_empty() || plan.failure.is_some() {
                break;
            }
            let idle = search.trial(&[]);
            let (run, values) = (&idle.trial.run, &idle.trial.values);
            let steady = match looks_ahead.then(|| search.outlook(&idle, &plan.terms).0) {
                Some(Outlook::Won(seconds)) => seconds.map(|it| time.saturating_add(it)),
                _ => None,
            };
            // What an eventuality or a relation waits for can be anything that ends or begins. The
            // chance to act may then come in the second after.
            let is_watchful = has_moving_relations || run.waiting().next().is_some();
            let change = is_watchful.then(|| follower.next_change(run, time, values)).flatten();
            let wake = [run.next_deadline(), steady, change].into_iter().flatten().min();
            let next = if is_watchful && has_changed { time + 1 } else { wake?.max(time + 1) };
            has_changed = wake.is_some_and(|it| it <= next);
            let mut past = run.clone();
            follower.pass_time(&mut past, next, values, |_, _| {});
            (second.past, second.state) = (past, State::at(next));
            if next == Time::MAX {
                return None;
            }
        }
        Some(second.state.time)
    }
}
