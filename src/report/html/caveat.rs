//! What whoever signs must know beyond the outcomes: which checks were left out, and which of the
//! rules that prevent a concern are in a conflict.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::card::{Card, Category, Reference};
use crate::analysis::checks::{Check, Findings, Subject, Verdict};
use crate::analysis::explain::English;
use crate::base::wording::list;
use crate::sleec::spec::{RuleId, Spec};

/// A reason not to rely on some rules.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Caveat {
    pub text: String,
    pub card: Option<Reference>,
}

/// A conflict of either kind, a question about one that is undecided, or a core.
struct Conflict<'c> {
    rules: Vec<RuleId>,
    /// How a sentence about its rules ends.
    standing: &'static str,
    card: Option<&'c Reference>,
}

pub(super) struct Conflicts<'c>(Vec<Conflict<'c>>);

impl<'c> Conflicts<'c> {
    /// `told` gives the card that tells of each subject.
    pub fn new(
        findings: &Findings,
        cards: &'c [Card],
        told: &FxHashMap<Subject, &'c Reference>,
    ) -> Self {
        let standing = |allowed: &Option<String>| match allowed {
            Some(_) => "in an accepted conflict",
            None => "in an open conflict",
        };
        let of_rules = findings.results.iter().filter_map(|finding| {
            let standing = match (finding.subject.check, finding.verdict) {
                (Check::Vacuous, Verdict::Issue) => standing(&finding.allowed),
                (Check::Vacuous | Check::Situational, Verdict::Unknown(_)) => {
                    "not known to be free of conflicts"
                }
                _ => return None,
            };
            let rules = finding.with_cause();
            Some(Conflict { rules, standing, card: told.get(&finding.subject).copied() })
        });
        let own_cards: FxHashMap<_, _> =
            cards.iter().filter_map(|card| Some((card.conflict?, &card.reference))).collect();
        let situational = findings.conflicts.iter().enumerate().map(|(place, conflict)| {
            let rules = conflict.cause.rules.clone();
            // A conflict has no card of its own if one of its rules can never fire.
            let vacuous = |rule: &RuleId| Subject { check: Check::Vacuous, index: rule.index() };
            let card = (own_cards.get(&place))
                .or_else(|| rules.iter().find_map(|rule| told.get(&vacuous(rule))));
            let card = card.copied().filter(|_| conflict.allowed.is_none());
            Conflict { rules, standing: standing(&conflict.allowed), card }
        });
        let cores = findings.cores().filter(|(_, it)| it.is_reported).map(|(core, _)| Conflict {
            rules: core.rules.clone(),
            standing: "among rules that the system cannot always obey",
            card: None,
        });
        Conflicts(of_rules.chain(situational).chain(cores).collect())
    }

    /// A caveat for each conflict in which any of these rules takes part.
    pub fn caveats(&self, rules: &[RuleId], english: &English) -> Vec<Caveat> {
        let caveats = self.0.iter().filter_map(|conflict| {
            let shared = rules.iter().copied().filter(|it| conflict.rules.contains(it));
            let shared = Some(shared.collect_vec()).filter(|it| !it.is_empty())?;
            let verb = if shared.len() == 1 { "is" } else { "are" };
            let text = format!("{} {verb} {}", english.rule_names(&shared), conflict.standing);
            Some(Caveat { text, card: conflict.card.cloned() })
        });
        caveats.unique().collect()
    }
}

/// The kinds of finding that were not looked for in every item. Empty if there are none.
pub(super) fn unchecked(spec: &Spec, findings: &Findings) -> String {
    let asked = findings.results.iter().counts_by(|it| it.subject.check);
    let is_partial =
        |check: &Check| asked.get(check).copied().unwrap_or(0) < check.subjects(spec).count();
    let checks = Check::ALL.iter().copied().filter(is_partial);
    list(checks.map(|it| format!("{}s", Category::of_check(it).name.to_lowercase())), "and")
}
