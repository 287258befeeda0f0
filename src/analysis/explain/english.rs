//! The parts of a specification in plain English, with the file's own names.

mod past;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub(super) use past::happened_so_often;

use super::clock;
use crate::base::source::Span;
use crate::base::wording::{MOST_LISTED, joined, list, list_in_full};
use crate::sleec::obligation::{Kind, Node, Norm, Obligation};
use crate::sleec::spec::{
    Behaviour, Comparison, Condition, ConditionKind, Duration, DutyKind, EventId, Item, Limit,
    MeasureId, Number, Reading, RelationId, RelationKind, Rule, RuleId, Spec, Trigger,
};

/// Whose response is put into words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    /// A rule's response, which requires and forbids.
    Duty,
    /// The response of a concern or purpose, in which things happen or do not.
    Fact,
}

pub(crate) struct English<'s> {
    spec: &'s Spec,
    repeated_names: FxHashSet<&'s str>,
    /// Whether the parts of a long list are counted, and not all spelt out.
    abridges: bool,
}

impl<'s> English<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let behaviours = spec.concerns.iter().chain(&spec.purposes).map(|it| &it.item);
        let items = spec.rules.iter().map(|rule| &rule.item).chain(behaviours);
        let mut seen = FxHashSet::default();
        let names = items.map(|item| item.name.as_str());
        English {
            spec,
            repeated_names: names.filter(|&name| !seen.insert(name)).collect(),
            abridges: true,
        }
    }

    /// It leaves out no part of an item, however long that is.
    pub fn unabridged(spec: &'s Spec) -> Self {
        English { abridges: false, ..English::new(spec) }
    }

    fn all(&self, parts: impl Iterator<Item = String>) -> String {
        if self.abridges { list(parts, "and") } else { list_in_full(parts, "and") }
    }

    fn any(&self, mut parts: impl Iterator<Item = String>, joint: &str) -> String {
        if self.abridges { joined(parts, joint) } else { parts.join(&format!(" {joint} ")) }
    }

    /// With its line, if another item has the same name.
    pub fn name(&self, item: &Item) -> String {
        match self.repeated_names.contains(item.name.as_str()) {
            true => format!("{} (line {})", item.name, item.line),
            false => item.name.clone(),
        }
    }

    pub fn rule_name(&self, rule: RuleId) -> String {
        self.name(&self.spec[rule].item)
    }

    pub fn rule_names(&self, rules: &[RuleId]) -> String {
        list(rules.iter().map(|&rule| self.rule_name(rule)), "and")
    }

    pub fn event(&self, event: EventId) -> &'s str {
        &self.spec[event].item.name
    }

    /// "When Fall happens, R1 requires Call within 2 minutes."
    pub fn rule(&self, id: RuleId) -> String {
        let (Rule { trigger, norm, .. }, name) = (&self.spec[id], self.rule_name(id));
        let own = match norm {
            Norm::Response(response) => {
                format!("When {}, {name} {}.", self.trigger(trigger), self.response(response))
            }
            Norm::Guard(duty) => format!("{name} {}.", self.guard(duty.event.id, trigger)),
        };
        match norm.if_overridden() {
            Some(then) => {
                format!("{own} If it gives way to a higher rule, it then {}.", self.response(then))
            }
            None => own,
        }
    }

    /// "battery is below 15", for a rule that fires when that becomes true.
    pub fn rising(&self, rule: RuleId) -> String {
        self.spec[rule].trigger.rising().map(|it| self.condition(it)).unwrap_or_default()
    }

    /// "forbids Move while stopped is true"
    pub fn guard(&self, event: EventId, trigger: &Trigger) -> String {
        let name = self.event(event);
        match &trigger.condition {
            None => format!("forbids {name} at all times"),
            Some(it) => (self.cap(event, it))
                .unwrap_or_else(|| format!("forbids {name} while {}", self.condition(it))),
        }
    }

    /// "Fall happens while risk is high"
    pub fn trigger(&self, trigger: &Trigger) -> String {
        let event = trigger.event.map(|it| format!("{} happens", self.event(it.id)));
        let condition = trigger.condition.as_ref().map(|it| self.condition(it));
        event.into_iter().chain(condition).join(" while ")
    }

    /// "requires Call within 2 minutes, unless assents is false"
    pub fn response(&self, response: &Node) -> String {
        self.in_voice(response, Voice::Duty)
    }

    /// "Fall happens, and Call does not happen for 2 minutes"
    pub fn behaviour(&self, behaviour: &Behaviour) -> String {
        let most = if self.abridges { MOST_LISTED } else { usize::MAX };
        let facts = behaviour.facts.iter().take(most).map(|fact| {
            let responses = fact.parts.iter().map(|it| match (it, fact.parts.len()) {
                (Node::One(Obligation { fallback: None, .. }), _) | (_, 1) => {
                    self.in_voice(it, Voice::Fact)
                }
                _ => format!("({})", self.in_voice(it, Voice::Fact)),
            });
            match fact.parts.is_empty() {
                true => self.trigger(&fact.trigger),
                false => format!("{}, and {}", self.trigger(&fact.trigger), self.all(responses)),
            }
        });
        facts.format("; and at some time ").to_string()
    }

    fn in_voice(&self, response: &Node, voice: Voice) -> String {
        // Brackets keep a part's own `or` and `unless` apart from those round it.
        let part = |part: &Node| match part {
            Node::One(_) => self.in_voice(part, voice),
            _ => format!("({})", self.in_voice(part, voice)),
        };
        let it = if voice == Voice::Duty { "it " } else { "" };
        match response {
            Node::One(duty) => {
                let fallback = duty.fallback.iter().map(|fallback| match duty.polarity() {
                    DutyKind::Demand => format!(", or failing that {}", part(fallback)),
                    DutyKind::Prohibition => format!(", or if it happens {}", part(fallback)),
                });
                self.duty(duty, voice) + &fallback.format("").to_string()
            }
            Node::AnyOf(ways) => self.any(ways.iter().map(part), "or else"),
            Node::Defeasible { default, defeaters } => {
                let exceptions = defeaters.iter().map(|defeater| {
                    let condition = self.condition(&defeater.condition);
                    match &defeater.response {
                        Some(other) => format!("unless {condition} (then {it}{})", part(other)),
                        None => format!("unless {condition}"),
                    }
                });
                format!("{}, {}", self.in_voice(default, voice), self.all(exceptions))
            }
        }
    }

    fn duty(&self, duty: &Obligation, voice: Voice) -> String {
        let (event, limit) = (self.event(duty.event.id), self.limit(duty));
        let limit = match (duty.kind, &duty.limit) {
            (Kind::Demand | Kind::Prohibition | Kind::Recurring(None), _) => limit,
            (Kind::Recurring(Some(it)), _) => format!("{limit} until {}", self.event(it.id)),
            (Kind::ProhibitionUntil(it), Limit::Eventually(_)) => {
                format!("until {}", self.event(it.id))
            }
            (Kind::DemandUntil(it) | Kind::ProhibitionUntil(it), _) => {
                format!("{limit}, unless {} comes first", self.event(it.id))
            }
        };
        match (voice, duty.polarity()) {
            (Voice::Duty, DutyKind::Demand) => format!("requires {event} {limit}"),
            (Voice::Duty, DutyKind::Prohibition) => format!("forbids {event} {limit}"),
            (Voice::Fact, DutyKind::Demand) => format!("{event} happens {limit}"),
            (Voice::Fact, DutyKind::Prohibition) => format!("{event} does not happen {limit}"),
        }
    }

    pub(super) fn limit(&self, duty: &Obligation) -> String {
        let is_demand = duty.is_demand();
        // A measured end is quoted from the text, where it may be a second later than it is read.
        let is_shortened = self.spec.reading() == Reading::Tk && !is_demand;
        let end = |to: &Duration| match is_shortened && to.seconds.as_constant().is_none() {
            true => format!("1 second less than {}", self.duration(to)),
            false => self.duration(to),
        };
        match &duty.limit {
            Limit::Every { period, .. } => format!("at least once every {}", self.period(period)),
            Limit::Now if is_demand => "at once".to_owned(),
            Limit::Now => "at that moment".to_owned(),
            Limit::Eventually(_) if is_demand => "sooner or later".to_owned(),
            Limit::Eventually(_) => "from then on".to_owned(),
            limit if limit.is_always_empty() => "for no time at all".to_owned(),
            Limit::Within { from: Some(from), to, .. }
                if duty.limit.opens_late() && from.seconds == to.seconds =>
            {
                format!("exactly {} later", self.duration(to))
            }
            Limit::Within { from: Some(from), to, .. } if duty.limit.opens_late() => {
                format!("between {} and {} later", self.duration(from), end(to))
            }
            Limit::Within { to, .. } if is_demand => format!("within {}", self.duration(to)),
            Limit::Within { to, .. } => format!("for {}", end(to)),
        }
    }

    fn duration(&self, duration: &Duration) -> String {
        let written = || self.spec.source.slice(duration.span).replace(['{', '}'], "");
        match duration.seconds.as_constant() {
            Some(seconds) => clock::spoken(seconds),
            None => written().split_whitespace().join(" "),
        }
    }

    fn period(&self, duration: &Duration) -> String {
        without_one(self.duration(duration))
    }

    /// "A and B never happen together"
    pub fn relation(&self, relation: RelationId) -> String {
        let name = |event: &crate::sleec::spec::EventRef| self.event(event.id);
        match &self.spec[relation].kind {
            RelationKind::Witness(a, b) => format!("{} always comes with {}", name(a), name(b)),
            RelationKind::Equal(a, b) => {
                format!("{} and {} always happen together", name(a), name(b))
            }
            RelationKind::MutualExclusive(a, b) => {
                format!("{} and {} never happen together", name(a), name(b))
            }
            RelationKind::HappenBefore(a, b) => {
                format!("{} only happens after {}", name(b), name(a))
            }
            RelationKind::Invariant(it) => format!("at all times {}", self.condition(it)),
            RelationKind::Includes(event, it) => {
                format!("{} only happens while {}", name(event), self.condition(it))
            }
            RelationKind::Causation(event, it) => {
                format!("{} happens whenever {}", name(event), self.condition(it))
            }
            RelationKind::HoldsUntil { start, condition, end } => {
                let until = end.as_ref().map(|end| format!("until {}", self.trigger(end)));
                let until = until.unwrap_or_else(|| "for ever".to_owned());
                format!("once {}, {} {until}", self.trigger(start), self.condition(condition))
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                let (start, condition) = (self.trigger(start), self.condition(condition));
                format!("once {start}, {condition} for {}", self.duration(duration))
            }
        }
    }

    /// A relation has no name, so it goes by its words and its line.
    pub fn relation_name(&self, relation: RelationId) -> String {
        format!("the relation \"{}\" (line {})", self.relation(relation), self.spec[relation].line)
    }

    /// The words of the relation that holds a span, if one does.
    pub fn relation_at(&self, span: Span) -> Option<String> {
        let all = &self.spec.relations;
        let place = all.partition_point(|it| it.span.end <= span.start);
        all.get(place)?.span.contains(span).then(|| self.relation(RelationId::new(place)))
    }

    /// "The file takes as given that …", with a space before it, or nothing.
    pub fn given(&self, relations: &[RelationId]) -> String {
        let facts = list(relations.iter().map(|&relation| self.relation(relation)), "and that");
        if facts.is_empty() { facts } else { format!(" The file takes as given that {facts}.") }
    }

    pub fn condition(&self, condition: &Condition) -> String {
        self.signed(condition, true, false)
    }

    /// Says that a condition has this truth, with each `not` pushed down to the measures.
    pub fn signed(&self, condition: &Condition, truth: bool, is_nested: bool) -> String {
        let bracket = |text: String| if is_nested { format!("({text})") } else { text };
        match &condition.kind {
            ConditionKind::Past(past) => self.past(past, truth),
            ConditionKind::Constant(value) => format!("`{}` holds", *value == truth),
            ConditionKind::Measure(id) => format!("{} is {truth}", self.spec[*id].item.name),
            ConditionKind::Not(inner) => self.signed(inner, !truth, is_nested),
            ConditionKind::All(_) | ConditionKind::Any(_) => {
                let is_all = matches!(condition.kind, ConditionKind::All(_)) == truth;
                let mut parts = Vec::new();
                flatten(condition, truth, is_all, &mut parts);
                let parts = parts.into_iter().map(|(part, truth)| self.signed(part, truth, true));
                // Commas alone would read as `and` until the last part.
                bracket(if is_all { self.all(parts) } else { self.any(parts, "or") })
            }
            ConditionKind::Same(left, right) => bracket(format!(
                "{} just when {}",
                self.signed(left, true, true),
                self.signed(right, truth, true)
            )),
            ConditionKind::Compare(left, comparison, right) => {
                let verb = match (comparison, truth) {
                    (Comparison::Less, true) | (Comparison::AtLeast, false) => "is below",
                    (Comparison::AtMost, true) | (Comparison::Greater, false) => "is at most",
                    (Comparison::Equal, true) | (Comparison::Unequal, false) => "is",
                    (Comparison::Unequal, true) | (Comparison::Equal, false) => "is not",
                    (Comparison::AtLeast, true) | (Comparison::Less, false) => "is at least",
                    (Comparison::Greater, true) | (Comparison::AtMost, false) => "is above",
                };
                format!("{} {verb} {}", self.operand(left, right), self.operand(right, left))
            }
        }
    }

    /// A number, or the level that it stands for beside a scale measure.
    fn operand(&self, number: &Number, beside: &Number) -> String {
        match (number, beside) {
            (Number::Constant(value), Number::Measure(measure)) => self.value(*measure, *value),
            _ => self.number(number),
        }
    }

    fn number(&self, number: &Number) -> String {
        let factor = |factor: &Number| match factor {
            Number::Sum(_) => format!("({})", self.number(factor)),
            _ => self.number(factor),
        };
        match number.unscaled() {
            Number::Constant(value) => value.to_string(),
            Number::Decimal(value) => value.to_string(),
            Number::Abs(inner) => format!("abs({})", self.number(inner)),
            Number::Measure(measure) => self.spec[*measure].item.name.clone(),
            Number::Sum(parts) => {
                parts.iter().map(|part| self.number(part)).join(" + ").replace("+ -", "- ")
            }
            Number::Product(parts) => {
                let is_minus = |part: &&Number| **part == Number::Constant(-1) && parts.len() > 1;
                let sign = if parts.iter().filter(is_minus).count() % 2 == 1 { "-" } else { "" };
                format!("{sign}{}", parts.iter().filter(|it| !is_minus(it)).map(factor).join(" * "))
            }
        }
    }

    pub fn value(&self, measure: MeasureId, value: i64) -> String {
        self.spec[measure].kind.spell(value)
    }
}

/// A duration as it follows "every" or "the last", where "1 hour" is just "hour".
pub(super) fn without_one(spoken: String) -> String {
    match spoken.split_once(' ') {
        Some(("1", unit)) if !unit.contains(' ') => unit.to_owned(),
        _ => spoken,
    }
}

/// The parts of a conjunction (or disjunction), through brackets and negations.
fn flatten<'c>(
    condition: &'c Condition,
    truth: bool,
    is_all: bool,
    found: &mut Vec<(&'c Condition, bool)>,
) {
    match &condition.kind {
        ConditionKind::Not(inner) => flatten(inner, !truth, is_all, found),
        ConditionKind::All(parts) | ConditionKind::Any(parts)
            if (matches!(condition.kind, ConditionKind::All(_)) == truth) == is_all =>
        {
            parts.iter().for_each(|part| flatten(part, truth, is_all, found));
        }
        _ => found.push((condition, truth)),
    }
}
