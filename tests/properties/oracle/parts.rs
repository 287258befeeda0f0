//! Walks over a specification: what its items mention, and copies with longer durations.

use super::ast::*;
use super::trace::{Events, State};

/// What some items are made of.
#[derive(Default)]
pub struct Parts<'a> {
    pub events: Events,
    pub simples: Vec<&'a Simple>,
    pub conditions: Vec<&'a Condition>,
    pub durations: Vec<&'a Duration>,
}

impl<'a> Parts<'a> {
    /// The parts of some rules and relations.
    pub fn of(spec: &'a Spec, items: impl IntoIterator<Item = Item>) -> Self {
        let mut parts = Parts::default();
        for item in items {
            match item {
                Item::Rule(i) => {
                    parts.trigger(&spec.rules[i].trigger);
                    spec.rules[i].response.iter().for_each(|it| parts.response(it));
                }
                Item::Relation(i) => parts.relation(&spec.relations[i]),
                Item::Concern(_) | Item::Purpose(_) => panic!("{item:?} binds nobody"),
            }
        }
        parts
    }

    fn trigger(&mut self, trigger: &'a Trigger) {
        self.events = self.events.with(trigger.event);
        self.conditions.extend(&trigger.condition);
    }

    fn response(&mut self, Response { base, defeaters }: &'a Response) {
        self.simples.push(base);
        self.events = self.events.with(base.event) | base.until.into_iter().collect();
        match &base.limit {
            Limit::Now | Limit::Eventually => {}
            Limit::Within(upper) => self.durations.push(upper),
            Limit::Between(lower, upper) => self.durations.extend([lower, upper]),
        }
        base.otherwise.iter().chain(&base.alternative).for_each(|it| self.response(it));
        for defeater in defeaters {
            self.conditions.push(&defeater.condition);
            defeater.response.iter().for_each(|it| self.response(it));
        }
    }

    fn relation(&mut self, relation: &'a Relation) {
        use Relation::*;
        match relation {
            Witness(a, b) | Equal(a, b) | Exclusive(a, b) | HappenBefore(a, b) => {
                self.events = self.events.with(*a).with(*b);
            }
            Imply(p, q) | Iff(p, q) | NeverBoth(p, q) | Opposite(p, q) => {
                self.conditions.extend([p, q]);
            }
            Invariant(p) => self.conditions.push(p),
            Includes(event, p) | Forbid(event, p) | Causation(event, p) => {
                self.events = self.events.with(*event);
                self.conditions.push(p);
            }
            Until(start, p, end) => {
                [start].into_iter().chain(end).for_each(|it| self.trigger(it));
                self.conditions.push(p);
            }
            For(start, p, duration) => {
                self.trigger(start);
                self.conditions.push(p);
                self.durations.push(duration);
            }
        }
    }

    /// All that the parts read from the measures of `state`.
    pub fn readings(&self, spec: &Spec, state: &State) -> Vec<i64> {
        let truths = self.conditions.iter().map(|it| i64::from(spec.holds(it, state)));
        truths.chain(self.durations.iter().map(|it| spec.seconds(it, state))).collect()
    }

    fn reads(&self, measure: Measure) -> bool {
        self.conditions.iter().any(|it| it.reads(measure))
            || self.durations.iter().any(|it| it.amount.reads(measure))
    }
}

impl Number {
    pub fn reads(&self, measure: Measure) -> bool {
        match self {
            Number::Literal(_) | Number::Constant(_) => false,
            Number::Measure(it) => *it == measure,
            Number::Negate(a) => a.reads(measure),
            Number::Add(a, b) | Number::Subtract(a, b) | Number::Multiply(a, b) => {
                a.reads(measure) || b.reads(measure)
            }
        }
    }
}

impl Condition {
    fn reads(&self, measure: Measure) -> bool {
        use Condition::*;
        match self {
            Truth(_) => false,
            Flag(it) | MeasureToLevel(it, ..) | LevelToMeasure(.., it) => *it == measure,
            Compare(a, _, b) => a.reads(measure) || b.reads(measure),
            Not(a) => a.reads(measure),
            And(a, b) | Or(a, b) | Same(a, b) | Differ(a, b) => {
                a.reads(measure) || b.reads(measure)
            }
        }
    }
}

impl Spec {
    /// `rules`, and the relations that share an event or a measure with them, directly or through
    /// other relations.
    pub fn around(&self, rules: &[usize]) -> Spec {
        let mut items: Vec<Item> = rules.iter().copied().map(Item::Rule).collect();
        loop {
            let inside = Parts::of(self, items.iter().copied());
            let touches = |item: &Item| {
                let parts = Parts::of(self, [*item]);
                parts.events & inside.events != Events::default()
                    || (0..self.measures.len()).any(|it| parts.reads(it) && inside.reads(it))
            };
            match self.relation_items().filter(|it| !items.contains(it)).find(touches) {
                Some(relation) => items.push(relation),
                None => return self.only(items),
            }
        }
    }

    /// A copy in which the durations of the rules and relations are `factor` times as long.
    pub fn stretched(&self, factor: i64) -> Spec {
        let mut copy = self.clone();
        copy.rules.iter_mut().flat_map(|it| &mut it.response).for_each(|it| it.stretch(factor));
        for relation in &mut copy.relations {
            if let Relation::For(.., duration) = relation {
                duration.stretch(factor);
            }
        }
        copy
    }
}

impl Response {
    fn stretch(&mut self, factor: i64) {
        match &mut self.base.limit {
            Limit::Now | Limit::Eventually => {}
            Limit::Within(upper) => upper.stretch(factor),
            Limit::Between(lower, upper) => {
                lower.stretch(factor);
                upper.stretch(factor);
            }
        }
        let Simple { otherwise, alternative, .. } = &mut self.base;
        otherwise.iter_mut().chain(alternative).for_each(|it| it.stretch(factor));
        self.defeaters.iter_mut().flat_map(|it| &mut it.response).for_each(|it| it.stretch(factor));
    }
}

impl Duration {
    fn stretch(&mut self, factor: i64) {
        self.amount = match self.amount.clone() {
            Number::Literal(n) => Number::Literal(n * factor),
            other => Number::Multiply(Box::new(other), Box::new(Number::Literal(factor))),
        };
    }
}
