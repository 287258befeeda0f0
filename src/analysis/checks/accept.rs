//! Marks the findings that a comment in the file allows.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::findings::{Finding, Findings, Verdict};
use super::subject::{Check, Subject};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::sleec::spec::{Allow, Item, RuleId, Spec, accept_warnings, allows_at};

struct AllowMatcher<'s> {
    spec: &'s Spec,
    is_used: Vec<bool>,
    /// The different sets of rules that conflict, by check.
    conflicts: Vec<(Check, Vec<RuleId>)>,
}

impl AllowMatcher<'_> {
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
        let holders = rules.iter().filter(has_allow).copied();
        let holders = holders.filter(|&it| !self.is_ambiguous(check, it, &others(spec, rules, it)));
        let reasons = (holders.collect_vec().into_iter())
            .filter_map(|rule| self.find(&spec[rule].item, check, &others(spec, rules, rule)));
        reasons.reduce(|first, _| first)
    }

    /// Whether a rule has several conflicts with rules of these names, as it can where names repeat.
    fn is_ambiguous(&self, check: Check, rule: RuleId, names: &[impl AsRef<str>]) -> bool {
        let own =
            self.conflicts.iter().filter(|(kind, rules)| *kind == check && rules.contains(&rule));
        let is_named =
            |rules| others(self.spec, rules, rule).into_iter().eq(names.iter().map(AsRef::as_ref));
        own.filter(|(_, rules)| is_named(rules)).count() > 1
    }
}

fn others<'s>(spec: &'s Spec, rules: &[RuleId], rule: RuleId) -> Vec<&'s str> {
    let others = rules.iter().filter(|&&other| other != rule);
    others.map(|&other| spec[other].item.name.as_str()).sorted().collect()
}

/// Applies the allow comments. `has_all_warnings` says whether the solver was asked for warnings.
pub(super) fn apply(spec: &Spec, findings: &mut Findings, has_all_warnings: bool) {
    if spec.allows.is_empty() {
        return;
    }
    let is_vacuous =
        |it: &&Finding| (it.subject.check, it.verdict) == (Check::Vacuous, Verdict::Issue);
    let vacuous =
        findings.results.iter().filter(is_vacuous).map(|it| (Check::Vacuous, it.with_cause()));
    let situational =
        findings.conflicts.iter().map(|it| (Check::Situational, it.cause.rules.clone()));
    let conflicts = vacuous.chain(situational).unique().collect();
    let mut matcher = AllowMatcher { spec, is_used: vec![false; spec.allows.len()], conflicts };
    for finding in findings.results.iter_mut().filter(|it| it.verdict == Verdict::Issue) {
        finding.allowed = match finding.subject.check {
            Check::Situational => None,
            Check::Vacuous => matcher.find_for_conflict(Check::Vacuous, &finding.with_cause()),
            check => matcher.find(finding.subject.item(spec), check, &[]),
        };
    }
    for conflict in &mut findings.conflicts {
        let rules = &conflict.cause.rules;
        conflict.allowed = matcher.find_for_conflict(Check::Situational, rules);
    }
    extend_to_merged_findings(findings);
    let unused = [unused(findings, &matcher), accept_cores(spec, findings)].concat();
    accept_warnings(&spec.allows, &mut findings.warnings, |_, code: Code| {
        has_all_warnings && code.needs_solver() && code != Code::Unrealizable
    });
    findings.warnings.extend(unused);
}

/// An allow on any rule of a core accepts it. If it names other rules, they must be all the others.
/// Warns of the allows that match no core, if all cores are known.
fn accept_cores(spec: &Spec, findings: &mut Findings) -> Vec<Diagnostic> {
    let Some(game) = &findings.realizability else { return Vec::new() };
    let mut unused = Vec::new();
    for allow in spec.allows.iter().filter(|it| it.kind == Code::Unrealizable.as_str()) {
        let mut is_used = false;
        for (core, status) in game.cores.iter().zip(&mut findings.core_statuses) {
            let holder = core.rules.iter().find(|&&rule| spec[rule].item.span == allow.item);
            let fits =
                |&rule| allow.with.is_empty() || allow.with == others(spec, &core.rules, rule);
            if holder.is_some_and(fits) {
                status.allowed.get_or_insert_with(|| allow.reason.clone());
                is_used = true;
            }
        }
        if !is_used && !game.more_cores {
            unused.push(allow.unused("remove it; `wfcheck realizability` lists the cores"));
        }
    }
    unused
}

/// The report merges some verdicts into one finding, so one comment has to accept all of them.
fn extend_to_merged_findings(findings: &mut Findings) {
    let allowed = |check| -> FxHashMap<RuleId, (Vec<RuleId>, String)> {
        let of_check = findings.results.iter().filter(|it| it.subject.check == check);
        of_check
            .filter_map(|it| Some((it.subject.rule()?, (it.with_cause(), it.allowed.clone()?))))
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
                let set = finding.with_cause();
                let twin = set.iter().filter_map(|it| redundant.get(it)).find(|it| it.0 == set);
                vacuous.get(&rule).or(twin).map(|(_, reason)| reason.clone())
            }
            _ => None,
        };
    }
}

/// Warns of the allows that match no finding. An allow is judged only if its check was decided.
fn unused(findings: &Findings, matcher: &AllowMatcher) -> Vec<Diagnostic> {
    let AllowMatcher { spec, is_used, .. } = matcher;
    let key = |subject: Subject| (subject.item(spec).span, subject.check.name());
    let asked: FxHashMap<_, _> = findings.results.iter().map(|it| (key(it.subject), it)).collect();
    let possible = Subject::all(spec).into_iter().map(key);
    let possible: rustc_hash::FxHashSet<_> = possible.collect();
    let warning = |allow: &Allow| {
        Check::ALL.iter().find(|check| check.name() == allow.kind)?;
        if !possible.contains(&(allow.item, allow.kind)) {
            return Some(allow.unused("that check is not about this kind of item"));
        }
        let finding = asked.get(&(allow.item, allow.kind))?;
        let rule = RuleId::new(finding.subject.index);
        if matcher.is_ambiguous(finding.subject.check, rule, &allow.with) {
            let message = "this comment fits several conflicts, since rules share a name";
            let help =
                "give those rules different names, or put the comment on the one that is meant";
            return Some(Diagnostic::new(Code::UnusedAllow, allow.span, message).with_help(help));
        }
        let sets = match (finding.verdict, finding.subject.check) {
            (Verdict::Unknown(_), _) => return None,
            (Verdict::Ok, _) => return Some(allow.unused("there is no such finding; remove it")),
            (Verdict::Issue, Check::Vacuous) => vec![finding.with_cause()],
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
