//! Specifications as the oracle sees them. Events, measures, constants and levels are indices.

pub type Event = usize;
pub type Measure = usize;

#[derive(Clone, Debug)]
pub struct Spec {
    pub events: usize,
    /// The events that are declared `as system` or `as environment`.
    pub sides: Vec<(Event, Side)>,
    pub measures: Vec<Sort>,
    /// The measures that are declared `as system`.
    pub system_measures: Vec<Measure>,
    pub constants: Vec<i64>,
    pub rules: Vec<Rule>,
    pub concerns: Vec<Fact>,
    pub purposes: Vec<Fact>,
    pub relations: Vec<Relation>,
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
    Scale { levels: i64 },
}

#[derive(Clone, Debug)]
pub enum Number {
    Literal(i64),
    Constant(usize),
    Measure(Measure),
    Negate(Box<Number>),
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

#[derive(Clone, Debug)]
pub enum Condition {
    Truth(bool),
    Flag(Measure),
    Compare(Number, Comparison, Number),
    MeasureToLevel(Measure, Comparison, i64),
    LevelToMeasure(i64, Comparison, Measure),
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
    pub event: Event,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub trigger: Trigger,
    /// A guard has none: its trigger is what must never happen.
    pub response: Option<Response>,
}

impl Rule {
    pub fn is_guard(&self) -> bool {
        self.response.is_none()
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
    /// The same definitions with only `items`, in the order given.
    pub fn only(&self, items: impl IntoIterator<Item = Item>) -> Spec {
        let mut cut = Spec {
            events: self.events,
            sides: self.sides.clone(),
            measures: self.measures.clone(),
            system_measures: self.system_measures.clone(),
            constants: self.constants.clone(),
            rules: Vec::new(),
            concerns: Vec::new(),
            purposes: Vec::new(),
            relations: Vec::new(),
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

    pub fn all_rules(&self) -> Vec<usize> {
        (0..self.rules.len()).collect()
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
