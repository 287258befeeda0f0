//! Chooses which findings to report: each cause once, and none that merely follows from another.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diagnosis, Explainer, Kind};
use crate::analysis::checks::{Cause, Check, Finding, Findings, Verdict};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;
use crate::base::wording::list;
use crate::sleec::spec::{DECLARE_DECIMAL, ONLY_WHOLE, RelationId, RuleId};

/// How much to tell beyond the issues and the unknown verdicts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Detail {
    /// Whether to show the cause of each concern that is prevented.
    pub prevented_concerns: bool,
    /// Whether to show each unused definition at its place, and not all of them in one list.
    pub every_warning: bool,
    /// Whether to tell each conflict, and not only one of each [family](super::family).
    pub every_conflict: bool,
}

/// An issue that rests on there being no trace.
#[derive(Clone, Copy)]
pub(super) struct Refuted<'f> {
    pub finding: &'f Finding,
    pub cause: &'f Cause,
}

impl<'f> Refuted<'f> {
    /// Groups the issues that blame the same rules and relations, in the order of each group's
    /// first. An issue that blames no rule is a group by itself.
    pub fn grouped(all: &[Self], blamed: impl Fn(&Self) -> Vec<RuleId>) -> Vec<Vec<Self>> {
        let mut places: FxHashMap<(Vec<RuleId>, &[RelationId]), usize> = FxHashMap::default();
        let mut groups: Vec<Vec<Self>> = Vec::new();
        for refuted in all {
            let rules = blamed(refuted);
            let place = match rules.is_empty() {
                true => groups.len(),
                false => *places.entry((rules, &refuted.cause.relations)).or_insert(groups.len()),
            };
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(*refuted);
        }
        groups
    }
}

impl Explainer<'_> {
    /// The diagnoses of all findings, check by check, and in file order within a check, except
    /// that forced conflicts come first and avoidable ones last.
    pub fn diagnoses(&self, findings: &Findings, detail: Detail) -> Vec<Diagnosis> {
        if findings.is_game_alone {
            return self.game(findings, detail);
        }
        let of = |check| findings.results.iter().filter(move |it| it.subject.check == check);
        let refuted = |check| {
            let issues = of(check).filter(|finding| finding.is_open());
            issues.filter_map(|finding| Some(Refuted { finding, cause: finding.cause.as_ref()? }))
        };
        let never_fire: FxHashSet<_> =
            refuted(Check::Vacuous).filter_map(|it| it.finding.subject.rule()).collect();
        let impossible = refuted(Check::Vacuous).chain(refuted(Check::Restrictiveness));
        let impossible =
            Refuted::grouped(&impossible.collect_vec(), |it| self.culprits(it.finding, it.cause));

        let mut told = Vec::new();
        for &check in Check::ALL {
            let groups = impossible.par_iter().filter(|it| it[0].finding.subject.check == check);
            told.par_extend(groups.map(|group| self.impossible(group)));
            if check == Check::Situational {
                let conflicts = (findings.conflicts.iter().enumerate())
                    .filter(|(_, it)| it.allowed.is_none())
                    .filter(|(_, it)| !it.cause.rules.iter().any(|rule| never_fire.contains(rule)))
                    .sorted_by_key(|(_, it)| (it.is_forced != Some(true), it.is_forced.is_some()))
                    .collect_vec();
                let families = self.families(conflicts, detail).into_par_iter();
                told.par_extend(
                    families.map(|it| self.family(&it, findings.realizability.as_ref())),
                );
                told.extend(self.cores(findings, Kind::Warning));
            } else if check == Check::Redundancy {
                let can_fire =
                    |it: &Refuted| !never_fire.contains(&RuleId::new(it.finding.subject.index));
                told.extend(
                    self.redundancies(&refuted(check).filter(can_fire).collect_vec(), &never_fire),
                );
            }
            let (left, others): (Vec<_>, Vec<_>) = of(check)
                .partition(|it| matches!(it.verdict, Verdict::Unknown(why) if why.is_end_of_run()));
            told.par_extend(others.par_iter().filter_map(|it| self.on_its_own(it, detail)));
            told.extend(self.left_undecided(&left));
        }
        told
    }

    /// Rules that can never fire, and then purposes that are blocked, all for one cause.
    fn impossible(&self, group: &[Refuted]) -> Diagnosis {
        let (rules, purposes): (Vec<Refuted>, Vec<Refuted>) =
            group.iter().partition(|it| it.finding.subject.check == Check::Vacuous);
        let names = |group: &[Refuted]| {
            let items = group.iter().map(|it| it.finding.subject.item(self.spec));
            list(items.map(|item| self.english.name(item)), "and")
        };
        let noun = if purposes.len() == 1 { "purpose" } else { "purposes" };
        // A rule that is itself to blame tells the story best.
        let is_bystander =
            |it: &Refuted| self.culprits(it.finding, it.cause).len() == it.cause.rules.len();
        let group = group.iter().copied().sorted_by_key(is_bystander).collect_vec();
        let Refuted { finding, cause } = group[0];
        let title = if finding.rests_on_whole_numbers && group.len() == 1 {
            match rules.is_empty() {
                true => format!("purpose {} can never happen, but {ONLY_WHOLE}", names(&purposes)),
                false => format!("{} can never fire, but {ONLY_WHOLE}", names(&rules)),
            }
        } else if rules.is_empty() {
            format!("the rules block {noun} {}", names(&purposes))
        } else if self.culprits(finding, cause).is_empty() {
            format!("{} can never fire", names(&rules))
        } else {
            format!("{} can never fire without a rule being broken", names(&rules))
        };
        let story = self.story(finding).unwrap_or_default();
        let mut diagnosis = Diagnosis::issue(finding.subject.check, title, story);
        self.mark_group(&mut diagnosis, &group);
        if finding.rests_on_whole_numbers {
            diagnosis.help(DECLARE_DECIMAL);
        }
        diagnosis.issues = vec![Check::Restrictiveness; purposes.len()];
        if !rules.is_empty() {
            diagnosis.issues.push(Check::Vacuous);
            let ids = rules.iter().filter_map(|it| it.finding.subject.rule());
            for guard in ids.filter_map(|rule| self.spec[rule].as_guard(self.spec)) {
                diagnosis.help(format!(
                    "to say that the event must not happen then, write a guard: `{guard}`"
                ));
            }
            if !purposes.is_empty() {
                diagnosis.note(format!("the same cause blocks {noun} {}", names(&purposes)));
            }
        }
        diagnosis
    }

    pub(super) fn mark_group(&self, diagnosis: &mut Diagnosis, group: &[Refuted]) {
        for Refuted { finding, cause } in group {
            diagnosis.subjects.push(finding.subject);
            let certificate = finding.certificate.as_deref();
            self.mark_clauses(diagnosis, Some(finding.subject), cause, certificate);
        }
    }
}

/// The errors, and the warnings that no comment allows. Drafts often have dozens of unused
/// definitions, which would drown the findings, so those become one list.
pub(crate) fn diagnostics<'d>(
    all: impl Iterator<Item = &'d Diagnostic>,
    source: &Source,
    detail: Detail,
) -> Vec<Diagnosis> {
    // The warning about a core is told in full among the findings.
    let open = all.filter(|it| it.allowed.is_none() && it.code != Code::Unrealizable).collect_vec();
    let is_unused = |it: &&&Diagnostic| it.code == Code::UnusedDefinition;
    let unused = open.iter().filter(is_unused).map(|it| source.slice(it.span)).collect_vec();
    if detail.every_warning || unused.len() < 2 {
        return open.into_iter().map(Diagnosis::from).collect();
    }
    let mut is_listed = false;
    let told = open.iter().filter_map(|diagnostic| {
        let mut diagnosis = Diagnosis::from(*diagnostic);
        if is_unused(&diagnostic) {
            (!std::mem::replace(&mut is_listed, true)).then_some(())?;
            diagnosis.title = format!("{} definitions are never used", unused.len());
            diagnosis.story = format!("They are {}.", list(&unused, "and"));
            diagnosis.remarks.clear();
            diagnosis.help("rules about them may be missing; `wfcheck lint` shows each");
        }
        Some(diagnosis)
    });
    told.collect()
}
