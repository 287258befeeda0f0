//! Specifications with priorities, the past, `every`, decimals and the other additions. Each uses a
//! random few of them. The generator draws no random number for an addition that is switched off,
//! so the specifications without them do not depend on this file.

use fastrand::Rng;

use super::{Durations, Generator, bounds, constants, guard};
use crate::oracle::ast::*;
use crate::oracle::parts::Parts;

/// Which additions a generator uses inside rules, facts and relations.
#[derive(Clone, Copy, Default)]
pub struct Additions {
    /// States, `happened`, `count of` and `at most`.
    pub past: bool,
    fluents: usize,
    /// `becomes true`
    pub edges: bool,
    every: bool,
    immediately: bool,
    abs: bool,
    /// Months and years.
    pub calendar: bool,
}

/// A specification with concerns and purposes, whose durations run up to a year.
pub fn spec_with_additions(seed: u64) -> Spec {
    generate(seed, false)
}

/// Rules and relations whose durations are a few seconds, so that every state can be visited.
pub fn brief_with_additions(seed: u64) -> Spec {
    generate(seed, true)
}

fn generate(seed: u64, is_brief: bool) -> Spec {
    let mut rng = Rng::with_seed(seed);
    let measures = match rng.u8(..12) {
        0..=3 => vec![],
        4..=6 => vec![Sort::Boolean],
        7 | 8 => vec![Sort::Numeric],
        9 | 10 => vec![Sort::Decimal],
        _ => vec![Sort::Scale { levels: 3 }],
    };
    let events = if measures.is_empty() { 4 } else { rng.usize(3..=4) };
    let constants = constants(&mut rng);
    let bounded = (is_brief && measures == [Sort::Numeric] && rng.bool()).then_some(0);
    let past = rng.u8(..100) < 45;
    let additions = Additions {
        past,
        fluents: if past { rng.usize(0..=2) } else { 0 },
        edges: rng.u8(..100) < 40,
        every: rng.u8(..100) < 35,
        immediately: rng.bool(),
        abs: rng.bool(),
        calendar: !is_brief && rng.u8(..100) < 8,
    };
    let durations = match (is_brief, bounded) {
        (false, _) => Durations::Any,
        (true, Some(_)) => Durations::Brief,
        (true, None) => Durations::BriefAndFixed,
    };
    let mut make = Generator {
        rng,
        events,
        inputs: if is_brief { events / 2 } else { 0 },
        measures: &measures,
        constants: constants.len(),
        extended: true,
        durations,
        additions,
    };
    let most_relations = make.pick(&[0, 1, 2]);
    let mut spec = Spec {
        events,
        sides: make.sides(),
        measures: measures.clone(),
        system_measures: (0..measures.len()).filter(|_| make.chance(20)).collect(),
        constants,
        fluents: (0..additions.fluents).map(|_| make.fluent()).collect(),
        rules: make.several(2, 4, Generator::rule),
        relations: make.several(0, most_relations, Generator::relation),
        has_additions: true,
        has_sources: make.chance(30),
        ..Spec::default()
    };
    spec.relations.extend(bounded.map(bounds));
    if make.chance(70) {
        make.rank(&mut spec);
    }
    if !is_brief {
        spec.concerns = make.several(0, 2, Generator::fact);
        spec.purposes = make.several(0, 1, Generator::fact);
    }
    spec
}

fn seconds(amount: Number) -> Duration {
    Duration { amount, unit: Unit::Seconds }
}

impl Generator<'_> {
    fn fluent(&mut self) -> Fluent {
        let mut events = Vec::from_iter(0..self.events);
        self.rng.shuffle(&mut events);
        let (from, others) = events.split_at(self.pick(&[1, 1, 2]));
        let until = others.iter().copied().take(self.pick(&[0, 1, 1, 2])).collect();
        Fluent { from: from.to_vec(), until, initially: self.chance(20) }
    }

    pub(super) fn past_atom(&mut self) -> Condition {
        if self.additions.fluents > 0 && self.chance(55) {
            return Condition::Fluent(self.rng.usize(..self.additions.fluents));
        }
        let look_back = LookBack { event: self.event(), length: self.maybe(65, Self::period) };
        match self.rng.u8(..10) {
            0..=5 => Condition::Happened(look_back),
            6..=8 => Condition::CountToNumber(look_back, self.comparison(), self.fixed_number()),
            _ => Condition::NumberToCount(self.fixed_number(), self.comparison(), look_back),
        }
    }

    pub(super) fn at_most(&mut self) -> Rule {
        let trigger = self.event();
        let event = self.response_event(trigger);
        let look_back = LookBack { event, length: Some(self.period()) };
        let most = Number::Literal(self.rng.i64(1..=2));
        guard(event, Some(Condition::CountToNumber(look_back, Comparison::AtLeast, most)))
    }

    /// A duration that is above 0, unless it is measured.
    fn period(&mut self) -> Duration {
        self.duration(1)
    }

    /// A month or a year, or as many days, give or take one.
    pub(super) fn calendar_duration(&mut self) -> Duration {
        let (unit, days) = self.pick(&[(Unit::Months, 30), (Unit::Years, 365)]);
        match self.chance(60) {
            true => Duration { amount: Number::Literal(1), unit },
            false => {
                Duration { amount: Number::Literal(days + self.rng.i64(-1..=1)), unit: Unit::Days }
            }
        }
    }

    /// A multiple of a half, so that quarters tell all comparisons apart. Where not every state has
    /// to be visited, it may be finer.
    pub(super) fn decimal(&mut self) -> Number {
        if self.durations == Durations::Any && self.chance(20) {
            return Number::Decimal(self.pick(&[1, 250_000, 499_999, 500_001]));
        }
        match self.chance(65) {
            true => Number::Decimal(self.pick(&[500_000, 1_500_000])),
            false => self.fixed_number(),
        }
    }

    /// One side of a comparison, which unlike a duration may use `abs`.
    pub(super) fn compared_number(&mut self, measure: Measure) -> Number {
        let number = self.measured_number(measure);
        if !(self.additions.abs && self.chance(50)) {
            return number;
        }
        let absolute = Number::Abs(Box::new(number));
        match self.chance(30) {
            true => Number::Subtract(Box::new(self.fixed_number()), Box::new(absolute)),
            false => absolute,
        }
    }

    pub(super) fn measured_decimal(&mut self, measure: Measure) -> Number {
        let (read, fixed) = (Box::new(Number::Measure(measure)), Box::new(self.decimal()));
        match self.rng.u8(..12) {
            0 => Number::Negate(read),
            1 => Number::Add(read, fixed),
            2 => Number::Abs(read),
            3 => Number::Abs(Box::new(Number::Subtract(read, fixed))),
            4 if self.durations == Durations::Any => Number::Multiply(fixed, read),
            _ => *read,
        }
    }

    /// Sometimes gives a duty the limit `every` or `immediately`.
    pub(super) fn vary_limit(&mut self, simple: &mut Simple) {
        if self.additions.every && !simple.forbidden && self.chance(45) {
            simple.limit = Limit::Every(self.period());
        } else if self.additions.immediately && self.chance(10) {
            simple.limit = Limit::Immediately;
        }
    }

    /// Adds priorities, and mostly changes the lower rules so that they run into the higher ones.
    fn rank(&mut self, spec: &mut Spec) {
        let mut order = spec.all_rules();
        self.rng.shuffle(&mut order);
        let mut tiers = vec![vec![order[0]], vec![order[1]]];
        for &rule in &order[2..] {
            match self.rng.u8(..10) {
                0..=4 => tiers.push(vec![rule]),
                5..=7 => {
                    let tier = self.rng.usize(..tiers.len());
                    tiers[tier].push(rule);
                }
                _ => {}
            }
        }
        let sides = Vec::from_iter(tiers.iter().map(|rules| self.side_of(rules, &mut spec.groups)));
        for lower in 1..sides.len() {
            let higher = if self.chance(80) { lower - 1 } else { self.rng.usize(..lower) };
            let (higher, lower) = (sides[higher].clone(), sides[lower].clone());
            spec.priorities.push(Priority { higher, lower });
        }
        self.rng.shuffle(&mut spec.priorities);
        for &lower in tiers[1..].iter().flatten() {
            let trigger = spec.rules[lower].trigger.clone();
            let depth = self.pick(&[0, 0, 1]);
            spec.rules[lower].if_overridden = self.maybe(45, |it| it.response_to(&trigger, depth));
            let higher = self.pick(&spec.above(lower));
            for place in 0..Parts::of(spec, [Item::Rule(lower)]).simples.len() {
                let other = if self.chance(70) { higher } else { self.pick(&spec.above(lower)) };
                // `if overridden` is mostly there to be done, and not to give way in its turn.
                let is_sequel = place >= duties_of_the_response(spec, lower);
                if self.chance(if is_sequel { 30 } else { 80 }) {
                    self.oppose(spec, other, lower, place);
                }
            }
            let (event, forbidden, _) = self.duty_of(spec, higher);
            if spec.rules[lower].is_guard() && !forbidden && self.chance(85) {
                let event = self.tied(spec, event, false);
                move_guard(&mut spec.rules[lower].trigger, event);
            }
        }
    }

    fn side_of(&mut self, rules: &[usize], groups: &mut Vec<Vec<usize>>) -> Vec<Name> {
        let grouped = if self.chance(35) { self.rng.usize(1..=rules.len()) } else { 0 };
        let mut names = Vec::from_iter(rules[grouped..].iter().copied().map(Name::Rule));
        if grouped > 0 {
            names.push(Name::Group(groups.len()));
            groups.push(rules[..grouped].to_vec());
        }
        names
    }

    /// The event of one of the rule's duties, whether it is forbidden, and whether that has no end.
    fn duty_of(&mut self, spec: &Spec, rule: usize) -> (Event, bool, bool) {
        let simples = Parts::of(spec, [Item::Rule(rule)]).simples;
        let rule = &spec.rules[rule];
        let guard = rule.guarded().map(|event| (event, true, rule.trigger.condition.is_none()));
        let duties = simples.iter().map(|it| (it.event, it.forbidden, it.is_endless()));
        self.pick(&Vec::from_iter(duties.chain(guard)))
    }

    /// Mostly `event`. Otherwise another one, which a new relation makes bring it or be brought.
    fn tied(&mut self, spec: &mut Spec, event: Event, brings: bool) -> Event {
        if self.chance(82) {
            return event;
        }
        let other = self.response_event(event);
        spec.relations.push(match (self.chance(30), brings) {
            (true, _) => Relation::Equal(event, other),
            (false, true) => Relation::Witness(other, event),
            (false, false) => Relation::Witness(event, other),
        });
        other
    }

    /// Sets the lower rule's duty at `place` against a duty of the higher rule.
    fn oppose(&mut self, spec: &mut Spec, higher: usize, lower: usize, place: usize) {
        let (event, is_forbidden, is_endless) = self.duty_of(spec, higher);
        let is_rival = !is_forbidden && self.chance(25);
        let own = if is_rival {
            self.response_event(event)
        } else {
            self.tied(spec, event, is_forbidden)
        };
        if is_rival {
            spec.relations.push(Relation::Exclusive(event, own));
        }
        let forbidden = !is_forbidden && !is_rival;
        let has_no_deadline = is_forbidden && is_endless && self.chance(50);
        let mut places = 0..;
        spec.rules[lower].for_each_simple(&mut |simple| {
            if places.next() == Some(place) {
                (simple.event, simple.forbidden) = (own, forbidden);
                simple.until = simple.until.filter(|&it| it != own);
                if has_no_deadline {
                    simple.limit = Limit::Eventually;
                } else if forbidden && matches!(simple.limit, Limit::Every(_)) {
                    simple.limit = Limit::Within(seconds(Number::Literal(2)));
                }
            }
        });
    }
}

/// How many duties a rule has before its `if overridden`.
fn duties_of_the_response(spec: &Spec, rule: usize) -> usize {
    let mut count = 0;
    let mut rule = Rule { if_overridden: None, ..spec.rules[rule].clone() };
    rule.for_each_simple(&mut |_| count += 1);
    count
}

/// Makes a guard forbid another event. An `at most` goes on counting what it forbids.
fn move_guard(trigger: &mut Trigger, event: Event) {
    if let Some(Condition::CountToNumber(look_back, ..)) = &mut trigger.condition {
        look_back.event = event;
    }
    trigger.event = Some(event);
}
