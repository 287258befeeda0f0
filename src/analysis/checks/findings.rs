//! What the checks found.

use super::stats::Stats;
use super::subject::Subject;
use crate::analysis::certificate::Claim;
use crate::analysis::translate::{Clause, Premise};
use crate::base::diagnostic::Diagnostic;
use crate::base::unknown::Undecided;
use crate::logic::proof::Proof;
use crate::sleec::spec::{RelationId, RuleId};
use crate::sleec::trace::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Ok,
    Issue,
    Unknown(Undecided),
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
pub(crate) struct Certificate {
    pub claim: Claim,
    pub proof: Proof<Premise>,
    /// The clauses of the file that take part in the proof, in file order.
    pub involved: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub subject: Subject,
    pub verdict: Verdict,
    /// The cause of a verdict that rests on there being no trace. It leaves out the subject itself.
    pub cause: Option<Cause>,
    /// The proof of the cause. It is missing if Z3 gave the verdict and the proof took too long.
    pub certificate: Option<Box<Certificate>>,
    /// The trace that raises a concern or, on request, that settles any other verdict.
    pub trace: Option<Trace>,
    /// On request, other traces that differ in their events or in the defeaters that apply.
    pub more_traces: Vec<Trace>,
    /// Whether a trigger can never hold only because numeric measures are whole numbers.
    pub rests_on_whole_numbers: bool,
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
    pub certificate: Option<Box<Certificate>>,
    /// The reason, if a comment allows it.
    pub allowed: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// In the order of the subjects that were asked for.
    pub results: Vec<Finding>,
    /// The conflicts that include a rule that was asked about, in the order of their rules.
    pub conflicts: Vec<Conflict>,
    /// The warnings that take a solver to find.
    pub warnings: Vec<Diagnostic>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub stats: Stats,
}

impl Finding {
    /// A verdict with no evidence yet.
    pub(super) fn bare(subject: Subject, verdict: Verdict) -> Finding {
        let (cause, certificate, trace, more_traces, allowed) = Default::default();
        let rests_on_whole_numbers = false;
        Finding {
            subject,
            verdict,
            cause,
            certificate,
            trace,
            more_traces,
            rests_on_whole_numbers,
            allowed,
        }
    }

    /// Whether it is an issue that no comment allows.
    pub fn is_open(&self) -> bool {
        self.verdict == Verdict::Issue && self.allowed.is_none()
    }
}
