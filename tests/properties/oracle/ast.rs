//! Specifications as the oracle sees them. Events, measures, constants and levels are indices.

use itertools::Itertools;

pub type Event = usize;
pub type Measure = usize;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub events: usize,
    /// The events that are declared `as system` or `as environment`.
    pub sides: Vec<(Event, Side)>,
    pub measures: Vec<Sort>,
    /// The measures that are declared `as system`.
    pub system_measures: Vec<Measure>,
    pub constants: Vec<i64>,
    pub fluents: Vec<Fluent>,
    pub rules: Vec<Rule>,
    /// The rules of each group.
    pub groups: Vec<Vec<usize>>,
    pub priorities: Vec<Priority>,
    pub concerns: Vec<Fact>,
    pub purposes: Vec<Fact>,
    pub relations: Vec<Relation>,
    /// The rules and relations that need not hold. Priorities still read them.
    pub lifted: Vec<Item>,
    /// Whether it may use more of the language than guards and `until`.
    pub has_additions: bool,
    /// Whether its rules are printed with sources and owners.
    pub has_sources: bool,
}

/// `state s: from … until … [initially true]`
#[derive(Clone, Debug)]
pub struct Fluent {
    pub from: Vec<Event>,
    pub until: Vec<Event>,
    pub initially: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Rule(usize),
    Group(usize),
}

/// `higher overrides lower`
#[derive(Clone, Debug)]
pub struct Priority {
    pub higher: Vec<Name>,
    pub lower: Vec<Name>,
}

/// A rule, concern, purpose or relation, by its position among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Rule(usize),
    Concern(usize),
    Purpose(usize),
    Relation(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Environment,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Boolean,
    Numeric,
    Decimal,
    Scale { levels: i64 },
}

#[derive(Clone, Debug)]
pub enum Number {
    Literal(i64),
    /// A number with a decimal point, in millionths.
    Decimal(i64),
    Constant(usize),
    Measure(Measure),
    Negate(Box<Number>),
    Abs(Box<Number>),
    Add(Box<Number>, Box<Number>),
    Subtract(Box<Number>, Box<Number>),
    Multiply(Box<Number>, Box<Number>),
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// The earlier occurrences of an event: all of them, or those `in the last` length.
#[derive(Clone, Debug)]
pub struct LookBack {
    pub event: Event,
    pub length: Option<Duration>,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Truth(bool),
    Flag(Measure),
    Compare(Number, Comparison, Number),
    MeasureToLevel(Measure, Comparison, i64),
    LevelToMeasure(i64, Comparison, Measure),
    Fluent(usize),
    Happened(LookBack),
    CountToNumber(LookBack, Comparison, Number),
    NumberToCount(Number, Comparison, LookBack),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
    Same(Box<Condition>, Box<Condition>),
    Differ(Box<Condition>, Box<Condition>),
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Seconds,
    Minutes,
    Hours,
    Days,
    Months,
    Years,
}

#[derive(Clone, Debug)]
pub struct Duration {
    pub amount: Number,
    pub unit: Unit,
}

#[derive(Clone, Debug)]
pub enum Limit {
    Now,
    Within(Duration),
    Between(Duration, Duration),
    Eventually,
    Immediately,
    Every(Duration),
}

/// `[not] Event [limit] [until Event] [otherwise …] [else …]`
#[derive(Clone, Debug)]
pub struct Simple {
    pub forbidden: bool,
    pub event: Event,
    pub limit: Limit,
    pub until: Option<Event>,
    pub otherwise: Option<Box<Response>>,
    pub alternative: Option<Box<Response>>,
}

impl Simple {
    /// Whether its window has no end.
    pub fn is_endless(&self) -> bool {
        matches!((&self.limit, self.until), (Limit::Eventually, _) | (Limit::Now, Some(_)))
    }
}

#[derive(Clone, Debug)]
pub struct Defeater {
    pub condition: Condition,
    pub response: Option<Response>,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub base: Simple,
    pub defeaters: Vec<Defeater>,
}

#[derive(Clone, Debug)]
pub struct Trigger {
    /// With no event, the trigger is `condition becomes true`.
    pub event: Option<Event>,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub trigger: Trigger,
    /// A guard has none: its trigger is what must never happen.
    pub response: Option<Response>,
    pub if_overridden: Option<Response>,
}

impl Rule {
    pub fn is_guard(&self) -> bool {
        self.response.is_none()
    }

    /// The event that a guard forbids.
    pub fn guarded(&self) -> Option<Event> {
        self.trigger.event.filter(|_| self.is_guard())
    }
}

/// The body of a concern or a purpose.
#[derive(Clone, Debug)]
pub struct Fact {
    pub trigger: Trigger,
    pub responses: Vec<Response>,
    pub meanwhile: Option<Box<Fact>>,
}

#[derive(Clone, Debug)]
pub enum Relation {
    Witness(Event, Event),
    Equal(Event, Event),
    Exclusive(Event, Event),
    HappenBefore(Event, Event),
    Imply(Condition, Condition),
    Iff(Condition, Condition),
    Invariant(Condition),
    NeverBoth(Condition, Condition),
    Opposite(Condition, Condition),
    Includes(Event, Condition),
    Forbid(Event, Condition),
    Causation(Event, Condition),
    Until(Trigger, Condition, Option<Trigger>),
    For(Trigger, Condition, Duration),
}

impl Spec {
    /// The same definitions with only `items`, in the order given, and with no priorities.
    pub fn only(&self, items: impl IntoIterator<Item = Item>) -> Spec {
        let mut cut = Spec {
            events: self.events,
            sides: self.sides.clone(),
            measures: self.measures.clone(),
            system_measures: self.system_measures.clone(),
            constants: self.constants.clone(),
            fluents: self.fluents.clone(),
            has_additions: self.has_additions,
            ..Spec::default()
        };
        for item in items {
            match item {
                Item::Rule(i) => cut.rules.push(self.rules[i].clone()),
                Item::Concern(i) => cut.concerns.push(self.concerns[i].clone()),
                Item::Purpose(i) => cut.purposes.push(self.purposes[i].clone()),
                Item::Relation(i) => cut.relations.push(self.relations[i].clone()),
            }
        }
        cut
    }

    /// A specification in which only `items` have to hold, and mean what they do here.
    pub fn cut_to(&self, items: impl IntoIterator<Item = Item>) -> Spec {
        if self.priorities.is_empty() {
            return self.only(items);
        }
        let items = Vec::from_iter(items);
        let lifted =
            self.rule_items().chain(self.relation_items()).filter(|it| !items.contains(it));
        Spec { lifted: lifted.collect(), ..self.clone() }
    }

    /// The file without a rule, which also leaves its groups and priorities.
    pub fn without_rule(&self, gone: usize) -> Spec {
        let moved = |rule: usize| (rule != gone).then(|| rule - usize::from(rule > gone));
        let mut cut = self.clone();
        cut.rules.remove(gone);
        for group in &mut cut.groups {
            *group = group.iter().copied().filter_map(moved).collect();
        }
        let renamed = |&name: &Name| match name {
            Name::Rule(rule) => moved(rule).map(Name::Rule),
            Name::Group(group) => (!cut.groups[group].is_empty()).then_some(name),
        };
        for side in cut.priorities.iter_mut().flat_map(|it| [&mut it.higher, &mut it.lower]) {
            *side = side.iter().filter_map(renamed).collect();
        }
        cut.priorities.retain(|it| !it.higher.is_empty() && !it.lower.is_empty());
        cut
    }

    /// Whether one side of a priority names the rule, or a group that has it.
    pub fn names(&self, side: &[Name], rule: usize) -> bool {
        side.iter().any(|name| match *name {
            Name::Rule(it) => it == rule,
            Name::Group(group) => self.groups[group].contains(&rule),
        })
    }

    /// The rules that override `rule`, directly or through others. Each comes after all that
    /// override it.
    pub fn above(&self, rule: usize) -> Vec<usize> {
        let mut above = Vec::new();
        for priority in self.priorities.iter().filter(|it| self.names(&it.lower, rule)) {
            for higher in (0..self.rules.len()).filter(|&it| self.names(&priority.higher, it)) {
                above.extend(self.above(higher));
                above.push(higher);
            }
        }
        above.into_iter().unique().collect()
    }

    pub fn overrides_any(&self, rule: usize) -> bool {
        self.priorities.iter().any(|it| self.names(&it.higher, rule))
    }

    /// The rules that have to be obeyed.
    pub fn all_rules(&self) -> Vec<usize> {
        (0..self.rules.len()).filter(|&it| !self.lifted.contains(&Item::Rule(it))).collect()
    }

    /// The relations that have to hold.
    pub fn all_relations(&self) -> impl Iterator<Item = &Relation> {
        let kept = |it: &(usize, &Relation)| !self.lifted.contains(&Item::Relation(it.0));
        self.relations.iter().enumerate().filter(kept).map(|it| it.1)
    }

    pub fn rule_items(&self) -> impl Iterator<Item = Item> {
        (0..self.rules.len()).map(Item::Rule)
    }

    pub fn relation_items(&self) -> impl Iterator<Item = Item> {
        (0..self.relations.len()).map(Item::Relation)
    }
}

/// `all` less one member.
pub fn without<T: Copy + PartialEq>(all: &[T], left_out: T) -> Vec<T> {
    all.iter().copied().filter(|&member| member != left_out).collect()
}

pub fn is_subset(some: &[usize], all: &[usize]) -> bool {
    some.iter().all(|member| all.contains(member))
}
