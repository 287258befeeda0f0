//! Writes the parts of a specification with all their structure in view.

use itertools::Itertools;

use crate::sleec::spec::*;

pub struct Outline<'a>(pub &'a Spec);

impl Outline<'_> {
    /// Every rule, concern, purpose and relation.
    pub fn items(&self) -> String {
        let rules = self.0.rules.iter().map(|rule| {
            let (trigger, response) = (self.trigger(&rule.trigger), self.response(&rule.response));
            format!("{}: {trigger} -> {response}", rule.item.name)
        });
        let behaviours = self.0.concerns.iter().chain(&self.0.purposes).map(|behaviour| {
            let facts = behaviour.facts.iter().map(|fact| self.fact(fact)).join(" & ");
            format!("{}: {facts}", behaviour.item.name)
        });
        let relations = self.0.relations.iter().map(|relation| self.relation(&relation.kind));
        rules.chain(behaviours).chain(relations).join("; ")
    }

    fn event(&self, event: &EventRef) -> &str {
        &self.0[event.id].item.name
    }

    fn fact(&self, fact: &Fact) -> String {
        let responses = fact.responses.iter().map(|response| self.response(response));
        std::iter::once(self.trigger(&fact.trigger)).chain(responses).join(" -> ")
    }

    fn trigger(&self, trigger: &Trigger) -> String {
        let condition = trigger.condition.iter().map(|c| format!(" if {}", self.condition(c)));
        format!(
            "{}{}",
            trigger.event.map(|it| self.event(&it).to_string()).unwrap_or_default(),
            condition.format("")
        )
    }

    pub fn response(&self, response: &Response) -> String {
        match response {
            Response::Duty(duty) => self.duty(duty),
            Response::Choice(ways) => {
                format!("({})", ways.iter().map(|w| self.response(w)).join(" else "))
            }
            Response::Defeasible { default, defeaters } => {
                let defeaters = defeaters.iter().map(|defeater| {
                    let then =
                        defeater.response.iter().map(|r| format!(" then {}", self.response(r)));
                    format!(" unless {}{}", self.condition(&defeater.condition), then.format(""))
                });
                format!("({}{})", self.response(default), defeaters.format(""))
            }
        }
    }

    fn duty(&self, duty: &Duty) -> String {
        let not = if duty.kind == DutyKind::Prohibition { "!" } else { "" };
        let limit = match &duty.limit {
            Limit::Now => String::new(),
            Limit::Every { period, .. } => format!("[every {}]", self.number(&period.seconds)),
            Limit::Eventually(_) => "[..]".to_owned(),
            Limit::Within { from, to, .. } => {
                format!("[{}]", from.iter().chain([to]).map(|d| self.number(&d.seconds)).join(".."))
            }
        };
        let head = format!("{not}{}{limit}", self.event(&duty.event));
        match &duty.fallback {
            Some(fallback) => format!("({head} otherwise {})", self.response(fallback)),
            None => head,
        }
    }

    pub fn condition(&self, condition: &Condition) -> String {
        let join = |parts: &[Condition], word| parts.iter().map(|c| self.condition(c)).join(word);
        match &condition.kind {
            ConditionKind::Past(_) => self.0.source.slice(condition.span).to_owned(),
            ConditionKind::Constant(truth) => truth.to_string(),
            ConditionKind::Measure(id) => self.0[*id].item.name.clone(),
            ConditionKind::Not(inner) => format!("!{}", self.condition(inner)),
            ConditionKind::All(parts) => format!("({})", join(parts, " & ")),
            ConditionKind::Any(parts) => format!("({})", join(parts, " | ")),
            ConditionKind::Same(p, q) => {
                format!("({} iff {})", self.condition(p), self.condition(q))
            }
            ConditionKind::Compare(left, comparison, right) => {
                format!("({} {comparison:?} {})", self.number(left), self.number(right))
            }
        }
    }

    fn number(&self, number: &Number) -> String {
        let join = |parts: &[Number], sign| parts.iter().map(|part| self.number(part)).join(sign);
        match number {
            Number::Constant(value) => value.to_string(),
            Number::Decimal(value) => format!("{}e-{}", value.units, value.places),
            Number::Abs(inner) => format!("abs({})", self.number(inner)),
            Number::Measure(id) => self.0[*id].item.name.clone(),
            Number::Sum(terms) => format!("({})", join(terms, " + ")),
            Number::Product(factors) => join(factors, "*"),
        }
    }

    fn relation(&self, relation: &RelationKind) -> String {
        let events = |word, a, b| format!("{word} {} {}", self.event(a), self.event(b));
        let mixed = |word, event, c| format!("{word} {} {}", self.event(event), self.condition(c));
        let holds = |start, c| format!("{} holds {}", self.trigger(start), self.condition(c));
        match relation {
            RelationKind::Witness(a, b) => events("witness", a, b),
            RelationKind::Equal(a, b) => events("equal", a, b),
            RelationKind::MutualExclusive(a, b) => events("exclusive", a, b),
            RelationKind::HappenBefore(a, b) => events("before", a, b),
            RelationKind::Invariant(condition) => self.condition(condition),
            RelationKind::Includes(event, condition) => mixed("includes", event, condition),
            RelationKind::Causation(event, condition) => mixed("causation", event, condition),
            RelationKind::HoldsUntil { start, condition, end: None } => holds(start, condition),
            RelationKind::HoldsUntil { start, condition, end: Some(end) } => {
                format!("{} until {}", holds(start, condition), self.trigger(end))
            }
            RelationKind::HoldsFor { start, condition, duration } => {
                format!("{} for {}", holds(start, condition), self.number(&duration.seconds))
            }
        }
    }
}
