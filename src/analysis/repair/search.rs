//! Tries drafts, the smallest first, until enough have been verified.

use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::concern::ConcernDrafter;
use super::draft::{Draft, Extent};
use super::edit::{self, Edit};
use super::give_way::{GiveWayDrafter, Side};
use super::removal;
use super::sleec::SleecWriter;
use super::verify::{Obstacle, Trial, Verifier};
use super::{Fix, Patch, Problem};
use crate::analysis::checks::{Check, Findings, Settings};
use crate::analysis::explain::{English, Explainer};
use crate::sleec::spec::{RuleId, Spec, Ties};

const MOST_PATCHES: usize = 3;
/// The most drafts that are tried for one finding, and for each conflict that a patch sets off.
const MOST_DRAFTS: usize = 16;
/// The most new conflicts that one patch goes on to mend.
const MOST_FOLLOW_UPS: usize = 8;

pub(super) struct Repairer<'m> {
    findings: &'m Findings,
    verifier: Verifier<'m>,
    /// For each rule in a group of rules that imply one another, the group's first and last rule.
    twins: FxHashMap<RuleId, (RuleId, RuleId)>,
}

impl<'m> Repairer<'m> {
    pub fn new(
        spec: &'m Spec,
        findings: &'m Findings,
        settings: &Settings,
        cancelled: &'m AtomicBool,
    ) -> Self {
        let redundant = findings.results.iter().filter(|it| it.subject.check == Check::Redundancy);
        let edges = redundant.filter_map(|it| it.subject.rule().zip(it.cause.as_ref()));
        let graph: DiGraphMap<_, ()> =
            edges.flat_map(|(rule, cause)| cause.rules.iter().map(move |&by| (rule, by))).collect();
        let twins = kosaraju_scc(&graph).into_iter().flat_map(|circle| {
            let ends = circle.iter().copied().minmax().into_option().filter(|_| circle.len() > 1);
            circle.into_iter().filter_map(move |rule| Some((rule, ends?)))
        });
        let verifier = Verifier::new(spec, findings, settings, cancelled);
        Repairer { findings, verifier, twins: twins.collect() }
    }

    pub fn fix(&self, problem: Problem) -> Fix {
        let spec = self.verifier.original;
        let mut waiting = self.drafts(spec, self.findings, &problem);
        let (mut found, mut obstacles): (Vec<(Draft, Patch)>, Vec<Obstacle>) = Default::default();
        // The stakeholders choose which rule gives way, so each gets one patch before any gets two.
        for wants_new_rule in [true, false] {
            waiting.retain(|draft| {
                let has_turn = !wants_new_rule || found.iter().all(|(it, _)| it.rule != draft.rule);
                // A duty is made optional only where nothing milder works.
                let is_needless = draft.extent >= Extent::NewFallback && !wants_new_rule;
                let holds = |(it, _): &(Draft, Patch)| {
                    it.edits.iter().all(|edit| draft.edits.contains(edit))
                };
                let is_needless = is_needless || found.iter().any(holds);
                if !has_turn
                    || is_needless
                    || found.len() == MOST_PATCHES
                    || self.verifier.control.cancelled.load(Ordering::Relaxed)
                {
                    return true;
                }
                match self.verify(draft, &problem) {
                    Ok((_, patch)) if found.iter().any(|(_, it)| it.id == patch.id) => {}
                    Ok(verified) => found.push(verified),
                    Err(obstacle) => obstacles.push(obstacle),
                }
                false
            });
        }
        found.sort_by_key(|(draft, _)| draft.cost());
        if !found.is_empty() {
            obstacles.clear();
        } else if let Problem::Issue(subject) = problem
            && subject.check == Check::Redundancy
            && subject.rule().is_some_and(|it| self.twins.get(&it).is_some_and(|ends| ends.0 == it))
        {
            obstacles =
                vec!["it is the one to keep of several that overlap; remove the others".into()];
        } else if obstacles.is_empty() {
            obstacles
                .push("no change to a rule could mend it, and nothing else is ever patched".into());
        }
        let patches = found.into_iter().map(|(_, patch)| patch).collect();
        Fix { problem, patches, obstacles: obstacles.into_iter().unique().collect() }
    }

    /// The draft as it was verified, which may have grown, and its patch.
    fn verify(&self, draft: &Draft, problem: &Problem) -> Result<(Draft, Patch), Obstacle> {
        let (before, mut draft) = (self.verifier.original.source.text(), draft.clone());
        let removed = draft.rule.filter(|_| draft.extent == Extent::Removal);
        let mut trial =
            self.verifier.try_out(&edit::apply(before, &draft.edits), problem, removed)?;
        if let Some(obstacle) = self.verifier.obstacle(&trial) {
            // A stricter rule may well clash with others, which then have to give way to it.
            if problem.check() != Check::Insufficiency {
                return Err(obstacle);
            }
            trial = self.settle(trial, &mut draft, problem).ok_or(obstacle)?;
        }
        let after = trial.spec.source.text();
        let patch = Patch::new(before, after, draft.summary.clone(), draft.uses_own_syntax);
        Ok((draft, patch))
    }

    /// Repairs the problems that a draft has caused, one by one, and adds those changes to it.
    fn settle(&self, mut trial: Trial, draft: &mut Draft, problem: &Problem) -> Option<Trial> {
        for _ in 0..MOST_FOLLOW_UPS {
            let conflicts = trial.new.iter().filter(|it| it.check() == Check::Situational);
            let Some(next) = conflicts.chain(&trial.new).next() else { return Some(trial) };
            let is_other_rule = |it: &Draft| {
                it.rule != draft.rule
                    && it.rule.is_some_and(|it| it.index() < self.verifier.original.rules.len())
            };
            let drafts = self.drafts(&trial.spec, &trial.findings, next).into_iter();
            let mut drafts = drafts.filter(|it| it.extent != Extent::Removal && is_other_rule(it));
            let (step, better) = drafts.find_map(|step| {
                let text = edit::apply(trial.spec.source.text(), &step.edits);
                let tried = self.verifier.try_out(&text, problem, None).ok()?;
                let is_better =
                    !tried.new.contains(next) && tried.new.iter().all(|it| trial.new.contains(it));
                is_better.then_some((step, tried))
            })?;
            (*draft, trial) = (draft.clone().with(step), better);
        }
        trial.new.is_empty().then_some(trial)
    }

    /// The drafts for a problem, the smallest change first.
    fn drafts(&self, spec: &Spec, findings: &Findings, problem: &Problem) -> Vec<Draft> {
        let (writer, english, ties) =
            (&SleecWriter::new(spec), &English::new(spec), &Ties::new(spec));
        let (cause, certificate) = problem.cause(findings).unzip();
        let sides = |rules: &[RuleId]| {
            let sides =
                rules.iter().flat_map(|&it| Side::of_rule(it, &spec[it], certificate.flatten()));
            sides.take(MOST_DRAFTS).collect_vec()
        };
        let giving_way = |sides: Vec<Side>| GiveWayDrafter { writer, english, ties }.drafts(&sides);
        let blamed = cause.map_or(&[][..], |cause| &cause.rules);
        let removal = |rule: RuleId, why: &str| {
            let summary = format!("{} is removed. {why}", english.rule_name(rule));
            let (edits, consequences) = removal::edits(spec, rule);
            let summary = summary + &consequences;
            let (extent, rule) = (Extent::Removal, Some(rule));
            Draft { extent, rule, edits, summary, uses_own_syntax: false }
        };
        let mut drafts = match problem {
            Problem::Conflict(rules) => giving_way(sides(rules)),
            Problem::Issue(subject) => match (subject.check, RuleId::new(subject.index)) {
                (Check::Redundancy, rule) => {
                    // Of rules that imply one another, the first is always kept.
                    let spare = match self.twins.get(&rule) {
                        Some(&(first, last)) if first == rule => last,
                        _ => rule,
                    };
                    vec![removal(spare, "The rest imply it, so nothing is newly allowed.")]
                }
                (Check::Restrictiveness, _) => giving_way(
                    [sides(blamed), Side::of_purpose(&spec.purposes[subject.index])].concat(),
                ),
                (Check::Insufficiency, _) => {
                    let trace =
                        problem.finding(findings).and_then(|finding| finding.trace.as_ref());
                    let misses =
                        trace.map(|it| Explainer::new(spec).near_misses(subject.index, it));
                    ConcernDrafter { writer, english, concern: &spec.concerns[subject.index] }
                        .drafts(&misses.unwrap_or_default())
                }
                (_, rule) => {
                    match (spec[rule].as_guard(spec), sides(&[blamed, &[rule]].concat())) {
                        (Some(guard), _) => {
                            let name = english.rule_name(rule);
                            let summary =
                                format!("{name} becomes a guard, which says what it was meant to.");
                            let edit = Edit::replace(spec[rule].item.span, guard);
                            let draft = Draft::new(Extent::Condition, Some(rule), edit, summary);
                            vec![draft.in_own_syntax()]
                        }
                        (_, sides) if sides.is_empty() => {
                            let why = "It could never apply, so nothing is newly allowed.";
                            vec![removal(rule, why)]
                        }
                        (_, sides) => giving_way(sides),
                    }
                }
            },
        };
        drafts.sort_by_key(Draft::cost);
        // The last resorts must not be crowded out by the many small drafts of a large cause.
        let (mild, drastic): (Vec<_>, Vec<_>) =
            drafts.into_iter().partition(|it| it.extent < Extent::Postponement);
        mild.into_iter().take(MOST_DRAFTS).chain(drastic.into_iter().take(MOST_DRAFTS)).collect()
    }
}
