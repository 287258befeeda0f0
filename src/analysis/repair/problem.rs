//! What is to be repaired.

use crate::analysis::checks::{Certificate, Check, Finding, Findings, Subject};
use crate::sleec::spec::{Item, RuleId, Spec};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Problem {
    /// An issue of any check but the situational one.
    Issue(Subject),
    /// The rules of a situational conflict.
    Conflict(Vec<RuleId>),
    /// The rules of a core of the game, within which there is no conflict.
    Core(Vec<RuleId>),
}

impl Problem {
    /// All the problems that no comment allows, check by check, with the cores after the conflicts.
    pub fn all(findings: &Findings) -> Vec<Problem> {
        let issues = findings.results.iter().filter(|it| it.is_open()).map(|it| it.subject);
        let issues = issues.filter(|it| it.check != Check::Situational).map(Problem::Issue);
        let conflicts = findings.conflicts.iter().filter(|it| it.allowed.is_none());
        let conflicts = conflicts.map(|it| Problem::Conflict(it.cause.rules.clone()));
        let cores = findings.open_cores().map(|it| Problem::Core(it.rules.clone()));
        let mut all: Vec<_> = issues.chain(conflicts).chain(cores).collect();
        all.sort_by_key(Problem::check);
        all
    }

    /// The game goes with the situational check.
    pub fn check(&self) -> Check {
        match self {
            Problem::Issue(subject) => subject.check,
            Problem::Conflict(_) | Problem::Core(_) => Check::Situational,
        }
    }

    /// The name of what found it.
    pub fn kind(&self) -> &'static str {
        if matches!(self, Problem::Core(_)) { "realizability" } else { self.check().name() }
    }

    pub fn items<'s>(&self, spec: &'s Spec) -> Vec<&'s Item> {
        match self {
            Problem::Issue(subject) => vec![subject.item(spec)],
            Problem::Conflict(rules) | Problem::Core(rules) => {
                rules.iter().map(|&rule| &spec[rule].item).collect()
            }
        }
    }

    pub(super) fn finding<'f>(&self, findings: &'f Findings) -> Option<&'f Finding> {
        let Problem::Issue(subject) = self else { return None };
        findings.results.iter().find(|it| it.subject == *subject)
    }

    /// The rules that bring it about, without its subject, and the proof of that.
    pub(super) fn cause<'f>(
        &'f self,
        findings: &'f Findings,
    ) -> (&'f [RuleId], Option<&'f Certificate>) {
        match self {
            Problem::Issue(_) => {
                let finding = self.finding(findings);
                let rules = finding.and_then(|it| it.cause.as_ref()).map(|it| &it.rules[..]);
                (rules.unwrap_or_default(), finding.and_then(|it| it.certificate.as_deref()))
            }
            Problem::Conflict(rules) => {
                let conflict = findings.conflicts.iter().find(|it| it.cause.rules == *rules);
                (rules, conflict.and_then(|it| it.certificate.as_deref()))
            }
            Problem::Core(rules) => (rules, None),
        }
    }

    /// Whether it is a conflict that the system is known to be able to keep out of.
    pub(super) fn is_avoidable(&self, findings: &Findings) -> bool {
        let Problem::Conflict(rules) = self else { return false };
        findings.conflicts.iter().any(|it| it.cause.rules == *rules && it.is_forced == Some(false))
    }
}
