//! Walks over a specification: what its items mention, and copies with longer durations.

use super::ast::*;
use super::trace::{Events, State};

/// What some items are made of.
#[derive(Default)]
pub struct Parts<'a> {
    pub events: Events,
    pub simples: Vec<&'a Simple>,
    /// The conditions, and the largest pieces of them, that read only measures.
    pub conditions: Vec<&'a Condition>,
    pub durations: Vec<&'a Duration>,
    pub fluents: Vec<usize>,
    /// Each look-back, and the number that its count is compared with.
    pub look_backs: Vec<(&'a LookBack, Option<&'a Number>)>,
    /// The conditions before `becomes true`.
    pub edges: Vec<&'a Condition>,
}

impl<'a> Parts<'a> {
    /// The parts of some rules and relations.
    pub fn of(spec: &'a Spec, items: impl IntoIterator<Item = Item>) -> Self {
        let mut parts = Parts::default();
        for item in items {
            match item {
                Item::Rule(i) => {
                    parts.trigger(&spec.rules[i].trigger);
                    let Rule { response, if_overridden, .. } = &spec.rules[i];
                    response.iter().chain(if_overridden).for_each(|it| parts.response(it));
                }
                Item::Relation(i) => parts.relation(&spec.relations[i]),
                Item::Concern(_) | Item::Purpose(_) => panic!("{item:?} binds nobody"),
            }
        }
        for &fluent in &parts.fluents {
            let Fluent { from, until, .. } = &spec.fluents[fluent];
            parts.events = parts.events | from.iter().chain(until).copied().collect();
        }
        parts
    }

    /// The parts of some items, and of the rules that override them.
    pub fn with_higher(spec: &'a Spec, items: &[Item]) -> Self {
        let above = |item: &Item| match *item {
            Item::Rule(rule) => spec.above(rule),
            _ => Vec::new(),
        };
        Parts::of(spec, items.iter().copied().chain(items.iter().flat_map(above).map(Item::Rule)))
    }

    fn condition(&mut self, condition: &'a Condition) {
        use Condition::*;
        match condition {
            Fluent(fluent) => self.fluents.push(*fluent),
            Happened(it) => self.look_back(it, None),
            CountToNumber(it, _, number) | NumberToCount(number, _, it) => {
                self.look_back(it, Some(number));
            }
            _ if condition.reads_the_past() => {
                condition.operands().for_each(|it| self.condition(it))
            }
            _ => self.conditions.push(condition),
        }
    }

    fn look_back(&mut self, look_back: &'a LookBack, number: Option<&'a Number>) {
        self.events = self.events.with(look_back.event);
        self.durations.extend(&look_back.length);
        self.look_backs.push((look_back, number));
    }

    fn trigger(&mut self, trigger: &'a Trigger) {
        match trigger.event {
            Some(event) => self.events = self.events.with(event),
            None => self.edges.extend(&trigger.condition),
        }
        trigger.condition.iter().for_each(|it| self.condition(it));
    }

    fn response(&mut self, Response { base, defeaters }: &'a Response) {
        self.simples.push(base);
        self.events = self.events.with(base.event) | base.until.into_iter().collect();
        match &base.limit {
            Limit::Now | Limit::Immediately | Limit::Eventually => {}
            Limit::Within(upper) | Limit::Every(upper) => self.durations.push(upper),
            Limit::Between(lower, upper) => self.durations.extend([lower, upper]),
        }
        base.otherwise.iter().chain(&base.alternative).for_each(|it| self.response(it));
        for defeater in defeaters {
            self.condition(&defeater.condition);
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
                self.condition(p);
                self.condition(q);
            }
            Invariant(p) => self.condition(p),
            Includes(event, p) | Forbid(event, p) | Causation(event, p) => {
                self.events = self.events.with(*event);
                self.condition(p);
            }
            Until(start, p, end) => {
                [start].into_iter().chain(end).for_each(|it| self.trigger(it));
                self.condition(p);
            }
            For(start, p, duration) => {
                self.trigger(start);
                self.condition(p);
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
            Number::Literal(_) | Number::Decimal(_) | Number::Constant(_) => false,
            Number::Measure(it) => *it == measure,
            Number::Negate(a) | Number::Abs(a) => a.reads(measure),
            Number::Add(a, b) | Number::Subtract(a, b) | Number::Multiply(a, b) => {
                a.reads(measure) || b.reads(measure)
            }
        }
    }
}

impl Condition {
    /// The conditions that this one is made of.
    pub fn operands(&self) -> impl Iterator<Item = &Condition> {
        use Condition::*;
        let operands = match self {
            Not(a) => [Some(&**a), None],
            And(a, b) | Or(a, b) | Same(a, b) | Differ(a, b) => [Some(&**a), Some(&**b)],
            _ => [None, None],
        };
        operands.into_iter().flatten()
    }

    pub fn reads_the_past(&self) -> bool {
        use Condition::*;
        matches!(self, Fluent(_) | Happened(_) | CountToNumber(..) | NumberToCount(..))
            || self.operands().any(Condition::reads_the_past)
    }

    /// Whether a condition that does not read the past reads the measure.
    fn reads(&self, measure: Measure) -> bool {
        use Condition::*;
        match self {
            Flag(it) | MeasureToLevel(it, ..) | LevelToMeasure(.., it) => *it == measure,
            Compare(a, _, b) => a.reads(measure) || b.reads(measure),
            _ => self.operands().any(|it| it.reads(measure)),
        }
    }
}

impl Spec {
    /// `rules`, and the relations that share an event or a measure with them, directly or through
    /// other relations.
    pub fn around(&self, rules: &[usize]) -> Spec {
        let mut items: Vec<Item> = rules.iter().copied().map(Item::Rule).collect();
        loop {
            let inside = Parts::with_higher(self, &items);
            let touches = |item: &Item| {
                let parts = Parts::of(self, [*item]);
                parts.events.overlaps(inside.events)
                    || (0..self.measures.len()).any(|it| parts.reads(it) && inside.reads(it))
            };
            match self.relation_items().filter(|it| !items.contains(it)).find(touches) {
                Some(relation) => items.push(relation),
                None => return self.cut_to(items),
            }
        }
    }

    /// A copy in which the durations of the rules and relations are `factor` times as long.
    pub fn stretched(&self, factor: i64) -> Spec {
        let mut copy = self.clone();
        for rule in &mut copy.rules {
            rule.for_each_simple(&mut |simple| simple.limit.stretch(factor));
        }
        for relation in &mut copy.relations {
            if let Relation::For(.., duration) = relation {
                duration.stretch(factor);
            }
        }
        copy
    }
}

impl Rule {
    pub fn for_each_simple(&mut self, change: &mut dyn FnMut(&mut Simple)) {
        let responses = self.response.iter_mut().chain(&mut self.if_overridden);
        responses.for_each(|it| it.for_each_simple(change));
    }
}

impl Response {
    fn for_each_simple(&mut self, change: &mut dyn FnMut(&mut Simple)) {
        change(&mut self.base);
        let Simple { otherwise, alternative, .. } = &mut self.base;
        otherwise.iter_mut().chain(alternative).for_each(|it| it.for_each_simple(change));
        let defeating = self.defeaters.iter_mut().flat_map(|it| &mut it.response);
        defeating.for_each(|it| it.for_each_simple(change));
    }
}

impl Limit {
    fn stretch(&mut self, factor: i64) {
        match self {
            Limit::Now | Limit::Immediately | Limit::Eventually => {}
            Limit::Within(upper) | Limit::Every(upper) => upper.stretch(factor),
            Limit::Between(lower, upper) => {
                lower.stretch(factor);
                upper.stretch(factor);
            }
        }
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
