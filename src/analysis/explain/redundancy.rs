//! The diagnosis of redundant rules, which must not lead anyone to delete too many.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fold::Refuted;
use super::{Diagnosis, Explainer};
use crate::analysis::checks::{Cause, Check};
use crate::sleec::spec::RuleId;

fn rule_of(refuted: &Refuted) -> RuleId {
    RuleId::new(refuted.finding.subject.index)
}

impl Explainer<'_> {
    /// Rules that follow from one another are told together, and so are rules with one cause.
    pub(super) fn redundancies(
        &self,
        all: &[Refuted],
        never_fire: &FxHashSet<RuleId>,
    ) -> Vec<Diagnosis> {
        let by_rule: FxHashMap<_, _> = all.iter().map(|it| (rule_of(it), *it)).collect();
        let mut graph = DiGraphMap::<RuleId, ()>::new();
        for refuted in all {
            graph.add_node(rule_of(refuted));
            let causes = refuted.cause.rules.iter().filter(|rule| by_rule.contains_key(rule));
            graph.extend(causes.map(|&cause| (rule_of(refuted), cause)));
        }
        let (circles, alone): (Vec<_>, Vec<_>) = (kosaraju_scc(&graph).into_iter())
            .map(|rules| rules.iter().sorted().map(|rule| by_rule[rule]).collect_vec())
            .partition(|group| group.len() > 1);
        let alone = alone.concat().into_iter().sorted_by_key(rule_of).collect_vec();
        let with_one_cause = Refuted::grouped(&alone, |it| it.cause.rules.clone());
        let circles = circles.iter().map(|it| (rule_of(&it[0]), self.mutually_redundant(it)));
        let others =
            with_one_cause.iter().map(|it| (rule_of(&it[0]), self.redundant(it, never_fire)));
        circles.chain(others).sorted_by_key(|(first, _)| *first).map(|(_, told)| told).collect()
    }

    fn redundant(&self, group: &[Refuted], never_fire: &FxHashSet<RuleId>) -> Diagnosis {
        let rules = group.iter().map(rule_of).collect_vec();
        let verb = if rules.len() == 1 { "is" } else { "are" };
        let title = format!("{} {verb} redundant", self.english.rule_names(&rules));
        let story = self.why_redundant(&rules, group[0].cause)
            + &self.priorities_of_group(group)
            + self.calendar_note(group);
        let mut diagnosis = Diagnosis::issue(Check::Redundancy, title, story);
        diagnosis.issues = vec![Check::Redundancy; rules.len()];
        self.mark_group(&mut diagnosis, group);
        let shaky = group[0].cause.rules.iter().copied().filter(|it| never_fire.contains(it));
        if let Some(shaky) = Some(shaky.collect_vec()).filter(|it| !it.is_empty()) {
            diagnosis.help(format!(
                "mend {} first, and then check again: deleting both would lose what they ask",
                self.english.rule_names(&shaky)
            ));
        }
        diagnosis
    }

    fn priorities_of_group(&self, group: &[Refuted]) -> String {
        let rules = group.iter().flat_map(|it| it.finding.with_cause()).sorted().dedup();
        let certificate = group[0].finding.certificate.as_deref().filter(|_| group.len() == 1);
        self.priorities_of(&rules.collect_vec(), certificate)
    }

    pub(super) fn why_redundant(&self, rules: &[RuleId], cause: &Cause) -> String {
        let names = self.english.rule_names(rules);
        let story = match rules {
            [rule] if cause.rules.is_empty() => {
                format!("Nothing can ever break {names}. {}", self.english.rule(*rule))
            }
            _ => format!(
                "Whoever obeys {} obeys {names} too.{}",
                self.english.rule_names(&cause.rules),
                self.spell_out(&cause.rules)
            ),
        };
        story + &self.english.given(&cause.relations)
    }

    fn mutually_redundant(&self, group: &[Refuted]) -> Diagnosis {
        let rules = group.iter().map(rule_of).collect_vec();
        let causes = || group.iter().map(|refuted| refuted.cause);
        let others =
            causes().flat_map(|it| &it.rules).filter(|it| rules.binary_search(it).is_err());
        let others = others.copied().sorted().dedup().collect_vec();
        let relations = causes().flat_map(|it| &it.relations).copied().sorted().dedup();
        let (names, given) =
            (self.english.rule_names(&rules), self.english.given(&relations.collect_vec()));
        let with_others = match others.is_empty() {
            true => String::new(),
            false => {
                let verb = if others.len() == 1 { "stays" } else { "stay" };
                format!(", as long as {} {verb}", self.english.rule_names(&others))
            }
        };
        let is_equivalence = causes().all(|cause| {
            cause.rules.iter().filter(|rule| rules.binary_search(rule).is_ok()).count() == 1
        });
        let (title, advice, needless) = match (is_equivalence, rules.len()) {
            (true, 2) => ("say the same", "Keep either, but do not delete both", 1),
            (true, all) => ("say the same", "Keep any one, but do not delete all", all - 1),
            (false, _) => ("overlap", "Delete at most one, and then check again", 1),
        };
        let rest = if rules.len() == 2 { "other" } else { "others" };
        let story = format!("Each follows from the {rest}{with_others}. {advice}.{given}")
            + &self.priorities_of_group(group)
            + self.calendar_note(group);
        let mut diagnosis = Diagnosis::issue(Check::Redundancy, format!("{names} {title}"), story);
        diagnosis.issues = vec![Check::Redundancy; needless];
        self.mark_group(&mut diagnosis, group);
        diagnosis
    }
}
