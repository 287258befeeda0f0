//! Whether a finding turns on the length of a month or a year.

use super::Explainer;
use super::fold::Refuted;
use crate::analysis::checks::{Cause, Conflict, Finding};
use crate::sleec::spec::CalendarUnits;
use crate::sleec::trace::{Ending, Trace};

impl Explainer<'_> {
    /// The units in its proof, or without one in its subject, its cause and its trace.
    pub(super) fn calendar_of_finding(&self, finding: &Finding) -> CalendarUnits {
        let Finding { subject, cause, certificate, trace, .. } = finding;
        if self.spec.calendar_durations.is_empty() {
            return CalendarUnits::default();
        }
        let own = self.spec.calendar_units([subject.item(self.spec).span]);
        match (certificate, cause, trace) {
            (Some(proof), ..) => self.spec.calendar_units(proof.involved.iter().map(|it| it.span)),
            (None, Some(cause), _) => own | self.calendar_of_cause(cause),
            (None, None, Some(trace)) => own | self.calendar_of_trace(trace),
            (None, None, None) => own,
        }
    }

    /// The sentence for findings that are told together.
    pub(super) fn calendar_note(&self, group: &[Refuted]) -> &'static str {
        let each = group.iter().map(|it| self.calendar_of_finding(it.finding));
        each.fold(CalendarUnits::default(), |all, units| all | units).note()
    }

    /// A duration may also be why the situation has broken no rule yet, which no proof shows.
    pub(super) fn calendar_of_conflict(&self, conflict: &Conflict) -> CalendarUnits {
        let clauses = conflict.certificate.iter().flat_map(|proof| &proof.involved);
        self.spec.calendar_units(clauses.map(|it| it.span))
            | self.calendar_of_cause(&conflict.cause)
    }

    pub(super) fn calendar_of_cause(&self, cause: &Cause) -> CalendarUnits {
        let higher = cause.rules.iter().flat_map(|&it| self.spec.superiors(it));
        let rules = cause.rules.iter().copied().chain(higher).map(|it| self.spec[it].item.span);
        self.spec.calendar_units(rules.chain(cause.relations.iter().map(|&it| self.spec[it].span)))
    }

    /// The units in the rules and relations that the events of a trace bring into play.
    pub(super) fn calendar_of_trace(&self, trace: &Trace) -> CalendarUnits {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let (rules, relations) =
            (replay.rules_in_play().collect(), replay.relations_in_play().collect());
        self.calendar_of_cause(&Cause { rules, relations, ..Cause::default() })
    }
}
