//! Reads a patched text, and checks it wherever the patch can make a difference.

use std::cell::Cell;

use itertools::Itertools;

use super::change::Change;
use super::draft::{Draft, Kind};
use super::edit;
use super::problem::Problem;
use super::trial::{Obstacle, Trial, Verifier, WORK_FOR_AN_ITEM, require};
use crate::analysis::checks::{
    self, Allowance, Before, Check, Conflict, Finding, Findings, Recheck, Shield, Subject, Verdict,
};
use crate::base::diagnostic::Code;
use crate::sleec::spec::{Fact, Loaded, Rule, RuleId, Spec};

const REMAINS: &str = "the finding would remain";

/// A removal may leave a definition unused, and mending a finding leaves its allow without use. Words
/// that a patch copies bring their warnings along, so a message counts only once.
fn warnings(loaded: &Loaded) -> impl Iterator<Item = &str> {
    let all = loaded.diagnostics.iter();
    all.filter(|it| !matches!(it.code, Code::UnusedDefinition | Code::UnusedAllow))
        .map(|it| &*it.message)
}

fn count_warnings(recheck: &Recheck, rule: &Rule) -> usize {
    recheck.count_warnings(&rule.trigger, rule.norm.response().map_or(&[], std::slice::from_ref))
}

/// Each allow comment, with the first word of its item.
fn allows(spec: &Spec) -> impl Iterator<Item = (&str, Option<&str>)> {
    let slice = |span| spec.source.slice(span);
    spec.allows.iter().map(move |it| (slice(it.span), slice(it.item).split_whitespace().next()))
}

/// No trace can break the rule, whatever the others say.
fn is_unbreakable(finding: &Finding) -> bool {
    finding.subject.check == Check::Redundancy
        && finding.cause.as_ref().is_some_and(|it| it.rules.is_empty())
}

impl Verifier<'_> {
    /// Applies a draft to the original, or as a further step to an `earlier` trial. It adds to `work`.
    pub fn try_out(
        &self,
        earlier: Option<&Trial>,
        step: &Draft,
        problem: &Problem,
        work: &Cell<u64>,
    ) -> Result<Trial, Obstacle> {
        let is_allowed = !(self.brief.is_portable && step.uses_own_syntax);
        require(is_allowed, "a patch would need syntax that LEGOS-SLEEC lacks")?;
        let items = self.original.rules.len() + self.original.events.len();
        work.set(work.get() + WORK_FOR_AN_ITEM * items as u64);
        let loaded = edit::read(earlier.map_or(self.brief.loaded, |it| &it.loaded), &step.edits);
        // Only a new event, or a duty on the environment, can bring a warning about the whole file.
        let may_warn = step.kind >= Kind::Fallback || problem.check() == Check::Insufficiency;
        let loaded = if may_warn { loaded.linted() } else { loaded };
        let draft = earlier.map_or_else(|| step.clone(), |it| it.draft.clone().followed_by(step));
        let is_clean = warnings(&loaded).all(|it| warnings(self.brief.loaded).contains(&it));
        let Some(spec) = loaded.spec.as_ref().filter(|_| is_clean) else {
            return Err(Obstacle::Fault("the file would not read cleanly".to_owned()));
        };
        let change =
            Change::new(self.original, spec, draft.rule.filter(|_| draft.kind == Kind::Removal));
        self.respects_protection(&change, &draft)?;
        let keeps_priorities = change.removed.is_none() || change.lowered.is_empty();
        require(keeps_priorities, "it would change which of the other rules give way")?;
        let stays = |allow| allows(self.original).contains(&allow);
        require(allows(spec).all(stays), "a comment would come to hide another finding")?;
        let triggers = change.triggers(self.original, spec);
        let (outcome, spent) =
            checks::recheck(spec, &triggers, &self.settings, self.control, |recheck| {
                let only_relaxes =
                    draft.only_relaxes && change.dependent.is_empty() && !change.moves_an_event;
                Examination {
                    verifier: self,
                    recheck,
                    spec,
                    change: &change,
                    problem,
                    only_relaxes,
                }
                .run(&draft, step)
            });
        work.set(work.get() + spent);
        let (new, findings, idle) = outcome?;
        let idle =
            earlier.into_iter().flat_map(|it| &it.idle).copied().chain(idle).unique().collect();
        Ok(Trial { draft, loaded, change, new, findings, idle })
    }

    fn respects_protection(&self, change: &Change, draft: &Draft) -> Result<(), Obstacle> {
        // A higher rule that asks more may stand in the way more often.
        let dependent = change.dependent.iter().filter(|_| !draft.only_relaxes);
        let touched = change.edited.iter().chain(&change.lowered).chain(dependent);
        let mut touched = touched.map(|&it| change.old(it)).chain(change.removed);
        match touched.find(|it| self.brief.protected.contains(it)) {
            Some(rule) => Err(Obstacle::RuledOut(format!("{} is protected", self.rule_name(rule)))),
            None => Ok(()),
        }
    }
}

/// The questions about one patched text.
struct Examination<'x, 'r, 'e> {
    verifier: &'x Verifier<'x>,
    recheck: &'x Recheck<'r, 'e>,
    spec: &'x Spec,
    change: &'x Change,
    problem: &'x Problem,
    /// Whether whatever obeyed all rules still does. Then no rule can have become vacuous, no purpose
    /// blocked, and no set of rules unrealizable.
    only_relaxes: bool,
}

impl Examination<'_, '_, '_> {
    /// The new problems with their findings, and the rules that have become idle. The cheapest
    /// questions come first.
    fn run(
        &self,
        draft: &Draft,
        step: &Draft,
    ) -> Result<(Vec<Problem>, Findings, Vec<RuleId>), Obstacle> {
        let subjects = Subject::all(self.spec);
        self.mends_the_issue(&subjects)?;
        let conflicts = self.new_conflicts()?;
        let (results, idle) = self.new_issues(subjects, step)?;
        self.adds_no_warning()?;
        let sets = conflicts.iter().map(|it| Problem::Conflict(it.cause.rules.clone()));
        let mut new = sets.chain(results.iter().map(|it| Problem::Issue(it.subject))).collect_vec();
        if new.is_empty() {
            new = self.new_cores()?;
        }
        if new.is_empty() {
            self.keeps_scenarios(draft)?;
        }
        Ok((new, Findings { results, conflicts, ..Findings::default() }, idle))
    }

    fn before(&self, subject: Subject) -> Option<&Finding> {
        self.verifier.before.get(&self.change.old_subject(subject)).copied()
    }

    fn unknown(&self, subject: Subject) -> Obstacle {
        let name = self.verifier.name(self.change.old_subject(subject));
        Obstacle::Fault(format!("a verdict on {name} would be unknown"))
    }

    fn mends_the_issue(&self, subjects: &[Subject]) -> Result<(), Obstacle> {
        let is_it = |it: &&Subject| Problem::Issue(self.change.old_subject(**it)) == *self.problem;
        let Some(&subject) = subjects.iter().find(is_it) else { return Ok(()) };
        require(self.recheck.decide(&[subject])[0].verdict == Verdict::Ok, REMAINS)?;
        let concern =
            subject.behaviour(self.spec).filter(|_| subject.check == Check::Insufficiency);
        let facts = concern.map_or(&[][..], |it| &it.facts);
        let can_start = facts.iter().all(|it| it.parts.is_empty())
            || facts.iter().all(|it: &Fact| self.recheck.can_fire(&it.trigger));
        require(can_start, "it would outlaw the concern's trigger")
    }

    fn new_conflicts(&self) -> Result<Vec<Conflict>, Obstacle> {
        let (findings, change) = (self.verifier.brief.findings, self.change);
        let own = if let Problem::Conflict(rules) = self.problem { &rules[..] } else { &[] };
        let old = findings.conflicts.iter().filter(|Conflict { cause, .. }| {
            cause.rules != own && change.removed.is_none_or(|gone| !cause.rules.contains(&gone))
        });
        let conflicts = old.map(|it| (change.now(&it.cause.rules), &it.situation)).collect();
        let own = change.now(own);
        let shields = findings.shields.iter().filter_map(|it| {
            let now = |rule| change.now(&[rule]).pop();
            Some(Shield { root: now(it.root)?, rule: it.rule.and_then(now) })
        });
        let cut_short = &change.now(&findings.cut_short);
        let before = Before { conflicts, suspects: &own, cut_short, shields: shields.collect() };
        let (conflicts, unknown) = self.recheck.conflicts(&change.rules(), before);
        require(conflicts.iter().all(|it| it.cause.rules != own), REMAINS)?;
        let subjects =
            unknown.iter().map(|it| Subject { check: Check::Situational, index: it.index() });
        let was_unknown =
            |it| self.before(it).is_some_and(|it| matches!(it.verdict, Verdict::Unknown(_)));
        subjects.filter(|&it| !was_unknown(it)).try_for_each(|it| Err(self.unknown(it)))?;
        Ok(conflicts)
    }

    /// A rule that has become redundant is no new issue, unless it asks nothing at all. That is
    /// accepted only of a priority, and gives an idle rule.
    fn new_issues(
        &self,
        mut subjects: Vec<Subject>,
        step: &Draft,
    ) -> Result<(Vec<Finding>, Vec<RuleId>), Obstacle> {
        let changed = self.change.rules();
        let touched =
            changed.iter().map(|&it| self.change.old(it)).chain(self.change.removed).collect_vec();
        subjects.retain(|&subject| {
            let before = self.before(subject);
            let was_ok = before.is_none_or(|it| it.verdict == Verdict::Ok);
            let cause = before.and_then(|it| it.cause.as_ref());
            match subject.check {
                Check::Situational => false,
                Check::Vacuous | Check::Restrictiveness => {
                    was_ok && !self.only_relaxes && self.recheck.may_affect(subject)
                }
                Check::Redundancy if subject.rule().is_some_and(|it| changed.contains(&it)) => {
                    before.is_none_or(|it| {
                        !matches!(it.verdict, Verdict::Unknown(_)) && !is_unbreakable(it)
                    })
                }
                Check::Redundancy => was_ok && self.recheck.may_affect(subject),
                Check::Insufficiency => {
                    was_ok && cause.is_none_or(|it| it.rules.iter().any(|it| touched.contains(it)))
                }
            }
        });
        let (mut issues, mut idle) = (Vec::new(), Vec::new());
        for finding in self.recheck.decide(&subjects) {
            match (finding.verdict, finding.subject.rule().filter(|_| is_unbreakable(&finding))) {
                (Verdict::Unknown(_), _) => return Err(self.unknown(finding.subject)),
                (_, Some(rule))
                    if step.kind == Kind::Priority
                        && self.problem.check() != Check::Insufficiency =>
                {
                    idle.push(rule);
                }
                (_, Some(rule)) => {
                    let name = self.verifier.rule_name(self.change.old(rule));
                    return Err(Obstacle::Fault(format!("{name} would ask nothing any more")));
                }
                (Verdict::Issue, _) if finding.subject.check != Check::Redundancy => {
                    issues.push(finding)
                }
                _ => {}
            }
        }
        Ok((issues, idle))
    }

    /// A patch may copy the conditions of the problem's items, and so the warnings about them.
    fn adds_no_warning(&self) -> Result<(), Obstacle> {
        let Verifier { original, settings, control, .. } = self.verifier;
        let before = |recheck: &Recheck| {
            let edited = self.change.edited.iter().map(|&it| self.change.old(it));
            let blamed = self.problem.cause(self.verifier.brief.findings).0.iter().copied();
            let rules =
                edited.chain(blamed).unique().filter_map(|it| original.rules.get(it.index()));
            let own =
                if let Problem::Issue(it) = self.problem { it.behaviour(original) } else { None };
            let facts = own.into_iter().flat_map(|it| &it.facts);
            let of_facts = facts.map(|it| recheck.count_warnings(&it.trigger, &it.parts));
            rules.map(|it| count_warnings(recheck, it)).chain(of_facts).sum::<usize>()
        };
        let now: usize =
            self.change.edited.iter().map(|&it| count_warnings(self.recheck, &self.spec[it])).sum();
        let is_no_more = || now <= checks::recheck(original, &[], settings, *control, before).0;
        require(now == 0 || is_no_more(), "it would bring a new warning")
    }

    /// A core that holds one which the file had, other than the problem, is not new. Rules for which
    /// the game was undecided are not played again.
    fn new_cores(&self) -> Result<Vec<Problem>, Obstacle> {
        const UNDECIDED: &str = "it could not be shown that the system can always obey";
        let Some(game) = &self.verifier.brief.findings.realizability else { return Ok(Vec::new()) };
        let own = if let Problem::Core(rules) = self.problem { &rules[..] } else { &[] };
        if !own.is_empty() {
            let among = self.change.now(own);
            let (cores, are_all) =
                self.recheck.cores(Some(&among), |_| true, Allowance::BESIDE_THE_CHECKS);
            require(cores.is_empty(), REMAINS)?;
            require(are_all, UNDECIDED)?;
        } else if self.only_relaxes {
            return Ok(Vec::new());
        }
        let (changed, undecided) = (self.change.rules(), self.change.now(&game.undecided));
        let is_wanted = |part: &[RuleId]| {
            (self.change.moves_an_event || part.iter().any(|it| changed.contains(it)))
                && part.iter().all(|it| undecided.binary_search(it).is_err())
        };
        let was_realizable = game.verdict == Verdict::Ok;
        let allowance =
            if was_realizable { Allowance::BESIDE_THE_CHECKS } else { Allowance::BRIEF };
        let (cores, are_all) = self.recheck.cores(None, is_wanted, allowance);
        require(are_all || !was_realizable || !cores.is_empty(), UNDECIDED)?;
        let known = game.cores.iter().filter(|it| it.rules != own).collect_vec();
        let is_new = |rules: &Vec<RuleId>| {
            let old = rules.iter().map(|&it| self.change.old(it)).collect_vec();
            !known.iter().any(|it| it.lies_within(&old))
        };
        Ok(cores.into_iter().map(|it| it.rules).filter(is_new).map(Problem::Core).collect())
    }

    fn keeps_scenarios(&self, draft: &Draft) -> Result<(), Obstacle> {
        let mut all = self
            .verifier
            .brief
            .kept
            .iter()
            .flat_map(|kept| kept.scenarios().map(move |it| (kept, it)));
        let Some((kept, scenario)) = all.find(|it| !self.recheck.keeps(it.1)) else {
            return Ok(());
        };
        let patch = match draft.rule.map(|it| self.verifier.rule_name(it)) {
            Some(name) if draft.kind == Kind::Priority => format!("letting {name} give way"),
            Some(name) => format!("a change to {name}"),
            None => "a new rule".to_owned(),
        };
        Err(Obstacle::RuledOut(format!("{patch} would break {}", kept.name(scenario))))
    }
}
