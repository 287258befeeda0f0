//! Drafts that prevent a concern, by changing a rule that nearly does so or by adding a rule.

use itertools::Itertools;

use super::draft::{Draft, Extent};
use super::edit::Edit;
use super::sleec::{SleecWriter, When, defeaters, duties};
use crate::analysis::explain::{English, Gap, NearMiss};
use crate::base::source::Span;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{Behaviour, Fact, RuleId, Spec, Trigger};

pub(super) struct ConcernDrafter<'c> {
    pub writer: &'c SleecWriter<'c>,
    pub english: &'c English<'c>,
    pub concern: &'c Behaviour,
}

impl ConcernDrafter<'_> {
    pub fn drafts(&self, near_misses: &[NearMiss]) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for fact in &self.concern.facts {
            for miss in near_misses {
                let Some((rule, span)) = miss.place else { continue };
                drafts.extend(self.tighten(fact, miss, rule, span));
                drafts.extend(self.erase(miss.gap, rule, span));
            }
            drafts.extend(fact.parts.iter().filter_map(|it| self.new_rules(fact, it)));
            if self.concern.facts.iter().all(|fact| fact.parts.is_empty()) {
                drafts.extend(self.new_guard(fact));
            }
        }
        drafts
    }

    fn tighten(&self, fact: &Fact, miss: &NearMiss, id: RuleId, span: Span) -> Option<Draft> {
        let (writer, rule, name) = (self.writer, &self.writer.spec[id], self.english.rule_name(id));
        let (case, event) = (When::of(&fact.trigger), self.english.event(miss.event));
        let in_case = || case.in_english(self.english);
        let (extent, edit, change) = match miss.gap {
            Gap::Deadline => {
                let mut own = rule.norm.obligations().into_iter();
                let own =
                    own.find(|it| it.head.start <= span.start && span.end <= writer.end_of(it))?;
                let mut wanted = fact.parts.iter().flat_map(Node::obligations);
                let wanted = wanted
                    .find(|it| it.event.id == miss.event && it.polarity() != own.polarity())?;
                // A period is no window, and neither can take the place of the other.
                (!own.is_recurring() && !wanted.is_recurring()).then_some(())?;
                let timing = writer.opposite_timing(wanted);
                let change = match timing.is_empty() {
                    true => format!("{name} is about {event} at that very moment."),
                    false => format!("{name} has the concern's time limit for {event}:{timing}."),
                };
                let old = Span { end: writer.end_of(own), ..writer.limit_span(own) };
                (Extent::Deadline, Edit::replace(old, timing), change)
            }
            Gap::Condition => {
                let old = writer.plain_condition(rule);
                let old = old.filter(|it| it.span == span && !case.is_always())?;
                let wider = format!("({} or {})", writer.condition(old, true), writer.when(&case));
                let change = format!("{name} also applies when {}.", in_case());
                (Extent::Condition, Edit::replace(span, wider), change)
            }
            Gap::Defeater if !case.is_always() => {
                let narrower = defeaters(rule).find(|it| it.condition.span == span);
                let old = writer.condition(&narrower?.condition, true);
                let edit = Edit::replace(span, format!("({old} and (not {}))", writer.when(&case)));
                let exception = self.english.condition(&narrower?.condition);
                let change = format!(
                    "In {name}, the exception that {exception} no longer counts when {}.",
                    in_case()
                );
                (Extent::Condition, edit, change)
            }
            _ => return None,
        };
        Some(Draft::new(extent, Some(id), self.without_doubled_brackets(edit), change))
    }

    /// Takes out the whole condition or defeater that leaves the gap.
    fn erase(&self, gap: Gap, id: RuleId, span: Span) -> Option<Draft> {
        let (writer, rule, name) = (self.writer, &self.writer.spec[id], self.english.rule_name(id));
        let (clause, change) = match gap {
            Gap::Condition => {
                let old = writer.plain_condition(rule).filter(|it| it.span == span)?;
                let rest =
                    Span { start: rule.trigger.head().end, end: writer.end_of_response(rule) };
                let end = if rule.is_guard() { rest.end } else { writer.then_in(rest)?.1 };
                let case = self.english.signed(old, false, false);
                (Span { end, ..rest }, format!("{name} also applies when {case}."))
            }
            Gap::Defeater => {
                let old = defeaters(rule).find(|it| it.condition.span == span)?;
                let exception = self.english.condition(&old.condition);
                (old.span, format!("{name} no longer has the exception that {exception}."))
            }
            _ => return None,
        };
        Some(Draft::new(Extent::Erasure, Some(id), writer.erase(clause), change))
    }

    /// A condition's span leaves out the brackets round it, and the new text has its own.
    fn without_doubled_brackets(&self, edit: Edit) -> Edit {
        let (text, span) = (self.writer.spec.source.text(), edit.span.range());
        let is_bracketed = text[..span.start].ends_with('(') && text[span.end..].starts_with(')');
        let inner = edit.text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        inner.filter(|_| is_bracketed).map_or(edit.clone(), |inner| Edit::replace(edit.span, inner))
    }

    /// A name that no rule or group has.
    fn name(&self, number: usize) -> String {
        let base = format!("Prevent_{}", self.concern.item.name.replace(['.', '-'], "_"));
        let names = (1..).map(|it| if it == 1 { base.clone() } else { format!("{base}_{it}") });
        let Spec { rules, groups, .. } = self.writer.spec;
        let items = || rules.iter().map(|it| &it.item).chain(groups.iter().map(|it| &it.item));
        let mut free = names.filter(|name| items().all(|it| it.name != *name));
        free.nth(number).unwrap_or_default()
    }

    fn add(&self, rules: &[String]) -> Vec<Edit> {
        match self.writer.spec.rules.last() {
            Some(last) => {
                rules.iter().map(|rule| self.writer.line_after(last.item.span, rule)).collect()
            }
            None => vec![self.writer.block_at_end(rules)],
        }
    }

    /// A rule against each way in which the concern's response can be met.
    fn new_rules(&self, fact: &Fact, response: &Node) -> Option<Draft> {
        let ways = duties(response, &When::default());
        let (mut rules, mut sentences) = (Vec::new(), Vec::new());
        for (number, (duty, when)) in ways.iter().enumerate() {
            let (name, opposite) = (self.name(number), self.writer.opposite(duty));
            // No duty says that some period is missed.
            (!duty.is_recurring()).then_some(())?;
            let (rule, occasion) = self.rule(&fact.trigger, when, &opposite)?;
            let verb = if duty.is_demand() { "forbids" } else { "requires" };
            let what = format!(
                "{}{}",
                self.english.event(duty.event.id),
                self.writer.opposite_timing(duty)
            );
            // A rule that forbade its own trigger could never fire.
            (!fact.trigger.is_on(duty.event.id) || duty.limit.opens_late()).then_some(())?;
            rules.push(format!("{name} {rule}"));
            sentences.push(format!("A new rule, {name}, {verb} {what} when {occasion}."));
        }
        let has_until = |(duty, _): &(&Obligation, When)| duty.until().is_some();
        Some(Draft {
            extent: Extent::NewRule,
            rule: None,
            edits: self.add(&rules),
            summary: sentences.iter().join(" "),
            uses_own_syntax: ways.iter().any(has_until),
        })
    }

    /// A rule without its name, which has this response where the trigger fires and `case` holds.
    /// With it come those circumstances in English.
    fn rule(&self, trigger: &Trigger, case: &When, response: &str) -> Option<(String, String)> {
        let (writer, english) = (self.writer, self.english);
        let (head, mut occasion, case) = match trigger.rising() {
            Some(it) => (
                format!("{} becomes true", writer.condition(it, true)),
                english.trigger(trigger),
                case.clone(),
            ),
            None => {
                let event = english.event(trigger.event_id()?);
                (event.to_owned(), format!("{event} happens"), When::of(trigger).and(case))
            }
        };
        if case.is_always() {
            return Some((format!("when {head} then {response}"), occasion));
        }
        occasion += &format!(" while {}", case.in_english(english));
        // `becomes true` takes no further condition.
        let rule = match trigger.event {
            Some(_) => format!("when {head} and {} then {response}", writer.when(&case)),
            None => format!("when {head} then {response} unless (not {})", writer.when(&case)),
        };
        Some((rule, occasion))
    }

    fn new_guard(&self, fact: &Fact) -> Option<Draft> {
        let (name, event) = (self.name(0), self.english.event(fact.trigger.event_id()?));
        let when = When::of(&fact.trigger);
        let (condition, case) = match when.is_always() {
            true => (String::new(), "at all times".to_owned()),
            false => (
                format!(" when {}", self.writer.when(&when)),
                format!("while {}", when.in_english(self.english)),
            ),
        };
        Some(Draft {
            extent: Extent::NewRule,
            rule: None,
            edits: self.add(&[format!("{name} never {event}{condition}")]),
            summary: format!("A new guard, {name}, forbids {event} {case}."),
            uses_own_syntax: true,
        })
    }
}
