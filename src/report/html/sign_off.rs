//! What is to be signed: each open finding, each concern and purpose, and what comments accept.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::card::{Card, Category, Reference, Series};
use super::caveat::{self, Caveat, Conflicts};
use crate::analysis::checks::{Cause, Check, Finding, Subject, Verdict};
use crate::analysis::explain::English;
use crate::base::diagnostic::Code;
use crate::base::source::{Source, Span};
use crate::base::wording::count;
use crate::report::FileReport;
use crate::sleec::spec::{Item, Spec};

pub(super) struct SignOff {
    /// How many findings are open, and what was not checked. It is said again by the signature.
    pub standing: String,
    pub class: &'static str,
    pub open: Vec<Open>,
    pub tables: Vec<Table>,
    pub accepted: Vec<Accepted>,
}

pub(super) struct Open {
    pub card: Reference,
    pub title: String,
    pub kinds: String,
}

pub(super) struct Table {
    pub noun: &'static str,
    pub grounds_heading: &'static str,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub place: Place,
    pub comment: String,
    pub meaning: String,
    pub class: &'static str,
    pub outcome: &'static str,
    /// The rules and relations that keep it from happening.
    pub grounds: Vec<Place>,
    pub remark: String,
    pub caveats: Vec<Caveat>,
    pub card: Option<Reference>,
}

pub(super) struct Place {
    pub name: String,
    pub line: usize,
    pub span: Span,
}

pub(super) struct Accepted {
    pub kind: &'static str,
    pub places: Vec<Place>,
    pub reason: String,
}

pub(super) fn is_undecided(finding: &Finding) -> bool {
    matches!(finding.verdict, Verdict::Unknown(_))
}

fn place(item: &Item) -> Place {
    Place { name: item.name.clone(), line: item.line, span: item.span }
}

impl SignOff {
    /// `None` for a file with errors.
    pub fn of(report: &FileReport, cards: &[Card]) -> Option<Self> {
        let spec = report.spec()?;
        let open = cards.iter().filter(|card| card.reference.series == Series::Finding);
        let open = Vec::from_iter(open.map(|card| Open {
            card: card.reference.clone(),
            title: card.title.clone(),
            kinds: card.kinds(),
        }));
        let (mut class, mut standing) = match open.len() {
            0 => ("good", "No finding is open.".to_owned()),
            1 => ("bad", "1 finding is still open.".to_owned()),
            many => ("bad", format!("{} are still open.", count(many, "finding"))),
        };
        let unchecked = caveat::unchecked(spec, &report.findings);
        if !unchecked.is_empty() {
            standing += &format!(" The file was not fully checked for {unchecked}.");
            class = if open.is_empty() { "doubtful" } else { class };
        }
        let doubt = report.findings.realizability.as_ref().and_then(|it| match it.verdict {
            Verdict::Ok => None,
            Verdict::Issue => Some(" The system cannot always obey the rules."),
            Verdict::Unknown(_) => Some(" Whether the system can always obey was not decided."),
        });
        if let Some(doubt) = doubt {
            standing += doubt;
            class = if open.is_empty() { "doubtful" } else { class };
        }
        let tables = tables(report, spec, cards);
        Some(SignOff { standing, class, open, tables, accepted: accepted(report, spec) })
    }
}

fn tables(report: &FileReport, spec: &Spec, cards: &[Card]) -> Vec<Table> {
    let english = English::new(spec);
    let results: FxHashMap<_, _> =
        report.findings.results.iter().map(|it| (it.subject, it)).collect();
    let told = cards.iter().flat_map(|card| card.subjects.iter().map(|&it| (it, &card.reference)));
    let told: FxHashMap<_, _> = told.collect();
    let conflicts = Conflicts::new(&report.findings, cards, &told);
    let table = |check: Check, noun, grounds_heading, [good, bad]: [&'static str; 2]| {
        let entries = check.subjects(spec).filter_map(|subject| {
            let (behaviour, finding) = (subject.behaviour(spec)?, results.get(&subject));
            let allowed = finding.and_then(|it| it.allowed.as_ref());
            let cause = finding.and_then(|it| it.cause.as_ref());
            let prevention = cause.filter(|_| check == Check::Insufficiency);
            let caveats = prevention.map(|it| conflicts.caveats(&it.rules, &english));
            let caveats = caveats.unwrap_or_default();
            let (class, outcome) = match finding.map(|it| it.verdict) {
                None => ("open", "Not checked"),
                Some(Verdict::Unknown(_)) => ("open", "Undecided"),
                Some(Verdict::Ok) if caveats.is_empty() => ("good", good),
                Some(Verdict::Ok) => ("doubtful", good),
                Some(Verdict::Issue) => ("bad", bad),
            };
            let rules = cause.iter().flat_map(|it| &it.rules).map(|&it| place(&spec[it].item));
            let relations = cause.iter().flat_map(|it| &it.relations);
            let relations = relations.map(|&it| Place {
                name: english.relation_name(it),
                line: spec[it].line,
                span: spec[it].span,
            });
            let grounds = rules.chain(relations).collect_vec();
            let is_shaky = prevention.is_some_and(|it| has_conflict(it, &results));
            let remark = match (allowed, cause) {
                (Some(reason), _) => format!("Accepted: {}", reason_of(reason)),
                _ if is_shaky => {
                    "These rules have a conflict. Mend it before relying on them.".to_owned()
                }
                (_, Some(_)) if grounds.is_empty() => {
                    "It cannot happen, whatever the rules say.".to_owned()
                }
                (_, Some(cause)) if cause.may_be_smaller => "Some may not be needed.".to_owned(),
                _ => String::new(),
            };
            Some(Entry {
                place: place(&behaviour.item),
                comment: comment(&spec.source, behaviour.item.comment),
                meaning: english.behaviour(behaviour),
                class,
                outcome,
                grounds,
                remark,
                caveats,
                card: told.get(&subject).copied().cloned(),
            })
        });
        Table { noun, grounds_heading, entries: entries.collect() }
    };
    let concerns =
        table(Check::Insufficiency, "Concern", "Prevented by", ["Prevented", "Can happen"]);
    let purposes = table(Check::Restrictiveness, "Purpose", "Blocked by", ["Possible", "Blocked"]);
    [concerns, purposes].into_iter().filter(|it| !it.entries.is_empty()).collect()
}

/// Rules that can never be obeyed together "prevent" any concern that would fire them.
fn has_conflict(cause: &Cause, results: &FxHashMap<Subject, &Finding>) -> bool {
    let subjects =
        cause.rules.iter().map(|it| Subject { check: Check::Vacuous, index: it.index() });
    let mut conflicts = subjects.filter_map(|it| results.get(&it)?.cause.as_ref());
    conflicts.any(|conflict| conflict.rules.iter().all(|rule| cause.rules.contains(rule)))
}

/// The words above an item, without their markers and without those that are meant for wfcheck.
pub(super) fn comment(source: &Source, above: Option<Span>) -> String {
    let lines = above.iter().flat_map(|&span| source.slice(span).split(['\n', '\r']));
    let words =
        lines.map(|it| it.trim().trim_start_matches(['/', '*']).trim_end_matches("*/").trim());
    words.filter(|it| !it.is_empty() && !it.to_lowercase().starts_with("wfcheck:")).join(" ")
}

fn reason_of(reason: &str) -> String {
    if reason.is_empty() { "no reason is given" } else { reason }.to_owned()
}

fn accepted(report: &FileReport, spec: &Spec) -> Vec<Accepted> {
    let mut all = Vec::new();
    let mut add = |kind, places, reason: &Option<String>| {
        all.extend(reason.as_ref().map(|it| Accepted { kind, places, reason: reason_of(it) }));
    };
    let name = |check| Category::of_check(check).name;
    for it in &report.findings.conflicts {
        let rules = it.cause.rules.iter().map(|&rule| place(&spec[rule].item));
        add(name(Check::Situational), rules.collect(), &it.allowed);
    }
    for it in report.findings.results.iter().filter(|it| it.subject.check != Check::Situational) {
        add(name(it.subject.check), vec![place(it.subject.item(spec))], &it.allowed);
    }
    for (core, status) in report.findings.cores() {
        let rules = core.rules.iter().map(|&rule| place(&spec[rule].item));
        add(Category::CORE.name, rules.collect(), &status.allowed);
    }
    for it in report.diagnostics().filter(|it| it.code != Code::Unrealizable) {
        let at = report.place(it.span).map(|[at, _]| Place {
            name: it.message.clone(),
            line: at.line,
            span: it.span,
        });
        add("Warning", at.into_iter().collect(), &it.allowed);
    }
    all
}
