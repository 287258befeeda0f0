//! Drafts that prevent a concern, by changing a rule that nearly does so or by adding a rule.

use itertools::Itertools;

use super::condition::Shape;
use super::draft::{Draft, Kind};
use super::edit::Edit;
use super::habit::with_brackets;
use super::side::Drafter;
use super::when::{When, defeaters, duties};
use crate::analysis::explain::{Gap, NearMiss};
use crate::base::source::Span;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{Behaviour, Fact, RuleId, Trigger};

impl Drafter<'_> {
    pub fn preventions(&self, concern: &Behaviour, near_misses: &[NearMiss]) -> Vec<Draft> {
        let (mut drafts, base) = (Vec::new(), format!("Prevent_{}", concern.item.name));
        for fact in &concern.facts {
            for miss in near_misses {
                let Some((rule, span)) = miss.place else { continue };
                drafts.extend(match miss.gap {
                    Gap::Deadline => self.tighter_deadline(fact, miss, rule, span),
                    Gap::Condition => self.wider_trigger(fact, rule, span),
                    Gap::Defeater => self.narrower_defeater(fact, rule, span),
                    _ => None,
                });
                drafts.extend(self.erase(miss.gap, rule, span));
            }
            drafts.extend(fact.parts.iter().filter_map(|it| self.new_rules(&base, fact, it)));
            if concern.facts.iter().all(|fact| fact.parts.is_empty()) {
                drafts.extend(self.new_guard(&base, fact));
            }
        }
        drafts
    }

    fn tighter_deadline(
        &self,
        fact: &Fact,
        miss: &NearMiss,
        id: RuleId,
        span: Span,
    ) -> Option<Draft> {
        let (writer, name) = (&self.writer, self.english.rule_name(id));
        let mut own = self.spec[id].norm.obligations().into_iter();
        let own = own.find(|it| it.head.start <= span.start && span.end <= writer.end_of(it))?;
        let mut wanted = fact.parts.iter().flat_map(Node::obligations);
        let wanted =
            wanted.find(|it| it.event.id == miss.event && it.polarity() != own.polarity())?;
        // A period is no window, and neither can take the place of the other.
        (!own.is_recurring() && !wanted.is_recurring()).then_some(())?;
        let (timing, event) = (writer.opposite_timing(wanted), self.english.event(miss.event));
        let summary = match timing.is_empty() {
            true => format!("{name} is about {event} at that very moment."),
            false => format!("{name} has the concern's time limit for {event}:{timing}."),
        };
        let old = Span { end: writer.end_of(own), ..writer.limit_span(own) };
        let draft = Draft::new(Kind::Deadline, Some(id), vec![Edit::replace(old, timing)], summary);
        Some(draft.in_own_syntax(wanted.until().is_some()))
    }

    fn wider_trigger(&self, fact: &Fact, id: RuleId, span: Span) -> Option<Draft> {
        let (writer, rule, case) = (&self.writer, &self.spec[id], When::of(&fact.trigger));
        let old = writer.plain_condition(rule).filter(|it| it.span == span && !case.is_always())?;
        let (place, more) = ((!rule.is_guard()).then_some(Shape::And), writer.when(&case, true));
        let name = self.english.rule_name(id);
        let summary = format!("{name} also applies when {}.", case.in_english(&self.english));
        let draft = |edit| {
            let draft = Draft::new(Kind::Condition, Some(id), vec![edit], summary.clone());
            draft.in_own_syntax(case.needs_own_syntax(self.spec))
        };
        // If the concern's case takes in the old one, it can stand alone.
        let alone =
            Edit::replace(with_brackets(&self.spec.source, span), writer.placed(&more, place));
        let is_bare = writer.comments_in(alone.span).is_empty();
        let plainer = is_bare.then(|| Box::new(draft(alone)));
        Some(Draft { plainer, ..draft(writer.extend(old, (Shape::Or, more), place)) })
    }

    fn narrower_defeater(&self, fact: &Fact, id: RuleId, span: Span) -> Option<Draft> {
        let (writer, rule) = (&self.writer, &self.spec[id]);
        let old = &defeaters(rule).find(|it| it.condition.span == span)?.condition;
        let known = When::of(&rule.trigger).and(&When::that(old, true));
        let case = writer.beyond(&When::of(&fact.trigger), &known).filter(|it| !it.is_always())?;
        let edit = writer.extend(old, (Shape::And, writer.when(&case, false)), None);
        let summary = format!(
            "In {}, the exception that {} no longer counts when {}.",
            self.english.rule_name(id),
            self.english.condition(old),
            case.in_english(&self.english)
        );
        let draft = Draft::new(Kind::Condition, Some(id), vec![edit], summary);
        Some(draft.in_own_syntax(case.needs_own_syntax(self.spec)))
    }

    /// Takes out the whole condition or defeater that leaves the gap.
    fn erase(&self, gap: Gap, id: RuleId, span: Span) -> Option<Draft> {
        let (writer, rule, name) = (&self.writer, &self.spec[id], self.english.rule_name(id));
        let (clause, summary, lifts_a_prohibition) = match gap {
            Gap::Condition => {
                let old = writer.plain_condition(rule).filter(|it| it.span == span)?;
                let rest =
                    Span { start: rule.trigger.head().end, end: writer.end_of_response(rule) };
                let end = if rule.is_guard() { rest.end } else { writer.then_in(rest)?.1 };
                let case = self.english.signed(old, false, false);
                (Span { end, ..rest }, format!("{name} also applies when {case}."), false)
            }
            Gap::Defeater => {
                let old = defeaters(rule).find(|it| it.condition.span == span)?;
                let exception = self.english.condition(&old.condition);
                let summary = format!("{name} no longer has the exception that {exception}.");
                (old.span, summary, has_prohibition(old.response.as_ref()))
            }
            _ => return None,
        };
        let draft = Draft::new(Kind::Erasure, Some(id), vec![writer.erase(clause)], summary);
        Some(Draft { lifts_a_prohibition, ..draft })
    }

    /// A rule against each way in which the concern's response can be met.
    fn new_rules(&self, base: &str, fact: &Fact, response: &Node) -> Option<Draft> {
        let ways = duties(response, &When::default());
        let (mut rules, mut sentences) = (Vec::new(), Vec::new());
        for ((duty, when), name) in ways.iter().zip(self.writer.free_names(base)) {
            // No duty says that some period is missed.
            (!duty.is_recurring()).then_some(())?;
            let (rule, occasion) = self.rule(&fact.trigger, when, &self.writer.opposite(duty))?;
            let verb = if duty.is_demand() { "forbids" } else { "requires" };
            let (event, timing) =
                (self.english.event(duty.event.id), self.writer.opposite_timing(duty));
            // A rule that forbade its own trigger could never fire.
            (!fact.trigger.is_on(duty.event.id) || duty.limit.opens_late()).then_some(())?;
            rules.push(format!("{name} {rule}"));
            sentences.push(format!("A new rule, {name}, {verb} {event}{timing} when {occasion}."));
        }
        let is_own = |(duty, when): &(&Obligation, When)| {
            duty.until().is_some() || When::of(&fact.trigger).and(when).needs_own_syntax(self.spec)
        };
        let (edits, summary) = (self.writer.add_rules(&rules), sentences.iter().join(" "));
        let is_own = fact.trigger.event.is_none() || ways.iter().any(is_own);
        Some(Draft::new(Kind::NewRule, None, edits, summary).in_own_syntax(is_own))
    }

    /// A rule without its name, which has this response where the trigger fires and `case` holds.
    /// With it come those circumstances in English.
    fn rule(&self, trigger: &Trigger, case: &When, response: &str) -> Option<(String, String)> {
        let (writer, english) = (&self.writer, &self.english);
        let (head, mut occasion, case) = match trigger.rising() {
            Some(it) => (
                format!("{} becomes true", writer.placed(&writer.phrase(it, true), None)),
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
        let written = |truth, place| writer.placed(&writer.when(&case, truth), place);
        // `becomes true` takes no further condition.
        let rule = match trigger.event {
            Some(_) => {
                format!("when {head} and {} then {response}", written(true, Some(Shape::And)))
            }
            None => format!("when {head} then {response} unless {}", written(false, None)),
        };
        Some((rule, occasion))
    }

    fn new_guard(&self, base: &str, fact: &Fact) -> Option<Draft> {
        let name = self.writer.free_names(base).next()?;
        let (guard, effect) = self.guard(fact.trigger.event_id()?, &When::of(&fact.trigger));
        let edits = self.writer.add_rules(&[format!("{name} {guard}")]);
        let summary = format!("A new guard, {name}, {effect}.");
        Some(Draft::new(Kind::NewRule, None, edits, summary).in_own_syntax(true))
    }
}

fn has_prohibition(response: Option<&Node>) -> bool {
    response.is_some_and(|it| it.obligations().iter().any(|duty| !duty.is_demand()))
}
