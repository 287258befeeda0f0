//! Small random specifications. Few events and short windows make the rules meet one another often,
//! and keep brute force within reach.

mod additions;

use fastrand::Rng;

use self::additions::Additions;
pub use self::additions::{brief_with_additions, spec_with_additions};
use super::ast::*;

/// A specification with concerns and purposes, whose durations run up to a day.
pub fn spec(seed: u64) -> Spec {
    let mut rng = Rng::with_seed(seed);
    let measures = measures(&mut rng);
    let events = if measures.len() < 2 { rng.usize(3..=4) } else { 3 };
    let constants = constants(&mut rng);
    let extended = rng.u8(..10) < 6;
    let mut make = Generator {
        rng,
        events,
        inputs: 0,
        measures: &measures,
        constants: constants.len(),
        extended,
        durations: Durations::Any,
        additions: Additions::default(),
    };
    let rules = make.several(2, 4, Generator::rule);
    let concerns = make.several(0, 2, Generator::fact);
    let purposes = make.several(0, 1, Generator::fact);
    let relations = make.several(0, 2, Generator::relation);
    let side = |event| (event, [Side::Environment, Side::System][event % 2]);
    let sides = if seed & 2 == 0 { Vec::new() } else { (0..events).map(side).collect() };
    Spec {
        events,
        sides,
        measures,
        constants,
        rules,
        concerns,
        purposes,
        relations,
        ..Spec::default()
    }
}

/// Rules and relations whose durations are a few seconds, so that every state can be visited.
pub fn brief(seed: u64) -> Spec {
    let mut rng = Rng::with_seed(seed);
    let measures = measures(&mut rng);
    let events = if measures.len() < 2 { rng.usize(3..=5) } else { rng.usize(3..=4) };
    let constants = constants(&mut rng);
    let bounded = measures.iter().position(|&sort| sort == Sort::Numeric).filter(|_| rng.bool());
    let mut make = Generator {
        rng,
        events,
        inputs: events / 2,
        measures: &measures,
        constants: constants.len(),
        extended: true,
        durations: if bounded.is_some() { Durations::Brief } else { Durations::BriefAndFixed },
        additions: Additions::default(),
    };
    let rules = make.several(2, 5, Generator::rule);
    let most_relations = make.pick(&[0, 2, 3]);
    let mut relations = make.several(0, most_relations, Generator::relation);
    relations.extend(bounded.map(bounds));
    let sides = make.sides();
    let system_measures = (0..measures.len()).filter(|_| make.chance(20)).collect();
    Spec {
        events,
        sides,
        measures,
        system_measures,
        constants,
        rules,
        relations,
        ..Spec::default()
    }
}

/// The invariant that keeps a numeric measure from 0 to 3.
fn bounds(measure: Measure) -> Relation {
    let compare =
        |op, n| Box::new(Condition::Compare(Number::Measure(measure), op, Number::Literal(n)));
    Relation::Invariant(Condition::And(
        compare(Comparison::AtLeast, 0),
        compare(Comparison::AtMost, 3),
    ))
}

fn guard(event: Event, condition: Option<Condition>) -> Rule {
    Rule { trigger: Trigger { event: Some(event), condition }, response: None, if_overridden: None }
}

fn measures(rng: &mut Rng) -> Vec<Sort> {
    let scale = Sort::Scale { levels: rng.i64(2..=3) };
    match rng.u8(..10) {
        0 | 1 => vec![],
        2 | 3 => vec![Sort::Boolean],
        4 | 5 => vec![Sort::Numeric],
        6 => vec![scale],
        7 => vec![Sort::Boolean, Sort::Boolean],
        8 => vec![Sort::Boolean, Sort::Numeric],
        _ => vec![scale, Sort::Boolean],
    }
}

fn constants(rng: &mut Rng) -> Vec<i64> {
    (0..rng.usize(..=2)).map(|_| rng.i64(1..=2)).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Durations {
    Any,
    /// At most 4 seconds, given that the numeric measure lies from 0 to 3.
    Brief,
    /// At most 4 seconds, and never measured.
    BriefAndFixed,
}

struct Generator<'a> {
    rng: Rng,
    events: usize,
    /// This many events, the first, are meant for the environment: responses seldom name them.
    inputs: usize,
    measures: &'a [Sort],
    constants: usize,
    /// Whether to use guards and `until`. The other tools' dialects have neither, so some
    /// specifications must do without.
    extended: bool,
    durations: Durations,
    additions: Additions,
}

impl Generator<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn maybe<T>(&mut self, percent: u8, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.chance(percent).then(|| make(self))
    }

    fn several<T>(&mut self, least: usize, most: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(least..=most)).map(|_| make(self)).collect()
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn event(&mut self) -> Event {
        self.rng.usize(..self.events)
    }

    /// Seldom `other`: a rule about its own trigger is mostly trivial.
    fn event_besides(&mut self, other: Event) -> Event {
        if self.chance(8) { other } else { (other + self.rng.usize(1..self.events)) % self.events }
    }

    /// The event of a demand or a prohibition.
    fn response_event(&mut self, trigger: Event) -> Event {
        let event = self.event_besides(trigger);
        if event < self.inputs && self.chance(85) { self.response_event(trigger) } else { event }
    }

    fn side(&mut self, event: Event) -> Side {
        if (event < self.inputs) == self.chance(90) { Side::Environment } else { Side::System }
    }

    fn sides(&mut self) -> Vec<(Event, Side)> {
        let declared = self.pick(&[0, 50, 100]);
        (0..self.events).filter_map(|it| self.maybe(declared, |make| (it, make.side(it)))).collect()
    }

    fn fixed_number(&mut self) -> Number {
        if self.constants > 0 && self.chance(25) {
            Number::Constant(self.rng.usize(..self.constants))
        } else {
            Number::Literal(self.rng.i64(0..=2))
        }
    }

    fn measured_number(&mut self, measure: Measure) -> Number {
        let (read, fixed) = (Box::new(Number::Measure(measure)), Box::new(self.fixed_number()));
        match self.rng.u8(..12) {
            0 => Number::Negate(read),
            1 => Number::Add(read, fixed),
            2 => Number::Subtract(read, fixed),
            3 => Number::Multiply(fixed, read),
            4 => Number::Subtract(fixed, Box::new(self.measured_number(measure))),
            5 => Number::Multiply(Box::new(self.measured_number(measure)), fixed),
            _ => *read,
        }
    }

    fn comparison(&mut self) -> Comparison {
        use Comparison::*;
        self.pick(&[Less, AtMost, Equal, Unequal, AtLeast, Greater])
    }

    fn atom(&mut self) -> Condition {
        if self.additions.past && (self.measures.is_empty() || self.chance(55)) {
            return self.past_atom();
        }
        if self.measures.is_empty() || self.chance(4) {
            return Condition::Truth(self.chance(60));
        }
        let measure = self.rng.usize(..self.measures.len());
        let op = self.comparison();
        match (self.measures[measure], self.chance(80)) {
            (Sort::Boolean, _) => Condition::Flag(measure),
            (Sort::Decimal, true) => {
                Condition::Compare(self.measured_decimal(measure), op, self.decimal())
            }
            (Sort::Decimal, false) => {
                Condition::Compare(self.decimal(), op, self.measured_decimal(measure))
            }
            (Sort::Numeric, true) => {
                Condition::Compare(self.compared_number(measure), op, self.fixed_number())
            }
            (Sort::Numeric, false) => {
                Condition::Compare(self.fixed_number(), op, self.compared_number(measure))
            }
            (Sort::Scale { levels }, true) => {
                Condition::MeasureToLevel(measure, op, self.rng.i64(0..levels))
            }
            (Sort::Scale { levels }, false) => {
                Condition::LevelToMeasure(self.rng.i64(0..levels), op, measure)
            }
        }
    }

    fn condition(&mut self) -> Condition {
        self.nested_condition(2)
    }

    fn nested_condition(&mut self, depth: u8) -> Condition {
        if depth == 0 || self.chance(55) {
            return self.atom();
        }
        let shape = self.rng.u8(..10);
        let mut part = || Box::new(self.nested_condition(depth - 1));
        match shape {
            0 | 1 => Condition::And(part(), part()),
            2 | 3 => Condition::Or(part(), part()),
            4 => Condition::Same(part(), part()),
            5 => Condition::Differ(part(), part()),
            _ => Condition::Not(part()),
        }
    }

    fn has_nothing_to_read(&self) -> bool {
        self.measures.is_empty() && !self.additions.past
    }

    /// Conditions are dull where they have nothing to read, so there they are rare.
    fn conditional(&self, percent: u8) -> u8 {
        if self.has_nothing_to_read() { 3 } else { percent }
    }

    fn measured_duration(&mut self) -> Option<Duration> {
        let measure = self.measures.iter().position(|&sort| sort == Sort::Numeric)?;
        match self.durations {
            Durations::Any => {
                let unit = if self.chance(5) { Unit::Minutes } else { Unit::Seconds };
                self.maybe(30, |make| Duration { amount: make.measured_number(measure), unit })
            }
            Durations::Brief => self.maybe(45, |make| {
                let read = Box::new(Number::Measure(measure));
                let amount = match make.rng.u8(..6) {
                    0 => Number::Add(read, Box::new(Number::Literal(1))),
                    1 => Number::Subtract(read, Box::new(make.fixed_number())),
                    2 => Number::Subtract(Box::new(make.fixed_number()), read),
                    _ => *read,
                };
                Duration { amount, unit: Unit::Seconds }
            }),
            Durations::BriefAndFixed => None,
        }
    }

    /// A duration that, unless it is measured, is at least `least` seconds, for `least` up to 2.
    fn duration(&mut self, least: i64) -> Duration {
        if let Some(measured) = self.measured_duration() {
            return measured;
        }
        if self.additions.calendar && self.chance(50) {
            return self.calendar_duration();
        }
        if self.durations == Durations::Any && self.chance(6) {
            let unit = self.pick(&[Unit::Minutes, Unit::Hours, Unit::Days]);
            return Duration { amount: Number::Literal(1), unit };
        }
        let amount = match least {
            0 => self.fixed_number(),
            _ if self.chance(15) => {
                Number::Add(Box::new(Number::Literal(least)), Box::new(self.fixed_number()))
            }
            _ => Number::Literal(self.rng.i64(least..=3)),
        };
        Duration { amount, unit: Unit::Seconds }
    }

    fn limit(&mut self) -> Limit {
        match self.rng.u8(..10) {
            0..=2 => Limit::Now,
            3..=6 => Limit::Within(self.duration(0)),
            7 | 8 => {
                let least = self.rng.i64(0..=2);
                let fixed = Duration { amount: Number::Literal(least), unit: Unit::Seconds };
                Limit::Between(self.measured_duration().unwrap_or(fixed), self.duration(least))
            }
            _ => Limit::Eventually,
        }
    }

    fn response(&mut self, trigger: Event, depth: u8) -> Response {
        let inner = |make: &mut Self| make.response(trigger, depth - 1);
        let event = self.response_event(trigger);
        let mut base = Simple {
            forbidden: self.chance(42),
            event,
            limit: self.limit(),
            until: (self.extended && self.chance(35)).then(|| self.event_besides(event)),
            otherwise: self.maybe(11 * depth, inner).map(Box::new),
            alternative: self.maybe(7 * depth, inner).map(Box::new),
        };
        self.vary_limit(&mut base);
        let defeater = |make: &mut Self| Defeater {
            condition: make.condition(),
            response: make.maybe(if depth > 0 { 60 } else { 0 }, inner),
        };
        let defeated = self.chance(self.conditional(8 + 8 * depth));
        Response { base, defeaters: if defeated { self.several(1, 2, defeater) } else { vec![] } }
    }

    fn trigger(&mut self) -> Trigger {
        if self.additions.edges && !self.has_nothing_to_read() && self.chance(35) {
            return Trigger { event: None, condition: Some(self.condition()) };
        }
        let condition = self.maybe(self.conditional(40), Self::condition);
        Trigger { event: Some(self.event()), condition }
    }

    fn response_to(&mut self, trigger: &Trigger, depth: u8) -> Response {
        let event = trigger.event.unwrap_or_else(|| self.event());
        self.response(event, depth)
    }

    fn rule(&mut self) -> Rule {
        if self.additions.past && self.chance(12) {
            return self.at_most();
        }
        if self.extended && self.chance(20) {
            let condition = self.maybe(self.conditional(80), Self::condition);
            return guard(self.event(), condition);
        }
        let trigger = self.trigger();
        Rule { response: Some(self.response_to(&trigger, 2)), trigger, if_overridden: None }
    }

    fn fact(&mut self) -> Fact {
        let trigger = self.trigger();
        Fact {
            responses: self.several(0, 2, |make| make.response_to(&trigger, 1)),
            meanwhile: self.maybe(15, Self::fact).map(Box::new),
            trigger,
        }
    }

    fn relation(&mut self) -> Relation {
        let a = self.event();
        if self.has_nothing_to_read() || self.chance(35) {
            let b = self.event_besides(a);
            return match self.rng.u8(..7) {
                0 | 1 => Relation::Witness(a, b),
                2 => Relation::Equal(a, b),
                3 | 4 => Relation::Exclusive(a, b),
                _ => Relation::HappenBefore(a, b),
            };
        }
        let p = self.condition();
        match self.rng.u8(..14) {
            0 => Relation::Imply(p, self.condition()),
            1 => Relation::Iff(p, self.condition()),
            2 => Relation::Invariant(p),
            3 => Relation::NeverBoth(p, self.condition()),
            4 => Relation::Opposite(p, self.condition()),
            5 => Relation::Includes(a, p),
            6 => Relation::Forbid(a, p),
            7 | 8 => Relation::Causation(a, p),
            9..=11 => Relation::Until(self.trigger(), p, self.maybe(70, Self::trigger)),
            _ => Relation::For(self.trigger(), p, self.duration(0)),
        }
    }
}
