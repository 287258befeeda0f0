//! Which rules override which, and what of a higher rule can stand in the way of a lower one.

use itertools::Itertools;
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Duty, DutyIndex, DutyKind, EventId, Item, Limit, Response, Rule, RuleId, Spec, Ties};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// The most duties of higher rules that the meaning of one rule, and of all together, may rest on.
const MOST_FOR_A_RULE: usize = 2_000;
const MOST_FOR_A_FILE: usize = 200_000;
/// The longest chain of rules in which each one's `if overridden` stands in the way of the next.
const LONGEST_CHAIN: usize = 8;

/// `group name: …`.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub item: Item,
    /// Sorted, each once.
    pub rules: Vec<RuleId>,
}

/// `higher overrides lower`.
#[derive(Clone, Debug)]
pub(crate) struct Priority {
    pub higher: Vec<Ranked>,
    pub lower: Vec<Ranked>,
    pub span: Span,
    pub line: usize,
}

/// A name on one side of `overrides`.
#[derive(Clone, Debug)]
pub(crate) struct Ranked {
    /// The members of the group, or every rule of that name.
    pub rules: Vec<RuleId>,
    pub span: Span,
}

/// A higher rule's demands for an event, or its prohibitions and guards of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Obstacle {
    pub rule: RuleId,
    pub kind: DutyKind,
    pub event: EventId,
}

impl Priority {
    pub fn higher_rules(&self) -> impl Iterator<Item = RuleId> {
        self.higher.iter().flat_map(|it| &it.rules).copied()
    }

    pub fn lower_rules(&self) -> impl Iterator<Item = RuleId> {
        self.lower.iter().flat_map(|it| &it.rules).copied()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Vertex {
    Rule(RuleId),
    Priority(usize),
}

/// The order that the priorities give. Each priority is a vertex between its two sides, so the graph
/// is no larger than the text.
pub(crate) struct Ranking(DiGraphMap<Vertex, (), FxBuildHasher>);

impl Ranking {
    pub fn new(priorities: &[Priority]) -> Self {
        let edges = priorities.iter().enumerate().flat_map(|(place, it)| {
            let middle = Vertex::Priority(place);
            let into = it.higher_rules().map(move |it| (Vertex::Rule(it), middle));
            into.chain(it.lower_rules().map(move |it| (middle, Vertex::Rule(it))))
        });
        Ranking(edges.collect())
    }

    /// The rules that override this one, directly or not, sorted.
    pub fn above(&self, rule: RuleId) -> Vec<RuleId> {
        self.reach(Vertex::Rule(rule), Direction::Incoming)
    }

    /// The rules that this one overrides, directly or not, sorted.
    pub fn below(&self, rule: RuleId) -> Vec<RuleId> {
        self.reach(Vertex::Rule(rule), Direction::Outgoing)
    }

    /// The rules at or above the left side of a priority, and those at or below its right side.
    pub fn sides(&self, priority: usize) -> [Vec<RuleId>; 2] {
        [Direction::Incoming, Direction::Outgoing]
            .map(|it| self.reach(Vertex::Priority(priority), it))
    }

    /// For each circle, the places of its priorities and its rules, both sorted.
    pub fn circles(&self) -> Vec<(Vec<usize>, Vec<RuleId>)> {
        let circles = kosaraju_scc(&self.0).into_iter().filter(|it| it.len() > 1);
        let split = |circle: Vec<Vertex>| {
            circle.into_iter().sorted().partition_map(|it| match it {
                Vertex::Priority(place) => itertools::Either::Left(place),
                Vertex::Rule(rule) => itertools::Either::Right(rule),
            })
        };
        circles.map(split).sorted().collect()
    }

    fn reach(&self, from: Vertex, direction: Direction) -> Vec<RuleId> {
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![from]);
        while let Some(vertex) = waiting.pop() {
            let next = self.0.neighbors_directed(vertex, direction);
            waiting.extend(next.filter(|&it| seen.insert(it)));
        }
        let rules = seen.into_iter().filter_map(|it| match it {
            Vertex::Rule(rule) => Some(rule),
            Vertex::Priority(_) => None,
        });
        rules.sorted().collect()
    }
}

impl Response {
    /// Calls `change` on each duty, in the order of the text.
    pub fn change_duties(&mut self, change: &mut impl FnMut(&mut Duty)) {
        match self {
            Response::Duty(duty) => {
                change(duty);
                duty.fallback.iter_mut().for_each(|it| it.change_duties(change));
            }
            Response::Choice(ways) => ways.iter_mut().for_each(|it| it.change_duties(change)),
            Response::Defeasible { default, defeaters } => {
                default.change_duties(change);
                let others = defeaters.iter_mut().flat_map(|it| &mut it.response);
                others.for_each(|it| it.change_duties(change));
            }
        }
    }
}

impl Rule {
    /// Whether it is a guard, and one of what an obstacle stands for.
    pub fn is_guard_of(&self, obstacle: &Obstacle) -> bool {
        self.is_guard()
            && obstacle.kind == DutyKind::Prohibition
            && self.trigger.is_on(obstacle.event)
    }

    /// A copy whose duties, those after `if overridden` too, have been changed.
    pub fn with_duties(&self, mut change: impl FnMut(&mut Duty)) -> Rule {
        let (mut response, mut if_overridden) = (self.response.clone(), self.if_overridden.clone());
        response.change_duties(&mut change);
        if_overridden.iter_mut().for_each(|it| it.response.change_duties(&mut change));
        Rule::new(self.item.clone(), self.trigger.clone(), response, if_overridden, self.is_guard())
    }
}

impl Spec {
    /// Gives each duty its obstacles. The priorities must have no circle.
    pub fn settle_priorities(&mut self) -> Result<(), Box<Diagnostic>> {
        if self.priorities.is_empty() {
            return Ok(());
        }
        let (ranking, ties, index) =
            (Ranking::new(&self.priorities), Ties::new(self), DutyIndex::new(self));
        let (mut settled, mut total) = (Vec::new(), 0);
        for rule in self.priorities.iter().flat_map(Priority::lower_rules).sorted().dedup() {
            let above = std::cell::LazyCell::new(|| ranking.above(rule));
            let lowered = self[rule].with_duties(|duty| {
                let opposed = opposed(duty, &ties).into_iter().flat_map(|(kind, event)| {
                    index.rules_on(kind, event).iter().map(move |&rule| Obstacle {
                        rule,
                        kind,
                        event,
                    })
                });
                let higher = opposed.filter(|it| above.binary_search(&it.rule).is_ok());
                duty.obstacles =
                    higher.filter(|it| self.may_excuse(it, duty)).sorted().dedup().collect();
                total += duty.obstacles.len();
            });
            (total <= MOST_FOR_A_FILE).then_some(()).ok_or_else(|| too_many(&self[rule]))?;
            // What follows `if overridden` never starts unless the rule can give way.
            settled.push((
                rule,
                match lowered.norm.may_give_way() {
                    true => lowered,
                    false => lowered.with_duties(|duty| duty.obstacles.clear()),
                },
            ));
        }
        drop(ties);
        settled.into_iter().for_each(|(id, rule)| self.rules[id.index()] = rule);
        let mut left = MOST_FOR_A_FILE;
        for rule in self.rules.iter().filter(|it| it.norm.may_give_way()) {
            let mut own = MOST_FOR_A_RULE;
            let rest = self
                .weigh(rule, &mut own, 0)
                .and_then(|()| left.checked_sub(MOST_FOR_A_RULE - own));
            left = rest.ok_or_else(|| too_many(rule))?;
        }
        Ok(())
    }

    /// Whether one of the `higher` rules opposes a duty of this one that has an `otherwise`.
    pub fn hands_over_to(&self, rule: RuleId, higher: &[RuleId], ties: &Ties) -> bool {
        let duties = self[rule].norm.obligations().into_iter().filter(|it| it.fallback.is_some());
        duties.flat_map(|it| opposed(&it.as_duty(), ties)).any(|(kind, event)| {
            let opposes = |&rule: &RuleId| {
                self[rule]
                    .norm
                    .obligations()
                    .iter()
                    .any(|it| it.is(&Obstacle { rule, kind, event }))
            };
            higher.iter().any(opposes)
        })
    }

    /// Only a prohibition that can last for ever excuses a demand with no deadline.
    fn may_excuse(&self, obstacle: &Obstacle, duty: &Duty) -> bool {
        let higher = &self[obstacle.rule];
        duty.kind == DutyKind::Prohibition
            || !matches!(duty.limit, Limit::Eventually(_))
            || higher.is_guard_of(obstacle) && higher.trigger.condition.is_none()
            || higher.norm.obligations().iter().any(|it| it.is(obstacle) && it.is_endless())
    }

    /// Counts the obstacles that the formula of a rule mentions against what is `left`.
    fn weigh(&self, rule: &Rule, left: &mut usize, depth: usize) -> Option<()> {
        (depth <= LONGEST_CHAIN).then_some(())?;
        rule.norm.obstacles().try_for_each(|obstacle| {
            *left = left.checked_sub(1)?;
            let higher = &self[obstacle.rule];
            if !higher.norm.has_after_giving_way(&obstacle) {
                return Some(());
            }
            // The instant at which the higher rule gives way reads its obstacles twice.
            (0..2).try_for_each(|_| self.weigh(higher, left, depth + 1))
        })
    }

    /// The rules whose text the meaning of this one rests on, sorted.
    pub fn superiors(&self, rule: RuleId) -> Vec<RuleId> {
        if !self[rule].norm.may_give_way() {
            return Vec::new();
        }
        let (mut found, mut waiting) = (Vec::new(), vec![rule]);
        while let Some(lower) = waiting.pop() {
            for obstacle in self[lower].norm.obstacles() {
                found.push(obstacle.rule);
                waiting.extend(
                    self[obstacle.rule]
                        .norm
                        .has_after_giving_way(&obstacle)
                        .then_some(obstacle.rule),
                );
            }
        }
        found.into_iter().sorted().dedup().collect()
    }

    /// Whether it can take the whole future to know when this rule's `if overridden` starts, or that
    /// of a rule above it: a demand with no deadline gives way to a prohibition that may yet end.
    pub fn turns_on_the_future(&self, rule: RuleId) -> bool {
        let norm = &self[rule].norm;
        let may_end = |obstacle: &Obstacle| {
            let duties = self[obstacle.rule].norm.obligations();
            duties.iter().any(|it| it.is(obstacle) && it.is_endless() && !it.is_for_good())
        };
        let own = norm.response().into_iter().flat_map(|it| it.obligations());
        let mut barred =
            own.filter(|it| it.is_demand() && it.is_endless()).flat_map(|it| &it.obstacles);
        norm.if_overridden().is_some() && barred.any(may_end)
            || norm.obstacles().any(|it| {
                self[it.rule].norm.has_after_giving_way(&it) && self.turns_on_the_future(it.rule)
            })
    }
}

/// The duties, by kind and event, that could keep a duty from being met.
fn opposed(duty: &Duty, ties: &Ties) -> Vec<(DutyKind, EventId)> {
    let all = |kind, events: Vec<EventId>| events.into_iter().map(move |it| (kind, it));
    let event = duty.event.id;
    match (duty.kind, &duty.limit) {
        _ if duty.fallback.is_some() => Vec::new(),
        (DutyKind::Prohibition, _) => all(DutyKind::Demand, ties.brought_by(event)).collect(),
        (DutyKind::Demand, Limit::Eventually(_)) => {
            all(DutyKind::Prohibition, ties.brings(event)).collect()
        }
        (DutyKind::Demand, _) => all(DutyKind::Prohibition, ties.brings(event))
            .chain(all(DutyKind::Demand, ties.rivals(event)))
            .collect(),
    }
}

fn too_many(rule: &Rule) -> Box<Diagnostic> {
    let message = format!(
        "the priorities exceed a limit at this rule: {MOST_FOR_A_RULE} opposing duties above one rule, \
         {MOST_FOR_A_FILE} in a file, or {LONGEST_CHAIN} rules in a row whose `if overridden` opposes the next"
    );
    let error = Diagnostic::new(Code::LimitExceeded, rule.item.name_span, message);
    Box::new(error.with_help("let only those rules override it that have to"))
}
