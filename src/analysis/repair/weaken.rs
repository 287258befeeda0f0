//! Drafts that change a rule so that it asks less: by an exception, a moved deadline or an `until`.

use super::condition::Shape;
use super::draft::{Draft, Kind};
use super::edit::Edit;
use super::side::{Drafter, Side};
use super::when::{When, defeaters};
use crate::analysis::explain::clock;
use crate::base::source::Span;
use crate::sleec::obligation::{Node, Obligation};
use crate::sleec::spec::{Defeater, Limit, Reading, RuleId};

type RuleAndDuty<'s> = (RuleId, &'s Obligation);

/// Where a defeater goes that lifts one branch of a response and no other.
struct Branch<'s> {
    end: u32,
    /// Its start, if it needs braces to take a defeater.
    unbraced: Option<u32>,
    /// What holds whenever it is chosen.
    known: When<'s>,
}

impl<'s> Drafter<'s> {
    /// The ways in which one side's rule can make room for the other sides.
    pub fn weakenings(&self, own: &Side<'s>, sides: &[Side<'s>]) -> Vec<Draft> {
        let Some(it @ (rule, duty)) = own.rule_and_duty() else { return Vec::new() };
        let others = || sides.iter().filter(move |other| other.rule != own.rule);
        let mut drafts = Vec::from_iter(others().filter_map(|other| self.defeater(own, other)));
        for condition in self.ties.preconditions(duty.event.id) {
            drafts.extend(self.exception(it, &When::that(condition, false)));
        }
        if !self.is_guard(rule, duty) {
            drafts.extend(self.bare_defeater(it));
            drafts.extend(others().filter_map(|other| self.deadline(it, other.duty?)));
            drafts.extend(others().filter_map(|other| self.until(it, other)));
        }
        drafts
    }

    /// An exception for just the case in which the other side applies.
    pub fn defeater(&self, own: &Side<'s>, other: &Side<'s>) -> Option<Draft> {
        let draft = self.exception(own.rule_and_duty()?, &other.applies_when())?;
        Some(Draft { winners: Vec::from_iter(other.rule), ..draft })
    }

    /// The summary of a patch that lifts a duty in some case.
    fn lifted(&self, (rule, duty): RuleAndDuty, case: &str) -> String {
        let verb = if duty.is_demand() { "requires" } else { "forbids" };
        let (name, event) = (self.english.rule_name(rule), self.english.event(duty.event.id));
        format!("{name} no longer {verb} {event} {case}, so {} then.", self.freedom(duty))
    }

    /// Whether the system could bring these circumstances about by itself.
    fn is_up_to_the_system(&self, when: &When) -> bool {
        when.0.iter().all(|(condition, _)| {
            condition.measures().iter().any(|&it| self.owners.system_sets(it))
                || condition.events().any(|it| self.owners.system_does(it))
        })
    }

    fn exception(&self, (id, duty): RuleAndDuty<'s>, case: &When<'s>) -> Option<Draft> {
        let (rule, writer) = (&self.spec[id], &self.writer);
        let whole = |end, known| Branch { end, unbraced: None, known };
        let first = whole(writer.end_of_response(rule), When::of(&rule.trigger));
        // A defeater belongs to the response before `if overridden`, or to the one after it.
        let branch = match (&rule.if_overridden, rule.norm.response()) {
            (Some(later), _) if later.span.contains(duty.head) => {
                let all = whole(later.span.end, When::default());
                self.branch_of(duty, rule.norm.if_overridden()?, all)?
            }
            (_, Some(response)) => self.branch_of(duty, response, first)?,
            (_, None) => first,
        };
        let when = writer.beyond(case, &branch.known).filter(|it| !it.is_always())?;
        (duty.is_demand() || !self.is_up_to_the_system(&when)).then_some(())?;
        let unless = format!(" unless {}", writer.placed(&writer.when(&when, true), None));
        let not = writer.when(&when, false);
        let edits = match (self.is_guard(id, duty), &rule.trigger.condition, branch.unbraced) {
            (false, _, None) => vec![Edit::insert(branch.end, unless)],
            (false, _, Some(start)) => {
                vec![Edit::insert(start, "{"), Edit::insert(branch.end, unless + "}")]
            }
            (true, None, _) => {
                vec![Edit::insert(branch.end, format!(" when {}", writer.placed(&not, None)))]
            }
            (true, Some(old), _) => vec![match writer.quota(rule) {
                None => writer.extend(old, (Shape::And, not), None),
                // `at most` takes no condition, so it becomes the guard that it stands for.
                Some(quota) => {
                    let [old, not] = [writer.phrase(old, true), not]
                        .map(|it| writer.placed(&it, Some(Shape::And)));
                    let event = self.english.event(duty.event.id);
                    writer.rewrite(quota, &format!("never {event} when {old} and {not}"))
                }
            }],
        };
        let summary = self.lifted((id, duty), &format!("when {}", when.in_english(&self.english)));
        let draft = Draft::relaxing(Kind::Condition, (id, duty), edits, summary);
        Some(draft.in_own_syntax(self.is_guard(id, duty) || when.needs_own_syntax(self.spec)))
    }

    /// The branch of a response that holds a duty. `whole` is the place of the response.
    fn branch_of(
        &self,
        duty: &Obligation,
        node: &'s Node,
        whole: Branch<'s>,
    ) -> Option<Branch<'s>> {
        let Node::Defeasible { default, defeaters } = node else { return Some(whole) };
        let has_it = |node: &Node| node.obligations().iter().any(|it| it.head == duty.head);
        let place = defeaters.iter().position(|it| it.response.as_ref().is_some_and(has_it));
        let known = whole.known.and(&When::deciding(defeaters, place));
        let end_before = |end: u32| self.writer.last_word(Span { start: duty.head.start, end });
        if let Some(Defeater { response, span, .. }) = place.map(|it| &defeaters[it]) {
            let start = self.writer.after_then(*span)?;
            let branch = match self.spec.source.slice(start) {
                "{" => Branch { end: end_before(span.end - 1)?.end, unbraced: None, known },
                _ => Branch { end: span.end, unbraced: Some(start.start), known },
            };
            return self.branch_of(duty, response.as_ref()?, branch);
        }
        if defeaters.iter().all(|it| it.response.is_none()) {
            return Some(Branch { known, ..whole });
        }
        // The last defeater that holds decides, so a new first one lifts only the default.
        let last = end_before(defeaters[0].span.start)?;
        let is_braced = matches!(**default, Node::Defeasible { .. });
        let end = if is_braced { end_before(last.start)?.end } else { last.end };
        self.branch_of(duty, default, Branch { end, unbraced: None, known })
    }

    /// Removes the response of a defeater, if that response is just this duty.
    fn bare_defeater(&self, (id, duty): RuleAndDuty) -> Option<Draft> {
        let is_own = |it: &&Defeater<Node>| matches!(&it.response, Some(Node::One(own)) if own.head == duty.head);
        let defeater = defeaters(&self.spec[id]).find(is_own)?;
        let (then, _) = self.writer.then_in(defeater.span)?;
        let case = format!("when {}", self.english.condition(&defeater.condition));
        let edit = self.writer.erase(Span { end: defeater.span.end, ..then });
        Some(Draft::relaxing(Kind::Erasure, (id, duty), vec![edit], self.lifted((id, duty), &case)))
    }

    /// Makes a demand outlast a prohibition, by lengthening the one or shortening the other.
    fn deadline(&self, (rule, duty): RuleAndDuty, other: &Obligation) -> Option<Draft> {
        let end = |duty: &Obligation| duty.limit.last_second();
        let theirs = end(other)
            .filter(|_| other.polarity() != duty.polarity() && !duty.limit.opens_late())?;
        // In SLEEC-TK's reading, it is a step of one second that gives a round number to write.
        let is_tk = self.spec.reading() == Reading::Tk;
        let step = if theirs % 60 == 0 && theirs > 60 && !is_tk { 60 } else { 1 };
        let (name, event) = (self.english.rule_name(rule), self.english.event(duty.event.id));
        let (seconds, summary) = if duty.is_demand() {
            let later =
                theirs.checked_add(step).filter(|&it| end(duty).is_some_and(|own| own < it))?;
            let time = clock::spoken(later);
            (later, format!("{name} allows {time} for {event}, so it may come later."))
        } else {
            let sooner = Some(theirs - step)
                .filter(|&it| it >= 0 && end(duty).is_none_or(|own| own > it))?;
            let time = clock::spoken(sooner);
            let text =
                format!("{name} forbids {event} for only {time}, so it may happen after that.");
            (sooner, text)
        };
        let limit = self.writer.within(duty.polarity(), seconds);
        let edit = Edit::replace(self.writer.limit_span(duty), limit);
        // A fallback starts at the deadline, and a higher rule has to be in the way then.
        let only_relaxes = duty.fallback.is_none() && !duty.may_be_excused;
        Some(Draft {
            only_relaxes,
            ..Draft::relaxing(Kind::Deadline, (rule, duty), vec![edit], summary)
        })
    }

    /// Cancels a demand at the trigger of another side. A prohibition gets no such end, since it would
    /// then end on the very event that calls for what it forbids.
    fn until(&self, (id, duty): RuleAndDuty, other: &Side) -> Option<Draft> {
        let event = other.trigger.event_id().filter(|_| duty.is_demand())?;
        let is_guard = other.rule_and_duty().is_some_and(|(rule, duty)| self.is_guard(rule, duty));
        if duty.until().is_some() || is_guard || self.spec[id].trigger.is_on(event) {
            return None;
        }
        // Beside `until`, a duty with no limit would have no deadline.
        let is_bare =
            matches!(duty.limit, Limit::Now) && self.writer.limit_span(duty).range().is_empty();
        let limit = if is_bare { self.writer.within(duty.polarity(), 0) } else { String::new() };
        let event = self.english.event(event);
        let edit = Edit::insert(self.writer.end_of(duty), format!("{limit} until {event}"));
        let summary = self.lifted((id, duty), &format!("once {event} happens"));
        Some(Draft::relaxing(Kind::Until, (id, duty), vec![edit], summary).in_own_syntax(true))
    }
}
