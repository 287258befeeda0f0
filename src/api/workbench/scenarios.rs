//! Tests the scenarios that are kept beside the rules.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::analysis::checks::Verdict;
use crate::analysis::checks::scenarios::{self, Answer};
use crate::analysis::explain::{Diagnosis, Explainer};
use crate::api::Options;
use crate::base::escape::visible;
use crate::report::FileReport;
use crate::report::html::fragment::fragments;
use crate::sleec::scenario::{self, Needs};
use crate::sleec::spec::{Loaded, Spec};

/// The marks of its cards are in the text of the scenarios.
pub(super) fn test(spec: &Spec, text: &str, options: &Options) -> Value {
    let (script, explainer) =
        (scenario::read(text.as_bytes(), spec, Needs::Expectations), Explainer::new(spec));
    let origin = Loaded::failed(script.source.text().to_owned(), Vec::new());
    let origin = FileReport::of(String::new(), Ok(origin));
    let told = |answer: &Answer| {
        let impossible =
            (answer.possible.verdict != Verdict::Ok).then(|| explainer.possibility(answer));
        let failed = answer.expectations.iter().filter(|it| it.1.verdict != Verdict::Ok);
        let failed = failed.map(|(it, judgement)| {
            explainer.expectation(answer.scenario, it, judgement, &script.source)
        });
        let mut cards = fragments(&origin, &mut impossible.into_iter().chain(failed).collect_vec());
        cards
            .iter_mut()
            .filter(|it| it.key == "error")
            .for_each(|it| it.kinds = "Failed".to_owned());
        let outcome = match answer.passes() {
            true => "passes",
            false if answer.verdicts().contains(&Verdict::Issue) => "fails",
            false => "undecided",
        };
        json!({
            "name": visible(answer.scenario.name.as_deref().unwrap_or("Scenario")),
            "span": answer.scenario.span,
            "outcome": outcome,
            "cards": cards,
        })
    };
    let answers = scenarios::test(spec, &script.scenarios, &options.settings, options.control());
    json!({
        "errors": fragments(&origin, &mut script.errors.iter().map(Diagnosis::from).collect_vec()),
        "scenarios": answers.iter().map(told).collect_vec(),
    })
}
