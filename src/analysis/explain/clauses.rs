//! The clauses that take part in a proof, each with its label, and the marks that show them.

use itertools::Itertools;

use super::{Diagnosis, Explainer, Mark};
use crate::analysis::checks::{Cause, Certificate, Check, Subject};
use crate::analysis::translate::{Clause, Role};
use crate::base::source::Span;
use crate::sleec::spec::{Item, RuleId};

/// The most rules and relations of one cause that are shown in place.
const MOST_SHOWN: usize = 12;
/// The most clauses of one item that are underlined. Drawing them takes quadratic time.
const MOST_CLAUSES: usize = 40;
/// The most lines of the comment above an item that are shown.
const MOST_COMMENT_LINES: usize = 6;

/// A clause that takes part.
pub(crate) struct Involved<'s> {
    pub clause: Clause,
    pub label: &'static str,
    /// `None` in a relation.
    pub item: Option<&'s Item>,
}

/// The part that an item plays in a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Rule,
    /// The rule that is redundant.
    Implied,
    Behaviour,
    Relation,
}

fn label(role: Role, part: Part) -> &'static str {
    match (role, part) {
        (Role::Related, _) | (Role::Trigger, Part::Relation) => "given this",
        (Role::Condition, Part::Relation) => "tied to this",
        (Role::Trigger, _) => "on this event",
        (Role::Condition, _) => "depending on this",
        (Role::Defeater, _) => "this exception matters",
        (Role::Demand, Part::Behaviour) => "this is to happen",
        (Role::Prohibition, Part::Behaviour) => "this is not to happen",
        (Role::Demand, Part::Implied) => "already ensured",
        (Role::Prohibition, Part::Implied) => "already ruled out",
        (Role::Demand, _) => "required",
        (Role::Prohibition, _) => "forbidden",
        (Role::Deadline, _) => "in this time",
        (Role::Until, _) => "unless this comes first",
    }
}

/// The clauses of a proof that lie in a span.
pub(super) fn clauses_in(certificate: Option<&Certificate>, span: Span) -> &[Clause] {
    let all = certificate.map_or(&[][..], |certificate| &certificate.involved);
    let from = &all[all.partition_point(|clause| clause.span.start < span.start)..];
    &from[..from.partition_point(|clause| clause.span.start < span.end)]
}

impl<'s> Explainer<'s> {
    /// The items and relations of a finding: its subject first.
    fn participants(
        &self,
        subject: Option<Subject>,
        cause: &Cause,
    ) -> Vec<(Span, Option<&'s Item>, Part)> {
        let subject = subject.map(|subject| {
            let part = match subject.check {
                Check::Redundancy => Part::Implied,
                Check::Restrictiveness | Check::Insufficiency => Part::Behaviour,
                _ => Part::Rule,
            };
            (subject.item(self.spec), part)
        });
        let rules = cause.rules.iter().map(|&rule| (&self.spec[rule].item, Part::Rule));
        let items = subject.into_iter().chain(rules).map(|(it, part)| (it.span, Some(it), part));
        let relations =
            cause.relations.iter().map(|&id| (self.spec[id].span, None, Part::Relation));
        items.chain(relations).collect()
    }

    /// In file order.
    pub fn involved(
        &self,
        subject: Option<Subject>,
        cause: &Cause,
        certificate: &Certificate,
    ) -> Vec<Involved<'s>> {
        let participants = self.participants(subject, cause).into_iter();
        let involved = participants.flat_map(|(span, item, part)| {
            let labelled =
                move |&clause: &Clause| Involved { clause, label: label(clause.role, part), item };
            clauses_in(Some(certificate), span).iter().map(labelled)
        });
        involved.sorted_by_key(|involved| involved.clause).collect()
    }

    /// Whether the proof rests on what a rule asks, and not only on when it fires.
    pub(super) fn response_matters(&self, rule: RuleId, certificate: Option<&Certificate>) -> bool {
        let is_response = |clause: &Clause| !matches!(clause.role, Role::Trigger | Role::Condition);
        certificate.is_none()
            || clauses_in(certificate, self.spec[rule].item.span).iter().any(is_response)
    }

    /// Underlines the clauses that take part, in each item that the diagnosis does not show yet.
    pub(super) fn mark_clauses(
        &self,
        diagnosis: &mut Diagnosis,
        subject: Option<Subject>,
        cause: &Cause,
        certificate: Option<&Certificate>,
    ) {
        diagnosis.add_rules(cause.rules.iter().copied().chain(subject.and_then(Subject::rule)));
        let participants = self.participants(subject, cause);
        for (place, &(span, item, part)) in participants.iter().enumerate() {
            let shown = diagnosis.marks.iter().map(|mark| mark.context).dedup();
            if shown.count() >= MOST_SHOWN {
                if diagnosis.remarks.is_empty() {
                    diagnosis.note(format!(
                        "only {MOST_SHOWN} of the items that take part are shown; `--format json` \
                         lists all"
                    ));
                }
                break;
            }
            let context = item.map_or(span, |item| self.with_comment(item));
            let is_primary = if subject.is_some() { place == 0 } else { item.is_some() };
            let mut shown = diagnosis.marks.iter_mut().filter(|mark| mark.context == context);
            if let Some(first) = shown.next() {
                std::iter::once(first).chain(shown).for_each(|mark| mark.is_primary |= is_primary);
                continue;
            }
            let mark = |span, label: &str| Mark {
                span,
                context,
                label: Some(label.to_owned()),
                is_primary,
            };
            // An `until` with no limit before it is its own time limit.
            let clauses =
                clauses_in(certificate, span).iter().rev().dedup_by(|a, b| a.span == b.span);
            let clauses = clauses.collect_vec().into_iter().rev().collect_vec();
            let (drawn, rest) = clauses.split_at(clauses.len().min(MOST_CLAUSES));
            diagnosis.marks.extend(drawn.iter().map(|it| mark(it.span, label(it.role, part))));
            if let Some(next) = rest.first() {
                let label =
                    format!("and {} more from here on; `--format json` lists all", rest.len());
                diagnosis.marks.push(mark(next.span, &label));
            }
            if clauses.is_empty() {
                diagnosis.marks.push(mark(item.map_or(span, |item| item.name_span), "takes part"));
            }
        }
        let rules =
            cause.rules.iter().copied().chain(subject.and_then(Subject::rule)).collect_vec();
        for mark in self.priority_marks(&rules, certificate).into_iter().take(MOST_SHOWN) {
            if diagnosis.marks.iter().all(|it| it.span != mark.span) {
                diagnosis.marks.push(mark);
            }
        }
        if cause.may_be_smaller {
            diagnosis.note("a search was cut short, so some of these may not be needed");
        }
    }

    pub(super) fn mark(&self, item: &Item, span: Span, label: &str, is_primary: bool) -> Mark {
        let label = (!label.is_empty()).then(|| label.to_owned());
        Mark { span, context: self.with_comment(item), label, is_primary }
    }

    /// An item with the comment above it, which says who wanted it and why.
    fn with_comment(&self, item: &Item) -> Span {
        let Some(comment) = item.comment else { return item.span };
        let source = &self.spec.source;
        let earliest = source.line_of(item.span.start).saturating_sub(MOST_COMMENT_LINES).max(1);
        Span { start: comment.start.max(source.line_span(earliest).start), end: item.span.end }
    }
}
