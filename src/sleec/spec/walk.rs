//! What the parts of a specification mention.

use itertools::Itertools;

use super::{
    Comparison, Condition, ConditionKind, Duration, DutyKind, EventId, Limit, MeasureId,
    MeasureKind, Number, Past, RelationKind, Response, Rule, Spec, Trigger,
};
use crate::base::source::Span;

impl Limit {
    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        self.durations().for_each(|duration| duration.seconds.add_measures(measures));
    }

    pub fn durations(&self) -> impl Iterator<Item = &Duration> {
        let ends = match self {
            Limit::Within { from, to, .. } => [from.as_ref(), Some(to)],
            Limit::Every { period, .. } => [None, Some(period)],
            Limit::Now | Limit::Eventually(_) => [None, None],
        };
        ends.into_iter().flatten()
    }

    pub fn is_measured(&self) -> bool {
        self.durations().any(|duration| duration.seconds.as_constant().is_none())
    }

    /// The upper end of a window, if it is a constant.
    pub fn last_second(&self) -> Option<i64> {
        match self {
            Limit::Now => Some(0),
            Limit::Within { to, .. } => to.seconds.as_constant(),
            Limit::Eventually(_) | Limit::Every { .. } => None,
        }
    }

    /// Whether the window is empty whatever the measures are, as SLEEC-TK's reading can make it.
    pub fn is_always_empty(&self) -> bool {
        let mut measures = Vec::new();
        self.add_measures(&mut measures);
        self.is_measured() && measures.is_empty()
    }

    /// Whether the window can open later than its response starts.
    pub fn opens_late(&self) -> bool {
        matches!(self, Limit::Within { from: Some(from), .. } if from.seconds != Number::Constant(0))
    }
}

impl MeasureKind {
    /// A value as a reader is shown it.
    pub fn spell(&self, value: i64) -> String {
        match self {
            MeasureKind::Boolean => (value != 0).to_string(),
            MeasureKind::Numeric => value.to_string(),
            MeasureKind::Decimal => super::FixedPoint::from_millionths(value).to_string(),
            MeasureKind::Scale(levels) => (usize::try_from(value).ok())
                .and_then(|place| levels.get(place))
                .map_or_else(|| value.to_string(), String::clone),
        }
    }
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Equal => "=",
            Comparison::Unequal => "<>",
            Comparison::AtLeast => ">=",
            Comparison::Greater => ">",
        }
    }

    /// The comparison that says the same with its sides exchanged.
    pub fn turned(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::AtMost => Comparison::AtLeast,
            Comparison::AtLeast => Comparison::AtMost,
            Comparison::Greater => Comparison::Less,
            Comparison::Equal | Comparison::Unequal => self,
        }
    }
}

impl Number {
    pub fn as_constant(&self) -> Option<i64> {
        match self {
            Number::Constant(value) => Some(*value),
            _ => None,
        }
    }

    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        match self {
            Number::Constant(_) | Number::Decimal(_) => {}
            Number::Abs(inner) => inner.add_measures(measures),
            Number::Measure(measure) => measures.push(*measure),
            Number::Sum(parts) | Number::Product(parts) => {
                parts.iter().for_each(|part| part.add_measures(measures));
            }
        }
    }
}

impl Condition {
    /// Its Boolean measures, comparisons, constants and conditions on the past, in the order of the text.
    pub fn atoms(&self) -> Vec<&Condition> {
        match &self.kind {
            ConditionKind::Not(inner) => inner.atoms(),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                parts.iter().flat_map(Condition::atoms).collect()
            }
            ConditionKind::Same(left, right) => [left.atoms(), right.atoms()].concat(),
            _ => vec![self],
        }
    }

    pub fn measures(&self) -> Vec<MeasureId> {
        let mut measures = Vec::new();
        self.add_measures(&mut measures);
        measures
    }

    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        match &self.kind {
            ConditionKind::Constant(_) => {}
            ConditionKind::Measure(measure) => measures.push(*measure),
            ConditionKind::Not(inner) => inner.add_measures(measures),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                parts.iter().for_each(|part| part.add_measures(measures));
            }
            ConditionKind::Compare(left, _, right) => {
                left.add_measures(measures);
                right.add_measures(measures);
            }
            ConditionKind::Same(left, right) => {
                left.add_measures(measures);
                right.add_measures(measures);
            }
            ConditionKind::Past(Past::Fluent(_)) => {}
            ConditionKind::Past(Past::Rises(inner)) => inner.add_measures(measures),
            ConditionKind::Past(Past::Happened(counted) | Past::Count(counted, ..)) => {
                counted.within.iter().for_each(|it| it.seconds.add_measures(measures));
            }
        }
    }

    /// Its conditions on the past, each after those within it.
    pub fn add_pasts<'c>(&'c self, found: &mut Vec<&'c Past>) {
        match &self.kind {
            ConditionKind::Constant(_) | ConditionKind::Measure(_) | ConditionKind::Compare(..) => {
            }
            ConditionKind::Not(inner) => inner.add_pasts(found),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                parts.iter().for_each(|part| part.add_pasts(found));
            }
            ConditionKind::Same(left, right) => {
                left.add_pasts(found);
                right.add_pasts(found);
            }
            ConditionKind::Past(past) => {
                if let Past::Rises(inner) = past {
                    inner.add_pasts(found);
                }
                found.push(past);
            }
        }
    }

    pub fn pasts(&self) -> Vec<&Past> {
        let mut found = Vec::new();
        self.add_pasts(&mut found);
        found
    }

    pub fn reads_the_past(&self) -> bool {
        !self.pasts().is_empty()
    }

    /// The events that it reads through the past.
    pub fn events(&self) -> impl Iterator<Item = EventId> {
        self.pasts().into_iter().flat_map(Past::events)
    }
}

impl Past {
    /// The events that it names itself.
    pub fn events(&self) -> Vec<EventId> {
        match self {
            Past::Fluent(it) => it.from.iter().chain(&it.until).map(|it| it.id).collect(),
            Past::Happened(counted) | Past::Count(counted, ..) => vec![counted.event.id],
            Past::Rises(_) => Vec::new(),
        }
    }
}

impl Trigger {
    pub fn event_id(&self) -> Option<EventId> {
        self.event.map(|it| it.id)
    }

    /// Its event, or else those that its `becomes true` reads.
    pub fn events(&self) -> Vec<EventId> {
        self.event_id()
            .into_iter()
            .chain(self.rising().into_iter().flat_map(Condition::events))
            .collect()
    }

    pub fn is_on(&self, event: EventId) -> bool {
        self.event_id() == Some(event)
    }

    /// The events that fire it: its own, or those that change a state which `becomes true` reads.
    pub fn causes(&self) -> Vec<EventId> {
        let states = self
            .rising()
            .into_iter()
            .flat_map(Condition::pasts)
            .filter(|it| matches!(it, Past::Fluent(_)));
        self.event_id().into_iter().chain(states.flat_map(Past::events)).collect()
    }

    /// Its event, or all of `c becomes true`.
    pub fn head(&self) -> Span {
        self.event
            .map(|it| it.span)
            .or(self.condition.as_ref().map(|it| it.span))
            .unwrap_or_default()
    }

    /// The `c` of `c becomes true`.
    pub fn rising(&self) -> Option<&Condition> {
        match &self.condition.as_ref()?.kind {
            ConditionKind::Past(Past::Rises(condition)) => Some(condition),
            _ => None,
        }
    }

    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        self.condition.iter().for_each(|condition| condition.add_measures(measures));
    }
}

impl Rule {
    pub fn is_guard(&self) -> bool {
        self.norm.response().is_none()
    }

    /// For `when E and c then not E`, the text of the guard that was meant.
    pub fn as_guard(&self, spec: &Spec) -> Option<String> {
        let Response::Duty(duty) = &self.response else { return None };
        let is_meant = duty.kind == DutyKind::Prohibition
            && self.trigger.is_on(duty.event.id)
            && self.if_overridden.is_none()
            && duty.fallback.is_none()
            && !duty.limit.opens_late()
            && !duty.limit.is_always_empty();
        let written = |it: &Condition| spec.source.slice(it.span).split_whitespace().join(" ");
        let when =
            self.trigger.condition.iter().map(|it| format!(" when {}", written(it))).join("");
        is_meant
            .then(|| format!("{} never {}{when}", self.item.name, spec[duty.event.id].item.name))
    }

    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        self.trigger.add_measures(measures);
        self.norm.responses().for_each(|it| it.add_measures(measures));
    }

    /// Whether events that it does not name can change what a firing asks: it may give way, or it reads
    /// a state.
    pub fn can_be_undone(&self) -> bool {
        self.norm.may_give_way() || self.pasts().iter().any(|it| matches!(it, Past::Fluent(_)))
    }

    /// Whether a later state can make it ask for something, even one with no event and the same measures.
    pub fn asks_as_time_passes(&self) -> bool {
        self.norm.demands().any(|it| it.is_recurring())
            || self
                .trigger
                .rising()
                .is_some_and(|it| it.pasts().iter().any(|it| it.as_count().is_some()))
    }

    /// That of its trigger, and those of its defeaters.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.trigger.condition.iter().chain(self.norm.conditions())
    }

    /// The conditions on the past in all of its conditions.
    pub fn pasts(&self) -> Vec<&Past> {
        let mut found = Vec::new();
        self.conditions().for_each(|it| it.add_pasts(&mut found));
        found
    }
}

impl Spec {
    /// The conditions of the rules, and then those of the relations.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let of_relations = self.relations.iter().flat_map(|it| it.kind.conditions());
        self.rules.iter().flat_map(Rule::conditions).chain(of_relations)
    }
}

impl RelationKind {
    /// Whether time alone can change what it asks.
    pub fn moves_with_time(&self) -> bool {
        self.conditions().iter().any(|it| it.reads_the_past())
    }

    /// Every event that the relation names outside its conditions.
    pub fn events(&self) -> Vec<EventId> {
        match self {
            RelationKind::Witness(a, b)
            | RelationKind::Equal(a, b)
            | RelationKind::MutualExclusive(a, b)
            | RelationKind::HappenBefore(a, b) => vec![a.id, b.id],
            RelationKind::Includes(event, _) | RelationKind::Causation(event, _) => vec![event.id],
            RelationKind::HoldsUntil { start, end, .. } => {
                [start].into_iter().chain(end).filter_map(Trigger::event_id).collect()
            }
            RelationKind::HoldsFor { start, .. } => Vec::from_iter(start.event_id()),
            RelationKind::Invariant(_) => Vec::new(),
        }
    }

    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            RelationKind::Witness(..)
            | RelationKind::Equal(..)
            | RelationKind::MutualExclusive(..)
            | RelationKind::HappenBefore(..) => Vec::new(),
            RelationKind::Invariant(condition)
            | RelationKind::Includes(_, condition)
            | RelationKind::Causation(_, condition) => vec![condition],
            RelationKind::HoldsUntil { start, condition, end } => {
                let end = end.iter().flat_map(|it| &it.condition);
                start.condition.iter().chain([condition]).chain(end).collect()
            }
            RelationKind::HoldsFor { start, condition, .. } => {
                start.condition.iter().chain([condition]).collect()
            }
        }
    }

    /// The events without which the relation cannot be broken. Empty if any state can break it.
    pub fn activating_events(&self) -> Vec<EventId> {
        match self {
            RelationKind::Witness(event, _)
            | RelationKind::MutualExclusive(event, _)
            | RelationKind::HappenBefore(_, event)
            | RelationKind::Includes(event, _) => vec![event.id],
            RelationKind::Equal(a, b) => vec![a.id, b.id],
            RelationKind::HoldsUntil { start, .. } | RelationKind::HoldsFor { start, .. } => {
                Vec::from_iter(start.event_id())
            }
            RelationKind::Invariant(_) | RelationKind::Causation(..) => Vec::new(),
        }
    }

    pub fn add_measures(&self, measures: &mut Vec<MeasureId>) {
        self.conditions().iter().for_each(|it| it.add_measures(measures));
        if let RelationKind::HoldsFor { duration, .. } = self {
            duration.seconds.add_measures(measures);
        }
    }
}
