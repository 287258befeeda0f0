//! Warnings that take a solver to find.

use super::{Check, Finding};
use crate::diagnostic::{Code, Diagnostic};
use crate::spec::Spec;

/// For a concern that is prevented with no rule at all.
pub(super) fn assumed_away(spec: &Spec, finding: &Finding) -> Option<Diagnostic> {
    let cause = finding.cause.as_ref().filter(|_| finding.subject.check == Check::Insufficiency)?;
    if !cause.rules.is_empty() {
        return None;
    }
    let item = finding.subject.item(spec);
    let (message, help) = match cause.relations.is_empty() {
        true => (
            format!("concern {} contradicts itself, so no rule is needed to prevent it", item.name),
            "check that it says what was meant",
        ),
        false => (
            format!("relations alone prevent concern {}, so it is only assumed away", item.name),
            "nobody is obliged to keep a relation; if this is a duty, write it as a rule",
        ),
    };
    let warning = Diagnostic::new(Code::AssumedAway, item.name_span, message).with_help(help);
    Some(cause.relations.iter().fold(warning, |warning, &relation| {
        warning.with_related(spec[relation].span, "this is taken for granted")
    }))
}
