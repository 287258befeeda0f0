//! Drafts in which a rule gives way: to the other rules of a conflict, or to a purpose.

use itertools::Itertools;

use super::draft::{Draft, Extent};
use super::edit::Edit;
use super::sleec::{SleecWriter, When, defeaters, duties};
use crate::analysis::checks::Certificate;
use crate::analysis::explain::{English, clock};
use crate::base::source::Span;
use crate::sleec::obligation::{Node, Norm, Obligation};
use crate::sleec::spec::{
    Behaviour, Defeater, DutyKind, Limit, Ranking, Reading, Rule, RuleId, Ties, Trigger,
};

/// The most duties of one item that are tried.
const MOST_DUTIES: usize = 4;
/// The most priorities that are tried for one finding.
const MOST_PRIORITIES: usize = 6;
const FALLBACK_EVENT: &str = "Escalate";

/// A duty that takes part, in a rule or in a purpose.
#[derive(Clone)]
pub(super) struct Side<'s> {
    /// `None` in a purpose.
    rule: Option<RuleId>,
    trigger: &'s Trigger,
    /// `None` for a purpose that is only a trigger.
    duty: Option<&'s Obligation>,
    /// The truth values that the defeaters must have for this duty to apply.
    chosen_when: When<'s>,
}

impl<'s> Side<'s> {
    /// The duties of a rule that the proof uses.
    pub fn of_rule(id: RuleId, rule: &'s Rule, certificate: Option<&Certificate>) -> Vec<Self> {
        let is_used = |duty: &Obligation| {
            certificate.is_none_or(|it| it.involved.iter().any(|clause| clause.span == duty.head))
        };
        let all = match &rule.norm {
            Norm::Response(response) => duties(response, &When::default()),
            Norm::Guard(prohibition) => vec![(prohibition, When::default())],
        };
        let later =
            rule.norm.if_overridden().into_iter().flat_map(|it| duties(it, &When::default()));
        let used = all.into_iter().chain(later).filter(|it| is_used(it.0));
        let side = |(duty, chosen_when)| Side {
            rule: Some(id),
            trigger: &rule.trigger,
            duty: Some(duty),
            chosen_when,
        };
        used.take(MOST_DUTIES).map(side).collect()
    }

    pub fn of_purpose(purpose: &'s Behaviour) -> Vec<Self> {
        let sides = purpose.facts.iter().flat_map(|fact| {
            let all = fact.parts.iter().flat_map(|it| duties(it, &When::default()));
            let all = all.map(|(duty, when)| (Some(duty), when));
            let side = |(duty, chosen_when)| Side {
                rule: None,
                trigger: &fact.trigger,
                duty,
                chosen_when,
            };
            all.chain(fact.parts.is_empty().then(|| (None, When::default()))).map(side)
        });
        sides.take(MOST_DUTIES).collect()
    }

    fn applies_when(&self) -> When<'s> {
        When::of(self.trigger).and(&self.chosen_when)
    }
}

pub(super) struct GiveWayDrafter<'y> {
    pub writer: &'y SleecWriter<'y>,
    pub english: &'y English<'y>,
    pub ties: &'y Ties<'y>,
}

impl GiveWayDrafter<'_> {
    /// For each side that is a rule's, the ways in which it can give way to the others.
    pub fn drafts(&self, sides: &[Side]) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for (place, own) in sides.iter().enumerate() {
            let (Some(rule), Some(duty)) = (own.rule, own.duty) else { continue };
            let others = || sides.iter().filter(move |other| other.rule != own.rule);
            let preconditions = self.ties.preconditions(duty.event.id).into_iter();
            let impossible = preconditions.map(|condition| When(vec![(condition, false)]));
            for exception in others().map(Side::applies_when).chain(impossible) {
                drafts.extend(self.exception(rule, own, &exception));
            }
            if self.is_guard(rule, duty) {
                continue;
            }
            drafts.extend(self.bare_defeater(rule, duty));
            for other in others() {
                drafts.extend(other.duty.and_then(|other| self.deadline(rule, duty, other)));
                drafts.extend(self.until(rule, duty, other.trigger));
            }
            // Either rule may fire first, so this ends each duty at the other rule's trigger.
            for other in sides[place + 1..].iter().filter(|it| it.rule != own.rule) {
                let theirs = other.rule.zip(other.duty);
                let theirs = theirs.and_then(|(rule, duty)| self.until(rule, duty, own.trigger));
                let both = self.until(rule, duty, other.trigger).zip(theirs);
                drafts.extend(both.map(|(own, theirs)| own.with(theirs)));
            }
            drafts.extend(self.fallbacks(rule, duty));
        }
        drafts.extend(self.priorities(sides));
        drafts.into_iter().unique_by(|draft| format!("{:?}", draft.edits)).collect()
    }

    /// Lets one rule override another, in a file that already says which of its rules win.
    fn priorities(&self, sides: &[Side]) -> Vec<Draft> {
        let spec = self.writer.spec;
        let Some(last) = spec.priorities.last() else { return Vec::new() };
        // In a priority, a name stands for every rule that has it.
        let name = |rule: RuleId| &spec[rule].item.name;
        let is_unique = |rule| spec.rule_ids().filter(|&it| name(it) == name(rule)).count() == 1;
        let duties = sides.iter().filter_map(|it| it.rule.filter(|&it| is_unique(it)).zip(it.duty));
        let pairs = duties.collect_vec().into_iter().array_combinations();
        let pairs = pairs.flat_map(|[one, other]| [(one, other), (other, one)]);
        let opposed = pairs.filter(|((higher, theirs), (lower, own))| {
            higher != lower && own.fallback.is_none() && (own.is_demand() || theirs.is_demand())
        });
        let ranking = Ranking::new(&spec.priorities);
        let draft = |((higher, _), (lower, duty)): ((RuleId, _), (RuleId, &Obligation))| {
            let (winner, loser) = (name(higher), name(lower));
            let mut summary = format!(
                "{loser} gives way to {winner}, so {} where {winner} stands in its way.",
                self.freedom(duty)
            );
            if !ranking.above(higher).is_empty() {
                summary += &format!(" Whatever overrides {winner} then overrides {loser} too.");
            }
            if !ranking.below(lower).is_empty() {
                summary += &format!(" {winner} then also overrides all that {loser} does.");
            }
            let edit = self.writer.line_after(last.span, &format!("{winner} overrides {loser}"));
            Draft::new(Extent::Priority, Some(lower), edit, summary).in_own_syntax()
        };
        let distinct = opposed.unique_by(|(higher, lower)| (higher.0, lower.0));
        distinct.take(MOST_PRIORITIES).map(draft).collect()
    }

    /// Whether a duty is the prohibition of a guard, and not one after its `if overridden`.
    fn is_guard(&self, rule: RuleId, duty: &Obligation) -> bool {
        matches!(&self.writer.spec[rule].norm, Norm::Guard(own) if own.id == duty.id)
    }

    /// The summary of a patch that lifts a duty in some case.
    fn lifted(&self, rule: RuleId, duty: &Obligation, case: &str) -> String {
        let verb = if duty.is_demand() { "requires" } else { "forbids" };
        let (name, event) = (self.english.rule_name(rule), self.english.event(duty.event.id));
        format!("{name} no longer {verb} {event} {case}, so {} then.", self.freedom(duty))
    }

    /// What a rule that no longer has this duty allows.
    fn freedom(&self, duty: &Obligation) -> String {
        let event = self.english.event(duty.event.id);
        match duty.polarity() {
            DutyKind::Demand => format!("{event} may be left undone"),
            DutyKind::Prohibition => format!("{event} may happen"),
        }
    }

    fn exception(&self, id: RuleId, own: &Side, other: &When) -> Option<Draft> {
        let (rule, duty) = (&self.writer.spec[id], own.duty.filter(|_| !other.is_always())?);
        // A defeater belongs to the response before `if overridden`, or to the one after it.
        let (response, end) = match &rule.if_overridden {
            Some(later) if later.span.contains(duty.head) => {
                (rule.norm.if_overridden(), later.span.end)
            }
            _ => (rule.norm.response(), self.writer.end_of_response(rule)),
        };
        // A new last defeater would overrule the response's other duties too, so it names this one's
        // case.
        let has_others = response
            .is_some_and(|it| matches!(it, Node::Defeasible { .. }) && it.obligations().len() > 1);
        let when = if has_others { own.chosen_when.and(other) } else { other.clone() };
        let text = self.writer.when(&when);
        let edit = match (response, &rule.trigger.condition) {
            (Some(_), _) => Edit::insert(end, format!(" unless {text}")),
            (None, None) => Edit::insert(end, format!(" when (not {text})")),
            (None, Some(condition)) => {
                let narrower =
                    format!("({} and (not {text}))", self.writer.condition(condition, true));
                match self.writer.quota(rule) {
                    // `at most` takes no condition, so it becomes the guard that it stands for.
                    Some(quota) => {
                        let event = self.english.event(duty.event.id);
                        self.writer.rewrite(quota, &format!("never {event} when {narrower}"))
                    }
                    None => Edit::replace(condition.span, narrower),
                }
            }
        };
        let summary = self.lifted(id, duty, &format!("when {}", when.in_english(self.english)));
        Some(Draft::new(Extent::Condition, Some(id), edit, summary))
    }

    /// Removes the response of a defeater, if that response is just this duty.
    fn bare_defeater(&self, id: RuleId, duty: &Obligation) -> Option<Draft> {
        let is_own = |it: &&Defeater<Node>| matches!(&it.response, Some(Node::One(own)) if own.id == duty.id);
        let defeater = defeaters(&self.writer.spec[id]).find(is_own)?;
        let (then, _) = self.writer.then_in(defeater.span)?;
        let case = format!("when {}", self.english.condition(&defeater.condition));
        let summary = self.lifted(id, duty, &case);
        let edit = self.writer.erase(Span { end: defeater.span.end, ..then });
        Some(Draft::new(Extent::Erasure, Some(id), edit, summary))
    }

    /// Makes a demand outlast a prohibition, by lengthening the one or shortening the other.
    fn deadline(&self, rule: RuleId, duty: &Obligation, other: &Obligation) -> Option<Draft> {
        let end = |duty: &Obligation| duty.limit.last_second();
        let theirs = end(other)
            .filter(|_| other.polarity() != duty.polarity() && !duty.limit.opens_late())?;
        // In SLEEC-TK's reading, it is a step of one second that gives a round number to write.
        let is_tk = self.writer.spec.reading() == Reading::Tk;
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
        let edit = Edit::replace(
            self.writer.limit_span(duty),
            self.writer.within(duty.polarity(), seconds),
        );
        Some(Draft::new(Extent::Deadline, Some(rule), edit, summary))
    }

    /// Ends a duty at the event of another trigger.
    fn until(&self, id: RuleId, duty: &Obligation, other: &Trigger) -> Option<Draft> {
        let (rule, event) = (&self.writer.spec[id], other.event_id()?);
        if duty.until().is_some() || self.is_guard(id, duty) || rule.trigger.is_on(event) {
            return None;
        }
        // Beside `until`, a duty with no limit would have no deadline.
        let limit = if matches!(duty.limit, Limit::Now)
            && self.writer.limit_span(duty).range().is_empty()
        {
            self.writer.within(duty.polarity(), 0)
        } else {
            String::new()
        };
        let event = self.english.event(event);
        let edit = Edit::insert(self.writer.end_of(duty), format!("{limit} until {event}"));
        let summary = self.lifted(id, duty, &format!("once {event} happens"));
        Some(Draft::new(Extent::Until, Some(id), edit, summary).in_own_syntax())
    }

    fn fallbacks(&self, id: RuleId, duty: &Obligation) -> Vec<Draft> {
        let spec = self.writer.spec;
        let (Some(last), None) = (spec.events.last(), &duty.fallback) else { return Vec::new() };
        // A duty with a fallback no longer gives way, which would undo its priorities.
        if !duty.obstacles.is_empty() {
            return Vec::new();
        }
        let (name, event) = (self.english.rule_name(id), self.english.event(duty.event.id));
        // Braces keep a later `else` from attaching to the fallback.
        let otherwise = |text: String| match spec[id].norm.has_alternatives() {
            true => Edit::insert(self.writer.end_of(duty), format!(" otherwise {{{text}}}")),
            false => Edit::insert(self.writer.end_of(duty), format!(" otherwise {text}")),
        };
        let mut drafts = Vec::new();
        if duty.is_demand() && !duty.is_endless() && !duty.is_recurring() {
            let summary = format!(
                "{name} accepts a late {event}. That makes its deadline optional: any delay is allowed."
            );
            let edit = otherwise(format!("{event} eventually"));
            drafts.push(Draft::new(Extent::Postponement, Some(id), edit, summary));
        }
        let summary = format!(
            "{name} accepts {FALLBACK_EVENT} instead. That makes its duty optional: {} at any time, \
             if the system does {FALLBACK_EVENT}.",
            self.freedom(duty)
        );
        let ending = if duty.is_recurring() {
            " The first time that it does, the repetition ends."
        } else {
            ""
        };
        let summary = summary + ending;
        let mut draft =
            Draft::new(Extent::NewFallback, Some(id), otherwise(FALLBACK_EVENT.into()), summary);
        if spec.events.iter().all(|it| it.item.name != FALLBACK_EVENT) {
            draft
                .edits
                .push(self.writer.line_after(last.item.span, &format!("event {FALLBACK_EVENT}")));
            draft.summary += " The event is new: give it a name that says what is to be done.";
        }
        drafts.push(draft);
        drafts
    }
}
