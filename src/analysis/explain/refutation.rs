//! The sentences for a rule that cannot fire, and for a purpose or concern that cannot happen.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::Explainer;
use crate::analysis::checks::{Cause, Certificate, Finding};
use crate::sleec::spec::{Behaviour, RuleId};

/// The most rules of a cause that are each given a sentence.
const MOST_SPELT_OUT: usize = 3;

impl Explainer<'_> {
    /// The rules whose responses leave no way out: the cause, and maybe the rule itself.
    pub(super) fn culprits(&self, finding: &Finding, cause: &Cause) -> Vec<RuleId> {
        let itself = finding.subject.rule();
        let itself = itself.filter(|&it| self.response_matters(it, finding.certificate.as_deref()));
        cause.rules.iter().copied().chain(itself).sorted().collect()
    }

    pub(super) fn why_vacuous(&self, rule: RuleId, finding: &Finding, cause: &Cause) -> String {
        let english = &self.english;
        let (name, trigger) = (english.rule_name(rule), english.trigger(&self.spec[rule].trigger));
        let culprits = self.culprits(finding, cause);
        let story = if culprits.is_empty() {
            format!("{name} applies when {trigger}, and that can never be.")
        } else if let Some(endless) = self.endless(&culprits, finding.certificate.as_deref()) {
            let way_out = " An endless run can obey every rule, so this matters only if the system \
                           has to stop.";
            format!(
                "Once {trigger}, {endless}{}",
                if finding.is_obeyed_for_ever { way_out } else { "" }
            )
        } else if !culprits.contains(&rule) {
            let others = self.spell_out(&cause.rules);
            format!("{name} applies when {trigger}, and that always breaks a rule.{others}")
        } else if cause.rules.is_empty() {
            format!("{} That can never be done.", english.rule(rule))
        } else {
            let others = self.spell_out(&cause.rules);
            format!("{}{others} Whenever {name} fires, one of these is broken.", english.rule(rule))
        };
        story + &english.given(&cause.relations)
    }

    /// For a blocked purpose or a prevented concern.
    pub(super) fn why_impossible(
        &self,
        behaviour: &Behaviour,
        certificate: Option<&Certificate>,
        cause: &Cause,
    ) -> String {
        let what = self.english.behaviour(behaviour);
        let story = match self.endless(&cause.rules, certificate) {
            Some(endless) => format!("If {what}, {endless}"),
            None if cause.rules.is_empty() => {
                format!("Whatever the rules say, it can never be that {what}.")
            }
            None => format!(
                "With the rules obeyed, it can never be that {what}.{}",
                self.spell_out(&cause.rules)
            ),
        };
        story + &self.english.given(&cause.relations)
    }

    /// A sentence for each rule, each with a space before it.
    pub(super) fn spell_out(&self, rules: &[RuleId]) -> String {
        if rules.len() > MOST_SPELT_OUT {
            return format!(" It takes {} together.", self.english.rule_names(rules));
        }
        rules.iter().map(|&rule| format!(" {}", self.english.rule(rule))).join("")
    }

    /// Says which rules set one another off, if the proof rests on there being a last event.
    fn endless(&self, rules: &[RuleId], certificate: Option<&Certificate>) -> Option<String> {
        certificate.filter(|it| it.rests_on_an_end())?;
        let demands = |rule: RuleId| {
            let demanded = self.spec[rule].norm.demands();
            let triggers = self.spec[rule].trigger.events();
            let brought = demanded.flat_map(|duty| self.ties.brings(duty.event.id));
            brought.cartesian_product(triggers).map(|(to, from)| (from, to))
        };
        let graph: DiGraphMap<_, ()> = rules.iter().flat_map(|&rule| demands(rule)).collect();
        let circle = kosaraju_scc(&graph).into_iter().find_map(|events| {
            let stays = |(from, to)| events.contains(&from) && events.contains(&to);
            let circle = rules.iter().copied().filter(|&it| demands(it).any(stays)).collect_vec();
            (!circle.is_empty()).then_some(circle)
        })?;
        let verb = if circle.len() == 1 { "re-triggers itself" } else { "re-trigger one another" };
        Some(format!(
            "{} {verb} for ever. So every run that ends leaves a rule broken.",
            self.english.rule_names(&circle)
        ))
    }
}
