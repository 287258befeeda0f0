//! Marks the findings that a comment in the file allows.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Check, Finding, Findings, Subject, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::spec::{Allow, Item, RuleId, Spec, accept_warnings, allows_at};

struct Ledger<'s> {
    spec: &'s Spec,
    is_used: Vec<bool>,
}

impl Ledger<'_> {
    /// The reason of an allow on this item that names just these other rules.
    fn find(&mut self, item: &Item, check: Check, others: &[&str]) -> Option<String> {
        let matching = allows_at(&self.spec.allows, item.span.start)
            .filter(|(_, allow)| allow.kind == check.name() && allow.with.iter().eq(others));
        let reasons = matching.map(|(place, allow)| {
            self.is_used[place] = true;
            allow.reason.clone()
        });
        reasons.reduce(|first, _| first)
    }

    /// An allow on any rule of a conflict accepts it, if it names all the others.
    fn find_for_conflict(&mut self, check: Check, rules: &[RuleId]) -> Option<String> {
        let spec = self.spec;
        let has_allow =
            |it: &&RuleId| allows_at(&spec.allows, spec[**it].item.span.start).count() > 0;
        let reasons = (rules.iter().filter(has_allow))
            .filter_map(|&rule| self.find(&spec[rule].item, check, &others(spec, rules, rule)));
        reasons.reduce(|first, _| first)
    }
}

fn others<'s>(spec: &'s Spec, rules: &[RuleId], rule: RuleId) -> Vec<&'s str> {
    let others = rules.iter().filter(|&&other| other != rule);
    others.map(|&other| spec[other].item.name.as_str()).sorted().collect()
}

/// A rule and its cause.
fn with_cause(finding: &Finding) -> Vec<RuleId> {
    let cause = finding.cause.iter().flat_map(|cause| &cause.rules).copied();
    cause.chain(finding.subject.rule()).sorted().collect()
}

/// `has_all_warnings` says whether the solver was asked for warnings.
pub(super) fn apply(spec: &Spec, findings: &mut Findings, has_all_warnings: bool) {
    if spec.allows.is_empty() {
        return;
    }
    let mut ledger = Ledger { spec, is_used: vec![false; spec.allows.len()] };
    for finding in findings.results.iter_mut().filter(|it| it.verdict == Verdict::Issue) {
        finding.allowed = match finding.subject.check {
            Check::Situational => None,
            Check::Vacuous => ledger.find_for_conflict(Check::Vacuous, &with_cause(finding)),
            check => ledger.find(finding.subject.item(spec), check, &[]),
        };
    }
    for conflict in &mut findings.conflicts {
        let rules = &conflict.cause.rules;
        conflict.allowed = ledger.find_for_conflict(Check::Situational, rules);
    }
    extend_to_what_is_told_with_it(findings);
    let unused = unused(spec, findings, &ledger.is_used);
    accept_warnings(&spec.allows, &mut findings.warnings, |_, code: Code| {
        has_all_warnings && code.needs_solver()
    });
    findings.warnings.extend(unused);
}

/// The text tells some verdicts as one finding, so one comment accepts them together.
fn extend_to_what_is_told_with_it(findings: &mut Findings) {
    let allowed = |check| -> FxHashMap<RuleId, (Vec<RuleId>, String)> {
        let of_check = findings.results.iter().filter(|it| it.subject.check == check);
        of_check
            .filter_map(|it| Some((it.subject.rule()?, (with_cause(it), it.allowed.clone()?))))
            .collect()
    };
    let (vacuous, redundant) = (allowed(Check::Vacuous), allowed(Check::Redundancy));
    let mut of_rule: FxHashMap<RuleId, Option<String>> = FxHashMap::default();
    for conflict in &mut findings.conflicts {
        let rules = &conflict.cause.rules;
        let same = rules.iter().filter_map(|rule| vacuous.get(rule)).find(|(set, _)| set == rules);
        conflict.allowed = conflict.allowed.take().or(same.map(|(_, reason)| reason.clone()));
        for &rule in rules {
            let so_far = of_rule.entry(rule).or_insert_with(|| conflict.allowed.clone());
            *so_far = so_far.take().filter(|_| conflict.allowed.is_some());
        }
    }
    for finding in findings.results.iter_mut().filter(|it| it.is_open()) {
        let Some(rule) = finding.subject.rule() else { continue };
        finding.allowed = match finding.subject.check {
            Check::Situational => of_rule.get(&rule).cloned().flatten(),
            Check::Redundancy => {
                let set = with_cause(finding);
                let twin = set.iter().filter_map(|it| redundant.get(it)).find(|it| it.0 == set);
                vacuous.get(&rule).or(twin).map(|(_, reason)| reason.clone())
            }
            _ => None,
        };
    }
}

/// Only an allow for a check that was decided for its item can be called unused.
fn unused(spec: &Spec, findings: &Findings, is_used: &[bool]) -> Vec<Diagnostic> {
    let key = |subject: Subject| (subject.item(spec).span, subject.check.name());
    let asked: FxHashMap<_, _> = findings.results.iter().map(|it| (key(it.subject), it)).collect();
    let possible = Check::ALL.iter().flat_map(|check| check.subjects(spec)).map(key);
    let possible: rustc_hash::FxHashSet<_> = possible.collect();
    let warning = |allow: &Allow| {
        Check::ALL.iter().find(|check| check.name() == allow.kind)?;
        if !possible.contains(&(allow.item, allow.kind)) {
            return Some(allow.unused("that check is not about this kind of item"));
        }
        let finding = asked.get(&(allow.item, allow.kind))?;
        let rule = RuleId::new(finding.subject.index);
        let sets = match (finding.verdict, finding.subject.check) {
            (Verdict::Unknown(_), _) => return None,
            (Verdict::Ok, _) => return Some(allow.unused("there is no such finding; remove it")),
            (Verdict::Issue, Check::Vacuous) => vec![with_cause(finding)],
            (Verdict::Issue, _) => (findings.conflicts.iter().map(|it| it.cause.rules.clone()))
                .filter(|rules| rules.contains(&rule))
                .collect(),
        };
        let spellings = sets.iter().map(|rules| match &others(spec, rules, rule)[..] {
            [] => format!("`allow({})`", allow.kind),
            names => format!("`allow({} with {})`", allow.kind, names.join(", ")),
        });
        let spellings = spellings.take(5).join(" or ");
        Some(allow.unused(format!("name just the other rules of the conflict: {spellings}")))
    };
    let unused = spec.allows.iter().zip(is_used).filter(|(_, is_used)| !**is_used);
    unused.filter_map(|(allow, _)| warning(allow)).collect()
}
