//! What is to be repaired.

use crate::analysis::checks::{Cause, Certificate, Check, Finding, Findings, Subject};
use crate::sleec::spec::{Item, RuleId, Spec};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Problem {
    /// An issue of any check but the situational one.
    Issue(Subject),
    /// The rules of a situational conflict.
    Conflict(Vec<RuleId>),
}

impl Problem {
    /// All the problems that no comment allows, check by check.
    pub fn all(findings: &Findings) -> Vec<Problem> {
        let issues = findings.results.iter().filter(|it| it.is_open()).map(|it| it.subject);
        let issues = issues.filter(|it| it.check != Check::Situational).map(Problem::Issue);
        let conflicts = findings.conflicts.iter().filter(|it| it.allowed.is_none());
        let conflicts = conflicts.map(|it| Problem::Conflict(it.cause.rules.clone()));
        let mut all: Vec<_> = issues.chain(conflicts).collect();
        all.sort_by_key(Problem::check);
        all
    }

    pub fn check(&self) -> Check {
        match self {
            Problem::Issue(subject) => subject.check,
            Problem::Conflict(_) => Check::Situational,
        }
    }

    pub fn items<'s>(&self, spec: &'s Spec) -> Vec<&'s Item> {
        match self {
            Problem::Issue(subject) => vec![subject.item(spec)],
            Problem::Conflict(rules) => rules.iter().map(|&rule| &spec[rule].item).collect(),
        }
    }

    pub(super) fn finding<'f>(&self, findings: &'f Findings) -> Option<&'f Finding> {
        let Problem::Issue(subject) = self else { return None };
        findings.results.iter().find(|it| it.subject == *subject)
    }

    pub(super) fn cause<'f>(
        &self,
        findings: &'f Findings,
    ) -> Option<(&'f Cause, Option<&'f Certificate>)> {
        match self {
            Problem::Issue(_) => {
                let finding = self.finding(findings)?;
                Some((finding.cause.as_ref()?, finding.certificate.as_deref()))
            }
            Problem::Conflict(rules) => {
                let conflict = findings.conflicts.iter().find(|it| it.cause.rules == *rules)?;
                Some((&conflict.cause, conflict.certificate.as_deref()))
            }
        }
    }
}
