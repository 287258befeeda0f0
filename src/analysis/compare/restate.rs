//! Restates a specification over other declarations. Structures are taken apart field by field, so
//! that a new field cannot be overlooked.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::sleec::spec::*;

/// What becomes of each declaration.
pub(super) struct Restatement {
    /// The new place of each event.
    pub events: Vec<usize>,
    pub measures: Vec<usize>,
    /// What stands in place of each state, by its name. One that is left out stays as it is.
    pub fluents: FxHashMap<String, ConditionKind>,
    /// The scales whose levels move.
    pub scales: FxHashMap<MeasureId, Places>,
    /// If any levels move, each comparison that has been restated.
    pub comparisons: Vec<Condition>,
}

/// Where the levels of a scale stand in a longer one.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Places {
    pub of_levels: Vec<i64>,
    pub gained: i64,
}

impl Places {
    /// A constant may stand for a place below or above every level, and stays there.
    pub fn of(&self, place: i64) -> i64 {
        let Ok(index) = usize::try_from(place) else { return place };
        self.of_levels.get(index).copied().unwrap_or(place.saturating_add(self.gained))
    }
}

impl Restatement {
    /// It changes nothing until its fields are set.
    pub fn of(spec: &Spec) -> Self {
        Restatement {
            events: (0..spec.events.len()).collect(),
            measures: (0..spec.measures.len()).collect(),
            fluents: FxHashMap::default(),
            scales: FxHashMap::default(),
            comparisons: Vec::new(),
        }
    }

    /// Restates the rules and relations. Their ids and their spans stay as they are.
    pub fn rules_and_relations(&mut self, spec: &mut Spec) {
        for rule in &mut spec.rules {
            let is_guard = rule.is_guard();
            let Rule { item, mut trigger, mut response, mut if_overridden, norm: _ } = rule.clone();
            self.trigger(&mut trigger);
            self.response(&mut response);
            if_overridden.iter_mut().for_each(|it| self.response(&mut it.response));
            *rule = Rule::new(item, trigger, response, if_overridden, is_guard);
        }
        spec.relations.iter_mut().for_each(|it| self.relation(&mut it.kind));
    }

    pub fn concerns_and_purposes(&mut self, spec: &mut Spec) {
        let behaviours = spec.concerns.iter_mut().chain(&mut spec.purposes);
        for fact in behaviours.flat_map(|it| &mut it.facts) {
            let Fact { mut trigger, mut responses, parts: _ } = fact.clone();
            self.trigger(&mut trigger);
            responses.iter_mut().for_each(|it| self.response(it));
            *fact = Fact::new(trigger, responses);
        }
    }

    pub fn fluent(&self, fluent: &Fluent) -> Fluent {
        let mut fluent = fluent.clone();
        let Fluent { item: _, from, until, is_initially_true: _ } = &mut fluent;
        from.iter_mut().chain(until).for_each(|it| self.event(&mut it.id));
        fluent
    }

    pub fn replace_fluent(&mut self, name: &str, by: &Arc<Fluent>) {
        self.fluents.insert(name.to_owned(), ConditionKind::Past(Past::Fluent(by.clone())));
    }

    fn event(&self, id: &mut EventId) {
        *id = EventId::new(self.events[id.index()]);
    }

    fn measure(&self, id: &mut MeasureId) {
        *id = MeasureId::new(self.measures[id.index()]);
    }

    fn trigger(&mut self, Trigger { event, condition }: &mut Trigger) {
        event.iter_mut().for_each(|it| self.event(&mut it.id));
        condition.iter_mut().for_each(|it| self.condition(it));
    }

    fn response(&mut self, response: &mut Response) {
        match response {
            Response::Duty(Duty { kind: _, event, head: _, limit, until, fallback, obstacles }) => {
                self.event(&mut event.id);
                until.iter_mut().for_each(|it| self.event(&mut it.id));
                fallback.iter_mut().for_each(|it| self.response(it));
                for Obstacle { rule: _, kind: _, event } in obstacles.iter_mut() {
                    self.event(event);
                }
                obstacles.sort_unstable();
                match limit {
                    Limit::Within { from, to, span: _ } => {
                        from.iter_mut().chain([to]).for_each(|it| self.number(&mut it.seconds));
                    }
                    Limit::Every { period, span: _ } => self.number(&mut period.seconds),
                    Limit::Now | Limit::Eventually(_) => {}
                }
            }
            Response::Choice(ways) => ways.iter_mut().for_each(|it| self.response(it)),
            Response::Defeasible { default, defeaters } => {
                self.response(default);
                for Defeater { condition, response, span: _ } in defeaters {
                    self.condition(condition);
                    response.iter_mut().for_each(|it| self.response(it));
                }
            }
        }
    }

    fn condition(&mut self, condition: &mut Condition) {
        match &mut condition.kind {
            ConditionKind::Constant(_) => {}
            ConditionKind::Measure(id) => self.measure(id),
            ConditionKind::Not(inner) | ConditionKind::Past(Past::Rises(inner)) => {
                self.condition(inner);
            }
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                parts.iter_mut().for_each(|it| self.condition(it));
            }
            ConditionKind::Compare(left, _, right) => {
                self.level(left, right);
                self.level(right, left);
                self.number(left);
                self.number(right);
                if !self.scales.is_empty() {
                    self.comparisons.push(condition.clone());
                }
            }
            ConditionKind::Same(left, right) => {
                self.condition(left);
                self.condition(right);
            }
            ConditionKind::Past(Past::Fluent(fluent)) => {
                if let Some(other) = self.fluents.get(&fluent.item.name) {
                    condition.kind = other.clone();
                }
            }
            ConditionKind::Past(Past::Happened(counted) | Past::Count(counted, ..)) => {
                let LookBack { event, within } = &mut **counted;
                self.event(&mut event.id);
                within.iter_mut().for_each(|it| self.number(&mut it.seconds));
            }
        }
    }

    /// A constant beside a scale measure is the place of a level, and moves with that level.
    fn level(&self, number: &mut Number, beside: &Number) {
        if let (Number::Constant(place), Number::Measure(measure)) = (number, beside)
            && let Some(places) = self.scales.get(measure)
        {
            *place = places.of(*place);
        }
    }

    fn number(&self, number: &mut Number) {
        match number {
            Number::Constant(_) | Number::Decimal(_) => {}
            Number::Abs(inner) => self.number(inner),
            Number::Measure(id) => self.measure(id),
            Number::Sum(parts) | Number::Product(parts) => {
                parts.iter_mut().for_each(|it| self.number(it));
            }
        }
    }

    fn relation(&mut self, relation: &mut RelationKind) {
        match relation {
            RelationKind::Witness(a, b)
            | RelationKind::Equal(a, b)
            | RelationKind::MutualExclusive(a, b)
            | RelationKind::HappenBefore(a, b) => {
                self.event(&mut a.id);
                self.event(&mut b.id);
            }
            RelationKind::Invariant(condition) => self.condition(condition),
            RelationKind::Includes(event, condition)
            | RelationKind::Causation(event, condition) => {
                self.event(&mut event.id);
                self.condition(condition);
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                self.trigger(start);
                self.condition(condition);
                end.iter_mut().for_each(|it| self.trigger(it));
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                self.trigger(start);
                self.condition(condition);
                self.number(&mut duration.seconds);
            }
        }
    }
}
