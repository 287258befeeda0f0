//! `wfcheck diff` as JSON.

use serde::Serialize;

use super::convert::{because, states};
use super::{CausePart, ItemRef, Reason, RelationRef, State};
use crate::analysis::checks::{Check, Implication, Link};
use crate::analysis::compare::{Change, Comparison, Outcome, Side};
use crate::analysis::explain::revision::{self, Statement};
use crate::analysis::explain::{Explainer, difference, redefinition};

#[derive(Serialize)]
struct Document<'d> {
    version: u32,
    old: &'d str,
    new: &'d str,
    verdict: Outcome,
    differences: Vec<Entry>,
    implied: Vec<Entry>,
    undecided: Vec<Entry>,
    findings: Findings,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    adaptations: Vec<Statement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    definitions: Vec<Statement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    priorities: Vec<Priority>,
}

#[derive(Serialize)]
struct Priority {
    side: Side,
    higher: Vec<ItemRef>,
    lower: Vec<ItemRef>,
    message: String,
}

#[derive(Serialize)]
struct Entry {
    side: Side,
    item: CausePart,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    causes: Vec<Statement>,
    #[serde(flatten)]
    evidence: Evidence,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Evidence {
    Trace {
        trace: Vec<State>,
        lacks_hand_over: bool,
    },
    Cause {
        because: Vec<CausePart>,
        may_be_smaller: bool,
    },
    Undecided {
        reason: Reason,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        internal_fault: bool,
    },
}

#[derive(Serialize)]
struct Findings {
    went: Vec<Finding>,
    came: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    check: Check,
    items: Vec<ItemRef>,
    certain: bool,
}

pub(crate) fn render([old, new]: [&str; 2], comparison: &Comparison, changes: &[Change]) -> String {
    let only_in = |side| {
        Vec::from_iter(changes.iter().filter(|it| it.side == side).map(|it| Finding {
            check: it.check,
            items: it.items.iter().copied().map(ItemRef::new).collect(),
            certain: it.is_certain,
        }))
    };
    let (mut differences, mut implied, mut undecided) = (Vec::new(), Vec::new(), Vec::new());
    let definitions = redefinition::of_states_and_groups(comparison);
    for direction in &comparison.directions {
        let explainer = Explainer::new(&direction.merged);
        for (answer, told) in direction.answers.iter().zip(difference::diagnoses(direction)) {
            let (list, evidence) = match &answer.implication {
                &Implication::Fails { ref trace, lacks_hand_over } => {
                    let relevance = explainer.relevance_to_difference(answer.in_merged, trace);
                    let trace = states(&direction.merged, trace, &relevance);
                    (&mut differences, Evidence::Trace { trace, lacks_hand_over })
                }
                Implication::Holds(cause) => {
                    let because = because(direction.other, cause);
                    (
                        &mut implied,
                        Evidence::Cause { because, may_be_smaller: cause.may_be_smaller },
                    )
                }
                Implication::Unknown(why) => {
                    let (reason, internal_fault) = (Reason::of(*why), why.is_internal());
                    (&mut undecided, Evidence::Undecided { reason, internal_fault })
                }
            };
            let item = match answer.in_own {
                Link::Rule(rule) => CausePart::Rule(ItemRef::new(&direction.own[rule].item)),
                Link::Relation(id) => {
                    CausePart::Relation(RelationRef { line: direction.own[id].line })
                }
            };
            let causes = revision::causes(comparison, &definitions, direction.side, answer.in_own);
            list.push(Entry { side: direction.side, item, message: told.title, causes, evidence });
        }
    }
    let findings = Findings { went: only_in(Side::Old), came: only_in(Side::New) };
    let priorities = comparison.precedences().into_iter().map(|it| {
        let spec = comparison.versions.spec(it.side);
        let [higher, lower] = [&it.higher, &it.lower]
            .map(|rules| rules.iter().map(|&rule| ItemRef::new(&spec[rule].item)).collect());
        Priority { side: it.side, higher, lower, message: revision::precedence(comparison, &it) }
    });
    let verdict = comparison.outcome();
    super::to_string(&Document {
        version: 1,
        old,
        new,
        verdict,
        differences,
        implied,
        undecided,
        findings,
        adaptations: revision::adaptations(comparison),
        definitions,
        priorities: priorities.collect(),
    })
}
