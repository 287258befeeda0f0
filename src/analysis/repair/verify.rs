//! Reads and checks a patched text, and compares its findings with those of the original.

use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Problem;
use crate::analysis::checks::{
    self, Check, Control, Finding, Findings, Settings, Subject, Verdict,
};
use crate::analysis::explain::English;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording::list;
use crate::sleec::spec::{Fact, RuleId, Spec};

/// A patched file with the results of all five checks.
pub(super) struct Trial {
    pub spec: Spec,
    pub findings: Findings,
    /// Its problems that the file did not have.
    pub new: Vec<Problem>,
    /// A rule of the original that it no longer has.
    removed: Option<RuleId>,
}

/// Why a draft is no repair, as the end of "a patch was tried, but …".
pub(super) type Obstacle = String;

pub(super) struct Verifier<'j> {
    /// The specification before any patch.
    pub original: &'j Spec,
    english: English<'j>,
    settings: Settings,
    pub control: Control<'j>,
    before: FxHashMap<Subject, &'j Finding>,
    /// The original's conflicts, each with whether a comment allows it.
    conflicts: FxHashMap<&'j [RuleId], bool>,
    /// How many warnings the file has from reading it, and from the solver.
    warnings: [usize; 2],
}

/// A removal may leave a definition unused, and mending a finding leaves its allow without use.
/// A trial does not play the game, so its warning is left out too.
fn count_warnings<'d>(all: impl IntoIterator<Item = &'d Diagnostic>) -> usize {
    all.into_iter()
        .filter(|it| {
            !matches!(it.code, Code::UnusedDefinition | Code::UnusedAllow | Code::Unrealizable)
        })
        .count()
}

/// No trace can break the rule, whatever the others say.
fn is_unbreakable(finding: &Finding) -> bool {
    finding.subject.check == Check::Redundancy
        && finding.cause.as_ref().is_some_and(|it| it.rules.is_empty())
}

/// The place that a rule of a patched text has in the original. A new rule's is past the end.
fn original_rule(rule: RuleId, removed: Option<RuleId>) -> RuleId {
    RuleId::new(rule.index() + usize::from(removed.is_some_and(|it| it <= rule)))
}

fn original_subject(subject: Subject, removed: Option<RuleId>) -> Subject {
    let index = subject.rule().map_or(subject.index, |it| original_rule(it, removed).index());
    Subject { index, ..subject }
}

impl<'j> Verifier<'j> {
    pub fn new(
        spec: &'j Spec,
        findings: &'j Findings,
        settings: &Settings,
        cancelled: &'j AtomicBool,
    ) -> Self {
        let settings = Settings { witnesses: false, examples: 1, game: None, ..*settings };
        let read = spec.load_changed(spec.source.text()).linted();
        let conflicts = findings.conflicts.iter();
        Verifier {
            original: spec,
            english: English::new(spec),
            settings,
            control: Control { cancelled, ..Control::default() },
            before: findings.results.iter().map(|finding| (finding.subject, finding)).collect(),
            conflicts: conflicts.map(|it| (&it.cause.rules[..], it.allowed.is_some())).collect(),
            warnings: [count_warnings(&read.diagnostics), count_warnings(&findings.warnings)],
        }
    }

    fn run(&self, spec: &Spec, subjects: &[Subject], warnings: bool) -> Findings {
        checks::run(spec, subjects, &Settings { warnings, ..self.settings }, self.control)
    }

    /// Checks that the problem is gone from a text, and lists any new ones. `removed` is a rule
    /// that the text no longer has. New rules must stand last.
    pub fn try_out(
        &self,
        text: &str,
        problem: &Problem,
        removed: Option<RuleId>,
    ) -> Result<Trial, Obstacle> {
        let loaded = self.original.load_changed(text).linted();
        let is_clean = count_warnings(&loaded.diagnostics) <= self.warnings[0];
        let spec = loaded.spec.filter(|_| is_clean).ok_or("the file would not read cleanly")?;
        let old = |rule| original_rule(rule, removed);
        if removed.is_some() && !self.keeps_priorities(&spec, removed) {
            return Err("it would change which of the other rules give way".to_owned());
        }
        let as_before = |subject| original_subject(subject, removed);
        let all = Subject::all(&spec);
        let remains = || Err("the finding would remain".to_owned());
        // One query rules out most drafts.
        if let Some(&subject) = all.iter().find(|&&it| Problem::Issue(as_before(it)) == *problem) {
            if self.run(&spec, &[subject], false).results[0].verdict != Verdict::Ok {
                return remains();
            }
            if subject.check == Check::Insufficiency && self.outlaws_trigger(&spec, subject.index) {
                return Err("it would outlaw the concern's trigger".to_owned());
            }
        }
        let (findings, mut new) = (self.run(&spec, &all, self.settings.warnings), Vec::new());
        if count_warnings(&findings.warnings) > self.warnings[1] {
            return Err("it would bring a new warning".to_owned());
        }
        let hides = || Err("a comment would come to hide another finding".to_owned());
        for conflict in &findings.conflicts {
            let rules = conflict.cause.rules.iter().map(|&rule| old(rule)).collect_vec();
            if matches!(problem, Problem::Conflict(own) if *own == rules) {
                return remains();
            }
            match self.conflicts.get(&rules[..]) {
                None => new.push(Problem::Conflict(conflict.cause.rules.clone())),
                Some(false) if conflict.allowed.is_some() => return hides(),
                Some(_) => {}
            }
        }
        for finding in &findings.results {
            let (subject, before) = (finding.subject, self.before.get(&as_before(finding.subject)));
            let name = || self.name(as_before(subject));
            match (finding.verdict, before.map(|before| before.verdict)) {
                (Verdict::Unknown(_), Some(Verdict::Unknown(_)))
                    if subject.check != problem.check() => {}
                (Verdict::Unknown(_), _) => {
                    return Err(format!("a verdict on {} would be unknown", name()));
                }
                _ if is_unbreakable(finding) && !before.is_some_and(|it| is_unbreakable(it)) => {
                    return Err(format!("{} would ask nothing any more", name()));
                }
                _ if matches!(subject.check, Check::Situational | Check::Redundancy) => {}
                _ if finding.allowed.is_some() && before.is_some_and(|it| it.is_open()) => {
                    return hides();
                }
                (Verdict::Issue, before) if before != Some(Verdict::Issue) => {
                    new.push(Problem::Issue(subject))
                }
                _ => {}
            }
        }
        Ok(Trial { spec, findings, new, removed })
    }

    /// Whether each rule that is left after a removal may give way to the same others as before.
    fn keeps_priorities(&self, spec: &Spec, removed: Option<RuleId>) -> bool {
        spec.rule_ids().all(|rule| {
            let before = self.original[original_rule(rule, removed)].norm.obstacles();
            let after = spec[rule].norm.obstacles().map(|it| original_rule(it.rule, removed));
            before.map(|it| it.rule).filter(|&it| Some(it) != removed).eq(after)
        })
    }

    /// Whether a concern with a response can now not even start, although it could before.
    fn outlaws_trigger(&self, spec: &Spec, concern: usize) -> bool {
        let facts = &spec.concerns[concern].facts;
        let can_fire =
            |it: &Fact| checks::can_fire(spec, &it.trigger, &self.settings, self.control);
        facts.iter().any(|fact| !fact.parts.is_empty()) && !facts.iter().all(can_fire)
    }

    /// Describes the first of a trial's new problems, if it has any.
    pub fn obstacle(&self, trial: &Trial) -> Option<Obstacle> {
        Some(match trial.new.first()? {
            Problem::Conflict(rules) => {
                let names =
                    rules.iter().map(|&it| self.rule_name(original_rule(it, trial.removed)));
                format!("{} would conflict", list(names.dedup(), "and"))
            }
            Problem::Issue(subject) => {
                let name = self.name(original_subject(*subject, trial.removed));
                match subject.check {
                    Check::Restrictiveness => format!("it would block purpose {name}"),
                    Check::Insufficiency => format!("it would raise concern {name}"),
                    _ => format!("{name} could never fire"),
                }
            }
        })
    }

    fn name(&self, subject: Subject) -> String {
        match subject.rule() {
            Some(rule) => self.rule_name(rule),
            None => self.english.name(subject.item(self.original)),
        }
    }

    /// Nobody sees a draft that failed, so an obstacle uses only the original's names and lines.
    fn rule_name(&self, rule: RuleId) -> String {
        match rule.index() < self.original.rules.len() {
            true => self.english.rule_name(rule),
            false => "a new rule against the concern".to_owned(),
        }
    }
}
