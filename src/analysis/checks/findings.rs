//! What the checks found.

use itertools::Itertools;

use super::stats::Stats;
use super::subject::Subject;
use crate::analysis::certificate::Claim;
use crate::analysis::translate::{Clause, Premise};
use crate::base::diagnostic::Diagnostic;
use crate::base::unknown::Undecided;
use crate::base::wording::list;
use crate::logic::fol::End;
use crate::logic::proof::{Proof, Step};
use crate::sleec::spec::{EventId, MeasureId, RelationId, RuleId, Sides};
use crate::sleec::trace::{State, Time, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Ok,
    Issue,
    Unknown(Undecided),
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// A trace that was replayed.
    Replay,
    /// A refutation that the proof kernel accepted.
    Proof,
    /// A refutation that rests on Z3's word.
    Solver,
    /// For a situational `ok`: no conflict of any shape that holds the rule was left unreported.
    Exhaustive,
    /// For a situational `ok`: the complete search was cut short, so only clashes are ruled out.
    Clashes,
}

impl Basis {
    pub(super) fn of_refutation(is_certified: bool) -> Self {
        if is_certified { Basis::Proof } else { Basis::Solver }
    }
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
    /// `None` if the verdict is unknown.
    pub basis: Option<Basis>,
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
    /// For a vacuous rule, whether a run with no end is known to fire it and obey every rule.
    pub is_obeyed_for_ever: bool,
}

/// A situational conflict.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conflict {
    /// The conflict's rules, and the relations that it needs.
    pub cause: Cause,
    pub situation: Trace,
    pub more_situations: Vec<Trace>,
    pub certificate: Option<Box<Certificate>>,
    /// The reason, if a comment allows it.
    pub allowed: Option<String>,
    /// Whether its rules lie within a core. `None` where that was not decided.
    pub is_forced: Option<bool>,
    /// For one that is avoidable.
    pub advice: Option<Advice>,
}

/// A rule that keeps a situation from being reached in which `root` would be in a conflict.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shield {
    pub root: RuleId,
    /// `None` if it may be any rule.
    pub rule: Option<RuleId>,
}

/// How the system keeps out of a conflict's situation.
#[derive(Clone, Debug)]
pub(crate) enum Advice {
    /// It must not do all these events where the situation has them, at this time.
    Refrain { events: Vec<EventId>, time: Time },
    /// It must not leave these demands pending for as long as the situation does.
    DoSooner(Vec<EventId>),
}

/// Whether the system can always obey.
#[derive(Clone, Debug)]
pub(crate) struct Realizability {
    pub verdict: Verdict,
    pub sides: Sides,
    /// In the order of their rules.
    pub cores: Vec<Core>,
    /// Whether there may be other cores.
    pub more_cores: bool,
    /// The rules that may be in a core which was not found, sorted.
    pub undecided: Vec<RuleId>,
}

/// Rules that are not realizable, and from which none can be dropped.
#[derive(Clone, Debug)]
pub(crate) struct Core {
    pub rules: Vec<RuleId>,
    /// Set where it was not decided whether some rule can be dropped.
    pub may_be_smaller: bool,
    /// `None` if it is too long to tell.
    pub play: Option<Play>,
}

/// How the environment wins against a system that does its best.
#[derive(Clone, Debug)]
pub(crate) struct Play {
    /// They follow one another from time 0, with no second left out.
    pub phases: Vec<Phase>,
    pub loss: Loss,
    /// The measures that matter to it.
    pub measures: Vec<MeasureId>,
}

/// A state, with the events of both sides, that repeats in each of some seconds from its time on.
#[derive(Clone, Debug)]
pub(crate) struct Phase {
    pub state: State,
    pub seconds: Time,
}

#[derive(Clone, Debug)]
pub(crate) enum Loss {
    /// The last second breaks this rule. Any other answer would break a rule too.
    Broken(RuleId),
    /// The seconds from this one to the last repeat for ever, and a demand with no deadline of one of
    /// these rules is never met.
    Endless { from: Time, waiting: Vec<RuleId> },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// In the order of the subjects that were asked for.
    pub results: Vec<Finding>,
    /// The conflicts that include a rule that was asked about, in the order of their rules.
    pub conflicts: Vec<Conflict>,
    /// The rules for which only clashes are ruled out, sorted.
    pub cut_short: Vec<RuleId>,
    /// What the absence of further conflicts rests on, besides their own rules.
    pub shields: Vec<Shield>,
    /// The warnings that take a solver to find.
    pub warnings: Vec<Diagnostic>,
    /// `None` if the situational check was not run, or the settings left the game out.
    pub realizability: Option<Realizability>,
    /// One for each of its cores.
    pub core_statuses: Vec<CoreStatus>,
    /// Set if realizability alone was asked for. A core is then an issue, and there are no `results`.
    pub is_game_alone: bool,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub stats: Stats,
}

/// What a run makes of a core.
#[derive(Clone, Debug, Default)]
pub(crate) struct CoreStatus {
    /// Whether it is a finding of its own: an issue, or a warning where nothing else explains it.
    pub is_reported: bool,
    /// The reason, if a comment allows it.
    pub allowed: Option<String>,
}

impl Certificate {
    /// Whether the proof rests on there being a last event.
    pub fn rests_on_an_end(&self) -> bool {
        self.proof.steps.iter().any(|step| matches!(step, Step::Finite(_, End::Last)))
    }
}

impl Core {
    pub fn holds(&self, rules: &[RuleId]) -> bool {
        rules.iter().all(|rule| self.rules.contains(rule))
    }

    pub fn lies_within(&self, rules: &[RuleId]) -> bool {
        self.rules.iter().all(|rule| rules.contains(rule))
    }

    /// The finding in a few words.
    pub fn headline(&self, name: impl Fn(RuleId) -> String) -> String {
        let names = list(self.rules.iter().copied().map(name), "or");
        format!("the environment can force the system to break {names}")
    }
}

impl Findings {
    pub fn cores(&self) -> impl Iterator<Item = (&Core, &CoreStatus)> {
        self.realizability.iter().flat_map(|it| &it.cores).zip(&self.core_statuses)
    }

    /// The cores that are reported, and that no comment allows.
    pub fn open_cores(&self) -> impl Iterator<Item = &Core> {
        self.cores().filter(|(_, it)| it.is_reported && it.allowed.is_none()).map(|it| it.0)
    }
}

impl Finding {
    /// Its own rule and the rules of its cause, sorted.
    pub fn with_cause(&self) -> Vec<RuleId> {
        let cause = self.cause.iter().flat_map(|cause| &cause.rules).copied();
        cause.chain(self.subject.rule()).sorted().collect()
    }

    /// A verdict with no evidence yet.
    pub fn bare(subject: Subject, verdict: Verdict) -> Finding {
        Finding {
            subject,
            verdict,
            basis: None,
            cause: None,
            certificate: None,
            trace: None,
            more_traces: Vec::new(),
            rests_on_whole_numbers: false,
            allowed: None,
            is_obeyed_for_ever: false,
        }
    }

    /// Whether it is an issue that no comment allows.
    pub fn is_open(&self) -> bool {
        self.verdict == Verdict::Issue && self.allowed.is_none()
    }
}
