//! Plans clashes: each rule is to fire just so long before the last state that its duty meets the
//! others' there.

use itertools::Itertools;

use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{Condition, RuleId, Spec, Ties};
use crate::sleec::trace::{Reader, State, Window};

/// The most clashes that are guessed for one rule among one set of others.
const MOST_CLASHES: usize = 4096;
/// The most defeaters, and the most fallbacks, that are followed in one response.
const MOST_STEPS: usize = 16;

/// One rule's share in a clash.
#[derive(Clone)]
pub(super) struct Firing<'s> {
    pub rule: RuleId,
    /// What makes the defeaters choose these ways.
    pub conditions: Vec<(&'s Condition, bool)>,
    pub ways: Vec<Way<'s>>,
    /// So many of the first ways are demands that have been missed.
    missed: usize,
    /// How long before the last state it fires.
    pub lead: i128,
}

#[derive(Clone, Copy)]
pub(super) struct Way<'s> {
    pub duty: &'s Obligation,
    /// Counted from the firing.
    pub window: Window,
}

impl<'s> Firing<'s> {
    fn new(rule: RuleId, ways: Vec<Way<'s>>, missed: usize) -> Self {
        let lead = ways[..missed].last().and_then(|it| it.window.to).unwrap_or(0);
        Firing { rule, conditions: Vec::new(), ways, missed, lead }
    }

    pub fn open_ways(&self) -> &[Way<'s>] {
        &self.ways[self.missed..]
    }

    /// Times this firing so that it closes a way of another, if that is at least so old.
    fn closing(&self, way: &Way, ties: &Ties) -> Option<(Self, i128)> {
        let &[Way { duty, window }] = self.open_ways() else { return None };
        let against = match (way.duty.is_demand(), duty.is_demand()) {
            (true, true) => ties.rivals(way.duty.event.id),
            (true, false) => ties.brings(way.duty.event.id),
            (false, true) => ties.brought_by(way.duty.event.id),
            (false, false) => return None,
        };
        against.contains(&duty.event.id).then_some(())?;
        let (lead, age) = match window.to {
            // What is left of the demand's window has to lie within the prohibition's.
            Some(to) if !way.duty.is_demand() => {
                let length = way.window.to.map_or(to, |it| it - way.window.from);
                (self.lead.max(to - length), way.window.from)
            }
            _ if duty.is_demand() => (window.to?, way.window.to?),
            Some(to) => (window.from, way.window.to? - (to - window.from)),
            None => (window.from, 0),
        };
        Some((Firing { lead, ..self.clone() }, age))
    }
}

/// The firings of clashes in which each way of `root` is closed by one of the `others` alone.
pub(super) fn likely_clashes<'s>(
    spec: &'s Spec,
    ties: &Ties,
    root: RuleId,
    others: &[RuleId],
) -> Vec<Vec<Firing<'s>>> {
    let blockers = others.iter().filter(|&&it| it != root).flat_map(|&it| firings(spec, it));
    let blockers = blockers.collect_vec();
    let clashes = firings(spec, root).into_iter().flat_map(|doomed| {
        let closers = |way| blockers.iter().filter_map(|it| it.closing(way, ties)).collect_vec();
        let choices = doomed.open_ways().iter().map(closers).multi_cartesian_product();
        choices.map(move |closers| {
            let lead = closers.iter().map(|it| it.1).fold(doomed.lead, i128::max);
            let doomed = Firing { lead, ..doomed.clone() };
            [doomed].into_iter().chain(closers.into_iter().map(|it| it.0)).collect()
        })
    });
    clashes.take(MOST_CLASHES).collect()
}

/// What a rule can have left to ask, where its windows are fixed.
fn firings(spec: &Spec, rule: RuleId) -> Vec<Firing<'_>> {
    match &spec[rule].norm {
        Norm::Response(response) => choices(rule, response),
        Norm::Guard(duty) => Vec::from_iter(chain(duty).map(|it| Firing::new(rule, it, 0))),
    }
}

fn choices(rule: RuleId, node: &Node) -> Vec<Firing<'_>> {
    match node {
        Node::One(duty) => {
            let ways = chain(duty).unwrap_or_default();
            (0..ways.len()).map(|missed| Firing::new(rule, ways.clone(), missed)).collect()
        }
        Node::AnyOf(ways) => {
            let chains: Option<Vec<_>> = ways.iter().map(|it| chain(plain(it)?)).collect();
            Vec::from_iter(chains.map(|it| Firing::new(rule, it.concat(), 0)))
        }
        Node::Defeasible { default, defeaters } => {
            let (mut all, mut overruled) = (Vec::new(), Vec::new());
            let branches =
                defeaters.iter().rev().map(|it| (Some(&it.condition), it.response.as_ref()));
            for (condition, response) in branches.chain([(None, Some(&**default))]).take(MOST_STEPS)
            {
                for mut it in response.into_iter().flat_map(|it| choices(rule, it)) {
                    it.conditions.extend(condition.map(|it| (it, true)));
                    it.conditions.extend(&overruled);
                    all.push(it);
                }
                overruled.extend(condition.map(|it| (it, false)));
            }
            all.reverse();
            all
        }
    }
}

fn plain(node: &Node) -> Option<&Obligation> {
    if let Node::One(duty) = node { Some(duty) } else { None }
}

/// A duty and its fallbacks, if each opens at once and has a fixed length.
fn chain(mut duty: &Obligation) -> Option<Vec<Way<'_>>> {
    let is_plain =
        |it: &Obligation| !(it.is_recurring() || it.limit.is_measured() || it.limit.opens_late());
    let (mut ways, mut start) = (Vec::new(), State::default());
    while ways.len() < MOST_STEPS && is_plain(duty) {
        let window = Reader::default().window(&duty.limit, &start);
        ways.push(Way { duty, window });
        let Some(fallback) = &duty.fallback else { return Some(ways) };
        start.time = window.to.filter(|_| duty.is_demand())?.try_into().ok()?;
        duty = plain(fallback)?;
    }
    None
}
