//! Asks the checks only those questions that a change to a few rules can have affected.
//!
//! A query reads only its slice. So a query whose slice holds no changed rule has the answer that it
//! had before.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::engine::{Engine, with_engine};
use super::exhaustive::Focus;
use super::findings::{Conflict, Core, Finding, Shield, Verdict};
use super::graph::Link;
use super::question::{Goal, Scope};
use super::settings::{Allowance, Control, Settings};
use super::single::Question;
use super::subject::{Check, Subject};
use crate::sleec::obligation::Node;
use crate::sleec::scenario::{Inquiry, Probe, Scenario};
use crate::sleec::spec::{EventId, Moment, RuleId, Spec, Trigger};
use crate::sleec::trace::Trace;

pub(crate) struct Recheck<'r, 'e> {
    engine: &'r Engine<'e>,
    /// The events that can set off a changed rule. `None` stands for all.
    sources: Option<FxHashSet<EventId>>,
    /// The rules with such an event, sorted.
    affected: Vec<RuleId>,
}

/// What the situational check found before the change, with the ids that the rules have now.
pub(crate) struct Before<'b> {
    /// The conflicts other than the suspects, each with its situation.
    pub conflicts: Vec<(Vec<RuleId>, &'b Trace)>,
    /// The rules of a conflict that may be gone. It is looked for in any case.
    pub suspects: &'b [RuleId],
    /// The complete search would give up on these rules again.
    pub cut_short: &'b [RuleId],
    pub shields: Vec<Shield>,
}

/// Does `work` on a changed specification, and gives with its result the [work] that it took.
/// `triggers` are those of the changed rules, as they were and as they are.
///
/// [work]: crate::base::budget::Counts::work
pub(crate) fn recheck<T>(
    spec: &Spec,
    triggers: &[&Trigger],
    settings: &Settings,
    control: Control,
    work: impl FnOnce(&Recheck) -> T,
) -> (T, u64) {
    with_engine(spec, settings, control, |engine| {
        let ties = &engine.formulas.translation.ties;
        let events: Option<Vec<_>> = triggers.iter().map(|it| it.event_id()).collect();
        // The search for a clash also takes in the rivals of its events.
        let sources = events.and_then(|it| engine.graph.leading_to(it)).map(|sources| {
            let rivals = sources.iter().flat_map(|&it| ties.rivals(it)).collect_vec();
            sources.into_iter().chain(rivals).collect()
        });
        let mut recheck = Recheck { engine, sources, affected: Vec::new() };
        let is_affected = |&rule: &RuleId| recheck.is_reached(&Link::Rule(rule).events(spec));
        recheck.affected = spec.rule_ids().filter(is_affected).collect();
        (work(&recheck), engine.effort.counts().work())
    })
}

impl Recheck<'_, '_> {
    fn is_reached(&self, events: &[EventId]) -> bool {
        self.sources.as_ref().is_none_or(|sources| events.iter().any(|it| sources.contains(it)))
    }

    pub fn may_affect(&self, subject: Subject) -> bool {
        match (subject.rule(), Question::of(subject)) {
            (None, Some(question)) => self.is_reached(&question.goal.events(self.engine.spec)),
            (rule, _) => rule.is_some_and(|it| self.affected.binary_search(&it).is_ok()),
        }
    }

    /// For any check but the situational one.
    pub fn decide(&self, subjects: &[Subject]) -> Vec<Finding> {
        let decide = |&it: &Subject| Some(self.engine.decide(it, &Question::of(it)?));
        subjects.par_iter().with_min_len(8).filter_map(decide).collect()
    }

    /// The conflicts that were not there before, or that the suspects still have, and the rules whose
    /// verdict the change may have left unknown.
    pub fn conflicts(&self, changed: &[RuleId], before: Before) -> (Vec<Conflict>, Vec<RuleId>) {
        let Before { conflicts: old, suspects, cut_short, shields } = before;
        let with_suspects =
            |rules: &[RuleId]| rules.iter().chain(suspects).copied().sorted().dedup().collect_vec();
        let (rules, changed) = (with_suspects(&self.affected), with_suspects(changed));
        let is_gone = |it: &Shield| match it.rule {
            Some(rule) => changed.contains(&rule),
            None => rules.binary_search(&it.root).is_ok(),
        };
        let unshielded =
            shields.into_iter().filter(is_gone).map(|it| it.root).sorted().collect_vec();
        let remains = |(rules, situation): &&(Vec<RuleId>, &Trace)| {
            Focus::is_crowded(cut_short)
                || rules.iter().all(|it| !changed.contains(it))
                || self.engine.is_situation(situation)
                    && matches!(self.engine.refute_continuations(situation, rules), Ok(Some(_)))
        };
        let known = old.iter().filter(remains).map(|it| it.0.clone()).collect();
        let is_known: FxHashSet<_> = old.iter().map(|it| &it.0).collect();
        let focus =
            Focus { changed: &changed, unshielded: &unshielded, known, cut_short, suspects };
        let conflicts = self.engine.find_conflicts(Some(focus));
        let is_unknown = |rule: &RuleId| {
            let subject = Subject { check: Check::Situational, index: rule.index() };
            matches!(conflicts.finding(subject).verdict, Verdict::Unknown(_))
        };
        let unknown = self.engine.spec.rule_ids().filter(is_unknown).collect();
        let found = conflicts.found.into_iter().filter(|it| !is_known.contains(&it.cause.rules));
        (found.collect(), unknown)
    }

    /// The cores of each part of the game that `is_wanted`, and whether those are surely all.
    pub fn cores(
        &self,
        among: Option<&[RuleId]>,
        is_wanted: impl Fn(&[RuleId]) -> bool,
        allowance: Allowance,
    ) -> (Vec<Core>, bool) {
        self.engine.cores_of_parts(among, is_wanted, allowance)
    }

    /// Whether some trace is known to obey every rule and fire this trigger.
    pub fn can_fire(&self, trigger: &Trigger) -> bool {
        self.engine.is_reachable(Goal::Reach(&Moment::firing(trigger)), Scope::ALL) == Ok(true)
    }

    /// How many constant conditions and dead defeaters a rule or a fact has.
    pub fn count_warnings(&self, trigger: &Trigger, responses: &[Node]) -> usize {
        self.engine.condition_warnings(trigger, responses).len()
    }

    /// Whether a scenario that passed before the change is known to pass still.
    pub fn keeps(&self, scenario: &Scenario) -> bool {
        let duties = scenario.expectations.iter().map(|it| &it.duty);
        let mut probes = duties.map(|duty| Probe::Duty { duty, is_met: true });
        !probes.any(|probe| self.is_reached(&Inquiry { scenario, probe }.events(self.engine.spec)))
            || self.engine.test(scenario).passes()
    }
}
