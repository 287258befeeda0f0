//! The duties that take part in a finding, and what is needed to draft changes to them.

use super::sleec::SleecWriter;
use super::when::{When, duties};
use crate::analysis::checks::Certificate;
use crate::analysis::explain::English;
use crate::sleec::obligation::{Norm, Obligation};
use crate::sleec::spec::{Behaviour, DutyKind, Rule, RuleId, Sides, Spec, Ties, Trigger};

/// The most duties of one item that are tried.
const MOST_DUTIES: usize = 4;

/// A duty that takes part, in a rule or in a purpose.
#[derive(Clone)]
pub(super) struct Side<'s> {
    /// `None` in a purpose.
    pub rule: Option<RuleId>,
    pub trigger: &'s Trigger,
    /// `None` for a purpose that is only a trigger.
    pub duty: Option<&'s Obligation>,
    /// The truth values that the defeaters must have for this duty to apply.
    pub chosen_when: When<'s>,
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

    /// `None` in a purpose.
    pub fn rule_and_duty(&self) -> Option<(RuleId, &'s Obligation)> {
        self.rule.zip(self.duty)
    }

    pub fn applies_when(&self) -> When<'s> {
        When::of(self.trigger).and(&self.chosen_when)
    }
}

/// Writes drafts for one text. Each kind of draft has a module of its own.
pub(super) struct Drafter<'s> {
    pub spec: &'s Spec,
    pub writer: SleecWriter<'s>,
    pub english: English<'s>,
    pub ties: Ties<'s>,
    /// Who controls what.
    pub owners: Sides,
}

impl<'s> Drafter<'s> {
    /// With `is_portable`, conditions are written as LEGOS-SLEEC needs them.
    pub fn new(spec: &'s Spec, is_portable: bool) -> Self {
        let (writer, ties) = (SleecWriter::new(spec, is_portable), Ties::new(spec));
        Drafter { spec, writer, english: English::new(spec), owners: Sides::new(spec, &ties), ties }
    }

    /// Whether a duty is the prohibition of a guard, and not one after its `if overridden`.
    pub fn is_guard(&self, rule: RuleId, duty: &Obligation) -> bool {
        matches!(&self.spec[rule].norm, Norm::Guard(own) if own.head == duty.head)
    }

    /// Whether a condition that is read when one side fires can tell that the other applies.
    pub fn fire_alike(&self, own: &Side, other: &Side) -> bool {
        other.trigger.event_id() == own.trigger.event_id()
            || other.rule.is_some_and(|it| self.spec[it].is_guard())
    }

    /// What a rule that no longer has this duty allows.
    pub fn freedom(&self, duty: &Obligation) -> String {
        let event = self.english.event(duty.event.id);
        match duty.polarity() {
            DutyKind::Demand => format!("{event} may be left undone"),
            DutyKind::Prohibition => format!("{event} may happen"),
        }
    }
}
