//! The four checks that are one question each.

use rustc_hash::FxHashSet;

use super::engine::{Engine, Reply};
use super::findings::{Basis, Finding, Verdict};
use super::question::{Goal, Scope};
use super::subject::{Check, Subject};
use crate::analysis::certificate::Claim;
use crate::sleec::spec::RuleId;
use crate::sleec::trace::{Ending, Trace};

/// A trace with more states and events is worth a look at what else fires in it.
const LARGE: usize = 32;

/// What a check asks of its subject.
pub(crate) struct Question {
    pub goal: Goal<'static>,
    pub scope: Scope<'static>,
    /// The subject's own rule, if the trace has to obey it. It is left out of the cause.
    pub itself: Option<RuleId>,
    pub a_trace_is_an_issue: bool,
    /// What holds if there is no trace.
    pub claim: Claim,
}

impl Question {
    /// `None` for the situational check, which asks many.
    pub fn of(Subject { check, index }: Subject) -> Option<Question> {
        let rule = RuleId::new(index);
        let of_all = |goal, claim| Question {
            goal,
            scope: Scope::ALL,
            itself: None,
            a_trace_is_an_issue: false,
            claim,
        };
        Some(match check {
            Check::Vacuous => {
                Question { itself: Some(rule), ..of_all(Goal::Fire(rule), Claim::Vacuous(rule)) }
            }
            Check::Redundancy => Question {
                scope: Scope::AllBut(Some(rule)),
                ..of_all(Goal::Break(rule), Claim::Redundant(rule))
            },
            Check::Restrictiveness => of_all(Goal::ShowPurpose(index), Claim::Blocked(index)),
            Check::Insufficiency => Question {
                a_trace_is_an_issue: true,
                ..of_all(Goal::ShowConcern(index), Claim::Prevented(index))
            },
            Check::Situational => return None,
        })
    }
}

impl Engine<'_> {
    pub(super) fn decide(&self, subject: Subject, question: &Question) -> Finding {
        self.decide_after(&mut FxHashSet::default(), subject, question)
    }

    /// `fired` are rules that are known to fire in a trace that obeys all. It may add to them.
    pub(super) fn decide_after(
        &self,
        fired: &mut FxHashSet<RuleId>,
        subject: Subject,
        question: &Question,
    ) -> Finding {
        let &Question { goal, scope, itself, a_trace_is_an_issue, ref claim } = question;
        let finding = |is_issue| {
            let verdict = if is_issue { Verdict::Issue } else { Verdict::Ok };
            Finding { basis: Some(Basis::Replay), ..Finding::bare(subject, verdict) }
        };
        // A guard is not meant to fire. The empty trace is one that obeys it.
        if itself.is_some_and(|rule| self.spec[rule].is_guard() || fired.contains(&rule)) {
            return finding(false);
        }
        let is_wanted = a_trace_is_an_issue || self.settings.witnesses;
        match self.answer(goal, scope, &[], is_wanted) {
            Err(why) => Finding::bare(subject, Verdict::Unknown(why)),
            Ok(Reply::Trace(trace)) => {
                if itself.is_some()
                    && !is_wanted
                    && self.settings.may_guess()
                    && trace.volume() > LARGE
                {
                    fired.extend(self.fired_in(&trace));
                }
                let trace = is_wanted.then(|| self.smallest(trace, goal, scope, &[]));
                let more = trace.as_ref().map(|first| self.more_traces(first, goal, scope));
                let more_traces = more.unwrap_or_default();
                Finding { trace, more_traces, ..finding(a_trace_is_an_issue) }
            }
            Ok(Reply::NoTrace(refutation)) => {
                if let Claim::Redundant(rule) = *claim {
                    match self.matters_to_lower_rules(rule) {
                        Ok(false) => {}
                        Ok(true) => return finding(false),
                        Err(why) => return Finding::bare(subject, Verdict::Unknown(why)),
                    }
                }
                // If relations alone prevent a concern, that is the cause to tell.
                let by_relations = (a_trace_is_an_issue && !self.spec.relations.is_empty())
                    .then(|| self.ask(goal, Scope::Rules(&[])));
                let refutation = match by_relations {
                    Some(Ok(Reply::NoTrace(by_relations))) => by_relations,
                    _ => refutation,
                };
                let mut minimised = self.minimise(goal, refutation, itself.as_slice());
                minimised.cause.rules.retain(|&rule| Some(rule) != itself);
                match self.certificate(claim.clone(), &minimised.refutation) {
                    Ok(certificate) => Finding {
                        basis: Some(Basis::of_refutation(certificate.is_some())),
                        cause: Some(minimised.cause),
                        certificate,
                        ..finding(!a_trace_is_an_issue)
                    },
                    Err(why) => Finding::bare(subject, Verdict::Unknown(why)),
                }
            }
        }
    }

    /// It leaves out triggers that read the past, since the trace may lack rounds that repeat.
    fn fired_in(&self, trace: &Trace) -> Vec<RuleId> {
        let replay = self.replayer.replay(trace, Ending::Closed);
        let reads_the_past =
            |it: RuleId| self.spec[it].trigger.condition.iter().any(|it| it.reads_the_past());
        let fired = replay.rules_in_play().filter(|&it| !reads_the_past(it) && replay.fires(it));
        Some(fired.collect()).filter(|_| !replay.reader.overflowed()).unwrap_or_default()
    }
}
