//! What to say about each kind of finding.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::notice::{Footer, Kind, Mark, Notice};
use super::timeline::timeline;
use crate::checks::{Cause, Check, Conflict, Doubt, Finding, Findings, Verdict};
use crate::report::relevance::Relevance;
use crate::spec::{Item, Spec};
use crate::trace::Trace;

/// The most rules and relations of one cause that are shown in place. The rest are listed.
const MOST_SHOWN: usize = 12;
/// The most rules that a title names.
const MOST_NAMED: usize = 5;

pub(super) struct Wording<'s> {
    spec: &'s Spec,
    repeated_names: FxHashSet<&'s str>,
}

impl<'s> Wording<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        let behaviours =
            spec.concerns.iter().chain(&spec.purposes).map(|behaviour| &behaviour.item);
        let items = spec.rules.iter().map(|rule| &rule.item).chain(behaviours);
        Wording {
            spec,
            repeated_names: items.map(|item| item.name.as_str()).duplicates().collect(),
        }
    }

    /// The notices check by check. A situational conflict is told once, not for each of its rules.
    pub fn notices(&self, findings: &Findings) -> Vec<Notice> {
        let mut notices = Vec::new();
        for &check in Check::ALL {
            if check == Check::Situational {
                notices.extend(findings.conflicts.iter().map(|conflict| self.conflict(conflict)));
            }
            let results = findings.results.iter().filter(|finding| finding.subject.check == check);
            notices.extend(results.filter_map(|finding| self.finding(finding)));
        }
        notices
    }

    fn finding(&self, finding: &Finding) -> Option<Notice> {
        let check = finding.subject.check;
        let item = finding.subject.item(self.spec);
        let name = self.name(item);
        let notice = |kind, title, label: Option<&str>| Notice {
            kind,
            code: check.name(),
            title,
            marks: vec![mark(item, label, true)],
            footers: Vec::new(),
        };
        let mut notice = match finding.verdict {
            Verdict::Issue => {
                let (title, label) = issue(check, &name)?;
                notice(Kind::Issue, title, Some(label))
            }
            Verdict::Unknown(doubt) => Notice {
                footers: advice(doubt),
                ..notice(
                    Kind::Unknown,
                    format!("could not decide {}", question(check, &name)),
                    None,
                )
            },
            Verdict::Ok if finding.trace.is_some() => {
                notice(Kind::Ok, all_well(check, &name), None)
            }
            Verdict::Ok => return None,
        };
        if let (Verdict::Issue, Some(cause)) = (finding.verdict, &finding.cause) {
            if cause.rules.is_empty() && cause.relations.is_empty() {
                notice.footers.push(Footer::Note("this is so whatever the other rules say".into()));
            }
            self.add_cause(&mut notice, cause, "because of this rule", false);
        }
        if let Some(trace) = &finding.trace {
            let relevance = Relevance::to_subject(self.spec, finding.subject);
            notice.footers.push(self.trace(trace_heading(check), trace, &relevance));
        }
        Some(notice)
    }

    fn conflict(&self, conflict: &Conflict) -> Notice {
        let rules = &conflict.cause.rules;
        let names: Vec<_> =
            rules.iter().take(MOST_NAMED).map(|&rule| self.name(&self.spec[rule].item)).collect();
        let title = match &names[..] {
            _ if rules.len() > MOST_NAMED => {
                format!(
                    "{} and {} more cannot all be obeyed",
                    names.join(", "),
                    rules.len() - MOST_NAMED
                )
            }
            [first, second] => format!("{first} and {second} cannot both be obeyed"),
            [most @ .., _, last] if !most.is_empty() => {
                format!("{} and {last} cannot all be obeyed", names[..names.len() - 1].join(", "))
            }
            _ => format!("{} cannot be obeyed", names.join(", ")),
        };
        let mut notice = Notice {
            kind: Kind::Issue,
            code: Check::Situational.name(),
            title: title + " in some situations",
            marks: Vec::new(),
            footers: Vec::new(),
        };
        self.add_cause(&mut notice, &conflict.cause, "in conflict", true);
        let relevance = Relevance::to_rules(self.spec, rules);
        let heading = "after this, a rule is broken whatever happens next";
        notice.footers.push(self.trace(heading, &conflict.situation, &relevance));
        notice
    }

    fn add_cause(&self, notice: &mut Notice, cause: &Cause, label: &str, is_primary: bool) {
        let rules =
            cause.rules.iter().map(|&rule| mark(&self.spec[rule].item, Some(label), is_primary));
        let relations = cause.relations.iter().map(|&relation| {
            let span = self.spec[relation].span;
            Mark {
                span,
                context: span,
                label: Some("given this relation".into()),
                is_primary: false,
            }
        });
        notice.marks.extend(rules.chain(relations).take(MOST_SHOWN));
        let members = cause.rules.len() + cause.relations.len();
        if members > MOST_SHOWN {
            notice.footers.push(Footer::Note(format!(
                "only {MOST_SHOWN} of the {members} rules and relations that take part are shown; \
                 `--format json` lists all"
            )));
        }
        if cause.may_be_smaller {
            let note = "a search was cut short, so some of these may not be needed";
            notice.footers.push(Footer::Note(note.into()));
        }
    }

    fn trace(&self, heading: &str, trace: &Trace, relevance: &Relevance) -> Footer {
        Footer::Note(format!("{heading}:\n{}", timeline(self.spec, trace, relevance)))
    }

    fn name(&self, item: &Item) -> String {
        match self.repeated_names.contains(item.name.as_str()) {
            true => format!("{} (line {})", item.name, item.line),
            false => item.name.clone(),
        }
    }
}

fn mark(item: &Item, label: Option<&str>, is_primary: bool) -> Mark {
    Mark { span: item.name_span, context: item.span, label: label.map(String::from), is_primary }
}

/// The title and the label of an issue that is told by its subject.
fn issue(check: Check, name: &str) -> Option<(String, &'static str)> {
    Some(match check {
        Check::Vacuous => {
            (format!("{name} can never fire without a rule being broken"), "can never apply")
        }
        Check::Situational => return None,
        Check::Redundancy => (format!("{name} is redundant"), "adds nothing"),
        Check::Restrictiveness => (format!("the rules block purpose {name}"), "can never happen"),
        Check::Insufficiency => (format!("the rules allow concern {name}"), "can still happen"),
    })
}

fn all_well(check: Check, name: &str) -> String {
    match check {
        Check::Vacuous => format!("{name} can fire with every rule obeyed"),
        Check::Situational => format!("{name} is in no situational conflict"),
        Check::Redundancy => format!("{name} is not redundant"),
        Check::Restrictiveness => format!("the rules allow purpose {name}"),
        Check::Insufficiency => format!("the rules prevent concern {name}"),
    }
}

fn question(check: Check, name: &str) -> String {
    match check {
        Check::Vacuous => format!("whether {name} can fire with every rule obeyed"),
        Check::Situational => format!("whether {name} is in a situational conflict"),
        Check::Redundancy => format!("whether {name} is redundant"),
        Check::Restrictiveness => format!("whether the rules allow purpose {name}"),
        Check::Insufficiency => format!("whether the rules prevent concern {name}"),
    }
}

fn trace_heading(check: Check) -> &'static str {
    match check {
        Check::Vacuous | Check::Situational => "this trace obeys every rule and fires it",
        Check::Redundancy => "this trace obeys the other rules and breaks it",
        Check::Restrictiveness => "this trace obeys every rule and shows the purpose",
        Check::Insufficiency => "this trace obeys every rule and shows the concern",
    }
}

fn advice(doubt: Doubt) -> Vec<Footer> {
    let (why, cure) = match doubt {
        Doubt::Bound => (
            "the search reached its bound on the size of a trace",
            "run again with a larger `--bound`",
        ),
        Doubt::Timeout => ("the search ran out of time", "run again with a longer `--timeout`"),
        Doubt::Cancelled => ("the run was cancelled", "run again"),
        Doubt::Solver => (
            "the solver gave up",
            "if a condition or a deadline multiplies two measures, try one measure for the product",
        ),
        Doubt::Internal => (
            "the search gave an answer that failed its own check, which is a fault in wfcheck",
            "please report it with this file; `--no-shortcuts` may give a verdict meanwhile",
        ),
    };
    vec![Footer::Note(why.into()), Footer::Help(cure.into())]
}
