//! Proposed relations, as a block to review and as JSON.

use itertools::Itertools;
use serde_json::{Value, json};

use super::json as wire;
use crate::analysis::assist::relations::{self, Effect, Kept, Review};
use crate::analysis::checks::Check;
use crate::analysis::explain::headline;
use crate::base::escape::visible;
use crate::base::wording::{count, list};

const MOST_TOLD: usize = 10;

/// What some relations would change, a line for each finding.
pub(crate) fn consequences(effect: &Effect) -> Vec<String> {
    let told = |verb, (check, names): &(Check, Vec<String>)| {
        format!("{verb}: {}", headline(*check, &list(names, "and")))
    };
    let all = effect
        .adds
        .iter()
        .map(|it| told("adds", it))
        .chain(effect.removes.iter().map(|it| told("removes", it)));
    let mut lines = all.map(|line| visible(&line)).collect_vec();
    match lines.len() {
        0 => lines.push("changes no finding".to_owned()),
        many if many > MOST_TOLD => {
            drop(lines.splice(MOST_TOLD.., [format!("and {} more", many - MOST_TOLD)]))
        }
        _ => {}
    }
    lines
}

/// All of it is SLEEC, so that it can be pasted.
pub(crate) fn text(review: &Review) -> String {
    let mut lines = Vec::new();
    if !review.kept.is_empty() {
        lines.push(
            "// Suggested by a language model. Keep only what is a fact about the world."
                .to_owned(),
        );
        lines.extend(relations::block(
            review.kept.iter().map(|it| (&it.candidate, consequences(&it.effect))),
        ));
    }
    if review.kept.len() > 1 {
        lines.push(
            "// The notes above are for each relation alone. All of them together:".to_owned(),
        );
        lines.extend(consequences(&review.together).iter().map(|line| format!("//   {line}")));
    }
    let dropped = review
        .dropped
        .iter()
        .map(|(it, _, why)| visible(&format!("// dropped `{}`: {why}", it.text)));
    lines.extend(dropped);
    lines.push(format!(
        "// Kept {} and dropped {}.",
        count(review.kept.len(), "relation"),
        review.dropped.len()
    ));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub(crate) fn to_json(review: &Review) -> String {
    let findings = |all: &[(Check, Vec<String>)]| -> Value {
        all.iter().map(|(check, names)| json!({"check": check, "names": names})).collect()
    };
    let kept = review.kept.iter().map(|Kept { candidate, effect: Effect { adds, removes } }| {
        json!({"relation": candidate.text, "reason": candidate.reason, "adds": findings(adds), "removes": findings(removes)})
    });
    let dropped = review.dropped.iter().map(|(candidate, objection, why)| {
        json!({"relation": candidate.text, "reason": candidate.reason, "objection": objection, "message": why})
    });
    let (kept, dropped) = (Value::from_iter(kept), Value::from_iter(dropped));
    let together = json!({"adds": findings(&review.together.adds), "removes": findings(&review.together.removes)});
    wire::to_string(
        &json!({"version": 1, "source": "model-suggested", "kept": kept, "together": together, "dropped": dropped}),
    )
}
