//! Guessing a situation with a clash: each rule fires just so long before the last state that its
//! duty meets the others' there.

use itertools::Itertools;

use super::Guess;
use crate::analysis::checks::graph::Link;
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{Condition, RelationKind, RuleId, Spec, Ties};
use crate::sleec::trace::{Reader, State, Time, Window};

/// The most clashes that are guessed for one rule among one set of others.
const MOST_CLASHES: usize = 4096;
/// The most defeaters, and the most fallbacks, that are followed in one response.
const MOST_STEPS: usize = 16;

/// One rule's share in a clash.
#[derive(Clone)]
pub(in crate::analysis::checks) struct Firing<'s> {
    pub rule: RuleId,
    /// What makes the defeaters choose these ways.
    conditions: Vec<(&'s Condition, bool)>,
    ways: Vec<Way<'s>>,
    /// So many of the first ways are demands that have been missed.
    missed: usize,
    /// How long before the last state it fires.
    lead: i128,
}

#[derive(Clone, Copy)]
struct Way<'s> {
    duty: &'s Obligation,
    /// Counted from the firing.
    window: Window,
}

impl<'s> Firing<'s> {
    fn new(rule: RuleId, ways: Vec<Way<'s>>, missed: usize) -> Self {
        let lead = ways[..missed].last().and_then(|it| it.window.to).unwrap_or(0);
        Firing { rule, conditions: Vec::new(), ways, missed, lead }
    }

    fn open_ways(&self) -> &[Way<'s>] {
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
pub(in crate::analysis::checks) fn likely_clashes<'s>(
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

/// A duty and its fallbacks, if each takes over at a fixed time.
fn chain(mut duty: &Obligation) -> Option<Vec<Way<'_>>> {
    let (mut ways, mut start) = (Vec::new(), State::default());
    while ways.len() < MOST_STEPS && !duty.is_recurring() && !duty.limit.is_measured() {
        let window = Reader::default().window(&duty.limit, &start);
        ways.push(Way { duty, window });
        let Some(fallback) = &duty.fallback else { return Some(ways) };
        start.time = window.to.filter(|_| duty.is_demand())?.try_into().ok()?;
        duty = plain(fallback)?;
    }
    None
}

impl<'g> Guess<'g> {
    /// Starts a situation whose last state is at 0, and in which the demands of these firings are unmet.
    pub(super) fn start_clash(&mut self, firings: &[Firing<'g>]) -> Option<()> {
        self.is_open = true;
        self.state(0)?;
        for Firing { rule, conditions, ways, lead, .. } in firings {
            let (rule, time) = (&self.spec[*rule], Time::try_from(-lead).ok()?);
            match &rule.trigger.condition {
                Some(it) if rule.is_guard() => self.arrange(time, &[(it, true)]).then_some(())?,
                None if rule.is_guard() => {}
                _ => self.fire(&rule.trigger, time)?,
            }
            self.arrange(time, conditions).then_some(())?;
            for Way { duty, window } in ways.iter().filter(|it| it.duty.is_demand()) {
                let to = window.to.map_or(0, |it| (it - lead).min(0));
                self.keep_out(duty.event.id, Window { from: window.from - lead, to: Some(to) })
                    .ok()?;
            }
        }
        let open = firings.iter().flat_map(Firing::open_ways);
        open.filter(|it| it.duty.is_demand()).try_for_each(|it| self.make_possible(it.duty))
    }

    /// Sees to it that no relation keeps a demand from being met in the last state, since the conflict
    /// would then need fewer rules.
    fn make_possible(&mut self, demand: &Obligation) -> Option<()> {
        let (spec, graph) = (self.spec, self.guesser.graph);
        let events = self.guesser.ties.brings(demand.event.id);
        events.into_iter().flat_map(|it| graph.links_on(it)).try_for_each(|&link| match link {
            Link::Relation(id)
                if !matches!(
                    spec[id].kind,
                    RelationKind::Witness(..) | RelationKind::Equal(..)
                ) =>
            {
                self.satisfy(id, 0)
            }
            _ => Some(()),
        })
    }
}
