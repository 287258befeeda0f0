//! The points of the rules that a run can exercise, and what it takes to exercise each.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::base::source::Span;
use crate::sleec::obligation::{Node, Obligation, Status, Way};
use crate::sleec::spec::{
    Condition, ConditionKind, Defeater, EventId, Limit, Rule, RuleId, Spec, Trigger,
};
use crate::sleec::trace::State;

/// A condition with more parts than this is not taken apart.
const MOST_PARTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// The rule fires, or the condition of a guard holds.
    Fires,
    /// A part of a condition has this truth, and the whole would change with it.
    Part(bool),
    /// A defeater decides.
    Defeater,
    /// The event of a duty comes in the first second of a late window, or in the one before.
    Opens,
    /// It comes in the last second of the window, or in the one after.
    Closes,
    /// An `until` event ends a duty.
    Until,
    /// One way of an `else` is met.
    Way,
    /// A duty hands over to its `otherwise`.
    Fallback,
    /// The rule gives way to this one.
    GivesWay(RuleId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Point {
    pub rule: RuleId,
    /// The rule's name, or the part, the defeater or the head of the duty.
    pub span: Span,
    pub aspect: Aspect,
}

pub(crate) type Points = FxHashSet<Point>;

/// What a state did to a firing of some rule.
#[derive(Clone, Copy)]
pub(super) enum Touch {
    Exercised(Span, Aspect),
    GaveWay(RuleId),
    /// The window of the duty with this head and event opens in this second.
    Opens(Span, EventId),
    /// It closes in this second, in which its event does not come.
    Closes(Span, EventId),
}

impl Trigger {
    /// The condition whose parts are points: for `c becomes true`, c.
    pub fn parted(&self) -> Option<&Condition> {
        self.rising().or(self.condition.as_ref())
    }
}

/// All points of all rules, rule by rule.
pub(crate) fn points(spec: &Spec) -> Vec<Point> {
    let of_rule = |rule: RuleId| {
        let own = points_of(&spec[rule]).into_iter();
        own.map(move |(span, aspect)| Point { rule, span, aspect })
    };
    spec.rule_ids().flat_map(of_rule).collect()
}

fn points_of(rule: &Rule) -> Vec<(Span, Aspect)> {
    let name = rule.item.name_span;
    let mut all = vec![(name, Aspect::Fires)];
    all.extend(rule.trigger.parted().into_iter().flat_map(parts));
    for node in rule.norm.responses().flat_map(Node::nodes) {
        match node {
            Node::One(duty) => all.extend(aspects_of(duty).map(|it| (duty.head, it))),
            Node::AnyOf(ways) => all.extend(ways.iter().filter_map(|way| match way {
                Node::One(duty) if can_be_done_with(duty) => Some((duty.head, Aspect::Way)),
                _ => None,
            })),
            Node::Defeasible { defeaters, .. } => {
                for defeater in defeaters {
                    all.push((defeater.span, Aspect::Defeater));
                    all.extend(parts(&defeater.condition));
                }
            }
        }
    }
    let higher = rule.norm.obstacles().map(|it| it.rule).sorted().dedup();
    all.extend(higher.map(|it| (name, Aspect::GivesWay(it))));
    all
}

fn can_be_done_with(duty: &Obligation) -> bool {
    !duty.is_recurring() && (duty.is_demand() || !duty.is_endless())
}

fn aspects_of(duty: &Obligation) -> impl Iterator<Item = Aspect> {
    let has_deadline = matches!(duty.limit, Limit::Within { .. } | Limit::Every { .. })
        && !duty.limit.is_always_empty();
    let each = [
        (duty.limit.opens_late(), Aspect::Opens),
        (has_deadline, Aspect::Closes),
        (duty.until().is_some(), Aspect::Until),
        (duty.fallback.is_some(), Aspect::Fallback),
    ];
    each.into_iter().filter_map(|(has_it, aspect)| has_it.then_some(aspect))
}

/// Each part with each truth. If there is just one, the truth that makes the condition hold is left
/// out, since its rule or defeater is a point already.
fn parts(condition: &Condition) -> Vec<(Span, Aspect)> {
    let mut atoms = condition.atoms();
    let is_alone = atoms.len() == 1;
    atoms.retain(|it| !matches!(it.kind, ConditionKind::Constant(_)));
    let each = atoms.iter().filter(|_| atoms.len() <= MOST_PARTS).cartesian_product([true, false]);
    let is_new =
        |&(_, value): &(_, bool)| !is_alone || truth(condition, &|_| Some(value)) == Some(false);
    each.filter(is_new).map(|(atom, value)| (atom.span, Aspect::Part(value))).collect()
}

/// Gives the truth of a part of a condition, if that is known.
pub(super) type Oracle<'o> = &'o dyn Fn(&Condition) -> Option<bool>;

/// The truth of a condition, if the parts that are known settle it.
pub(super) fn truth(condition: &Condition, oracle: Oracle) -> Option<bool> {
    match &condition.kind {
        ConditionKind::Not(inner) => truth(inner, oracle).map(|it| !it),
        ConditionKind::Same(left, right) => Some(truth(left, oracle)? == truth(right, oracle)?),
        ConditionKind::All(parts) | ConditionKind::Any(parts) => {
            let neutral = matches!(condition.kind, ConditionKind::All(_));
            let mut whole = Some(neutral);
            for part in parts {
                match truth(part, oracle) {
                    Some(value) if value != neutral => return Some(value),
                    Some(_) => {}
                    None => whole = None,
                }
            }
            whole
        }
        _ => oracle(condition),
    }
}

/// Adds the parts that decide a condition, each with its truth.
pub(super) fn touch_parts(condition: &Condition, oracle: Oracle, touches: &mut Vec<Touch>) {
    match &condition.kind {
        ConditionKind::Not(inner) => touch_parts(inner, oracle, touches),
        ConditionKind::Same(left, right) if truth(condition, oracle).is_some() => {
            touch_parts(left, oracle, touches);
            touch_parts(right, oracle, touches);
        }
        ConditionKind::Same(..) => {}
        ConditionKind::All(parts) | ConditionKind::Any(parts) => {
            let neutral = Some(matches!(condition.kind, ConditionKind::All(_)));
            match parts.iter().filter(|it| truth(it, oracle) != neutral).at_most_one() {
                Ok(None) => parts.iter().for_each(|it| touch_parts(it, oracle, touches)),
                Ok(Some(only)) => touch_parts(only, oracle, touches),
                Err(_) => {}
            }
        }
        _ => touches
            .extend(oracle(condition).map(|it| Touch::Exercised(condition.span, Aspect::Part(it)))),
    }
}

/// Only the last defeater that holds, and those after it, have a say.
pub(super) fn touch_defeaters(all: &[Defeater<Node>], oracle: Oracle, touches: &mut Vec<Touch>) {
    for defeater in all.iter().rev() {
        let Some(holds) = truth(&defeater.condition, oracle) else { return };
        touch_parts(&defeater.condition, oracle, touches);
        if holds {
            return touches.push(Touch::Exercised(defeater.span, Aspect::Defeater));
        }
    }
}

/// `way` is as it was before the state.
pub(super) fn touch_way(way: &Way, status: Status, state: &State, touches: &mut Vec<Touch>) {
    let (duty, now) = (way.duty, Some(state.time.into()));
    let (head, event, occurs) = (duty.head, duty.event.id, state.has(duty.event.id));
    let exercised = |aspect| Touch::Exercised(head, aspect);
    if status == Status::Cancelled {
        return touches.push(exercised(Aspect::Until));
    }
    if way.opens == now && duty.limit.opens_late() {
        touches.push(if occurs { exercised(Aspect::Opens) } else { Touch::Opens(head, event) });
    }
    if way.due == now && !matches!(duty.limit, Limit::Now) {
        touches.push(if occurs { exercised(Aspect::Closes) } else { Touch::Closes(head, event) });
    }
    if status == Status::Met {
        touches.push(exercised(Aspect::Way));
    } else if duty.fallback.is_some() && (status == Status::Failed || way.is_endless_demand()) {
        touches.push(exercised(Aspect::Fallback));
    }
}
