//! A file under repair, a patched version of it, and what can stand in the way of a patch.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::change::Change;
use super::draft::Draft;
use super::kept::Kept;
use super::problem::Problem;
use crate::analysis::checks::{Check, Control, Finding, Findings, Settings, Subject};
use crate::analysis::explain::English;
use crate::base::wording::list;
use crate::sleec::spec::{Loaded, RuleId, Spec};

/// What it counts as to read and index one rule or event.
pub(super) const WORK_FOR_AN_ITEM: u64 = 20;

/// A file to repair, and what its patches have to respect.
#[derive(Clone, Copy)]
pub(crate) struct Brief<'b> {
    /// It must have no errors.
    pub loaded: &'b Loaded,
    /// Those of all five checks, and of the game.
    pub findings: &'b Findings,
    pub kept: &'b [Kept],
    /// The rules that no patch may edit, or let give way.
    pub protected: &'b [RuleId],
    /// Whether patches may use only what LEGOS-SLEEC reads.
    pub is_portable: bool,
    pub settings: &'b Settings,
    pub control: Control<'b>,
}

/// A patched file from which the problem is gone.
pub(super) struct Trial {
    /// What was done to the original. Its edits are those of the first step.
    pub draft: Draft,
    pub loaded: Loaded,
    pub change: Change,
    /// Its problems that the original did not have, and the findings behind them.
    pub new: Vec<Problem>,
    pub findings: Findings,
    /// The rules that a priority leaves nothing to ask.
    pub idle: Vec<RuleId>,
}

impl Trial {
    pub fn spec(&self) -> &Spec {
        self.loaded.spec.as_ref().expect("a trial has no errors")
    }
}

/// Why a draft is no repair.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Obstacle {
    Fault(String),
    /// The user has ruled it out, by a scenario or by protecting a rule.
    RuledOut(String),
}

impl Obstacle {
    pub fn into_text(self) -> String {
        let (Obstacle::Fault(text) | Obstacle::RuledOut(text)) = self;
        text
    }
}

pub(super) fn require(holds: bool, fault: impl Into<String>) -> Result<(), Obstacle> {
    if holds { Ok(()) } else { Err(Obstacle::Fault(fault.into())) }
}

pub(super) struct Verifier<'j> {
    pub brief: Brief<'j>,
    /// The specification before any patch.
    pub original: &'j Spec,
    pub settings: Settings,
    pub control: Control<'j>,
    english: English<'j>,
    pub before: FxHashMap<Subject, &'j Finding>,
}

impl<'j> Verifier<'j> {
    pub fn new(brief: Brief<'j>) -> Self {
        let original = brief.loaded.spec.as_ref().expect("the file has no errors");
        Verifier {
            brief,
            original,
            settings: Settings { witnesses: false, examples: 1, ..*brief.settings },
            control: Control { cancelled: brief.control.cancelled, ..Control::default() },
            english: English::new(original),
            before: brief.findings.results.iter().map(|it| (it.subject, it)).collect(),
        }
    }

    /// Describes the first of a trial's new problems, if it has any.
    pub fn obstacle(&self, trial: &Trial) -> Option<Obstacle> {
        let names = |rules: &[RuleId], joint| {
            list(rules.iter().map(|&it| self.rule_name(trial.change.old(it))).dedup(), joint)
        };
        Some(Obstacle::Fault(match trial.new.first()? {
            Problem::Conflict(rules) => format!("{} would conflict", names(rules, "and")),
            Problem::Core(rules) => {
                format!("the environment could force the system to break {}", names(rules, "or"))
            }
            Problem::Issue(subject) => {
                let name = self.name(trial.change.old_subject(*subject));
                match subject.check {
                    Check::Restrictiveness => format!("it would block purpose {name}"),
                    Check::Insufficiency => format!("it would raise concern {name}"),
                    _ => format!("{name} could never fire"),
                }
            }
        }))
    }

    pub fn name(&self, subject: Subject) -> String {
        match subject.rule() {
            Some(rule) => self.rule_name(rule),
            None => self.english.name(subject.item(self.original)),
        }
    }

    /// Nobody sees a draft that failed, so an obstacle uses only the original's names and lines.
    pub fn rule_name(&self, rule: RuleId) -> String {
        match rule.index() < self.original.rules.len() {
            true => self.english.rule_name(rule),
            false => "a new rule".to_owned(),
        }
    }
}
