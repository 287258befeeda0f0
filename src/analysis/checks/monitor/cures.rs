//! The acts that can change what a rule or a relation makes of a second.

use itertools::Itertools;

use super::second::{Act, Trial};
use crate::analysis::checks::automaton::{Automaton, Work};
use crate::analysis::checks::engine::Engine;
use crate::analysis::checks::graph::Link;
use crate::sleec::monitor::live::{Breach, Follower};
use crate::sleec::monitor::{Decimal, Values};
use crate::sleec::obligation::Node;
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, DutyKind, EventId, MeasureId, MeasureKind, Past, RuleId,
    Sides, Spec,
};

/// No value beyond this is tried for a measure.
const FAR: i64 = 1 << 40;

pub(super) struct Cures<'a> {
    follower: &'a Follower<'a>,
    pub sides: &'a Sides,
    /// For each comparison that reads a measure of the system's, whether its left side is the less.
    comparisons: Vec<Condition>,
    /// Values of the system's numbers, with which the conditions have each mix of truths that they can.
    classes: Vec<(MeasureId, i64)>,
}

/// Empty if a number of the system's is compared with one of the environment's.
fn classes(engine: &Engine, work: &Work) -> Vec<(MeasureId, i64)> {
    let (spec, sides) = (engine.spec, engine.sides());
    let is_own_number = |it: &MeasureId| {
        sides.system_sets(*it)
            && matches!(spec[*it].kind, MeasureKind::Numeric | MeasureKind::Decimal)
    };
    let links = spec.rule_ids().map(Link::Rule).chain(spec.relation_ids().map(Link::Relation));
    let links = links.filter(|it| it.measures(spec).iter().any(is_own_number)).collect_vec();
    let Ok(Automaton { mut alphabet, .. }) = Automaton::new(engine, &links, work) else {
        return Vec::new();
    };
    let own = alphabet.measures().filter(is_own_number).collect_vec();
    let values = |measure| {
        alphabet.cases(&[measure]).into_iter().map(move |it| (measure, it.1.value(measure)))
    };
    own.into_iter().flat_map(values).collect()
}

fn comparisons(spec: &Spec, sides: &Sides) -> Vec<Condition> {
    let rising = spec.conditions().flat_map(Condition::pasts).filter_map(|it| match it {
        Past::Rises(inner) => Some(&**inner),
        _ => None,
    });
    let atoms = spec.conditions().chain(rising).flat_map(Condition::atoms);
    let own = atoms.filter(|it| it.measures().into_iter().any(|it| sides.system_sets(it)));
    let less = own.filter_map(|atom| match &atom.kind {
        ConditionKind::Compare(left, _, right) => {
            let kind = ConditionKind::Compare(left.clone(), Comparison::Less, right.clone());
            Some(Condition { kind, span: atom.span })
        }
        _ => None,
    });
    less.collect()
}

impl<'a> Cures<'a> {
    pub fn new(engine: &'a Engine, follower: &'a Follower<'a>, work: &Work) -> Self {
        let (sides, classes) = (engine.sides(), classes(engine, work));
        Cures { follower, sides, comparisons: comparisons(follower.spec, sides), classes }
    }

    /// For a duty that fails.
    pub fn of_breach(&self, breach: Breach, trial: &Trial) -> Vec<Act> {
        let norm = &self.follower.spec[breach.rule].norm;
        let has_other_ways = norm.responses().any(Node::has_choice)
            || norm.may_give_way()
            || norm.obligations().iter().any(|it| it.fallback.is_some());
        let is_its_own = |event| breach.kind == DutyKind::Demand && event == breach.event;
        self.of_rule(breach.rule, |event| has_other_ways || is_its_own(event), trial)
    }

    /// What a rule asks for comes first, and what only takes its reason away last.
    pub fn of_rule(
        &self,
        rule: RuleId,
        helps: impl Fn(EventId) -> bool,
        trial: &Trial,
    ) -> Vec<Act> {
        let spec = self.follower.spec;
        let norm = &spec[rule].norm;
        let demanded = norm.demands().map(|it| it.event.id).filter(|&it| helps(it));
        let ends = norm.obligations().into_iter().filter_map(|it| Some(it.until()?.id));
        let events = demanded.chain(ends).chain(Link::Rule(rule).read_events(spec));
        self.acts(events.collect(), Link::Rule(rule).measures(spec), trial)
    }

    /// All that the system can change of what these name.
    pub fn of_links(&self, links: &[Link], trial: &Trial) -> Vec<Act> {
        let spec = self.follower.spec;
        let events = links.iter().flat_map(|it| it.events(spec)).collect();
        self.acts(events, links.iter().flat_map(|it| it.measures(spec)).collect(), trial)
    }

    fn acts(&self, events: Vec<EventId>, measures: Vec<MeasureId>, trial: &Trial) -> Vec<Act> {
        let events = events.into_iter().filter(|&it| self.sides.system_does(it));
        let events = events.filter(|&it| !trial.state.has(it)).unique().map(Act::Do);
        let measures = measures.into_iter().filter(|&it| self.sides.system_sets(it)).unique();
        let values = measures.flat_map(|measure| {
            self.other_values(measure, &trial.values).map(move |it| Act::Set(measure, it))
        });
        events.chain(values).collect()
    }

    /// The values that a measure could be given to some effect, the nearest first.
    fn other_values(&self, measure: MeasureId, values: &Values) -> impl Iterator<Item = i64> {
        let kind = &self.follower.spec[measure].kind;
        let now = values[measure.index()].unwrap_or_default().in_a_state(kind);
        let all = match kind {
            MeasureKind::Boolean => vec![0, 1],
            MeasureKind::Scale(levels) => (0..levels.len() as i64).collect(),
            MeasureKind::Numeric | MeasureKind::Decimal => {
                self.turning_points(measure, now, values)
            }
        };
        all.into_iter().filter(move |&it| it != now).unique().sorted_by_key(|it| it.abs_diff(now))
    }

    /// The values of its classes, and those at which a comparison changes, as far as bisection finds them.
    fn turning_points(&self, measure: MeasureId, now: i64, values: &Values) -> Vec<i64> {
        let (kind, mut tried) = (&self.follower.spec[measure].kind, values.clone());
        let mut found =
            self.classes.iter().filter(|it| it.0 == measure).map(|it| it.1).collect_vec();
        for less in self.comparisons.iter().filter(|it| it.measures().contains(&measure)) {
            let mut holds = |value| {
                tried[measure.index()] = Some(Decimal::of(kind, value));
                self.follower.holds(less, &tried)
            };
            let others = less.measures().into_iter().filter_map(|it| values[it.index()]);
            let probes = others.map(|it| it.in_a_state(kind)).chain([-FAR, 0, now, FAR]);
            for (mut low, mut high) in probes.map(|it| it.clamp(-FAR, FAR)).sorted().tuple_windows()
            {
                let below = holds(low);
                if holds(high) == below {
                    continue;
                }
                while high - low > 1 {
                    let middle = low + (high - low) / 2;
                    if holds(middle) == below { low = middle } else { high = middle }
                }
                found.extend(low - 1..=high + 1);
            }
        }
        found
    }
}
