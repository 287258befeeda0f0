//! Writes the comment that accepts a finding.

use itertools::Itertools;

use super::review::{Which, told};
use crate::analysis::checks::Check;
use crate::analysis::explain::{Diagnosis, Kind};
use crate::analysis::repair::Problem;
use crate::api::editor::Document;
use crate::api::{Error, Options};
use crate::base::source::Span;
use crate::report::FileReport;
use crate::sleec::spec::{RuleId, Spec};
use crate::sleec::syntax::tokens::is_space;

/// The new text. It has been checked that the finding is gone from it.
pub(super) fn accept(
    document: &Document,
    finding: &Which,
    reason: &str,
    options: &Options,
) -> Result<String, Error> {
    let reason = reason.split_whitespace().join(" ");
    if reason.is_empty() {
        return Err(Error::request("Give a reason, so that whoever signs can judge it."));
    }
    let (spec, report) = (document.spec()?, document.checked(options));
    let diagnosis = finding.among(&report)?;
    let mut text = spec.source.text().to_owned();
    let allows = allows(document, &report, &diagnosis).into_iter().unique();
    for (item, what) in allows.sorted().rev() {
        let start = spec.source.line_span(spec.source.line_of(item.start)).start;
        let before = spec.source.slice(Span { start, end: item.start });
        // A comment that follows another item on its line would belong to that one.
        let (lead, indent) = if before.chars().all(is_space) { ("", before) } else { ("\n", "") };
        let comment = format!("{lead}// wfcheck: allow({what}) {reason}\n{indent}");
        text.insert_str(item.start as usize, &comment);
    }
    let alike =
        |report: &FileReport| told(report).iter().filter(|it| it.code == diagnosis.code).count();
    match alike(&Document::new(&text).checked(options)) < alike(&report) {
        true => Ok(text),
        false => Err(Error::request(
            "A comment cannot single out this finding. If rules share a name, give each its own.",
        )),
    }
}

/// For each comment that it takes: its item, and what stands in its brackets.
fn allows(document: &Document, report: &FileReport, diagnosis: &Diagnosis) -> Vec<(Span, String)> {
    let (spec, findings) = (report.valid_spec(), &report.findings);
    if let Some(Problem::Core(rules)) = report.problem(diagnosis) {
        return vec![of_rules(spec, diagnosis.code, &rules)];
    } else if diagnosis.kind == Kind::Warning {
        let marked = diagnosis.main_mark().map(|it| it.span).unwrap_or_default();
        let item = document.loaded.tree.items().map(|it| it.1.span).find(|it| it.contains(marked));
        return Vec::from_iter(item.map(|it| (it, diagnosis.code.to_owned())));
    }
    let conflict = diagnosis.conflict.map(|it| &findings.conflicts[it].cause.rules);
    let conflict = conflict.map(|it| of_rules(spec, Check::Situational.name(), it));
    let own = findings
        .results
        .iter()
        .filter(|it| it.is_open() && diagnosis.subjects.contains(&it.subject));
    let own = own.filter_map(|it| match it.subject.check {
        Check::Situational => None,
        Check::Vacuous => Some(of_rules(spec, Check::Vacuous.name(), &it.with_cause())),
        check => Some((it.subject.item(spec).span, check.name().to_owned())),
    });
    conflict.into_iter().chain(own).collect()
}

/// The comment stands on the first of the rules, and names the others.
fn of_rules(spec: &Spec, kind: &str, rules: &[RuleId]) -> (Span, String) {
    let rules = rules.iter().sorted().map(|&it| &spec[it].item).collect_vec();
    let others = rules[1..].iter().map(|it| &it.name).join(", ");
    (
        rules[0].span,
        if others.is_empty() { kind.to_owned() } else { format!("{kind} with {others}") },
    )
}
