//! All the drafts for a problem, sorted by the part that they play.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Kind};
use super::edit::Edit;
use super::problem::Problem;
use super::removal;
use super::side::{Drafter, Side};
use crate::analysis::checks::{Check, Findings};
use crate::analysis::explain::Explainer;
use crate::sleec::obligation::Obligation;
use crate::sleec::spec::{RuleId, Spec};

/// The most drafts of each list.
const MOST_DRAFTS: usize = 16;

/// Each list has its best draft first.
#[derive(Default)]
pub(super) struct Proposals {
    /// One rule of a conflict gives way to others.
    pub ways: Vec<Draft>,
    /// The system keeps out of the conflict.
    pub guards: Vec<Draft>,
    /// A demand that cannot be met is escalated as the file does elsewhere.
    pub escalations: Vec<Draft>,
    pub others: Vec<Draft>,
    /// They give up most of a duty.
    pub last_resorts: Vec<Draft>,
}

impl Proposals {
    pub fn all(self) -> impl Iterator<Item = Draft> {
        [self.ways, self.guards, self.escalations, self.others, self.last_resorts]
            .into_iter()
            .flatten()
    }

    /// Sorts drafts into the last three lists.
    fn add(mut self, drafts: Vec<Draft>) -> Self {
        for draft in drafts.into_iter().sorted_by_key(Draft::cost) {
            match draft.kind {
                Kind::Fallback => self.escalations.push(draft),
                Kind::Retry | Kind::Until | Kind::NewFallback | Kind::Postponement => {
                    self.last_resorts.push(draft)
                }
                _ => self.others.push(draft),
            }
        }
        // The many drafts that keep the prohibitions of a large cause must not crowd out the rest.
        let some = |drafts: Vec<Draft>| {
            let groups = drafts.into_iter().chunk_by(|it| (it.lifts_a_prohibition, it.kind));
            groups.into_iter().flat_map(|it| it.1.take(MOST_DRAFTS / 2)).collect_vec()
        };
        for list in [&mut self.ways, &mut self.guards, &mut self.escalations] {
            list.truncate(MOST_DRAFTS);
        }
        Proposals { others: some(self.others), last_resorts: some(self.last_resorts), ..self }
    }
}

pub(super) struct Proposer<'s> {
    drafter: Drafter<'s>,
    findings: &'s Findings,
    escalations: Vec<&'s Obligation>,
    /// For each rule in a group of rules that imply one another, the group's first and last rule.
    twins: FxHashMap<RuleId, (RuleId, RuleId)>,
}

impl<'s> Proposer<'s> {
    pub fn new(spec: &'s Spec, findings: &'s Findings, is_portable: bool) -> Self {
        let redundant = findings.results.iter().filter(|it| it.subject.check == Check::Redundancy);
        let edges = redundant.filter_map(|it| it.subject.rule().zip(it.cause.as_ref()));
        let graph: DiGraphMap<_, ()> =
            edges.flat_map(|(rule, cause)| cause.rules.iter().map(move |&by| (rule, by))).collect();
        let twins = kosaraju_scc(&graph).into_iter().flat_map(|circle| {
            let ends = circle.iter().copied().minmax().into_option().filter(|_| circle.len() > 1);
            circle.into_iter().filter_map(move |rule| Some((rule, ends?)))
        });
        let drafter = Drafter::new(spec, is_portable);
        Proposer { escalations: drafter.escalations(), drafter, findings, twins: twins.collect() }
    }

    /// Whether a redundant rule is the first of several that imply one another. It is always kept.
    pub fn is_first_twin(&self, problem: &Problem) -> bool {
        let Problem::Issue(subject) = problem else { return false };
        let rule = subject.rule().filter(|_| subject.check == Check::Redundancy);
        rule.is_some_and(|it| self.twins.get(&it).is_some_and(|ends| ends.0 == it))
    }

    pub fn proposals(&self, problem: &Problem) -> Proposals {
        let (spec, english) = (self.drafter.spec, &self.drafter.english);
        let (blamed, certificate) = problem.cause(self.findings);
        let sides = |rules: &[RuleId]| {
            let sides = rules.iter().flat_map(|&it| Side::of_rule(it, &spec[it], certificate));
            sides.take(MOST_DRAFTS).collect_vec()
        };
        let only = |drafts| Proposals::default().add(drafts);
        let Problem::Issue(subject) = problem else {
            let sides = sides(blamed);
            return self.making_room(&sides, self.drafter.guards(&sides));
        };
        let rule = RuleId::new(subject.index);
        match subject.check {
            Check::Redundancy => {
                let spare = if self.is_first_twin(problem) { self.twins[&rule].1 } else { rule };
                let why = match blamed {
                    [] => "Nothing can ever break it, so nothing is newly allowed.",
                    _ => "The rest imply it, so nothing is newly allowed.",
                };
                only(vec![self.removal(spare, why)])
            }
            Check::Restrictiveness => {
                let purpose = Side::of_purpose(&spec.purposes[subject.index]);
                // The question here is not which rule wins.
                let mut all = self.making_room(&[sides(blamed), purpose].concat(), Vec::new());
                all.others.extend(all.ways.drain(..).filter(|it| it.kind == Kind::Priority));
                all
            }
            Check::Insufficiency => {
                let trace = problem.finding(self.findings).and_then(|it| it.trace.as_ref());
                let misses = trace.map(|it| Explainer::new(spec).near_misses(subject.index, it));
                only(
                    self.drafter
                        .preventions(&spec.concerns[subject.index], &misses.unwrap_or_default()),
                )
            }
            _ => match (spec[rule].as_guard(spec), sides(&[blamed, &[rule]].concat())) {
                (Some(guard), _) => {
                    let name = english.rule_name(rule);
                    let summary =
                        format!("{name} becomes a guard, which says what it was meant to.");
                    let edits = vec![Edit::replace(spec[rule].item.span, guard)];
                    only(vec![
                        Draft::new(Kind::Condition, Some(rule), edits, summary).in_own_syntax(true),
                    ])
                }
                (_, sides) if sides.is_empty() => {
                    let why = "It could never apply, so nothing is newly allowed.";
                    only(vec![self.removal(rule, why)])
                }
                (_, sides) => self.making_room(&sides, Vec::new()),
            },
        }
    }

    /// The drafts by which some side's rule asks less.
    fn making_room(&self, sides: &[Side<'s>], guards: Vec<Draft>) -> Proposals {
        let (drafter, escalations) = (&self.drafter, &self.escalations[..]);
        let losers = drafter.losers(sides);
        let first = Proposals {
            ways: losers.iter().flat_map(|it| drafter.ways(it)).collect(),
            guards,
            escalations: losers
                .iter()
                .flat_map(|it| drafter.if_overridden(it, escalations))
                .collect(),
            ..Proposals::default()
        };
        let rest = sides.iter().flat_map(|own| {
            drafter.weakenings(own, sides).into_iter().chain(drafter.fallbacks(own, escalations))
        });
        let rest = rest.chain(losers.iter().filter_map(|it| drafter.retry(it)));
        first.add(rest.unique_by(|it| it.edits.clone()).collect())
    }

    fn removal(&self, rule: RuleId, why: &str) -> Draft {
        let (edits, consequences) = removal::edits(&self.drafter.writer, rule);
        let name = self.drafter.english.rule_name(rule);
        let summary = format!("{name} is removed. {why}{consequences}");
        Draft { only_relaxes: true, ..Draft::new(Kind::Removal, Some(rule), edits, summary) }
    }
}
