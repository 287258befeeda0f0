//! What priorities make of the firings in one trace.

use super::ast::*;
use super::eval::{FOREVER, Outcome, Reading, Window, up_to};
use super::moment::Moment;
use super::parts::Parts;
use super::trace::{Events, State};

/// A demand or a prohibition that a firing has started.
#[derive(Clone, Copy)]
pub struct Started<'a> {
    rule: usize,
    pub simple: &'a Simple,
    pub start: &'a State,
}

/// How a higher rule stands in the way of a lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// The forbidden occurrence meets its demand.
    Demand,
    /// An event that meets its demand brings the forbidden occurrence.
    DemandThatBrings,
    Prohibition,
    Guard,
    /// An event that meets its demand cannot share a state with the demanded one.
    Exclusion,
    /// It forbids for ever what is demanded with no deadline.
    Bar,
}

#[derive(Clone, Copy, Debug)]
pub struct Excuse {
    pub by: usize,
    pub ground: Ground,
}

/// What becomes of a firing.
pub struct Judgement {
    pub outcome: Outcome,
    /// All that made it give way, and then all that made its `if overridden` do so.
    pub excuses: Vec<Excuse>,
}

/// What priorities make of a failed duty with no `otherwise`, or of all those of a firing.
enum Plea {
    Refused,
    /// It turns on a guard's condition at an instant that has no state.
    Unknown,
    GivesWay {
        at: i64,
        excuses: Vec<Excuse>,
    },
}

impl Plea {
    fn of(at: i64, excuses: Vec<Excuse>) -> Plea {
        if excuses.is_empty() { Plea::Refused } else { Plea::GivesWay { at, excuses } }
    }

    /// It gives way if all do, at the instant that `choose` picks of theirs.
    fn all(pleas: impl Iterator<Item = Plea>, choose: fn(i64, i64) -> i64) -> Plea {
        let both = |a, b| match (a, b) {
            (Plea::Refused, _) | (_, Plea::Refused) => Plea::Refused,
            (Plea::GivesWay { at, excuses }, Plea::GivesWay { at: other, excuses: more }) => {
                Plea::GivesWay { at: choose(at, other), excuses: [excuses, more].concat() }
            }
            _ => Plea::Unknown,
        };
        pleas.reduce(both).expect("something has failed")
    }
}

impl Spec {
    /// Whether `a` or an event that it brings is `mutualExclusive` with `b` or one that it brings.
    pub fn excludes(&self, a: Event, b: Event) -> bool {
        let [a, b] = [a, b].map(|it| self.brings(it));
        self.relations.iter().any(|relation| {
            matches!(*relation, Relation::Exclusive(x, y) if (a.has(x) && b.has(y)) || (a.has(y) && b.has(x)))
        })
    }

    /// Whether what a rule has in force can turn on the future. It does if the rule's `if overridden`
    /// starts when a demand with no deadline is barred, by a prohibition that may yet be ended.
    pub fn needs_foresight(&self) -> bool {
        let simples =
            |rules: Vec<usize>| Parts::of(self, rules.into_iter().map(Item::Rule)).simples;
        (0..self.rules.len()).any(|rule| {
            let mut bars = simples(self.above(rule));
            bars.retain(|it| {
                it.forbidden && it.is_endless() && (it.until.is_some() || it.otherwise.is_some())
            });
            let is_barred = |demand: &&Simple| {
                !demand.forbidden
                    && demand.is_endless()
                    && bars.iter().any(|it| self.brings(demand.event).has(it.event))
            };
            self.overrides_any(rule)
                && self.rules[rule].if_overridden.is_some()
                && simples(vec![rule]).iter().any(is_barred)
        })
    }

    /// The event and all that it brings.
    pub fn brings(&self, event: Event) -> Events {
        self.implied(Events::NONE.with(event))
    }
}

/// Tells whether taking the rule out of the file changes whether a trace obeys another rule.
pub fn needs(spec: &Spec, gone: usize) -> impl Fn(&[State]) -> bool {
    let smaller = spec.without_rule(gone);
    move |trace| {
        let (before, after) = (Reading::complete(spec, trace), Reading::complete(&smaller, trace));
        let mut others = (0..spec.rules.len()).filter(|&it| it != gone).enumerate();
        before.satisfies_relations()
            && others.any(|(new, old)| before.obeys(&[old]) != after.obeys(&[new]))
    }
}

/// Every duty that the firings of `rules` start, obeyed or not.
pub fn started_duties<'a>(reading: Reading<'a>, rules: &[usize]) -> Vec<Started<'a>> {
    let mut duties = Vec::new();
    for &index in rules {
        let rule = &reading.spec.rules[index];
        let mut higher = None;
        for start in reading.firings(&rule.trigger) {
            rule.response
                .iter()
                .for_each(|it| start_duties(reading, index, it, start, &mut duties));
            let Some(sequel) = &rule.if_overridden else { continue };
            let higher = higher.get_or_insert_with(|| Higher::of(reading, index));
            // What the rule's own events do after the firing has given way does not undo that.
            for so_far in (start.len()..=reading.trace.len()).map(|it| &reading.trace[..it]) {
                higher.own = reading.cut_at(so_far);
                if higher.own.plain_outcome(rule, start) == Outcome::Broken
                    && let Plea::GivesWay { at, .. } = higher.plea_of_firing(rule, start)
                    && at == so_far.state().time
                {
                    start_duties(reading, index, sequel, so_far, &mut duties);
                }
            }
        }
    }
    duties
}

fn start_duties<'a>(
    reading: Reading<'a>,
    rule: usize,
    response: &'a Response,
    start: &'a [State],
    duties: &mut Vec<Started<'a>>,
) {
    let Some(simple) = reading.spec.decisive(response, start) else { return };
    duties.push(Started { rule, simple, start: start.state() });
    if let Some(fallback) = &simple.otherwise {
        let hand_over = match !simple.forbidden && simple.is_endless() {
            true => Some(start),
            false => reading.failure(simple, start.state()).and_then(|it| up_to(reading.trace, it)),
        };
        hand_over.into_iter().for_each(|it| start_duties(reading, rule, fallback, it, duties));
    }
    simple.alternative.iter().for_each(|it| start_duties(reading, rule, it, start, duties));
}

/// What the rules above one rule have in force.
pub struct Higher<'a> {
    reading: Reading<'a>,
    /// The reading in which the lower rule's own duties fail.
    own: Reading<'a>,
    rules: Vec<usize>,
    duties: Vec<Started<'a>>,
}

impl<'a> Higher<'a> {
    pub fn of(reading: Reading<'a>, rule: usize) -> Self {
        let rules = reading.spec.above(rule);
        Higher { reading, own: reading, duties: started_duties(reading, &rules), rules }
    }

    /// Judges the firing of the lower rule in the last state of `start`.
    pub fn judge(&self, rule: &Rule, start: &[State]) -> Judgement {
        let mut all = Vec::new();
        let mut settle = |outcome, plea: &dyn Fn() -> Plea| {
            if outcome != Outcome::Broken {
                return (outcome, None);
            }
            match plea() {
                Plea::Refused => (Outcome::Broken, None),
                Plea::Unknown => (Outcome::Neither, None),
                Plea::GivesWay { at, excuses } => {
                    all.extend(excuses);
                    (Outcome::Met, Some(at))
                }
            }
        };
        let plain = self.reading.plain_outcome(rule, start);
        let (mut outcome, gives_way) = settle(plain, &|| self.plea_of_firing(rule, start));
        if let (Some(at), Some(sequel)) = (gives_way, &rule.if_overridden) {
            outcome = up_to(self.reading.trace, at).map_or(Outcome::Neither, |start| {
                settle(self.reading.outcome(sequel, start), &|| self.plea(sequel, start)).0
            });
        }
        Judgement { outcome, excuses: all }
    }

    /// For a firing that is broken with no priorities.
    fn plea_of_firing(&self, rule: &Rule, start: &[State]) -> Plea {
        match (&rule.response, rule.guarded()) {
            (Some(response), _) => self.plea(response, start),
            (_, event) => self.plea_of_breach(event.expect("a guard"), start.state().time),
        }
    }

    /// For a response that is broken with no priorities, so that all its duties have failed.
    fn plea(&self, response: &Response, start: &[State]) -> Plea {
        let reading = self.own;
        let simple =
            reading.spec.decisive(response, start).expect("a broken response asks for something");
        let own = match &simple.otherwise {
            Some(fallback) => {
                let hand_over =
                    reading.failure(simple, start.state()).and_then(|it| up_to(reading.trace, it));
                self.plea(fallback, hand_over.expect("a broken fallback has started"))
            }
            None => self.plea_of_leaf(simple, start.state()),
        };
        let others = simple.alternative.iter().map(|it| self.plea(it, start));
        Plea::all(others.chain([own]), i64::max)
    }

    fn plea_of_leaf(&self, simple: &Simple, start: &State) -> Plea {
        let (reading, event) = (self.own, simple.event);
        if simple.forbidden {
            let pleas = reading.breaches(simple, start).map(|it| self.plea_of_breach(event, it));
            Plea::all(pleas, i64::min)
        } else if let Limit::Every(period) = &simple.limit {
            let missed = reading.missed_deadlines(simple, period, start);
            Plea::all(missed.map(|it| self.plea_of_deadline(event, it)), i64::min)
        } else if simple.is_endless() {
            self.plea_with_no_deadline(event, start.time)
        } else {
            self.plea_of_deadline(event, reading.spec.window(simple, start).due(start.time))
        }
    }

    fn plea_of_breach(&self, event: Event, time: i64) -> Plea {
        let excuse = |demand: &Started| {
            let is_own = demand.simple.event == event;
            let ground = if is_own { Ground::Demand } else { Ground::DemandThatBrings };
            Excuse { by: demand.rule, ground }
        };
        let met =
            self.met_at(time).filter(|it| self.reading.spec.brings(it.simple.event).has(event));
        Plea::of(time, met.map(excuse).collect())
    }

    fn plea_of_deadline(&self, event: Event, time: i64) -> Plea {
        let Reading { spec, trace, .. } = self.reading;
        let mut excuses = Vec::new();
        for it in self.prohibitions(event) {
            if spec.window(it.simple, it.start).contains(time) && self.lasts(it, time) {
                excuses.push(Excuse { by: it.rule, ground: Ground::Prohibition });
            }
        }
        let rivals = self.met_at(time).filter(|it| spec.excludes(it.simple.event, event));
        excuses.extend(rivals.map(|it| Excuse { by: it.rule, ground: Ground::Exclusion }));
        let mut is_unknown = false;
        for (by, condition) in self.guards(event) {
            match condition.map_or(Some(true), |it| Some(spec.holds(it, up_to(trace, time)?))) {
                Some(true) => excuses.push(Excuse { by, ground: Ground::Guard }),
                Some(false) => {}
                None => is_unknown = true,
            }
        }
        if excuses.is_empty() && is_unknown { Plea::Unknown } else { Plea::of(time, excuses) }
    }

    fn plea_with_no_deadline(&self, event: Event, start: i64) -> Plea {
        let never_ends = |it: &&Started| it.simple.is_endless() && self.lasts(it, FOREVER);
        let prohibitions =
            self.prohibitions(event).filter(never_ends).map(|it| (it.rule, it.start.time));
        let guards = self.guards(event).filter(|it| it.1.is_none()).map(|it| (it.0, start));
        let (rules, times): (Vec<_>, Vec<_>) = prohibitions.chain(guards).unzip();
        let excuses = rules.into_iter().map(|by| Excuse { by, ground: Ground::Bar }).collect();
        Plea::of(times.into_iter().min().map_or(start, |it| it.max(start)), excuses)
    }

    /// The prohibitions of `event`, or of one that it brings.
    fn prohibitions(&self, event: Event) -> impl Iterator<Item = &Started<'a>> {
        let brought = self.reading.spec.brings(event);
        self.duties.iter().filter(move |it| it.simple.forbidden && brought.has(it.simple.event))
    }

    /// The guards of `event`, or of one that it brings, each with its condition.
    fn guards(&self, event: Event) -> impl Iterator<Item = (usize, Option<&'a Condition>)> {
        let spec = self.reading.spec;
        let brought = spec.brings(event);
        let guards = self
            .rules
            .iter()
            .filter(move |&&it| spec.rules[it].guarded().is_some_and(|it| brought.has(it)));
        guards.map(|&it| (it, spec.rules[it].trigger.condition.as_ref()))
    }

    /// Whether the duty has neither been ended by `time`, nor handed over before it.
    fn lasts(&self, &Started { simple, start, .. }: &Started, time: i64) -> bool {
        let hand_over = simple.otherwise.as_ref().and_then(|_| self.reading.failure(simple, start));
        !self.reading.is_ended(simple, start.time, time) && hand_over.is_none_or(|it| it >= time)
    }

    /// The demands that an occurrence of their own event meets at `time`.
    fn met_at(&self, time: i64) -> impl Iterator<Item = &Started<'a>> {
        let reading = self.reading;
        self.duties.iter().filter(move |it| {
            let Started { simple, start, .. } = **it;
            let is_first = |window: Window| {
                window
                    .first_occurrence(simple.event, reading.trace)
                    .is_some_and(|it| it.time == time)
            };
            let is_met = !simple.forbidden
                && match &simple.limit {
                    Limit::Every(period) => {
                        reading.periods(simple.event, period, start).any(is_first)
                    }
                    _ => is_first(reading.spec.window(simple, start)),
                };
            is_met && self.lasts(it, time)
        })
    }
}

impl Reading<'_> {
    /// What becomes of each firing of the rule.
    pub fn judgements(self, index: usize) -> Vec<Judgement> {
        let (rule, higher) = (&self.spec.rules[index], Higher::of(self, index));
        self.firings(&rule.trigger).map(|start| higher.judge(rule, start)).collect()
    }

    /// All that makes a firing of the rule give way.
    pub fn excuses(self, rule: usize) -> impl Iterator<Item = Excuse> {
        self.judgements(rule).into_iter().flat_map(|it| it.excuses)
    }
}
