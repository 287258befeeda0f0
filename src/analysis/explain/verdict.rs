//! The diagnoses that stand alone: raised and prevented concerns, witnesses, and unknown verdicts.

use itertools::Itertools;

use super::game::long_list;
use super::priority::GivingWay;
use super::{Detail, Diagnosis, Explainer, Kind};
use crate::analysis::checks::{Check, Finding, Subject, Verdict};
use crate::base::unknown::Undecided;
use crate::base::wording::list;
use crate::sleec::spec::RuleId;
use crate::sleec::trace::{Ending, Trace};

impl Explainer<'_> {
    /// The sentences for one finding, if it has a cause or is a raised concern.
    pub fn story(&self, finding: &Finding) -> Option<String> {
        let Finding { subject, cause, certificate, .. } = finding;
        let story = match (subject.rule(), subject.behaviour(self.spec), cause) {
            (Some(rule), _, Some(cause)) if subject.check == Check::Vacuous => {
                self.why_vacuous(rule, finding, cause)
            }
            (Some(rule), _, Some(cause)) => self.why_redundant(&[rule], cause),
            (_, Some(it), Some(cause)) => self.why_impossible(it, certificate.as_deref(), cause),
            (_, Some(concern), None) if finding.verdict == Verdict::Issue => {
                let what = self.english.behaviour(concern);
                let why = finding.trace.iter().filter_map(|it| self.priority_at_work(*subject, it));
                format!("With every rule obeyed, it can be that {what}.{}", why.format(""))
            }
            _ => return None,
        };
        let rules = cause.as_ref().map(|_| finding.with_cause()).unwrap_or_default();
        let story = story
            + &self.priorities_of(&rules, certificate.as_deref())
            + self.calendar_of_finding(finding).note();
        Some(match finding.rests_on_whole_numbers {
            true => {
                story
                    + " It could be if numeric measures had fractions, but they are whole numbers."
            }
            false => story,
        })
    }

    /// For a concern whose example would break a rule, were it not for a priority.
    fn priority_at_work(&self, concern: Subject, trace: &Trace) -> Option<String> {
        let all = GivingWay::all(&self.replayer.replay(trace, Ending::Closed));
        let relevance = (!all.is_empty()).then(|| self.relevance_to_subject(concern, trace))?;
        let bearing = all.iter().filter(|it| relevance.holds(it));
        let told = list(bearing.map(|it| self.gives_way(it)).unique(), "and");
        (!told.is_empty()).then(|| format!(" In the example, that is only because {told}."))
    }

    pub(super) fn on_its_own(&self, finding: &Finding, detail: Detail) -> Option<Diagnosis> {
        let Finding { subject, cause, certificate, trace, verdict, .. } = finding;
        let (check, item) = (subject.check, subject.item(self.spec));
        let name = || self.english.name(item);
        let told = |kind, title, label| Diagnosis {
            marks: vec![self.mark(item, item.name_span, label, true)],
            subjects: vec![*subject],
            ..Diagnosis::new(kind, check.name(), title, self.story(finding).unwrap_or_default())
        };
        let mut near_rules = Vec::new();
        let mut diagnosis = match (*verdict, cause, trace) {
            (Verdict::Unknown(why), ..) => {
                let title = format!("could not decide whether {}", ok_headline(check, &name()));
                let mut diagnosis = Diagnosis { code: "unknown", ..told(Kind::Unknown, title, "") };
                diagnosis.advise(why);
                diagnosis
            }
            (Verdict::Issue, _, Some(trace)) if finding.is_open() => {
                let title = format!("the rules allow concern {}", name());
                let mut diagnosis = told(Kind::Issue, title, "can still happen");
                diagnosis.issues.push(check);
                near_rules = self.add_near_misses(&mut diagnosis, subject.index, trace);
                diagnosis
            }
            (Verdict::Ok, Some(cause), _) if detail.prevented_concerns => {
                let mut diagnosis = told(Kind::Ok, ok_headline(check, &name()), "");
                diagnosis.marks.clear();
                self.mark_clauses(&mut diagnosis, Some(*subject), cause, certificate.as_deref());
                diagnosis
            }
            (Verdict::Ok, _, Some(_)) => told(Kind::Ok, ok_headline(check, &name()), ""),
            _ => return None,
        };
        let examples = trace.iter().chain(&finding.more_traces).collect_vec();
        let timeline = |heading, trace| {
            let mut relevance = self.relevance_to_subject(*subject, trace);
            let replay = self.replayer.replay(trace, Ending::Closed);
            near_rules.iter().for_each(|&rule| relevance.add_excuses(rule, &replay));
            relevance.tell_apart(&replay, &examples);
            self.timeline(heading, trace, Ending::Closed, &relevance)
        };
        diagnosis.timeline = trace.as_ref().map(|trace| timeline(heading(check), trace));
        diagnosis.more_timelines =
            finding.more_traces.iter().map(|it| timeline("so does this", it)).collect();
        Some(diagnosis)
    }

    /// All that one check had not decided when the run ended.
    pub(super) fn left_undecided(&self, left: &[&Finding]) -> Option<Diagnosis> {
        let first = self.on_its_own(left.first()?, Detail::default())?;
        if left.len() == 1 {
            return Some(first);
        }
        let names = left.iter().map(|it| it.subject.item(self.spec).name.as_str()).collect_vec();
        let (check, items) = (left[0].subject.check.name(), left.len());
        Some(Diagnosis {
            title: format!("the {check} check was not finished for {items} items"),
            story: format!("They are {}.", long_list(&names)),
            subjects: left.iter().map(|it| it.subject).collect(),
            ..first
        })
    }

    /// Adds a concern's near misses to its diagnosis, and returns their rules.
    fn add_near_misses(
        &self,
        diagnosis: &mut Diagnosis,
        concern: usize,
        trace: &Trace,
    ) -> Vec<RuleId> {
        let misses = self.near_misses(concern, trace);
        for miss in &misses {
            if let Some((rule, span)) = miss.place {
                let label = miss.gap.label();
                diagnosis.add_rules([rule]);
                diagnosis.marks.push(self.mark(&self.spec[rule].item, span, label, false));
            }
        }
        let reasons = misses.iter().map(|miss| format!("\n- {}", miss.message)).join("");
        if !reasons.is_empty() {
            diagnosis.note(format!("why the rules let it happen:{reasons}"));
        }
        misses.iter().filter_map(|miss| Some(miss.place?.0)).collect()
    }
}

/// An issue of these items, in a few words.
pub(crate) fn headline(check: Check, names: &str) -> String {
    match check {
        Check::Vacuous => format!("{names} can never fire"),
        Check::Situational => format!("the conflict of {names}"),
        Check::Redundancy => format!("{names} is redundant"),
        Check::Restrictiveness => format!("the rules block purpose {names}"),
        Check::Insufficiency => format!("the rules allow concern {names}"),
    }
}

fn ok_headline(check: Check, name: &str) -> String {
    match check {
        Check::Vacuous => format!("{name} can fire with every rule obeyed"),
        Check::Situational => format!("{name} is free of situational conflicts"),
        Check::Redundancy => format!("{name} adds something to the other rules"),
        Check::Restrictiveness => format!("the rules allow purpose {name}"),
        Check::Insufficiency => format!("the rules prevent concern {name}"),
    }
}

fn heading(check: Check) -> &'static str {
    match check {
        Check::Vacuous | Check::Situational => "this obeys every rule and fires it",
        Check::Redundancy => "this obeys the other rules and breaks it",
        Check::Restrictiveness => "this obeys every rule and shows the purpose",
        Check::Insufficiency => "this obeys every rule and shows the concern",
    }
}

impl Diagnosis {
    /// Says why a search gave no answer, and what may get one.
    pub fn advise(&mut self, why: Undecided) {
        let (note, help) = match why {
            Undecided::Bound => (
                "the search reached its bound on the size of a trace",
                "run again with a larger `--bound`",
            ),
            Undecided::Timeout => {
                ("the search ran out of time", "run again with a longer `--timeout`")
            }
            Undecided::MaxTime => {
                ("the run reached its time limit", "run again with a longer `--max-time`")
            }
            Undecided::Cancelled => ("the run was cancelled", "run again"),
            Undecided::Solver => (
                "the solver gave up",
                "try smaller numbers, or one value in place of a product of two",
            ),
            Undecided::NoZ3 => (
                "the query needs Z3, which this build lacks",
                "the installed wfcheck has Z3, and can decide it",
            ),
            Undecided::Internal => (
                "the search gave an answer that failed its own check, which is a fault in wfcheck",
                "please report it with this file; `--no-shortcuts` may give a verdict meanwhile",
            ),
        };
        self.note(note);
        self.help(help);
    }
}
