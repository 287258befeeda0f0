//! What the checks found.

use crate::analysis::certificate::Claim;
use crate::analysis::translate::{Clause, Premise};
use crate::base::diagnostic::Diagnostic;
use crate::base::unknown::Doubt;
use crate::logic::proof::Proof;
use crate::sleec::spec::{Behaviour, Item, RelationId, RuleId, Spec};
use crate::sleec::trace::Trace;

/// One of the five checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// No trace obeys all rules and fires this one.
    Vacuous,
    /// In some situation this rule and others cannot all be obeyed.
    Situational,
    /// No trace obeys the other rules and breaks this one.
    Redundancy,
    /// No trace obeys all rules and shows this purpose.
    Restrictiveness,
    /// Some trace obeys all rules and shows this concern.
    Insufficiency,
}

impl Check {
    /// Every check, in the order of a report.
    pub const ALL: &[Check] = &[
        Check::Vacuous,
        Check::Situational,
        Check::Redundancy,
        Check::Restrictiveness,
        Check::Insufficiency,
    ];

    /// Its name in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Check::Vacuous => "vacuous",
            Check::Situational => "situational",
            Check::Redundancy => "redundancy",
            Check::Restrictiveness => "restrictiveness",
            Check::Insufficiency => "insufficiency",
        }
    }

    /// The rules, purposes or concerns that this check is about.
    pub(crate) fn subjects(self, spec: &Spec) -> impl Iterator<Item = Subject> {
        let count = match self {
            Check::Restrictiveness => spec.purposes.len(),
            Check::Insufficiency => spec.concerns.len(),
            _ => spec.rules.len(),
        };
        (0..count).map(move |index| Subject { check: self, index })
    }
}

/// A check, and the rule, purpose or concern that it is asked of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Subject {
    pub check: Check,
    /// Its place among the rules, the purposes or the concerns.
    pub index: usize,
}

impl Subject {
    /// Those of all five checks, in the order of [`Check::ALL`].
    pub fn all(spec: &Spec) -> Vec<Subject> {
        Check::ALL.iter().flat_map(|check| check.subjects(spec)).collect()
    }

    pub fn item(self, spec: &Spec) -> &Item {
        self.behaviour(spec).map_or_else(|| &spec.rules[self.index].item, |it| &it.item)
    }

    pub fn behaviour(self, spec: &Spec) -> Option<&Behaviour> {
        match self.check {
            Check::Restrictiveness => Some(&spec.purposes[self.index]),
            Check::Insufficiency => Some(&spec.concerns[self.index]),
            _ => None,
        }
    }

    pub fn rule(self) -> Option<RuleId> {
        let is_rule = !matches!(self.check, Check::Restrictiveness | Check::Insufficiency);
        is_rule.then_some(RuleId::new(self.index))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Ok,
    Issue,
    Unknown(Doubt),
}

/// Rules and relations that give a verdict without the rest, each in file order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cause {
    pub rules: Vec<RuleId>,
    pub relations: Vec<RelationId>,
    /// Set where a search was cut short before it showed that none can be dropped.
    pub may_be_smaller: bool,
}

/// A refutation that the proof checker has accepted.
#[derive(Clone, Debug)]
pub(crate) struct Grounds {
    pub claim: Claim,
    pub proof: Proof<Premise>,
    /// The clauses of the file that take part in the proof, in file order.
    pub involved: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub subject: Subject,
    pub verdict: Verdict,
    /// For a verdict that rests on there being no trace. It does not hold the subject itself.
    pub cause: Option<Cause>,
    /// Goes with a cause, unless Z3 gave the verdict and its proof could not be finished in time.
    pub grounds: Option<Box<Grounds>>,
    /// For a raised concern, and on request for every verdict that a trace settles.
    pub trace: Option<Trace>,
    /// On request, others that differ in their events or in the defeaters that apply.
    pub more_traces: Vec<Trace>,
    /// The reason, if a comment allows this issue.
    pub allowed: Option<String>,
}

/// A situational conflict.
#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    /// The conflict's rules, and the relations that it needs.
    pub cause: Cause,
    pub situation: Trace,
    pub more_situations: Vec<Trace>,
    pub grounds: Option<Box<Grounds>>,
    /// The reason, if a comment allows it.
    pub allowed: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// In the order of the subjects that were asked for.
    pub results: Vec<Finding>,
    /// Those that hold a rule that was asked for, in the order of their rules.
    pub conflicts: Vec<Conflict>,
    /// What the solver found that is allowed, but probably not meant.
    pub warnings: Vec<Diagnostic>,
    pub stats: super::Stats,
}

impl Finding {
    /// A verdict with no evidence yet.
    pub(super) fn bare(subject: Subject, verdict: Verdict) -> Finding {
        Finding {
            subject,
            verdict,
            cause: None,
            grounds: None,
            trace: None,
            more_traces: Vec::new(),
            allowed: None,
        }
    }

    /// Whether it is an issue that no comment allows.
    pub fn is_open(&self) -> bool {
        self.verdict == Verdict::Issue && self.allowed.is_none()
    }
}
